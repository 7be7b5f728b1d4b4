//! What a target declares that it can do. Nothing else is asked of it.

use std::collections::BTreeSet;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::spelling::{is_default, words};
use super::{Bytes, JobState, Seconds, Verb};

words! {
    /// Every target takes `submit` and `finish` of whole-node jobs, and shows its jobs and nodes.
    Feature, "a feature" {
        Cancel = "cancel",
        Epilog = "epilog",
        Hold = "hold",
        Requeue = "requeue",
        Suspend = "suspend",
        /// Changing a job's time limit.
        UpdateLimit = "update-limit",
        /// `down`, `drain` and `resume_node`.
        NodeState = "node-state",
        Reconfigure = "reconfigure",
        Restart = "restart",
        Consumable = "consumable",
        Memory = "memory",
        Gres = "gres",
        Licenses = "licenses",
        /// Required and excluded nodes.
        NodeChoice = "node-choice",
        SpecializedCores = "specialized-cores",
        Backfill = "backfill",
        /// Changing anything else about a job.
        UpdateJob = "update-job",
        Partitions = "partitions",
        /// Accounts, QOS and their limits.
        Accounts = "accounts",
        Multifactor = "multifactor",
        Arrays = "arrays",
        Dependencies = "dependencies",
        /// Begin times, deadlines and minimum times.
        TimeWindows = "time-windows",
        Reservations = "reservations",
        Preemption = "preemption",
        /// `add_nodes` and `remove_nodes`.
        NodeChanges = "node-changes",
        Crash = "crash",
        Upgrade = "upgrade",
        /// A backup controller that can take over.
        Failover = "failover",
        /// Takes several commands at the same instant, in the call `race`.
        Race = "race",
        /// Pools, the buffers of jobs, and persistent buffers.
        BurstBuffer = "burst-buffer",
        HealthCheck = "health-check",
        /// A database of records and usage that answers audits, with `stop_database` and `start_database`.
        Accounting = "accounting",
        /// A Blue Gene/P or Q, with its blocks and the commands that act on them.
        BlueGene = "bluegene",
        /// Sockets and threads.
        Cores = "cores",
        /// A job is charged for the CPUs of its tasks, and not for all threads of its cores.
        ByCpu = "by-cpu",
        /// Tasks, CPUs a task, tasks a node and memory a CPU.
        Tasks = "tasks",
        /// GPUs a job, a node and a task, and memory a GPU.
        Gpus = "gpus",
        /// GPUs that are bound to sockets.
        GpuBinding = "gpu-binding",
        /// Features of nodes, and constraints on them.
        Constraints = "constraints",
        Weights = "weights",
        Switches = "switches",
        /// A dependency on a whole array.
        ArrayDependencies = "array-dependencies",
        SeveralQos = "several-qos",
        /// A partition's default and largest memory.
        PartitionMemory = "partition-memory",
        /// The accounts and QOS that a partition allows.
        PartitionAccess = "partition-access",
        GraceTime = "grace-time",
        /// Limits for a job, and limits on nodes, memory, billing, GRES and licenses.
        TresLimits = "tres-limits",
        AccountTree = "account-tree",
        Billing = "billing",
        /// Shows the expected start of each job that it promises to plan.
        Estimates = "estimates",
        /// Shows each job's shares, and the counters of nodes, licenses and scopes.
        Counters = "counters",
        /// Takes every value at its word, or refuses it: a length, a size or a node count of zero, a time that
        /// never comes, any measure in any scope. Only the generator asks for this.
        AnyValue = "any-value",
    }
}

impl Feature {
    /// Those of `docs/resources.md`. The first four are of jobs alone.
    pub const OF_RESOURCES: &[Feature] = &[
        Feature::Tasks,
        Feature::Gpus,
        Feature::ArrayDependencies,
        Feature::SeveralQos,
        Feature::Cores,
        Feature::ByCpu,
        Feature::GpuBinding,
        Feature::Constraints,
        Feature::Weights,
        Feature::Switches,
        Feature::PartitionMemory,
        Feature::PartitionAccess,
        Feature::GraceTime,
        Feature::TresLimits,
        Feature::AccountTree,
        Feature::Billing,
    ];

    /// Those of them that a cluster needs by itself, whatever its jobs ask for.
    pub const OF_CLUSTER_RESOURCES: &[Feature] = Feature::OF_RESOURCES.split_at(4).1;
}

pub type Features = BTreeSet<Feature>;

/// What holds for a target whatever its cluster.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Capabilities {
    pub name: String,
    pub version: String,
    pub features: Features,
    /// The parts of those features that it does not have.
    #[serde(default, skip_serializing_if = "is_default")]
    pub lacks: BTreeSet<super::Detail>,
    /// The same steps always give the same history, so a finding needs no confirming.
    #[serde(default)]
    pub deterministic: bool,
    #[serde(default)]
    pub avoid: Vec<Avoid>,
    /// The names of the excuses that it needs and that not every target gets.
    #[serde(default, skip_serializing_if = "is_default")]
    pub quirks: BTreeSet<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub bluegene: super::BlueGeneLimits,
    /// It answers `inspect`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub sheets: bool,
    /// It answers `logs`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub logs: bool,
    /// It answers `visit`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub visits: bool,
    /// The options and events that it takes.
    #[serde(default, skip_serializing_if = "is_default")]
    pub options: Arc<[super::Offer]>,
    /// How many more `upgrade` steps than one it takes to reach its last release.
    #[serde(default, skip_serializing_if = "is_default")]
    pub further_hops: u8,
    /// A vendor's own tool stands behind its burst buffers.
    #[serde(default, skip_serializing_if = "is_default")]
    pub buffer_tool: Option<super::BufferTool>,
}

/// A verb that must not be sent while any job is in some state. The runner skips it then.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Avoid {
    pub verb: Verb,
    pub while_job: JobState,
    pub why: String,
}

words! {
    #[derive(Default)]
    Planned, "a backfill promise" {
        /// No start is promised.
        #[default]
        None = "none",
        /// No lower job delays the first that waits.
        FirstJob = "first-job",
        /// No lower job delays any that waits.
        EveryJob = "every-job",
    }
}

/// Which of the things that a job was given stay counted as its own in some phase.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Holds {
    pub cpus: bool,
    pub memory: bool,
    pub gres: bool,
    pub licenses: bool,
}

impl Holds {
    pub const EVERYTHING: Holds = Holds { cpus: true, memory: true, gres: true, licenses: true };
}

/// What a target promises for one cluster.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Promises {
    pub planned: Planned,
    /// Whether the plan also keeps licenses for a waiting job.
    pub plans_licenses: bool,
    /// The plan has the jobs that a limit of an account or QOS holds back, and keeps room under such limits.
    #[serde(skip_serializing_if = "is_default")]
    pub plans_limits: bool,
    /// A start further ahead than this is not promised.
    pub window: Seconds,
    /// Nothing is promised to a job beyond this place in the queue. A job takes a place for each of its
    /// partitions. Left out: no limit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub depth: Option<u32>,
    /// The same among the jobs that compete with it, which take one place each.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rival_depth: Option<u32>,
    /// When the age factor of priority is full. Left out: after a day.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub full_age: Option<Seconds>,
    /// How long a run counts against its account's fair share, at the least. Left out: fair share is not judged.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub usage_lasts: Option<Seconds>,
    /// The most that factors without a weight in the cluster add to a priority.
    #[serde(skip_serializing_if = "is_default")]
    pub other_weights: u32,
    /// Times are right to within this, and what is due is done within this.
    pub resolution: Seconds,
    /// Time limits are rounded up to a multiple of this.
    pub limit_unit: Seconds,
    /// Memory is rounded up to a multiple of this.
    pub memory_unit: Bytes,
    pub suspended_holds: Holds,
    /// On the nodes where the job is still completing; its licenses, until the last has finished.
    pub completing_holds: Holds,
    /// A job's time limit runs on while the job is suspended.
    #[serde(skip_serializing_if = "is_default")]
    pub limit_counts_suspension: bool,
    /// A completing job is planned, counted and timed as one that runs, and runs again if it loses a node. A requeue
    /// waits for no epilog.
    #[serde(skip_serializing_if = "is_default")]
    pub epilog_is_part_of_run: bool,
    /// Whether a job keeps its licenses after its last epilog, until its health check has ended.
    pub cleaning_holds_licenses: bool,
    /// A crash may undo what happened this long before it.
    pub crash_loses: Seconds,
    /// The scheduler shows what it learns by polling the burst buffer's back end within this.
    pub buffer_lag: Seconds,
    /// Whether buffer space is kept for the first job that waits for it.
    pub keeps_buffer_space: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub leeway: super::Leeway,
}

impl Promises {
    /// Whether the plan may keep nodes for a job that a limit holds back.
    pub fn keeps_for_limited(&self) -> bool {
        self.plans_limits || self.leeway.keeps_for_limited
    }
}

/// The items that apply.
pub fn those<T, const N: usize>(items: [(T, bool); N]) -> impl Iterator<Item = T> {
    items.into_iter().filter_map(|(item, applies)| applies.then_some(item))
}
