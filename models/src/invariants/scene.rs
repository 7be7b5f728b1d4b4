//! One moment as the invariants see it: the actions, and the world before and after.

use std::collections::BTreeSet;

use super::catalog::Id;
use crate::world::{Change, JobChange};
use crate::*;

pub(super) struct Scene<'a> {
    pub world: &'a World,
    pub change: &'a Change,
    pub actions: &'a [Action],
    pub replies: &'a [Reply],
    /// The accepted actions that name each job, in order.
    by_job: NameMap<Vec<&'a Action>>,
    /// The accepted actions that name each node, in order.
    by_node: NameMap<Vec<&'a Action>>,
    /// What answers for a change that nothing explains, where the moment should have changed nothing.
    culprit: Option<Id>,
    pub rebuilt: bool,
}

impl<'a> Scene<'a> {
    pub fn new(world: &'a World, change: &'a Change, actions: &'a [Action], replies: &'a [Reply]) -> Self {
        let (by_job, by_node) = (NameMap::default(), NameMap::default());
        let mut scene =
            Scene { world, change, actions, replies, by_job, by_node, culprit: None, rebuilt: false };
        for action in scene.accepted() {
            use Action::*;
            action.job().into_iter().for_each(|job| scene.by_job.entry(job).or_default().push(action));
            if let Down(names) | Drain(names) | ResumeNode(names) | RemoveNodes(names) = action {
                names.iter().for_each(|&node| scene.by_node.entry(node).or_default().push(action));
            }
            scene.rebuilt |= action.rebuilds();
        }
        if !actions.is_empty() && scene.accepted().all(Action::rebuilds) {
            scene.culprit = Some(if scene.rebuilt { Id::Preserved } else { Id::Refusal });
        }
        scene
    }

    pub fn accepted(&self) -> impl Iterator<Item = &'a Action> + use<'a> {
        self.actions
            .iter()
            .zip(self.replies)
            .filter(|(_, reply)| reply.is_accepted())
            .map(|(action, _)| action)
    }

    pub fn done_to_job(&self, job: &Job) -> &[&'a Action] {
        self.by_job.get(&job.name()).map_or(&[], Vec::as_slice)
    }

    pub fn done_to_node(&self, node: Name) -> &[&'a Action] {
        self.by_node.get(&node).map_or(&[], Vec::as_slice)
    }

    /// Whether the node was set down or removed in this moment.
    pub fn lost_node(&self, node: Name) -> bool {
        self.done_to_node(node)
            .iter()
            .any(|action| matches!(action, Action::Down(_) | Action::RemoveNodes(_)))
    }

    /// The invariant that answers for something that changed without a cause.
    pub fn blame(&self, usual: Id) -> Id {
        self.culprit.unwrap_or(usual)
    }

    pub fn jobs(&self) -> impl Iterator<Item = (&'a Job, &'a JobChange)> + use<'a> {
        let world = self.world;
        self.change.jobs.iter().map(move |changed| (&world.jobs[changed.id], changed))
    }

    /// The jobs that began a run, but for those that a crash may have brought back.
    pub fn started(&self) -> impl Iterator<Item = (&'a Job, &'a JobChange)> + use<'a> {
        let world = self.world;
        self.jobs().filter(move |(job, changed)| changed.started(job) && !world.is_unsure(job.subject()))
    }

    pub fn signature(&self, symptom: String, subjects: &[Subject]) -> Signature {
        let verb = |(action, reply): (&Action, &Reply)| match reply {
            Reply::Accepted => action.verb().to_string(),
            Reply::Refused(_) => format!("refused {}", action.verb()),
        };
        let mut after: BTreeSet<String> = self.actions.iter().zip(self.replies).map(verb).collect();
        if self.actions.is_empty() {
            after.insert("time".to_string());
        }
        Signature { symptom, after, context: self.context(subjects) }
    }

    fn context(&self, subjects: &[Subject]) -> BTreeSet<String> {
        let world = self.world;
        let subjects: BTreeSet<Subject> = subjects.iter().copied().collect();
        let concerns = |view: &JobView| {
            let terms = &view.terms;
            subjects.is_empty()
                || subjects.contains(&Subject::Job(view.job))
                || view.occupied().iter().any(|&node| subjects.contains(&Subject::Node(node)))
                || subjects.contains(&Subject::Buffer(BufferId::Job(view.job)))
                || terms.licenses.keys().any(|&license| subjects.contains(&Subject::License(license)))
                || world.scopes(terms).into_iter().any(|scope| subjects.contains(&Subject::Scope(scope)))
        };
        let changed =
            self.jobs().filter(|(job, changed)| changed.before.iter().chain([&job.view]).any(concerns));
        let mut jobs: Vec<&Job> = changed.map(|(job, _)| job).collect();
        if jobs.is_empty() {
            jobs.extend(world.live.iter().map(|&id| &world.jobs[id]).filter(|job| concerns(&job.view)));
        }
        let mut context: BTreeSet<String> = cluster_traits(world).map(String::from).collect();
        for subject in &subjects {
            let Subject::Reservation(name) = subject else { continue };
            let before = self.change.reservations.get(name).and_then(Option::as_ref);
            let flags = world.reservation(*name).or(before).into_iter().flat_map(|view| &view.flags);
            context.extend(flags.map(|flag| format!("{flag} reservation")));
        }
        context.extend(super::buffer::mishaps(self));
        for job in jobs {
            context.extend(job_traits(job).map(String::from));
            let phase = |state: JobState| if state.has_ended() { "ended" } else { state.word() };
            context.extend(job.marks.iter().map(|&(verb, state)| format!("{verb} while {}", phase(state))));
        }
        context
    }
}

fn those<const N: usize>(traits: [(&'static str, bool); N]) -> impl Iterator<Item = &'static str> {
    traits.into_iter().filter_map(|(word, applies)| applies.then_some(word))
}

fn cluster_traits(world: &World) -> impl Iterator<Item = &'static str> + use<> {
    let cluster = &world.cluster;
    let preempts = |mode| world.preempts_by(mode);
    those([
        ("whole nodes", cluster.select == Select::WholeNode),
        ("specialized cores", cluster.nodes.iter().any(|group| group.specialized > 0)),
        ("preemption by requeue", preempts(PreemptMode::Requeue)),
        ("preemption by cancel", preempts(PreemptMode::Cancel)),
        ("preemption by suspend", preempts(PreemptMode::Suspend)),
        ("partition qos", cluster.partitions.iter().any(|partition| partition.qos.is_some())),
        ("usage factor", cluster.qos.iter().any(|qos| qos.usage_factor.is_some())),
        ("reservations", !world.reservations.is_empty()),
        ("own parameters", !cluster.slurm.is_empty()),
    ])
}

fn job_traits(job: &Job) -> impl Iterator<Item = &'static str> + use<> {
    let request = &job.request;
    those([
        ("array", request.array.is_some()),
        ("gres", !request.gres.is_empty()),
        ("licenses", !request.licenses.is_empty()),
        ("several partitions", request.partition.len() > 1),
        ("in a reservation", request.reservation.is_some()),
        ("required nodes", !request.nodelist.is_empty()),
        ("minimum time", request.min_limit.is_some()),
        ("deadline", request.deadline.is_some()),
        ("dependency", !request.dependency.is_empty()),
        ("requeued", job.view.restarts > 0),
        ("buffer", request.buffer.is_some()),
        ("health check", request.health_check.waits()),
    ])
}
