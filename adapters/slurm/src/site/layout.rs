//! Chooses the nodes to keep, and gives them names that are no host's.

use std::collections::HashMap;
use std::num::NonZeroUsize;
use std::str::FromStr;

use schedcheck_models::{Feature, Hostlist, Name, NodeGroup, Partition, Request, SiteModel};
use schedcheck_models::{NodeOrigin, SiteReport};

use super::gres;
use super::nodes::{Inventory, Node};
use super::notes::Notes;
use super::partitions::Members;

const USUAL_OF_KIND: usize = 4;
const USUAL_NODES: usize = 128;

/// How many nodes of each kind are kept. A kind is the nodes that have one shape and the same partitions.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum Scale {
    /// Four, or as many fewer as bring the cluster down to 128 nodes, but at least one.
    #[default]
    Small,
    AtMost(NonZeroUsize),
    All,
}

impl FromStr for Scale {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let all = text.eq_ignore_ascii_case("all").then_some(Scale::All);
        all.or(text.parse().ok().map(Scale::AtMost)).ok_or("write a number from 1 up, or all")
    }
}

/// For each node, how many of its kind are declared before it.
fn places_in_kind(inventory: &Inventory, members: &[Members]) -> Vec<usize> {
    let mut partitions = vec![Vec::new(); inventory.nodes.len()];
    for (number, members) in members.iter().enumerate() {
        members.nodes.iter().flatten().for_each(|&node| partitions[node].push(number as u32));
    }
    let mut seen = HashMap::new();
    let place = |(node, partitions): (&Node, Vec<u32>)| {
        *seen.entry((node.shape, partitions)).and_modify(|place| *place += 1).or_insert(0)
    };
    inventory.nodes.iter().zip(partitions).map(place).collect()
}

/// Compares runs of digits by their value, as Slurm does when it sorts nodes.
fn natural_key(name: Name) -> Vec<u8> {
    let runs = name.as_str().as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    let mut key = Vec::new();
    for run in runs {
        let zeros = run.iter().take_while(|&&byte| byte == b'0').count();
        if run[0].is_ascii_digit() {
            key.extend([b'0', (run.len() - zeros) as u8]);
        }
        key.extend(&run[zeros..]);
    }
    key
}

/// New names that sort as the site's do, because Slurm orders nodes by name.
fn renamed(inventory: &Inventory, kept: &[usize]) -> HashMap<usize, Name> {
    let mut sorted = kept.to_vec();
    sorted.sort_by_cached_key(|&node| natural_key(inventory.nodes[node].name));
    let width = kept.len().to_string().len();
    sorted.into_iter().zip(1..).map(|(node, rank)| (node, Name::new(&format!("n{rank:0width$}")))).collect()
}

/// Fills in the site's nodes and partitions, and reports on them.
pub fn lay_out(
    site: &mut SiteModel,
    inventory: &Inventory,
    members: Vec<Members>,
    scale: Scale,
    notes: &mut Notes,
) -> SiteReport {
    let places = places_in_kind(inventory, &members);
    let count = |of_kind: usize| places.iter().filter(|&&place| place < of_kind).count();
    let of_kind = match scale {
        Scale::Small => (1..=USUAL_OF_KIND).rfind(|&of_kind| count(of_kind) <= USUAL_NODES).unwrap_or(1),
        Scale::AtMost(of_kind) => of_kind.get(),
        Scale::All => usize::MAX,
    };
    let kept: Vec<usize> = (0..places.len()).filter(|&node| places[node] < of_kind).collect();
    let names = renamed(inventory, &kept);
    notes.overridden(
        "NodeName",
        "nodes get new names that sort as the site's do; report.json has the line of each",
    );
    let list =
        |nodes: &[usize]| nodes.iter().filter_map(|node| names.get(node).copied()).collect::<Hostlist>();

    let group = |nodes: &[usize]| {
        let shape = &inventory.shapes[inventory.nodes[nodes[0]].shape];
        let (cpus, specialized, gres) = (shape.cpus, shape.specialized, gres::counts(&shape.gres));
        let mut group =
            NodeGroup { cpus, specialized, memory: shape.memory, gres, ..NodeGroup::new(list(nodes)) };
        // Every job takes a little memory, which must not keep it off a site that counts none.
        if site.unused.contains(&Feature::Memory) {
            group.memory.0 = group.memory.0.max(Request::DEFAULT_MEMORY.0 * cpus);
        }
        group
    };
    let nodes = &inventory.nodes;
    site.cluster.nodes = kept.chunk_by(|&a, &b| nodes[a].shape == nodes[b].shape).map(group).collect();
    let partition =
        |members: Members| Partition { nodes: members.nodes.as_deref().map(list), ..members.partition };
    site.cluster.partitions = members.into_iter().map(partition).collect();

    let origin = |kept: &[usize]| NodeOrigin {
        nodes: list(kept).to_string(),
        place: inventory.lines[nodes[kept[0]].line].place.to_string(),
    };
    SiteReport {
        nodes: nodes.len(),
        kept_nodes: kept.len(),
        kinds: count(1),
        partitions: site.cluster.partitions.len(),
        origins: kept.chunk_by(|&a, &b| nodes[a].line == nodes[b].line).map(origin).collect(),
        ..SiteReport::default()
    }
}
