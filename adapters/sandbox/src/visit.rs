//! A person's command in the namespaces of a running cluster.
//!
//! It joins all but the System V IPC namespace. By that the census tells it, and all that it starts, from the cluster.

use std::fs::File;
use std::io::{self, IsTerminal};
use std::mem::MaybeUninit;
use std::path::Path;
use std::process::{Command, ExitStatus};
use std::{env, os::unix::process::CommandExt};

use nix::errno::Errno;
use nix::sched::{CloneFlags, setns};
use nix::sys::signal::{SigSet, Signal};

use crate::namespaces::{RUN, path};

/// The user namespace comes first, as it grants the right to join the others.
const JOINED: [&str; 5] = ["user", "mnt", "net", "uts", "pid_for_children"];
/// CAP_SYS_CHROOT, for the commands of a root directory, and CAP_SYS_PTRACE, without which many machines let a
/// debugger attach only to its children. Both hold only for what is in the namespaces.
const CAPABILITIES: [u32; 2] = [18, 19];

/// The words that run a program with these variables on the cluster's clock, in `root` if it has one.
pub fn on_the_clock(root: Option<&Path>, variables: &[(&str, String)], program: &Path) -> Vec<String> {
    let text = |path: &Path| path.display().to_string();
    let confined = root.into_iter().flat_map(|root| ["/usr/sbin/chroot".into(), text(root)]);
    let (sanitizer, options) = crate::stacks::SANITIZER_OPTIONS;
    let own = [
        ("TZ", "UTC".into()),
        ("LD_PRELOAD", text(&path("clock.so"))),
        ("SCHEDCHECK_CLOCK", text(&path("clock"))),
        (sanitizer, options.into()),
    ];
    let set = own.iter().chain(variables).map(|(name, value)| format!("{name}={value}"));
    confined.chain(["/usr/bin/env".into()]).chain(set).chain([text(program)]).collect()
}

fn pass_capabilities_on() -> nix::Result<()> {
    const VERSION: u32 = 0x2008_0522;
    const INHERITABLE: usize = 2;
    let (mut header, mut sets) = ([VERSION, 0], [0_u32; 6]);
    // SAFETY: the arrays have the layouts that the kernel expects for this version.
    unsafe {
        Errno::result(libc::syscall(libc::SYS_capget, header.as_mut_ptr(), sets.as_mut_ptr()))?;
        CAPABILITIES.iter().for_each(|number| sets[INHERITABLE] |= 1 << number);
        Errno::result(libc::syscall(libc::SYS_capset, header.as_mut_ptr(), sets.as_ptr()))?;
        let (raise, none) = (libc::PR_CAP_AMBIENT_RAISE as libc::c_ulong, 0 as libc::c_ulong);
        for number in CAPABILITIES.map(libc::c_ulong::from) {
            Errno::result(libc::prctl(libc::PR_CAP_AMBIENT, raise, number, none, none))?;
        }
    }
    Ok(())
}

/// Ctrl-C and Ctrl-\ at a terminal are then for the command alone.
pub fn leave_keys_to_command() {
    extern "C" fn ignore(_: libc::c_int) {}
    for signal in [libc::SIGINT, libc::SIGQUIT].into_iter().filter(|_| io::stdin().is_terminal()) {
        // SAFETY: the handler does nothing. Unlike SIG_IGN, it is not passed on to a program.
        unsafe { libc::signal(signal, ignore as *const () as libc::sighandler_t) };
    }
}

/// A shell in there cannot name the group that had the terminal before it, and one that is killed leaves it raw.
fn keeping_terminal<R>(work: impl FnOnce() -> R) -> R {
    let mut modes = MaybeUninit::uninit();
    // SAFETY: the call only fills in the modes.
    let is_terminal = unsafe { libc::tcgetattr(0, modes.as_mut_ptr()) } == 0;
    let result = work();
    // SAFETY: signal 0 only asks whether the group exists, and a terminal's modes have been filled in.
    unsafe {
        let is_forsaken =
            is_terminal && Errno::result(libc::killpg(libc::tcgetpgrp(0), 0)) == Err(Errno::ESRCH);
        if is_forsaken && SigSet::from(Signal::SIGTTOU).thread_block().is_ok() {
            libc::tcsetpgrp(0, libc::getpgrp());
            libc::tcsetattr(0, libc::TCSANOW, modes.as_ptr());
        }
    }
    result
}

/// Runs the command in the namespaces that `process` has made, and so no longer than they last. The caller
/// must have only one thread, and is left in them.
pub fn run_inside(process: i32, command: &mut Command) -> io::Result<ExitStatus> {
    let folder = env::current_dir();
    let files = JOINED.map(|kind| File::open(format!("/proc/{process}/ns/{kind}")));
    for file in files {
        setns(file?, CloneFlags::empty())?;
    }
    // The sandbox may hide the caller's folder.
    folder.and_then(env::set_current_dir).or_else(|_| env::set_current_dir(RUN))?;
    // SAFETY: it makes only system calls.
    unsafe { command.pre_exec(|| Ok(pass_capabilities_on()?)) };
    leave_keys_to_command();
    keeping_terminal(|| command.status())
}
