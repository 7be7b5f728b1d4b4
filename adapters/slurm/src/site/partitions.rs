//! `PartitionName` and `NodeSet` lines as partitions with their nodes.

use std::collections::{HashMap, HashSet};

use schedcheck_models::{Partition, PartitionState, Seconds};

use super::nodes::{Inventory, about_name};
use super::notes::{NOT_MODELLED, Notes};
use super::records::{Conf, Record, Settings};
use super::syntax::Setting;
use super::{Result, SiteError};

const MOST_TIER: u64 = 65_533;

/// A partition whose nodes are still numbers in the inventory.
pub struct Members {
    pub partition: Partition,
    /// In declared order. None: all.
    pub nodes: Option<Vec<usize>>,
    pub preempt_mode: Option<Setting>,
}

/// None stands for all nodes.
type NodeSets = HashMap<String, Option<Vec<usize>>>;

fn listed(
    list: &Setting,
    sets: &NodeSets,
    inventory: &Inventory,
    conf: &mut Conf,
) -> Result<Option<Vec<usize>>> {
    let mut nodes = Vec::new();
    for (index, &name) in list.hostlist()?.iter().enumerate() {
        match (inventory.number_of(name), sets.get(name.as_str())) {
            (Some(node), _) => nodes.push(node),
            (None, Some(Some(set))) => {
                conf.spend(set.len(), &list.place)?;
                nodes.extend(set);
            }
            (None, Some(None)) => return Ok(None),
            (None, None) if name.as_str().eq_ignore_ascii_case("all") => return Ok(None),
            (None, None) => return Err(about_name(list, index, "no NodeName or NodeSet line declares")),
        }
    }
    nodes.sort_unstable();
    nodes.dedup();
    Ok(Some(nodes))
}

fn node_sets(conf: &mut Conf, inventory: &Inventory, notes: &mut Notes) -> Result<NodeSets> {
    let mut with_feature: HashMap<&str, Vec<usize>> = HashMap::new();
    for (number, line) in inventory.lines.iter().enumerate() {
        for feature in line.features.iter().flat_map(Setting::items) {
            with_feature.entry(feature).or_default().push(number);
        }
    }
    let mut sets = NodeSets::new();
    for Record { head, mut settings } in std::mem::take(&mut conf.node_sets) {
        let list = settings.take("Nodes").map(|list| listed(&list, &sets, inventory, conf));
        let mut nodes = list.transpose()?.unwrap_or(Some(Vec::new()));
        if let Some((nodes, feature)) = nodes.as_mut().zip(settings.take("Features")) {
            if feature.value.contains(['&', '|', '[', '(', '*', ',']) {
                return Err(feature.error("of a node set must be one feature; list the set's Nodes instead"));
            }
            for &line in with_feature.get(&*feature.value).into_iter().flatten() {
                conf.spend(inventory.lines[line].nodes.len(), &feature.place)?;
                nodes.extend(inventory.lines[line].nodes.clone());
            }
        }
        if sets.insert(head.value.to_string(), nodes).is_some() {
            return Err(head.error("repeats the name of an earlier one"));
        }
        notes.leave_out(settings, "node set ");
    }
    Ok(sets)
}

/// The default partition comes first.
pub fn read(conf: &mut Conf, inventory: &Inventory, notes: &mut Notes) -> Result<Vec<Members>> {
    let sets = node_sets(conf, inventory, notes)?;
    let (mut all, mut names, mut default) = (Vec::new(), HashSet::new(), None);
    for (index, Record { head, mut settings }) in std::mem::take(&mut conf.partitions).into_iter().enumerate()
    {
        if !names.insert(head.value.clone()) {
            return Err(head.error("repeats the name of an earlier one"));
        }
        let name = conf.name_or(&head.value, "partition", index, notes);
        let list = settings.take("Nodes").map(|list| listed(&list, &sets, inventory, conf));
        let nodes = list.transpose()?.unwrap_or(Some(Vec::new()));
        if nodes.as_ref().is_some_and(Vec::is_empty) {
            notes.left_out(&format!("partition {name}"), "has no nodes");
            continue;
        }
        if settings.take_flag("Default")? {
            default = Some(all.len());
        }
        let partition = Partition { name, ..rules(&mut settings, notes)? };
        all.push(Members { partition, nodes, preempt_mode: settings.take("PreemptMode") });
        notes.leave_out(settings, "partition ");
    }
    match default {
        _ if all.is_empty() => return Err(SiteError("no partition has a node".into())),
        Some(default) => all[..=default].rotate_right(1),
        None => {
            notes.overridden("partition Default", "is set nowhere, so the first partition is the default")
        }
    }
    Ok(all)
}

fn rules(settings: &mut Settings, notes: &mut Notes) -> Result<Partition> {
    // Before 16.05, Priority was both the tier and a factor of each job's priority.
    let old = settings.take_number("Priority", MOST_TIER)?;
    old.iter().for_each(|_| notes.left_out("partition Priority as a factor of priority", NOT_MODELLED));
    let tier = settings.take_number("PriorityTier", MOST_TIER)?.or(old).unwrap_or(1) as u16;
    let max_time = settings.take("MaxTime").map(|time| time.minutes()).transpose()?;
    let sharing = settings.take("OverSubscribe").filter(|sharing| !sharing.is("no"));
    let exclusive = sharing.as_ref().is_some_and(|sharing| sharing.is("exclusive"));
    if sharing.is_some() && !exclusive {
        notes.left_out("partition OverSubscribe", NOT_MODELLED);
    }
    let state = match settings.take("State") {
        Some(state) if state.is("down") => PartitionState::Down,
        Some(state) if state.is("drain") => PartitionState::Drain,
        Some(state) if state.is("inactive") => {
            notes.overridden("partition State=INACTIVE", "is played as DOWN, which accepts jobs");
            PartitionState::Down
        }
        Some(state) if !state.is("up") => return Err(state.error("must be UP, DOWN, DRAIN or INACTIVE")),
        _ => PartitionState::Up,
    };
    let max_time = max_time.filter(|&time| time != Seconds::UNLIMITED && time != Seconds::ZERO);
    Ok(Partition { tier, max_time, exclusive, state, ..Partition::default() })
}
