//! One moment as the invariants see it: the actions, and the world before and after.

use smallvec::SmallVec;

use crate::catalog::Id;
use crate::world::{Change, JobChange};
use crate::{Job, World};
use schedcheck_models::{Action, Name, NameMap, Reply, Subject};

/// Actions by a name. Most moments have at most one name, which then needs no map.
#[derive(Default)]
struct Done<'a> {
    first: Option<(Name, SmallVec<[&'a Action; 1]>)>,
    others: NameMap<Vec<&'a Action>>,
}

impl<'a> Done<'a> {
    fn add(&mut self, name: Name, action: &'a Action) {
        match self.first.get_or_insert_with(|| (name, SmallVec::new())) {
            (first, actions) if *first == name => actions.push(action),
            _ => self.others.entry(name).or_default().push(action),
        }
    }

    #[inline]
    fn to(&self, name: Name) -> &[&'a Action] {
        match &self.first {
            None => &[],
            Some((first, actions)) if *first == name => actions,
            _ => self.others.get(&name).map_or(&[], Vec::as_slice),
        }
    }
}

pub(super) struct Scene<'a> {
    pub world: &'a World,
    pub change: &'a Change,
    pub actions: &'a [Action],
    pub replies: &'a [Reply],
    /// The accepted actions that name each job, in order.
    by_job: Done<'a>,
    /// The accepted actions that name each node, in order.
    by_node: Done<'a>,
    /// What answers for a change that nothing explains, where the moment should have changed nothing.
    culprit: Option<Id>,
    pub rebuilt: bool,
}

impl<'a> Scene<'a> {
    pub fn new(world: &'a World, change: &'a Change, actions: &'a [Action], replies: &'a [Reply]) -> Self {
        let (by_job, by_node) = (Done::default(), Done::default());
        let mut scene =
            Scene { world, change, actions, replies, by_job, by_node, culprit: None, rebuilt: false };
        for action in scene.accepted() {
            use Action::{Down, Drain, RemoveNodes, ResumeNode};
            action.job().into_iter().for_each(|job| scene.by_job.add(job, action));
            if let Down(names) | Drain(names) | ResumeNode(names) | RemoveNodes(names) = action {
                names.iter().for_each(|&node| scene.by_node.add(node, action));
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
        self.by_job.to(job.name())
    }

    #[inline]
    pub fn done_to_node(&self, node: Name) -> &[&'a Action] {
        self.by_node.to(node)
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

    /// As `blame`, but a refused command answers for its subject in any moment.
    pub fn blame_for(&self, subject: Subject, usual: Id) -> Id {
        let names = |action: &Action| match (subject, action) {
            (Subject::Partition(name), Action::UpdatePartition(update)) => update.name == name,
            (Subject::Reservation(name), Action::UpdateReservation(update)) => update.name == name,
            (Subject::Node(name), Action::Down(nodes) | Action::Drain(nodes) | Action::ResumeNode(nodes)) => {
                nodes.contains(&name)
            }
            _ => action.job().map(Subject::Job) == Some(subject),
        };
        let refused = self
            .actions
            .iter()
            .zip(self.replies)
            .any(|(action, reply)| !reply.is_accepted() && names(action));
        if refused && !self.rebuilt { Id::Refusal } else { self.blame(usual) }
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
}
