//! Makes the cluster of the nodes that are kept, and gives them names that are no host's.

use std::collections::HashMap;

use schedcheck_models::{Feature, Hostlist, Name, NodeGroup, Partition, Request, SiteModel};
use schedcheck_models::{NodeOrigin, SiteReport};

use super::gres;
use super::limits::MAX_NUMBERED;
use super::nodes::Inventory;
use super::notes::{NOT_MODELLED, Notes};
use super::partitions::Members;
use super::shape::Shape;
use super::switches::Tree;
use super::thinning::Kept;
use super::traits::Traits;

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

/// Fills in the site's nodes, switches and partitions, and reports on them.
pub fn lay_out(
    site: &mut SiteModel,
    inventory: &Inventory,
    members: Vec<Members>,
    tree: &Tree,
    Kept { nodes: kept, kinds }: Kept,
    notes: &mut Notes,
) -> SiteReport {
    let names = renamed(inventory, &kept);
    notes.overridden(
        "NodeName",
        "nodes get new names that sort as the site's do; report.json has the line of each",
    );
    let list =
        |nodes: &[usize]| nodes.iter().filter_map(|node| names.get(node).copied()).collect::<Hostlist>();

    let sort_of = |node: usize| (inventory.nodes[node].shape, inventory.line_of(node).traits);
    let group = |nodes: &[usize]| {
        let (shape, traits) = sort_of(nodes[0]);
        let Shape { cpus, specialized, sockets, threads, memory, gres, gpu_sockets } =
            inventory.shapes[shape].clone();
        let Traits { features, weight } = inventory.traits[traits].clone();
        let (names, gres, features) = (list(nodes), gres::counts(&gres), Vec::from_iter(features));
        let mut group = NodeGroup {
            names,
            cpus,
            memory,
            gres,
            specialized,
            sockets,
            threads,
            gpu_sockets,
            features,
            weight,
        };
        if (sockets, threads) != (1, 1) && cpus.max(gres::gpus(&group.gres)) > MAX_NUMBERED {
            let why =
                format!("has more than {MAX_NUMBERED} CPUs or GPUs, and gets one socket without threads");
            notes.overridden("a node", &why);
            group = NodeGroup { sockets: 1, threads: 1, gpu_sockets: Vec::new(), ..group };
        }
        // Every job takes a little memory, which must not keep it off a site that counts none.
        if site.unused.contains(&Feature::Memory) {
            group.memory.0 = group.memory.0.max(Request::DEFAULT_MEMORY.0 * cpus);
        }
        group
    };
    let nodes = &inventory.nodes;
    site.cluster.nodes = kept.chunk_by(|&a, &b| sort_of(a) == sort_of(b)).map(group).collect();
    site.cluster.switches = tree.over(kept.iter().map(|node| (*node, names[node])));
    for (own, most) in members.iter().filter_map(|own| Some((own, own.max_nodes?))) {
        if most < own.nodes.as_deref().map_or(kept.len(), |nodes| list(nodes).len()) as u64 {
            notes.left_out("partition MaxNodes", NOT_MODELLED);
        }
    }
    let partition =
        |members: Members| Partition { nodes: members.nodes.as_deref().map(list), ..members.partition };
    site.cluster.partitions = members.into_iter().map(partition).collect();

    let origin = |kept: &[usize]| NodeOrigin {
        nodes: list(kept).to_string(),
        place: inventory.line_of(kept[0]).place.to_string(),
    };
    SiteReport {
        nodes: nodes.len(),
        kept_nodes: kept.len(),
        kinds,
        partitions: site.cluster.partitions.len(),
        origins: kept.chunk_by(|&a, &b| nodes[a].line == nodes[b].line).map(origin).collect(),
        ..SiteReport::default()
    }
}
