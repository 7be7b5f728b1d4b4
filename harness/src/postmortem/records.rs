//! What each file says, sorted by job.

use std::collections::{BTreeMap, HashMap};

use schedcheck_models::{Complaint, Hostlist, JobState, Name, NameMap, Period, ReservationView, Seconds};
use schedcheck_slurm::records::Update;

use crate::trace::sacct::record::{Owner, Record, Size};

/// A job's row in a snapshot. It holds until the next one of that job.
#[derive(Debug, Clone, PartialEq, Default)]
pub(super) struct Sighting {
    pub time: Seconds,
    /// Absent if the snapshot lacks the job.
    pub state: Option<JobState>,
    /// Its nodes boot, and its start will be set anew.
    pub is_configuring: bool,
    pub owner: Owner,
    pub priority: Option<u32>,
    pub submit: Option<Seconds>,
    /// Of a waiting job, the expected one.
    pub start: Option<Seconds>,
    pub end: Option<Seconds>,
    pub limit: Option<Seconds>,
    pub size: Size,
    pub nodes: Hostlist,
    pub planned: Hostlist,
    pub required: Hostlist,
    pub reason: Name,
    pub waits_for_nodes: bool,
}

/// What the log says of a job.
#[derive(Debug, Clone, PartialEq)]
pub(super) enum Note {
    Submitted(Option<u32>),
    Run(Hostlist, Name),
    Ended,
    Taken,
    Requeued,
    Updated(Update),
}

/// What it says of anything else.
#[derive(Debug, Clone, PartialEq)]
pub(super) enum Entry {
    Started,
    Stopping,
    Reconfigured,
    DatabaseLost,
    Fatal { kind: String, text: String },
    Complaint(Box<Complaint>),
    Out { nodes: Hostlist, is_down: bool },
    Back { node: Name, is_resumed: bool },
    NodeRemoved(Name),
    PartitionUpdated(Option<&'static str>),
    PartitionRemoved(Name),
    Reserved(Box<ReservationView>),
    Unreserved(Name),
}

/// The database's own report of an hour with more time than is possible.
pub(super) struct Overfull {
    pub used: u64,
    pub reported: u64,
    pub text: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Event {
    pub node: Name,
    pub start: Seconds,
    pub end: Option<Seconds>,
    /// Or else drained. Absent if the file does not say.
    pub is_down: Option<bool>,
}

/// A wait, and the run that may follow it.
#[derive(Debug, Clone, Default)]
pub(super) struct Attempt {
    pub queued: Seconds,
    pub start: Option<Seconds>,
    /// Absent if it lasts to the end of the records.
    pub end: Option<Seconds>,
    pub nodes: Hostlist,
    /// As the log has it.
    pub partition: Name,
    /// Its place among the job's rows.
    pub row: Option<u32>,
    /// The log or a snapshot has the run.
    pub is_confirmed: bool,
    /// No file has its end, or anything after its start.
    pub is_guessed: bool,
}

#[derive(Default)]
pub(super) struct Job {
    pub name: Name,
    pub rows: Vec<Record>,
    pub sightings: Vec<Sighting>,
    pub notes: Vec<(Seconds, Note)>,
    /// What all those come to.
    pub attempts: Vec<Attempt>,
    /// When the controller no longer had it.
    pub gone: Seconds,
}

#[derive(Default)]
pub(super) struct Records {
    pub jobs: Vec<Job>,
    places: NameMap<usize>,
    /// The log may give a task of an array only by its own number.
    pub numbers: HashMap<u32, usize>,
    pub has_rows: bool,
    pub snapshots: Vec<Seconds>,
    /// The snapshots are not only of waiting jobs.
    pub lists_runs: bool,
    pub events: Option<Vec<Event>>,
    pub entries: Vec<(Seconds, Entry)>,
    /// Of each file, from the controller's first line to its last.
    pub log_parts: Vec<Period>,
    pub lines: u64,
    /// How often each complaint was logged. Only the first of those are among the entries.
    pub complaints: BTreeMap<String, u64>,
    pub overfull: BTreeMap<Seconds, Overfull>,
    /// Around each time at which the clock was set for summer or winter.
    pub clock_changes: Vec<Period>,
    /// With the time at which it was seen.
    pub version: Option<(Seconds, String)>,
}

impl Records {
    pub fn place_of(&mut self, name: Name) -> usize {
        *self.places.entry(name).or_insert_with(|| {
            self.jobs.push(Job { name, ..Job::default() });
            self.jobs.len() - 1
        })
    }

    pub fn find(&self, name: Name) -> Option<usize> {
        self.places.get(&name).copied()
    }

    /// The last one counts.
    pub fn note_version(&mut self, time: Seconds, version: &str) {
        if schedcheck_slurm::options::release(version).is_some() {
            self.version = self.version.take().max(Some((time, version.into())));
        }
    }
}

impl Job {
    /// Absent before the first, and while the snapshots lack the job.
    pub fn sighting_at(&self, time: Seconds) -> Option<&Sighting> {
        self.sightings[..self.sightings.partition_point(|own| own.time <= time)]
            .last()
            .filter(|own| own.state.is_some())
    }

    pub fn updates(&self) -> impl DoubleEndedIterator<Item = (Seconds, Update)> {
        self.notes
            .iter()
            .filter_map(|(time, note)| if let Note::Updated(own) = note { Some((*time, *own)) } else { None })
    }

    /// The last time at which the snapshots may have had it. It is unlimited if the last one has.
    pub fn last_shown(&self) -> Option<Seconds> {
        self.sightings.last().map(|last| last.state.map_or(last.time - Seconds(1), |_| Seconds::UNLIMITED))
    }

    /// Of a task.
    pub fn array(&self) -> Option<Name> {
        self.name.as_str().split_once('_').map(|(array, _)| Name::new(array))
    }

    pub fn is_of_array(&self) -> bool {
        self.name.as_str().contains('_') || self.rows.iter().any(|row| row.is_of_waiting_tasks)
    }
}
