//! Writes in the folder of the current cluster.

use std::fs;

use schedcheck_sandbox::namespaces::path;

use super::reproducer::journal::{self, Entry};
use super::{Outcome, failed};

pub fn write(name: &str, text: impl AsRef<[u8]>) -> Outcome {
    fs::write(path(name), text).map_err(failed(&format!("write {name}")))
}

pub fn make_folder(name: &str) -> Outcome {
    journal::note(|| Entry::Folder(name.into()));
    fs::create_dir_all(path(name)).map_err(failed(&format!("make the folder {name}")))
}
