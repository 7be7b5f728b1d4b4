//! The Grid Engine target, and the reproducers of its findings.

use std::fs;
use std::process::Command;

pub use schedcheck_gridengine::adapter_main;
use schedcheck_gridengine::reproducer;
use schedcheck_judge::Checks;
use schedcheck_reports::Finding;
use tempfile::NamedTempFile;

use crate::play_again::play_again;
use crate::protocol::Remote;

/// Plays the finding once more on the adapter that `adapter` starts. Returns the names and texts of the files.
pub fn reproducer(
    adapter: fn() -> Command,
    finding: &Finding,
    checks: &Checks,
) -> Result<Vec<(String, String)>, String> {
    let journal = NamedTempFile::new().map_err(|error| format!("cannot make a journal: {error}"))?;
    let path = journal.path().to_owned();
    let mut target = Remote::new(move || {
        let mut command = adapter();
        command.env(reproducer::VARIABLE, &path);
        command
    });
    let (declared, seen) = play_again(&mut target, finding, checks)?;
    let lines = fs::read_to_string(&journal).map_err(|error| format!("cannot read the journal: {error}"))?;
    Ok(reproducer::files(
        &lines,
        &declared.version,
        seen.as_ref().unwrap_or(&finding.violation),
        seen.is_some(),
    ))
}
