//! The namespaces that hold a private cluster. The kernel removes all that is in them when their first
//! process ends, however it ends.

use std::io::PipeReader;
use std::os::fd::AsFd;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io, mem};

use nix::errno::Errno;
use nix::mount::{MsFlags, mount};
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::sched::{CloneFlags, unshare};
use nix::sys::prctl;
use nix::sys::resource::{Resource, getrlimit, setrlimit};
use nix::sys::signal::{Signal, kill};
use nix::sys::stat::{Mode, umask};
use nix::sys::wait::{WaitStatus, waitpid};
use nix::unistd::{ForkResult, Pid, fork, getegid, geteuid, sethostname};

use super::loopback;

/// Covered by a private file system, which holds every file of the cluster. Covering `/tmp` instead
/// could hide a Slurm that is installed there.
pub const HOME: &str = "/dev/shm";

/// The one real user. It is not root, because Slurm run by root expects privileges that it would lack.
pub const ADMIN: &str = "slurmadmin";
pub const ADMIN_ID: u32 = 1000;

/// The files of the current cluster.
pub const RUN: &str = "/dev/shm/cluster";

/// The files of `/etc` that a cluster has of its own. They lie in [`HOME`].
pub const PRIVATE_IN_ETC: [&str; 4] = ["passwd", "group", "hosts", "nsswitch.conf"];

pub fn path(name: impl AsRef<Path>) -> PathBuf {
    Path::new(RUN).join(name)
}

pub enum Side {
    /// The caller is now the first process of the namespaces.
    Inside,
    /// The caller stayed outside, and the first process has ended.
    Outside { succeeded: bool },
}

/// Forks into new namespaces. The caller must have only one thread, or the kernel refuses.
pub fn enter() -> Result<Side, String> {
    try_enter().map_err(explain)
}

/// Tries the namespaces in a child process, so that any thread may call it.
pub fn probe() -> Result<(), String> {
    let attempt = || {
        unshare_all()?;
        // SAFETY: the child makes only system calls.
        match unsafe { fork() }? {
            // SAFETY: the child has nothing to flush.
            ForkResult::Child => unsafe {
                libc::_exit(mount_proc().map_or_else(|errno| errno as i32, |()| 0))
            },
            ForkResult::Parent { child } => match waitpid(child, None)? {
                WaitStatus::Exited(_, errno @ 1..) => Err(io::Error::from_raw_os_error(errno)),
                _ => Ok(()),
            },
        }
    };
    let mut command = Command::new("/bin/sh");
    // SAFETY: `attempt` makes only system calls.
    unsafe { command.args(["-c", ""]).pre_exec(attempt) };
    command.status().map(drop).map_err(explain)
}

fn explain(error: io::Error) -> String {
    format!(
        "user namespaces are forbidden here ({error}). Set the sysctls user.max_user_namespaces above 0, \
         kernel.unprivileged_userns_clone to 1 and kernel.apparmor_restrict_unprivileged_userns to 0, where they \
         exist. A container must allow `unshare` and an unmasked /proc"
    )
}

fn unshare_all() -> io::Result<()> {
    unshare(
        CloneFlags::CLONE_NEWUSER
            | CloneFlags::CLONE_NEWNS
            | CloneFlags::CLONE_NEWNET
            | CloneFlags::CLONE_NEWPID
            | CloneFlags::CLONE_NEWUTS
            | CloneFlags::CLONE_NEWIPC,
    )?;
    mount(None::<&str>, "/", None::<&str>, MsFlags::MS_REC | MsFlags::MS_PRIVATE, None::<&str>)?;
    Ok(sethostname("localhost")?)
}

fn try_enter() -> io::Result<Side> {
    let (uid, gid) = (geteuid(), getegid());
    unshare_all()?;
    fs::write("/proc/self/setgroups", "deny")?;
    fs::write("/proc/self/uid_map", format!("{ADMIN_ID} {uid} 1"))?;
    fs::write("/proc/self/gid_map", format!("{ADMIN_ID} {gid} 1"))?;

    let (watched, lifeline) = io::pipe()?;
    // SAFETY: there is only one thread, or `unshare` would have failed.
    if let ForkResult::Parent { child } = unsafe { fork() }? {
        drop(lifeline);
        return Ok(Side::Outside { succeeded: watch(child, &watched)? });
    }
    mem::forget(lifeline);
    prctl::set_pdeathsig(Signal::SIGKILL)?;
    furnish()?;
    Ok(Side::Inside)
}

/// Waits for the first process, and kills it as soon as nobody reads its answers.
fn watch(first: Pid, its_lifeline: &PipeReader) -> io::Result<bool> {
    let stdout = io::stdout();
    let mut ends = [its_lifeline.as_fd(), stdout.as_fd()].map(|end| PollFd::new(end, PollFlags::empty()));
    while poll(&mut ends, PollTimeout::NONE) == Err(Errno::EINTR) {}
    if ends[0].any() != Some(true) {
        kill(first, Signal::SIGKILL)?;
    }
    Ok(waitpid(first, None)? == WaitStatus::Exited(first, 0))
}

fn mount_proc() -> nix::Result<()> {
    let flags = MsFlags::MS_NOSUID | MsFlags::MS_NODEV | MsFlags::MS_NOEXEC;
    mount(Some("proc"), "/proc", Some("proc"), flags, None::<&str>)
}

fn furnish() -> io::Result<()> {
    let inert = MsFlags::MS_NOSUID | MsFlags::MS_NODEV;
    mount_proc()?;
    mount(Some("tmpfs"), HOME, Some("tmpfs"), inert, Some("mode=755"))?;
    // Through its socket, the machine's name service cache would answer for the private users.
    if Path::new("/var/run/nscd").is_dir() {
        mount(Some("tmpfs"), "/var/run/nscd", Some("tmpfs"), inert, None::<&str>)?;
    }
    env::set_current_dir(HOME)?;
    umask(Mode::from_bits_truncate(0o022));

    let (_, most_files) = getrlimit(Resource::RLIMIT_NOFILE)?;
    setrlimit(Resource::RLIMIT_NOFILE, most_files, most_files)?;
    setrlimit(Resource::RLIMIT_CORE, 0, 0)?;
    loopback::bring_up()
}

/// Makes `users`, as names and ids, the only ones that the cluster knows beside the administrator.
pub fn set_users<'a>(users: impl Iterator<Item = (&'a str, u32)>) -> io::Result<()> {
    let users: Vec<_> = [("root", 0), (ADMIN, ADMIN_ID)].into_iter().chain(users).collect();
    let passwd: String =
        users.iter().map(|(name, id)| format!("{name}:x:{id}:{id}::{HOME}:/bin/sh\n")).collect();
    let group: String = users.iter().map(|(name, id)| format!("{name}:x:{id}:\n")).collect();
    let texts = [&passwd, &group, "127.0.0.1 localhost\n", "passwd: files\ngroup: files\nhosts: files\n"];
    PRIVATE_IN_ETC.into_iter().zip(texts).try_for_each(|(name, text)| cover_in_etc(name, text))
}

fn cover_in_etc(name: &str, text: &str) -> io::Result<()> {
    let (ours, theirs) = (Path::new(HOME).join(name), Path::new("/etc").join(name));
    let covered = ours.exists();
    fs::write(&ours, text)?;
    if !covered && theirs.exists() {
        mount(Some(&ours), &theirs, None::<&str>, MsFlags::MS_BIND, None::<&str>)?;
    }
    Ok(())
}
