//! What a target shows of itself. A view holds what the scheduler says, right or wrong.

use std::collections::BTreeMap;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::spelling::{is_default, words};
use super::{
    BlockView, BurstBufferView, Hostlist, JobBlock, Limits, Measure, Name, PartitionState, ReservationFlag,
    Resources, Scope, Seconds, Terms, Wide,
};

#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Observation {
    /// The target's own clock.
    pub now: Seconds,
    /// Absent in a snapshot, which lists everything. A delta lists at least what changed since the last
    /// observation, and says here what is no longer there.
    #[serde(skip_serializing_if = "is_default")]
    pub gone: Option<Gone>,
    pub jobs: Vec<JobView>,
    pub nodes: Vec<NodeView>,
    pub partitions: Vec<PartitionView>,
    #[serde(skip_serializing_if = "is_default")]
    pub reservations: Vec<ReservationView>,
    #[serde(skip_serializing_if = "is_default")]
    pub licenses: Vec<LicenseView>,
    #[serde(skip_serializing_if = "is_default")]
    pub blocks: Vec<BlockView>,
    /// A scope that a snapshot leaves out has counted nothing.
    #[serde(skip_serializing_if = "is_default")]
    pub usage: Vec<UsageView>,
    /// The scheduler's own reports, since the last observation, that a counter went wrong.
    #[serde(skip_serializing_if = "is_default")]
    pub complaints: Vec<Complaint>,
    /// What a site's own script has made of requests since the last observation.
    #[serde(skip_serializing_if = "is_default")]
    pub filtered: Vec<Filtered>,
    #[serde(skip_serializing_if = "is_default")]
    pub burst_buffer: BurstBufferView,
    /// A target leaves this out. A history keeps the answer to `inspect` here.
    #[serde(skip_serializing_if = "is_default")]
    pub sheets: Vec<super::Sheet>,
}

#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Gone {
    pub jobs: Vec<Name>,
    pub nodes: Vec<Name>,
    pub partitions: Vec<Name>,
    pub reservations: Vec<Name>,
    #[serde(skip_serializing_if = "is_default")]
    pub blocks: Vec<Name>,
}

/// A submission or an update that a site's script did not let pass as it was.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Filtered {
    /// Absent for what the script does as it is loaded.
    pub job: Option<Name>,
    pub refused: bool,
    /// By its changes, which count as opaque options.
    pub disturbs: Vec<super::Aspect>,
    /// What it tried that the sandbox does not give it, such as `line 3 of job_submit.lua runs curl`.
    pub reached: Vec<String>,
}

impl Filtered {
    /// Begins the error of a target whose script fails.
    pub const FAILURE: &str = "the script of --job-submit ";
}

/// A set of nodes in each of the forms in which the scheduler shows it.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct NodeSetView {
    pub names: Hostlist,
    #[serde(skip_serializing_if = "is_default")]
    pub count: Option<u32>,
    /// Values of [`NodeView::index`], in any order.
    #[serde(skip_serializing_if = "is_default")]
    pub indices: Option<Arc<[u32]>>,
}

words! {
    #[derive(Default)]
    JobState, "a job state" {
        #[default]
        Pending = "pending",
        Running = "running",
        Suspended = "suspended",
        /// The run is over, and an epilog or the health check is not. The job then ends or waits again.
        Completing = "completing",
        /// The job has left its nodes and its buffer is on its way out. A target need not show this state.
        StageOut = "stage-out",
        Completed = "completed",
        Failed = "failed",
        Cancelled = "cancelled",
        Timeout = "timeout",
        NodeFail = "node-fail",
        Preempted = "preempted",
        Deadline = "deadline",
    }
}

impl JobState {
    pub fn has_ended(self) -> bool {
        self > JobState::StageOut
    }

    /// Running or suspended.
    pub fn is_active(self) -> bool {
        matches!(self, JobState::Running | JobState::Suspended)
    }

    /// Running, suspended or completing.
    pub fn is_on_nodes(self) -> bool {
        self.is_active() || self == JobState::Completing
    }
}

/// One job, or one task of an array.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct JobView {
    pub job: Name,
    pub state: JobState,
    /// A waiting job that will not start until it is released.
    #[serde(skip_serializing_if = "is_default")]
    pub held: bool,
    /// Why it waits, in the scheduler's own words. No invariant reads it.
    #[serde(skip_serializing_if = "is_default")]
    pub reason: Option<Arc<str>>,
    /// How often it has been requeued.
    #[serde(skip_serializing_if = "is_default")]
    pub restarts: u32,
    /// Higher goes first within a tier. Equal priorities may go in any order.
    #[serde(with = "Wide::<u64>")]
    pub priority: u64,
    pub terms: Arc<Terms>,
    /// A waiting job's earliest start: its begin time, or a pause after a requeue.
    #[serde(skip_serializing_if = "is_default")]
    pub begin: Option<Seconds>,
    /// A waiting job that counts as [`Measure::Accruing`].
    #[serde(skip_serializing_if = "is_default")]
    pub accruing: bool,
    /// The start of the current or last run; for a waiting job, the expected start.
    #[serde(skip_serializing_if = "is_default")]
    pub start: Option<Seconds>,
    /// For a running job, when its limit runs out; for one that is over, when its run ended.
    #[serde(skip_serializing_if = "is_default")]
    pub end: Option<Seconds>,
    /// When a running job was preempted, if it is now in its grace time. `end` is then the end of that, if sooner.
    #[serde(skip_serializing_if = "is_default")]
    pub preempted: Option<Seconds>,
    /// The nodes that the plan keeps for a waiting job.
    #[serde(skip_serializing_if = "is_default")]
    pub planned: Hostlist,
    /// Where the job runs, is suspended or is still completing. Empty in other states.
    #[serde(skip_serializing_if = "is_default")]
    pub nodes: NodeSetView,
    /// What a running, suspended or completing job was given, whether or not it still holds it.
    #[serde(skip_serializing_if = "is_default")]
    pub shares: Vec<Share>,
    /// In a cluster that goes `by_cpu`, how many CPUs of its shares a running or suspended job is not charged for.
    #[serde(skip_serializing_if = "is_default")]
    pub spare_cpus: u32,
    #[serde(skip_serializing_if = "is_default")]
    pub block: Option<Arc<JobBlock>>,
    /// What the health check of a completing job holds, on nodes with and without an epilog.
    #[serde(skip_serializing_if = "is_default")]
    pub cleaning: Vec<Share>,
    /// The exit code of a completed or failed job.
    #[serde(skip_serializing_if = "is_default")]
    pub exit: Option<u8>,
}

/// The same resources on each of some nodes. GRES are named with the node's type.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Share {
    pub nodes: Hostlist,
    pub each: Resources,
    /// Which CPUs and GPUs those are, as a node group numbers them. A target with the feature `cores` shows them on
    /// nodes with several sockets or threads.
    #[serde(skip_serializing_if = "is_default")]
    pub cpu_ids: Vec<u32>,
    #[serde(skip_serializing_if = "is_default")]
    pub gpu_ids: Vec<u32>,
}

words! {
    #[derive(Default)]
    NodeState, "a node state" {
        /// No job runs here.
        #[default]
        Idle = "idle",
        /// Running jobs hold some of the CPUs.
        Mixed = "mixed",
        /// Running jobs hold all the CPUs that jobs can use.
        Allocated = "allocated",
        Down = "down",
    }
}

#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct NodeView {
    pub node: Name,
    /// The node's place in the scheduler's bitmaps.
    #[serde(skip_serializing_if = "is_default")]
    pub index: Option<u32>,
    pub state: NodeState,
    /// Takes no new job.
    #[serde(skip_serializing_if = "is_default")]
    pub drain: bool,
    /// Some job is completing here.
    #[serde(skip_serializing_if = "is_default")]
    pub completing: bool,
    /// The controller has not heard from the node, so it starts no job there.
    #[serde(skip_serializing_if = "is_default")]
    pub silent: bool,
    /// What jobs can use: specialized cores are left out.
    pub capacity: Resources,
    /// The scheduler's counters.
    pub used: Resources,
}

impl NodeView {
    pub fn is_in_service(&self) -> bool {
        self.state != NodeState::Down && !self.drain && !self.silent
    }
}

#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct PartitionView {
    pub partition: Name,
    pub nodes: NodeSetView,
    pub tier: u16,
    /// [`Seconds::UNLIMITED`] if there is none.
    pub max_time: Seconds,
    pub state: PartitionState,
}

#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ReservationView {
    pub reservation: Name,
    pub nodes: NodeSetView,
    /// Of a recurring reservation: the current or next occurrence.
    pub start: Seconds,
    pub end: Seconds,
    pub users: Vec<Name>,
    pub flags: Vec<ReservationFlag>,
}

#[derive(Debug, Clone, Copy, PartialEq, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct LicenseView {
    pub license: Name,
    #[serde(with = "Wide::<u64>")]
    pub total: u64,
    #[serde(with = "Wide::<u64>")]
    pub used: u64,
}

/// The counters and limits of one scope. A job counts under its account, under its QOS, and under its
/// partition's QOS if that is another. A measure that the scheduler does not show is left out.
/// An account's own scope also counts the jobs of the accounts below it.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct UsageView {
    pub scope: Scope,
    #[serde(with = "Wide::<Limits>")]
    pub used: BTreeMap<Measure, u64>,
    #[serde(with = "Wide::<Limits>")]
    pub limits: Limits,
}

#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Complaint {
    /// Which counter went wrong and how, without names or numbers: `license use count underflow`.
    pub kind: String,
    /// The scheduler's whole message.
    pub text: String,
    #[serde(skip_serializing_if = "is_default")]
    pub job: Option<Name>,
    #[serde(skip_serializing_if = "is_default")]
    pub node: Option<Name>,
}
