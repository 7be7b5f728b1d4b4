//! `postmortem`: reads a cluster's records, and judges them.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use clap::Args;
use indicatif::{ProgressBar, ProgressStyle};
use schedcheck::drive::{self, Setup};
use schedcheck::postmortem::{Files, Night};
use schedcheck::{InputError, Known, OutDir, interrupt};
use schedcheck_reports::terminal;

use super::checks::CheckOptions;
use super::target::TargetSpec;
use super::{Threshold, play};

#[derive(Args)]
pub struct PostmortemOptions {
    #[command(flatten)]
    files: Files,
    /// Slurm's version, such as 22.05.8 [default: what the log or the snapshots say]
    #[arg(long, value_name = "VERSION", value_parser = version)]
    release: Option<String>,
    /// Try each finding's scenario on this, in a private cluster: slurm, slurm:DIR, reference or exec:COMMAND
    #[arg(long)]
    target: Option<TargetSpec>,
    /// Where report.json and findings go
    #[arg(long, value_name = "DIR", default_value = "schedcheck-out")]
    out: PathBuf,
    /// Findings that do not fail the run: a file, a built-in one such as slurm-22.05, or auto for the release's own; may be repeated
    #[arg(long, value_name = "FILE")]
    known: Vec<PathBuf>,
    #[command(flatten)]
    checks: CheckOptions,
    #[command(flatten)]
    threshold: Threshold,
}

fn version(text: &str) -> Result<String, &'static str> {
    text.parse::<schedcheck::site::Release>().map(|_| text.into())
}

/// It draws only on a terminal.
fn progress_bar(task: &'static str, length: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:40} {percent}% {msg} {elapsed}");
    ProgressBar::new(length)
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
        .with_message(task)
}

pub fn postmortem(options: &PostmortemOptions) -> Result<ExitCode, InputError> {
    let PostmortemOptions { files, release, target, out: folder, .. } = options;
    let (began, known, checks) =
        (Instant::now(), Known::load_all(&options.known)?, options.checks.load()?.clone());
    let bar = progress_bar("reading", files.bytes());
    let night = Night::load(files, release.as_deref(), &|bytes| bar.inc(bytes));
    bar.finish_and_clear();
    let (night, spec) = (night?, target.clone().unwrap_or(TargetSpec::Slurm(None)));
    let out = OutDir::open(folder, &spec.to_string())?.with_checks(&options.checks.checks);
    interrupt::catch_signals();
    let new_target = spec.for_run(folder, None);
    let setup = Setup {
        known,
        checks,
        out: Some(&out),
        fail_on: options.threshold.fail_on,
        ..Setup::new(&new_target)
    };
    let bar = progress_bar("judging", night.period.length().0);
    let report = drive::postmortem(&setup, &night, target.is_some(), &|seconds| bar.inc(seconds), began);
    bar.finish_and_clear();
    Ok(play::conclude(&out, &report, &terminal::render(&report, play::wants_colour()), report.verdict))
}
