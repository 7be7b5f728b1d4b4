//! Burst buffers: pools, what jobs ask of them, what the scheduler shows, and what the back end did.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::spelling::{is_default, words};
use super::{Bytes, Name, Pace, Wide};

/// Storage that the back end hands out in whole granules.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct BufferPool {
    pub name: Name,
    pub granularity: Bytes,
    #[serde(with = "Wide::<u64>")]
    pub granules: u64,
    /// How many granules the back end adds to each job's buffer, beyond those asked for.
    #[serde(default, skip_serializing_if = "is_default", with = "Wide::<u64>")]
    pub surplus: u64,
}

impl BufferPool {
    /// The most that a pool or a buffer may hold. DataWarp reports sizes as signed 64-bit numbers.
    pub const MAX: Bytes = Bytes(1 << 62);

    pub fn capacity(&self) -> Bytes {
        Bytes(self.granularity.0.saturating_mul(self.granules))
    }
}

/// Every job with such a request gets a buffer of its own for each run, if only an empty one, and that
/// buffer goes through every [`Stage`].
#[derive(Debug, Clone, Copy, PartialEq, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct BufferRequest {
    /// Of the job's own buffer or, with `create`, of the persistent one.
    #[serde(skip_serializing_if = "is_default", alias = "capacity")]
    pub size: Option<Bytes>,
    /// Left out: the first.
    #[serde(skip_serializing_if = "is_default")]
    pub pool: Option<Name>,
    /// A persistent buffer to make before the job starts, unless the user has it already.
    #[serde(skip_serializing_if = "is_default")]
    pub create: Option<Name>,
    /// A persistent buffer for which the job waits.
    #[serde(skip_serializing_if = "is_default", rename = "use")]
    pub uses: Option<Name>,
    /// A persistent buffer of the user's to destroy before the job starts, if it is there.
    #[serde(skip_serializing_if = "is_default")]
    pub destroy: Option<Name>,
    #[serde(skip_serializing_if = "is_default")]
    pub stage_in: Pace,
    #[serde(skip_serializing_if = "is_default")]
    pub stage_out: Pace,
    #[serde(skip_serializing_if = "is_default")]
    pub teardown: Pace,
}

impl BufferRequest {
    pub fn own_size(&self) -> Bytes {
        self.size.filter(|_| self.create.is_none()).unwrap_or_default()
    }

    pub fn persistent(&self) -> Option<Name> {
        self.create.or(self.uses).or(self.destroy)
    }

    pub fn pace(&self, stage: Stage) -> Pace {
        match stage {
            Stage::In => self.stage_in,
            Stage::Out => self.stage_out,
            Stage::Teardown => self.teardown,
        }
    }

    /// Why no scheduler could be asked for this, if that is so.
    pub fn flaw(&self) -> Option<&'static str> {
        let flaws = [
            (self.size.is_none() && self.persistent().is_none(), "a buffer needs `size`, `use` or `destroy`"),
            (self.size.is_none() && self.create.is_some(), "`create` needs a `size`"),
            (self.size.is_none() && self.pool.is_some(), "`pool` needs a `size`"),
            (self.size.is_some_and(|size| !size.is_buffer_size()), Bytes::NO_BUFFER_SIZE),
            (
                [self.create, self.uses, self.destroy].iter().flatten().count() > 1,
                "a job has only one of `create`, `use` and `destroy`",
            ),
        ];
        flaws.into_iter().find_map(|(has, flaw)| has.then_some(flaw))
    }
}

impl Bytes {
    pub const NO_BUFFER_SIZE: &str = "the size must be from 1B to 4E";

    pub fn is_buffer_size(self) -> bool {
        (Bytes(1)..=BufferPool::MAX).contains(&self)
    }
}

words! {
    /// Work that the back end does on a job's own buffer.
    Stage, "a stage" {
        In = "stage-in",
        Out = "stage-out",
        Teardown = "teardown",
    }
}

/// The held or timed stage of a job's buffer ends. Refused where none waits.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct EndStage {
    pub job: Name,
    #[serde(default, skip_serializing_if = "is_default")]
    pub fails: bool,
}

impl From<Name> for EndStage {
    fn from(job: Name) -> Self {
        EndStage { job, fails: false }
    }
}

/// A persistent buffer that is made in the back end, without a word to the scheduler.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct OutsideBuffer {
    pub name: Name,
    pub size: Bytes,
    /// Left out: the first pool, and the first user.
    #[serde(default, skip_serializing_if = "is_default")]
    pub pool: Option<Name>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub user: Option<Name>,
}

/// The back end cuts a pool's space into other granules. Its buffers keep their sizes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Regranulation {
    pub pool: Name,
    pub granularity: Bytes,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum BufferId {
    Job(Name),
    Persistent(Name),
}

impl BufferId {
    pub fn name(self) -> Name {
        let (BufferId::Job(name) | BufferId::Persistent(name)) = self;
        name
    }
}

impl fmt::Display for BufferId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            BufferId::Job(job) => write!(f, "the buffer of {job}"),
            BufferId::Persistent(name) => write!(f, "buffer {name}"),
        }
    }
}

/// The part of an [`super::Observation`] that is about burst buffers. In a snapshot, a buffer that is left
/// out is gone and a user who is left out uses nothing.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct BurstBufferView {
    pub pools: Vec<PoolView>,
    pub buffers: Vec<BufferView>,
    pub users: Vec<UserSpace>,
    /// Only in a delta.
    #[serde(skip_serializing_if = "is_default")]
    pub gone: Vec<BufferId>,
    /// The back end's own record of all that it did since the last observation, in order.
    pub back_end: Vec<BackEndEvent>,
    /// With a vendor's tool: its calls since the last observation, in order.
    #[serde(skip_serializing_if = "is_default")]
    pub tool: Vec<super::ToolCall>,
}

/// A pool's figures as the back end gives them.
#[derive(Debug, Clone, Copy, PartialEq, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PoolSpace {
    pub granularity: Bytes,
    pub total: Bytes,
    pub free: Bytes,
}

#[derive(Debug, Clone, Copy, PartialEq, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PoolView {
    pub pool: Name,
    pub space: PoolSpace,
    /// The scheduler's own count.
    pub used: Bytes,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct BufferView {
    pub buffer: BufferId,
    /// A buffer that names no pool counts in the first.
    #[serde(default, skip_serializing_if = "is_default")]
    pub pool: Option<Name>,
    pub user: Name,
    pub size: Bytes,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct UserSpace {
    pub user: Name,
    pub used: Bytes,
}

/// What the back end is asked to make.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct BufferOrder {
    pub buffer: BufferId,
    pub pool: Name,
    pub user: Name,
    pub size: Bytes,
}

words! {
    StageEnd, "the end of a stage" {
        Done = "done",
        Failed = "failed",
        /// Its caller went away, as in a restart.
        Abandoned = "abandoned",
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum BackEndEvent {
    /// At the start, and whenever a figure changes.
    Pool {
        pool: Name,
        space: PoolSpace,
    },
    Made {
        order: BufferOrder,
        granted: Bytes,
    },
    /// There is no room for it, or it is there already.
    Refused {
        order: BufferOrder,
    },
    /// It takes the place of any stage that has not ended.
    Began {
        job: Name,
        stage: Stage,
    },
    Ended {
        job: Name,
        stage: Stage,
        end: StageEnd,
    },
    Removed {
        buffer: BufferId,
    },
}

impl BackEndEvent {
    pub fn buffer(&self) -> Option<BufferId> {
        match *self {
            BackEndEvent::Pool { .. } => None,
            BackEndEvent::Made { order, .. } | BackEndEvent::Refused { order } => Some(order.buffer),
            BackEndEvent::Began { job, .. } | BackEndEvent::Ended { job, .. } => Some(BufferId::Job(job)),
            BackEndEvent::Removed { buffer } => Some(buffer),
        }
    }
}

/// What the scheduler shows of the buffer of one `job`, or of the persistent one with a `name`.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ExpectBuffer {
    #[serde(skip_serializing_if = "is_default")]
    pub job: Option<Name>,
    #[serde(skip_serializing_if = "is_default")]
    pub name: Option<Name>,
    #[serde(skip_serializing_if = "is_default")]
    pub size: Option<Bytes>,
    /// The stage on which the back end is at work.
    #[serde(skip_serializing_if = "is_default")]
    pub stage: Option<Stage>,
    /// There is no such buffer.
    #[serde(skip_serializing_if = "is_default")]
    pub gone: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ExpectPool {
    pub name: Name,
    #[serde(default, skip_serializing_if = "is_default")]
    pub granularity: Option<Bytes>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub total: Option<Bytes>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub used: Option<Bytes>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub free: Option<Bytes>,
}
