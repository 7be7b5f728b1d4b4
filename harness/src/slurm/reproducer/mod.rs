//! A finding as Slurm's own files and commands, for a ticket. They run on the real clock, without schedcheck.

pub(super) mod journal;
mod script;

use std::io::{BufRead, BufReader};
use std::process::Command;

use schedcheck_models::{Target, Violation};
use schedcheck_reports::Finding;

use crate::protocol::Remote;
use crate::runner;

/// Plays the finding once more on the Slurm adapter that `adapter` starts, and writes down what that does.
/// Returns the names and texts of the files.
pub fn reproducer(
    adapter: impl Fn() -> Command + Send + 'static,
    finding: &Finding,
) -> Result<Vec<(String, String)>, String> {
    let file = tempfile::NamedTempFile::new().map_err(|error| format!("cannot make a journal: {error}"))?;
    let path = file.path().to_owned();
    let mut slurm = Remote::new(move || {
        let mut command = adapter();
        command.env(journal::VARIABLE, &path);
        command
    });
    let capabilities = slurm.describe().map_err(|error| error.to_string())?;
    if let Some(lacked) = finding.played.features().difference(&capabilities.features).next() {
        return Err(format!("this Slurm does not declare {}", lacked.word()));
    }
    let wanted = &finding.violation;
    let mut is_it = |seen: &Violation| {
        (&seen.invariant, &seen.signature.symptom, seen.step)
            == (&wanted.invariant, &wanted.signature.symptom, wanted.step)
    };
    let outcome = runner::play(&mut slurm, &capabilities, &finding.played, &mut is_it);
    if let Some(error) = outcome.error {
        return Err(error.to_string());
    }
    let seen = outcome.violations.iter().find(|seen| is_it(seen));
    let entry = |line: std::io::Result<String>| Ok(serde_json::from_str(&line?)?);
    let entries: std::io::Result<Vec<_>> = BufReader::new(file.as_file()).lines().map(entry).collect();
    let entries = entries.map_err(|error| format!("cannot read the journal: {error}"))?;
    let about = script::About {
        version: &capabilities.version,
        cluster: &finding.played.cluster,
        violation: seen.unwrap_or(wanted),
        was_seen: seen.is_some(),
    };
    Ok(script::files(&about, &entries))
}
