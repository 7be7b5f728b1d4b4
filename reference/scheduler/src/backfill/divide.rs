//! The search for a job with a [`Sizing`]: each node says which parts it could take, and the job is divided.

use std::collections::BTreeMap;

use schedcheck_models::{Bytes, Constraint, Name, Resources, Seconds};
use smallvec::SmallVec;

use super::{Demand, Search};
use crate::fault::{Fault, Planted};
use crate::select::{Goal, NodeId, Nodes, Offer, Part, Parts, Placement, PoolId, Sizing};
use crate::span::Span;

/// The nodes among which a job is to be divided.
struct Market<'a> {
    nodes: &'a Nodes,
    demand: &'a Demand,
    sizing: &'a Sizing,
    fault: Planted,
    offers: Vec<Offer>,
    rooms: BTreeMap<NodeId, Resources>,
    /// Most nodes have the same room as many others.
    known: BTreeMap<(PoolId, Resources), SmallVec<[Parts; 1]>>,
}

impl<'a> Market<'a> {
    fn new(nodes: &'a Nodes, demand: &'a Demand, sizing: &'a Sizing, fault: Planted) -> Market<'a> {
        Market {
            nodes,
            demand,
            sizing,
            fault,
            offers: Vec::new(),
            rooms: BTreeMap::new(),
            known: BTreeMap::new(),
        }
    }

    fn counted(&self) -> &'a [(Name, u32)] {
        if let Some(Constraint::Counted(counts)) = &self.sizing.constraint { counts } else { &[] }
    }

    /// False if the node can take no part, or not the `only` one.
    fn add(&mut self, node: NodeId, room: Resources, only: Option<Part>) -> bool {
        let (pool, leaf) = (self.nodes[node].pool, self.nodes[node].leaf);
        let (traits, counted) = (&self.nodes.pools[pool].traits, self.counted());
        let all = match only {
            Some(part) => {
                self.sizing.share(part, traits, &room).map(|_| Parts::only(part)).into_iter().collect()
            }
            None => self
                .known
                .entry((pool, room.clone()))
                .or_insert_with(|| self.sizing.parts(traits, &room))
                .clone(),
        };
        let is_required = only.is_some() || self.demand.required.binary_search(&node).is_ok();
        for &parts in &all {
            let features = counted.iter().map(|(feature, _)| u64::from(traits.features.contains(feature)));
            let gives = [1, parts.most.tasks, parts.most.gpus].into_iter().chain(features).collect();
            self.offers.push(Offer { node, leaf, is_required, parts, gives });
        }
        !all.is_empty() && self.rooms.insert(node, room).is_none()
    }

    /// Whether any nodes will do, and there are enough of them.
    fn is_saturated(&self, most_leaves: Option<usize>) -> bool {
        let sizing = self.sizing;
        self.rooms.len() as u64 >= sizing.most_nodes
            && sizing.tasks.or(sizing.job_gpus()).is_none_or(|_| sizing.most_nodes == 1)
            && most_leaves.is_none()
            && !matches!(sizing.constraint, Some(Constraint::Same(_) | Constraint::Counted(_)))
    }

    fn divide(&self, most_leaves: Option<usize>) -> Option<Placement> {
        let (sizing, tasks, gpus) = (self.sizing, self.sizing.tasks, self.sizing.job_gpus());
        let wants = [sizing.least_nodes, tasks.unwrap_or(0), gpus.unwrap_or(0)].into_iter();
        let goal = Goal {
            wants: wants.chain(self.counted().iter().map(|(_, count)| u64::from(*count))).collect(),
            budget: [sizing.most_nodes, tasks.unwrap_or(u64::MAX), gpus.unwrap_or(u64::MAX)],
            most_leaves,
        };
        let traits = |offer: &Offer| &self.nodes.pools[self.nodes[offer.node].pool].traits;
        let with = |feature: Option<&Name>| {
            let has = |offer: &&Offer| feature.is_none_or(|feature| traits(offer).features.contains(feature));
            let has_required = self.offers.iter().all(|offer| !offer.is_required || has(&offer));
            has_required.then(|| goal.cover(&Vec::from_iter(self.offers.iter().filter(has))))?
        };
        let chosen = match &sizing.constraint {
            Some(Constraint::Same(features)) => features.iter().map(Some).find_map(with),
            _ => with(None),
        }?;
        let spare = |total: Option<u64>, least: fn(Part) -> u64| {
            total.map_or(0, |total| total - chosen.iter().map(|offer| least(offer.parts.least)).sum::<u64>())
        };
        let mut spare = Part { tasks: spare(tasks, |part| part.tasks), gpus: spare(gpus, |part| part.gpus) };
        if self.fault.is(Fault::OddTasksDropped) {
            spare.tasks -= spare.tasks % chosen.len() as u64;
        }
        if self.fault.is(Fault::JobGpusOnEachNode) {
            spare.gpus = u64::MAX;
        }
        let fill = |spare: &mut u64, least: u64, most: u64| {
            let more = (most - least).min(*spare);
            *spare -= more;
            least + more
        };
        let mut placement = Placement::with_capacity(chosen.len());
        for offer in chosen {
            let Parts { least, most } = offer.parts;
            let tasks = fill(&mut spare.tasks, least.tasks, most.tasks);
            let part = Part { tasks, gpus: fill(&mut spare.gpus, least.gpus, most.gpus) };
            let each = sizing.share(part, traits(offer), &self.rooms[&offer.node])?;
            placement.push(offer.node, self.nodes[offer.node].pool, each);
            placement.parts.push((self.nodes[offer.node].name, part));
        }
        Some(placement)
    }
}

impl Demand {
    /// One way to run the job in these pools, were their nodes all empty and its wait for switches over.
    pub fn on_empty_nodes(
        &self,
        sizing: &Sizing,
        pools: &[PoolId],
        nodes: &Nodes,
        in_service_only: bool,
    ) -> Option<Placement> {
        let mut market = Market::new(nodes, self, sizing, Planted::default());
        let is_usable = |id: &NodeId| {
            (!in_service_only || nodes[*id].is_in_service()) && self.excluded.binary_search(id).is_err()
        };
        let mut add = |id: NodeId| market.add(id, nodes.capacity(id).clone(), None);
        if !self.required.iter().all(|id| pools.contains(&nodes[*id].pool) && is_usable(id) && add(*id)) {
            return None;
        }
        let others = |pool: &PoolId| {
            let members = nodes.pools[*pool].members.iter().copied().filter(is_usable);
            members.filter(|id| self.required.binary_search(id).is_err()).take(sizing.most_nodes as usize)
        };
        pools.iter().flat_map(others).for_each(|id| _ = add(id));
        market.divide(None)
    }
}

impl Search<'_> {
    /// What is free on a node for the whole span, if the job may start there.
    fn room_for(&self, sizing: &Sizing, id: NodeId, span: Span) -> Option<Resources> {
        let traits = &self.nodes.pools[self.nodes[id].pool].traits;
        let first_second = Span { until: span.until.min(span.from + Seconds(1)), ..span };
        let cpus = |span| self.room(id, span, true, |of| of.cpus);
        let must_be_empty = sizing.binding(traits).is_some()
            || (self.fault.is(Fault::TasksNeedIdleNodes) && sizing.tasks.is_some());
        if !self.takes_jobs(id, span) || (must_be_empty && cpus(first_second) < traits.capacity.cpus) {
            return None;
        }
        let memory = Bytes(self.room(id, span, false, |of| of.memory.0));
        Some(Resources { cpus: cpus(span), memory, gres: self.free_gres(id, span) })
    }

    pub(super) fn takes_a_part(&self, sizing: &Sizing, id: NodeId, span: Span) -> bool {
        let traits = &self.nodes.pools[self.nodes[id].pool].traits;
        self.room_for(sizing, id, span).is_some_and(|room| !sizing.parts(traits, &room).is_empty())
    }

    /// Keeps the familiar division if that fits. Otherwise it divides the job among the required nodes and the `others`.
    pub(super) fn divide(
        &self,
        sizing: &Sizing,
        pools: &[PoolId],
        span: Span,
        others: impl Iterator<Item = NodeId>,
    ) -> Option<Placement> {
        let (demand, tried) = (self.demand, self.plan.picked.empty_set());
        let most_leaves =
            sizing.switches.filter(|(_, until)| span.from < *until).map(|(most, _)| most as usize);
        let offer = |market: &mut Market, id: NodeId, only| {
            pools.contains(&self.nodes[id].pool)
                && self.room_for(sizing, id, span).is_some_and(|room| market.add(id, room, only))
        };
        let mut old = Market::new(self.nodes, demand, sizing, self.fault);
        let still_fits = |&(name, part): &(Name, Part)| {
            self.nodes.id(name).is_some_and(|id| offer(&mut old, id, Some(part)))
        };
        if !self.familiar_parts.is_empty()
            && self.familiar_parts.iter().all(still_fits)
            && let Some(placement) = old.divide(most_leaves)
        {
            return Some(placement);
        }
        let mut market = Market::new(self.nodes, demand, sizing, self.fault);
        demand.required.iter().chain(&demand.excluded).for_each(|id| _ = tried.insert(*id));
        if !demand.required.iter().all(|id| offer(&mut market, *id, None)) {
            return None;
        }
        for id in others.filter(|id| tried.insert(*id)) {
            if market.is_saturated(most_leaves) {
                break;
            }
            offer(&mut market, id, None);
        }
        market.divide(most_leaves)
    }
}
