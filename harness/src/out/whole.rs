//! Writes files and folders so that a reader, a full disk or a kill finds the old one or the whole new one.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use tempfile::{NamedTempFile, TempDir};

/// Starts the name of whatever is not whole yet.
pub(crate) const UNFINISHED: &str = ".unfinished";
const MOST_LINKS: usize = 40;

fn parent(path: &Path) -> &Path {
    path.parent().unwrap_or(Path::new("."))
}

/// Where symbolic links lead, whether or not a file is there.
pub(super) fn destination(path: &Path) -> io::Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..MOST_LINKS {
        let Ok(next) = fs::read_link(&path) else { return Ok(path) };
        path = parent(&path).join(next);
    }
    Err(io::Error::other("its symbolic links form a loop"))
}

/// A pipe, a device or one of our own descriptors, which has no contents to replace.
pub(super) fn is_stream(path: &Path) -> bool {
    ["/dev/stdout", "/dev/stderr", "/dev/fd"].iter().any(|own| path.starts_with(own))
        || path.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir())
}

/// Gives `new` the owner, the group and the mode of `old`.
pub(crate) fn inherit(new: &Path, old: &Metadata) -> io::Result<()> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, chown};
        let own = new.metadata()?;
        if (own.uid(), own.gid()) != (old.uid(), old.gid()) {
            chown(new, Some(old.uid()), Some(old.gid()))?;
        }
    }
    fs::set_permissions(new, old.permissions())
}

fn file_beside(path: &Path) -> io::Result<NamedTempFile> {
    tempfile::Builder::new().prefix(UNFINISHED).make_in(parent(path), |partial| File::create_new(partial))
}

fn open_old(path: &Path) -> io::Result<Option<File>> {
    match File::options().write(true).open(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        opened => opened.map(Some),
    }
}

/// Finds out before a long run whether [`write_whole`] will be allowed, and changes nothing.
pub fn check_writable(path: &Path) -> io::Result<()> {
    if is_stream(path) || open_old(path)?.is_some() {
        return Ok(());
    }
    file_beside(&destination(path)?).map(drop)
}

/// Writes through symbolic links, and keeps an earlier file's owner and mode.
pub fn write_whole(path: &Path, contents: &(impl AsRef<[u8]> + ?Sized)) -> io::Result<()> {
    let contents = contents.as_ref();
    if is_stream(path) {
        return File::options().append(true).open(path)?.write_all(contents);
    }
    let path = destination(path)?;
    let old = open_old(&path)?;
    let successor = file_beside(&path).and_then(|partial| {
        old.iter().try_for_each(|old| inherit(partial.path(), &old.metadata()?))?;
        Ok(partial)
    });
    let mut partial = match (successor, old) {
        (Err(_), Some(old)) => return overwrite(old, contents),
        (successor, _) => successor?,
    };
    partial.write_all(contents)?;
    // A network file system may tell only now that it is full.
    partial.as_file().sync_all()?;
    partial.persist(path)?;
    Ok(())
}

/// For a file that we may write but not replace, such as a colleague's. It gets its room before any of its
/// bytes changes.
fn overwrite(mut file: File, contents: &[u8]) -> io::Result<()> {
    let length = file.seek(SeekFrom::End(0))?;
    let (head, tail) = contents.split_at(contents.len().min(length as usize));
    if let Err(error) = file.write_all(tail).and_then(|()| file.sync_all()) {
        return file.set_len(length).and(Err(error));
    }
    file.rewind()?;
    file.write_all(head)?;
    file.set_len(contents.len() as u64)?;
    file.sync_all()
}

/// A hidden folder, which is removed with all that it holds when it is dropped.
pub(crate) fn scratch_in(folder: &Path) -> io::Result<TempDir> {
    tempfile::Builder::new().prefix(UNFINISHED).tempdir_in(folder)
}

/// Moves the folder `new` to `path`, in place of any that is there. The caller removes `new`'s parent.
pub(super) fn put_folder(new: &Path, path: &Path) -> io::Result<()> {
    if !path.exists() {
        return fs::rename(new, path);
    }
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        use nix::fcntl::{AT_FDCWD, RenameFlags, renameat2};
        if renameat2(AT_FDCWD, new, AT_FDCWD, path, RenameFlags::RENAME_EXCHANGE).is_ok() {
            return Ok(());
        }
    }
    // NFS cannot exchange two folders.
    let old = new.with_file_name("old");
    fs::rename(path, &old)?;
    fs::rename(new, path).inspect_err(|_| drop(fs::rename(&old, path)))
}

/// Keeps other runs from replacing a folder's files until it is dropped, where the file system has locks.
pub(crate) fn hold(folder: &Path) -> Option<File> {
    File::open(folder).ok().filter(|opened| opened.lock().is_ok())
}
