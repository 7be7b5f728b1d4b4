//! A job's size where that is more than the same resources on each of so many nodes.

use std::fmt;
use std::str::FromStr;
use std::sync::LazyLock;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::spelling::{ParseError, is_default, spelled};
use super::{Bytes, Constraint, Name, Request, Seconds};

/// The fields of a request that have these names, as they were asked for. `docs/resources.md` says what they mean.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Shape {
    #[serde(skip_serializing_if = "is_default")]
    pub nodes: Option<u32>,
    #[serde(skip_serializing_if = "is_default")]
    pub memory: Option<Bytes>,
    #[serde(skip_serializing_if = "is_default")]
    pub tasks: Option<u32>,
    #[serde(skip_serializing_if = "is_default")]
    pub tasks_per_node: Option<u32>,
    #[serde(skip_serializing_if = "is_default")]
    pub cpus_per_task: Option<u32>,
    #[serde(skip_serializing_if = "is_default")]
    pub memory_per_cpu: Option<Bytes>,
    #[serde(skip_serializing_if = "is_default")]
    pub memory_per_gpu: Option<Bytes>,
    #[serde(skip_serializing_if = "is_default")]
    pub gpus: Option<Gpus>,
    #[serde(skip_serializing_if = "is_default")]
    pub gpus_per_node: Option<Gpus>,
    #[serde(skip_serializing_if = "is_default")]
    pub gpus_per_task: Option<Gpus>,
    #[serde(skip_serializing_if = "is_default")]
    pub enforce_binding: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub constraint: Option<Constraint>,
    #[serde(skip_serializing_if = "is_default")]
    pub switches: Option<u32>,
    #[serde(skip_serializing_if = "is_default")]
    pub switch_wait: Option<Seconds>,
}

impl Shape {
    pub const DEFAULT_SWITCH_WAIT: Seconds = Seconds::minutes(5);
}

impl Request {
    pub fn shape(&self) -> Shape {
        Shape {
            nodes: self.nodes,
            memory: self.memory,
            tasks: self.tasks,
            tasks_per_node: self.tasks_per_node,
            cpus_per_task: self.cpus_per_task,
            memory_per_cpu: self.memory_per_cpu,
            memory_per_gpu: self.memory_per_gpu,
            gpus: self.gpus,
            gpus_per_node: self.gpus_per_node,
            gpus_per_task: self.gpus_per_task,
            enforce_binding: self.enforce_binding,
            constraint: self.constraint.clone(),
            switches: self.switches,
            switch_wait: self.switch_wait,
        }
    }

    /// Whether it has any field of a [`Shape`] but `nodes` and `memory`.
    pub fn has_shape(&self) -> bool {
        Shape { nodes: None, memory: None, ..self.shape() } != Shape::default()
    }
}

/// Spelled `2` or, with a type, `a100:2`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Gpus {
    /// The GRES: `gpu` or `gpu:a100`.
    pub kind: Name,
    pub count: u32,
}

impl Gpus {
    /// The GRES that is a GPU of any type.
    pub fn name() -> Name {
        static NAME: LazyLock<Name> = LazyLock::new(|| Name::new("gpu"));
        *NAME
    }
}

impl FromStr for Gpus {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let (kind, count) = match text.trim().split_once(':') {
            Some((kind, count)) => (format!("gpu:{}", kind.parse::<Name>()?).parse()?, count),
            None => (Gpus::name(), text.trim()),
        };
        let count = count.parse().ok().filter(|&count| count > 0);
        let wrong = || ParseError::new(text, "a number of GPUs", "write 2, or a100:2 with a type");
        Ok(Gpus { kind, count: count.ok_or_else(wrong)? })
    }
}

impl fmt::Display for Gpus {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.kind.as_str().split_once(':') {
            Some((_, kind)) => write!(f, "{kind}:{}", self.count),
            None => self.count.fmt(f),
        }
    }
}

spelled!(Gpus, "a number of GPUs such as 2 or a100:2", deserialize_any);
