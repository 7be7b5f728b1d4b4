//! Finds nodes that surely satisfy a whole request, now or once running jobs have reached their limits.
//!
//! Where it is in doubt it finds none, so it may miss a start that a scheduler could make.

use super::supply::{Supply, has_gres};
use crate::invariants::block;
use crate::world::{Node, Room};
use crate::{Job, World};
use schedcheck_models::{
    Feature, Hostlist, Name, NameSet, PreemptBy, PreemptMode, Resources, Seconds, Terms,
};

/// One job's request in one of its partitions.
pub(super) struct Need<'a> {
    world: &'a World,
    terms: &'a Terms,
    partition: Name,
}

impl<'a> Need<'a> {
    pub fn new(world: &'a World, terms: &'a Terms, partition: Name) -> Need<'a> {
        Need { world, terms, partition }
    }

    pub fn each(world: &'a World, terms: &'a Terms) -> impl Iterator<Item = Need<'a>> {
        terms.partitions.iter().map(move |&partition| Need { world, terms, partition })
    }

    fn admits(&self, room: &Room) -> bool {
        let (world, terms, memberships) = (self.world, self.terms, &room.memberships);
        let end = world.now + terms.limit + world.patience() + world.patience();
        world.is_open_until(room, terms.reservation, end)
            && (memberships.partitions.contains(&self.partition) || !world.has(Feature::Partitions))
    }

    fn fits(&self, room: &Room) -> bool {
        has_space(self.world, self.terms, room, false) && self.admits(room)
    }

    fn fits_on(&self, node: &Node, stay: impl Fn(&Job) -> bool) -> bool {
        self.world.offers_room(node) && self.fits(&self.world.room_beside(node, stay))
    }

    fn listed(&self, names: &'a Hostlist) -> impl Iterator<Item = Option<&'a Node>> + use<'a> {
        let nodes = &self.world.nodes;
        names.iter().map(move |name| nodes.get(name))
    }

    /// How many nodes that the job does not exclude have a room that `counts`.
    fn count(&self, counts: impl Fn(&Room) -> bool) -> u64 {
        let world = self.world;
        let all: u64 =
            world.rooms.iter().filter(|(room, _)| counts(room)).map(|(_, &count)| u64::from(count)).sum();
        let excluded = self.listed(&self.terms.exclude).flatten().filter(|node| world.offers_room(node));
        all.saturating_sub(excluded.filter(|node| counts(&world.room_beside(node, |_| true))).count() as u64)
    }

    /// Whether the rooms that nodes have for the job are enough. It looks at every node.
    pub fn is_met_in(&self, room_of: impl Fn(&Node) -> Option<Room>) -> bool {
        let (world, terms) = (self.world, self.terms);
        let excluded: NameSet = terms.exclude.iter().copied().collect();
        let room_of = |node: &Node| if excluded.contains(&node.view.node) { None } else { room_of(node) };
        if let Some(demand) = world.demand(terms, self.partition) {
            let rooms = world.nodes.values().filter_map(|node| Some((node, room_of(node)?)));
            return self.is_coherent() && Supply { world, terms, demand }.is_enough(rooms);
        }
        let fits = |node: &&Node| room_of(node).is_some_and(|room| has_space(world, terms, &room, false));
        self.listed(&terms.nodelist).all(|node| node.as_ref().is_some_and(fits))
            && world.nodes.values().filter(fits).nth((terms.nodes as usize).saturating_sub(1)).is_some()
            && self.is_coherent()
    }

    /// The room beside the jobs that `stay`, if it is sure and open to the job.
    pub fn room_on(&self, node: &Node, stay: impl Fn(&Job) -> bool) -> Option<Room> {
        let room = self.world.offers_room(node).then(|| self.world.room_beside(node, stay));
        room.filter(|room| self.admits(room))
    }

    pub fn is_coherent(&self) -> bool {
        let terms = self.terms;
        let excluded: NameSet = terms.exclude.iter().copied().collect();
        terms.nodes > 0
            && terms.nodelist.len() <= self.world.most_nodes_for(terms) as usize
            && !terms.nodelist.iter().any(|node| excluded.contains(node))
            && self.world.surely_admits(self.partition, terms)
    }

    /// When a Blue Gene has a block for the job; any other cluster needs none. `now` leaves out nodes that are
    /// full or completing.
    fn has_block_by(&self, now: bool) -> Option<Seconds> {
        let world = self.world;
        let admits = |name: Name| {
            let node = world.nodes.get(&name).filter(|node| world.offers_room(node));
            node.map(|node| world.room_beside(node, |_| now))
                .is_some_and(|room| self.fits(&room) && !(now && room.completing))
        };
        let completing_ends = if now { Seconds::UNLIMITED } else { Seconds::ZERO };
        block::Search::new(world, self.terms, admits, completing_ends)
            .map_or(Some(Seconds::ZERO), |search| search.earliest())
    }

    pub fn is_met_now(&self) -> bool {
        let world = self.world;
        if self.terms.shape.is_some() {
            return has_licenses_now(world, self.terms)
                && self.is_met_in(|node| self.room_on(node, |_| true).filter(|room| !room.completing));
        }
        let ready = |room: &Room| !room.completing && self.fits(room);
        let is_ready = |node: &Node| world.offers_room(node) && ready(&world.room_beside(node, |_| true));
        has_licenses_now(world, self.terms)
            && self.count(ready) >= self.terms.nodes.into()
            && self.listed(&self.terms.nodelist).all(|node| node.is_some_and(is_ready))
            && self.is_coherent()
            && self.has_block_by(true) == Some(Seconds::ZERO)
    }

    /// Whether there are nodes now, once the running jobs that it surely may preempt have given way.
    pub fn is_met_by_preemption(&self, is_exempt: &dyn Fn(&Job) -> bool) -> bool {
        let (world, terms) = (self.world, self.terms);
        let here = Terms { partitions: vec![self.partition], ..terms.clone() };
        let stays = |other: &Job| {
            !world.may_preempt(&here, other.terms())
                || other.terms().qos == terms.qos
                    && world.cluster.preempt.is_some_and(|own| own.by == PreemptBy::Qos)
                || other.request.reservation.is_some()
                || is_exempt(other)
        };
        let room_of = |node: &Node| {
            let mut room = self.room_on(node, stays)?;
            if world.preempts_by(PreemptMode::Suspend) {
                // A suspended job gives up nothing but its CPUs.
                room.free = Resources { cpus: room.free.cpus, ..world.room_beside(node, |_| true).free };
            }
            Some(room)
        };
        has_licenses_now(world, terms) && self.is_met_in(room_of)
    }

    /// When the job fits if no other starts first. Completing jobs count as gone.
    pub fn is_met_by(&self) -> Option<Seconds> {
        let (world, terms) = (self.world, self.terms);
        let block_is_free = self.has_block_by(false)?;
        let mut count = self.count(|room| self.fits(room));
        let mut counted: NameSet = terms.exclude.iter().copied().collect();
        let mut licenses: Vec<(Name, u128)> =
            terms.licenses.keys().map(|&name| (name, world.holdings.license(name).at_most)).collect();
        let release = |licenses: &mut [(Name, u128)], job: &Job| {
            for (name, held) in licenses {
                *held -= u128::from(job.terms().licenses.get(name).copied().unwrap_or(0));
            }
        };
        world.completing.iter().for_each(|&id| release(&mut licenses, &world.jobs[id]));
        let (mut ends, mut time) = (world.running.iter(), Seconds::ZERO);
        loop {
            let stay = move |job: &Job| job.limit_ends() > time;
            if count >= terms.nodes.into()
                && block_is_free <= time
                && licenses.iter().all(|&(name, held)| leaves_licenses(world, terms, name, held))
                && self.listed(&terms.nodelist).all(|node| node.is_some_and(|node| self.fits_on(node, stay)))
                && (terms.shape.is_none() || self.is_met_in(|node| self.room_on(node, stay)))
            {
                return self.is_coherent().then_some(time.max(world.now));
            }
            let &(end, id) = ends.next()?;
            time = end;
            release(&mut licenses, &world.jobs[id]);
            for node in self.listed(&world.jobs[id].view.nodes.names).flatten() {
                let frees = self.fits_on(node, |job| job.limit_ends() > end) && !self.fits_on(node, |_| true);
                count += u64::from(frees && counted.insert(node.view.node));
            }
        }
    }
}

/// For the least that the job has on a node. With `mixed`, several types of a GRES may serve one request together. Not every scheduler does that.
#[inline]
pub(super) fn has_space(world: &World, terms: &Terms, room: &Room, mixed: bool) -> bool {
    let (each, free) = (&terms.each, &room.free);
    each.cpus.max(1) <= free.cpus
        && each.memory <= free.memory
        && (mixed || room.empty || !world.needs_whole_nodes(terms))
        && (each.gres.is_empty() || has_gres(each, free, mixed))
        && terms
            .shape
            .as_ref()
            .and_then(|own| own.constraint.as_ref())
            .is_none_or(|own| room.memberships.build.meets(own))
}

fn leaves_licenses(world: &World, terms: &Terms, name: Name, held: u128) -> bool {
    held + u128::from(terms.licenses[&name]) <= world.cluster.licenses.get(&name).copied().unwrap_or(0).into()
}

pub(super) fn has_licenses_now(world: &World, terms: &Terms) -> bool {
    terms
        .licenses
        .keys()
        .all(|&name| leaves_licenses(world, terms, name, world.holdings.license(name).at_most))
}

/// Whether each of the job's partitions has nodes for it, and on a Blue Gene a block, whatever their state.
/// It looks at every node.
pub(in crate::invariants) fn fits_when_empty(world: &World, terms: &Terms) -> bool {
    let has_block = |partition: &Name| {
        let admits =
            |name| world.nodes.get(&name).is_some_and(|node| node.memberships.partitions.contains(partition));
        block::Search::new(world, terms, admits, Seconds::ZERO)
            .is_none_or(block::Search::finds_on_fresh_machine)
    };
    fits_among(world, terms, |_| true) && terms.partitions.iter().all(has_block)
}

pub(in crate::invariants) fn needs_reserved_nodes(world: &World, terms: &Terms) -> bool {
    let is_open = |node: &Node| node.memberships.reservations.is_empty() && node.view.is_in_service();
    !world.reservations.is_empty() && !fits_among(world, terms, is_open)
}

fn fits_among(world: &World, terms: &Terms, counts: impl Fn(&Node) -> bool) -> bool {
    Need::each(world, terms).all(|need| {
        let is_open = |node: &Node| node.memberships.partitions.contains(&need.partition) && counts(node);
        need.is_met_in(|node| is_open(node).then(|| world.room_beside(node, |_| false)))
    })
}
