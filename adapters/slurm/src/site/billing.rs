//! A partition's `TRESBillingWeights`.

use std::collections::{BTreeMap, BTreeSet};

use schedcheck_models::{Cluster, Measure};

use super::conf::Conf;
use super::gres;
use super::nodes::Inventory;
use super::notes::Notes;
use super::partitions::Members;
use super::place::Result;
use super::setting::Setting;

/// Each is 1,024 times the one before it.
const UNITS: [&str; 6] = ["", "k", "m", "g", "t", "p"];
const MEBI: i32 = 2;
const GIBI: i32 = 3;
const OTHER_KINDS: [&str; 7] = ["bb", "billing", "energy", "fs", "ic", "pages", "vmem"];
const FORM: &str = "must be a list such as CPU=1.0,Mem=0.25G,GRES/gpu=2, with no weight below 0";

/// The number, and the place of its unit in `UNITS`.
fn weight(text: &str) -> Option<(f64, i32)> {
    let number = text.trim_end_matches(|char: char| char.is_ascii_alphabetic());
    // Slurm looks at one letter only, so `GB` is `G`.
    let unit = text.get(number.len()..=number.len()).unwrap_or_default();
    let power = UNITS.iter().position(|own| own.eq_ignore_ascii_case(unit))?;
    Some((number.parse().ok().filter(|number| (0.0..=f64::from(u32::MAX)).contains(number))?, power as i32))
}

/// The GRES and licenses that a job of the site can be given. A GRES is there with its type and without.
fn countable(inventory: &Inventory, cluster: &Cluster) -> BTreeSet<Measure> {
    let shapes = BTreeSet::from_iter(inventory.nodes.iter().map(|node| node.shape));
    let all = shapes.iter().map(|&shape| &inventory.shapes[shape].gres);
    let kinds = all.flat_map(|own| own.keys().flat_map(|&(name, model)| [name, gres::spelled(name, model)]));
    kinds.map(Measure::Gres).chain(cluster.licenses.keys().copied().map(Measure::License)).collect()
}

fn weights(
    list: &Setting,
    countable: &BTreeSet<Measure>,
    conf: &Conf,
    notes: &mut Notes,
) -> Result<BTreeMap<Measure, f64>> {
    let mut weights = BTreeMap::new();
    for (item, place) in list.items().zip(1..) {
        let wrong = |cause: &str| list.error(format_args!("{cause}: number {place} of the list"));
        let (tres, value) = item.split_once('=').ok_or_else(|| wrong(FORM))?;
        let (number, power) = weight(value.trim()).ok_or_else(|| wrong(FORM))?;
        let (kind, name) = tres.trim().split_once('/').unwrap_or((tres.trim(), ""));
        let measure = match (&*kind.to_ascii_lowercase(), name) {
            ("cpu", "") => Some(Measure::Cpus),
            ("node", "") => Some(Measure::Nodes),
            ("mem", "") => Some(Measure::Memory),
            ("gres", name) if !name.is_empty() => {
                let mut word = |text| gres::word(text, conf, notes);
                let (name, model) =
                    name.split_once(':').map_or((name, None), |(name, model)| (name, Some(model)));
                let kind = gres::spelled(word(name), model.map(word));
                Some(Measure::Gres(kind)).filter(|measure| countable.contains(measure))
            }
            ("license", name) if !name.is_empty() => {
                conf.public(name).map(Measure::License).filter(|measure| countable.contains(measure))
            }
            (kind, _) if OTHER_KINDS.contains(&kind) => None,
            _ => return Err(wrong("has a resource that Slurm lacks")),
        };
        // Slurm counts memory in mebibytes, and takes a smaller unit for that.
        let power = if measure == Some(Measure::Memory) { power.max(MEBI) - GIBI } else { power };
        match measure {
            Some(measure) => drop(weights.insert(measure, number / 1024_f64.powi(power))),
            None => notes
                .left_out("some of partition TRESBillingWeights", "weigh what no job of the run is given"),
        }
    }
    // With no weight at all, each CPU would cost one.
    weights.extend(weights.is_empty().then_some((Measure::Cpus, 0.0)));
    Ok(weights)
}

/// The cluster has its licenses already.
pub fn apply(
    conf: &Conf,
    inventory: &Inventory,
    members: &mut [Members],
    cluster: &Cluster,
    notes: &mut Notes,
) -> Result<()> {
    let countable = countable(inventory, cluster);
    let flags = conf.settings.0.get("PriorityFlags");
    let takes_most = flags.is_some_and(|flags| flags.value.to_ascii_uppercase().contains("MAX_TRES"));
    for Members { partition, billing, .. } in members {
        let Some(list) = billing else { continue };
        partition.billing = weights(list, &countable, conf, notes)?;
        if takes_most {
            notes.overridden(
                "PriorityFlags=MAX_TRES",
                "a job's billing is the sum of its parts, not the largest",
            );
        }
    }
    Ok(())
}
