//! A finding as Slurm's own files and commands, for a ticket. They run on the real clock, without schedcheck.

#[cfg(target_os = "linux")]
mod digest;
#[cfg(target_os = "linux")]
pub(crate) mod journal;
#[cfg(target_os = "linux")]
mod script;

use std::path::Path;
use std::process::Command;

use schedcheck_models::{Cluster, Violation};
use tempfile::NamedTempFile;

/// The file that runs a reproducer.
pub const SCRIPT: &str = "reproduce.sh";
/// Names the file that the adapter appends the entries of its journal to, as JSON lines.
const VARIABLE: &str = "SCHEDCHECK_SLURM_JOURNAL";

pub struct About<'a> {
    pub version: &'a str,
    /// The prefix or root directory of that release, unless it is the one on `PATH`. It is absolute.
    pub dir: Option<&'a Path>,
    pub cluster: &'a Cluster,
    pub violation: &'a Violation,
    /// Whether the violation showed while the journal was written.
    pub was_seen: bool,
}

pub struct Reproducer {
    /// The names and texts of its files.
    pub files: Vec<(String, String)>,
    /// The scenario's own play, and then its twin's.
    pub digests: Vec<Digest>,
}

/// One play for a reader, without what only the private cluster needs.
pub struct Digest {
    /// The names and texts of the files that the cluster starts with.
    pub configuration: Vec<(String, String)>,
    pub commands: Vec<String>,
    pub log: Vec<String>,
}

/// Keeps what an adapter does.
pub struct Recording(NamedTempFile);

impl Recording {
    pub fn new() -> Result<Recording, String> {
        NamedTempFile::new().map(Recording).map_err(|error| format!("cannot make a journal: {error}"))
    }

    /// Makes the adapter write to this recording.
    pub fn of<F: Fn() -> Command>(&self, adapter: F) -> impl Fn() -> Command + use<F> {
        let path = self.0.path().to_owned();
        move || {
            let mut command = adapter();
            command.env(VARIABLE, &path);
            command
        }
    }

    #[cfg(target_os = "linux")]
    pub fn reproducer(&self, about: &About) -> Result<Reproducer, String> {
        let journal = std::io::BufReader::new(self.0.as_file());
        let entries: Result<Vec<_>, _> = serde_json::Deserializer::from_reader(journal).into_iter().collect();
        let mut entries = entries.map_err(|error| format!("cannot read the journal: {error}"))?;
        let digests =
            entries.split(|entry| *entry == journal::Entry::Boot).skip(1).take(2).map(digest::of).collect();
        entries.retain(|entry| !matches!(entry, journal::Entry::Log { .. }));
        Ok(Reproducer { files: script::files(about, &entries), digests })
    }

    #[cfg(not(target_os = "linux"))]
    pub fn reproducer(&self, _about: &About) -> Result<Reproducer, String> {
        Err(crate::elsewhere::LINUX_ONLY.into())
    }
}
