//! Makes up the insides of nodes, and the switches above them.

use crate::generator::cluster::numbered;
use crate::generator::{Choices, Swarm};
use schedcheck_models::{Bytes, Cluster, Feature, Gpus, Name, NodeGroup, Switch};

/// The GRES that a job can name to get one of this kind: the kind itself, and its name without a type.
pub(super) fn spellings(kind: Name) -> [Name; 2] {
    [kind, kind.as_str().split_once(':').map_or(kind, |(untyped, _)| Name::new(untyped))]
}

pub(super) fn is_gpu(kind: Name) -> bool {
    spellings(kind).contains(&Gpus::name())
}

/// How many of this GRES each node of the group has. One without a type counts every type.
pub(super) fn count_of(group: &NodeGroup, wanted: Name) -> u64 {
    group.gres.iter().filter(|(kind, _)| spellings(**kind).contains(&wanted)).map(|(_, count)| count).sum()
}

/// The group has its memory and its GRES, and no specialized cores yet.
pub(in crate::generator) fn equip(choices: &mut Choices, swarm: &Swarm, group: &mut NodeGroup) {
    if swarm.has(Feature::Cores) && choices.percent(90) {
        group.sockets = choices.one_of([1, 2, 2, 2, 2, 3, 4]);
        let least = if swarm.has(Feature::ByCpu) { 2 } else { 1 };
        group.threads = choices.one_of([1, least, least, 2, 2, 2, 4]);
        group.cpus = u64::from(group.sockets * group.threads) * choices.one_of([1, 2, 2, 3, 4]);
    } else if swarm.has(Feature::Tasks) {
        group.cpus = choices.one_of([1, 2, 3, 4, 6, 8, 12]);
    }
    if swarm.has(Feature::Memory) && !swarm.wide && choices.percent(50) {
        group.memory = Bytes::mebibytes(group.cpus * choices.one_of([100, 1024, 2000]));
    }
    if swarm.has(Feature::GpuBinding) && choices.percent(85) {
        let (gpus, sockets) = (count_of(group, Gpus::name()), u64::from(group.sockets));
        let (pattern, only) = (choices.between(0, 5), choices.between(0, sockets - 1));
        let socket = |gpu| match pattern {
            0..=2 => gpu * sockets / gpus,
            3 => gpu % sockets,
            4 => only,
            _ => choices.between(0, sockets - 1),
        };
        group.gpu_sockets = (0..gpus).map(socket).map(|socket| socket as u32).collect();
    }
    if swarm.has(Feature::Constraints) {
        group.features = numbered("f", 4).into_iter().filter(|_| choices.percent(50)).collect();
    }
    if swarm.has(Feature::Weights) {
        group.weight = if swarm.wide && choices.percent(40) {
            choices.near_power([16, 31]) as u32
        } else {
            choices.one_of([1, 1, 2, 10, 10, 100])
        };
    }
}

/// As sites do, to keep the large nodes for the jobs that need them.
pub(in crate::generator) fn weigh_by_size(groups: &mut [NodeGroup]) {
    let mut weights = Vec::from_iter(groups.iter().map(|group| group.weight));
    weights.sort_unstable();
    let mut groups = Vec::from_iter(groups);
    groups.sort_by_key(|group| (count_of(group, Gpus::name()), group.memory, group.cpus));
    groups.into_iter().zip(weights).for_each(|(group, weight)| group.weight = weight);
}

/// Leaves of neighbours or of any nodes, under none, one or two more levels.
pub(in crate::generator) fn add_switches(choices: &mut Choices, cluster: &mut Cluster) {
    let nodes: Vec<Name> = cluster.node_names().collect();
    let (count, is_scattered) = (choices.one_of([1, 2, 2, 3, 3, 4]), choices.percent(40));
    let mut leaves = vec![Vec::new(); count as usize];
    for (place, &node) in nodes.iter().enumerate() {
        let near = place as u64 * count / nodes.len() as u64;
        leaves[if is_scattered { choices.between(0, count - 1) } else { near } as usize].push(node);
    }
    leaves.retain(|leaf| !leaf.is_empty());
    if leaves.len() > 1 && choices.percent(20) {
        leaves.pop();
    }
    let mut tops = numbered("s", leaves.len() as u64);
    for (&name, leaf) in tops.iter().zip(leaves) {
        cluster.switches.push(Switch { name, nodes: leaf.into_iter().collect(), ..Switch::default() });
    }
    for name in numbered("t", choices.between(0, 2)) {
        let switches = if choices.percent(50) { tops.clone() } else { choices.some_of(&tops, 2) };
        tops.retain(|top| !switches.contains(top));
        tops.push(name);
        cluster.switches.push(Switch { name, switches, ..Switch::default() });
    }
}
