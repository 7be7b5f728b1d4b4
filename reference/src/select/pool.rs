//! Nodes that are alike in capacity, partitions and reservations.

use std::collections::BTreeSet;

use schedcheck_models::{Counts, Name, Resources, gres_serves};

use super::{Node, NodeId, Sign};

pub type PoolId = usize;

#[derive(Debug, Clone, PartialEq, Default)]
pub struct Traits {
    pub capacity: Resources,
    pub partitions: Vec<Name>,
    pub reservations: Vec<Name>,
}

impl Traits {
    /// Keeps a list sorted, so that equal traits compare equal.
    pub fn set(list: &mut Vec<Name>, name: Name, sign: Sign) {
        match (list.binary_search(&name), sign) {
            (Err(place), Sign::Add) => list.insert(place, name),
            (Ok(place), Sign::Remove) => drop(list.remove(place)),
            _ => {}
        }
    }

    pub fn could_hold(&self, wanted: &Resources) -> bool {
        let Resources { cpus, memory, gres } = &self.capacity;
        wanted.cpus <= *cpus && wanted.memory <= *memory && share_of(&wanted.gres, || gres.clone()).is_some()
    }
}

#[derive(Debug, Default)]
pub struct Pool {
    pub traits: Traits,
    pub members: BTreeSet<NodeId>,
    pub in_service: usize,
    /// The nodes that could take a job now, by their free CPUs.
    open: BTreeSet<(u64, NodeId)>,
    /// How many of those have every CPU free.
    idle: usize,
}

impl Pool {
    pub(super) fn file(&mut self, id: NodeId, node: &Node, sign: Sign) {
        if !node.is_in_service() {
            return;
        }
        let step = |count: &mut usize| *count = if sign == Sign::Add { *count + 1 } else { *count - 1 };
        step(&mut self.in_service);
        let free = self.traits.capacity.cpus.saturating_sub(node.used.cpus);
        if free == 0 || node.completing > 0 {
            return;
        }
        match sign {
            Sign::Add => self.open.insert((free, id)),
            Sign::Remove => self.open.remove(&(free, id)),
        };
        if node.used.cpus == 0 {
            step(&mut self.idle);
        }
    }

    /// The open nodes with this many CPUs free, the tightest fit first.
    pub fn open(&self, cpus: u64) -> impl Iterator<Item = NodeId> + '_ {
        self.open.range((cpus, 0)..).map(|(_, id)| *id)
    }

    /// At least as many as [`Pool::open`] gives.
    pub fn most_open(&self, cpus: u64) -> usize {
        match self.open.last() {
            _ if cpus >= self.traits.capacity.cpus => self.idle,
            Some((most, _)) if *most >= cpus => self.open.len(),
            _ => 0,
        }
    }
}

/// The GRES, named with their types, that serve `wanted` out of those that are free.
pub fn share_of(wanted: &Counts, free: impl FnOnce() -> Counts) -> Option<Counts> {
    let mut share = Counts::new();
    if wanted.is_empty() {
        return Some(share);
    }
    let mut free = free();
    // `gpu:a100` sorts after `gpu`, and must choose before it.
    for (name, count) in wanted.iter().rev() {
        let mut missing = *count;
        for (kind, left) in free.iter_mut().filter(|(kind, _)| gres_serves(**kind, *name)) {
            let taken = missing.min(*left);
            if taken > 0 {
                *share.entry(*kind).or_default() += taken;
                (*left, missing) = (*left - taken, missing - taken);
            }
        }
        if missing > 0 {
            return None;
        }
    }
    Some(share)
}
