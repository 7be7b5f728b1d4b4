//! topology.conf: the cluster's switches, or some for a plugin that needs them. Any set of nodes may serve a job, unless
//! the cluster sets `BlockSizes`.

use schedcheck_models::{Cluster, Hostlist, Name, NameSet};

use super::parameters::Parameters;
use crate::names::Names;

/// The leaf and the root that a cluster need not declare. No alias is spelled so.
const LAST_LEAF: &str = "x_rest";
const ROOT: &str = "x_root";

/// Slurm takes no node that is gone, and no switch with nothing below it.
fn tree(cluster: &Cluster, names: &Names) -> String {
    let mut unplaced: NameSet = cluster.node_names().collect();
    let (mut text, mut tops) = (String::new(), Vec::<Name>::new());
    for switch in &cluster.switches {
        let nodes: Hostlist = switch.nodes.iter().copied().filter(|node| unplaced.remove(node)).collect();
        let below: Vec<Name> = tops.extract_if(.., |top| switch.switches.contains(top)).collect();
        let members = match (nodes.is_empty(), below.is_empty()) {
            (true, true) => continue,
            (true, false) => format!("Switches={}", names.list(&below)),
            (false, _) => format!("Nodes={nodes}"),
        };
        text += &format!("SwitchName={} {members}\n", names.word(switch.name));
        tops.push(switch.name);
    }
    let mut tops: Vec<&str> = tops.into_iter().map(|top| names.word(top).as_str()).collect();
    if !unplaced.is_empty() {
        let rest: Hostlist = cluster.node_names().filter(|node| unplaced.contains(node)).collect();
        text += &format!("SwitchName={LAST_LEAF} Nodes={rest}\n");
        tops.push(LAST_LEAF);
    }
    if tops.len() > 1 {
        text += &format!("SwitchName={ROOT} Switches={}\n", tops.join(","));
    }
    text
}

pub fn file(cluster: &Cluster, parameters: &Parameters, names: &Names) -> Option<String> {
    if !cluster.switches.is_empty() {
        return Some(tree(cluster, names));
    }
    let nodes: Vec<Name> = cluster.node_names().collect();
    let lines = |key: &str, size: usize| -> String {
        let line = |(number, own): (usize, &[Name])| {
            format!("{key}=part{number} Nodes={}\n", Hostlist::from_iter(own.iter().copied()))
        };
        nodes.chunks(size.max(1)).enumerate().map(line).collect()
    };
    match parameters.value("TopologyPlugin")? {
        "topology/tree" => Some(format!(
            "{}SwitchName=top Switches=part[0-{}]\n",
            lines("SwitchName", 2),
            nodes.len().saturating_sub(1) / 2
        )),
        "topology/block" => {
            let sizes = parameters.value("BlockSizes").map_or(nodes.len().to_string(), String::from);
            let least = sizes.split(',').next().and_then(|size| size.parse().ok()).unwrap_or(1);
            Some(format!("{}BlockSizes={sizes}\n", lines("BlockName", least)))
        }
        _ => None,
    }
}
