//! What a job is given of each trackable resource, and what that is billed as.

use schedcheck_models::{Cluster, Counts, Measure, Name, Partition, Resources};
use smallvec::SmallVec;

use crate::backfill::Demand;
use crate::controller::job::Job;
use crate::fault::{Fault, Planted};
use crate::select::{Placement, serves};

/// Keeps a sum such as 0.1 + 0.7 + 0.2 from being rounded down past the whole number that it is.
const ROUNDING_SLACK: f64 = 1e-9;

pub struct Given<'a> {
    /// So many nodes with this on each.
    groups: SmallVec<[(usize, &'a Resources); 2]>,
    spare_cpus: u32,
    licenses: &'a Counts,
    partition: Option<&'a Partition>,
    fault: Planted,
}

impl<'a> Given<'a> {
    /// Absent for a job that is not running or suspended.
    pub fn to_job(job: &'a Job, cluster: &'a Cluster, fault: Planted) -> Option<Given<'a>> {
        let run = job.run.as_ref().filter(|_| job.state.is_active())?;
        let groups = run.shares.iter().map(|share| (share.nodes.len(), &share.each)).collect();
        let partition = cluster.find_partition(job.terms.partitions[0]);
        Some(Given { groups, spare_cpus: run.spare_cpus, licenses: &job.terms.licenses, partition, fault })
    }

    pub fn by_placement(
        demand: &'a Demand,
        placement: &'a Placement,
        spare_cpus: u32,
        cluster: &'a Cluster,
        fault: Planted,
    ) -> Given<'a> {
        let groups = placement.groups().map(|(nodes, grant)| (nodes.len(), &grant.each)).collect();
        let partition = cluster.find_partition(demand.partition);
        Given { groups, spare_cpus, licenses: &demand.terms.licenses, partition, fault }
    }

    pub fn billing(&self) -> u64 {
        let Some(weights) = self.partition.map(|own| &own.billing).filter(|own| !own.is_empty()) else {
            return self.amount(Measure::Cpus).try_into().unwrap_or(u64::MAX);
        };
        let cost = |(&measure, weight): (&Measure, &f64)| {
            let unit = match measure {
                Measure::Billing => return 0.0,
                Measure::Memory if self.fault.is(Fault::BillingByMebibyte) => 1 << 20,
                Measure::Memory => 1 << 30,
                _ => 1,
            };
            self.amount(measure) as f64 / f64::from(unit) * weight
        };
        (weights.iter().map(cost).sum::<f64>() + ROUNDING_SLACK) as u64
    }

    /// Memory is in bytes.
    pub fn amount(&self, measure: Measure) -> u128 {
        let on_one = |each: &Resources| match measure {
            Measure::Cpus => each.cpus.into(),
            Measure::Nodes => 1,
            Measure::Memory => each.memory.0.into(),
            Measure::Gres(name) => {
                let counts = |kind: Name| {
                    if self.fault.is(Fault::TypedGpusUncounted) { kind == name } else { serves(kind, name) }
                };
                each.gres.iter().filter(|(kind, _)| counts(**kind)).map(|(_, count)| u128::from(*count)).sum()
            }
            _ => 0,
        };
        let on_all = || self.groups.iter().map(|(nodes, each)| *nodes as u128 * on_one(each)).sum::<u128>();
        match measure {
            Measure::Cpus => on_all().saturating_sub(self.spare_cpus.into()),
            Measure::Billing => self.billing().into(),
            Measure::License(name) => self.licenses.get(&name).copied().unwrap_or(0).into(),
            _ => on_all(),
        }
    }
}
