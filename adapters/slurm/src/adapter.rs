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
use super::{Check, Outcome, Releases, bluegene, dialect};
use schedcheck_models::protocol::serve;
use schedcheck_sandbox::namespaces::{self, Side};

/// Speaks the protocol on standard input and output. The caller must not have started a thread.
pub fn adapter_main(releases: &Releases) -> ExitCode {
    super::reproducer::journal::open();
    let trace = Trace::from_environment();
    let mut installs = releases.find();
    if installs.is_ok() {
        match namespaces::enter() {
            Ok(Side::Inside) => installs = installs.and_then(move_in),
            Ok(Side::Outside { succeeded }) => return ExitCode::from(if succeeded { 0 } else { 3 }),
            Err(cause) => installs = Err(cause),
        }
    }
    let mut slurm = Slurm { installs, trace, live: None };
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

/// The release that a cluster starts with, and the one that an upgrade installs.
type Installs = (Install, Option<Install>);

impl Releases {
    fn find(&self) -> Result<Installs, String> {
        let first = Install::find(self.dir.as_deref())?;
        let next = self.upgrade_to.as_ref().map(|dir| Install::find(dir.as_deref())).transpose()?;
        next.iter().try_for_each(|next| dialect::check_upgrade(&first.version, &next.version))?;
        Ok((first, next))
    }
}

fn move_in((mut first, mut next): Installs) -> Result<Installs, String> {
    first.move_in("first")?;
    next.iter_mut().try_for_each(|next| next.move_in("next"))?;
    Ok((first, next))
}

/// Checks what the target needs of this machine, without starting a daemon.
pub fn doctor(dir: Option<&Path>) -> Vec<Check> {
    let check = |name: &str, required, outcome| Check { name: name.into(), required, outcome };
    let mut checks = vec![check("user namespaces", true, namespaces::probe().map(|()| "allowed".into()))];
    match Install::find(dir) {
        Err(cause) => checks.push(check("Slurm", true, Err(cause))),
        Ok(install) => checks.extend([
            check("Slurm", true, Ok(format!("{}, {install}", install.version))),
            check("auth/none", true, install.check_auth_none().map(|()| "built".into())),
            match install.dialect.is_bluegene {
                true => check("Blue Gene/Q emulation", true, Ok("built".into())),
                false => {
                    check("multiple-slurmd", true, install.check_multiple_slurmd().map(|()| "built".into()))
                }
            },
            check("slurmdbd and MariaDB", false, Database::find(&install).map(|found| found.to_string())),
        ]),
    }
    checks
}

struct Slurm {
    /// `Ok` only inside the namespaces.
    installs: Result<Installs, String>,
    trace: Trace,
    live: Option<Live>,
}

impl Slurm {
    fn installs(&self) -> Outcome<&Installs> {
        self.installs.as_ref().map_err(|cause| TargetError::Unavailable(cause.clone()))
    }
}

fn check_build(install: &Install) -> Outcome {
    install.check_auth_none().and_then(|()| install.check_multiple_slurmd()).map_err(TargetError::Unavailable)
}

fn declare(install: &Install) -> Outcome<Capabilities> {
    check_build(install)?;
    let is_bluegene = install.dialect.is_bluegene;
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
        features: if is_bluegene { bluegene::FEATURES } else { FEATURES }
            .iter()
            .copied()
            .filter(|feature| !install.dialect.lacks.contains(feature))
            .filter(|&feature| feature != Feature::HealthCheck || install.dialect.health_check.is_some())
            .filter(|&feature| has_database || !needs_database(feature))
            .collect(),
        deterministic: false,
        avoid: install.dialect.avoids.iter().map(avoid).collect(),
        bluegene: if is_bluegene { bluegene::LIMITS } else { Default::default() },
    })
}

impl Target for Slurm {
    fn describe(&mut self) -> Outcome<Capabilities> {
        let (first, next) = self.installs()?;
        let mut both = declare(first)?;
        if let Some(next) = next.as_ref().map(declare).transpose()? {
            both.version = format!("{} to {}", both.version, next.version);
            both.features = &both.features & &next.features;
            both.features.insert(Feature::Upgrade);
            let others = next.avoid.into_iter().filter(|avoid| !both.avoid.contains(avoid));
            both.avoid.extend(others.collect::<Vec<_>>());
        }
        Ok(both)
    }

    fn start(&mut self, cluster: &Cluster) -> Outcome<(Promises, Observation)> {
        self.live = None;
        let (install, next) = self.installs()?;
        // A build that lacks something never starts, so the check costs nothing where all is well.
        let mut live = Live::start(install, next.as_ref(), cluster, self.trace.clone())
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
    use Feature::{
        Accounting, Accounts, Arrays, Backfill, BurstBuffer, Cancel, Consumable, Counters, Crash,
        Dependencies, Epilog, Estimates, Gres, HealthCheck, Hold, Licenses, Memory, Multifactor, NodeChanges,
        NodeChoice, NodeState, Partitions, Preemption, Reconfigure, Requeue, Reservations, Restart,
        SpecializedCores, Suspend, TimeWindows, UpdateJob, UpdateLimit,
    };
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
