//! `debug`, and the hidden command that takes its shell into the cluster.

use std::ffi::OsString;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, ExitStatus};
use std::time::Duration;

use clap::Args;
use schedcheck::debug::{self, SHELL, Until, Visit};
use schedcheck::runner::Rules;
use schedcheck::scenario::{self, Written};
use schedcheck::{InputError, Known, read_finding};
use schedcheck_models::{TargetError, printable};

use super::target::TargetSpec;
use super::{checks, complain, foreign, inconclusive, logging, reproducer, settings};

#[derive(Args)]
pub struct DebugOptions {
    /// A file, a scenario of the built-in suite, or a finding's folder
    scenario: PathBuf,
    /// Stop after this step, or with 0 before the first [default: at the first violation]
    #[arg(long, value_name = "N")]
    step: Option<usize>,
    /// A Slurm, as in slurm:DIR [default: the one that a finding was found on, or else slurm]
    #[arg(long)]
    target: Option<TargetSpec>,
    /// Findings at which it does not stop; may be repeated
    #[arg(long, value_name = "FILE")]
    known: Vec<PathBuf>,
    #[command(flatten)]
    checks: checks::CheckOptions,
    #[command(flatten)]
    settings: settings::Settings,
    #[command(flatten)]
    logging: logging::Logging,
    /// A site's job_submit.lua, which Slurm then runs in the sandbox
    #[arg(long, value_name = "LUA")]
    job_submit: Option<PathBuf>,
    #[command(flatten)]
    buffer_code: foreign::BufferCode,
    /// Runs in the place of the shell, and its exit code is schedcheck's
    #[arg(last = true)]
    command: Vec<OsString>,
    #[command(flatten)]
    no_site: super::site::NoSite,
}

#[derive(Args)]
pub struct InsideOptions {
    process: i32,
    #[arg(last = true, required = true)]
    command: Vec<OsString>,
}

/// As a shell tells it.
fn exit_code(status: ExitStatus) -> ExitCode {
    ExitCode::from(status.code().or(status.signal().map(|signal| 128 + signal)).unwrap_or(3) as u8)
}

/// With the real scheduler that it was found on, if it is a finding's.
fn read(path: &Path) -> Result<(Written, Option<TargetSpec>), InputError> {
    let finding = read_finding(path).ok();
    // A saved finding may come from a stranger, so it cannot name a program to run.
    let found_on = finding.as_ref().and_then(reproducer::found_on).filter(|own| !own.releases().is_empty());
    let file = if finding.is_some() && path.is_dir() { path.join("scenario.yaml") } else { path.into() };
    match <[Written; 1]>::try_from(scenario::gather(&[file])?) {
        Ok([written]) => Ok((written, found_on)),
        Err(all) => Err(InputError::new(path, format!("this holds {} scenarios; name one", all.len()))),
    }
}

pub fn debug(options: &DebugOptions) -> Result<ExitCode, InputError> {
    let (mut written, found_on) = read(&options.scenario)?;
    options.settings.apply(std::slice::from_mut(&mut written))?;
    let (scenario, steps) = (&written.scenario, written.scenario.steps.len());
    if options.step > Some(steps) {
        return Err(InputError::new(Path::new("--step"), format!("the scenario ends with step {steps}")));
    }
    let (known, checks) = (Known::load_all(&options.known)?, options.checks.load()?);
    let spec = options.target.clone().or(found_on).unwrap_or(TargetSpec::Slurm(None));
    let mut target = spec.with_patience(Duration::MAX);
    let give_up = |error: TargetError| {
        complain(Vec::from_iter(error.to_string().lines().map(printable)).join("\n"));
        Ok(inconclusive())
    };
    let declared = match target.describe() {
        Ok(declared) => declared,
        Err(error) => return give_up(error),
    };
    if !declared.visits {
        let cause = format!("`{spec}` has no cluster to step into; name a Slurm, as in slurm:DIR");
        return Err(InputError::new(Path::new("--target"), cause));
    } else if let Some(lacked) = scenario.features().difference(&declared.features).next() {
        return give_up(TargetError::Unsupported(format!("it does not declare {}", lacked.word())));
    }
    let visit = Visit {
        scenario,
        until: options.step.map_or(Until::FirstViolation, Until::Step),
        known: &known.for_target(&declared),
        is_for_person: options.command.is_empty(),
    };
    let command_in = |process: i32| {
        let mut inside = Command::new(std::env::current_exe().unwrap_or_else(|_| "schedcheck".into()));
        inside.args(["inside", &process.to_string(), "--"]).args(&options.command);
        inside.args(SHELL.iter().filter(|_| visit.is_for_person)).envs(debug::environment());
        inside
    };
    debug::debug(&mut *target, Rules { declared: &declared, checks }, &visit, command_in)
        .map_or_else(give_up, |status| Ok(exit_code(status)))
}

/// The caller must not have started a thread.
pub fn inside(InsideOptions { process, command }: &InsideOptions) -> ExitCode {
    let ran = schedcheck_sandbox::visit::run_inside(*process, Command::new(&command[0]).args(&command[1..]));
    ran.map(exit_code).unwrap_or_else(|error| {
        complain(printable(&format!("cannot run `{}` in the cluster: {error}", command[0].display())));
        if error.kind() == std::io::ErrorKind::NotFound { 127.into() } else { inconclusive() }
    })
}
