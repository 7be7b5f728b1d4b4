//! Remembers how few nodes a search found, so that like jobs behind it need not search.
//!
//! Idle nodes that are kept for a large job would otherwise be tried again for each job in the queue. While
//! a plan lasts, nodes are only ever taken, so no later search can find more.

use std::cell::RefCell;

use schedcheck_models::{Resources, Seconds};

use super::Demand;
use crate::select::{PoolId, PoolIds};

/// More are not worth reading through.
const REMEMBERED: usize = 32;

#[derive(Debug)]
struct Shortage {
    pools: PoolIds,
    each: Resources,
    whole: bool,
    /// The start of the last slot that was in the way.
    reaches: Seconds,
    found: usize,
}

#[derive(Debug, Default)]
pub struct Shortages(RefCell<Vec<Shortage>>);

impl Shortages {
    pub fn clear(&mut self) {
        self.0.get_mut().clear();
    }

    pub fn note(&self, demand: &Demand, pools: &[PoolId], reaches: Seconds, found: usize) {
        let mut known = self.0.borrow_mut();
        if known.len() < REMEMBERED && demand.excluded.is_empty() {
            known.push(Shortage {
                pools: PoolIds::from_slice(pools),
                each: demand.terms.each.clone(),
                whole: demand.whole,
                reaches,
                found,
            });
        }
    }

    pub fn rule_out(&self, demand: &Demand, pools: &[PoolId], until: Seconds) -> bool {
        let each = &demand.terms.each;
        self.0.borrow().iter().any(|known| {
            demand.count() > known.found
                && until > known.reaches
                && pools.iter().eq(&known.pools)
                && (demand.whole || (!known.whole && each.cpus >= known.each.cpus))
                && each.memory >= known.each.memory
                && known.each.gres.iter().all(|(kind, count)| each.gres.get(kind) >= Some(count))
        })
    }
}
