//! The types that gres.conf gives to the GRES of slurm.conf.

use std::collections::{BTreeMap, HashMap};

use super::conf::{Conf, Record};
use super::gres::{Gres, add, is_share_of_gpu, scaled_count, word};
use super::nodes::Inventory;
use super::notes::Notes;
use super::place::Result;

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

pub fn add_types(conf: &mut Conf, inventory: &mut Inventory, notes: &mut Notes) -> Result<()> {
    let (mut of_all, mut of_node) = (Gres::new(), HashMap::<usize, Gres>::new());
    for mut record in std::mem::take(&mut conf.gres) {
        let count = devices(&mut record)?;
        let Record { head, mut settings } = record;
        let count = if is_share_of_gpu(&head.value) { 0 } else { count };
        let model = settings.take("Type").map(|model| word(&model.value, conf, notes));
        let kind = (word(&head.value, conf, notes), model);
        match settings.take("NodeName") {
            None => add(&mut of_all, kind, count, &head)?,
            // One gres.conf may serve several clusters, so a node that is not there is no error.
            Some(list) => {
                for node in list.hostlist()?.iter().filter_map(|&name| inventory.number_of(name)) {
                    add(of_node.entry(node).or_default(), kind, count, &head)?;
                }
            }
        }
        notes.leave_out(settings, "gres.conf ");
    }
    let mut typed = BTreeMap::new();
    for node in 0..inventory.nodes.len() {
        let (shape, described) = (inventory.nodes[node].shape, of_node.get(&node));
        inventory.nodes[node].shape = *typed.entry((shape, described)).or_insert_with(|| {
            // A line without NodeName holds for every node, beside the node's own lines.
            let mut both = of_all.clone();
            for (&kind, &count) in described.into_iter().flatten() {
                both.insert(kind, count.saturating_add(of_all.get(&kind).copied().unwrap_or(0)));
            }
            let mut shape = inventory.shapes[shape].clone();
            shape.gres = with_types(&shape.gres, &both, notes);
            inventory.number_of_shape(shape)
        });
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
