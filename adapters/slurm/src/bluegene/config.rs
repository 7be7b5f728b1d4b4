//! A Blue Gene as Slurm's configuration. An error is a cluster that the emulation cannot be.

use std::collections::BTreeMap;
use std::ops::Range;

use schedcheck_models::{BlueGene, Cluster, Connection, Layout, Model, Name, NameSet, Seconds, Site};

use super::{FRONT_END, coordinates, is_ambiguous, spell};
use crate::names::node_list;

const CNODES: u32 = BlueGene::MIDPLANE_CNODES;
/// The most midplanes in a row for which Slurm has a table of shapes.
const LONGEST_RING: u8 = 8;

pub struct Files {
    /// The lines of slurm.conf that declare the front end and the midplanes.
    pub nodes: String,
    pub bluegene_conf: String,
}

pub fn files(model: Model, cluster: &Cluster) -> Result<Files, String> {
    let Some(machine) = cluster.bluegene.as_deref().filter(|machine| machine.model == model) else {
        let model = model.word().to_uppercase();
        return Err(format!("this Slurm emulates a Blue Gene/{model}, and runs no other cluster"));
    };
    if machine.boot.max(machine.term) > Seconds::ZERO {
        return Err("the emulation takes no `boot` or `term`: its blocks boot at once".into());
    } else if let Some(key) = cluster.slurm.keys().find(|key| key.to_lowercase().starts_with("selecttype")) {
        return Err(format!("a Blue Gene has its own select plugin, and takes no `{key}`"));
    }
    let midplanes: Vec<Name> = cluster.node_names().collect();
    check_midplanes(model, &midplanes)?;
    let mut nodes =
        format!("TopologyPlugin=topology/none\nFrontendName={FRONT_END} FrontendAddr=127.0.0.1\n");
    for group in cluster.nodes.iter().filter(|group| !group.names.is_empty()) {
        let (names, cpus) = (node_list(&group.names)?, group.cpus);
        nodes += &format!("NodeName={names} NodeHostname=localhost NodeAddr=127.0.0.1 CPUs={cpus}\n");
    }

    let mut bluegene_conf = format!(
        "MloaderImage=none\nMidplaneNodeCnt={CNODES}\nNodeCardNodeCnt={}\nIONodesPerMP={}\nLayoutMode={}\n",
        BlueGene::NODE_CARD_CNODES,
        machine.io_nodes(),
        machine.layout,
    );
    bluegene_conf += match model {
        Model::P => "CnloadImage=none\nIoloadImage=none\n",
        Model::Q if machine.sub_blocks => "AllowSubBlockAllocations=Yes\n",
        Model::Q => "AllowSubBlockAllocations=No\n",
    };
    if !machine.deny_passthrough.is_empty() {
        let axes: Vec<_> = machine.deny_passthrough.iter().map(|axis| axis.word().to_uppercase()).collect();
        bluegene_conf += &format!("DenyPassthrough={}\n", axes.join(","));
    }
    if machine.layout != Layout::Dynamic {
        let lists =
            cluster.partitions.iter().map(|partition| partition.nodes.as_deref().unwrap_or(&midplanes));
        let offered: NameSet = lists.flatten().copied().collect();
        if let Some(outside) = midplanes.iter().find(|midplane| !offered.contains(midplane)) {
            return Err(format!("Slurm makes no listed block on `{outside}`, which is in no partition"));
        }
        bluegene_conf += &block_lines(machine, midplanes.len())?;
    }
    Ok(Files { nodes, bluegene_conf })
}

fn check_midplanes(model: Model, midplanes: &[Name]) -> Result<(), String> {
    let prefix = |name: &Name| name.as_str().get(..name.as_str().len().checked_sub(model.axes().len())?);
    let is_word = |text: &&str| !text.is_empty() && text.chars().all(|c| c.is_ascii_lowercase());
    let first = midplanes.first().and_then(prefix).filter(is_word);
    if first.is_none() || midplanes.iter().any(|name| prefix(name) != first) {
        return Err("Slurm needs the same lower-case letters before each midplane's coordinates".into());
    }
    let points = || midplanes.iter().filter_map(|&name| model.coordinates(name));
    if points().flatten().any(|at| at >= LONGEST_RING) {
        return Err(format!("Slurm has at most {LONGEST_RING} midplanes in a row"));
    } else if model == Model::P && points().any(|point| point[0] > 0) {
        return Err("Slurm wires X on a P with split cables, which are not judged".into());
    }
    Ok(())
}

fn block_lines(machine: &BlueGene, midplanes: usize) -> Result<String, String> {
    let mut lines = String::new();
    let mut small = BTreeMap::<Name, Vec<Range<u32>>>::new();
    for site in &machine.blocks {
        match (site.part.as_ref().and_then(|part| part.extent(machine)), site.midplanes.first()) {
            (Some(extent), Some(&midplane)) if extent.len() < CNODES as usize => {
                small.entry(midplane).or_default().push(extent)
            }
            _ => lines += &large_line(machine.model, site, midplanes)?,
        }
    }
    for (midplane, mut extents) in small {
        extents.sort_by_key(|extent| extent.len());
        while !extents.is_empty() {
            let counts = take_filling(&mut extents).ok_or_else(|| {
                format!("Slurm needs the small blocks of `{midplane}` to fill it, from the smallest up")
            })?;
            let counts: String =
                counts.iter().map(|(size, count)| format!(" {size}CNBlocks={count}")).collect();
            lines += &format!("MPs={midplane} Type=Small{counts}\n");
        }
    }
    Ok(lines)
}

fn large_line(model: Model, site: &Site, midplanes: usize) -> Result<String, String> {
    // Slurm compares the wiring also where a block is one midplane long, and calls that a torus.
    let wiring = |dimension| match coordinates(model, site, dimension).len() {
        1 if model == Model::Q || site.midplanes.len() == 1 => Connection::Torus,
        _ => Connection::along(&site.connection, dimension),
    };
    let connection: Vec<_> = (0..model.axes().len()).map(wiring).collect();
    let is_mesh = connection.contains(&Connection::Mesh);
    if is_ambiguous(model, site) || is_mesh && site.corner.is_some() {
        Err(format!("Slurm cannot be told from which corner {site} runs"))
    } else if is_mesh && site.midplanes.len() == midplanes {
        Err("Slurm adds no torus of the whole machine beside a mesh of it".into())
    } else {
        Ok(format!("MPs={} Type={}\n", node_list(&site.midplanes)?, spell(model, &connection)))
    }
}

/// Takes out blocks that one line can stand for, and counts them by size. `extents` are sorted by size.
fn take_filling(extents: &mut Vec<Range<u32>>) -> Option<BTreeMap<usize, u32>> {
    let (mut counts, mut next, mut least) = (BTreeMap::new(), 0, 0);
    while next < CNODES {
        let place = extents.iter().position(|extent| extent.start == next && extent.len() >= least)?;
        let extent = extents.remove(place);
        (next, least) = (extent.end, extent.len());
        *counts.entry(least).or_default() += 1;
    }
    Some(counts)
}
