//! What a target has shown so far, indexed so that following a step costs what the step changed.

mod absorb;
mod amounts;
mod buffers;
mod build;
mod crash;
mod demand;
mod holdings;
mod index;
mod job;
pub(crate) mod machine;
mod meaning;
mod members;
mod node;
mod node_table;
mod policy;
mod reservations;
mod spending;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashSet, VecDeque};

pub use absorb::Moment;
pub(crate) use absorb::{Change, JobChange};
pub(crate) use buffers::RealBuffer;
pub(crate) use build::{Build, gpu_kinds, is_gpu};
pub(crate) use demand::{Demand, Memory, gpus_in, switch_wait};
pub(crate) use holdings::{Holdings, cpus_given};
pub(crate) use job::essence;
pub use job::{Job, JobId};
pub use machine::{MachineFlaw, check_geometry};
pub(crate) use meaning::{apply_update, gres_serves, usable, with_failed_nodes};
pub(crate) use node::{Node, Room, Tenant};
pub(crate) use policy::{Bounded, Rank, each_qos, in_each_qos};

use crate::catalog::{Excuse, Granted, Id};
use schedcheck_models::{
    Array, Capabilities, Cluster, Feature, JobState, JobView, LicenseView, Measure, Name, NameMap, NameSet,
    NodeView, Partition, PartitionView, Promises, Request, ReservationView, Roster, Scope, Seconds, Subject,
    UsageView,
};

pub struct World {
    /// The configuration, with every accepted change.
    pub cluster: Cluster,
    pub promises: Promises,
    features: [bool; Feature::ALL.len()],
    pub(crate) granted: Granted,
    pub now: Seconds,
    pub database_is_stopped: bool,
    /// An action has taken a node out of service.
    pub(crate) has_had_outage: bool,
    pub(crate) was_restarted: bool,
    /// The history is made of a cluster's own records.
    pub(crate) has_gaps: bool,
    /// The expected starts that it shows are those of an earlier moment.
    pub(crate) plan_is_stale: bool,

    /// In the order of submission.
    pub(crate) jobs: Roster<Job>,
    job_ids: NameMap<JobId>,
    arrays: NameMap<Array>,
    /// The view of each job that is not shown yet, but for its name.
    blank_view: JobView,
    /// Jobs that the target has just forgotten, and that the next moment drops.
    pub(crate) departed: Vec<JobId>,
    dropped: job::Dropped,
    /// Jobs that are shown and have not ended.
    pub(crate) live: BTreeSet<JobId>,
    /// Waiting jobs that are not held, by the best rank that each can have.
    pub(crate) queue: BTreeSet<(Reverse<Rank>, JobId)>,
    /// Running jobs, by the end of their limit.
    pub(crate) running: BTreeSet<(Seconds, JobId)>,
    pub(crate) suspended: BTreeSet<JobId>,
    pub(crate) completing: BTreeSet<JobId>,
    pub(crate) holdings: Holdings,
    spending: spending::Spending,

    pub(crate) nodes: node_table::NodeTable,
    /// How many nodes offer each kind of room.
    pub(crate) rooms: BTreeMap<Room, u32>,
    overlaps: members::Overlaps,
    /// Nodes that the target has shown and then ceased to.
    former_nodes: NameSet,
    /// The most CPUs that any node has had.
    most_cpus: u64,
    most_threads: u64,
    builds: NameMap<std::rc::Rc<Build>>,
    /// Some partition has, or had, a default or largest memory.
    has_memory_rules: bool,
    has_job_limits: bool,
    has_account_tree: bool,
    /// The measures beyond the basic ones that a limit names.
    limited_resources: Vec<Measure>,

    pub(crate) partitions: BTreeMap<Name, PartitionView>,
    /// Partitions as they were declared. A job may outlast its partition.
    declared: NameMap<Partition>,
    pub(crate) reservations: BTreeMap<Name, ReservationView>,
    pub(crate) licenses: BTreeMap<Name, LicenseView>,
    pub(crate) usage: BTreeMap<Scope, UsageView>,
    /// Of a Blue Gene.
    pub(crate) machine: Option<Box<machine::Machine>>,
    pub(crate) buffers: buffers::Buffers,

    /// What changed so lately that a crash may undo it.
    unsaved: VecDeque<(Seconds, Subject)>,
    unsure_jobs: HashSet<Subject>,
    /// Nodes and reservations.
    unsure_places: HashSet<Subject>,
    pub(crate) forgot: Option<crash::Forgetting>,
    /// Counts the moments, to mark what one moment has touched.
    moment: u64,
}

impl World {
    pub(crate) fn new(cluster: Cluster, promises: Promises, declared: &Capabilities) -> World {
        let mut world = World {
            has_memory_rules: cluster.partitions.iter().any(Partition::has_memory_rules),
            has_job_limits: false,
            has_account_tree: cluster.accounts.iter().any(|account| account.parent.is_some()),
            most_threads: 1,
            builds: NameMap::default(),
            limited_resources: Vec::new(),
            arrays: NameMap::default(),
            granted: Granted::to(&declared.quirks),
            machine: machine::Machine::of(&cluster),
            declared: cluster
                .partitions
                .iter()
                .map(|partition| (partition.name, partition.clone()))
                .collect(),
            cluster,
            promises,
            features: std::array::from_fn(|place| declared.features.contains(&Feature::ALL[place])),
            now: Seconds::ZERO,
            database_is_stopped: false,
            has_had_outage: false,
            was_restarted: false,
            has_gaps: false,
            plan_is_stale: false,
            jobs: Roster::default(),
            departed: Vec::new(),
            dropped: Default::default(),
            job_ids: NameMap::default(),
            blank_view: JobView::default(),
            live: BTreeSet::new(),
            queue: BTreeSet::new(),
            running: BTreeSet::new(),
            suspended: BTreeSet::new(),
            completing: BTreeSet::new(),
            holdings: Holdings::default(),
            spending: Default::default(),
            nodes: Default::default(),
            rooms: BTreeMap::new(),
            overlaps: Default::default(),
            former_nodes: NameSet::default(),
            most_cpus: 0,
            partitions: BTreeMap::new(),
            reservations: BTreeMap::new(),
            licenses: BTreeMap::new(),
            usage: BTreeMap::new(),
            buffers: Default::default(),
            unsaved: VecDeque::new(),
            unsure_jobs: HashSet::new(),
            unsure_places: HashSet::new(),
            forgot: None,
            moment: 0,
        };
        world.find_builds();
        world.find_limited_resources();
        world
    }

    /// A job that was accepted or shown, even if the target has forgotten it since, unless the cluster
    /// has a `min_job_age`.
    pub fn job(&self, name: Name) -> Option<&Job> {
        self.job_ids.get(&name).map(|&id| &self.jobs[id])
    }

    /// Whether a job of this name was ever accepted or shown.
    pub fn has_had_job(&self, name: Name) -> bool {
        self.reached(name).is_some()
    }

    pub(crate) fn reached(&self, name: Name) -> Option<job::Reached> {
        self.job(name).map(|job| job.reached).or_else(|| self.dropped.get(name))
    }

    /// The job of this name, or each task of the array.
    pub fn jobs_named(&self, name: Name) -> Vec<Name> {
        match self.arrays.get(&name).filter(|_| !self.has_had_job(name)) {
            Some(&array) => Request { job: name, array: Some(array), ..Request::default() }.job_names(),
            None => vec![name],
        }
    }

    pub fn has_had_node(&self, name: Name) -> bool {
        self.node(name).is_some() || self.former_nodes.contains(&name)
    }

    pub fn node(&self, name: Name) -> Option<&NodeView> {
        self.nodes.get(&name).map(|node| &node.view)
    }

    /// A job that only its health check holds does not count as completing.
    pub fn has_job_in(&self, state: JobState) -> bool {
        match state {
            JobState::Running => !self.running.is_empty(),
            JobState::Suspended => !self.suspended.is_empty(),
            JobState::Completing => self.completing.iter().any(|&id| !self.jobs[id].view.is_cleaning()),
            _ => self.jobs.iter().any(|job| job.shown && job.view.state == state),
        }
    }

    pub(crate) fn has(&self, feature: Feature) -> bool {
        self.features[feature as usize]
    }

    /// Whether the target has this excuse, which is then counted. Ask last, once nothing else lets the check pass.
    #[inline]
    pub(crate) fn excuses(&self, excuse: impl Into<Excuse>) -> bool {
        let excuse = excuse.into();
        debug_assert!(excuse.ids().len() == 1, "{excuse} has several invariants");
        self.granted.grant(excuse.ids()[0], excuse)
    }

    /// As `excuses`, for an excuse of several invariants.
    #[inline]
    pub(crate) fn excuses_from(&self, id: Id, excuse: impl Into<Excuse>) -> bool {
        self.granted.grant(id, excuse.into())
    }

    /// As `excuses`, without counting: for bounds that are worked out before they are needed.
    #[inline]
    pub(crate) fn allows(&self, excuse: impl Into<Excuse>) -> bool {
        self.granted.allows(excuse.into())
    }

    /// How far off a time may be.
    pub fn resolution(&self) -> Seconds {
        self.promises.resolution.max(Seconds(1))
    }

    /// How long something that is due may stay undone: one resolution to notice it, and one to do it.
    pub fn patience(&self) -> Seconds {
        self.resolution() + self.resolution()
    }
}
