//! The Slurm target, and the reproducers of its findings.

use std::path::Path;
use std::process::Command;

use schedcheck_judge::Checks;
use schedcheck_reports::{Finding, ticket};
pub use schedcheck_slurm::overrides::{Overrides, set};
use schedcheck_slurm::reproducer::{About, Digest, Recording, Reproducer};
pub use schedcheck_slurm::{CHECK_VARIABLE, Check, Location, Releases, adapter_main};

use crate::out::TICKET;
use crate::play_again::play_again;
use crate::protocol::Remote;

/// Plays the finding once more on the Slurm adapter that `adapter` starts, and writes down what that does.
/// `dir` is where that adapter finds Slurm. Returns the names and texts of the files.
pub fn reproducer(
    adapter: impl Fn() -> Command + Send + 'static,
    dir: Option<&Path>,
    finding: &Finding,
    checks: &Checks,
) -> Result<Vec<(String, String)>, String> {
    let recording = Recording::new()?;
    let (capabilities, seen) = play_again(&mut Remote::new(recording.of(adapter)), finding, checks)?;
    let dir = dir.map(std::path::absolute).transpose().map_err(|error| error.to_string())?;
    let Reproducer { mut files, digests } = recording.reproducer(&About {
        dir: dir.as_deref(),
        version: &capabilities.version,
        cluster: &finding.played.cluster,
        violation: seen.as_ref().unwrap_or(&finding.violation),
        was_seen: seen.is_some(),
    })?;
    let play = |Digest { configuration, commands, log }| ticket::Play { configuration, commands, log };
    let (version, plays) =
        (format!("Slurm {}", capabilities.version), digests.into_iter().map(play).collect());
    let recipe = ticket::Recipe { version, plays, seen };
    files.push((TICKET.into(), ticket::render(finding, Some(&recipe))));
    Ok(files)
}
