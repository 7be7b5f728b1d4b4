//! Runs Slurm's commands: one to its end, several at once, or one that is left running.

use std::fs;
use std::process::Command;

use super::{Daemon, Machine};
use crate::reproducer::journal;
use crate::{Outcome, failed};
use schedcheck_sandbox::cores;
use schedcheck_sandbox::processes::Processes;

/// What a client printed.
pub struct Printed {
    pub succeeded: bool,
    pub stdout: String,
    pub stderr: String,
}

impl Printed {
    /// The command failed without an answer, which is no refusal.
    pub fn lost_contact(&self) -> bool {
        const SIGNS: [&str; 5] =
            ["Broken pipe", "Connection reset", "Unable to contact", "Socket timed out", "Zero Bytes"];
        !self.succeeded && SIGNS.iter().any(|sign| self.stderr.contains(sign))
    }
}

/// A command that has begun.
pub struct Client {
    pid: i32,
    program: String,
    /// Tells its files from those of the others that run.
    lane: usize,
}

impl Machine {
    /// Runs a client to its end, and lets the cluster settle. `uid` is the user that it takes itself for.
    pub fn run(&mut self, command: &mut Command, uid: Option<u32>, input: &str) -> Outcome<Printed> {
        journal::run(command, uid, input);
        let client = self.begin(command, uid, input)?;
        self.all.trace.note(format_args!("{input}"));
        self.end(client)
    }

    /// For a command at which the controller may start another process in its place.
    pub fn run_for_successor(&mut self, command: &mut Command) -> Outcome<Printed> {
        let old = self.pid_of(&Daemon::Controller).unwrap_or_default();
        self.awaited.insert(old, None);
        let printed = self.run(command, None, "")?;
        if self.awaited.remove(&old).flatten().is_some() {
            let is_new = |pid: &i32| {
                !self.daemons.contains_key(pid)
                    && fs::read(format!("/proc/{pid}/comm")).is_ok_and(|name| name == b"slurmctld\n")
            };
            let Some(new) = self.all.census.processes().find(is_new) else {
                return Err(self.died("slurmctld exited".into(), "slurmctld"));
            };
            self.daemons.remove(&old);
            self.daemons.insert(new, Daemon::Controller);
        }
        Ok(printed)
    }

    /// For commands that race. Each must be [ended](Machine::end).
    pub fn begin_beside(&mut self, command: &mut Command, uid: Option<u32>) -> Outcome<Client> {
        journal::launch(command, uid);
        // On one core, they would mostly take turns.
        cores::spread(self.all.census.threads());
        self.begin(command, uid, "")
    }

    /// Nobody asks what becomes of it.
    pub fn leave_running(&mut self, command: &mut Command, uid: Option<u32>) -> Outcome {
        let client = self.begin_beside(command, uid)?;
        self.awaited.remove(&client.pid);
        self.settle()?;
        self.output(client.lane).map(drop)
    }

    fn begin(&mut self, command: &mut Command, uid: Option<u32>, input: &str) -> Outcome<Client> {
        let lane = self.awaited.len();
        Processes::prepare_client(command, lane, uid, input).map_err(failed("make a client's files"))?;
        let pid = self.spawn(command, true)?;
        self.awaited.insert(pid, None);
        let program = command.get_program().display().to_string();
        Ok(Client { pid, program: program.rsplit('/').next().unwrap_or_default().into(), lane })
    }

    pub fn end(&mut self, Client { pid, program, lane }: Client) -> Outcome<Printed> {
        let succeeded = self.await_exit(pid, &format!("{program} gets no answer"), |_| {})?;
        let (stdout, stderr) = self.output(lane)?;
        Ok(Printed { succeeded, stdout, stderr })
    }

    fn output(&mut self, lane: usize) -> Outcome<(String, String)> {
        self.all.output(lane).map_err(failed("read output"))
    }
}
