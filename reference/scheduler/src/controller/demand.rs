//! What a job needs in one of its partitions, and whether that partition has it.

use std::sync::Arc;

use schedcheck_models::{Partition, Select, Terms};

use super::Controller;
use crate::JobId;
use crate::backfill::Demand;
use crate::fault::Fault;
use crate::select::{Pool, PoolIds, Sizing, Unshown};

impl Controller {
    pub(super) fn demand(&self, job: JobId, terms: &Arc<Terms>, partition: &Partition) -> Option<Demand> {
        self.demand_of(job, terms, self.jobs[job].unshown, partition)
    }

    /// Absent if a required node is no longer configured, or the request is for another model of Blue Gene.
    pub(super) fn demand_of(
        &self,
        job: JobId,
        terms: &Arc<Terms>,
        unshown: Unshown,
        partition: &Partition,
    ) -> Option<Demand> {
        let is_exclusive = |name: &_| self.cluster.find_partition(*name).is_some_and(|other| other.exclusive);
        let whole = terms.exclusive
            || self.fault.is(Fault::AnyExclusivePartitionCounts) && terms.partitions.iter().any(is_exclusive)
            || self.cluster.select == Select::WholeNode
            || (partition.exclusive && !self.fault.is(Fault::ExclusivePartitionShares));
        let is_sized = (terms.shape.is_some() || partition.has_memory_rules()) && self.machine.is_none();
        let by_cpu = self.cluster.by_cpu;
        let sizing =
            is_sized.then(|| Box::new(Sizing::new(terms, unshown, partition, whole, by_cpu, self.fault)));
        let serves = |Pool { members, traits, .. }: &Pool| {
            !members.is_empty()
                && traits.lies_in(partition.name, terms.reservation)
                && match &sizing {
                    Some(own) => {
                        own.admits(&traits.features) && !own.parts(traits, &traits.capacity).is_empty()
                    }
                    None => traits.could_hold(&terms.each),
                }
        };
        let all = &self.nodes.pools;
        let mut pools = PoolIds::new();
        (0..all.len()).filter(|pool| serves(&all[*pool])).for_each(|pool| pools.push(pool));
        pools.sort_unstable_by_key(|pool| {
            let Pool { traits, members, .. } = &all[*pool];
            (traits.weight, traits.capacity.cpus, members.first())
        });
        let mut excluded = self.nodes.sorted_ids_of(&terms.exclude);
        if self.fault.is(Fault::ExcludeIgnored) {
            excluded.clear();
        }
        let required = self.nodes.resolve(&terms.nodelist)?;
        let wish = match &self.machine {
            Some(machine) => Some(machine.wish(terms.block.as_ref()?)?),
            None => None,
        };
        let (terms, partition) = (terms.clone(), partition.name);
        Some(Demand { wish, sizing, job, terms, partition, whole, required, excluded, pools })
    }

    /// Whether a partition allows the job's account and QOS.
    #[inline]
    pub(super) fn is_allowed(&self, terms: &Terms, partition: &Partition) -> bool {
        let Partition { allow_accounts, allow_qos, .. } = partition;
        let levels = if self.fault.is(Fault::AllowedAccountExcludesChildren) { 1 } else { usize::MAX };
        let has_account = allow_accounts.is_empty()
            || self.fault.is(Fault::AllowedAccountsIgnored)
            || self.lineage(terms.account).take(levels).any(|own| allow_accounts.contains(&own.name));
        let has_qos = allow_qos.is_empty()
            || self.fault.is(Fault::AllowedQosIgnored)
            || terms.qos.is_some_and(|qos| allow_qos.contains(&qos));
        has_account && has_qos
    }
}
