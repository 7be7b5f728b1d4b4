//! A vendor's own burst-buffer tool behind the scheduler: what it offers, and what it said in each call.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::spelling::{is_default, words};
use super::{Action, BufferPool, Bytes, Name, Scenario, Seconds, Step};

words! {
    /// The part of the scheduler that calls the tool.
    BufferPlugin, "a buffer plugin" {
        DataWarp = "datawarp",
        Lua = "lua",
    }
}

words! {
    /// Whose fault a finding is.
    Blame, "a blame" {
        Scheduler = "scheduler",
        Tool = "tool",
    }
}

words! {
    /// What leaves a call without an answer. It is the `kind` of a [`super::TargetError::Died`].
    ToolFailure, "a tool's failure" {
        Hangs = "a call hangs",
        Crashes = "a call crashes",
        Malformed = "an answer is malformed",
        Refuses = "a request that fits is refused",
    }
}

impl BufferPlugin {
    /// The option that names its tool, without the dashes.
    pub fn option(self) -> &'static str {
        match self {
            BufferPlugin::DataWarp => "buffer-tool",
            BufferPlugin::Lua => "buffer-lua",
        }
    }

    pub fn has_persistent_buffers(self) -> bool {
        self == BufferPlugin::DataWarp
    }

    /// Why its tool cannot be asked for this, if that is so.
    pub fn lacks(self, action: &Action) -> Option<&'static str> {
        let is_persistent = match action {
            Action::SetGranularity(_) => return Some("no call changes the granularity of a vendor's tool"),
            Action::Submit(request) => request.buffer.is_some_and(|buffer| buffer.persistent().is_some()),
            other => matches!(other, Action::CreateBuffer(_) | Action::DestroyBuffer(_)),
        };
        (is_persistent && !self.has_persistent_buffers())
            .then_some("the Lua plugin has no persistent buffers")
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct BufferTool {
    pub plugin: BufferPlugin,
    /// The name of its file.
    pub name: String,
    pub sha256: String,
    /// Of the list of all files that it sees of its folder, as `sha256sum` prints it.
    pub folder_sha256: String,
    /// Those that it reports by itself. Generated cases have these, if there are any.
    pub pools: Vec<BufferPool>,
    /// It can have a scenario's pools instead.
    pub takes_pools: bool,
    /// The real time that a call may take.
    pub patience: Seconds,
}

impl BufferTool {
    pub fn can_play(&self, scenario: &Scenario) -> bool {
        let has = |pool: &BufferPool| self.pools.contains(pool) || self.takes_pools && pool.surplus == 0;
        let mut actions = scenario.steps.iter().flat_map(Step::actions);
        scenario.cluster.pools.iter().all(has) && actions.all(|action| self.plugin.lacks(action).is_none())
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ToolCall {
    /// The call and the ends of its answer, for a reader.
    pub text: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub said: Option<Said>,
}

impl ToolCall {
    /// So many of the last calls are shown with a finding.
    pub const SHOWN: usize = 10;
}

/// What an answer means. Names are the tool's own, and a token names a buffer.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Said {
    Pools(Vec<ToolPool>),
    /// All that it has.
    Buffers(Vec<ToolBuffer>),
    /// `order` has the size that was asked for.
    Setup {
        order: ToolBuffer,
        pool: Name,
        done: bool,
    },
    Size {
        token: Name,
        size: Bytes,
    },
    /// A stage, or another call on a buffer that changes no size.
    Work {
        token: Name,
        done: bool,
    },
    /// It is done, too, if there was no such buffer.
    Teardown {
        token: Name,
        done: bool,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ToolPool {
    pub name: Name,
    pub granularity: Bytes,
    pub total: Bytes,
    /// A Lua script may leave the counting to the scheduler.
    #[serde(default, skip_serializing_if = "is_default")]
    pub free: Option<Bytes>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ToolBuffer {
    pub token: Name,
    pub uid: u32,
    pub size: Bytes,
}
