//! The namespaces that hold a private cluster. The kernel removes all that is in them when their first
//! process ends, however it ends.

use std::io::PipeReader;
use std::os::fd::AsFd;
use std::path::{Path, PathBuf};
use std::{env, fs, io, mem};

use nix::errno::Errno;
use nix::mount::{MsFlags, mount};
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::sched::{CloneFlags, unshare};
use nix::sys::prctl;
use nix::sys::resource::{Resource, getrlimit, setrlimit};
use nix::sys::signal::{Signal, kill};
use nix::sys::stat::{Mode, umask};
use nix::sys::statvfs::{FsFlags, statvfs};
use nix::sys::wait::{WaitStatus, waitpid};
use nix::unistd::{ForkResult, Gid, Pid, Uid, fork, getegid, geteuid, sethostname};

use super::loopback;

/// Covered by a private file system, which holds every file of the cluster. Covering `/tmp` instead
/// could hide a scheduler that is installed there.
pub const HOME: &str = "/dev/shm";

/// The one real user. It is not root, because a daemon run by root expects privileges that it would lack.
pub const ADMIN_ID: u32 = 1000;

/// The names of 127.0.0.1 and 127.0.0.2, for daemons that must seem to be on two hosts.
pub const HOSTS: [&str; 2] = ["first", "second"];
/// The files of the current cluster.
pub const RUN: &str = "/dev/shm/cluster";

/// The files of `/etc` that a cluster has of its own. They lie in [`HOME`].
pub const PRIVATE_IN_ETC: [&str; 4] = ["passwd", "group", "hosts", "nsswitch.conf"];

/// Empty in the sandbox. So no daemon reaches the sockets of the machine's systemd, munge, database or name
/// service, and all machines look alike, whichever cgroups they have.
const COVERED: [&str; 4] = ["/run", "/var/run", "/sys/fs/cgroup", HOME];

/// Each with its name, and the word in the setting that limits it.
const NAMESPACES: [(CloneFlags, &str, &str); 6] = [
    (CloneFlags::CLONE_NEWUSER, "user", "user"),
    (CloneFlags::CLONE_NEWNS, "mount", "mnt"),
    (CloneFlags::CLONE_NEWNET, "network", "net"),
    (CloneFlags::CLONE_NEWPID, "pid", "pid"),
    (CloneFlags::CLONE_NEWUTS, "host name", "uts"),
    (CloneFlags::CLONE_NEWIPC, "System V IPC", "ipc"),
];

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
/// An error gives the cause and the cure.
pub fn enter() -> Result<Side, String> {
    let (uid, gid) = (geteuid(), getegid());
    for (flag, kind, setting) in NAMESPACES {
        unshare(flag).map_err(|errno| match errno {
            Errno::ENOSPC => format!(
                "no further {kind} namespace is allowed here. Raise the sysctl user.max_{setting}_namespaces"
            ),
            _ => forbidden(&format!("make a {kind} namespace"), errno.into()),
        })?;
    }
    move_in(uid, gid).map_err(|error| forbidden("set up the namespaces", error))
}

fn forbidden(task: &str, error: io::Error) -> String {
    format!(
        "cannot {task}: {error}. Set the sysctls kernel.unprivileged_userns_clone to 1 and \
         kernel.apparmor_restrict_unprivileged_userns to 0, where they exist. A container must allow `unshare` \
         and an unmasked /proc"
    )
}

fn move_in(uid: Uid, gid: Gid) -> io::Result<Side> {
    fs::write("/proc/self/setgroups", "deny")?;
    fs::write("/proc/self/uid_map", format!("{ADMIN_ID} {uid} 1"))?;
    fs::write("/proc/self/gid_map", format!("{ADMIN_ID} {gid} 1"))?;
    mount(None::<&str>, "/", None::<&str>, MsFlags::MS_REC | MsFlags::MS_PRIVATE, None::<&str>)?;
    sethostname("localhost")?;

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

/// The kernel refuses a new /proc that treats access times otherwise than the machine's.
fn mount_proc() -> nix::Result<()> {
    let theirs = statvfs("/proc")?.flags();
    let mut flags = MsFlags::MS_NOSUID | MsFlags::MS_NODEV | MsFlags::MS_NOEXEC;
    flags.set(MsFlags::MS_NOATIME, theirs.contains(FsFlags::ST_NOATIME));
    flags.set(MsFlags::MS_NODIRATIME, theirs.contains(FsFlags::ST_NODIRATIME));
    flags.set(MsFlags::MS_STRICTATIME, !theirs.intersects(FsFlags::ST_NOATIME | FsFlags::ST_RELATIME));
    mount(Some("proc"), "/proc", Some("proc"), flags, None::<&str>)
}

/// The folder that the sandbox puts out of sight, if `path` lies in one.
pub fn covering(path: &Path) -> Option<&'static str> {
    let path = path.canonicalize().ok()?;
    COVERED.into_iter().find(|folder| path.starts_with(folder))
}

/// Covers a folder with an empty one in memory.
pub(crate) fn mount_memory(folder: &Path, most_bytes: Option<u64>) -> io::Result<()> {
    let options = format!("mode=755{}", most_bytes.map(|most| format!(",size={most}")).unwrap_or_default());
    let flags = MsFlags::MS_NOSUID | MsFlags::MS_NODEV;
    Ok(mount(Some("tmpfs"), folder, Some("tmpfs"), flags, Some(options.as_str()))?)
}

fn furnish() -> io::Result<()> {
    mount_proc()?;
    let is_folder = |path: &&str| fs::symlink_metadata(path).is_ok_and(|entry| entry.is_dir());
    for folder in COVERED.into_iter().filter(|folder| *folder == HOME || is_folder(folder)) {
        mount_memory(Path::new(folder), None)?;
    }
    env::set_current_dir(HOME)?;
    umask(Mode::from_bits_truncate(0o022));

    let (_, most_files) = getrlimit(Resource::RLIMIT_NOFILE)?;
    setrlimit(Resource::RLIMIT_NOFILE, most_files, most_files)?;
    setrlimit(Resource::RLIMIT_CORE, 0, 0)?;
    loopback::bring_up()
}

/// Makes `users`, as names and ids, the only ones that the cluster knows beside root and `admin`.
pub fn set_users<'a>(admin: &'a str, users: impl Iterator<Item = (&'a str, u32)>) -> io::Result<()> {
    let users: Vec<_> = [("root", 0), (admin, ADMIN_ID)].into_iter().chain(users).collect();
    let passwd: String =
        users.iter().map(|(name, id)| format!("{name}:x:{id}:{id}::{HOME}:/bin/sh\n")).collect();
    let group: String = users.iter().map(|(name, id)| format!("{name}:x:{id}:\n")).collect();
    let hosts = format!("127.0.0.1 localhost {}\n127.0.0.2 {}\n", HOSTS[0], HOSTS[1]);
    let texts = [&passwd, &group, &hosts, "passwd: files\ngroup: files\nhosts: files\n"];
    PRIVATE_IN_ETC.into_iter().zip(texts).try_for_each(|(name, text)| cover_in_etc(name, text))
}

/// Replaces [`HOSTS`], for a scheduler that knows each of its hosts by its address. It comes after [`set_users`].
pub fn set_hosts(table: &str) -> io::Result<()> {
    cover_in_etc("hosts", table)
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
