//! `TopologyPlugin`, and the switches of topology.conf as a tree.

use schedcheck_models::{Hostlist, Name, NameMap, Select, Switch};

use super::conf::{Conf, Record};
use super::limits::MAX_SWITCH_LEVELS;
use super::nodes::Inventory;
use super::notes::{NOT_MODELLED, Notes};
use super::place::Result;
use super::release;
use super::setting::{Setting, Settings};

const FLAT: [&str; 3] = ["none", "default", "flat"];

/// Switches are numbered as they are declared. A site without a tree has none.
#[derive(Default)]
pub struct Tree {
    /// By node.
    leaves: Vec<Option<usize>>,
    parents: Vec<Option<usize>>,
    /// Each comes after those below it.
    upwards: Vec<usize>,
}

fn has_name(plugin: &Setting, name: &str) -> bool {
    plugin.value.rsplit('/').next().is_some_and(|own| own.eq_ignore_ascii_case(name))
}

pub fn is_tree(settings: &Settings) -> bool {
    settings.0.get("TopologyPlugin").is_some_and(|plugin| has_name(plugin, "tree"))
}

pub fn read(conf: &mut Conf, inventory: &Inventory, select: Select, notes: &mut Notes) -> Result<Tree> {
    match conf.settings.take("TopologyPlugin") {
        Some(plugin) if has_name(&plugin, "tree") => {
            notes.plugin(&plugin, "topology");
            if select == Select::WholeNode && !release::TREE_WITH_LINEAR.contains(&notes.release) {
                notes.refused("topology/tree with select/linear", &plugin.place);
            }
            if !conf.switches.is_empty() {
                return tree(std::mem::take(&mut conf.switches), inventory, notes);
            }
            notes.left_out(plugin.key, "needs switches, and no topology.conf beside slurm.conf has one");
        }
        Some(plugin) if !FLAT.iter().any(|name| has_name(&plugin, name)) => {
            notes.left_out("TopologyPlugin other than topology/tree", NOT_MODELLED)
        }
        _ => {}
    }
    Ok(Tree::default())
}

fn tree(records: Vec<Record>, inventory: &Inventory, notes: &mut Notes) -> Result<Tree> {
    let mut numbers = NameMap::default();
    for (number, Record { head, .. }) in records.iter().enumerate() {
        if numbers.insert(Name::new(&head.value), number).is_some() {
            return Err(head.error("repeats the name of an earlier one"));
        }
    }
    let (mut leaves, mut parents) = (vec![None; inventory.nodes.len()], vec![None; records.len()]);
    let mut lines = Vec::new();
    for (number, Record { head, mut settings }) in records.into_iter().enumerate() {
        let mut children = Vec::new();
        match (settings.take("Nodes"), settings.take("Switches")) {
            (Some(_), Some(_)) => return Err(head.error("may have Nodes or Switches, but not both")),
            (Some(list), None) => {
                for &name in list.hostlist()?.iter() {
                    match inventory.number_of(name) {
                        Some(node) => hang(&mut leaves[node], number, "a node under several switches", notes),
                        None => notes.left_out("nodes that only topology.conf has", "Slurm ignores them too"),
                    }
                }
            }
            (None, Some(list)) => {
                for (name, place) in list.hostlist()?.iter().zip(1..) {
                    let cause = "has a switch that no SwitchName line declares";
                    let child = numbers.get(name);
                    let child = *child
                        .ok_or_else(|| list.error(format_args!("{cause}: number {place} of the list")))?;
                    hang(&mut parents[child], number, "a switch under several switches", notes);
                    children.push(child);
                }
            }
            (None, None) => notes.left_out("a switch of topology.conf", "has no Nodes and no Switches"),
        }
        notes.leave_out(settings, "topology.conf ");
        lines.push((head, children));
    }
    let tree = Tree { leaves, parents, upwards: upwards(&lines)? };
    tree.note_what_is_joined(notes);
    Ok(tree)
}

/// A fat tree has several ways up, of which the first stays.
fn hang(above: &mut Option<usize>, switch: usize, what: &str, notes: &mut Notes) {
    if *above.get_or_insert(switch) != switch {
        notes.overridden(what, "is only under the first of them");
    }
}

/// `lines` has each switch's head and children.
fn upwards(lines: &[(Setting, Vec<usize>)]) -> Result<Vec<usize>> {
    let (mut order, mut is_placed) = (Vec::new(), vec![false; lines.len()]);
    for _ in 0..MAX_SWITCH_LEVELS {
        let is_next = |&own: &usize| !is_placed[own] && lines[own].1.iter().all(|&child| is_placed[child]);
        for switch in Vec::from_iter((0..lines.len()).filter(is_next)) {
            is_placed[switch] = true;
            order.push(switch);
        }
    }
    let cause = format!("is above a cycle of switches, or above more than {MAX_SWITCH_LEVELS} levels");
    is_placed
        .iter()
        .position(|is_placed| !is_placed)
        .map_or(Ok(order), |switch| Err(lines[switch].0.error(cause)))
}

impl Tree {
    pub fn leaf_of(&self, node: usize) -> Option<usize> {
        self.leaves.get(node).copied().flatten()
    }

    /// A cluster's switches have one root over all nodes, which those of a site need not have.
    fn note_what_is_joined(&self, notes: &mut Notes) {
        if self.leaves.contains(&None) {
            notes.overridden(
                "nodes under no switch",
                "share one more leaf, and may share a job with any node",
            );
        }
        let root = |&leaf: &usize| std::iter::successors(Some(leaf), |&own| self.parents[own]).last();
        let mut roots = self.leaves.iter().flatten().map(root);
        if roots.next().is_some_and(|first| roots.any(|other| other != first)) {
            notes.overridden("switches without a common root", "get one, so a job may span them");
        }
    }

    /// The switches that are above a kept node, under names that are no host's.
    pub fn over(&self, kept: impl Iterator<Item = (usize, Name)>) -> Vec<Switch> {
        let mut below = vec![(Vec::new(), Vec::new()); self.parents.len()];
        for (leaf, name) in kept.filter_map(|(node, name)| Some((self.leaf_of(node)?, name))) {
            below[leaf].0.push(name);
        }
        let mut all = Vec::new();
        for &switch in &self.upwards {
            let (nodes, switches) = std::mem::take(&mut below[switch]);
            if !nodes.is_empty() || !switches.is_empty() {
                let name = Name::new(&format!("s{}", all.len() + 1));
                self.parents[switch].into_iter().for_each(|parent| below[parent].1.push(name));
                all.push(Switch { name, nodes: Hostlist::from_iter(nodes), switches });
            }
        }
        all
    }
}
