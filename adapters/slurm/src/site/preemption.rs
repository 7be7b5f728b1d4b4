//! `PreemptType`, and the `PreemptMode` of the cluster and of its partitions.

use schedcheck_models::{PreemptBy, PreemptMode, Preemption};

use super::notes::{NOT_MODELLED, Notes};
use super::place::Result;
use super::release;
use super::setting::{Setting, Settings};

/// What becomes of a victim. None: there are no victims.
#[derive(Clone, Copy, PartialEq, Default)]
pub struct Mode(Option<PreemptMode>);

impl Mode {
    pub fn read(setting: &Setting, notes: &mut Notes) -> Result<Mode> {
        let mut modes = Vec::new();
        for word in setting.items() {
            match &*word.to_ascii_lowercase() {
                "off" | "cluster" => modes.push(None),
                "cancel" => modes.push(Some(PreemptMode::Cancel)),
                "requeue" => modes.push(Some(PreemptMode::Requeue)),
                "suspend" | "on" => modes.push(Some(PreemptMode::Suspend)),
                "checkpoint" => {
                    notes.only_in(release::CHECKPOINTS, setting);
                    notes.left_out("PreemptMode=CHECKPOINT", NOT_MODELLED);
                    modes.push(None);
                }
                "priority" => notes.only_in(release::PREEMPT_BY_PRIORITY, setting),
                "gang" | "within" => {}
                _ => return Err(setting.error("must be OFF, CANCEL, REQUEUE or SUSPEND")),
            }
        }
        if modes.len() > 1 {
            return Err(setting.error("may have only one of OFF, CANCEL, REQUEUE and SUSPEND"));
        } else if setting.has("gang") && (setting.has("within") || setting.has("priority")) {
            return Err(setting.error("cannot have GANG together with WITHIN or PRIORITY"));
        }
        Ok(Mode(modes.pop().flatten()))
    }
}

/// `partitions` has each one's tier, and its own mode if it has one.
pub fn read(
    settings: &mut Settings,
    mut partitions: Vec<(u16, Option<Mode>)>,
    notes: &mut Notes,
) -> Result<Option<Preemption>> {
    let (plugin, own) = (settings.take("PreemptType"), settings.take("PreemptMode"));
    let mode = own.as_ref().map(|own| Mode::read(own, notes)).transpose()?.unwrap_or_default();
    let has = |word: &str| own.as_ref().is_some_and(|own| own.has(word));
    let by = match plugin.as_ref().map(|plugin| (plugin, notes.plugin(plugin, "preempt"))) {
        Some((_, name)) if name == "partition_prio" => Some(PreemptBy::Partition),
        Some((_, name)) if name == "qos" => Some(PreemptBy::Qos),
        Some((_, name)) if name == "job_prio" => {
            notes.left_out("PreemptType", NOT_MODELLED);
            return Ok(None);
        }
        Some((plugin, name)) if name != "none" => {
            return Err(plugin.error("must be preempt/none, preempt/partition_prio or preempt/qos"));
        }
        _ => None,
    };
    match (&plugin, &own) {
        (Some(plugin), _) if by.is_some() && mode.0.is_none() && !has("checkpoint") => {
            return Err(plugin.error("needs a PreemptMode other than OFF"));
        }
        (_, Some(own)) if by.is_none() && (mode.0.is_some() || has("within") || has("priority")) => {
            return Err(own.error("needs a PreemptType"));
        }
        (_, Some(own)) if mode.0 == Some(PreemptMode::Suspend) && own.items().count() == 1 => {
            notes.refused("PreemptMode=SUSPEND without GANG", &own.place);
        }
        _ => {}
    }
    // Victims come from the lowest tiers, so the mode of those counts most.
    partitions.sort_by_key(|&(tier, _)| tier);
    let mut modes = partitions.iter().map(|(_, own)| own.unwrap_or(mode).0);
    let used = if by == Some(PreemptBy::Partition) { modes.clone().flatten().next() } else { mode.0 };
    let preempt = by.zip(used).map(|(by, mode)| Preemption { by, mode });
    if preempt.is_some() && modes.any(|mode| mode != used) {
        notes.overridden("partition PreemptMode", "one mode holds for all partitions");
    }
    let suspends = preempt.is_some_and(|preempt| preempt.mode == PreemptMode::Suspend);
    for word in ["GANG", "WITHIN", "PRIORITY"] {
        if has(word) && !(suspends && word == "GANG") {
            notes.left_out(&format!("PreemptMode={word}"), NOT_MODELLED);
        }
    }
    Ok(preempt)
}
