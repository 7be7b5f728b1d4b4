//! Processes on a frozen clock. Which of their waits end, and when, is for an adapter to say.

use std::fs::{self, File};
use std::io;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use nix::sys::signal::{Signal, kill};
use nix::sys::wait::{WaitPidFlag, WaitStatus, waitpid};
use nix::unistd::Pid;

use crate::census::Census;
use crate::clock::{Clock, SECOND_US, SHIM, Wait};
use crate::log::Trace;
use crate::namespaces::{RUN, path};
use crate::{patience, stacks};

/// Everything that runs in the sandbox. To drop it ends them all, and removes the cluster's files.
pub struct Processes {
    pub clock: Clock,
    pub census: Census,
    pub trace: Trace,
}

/// How a child ended.
#[derive(Clone, Copy)]
pub struct Exit {
    pub pid: i32,
    pub signal: Option<Signal>,
    pub succeeded: bool,
}

impl Exit {
    /// Whether a signal ended it that is not one with which processes are stopped.
    pub fn is_crash(&self) -> bool {
        self.signal.is_some_and(|signal| !matches!(signal, Signal::SIGKILL | Signal::SIGTERM))
    }

    /// Such as `got SIGSEGV`.
    pub fn manner(&self) -> String {
        self.signal.map_or("exited".into(), |signal| format!("got {signal}"))
    }
}

/// A thread that never comes to rest.
pub struct Spinner {
    pub tid: i32,
    pub program: String,
}

impl Processes {
    /// For the first process of the sandbox. `now` is in seconds since 1970, as all times here are.
    pub fn new(now: u64, trace: Trace) -> io::Result<Processes> {
        fs::create_dir_all(RUN)?;
        fs::write(path("clock.so"), SHIM)?;
        let clock = Clock::create(&path("clock"), now as i64 * SECOND_US)?;
        Ok(Processes { clock, census: Census::new()?, trace })
    }

    pub fn now(&self) -> u64 {
        (self.clock.now_us() / SECOND_US) as u64
    }

    /// Sets the clock. No wait ends by that.
    pub fn set_time(&self, time: u64) {
        self.clock.set_us(time as i64 * SECOND_US);
        self.trace.note(format_args!("# the clock shows {time}"));
    }

    /// Starts it in a process group of its own and, if `shimmed`, on the clock.
    pub fn spawn(&self, command: &mut Command, shimmed: bool) -> io::Result<i32> {
        command.env("PATH", "/usr/bin:/bin").env("TZ", "UTC").current_dir(RUN).process_group(0);
        if shimmed {
            command
                .envs([stacks::SANITIZER_OPTIONS])
                .env("LD_PRELOAD", path("clock.so"))
                .env("SCHEDCHECK_CLOCK", path("clock"));
        }
        self.trace.command(command);
        Ok(command.spawn()?.id() as i32)
    }

    /// Gives a client its input, files for its output, and the user that it takes itself for. Clients that run at
    /// the same time need different lanes.
    pub fn prepare_client(
        command: &mut Command,
        lane: usize,
        uid: Option<u32>,
        input: &str,
    ) -> io::Result<()> {
        let [stdin, stdout, stderr] = ["stdin", "stdout", "stderr"].map(|name| path(format!("{name}{lane}")));
        // One that was left running still has the old files.
        [&stdout, &stderr].iter().for_each(|file| _ = fs::remove_file(file));
        fs::write(&stdin, input)?;
        command.stdin(File::open(stdin)?).stdout(File::create(stdout)?).stderr(File::create(stderr)?);
        command.envs(uid.map(|uid| ("SCHEDCHECK_UID", uid.to_string())));
        Ok(())
    }

    /// What the client of this lane has written to its standard output and error.
    pub fn output(&self, lane: usize) -> io::Result<(String, String)> {
        let read = |name| {
            fs::read(path(format!("{name}{lane}"))).map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
        };
        let (stdout, stderr) = (read("stdout")?, read("stderr")?);
        self.trace.note(format_args!("{stdout}{stderr}"));
        Ok((stdout, stderr))
    }

    /// Returns `None` once every thread is blocked.
    pub fn await_rest(&mut self) -> io::Result<Option<Spinner>> {
        self.clock.take_released().into_iter().for_each(|tid| self.census.expect(tid));
        Ok(patience::await_rest(&mut self.census)?.map(|tid| {
            let program = fs::read_link(format!("/proc/{tid}/exe")).unwrap_or_default();
            Spinner { tid, program: program.file_name().unwrap_or_default().to_string_lossy().into() }
        }))
    }

    /// The next child that has ended. An orphan is a child too.
    pub fn reap(&self) -> Option<Exit> {
        let (pid, signal, succeeded) = match waitpid(None, Some(WaitPidFlag::WNOHANG)) {
            Ok(WaitStatus::Exited(pid, code)) => (pid, None, code == 0),
            Ok(WaitStatus::Signaled(pid, signal, _)) => (pid, Some(signal), false),
            _ => return None,
        };
        Some(Exit { pid: pid.as_raw(), signal, succeeded })
    }

    /// The waits of the threads that lived at the last rest.
    pub fn live_waits(&self) -> Vec<Wait> {
        let (live, stale): (Vec<_>, Vec<_>) =
            self.clock.waits().partition(|wait| self.census.lives(wait.tid));
        // A thread may have begun since the census, and would never be woken without its slot.
        let is_gone = |wait: &&Wait| !Path::new(&format!("/proc/{}/task/{}", wait.pid, wait.tid)).exists();
        stale.iter().filter(is_gone).for_each(|wait| self.clock.discard(wait));
        live
    }

    /// Those that end within the current second, or should have ended before.
    pub fn due_waits(&self) -> Vec<Wait> {
        let (mut waits, next_second_us) = (self.live_waits(), (self.now() as i64 + 1) * SECOND_US);
        waits.retain(|wait| wait.until_us() < next_second_us);
        waits
    }

    /// The process and all below it, as of the last rest.
    pub fn family(&self, head: i32) -> Vec<i32> {
        let is_below = |&pid: &i32| {
            std::iter::successors(Some(pid), |&own| self.census.parent(own)).any(|own| own == head)
        };
        self.census.processes().filter(is_below).collect()
    }
}

impl Drop for Processes {
    /// In the sandbox, every process descends from one that was started here.
    fn drop(&mut self) {
        while waitpid(None, Some(WaitPidFlag::WNOHANG)).is_ok() {
            let _ = self.census.await_rest(Instant::now());
            for pid in self.census.processes() {
                let _ = kill(Pid::from_raw(pid), Signal::SIGKILL);
            }
        }
        let _ = fs::remove_dir_all(RUN);
    }
}
