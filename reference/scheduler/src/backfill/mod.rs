//! The plan: nodes and licenses that are kept for waiting jobs, and the searches that respect it.

mod blocks;
mod chart;
mod divide;
mod earliest;
mod kinds;
mod picker;
mod search;
mod shortage;

use std::cell::Cell;

pub use earliest::Outlook;
use schedcheck_models::{Counts, Name, Resources, Seconds};
pub use search::{Demand, Search, Victims};
use smallvec::SmallVec;

use crate::JobId;
use crate::select::bluegene::Seat;
use crate::select::{NodeId, Nodes, Part, Placement, PoolId, PoolIds};
use crate::span::Span;

/// The time and the nodes that are kept for one job.
#[derive(Debug)]
pub struct Slot {
    pub job: JobId,
    pub span: Span,
    pub nodes: Vec<NodeId>,
    pub parts: Vec<(Name, Part)>,
    pub seat: Option<Seat>,
    /// Those that have CPUs to spare meanwhile.
    open: Vec<NodeId>,
    pools: PoolIds,
    reservation: Option<Name>,
}

#[derive(Debug)]
struct Hold<T> {
    job: JobId,
    span: Span,
    what: T,
}

/// The least that is left for `job` at any time in `span`, once other jobs' holds are met.
///
/// Running jobs only ever give back, so the least is at the start of the span or of some hold.
fn least_left<T>(
    holds: &[Hold<T>],
    job: JobId,
    span: Span,
    amount: impl Fn(&T) -> u64,
    free_at: impl Fn(Seconds) -> u64,
) -> u64 {
    let is_in_the_way = |hold: &Hold<T>| hold.span.overlaps(span) && hold.job != job;
    // A node may have thousands of holds, of which a few meet the span. Those are mostly neighbours.
    let first = holds.iter().position(is_in_the_way).unwrap_or(holds.len());
    let holds = &holds[first..];
    let holds = &holds[..holds.iter().rposition(is_in_the_way).map_or(0, |last| last + 1)];
    let others = || holds.iter().filter(|hold| is_in_the_way(hold));
    let left_at = |time| {
        let held = others().filter(|hold| hold.span.contains(time));
        held.fold(free_at(time), |left, hold| left.saturating_sub(amount(&hold.what)))
    };
    let later = others().map(|hold| hold.span.from).filter(|time| *time > span.from);
    later.map(left_at).fold(left_at(span.from), u64::min)
}

/// Room for a set of nodes, so that an empty one is had in constant time.
#[derive(Debug, Default)]
struct Marks {
    stamps: Vec<Cell<u64>>,
    current: Cell<u64>,
}

impl Marks {
    fn new(nodes: usize) -> Marks {
        Marks { stamps: vec![Cell::new(0); nodes], current: Cell::new(0) }
    }

    /// Only the last set that this gave may be used.
    fn empty_set(&self) -> NodeSet<'_> {
        self.current.set(self.current.get() + 1);
        NodeSet { stamps: &self.stamps, current: self.current.get() }
    }
}

#[derive(Clone, Copy)]
struct NodeSet<'a> {
    stamps: &'a [Cell<u64>],
    current: u64,
}

impl NodeSet<'_> {
    fn has(self, node: NodeId) -> bool {
        self.stamps[node].get() == self.current
    }

    /// False if it was there already.
    fn insert(self, node: NodeId) -> bool {
        self.stamps[node].replace(self.current) != self.current
    }
}

#[derive(Debug, Default)]
pub struct Plan {
    pub slots: Vec<Slot>,
    /// By node. Each hold has a place in `grants`, which it shares with those of like nodes in its slot.
    node_holds: Vec<SmallVec<[Hold<usize>; 1]>>,
    grants: Vec<Resources>,
    license_holds: Vec<Hold<Counts>>,
    /// Of the slots, sorted.
    ends: Vec<Seconds>,
    /// Without backfill: the pools for which a job waits.
    pub closed: Vec<PoolId>,
    /// From this time on, the mere passing of time may change the plan.
    pub expires: Seconds,
    shortages: shortage::Shortages,
    last_search: Option<earliest::LastSearch>,
    /// Only where plans grow long.
    chart: Option<chart::Chart>,
    kinds: kinds::Kinds,
    picked: Marks,
    freed: Marks,
}

impl Plan {
    pub fn new(nodes: usize, is_charted: bool) -> Plan {
        let chart = is_charted.then(|| chart::Chart::new(nodes)).flatten();
        let node_holds = std::iter::repeat_with(SmallVec::new).take(nodes).collect();
        Plan { node_holds, chart, picked: Marks::new(nodes), freed: Marks::new(nodes), ..Plan::default() }
    }

    pub fn clear(&mut self) {
        for slot in &self.slots {
            slot.nodes.iter().for_each(|node| self.node_holds[*node].clear());
        }
        self.slots.clear();
        self.grants.clear();
        self.license_holds.clear();
        self.ends.clear();
        self.shortages.clear();
        self.last_search = None;
        self.chart.iter_mut().for_each(chart::Chart::clear);
        self.kinds.clear();
        self.closed.clear();
        self.expires = Seconds::UNLIMITED;
    }

    pub fn expire_at(&mut self, time: Seconds) {
        self.expires = self.expires.min(time);
    }

    pub fn keep(&mut self, demand: &Demand, span: Span, placement: Placement, all: &Nodes) {
        let Demand { job, terms, .. } = demand;
        let (mut open, mut pools) = (Vec::with_capacity(placement.nodes.len()), PoolIds::new());
        for (nodes, grant) in placement.groups() {
            let (what, capacity) = (self.grants.len(), all.pools[grant.pool].traits.capacity.cpus);
            self.grants.push(grant.each.clone());
            nodes.iter().for_each(|id| self.node_holds[*id].push(Hold { job: *job, span, what }));
            self.chart.iter_mut().for_each(|chart| chart.hold(nodes, span, grant.each.cpus >= capacity));
            if demand.sizing.as_ref().is_some_and(|own| own.binding(&all.pools[grant.pool].traits).is_some())
            {
                self.keep_empty(*job, nodes, span.from, capacity - grant.each.cpus);
            }
            nodes.iter().filter(|id| all[**id].used.cpus < capacity).for_each(|id| open.push(*id));
            if !pools.contains(&grant.pool) {
                pools.push(grant.pool);
            }
        }
        // The order of a placement depends on the job's earlier plans, and the next start must not.
        open.sort_unstable();
        if !terms.licenses.is_empty() {
            self.license_holds.push(Hold { job: *job, span, what: terms.licenses.clone() });
        }
        self.add_end(span.until);
        self.expire_at(span.from);
        let Placement { nodes, parts, seat, .. } = placement;
        self.slots.push(Slot {
            job: *job,
            span,
            nodes,
            parts,
            seat,
            open,
            pools,
            reservation: terms.reservation,
        });
    }

    /// Keeps the other CPUs of the nodes too, for the second in which the job starts.
    fn keep_empty(&mut self, job: JobId, nodes: &[NodeId], start: Seconds, cpus: u64) {
        let (span, what) = (Span::new(start, Seconds(1)), self.grants.len());
        self.grants.push(Resources { cpus, ..Resources::default() });
        nodes.iter().for_each(|id| self.node_holds[*id].push(Hold { job, span, what }));
        self.chart.iter_mut().for_each(|chart| chart.hold(nodes, span, false));
        self.add_end(span.until);
    }

    fn add_end(&mut self, time: Seconds) {
        self.ends.insert(self.ends.partition_point(|end| *end <= time), time);
    }

    fn next_end(&self, after: Seconds) -> Option<Seconds> {
        self.ends.get(self.ends.partition_point(|end| *end <= after)).copied()
    }

    /// Whether another job already waits for a node that this one could use.
    pub fn has_rival(&self, demand: &Demand, all: &Nodes) -> bool {
        let rivals = |slot: &&Slot| slot.job != demand.job && slot.reservation == demand.terms.reservation;
        self.slots.iter().filter(rivals).any(|slot| {
            if demand.required.len() == demand.most_nodes() {
                let is_kept = |id: &NodeId| self.node_holds[*id].iter().any(|hold| hold.job == slot.job);
                return demand.required.iter().any(is_kept);
            }
            slot.pools.iter().any(|pool| demand.pools.contains(pool))
                && slot.nodes.iter().any(|id| {
                    demand.pools.contains(&all[*id].pool) && demand.excluded.binary_search(id).is_err()
                })
        })
    }
}
