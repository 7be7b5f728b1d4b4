//! What nodes and licenses there are, and what is in use.
//!
//! Nodes that no job could tell apart form a pool, and a pool sorts its open nodes by their free CPUs.
//! A search therefore visits pools and the nodes that it takes, never the whole cluster.

pub mod bluegene;
mod counter;
mod cover;
mod layout;
mod licenses;
mod node;
mod placement;
mod pool;
mod sizing;

use std::collections::BTreeMap;

pub use counter::{Complaints, Sign};
pub use cover::{Goal, Offer};
pub use layout::{Ids, Layout, Taken};
pub use licenses::Licenses;
pub use node::{Node, Tenant};
pub use placement::Placement;
use pool::Move;
pub use pool::{NodeTraits, Pool, PoolId, PoolIds, serves, share_of};
use schedcheck_models::{Cluster, Hostlist, Name, Places, Resources, Seconds};
pub use sizing::{Part, Parts, Sizing, Unshown};
use smallvec::SmallVec;

use crate::JobId;
use crate::fault::Planted;

/// A node's place in the declared order.
pub type NodeId = usize;

#[derive(Debug, Default)]
pub struct Nodes {
    nodes: Vec<Node>,
    ids: Places,
    pub pools: Vec<Pool>,
    /// The nodes of each running or completing job, by the time at which it leaves them.
    pub departures: BTreeMap<(Seconds, JobId), Vec<NodeId>>,
    changed: Vec<NodeId>,
}

impl std::ops::Index<NodeId> for Nodes {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id]
    }
}

impl Nodes {
    /// Fails with a name that is declared twice.
    pub fn new(cluster: &Cluster, fault: Planted) -> Result<Nodes, Name> {
        let mut all = Nodes::default();
        for group in &cluster.nodes {
            let pool = all.pool_with(NodeTraits::of(group, fault));
            for &name in group.names.iter() {
                let id = all.nodes.len();
                if all.id(name).is_some() {
                    return Err(name);
                }
                all.ids.set(name, Some(id));
                all.nodes.push(Node { name, pool, changed: true, ..Node::default() });
                all.changed.push(id);
                all.pools[pool].enrol(id, &all.nodes[id], Sign::Add);
            }
        }
        for (switch, leaf) in cluster.switches.iter().zip(1..) {
            all.ids_of(&switch.nodes).into_iter().for_each(|id| all.nodes[id].leaf = leaf);
        }
        Ok(all)
    }

    pub fn all(&self) -> &[Node] {
        &self.nodes
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    #[inline]
    pub fn id(&self, name: Name) -> Option<NodeId> {
        self.ids.get(name)
    }

    /// Skips the names of nodes that are no longer configured.
    pub fn known<'a>(&'a self, names: &'a [Name]) -> impl Iterator<Item = NodeId> + 'a {
        names.iter().filter_map(|name| self.id(*name))
    }

    /// As [`Nodes::known`], in one allocation.
    pub fn ids_of(&self, names: &[Name]) -> Vec<NodeId> {
        let mut ids = Vec::with_capacity(names.len());
        self.known(names).for_each(|id| ids.push(id));
        ids
    }

    /// As [`Nodes::known`], in the declared order and each once.
    #[inline]
    pub fn sorted_ids_of(&self, names: &[Name]) -> Vec<NodeId> {
        if names.is_empty() {
            return Vec::new();
        }
        let mut ids = self.ids_of(names);
        ids.sort_unstable();
        ids.dedup();
        ids
    }

    /// As [`Nodes::sorted_ids_of`], but fails if a name is unknown.
    #[inline]
    pub fn resolve(&self, names: &[Name]) -> Option<Vec<NodeId>> {
        names.iter().all(|name| self.id(*name).is_some()).then(|| self.sorted_ids_of(names))
    }

    pub fn names(&self, ids: impl IntoIterator<Item = NodeId>) -> Hostlist {
        ids.into_iter().map(|id| self.nodes[id].name).collect()
    }

    /// The names of distinct nodes, in the declared order.
    pub fn names_in_order(&self, ids: &[NodeId]) -> Hostlist {
        let words = self.nodes.len().div_ceil(64);
        if words > ids.len() / 4 {
            let mut sorted: SmallVec<[NodeId; 8]> = SmallVec::from_slice(ids);
            sorted.sort_unstable();
            return self.names(sorted.iter().copied());
        }
        // Marking is faster than sorting for all but a few nodes of many.
        let mut marks: SmallVec<[u64; 4]> = SmallVec::from_elem(0, words);
        let marks = &mut marks[..];
        ids.iter().for_each(|id| marks[id / 64] |= 1 << (id % 64));
        let (mut word, mut bits) = (0, marks[0]);
        self.names(ids.iter().map(move |_| {
            while bits == 0 {
                word += 1;
                bits = marks[word];
            }
            let lowest = word * 64 + bits.trailing_zeros() as usize;
            bits &= bits - 1;
            lowest
        }))
    }

    #[inline]
    pub fn capacity(&self, id: NodeId) -> &Resources {
        &self.pools[self.nodes[id].pool].traits.capacity
    }

    /// Every change of a node goes through here, to keep its pool in step.
    pub fn change(&mut self, ids: &[NodeId], mut change: impl FnMut(&mut Node)) {
        let (mut last, mut bits) = (Move::default(), 0);
        for &id in ids {
            let node = &mut self.nodes[id];
            let pool = &self.pools[node.pool];
            let from = pool.offer(node);
            change(node);
            node.vacant_from = node.find_vacancy();
            if !std::mem::replace(&mut node.changed, true) {
                self.changed.push(id);
            }
            let this = Move { pool: node.pool, word: id / 64, from, to: pool.offer(node) };
            if this != last {
                last.apply(bits, &mut self.pools);
                (last, bits) = (this, 0);
            }
            bits |= 1 << (id % 64);
        }
        last.apply(bits, &mut self.pools);
    }

    pub fn changed(&self) -> &[NodeId] {
        &self.changed
    }

    pub fn forget_changes(&mut self) {
        self.changed.iter().for_each(|id| self.nodes[*id].changed = false);
        self.changed.clear();
    }

    pub fn book(
        &mut self,
        ids: &[NodeId],
        tenant: &Tenant,
        counted: &Resources,
        sign: Sign,
        log: &mut Complaints,
    ) {
        self.change(ids, |node| node.book(tenant, counted, sign, log));
    }

    /// Moves nodes to the pools that have their changed traits.
    pub fn regroup(&mut self, ids: impl IntoIterator<Item = NodeId>, change: impl Fn(&mut NodeTraits)) {
        let mut last_move = None;
        for id in ids {
            let from = self.nodes[id].pool;
            let to = match last_move {
                Some((last_from, to)) if last_from == from => to,
                _ => {
                    let mut traits = self.pools[from].traits.clone();
                    change(&mut traits);
                    self.pool_with(traits)
                }
            };
            last_move = Some((from, to));
            self.pools[from].enrol(id, &self.nodes[id], Sign::Remove);
            self.nodes[id].pool = to;
            self.pools[to].enrol(id, &self.nodes[id], Sign::Add);
        }
    }

    fn pool_with(&mut self, traits: NodeTraits) -> PoolId {
        if let Some(id) = self.pools.iter().position(|pool| pool.traits == traits) {
            return id;
        }
        let id = self.pools.iter().position(|pool| pool.members.is_empty()).unwrap_or(self.pools.len());
        if id == self.pools.len() {
            self.pools.push(Pool::default());
        }
        self.pools[id].traits = traits;
        id
    }

    /// A partition's nodes, pool by pool.
    pub fn in_partition(&self, partition: Name) -> impl Iterator<Item = NodeId> + '_ {
        let pools =
            self.pools.iter().filter(move |pool| pool.traits.partitions.binary_search(&partition).is_ok());
        pools.flat_map(|pool| pool.members.iter().copied())
    }
}
