//! Which partitions and reservations each node is in, and which partitions share nodes.
//!
//! A node may be in thousands, so its list is made anew only once in a moment, and no table holds pairs.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::World;
use super::node::Memberships;
use schedcheck_models::{Hostlist, Name, NameMap, NameSet};

/// A partition or a reservation, with the nodes that it had and those that it has.
pub(super) type Regrouping = (Name, Hostlist, Hostlist);

/// Leaving or joining a group. Neighbours are mostly alike, and then share one chain of edits.
struct Edit {
    earlier: Option<usize>,
    group: Name,
    joins: bool,
}

fn apply(edits: &[Edit], last: usize, list: &mut Vec<Name>) {
    let chain = || std::iter::successors(Some(&edits[last]), |edit| edit.earlier.map(|place| &edits[place]));
    let mut edited = NameSet::default();
    let joined: Vec<Name> =
        chain().filter(|edit| edited.insert(edit.group) && edit.joins).map(|edit| edit.group).collect();
    list.retain(|group| !edited.contains(group));
    list.extend(joined);
    list.sort();
}

/// Nodes in the same partitions are of one kind. This has the kinds in each partition, in rising order.
#[derive(Default)]
pub(super) struct Overlaps(NameMap<Vec<usize>>);

impl Overlaps {
    pub fn share_a_node(&self, a: Name, b: Name) -> bool {
        let Some((a, b)) = self.0.get(&a).zip(self.0.get(&b)) else { return false };
        let (few, many) = if a.len() < b.len() { (a, b) } else { (b, a) };
        few.iter().any(|kind| many.binary_search(kind).is_ok())
    }
}

impl World {
    /// `kind` picks the list of partitions or that of reservations.
    pub(super) fn change_members(
        &mut self,
        kind: fn(&mut Memberships) -> &mut Vec<Name>,
        changes: &[Regrouping],
    ) {
        let (mut edits, mut latest, mut moved) = (Vec::<Edit>::new(), NameMap::default(), Vec::new());
        for &(group, ref old, ref new) in changes {
            let leaving = old.iter().map(|&name| (name, false));
            for (name, joins) in leaving.chain(new.iter().map(|&name| (name, true))) {
                let earlier = latest.get(&name).copied();
                if edits
                    .last()
                    .is_none_or(|last| (last.earlier, last.group, last.joins) != (earlier, group, joins))
                {
                    edits.push(Edit { earlier, group, joins });
                }
                if latest.insert(name, edits.len() - 1).is_none() {
                    moved.push(name);
                }
            }
        }
        let mut last: Option<(Rc<Memberships>, usize, Rc<Memberships>)> = None;
        for name in &moved {
            let Some(node) = self.nodes.get_mut(name) else { continue };
            let edit = latest[name];
            last = last.filter(|(from, by, _)| *by == edit && *from == node.memberships);
            let (_, _, changed) = last.get_or_insert_with(|| {
                let mut changed = Memberships::clone(&node.memberships);
                apply(&edits, edit, kind(&mut changed));
                (node.memberships.clone(), edit, Rc::new(changed))
            });
            node.memberships = changed.clone();
        }
        self.recount_rooms(moved.into_iter());
    }

    pub(super) fn find_overlapping_partitions(&mut self) {
        let kinds: BTreeSet<_> = self.nodes.values().map(|node| &node.memberships.partitions).collect();
        self.overlaps.0.clear();
        for (kind, partitions) in kinds.into_iter().enumerate() {
            partitions.iter().for_each(|&name| self.overlaps.0.entry(name).or_default().push(kind));
        }
    }
}
