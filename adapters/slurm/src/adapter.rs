//! The adapter program, and what it declares.

use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::process::ExitCode;

use schedcheck_models::{
    Action, Audit, Avoid, Books, Capabilities, Cluster, Feature, JobState, Observation, Promises, Reply,
    Seconds, Sheet, Target, TargetError,
};

use super::database::Database;
use super::install::Install;
use super::live::Live;
use super::{Check, Location, Outcome, Releases, bluegene, dialect};
use schedcheck_models::protocol::serve;
use schedcheck_sandbox::log::Trace;
use schedcheck_sandbox::namespaces::{self, Side};

/// Speaks the protocol on standard input and output. The caller must not have started a thread.
pub fn adapter_main(releases: &Releases) -> ExitCode {
    super::reproducer::journal::open();
    let trace = Trace::from_environment("SCHEDCHECK_SLURM_TRACE");
    let installs = match releases.folders().and_then(|folders| Ok((folders, namespaces::enter()?))) {
        Ok((folders, Side::Inside)) => find(&folders),
        Ok((_, Side::Outside { succeeded })) => return ExitCode::from(if succeeded { 0 } else { 3 }),
        Err(cause) => Err(cause),
    };
    if std::env::var_os(crate::CHECK_VARIABLE).is_some() {
        let printed = serde_json::to_writer(io::stdout().lock(), &checks(&installs));
        return ExitCode::from(if printed.is_ok() && io::stdout().flush().is_ok() { 0 } else { 3 });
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
    /// Absolute, as the sandbox has another working folder.
    fn folders(&self) -> Result<Vec<Location>, String> {
        let absolute = |dir: &Path| match namespaces::covering(dir) {
            Some(covered) => {
                Err(format!("{} lies in {covered}, which the sandbox hides. Move it", dir.display()))
            }
            None => std::path::absolute(dir).map_err(|error| format!("`{}`: {error}", dir.display())),
        };
        [&self.dir]
            .into_iter()
            .chain(&self.upgrade_to)
            .map(|dir| dir.as_deref().map(absolute).transpose())
            .collect()
    }
}

fn find(folders: &[Location]) -> Result<Installs, String> {
    let mut first = Install::find(folders[0].as_deref(), "first")?;
    let mut next = folders.get(1).map(|dir| Install::find(dir.as_deref(), "next")).transpose()?;
    if let Some(next) = &mut next {
        dialect::check_upgrade(&first.version, &next.version)?;
        // The steps of running jobs outlive the upgrade, and go on talking to the new daemons.
        first.uses_munge |= next.uses_munge;
        next.uses_munge = first.uses_munge;
        next.check_authentication()?;
    }
    first.check_authentication()?;
    Ok((first, next))
}

/// What the target needs of this machine, as far as that shows without a daemon.
fn checks(installs: &Result<Installs, String>) -> Vec<Check> {
    let check = |name: &str, required, outcome| Check { name: name.into(), required, outcome };
    let of_install = |install: &Install| {
        let auth = if install.uses_munge { "auth/munge, with no munged" } else { "auth/none" };
        [
            check("Slurm", true, Ok(format!("{}, {install}", install.version))),
            check("authentication", true, Ok(auth.into())),
            check("slurmdbd and MariaDB", false, Database::find(install).map(|found| found.to_string())),
            check("burst buffer plugin", false, install.buffer_plugin().map(String::from)),
        ]
    };
    match installs {
        Ok((first, next)) => [first].into_iter().chain(next).flat_map(of_install).collect(),
        Err(cause) => vec![check("Slurm in a sandbox", true, Err(cause.clone()))],
    }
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

    fn act(
        &mut self,
        step: impl FnOnce(&mut Live) -> Outcome<Vec<Reply>>,
    ) -> Outcome<(Vec<Reply>, Observation)> {
        let mut live = self.live.take().ok_or(TargetError::Adapter("no cluster is running".into()))?;
        let stepped = step(&mut live).and_then(|replies| Ok((replies, live.observe()?)));
        let stepped = stepped.map_err(|error| live.explain(error))?;
        self.live = Some(live);
        Ok(stepped)
    }
}

const NEED_DATABASE: [Feature; 8] = [
    Feature::Accounts,
    Feature::Multifactor,
    Feature::Accounting,
    Feature::SeveralQos,
    Feature::PartitionAccess,
    Feature::TresLimits,
    Feature::AccountTree,
    Feature::Billing,
];

fn declare(install: &Install) -> Capabilities {
    let is_bluegene = install.dialect.is_bluegene;
    let has_database = Database::find(install).is_ok();
    let avoid = |&(verb, why): &(_, &str)| Avoid { verb, while_job: JobState::Completing, why: why.into() };
    Capabilities {
        name: "slurm".into(),
        version: install.version.clone(),
        features: if is_bluegene { bluegene::FEATURES } else { Feature::ALL }
            .iter()
            .copied()
            .filter(|feature| is_bluegene || !matches!(feature, Feature::BlueGene | Feature::Upgrade))
            .filter(|&feature| feature != Feature::BurstBuffer || install.buffer_plugin().is_ok())
            // It reads some values as others: see `command::misread`.
            .filter(|&feature| feature != Feature::AnyValue)
            .filter(|feature| !install.dialect.lacks.concat().contains(feature))
            .filter(|&feature| feature != Feature::HealthCheck || install.dialect.health_check.is_some())
            .filter(|&feature| has_database || !NEED_DATABASE.contains(&feature))
            .collect(),
        deterministic: false,
        avoid: install.dialect.avoids.iter().map(avoid).collect(),
        quirks: install.dialect.quirks.concat().iter().map(|name| name.to_string()).collect(),
        sheets: true,
        options: crate::options::offers(&install.version).into(),
        bluegene: if is_bluegene { bluegene::LIMITS } else { Default::default() },
    }
}

impl Target for Slurm {
    fn describe(&mut self) -> Outcome<Capabilities> {
        let (first, next) = self.installs()?;
        let mut both = declare(first);
        if let Some(next) = next.as_ref().map(declare) {
            both.version = format!("{} to {}", both.version, next.version);
            both.features = &both.features & &next.features;
            both.features.insert(Feature::Upgrade);
            // A backup of the old release would be left standing by.
            both.features.remove(&Feature::Failover);
            both.options =
                both.options.iter().filter(|offer| next.options.contains(offer)).cloned().collect();
            both.quirks.extend(next.quirks);
            let others = next.avoid.into_iter().filter(|avoid| !both.avoid.contains(avoid));
            both.avoid.extend(others.collect::<Vec<_>>());
        }
        Ok(both)
    }

    fn start(&mut self, cluster: &Cluster) -> Outcome<(Promises, Observation)> {
        self.live = None;
        let (install, next) = self.installs()?;
        let mut live = Live::start(install, next.as_ref(), cluster, self.trace.clone())?;
        let started = (live.promises(), live.observe()?);
        self.live = Some(live);
        Ok(started)
    }

    fn step(&mut self, at: Seconds, actions: &[Action]) -> Outcome<(Vec<Reply>, Observation)> {
        self.act(|live| live.step(at, actions, Live::apply_in_turn))
    }

    fn race(&mut self, at: Seconds, actions: &[Action]) -> Outcome<(Vec<Reply>, Observation)> {
        self.act(|live| live.step(at, actions, Live::race))
    }

    fn inspect(&mut self) -> Outcome<Vec<Sheet>> {
        self.live.as_mut().ok_or(TargetError::Adapter("no cluster is running".into()))?.inspect()
    }

    fn audit(&mut self, audit: &Audit) -> Outcome<Books> {
        self.live.as_mut().ok_or(TargetError::Adapter("no cluster is running".into()))?.audit(audit)
    }
}
