//! `show node`, `show partition`, `show reservation` and `show licenses`.

use schedcheck_models::{
    LicenseView, NodeSetView, NodeState, NodeView, PartitionView, ReservationFlag, ReservationView,
    Resources, Seconds,
};

use super::record::{Record, counts};
use super::{Read, Reader};
use crate::spelling;

fn node_set(record: &Record, count_key: &str) -> Read<NodeSetView> {
    Ok(NodeSetView { names: record.hosts("Nodes")?, count: Some(record.parse(count_key)?), indices: None })
}

impl Reader<'_> {
    /// Slurm lists the nodes in the order of its bitmaps.
    pub(super) fn node(&self, record: &Record, index: u32) -> Read<NodeView> {
        let words: Vec<_> = record.text("State")?.split('+').collect();
        // Older releases mark some flags with a sign after the state.
        let base = words[0].trim_end_matches(['*', '$']);
        let drain = words.contains(&"DRAIN") || words.contains(&"FAIL");
        let gres = |key| counts(record.optional(key), |kind| self.names.original_gres(kind));
        Ok(NodeView {
            node: record.parse("NodeName")?,
            index: Some(index),
            state: match base {
                // Only a node that is down or drained has a reason.
                "MAINT" if !drain && record.optional("Reason").is_some() => NodeState::Down,
                "IDLE" | "UNKNOWN" | "RESERVED" | "MAINT" => NodeState::Idle,
                "MIXED" => NodeState::Mixed,
                "ALLOCATED" => NodeState::Allocated,
                "DOWN" => NodeState::Down,
                other => return Err(format!("an unknown node state `{other}`")),
            },
            drain,
            completing: words.contains(&"COMPLETING"),
            silent: words.contains(&"NOT_RESPONDING") || words[0].ends_with('*') || base == "UNKNOWN",
            capacity: Resources {
                cpus: record.parse(self.dialect.word("CPUEfctv"))?,
                memory: record.mebibytes("RealMemory")?,
                gres: gres("Gres")?,
            },
            used: Resources {
                cpus: record.parse("CPUAlloc")?,
                memory: record.mebibytes("AllocMem")?,
                gres: gres("GresUsed")?,
            },
        })
    }

    pub(super) fn hidden_state(&self, node: &Record) -> Option<String> {
        let state = node.optional("State").filter(|_| self.dialect.maintenance_hides_down)?;
        (state.starts_with("MAINT") && state.contains("DRAIN")).then(|| {
            format!(
                "Slurm {} does not show whether a drained node under maintenance is down",
                self.dialect.name()
            )
        })
    }

    pub(super) fn partition(&self, record: &Record) -> Read<PartitionView> {
        Ok(PartitionView {
            partition: self.names.original(record.text("PartitionName")?),
            nodes: node_set(record, "TotalNodes")?,
            tier: record.parse(self.dialect.word("PriorityTier"))?,
            max_time: record.parse("MaxTime")?,
            state: record.parse("State")?,
        })
    }

    pub(super) fn reservation(&self, record: &Record) -> Read<ReservationView> {
        // A flag may carry a value, as in `PURGE_COMP=00:05:00`. Slurm adds others of its own.
        let is_set = |flag: &ReservationFlag| {
            let word = spelling::reservation_flag(*flag);
            record.list("Flags").any(|shown| shown.split('=').next() == Some(&word))
        };
        Ok(ReservationView {
            reservation: self.names.original(record.text("ReservationName")?),
            nodes: node_set(record, "NodeCnt")?,
            start: record.instant("StartTime")?.unwrap_or(Seconds::UNLIMITED),
            end: record.instant("EndTime")?.unwrap_or(Seconds::UNLIMITED),
            users: record.list("Users").map(|user| self.names.original(user)).collect(),
            flags: ReservationFlag::ALL.iter().copied().filter(is_set).collect(),
        })
    }

    pub(super) fn license(&self, record: &Record) -> Read<LicenseView> {
        Ok(LicenseView {
            license: self.names.original(record.text("LicenseName")?),
            total: record.parse("Total")?,
            used: record.parse("Used")?,
        })
    }
}
