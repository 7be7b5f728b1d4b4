//! What nodes and licenses there are, and what is in use.
//!
//! Nodes that no job could tell apart form a pool, and a pool sorts its open nodes by their free CPUs.
//! A search therefore visits pools and the nodes that it takes, never the whole cluster.

pub mod bluegene;
mod counter;
mod licenses;
mod pool;

use std::collections::BTreeMap;

pub use counter::{Complaints, Sign};
pub use licenses::Licenses;
pub use pool::{Pool, PoolId, Traits, share_of};
use schedcheck_models::{Hostlist, JobState, Name, NameMap, NodeGroup, Resources, Seconds};

use crate::JobId;

/// A node's place in the declared order.
pub type NodeId = usize;

pub struct Placement {
    /// What a job is given on each of its nodes.
    pub nodes: Vec<(NodeId, Resources)>,
    /// On a Blue Gene.
    pub seat: Option<bluegene::Seat>,
}

/// A job on a node: running, suspended or completing.
#[derive(Debug, Clone)]
pub struct Tenant {
    pub job: JobId,
    pub state: JobState,
    /// When it is sure to have given back what it holds.
    pub leaves: Seconds,
    pub holds: Resources,
    /// A completing job that is not in its epilog here waits for its health check.
    pub in_epilog: bool,
}

#[derive(Debug, Default)]
pub struct Node {
    pub name: Name,
    pub pool: PoolId,
    pub down: bool,
    pub drain: bool,
    /// Takes no new job. Selection reads this, and not the flags from which it follows.
    pub unavailable: bool,
    pub used: Resources,
    pub completing: u32,
    pub tenants: Vec<Tenant>,
    changed: bool,
}

impl Node {
    pub fn is_in_service(&self) -> bool {
        !self.unavailable
    }
}

#[derive(Debug, Default)]
pub struct Nodes {
    nodes: Vec<Node>,
    ids: NameMap<NodeId>,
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
    pub fn new(groups: &[NodeGroup]) -> Result<Nodes, Name> {
        let mut all = Nodes::default();
        for group in groups {
            let pool = all.pool_with(Traits { capacity: group.capacity(), ..Traits::default() });
            for &name in group.names.iter() {
                let id = all.nodes.len();
                if all.ids.insert(name, id).is_some() {
                    return Err(name);
                }
                all.nodes.push(Node { name, pool, changed: true, ..Node::default() });
                all.changed.push(id);
                all.pools[pool].members.insert(id);
                all.pools[pool].file(id, &all.nodes[id], Sign::Add);
            }
        }
        Ok(all)
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn id(&self, name: Name) -> Option<NodeId> {
        self.ids.get(&name).copied()
    }

    /// Skips the names of nodes that are no longer configured.
    pub fn known<'a>(&'a self, names: &'a [Name]) -> impl Iterator<Item = NodeId> + 'a {
        names.iter().filter_map(|name| self.id(*name))
    }

    /// As [`Nodes::known`], in one allocation.
    pub fn ids_of(&self, names: &[Name]) -> Vec<NodeId> {
        let mut ids = Vec::with_capacity(names.len());
        ids.extend(self.known(names));
        ids
    }

    /// In the declared order, and each once. Fails if a name is unknown.
    pub fn resolve(&self, names: &[Name]) -> Option<Vec<NodeId>> {
        let mut ids = names.iter().map(|name| self.id(*name)).collect::<Option<Vec<_>>>()?;
        ids.sort_unstable();
        ids.dedup();
        Some(ids)
    }

    pub fn names(&self, ids: impl IntoIterator<Item = NodeId>) -> Hostlist {
        ids.into_iter().map(|id| self.nodes[id].name).collect()
    }

    /// The names of distinct nodes, in the declared order.
    pub fn names_in_order(&self, ids: &[NodeId]) -> Hostlist {
        let mut sorted = ids.to_vec();
        let words = self.nodes.len().div_ceil(64);
        if words > ids.len() / 4 {
            sorted.sort_unstable();
        } else {
            // Marking is faster than sorting for all but a few nodes of many.
            let mut marks = vec![0u64; words];
            sorted.drain(..).for_each(|id| marks[id / 64] |= 1 << (id % 64));
            marks.into_iter().enumerate().for_each(|(word, bits)| sorted.extend(pool::marked(word, bits)));
        }
        self.names(sorted)
    }

    #[inline]
    pub fn capacity(&self, id: NodeId) -> &Resources {
        &self.pools[self.nodes[id].pool].traits.capacity
    }

    /// Every change of a node goes through here, to keep its pool in step.
    pub fn change(&mut self, id: NodeId, change: impl FnOnce(&mut Node)) {
        let node = &mut self.nodes[id];
        self.pools[node.pool].file(id, node, Sign::Remove);
        change(node);
        self.pools[node.pool].file(id, node, Sign::Add);
        if !std::mem::replace(&mut node.changed, true) {
            self.changed.push(id);
        }
    }

    pub fn changed(&self) -> &[NodeId] {
        &self.changed
    }

    pub fn take_changed(&mut self) -> Vec<NodeId> {
        self.changed.iter().for_each(|id| self.nodes[*id].changed = false);
        self.changed.drain(..).collect()
    }

    /// Moves a job onto a node or off it, and adds `counted` to the counters or takes it away.
    pub fn book(
        &mut self,
        id: NodeId,
        tenant: &Tenant,
        counted: &Resources,
        sign: Sign,
        log: &mut Complaints,
    ) {
        self.change(id, |node| {
            match sign {
                Sign::Add => node.tenants.push(tenant.clone()),
                Sign::Remove => node.tenants.retain(|other| other.job != tenant.job),
            }
            if tenant.in_epilog {
                node.completing = if sign == Sign::Add { node.completing + 1 } else { node.completing - 1 };
            }
            let mut count = |counter: &mut u64, amount, what| {
                if !sign.apply(counter, amount) {
                    log.underflow(what, format_args!("node {}", node.name), Some(node.name));
                }
            };
            count(&mut node.used.cpus, counted.cpus, "CPU");
            count(&mut node.used.memory.0, counted.memory.0, "memory");
            if !counted.gres.is_empty() {
                for (kind, amount) in &counted.gres {
                    count(node.used.gres.entry(*kind).or_default(), *amount, "GRES");
                }
                node.used.gres.retain(|_, count| *count > 0);
            }
        });
    }

    /// Moves nodes to the pools that have their changed traits.
    pub fn regroup(&mut self, ids: impl IntoIterator<Item = NodeId>, change: impl Fn(&mut Traits)) {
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
            self.pools[from].members.remove(&id);
            self.pools[from].file(id, &self.nodes[id], Sign::Remove);
            self.nodes[id].pool = to;
            self.pools[to].members.insert(id);
            self.pools[to].file(id, &self.nodes[id], Sign::Add);
        }
    }

    fn pool_with(&mut self, traits: Traits) -> PoolId {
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
        let pools = self.pools.iter().filter(move |pool| pool.traits.partitions.contains(&partition));
        pools.flat_map(|pool| pool.members.iter().copied())
    }
}
