//! Remembers how late jobs were planned, so that a search for a larger or longer one begins no sooner.
//!
//! While a plan lasts, nodes are only ever taken.

use schedcheck_models::{Resources, Seconds};

use super::Demand;
use crate::select::PoolIds;

/// More are not worth reading through.
const MOST_KINDS: usize = 64;

#[derive(Debug, Clone, Copy)]
struct Bound {
    count: usize,
    limit: Seconds,
    found: Seconds,
}

/// Jobs that differ only in how many nodes they need, and for how long.
#[derive(Debug)]
pub struct Kind {
    pools: PoolIds,
    each: Resources,
    whole: bool,
    /// The nodes of the pools, as the chart has them.
    pub mask: Vec<u64>,
    /// None of them follows from another.
    bounds: Vec<Bound>,
}

impl Kind {
    fn has(&self, demand: &Demand) -> bool {
        self.whole == demand.whole && self.each == demand.terms.each && self.pools == demand.pools
    }

    pub fn not_before(&self, count: usize, limit: Seconds) -> Seconds {
        let easier = self.bounds.iter().filter(|bound| bound.count <= count && bound.limit <= limit);
        easier.fold(Seconds::ZERO, |time, bound| time.max(bound.found))
    }
}

#[derive(Debug, Default)]
pub struct Kinds(Vec<Kind>);

impl Kinds {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// Absent until one such job has been noted.
    pub fn of(&self, demand: &Demand) -> Option<&Kind> {
        self.0.iter().find(|kind| kind.has(demand))
    }

    /// The job cannot start before `found`. One that needs more than its kind tells nothing of the others.
    pub fn note(&mut self, demand: &Demand, limit: Seconds, found: Seconds, mask: impl Fn() -> Vec<u64>) {
        let Demand { terms, required, excluded, pools, whole, .. } = demand;
        if !(required.is_empty() && excluded.is_empty() && terms.licenses.is_empty()) {
            return;
        }
        if self.0.len() < MOST_KINDS && self.of(demand).is_none() {
            let (pools, each) = (pools.clone(), terms.each.clone());
            self.0.push(Kind { pools, each, whole: *whole, mask: mask(), bounds: Vec::new() });
        }
        let count = demand.count();
        if let Some(kind) = self.0.iter_mut().find(|kind| kind.has(demand))
            && found > kind.not_before(count, limit)
        {
            kind.bounds.retain(|old| old.count < count || old.limit < limit || old.found > found);
            kind.bounds.push(Bound { count, limit, found });
        }
    }
}
