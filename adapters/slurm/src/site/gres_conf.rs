//! The types and sockets that gres.conf gives to the GRES of slurm.conf.

use std::collections::HashMap;

use super::conf::{Conf, Record};
use super::gpu_sockets::{self, Devices};
use super::gres::{Gres, add, is_share_of_gpu, scaled_count, word};
use super::nodes::Inventory;
use super::notes::{NOT_MODELLED, Notes};
use super::place::Result;
use super::setting::Setting;

/// How many devices one line of gres.conf describes. The paths are only counted.
fn devices(record: &mut Record) -> Result<u64> {
    let (files, several) =
        (record.settings.take_either("File", "Files"), record.settings.take("MultipleFiles"));
    match (record.settings.take("Count"), files.filter(|_| several.is_none())) {
        (Some(count), _) => {
            scaled_count(&count.value).ok_or_else(|| count.error("must be a number such as 4 or 8G"))
        }
        (None, Some(files)) => {
            let is_syntax = |char: char| char.is_ascii_alphanumeric() || "[],-".contains(char);
            Ok(files.names_in(&files.value.replace(|char| !is_syntax(char), "_"))?.len() as u64)
        }
        (None, None) => Ok(1),
    }
}

/// One line, and the nodes that it names, if any.
fn read(mut record: Record, conf: &Conf, notes: &mut Notes) -> Result<(Devices, Option<Setting>)> {
    let count = devices(&mut record)?;
    let Record { head, mut settings } = record;
    let count = if is_share_of_gpu(&head.value) { 0 } else { count };
    let model = settings.take("Type").map(|model| word(&model.value, conf, notes));
    let kind = (word(&head.value, conf, notes), model);
    let cores =
        settings.take_either("Cores", "CPUs").map(|list| list.ranges()).transpose()?.unwrap_or_default();
    if !cores.is_empty() && !head.is("gpu") {
        notes.left_out("gres.conf Cores of what is no GPU", NOT_MODELLED);
    }
    let nodes = settings.take("NodeName");
    notes.leave_out(settings, "gres.conf ");
    Ok((Devices { head, kind, count, cores }, nodes))
}

pub fn describe(conf: &mut Conf, inventory: &mut Inventory, notes: &mut Notes) -> Result<()> {
    let (mut lines, mut of_all, mut of_node) = (Vec::new(), Vec::new(), HashMap::<usize, Vec<usize>>::new());
    for (number, record) in std::mem::take(&mut conf.gres).into_iter().enumerate() {
        let (devices, nodes) = read(record, conf, notes)?;
        lines.push(devices);
        match nodes {
            None => of_all.push(number),
            // One gres.conf may serve several clusters, so a node that is not there is no error.
            Some(list) => {
                for node in list.hostlist()?.iter().filter_map(|&name| inventory.number_of(name)) {
                    of_node.entry(node).or_default().push(number);
                }
            }
        }
    }
    let mut described = HashMap::new();
    for node in 0..inventory.nodes.len() {
        let (processors, own) = (inventory.line_of(node).processors, of_node.get(&node));
        let alike = (inventory.nodes[node].shape, processors.cores_of_socket, own);
        if let Some(&shape) = described.get(&alike) {
            inventory.nodes[node].shape = shape;
            continue;
        }
        // A line without NodeName holds for every node, beside the node's own lines.
        let own =
            Vec::from_iter(of_all.iter().chain(own.into_iter().flatten()).map(|&number| &lines[number]));
        let mut counts = Gres::new();
        for devices in &own {
            conf.spend(1 + devices.cores.len(), &devices.head.place)?;
            add(&mut counts, devices.kind, devices.count, &devices.head)?;
        }
        let mut shape = inventory.shapes[alike.0].clone();
        shape.gres = with_types(&shape.gres, &counts, notes);
        shape.gpu_sockets = gpu_sockets::of(&shape.gres, &own, processors, notes);
        conf.spend(shape.gpu_sockets.len(), &inventory.line_of(node).place)?;
        inventory.nodes[node].shape = *described.entry(alike).or_insert(inventory.number_of_shape(shape));
    }
    Ok(())
}

fn with_types(declared: &Gres, described: &Gres, notes: &mut Notes) -> Gres {
    let mut gres = Gres::new();
    for (&(name, model), &count) in declared {
        let serving =
            described.iter().filter(|&(kind, _)| kind.0 == name && (model.is_none() || kind.1 == model));
        let total = serving.clone().fold(0, |total: u64, (_, &count)| total.saturating_add(count));
        if model.is_none() && total == count && serving.clone().all(|(kind, _)| kind.1.is_some()) {
            notes.overridden(
                "node Gres",
                "has its types from gres.conf; Slurm 22.05 drops those that slurm.conf lacks",
            );
            gres.extend(serving);
            continue;
        } else if total != 0 && total != count {
            notes.overridden("gres.conf Count", "differs from the count in slurm.conf, which is used");
        }
        gres.insert((name, model), count);
    }
    gres
}
