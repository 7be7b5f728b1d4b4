//! A node's GRES: slurm.conf says how many it has, and gres.conf may say of which types.

use std::collections::{BTreeMap, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};

use schedcheck_models::{Counts, Name};

use super::nodes::Inventory;
use super::notes::{NOT_MODELLED, Notes};
use super::records::{Conf, Record};
use super::syntax::{Setting, scaled_count};
use super::{MAX_GRES_OF_NODE, Result};

/// Counts by name and type.
pub type Gres = BTreeMap<(Name, Option<Name>), u64>;

pub fn counts(gres: &Gres) -> Counts {
    let spell =
        |name: Name, model: Option<Name>| model.map_or(name, |model| Name::new(&format!("{name}:{model}")));
    gres.iter().map(|(&(name, model), &count)| (spell(name, model), count)).collect()
}

/// Slurm ignores the letter case of both, and the types of GPU slices hold dots, as in `1g.5gb`.
fn word(text: &str, conf: &Conf, notes: &mut Notes) -> Name {
    let lower = text.to_ascii_lowercase();
    let is_slice = lower.contains("g.") && lower.ends_with("gb");
    let plain = if is_slice { lower.replace('.', "_") } else { lower };
    conf.public(&plain).or((plain == "gpu").then(|| Name::new("gpu"))).unwrap_or_else(|| {
        // The same word must get the same stand-in in both files.
        let mut hasher = DefaultHasher::new();
        plain.hash(&mut hasher);
        let stand_in = format!("gres.{}", hasher.finish() % 10_000);
        notes.overridden(&stand_in, "stands for a name that is a host's too, or is no plain word");
        Name::new(&stand_in)
    })
}

fn is_share_of_gpu(name: &str) -> bool {
    name.eq_ignore_ascii_case("mps") || name.eq_ignore_ascii_case("shard")
}

fn add(gres: &mut Gres, kind: (Name, Option<Name>), count: u64, setting: &Setting) -> Result<()> {
    if count > 0 {
        let total = gres.entry(kind).or_default();
        *total = total.saturating_add(count);
    }
    let cause = || setting.error(format_args!("gives a node more than {MAX_GRES_OF_NODE} kinds of GRES"));
    if gres.len() > MAX_GRES_OF_NODE { Err(cause()) } else { Ok(()) }
}

/// Reads `name[:type][:no_consume][:count],...`.
pub fn declared(list: &Setting, conf: &Conf, notes: &mut Notes) -> Result<Gres> {
    let mut gres = Gres::new();
    for item in list.items().filter(|item| !item.eq_ignore_ascii_case("(null)")) {
        let mut parts: Vec<&str> = item.split(':').take(5).collect();
        let count = parts[1..].last().and_then(|last| scaled_count(last));
        parts.truncate(parts.len() - usize::from(count.is_some()));
        if parts.iter().any(|part| part.eq_ignore_ascii_case("no_consume")) {
            notes.left_out("GRES with no_consume", NOT_MODELLED);
        } else if is_share_of_gpu(parts[0]) {
            notes.left_out("GRES mps and shard", NOT_MODELLED);
        } else if parts.len() > 2 || parts.contains(&"") {
            return Err(list.error("must be a list such as gpu:2 or gpu:a100:4,nic:1"));
        } else {
            let kind = (word(parts[0], conf, notes), parts.get(1).map(|model| word(model, conf, notes)));
            add(&mut gres, kind, count.unwrap_or(1), list)?;
        }
    }
    if gres.keys().any(|&(name, model)| model.is_some() && gres.contains_key(&(name, None))) {
        return Err(list.error("has one GRES both with and without a type, which Slurm refuses"));
    }
    Ok(gres)
}

/// How many devices one line of gres.conf describes. The paths are only counted.
fn devices(record: &mut Record) -> Result<u64> {
    let (files, several) = (record.settings.take("File"), record.settings.take("MultipleFiles"));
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
    conf.settings.take("GresTypes");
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
        let (shape, described) = (inventory.nodes[node].shape, of_node.get(&node).unwrap_or(&of_all));
        inventory.nodes[node].shape = *typed.entry((shape, described)).or_insert_with(|| {
            let mut shape = inventory.shapes[shape].clone();
            shape.gres = with_types(&shape.gres, described, notes);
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
