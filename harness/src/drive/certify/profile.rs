//! What each profile plays, and what it requires. `docs/requirements.md` has the same as tables.

use std::str::FromStr;

use schedcheck_models::Capabilities;
use schedcheck_models::Feature::{
    self, AccountTree, Accounting, Accounts, ArrayDependencies, Arrays, Backfill, Billing, BlueGene,
    BurstBuffer, ByCpu, Cancel, Constraints, Consumable, Cores, Counters, Crash, Dependencies, Epilog,
    Estimates, GpuBinding, Gpus, GraceTime, Gres, HealthCheck, Hold, Licenses, Memory, NodeChanges,
    NodeChoice, NodeState, PartitionAccess, PartitionMemory, Partitions, Preemption, Reconfigure, Requeue,
    Reservations, Restart, SeveralQos, SpecializedCores, Suspend, Switches, Tasks, TresLimits, UpdateLimit,
    Weights,
};
use schedcheck_models::Focus;

#[derive(Debug)]
pub struct Profile {
    pub name: &'static str,
    required: &'static [&'static [Feature]],
    /// Played where the target declares them.
    pub optional: &'static [Feature],
    /// Folders of the built-in suite.
    pub areas: &'static [&'static str],
    pub focus: Focus,
    /// Invariants, each with the least number of times that it must apply.
    counts: &'static [&'static [(&'static str, u64)]],
}

impl Profile {
    pub const SEED: u64 = 1;
    pub const CASES: u64 = 100;

    pub fn required(&self) -> impl Iterator<Item = Feature> + use<> {
        self.required.iter().copied().flatten().copied()
    }

    pub fn counts(&self) -> impl Iterator<Item = (&'static str, u64)> + use<> {
        self.counts.iter().copied().flatten().copied()
    }

    /// A vendor's tool adds its own invariants, and may have no persistent ones.
    pub fn counts_for(&self, declared: &Capabilities) -> impl Iterator<Item = (&'static str, u64)> + use<> {
        let plugin = declared.buffer_tool.as_ref().map(|tool| tool.plugin);
        let is_due = move |(id, _): &(&str, u64)| {
            *id != "buffer.persistent" || plugin.is_none_or(|plugin| plugin.has_persistent_buffers())
        };
        let of_tool = TOOL_COUNTS.iter().copied().filter(move |_| plugin.is_some());
        self.counts().filter(is_due).chain(of_tool)
    }

    /// The target as the profile plays it. Steps that it would avoid are sent, or they would hide its faults.
    pub fn narrowed(&self, declared: &Capabilities) -> Capabilities {
        let wanted = self.required().chain(self.optional.iter().copied());
        let features = wanted.filter(|feature| declared.features.contains(feature)).collect();
        Capabilities { features, avoid: Vec::new(), options: Default::default(), ..declared.clone() }
    }
}

impl FromStr for &'static Profile {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let names = || PROFILES.iter().map(|profile| profile.name).collect::<Vec<_>>().join(", ");
        let found = PROFILES.iter().find(|profile| profile.name.eq_ignore_ascii_case(name));
        found.ok_or_else(|| format!("`{}` is no profile; use one of {}", name.escape_debug(), names()))
    }
}

const BASE: &[Feature] = &[Cancel, NodeState, Reconfigure, Restart, Backfill, Estimates];
/// A Blue Gene has no sharing of nodes, and its epilog runs on the front end.
const OF_NODES: &[Feature] = &[Epilog, Consumable, Memory, NodeChoice, Counters];
const JOB_CONTROL: &[Feature] = &[Hold, Requeue, Suspend, UpdateLimit, Gres, Licenses, SpecializedCores];

#[rustfmt::skip]
const SITE_RULES: &[Feature] = &[
    ByCpu, GpuBinding, Weights, Switches, Arrays, Dependencies, ArrayDependencies, Partitions, PartitionMemory,
    PartitionAccess, Preemption, GraceTime, Accounts, SeveralQos, TresLimits, AccountTree, Billing,
];

const BASE_COUNTS: &[(&str, u64)] = &[
    ("plan.no-slip", 100),
    ("plan.kept", 10),
    ("plan.feasible", 100),
    ("plan.progress", 10),
    ("job.transition", 1000),
    ("job.not-lost", 100),
    ("job.time-limit", 100),
    ("state.preserved", 100),
    ("target.alive", 1000),
];
const CORE_COUNTS: &[(&str, u64)] = &[
    ("plan.order", 10),
    ("plan.priority", 10),
    ("counter.matches-jobs", 1000),
    ("counter.no-underflow", 100),
    ("alloc.capacity", 100),
    ("alloc.as-requested", 100),
    ("alloc.usable-nodes", 100),
    ("alloc.exclusive", 100),
    ("node.state", 1000),
    ("node.service", 100),
    ("state.reads-back", 100),
    ("order.node-set", 100),
    ("width.round-trip", 100),
];
const RESOURCE_COUNTS: &[(&str, u64)] = &[
    ("counter.matches-jobs", 1000),
    ("alloc.capacity", 100),
    ("alloc.as-requested", 100),
    ("state.reads-back", 100),
];
const ACCOUNTING_COUNTS: &[(&str, u64)] = &[
    ("accounting.jobs", 100),
    ("accounting.events", 100),
    ("accounting.closed", 100),
    ("accounting.rollup", 100),
    ("accounting.possible", 100),
    ("accounting.associations", 100),
    ("order.node-query", 100),
    ("width.round-trip", 100),
];
const BUFFER_COUNTS: &[(&str, u64)] = &[
    ("buffer.rounding", 100),
    ("buffer.matches-back-end", 100),
    ("buffer.pools-add-up", 100),
    ("buffer.stage-order", 100),
    ("buffer.no-leak", 100),
    ("buffer.persistent", 10),
    ("buffer.progress", 10),
    ("width.round-trip", 100),
];
/// Only free space shows a script's leak, or a buffer that is too small.
const TOOL_COUNTS: &[(&str, u64)] = &[("tool.answers", 1000), ("tool.capacity", 100), ("tool.teardown", 100)];
const HEALTH_COUNTS: &[(&str, u64)] =
    &[("counter.matches-jobs", 1000), ("counter.no-underflow", 100), ("node.service", 100)];
const BLOCK_COUNTS: &[(&str, u64)] = &[
    ("block.geometry", 100),
    ("block.exclusive", 100),
    ("block.wiring", 100),
    ("block.sub-block", 10),
    ("block.as-requested", 100),
    ("block.layout", 100),
    ("block.state", 100),
];

pub const PROFILES: &[Profile] = &[
    Profile {
        name: "core",
        required: &[BASE, OF_NODES],
        optional: JOB_CONTROL,
        areas: &["scheduling", "incidents"],
        focus: Focus::Scheduling,
        counts: &[BASE_COUNTS, CORE_COUNTS],
    },
    Profile {
        name: "resources",
        required: &[BASE, OF_NODES, &[Gres, Cores, Tasks, Gpus, Constraints]],
        optional: SITE_RULES,
        areas: &["resources"],
        focus: Focus::Resources,
        counts: &[BASE_COUNTS, RESOURCE_COUNTS],
    },
    Profile {
        name: "accounting",
        required: &[BASE, OF_NODES, &[Accounting, Accounts, Reservations]],
        optional: &[Hold, Requeue, Suspend, UpdateLimit, SpecializedCores, Arrays, NodeChanges, Crash],
        areas: &["accounting"],
        focus: Focus::Accounting,
        counts: &[BASE_COUNTS, ACCOUNTING_COUNTS],
    },
    Profile {
        name: "datawarp",
        required: &[BASE, OF_NODES, &[BurstBuffer]],
        optional: &[Hold, Requeue, Crash],
        areas: &["cray"],
        focus: Focus::Cray,
        counts: &[BASE_COUNTS, BUFFER_COUNTS],
    },
    Profile {
        name: "cray",
        required: &[BASE, OF_NODES, &[BurstBuffer, HealthCheck]],
        optional: &[Hold, Requeue, Crash],
        areas: &["cray"],
        focus: Focus::Cray,
        counts: &[BASE_COUNTS, BUFFER_COUNTS, HEALTH_COUNTS],
    },
    Profile {
        name: "bluegene",
        required: &[BASE, &[BlueGene]],
        optional: &[Epilog, Hold, Requeue, Partitions, Preemption],
        areas: &["bluegene"],
        focus: Focus::Bluegene,
        counts: &[BASE_COUNTS, BLOCK_COUNTS],
    },
];
