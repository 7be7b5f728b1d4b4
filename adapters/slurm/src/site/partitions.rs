//! `PartitionName` lines as partitions with their nodes.

use std::collections::HashSet;
use std::rc::Rc;

use schedcheck_models::{Partition, PartitionState, Seconds};

use super::accounts::Gate;
use super::conf::{Conf, Record};
use super::memory_rules::MemoryRules;
use super::node_sets::NodeSets;
use super::nodes::Inventory;
use super::notes::{NOT_MODELLED, Notes};
use super::place::{Result, SiteError};
use super::preemption::Mode;
use super::setting::{Setting, Settings};

const MOST_TIER: u64 = 65_533;

/// A partition whose nodes are still numbers in the inventory, with what depends on the cluster's settings.
pub struct Members {
    pub partition: Partition,
    /// In declared order. None: all.
    pub nodes: Option<Vec<usize>>,
    pub preempt_mode: Option<Mode>,
    pub memory: MemoryRules,
    pub billing: Option<Setting>,
    pub gate: Gate,
    pub max_nodes: Option<u64>,
    /// The older key `Priority` is both, and outranks the keys for each.
    pub tier_is_factor: bool,
    /// The site's own name, which must reach no output.
    pub own_name: Rc<str>,
}

/// The default partition comes first.
pub fn read(conf: &mut Conf, inventory: &Inventory, notes: &mut Notes) -> Result<Vec<Members>> {
    let sets = NodeSets::read(conf, inventory, notes)?;
    let (mut all, mut names, mut default) = (Vec::new(), HashSet::new(), None);
    for (index, Record { head, mut settings }) in std::mem::take(&mut conf.partitions).into_iter().enumerate()
    {
        if !names.insert(head.value.clone()) {
            return Err(head.error("repeats the name of an earlier one"));
        }
        let name = conf.name_or(&head.value, "partition", index, notes);
        let list = settings.take("Nodes").map(|list| sets.expand(&list, conf, notes));
        let nodes = list.transpose()?.unwrap_or(Some(Vec::new()));
        let is_empty = nodes.as_ref().is_some_and(Vec::is_empty);
        if settings.take_flag("Default")? {
            default = (!is_empty).then_some(all.len());
        }
        let tier_is_factor = settings.0.contains_key("Priority");
        let max_nodes = settings.take_number("MaxNodes", u64::MAX)?;
        let partition = Partition { name, ..rules(&mut settings, notes)? };
        let preempt_mode = settings.take("PreemptMode").map(|mode| Mode::read(&mode, notes)).transpose()?;
        let (memory, billing) = (MemoryRules::read(&mut settings)?, settings.take("TRESBillingWeights"));
        if is_empty {
            notes.left_out(&format!("partition {name}"), "has no nodes");
            continue;
        }
        let (gate, own_name) = (Gate::read(&mut settings), head.value);
        all.push(Members {
            partition,
            nodes,
            preempt_mode,
            memory,
            billing,
            gate,
            max_nodes,
            tier_is_factor,
            own_name,
        });
        settings.0.retain(|key, setting| !(key.starts_with("Allow") && setting.is("all")));
        notes.leave_out(settings, "partition ");
    }
    match default {
        _ if all.is_empty() => return Err(SiteError("no partition has a node".into())),
        Some(default) => all[..=default].rotate_right(1),
        None => notes.overridden(
            "partition Default",
            "is set on no partition that has nodes, so the first partition is the default",
        ),
    }
    Ok(all)
}

fn rules(settings: &mut Settings, notes: &mut Notes) -> Result<Partition> {
    let tier =
        settings.take_either("Priority", "PriorityTier").map_or(Ok(1), |tier| tier.number(u64::MAX))?;
    if tier > MOST_TIER {
        notes.overridden("partition PriorityTier", "is above 65533, and is played as that");
    }
    let max_time = settings.take("MaxTime").map(|time| time.minutes()).transpose()?;
    let max_time = max_time.filter(|&time| time != Seconds::UNLIMITED);
    let state = match settings.take("State") {
        Some(state) if state.begins_with("down") => PartitionState::Down,
        Some(state) if state.begins_with("drain") => PartitionState::Drain,
        Some(state) if state.begins_with("inactive") => {
            notes.overridden("partition State=INACTIVE", "is played as DOWN, which accepts jobs");
            PartitionState::Down
        }
        Some(state) if !state.begins_with("up") => {
            return Err(state.error("must be UP, DOWN, DRAIN or INACTIVE"));
        }
        _ => PartitionState::Up,
    };
    let (tier, exclusive) = (tier.min(MOST_TIER) as u16, is_exclusive(settings, notes)?);
    let grace_time = settings.take_number("GraceTime", u64::MAX)?.filter(|&time| time > 0).map(Seconds);
    Ok(Partition { tier, max_time, exclusive, state, grace_time, ..Partition::default() })
}

/// `Exclusive` overrides both of the older settings.
fn is_exclusive(settings: &mut Settings, notes: &mut Notes) -> Result<bool> {
    let topology = settings.take("ExclusiveTopo");
    let by_topology = topology.map_or(Ok(false), |topology| topology.yes_or_no())?;
    if by_topology {
        notes.left_out("partition ExclusiveTopo", NOT_MODELLED);
    }
    let mut exclusive = by_topology;
    if let Some(sharing) = settings.take_either("OverSubscribe", "Shared") {
        exclusive = sharing.is("exclusive");
        if ["yes", "force"].iter().any(|word| sharing.is(word) || sharing.begins_with(&format!("{word}:"))) {
            notes.left_out("partition OverSubscribe", NOT_MODELLED);
        } else if !exclusive && !sharing.is("no") {
            return Err(sharing.error("must be NO, EXCLUSIVE, YES or FORCE"));
        }
    }
    let Some(unit) = settings.take("Exclusive") else { return Ok(exclusive || by_topology) };
    if unit.is("user") || unit.is("topo") {
        notes.left_out("partition Exclusive for a user or a topology", NOT_MODELLED);
    }
    match &*unit.value.to_ascii_lowercase() {
        "no" | "none" => Ok(false),
        "node" | "topo" => Ok(true),
        "user" => Ok(exclusive),
        _ => Err(unit.error("must be NO, NODE, USER or TOPO")),
    }
}
