//! Each daemon's standard error is its log.

use std::fs::File;

use schedcheck_sandbox::log::Log;
use schedcheck_sandbox::namespaces::path;

use super::{Daemon, Machine};
use crate::reproducer::journal::{self, Entry};
use crate::{Outcome, failed};

impl Machine {
    pub(super) fn open_log(&mut self, daemon: &Daemon) -> Outcome<File> {
        let new = || Log::new(path(format!("{}.log", daemon.label())));
        self.logs.entry(daemon.clone()).or_insert_with(new).writer().map_err(failed("open a log"))
    }

    /// What the daemons of a program have logged since the last call.
    pub fn read_log(&mut self, program: &str) -> Outcome<String> {
        let own = self.logs.iter_mut().filter(|(daemon, _)| daemon.program() == program);
        let text: String =
            own.map(|(_, log)| log.take()).collect::<Result<_, _>>().map_err(failed("read a log"))?;
        self.all.trace.note(format_args!("{text}"));
        journal::note(|| Entry::Log { program: program.into(), text: text.clone() });
        Ok(text)
    }

    /// Of the program's daemon that has named a fatal error in `read`, or else of one that has logged in it.
    pub(super) fn last_lines(&self, program: &str, read: &str) -> String {
        let own = self.logs.iter().filter(|(daemon, _)| daemon.program() == program);
        let is_new = |line: &str| read.contains(line);
        let rank = |tail: &String| {
            (
                tail.lines().any(|line| line.contains("fatal: ") && is_new(line)),
                tail.lines().last().is_some_and(is_new),
            )
        };
        own.rev().map(|(_, log)| log.tail()).max_by_key(rank).unwrap_or_default()
    }

    /// Keeps all that has been logged for whoever asks, even if the cluster ends now.
    pub fn gather_logs(&mut self) -> Outcome {
        self.logs.values_mut().try_for_each(Log::gather).map_err(failed("read a log"))
    }
}
