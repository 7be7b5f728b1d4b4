//! An index of a long queue, so that backfill need not look at each job after each event.
//!
//! Jobs of one lane differ only in their limits. If one of them cannot start, no longer one can.

use std::collections::BTreeMap;

use schedcheck_models::{Seconds, Terms};

use super::queue_key::QueueKey;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Lane {
    pub nodes: u32,
    /// The partition, the CPUs and memory of each node, and whether it is exclusive. Absent for the jobs that
    /// ask for more than that, which are all looked at.
    pub shape: Option<(usize, u64, u64, bool)>,
}

impl Lane {
    pub fn of(terms: &Terms, partition: usize, has_other_needs: bool) -> Lane {
        let Terms { nodes, block, each, licenses, exclusive, nodelist, exclude, min_limit, .. } = terms;
        let is_plain = block.is_none()
            && each.gres.is_empty()
            && licenses.is_empty()
            && nodelist.is_empty()
            && exclude.is_empty()
            && min_limit.is_none()
            && terms.reservation.is_none()
            && terms.partitions.len() == 1
            && terms.shape.is_none()
            && terms.several_qos.is_empty()
            && !has_other_needs;
        Lane { nodes: *nodes, shape: is_plain.then_some((partition, each.cpus, each.memory.0, *exclusive)) }
    }
}

/// A treap in the order of the queue, in which each branch knows its shortest limit.
#[derive(Debug, Default)]
struct Tree(Option<Box<Branch>>);

#[derive(Debug)]
struct Branch {
    key: QueueKey,
    limit: Seconds,
    shortest: Seconds,
    before: Tree,
    after: Tree,
}

impl Branch {
    /// Scatters the ids, which keeps the tree shallow.
    fn weight(&self) -> u64 {
        let mixed = (self.key.job as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        (mixed ^ mixed >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9)
    }

    fn into_tree(mut self: Box<Self>) -> Tree {
        let below = self.before.0.iter().chain(&self.after.0).map(|branch| branch.shortest);
        self.shortest = below.fold(self.limit, Seconds::min);
        Tree(Some(self))
    }
}

impl Tree {
    /// The trees before and after `key`, without the key itself.
    fn split(self, key: QueueKey) -> (Tree, Tree) {
        let Some(mut top) = self.0 else { return Default::default() };
        let other;
        if top.key == key {
            (top.before, top.after)
        } else if top.key < key {
            (top.after, other) = std::mem::take(&mut top.after).split(key);
            (top.into_tree(), other)
        } else {
            (other, top.before) = std::mem::take(&mut top.before).split(key);
            (other, top.into_tree())
        }
    }

    fn join(self, later: Tree) -> Tree {
        match (self.0, later.0) {
            (None, only) | (only, None) => Tree(only),
            (Some(mut top), Some(later)) if top.weight() > later.weight() => {
                top.after = std::mem::take(&mut top.after).join(Tree(Some(later)));
                top.into_tree()
            }
            (earlier, Some(mut top)) => {
                top.before = Tree(earlier).join(std::mem::take(&mut top.before));
                top.into_tree()
            }
        }
    }

    fn first(&self, behind: Option<QueueKey>, longest: Seconds) -> Option<QueueKey> {
        let top = self.0.as_ref().filter(|top| top.shortest <= longest)?;
        let own = || top.before.first(behind, longest).or((top.limit <= longest).then_some(top.key));
        (Some(top.key) > behind).then(own).flatten().or_else(|| top.after.first(behind, longest))
    }
}

#[derive(Debug, Default)]
pub struct Lanes {
    trees: BTreeMap<Lane, Tree>,
    /// How many jobs have ever been added.
    pub arrivals: u64,
}

impl Lanes {
    /// Adds a job with its limit, or takes one out.
    pub fn set(&mut self, lane: Lane, key: QueueKey, limit: Option<Seconds>) {
        let (before, after) = self.trees.remove(&lane).unwrap_or_default().split(key);
        let leaf = |limit| Branch { key, limit, shortest: limit, before: Tree(None), after: Tree(None) };
        let tree = before.join(Tree(limit.map(leaf).map(Box::new))).join(after);
        if tree.0.is_some() {
            self.trees.insert(lane, tree);
        }
        self.arrivals += u64::from(limit.is_some());
    }

    pub fn up_to(&self, nodes: usize) -> impl Iterator<Item = Lane> {
        self.trees.keys().copied().take_while(move |lane| lane.nodes as usize <= nodes)
    }

    /// The lane's first job behind a key whose limit is at most `longest`.
    pub fn first(&self, lane: Lane, behind: Option<QueueKey>, longest: Seconds) -> Option<QueueKey> {
        self.trees.get(&lane)?.first(behind, longest)
    }
}
