//! `reproducer`, and the reproducers that `run` and `fuzz` write by themselves.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Args;
use schedcheck::check::Checks;
use schedcheck::{
    InputError, OutDir, deadline, finding_folder, interrupt, read_finding, save_reproducer, slurm,
};
use schedcheck_reports::{Finding, Status, printable};

use super::target::{TargetSpec, slurm_adapter};
use super::{complain, inconclusive, say};

#[derive(Args)]
pub struct ReproducerOptions {
    /// A finding's folder, such as schedcheck-out/findings/1
    finding: PathBuf,
    /// slurm or slurm:DIR [default: the Slurm that it was found on, or else slurm]
    #[arg(long)]
    target: Option<TargetSpec>,
    #[command(flatten)]
    checks: super::checks::CheckOptions,
}

/// Returns the command that runs it.
fn write(dir: &Option<PathBuf>, finding: &Finding, checks: &Checks, folder: &Path) -> Result<String, String> {
    let own = dir.clone();
    let files = slurm::reproducer(move || slurm_adapter(&own, &[]), dir.as_deref(), finding, checks);
    let saved = files.and_then(|files| save_reproducer(folder, &files).map_err(|error| error.to_string()));
    saved.map_err(|cause| printable(&format!("{} gets no reproducer: {cause}", folder.display())))
}

/// The target that the finding's own command names.
pub fn found_on(finding: &Finding) -> Option<TargetSpec> {
    let words = shlex::split(finding.replay.as_ref()?)?;
    words.iter().skip_while(|word| *word != "--target").nth(1)?.parse().ok()
}

pub fn reproducer(
    ReproducerOptions { finding, target, checks }: &ReproducerOptions,
) -> Result<ExitCode, InputError> {
    let dir = match target {
        Some(TargetSpec::Slurm(dir)) => Some(dir.clone()),
        Some(_) => {
            return Err(InputError::new(Path::new("--target"), "reproducers are for slurm and slurm:DIR"));
        }
        None => None,
    };
    let saved = read_finding(finding)?;
    let own = if let Some(TargetSpec::Slurm(dir)) = found_on(&saved) { dir } else { None };
    Ok(match write(&dir.unwrap_or(own), &saved, checks.load()?, finding_folder(finding)) {
        Ok(command) => {
            say(&(printable(&command) + "\n"));
            ExitCode::SUCCESS
        }
        Err(cause) => {
            complain(cause);
            inconclusive()
        }
    })
}

/// A finding stands without its reproducer, so a failure here changes no verdict.
pub fn add_to(finding: &mut Finding, target: &TargetSpec, checks: &Checks, out: &OutDir) {
    let TargetSpec::Slurm(dir) = target else { return };
    let is_wanted =
        finding.status() == Status::Failed && finding.reproducer.is_none() && !finding.histories.is_empty();
    if is_wanted && !interrupt::is_requested() && !deadline::has_passed() {
        match out.folder_of(finding).map(|folder| write(dir, finding, checks, &folder)).transpose() {
            Ok(command) => finding.reproducer = command,
            Err(cause) => drop(writeln!(io::stderr(), "warning: {cause}")),
        }
    }
}
