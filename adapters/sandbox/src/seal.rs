//! The walls for foreign code: of the machine's files only its programs and libraries stay in sight, read-only.
//!
//! A socket can be used on a read-only mount, so every folder in which one may lie is left out.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use nix::mount::{MntFlags, MsFlags, mount, umount2};
use nix::sys::resource::{Resource, getrlimit, setrlimit};
use nix::sys::statvfs::{FsFlags, statvfs};
use nix::unistd::pivot_root;

use crate::namespaces::{HOME, PRIVATE_IN_ETC, mount_memory};
use crate::root::{SHOWN, show};

/// Of each process, and of the files in each of the two places that can be written.
pub const MOST_BYTES: u64 = 4 << 30;

const DEVICES: [&str; 9] = ["null", "zero", "full", "random", "urandom", "fd", "stdin", "stdout", "stderr"];
/// What an install prefix has beside the folders of a root directory.
const OF_A_PREFIX: [&str; 2] = ["libexec", "share"];

/// For the first process of the sandbox, before it mounts anything. `installs` are prefixes or root directories,
/// with absolute paths.
pub fn seal(installs: &[PathBuf]) -> io::Result<()> {
    let root = Path::new(HOME).join("sealed");
    let inside = |path: &Path| root.join(path.strip_prefix("/").unwrap_or(path));
    fs::create_dir(&root)?;
    mount_memory(&root, Some(MOST_BYTES))?;
    // A build may know itself by either path.
    let real = installs.iter().filter_map(|dir| dir.canonicalize().ok());
    for dir in [PathBuf::from("/")].into_iter().chain(real).chain(installs.iter().cloned()) {
        let entries = SHOWN.iter().chain(&OF_A_PREFIX).map(|entry| dir.join(entry));
        for entry in entries.filter(|entry| entry.exists() && inside(entry).symlink_metadata().is_err()) {
            fs::create_dir_all(inside(entry.parent().unwrap_or(&dir)))?;
            show(&entry, &inside(&entry))?;
        }
        if dir != Path::new("/") && dir.join("proc").is_dir() {
            fs::create_dir_all(inside(&dir.join("proc")))?;
        }
    }
    [HOME, "/tmp", "/etc", "/sys/fs/cgroup"]
        .iter()
        .try_for_each(|folder| fs::create_dir_all(inside(Path::new(folder))))?;
    PRIVATE_IN_ETC.iter().try_for_each(|file| fs::write(root.join("etc").join(file), ""))?;
    let devices = DEVICES.iter().map(|name| Path::new("/dev").join(name));
    devices.chain(["/proc".into(), "/sys/devices".into()]).try_for_each(|own| show(&own, &inside(&own)))?;

    env::set_current_dir(&root)?;
    pivot_root(".", ".")?;
    umount2(".", MntFlags::MNT_DETACH)?;
    env::set_current_dir("/")?;
    mount_points()?.iter().try_for_each(|point| make_read_only(point))?;
    [HOME, "/tmp"].iter().try_for_each(|folder| mount_memory(Path::new(folder), Some(MOST_BYTES)))?;
    let most = getrlimit(Resource::RLIMIT_DATA)?.0.min(MOST_BYTES);
    setrlimit(Resource::RLIMIT_DATA, most, most)?;
    env::set_current_dir(HOME)
}

/// Gives a sealed sandbox an empty `/tmp` again.
pub fn renew_tmp() -> io::Result<()> {
    umount2("/tmp", MntFlags::MNT_DETACH)?;
    mount_memory(Path::new("/tmp"), Some(MOST_BYTES))
}

/// Makes a folder of the sandbox's own memory read-only.
pub fn show_read_only(folder: &Path) -> io::Result<()> {
    mount(Some(folder), folder, None::<&str>, MsFlags::MS_BIND, None::<&str>)?;
    make_read_only(folder)
}

fn mount_points() -> io::Result<Vec<PathBuf>> {
    let escapes = [("\\040", " "), ("\\011", "\t"), ("\\012", "\n"), ("\\134", "\\")];
    let plain =
        |point: &str| escapes.iter().fold(point.to_owned(), |text, (from, to)| text.replace(from, to));
    let table = fs::read_to_string("/proc/self/mountinfo")?;
    Ok(table.lines().filter_map(|line| line.split(' ').nth(4)).map(|point| plain(point).into()).collect())
}

/// The kernel refuses to drop a flag that the machine's own mount has.
fn make_read_only(point: &Path) -> io::Result<()> {
    use nix::errno::Errno::{EACCES, EINVAL, ENOENT};
    const KEPT: [(FsFlags, MsFlags); 6] = [
        (FsFlags::ST_NOSUID, MsFlags::MS_NOSUID),
        (FsFlags::ST_NODEV, MsFlags::MS_NODEV),
        (FsFlags::ST_NOEXEC, MsFlags::MS_NOEXEC),
        (FsFlags::ST_NOATIME, MsFlags::MS_NOATIME),
        (FsFlags::ST_NODIRATIME, MsFlags::MS_NODIRATIME),
        (FsFlags::ST_RELATIME, MsFlags::MS_RELATIME),
    ];
    let remounted = statvfs(point).and_then(|theirs| {
        let kept = KEPT.into_iter().filter(|(flag, _)| theirs.flags().contains(*flag));
        let flags = kept.fold(MsFlags::MS_REMOUNT | MsFlags::MS_BIND, |all, (_, flag)| all | flag);
        mount(None::<&str>, point, None::<&str>, flags | MsFlags::MS_RDONLY, None::<&str>)
    });
    match remounted {
        // Another mount covers it, or the way to it is closed. Nothing in the sandbox reaches it either.
        Err(ENOENT | EINVAL | EACCES) => Ok(()),
        other => Ok(other?),
    }
}
