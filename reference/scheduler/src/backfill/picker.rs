//! Tries nodes for a job one by one, and keeps those on which it fits.
//!
//! What a vacant node gives follows from its pool and the plan's holds on it. Neighbours are mostly alike in
//! those, so that only the first of them is weighed.

use schedcheck_models::Seconds;

use super::{Hold, NodeSet, Search};
use crate::select::{NodeId, Placement, PoolId};
use crate::span::Span;

pub(super) struct Picker<'a> {
    search: &'a Search<'a>,
    pools: &'a [PoolId],
    span: Span,
    /// A node counts as vacant if it is so by this time.
    vacant_by: Seconds,
    /// The required and excluded nodes too.
    tried: NodeSet<'a>,
    pub placement: Placement,
}

/// The last node that was weighed, if it was vacant.
#[derive(Clone, Copy)]
struct Vacant<'a> {
    pool: PoolId,
    holds: &'a [Hold<usize>],
    fits: bool,
}

impl Vacant<'_> {
    fn is_like(self, pool: PoolId, holds: &[Hold<usize>]) -> bool {
        self.pool == pool
            && self.holds.len() == holds.len()
            && self.holds.iter().zip(holds).all(|(own, its)| own.what == its.what)
    }
}

impl<'a> Picker<'a> {
    pub fn new(search: &'a Search<'a>, pools: &'a [PoolId], span: Span) -> Picker<'a> {
        let vacant_by = if span.from > search.now { span.from } else { Seconds::ZERO };
        let (demand, tried) = (search.demand, search.plan.picked.empty_set());
        for id in demand.required.iter().chain(&demand.excluded) {
            tried.insert(*id);
        }
        Picker { search, pools, span, vacant_by, tried, placement: Placement::with_capacity(demand.count()) }
    }

    /// Takes what fits of the nodes that were not tried before. Says whether the job has all that it needs.
    pub fn fill(&mut self, mut ids: impl Iterator<Item = NodeId>) -> bool {
        let search @ Search { nodes, demand, kept, .. } = self.search;
        let (nodes, tried) = (nodes.all(), self.tried);
        let mut missing = demand.count().saturating_sub(self.placement.nodes.len());
        let mut last: Option<Vacant> = None;
        while missing > 0
            && let Some(id) = ids.next()
        {
            if kept.is_some_and(|kept| kept.has_all_of(id)) || !tried.insert(id) {
                continue;
            }
            let (node, holds) = (&nodes[id], search.holds_on(id));
            let is_vacant = node.vacant_from <= self.vacant_by;
            let fits = match last {
                Some(last) if is_vacant && last.is_like(node.pool, holds) => {
                    if last.fits {
                        self.placement.push_alike(id);
                    }
                    last.fits
                }
                _ => {
                    let fits = self.take(id);
                    last = is_vacant.then_some(Vacant { pool: node.pool, holds, fits });
                    fits
                }
            };
            missing -= usize::from(fits);
        }
        missing == 0
    }

    /// False if the job does not fit there.
    #[inline(never)]
    pub fn take(&mut self, id: NodeId) -> bool {
        let pool = self.search.nodes[id].pool;
        let each = if self.pools.contains(&pool) { self.search.grant(id, self.span) } else { None };
        each.map(|each| self.placement.push(id, pool, each)).is_some()
    }
}
