//! The daemons and clients of one cell, on a frozen clock. Between two calls, all of them are blocked.
//!
//! Grid Engine does everything by the second: the scheduler makes one pass, and an execd sends one report. So
//! the cell is paced by ticks, in each of which every wait that is due ends, one at a time and in one order.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::net::Ipv4Addr;
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use nix::sys::signal::{Signal, kill};
use nix::sys::wait::{Id, WaitPidFlag, WaitStatus, waitid};
use nix::unistd::Pid;
use schedcheck_models::TargetError;
use schedcheck_sandbox::clock::{POLLS, SECOND_US, Wait, WaitKind};
use schedcheck_sandbox::log::{Log, Trace};
use schedcheck_sandbox::namespaces::{self, RUN, path};
use schedcheck_sandbox::processes::Processes;
use schedcheck_sandbox::stacks;

use crate::names::{EPOCH, MASTER};
use crate::reproducer::Journal;
use crate::{Outcome, PROGRAMS};

/// The seconds of the clock after which a client has got no answer, or a daemon does not stop.
const PATIENCE: u32 = 200;
/// A thread can miss its wake-up, and then works again after a time-out. So often those end early, before the clock moves.
const NUDGES: u32 = 10;
/// A job's end takes one tick to be reported, and one more for the pass that follows.
const QUIET_TICKS: u32 = 2;
const MOST_TICKS: u32 = 20;
const SECONDS_TO_STOP: u32 = 12;

pub fn failed<E: std::fmt::Display>(task: &str) -> impl FnOnce(E) -> TargetError {
    move |error| TargetError::Adapter(format!("cannot {task}: {error}"))
}

/// What a client printed.
pub struct Printed {
    pub succeeded: bool,
    pub stdout: String,
    pub stderr: String,
}

pub struct Cell {
    processes: Processes,
    pub journal: Journal,
    /// Each has an address of its own, by its place. The first is the master.
    hosts: Vec<String>,
    /// The place of each one's host, by process.
    daemons: BTreeMap<i32, usize>,
    /// Children whose end is no surprise, and whether each succeeded once it has ended.
    awaited: BTreeMap<i32, Option<bool>>,
    /// The threads that have been seen to wait for more than a second.
    timers: BTreeSet<i32>,
    /// The standard error of every daemon.
    log: Log,
}

fn address(place: usize) -> Ipv4Addr {
    Ipv4Addr::from(u32::from(Ipv4Addr::new(127, 1, 0, 1)) + place as u32)
}

fn program(place: usize) -> &'static str {
    if place == 0 { "sge_qmaster" } else { "sge_execd" }
}

impl Cell {
    /// The clock starts so many seconds before time zero, which the daemons need to come up.
    pub fn new(early: u64, trace: Trace, journal: Journal) -> Outcome<Cell> {
        let processes = Processes::new(EPOCH - early, trace).map_err(failed("set up the clock"))?;
        let log = Log::new(path("daemons.log"));
        let mut cell = Cell {
            processes,
            journal,
            hosts: Vec::new(),
            daemons: BTreeMap::new(),
            awaited: BTreeMap::new(),
            timers: BTreeSet::new(),
            log,
        };
        cell.add_host(MASTER)?;
        Ok(cell)
    }

    pub fn now(&self) -> u64 {
        self.processes.now()
    }

    pub fn write(&self, name: &str, text: &str) -> Outcome {
        self.journal.file(name, text);
        fs::write(path(name), text)
            .and_then(|()| fs::set_permissions(path(name), fs::Permissions::from_mode(0o755)))
            .map_err(failed(&format!("write {name}")))
    }

    /// Makes its name resolve.
    pub fn add_host(&mut self, name: &str) -> Outcome<usize> {
        if let Some(place) = self.hosts.iter().position(|own| own == name) {
            return Ok(place);
        }
        let place = self.hosts.len();
        self.hosts.push(name.into());
        self.journal.line(&format!("host {} {name}", address(place)));
        let rows = self.hosts.iter().enumerate().map(|(place, name)| format!("{} {name}\n", address(place)));
        namespaces::set_hosts(&format!("127.0.0.1 localhost\n{}", String::from_iter(rows)))
            .map_err(failed("name a host"))?;
        Ok(place)
    }

    /// As root on that host, unless it is given a user.
    fn command(&self, place: usize, program: &str) -> Command {
        let mut command = Command::new(format!("{PROGRAMS}/{program}"));
        command.env_clear().envs([POLLS]).envs([
            ("SGE_ROOT", RUN),
            ("SGE_QMASTER_PORT", "6444"),
            ("SGE_EXECD_PORT", &(6445 + place).to_string()),
            // A daemon stays in the foreground.
            ("SGE_ND", "1"),
            ("LD_LIBRARY_PATH", PROGRAMS),
            ("HWLOC_SYNTHETIC", "package:1 core:1 pu:1"),
            ("HWLOC_PLUGINS_PATH", ""),
            ("SCHEDCHECK_UID", "0"),
            ("SCHEDCHECK_HOST", &self.hosts[place]),
            ("SCHEDCHECK_FROM", &address(place).to_string()),
        ]);
        command
    }

    fn spawn(&mut self, command: &mut Command) -> Outcome<i32> {
        let task = format!("run {}", command.get_program().display());
        self.processes.spawn(command, true).map_err(failed(&task))
    }

    /// Starts the daemon of a host, unless it runs.
    pub fn launch(&mut self, host: &str) -> Outcome {
        let place = self.add_host(host)?;
        if self.pid_of(host).is_some() {
            return Ok(());
        }
        self.journal.line(&format!("start {host}"));
        let mut command = self.command(place, program(place));
        let stderr = self.log.writer().map_err(failed("open a log"))?;
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(stderr).env(stacks::VARIABLE, "1");
        let pid = self.spawn(&mut command)?;
        self.daemons.insert(pid, place);
        self.settle()
    }

    /// It may sleep before it listens.
    pub fn launch_master(&mut self) -> Outcome {
        self.launch(MASTER)?;
        for _ in 0..PATIENCE {
            if self.ask(&["qconf", "-sm"], None)?.succeeded {
                return Ok(());
            }
            self.tick()?;
        }
        Err(self.hung("sge_qmaster does not start".into(), self.pid_of(MASTER), None))
    }

    pub fn pid_of(&self, host: &str) -> Option<i32> {
        self.daemons.iter().find(|&(_, &place)| self.hosts[place] == host).map(|(&pid, _)| pid)
    }

    fn signal(pids: &[i32], signal: Signal) {
        pids.iter().for_each(|&pid| _ = kill(Pid::from_raw(pid), signal));
    }

    /// The host dies with all its jobs. `qconf -ke` spares the master the minutes that it takes to notice.
    pub fn kill_host(&mut self, host: &str) -> Outcome {
        let Some(pid) = self.pid_of(host) else { return Ok(()) };
        let doomed = self.processes.family(pid);
        // No shepherd may see its job die, and no execd its shepherd.
        Cell::signal(&doomed, Signal::SIGSTOP);
        self.run(&["qconf", "-ke", host], None)?;
        self.journal.line(&format!("stop {host} KILL"));
        self.awaited.insert(pid, None);
        Cell::signal(&doomed, Signal::SIGKILL);
        self.await_exit(pid, "sge_execd does not stop")?;
        self.daemons.remove(&pid);
        Ok(())
    }

    /// The execds stand still meanwhile. One that finds no master can spin until a minute has passed.
    pub fn restart_master(&mut self, signal: Signal) -> Outcome {
        let Some(pid) = self.pid_of(MASTER) else { return Ok(()) };
        let execds = Vec::from_iter(self.hosts[1..].iter().filter_map(|host| self.pid_of(host)));
        Cell::signal(&execds, Signal::SIGSTOP);
        self.settle()?;
        self.journal.line(&format!("stop {MASTER} {}", &signal.as_str()[3..]));
        self.awaited.insert(pid, None);
        Cell::signal(&[pid], signal);
        self.hasten_exit(pid)?;
        self.await_exit(pid, "sge_qmaster does not stop")?;
        self.daemons.remove(&pid);
        self.launch_master()?;
        execds.into_iter().try_for_each(|pid| {
            Cell::signal(&[pid], Signal::SIGCONT);
            self.settle()
        })
    }

    /// The workers of a master that stops spin while its listeners wait for a second to pass, so there is no rest to
    /// wait for. The clock moves at doubling intervals of real time, and always ends at the same second.
    fn hasten_exit(&mut self, pid: i32) -> Outcome {
        let flags = WaitPidFlag::WEXITED | WaitPidFlag::WNOHANG | WaitPidFlag::WNOWAIT;
        let lives = || waitid(Id::Pid(Pid::from_raw(pid)), flags) == Ok(WaitStatus::StillAlive);
        for second in 0..SECONDS_TO_STOP {
            let until = Instant::now() + Duration::from_millis(8 << second);
            while lives() && Instant::now() < until {
                // It has saved everything, and would wait 90 s for the execds to hang up.
                if self.read_log()?.contains("controlled shutdown") {
                    Cell::signal(&[pid], Signal::SIGKILL);
                }
                let soon = Instant::now() + Duration::from_millis(1);
                self.processes.census.await_rest(soon).map_err(failed("wait for the cell"))?;
                let waits = self.processes.live_waits().into_iter().filter(|wait| wait.pid == pid);
                waits.for_each(|wait| _ = self.processes.clock.release(&wait));
            }
            self.processes.set_time(self.now() + 1);
        }
        Ok(())
    }

    /// The time-outs of a second, after which a thread only looks again. The master's timer is not among them: it would
    /// deliver its next event early.
    fn short_waits(&mut self) -> Vec<Wait> {
        let mut waits = self.processes.live_waits();
        self.timers.extend(waits.iter().filter(|wait| wait.length_us > SECOND_US).map(|wait| wait.tid));
        waits.retain(|wait| {
            wait.kind == WaitKind::Sleep && wait.length_us <= SECOND_US || !self.timers.contains(&wait.tid)
        });
        waits
    }

    /// Runs a command that changes something. `uid` is the user that it takes itself for.
    pub fn run(&mut self, words: &[impl AsRef<str>], uid: Option<u32>) -> Outcome<Printed> {
        self.journal.command(&Vec::from_iter(words.iter().map(AsRef::as_ref)), uid);
        self.ask(words, uid)
    }

    /// Runs a client to its end, and lets the cell settle.
    pub fn ask(&mut self, words: &[impl AsRef<str>], uid: Option<u32>) -> Outcome<Printed> {
        let name = words[0].as_ref();
        let mut command = self.command(0, name);
        command.args(words[1..].iter().map(AsRef::as_ref));
        Processes::prepare_client(&mut command, 0, uid, "").map_err(failed("make a client's files"))?;
        let pid = self.spawn(&mut command)?;
        self.awaited.insert(pid, None);
        let succeeded = self.await_exit(pid, &format!("{name} gets no answer"))?;
        let (stdout, stderr) = self.processes.output(0).map_err(failed("read output"))?;
        Ok(Printed { succeeded, stdout, stderr })
    }

    fn await_exit(&mut self, pid: i32, hang: &str) -> Outcome<bool> {
        self.settle()?;
        for attempt in 0..NUDGES + PATIENCE {
            if let Some(&Some(succeeded)) = self.awaited.get(&pid) {
                self.awaited.remove(&pid);
                return Ok(succeeded);
            }
            if attempt < NUDGES {
                let master = self.pid_of(MASTER);
                self.nudge(|wait| wait.pid == pid || Some(wait.pid) == master)?;
            } else {
                self.tick()?;
            }
        }
        Err(self.hung(hang.into(), self.pid_of(MASTER), None))
    }

    /// Waits until every thread is blocked, and notices daemons that have ended.
    pub fn settle(&mut self) -> Outcome {
        if let Some(spinner) = self.processes.await_rest().map_err(failed("wait for the cell"))? {
            let kind = format!("{} never comes to rest", spinner.program);
            return Err(self.hung(kind, self.pid_of(MASTER), Some(spinner.tid)));
        }
        while let Some(exit) = self.processes.reap() {
            let is_awaited = self.awaited.get_mut(&exit.pid).map(|end| *end = Some(exit.succeeded)).is_some();
            let name = self.daemons.get(&exit.pid).map(|&place| program(place));
            if exit.is_crash() && (is_awaited || name.is_some()) || name.is_some() && !is_awaited {
                let death = self.died(format!("{} {}", name.unwrap_or("a command"), exit.manner()));
                // SIGKILL comes from outside, as when the machine runs out of memory.
                let is_foreign = exit.signal == Some(Signal::SIGKILL);
                return Err(if is_foreign { TargetError::Adapter(death.to_string()) } else { death });
            }
        }
        Ok(())
    }

    pub fn tick(&mut self) -> Outcome {
        self.go_to(self.now() + 1)
    }

    /// Moves the clock on, and ends each wait that is due: the master's, and then those of the hosts.
    pub fn go_to(&mut self, time: u64) -> Outcome {
        self.short_waits();
        self.processes.set_time(time);
        let master = self.pid_of(MASTER);
        let is_masters = |wait: &Wait| Some(wait.pid) == master;
        self.release(self.processes.due_waits().into_iter().filter(is_masters).collect())?;
        self.nudge(is_masters)?;
        self.release(self.processes.due_waits())?;
        self.nudge(|_| true)
    }

    /// Ends short waits early. A message whose wake-up was missed would otherwise arrive a second late.
    fn nudge(&mut self, is_chosen: impl Fn(&Wait) -> bool) -> Outcome {
        let waits = self.short_waits().into_iter().filter(is_chosen).collect();
        self.release(waits)
    }

    /// One at a time, in one order.
    fn release(&mut self, mut waits: Vec<Wait>) -> Outcome {
        waits.sort_by_key(|wait| (self.daemons.get(&wait.pid), wait.tid));
        for wait in waits {
            if self.processes.clock.release(&wait) {
                self.settle()?;
            }
        }
        Ok(())
    }

    /// Ticks until no job starts or ends any more.
    pub fn come_to_rest(&mut self) -> Outcome {
        let present = |cell: &Cell| {
            (cell.processes.census.generation(), BTreeSet::from_iter(cell.processes.census.processes()))
        };
        let mut quiet = 0;
        self.nudge(|_| true)?;
        for _ in 0..MOST_TICKS {
            let before = present(self);
            self.tick()?;
            quiet = if present(self) == before { quiet + 1 } else { 0 };
            if quiet == QUIET_TICKS {
                break;
            }
        }
        Ok(())
    }

    /// What the daemons have logged since the last call.
    pub fn read_log(&mut self) -> Outcome<String> {
        let text = self.log.take().map_err(failed("read a log"))?;
        self.note(&text);
        Ok(text)
    }

    pub fn note(&self, text: &str) {
        self.processes.trace.note(format_args!("{text}"));
    }

    fn hung(&mut self, kind: String, pid: Option<i32>, spinning: Option<i32>) -> TargetError {
        // The finding stands without a stack.
        pid.map(|pid| stacks::sample(&self.log, pid, spinning));
        self.died(kind)
    }

    pub fn died(&mut self, kind: String) -> TargetError {
        let detail = match stacks::alarm(&self.read_log().unwrap_or_default(), &["sge_exit", "lGet", "lSet"])
        {
            Some(alarm) => {
                alarm.function.map_or(String::new(), |name| format!("{}{name}\n", TargetError::PLACE))
                    + &alarm.text
            }
            None => self.log.tail(),
        };
        TargetError::Died { kind, detail }
    }
}
