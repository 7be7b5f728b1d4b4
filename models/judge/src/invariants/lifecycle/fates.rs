//! The states to which a job may go. One moment can hide several changes, so causes are gathered as the states
//! that they allow, and a completing job keeps them until it gets there.

use crate::catalog::{Id, JobExcuse};
use crate::invariants::eligible::{least_limit, may_be_unmeetable};
use crate::invariants::possible::could_run;
use crate::invariants::scene::Scene;
use crate::invariants::time_limit::{AS_GOOD_AS_NEVER, may_have_run_out};
use crate::world::JobChange;
use crate::{Job, World};
use schedcheck_models::JobState::{
    Cancelled, Completed, Completing, Deadline, Failed, NodeFail, Pending, Preempted, StageOut, Timeout,
};
use schedcheck_models::{Action, JobState, JobView, Name, PreemptMode, Seconds, Stage, Terms};

#[derive(Default, Clone, Copy)]
pub(super) struct States(u16);

impl States {
    fn add(&mut self, states: &[JobState]) {
        states.iter().for_each(|&state| self.0 |= 1 << state as u16);
    }

    pub fn has(self, state: JobState) -> bool {
        self.0 & 1 << state as u16 != 0
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }
}

#[derive(Default)]
pub(super) struct Fates {
    plain: States,
    /// Those that only an excuse allows.
    excused: Vec<(JobExcuse, States)>,
}

impl Fates {
    fn add(&mut self, states: &[JobState]) {
        self.plain.add(states);
    }

    fn add_excused(&mut self, world: &World, excuse: JobExcuse, states: &[JobState]) {
        if world.allows(excuse) && self.excused.iter().all(|(other, _)| *other != excuse) {
            self.excused.push((excuse, States::default()));
        }
        self.excused.iter_mut().filter(|(other, _)| *other == excuse).for_each(|(_, own)| own.add(states));
    }

    fn bar_requeue(&mut self) {
        let all = self.excused.iter_mut().map(|(_, states)| states).chain([&mut self.plain]);
        all.for_each(|states| states.0 &= !(1 << Pending as u16));
    }

    fn may_wait(&self) -> bool {
        self.plain.has(Pending) || self.excused.iter().any(|(_, states)| states.has(Pending))
    }

    /// Whether they explain a change. Excuses are added until they do, and the last of those is counted.
    pub fn explain(&self, world: &World, is_explained: impl Fn(States) -> bool) -> bool {
        let mut states = self.plain;
        is_explained(states)
            || self.excused.iter().any(|&(excuse, more)| {
                states.0 |= more.0;
                is_explained(states) && world.excuses_from(Id::Transition, excuse)
            })
    }
}

/// Adds the states to which this moment may send a job, at once or by way of completing.
pub(super) fn add_causes(scene: &Scene, job: &Job, changed: &JobChange, fates: &mut Fates) {
    let world = scene.world;
    let before = changed.before.as_ref().unwrap_or(&job.view);
    let leeway = &world.promises.leeway;
    for action in scene.done_to_job(job) {
        match action {
            Action::Finish(finish) => {
                fates.add(&[if finish.exit == 0 { Completed } else { Failed }]);
                if leeway.requeue_exits.contains(&finish.exit) {
                    fates.add_excused(world, JobExcuse::DeclaredRequeueExit, &[Pending]);
                }
            }
            // Of the commands for a completing job, the last one decides.
            Action::Cancel(_) => {
                if before.state == Completing {
                    fates.bar_requeue();
                }
                fates.add(&[Cancelled]);
            }
            Action::Requeue(_) => {
                if before.state == Completing {
                    *fates = Fates::default();
                }
                fates.add(&[Pending]);
            }
            _ => {}
        }
    }
    if before.state.has_ended()
        && changed.before.is_some()
        && fates.plain.is_empty()
        && fates.excused.is_empty()
    {
        return;
    }
    let waited = !changed.before.as_ref().is_some_and(|before| before.state.is_on_nodes());
    let waits = waited || fates.may_wait();
    let was_held = changed.before.as_ref().map_or(job.request.hold, |before| before.held);
    let may_have_started = waits && !(was_held && job.may_be_held && scene.done_to_job(job).is_empty());
    let may_have_run = may_have_started || before.state.is_active();
    for action in scene.accepted() {
        match action {
            Action::Down(_) | Action::BlockError(_) | Action::FailBoot(_) | Action::RemoveNodes(_)
                if waited && may_have_started && scene.actions.len() > 1 =>
            {
                fates.add_excused(world, JobExcuse::StartedUnseen, &[Pending, NodeFail])
            }
            _ => {}
        }
    }
    if (waits || before.state.is_active()) && has_nowhere_to_run(scene, job, before, waits) {
        fates.add(&[Cancelled, Failed, NodeFail]);
    }
    let lost_node = || before.nodes.names.iter().any(|&node| scene.lost_node(node));
    if world.counts_as_running(before.state) && (lost_node() || world.lost_block(before)) {
        fates.add(&[Pending, NodeFail]);
    }

    if before.state == Pending
        && job.is(StageOut)
        && matches!(world.open_stage(job.name()), Some((Stage::Out, _)))
    {
        fates.add_excused(world, JobExcuse::RequeuedJobStagesOut, &[Pending]);
    }
    let is_past_limit = |start| start + before.terms.limit <= world.now + world.resolution();
    if before.state == Completing
        && world.counts_as_running(Completing)
        && before.start.is_some_and(is_past_limit)
    {
        fates.add(&[Timeout]);
    }
    if may_have_run && may_have_run_out(scene, job, changed, AS_GOOD_AS_NEVER) {
        match may_have_run_out(scene, job, changed, Seconds::UNLIMITED) {
            true => fates.add(&[Timeout]),
            false => fates.add_excused(world, JobExcuse::YearMeansNever, &[Timeout]),
        }
    }
    if (waits || before.state.is_active()) && world.lost_reservation(scene.change, job) {
        fates.add_excused(world, JobExcuse::EndsWithReservation, &[Timeout, Cancelled]);
    }
    if leeway.cancels_unmeetable
        && (waited || fates.may_wait())
        && job.request.dependency.iter().any(|on| may_be_unmeetable(world, on))
    {
        fates.add_excused(world, JobExcuse::DeclaredCancelsUnmeetable, &[Cancelled]);
    }

    match world.cluster.preempt.map(|preempt| preempt.mode).filter(|_| may_have_run) {
        Some(PreemptMode::Requeue) if leeway.ends_victims => {
            fates.add(&[Pending]);
            fates.add_excused(world, JobExcuse::DeclaredEndsVictims, &[Preempted]);
        }
        Some(PreemptMode::Requeue) => fates.add(&[Pending]),
        Some(PreemptMode::Cancel) => fates.add(&[Preempted]),
        _ => {}
    }
    let first_start = world.now.max(job.begin.max(before.begin).max(job.view.begin).unwrap_or_default());
    if let Some(deadline) = before.terms.deadline.filter(|_| waited || fates.may_wait())
        && first_start + world.resolution() + least_limit(&before.terms).max(least_limit(job.terms()))
            >= deadline
    {
        fates.add(&[Deadline]);
    }
}

/// Whether this moment took from the configuration what the job cannot do without: its only partitions, or nodes
/// that it needs to start.
fn has_nowhere_to_run(scene: &Scene, job: &Job, before: &JobView, waits: bool) -> bool {
    let world = scene.world;
    let is_there = |name: &Name| world.cluster.find_partition(*name).is_some();
    let lacks_nodes = |terms: &Terms| waits && !could_run(world, terms, |_| true);
    scene.accepted().any(|action| match action {
        Action::RemovePartition(name) => [&before.terms, &job.view.terms].into_iter().any(|terms| {
            // A requeued job that completes shows where it ran, and not where it may run next.
            let has_none = !terms.partitions.iter().any(is_there);
            has_none && waits || terms.partitions.contains(name) && (has_none || lacks_nodes(terms))
        }),
        Action::RemoveNodes(_) => lacks_nodes(&before.terms),
        _ => false,
    })
}
