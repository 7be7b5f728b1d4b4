//! Replaces every daemon with that of the next release. The steps of running jobs stay the old release's.

use std::collections::HashMap;

use nix::sys::signal::Signal;
use schedcheck_models::{Name, Reply, TargetError};

use super::Live;
use crate::config::Config;
use crate::dialect::check_upgrade;
use crate::install::Install;
use crate::programs::Daemon;
use crate::{Outcome, database, scripts};

#[derive(Default)]
pub(super) struct Hops {
    /// What the upgrades that are left install.
    later: Vec<Install>,
    /// By job and its number of restarts, the release under which a run began that has met an upgrade.
    began_under: HashMap<(Name, u32), String>,
}

impl Hops {
    pub fn to(later: &[Install]) -> Hops {
        Hops { later: later.into(), ..Hops::default() }
    }
}

impl Live {
    /// A daemon talks only to the steps of the releases whose state it reads.
    fn check_steps(&mut self, next: &Install) -> Outcome {
        let jobs = self.show()?.observation.jobs.iter().filter(|view| view.state.is_on_nodes());
        for run in Vec::from_iter(jobs.map(|view| (view.job, view.restarts))) {
            let began = self.hops.began_under.entry(run).or_insert_with(|| self.install.version.clone());
            if check_upgrade(began, &next.version).is_err() {
                return Err(TargetError::Unsupported(format!(
                    "`{}` began under {began}, and must end before the hop to {}",
                    run.0, next.version
                )));
            }
        }
        Ok(())
    }

    pub(super) fn upgrade(&mut self) -> Outcome<Reply> {
        let Some(next) = self.hops.later.first().cloned() else {
            return Ok(Reply::Refused("the target names no release to upgrade to".into()));
        };
        self.check_steps(&next)?;
        // The last release stays, as its own next one.
        self.hops.later.drain(..usize::from(self.hops.later.len() > 1));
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
