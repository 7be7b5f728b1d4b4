//! What a job that starts is given on each node, down to the CPUs and GPUs.

use std::collections::BTreeMap;

use schedcheck_models::{Hostlist, JobState, Resources, Share};

use super::Controller;
use crate::backfill::Demand;
use crate::fault::Fault;
use crate::select::{Ids, NodeId, Placement, Taken, Tenant};
use crate::terms::asked_cpus_on;

impl Controller {
    /// Groups the nodes on which a job gets the same.
    pub(super) fn shares(&self, demand: &Demand, names: &Hostlist, placement: &Placement) -> Vec<Share> {
        if let Some((ids, only)) = placement.groups().next()
            && ids.len() == names.len()
            && self.nodes.pools[only.pool].traits.layout.is_none()
        {
            return vec![Share { nodes: names.clone(), each: only.each.clone(), ..Share::default() }];
        }
        let mut groups = BTreeMap::<(&Resources, Ids), Vec<NodeId>>::new();
        for (nodes, grant) in placement.groups() {
            let traits = &self.nodes.pools[grant.pool].traits;
            let Some(layout) = &traits.layout else {
                groups.entry((&grant.each, Ids::default())).or_default().extend(nodes);
                continue;
            };
            let binds = demand.sizing.as_ref().is_some_and(|sizing| sizing.binding(traits).is_some());
            for &node in nodes {
                let ids = layout.choose(&grant.each, binds, &self.taken(node), self.fault);
                groups.entry((&grant.each, ids)).or_default().push(node);
            }
        }
        let share = |((each, ids), nodes): ((&Resources, Ids), Vec<NodeId>)| Share {
            nodes: self.nodes.names_in_order(&nodes),
            each: each.clone(),
            cpu_ids: ids.cpus,
            gpu_ids: ids.gpus,
        };
        groups.into_iter().map(share).collect()
    }

    pub(super) fn goes_by_cpu(&self, demand: &Demand) -> bool {
        self.cluster.by_cpu && !demand.whole && !self.fault.is(Fault::SpareThreadsCharged)
    }

    /// The threads of its cores that a job is not charged for.
    pub(super) fn spare_cpus(&self, demand: &Demand, placement: &Placement) -> u32 {
        if !self.goes_by_cpu(demand) {
            return 0;
        }
        let asked = asked_cpus_on(&demand.terms, placement.nodes.len() as u64);
        placement.cpus().saturating_sub(asked.into()).try_into().unwrap_or(u32::MAX)
    }

    /// The jobs on a node, each with what it was given there and has not given back.
    fn holders(&self, node: NodeId) -> impl Iterator<Item = (&Tenant, &Share)> {
        let node = &self.nodes[node];
        node.tenants.iter().filter_map(|tenant| {
            let run = self.jobs[tenant.job].run.as_ref()?;
            let held = if tenant.state == JobState::Completing { &run.cleaning } else { &run.shares };
            Some((tenant, held.iter().find(|share| share.nodes.contains(&node.name))?))
        })
    }

    /// Whether a suspended job could have its CPUs on a node again: as many, and the same.
    pub(super) fn could_take_back(&self, node: NodeId, own: &Share) -> bool {
        let free = self.nodes.capacity(node).cpus.saturating_sub(self.nodes[node].used.cpus);
        let meet = |own: &[u32], its: &[u32]| own.iter().any(|id| its.binary_search(id).is_ok());
        let is_in_the_way = |(tenant, its): (&Tenant, &Share)| {
            tenant.state != JobState::Suspended
                && (meet(&own.cpu_ids, &its.cpu_ids) || meet(&own.gpu_ids, &its.gpu_ids))
        };
        free >= own.each.cpus && (own.cpu_ids.is_empty() || !self.holders(node).any(is_in_the_way))
    }

    fn taken(&self, node: NodeId) -> Taken {
        let mut taken = Taken::default();
        for (tenant, share) in self.holders(node) {
            match tenant.state {
                JobState::Suspended => taken.lent_cpus.extend(&share.cpu_ids),
                _ => taken.cpus.extend(&share.cpu_ids),
            }
            taken.gpus.extend(&share.gpu_ids);
        }
        match self.fault.0 {
            Some(Fault::CpuIdsReused) => taken.cpus.clear(),
            Some(Fault::GpuIdsReused) => taken.gpus.clear(),
            _ => {}
        }
        taken
    }
}
