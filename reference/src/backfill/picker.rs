//! Tries nodes for a job one by one, and keeps those on which it fits.
//!
//! What a vacant node gives follows from its pool and the plan's holds on it. Neighbours are mostly alike in
//! those, so that only the first of them is weighed.

use schedcheck_models::Seconds;

use super::{Hold, Search};
use crate::calendar::Span;
use crate::select::{NodeId, Placement, PoolId};

pub(super) struct Picker<'a> {
    search: &'a Search<'a>,
    pools: &'a [PoolId],
    span: Span,
    /// A node counts as vacant if it is so by this time.
    vacant_by: Seconds,
    last: Option<Vacant<'a>>,
    pub placement: Placement,
}

/// The last node that was weighed, if it was vacant.
struct Vacant<'a> {
    pool: PoolId,
    holds: &'a [Hold<usize>],
    fits: bool,
}

impl<'a> Picker<'a> {
    pub fn new(search: &'a Search<'a>, pools: &'a [PoolId], span: Span) -> Picker<'a> {
        let vacant_by = if span.from > search.now { span.from } else { Seconds::ZERO };
        let placement = Placement::with_capacity(search.demand.count());
        Picker { search, pools, span, vacant_by, last: None, placement }
    }

    /// Takes what fits of the nodes that were not tried before. Says whether the job has all that it needs.
    pub fn fill(&mut self, ids: impl Iterator<Item = NodeId>) -> bool {
        let (tried, count) = (&self.search.plan.picked, self.search.demand.count());
        if self.placement.nodes.len() >= count {
            return true;
        }
        for id in ids {
            if tried.insert(id) && self.take(id) && self.placement.nodes.len() >= count {
                return true;
            }
        }
        false
    }

    /// False if the job does not fit there.
    #[inline(always)]
    pub fn take(&mut self, id: NodeId) -> bool {
        let (node, holds) = (&self.search.nodes[id], &self.search.plan.node_holds[id][..]);
        let is_like = |last: &&Vacant| {
            node.vacant_from <= self.vacant_by
                && node.pool == last.pool
                && holds.len() == last.holds.len()
                && holds.iter().zip(last.holds).all(|(own, its)| own.what == its.what)
        };
        let Some(last) = self.last.as_ref().filter(is_like) else { return self.weigh(id) };
        if last.fits {
            self.placement.push_alike(id);
        }
        last.fits
    }

    #[inline(never)]
    fn weigh(&mut self, id: NodeId) -> bool {
        let Search { nodes, plan, .. } = self.search;
        let pool = nodes[id].pool;
        let each = if self.pools.contains(&pool) { self.search.grant(id, self.span) } else { None };
        let fits = each.map(|each| self.placement.push(id, pool, each)).is_some();
        let is_vacant = nodes[id].vacant_from <= self.vacant_by;
        self.last = is_vacant.then(|| Vacant { pool, holds: &plan.node_holds[id], fits });
        fits
    }
}
