//! Finds nodes for one job over one span of time.

use std::sync::Arc;

use schedcheck_models::{Counts, JobState, Name, Resources, Seconds, Terms};

use super::chart::Kept;
use super::kinds::Kind;
use super::picker::Picker;
use super::{Hold, Plan, least_left};
use crate::JobId;
use crate::calendar::Calendar;
use crate::fault::{Fault, Planted};
use crate::select::bluegene::{Machine, Seat, Wish};
use crate::select::{
    Licenses, NodeId, Nodes, Part, Placement, Pool, PoolId, PoolIds, Sizing, Tenant, share_of,
};
use crate::span::Span;

/// What a job needs in one of its partitions.
#[derive(Debug)]
pub struct Demand {
    pub job: JobId,
    pub terms: Arc<Terms>,
    pub partition: Name,
    /// Takes every CPU of its nodes.
    pub whole: bool,
    /// Both are sorted.
    pub required: Vec<NodeId>,
    pub excluded: Vec<NodeId>,
    /// The pools whose nodes could hold it or a part of it: the lightest first, and of those the smallest.
    pub pools: PoolIds,
    /// Absent for a plain job: one that needs what its terms say on each of its nodes.
    pub sizing: Option<Box<Sizing>>,
    /// On a Blue Gene.
    pub wish: Option<Wish>,
}

impl Demand {
    /// The fewest nodes that it may get.
    pub fn count(&self) -> usize {
        self.terms.nodes as usize
    }

    pub fn most_nodes(&self) -> usize {
        self.sizing.as_ref().map_or(self.count(), |sizing| sizing.most_nodes as usize)
    }

    /// The fewest that it may get on a node.
    pub fn cpus_in(&self, pool: &Pool) -> u64 {
        match &self.wish {
            Some(wish) => wish.cpus,
            None if self.whole => pool.traits.capacity.cpus,
            None => pool.traits.whole_cores(self.terms.each.cpus),
        }
    }

    /// Whether there are enough nodes, were they all empty.
    pub fn is_possible(&self, nodes: &Nodes, in_service_only: bool) -> bool {
        self.fits_in(&self.pools, nodes, in_service_only)
    }

    fn fits_in(&self, pools: &[PoolId], nodes: &Nodes, in_service_only: bool) -> bool {
        if let Some(sizing) = &self.sizing {
            return self.on_empty_nodes(sizing, pools, nodes, in_service_only).is_some();
        }
        let counts = |id: &NodeId| {
            pools.contains(&nodes[*id].pool) && (!in_service_only || nodes[*id].is_in_service())
        };
        let size = |pool: &Pool| if in_service_only { pool.in_service } else { pool.members.len() };
        let total: usize = pools.iter().map(|pool| size(&nodes.pools[*pool])).sum();
        self.required.iter().all(|id| counts(id) && self.excluded.binary_search(id).is_err())
            && total - self.excluded.iter().filter(|id| counts(id)).count() >= self.count()
    }
}

/// Running jobs that a search may count as gone.
#[derive(Clone, Copy)]
pub struct Victims<'a> {
    /// Sorted.
    pub jobs: &'a [JobId],
    /// They are only suspended, and so give up nothing but CPUs.
    pub stay: bool,
}

#[derive(Clone, Copy)]
pub struct Search<'a> {
    pub nodes: &'a Nodes,
    pub licenses: &'a Licenses,
    pub calendar: &'a Calendar,
    pub plan: &'a Plan,
    pub demand: &'a Demand,
    pub victims: Option<Victims<'a>>,
    pub machine: Option<&'a Machine>,
    /// The seat that the last plan kept for the job.
    pub familiar_seat: Option<Seat>,
    /// How the last plan divided it.
    pub familiar_parts: &'a [(Name, Part)],
    /// What the plan keeps in the one span that is searched, if the chart has told.
    pub kept: Option<&'a Kept>,
    pub now: Seconds,
    pub fault: Planted,
}

impl Search<'_> {
    /// Nodes on which the job can start now, and delay no planned job.
    pub fn start_now(&self, limit: Seconds) -> Option<Placement> {
        let count = self.demand.count();
        if self.most_open() < count
            || self.kind().is_some_and(|kind| kind.not_before(count, limit) > self.now)
        {
            return None;
        }
        let span = Span::new(self.now, limit);
        // A job that ends in time takes kept nodes first, which leaves the others to longer jobs.
        let later = self.plan.slots.iter().filter(|slot| slot.span.from >= span.until);
        self.pick(span, later.flat_map(|slot| slot.open.iter().copied()))
    }

    /// Whether the chart tells which nodes the job can have. A slot of its own would not be in its way.
    pub fn is_charted(&self) -> bool {
        let Demand { terms, sizing, wish, .. } = self.demand;
        self.plan.chart.is_some()
            && sizing.is_none()
            && wish.is_none()
            && terms.partitions.len() == 1
            && terms.several_qos.is_empty()
            && terms.each.cpus > 0
    }

    pub(super) fn kind(&self) -> Option<&Kind> {
        self.plan.kinds.of(self.demand).filter(|_| self.is_charted() && self.victims.is_none())
    }

    /// It may leave out holds that are not in the way.
    pub(super) fn holds_on(&self, id: NodeId) -> &[Hold<usize>] {
        if self.kept.is_some_and(|kept| !kept.has(id)) { &[] } else { &self.plan.node_holds[id] }
    }

    pub(super) fn most_open(&self) -> usize {
        let pools = self.demand.pools.iter().map(|pool| &self.nodes.pools[*pool]);
        pools.map(|pool| pool.most_open(self.least_cpus(pool))).sum()
    }

    fn least_cpus(&self, pool: &Pool) -> u64 {
        match self.fault.is(Fault::ExclusiveJobShares) {
            true => self.demand.terms.each.cpus,
            false => self.demand.cpus_in(pool),
        }
    }

    /// Takes the required nodes, and then what fits of `first` and of the open nodes. A job that is to start now gets
    /// none heavier than it needs.
    pub fn pick(&self, span: Span, first: impl Iterator<Item = NodeId>) -> Option<Placement> {
        let mut pools = PoolIds::new();
        self.unreserved(span)
            .filter(|pool| !self.plan.closed.contains(pool))
            .for_each(|pool| pools.push(pool));
        let weight = |place: usize| self.nodes.pools[pools[place]].traits.weight;
        if pools.len() < 2 || span.from > self.now || weight(0) == weight(pools.len() - 1) {
            return self.pick_in(&pools, &pools, span, first);
        }
        let first = Vec::from_iter(first);
        let mut ends = (1..=pools.len()).filter(|&end| end == pools.len() || weight(end - 1) < weight(end));
        ends.find_map(|end| {
            let is_light = |id: &NodeId| pools[..end].contains(&self.nodes[*id].pool);
            self.pick_in(&pools, &pools[..end], span, first.iter().copied().filter(is_light))
        })
    }

    /// The required nodes may be in any of the pools, and the open ones must be in the `light` ones.
    fn pick_in(
        &self,
        pools: &[PoolId],
        light: &[PoolId],
        span: Span,
        first: impl Iterator<Item = NodeId>,
    ) -> Option<Placement> {
        let demand = self.demand;
        let in_service: usize = pools.iter().map(|pool| self.nodes.pools[*pool].in_service).sum();
        // A job with several partitions may have a slot of its own, which is not in its way.
        let is_plain = span.from == self.now
            && self.victims.is_none()
            && demand.terms.partitions.len() == 1
            && demand.sizing.is_none()
            && light.len() == pools.len();
        if in_service < demand.count()
            || !self.has_licenses(span)
            || (is_plain && self.plan.shortages.rule_out(demand, pools, span.until))
        {
            return None;
        }
        if let Some(machine) = self.machine {
            return self.pick_block(machine, pools, span);
        }
        let mut open = light.iter().map(|pool| &self.nodes.pools[*pool]);
        if let Some(sizing) = &demand.sizing {
            let others = first.chain(open.flat_map(|pool| pool.open(self.least_cpus(pool))));
            return self.divide(sizing, pools, span, others);
        }
        let mut picker = Picker::new(self, pools, span);
        if !demand.required.iter().all(|id| picker.take(*id)) {
            return None;
        }
        if picker.fill(first) || open.any(|pool| picker.fill(pool.open(self.least_cpus(pool)))) {
            return Some(picker.placement);
        }
        if is_plain {
            let starts =
                self.plan.slots.iter().map(|slot| slot.span.from).filter(|start| *start < span.until);
            let found = picker.placement.nodes.len();
            self.plan.shortages.note(demand, pools, starts.max().unwrap_or_default(), found);
        }
        None
    }

    fn unreserved(&self, span: Span) -> impl Iterator<Item = PoolId> {
        self.demand.pools.iter().copied().filter(move |pool| self.may_use(*pool, span))
    }

    /// Whether reservations leave the job enough nodes, were they all empty.
    pub fn has_unreserved_nodes(&self, span: Span) -> bool {
        let pools: Vec<PoolId> = self.unreserved(span).collect();
        self.demand.fits_in(&pools, self.nodes, true) && self.could_have_block(&pools, true)
    }

    fn may_use(&self, pool: PoolId, span: Span) -> bool {
        let covering = &self.nodes.pools[pool].traits.reservations;
        self.calendar.lets_run(self.demand.terms.reservation, covering, span, self.fault)
    }

    fn has_licenses(&self, span: Span) -> bool {
        if self.demand.terms.licenses.is_empty() {
            return true;
        }
        let holds = if self.fault.is(Fault::LicensesNotPlanned) { &[][..] } else { &self.plan.license_holds };
        self.demand.terms.licenses.iter().all(|(name, wanted)| {
            let Some(license) = self.licenses.get(*name) else { return false };
            let free_at = |time| if time > self.now { license.free_by(time) } else { license.free() };
            let amount = |counts: &Counts| counts.get(name).copied().unwrap_or(0);
            least_left(holds, self.demand.job, span, amount, free_at) >= *wanted
        })
    }

    /// Whether the node is in service, and has no epilog that would last into the span.
    pub(super) fn takes_jobs(&self, id: NodeId, span: Span) -> bool {
        let (node, is_planning) = (&self.nodes[id], span.from > self.now);
        let awaits_epilogs = is_planning || self.victims.is_some_and(|victims| !victims.stay);
        let awaits_epilogs = awaits_epilogs && !self.fault.is(Fault::CompletingSlip);
        !(node.unavailable || (node.completing > 0 && !awaits_epilogs))
    }

    /// Whether the node has room for the job, or for a part of it.
    pub fn could_use(&self, id: NodeId, span: Span) -> bool {
        match &self.demand.sizing {
            Some(sizing) => self.takes_a_part(sizing, id, span),
            None => self.grant(id, span).is_some(),
        }
    }

    /// What a plain job would get on this node, if it fits there for the whole span.
    pub fn grant(&self, id: NodeId, span: Span) -> Option<Resources> {
        let (node, wanted) = (&self.nodes[id], &self.demand.terms.each);
        let pool = &self.nodes.pools[node.pool];
        let is_planning = span.from > self.now;
        if !self.takes_jobs(id, span) {
            return None;
        }
        let least_cpus = self.least_cpus(pool);
        // Searches mostly meet nodes that have no victim, and that no plan holds during the span.
        let is_unheld = match self.holds_on(id) {
            [] => true,
            [only] => !only.span.overlaps(span),
            _ => span.until == Seconds::ZERO,
        };
        let is_plain = self.victims.is_none() && is_unheld;
        let (free_cpus, free_memory) = if is_plain {
            let (capacity, used) = (&pool.traits.capacity, &node.used);
            let free =
                (capacity.cpus.saturating_sub(used.cpus), capacity.memory.0.saturating_sub(used.memory.0));
            let gone = node.tenants.iter().filter(|tenant| is_planning && tenant.leaves <= span.from);
            gone.fold(free, |(cpus, memory), Tenant { holds, .. }| {
                (cpus.saturating_add(holds.cpus), memory.saturating_add(holds.memory.0))
            })
        } else {
            let cpus = Some(self.room(id, span, true, |of| of.cpus)).filter(|cpus| *cpus >= least_cpus)?;
            (cpus, self.room(id, span, false, |of| of.memory.0))
        };
        let memory_fits = free_memory >= wanted.memory.0
            || self.fault.is(if is_planning { Fault::PlanIgnoresMemory } else { Fault::MemoryOvercommitted });
        if free_cpus < least_cpus || !memory_fits {
            return None;
        }
        let gres = share_of(&wanted.gres, || self.free_gres(id, span))?;
        Some(Resources { cpus: self.demand.cpus_in(pool).min(free_cpus), memory: wanted.memory, gres })
    }

    #[inline(never)]
    pub(super) fn free_gres(&self, id: NodeId, span: Span) -> Counts {
        let room_for = |kind: &Name| self.room(id, span, false, |of| of.gres.get(kind).copied().unwrap_or(0));
        self.nodes.capacity(id).gres.keys().map(|kind| (*kind, room_for(kind))).collect()
    }

    /// The least of one resource that is free on a node during the span.
    #[inline(never)]
    pub(super) fn room(
        &self,
        id: NodeId,
        span: Span,
        is_cpus: bool,
        amount: impl Fn(&Resources) -> u64,
    ) -> u64 {
        let node = &self.nodes[id];
        let free = amount(self.nodes.capacity(id)).saturating_sub(amount(&node.used));
        let is_victim = |tenant: &Tenant| {
            self.victims.is_some_and(|victims| {
                (is_cpus || !victims.stay)
                    && tenant.state == JobState::Running
                    && victims.jobs.binary_search(&tenant.job).is_ok()
            })
        };
        // What a health check holds is free from the next second, or for a job that waits for its victims.
        let awaits_victims = self.victims.is_some_and(|victims| !victims.stay);
        let free_at = |time| {
            let has_left = |tenant: &Tenant| tenant.leaves <= time && (time > self.now || awaits_victims);
            let gone = node.tenants.iter().filter(|tenant| has_left(tenant) || is_victim(tenant));
            gone.fold(free, |sum, tenant| sum.saturating_add(amount(&tenant.holds)))
        };
        let ignores_plan = match self.fault.0 {
            Some(Fault::BackfillIgnoresPlan | Fault::PlanOnlyShown) => span.from == self.now,
            Some(Fault::PlansOverlap) => span.from > self.now,
            _ => false,
        };
        let holds = if ignores_plan { &[][..] } else { self.holds_on(id) };
        least_left(holds, self.demand.job, span, |grant| amount(&self.plan.grants[*grant]), free_at)
    }
}
