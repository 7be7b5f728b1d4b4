//! The adapter program, and what it declares.

use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::process::ExitCode;
use std::rc::Rc;

use schedcheck_models::{
    Action, Audit, Avoid, Books, Capabilities, Cluster, Entrance, Feature, JobState, Logged, Observation,
    Promises, Reply, Seconds, Sheet, Target, TargetError,
};

use super::database::Database;
use super::install::{Install, find_in, prefix_of, system_folders};
use super::live::{Live, SiteFiles};
use super::{Check, Location, Outcome, Releases, bluegene, dialect, load};
use schedcheck_models::protocol::serve;
use schedcheck_sandbox::census::visitors;
use schedcheck_sandbox::log::{self, Trace};
use schedcheck_sandbox::namespaces::{self, Side};
use schedcheck_sandbox::seal::seal;

/// Speaks the protocol on standard input and output. The caller must not have started a thread.
pub fn adapter_main(releases: &Releases) -> ExitCode {
    super::reproducer::journal::open();
    schedcheck_sandbox::cores::claim_one();
    let trace = Trace::from_environment("SCHEDCHECK_SLURM_TRACE");
    let (mut site, process) = (Rc::default(), std::process::id() as i32);
    let entered = SiteFiles::read(releases).and_then(|files| {
        site = Rc::new(files);
        Ok((releases.folders()?, namespaces::enter()?))
    });
    let installs = match entered {
        Ok((folders, Side::Inside)) => seal_for(&site, &folders).and_then(|()| find(&folders)),
        Ok((_, Side::Outside { succeeded })) => return ExitCode::from(if succeeded { 0 } else { 3 }),
        Err(cause) => Err(cause),
    };
    if std::env::var_os(crate::CHECK_VARIABLE).is_some() {
        return print(&checks(&installs));
    } else if releases.binaries {
        let all = installs.iter().flat_map(|(install, _)| install.binaries());
        return print(&Vec::from_iter(all));
    } else if let Some(written) = site.own.as_ref().filter(|_| releases.load) {
        let load =
            |(install, _): Installs| load::load(&install, written, trace).map_err(|error| error.to_string());
        return print(&installs.and_then(load));
    }
    let mut slurm = Slurm { installs, site, trace, process, live: None, wreck: None };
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

fn print(answer: &impl serde::Serialize) -> ExitCode {
    let printed = serde_json::to_writer(io::stdout().lock(), answer);
    ExitCode::from(if printed.is_ok() && io::stdout().flush().is_ok() { 0 } else { 3 })
}

fn seal_for(site: &SiteFiles, folders: &[Location]) -> Result<(), String> {
    if !site.has_foreign_code() {
        return Ok(());
    }
    let on_path =
        ["slurmctld", "mariadbd", "mysqld"].map(|name| prefix_of(&find_in(&system_folders(), name)?));
    let installs: Vec<_> = folders.iter().cloned().chain(on_path).flatten().collect();
    let sealed = seal(&installs).and_then(|()| site.buffer_code.iter().try_for_each(|code| code.show()));
    sealed.map_err(|error| format!("cannot wall the script in, so it is not run: {error}"))
}

/// The release that a cluster starts with, and those that upgrades install.
type Installs = (Install, Vec<Install>);

impl Releases {
    /// Absolute, as the sandbox has another working folder.
    fn folders(&self) -> Result<Vec<Location>, String> {
        let absolute = |dir: &Path| match namespaces::covering(dir) {
            Some(covered) => {
                Err(format!("{} lies in {covered}, which the sandbox hides. Move it", dir.display()))
            }
            None => std::path::absolute(dir).map_err(|error| format!("`{}`: {error}", dir.display())),
        };
        let later = self.upgrade_to.iter().map(|dir| Some(Path::new(dir)).filter(|_| !dir.is_empty()));
        [self.dir.as_deref()].into_iter().chain(later).map(|dir| dir.map(absolute).transpose()).collect()
    }
}

fn find(folders: &[Location]) -> Result<Installs, String> {
    let found = folders.iter().zip(0..).map(|(dir, hop)| Install::find(dir.as_deref(), &format!("hop{hop}")));
    let mut all = found.collect::<Result<Vec<_>, _>>()?;
    all.windows(2).try_for_each(|hop| dialect::check_upgrade(&hop[0].version, &hop[1].version))?;
    // The steps of running jobs outlive an upgrade, and go on talking to the new daemons.
    let uses_munge = all.iter().any(|install| install.uses_munge);
    all.iter_mut().for_each(|install| install.uses_munge = uses_munge);
    all.iter().try_for_each(Install::check_authentication)?;
    Ok((all.remove(0), all))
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
    site: Rc<SiteFiles>,
    trace: Trace,
    /// The id of the process that stays outside.
    process: i32,
    live: Option<Live>,
    /// A cluster that cannot go on, while a visitor looks at it.
    wreck: Option<Live>,
}

impl Slurm {
    fn installs(&self) -> Outcome<&Installs> {
        self.installs.as_ref().map_err(|cause| TargetError::Unavailable(cause.clone()))
    }

    /// The cluster does not outlive an error.
    fn with_live<T>(&mut self, work: impl FnOnce(&mut Live) -> Outcome<T>) -> Outcome<T> {
        log::take_gathered();
        let mut live = self.live.take().ok_or(TargetError::Adapter("no cluster is running".into()))?;
        let done = work(&mut live).map_err(|error| live.explain(error));
        match done {
            Ok(_) => self.live = Some(live),
            Err(_) => self.wreck = visitors::are_admitted().then_some(live),
        }
        done.map_err(|error| match error {
            // At the failure of an adapter, its process would be ended, and the visitor's shell with it.
            TargetError::Adapter(cause) if self.wreck.is_some() => TargetError::Unavailable(cause),
            other => other,
        })
    }

    fn act(
        &mut self,
        step: impl FnOnce(&mut Live) -> Outcome<Vec<Reply>>,
    ) -> Outcome<(Vec<Reply>, Observation)> {
        self.with_live(|live| Ok((step(live)?, live.observe()?)))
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
    let is_bluegene = install.dialect.is_bluegene();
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
        lacks: Default::default(),
        deterministic: false,
        avoid: install.dialect.avoids.iter().map(avoid).collect(),
        quirks: install.dialect.quirks.concat().iter().map(|name| name.to_string()).collect(),
        sheets: true,
        logs: true,
        visits: true,
        further_hops: 0,
        buffer_tool: None,
        options: crate::options::offers(&install.version).into(),
        bluegene: install.dialect.bluegene.map(bluegene::limits).unwrap_or_default(),
    }
}

impl Target for Slurm {
    fn describe(&mut self) -> Outcome<Capabilities> {
        // To meet a tool takes the sandbox.
        self.live.take_if(|_| self.site.buffer_code.is_some());
        let (first, later) = self.installs()?;
        let mut both = Capabilities { further_hops: later.len().saturating_sub(1) as u8, ..declare(first) };
        [first].into_iter().chain(later).try_for_each(|install| self.site.check_plugins(install))?;
        both.features.extend(self.site.has_lua_buffers.then_some(Feature::BurstBuffer));
        both.buffer_tool = Live::meet_tool(first, &self.site, &self.trace)?;
        if self.site.script.is_some() {
            // What the script does could not be told apart between commands that race.
            both.features.remove(&Feature::Race);
        }
        for next in later.iter().map(declare) {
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
        (self.live, self.wreck) = (None, None);
        log::take_gathered();
        let (install, later) = self.installs()?;
        let mut live = Live::start((install, later), &self.site, cluster, self.trace.clone())?;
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
        self.with_live(|live| live.audit(audit))
    }

    fn logs(&mut self) -> Outcome<Logged> {
        self.live.iter_mut().try_for_each(Live::gather_logs)?;
        let mut logged = log::take_gathered();
        if let Some(level) = self.site.logging.log_level {
            logged.values_mut().for_each(|text| *text = level.sift(text));
        }
        Ok(logged)
    }

    fn visit(&mut self) -> Outcome<Entrance> {
        let process = self.process;
        match &self.wreck {
            Some(wreck) => Ok(wreck.entrance(process)),
            None => self.with_live(|live| live.serve_visitors().map(|()| live.entrance(process))),
        }
    }
}
