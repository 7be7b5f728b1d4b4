//! One running cluster: its start, its steps and its observation.

mod accounting;
mod actions;
mod blocks;
mod buffers;
mod clashes;
mod dynamic;
mod events;
mod exact;
mod failover;
mod hardware;
mod health;
mod limits;
mod race;
mod reconfigure;
mod recorder;
mod saves;
mod site;
mod upgrade;
mod visit;

use std::os::unix::fs::symlink;
use std::rc::Rc;

use nix::sys::signal::Signal;
use schedcheck_models::{
    Action, Cluster, Filtered, JobState, Name, NameMap, Observation, Promises, Reply, Seconds, Sheet,
    TargetError,
};

pub use self::site::SiteFiles;
use super::bluegene::{FRONT_END, read::Blocks};
use super::config::{Bounds, Config, Registry};
use super::datawarp::DataWarp;
use super::files::{make_folder, write};
use super::install::Install;
use super::logging::{Level, Logging};
use super::machine::{HealthChecks, Machine, Printed};
use super::names::{ADMIN, Names};
use super::programs::Daemon;
use super::read::{self, Handles, Reader, Shaped, Snapshot};
use super::spelling::{EPOCH, unix_time};
use super::{Outcome, failed, scripts};
use schedcheck_sandbox::log::Trace;
use schedcheck_sandbox::namespaces;

/// A new controller asks the nodes to register this many seconds after its first round.
const CHECK_IN_SECONDS: u64 = 3;
/// The seconds between two of Slurm's checks of time limits.
const LIMIT_CHECK_SECONDS: u64 = 30;
/// Slurm plans up to a year ahead in 32 bits, and can spin once that wraps.
const LAST_UNIX_TIME: u64 = u32::MAX as u64 - Seconds::days(400).0;
const FIRST_UID: u32 = 2000;

pub struct Live {
    machine: Machine,
    install: Install,
    hops: upgrade::Hops,
    site: Rc<SiteFiles>,
    /// What the site's script has done since the last observation.
    filtered: Vec<Filtered>,
    /// The nodes whose daemons an upgrade has yet to replace.
    outdated: Vec<Name>,
    /// Follows every accepted change, as slurm.conf and the database do.
    cluster: Cluster,
    promises: Promises,
    bounds: Bounds,
    names: Names,
    registry: Registry,
    uids: NameMap<u32>,
    accepted: NameMap<u32>,
    shaped: NameMap<Shaped>,
    jobs: Handles,
    /// What Slurm showed last, unless something was done since.
    shown: Option<Snapshot>,
    /// The last step only moved the clock.
    has_waited: bool,
    /// When the save is made that the last jump has delayed.
    late_save: u64,
    hardware: hardware::Hardware,
    /// The controller is the one that was the backup.
    has_failed_over: bool,
    was_asked_to_reserve: bool,
    /// Of the controller's log, without `--log-level`.
    usual_level: Level,
    /// Since 1970: the last in which records were collected.
    recorded_minute: u64,
}

impl Live {
    pub fn start(
        (install, later): (&Install, &[Install]),
        site: &Rc<SiteFiles>,
        cluster: &Cluster,
        trace: Trace,
    ) -> Outcome<Live> {
        crate::reproducer::journal::note(|| crate::reproducer::journal::Entry::Boot);
        let (names, mut registry) = (Names::new(site.has_any()), Registry::new(cluster));
        let config =
            Config::new(cluster, &names, &mut registry, install.dialect).map_err(TargetError::Unsupported)?;
        let mut live = Live {
            machine: Machine::new(EPOCH - CHECK_IN_SECONDS, install.dialect, trace)?,
            install: install.clone(),
            hops: upgrade::Hops::to(later),
            site: site.clone(),
            filtered: Vec::new(),
            outdated: Vec::new(),
            cluster: cluster.clone(),
            promises: config.promises.clone(),
            bounds: config.bounds,
            names,
            registry,
            uids: cluster.users.iter().copied().zip(FIRST_UID..).collect(),
            accepted: NameMap::default(),
            shaped: NameMap::default(),
            jobs: Handles::default(),
            shown: None,
            has_waited: false,
            late_save: 0,
            hardware: Default::default(),
            has_failed_over: false,
            was_asked_to_reserve: false,
            usual_level: Logging::level_in(&config.slurm_conf),
            recorded_minute: 0,
        };
        live.machine.records = recorder::new_folder()?;
        live.machine.logging = site.logging.clone();
        live.boot(&config).map_err(|error| live.explain(error))?;
        Ok(live)
    }

    fn boot(&mut self, config: &Config) -> Outcome {
        ["state", "devices"].into_iter().try_for_each(make_folder)?;
        if self.site.has_foreign_code() {
            schedcheck_sandbox::seal::renew_tmp().map_err(crate::failed("empty /tmp"))?;
        }
        let users = self.cluster.users.iter().map(|user| (self.names.word(*user).as_str(), self.uids[user]));
        namespaces::set_users(ADMIN, users).map_err(failed("make the users"))?;
        scripts::install()?;
        self.install_script()?;
        self.machine.datawarp = DataWarp::install(
            &self.cluster,
            &self.names,
            &self.uids,
            self.install.dialect.buffers,
            (self.site.buffer_plugin(), self.site.buffer_code.as_ref()),
        )?;
        let announcement = self.install.dialect.health_check.filter(|_| self.cluster.health_check);
        self.machine.health = announcement.map(HealthChecks::new);
        self.write_config(config)?;
        if self.cluster.has_accounts() {
            self.create_accounts()?;
        }
        let front_end = self.install.dialect.is_bluegene().then(|| vec![FRONT_END.into()]);
        self.start_controller(&front_end.unwrap_or_else(|| self.cluster.node_names().collect()))?;
        self.complete_accounts()?;
        self.start_backup()?;
        match self.show()?.observation.nodes.iter().find(|node| !node.is_in_service()).map(|node| node.node) {
            None => Ok(()),
            Some(node) => {
                let log = self.machine.read_log("slurmd")? + &self.machine.read_log("slurmctld")?;
                let errors: Vec<_> =
                    log.lines().filter(|line| line.contains(node.as_str())).take(5).collect();
                Err(TargetError::Unsupported(format!(
                    "`{node}` did not come into service: {}",
                    errors.join("\n")
                )))
            }
        }
    }

    /// Also starts the daemons of new nodes, and returns once all nodes have registered.
    fn start_controller(&mut self, new_nodes: &[Name]) -> Outcome {
        self.machine.datawarp.iter_mut().for_each(DataWarp::hang_up);
        self.machine.launch(Daemon::Controller, &mut self.controller())?;
        self.machine.settle()?;
        self.has_failed_over = false;
        self.start_nodes(new_nodes)?;
        self.await_check_in()
    }

    fn await_check_in(&mut self) -> Outcome {
        self.machine.chores()?;
        self.machine.jump_to(self.machine.now() + CHECK_IN_SECONDS);
        self.machine.chores()
    }

    fn restart(&mut self, signal: Signal, new_nodes: &[Name]) -> Outcome {
        self.machine.stop(&Daemon::Controller, signal)?;
        self.start_controller(new_nodes)
    }

    pub fn promises(&self) -> Promises {
        self.promises.clone()
    }

    /// Takes at least a second, because Slurm runs at most one backfill pass in each.
    pub fn step(
        &mut self,
        at: Seconds,
        actions: &[Action],
        apply: fn(&mut Live, &[Action]) -> Outcome<Vec<Reply>>,
    ) -> Outcome<Vec<Reply>> {
        let (now, then) = (self.machine.now(), unix_time(at));
        if then > LAST_UNIX_TIME {
            return Err(TargetError::Unsupported(format!(
                "{at} is too near 2106, when Slurm's 32-bit times end"
            )));
        }
        let jumps = self.save_before_jump(then)?;
        if then > now + LIMIT_CHECK_SECONDS && (self.has_overdue_job() || self.may_end_maintenance()) {
            // Without this stop, the job or the maintenance would seem to last through the whole jump.
            self.machine.jump_to(now + LIMIT_CHECK_SECONDS);
            self.machine.round()?;
            self.shown = None;
        }
        // Commands that follow a wait are given in the very second at which it ended.
        let is_prompt =
            std::mem::replace(&mut self.has_waited, actions.is_empty()) && !actions.is_empty() && then <= now;
        self.machine.jump_to(then.max(now + u64::from(!is_prompt)));
        self.upgrade_late_nodes()?;
        let frozen = self.hardware.frozen.clone();
        let replies = apply(self, actions)?;
        self.thaw(&frozen)?;
        if is_prompt && self.machine.now() == now {
            self.machine.chores()?;
            self.machine.jump_to(now + 1);
        }
        self.machine.round()?;
        self.switch_power()?;
        if jumps {
            self.note_save_after_jump();
        }
        self.catch_up()?;
        self.shown = None;
        self.await_blocks()?;
        Ok(replies)
    }

    fn has_overdue_job(&self) -> bool {
        self.shown.as_ref().is_some_and(|Snapshot { observation, .. }| {
            let mut running = observation.jobs.iter().filter(|job| job.state == JobState::Running);
            running.any(|job| job.end.is_some_and(|end| end <= observation.now))
        })
    }

    pub fn observe(&mut self) -> Outcome<Observation> {
        let mut observation = self.show()?.observation.clone();
        self.record()?;
        self.ask_script(None)?;
        observation.filtered = std::mem::take(&mut self.filtered);
        self.machine
            .datawarp
            .iter_mut()
            .for_each(|datawarp| datawarp.add_record(&mut observation.burst_buffer));
        let mut log = self.machine.read_log("slurmctld")?;
        if self.machine.logging.log_level.is_some() {
            // A person's wish for more lines must not change the verdict.
            log = self.usual_level.sift(&log);
        }
        if let Some(shown) = &self.shown {
            observation.complaints = read::complaints(&log, shown, &|word| self.is_name(word));
        }
        // Nothing in these is reported, but they would fill the memory.
        ["slurmd", "slurmdbd"]
            .into_iter()
            .try_for_each(|program| self.machine.read_log(program).map(drop))?;
        Ok(observation)
    }

    pub fn gather_logs(&mut self) -> Outcome {
        self.machine.gather_logs()
    }

    pub fn inspect(&mut self) -> Outcome<Vec<Sheet>> {
        self.show()?;
        Ok(self.shown.iter().flat_map(|shown| read::sheets(shown, &self.names)).collect())
    }

    fn sets(&self, key: &str) -> bool {
        self.cluster.slurm.keys().any(|own| own.trim().eq_ignore_ascii_case(key))
    }

    fn is_name(&self, word: &str) -> bool {
        self.names.is_known(word) || self.registry.has_node(word.into())
    }

    /// Tells deaths apart by the daemon's fatal message.
    pub fn explain(&mut self, error: TargetError) -> TargetError {
        _ = self.machine.gather_logs();
        let error = self.failure_of_script().unwrap_or(error);
        let TargetError::Died { mut kind, detail } = error else { return error };
        let is_given = |flag: &&String| detail.contains(&format!("Invalid DebugFlag: {flag}"));
        if let Some(flag) = self.machine.logging.debug_flags.iter().find(is_given) {
            let version = &self.install.version;
            return TargetError::Unavailable(format!("--debug-flags: Slurm {version} has no flag `{flag}`"));
        } else if let Some((_, fatal)) = detail.lines().find_map(|line| line.split_once("fatal: ")) {
            kind = format!("{kind}: {}", read::gist(fatal, &|word| self.is_name(word)));
        } else if kind.ends_with("SIGSEGV")
            && !detail.starts_with(TargetError::PLACE)
            && detail.lines().any(ends_a_script)
        {
            // Code that has been unloaded leaves no stack, so only the log tells this crash from others.
            kind += " without a stack, as it ends its scripts";
        }
        TargetError::Died { kind, detail }
    }

    fn show(&mut self) -> Outcome<&Snapshot> {
        let snapshot = match self.shown.take() {
            Some(snapshot) => snapshot,
            None => self.ask()?,
        };
        Ok(self.shown.insert(snapshot))
    }

    fn ask(&mut self) -> Outcome<Snapshot> {
        let mut script = String::from("show job\nshow node\nshow partition\n");
        script.extend(self.was_asked_to_reserve.then_some("show reservation\n"));
        // The database can bring licenses too.
        if !self.cluster.licenses.is_empty() || self.cluster.has_accounts() {
            script += "show licenses\n";
        }
        if self.cluster.has_accounts() {
            script += "show assoc_mgr flags=assoc,qos\n";
        }
        script.extend(self.machine.datawarp.as_ref().map(|_| "show burst\n"));
        script.extend(self.cluster.bluegene.as_ref().map(|_| "show block\n"));
        // Backfill skips its pass unless something has changed since the last. That is a node here,
        // because an update of a partition would rebuild the select plugin's counters.
        let update = self.install.dialect.idle_update;
        let forces_passes = self.promises.leeway.replan_delay == Seconds::ZERO;
        let node = self.cluster.node_names().next().filter(|_| forces_passes);
        script.extend(node.map(|node| format!("update NodeName={node} {update}\n")));
        let mut run = || {
            let mut scontrol = self.install.command("scontrol");
            // Without this, it cuts the list of an array's waiting tasks.
            self.machine
                .run_at_prompt(scontrol.args(["-a", "-d", "-o"]).env("SLURM_BITSTR_LEN", "0"), &script)
        };
        let mut printed = run()?;
        if printed.lost_contact() {
            // Very rarely the controller drops a connection. Asking again changes nothing.
            printed = run()?;
        }
        let Printed { succeeded, stdout, stderr } = printed;
        if !succeeded {
            return Err(TargetError::Adapter(format!(
                "scontrol failed to show the cluster: {}",
                stderr.trim()
            )));
        }
        let stdout = self.unround(stdout)?;
        let reader = Reader {
            dialect: self.install.dialect,
            names: &self.names,
            uids: &self.uids,
            accepted: &self.accepted,
            known: &self.jobs,
            shaped: &self.shaped,
            cluster: &self.cluster,
            held_checks: self.machine.held_checks(),
            now: Seconds(self.machine.now().saturating_sub(EPOCH)),
        };
        let (buffers, stdout) = match &self.machine.datawarp {
            Some(datawarp) => {
                datawarp.read(&stdout, &self.names).map_err(failed("read the burst buffers"))?
            }
            None => (Default::default(), stdout),
        };
        let snapshot = match &self.cluster.bluegene {
            Some(machine) => Blocks::snapshot(machine, &reader, &stdout),
            None => reader.snapshot(&stdout),
        };
        let mut snapshot = snapshot.map_err(failed("read what scontrol shows"))?;
        if let Some(cause) = snapshot.hidden {
            return Err(TargetError::Unsupported(cause));
        }
        snapshot.observation.burst_buffer = buffers;
        self.jobs.clone_from(&snapshot.handles);
        if self.install.dialect.is_bluegene() {
            // Slurm keeps the midplanes' counts that it has shown, until a block changes in a later second.
            self.machine.jump_to(self.machine.now() + 1);
        }
        Ok(snapshot)
    }

    fn write_config(&self, config: &Config) -> Outcome {
        self.install.link_plugins().map_err(failed("link the plugins"))?;
        let text = self.install.settings() + &self.site.applied_to(&config.slurm_conf, &self.names);
        let text = self.machine.logging.applied_to(text);
        let text = self.machine.with_log_file(text, "SlurmctldLogFile", "slurmctld.log");
        if self.cluster.backup {
            // A controller kills whatever has its pid file.
            write("backup.conf", text.replace("/slurmctld.pid", "/backup.pid"))?;
        }
        write("slurm.conf", text)?;
        write("gres.conf", &config.gres_conf)?;
        config.bluegene_conf.iter().try_for_each(|text| write("bluegene.conf", text))?;
        config.topology_conf.iter().try_for_each(|text| write("topology.conf", text))?;
        config.other_files.iter().try_for_each(|(name, text)| write(name, text))?;
        self.record_configuration()?;
        let devices = (0..config.devices).map(|index| namespaces::path(format!("devices/gpu{index}")));
        let mut missing = devices.filter(|device| !device.exists());
        missing.try_for_each(|device| symlink("/dev/null", device)).map_err(failed("make a GPU's device"))
    }
}

fn ends_a_script(line: &str) -> bool {
    line.contains("force ending") || line.ends_with("terminated by slurmctld")
}
