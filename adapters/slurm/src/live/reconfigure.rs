//! From 23.11 on, a controller under systemd reconfigures by starting its successor, and goes on if that fails. One in
//! the foreground replaces itself. A cluster that sets `ReconfigFlags` gets the first kind.

use std::fs;
use std::process::Command;

use schedcheck_models::{Action, Reply, TargetError};

use super::Live;
use super::actions::reply;
use crate::files::write;
use crate::reproducer::journal;
use crate::{Outcome, failed};
use schedcheck_sandbox::namespaces::{HOSTS, path};

impl Live {
    pub(super) fn forks_to_reconfigure(&self) -> bool {
        self.install.dialect.can_fork && self.sets("ReconfigFlags")
    }

    pub(super) fn controller(&self) -> Command {
        let mut controller = self.install.command("slurmctld");
        controller.envs(self.cluster.backup.then_some(("SCHEDCHECK_HOST", HOSTS[0])));
        if self.forks_to_reconfigure() {
            journal::only_for_reading();
            // Nothing listens there.
            controller.arg("--systemd").env("NOTIFY_SOCKET", path("notify"));
        } else {
            controller.arg("-D");
        }
        controller
    }

    pub(super) fn reconfigure(&mut self) -> Outcome<Reply> {
        let answer = if self.forks_to_reconfigure() {
            reply(&self.machine.run_for_successor(self.install.command("scontrol").arg("reconfigure"))?)
        } else {
            self.command(&Action::Reconfigure)?
        };
        // The new process keeps Slurm's default pace until its first pass, as after a restart.
        if self.install.dialect.can_fork && answer.is_accepted() {
            self.await_check_in()?;
        }
        Ok(answer)
    }

    /// The client reads the good file, as it could not start with the other.
    pub(super) fn reconfigure_badly(&mut self, line: &str) -> Outcome {
        if !self.forks_to_reconfigure() {
            return Err(TargetError::Unsupported(
                "a bad file ends a controller, unless the cluster sets ReconfigFlags".into(),
            ));
        }
        self.let_nodes_answer()?;
        let good = fs::read_to_string(path("slurm.conf")).map_err(failed("read slurm.conf"))?;
        write("good.conf", &good)?;
        write("slurm.conf", format!("{good}{line}\n"))?;
        let mut scontrol = self.install.command("scontrol");
        self.machine.run_for_successor(scontrol.arg("reconfigure").env("SLURM_CONF", path("good.conf")))?;
        write("slurm.conf", good)
    }
}
