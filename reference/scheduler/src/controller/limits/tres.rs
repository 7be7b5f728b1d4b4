//! What a job is given of each trackable resource, and what that is billed as.

use schedcheck_models::{Counts, Measure, Name, Partition, Resources};
use smallvec::SmallVec;

use crate::controller::job::Run;
use crate::fault::{Fault, Planted};
use crate::select::{Placement, serves};

/// Keeps a sum such as 0.1 + 0.7 + 0.2 from being rounded down past the whole number that it is.
const ROUNDING_SLACK: f64 = 1e-9;

pub struct Given<'a> {
    /// So many nodes with this on each.
    groups: SmallVec<[(usize, &'a Resources); 2]>,
    licenses: &'a Counts,
    pub billing: u64,
    fault: Planted,
}

impl<'a> Given<'a> {
    pub fn of_run(run: &'a Run, licenses: &'a Counts, fault: Planted) -> Given<'a> {
        let groups = run.shares.iter().map(|share| (share.nodes.len(), &share.each)).collect();
        Given { groups, licenses, billing: run.billing, fault }
    }

    pub fn of_placement(
        placement: &'a Placement,
        licenses: &'a Counts,
        partition: Option<&Partition>,
        fault: Planted,
    ) -> Given<'a> {
        let groups = placement.groups().map(|(nodes, grant)| (nodes.len(), &grant.each)).collect();
        let given = Given { groups, licenses, billing: 0, fault };
        let cost = |(&measure, weight): (&Measure, &f64)| {
            let unit = match measure {
                Measure::Memory if fault.is(Fault::BillingByMebibyte) => 1 << 20,
                Measure::Memory => 1 << 30,
                _ => 1,
            };
            given.amount(measure) as f64 / f64::from(unit) * weight
        };
        let billing = match partition.map(|own| &own.billing).filter(|weights| !weights.is_empty()) {
            Some(weights) => (weights.iter().map(cost).sum::<f64>() + ROUNDING_SLACK) as u64,
            None => placement.cpus().try_into().unwrap_or(u64::MAX),
        };
        Given { billing, ..given }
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
        match measure {
            Measure::Billing => self.billing.into(),
            Measure::License(name) => self.licenses.get(&name).copied().unwrap_or(0).into(),
            _ => self.groups.iter().map(|(nodes, each)| *nodes as u128 * on_one(each)).sum(),
        }
    }
}
