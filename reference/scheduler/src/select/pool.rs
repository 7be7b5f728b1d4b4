//! Nodes that are alike in hardware, partitions and reservations.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use schedcheck_models::{Counts, Name, NodeGroup, Resources};
use smallvec::SmallVec;

use super::{Layout, Node, NodeId, Sign};
use crate::fault::{Fault, Planted};

pub type PoolId = usize;
pub type PoolIds = SmallVec<[PoolId; 2]>;

#[derive(Debug, Clone, PartialEq, Default)]
pub struct NodeTraits {
    pub capacity: Resources,
    pub layout: Option<Arc<Layout>>,
    pub features: Vec<Name>,
    pub weight: u32,
    pub partitions: Vec<Name>,
    pub reservations: Vec<Name>,
}

impl NodeTraits {
    pub fn of(group: &NodeGroup, fault: Planted) -> NodeTraits {
        NodeTraits {
            capacity: group.capacity(),
            layout: Layout::of(group, fault).map(Arc::new),
            features: group.features.clone(),
            weight: if fault.is(Fault::HeaviestNodesFirst) { !group.weight } else { group.weight },
            ..NodeTraits::default()
        }
    }

    #[inline]
    pub fn whole_cores(&self, cpus: u64) -> u64 {
        self.layout
            .as_ref()
            .map_or(cpus, |own| cpus.checked_next_multiple_of(own.threads).unwrap_or(u64::MAX))
    }

    /// Keeps a list sorted, so that equal traits compare equal.
    pub fn set(list: &mut Vec<Name>, name: Name, sign: Sign) {
        match (list.binary_search(&name), sign) {
            (Err(place), Sign::Add) => list.insert(place, name),
            (Ok(place), Sign::Remove) => drop(list.remove(place)),
            _ => {}
        }
    }

    pub fn lies_in(&self, partition: Name, reservation: Option<Name>) -> bool {
        self.partitions.contains(&partition)
            && reservation.is_none_or(|name| self.reservations.contains(&name))
    }

    pub fn could_hold(&self, wanted: &Resources) -> bool {
        let Resources { cpus, memory, gres } = &self.capacity;
        wanted.cpus <= *cpus && wanted.memory <= *memory && share_of(&wanted.gres, || gres.clone()).is_some()
    }
}

#[derive(Debug, Default)]
pub struct Pool {
    pub traits: NodeTraits,
    pub members: BTreeSet<NodeId>,
    pub in_service: usize,
    /// The nodes that could take a job now, by their free CPUs. Each entry has a bit for each of 64 neighbours.
    open: BTreeMap<(u64, usize), u64>,
    /// How many there are, and how many of them have every CPU free.
    open_count: usize,
    idle: usize,
}

/// The nodes whose bits are set, among the 64 of this word.
fn marked(word: usize, mut bits: u64) -> impl Iterator<Item = NodeId> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| word * 64 + bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}

impl Pool {
    /// The CPUs that a job could have on a member now. Absent if it is out of service.
    #[inline]
    pub(super) fn offer(&self, node: &Node) -> Option<u64> {
        let free = self.traits.capacity.cpus.saturating_sub(node.used.cpus);
        node.is_in_service().then_some(if node.completing > 0 { 0 } else { free })
    }

    pub(super) fn enrol(&mut self, id: NodeId, node: &Node, sign: Sign) {
        match sign {
            Sign::Add => self.members.insert(id),
            Sign::Remove => self.members.remove(&id),
        };
        self.file(id / 64, 1 << (id % 64), self.offer(node), sign);
    }

    /// Counts the members that `bits` marks in a word under their offer, or no longer.
    fn file(&mut self, word: usize, bits: u64, offer: Option<u64>, sign: Sign) {
        let Some(free) = offer else { return };
        let nodes = bits.count_ones() as usize;
        let step =
            |count: &mut usize| *count = if sign == Sign::Add { *count + nodes } else { *count - nodes };
        step(&mut self.in_service);
        if free == 0 {
            return;
        }
        match self.open.entry((free, word)) {
            Entry::Occupied(last) if *last.get() == bits => drop(last.remove()),
            entry => *entry.or_default() ^= bits,
        }
        step(&mut self.open_count);
        if free == self.traits.capacity.cpus {
            step(&mut self.idle);
        }
    }

    /// The open nodes with this many CPUs free, the tightest fit first.
    pub fn open(&self, cpus: u64) -> impl Iterator<Item = NodeId> + '_ {
        self.open.range((cpus, 0)..).flat_map(|((_, word), bits)| marked(*word, *bits))
    }

    /// At least as many as [`Pool::open`] gives.
    #[inline]
    pub fn most_open(&self, cpus: u64) -> usize {
        if cpus >= self.traits.capacity.cpus {
            self.idle
        } else if self.open.last_key_value().is_some_and(|((most, _), _)| *most >= cpus) {
            self.open_count
        } else {
            0
        }
    }
}

/// Nodes of one pool and one word of its bits, whose [offers](Pool::offer) have changed alike.
#[derive(Default, PartialEq)]
pub(super) struct Move {
    pub pool: PoolId,
    pub word: usize,
    pub from: Option<u64>,
    pub to: Option<u64>,
}

impl Move {
    pub fn apply(&self, bits: u64, pools: &mut [Pool]) {
        if self.from != self.to {
            pools[self.pool].file(self.word, bits, self.from, Sign::Remove);
            pools[self.pool].file(self.word, bits, self.to, Sign::Add);
        }
    }
}

/// The GRES, named with their types, that serve `wanted` out of those that are free.
#[inline]
pub fn share_of(wanted: &Counts, free: impl FnOnce() -> Counts) -> Option<Counts> {
    if wanted.is_empty() { Some(Counts::new()) } else { serve(wanted, free()) }
}

/// Whether a node's kind of GRES, such as `gpu:a100`, is one of what is asked for, such as `gpu`.
pub fn serves(kind: Name, asked: Name) -> bool {
    kind == asked || kind.as_str().split(':').next() == Some(asked.as_str())
}

fn serve(wanted: &Counts, mut free: Counts) -> Option<Counts> {
    let mut share = Counts::new();
    // `gpu:a100` sorts after `gpu`, and must choose before it.
    for (name, count) in wanted.iter().rev() {
        let mut missing = *count;
        for (kind, left) in free.iter_mut().filter(|(kind, _)| serves(**kind, *name)) {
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
