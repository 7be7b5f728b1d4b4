//! What the controller shows of itself.

use std::collections::BTreeSet;

use schedcheck_models::{
    Gone, Hostlist, JobState, JobView, Name, NameMap, NodeSetView, NodeState, NodeView, Observation,
    Partition, PartitionView, Seconds, Select,
};
use smallvec::SmallVec;

use super::Controller;
use crate::JobId;
use crate::fault::Fault;
use crate::select::NodeId;

/// What has changed since the last observation. Nodes, licenses and scopes keep their own lists.
#[derive(Debug, Default)]
pub struct Changes {
    pub jobs: Vec<JobId>,
    pub partitions: BTreeSet<Name>,
    pub reservations: BTreeSet<Name>,
    pub gone: Gone,
}

impl Controller {
    pub(super) fn touch_job(&mut self, id: JobId) {
        if !std::mem::replace(&mut self.jobs[id].changed, true) {
            self.changes.jobs.push(id);
        }
    }

    pub fn snapshot(&mut self) -> Observation {
        self.jobs.ids().collect::<Vec<_>>().into_iter().for_each(|id| self.touch_job(id));
        self.nodes.change(&Vec::from_iter(0..self.nodes.len()), |_| {});
        self.changes.partitions.extend(self.cluster.partitions.iter().map(|partition| partition.name));
        self.changes.reservations.extend(self.calendar.names());
        self.usage.touch_where(|_| true);
        self.machine.iter_mut().for_each(|machine| machine.touch_all());
        let delta = self.delta();
        Observation { gone: None, licenses: self.licenses.views(true), ..delta }
    }

    pub fn delta(&mut self) -> Observation {
        let mut seen = Observation { now: self.now, ..Observation::default() };
        let gone = seen.gone.insert(std::mem::take(&mut self.changes.gone));
        // A name may have come back within the step.
        gone.nodes.retain(|name| self.nodes.id(*name).is_none());
        gone.reservations.retain(|name| self.calendar.get(*name).is_none());
        let lost = gone.jobs.len();
        self.forget_old_jobs(&mut gone.jobs);
        if let Some(machine) = &mut self.machine {
            (seen.blocks, gone.blocks) = machine.take_changes();
        }
        if !self.changes.jobs.is_empty() {
            seen.jobs = self.take_job_views(&gone.jobs[..lost]);
        }
        if !self.nodes.changed().is_empty() {
            seen.nodes = self.nodes.changed().iter().map(|id| self.node_view(*id)).collect();
            self.nodes.forget_changes();
        }
        if !self.changes.partitions.is_empty() {
            let changed = std::mem::take(&mut self.changes.partitions);
            let partitions =
                self.cluster.partitions.iter().filter(|partition| changed.contains(&partition.name));
            let mut members: NameMap<Vec<NodeId>> = changed.iter().map(|name| (*name, Vec::new())).collect();
            for pool in self.nodes.pools.iter().filter(|pool| !pool.members.is_empty()) {
                let names = pool.traits.partitions.iter();
                names.for_each(|name| {
                    members.get_mut(name).into_iter().for_each(|ids| ids.extend(&pool.members))
                });
            }
            let view =
                |own: &Partition| self.partition_view(own, members.remove(&own.name).unwrap_or_default());
            seen.partitions.extend(partitions.map(view));
            seen.partitions.sort_unstable_by_key(|view| view.partition);
        }
        while let Some(name) = self.changes.reservations.pop_first() {
            seen.reservations.extend(self.reservation_view(name));
        }
        seen.usage = self.usage.take_changes(&self.cluster, self.now);
        if !self.cluster.licenses.is_empty() {
            seen.licenses = self.licenses.views(false);
        }
        if !self.cluster.pools.is_empty() {
            seen.burst_buffer = self.burst_buffer.delta();
        }
        std::mem::swap(&mut seen.complaints, &mut self.complaints.list);
        seen
    }

    /// Of the jobs that have changed, but for those that are `lost`.
    fn take_job_views(&mut self, lost: &[Name]) -> Vec<JobView> {
        let ids = &mut self.changes.jobs;
        ids.iter().for_each(|id| self.jobs[*id].changed = false);
        ids.retain(|id| !lost.contains(&self.jobs[*id].name));
        ids.sort_unstable();
        let views = self.changes.jobs.iter().map(|id| self.job_view(*id)).collect();
        self.changes.jobs.clear();
        views
    }

    pub(super) fn node_set(&self, names: &Hostlist) -> NodeSetView {
        let sorted_place =
            |id: NodeId| self.nodes.all().iter().filter(|other| other.name < self.nodes[id].name).count();
        let index =
            |id| if self.fault.is(Fault::IndicesOfSortedNames) { sorted_place(id) } else { id } as u32;
        let mut indices: SmallVec<[u32; 64]> = SmallVec::with_capacity(names.len());
        indices.extend(self.nodes.known(names).map(index));
        NodeSetView {
            names: names.clone(),
            count: Some(names.len() as u32),
            indices: Some(indices[..].into()),
        }
    }

    pub(super) fn job_view(&self, id: JobId) -> JobView {
        let job = &self.jobs[id];
        let state = self.shown_state(id);
        let is_waiting = state == JobState::Pending;
        let run = job.run.as_ref();
        let on_nodes = run.filter(|_| job.state.is_on_nodes());
        JobView {
            job: job.name,
            state,
            held: job.held && is_waiting,
            reason: None,
            restarts: job.restarts,
            priority: job.priority,
            terms: job.terms.clone(),
            begin: job.begin.filter(|_| is_waiting),
            accruing: job.accruing_since.is_some(),
            start: run.map(|run| run.start).or(job.estimate.as_ref().map(|estimate| estimate.start)),
            end: run.filter(|_| job.state != JobState::Suspended).map(|run| run.end),
            preempted: job.grace().map(|grace| grace.from),
            planned: job.estimate.as_ref().map(|estimate| estimate.nodes.clone()).unwrap_or_default(),
            nodes: on_nodes.map(|run| self.node_set(&run.nodes)).unwrap_or_default(),
            shares: on_nodes.map(|run| run.shares.clone()).unwrap_or_default(),
            spare_cpus: run.filter(|_| job.state.is_active()).map_or(0, |run| run.spare_cpus),
            cleaning: on_nodes.map(|run| run.cleaning.clone()).unwrap_or_default(),
            block: self.block_view(job),
            exit: run.and_then(|run| run.exit).filter(|_| state.has_ended()),
        }
    }

    #[inline(always)]
    pub(super) fn node_view(&self, id: NodeId) -> NodeView {
        let (node, capacity) = (&self.nodes[id], self.nodes.capacity(id));
        let is_unshared = self.cluster.select == Select::WholeNode;
        let state = match self.running_cpus(id) {
            _ if node.down => NodeState::Down,
            0 if self.fault.is(Fault::IdleShownMixed) && is_unshared && node.completing > 0 => {
                NodeState::Mixed
            }
            0 => NodeState::Idle,
            cpus if cpus < capacity.cpus => NodeState::Mixed,
            _ => NodeState::Allocated,
        };
        NodeView {
            node: node.name,
            index: Some(id as u32),
            state,
            drain: node.drain,
            completing: node.completing > 0,
            silent: false,
            capacity: capacity.clone(),
            used: node.used.clone(),
        }
    }

    fn partition_view(&self, partition: &Partition, mut ids: Vec<NodeId>) -> PartitionView {
        ids.sort_unstable();
        PartitionView {
            partition: partition.name,
            nodes: self.node_set(&self.nodes.names(ids)),
            tier: partition.tier,
            max_time: partition.max_time.unwrap_or(Seconds::UNLIMITED),
            state: partition.state,
        }
    }
}
