//! Chooses the nodes to keep.

use std::collections::HashMap;
use std::hash::Hash;
use std::num::NonZeroUsize;
use std::str::FromStr;

use super::nodes::Inventory;
use super::notes::Notes;
use super::partitions::Members;
use super::switches::Tree;

const USUAL_OF_KIND: usize = 4;
const USUAL_NODES: usize = 128;

/// How many nodes of each kind are kept. A kind is the nodes with one shape, features, weight and partitions.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum Scale {
    /// Four, or as many fewer as bring the cluster down to 128 nodes, but at least one. Of more than 128
    /// kinds, some of those that differ only in features or weight are left out.
    #[default]
    Small,
    AtMost(NonZeroUsize),
    /// One in so many of each kind, rounded, but at least one.
    OneIn(NonZeroUsize),
    All,
}

impl FromStr for Scale {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let all = text.eq_ignore_ascii_case("all").then_some(Scale::All);
        all.or(text.parse().ok().map(Scale::AtMost)).ok_or("write a number from 1 up, or all")
    }
}

pub struct Kept {
    /// In declared order.
    pub nodes: Vec<usize>,
    /// Of the whole site.
    pub kinds: usize,
}

/// The items by their keys. Groups are in the order of their first items.
fn grouped<K: Hash + Eq>(
    items: impl IntoIterator<Item = usize>,
    key: impl Fn(usize) -> K,
) -> Vec<Vec<usize>> {
    let (mut groups, mut numbers) = (Vec::<Vec<usize>>::new(), HashMap::new());
    for item in items {
        let number = *numbers.entry(key(item)).or_insert(groups.len());
        groups.resize_with(groups.len().max(number + 1), Vec::new);
        groups[number].push(item);
    }
    groups
}

/// The nodes of one shape and the same partitions.
fn families(inventory: &Inventory, members: &[Members]) -> Vec<Vec<usize>> {
    let mut partitions = vec![Vec::new(); inventory.nodes.len()];
    for (number, members) in members.iter().enumerate() {
        members.nodes.iter().flatten().for_each(|&node| partitions[node].push(number as u32));
    }
    grouped(0..inventory.nodes.len(), |node| (inventory.nodes[node].shape, &partitions[node]))
}

/// Those to keep first come first: two under each of two leaves, so that a job can both share a switch and span two.
/// Leaves are taken from both ends, which are likely to be far apart in the tree.
fn by_worth(kind: Vec<usize>, tree: &Tree) -> Vec<usize> {
    let leaves = grouped(kind, |node| tree.leaf_of(node));
    let mut ranked = Vec::new();
    for (number, nodes) in leaves.iter().enumerate() {
        let from_end = number.min(leaves.len() - 1 - number);
        ranked.extend(
            nodes.iter().enumerate().map(|(place, &node)| ((place / 2, from_end, place, number), node)),
        );
    }
    ranked.sort_unstable();
    ranked.into_iter().map(|(_, node)| node).collect()
}

pub fn thin(
    inventory: &Inventory,
    members: &[Members],
    tree: &Tree,
    scale: Scale,
    notes: &mut Notes,
) -> Kept {
    let kinds_of = |family| grouped(family, |node| inventory.line_of(node).traits);
    let mut families = Vec::from_iter(families(inventory, members).into_iter().map(kinds_of));
    let kinds = families.iter().map(Vec::len).sum();
    // The most that each of some lists may keep.
    let fitting = |most: usize, lengths: Vec<usize>| {
        let fits =
            |&each: &usize| lengths.iter().map(|&length| length.min(each)).sum::<usize>() <= USUAL_NODES;
        (1..=most).rfind(fits).unwrap_or(1)
    };
    let of_kind = match scale {
        Scale::Small => fitting(USUAL_OF_KIND, families.iter().flatten().map(Vec::len).collect()),
        Scale::AtMost(of_kind) => of_kind.get(),
        Scale::OneIn(_) | Scale::All => usize::MAX,
    };
    if scale == Scale::Small {
        let of_family = fitting(USUAL_NODES, families.iter().map(Vec::len).collect());
        for family in families.iter_mut().filter(|family| family.len() > of_family) {
            family.truncate(of_family);
            let why = "make too many kinds of node; --site-nodes 1 keeps each kind";
            notes.left_out("some combinations of node Features and Weight", why);
        }
    }
    let first = |kind: Vec<usize>| {
        let count = match scale {
            Scale::OneIn(many) => ((kind.len() + many.get() / 2) / many.get()).max(1),
            _ => of_kind,
        };
        by_worth(kind, tree).into_iter().take(count)
    };
    let mut nodes = Vec::from_iter(families.into_iter().flatten().flat_map(first));
    nodes.sort_unstable();
    Kept { nodes, kinds }
}
