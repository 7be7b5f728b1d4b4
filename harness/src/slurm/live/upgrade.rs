//! Replaces every daemon with that of the next release. The steps of running jobs stay the old release's.

use nix::sys::signal::Signal;
use schedcheck_models::{Reply, TargetError};

use super::Live;
use crate::slurm::config::Config;
use crate::slurm::machine::Daemon;
use crate::slurm::{Outcome, database};

impl Live {
    pub(super) fn upgrade(&mut self) -> Outcome<Reply> {
        let Some(next) = self.next.clone() else {
            return Ok(Reply::Refused("the target names no release to upgrade to".into()));
        };
        let config = Config::new(&self.cluster, &self.names, &mut self.registry, next.dialect)
            .map_err(TargetError::Unsupported)?;
        let nodes: Vec<_> = self.cluster.node_names().collect();
        let has_database = self.machine.pid_of(&Daemon::Accounting).is_some();

        self.catch_up()?;
        self.machine.stop(&Daemon::Controller, Signal::SIGTERM)?;
        nodes.iter().try_for_each(|node| self.machine.stop(&Daemon::Node(node.as_str()), Signal::SIGTERM))?;
        self.machine.stop(&Daemon::Accounting, Signal::SIGTERM)?;

        (self.machine.dialect, self.install) = (next.dialect, next);
        self.write_config(&config)?;
        if has_database {
            database::start_slurmdbd(&mut self.machine, &self.install)?;
        }
        self.start_controller(&nodes).map(|()| Reply::Accepted)
    }
}
