//! Whether some of the rooms at hand surely satisfy a job with a shape. Where it is in doubt, they do not.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::World;
use crate::world::{Build, Demand, Memory, Node, Room, gpus_in, gres_serves};
use schedcheck_models::{Constraint, Name, Resources, Terms};

/// The most tasks, and beside them the most of the job's GPUs, that one node can take.
#[derive(Clone, Copy)]
struct Offer<'a> {
    tasks: u64,
    gpus: u64,
    is_required: bool,
    build: &'a Build,
}

pub(super) struct Supply<'a> {
    pub world: &'a World,
    pub terms: &'a Terms,
    pub demand: Demand<'a>,
}

impl<'a> Supply<'a> {
    pub fn is_enough(&self, rooms: impl Iterator<Item = (&'a Node, Room)>) -> bool {
        let offers: Vec<Offer> = rooms.filter_map(|(node, room)| self.offer(node, &room)).collect();
        let with = |feature: &Name| {
            offers.iter().filter(|own| own.build.features.contains(feature)).copied().collect()
        };
        match &self.demand.shape.constraint {
            Some(Constraint::Same(features)) => {
                features.iter().any(|own| self.fits_under_switches(with(own)))
            }
            Some(Constraint::Counted(counts)) => {
                // A node with two of the features is counted for neither.
                let is_plain = |own: &&Offer| {
                    counts.iter().filter(|(name, _)| own.build.features.contains(name)).count() == 1
                };
                let has = |(feature, count): &(Name, u32)| {
                    with(feature).iter().filter(is_plain).count() >= *count as usize
                };
                self.terms.nodelist.is_empty() && counts.iter().all(has) && self.fits(offers.clone())
            }
            _ => self.fits_under_switches(offers),
        }
    }

    fn offer(&self, node: &'a Node, room: &Room) -> Option<Offer<'a>> {
        let (shape, build) = (self.demand.shape, node.build());
        let is_whole = self.world.needs_whole_nodes(self.terms);
        let is_bound = shape.enforce_binding && !build.gpu_sockets.is_empty();
        if (is_whole || is_bound) && !room.empty
            || shape.constraint.as_ref().is_some_and(|own| !build.meets(own))
        {
            return None;
        }
        if is_whole
            && self.demand.memory_for(room.free.cpus, gpus_in(&room.free.gres)) > self.usable(&room.free)
        {
            return None;
        }
        let on_socket = |socket| self.most_in(build, &build.on_socket(socket, &room.free));
        let (tasks, gpus) = match is_bound {
            true => (0..build.sockets as u32).filter_map(on_socket).max()?,
            false => self.most_in(build, &room.free)?,
        };
        Some(Offer { tasks, gpus, is_required: self.terms.nodelist.contains(&node.view.node), build })
    }

    fn usable(&self, free: &Resources) -> schedcheck_models::Bytes {
        free.memory.min(self.demand.partition.and_then(|own| own.max_memory).unwrap_or(free.memory))
    }

    /// A job's GPUs on a node are of one type here, as not every scheduler mixes them.
    fn most_in(&self, build: &Build, free: &Resources) -> Option<(u64, u64)> {
        let (demand, shape, least) = (&self.demand, self.demand.shape, &self.terms.each);
        let memory = self.usable(free);
        let serving = |wanted| free.gres.iter().filter(move |&(&kind, _)| gres_serves(kind, wanted));
        let mut gpus = shape
            .gpus
            .or(shape.gpus_per_task)
            .and_then(|own| serving(own.kind).map(|(_, &n)| n).max())
            .unwrap_or(0);
        let mut cpus = free.cpus;
        match demand.memory {
            Memory::PerCpu(size) => cpus = cpus.min(memory.0 / size.0.max(1)),
            Memory::PerGpu(size) => gpus = gpus.min(memory.0 / size.0.max(1)),
            Memory::OnEachNode(_) => {}
        }
        let by_gpus = shape.gpus_per_task.map_or(u64::MAX, |own| gpus / u64::from(own.count));
        let unit = if self.world.cluster.by_cpu { 1 } else { build.threads };
        let tasks = ((cpus - cpus % unit) / demand.cpus_per_task).min(by_gpus);
        let has_least = tasks >= *demand.tasks_on_node.start()
            && has_gres(least, free, false)
            && demand.memory_for(least.cpus, gpus_in(&least.gres)) <= memory;
        has_least.then_some((tasks.min(*demand.tasks_on_node.end()), gpus))
    }

    /// Tries each leaf, with the largest of the others.
    fn fits_under_switches(&self, offers: Vec<Offer>) -> bool {
        let Some(most) = self.demand.shape.switches else { return self.fits(offers) };
        let mut leaves: BTreeMap<Option<Name>, Vec<Offer>> = BTreeMap::new();
        offers.into_iter().for_each(|offer| leaves.entry(offer.build.leaf).or_default().push(offer));
        let mut leaves: Vec<Vec<Offer>> = leaves.into_values().collect();
        leaves.sort_by_key(|offers| Reverse((offers.iter().any(|own| own.is_required), offers.len())));
        (0..leaves.len()).any(|first| {
            let others = (0..leaves.len()).filter(|&other| other != first);
            let chosen = [first].into_iter().chain(others).take(most as usize);
            self.fits(chosen.flat_map(|leaf| leaves[leaf].iter().copied()).collect())
        })
    }

    /// Takes as many nodes as the job may have, as each only adds to what they offer.
    fn fits(&self, mut offers: Vec<Offer>) -> bool {
        let (shape, nodes) = (self.demand.shape, &self.demand.nodes);
        let count = offers.len().min(*nodes.end() as usize);
        let has_required = offers.iter().filter(|own| own.is_required).count() == self.terms.nodelist.len();
        has_required
            && nodes.contains(&(count as u64))
            && [true, false].into_iter().any(|by_tasks| {
                let order =
                    |own: &Offer| if by_tasks { (own.tasks, own.gpus) } else { (own.gpus, own.tasks) };
                offers.sort_by_key(|own| Reverse((own.is_required, order(own))));
                let sum =
                    |part: fn(&Offer) -> u64| offers[..count].iter().map(part).fold(0, u64::saturating_add);
                sum(|own| own.tasks) >= shape.tasks.unwrap_or(0).into()
                    && sum(|own| own.gpus) >= shape.gpus.map_or(0, |gpus| gpus.count).into()
            })
    }
}

/// With `mixed`, several types of a GRES may serve one request together.
pub(super) fn has_gres(each: &Resources, free: &Resources, mixed: bool) -> bool {
    let served = |(&wanted, &count): (&Name, &u64)| {
        let counts = free.gres.iter().filter(|&(&kind, _)| gres_serves(kind, wanted)).map(|(_, &free)| free);
        count <= if mixed { counts.fold(0, u64::saturating_add) } else { counts.max().unwrap_or(0) }
    };
    let overlapping = || each.gres.keys().any(|&a| each.gres.keys().any(|&b| a != b && gres_serves(a, b)));
    each.gres.iter().all(served) && (mixed || !overlapping())
}
