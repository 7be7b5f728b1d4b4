//! Replaces every daemon with that of the next release. The steps of running jobs stay the old release's.

use nix::sys::signal::Signal;
use schedcheck_models::{Name, Reply, TargetError};

use super::Live;
use crate::config::Config;
use crate::programs::Daemon;
use crate::{Outcome, database, scripts};

impl Live {
    pub(super) fn upgrade(&mut self) -> Outcome<Reply> {
        let Some(next) = self.next.clone() else {
            return Ok(Reply::Refused("the target names no release to upgrade to".into()));
        };
        let config = Config::new(&self.cluster, &self.names, &mut self.registry, next.dialect)
            .map_err(TargetError::Unsupported)?;
        self.outdated = self.cluster.node_names().collect();
        let has_database = self.machine.pid_of(&Daemon::Accounting).is_some();

        self.catch_up()?;
        self.machine.stop(&Daemon::Controller, Signal::SIGTERM)?;
        let nodes = self.stop_outdated_nodes()?;
        self.machine.stop(&Daemon::Accounting, Signal::SIGTERM)?;

        (self.machine.dialect, self.install) = (next.dialect, next);
        self.write_config(&config)?;
        if has_database {
            database::start_slurmdbd(&mut self.machine, &self.install)?;
        }
        self.start_controller(&nodes).map(|()| Reply::Accepted)
    }

    /// Gives the new release to the nodes whose epilogs have ended since the upgrade.
    pub(super) fn upgrade_late_nodes(&mut self) -> Outcome {
        if self.outdated.is_empty() {
            return Ok(());
        }
        let nodes = self.stop_outdated_nodes()?;
        self.start_nodes(&nodes)
    }

    /// slurmd does not stop while an epilog runs, so such a node keeps the old release, as in a rolling upgrade.
    fn stop_outdated_nodes(&mut self) -> Outcome<Vec<Name>> {
        let epilogs = scripts::waiters(scripts::EPILOG)?;
        let is_free = |node: &mut Name| !epilogs.iter().any(|epilog| epilog.node == *node && epilog.lives());
        let mut nodes: Vec<_> = self.outdated.extract_if(.., is_free).collect();
        nodes.retain(|&node| self.cluster.node_names().any(|known| known == node));
        nodes.iter().try_for_each(|node| self.machine.stop(&Daemon::Node(node.as_str()), Signal::SIGTERM))?;
        Ok(nodes)
    }
}
