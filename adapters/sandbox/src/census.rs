//! Tells when every other thread of the pid namespace is blocked, so that the clock may move.
//!
//! One look at the threads' states is not enough, because a running thread can wake one that was already
//! seen and then block. So the processes' CPU clocks are read before and after, and must not have moved.
//! Nor is that enough for a parent that is reaping a child: it shows as asleep all the while.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io;
use std::os::unix::fs::FileExt;
use std::thread;
use std::time::{Duration, Instant};

use nix::time::{ClockId, clock_getcpuclockid};
use nix::unistd::Pid;

/// Files under `/proc` stay open, because opening one costs more than reading it.
pub struct Census {
    load_average: File,
    /// Every thread that lives and has an id up to this one is in `threads`.
    complete_up_to: i32,
    threads: BTreeMap<i32, Thread>,
    /// Processes of which a child has ended since the last rest.
    reapers: BTreeSet<i32>,
}

struct Thread {
    stat: File,
    /// For the first thread of a process, the clock of the whole process.
    cpu_clock: Option<ClockId>,
    /// For the first thread of a process, unless the adapter started it.
    parent: Option<i32>,
}

#[derive(PartialEq)]
enum Activity {
    Busy,
    Blocked,
    Ended,
    Gone,
}

impl Thread {
    fn open(tid: i32) -> io::Result<Option<Self>> {
        match File::open(format!("/proc/{tid}/task/{tid}/stat")) {
            Ok(stat) => {
                let cpu_clock = clock_getcpuclockid(Pid::from_raw(tid)).ok();
                let parent =
                    cpu_clock.and_then(|_| field(&stat, 1)?.parse().ok()).filter(|&parent| parent > 1);
                Ok(Some(Self { stat, cpu_clock, parent }))
            }
            Err(error) if matches!(error.raw_os_error(), Some(libc::ENOENT | libc::ESRCH)) => Ok(None),
            Err(error) => Err(error),
        }
    }

    fn activity(&self) -> Activity {
        match field(&self.stat, 0).as_deref() {
            None => Activity::Gone,
            Some("S" | "T") => Activity::Blocked,
            Some("Z") => Activity::Ended,
            Some(_) => Activity::Busy,
        }
    }
}

/// The line starts `pid (name) state parent`, and a name has at most 15 bytes.
fn field(stat: &File, after_name: usize) -> Option<String> {
    let mut start = [0; 48];
    stat.read_at(&mut start, 0).ok()?;
    let rest = &start[start.iter().rposition(|&byte| byte == b')')? + 1..];
    String::from_utf8_lossy(rest).split_whitespace().nth(after_name).map(String::from)
}

/// Waits until each thread of the process is really off the processor.
/// The kernel names a wait channel only then. It may also name none at all, so this soon gives up.
fn await_reaper(pid: i32) {
    let is_on = |task: fs::DirEntry| fs::read(task.path().join("wchan")).is_ok_and(|channel| channel == b"0");
    let is_reaping =
        || fs::read_dir(format!("/proc/{pid}/task")).is_ok_and(|tasks| tasks.flatten().any(is_on));
    for round in (0..8).take_while(|_| is_reaping()) {
        thread::sleep(Duration::from_micros(50 << round));
    }
}

impl Census {
    /// For the first process of a pid namespace, which must have only one thread.
    pub fn new() -> io::Result<Self> {
        Ok(Self {
            load_average: File::open("/proc/loadavg")?,
            complete_up_to: 1,
            threads: BTreeMap::new(),
            reapers: BTreeSet::new(),
        })
    }

    pub fn lives(&self, tid: i32) -> bool {
        self.threads.contains_key(&tid)
    }

    /// The processes that lived at the last rest.
    pub fn processes(&self) -> impl Iterator<Item = i32> {
        self.threads.iter().filter(|(_, thread)| thread.cpu_clock.is_some()).map(|(&pid, _)| pid)
    }

    /// Differs between two rests if any thread was created in between.
    pub fn generation(&self) -> i32 {
        self.complete_up_to
    }

    /// Returns `None` once all are blocked, or a thread that is still busy at the deadline.
    pub fn await_rest(&mut self, deadline: Instant) -> io::Result<Option<i32>> {
        while let Some(busy) = self.find_busy()? {
            let mut polls = 0_u64;
            while self.threads.get(&busy).is_some_and(|thread| thread.activity() == Activity::Busy) {
                if Instant::now() > deadline {
                    break;
                }
                polls += 1;
                thread::sleep(Duration::from_micros((20 * polls).min(1000)));
            }
            if Instant::now() > deadline {
                return Ok(Some(busy));
            }
        }
        Ok(None)
    }

    fn find_busy(&mut self) -> io::Result<Option<i32>> {
        let newest = self.newest_id()?;
        self.enrol_up_to(newest)?;
        let before = self.cpu_times();
        let mut gone = Vec::new();
        let mut busy = self.threads.iter().rev().find_map(|(&tid, thread)| {
            let activity = thread.activity();
            gone.extend((activity == Activity::Gone).then_some(tid));
            self.reapers
                .extend(thread.parent.filter(|_| matches!(activity, Activity::Ended | Activity::Gone)));
            (activity == Activity::Busy).then_some(tid)
        });

        if busy.is_none() {
            // One that was still at work has moved its clock by the time that it rests.
            std::mem::take(&mut self.reapers).into_iter().for_each(await_reaper);
        }
        let ran = || self.cpu_times().into_iter().zip(before).find(|(a, b)| a != b).map(|((pid, _), _)| pid);
        busy = busy.or_else(ran);
        if busy.is_none() {
            busy = Some(self.newest_id()?).filter(|&id| id != newest);
        }
        for tid in gone {
            self.threads.remove(&tid);
        }
        if busy.is_none() {
            // Only now is it sure that no id belonged to a thread that was still being created.
            self.complete_up_to = newest;
        }
        Ok(busy)
    }

    /// Of the processes that still live.
    pub fn cpu_time(&self) -> Duration {
        self.cpu_times().into_iter().filter_map(|(_, time)| time).sum()
    }

    fn cpu_times(&self) -> Vec<(i32, Option<Duration>)> {
        let clocks = self.threads.iter().filter_map(|(&pid, thread)| Some((pid, thread.cpu_clock?)));
        clocks.map(|(pid, clock)| (pid, clock.now().ok().map(Duration::from))).collect()
    }

    /// The id that this namespace gave out last. Ids rise, so new threads are found without listing folders.
    fn newest_id(&self) -> io::Result<i32> {
        let mut line = [0; 128];
        let length = self.load_average.read_at(&mut line, 0)?;
        let id = String::from_utf8_lossy(&line[..length]).split_whitespace().last().map(str::parse);
        id.and_then(Result::ok).ok_or_else(|| io::Error::other("/proc/loadavg does not end in a process id"))
    }

    fn enrol_up_to(&mut self, newest: i32) -> io::Result<()> {
        let candidates = if newest < self.complete_up_to {
            list_threads()?
        } else {
            (self.complete_up_to + 1..=newest).collect()
        };
        for tid in candidates {
            if !self.lives(tid)
                && let Some(thread) = Thread::open(tid)?
            {
                self.threads.insert(tid, thread);
            }
        }
        Ok(())
    }
}

/// The slow way, for when the ids have wrapped around.
fn list_threads() -> io::Result<Vec<i32>> {
    let ids =
        |folder: fs::ReadDir| folder.flatten().filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    let tasks =
        ids(fs::read_dir("/proc")?).filter_map(|pid: i32| fs::read_dir(format!("/proc/{pid}/task")).ok());
    Ok(tasks.flat_map(ids).filter(|&tid| tid != 1).collect())
}
