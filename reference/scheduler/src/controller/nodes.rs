//! Commands that take nodes out of service, return them, add them and remove them.

use std::collections::BTreeSet;

use schedcheck_models::{Hostlist, JobState, MAX_NODES, Name, NameSet, NodeGroup};

use super::counters::Cause;
use super::{Controller, Outcome, found, require};
use crate::JobId;
use crate::fault::Fault;
use crate::select::{Node, NodeId, NodeTraits, Sign};

impl Controller {
    pub(super) fn node_ids(&self, names: &[Name]) -> Outcome<Vec<NodeId>> {
        require(!names.is_empty(), "no node is named")?;
        found(self.nodes.resolve(names), "there is no such node")
    }

    /// The one place where nodes leave service or return to it.
    pub(super) fn set_service(&mut self, ids: &[NodeId], change: impl Fn(&mut Node)) {
        self.nodes.change(ids, |node| {
            change(node);
            node.unavailable = node.down || (node.drain && !self.fault.is(Fault::DrainedNodeUsed));
        });
        self.progress.is_stale = true;
    }

    pub(super) fn down(&mut self, names: &[Name]) -> Outcome {
        let ids = self.node_ids(names)?;
        self.set_service(&ids, |node| node.down = true);
        let tenants = ids.iter().flat_map(|id| &self.nodes[*id].tenants);
        for job in tenants.map(|tenant| tenant.job).collect::<BTreeSet<JobId>>() {
            match self.jobs[job].state {
                JobState::Completing => self.leave_nodes(job, &ids),
                _ => self.end_run(job, JobState::Pending, Cause::NodeLoss),
            }
        }
        Ok(())
    }

    pub(super) fn drain(&mut self, names: &[Name]) -> Outcome {
        let ids = self.node_ids(names)?;
        self.set_service(&ids, |node| node.drain = true);
        Ok(())
    }

    pub(super) fn resume_nodes(&mut self, names: &[Name]) -> Outcome {
        let ids = self.node_ids(names)?;
        require(
            ids.iter().any(|id| self.nodes[*id].down || self.nodes[*id].drain),
            "the nodes are in service",
        )?;
        self.set_service(&ids, |node| (node.down, node.drain) = (false, false));
        Ok(())
    }

    pub(super) fn add_nodes(&mut self, group: &NodeGroup) -> Outcome {
        let names: NameSet = group.names.iter().copied().collect();
        require(!names.is_empty(), "no node is named")?;
        let are_new = names.len() == group.names.len() && self.nodes.known(&group.names).next().is_none();
        require(are_new, "a node has that name already")?;
        require(self.nodes.len() + names.len() <= MAX_NODES, "there would be too many nodes")?;
        require(group.cpus > group.specialized, "the nodes have no CPUs for jobs")?;
        self.cluster.nodes.push(group.clone());
        self.restart()?;
        if self.fault.is(Fault::AddedNodesInNoPartition) {
            let added = self.nodes.len() - names.len()..self.nodes.len();
            for name in self.cluster.partitions.iter().map(|partition| partition.name) {
                self.nodes.regroup(added.clone(), |traits| {
                    NodeTraits::set(&mut traits.partitions, name, Sign::Remove)
                });
            }
        }
        Ok(())
    }

    pub(super) fn remove_nodes(&mut self, names: &[Name]) -> Outcome {
        require(self.node_ids(names)?.len() < self.nodes.len(), "no node would be left")?;
        if !self.fault.is(Fault::RemovedNodeKeepsJobs) {
            self.down(names)?;
        }
        self.replace_lost_nodes();
        let removed: NameSet = names.iter().copied().collect();
        let strip = |list: &mut Hostlist| {
            *list = list.iter().copied().filter(|name| !removed.contains(name)).collect();
        };
        // The restart counts everything anew, so these lists can change uncounted.
        self.calendar.node_lists().for_each(strip);
        for job in self.jobs.iter_mut().filter(|job| job.state == JobState::Completing) {
            let shares = &mut job.run_mut().shares;
            shares.iter_mut().for_each(|share| strip(&mut share.nodes));
            shares.retain(|share| !share.nodes.is_empty());
        }
        self.changes.gone.nodes.extend(names);
        self.cluster.partitions.iter_mut().flat_map(|partition| &mut partition.nodes).for_each(strip);
        self.cluster.switches.iter_mut().for_each(|switch| strip(&mut switch.nodes));
        self.cluster.nodes.retain_mut(|group| {
            strip(&mut group.names);
            !group.names.is_empty()
        });
        self.restart()
    }
}
