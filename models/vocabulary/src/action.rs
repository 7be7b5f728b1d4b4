//! Things that are done to a cluster.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::spelling::{is_default, name_or_map, words};
use super::{
    EndHealthCheck, EndStage, Hostlist, IoNode, JobUpdate, LimitUpdate, Name, NodeGroup, NodeUpdate,
    OutsideBuffer, PartitionUpdate, Regranulation, Request, Reservation, ReservationUpdate,
};

/// Any action may be tried in any state; a target refuses what it does not allow. Everything but
/// `submit` is done as an administrator.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    Submit(Box<Request>),
    Cancel(Name),
    /// The script of a running job exits.
    #[serde(deserialize_with = "name_or_map")]
    Finish(Finish),
    /// A held or timed epilog of a completing job exits. Refused where none waits.
    #[serde(deserialize_with = "name_or_map")]
    EndEpilog(EndEpilog),
    Hold(Name),
    Release(Name),
    /// Sends a job that runs, is suspended or has ended back to the queue.
    #[serde(deserialize_with = "name_or_map")]
    Requeue(Requeue),
    Suspend(Name),
    /// Continues a suspended job.
    Resume(Name),
    Update(Box<JobUpdate>),
    /// Jobs on the nodes are requeued or fail.
    Down(Hostlist),
    Drain(Hostlist),
    /// Returns down or drained nodes to service.
    ResumeNode(Hostlist),
    UpdateNode(NodeUpdate),
    /// The controller reads its unchanged configuration again.
    Reconfigure,
    /// The controller saves its state, stops and starts again.
    Restart,
    /// The controller is killed and starts again from the state that it saved last.
    Crash,
    /// Every daemon stops, and those of the next release start on the saved state and the database.
    /// After the first time, that is the release which runs already.
    Upgrade,
    /// The controller stops, and the backup takes over from the saved state.
    Failover,
    /// Something of the target's own table of events.
    Event(Box<super::Event>),
    UpdatePartition(PartitionUpdate),
    /// Takes the partition out of the configuration and reconfigures. Its jobs end.
    RemovePartition(Name),
    /// Declares the nodes after the others and restarts. They join the partitions that list no nodes.
    AddNodes(NodeGroup),
    /// Takes the nodes out of the configuration and restarts. Jobs on them are requeued or fail.
    RemoveNodes(Hostlist),
    Reserve(Box<Reservation>),
    UpdateReservation(Box<ReservationUpdate>),
    DeleteReservation(Name),
    SetLimits(Box<LimitUpdate>),
    /// Puts blocks in error. Their running jobs are requeued or fail.
    #[serde(deserialize_with = "name_or_map")]
    BlockError(IoNode),
    /// Clears the error of blocks.
    #[serde(deserialize_with = "name_or_map")]
    ResumeBlock(IoNode),
    /// Frees a booted block that has no job.
    #[serde(deserialize_with = "name_or_map")]
    FreeBlock(IoNode),
    /// A boot that is under way fails.
    #[serde(deserialize_with = "name_or_map")]
    FailBoot(IoNode),
    #[serde(deserialize_with = "name_or_map")]
    EndHealthCheck(EndHealthCheck),
    #[serde(deserialize_with = "name_or_map")]
    EndStage(EndStage),
    CreateBuffer(OutsideBuffer),
    /// Destroys a persistent buffer in the back end, without a word to the scheduler.
    DestroyBuffer(Name),
    SetGranularity(Regranulation),
    /// The accounting database stops. The controller goes on, and keeps its messages for later.
    StopDatabase,
    /// The database starts again, and the controller sends what it has kept.
    StartDatabase,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Finish {
    pub job: Name,
    #[serde(default, skip_serializing_if = "is_default")]
    pub exit: u8,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct EndEpilog {
    pub job: Name,
    /// Left out: everywhere.
    #[serde(default, skip_serializing_if = "is_default")]
    pub nodes: Hostlist,
    /// Anything but zero drains the nodes.
    #[serde(default, skip_serializing_if = "is_default")]
    pub exit: u8,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Requeue {
    pub job: Name,
    #[serde(default, skip_serializing_if = "is_default")]
    pub hold: bool,
}

impl From<Name> for Finish {
    fn from(job: Name) -> Self {
        Finish { job, exit: 0 }
    }
}

impl From<Name> for EndEpilog {
    fn from(job: Name) -> Self {
        EndEpilog { job, nodes: Hostlist::default(), exit: 0 }
    }
}

impl From<Name> for Requeue {
    fn from(job: Name) -> Self {
        Requeue { job, hold: false }
    }
}

macro_rules! verbs {
    ($($variant:ident = $verb:literal),+ $(,)?) => {
        words! {
            /// The key under which a scenario writes an action.
            Verb, "a verb" { $($variant = $verb),+ }
        }

        impl Action {
            pub fn verb(&self) -> Verb {
                match self {
                    $(Action::$variant { .. } => Verb::$variant),+
                }
            }
        }
    };
}

verbs! {
    Submit = "submit",
    Cancel = "cancel",
    Finish = "finish",
    EndEpilog = "end_epilog",
    Hold = "hold",
    Release = "release",
    Requeue = "requeue",
    Suspend = "suspend",
    Resume = "resume",
    Update = "update",
    Down = "down",
    Drain = "drain",
    ResumeNode = "resume_node",
    UpdateNode = "update_node",
    Reconfigure = "reconfigure",
    Restart = "restart",
    Crash = "crash",
    Upgrade = "upgrade",
    Failover = "failover",
    Event = "event",
    UpdatePartition = "update_partition",
    RemovePartition = "remove_partition",
    AddNodes = "add_nodes",
    RemoveNodes = "remove_nodes",
    Reserve = "reserve",
    UpdateReservation = "update_reservation",
    DeleteReservation = "delete_reservation",
    SetLimits = "set_limits",
    BlockError = "block_error",
    ResumeBlock = "resume_block",
    FreeBlock = "free_block",
    FailBoot = "fail_boot",
    EndHealthCheck = "end_health_check",
    EndStage = "end_stage",
    CreateBuffer = "create_buffer",
    DestroyBuffer = "destroy_buffer",
    SetGranularity = "set_granularity",
    StopDatabase = "stop_database",
    StartDatabase = "start_database",
}

impl Action {
    /// The existing job that this acts on.
    pub fn job(&self) -> Option<Name> {
        use Action::{
            Cancel, EndEpilog, EndHealthCheck, EndStage, Finish, Hold, Release, Requeue, Resume, Suspend,
            Update,
        };
        match self {
            Cancel(job) | Hold(job) | Release(job) | Suspend(job) | Resume(job) => Some(*job),
            Finish(finish) => Some(finish.job),
            EndEpilog(end) => Some(end.job),
            EndHealthCheck(end) => Some(end.job),
            EndStage(end) => Some(end.job),
            Requeue(requeue) => Some(requeue.job),
            Update(update) => Some(update.job),
            Action::Event(event) => event.job,
            _ => None,
        }
    }

    /// The reservation that this makes, changes or deletes.
    pub fn reservation(&self) -> Option<Name> {
        match self {
            Action::Reserve(reservation) => Some(reservation.name),
            Action::UpdateReservation(update) => Some(update.name),
            Action::DeleteReservation(name) => Some(*name),
            _ => None,
        }
    }

    /// The I/O node whose blocks this acts on.
    pub fn io_node(&self) -> Option<IoNode> {
        use Action::{BlockError, FailBoot, FreeBlock, ResumeBlock};
        match self {
            BlockError(at) | ResumeBlock(at) | FreeBlock(at) | FailBoot(at) => Some(*at),
            _ => None,
        }
    }

    pub fn rebuilds(&self) -> bool {
        self.verb().rebuilds()
    }
}

impl Verb {
    /// Whether the controller builds its tables anew, which may change estimates and nothing else.
    pub fn rebuilds(self) -> bool {
        use Verb::{AddNodes, Crash, Failover, Reconfigure, RemoveNodes, RemovePartition, Restart, Upgrade};
        matches!(
            self,
            Reconfigure | Restart | Crash | Upgrade | Failover | RemovePartition | AddNodes | RemoveNodes
        )
    }
}
