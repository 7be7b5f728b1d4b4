//! A process between schedcheck and an adapter, which ends all that the adapter has started.
//!
//! The keeper is a subreaper: whatever leaves the adapter's group or session, or loses its parent, becomes its
//! child. It outlives a SIGKILL of schedcheck to end them. It needs no namespace, so the adapter keeps its user,
//! files and network. As a fork of a threaded program, it may only make system calls, and must not allocate.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};

use nix::errno::Errno;
use nix::fcntl::{OFlag, open};
use nix::sys::prctl;
use nix::sys::resource::{Resource, getrlimit};
use nix::sys::signal::{SigSet, SigmaskHow, Signal, kill, killpg};
use nix::sys::stat::Mode;
use nix::sys::wait::{Id, WaitPidFlag, waitid};
use nix::unistd::{ForkResult, Pid, fork, getpid, getppid, read, setpgid};

/// What schedcheck asks of a keeper. Each is a signal.
#[derive(Clone, Copy)]
pub enum Order {
    /// Until then an adapter may hand its pipes on and exit, as `setsid` does.
    EndWhenAdapterExits,
    EndNow,
}

const WHEN_ADAPTER_EXITS: Signal = Signal::SIGUSR1;
const NOW: Signal = Signal::SIGUSR2;
const HIGHEST_PID: i32 = 1 << 22;

/// The process that `command` starts is then the keeper. It exits as the adapter did.
pub fn put_under_keeper(command: &mut Command) {
    let owner = getpid();
    // A group of its own spares it the signals that are sent to ours.
    command.process_group(0);
    // SAFETY: `split` makes only system calls.
    unsafe { command.pre_exec(move || split(owner)) };
}

/// The keeper must not have been waited for.
pub fn tell(keeper: &Child, order: Order) {
    let signal = match order {
        Order::EndWhenAdapterExits => WHEN_ADAPTER_EXITS,
        Order::EndNow => NOW,
    };
    let _ = kill(Pid::from_raw(keeper.id() as i32), signal);
}

fn end_with(parent: Pid, signal: Signal) -> io::Result<()> {
    prctl::set_pdeathsig(signal)?;
    if getppid() == parent { Ok(()) } else { Err(Errno::ESRCH.into()) }
}

/// Returns only in the process that becomes the adapter.
fn split(owner: Pid) -> io::Result<()> {
    let (mask, keeper) = (SigSet::all().thread_swap_mask(SigmaskHow::SIG_SETMASK)?, getpid());
    end_with(owner, NOW)?;
    prctl::set_child_subreaper(true)?;
    // SAFETY: this process has one thread.
    match unsafe { fork() }? {
        ForkResult::Parent { child } => keep(owner, child),
        ForkResult::Child => {
            setpgid(Pid::from_raw(0), Pid::from_raw(0))?;
            end_with(keeper, Signal::SIGKILL)?;
            Ok(mask.thread_set_mask()?)
        }
    }
}

fn keep(owner: Pid, adapter: Pid) -> ! {
    // Under our name it would be killed with us by one who kills by name.
    let _ = prctl::set_name(c"adapter-keeper");
    close_all_files();
    let (mut status, mut may_end) = (None, false);
    while reap(adapter, &mut status) && !(may_end && status.is_some()) {
        match next_signal() {
            (Ok(signal), sender) if sender == adapter && signal != Signal::SIGCHLD => {
                // What an adapter sends to its parent is meant for schedcheck.
                let _ = kill(owner, signal);
            }
            (Ok(NOW), _) => break,
            (Ok(WHEN_ADAPTER_EXITS), _) => may_end = true,
            _ => {}
        }
    }
    if status.is_none() {
        let _ = killpg(adapter, Signal::SIGKILL);
    }
    // The children of each that dies come to us. One that we may not kill, as under sudo, is left.
    while reap(adapter, &mut status) && kill_children() {
        let _ = waitid(Id::All, WaitPidFlag::WEXITED | WaitPidFlag::WNOWAIT);
    }
    exit_as(status.unwrap_or(libc::SIGKILL))
}

/// The pipes of all adapters must close when those who use them close them.
fn close_all_files() {
    // SAFETY: the keeper uses no file that it has inherited.
    unsafe {
        if libc::syscall(libc::SYS_close_range, 0, libc::c_uint::MAX, 0) != 0 {
            let (most, _) = getrlimit(Resource::RLIMIT_NOFILE).unwrap_or((1024, 0));
            for file in 0..most.min(1 << 16) {
                libc::close(file as i32);
            }
        }
    }
}

/// With its sender.
fn next_signal() -> (nix::Result<Signal>, Pid) {
    // SAFETY: zeros are a valid `siginfo_t`, which the call fills in.
    unsafe {
        let mut info: libc::siginfo_t = std::mem::zeroed();
        let number = libc::sigwaitinfo(SigSet::all().as_ref(), &mut info);
        (Signal::try_from(number), Pid::from_raw(info.si_pid()))
    }
}

/// Collects the dead, and notes how the adapter ended. Returns whether any child lives.
fn reap(adapter: Pid, status: &mut Option<libc::c_int>) -> bool {
    loop {
        let mut ended = 0;
        // SAFETY: the call writes one integer.
        match unsafe { libc::waitpid(-1, &mut ended, libc::WNOHANG) } {
            0 => return true,
            ..0 => return false,
            pid if pid == adapter.as_raw() => *status = status.or(Some(ended)),
            _ => {}
        }
    }
}

/// Returns whether it could signal any.
fn kill_children() -> bool {
    // The check matters, as /proc may show the numbers of another namespace.
    let kill_if_child = |number: i32| {
        let (pid, peek) = (Pid::from_raw(number), WaitPidFlag::WNOHANG | WaitPidFlag::WNOWAIT);
        number > 0
            && waitid(Id::Pid(pid), WaitPidFlag::WEXITED | peek).is_ok()
            && kill(pid, Signal::SIGKILL).is_ok()
    };
    let mut list = [0; 4096];
    let opened = open(c"/proc/thread-self/children", OFlag::O_RDONLY, Mode::empty());
    let length = opened.and_then(|file| read(file, &mut list)).unwrap_or(0);
    let listed = str::from_utf8(&list[..length]).unwrap_or_default().split(' ').flat_map(str::parse);
    // Some kernels keep no such list.
    listed.filter(|number| kill_if_child(*number)).count() > 0
        || (1..=HIGHEST_PID).filter(|number| kill_if_child(*number)).count() > 0
}

fn exit_as(status: libc::c_int) -> ! {
    // SAFETY: these calls only end the process.
    unsafe {
        if libc::WIFSIGNALED(status) {
            // A core dump would be of schedcheck, and not of the adapter.
            let _ = prctl::set_dumpable(false);
            libc::signal(libc::WTERMSIG(status), libc::SIG_DFL);
            libc::kill(libc::getpid(), libc::WTERMSIG(status));
            let _ = Signal::try_from(libc::WTERMSIG(status)).map(|own| SigSet::from(own).thread_unblock());
        }
        libc::_exit(if libc::WIFEXITED(status) { libc::WEXITSTATUS(status) } else { 1 })
    }
}
