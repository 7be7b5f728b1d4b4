//! A bundle is made in a hidden folder, and comes into sight whole.

use std::collections::BTreeMap;
use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use super::bundle::{MANIFEST, SIGNATURE, is_litter};
use crate::out::{CERTIFICATE, UNFINISHED, inherit, scratch_in, write_whole};

/// The files that make a folder look like a bundle. They come last.
const SEALS: [&str; 5] = [MANIFEST, SIGNATURE, CERTIFICATE, "certificate.html", "README.txt"];

pub(super) struct Draft {
    root: PathBuf,
    /// Tells a running `certify` from a killed one.
    _lock: Option<File>,
}

fn place_of(name: &Path) -> Option<usize> {
    SEALS.iter().position(|seal| name == Path::new(seal))
}

impl Draft {
    /// `root` may hold the draft of a run that was killed.
    pub fn begin(root: &Path) -> io::Result<Draft> {
        fs::create_dir_all(root)?;
        let lock = File::open(root).ok();
        if let Some(Err(TryLockError::WouldBlock)) = lock.as_ref().map(File::try_lock) {
            return Err(io::Error::other("another run writes to this folder; choose another --out"));
        }
        let mut names = fs::read_dir(root)?.flatten().map(|entry| entry.file_name());
        if names.any(|name| name != UNFINISHED && !is_litter(name.as_ref())) {
            let cure = "a bundle needs a folder of its own, and this one is not empty; choose another --out";
            return Err(io::Error::new(ErrorKind::DirectoryNotEmpty, cure));
        }
        let draft = Draft { root: root.canonicalize()?, _lock: lock };
        draft.clear();
        fs::create_dir(draft.path())?;
        Ok(draft)
    }

    pub fn path(&self) -> PathBuf {
        self.root.join(UNFINISHED)
    }

    fn clear(&self) {
        fs::remove_dir_all(self.path()).ok();
    }

    /// Adds files by their paths in the bundle, and shows it.
    pub fn publish(self, files: &BTreeMap<String, String>) -> io::Result<()> {
        let mut files: Vec<_> = files.iter().collect();
        files.sort_by_key(|(name, _)| place_of(name.as_ref()));
        for (path, text) in files.into_iter().map(|(name, text)| (self.path().join(name), text)) {
            fs::create_dir_all(path.parent().unwrap_or(&self.root))?;
            write_whole(&path, text)?;
        }
        self.replace_root().or_else(|_| self.fill_root())
    }

    fn replace_root(&self) -> io::Result<()> {
        let is_free = std::env::current_dir().is_ok_and(|here| !here.starts_with(&self.root));
        let aside = scratch_in(self.root.parent().filter(|_| is_free).ok_or(ErrorKind::ResourceBusy)?)?;
        let whole = aside.path().join("bundle");
        inherit(&self.path(), &self.root.metadata()?)?;
        fs::rename(self.path(), &whole)?;
        // This replaces only an empty folder, so nothing that was put there meanwhile is lost.
        fs::rename(&whole, &self.root).inspect_err(|_| drop(fs::rename(&whole, self.path())))
    }

    /// For a folder that must stay, such as a mount point or the working folder.
    fn fill_root(&self) -> io::Result<()> {
        let names = fs::read_dir(self.path())?.map(|entry| Ok(entry?.file_name()));
        let mut names = names.collect::<io::Result<Vec<_>>>()?;
        names.sort_by_key(|name| place_of(name.as_ref()));
        names.iter().try_for_each(|name| fs::rename(self.path().join(name), self.root.join(name)))
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        self.clear();
    }
}
