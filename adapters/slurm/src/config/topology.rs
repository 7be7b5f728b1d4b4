//! topology.conf for the plugins that need one. Every node is next to every other, so any set of them may serve a job.

use schedcheck_models::{Cluster, Hostlist};

use super::parameters::Parameters;

pub fn file(cluster: &Cluster, parameters: &Parameters) -> Option<String> {
    let nodes = || cluster.node_names().collect::<Hostlist>();
    match parameters.value("TopologyPlugin")? {
        "topology/tree" => Some(format!("SwitchName=all Nodes={}\n", nodes())),
        "topology/block" => Some(format!("BlockName=all Nodes={}\nBlockSizes={}\n", nodes(), nodes().len())),
        _ => None,
    }
}
