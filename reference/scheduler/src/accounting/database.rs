//! The database's tables, the messages that fill them, and queries by time and node.

use std::collections::BTreeMap;

use schedcheck_models::{
    Audit, Books, Cluster, Hostlist, JobRecord, JobState, Lookup, Name, NodeEvent, Period, ReservationView,
    Seconds,
};

use crate::JobId;
use crate::fault::{Fault, Planted};

/// A job has a new record after each requeue.
pub type RecordId = (JobId, u32);

pub enum Message {
    /// The nodes in their declared order, each with its CPUs.
    Register(Vec<(Name, u64)>),
    NodeDown(Name, u64),
    NodeUp(Name),
    /// A reservation is made or changed, or goes.
    Reserve(Name, Option<ReservedNodes>),
    /// With the job's name, account and user.
    Open(RecordId, Name, Name, Name),
    /// How many CPUs the job asks for, while it is eligible.
    Wait(RecordId, Option<u64>),
    Start(RecordId, Start),
    Suspend(RecordId),
    Resume(RecordId),
    End(RecordId, JobState),
    Restate(RecordId, JobState),
}

pub struct Start {
    pub is_dated: bool,
    pub nodes: Hostlist,
    /// Places in the node list that was registered last.
    pub indices: Vec<u32>,
    pub cpus: u64,
    pub billing: u64,
    pub account: Name,
    pub reservation: Option<Name>,
}

pub struct ReservedNodes {
    pub view: ReservationView,
    pub nodes: Vec<(Name, u64)>,
}

/// Something that held for a period, whose end is unlimited while it still holds.
pub struct Dated<T> {
    pub period: Period,
    pub value: T,
}

fn open<T>(rows: &mut Vec<Dated<T>>, start: Seconds, value: T) {
    rows.push(Dated { period: Period { start, end: Seconds::UNLIMITED }, value });
}

fn close<T>(rows: &mut [Dated<T>], time: Seconds) {
    rows.last_mut().into_iter().for_each(|row| row.period.end = row.period.end.min(time));
}

#[derive(Default)]
pub struct JobRow {
    pub record: JobRecord,
    /// Which of the node lists the indices point into.
    list: usize,
    indices: Vec<u32>,
    pub reservation: Option<Name>,
    /// With the CPUs that it asked for.
    pub waits: Vec<Dated<u64>>,
    pub suspensions: Vec<Dated<()>>,
}

#[derive(Default)]
pub struct Database {
    pub fault: Planted,
    /// Whether the cluster has billing weights.
    pub bills: bool,
    /// Each account with each of its users.
    pub associations: Vec<(Name, Name)>,
    pub node_lists: Vec<Dated<Vec<(Name, u64)>>>,
    /// With the node's CPUs.
    pub events: BTreeMap<Name, Vec<Dated<u64>>>,
    pub reservations: BTreeMap<Name, Vec<Dated<ReservedNodes>>>,
    pub jobs: BTreeMap<RecordId, JobRow>,
}

impl Database {
    pub fn new(cluster: &Cluster, fault: Planted) -> Database {
        let accounts = cluster.accounts.iter();
        let associations =
            accounts.flat_map(|account| account.users.iter().map(|&user| (account.name, user)));
        let bills = cluster.partitions.iter().any(|partition| !partition.billing.is_empty());
        Database { fault, bills, associations: associations.collect(), ..Database::default() }
    }

    pub fn take(&mut self, time: Seconds, message: Message) {
        match message {
            Message::Register(nodes) => {
                close(&mut self.node_lists, time);
                open(&mut self.node_lists, time, nodes);
            }
            Message::NodeDown(node, cpus) => {
                let events = self.events.entry(node).or_default();
                close(events, time);
                open(events, time, cpus);
            }
            Message::NodeUp(node) => close(self.events.entry(node).or_default(), time),
            Message::Reserve(name, booked) => {
                let rows = self.reservations.entry(name).or_default();
                close(rows, time);
                booked.into_iter().for_each(|booked| open(rows, time, booked));
            }
            Message::Open(id, job, account, user) => {
                let record = JobRecord { job, account, user, ..JobRecord::default() };
                self.jobs.insert(id, JobRow { record, ..JobRow::default() });
            }
            Message::Wait(id, _)
            | Message::Start(id, _)
            | Message::Suspend(id)
            | Message::Resume(id)
            | Message::End(id, _)
            | Message::Restate(id, _) => {
                let list = self.node_lists.len().saturating_sub(1);
                if let Some(row) = self.jobs.get_mut(&id) {
                    row.take(time, message, list, self.bills);
                }
            }
        }
    }

    pub fn answer(&self, audit: &Audit) -> Books {
        let events =
            self.events.iter().flat_map(|(&node, rows)| rows.iter().map(move |row| (node, row.period)));
        let event = |(node, Period { start, end })| NodeEvent {
            node,
            start,
            end: (end < Seconds::UNLIMITED).then_some(end),
        };
        Books {
            jobs: self.jobs_since(audit.since).map(|row| row.record.clone()).collect(),
            events: events.filter(|(_, period)| period.end >= audit.since).map(event).collect(),
            rollups: audit.periods.iter().map(|&period| self.roll_up(period)).collect(),
            found: audit.lookups.iter().map(|&lookup| self.look_up(lookup)).collect(),
        }
    }

    fn jobs_since(&self, since: Seconds) -> impl Iterator<Item = &JobRow> {
        self.jobs.values().filter(move |row| row.record.end.is_none_or(|end| end >= since))
    }

    /// Each record's indices are read against the node list of its own time.
    fn look_up(&self, Lookup { node, since }: Lookup) -> Vec<JobRecord> {
        let place_in = |list: &Dated<Vec<(Name, u64)>>| {
            let names = || list.value.iter().map(|&(name, _)| name);
            let declared = names().position(|name| name == node)?;
            let sorted =
                self.fault.is(Fault::SortedNodeIndex).then(|| names().filter(|&name| name < node).count());
            Some(sorted.unwrap_or(declared) as u32)
        };
        let places: Vec<Option<u32>> = self.node_lists.iter().map(place_in).collect();
        let was_there = |row: &&JobRow| {
            let place =
                if self.fault.is(Fault::NewestNodeList) { places.last() } else { places.get(row.list) };
            place.copied().flatten().is_some_and(|place| row.indices.contains(&place))
        };
        self.jobs_since(since).filter(was_there).map(|row| row.record.clone()).collect()
    }
}

impl JobRow {
    fn take(&mut self, time: Seconds, message: Message, list: usize, bills: bool) {
        close(&mut self.waits, time);
        close(&mut self.suspensions, time);
        let record = &mut self.record;
        match message {
            Message::Wait(_, Some(cpus)) => open(&mut self.waits, time, cpus),
            Message::Start(_, start) => {
                (record.state, record.start) = (JobState::Running, start.is_dated.then_some(time));
                (record.nodes, record.cpus, record.account) = (start.nodes, start.cpus, start.account);
                record.billing = bills.then_some(start.billing);
                (self.list, self.indices, self.reservation) = (list, start.indices, start.reservation);
            }
            Message::Suspend(_) => {
                record.state = JobState::Suspended;
                open(&mut self.suspensions, time, ());
            }
            Message::Resume(_) => record.state = JobState::Running,
            Message::End(_, state) => (record.state, record.end) = (state, Some(time)),
            Message::Restate(_, state) => record.state = state,
            _ => {}
        }
    }
}
