//! What a job asks for.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize, Serializer};

use super::spelling::{ParseError, is_default, list, spelled, words};
use super::units::time_limit;
use super::{
    Array, BlockTerms, BufferRequest, Bytes, Connection, Constraint, Counts, Geometry, Gpus, Hostlist, Name,
    Pace, Resources, Seconds, Shape, Wide,
};

/// A submission, as a scenario writes it. A target fills in its defaults, and shows the result as `Terms`.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Request {
    pub job: Name,
    #[serde(default, skip_serializing_if = "is_default")]
    pub nodes: Option<u32>,
    /// On a Blue Gene, where `nodes` counts midplanes: compute nodes, or else the lengths of a box.
    #[serde(default, skip_serializing_if = "is_default")]
    pub cnodes: Option<u32>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub geometry: Option<Geometry>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub no_rotate: bool,
    #[serde(default, skip_serializing_if = "is_default", deserialize_with = "list")]
    pub connection: Vec<Connection>,
    /// CPUs, memory and GRES are for each node.
    #[serde(default, skip_serializing_if = "is_default", with = "Wide::<Option<u64>>")]
    pub cpus: Option<u64>,
    #[serde(default, skip_serializing_if = "is_default", alias = "mem")]
    pub memory: Option<Bytes>,
    #[serde(default, skip_serializing_if = "is_default", with = "Wide::<Counts>")]
    pub gres: Counts,
    /// Over all its nodes, each of which gets at least one.
    #[serde(default, skip_serializing_if = "is_default")]
    pub tasks: Option<u32>,
    /// With `tasks`, the most on a node; without, the number on each.
    #[serde(default, skip_serializing_if = "is_default")]
    pub tasks_per_node: Option<u32>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub cpus_per_task: Option<u32>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub memory_per_cpu: Option<Bytes>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub memory_per_gpu: Option<Bytes>,
    /// Over all its nodes, each of which gets at least one.
    #[serde(default, skip_serializing_if = "is_default")]
    pub gpus: Option<Gpus>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub gpus_per_node: Option<Gpus>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub gpus_per_task: Option<Gpus>,
    /// Its CPUs are on the sockets to which its GPUs are bound.
    #[serde(default, skip_serializing_if = "is_default")]
    pub enforce_binding: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub constraint: Option<Constraint>,
    /// The most leaf switches over its nodes, until it has waited for `switch_wait`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub switches: Option<u32>,
    /// Left out: [`Shape::DEFAULT_SWITCH_WAIT`].
    #[serde(default, skip_serializing_if = "is_default")]
    pub switch_wait: Option<Seconds>,
    #[serde(default, skip_serializing_if = "is_default", with = "Wide::<Counts>")]
    pub licenses: Counts,
    /// Shares its nodes with no running job, and gets all their CPUs.
    #[serde(default, skip_serializing_if = "is_default")]
    pub exclusive: bool,
    /// Nodes that must be among the job's. A job of fewer `nodes` is refused, or gets some of them.
    #[serde(default, skip_serializing_if = "is_default")]
    pub nodelist: Hostlist,
    #[serde(default, skip_serializing_if = "is_default")]
    pub exclude: Hostlist,
    #[serde(default, skip_serializing_if = "is_default", deserialize_with = "time_limit", alias = "time")]
    pub limit: Option<Seconds>,
    /// The scheduler may cut the limit down to this, to start the job sooner.
    #[serde(default, skip_serializing_if = "is_default", deserialize_with = "time_limit")]
    pub min_limit: Option<Seconds>,
    /// The earliest start.
    #[serde(default, skip_serializing_if = "is_default")]
    pub begin: Option<Seconds>,
    /// The job does not start unless its limit ends by then.
    #[serde(default, skip_serializing_if = "is_default")]
    pub deadline: Option<Seconds>,
    /// With several, the job runs in one of them.
    #[serde(default, skip_serializing_if = "is_default", deserialize_with = "list")]
    pub partition: Vec<Name>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub user: Option<Name>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub account: Option<Name>,
    /// With several, the job runs in one of them.
    #[serde(
        default,
        skip_serializing_if = "is_default",
        deserialize_with = "list",
        serialize_with = "one_or_list"
    )]
    #[schemars(with = "OneOrList")]
    pub qos: Vec<Name>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub reservation: Option<Name>,
    /// All must be met. A job with one that can never be met stays pending.
    #[serde(default, skip_serializing_if = "is_default", deserialize_with = "list")]
    pub dependency: Vec<Dependency>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub array: Option<Array>,
    /// Submitted held.
    #[serde(default, skip_serializing_if = "is_default")]
    pub hold: bool,
    /// The runner sends `finish` once the job has run this long. A target ignores it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub runtime: Option<Seconds>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub epilog: Epilog,
    /// Runs once the last epilog has ended.
    #[serde(default, skip_serializing_if = "is_default")]
    pub health_check: Pace,
    #[serde(default, skip_serializing_if = "is_default")]
    pub buffer: Option<BufferRequest>,
    /// Options of the target's own table, which the judge does not understand.
    #[serde(default, skip_serializing_if = "is_default")]
    pub slurm: Vec<String>,
}

/// One name, or a list of several.
#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
enum OneOrList<'a> {
    One(Name),
    List(&'a [Name]),
}

/// A target that takes one QOS only is never sent a list.
fn one_or_list<S: Serializer>(names: &[Name], serializer: S) -> Result<S::Ok, S::Error> {
    if let [only] = names { OneOrList::One(*only) } else { OneOrList::List(names) }.serialize(serializer)
}

impl Request {
    pub const DEFAULT_MEMORY: Bytes = Bytes::mebibytes(1);
    pub const DEFAULT_LIMIT: Seconds = Seconds::hours(1);

    /// The jobs that this makes: itself, or the tasks `a_0`, `a_1` and so on of an array `a`.
    pub fn job_names(&self) -> Vec<Name> {
        self.each_job().collect()
    }

    pub fn each_job(&self) -> impl Iterator<Item = Name> + use<> {
        let (job, array) = (self.job, self.array);
        let tasks = array.unwrap_or(Array::of(0, 0)).tasks();
        tasks.map(move |task| array.map_or(job, |_| Name::new(&format!("{job}_{task}"))))
    }

    pub fn job_count(&self) -> u64 {
        self.array.map_or(1, Array::count)
    }

    /// Whether `name` is among [`Request::each_job`].
    pub fn makes(&self, name: Name) -> bool {
        let Some(array) = self.array else { return name == self.job };
        Array::task_of(name).is_some_and(|(job, task)| job == self.job.as_str() && array.has(task))
    }
}

/// What a job asks for, without defaults. A target shows its own reading of these.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Terms {
    pub nodes: u32,
    /// Of every job on a Blue Gene.
    #[serde(skip_serializing_if = "is_default")]
    pub block: Option<Arc<BlockTerms>>,
    /// Asked for on each node, which may be less than the job was given.
    pub each: Resources,
    /// Of a job that was submitted with one. Of such a job `nodes`, and the CPUs and memory of `each`, are not read,
    /// nor are the fields of the shape that it left out.
    #[serde(skip_serializing_if = "is_default")]
    pub shape: Option<Arc<Shape>>,
    #[serde(skip_serializing_if = "is_default", with = "Wide::<Counts>")]
    pub licenses: Counts,
    #[serde(skip_serializing_if = "is_default")]
    pub exclusive: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub nodelist: Hostlist,
    #[serde(skip_serializing_if = "is_default")]
    pub exclude: Hostlist,
    pub limit: Seconds,
    #[serde(skip_serializing_if = "is_default")]
    pub min_limit: Option<Seconds>,
    #[serde(skip_serializing_if = "is_default")]
    pub deadline: Option<Seconds>,
    /// A job that has started shows only the one in which it runs.
    pub partitions: Vec<Name>,
    pub user: Name,
    /// The account and the QOS are absent in a cluster without accounts.
    #[serde(skip_serializing_if = "is_default")]
    pub account: Option<Name>,
    #[serde(skip_serializing_if = "is_default")]
    pub qos: Option<Name>,
    /// All those of a waiting job that has several. Its `qos` is any one of them.
    #[serde(skip_serializing_if = "is_default")]
    pub several_qos: Vec<Name>,
    #[serde(skip_serializing_if = "is_default")]
    pub reservation: Option<Name>,
}

/// Changes the fields that it names, as an administrator.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct JobUpdate {
    pub job: Name,
    #[serde(default, skip_serializing_if = "is_default", deserialize_with = "time_limit")]
    pub limit: Option<Seconds>,
    /// Only for a waiting job: the runner never resizes one that runs.
    #[serde(default, skip_serializing_if = "is_default")]
    pub nodes: Option<u32>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub memory: Option<Bytes>,
    #[serde(default, skip_serializing_if = "is_default", with = "Wide::<Option<Counts>>")]
    pub licenses: Option<Counts>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub begin: Option<Seconds>,
    #[serde(default, skip_serializing_if = "is_default", deserialize_with = "list")]
    pub partition: Vec<Name>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub account: Option<Name>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub qos: Option<Name>,
    /// Options of the target's own table, which the judge does not understand.
    #[serde(default, skip_serializing_if = "is_default")]
    pub slurm: Vec<String>,
}

/// What the epilog does on each node, after each run of a job.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum Epilog {
    #[default]
    Instant,
    /// Fails at once, which drains the node.
    Failing,
    /// Keeps the node completing until `end_epilog`.
    Held,
    /// To a target, the same as `Held`: the runner sends `end_epilog` after this long.
    Timed(Seconds),
}

impl Epilog {
    pub fn waits(self) -> bool {
        matches!(self, Epilog::Held | Epilog::Timed(_))
    }
}

impl FromStr for Epilog {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        match text.trim().to_ascii_lowercase().as_str() {
            "instant" => Ok(Epilog::Instant),
            "failing" => Ok(Epilog::Failing),
            "held" => Ok(Epilog::Held),
            _ => text.parse().map(Epilog::Timed).map_err(|_| {
                ParseError::new(text, "an epilog", "use instant, held, failing or a time such as 5m")
            }),
        }
    }
}

impl fmt::Display for Epilog {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Epilog::Instant => f.write_str("instant"),
            Epilog::Failing => f.write_str("failing"),
            Epilog::Held => f.write_str("held"),
            Epilog::Timed(length) => length.fmt(f),
        }
    }
}

spelled!(Epilog, "an epilog", deserialize_str);

words! {
    After, "a kind of dependency" {
        /// The other job has started, or was cancelled.
        Start = "after",
        End = "afterany",
        Success = "afterok",
        Failure = "afternotok",
    }
}

/// Spelled `afterok:a`. The other job is a plain job, one task of an array or a whole array.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Dependency {
    pub after: After,
    pub job: Name,
}

impl FromStr for Dependency {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let (after, job) = text
            .split_once(':')
            .ok_or_else(|| ParseError::new(text, "a dependency", "write it as afterok:JOB"))?;
        Ok(Dependency { after: after.parse()?, job: job.parse()? })
    }
}

impl fmt::Display for Dependency {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}", self.after, self.job)
    }
}

spelled!(Dependency, "a dependency such as afterok:a", deserialize_str);
