//! A whole root directory, whose programs run with the libraries and the shell that are in there.
//!
//! Only the commands that are confined to it change their root, so a cluster can mix several roots with the machine's own.

use std::ffi::CString;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

use nix::mount::{MsFlags, mount};
use nix::unistd::{chdir, chroot};

use crate::namespaces::{HOME, PRIVATE_IN_ETC};

/// All that a cluster sees of the directory. Its configuration, logs and state stay out of reach.
pub(crate) const SHOWN: [&str; 8] =
    ["bin", "sbin", "lib", "lib64", "usr", "opt", "etc/alternatives", "etc/ld.so.cache"];

#[derive(Clone)]
pub struct Root {
    dir: PathBuf,
    /// The root of the processes that run in it.
    view: PathBuf,
}

impl Root {
    /// For the first process of the sandbox. `name` tells this root from another. `None` for an install prefix.
    pub fn mount(dir: &Path, name: &str) -> io::Result<Option<Root>> {
        if !["usr", "proc"].iter().all(|name| dir.join(name).is_dir()) {
            return Ok(None);
        }
        let view = Path::new(HOME).join("roots").join(name);
        ["etc", "tmp"].iter().try_for_each(|folder| fs::create_dir_all(view.join(folder)))?;
        for file in PRIVATE_IN_ETC {
            symlink(Path::new(HOME).join(file), view.join("etc").join(file))?;
        }
        ["dev", "proc"].iter().try_for_each(|own| show(&Path::new("/").join(own), &view.join(own)))?;
        SHOWN.iter().try_for_each(|entry| show(&dir.join(entry), &view.join(entry)))?;
        Ok(Some(Root { dir: dir.into(), view }))
    }

    /// Where this machine has a file that the root's programs know by `path`.
    pub fn outside(&self, path: &Path) -> PathBuf {
        self.dir.join(path.strip_prefix("/").unwrap_or(path))
    }

    /// Where its processes have their root.
    pub fn view(&self) -> &Path {
        &self.view
    }

    /// Makes a command run in here.
    pub fn confine(&self, command: &mut Command) {
        let view = CString::new(self.view.as_os_str().as_bytes()).unwrap_or_default();
        // SAFETY: these are only system calls.
        unsafe { command.pre_exec(move || Ok(chroot(view.as_c_str()).and_then(|()| chdir("/"))?)) };
    }
}

/// A link is copied, because only inside the root does it lead to the right place.
pub(crate) fn show(from: &Path, to: &Path) -> io::Result<()> {
    match fs::symlink_metadata(from) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(()),
        Err(error) => return Err(error),
        Ok(entry) if entry.is_symlink() => return symlink(fs::read_link(from)?, to),
        Ok(entry) if entry.is_dir() => fs::create_dir(to)?,
        Ok(_) => fs::write(to, "")?,
    }
    Ok(mount(Some(from), to, None::<&str>, MsFlags::MS_BIND | MsFlags::MS_REC, None::<&str>)?)
}
