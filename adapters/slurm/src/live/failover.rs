//! Starts the backup controller, and lets it take over.

use nix::sys::signal::Signal;
use schedcheck_models::Reply;

use super::Live;
use super::actions::reply;
use crate::Outcome;
use crate::command::CommandLine;
use crate::programs::Daemon;
use crate::reproducer::journal;
use schedcheck_sandbox::namespaces::{HOSTS, RUN};

impl Live {
    pub(super) fn start_backup(&mut self) -> Outcome {
        if !self.cluster.backup || self.machine.pid_of(&Daemon::Backup).is_some() {
            return Ok(());
        }
        journal::only_for_reading();
        let mut backup = self.controller();
        backup.args(["-f", &format!("{RUN}/backup.conf")]).env("SCHEDCHECK_HOST", HOSTS[1]);
        // slurmdbd sends its updates to where the controller called from.
        backup.env("SCHEDCHECK_FROM", "127.0.0.2");
        self.machine.launch(Daemon::Backup, &mut backup)?;
        self.machine.settle()?;
        self.machine.let_backup_stand_by()
    }

    /// If the backup is in control already, the primary first gets it back by a restart.
    pub(super) fn fail_over(&mut self) -> Outcome<Reply> {
        if !self.cluster.backup {
            return Ok(Reply::Refused("the cluster has no backup".into()));
        } else if self.has_failed_over {
            self.restart(Signal::SIGTERM, &[])?;
        }
        self.start_backup()?;
        self.machine.stop(&Daemon::Controller, Signal::SIGTERM)?;
        let printed = self.run(&CommandLine { program: "scontrol", words: vec!["takeover".into()] }, None)?;
        self.machine.promote_backup()?;
        self.has_failed_over = true;
        self.await_check_in().map(|()| reply(&printed))
    }
}
