//! Nodes and their GRES as lines of slurm.conf and gres.conf.

use std::collections::BTreeSet;
use std::ops::Range;

use schedcheck_models::{Cluster, Name, NameMap, NameSet, NodeGroup};

use super::Outset;
use crate::dialect::Dialect;
use crate::names::{Names, node_list};
use crate::spelling;
use schedcheck_sandbox::namespaces::RUN;

/// Each node is a daemon of about 2 MB, and a step scans all their threads.
const MOST_NODES: usize = 1024;
const MOST_CPUS: u64 = 65_533;
const MOST_GPUS: u64 = 1024;
const MOST_WEIGHT: u32 = u32::MAX - 2;
const FIRST_PORT: usize = 7000;

/// What must outlast a change of the nodes.
#[derive(Default, Clone)]
pub struct Registry {
    ports: NameMap<usize>,
    /// Slurm drops a saved job that asks for a GRES which is no longer declared.
    gres_names: BTreeSet<&'static str>,
    /// The nodes that registered by themselves, and that slurm.conf does not declare.
    pub dynamic: NameSet,
    pub outset: Outset,
}

impl Registry {
    pub fn new(cluster: &Cluster) -> Registry {
        Registry { outset: Outset::of(cluster), ..Registry::default() }
    }

    pub fn has_node(&self, node: Name) -> bool {
        self.ports.contains_key(&node)
    }

    pub fn port(&mut self, node: Name) -> usize {
        let next = FIRST_PORT + self.ports.len();
        *self.ports.entry(node).or_insert(next)
    }
}

#[derive(Default)]
pub struct Declared {
    pub slurm_conf: String,
    pub gres_conf: String,
    pub devices: u64,
}

pub fn declare(
    cluster: &Cluster,
    names: &Names,
    registry: &mut Registry,
    dialect: &Dialect,
) -> Result<Declared, String> {
    let count = cluster.node_names().count();
    if !(1..=MOST_NODES).contains(&count) {
        return Err(format!("the Slurm target runs from 1 to {MOST_NODES} nodes, not {count}"));
    }
    let mut seen = NameSet::default();
    if let Some(twice) = cluster.node_names().find(|&node| !seen.insert(node)) {
        return Err(format!("the node `{twice}` is declared twice"));
    }

    let mut declared = Declared::default();
    let kinds = cluster.nodes.iter().flat_map(|group| group.gres.keys());
    registry.gres_names.extend(kinds.map(|&kind| names.gres_parts(kind).0.as_str()));
    if !registry.gres_names.is_empty() {
        declared.slurm_conf =
            format!("GresTypes={}\n", Vec::from_iter(registry.gres_names.clone()).join(","));
    }
    for group in cluster.nodes.iter().filter(|group| !group.names.is_empty()) {
        let line = node_line(group, names, registry)?;
        if !registry.dynamic.contains(&group.names[0]) {
            declared.slurm_conf += &line;
        }
        declare_gres(group, names, dialect, &mut declared)?;
    }
    Ok(declared)
}

/// The words of a node's line that its daemon also reports.
pub fn hardware(group: &NodeGroup) -> String {
    let NodeGroup { cpus, sockets, threads, .. } = *group;
    format!(
        "CPUs={cpus} Sockets={sockets} CoresPerSocket={} ThreadsPerCore={threads} RealMemory={}",
        cores_per_socket(group),
        spelling::mebibytes(group.memory),
    )
}

fn cores_per_socket(group: &NodeGroup) -> u64 {
    group.cpus / (u64::from(group.sockets) * u64::from(group.threads)).max(1)
}

fn node_line(group: &NodeGroup, names: &Names, registry: &mut Registry) -> Result<String, String> {
    let NodeGroup { cpus, specialized, sockets, threads, weight, .. } = *group;
    if cpus > MOST_CPUS || specialized >= cpus {
        return Err(format!(
            "a node of Slurm has at most {MOST_CPUS} CPUs, and at least one that is not specialized"
        ));
    } else if !cpus.is_multiple_of(u64::from(sockets) * u64::from(threads))
        || !specialized.is_multiple_of(threads.into())
    {
        return Err("a node of Slurm has equal sockets of whole cores, and specializes whole cores".into());
    } else if weight > MOST_WEIGHT {
        return Err(format!("a node of Slurm has a weight of at most {MOST_WEIGHT}"));
    }
    spelling::whole_mebibytes(group.memory, "a node")?;
    let ports: Vec<_> = group.names.iter().map(|&node| registry.port(node).to_string()).collect();
    // Without multiple-slurmd, nodes may not share a host name, and each must be given its address.
    let mut line = format!(
        "NodeName={} NodeAddr={} Port=[{}] {}",
        node_list(&group.names)?,
        vec!["127.0.0.1"; ports.len()].join(","),
        ports.join(","),
        hardware(group),
    );
    if !group.features.is_empty() {
        line += &format!(" Features={}", names.list(&group.features));
    }
    if weight != 1 {
        line += &format!(" Weight={weight}");
    }
    if specialized > 0 {
        line += &format!(" CpuSpecList={}-{}", cpus - specialized, cpus - 1);
    }
    if !group.gres.is_empty() {
        line += &format!(" Gres={}", spelling::gres(&group.gres, names));
    }
    Ok(line + "\n")
}

/// Slurm ignores a GPU that has no device file. Any other GRES is only a count.
fn declare_gres(
    group: &NodeGroup,
    names: &Names,
    dialect: &Dialect,
    declared: &mut Declared,
) -> Result<(), String> {
    let mut gpus = 0_u64;
    for (&kind, &count) in &group.gres {
        let (name, model) = names.gres_parts(kind);
        if model.is_some() && group.gres.keys().any(|&other| names.gres_parts(other) == (name, None)) {
            return Err(format!("a node of Slurm cannot have `{kind}` beside the same GRES without a type"));
        } else if model.is_some() && !dialect.shares_show_types {
            return Err(format!(
                "Slurm {} does not show which type of a GRES a job was given",
                dialect.name()
            ));
        }
        let model = model.map(|model| format!(" Type={model}")).unwrap_or_default();
        let amounts = if name.as_str() == "gpu" && count > 0 {
            let first = gpus;
            gpus = gpus.saturating_add(count);
            devices(group, first..gpus)?
        } else {
            vec![format!("Count={count}{}", dialect.count_only)]
        };
        for amount in amounts {
            declared.gres_conf += &format!("NodeName={} Name={name}{model} {amount}\n", group.names);
        }
    }
    declared.devices = declared.devices.max(gpus);
    if gpus > MOST_GPUS { Err(format!("a node of Slurm has at most {MOST_GPUS} GPUs")) } else { Ok(()) }
}

/// These GPUs of the group, with one entry for each run of them on a socket.
fn devices(group: &NodeGroup, gpus: Range<u64>) -> Result<Vec<String>, String> {
    let files = |first: u64, end: u64| format!("File={RUN}/devices/gpu[{first}-{}]", end - 1);
    if group.gpu_sockets.is_empty() {
        return Ok(vec![files(gpus.start, gpus.end)]);
    }
    let sockets = group.gpu_sockets.get(gpus.start as usize..gpus.end as usize);
    let sockets = sockets.filter(|own| own.iter().all(|&socket| socket < group.sockets));
    let sockets = sockets.ok_or("`gpu_sockets` must give each GPU one of the node's sockets")?;
    let (cores, mut end) = (cores_per_socket(group), gpus.start);
    let entry = |run: &[u32]| {
        let (first, core) = (end, u64::from(run[0]) * cores);
        end += run.len() as u64;
        format!("{} Cores={core}-{}", files(first, end), core + cores - 1)
    };
    Ok(sockets.chunk_by(u32::eq).map(entry).collect())
}
