//! A whole root directory, whose Slurm runs with the libraries and the shell that are in there.
//!
//! Only Slurm's own processes change their root. MariaDB, and another release after an upgrade, keep theirs.

use std::ffi::CString;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

use nix::mount::{MsFlags, mount};
use nix::sched::{CloneFlags, unshare};
use nix::unistd::{chdir, chroot};

use crate::namespaces::{HOME, PRIVATE_IN_ETC};

/// All that a cluster sees of the directory. Its configuration, logs and state stay out of reach.
const SHOWN: [&str; 8] = ["bin", "sbin", "lib", "lib64", "usr", "opt", "etc/alternatives", "etc/ld.so.cache"];

#[derive(Clone)]
pub struct Root {
    pub dir: PathBuf,
    /// The root of a cluster's processes, once the sandbox has it.
    view: Option<PathBuf>,
}

impl Root {
    /// `None` for an install prefix.
    pub fn at(dir: &Path) -> Option<Root> {
        let is_root = ["usr", "proc"].iter().all(|name| dir.join(name).is_dir());
        is_root.then(|| Root { dir: dir.into(), view: None })
    }

    /// Where this machine has a file that Slurm knows by `path`.
    pub fn outside(&self, path: &Path) -> PathBuf {
        self.dir.join(path.strip_prefix("/").unwrap_or(path))
    }

    /// For the first process of the sandbox. `name` tells this root from another.
    pub fn furnish(&mut self, name: &str) -> io::Result<()> {
        let view = Path::new(HOME).join("roots").join(name);
        ["etc", "tmp"].iter().try_for_each(|folder| fs::create_dir_all(view.join(folder)))?;
        for file in PRIVATE_IN_ETC {
            symlink(Path::new(HOME).join(file), view.join("etc").join(file))?;
        }
        ["dev", "proc"].iter().try_for_each(|own| show(&Path::new("/").join(own), &view.join(own)))?;
        SHOWN.iter().try_for_each(|entry| show(&self.dir.join(entry), &view.join(entry)))?;
        self.view = Some(view);
        Ok(())
    }

    /// Makes a command run in here. Outside a sandbox, that takes namespaces of the command's own.
    pub fn confine(&self, command: &mut Command) {
        let text = |path: &Path| CString::new(path.as_os_str().as_bytes()).unwrap_or_default();
        let (view, dir) = (self.view.as_deref().map(text), text(&self.dir));
        let proc = text(&self.dir.join("proc"));
        let enter = move || {
            if view.is_none() {
                unshare(CloneFlags::CLONE_NEWUSER | CloneFlags::CLONE_NEWNS)?;
                bind("/proc", proc.as_c_str())?;
            }
            chroot(view.as_deref().unwrap_or(&dir))?;
            Ok(chdir("/")?)
        };
        // SAFETY: `enter` makes only system calls.
        unsafe { command.pre_exec(enter) };
    }
}

fn bind(from: &(impl nix::NixPath + ?Sized), to: &(impl nix::NixPath + ?Sized)) -> nix::Result<()> {
    mount(Some(from), to, None::<&str>, MsFlags::MS_BIND | MsFlags::MS_REC, None::<&str>)
}

/// A link is copied, because only inside the root does it lead to the right place.
fn show(from: &Path, to: &Path) -> io::Result<()> {
    match fs::symlink_metadata(from) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(()),
        Err(error) => return Err(error),
        Ok(entry) if entry.is_symlink() => return symlink(fs::read_link(from)?, to),
        Ok(entry) if entry.is_dir() => fs::create_dir(to)?,
        Ok(_) => fs::write(to, "")?,
    }
    Ok(bind(from, to)?)
}
