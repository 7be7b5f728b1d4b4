//! Partitions, and changes to them.

use std::collections::BTreeSet;

use schedcheck_models::{Name, PartitionUpdate, Seconds};

use super::submit::check_time;
use super::{Controller, Outcome, found, require};
use crate::JobId;
use crate::fault::Fault;
use crate::select::{NodeId, NodeTraits, Sign};

impl Controller {
    /// Enters the configured nodes of the partition at this place.
    pub(super) fn fill_partition(&mut self, place: usize) {
        let partition = &self.cluster.partitions[place];
        let name = partition.name;
        let mut ids: Vec<NodeId> = match &partition.nodes {
            Some(names) => self.nodes.known(names).collect(),
            None => (0..self.nodes.len()).collect(),
        };
        if self.fault.is(Fault::NodeInOnePartition) {
            ids.retain(|id| self.nodes.pools[self.nodes[*id].pool].traits.partitions.is_empty());
        }
        self.nodes.regroup(ids, |traits| NodeTraits::set(&mut traits.partitions, name, Sign::Add));
        self.changes.partitions.insert(name);
    }

    fn empty_partition(&mut self, name: Name) {
        let ids: Vec<NodeId> = self.nodes.in_partition(name).collect();
        self.nodes.regroup(ids, |traits| NodeTraits::set(&mut traits.partitions, name, Sign::Remove));
        self.changes.partitions.insert(name);
        self.progress.is_stale = true;
    }

    pub(super) fn update_partition(&mut self, update: &PartitionUpdate) -> Outcome {
        let place = self.cluster.partitions.iter().position(|partition| partition.name == update.name);
        let place = found(place, "there is no such partition")?;
        if let Some(most) = update.max_time {
            require(most > Seconds::ZERO, "the maximum time is zero")?;
            check_time(most)?;
        }
        if let Some(names) = &update.nodes {
            if self.fault.is(Fault::RefusedUpdateDropsNodes) {
                self.empty_partition(update.name);
            }
            found(self.nodes.resolve(names), "there is no such node")?;
        }
        // The tier is part of a job's place in the queue.
        let queued: BTreeSet<JobId> = self.queue.keys().map(|key| key.job).collect();
        queued.iter().for_each(|id| self.book_queue(*id, Sign::Remove));
        let PartitionUpdate { name: _, nodes, tier, max_time, state, slurm: _ } = update.clone();
        let old = &mut self.cluster.partitions[place];
        (old.nodes, old.max_time) = (nodes.or(old.nodes.take()), max_time.or(old.max_time));
        (old.tier, old.state) = (tier.unwrap_or(old.tier), state.unwrap_or(old.state));
        queued.iter().for_each(|id| self.book_queue(*id, Sign::Add));
        if update.nodes.is_some() {
            self.empty_partition(update.name);
            self.fill_partition(place);
        }
        self.changes.partitions.insert(update.name);
        self.progress.is_stale = true;
        Ok(())
    }

    /// A waiting job that named other partitions too goes on waiting in those.
    pub(super) fn remove_partition(&mut self, name: Name) -> Outcome {
        found(self.cluster.find_partition(name), "there is no such partition")?;
        require(self.cluster.partitions.len() > 1, "no partition would be left")?;
        for id in self.live_jobs() {
            let job = &self.jobs[id];
            let others: Vec<Name> = job.partitions.iter().copied().filter(|other| *other != name).collect();
            let must_end = if job.will_wait() { others.is_empty() } else { job.terms.partitions == [name] };
            if must_end && !self.fault.is(Fault::RemovedPartitionKeepsJobs) {
                // A completing job refuses, and ends by itself.
                let _ = self.cancel(id);
            } else if !must_end && others.len() < job.partitions.len() {
                self.change(id, |job| {
                    job.partitions = others;
                    if job.run.is_none() {
                        job.return_to_queue();
                    }
                });
            }
        }
        self.changes.gone.partitions.push(name);
        self.cluster.partitions.retain(|partition| partition.name != name);
        self.reconfigure()
    }
}
