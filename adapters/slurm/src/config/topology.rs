//! topology.conf for the plugins that need one. Any set of nodes may serve a job, unless the cluster sets `BlockSizes`.

use schedcheck_models::{Cluster, Hostlist, Name};

use super::parameters::Parameters;

pub fn file(cluster: &Cluster, parameters: &Parameters) -> Option<String> {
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
