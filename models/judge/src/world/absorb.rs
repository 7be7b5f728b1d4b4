//! Follows one moment, and notes what it changed.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::mem::take;
use std::rc::Rc;
use std::sync::Arc;

use super::job::starts_run;
use super::node::Memberships;
use super::{Job, JobId, Node, World};

use schedcheck_models::{
    Action, Complaint, Gone, JobState, JobView, Name, NameSet, NodeView, Observation, PartitionView, Reply,
    Request, ReservationView, Scope, Seconds, UsageView,
};

/// One call of [`Target::step`], and what came of it.
pub struct Moment<'a> {
    pub actions: &'a [Action],
    pub replies: &'a [Reply],
    pub observation: Observation,
}

/// Everything that changed in a moment or was named by one of its actions, as it was before.
/// A restart or reconfigure names everything that is alive.
#[derive(Default)]
pub(crate) struct Change {
    pub then: Seconds,
    pub jobs: Vec<JobChange>,
    pub nodes: Vec<(Name, Option<NodeView>)>,
    pub partitions: BTreeMap<Name, Option<PartitionView>>,
    pub reservations: BTreeMap<Name, Option<ReservationView>>,
    pub licenses: BTreeSet<Name>,
    pub scopes: BTreeSet<Scope>,
    pub complaints: Vec<Complaint>,
    pub buffers: super::buffers::BufferChange,
    /// The first of the jobs that the target shows although it accepted none of their names.
    pub first_stranger: JobId,
}

impl Change {
    /// Keeps the lists' memory. Most moments leave the maps empty, and even an empty one takes time to clear.
    fn begin(&mut self, then: Seconds) {
        self.then = then;
        self.jobs.clear();
        self.nodes.clear();
        if self.partitions.len() + self.reservations.len() + self.licenses.len() + self.scopes.len() > 0 {
            (self.partitions, self.reservations, self.licenses, self.scopes) = Default::default();
        }
    }
}

pub(crate) struct JobChange {
    pub id: JobId,
    pub before: Option<JobView>,
}

impl JobChange {
    pub fn was(&self, state: JobState) -> bool {
        self.before.as_ref().is_some_and(|before| before.state == state)
    }

    pub fn started(&self, job: &Job) -> bool {
        job.shown && starts_run(self.before.as_ref(), &job.view)
    }

    /// Whether the run that the job was in is over.
    pub fn stopped(&self, job: &Job) -> bool {
        self.before.as_ref().is_some_and(|before| before.state.is_active())
            && (!job.shown || !job.view.state.is_active() || self.started(job))
    }
}

/// The names in `known` that a snapshot's list leaves out.
fn left_out(known: impl Iterator<Item = Name>, listed: impl Iterator<Item = Name>) -> Vec<Name> {
    let listed: NameSet = listed.collect();
    let mut missing: Vec<Name> = known.filter(|name| !listed.contains(name)).collect();
    missing.sort();
    missing
}

impl World {
    /// Uses the observation up, and turns the last moment's `change` into this one's.
    pub(crate) fn absorb(
        &mut self,
        (actions, replies): (&[Action], &[Reply]),
        observation: &mut Observation,
        change: &mut Change,
    ) {
        change.begin(self.now);
        self.moment += 1;
        self.end_doubts();
        self.drop_departed();
        self.now = self.now.max(observation.now);
        for (action, reply) in actions.iter().zip(replies) {
            self.follow_action(action, reply.is_accepted(), change);
        }
        change.first_stranger = self.jobs.next_id();
        let is_snapshot = observation.gone.is_none();
        if is_snapshot {
            observation.gone = Some(self.complete_snapshot(observation));
        }
        let gone = observation.gone.get_or_insert_default();
        if !(observation.nodes.is_empty() && gone.nodes.is_empty()) {
            self.follow_nodes(take(&mut observation.nodes), &gone.nodes, change);
        }
        if !(observation.partitions.is_empty() && gone.partitions.is_empty()) {
            self.follow_partitions(take(&mut observation.partitions), &gone.partitions, change);
        }
        if !(observation.reservations.is_empty() && gone.reservations.is_empty()) {
            self.follow_reservations(take(&mut observation.reservations), &gone.reservations, change);
        }
        for view in take(&mut observation.jobs) {
            self.follow_job(view.job, Some(view), change);
        }
        gone.jobs.iter().for_each(|&name| self.follow_job(name, None, change));
        if self.machine.is_some() {
            let gone = (!is_snapshot).then(|| take(&mut gone.blocks));
            self.follow_machine((actions, replies), take(&mut observation.blocks), gone, change);
        }
        for &view in &observation.licenses {
            if self.licenses.insert(view.license, view) != Some(view) {
                change.licenses.insert(view.license);
            }
        }
        for view in &mut observation.usage {
            if self.usage.get(&view.scope) != Some(view) {
                change.scopes.insert(view.scope);
                self.usage.insert(view.scope, take(view));
            }
        }
        std::mem::swap(&mut change.complaints, &mut observation.complaints);
        self.follow_buffers(&mut observation.burst_buffer, is_snapshot, actions, change);
        if !change.nodes.is_empty() {
            self.recount_rooms(change.nodes.iter().map(|(name, _)| *name));
        }
        self.follow_spending(actions, change);
        self.note_unsaved(actions, change);
    }

    /// Turns a snapshot into a delta: what it leaves out is gone, or has counted nothing.
    fn complete_snapshot(&self, snapshot: &mut Observation) -> Gone {
        let listed: BTreeSet<Scope> = snapshot.usage.iter().map(|view| view.scope).collect();
        for view in self.usage.values().filter(|view| !listed.contains(&view.scope)) {
            let used = view.used.keys().map(|&measure| (measure, 0)).collect();
            let limits = self.cluster.limits(view.scope).cloned().unwrap_or_default();
            snapshot.usage.push(UsageView { scope: view.scope, used, limits });
        }
        let shown = self.jobs.iter().filter(|job| job.shown).map(Job::name);
        Gone {
            blocks: Vec::new(),
            jobs: left_out(shown, snapshot.jobs.iter().map(|view| view.job)),
            nodes: left_out(
                self.nodes.values().map(|node| node.view.node),
                snapshot.nodes.iter().map(|view| view.node),
            ),
            partitions: left_out(
                self.partitions.keys().copied(),
                snapshot.partitions.iter().map(|v| v.partition),
            ),
            reservations: left_out(
                self.reservations.keys().copied(),
                snapshot.reservations.iter().map(|view| view.reservation),
            ),
        }
    }

    pub(super) fn add_job(&mut self, name: Name, request: Arc<Request>) -> JobId {
        let id = self.jobs.next_id();
        let (view, shape) = (JobView { job: name, ..self.blank_view.clone() }, self.shape_of(&request));
        self.jobs.push(Job { shape, ..Job::new(id, view, request, self.now) });
        self.job_ids.insert(name, id);
        id
    }

    fn touch_job(&mut self, id: JobId, change: &mut Change) -> &mut Job {
        let job = &mut self.jobs[id];
        if std::mem::replace(&mut job.touched, self.moment) != self.moment {
            change.jobs.push(JobChange { id, before: job.shown.then(|| job.view.clone()) });
        }
        job
    }

    #[inline]
    pub(super) fn touch_node(&mut self, name: Name, change: &mut Change) -> Option<&mut Node> {
        let node = self.nodes.get_mut(&name)?;
        if std::mem::replace(&mut node.touched, self.moment) != self.moment {
            change.nodes.push((name, Some(node.view.clone())));
        }
        Some(node)
    }

    fn touch_partition(&self, name: Name, change: &mut Change) {
        change.partitions.entry(name).or_insert_with(|| self.partitions.get(&name).cloned());
    }

    fn touch_reservation(&self, name: Name, change: &mut Change) {
        change.reservations.entry(name).or_insert_with(|| self.reservations.get(&name).cloned());
    }

    fn follow_action(&mut self, action: &Action, accepted: bool, change: &mut Change) {
        let named = action.job().and_then(|name| self.job_ids.get(&name).copied());
        // A command cannot bring back a job that the target has forgotten.
        let named = named.filter(|&id| self.jobs[id].shown || self.jobs[id].touched == self.moment);
        let mut concerned: Vec<JobId> = Vec::new();
        self.has_had_outage |=
            accepted && matches!(action, Action::Down(_) | Action::Drain(_) | Action::RemoveNodes(_));
        self.was_restarted |=
            accepted && matches!(action, Action::Restart | Action::Crash | Action::Failover);
        match action {
            Action::Submit(request) if accepted => {
                let request = Arc::new(Request::clone(request));
                self.arrays.extend(request.array.map(|array| (request.job, array)));
                for name in request.each_job() {
                    let id = self.add_job(name, request.clone());
                    self.touch_job(id, change);
                }
            }
            Action::Down(names) | Action::Drain(names) | Action::ResumeNode(names) => {
                for &name in names.iter() {
                    let tenants = self.touch_node(name, change).into_iter().flat_map(|node| &node.tenants);
                    concerned.extend(tenants.map(|tenant| tenant.job));
                }
            }
            Action::Event(event) => event.nodes.iter().for_each(|&name| _ = self.touch_node(name, change)),
            Action::UpdatePartition(update) => self.touch_partition(update.name, change),
            Action::Reserve(reservation) => self.touch_reservation(reservation.name, change),
            Action::UpdateReservation(update) => self.touch_reservation(update.name, change),
            Action::DeleteReservation(name) => self.touch_reservation(*name, change),
            Action::StopDatabase | Action::StartDatabase if accepted => {
                self.database_is_stopped = *action == Action::StopDatabase;
            }
            Action::SetLimits(_) => change.scopes.extend(self.usage.keys()),
            _ if action.rebuilds() => {
                concerned.extend(&self.live);
                for name in self.cluster.node_names().collect::<Vec<_>>() {
                    self.touch_node(name, change);
                }
                self.partitions.keys().for_each(|&name| self.touch_partition(name, change));
                self.reservations.keys().for_each(|&name| self.touch_reservation(name, change));
                change.licenses.extend(self.licenses.keys());
                change.scopes.extend(self.usage.keys());
            }
            _ => {}
        }
        for id in named.into_iter().chain(concerned) {
            let job = self.touch_job(id, change);
            job.was_named |= action.job().is_some();
            if accepted {
                job.follow_action(action);
            }
        }
        if accepted {
            self.configure(action);
        }
    }

    fn follow_nodes(&mut self, views: Vec<NodeView>, gone: &[Name], change: &mut Change) {
        change.nodes.reserve(views.len());
        let mut no_memberships: Option<Rc<Memberships>> = None;
        for view in views {
            let name = view.node;
            self.most_cpus = self.most_cpus.max(view.capacity.cpus);
            match self.nodes.get_mut(&name) {
                Some(node) if node.view == view => {}
                Some(node) => {
                    let before = std::mem::replace(&mut node.view, view);
                    if std::mem::replace(&mut node.touched, self.moment) != self.moment {
                        change.nodes.push((name, Some(before)));
                    }
                }
                None => {
                    let memberships = match self.builds.get(&name) {
                        Some(build) => {
                            Rc::new(Memberships { build: build.clone(), ..Memberships::default() })
                        }
                        None => no_memberships.get_or_insert_with(Rc::default).clone(),
                    };
                    self.nodes.push(Node::new(view, memberships, self.moment));
                    change.nodes.push((name, None));
                }
            }
        }
        for &name in gone {
            self.touch_node(name, change);
            self.remove_node(name);
        }
    }

    fn follow_partitions(&mut self, views: Vec<PartitionView>, gone: &[Name], change: &mut Change) {
        let mut changes = Vec::new();
        let news = views.into_iter().map(|view| (view.partition, Some(view)));
        for (name, view) in news.chain(gone.iter().map(|&name| (name, None))) {
            if self.partitions.get(&name) != view.as_ref() {
                self.touch_partition(name, change);
                let old = self.partitions.remove(&name).map(|old| old.nodes.names).unwrap_or_default();
                let new = view.as_ref().map(|view| view.nodes.names.clone()).unwrap_or_default();
                changes.push((name, old, new));
                self.partitions.extend(view.map(|view| (name, view)));
            }
        }
        if !changes.is_empty() {
            self.change_members(|memberships| &mut memberships.partitions, &changes);
            self.find_overlapping_partitions();
            let reranked =
                self.queue.iter().map(|&(_, id)| (Reverse(self.best_rank(&self.jobs[id].view)), id));
            self.queue = reranked.collect();
        }
    }

    fn follow_reservations(&mut self, views: Vec<ReservationView>, gone: &[Name], change: &mut Change) {
        let mut changes = Vec::new();
        let news = views.into_iter().map(|view| (view.reservation, Some(view)));
        for (name, view) in news.chain(gone.iter().map(|&name| (name, None))) {
            if self.reservations.get(&name) != view.as_ref() {
                self.touch_reservation(name, change);
                let old = self.reservations.remove(&name).map(|old| old.nodes.names).unwrap_or_default();
                let new = view.as_ref().map(|view| view.nodes.names.clone()).unwrap_or_default();
                changes.push((name, old, new));
                self.reservations.extend(view.map(|view| (name, view)));
            }
        }
        self.change_members(|memberships| &mut memberships.reservations, &changes);
    }
}
