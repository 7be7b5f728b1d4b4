//! Tells when every other thread of the pid namespace is blocked, so that the clock may move.
//!
//! One look at the threads' states is not enough, because a running thread can wake one that was already
//! seen and then block. So the processes' CPU clocks are read before and after, and must not have moved.
//! Nor is that enough for a parent that is reaping a child: it shows as asleep all the while.

mod thread;
pub mod visitors;

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io;
use std::os::unix::fs::FileExt;
use std::thread::{sleep, yield_now};
use std::time::{Duration, Instant};

use nix::time::{ClockId, clock_getcpuclockid};
use nix::unistd::Pid;

use self::thread::{Activity, Thread, ids_in, waits_within_its_process};

/// For so long a wait only yields. A sleep would end late, and its timer would interrupt the work.
const YIELDING: Duration = Duration::from_millis(2);
const LATELY_BUSY: usize = 6;
/// After so many rests without work, it pays to find out which threads of a process need no look.
const QUIET_RESTS: u32 = 6;

pub struct Census {
    load_average: File,
    /// Every thread that lives and has an id up to this one is in `threads`.
    complete_up_to: i32,
    threads: BTreeMap<i32, Thread>,
    processes: BTreeMap<i32, Process>,
    /// Processes of which a child has ended since the last rest.
    reapers: BTreeSet<i32>,
    /// The threads that were last found busy, the latest first. Looking at them often spares looking at all.
    lately_busy: Vec<i32>,
}

struct Process {
    clock: ClockId,
    /// Absent if the adapter started it.
    parent: Option<i32>,
    /// At the last reading.
    cpu_time: Option<Duration>,
    /// Since it or a child last ran.
    quiet_rests: u32,
    shut_in: Vec<i32>,
}

/// Waits until each thread of the process is really off the processor.
/// The kernel names a wait channel only then. It may also name none at all, so this soon gives up.
fn await_reaper(pid: i32) {
    let is_on = |tid| fs::read(format!("/proc/{pid}/task/{tid}/wchan")).is_ok_and(|channel| channel == b"0");
    for round in (0..8).take_while(|_| ids_in(format!("/proc/{pid}/task")).any(is_on)) {
        sleep(Duration::from_micros(50 << round));
    }
}

impl Census {
    /// For the first process of a pid namespace, which must have only one thread.
    pub fn new() -> io::Result<Self> {
        Ok(Self {
            load_average: File::open("/proc/loadavg")?,
            complete_up_to: 1,
            threads: BTreeMap::new(),
            processes: BTreeMap::new(),
            reapers: BTreeSet::new(),
            lately_busy: Vec::new(),
        })
    }

    pub fn lives(&self, tid: i32) -> bool {
        self.threads.contains_key(&tid)
    }

    /// The threads that lived at the last rest.
    pub fn threads(&self) -> impl Iterator<Item = i32> {
        self.threads.keys().copied()
    }

    /// The processes that lived at the last rest.
    pub fn processes(&self) -> impl Iterator<Item = i32> {
        self.processes.keys().copied()
    }

    /// The process that started it, unless that is the adapter.
    pub fn parent(&self, pid: i32) -> Option<i32> {
        self.processes.get(&pid)?.parent
    }

    /// Differs between two rests if any thread was created in between.
    pub fn generation(&self) -> i32 {
        self.complete_up_to
    }

    /// Names a thread that is likely to be busy, which only saves time.
    pub fn expect(&mut self, busy: i32) {
        self.lately_busy.retain(|tid| *tid != busy && self.threads.contains_key(tid));
        self.lately_busy.insert(0, busy);
        self.lately_busy.truncate(LATELY_BUSY);
    }

    /// Returns `None` once all are blocked, or a thread that is still busy at the deadline.
    pub fn await_rest(&mut self, deadline: Instant) -> io::Result<Option<i32>> {
        let asked = Instant::now();
        let is_late = |now: Instant| now > deadline + (visitors::unheld_since(asked) - asked);
        while let Some(busy) = self.find_busy()? {
            self.expect(busy);
            let began = Instant::now();
            loop {
                match began.elapsed() {
                    waited if is_late(began + waited) => return Ok(Some(busy)),
                    waited if waited < YIELDING => yield_now(),
                    waited => sleep((waited / 8).min(Duration::from_millis(1))),
                }
                if !self.is_busy(busy) {
                    break;
                }
            }
        }
        Ok(None)
    }

    fn is_busy(&self, tid: i32) -> bool {
        self.threads.get(&tid).is_some_and(|thread| thread.activity() == Activity::Busy)
    }

    fn find_busy(&mut self) -> io::Result<Option<i32>> {
        if let Some(&busy) = self.lately_busy.iter().find(|&&tid| self.is_busy(tid)) {
            return Ok(Some(busy));
        }
        let newest = self.newest_id()?;
        self.enrol_up_to(newest)?;
        self.read_clocks();
        let mut gone = Vec::new();
        let in_sight = self.threads.iter().rev().filter(|(_, thread)| !thread.is_shut_in);
        let mut busy = in_sight.into_iter().find_map(|(&tid, thread)| {
            let activity = thread.activity();
            gone.extend((activity == Activity::Gone).then_some(tid));
            if matches!(activity, Activity::Ended | Activity::Gone) {
                self.reapers.extend(self.processes.get(&tid).and_then(|process| process.parent));
            }
            (activity == Activity::Busy).then_some(tid)
        });

        if busy.is_none() {
            // One that was still at work has moved its clock by the time that it rests.
            std::mem::take(&mut self.reapers).into_iter().for_each(await_reaper);
            busy = self.read_clocks();
        }
        if busy.is_none() {
            busy = Some(self.newest_id()?).filter(|&id| id != newest);
        }
        for tid in gone {
            self.threads.remove(&tid);
            self.processes.remove(&tid);
        }
        if busy.is_none() {
            // Only now is it sure that no id belonged to a thread that was still being created.
            self.complete_up_to = newest;
            self.shut_in_quiet_threads();
        }
        Ok(busy)
    }

    /// Of the processes that still live.
    pub fn cpu_time(&self) -> Duration {
        self.processes.values().filter_map(|process| process.clock.now().ok()).map(Duration::from).sum()
    }

    /// Returns a process that has run since the last reading.
    fn read_clocks(&mut self) -> Option<i32> {
        let mut stirred = Vec::new();
        for (&pid, process) in &mut self.processes {
            let cpu_time = process.clock.now().ok().map(Duration::from);
            if std::mem::replace(&mut process.cpu_time, cpu_time) != cpu_time {
                // A child's signal goes to the thread that started it.
                stirred.extend([pid].into_iter().chain(process.parent));
            }
        }
        for pid in &stirred {
            let Some(process) = self.processes.get_mut(pid) else { continue };
            process.quiet_rests = 0;
            for tid in process.shut_in.drain(..) {
                self.threads.entry(tid).and_modify(|thread| thread.is_shut_in = false);
            }
        }
        stirred.first().copied()
    }

    /// Most threads are idle workers. Only their own process can wake them, as a signal that they would
    /// take goes to its first thread, which stays in sight.
    fn shut_in_quiet_threads(&mut self) {
        for (&pid, process) in &mut self.processes {
            process.quiet_rests = process.quiet_rests.saturating_add(1);
            if process.quiet_rests != QUIET_RESTS {
                continue;
            }
            let first = self.threads.get(&pid).filter(|first| first.activity() == Activity::Blocked);
            let Some(passed_on) = first.and_then(Thread::blocked_signals) else { continue };
            for tid in ids_in(format!("/proc/{pid}/task")).filter(|&tid| tid != pid) {
                if let Some(thread) = self.threads.get_mut(&tid)
                    && waits_within_its_process(tid)
                    && thread.blocked_signals().is_some_and(|own| passed_on & !own == 0)
                {
                    thread.is_shut_in = true;
                    process.shut_in.push(tid);
                }
            }
        }
    }

    /// The id that this namespace gave out last. Ids rise, so new threads are found without listing folders.
    fn newest_id(&self) -> io::Result<i32> {
        let mut line = [0; 128];
        let length = self.load_average.read_at(&mut line, 0)?;
        let id = String::from_utf8_lossy(&line[..length]).split_whitespace().last().map(str::parse);
        id.and_then(Result::ok).ok_or_else(|| io::Error::other("/proc/loadavg does not end in a process id"))
    }

    fn enrol_up_to(&mut self, newest: i32) -> io::Result<()> {
        let candidates: Vec<i32> = if newest < self.complete_up_to {
            // The ids have wrapped around.
            let all = ids_in("/proc".into()).flat_map(|pid| ids_in(format!("/proc/{pid}/task")));
            all.filter(|&tid| tid != 1).collect()
        } else {
            (self.complete_up_to + 1..=newest).collect()
        };
        for tid in candidates {
            if !self.lives(tid)
                && let Some(thread) = Thread::open(tid)?
            {
                if !thread.is_visitor
                    && let Ok(clock) = clock_getcpuclockid(Pid::from_raw(tid))
                {
                    let parent = thread.parent().filter(|&parent| parent > 1);
                    let process =
                        Process { clock, parent, cpu_time: None, quiet_rests: 0, shut_in: Vec::new() };
                    self.processes.insert(tid, process);
                }
                self.threads.insert(tid, thread);
            }
        }
        Ok(())
    }
}
