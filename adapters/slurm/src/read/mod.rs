//! What `scontrol -d -o show` prints, as views. An error is output that cannot be read.

mod jobs;
mod log;
mod nodes;
mod record;
mod shape;
mod shares;
mod sheets;
mod usage;

use std::collections::{BTreeSet, HashMap};
use std::fmt;

use schedcheck_models::{Cluster, Features, JobView, Name, NameMap, Observation, Seconds};

pub use self::log::complaints;
pub use self::record::Record;
pub use self::sheets::sheets;
use super::dialect::Dialect;
use super::names::Names;
pub use crate::records::{gist, job_state};

pub type Read<T> = Result<T, String>;

/// How a command names a job. A task that still waits with others has no number of its own.
#[derive(Debug, Clone, Copy)]
pub struct JobId {
    pub number: u32,
    pub task: Option<u32>,
}

impl fmt::Display for JobId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", self.number)?;
        self.task.map_or(Ok(()), |task| write!(f, "_{task}"))
    }
}

/// What a command must know of a job.
#[derive(Debug, Clone, Copy)]
pub struct Handle {
    pub id: JobId,
    pub cpus_each: u64,
}

pub type Handles = NameMap<Handle>;

/// A request whose job is shown with its shape.
pub struct Shaped {
    pub features: Features,
    /// Slurm shows these as it does the GPUs of `gres`.
    pub has_gpus_per_node: bool,
}

#[derive(Default)]
pub struct Snapshot {
    pub observation: Observation,
    pub handles: Handles,
    /// By the number that scripts and logs use.
    pub by_number: HashMap<u32, Name>,
    /// Each job with the number of its record, which tasks may share.
    pub records: Vec<(u32, Name)>,
    /// The numbers of the jobs that events have made.
    pub asides: Vec<u32>,
    /// As scontrol printed it.
    text: String,
    /// Why the observation cannot be judged, if the release hides something that it needs.
    pub hidden: Option<String>,
    /// The records of arrays that no longer name their tasks, each with the array's number.
    emptied: Vec<(u32, JobView)>,
}

pub struct Reader<'a> {
    pub dialect: &'a Dialect,
    pub names: &'a Names,
    pub uids: &'a NameMap<u32>,
    /// By a request's name, the number that `sbatch` gave it.
    pub accepted: &'a NameMap<u32>,
    /// The jobs that were shown last, and those accepted since.
    pub known: &'a Handles,
    /// By a request's name.
    pub shaped: &'a NameMap<Shaped>,
    pub cluster: &'a Cluster,
    /// Under select/cray: the numbers of the jobs whose health checks have begun and not ended.
    pub held_checks: Option<BTreeSet<u32>>,
    pub now: Seconds,
}

/// Prompts, headings and the ways of saying that a list is empty.
const NO_RECORD: [&str; 7] = [
    "show ",
    "update ",
    "No ",
    "Current Association Manager",
    "Association Records",
    "QOS Records",
    "User Records",
];

/// The lines that hold a record. An scontrol that was built with readline also repeats each command.
pub fn records(output: &str) -> impl Iterator<Item = &str> {
    let lines = output.lines().map(|line| line.trim_start_matches("scontrol: ").trim());
    lines.filter(|&line| {
        !["", "scontrol:"].contains(&line) && !NO_RECORD.iter().any(|start| line.starts_with(start))
    })
}

impl Reader<'_> {
    pub fn snapshot(&self, output: &str) -> Read<Snapshot> {
        let mut snapshot = Snapshot { text: output.into(), ..Snapshot::default() };
        snapshot.observation.now = self.now;
        // By partition: the indices of the nodes that its bitmap holds.
        let mut members = NameMap::<Vec<u32>>::default();
        for line in records(output) {
            self.add(&Record::new(line), &mut snapshot, &mut members)
                .map_err(|cause| format!("{cause} in `{line}`"))?;
        }
        self.add_emptied(&mut snapshot);
        for partition in
            snapshot.observation.partitions.iter_mut().filter(|_| self.dialect.nodes_list_partitions)
        {
            partition.nodes.indices = Some(members.remove(&partition.partition).unwrap_or_default().into());
        }
        if snapshot.observation.nodes.is_empty() {
            Err(format!("no node in `{output}`"))
        } else {
            Ok(snapshot)
        }
    }

    fn add(&self, record: &Record, snapshot: &mut Snapshot, members: &mut NameMap<Vec<u32>>) -> Read<()> {
        let observation = &mut snapshot.observation;
        match record.kind() {
            "JobId" => self.add_jobs(record, snapshot)?,
            "NodeName" => {
                let index = observation.nodes.len() as u32;
                observation.nodes.push(self.node(record, index)?);
                snapshot.hidden = snapshot.hidden.take().or(self.hidden_state(record));
                for partition in record.list("Partitions") {
                    members.entry(self.names.original(partition)).or_default().push(index);
                }
            }
            "PartitionName" => observation.partitions.push(self.partition(record)?),
            "ReservationName" => observation.reservations.push(self.reservation(record)?),
            "LicenseName" => observation.licenses.push(self.license(record)?),
            "ClusterName" => observation.usage.extend(self.association(record)?),
            "QOS" => observation.usage.extend(self.qos(record)?),
            _ => return Err("an unknown kind of record".into()),
        }
        Ok(())
    }
}
