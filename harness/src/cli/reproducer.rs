//! `reproducer`, and the reproducers that `run` and `fuzz` write by themselves.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Args;
use schedcheck::check::Checks;
use schedcheck::{
    InputError, OutDir, deadline, finding_folder, gridengine, interrupt, read_finding, save_reproducer, slurm,
};
use schedcheck_reports::{Finding, Status, printable};

use super::adapters::{gridengine_adapter, slurm_adapter};
use super::target::TargetSpec;
use super::{complain, inconclusive, say};

#[derive(Args)]
pub struct ReproducerOptions {
    /// A finding's folder, such as schedcheck-out/findings/1
    finding: PathBuf,
    /// slurm, slurm:DIR or gridengine [default: the one that it was found on, or else slurm]
    #[arg(long)]
    target: Option<TargetSpec>,
    #[command(flatten)]
    checks: super::checks::CheckOptions,
}

fn has_reproducers(target: &TargetSpec) -> bool {
    matches!(target, TargetSpec::Slurm(_) | TargetSpec::GridEngine)
}

/// Returns the command that runs it.
fn write(target: &TargetSpec, finding: &Finding, checks: &Checks, folder: &Path) -> Result<String, String> {
    let (scheduler, files) = match target {
        TargetSpec::Slurm(dir) => {
            let own = dir.clone();
            ("slurm", slurm::reproducer(move || slurm_adapter(&own, &[]), dir.as_deref(), finding, checks))
        }
        _ => ("gridengine", gridengine::reproducer(gridengine_adapter, finding, checks)),
    };
    let saved =
        files.and_then(|files| save_reproducer(folder, scheduler, &files).map_err(|error| error.to_string()));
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
    if target.as_ref().is_some_and(|target| !has_reproducers(target)) {
        return Err(InputError::new(
            Path::new("--target"),
            "reproducers are for slurm, slurm:DIR and gridengine",
        ));
    }
    let saved = read_finding(finding)?;
    let target =
        target.clone().or(found_on(&saved).filter(has_reproducers)).unwrap_or(TargetSpec::Slurm(None));
    Ok(match write(&target, &saved, checks.load()?, finding_folder(finding)) {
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
    let is_wanted =
        finding.status() == Status::Failed && finding.reproducer.is_none() && !finding.histories.is_empty();
    if has_reproducers(target) && is_wanted && !interrupt::is_requested() && !deadline::has_passed() {
        match out.folder_of(finding).map(|folder| write(target, finding, checks, &folder)).transpose() {
            Ok(command) => finding.reproducer = command,
            Err(cause) => drop(writeln!(io::stderr(), "warning: {cause}")),
        }
    }
}
