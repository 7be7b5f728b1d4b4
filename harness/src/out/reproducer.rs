//! The folder beside a finding that holds it as the scheduler's own files and commands.

use std::path::{Path, PathBuf};
use std::{fs, io};

use schedcheck_reports::Finding;

use super::{OutDir, TICKET, path_word, scratch_in, write_whole};

/// Each scheduler's reproducer has a folder of its name.
const SCHEDULERS: [&str; 2] = ["slurm", "gridengine"];

fn script(folder: &Path) -> PathBuf {
    let [first, second] = SCHEDULERS.map(|name| folder.join(name).join(schedcheck_slurm::reproducer::SCRIPT));
    if second.exists() && !first.exists() { second } else { first }
}

pub(super) fn is_in(folder: &Path) -> bool {
    script(folder).exists()
}

/// The command that runs the reproducer in a finding's folder.
pub(super) fn command(folder: &Path) -> String {
    format!("sh {}", path_word(&script(folder)))
}

/// Returns the command that runs it. A folder that is there may hold someone's edits, and is not replaced.
pub fn save_reproducer(folder: &Path, scheduler: &str, files: &[(String, String)]) -> io::Result<String> {
    let whole = folder.join(scheduler);
    if whole.exists() {
        return Err(io::Error::other(format!("{} is there already; move it away first", whole.display())));
    }
    let scratch = scratch_in(folder)?;
    let partial = scratch.path().join(scheduler);
    fs::create_dir(&partial)?;
    let (ticket, files): (Vec<_>, Vec<_>) = files.iter().partition(|(name, _)| name == TICKET);
    for (file, text) in files.iter().map(|(name, text)| (partial.join(name), text)) {
        fs::create_dir_all(file.parent().unwrap_or(&partial))?;
        write_whole(&file, text)?;
    }
    fs::rename(partial, &whole)?;
    ticket.iter().try_for_each(|(name, text)| write_whole(&folder.join(name), text))?;
    let script = whole.join(schedcheck_slurm::reproducer::SCRIPT);
    script
        .exists()
        .then(|| format!("sh {}", path_word(&script)))
        .ok_or_else(|| io::Error::other("it has no script"))
}

impl OutDir {
    pub fn folder_of(&self, finding: &Finding) -> Option<PathBuf> {
        Some(self.root.join(Path::new(finding.scenario.as_ref()?).parent()?))
    }
}
