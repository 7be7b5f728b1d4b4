//! One node: its service, its counters and the jobs on it.

use schedcheck_models::{JobState, Name, Resources, Seconds};
use smallvec::SmallVec;

use super::{Complaints, PoolId, Sign};
use crate::JobId;

/// A job on a node: running, suspended or completing.
#[derive(Debug, Clone)]
pub struct Tenant {
    pub job: JobId,
    pub state: JobState,
    /// When it is sure to have given back what it holds.
    pub leaves: Seconds,
    pub holds: Resources,
    /// A completing job that is not in its epilog here waits for its health check.
    pub in_epilog: bool,
}

#[derive(Debug, Default)]
pub struct Node {
    pub name: Name,
    pub pool: PoolId,
    /// Its switch. Zero is the leaf of the nodes that no switch lists.
    pub leaf: usize,
    pub down: bool,
    pub drain: bool,
    /// Takes no new job. Selection reads this, and not the flags from which it follows.
    pub unavailable: bool,
    pub used: Resources,
    pub completing: u32,
    pub tenants: SmallVec<[Tenant; 1]>,
    /// From then on a search is sure to find it in service and empty. It may be so sooner.
    pub vacant_from: Seconds,
    pub(super) changed: bool,
}

impl Node {
    pub fn is_in_service(&self) -> bool {
        !self.unavailable
    }

    /// Moves a job onto the node or off it, and adds `counted` to the counters or takes it away.
    #[inline]
    pub(super) fn book(&mut self, tenant: &Tenant, counted: &Resources, sign: Sign, log: &mut Complaints) {
        match sign {
            Sign::Add => self.tenants.push(tenant.clone()),
            Sign::Remove if matches!(&self.tenants[..], [only] if only.job == tenant.job) => {
                self.tenants.clear()
            }
            Sign::Remove => self.tenants.retain(|other| other.job != tenant.job),
        }
        if tenant.in_epilog {
            self.completing = if sign == Sign::Add { self.completing + 1 } else { self.completing - 1 };
        }
        let mut count = |counter: &mut u64, amount, what| {
            if !sign.apply(counter, amount) {
                log.underflow(what, format_args!("node {}", self.name), Some(self.name));
            }
        };
        count(&mut self.used.cpus, counted.cpus, "CPU");
        count(&mut self.used.memory.0, counted.memory.0, "memory");
        if !counted.gres.is_empty() {
            for (kind, amount) in &counted.gres {
                count(self.used.gres.entry(*kind).or_default(), *amount, "GRES");
            }
            self.used.gres.retain(|_, count| *count > 0);
        }
    }

    /// Selection goes by the counters, so a node is not vacant unless they agree with its job.
    pub(super) fn find_vacancy(&self) -> Seconds {
        match &self.tenants[..] {
            _ if self.unavailable => Seconds::UNLIMITED,
            [] if self.used == Resources::default() => Seconds::ZERO,
            [only] if only.state == JobState::Running && only.holds == self.used => only.leaves,
            _ => Seconds::UNLIMITED,
        }
    }
}
