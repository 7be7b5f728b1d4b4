//! The controller's side: it remembers what it has told the database, and queues what is new.

use std::collections::{BTreeMap, BTreeSet};

use schedcheck_models::{
    Cluster, JobState, JobView, Name, NameMap, NodeState, NodeView, ReservationView, Seconds,
};

use super::database::{Message, RecordId, ReservedNodes, Start};
use crate::JobId;
use crate::fault::{Fault, Planted};
use crate::terms::asked_cpus;

/// What the database has been told of a job's newest record.
#[derive(Clone, Copy, PartialEq)]
enum ToldState {
    Waiting { asks: Option<u64> },
    Running,
    Suspended,
    Ended(JobState),
}

#[derive(Default)]
pub struct Agent {
    fault: Planted,
    pub(super) queue: Vec<(Seconds, Message)>,
    pub(super) is_cut_off: bool,
    /// With the count of requeues that the record belongs to.
    jobs: BTreeMap<JobId, (u32, ToldState)>,
    /// Each node's place in the declared order, and its CPUs.
    nodes: NameMap<(u32, u64)>,
    out_of_service: BTreeSet<Name>,
    reservations: BTreeMap<Name, ReservationView>,
}

impl Agent {
    pub(super) fn new(fault: Planted) -> Agent {
        Agent { fault, ..Agent::default() }
    }

    pub fn crash(&mut self) {
        if self.fault.is(Fault::QueueLostInCrash) {
            self.queue.clear();
        }
    }

    pub fn upgrade(&mut self) {
        if self.fault.is(Fault::UpgradeDropsQueue) {
            self.queue.clear();
        }
    }

    pub fn register(&mut self, now: Seconds, cluster: &Cluster) {
        let groups = cluster.nodes.iter();
        let list: Vec<(Name, u64)> =
            groups.flat_map(|group| group.names.iter().map(|&name| (name, group.capacity().cpus))).collect();
        self.nodes = list.iter().zip(0..).map(|(&(name, cpus), index)| (name, (index, cpus))).collect();
        for node in self.out_of_service.extract_if(.., |node| !self.nodes.contains_key(node)) {
            self.queue.push((now, Message::NodeUp(node)));
        }
        self.queue.push((now, Message::Register(list)));
    }

    /// `is_busy` says that a job runs or is completing there, so that a drained node is still draining.
    pub fn node(&mut self, now: Seconds, view: &NodeView, is_busy: bool) {
        let is_busy = is_busy && !self.fault.is(Fault::DrainingCountsAsDown);
        if view.state == NodeState::Down || (view.drain && !is_busy) {
            if self.out_of_service.insert(view.node) {
                self.queue.push((now, Message::NodeDown(view.node, view.capacity.cpus)));
            }
        } else if self.out_of_service.remove(&view.node) && !self.fault.is(Fault::EventLeftOpen) {
            self.queue.push((now, Message::NodeUp(view.node)));
        }
    }

    pub fn reservations(&mut self, now: Seconds, views: Vec<ReservationView>) {
        let mut old = std::mem::take(&mut self.reservations);
        for view in views {
            let (name, nodes) = (view.reservation, &view.nodes.names);
            let facts =
                |view: &ReservationView| (view.start, view.end, view.nodes.names.clone(), view.users.clone());
            if old.remove(&name).is_none_or(|old| facts(&old) != facts(&view)) {
                let nodes = nodes.iter().filter_map(|&node| Some((node, self.nodes.get(&node)?.1))).collect();
                self.queue
                    .push((now, Message::Reserve(name, Some(ReservedNodes { view: view.clone(), nodes }))));
            }
            self.reservations.insert(name, view);
        }
        self.queue.extend(old.into_keys().map(|name| (now, Message::Reserve(name, None))));
    }

    /// `outcome` is the state that a completing job is bound for.
    pub fn job(&mut self, now: Seconds, job: JobId, view: &JobView, outcome: JobState, billing: u64) {
        let mut send = |message| self.queue.push((now, message));
        let mut told = self.jobs.get(&job).copied();
        if let Some((restarts, was)) = told.take_if(|(restarts, _)| *restarts != view.restarts) {
            if !matches!(was, ToldState::Ended(_)) {
                send(Message::End((job, restarts), JobState::Pending));
            } else if self.fault.is(Fault::RequeueRewritesRecord) {
                send(Message::Restate((job, restarts), JobState::Pending));
            }
        }
        let (id, was): (RecordId, _) = ((job, view.restarts), told.map(|(_, was)| was));
        let terms = &view.terms;
        let (account, user) = (terms.account.unwrap_or_default(), terms.user);
        if was.is_none() {
            send(Message::Open(id, view.job, account, user));
        }
        let is_eligible =
            view.state == JobState::Pending && !view.held && view.begin.is_none_or(|begin| begin <= now);
        let is = match if matches!(view.state, JobState::Completing | JobState::StageOut) {
            outcome
        } else {
            view.state
        } {
            JobState::Pending => {
                let cpus = asked_cpus(terms);
                ToldState::Waiting { asks: (is_eligible && terms.reservation.is_none()).then_some(cpus) }
            }
            JobState::Running => ToldState::Running,
            JobState::Suspended => ToldState::Suspended,
            state => ToldState::Ended(state),
        };
        self.jobs.insert(job, (view.restarts, is));
        if matches!(is, ToldState::Running | ToldState::Suspended)
            && matches!(was, None | Some(ToldState::Waiting { .. }))
        {
            let nodes = view.nodes.names.clone();
            let each =
                view.shares.iter().map(|share| share.each.cpus.saturating_mul(share.nodes.len() as u64));
            send(Message::Start(
                id,
                Start {
                    is_dated: !(self.is_cut_off && self.fault.is(Fault::ZeroStartTime)),
                    indices: nodes.iter().filter_map(|node| Some(self.nodes.get(node)?.0)).collect(),
                    nodes,
                    cpus: each.fold(0, u64::saturating_add).saturating_sub(view.spare_cpus.into()),
                    billing,
                    account,
                    reservation: terms.reservation,
                },
            ));
        }
        match (was, is) {
            _ if was == Some(is) => {}
            (_, ToldState::Waiting { asks }) => send(Message::Wait(id, asks)),
            (_, ToldState::Suspended) => send(Message::Suspend(id)),
            (Some(ToldState::Suspended), ToldState::Running) => send(Message::Resume(id)),
            (_, ToldState::Running) => {}
            (Some(ToldState::Suspended), ToldState::Ended(_)) if self.fault.is(Fault::RunawayJob) => {}
            (Some(ToldState::Ended(_)), ToldState::Ended(state)) => send(Message::Restate(id, state)),
            (_, ToldState::Ended(state)) => send(Message::End(id, state)),
        }
    }
}
