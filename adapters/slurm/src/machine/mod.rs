//! Processes on a frozen clock. Between two calls, all of them are blocked.

mod backup;
mod clients;
mod death;
mod health;
mod logs;
mod pacing;
mod prompt;
mod trial;
mod visit;

use std::collections::{BTreeMap, HashMap};
use std::process::{Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use schedcheck_models::TargetError;

pub use self::clients::Printed;
pub use self::health::HealthChecks;
use super::dialect::Dialect;
use super::programs::Daemon;
use super::reproducer::journal::{self, Entry};
use super::{Outcome, coverage, failed, scripts};
use schedcheck_sandbox::cores;
use schedcheck_sandbox::log::{Log, Trace};
use schedcheck_sandbox::namespaces::path;
use schedcheck_sandbox::patience::PATIENCE;
use schedcheck_sandbox::processes::{Exit, Processes, Spinner};
use schedcheck_sandbox::stacks;

/// The seconds that the clock may go on for a daemon that is to stop.
const TICKS_TO_STOP: u32 = 15;

/// What slurmd and each job's step take the machine for. To explore the real one is slow, the more so the larger it is.
const HARDWARE: [(&str, &str); 2] =
    [("HWLOC_SYNTHETIC", "package:1 core:2 pu:1"), ("HWLOC_PLUGINS_PATH", "")];
/// So many have work enough for several cores, and make each rest slow to tell.
const MANY_DAEMONS: usize = 40;

pub struct Machine {
    /// Answers calls whenever the cluster is at rest.
    pub datawarp: Option<super::datawarp::DataWarp>,
    pub dialect: &'static Dialect,
    pub health: Option<HealthChecks>,
    /// Where it leaves what a production cluster would have recorded.
    pub records: Option<std::path::PathBuf>,
    all: Processes,
    daemons: BTreeMap<i32, Daemon>,
    /// Children whose end is no surprise, and whether each succeeded once it has ended.
    awaited: HashMap<i32, Option<bool>>,
    /// By thread, the sleep that has been served within the current second.
    slept_us: HashMap<i32, i64>,
    /// By thread of a job's step, how many sleeps of a whole second it has been served.
    ticks: HashMap<i32, u32>,
    logs: BTreeMap<Daemon, Log>,
    pub logging: crate::logging::Logging,
    prompt: Option<prompt::Prompt>,
    last_served: (i32, Vec<schedcheck_sandbox::clock::Wait>),
}

impl Machine {
    /// For the first process of the sandbox. `now` is in seconds since 1970, as all times here are.
    pub fn new(now: u64, dialect: &'static Dialect, trace: Trace) -> Outcome<Machine> {
        Ok(Machine {
            datawarp: None,
            health: None,
            records: None,
            dialect,
            all: Processes::new(now, trace).map_err(failed("share the clock"))?,
            daemons: BTreeMap::new(),
            awaited: HashMap::new(),
            slept_us: HashMap::new(),
            ticks: HashMap::new(),
            logs: BTreeMap::new(),
            logging: Default::default(),
            prompt: None,
            last_served: Default::default(),
        })
    }

    pub fn now(&self) -> u64 {
        self.all.now()
    }

    /// Moves the clock forward. What falls due still waits for [`Machine::round`].
    pub fn jump_to(&mut self, time: u64) {
        if time > self.now() {
            journal::note(|| Entry::Wait(time - self.now()));
            self.all.set_time(time);
            self.slept_us.clear();
            self.ticks.retain(|&tid, _| self.all.census.lives(tid));
        }
    }

    fn spawn(&mut self, command: &mut Command, shimmed: bool) -> Outcome<i32> {
        if command.get_envs().all(|(name, _)| name != "SLURM_CONF") {
            command.env("SLURM_CONF", path("slurm.conf"));
        }
        if command.get_envs().all(|(name, _)| name != "SLURM_TIME_FORMAT") {
            command.env("SLURM_TIME_FORMAT", "%s");
        }
        if shimmed {
            command.envs(HARDWARE).envs(scripts::idle_epilog());
        }
        self.all.spawn(command, shimmed).map_err(failed(&format!("run {}", command.get_program().display())))
    }

    /// Does not wait for the daemon, so that several can start at once.
    pub fn launch(&mut self, daemon: Daemon, command: &mut Command) -> Outcome {
        journal::start(&daemon, command);
        let stderr = self.open_log(&daemon)?;
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(stderr).env(stacks::VARIABLE, "1");
        command.envs(std::env::var_os(coverage::VARIABLE).map(|folder| (coverage::VARIABLE, folder)));
        if self.daemons.len() == MANY_DAEMONS {
            self.use_every_core()?;
        }
        let pid = self.spawn(command, daemon.is_slurm())?;
        self.daemons.insert(pid, daemon);
        Ok(())
    }

    fn use_every_core(&mut self) -> Outcome {
        self.await_rest()?;
        cores::spread(self.all.census.threads());
        Ok(())
    }

    pub fn pid_of(&self, daemon: &Daemon) -> Option<i32> {
        self.daemons.iter().find(|(_, known)| *known == daemon).map(|(&pid, _)| pid)
    }

    /// Signals a daemon and lets it run until it has exited.
    pub fn stop(&mut self, daemon: &Daemon, signal: Signal) -> Outcome {
        let Some(pid) = self.pid_of(daemon) else { return Ok(()) };
        journal::stop(daemon, signal.as_str());
        self.all.trace.note(format_args!("# {signal} to {daemon:?}"));
        self.awaited.insert(pid, None);
        kill(Pid::from_raw(pid), signal).map_err(failed("signal a daemon"))?;
        self.await_exit(pid, &format!("{} does not stop", daemon.program()), |machine| {
            machine.hasten_exit(pid)
        })?;
        self.daemons.remove(&pid);
        Ok(())
    }

    pub fn signal(&mut self, daemon: &Daemon, signal: Signal) -> Outcome {
        let Some(pid) = self.pid_of(daemon) else { return Ok(()) };
        journal::only_for_reading();
        kill(Pid::from_raw(pid), signal).map_err(failed("signal a daemon"))?;
        self.settle()
    }

    /// Returns whether the process succeeded. If `nudge` does not get it to end, the clock ticks a little.
    fn await_exit(&mut self, pid: i32, hang: &str, nudge: impl Fn(&Self)) -> Outcome<bool> {
        let is_over = |machine: &Self| {
            nudge(machine);
            false
        };
        self.await_exit_or(pid, hang, is_over).map(|exit| exit == Some(true))
    }

    /// Returns `None` if the process lives and `is_over` says so, which is asked at each rest.
    fn await_exit_or(
        &mut self,
        pid: i32,
        hang: &str,
        mut is_over: impl FnMut(&Self) -> bool,
    ) -> Outcome<Option<bool>> {
        const NUDGES: u32 = 20;
        // Only time in which nothing was left to try counts, so that a slow machine is no hang.
        let mut idle_since = Instant::now();
        for attempt in 0.. {
            self.settle()?;
            if let Some(&Some(succeeded)) = self.awaited.get(&pid) {
                self.awaited.remove(&pid);
                return Ok(Some(succeeded));
            } else if is_over(self) {
                return Ok(None);
            } else if attempt <= NUDGES + TICKS_TO_STOP {
                idle_since = Instant::now();
            } else if idle_since.elapsed() > PATIENCE {
                break;
            }
            if attempt >= NUDGES {
                // The kernel or the database may be waiting on the real clock.
                thread::sleep(Duration::from_millis(20));
                if attempt < NUDGES + TICKS_TO_STOP {
                    self.jump_to(self.now() + 1);
                    self.release_chores();
                }
            }
        }
        let program = self.daemons.get(&pid).map_or("slurmctld", Daemon::program);
        Err(self.hung(hang.into(), program, None))
    }

    /// Waits until every thread is blocked, and notices daemons that have ended.
    fn await_rest(&mut self) -> Outcome {
        self.all.clock.take_released().into_iter().for_each(|tid| self.all.census.expect(tid));
        // A daemon that stops may watch the clock without a pause, until a few seconds have passed.
        let is_stopping = self.daemons.keys().any(|pid| self.awaited.get(pid) == Some(&None));
        for _ in (0..TICKS_TO_STOP).filter(|_| is_stopping) {
            match self
                .all
                .census
                .await_rest(Instant::now() + Duration::from_secs(1))
                .map_err(failed("wait for the cluster"))?
            {
                Some(_) => self.jump_to(self.now() + 1),
                None => break,
            }
        }
        if let Some(Spinner { tid, program }) =
            self.all.await_rest().map_err(failed("wait for the cluster"))?
        {
            return Err(
                match ["slurmctld", "slurmdbd", "slurmd"].into_iter().find(|name| program.starts_with(name)) {
                    Some(daemon) => self.hung(format!("{daemon} never comes to rest"), daemon, Some(tid)),
                    None => TargetError::Adapter(format!("`{program}` never comes to rest")),
                },
            );
        }
        while let Some(exit @ Exit { pid, signal, succeeded }) = self.all.reap() {
            let asked_for = self.awaited.get_mut(&pid).map(|end| *end = Some(succeeded)).is_some();
            let crashed = exit.is_crash();
            if let Some(signal) = signal.filter(|_| asked_for && !self.daemons.contains_key(&pid)) {
                let kind = format!("a command got {signal}");
                return Err(match crashed {
                    true => {
                        TargetError::Died { detail: format!("one of Slurm's commands got {signal}"), kind }
                    }
                    false => TargetError::Adapter(kind),
                });
            }
            if let Some(daemon) = self.daemons.get(&pid).filter(|_| crashed || !asked_for) {
                let program = daemon.program();
                return Err(
                    match (daemon.clone(), self.died(format!("{program} {}", exit.manner()), program)) {
                        // SIGKILL comes from outside, as when the machine runs out of memory.
                        (daemon, death) if !daemon.is_slurm() || signal == Some(Signal::SIGKILL) => {
                            TargetError::Adapter(death.to_string())
                        }
                        (_, death) => death,
                    },
                );
            }
        }
        Ok(())
    }

    /// A daemon's configuration, with its log among the records if those are kept.
    pub fn with_log_file(&self, text: String, key: &str, name: &str) -> String {
        let Some(folder) = &self.records else { return text };
        text.replace(&format!("{key}=/dev/null"), &format!("{key}={}", folder.join(name).display()))
    }
}
