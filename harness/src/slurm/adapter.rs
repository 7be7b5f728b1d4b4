//! The adapter program, and what it declares.

use std::io::{self, BufWriter};
use std::path::Path;
use std::process::ExitCode;

use schedcheck_models::{
    Action, Audit, Avoid, Books, Capabilities, Cluster, Feature, JobState, Observation, Promises, Reply,
    Seconds, Target, TargetError,
};

use super::database::Database;
use super::install::Install;
use super::live::Live;
use super::machine::Trace;
use super::machine::sandbox::{self, Side};
use super::{Check, Outcome};
use crate::protocol::serve;

/// Speaks the protocol on standard input and output. The caller must not have started a thread.
///
/// `dir` is Slurm's install prefix or root directory. Without it, Slurm is looked for on `PATH` and in `/usr/sbin`.
pub fn adapter_main(dir: Option<&Path>) -> ExitCode {
    let trace = Trace::from_environment();
    let mut install = Install::find(dir);
    if install.is_ok() {
        match sandbox::enter() {
            Ok(Side::Inside) => {
                install = install.and_then(|mut install| install.move_in("first").map(|()| install))
            }
            Ok(Side::Outside { succeeded }) => return ExitCode::from(if succeeded { 0 } else { 3 }),
            Err(cause) => install = Err(cause),
        }
    }
    let mut slurm = Slurm { install, trace, live: None };
    let served = serve(&mut slurm, io::stdin().lock(), BufWriter::new(io::stdout().lock()));
    // The kernel ends the cluster together with this process, faster than we could.
    std::mem::forget(slurm);
    served.map_or_else(
        |error| {
            eprintln!("the Slurm adapter stopped: {error}");
            ExitCode::from(3)
        },
        |()| ExitCode::SUCCESS,
    )
}

/// Checks what the target needs of this machine, without starting a daemon.
pub fn doctor(dir: Option<&Path>) -> Vec<Check> {
    let check = |name: &str, required, outcome| Check { name: name.into(), required, outcome };
    let mut checks = vec![check("user namespaces", true, sandbox::probe().map(|()| "allowed".into()))];
    match Install::find(dir) {
        Err(cause) => checks.push(check("Slurm", true, Err(cause))),
        Ok(install) => checks.extend([
            check("Slurm", true, Ok(format!("{}, {install}", install.version))),
            check("auth/none", true, install.check_auth_none().map(|()| "built".into())),
            check("multiple-slurmd", true, install.check_multiple_slurmd().map(|()| "built".into())),
            check("slurmdbd and MariaDB", false, Database::find(&install).map(|found| found.to_string())),
        ]),
    }
    checks
}

struct Slurm {
    /// `Ok` only inside the namespaces.
    install: Result<Install, String>,
    trace: Trace,
    live: Option<Live>,
}

impl Slurm {
    fn install(&self) -> Outcome<&Install> {
        self.install.as_ref().map_err(|cause| TargetError::Unavailable(cause.clone()))
    }
}

fn check_build(install: &Install) -> Outcome {
    install.check_auth_none().and_then(|()| install.check_multiple_slurmd()).map_err(TargetError::Unavailable)
}

impl Target for Slurm {
    fn describe(&mut self) -> Outcome<Capabilities> {
        let install = self.install()?;
        check_build(install)?;
        let has_database = Database::find(install).is_ok();
        let needs_database =
            |feature| matches!(feature, Feature::Accounts | Feature::Multifactor | Feature::Accounting);
        let avoid = |&(verb, why): &(&str, &str)| Avoid {
            verb: verb.into(),
            while_job: JobState::Completing,
            why: why.into(),
        };
        Ok(Capabilities {
            name: "slurm".into(),
            version: install.version.clone(),
            features: FEATURES
                .iter()
                .copied()
                .filter(|feature| !install.dialect.lacks.contains(feature))
                .filter(|&feature| feature != Feature::HealthCheck || install.dialect.health_check.is_some())
                .filter(|&feature| has_database || !needs_database(feature))
                .collect(),
            deterministic: false,
            avoid: install.dialect.avoids.iter().map(avoid).collect(),
        })
    }

    fn start(&mut self, cluster: &Cluster) -> Outcome<(Promises, Observation)> {
        self.live = None;
        let install = self.install()?;
        // A build that lacks something never starts, so the check costs nothing where all is well.
        let mut live = Live::start(install, cluster, self.trace.clone())
            .map_err(|error| check_build(install).err().unwrap_or(error))?;
        let started = (live.promises(), live.observe()?);
        self.live = Some(live);
        Ok(started)
    }

    fn step(&mut self, at: Seconds, actions: &[Action]) -> Outcome<(Vec<Reply>, Observation)> {
        let mut live = self.live.take().ok_or(TargetError::Adapter("no cluster is running".into()))?;
        let stepped = live.step(at, actions).and_then(|replies| Ok((replies, live.observe()?)));
        let stepped = stepped.map_err(|error| live.explain(error))?;
        self.live = Some(live);
        Ok(stepped)
    }

    fn audit(&mut self, audit: &Audit) -> Outcome<Books> {
        self.live.as_mut().ok_or(TargetError::Adapter("no cluster is running".into()))?.audit(audit)
    }
}

const FEATURES: &[Feature] = {
    use Feature::*;
    &[
        Cancel,
        Epilog,
        Hold,
        Requeue,
        Suspend,
        UpdateLimit,
        NodeState,
        Reconfigure,
        Restart,
        Consumable,
        Memory,
        Gres,
        Licenses,
        NodeChoice,
        SpecializedCores,
        Backfill,
        UpdateJob,
        Partitions,
        Accounts,
        Multifactor,
        Arrays,
        Dependencies,
        TimeWindows,
        Reservations,
        Preemption,
        NodeChanges,
        Crash,
        Accounting,
        BurstBuffer,
        HealthCheck,
        Estimates,
        Counters,
    ]
};
