//! `job.eligible`: no job starts while it is held, too early, too late or before its dependencies are met.
//!
//! A scheduler's own holds are not judged, as it may lift them, nor a requeued job's begin time, as a requeue
//! sets its own.

use super::scene::Scene;
use super::verdicts::{Verdict, Verdicts};
use crate::catalog::{Id, JobExcuse, Symptom};
use crate::world::JobChange;
use crate::{Job, World};
use schedcheck_models::{Action, After, Dependency, JobState, Seconds, Subject, Terms, Verb};

/// Whether a dependency on a job or on a whole array holds, by a test of one job.
fn holds(world: &World, on: &Dependency, of_job: fn(&World, &Dependency) -> bool) -> bool {
    let jobs = world.jobs_named(on.job);
    let each = |after| jobs.iter().map(move |&job| of_job(world, &Dependency { after, job }));
    match on.after {
        After::Failure => each(After::End).all(|holds| holds) && each(After::Failure).any(|holds| holds),
        after => each(after).all(|holds| holds),
    }
}

pub(super) fn may_be_met(world: &World, dependency: &Dependency) -> bool {
    holds(world, dependency, may_be_met_by_job)
}

pub(super) fn is_surely_met(world: &World, dependency: &Dependency) -> bool {
    holds(world, dependency, is_surely_met_by_job)
}

/// Schedulers strike a dependency off once it is met, so one that was ever met may count as met.
fn may_be_met_by_job(world: &World, dependency: &Dependency) -> bool {
    world.reached(dependency.job).is_none_or(|reached| {
        world.is_unsure(Subject::Job(dependency.job))
            || match dependency.after {
                After::Start => reached.start || reached.failure || reached.success,
                After::End => reached.success || reached.failure,
                After::Success => reached.success,
                After::Failure => reached.failure,
            }
    })
}

/// The other job, or a task of it, has ended at some time in the way that does not meet it, or has been forgotten.
pub(super) fn may_be_unmeetable(world: &World, dependency: &Dependency) -> bool {
    world.jobs_named(dependency.job).into_iter().any(|name| {
        let other = world.job(name).filter(|other| other.shown && !world.is_unsure(other.subject()));
        other.is_none_or(|other| match dependency.after {
            After::Start | After::End => false,
            After::Success => other.reached.failure,
            After::Failure => other.reached.success,
        })
    })
}

/// A scheduler may have given up on a dependency for good before the other job was requeued.
fn is_surely_met_by_job(world: &World, dependency: &Dependency) -> bool {
    let other = world.job(dependency.job).filter(|other| other.shown && !world.is_unsure(other.subject()));
    other.filter(|other| other.view.restarts == 0 && !other.has_met(Verb::Requeue)).is_some_and(|other| {
        let state = other.view.state;
        match dependency.after {
            After::Start => state != JobState::Pending,
            After::End => state.has_ended(),
            After::Success => state == JobState::Completed,
            After::Failure => state.has_ended() && state != JobState::Completed,
        }
    })
}

/// The shortest limit with which the job may start.
pub(super) fn least_limit(terms: &Terms) -> Seconds {
    terms.limit.min(terms.min_limit.unwrap_or(Seconds::UNLIMITED))
}

pub(super) fn check(scene: &Scene, verdicts: &mut Verdicts) {
    for (job, changed) in scene.started() {
        let request = &job.request;
        let requeued_held = job.has_met(Verb::Requeue) && (job.held_by_hand || job.has_met(Verb::Release));
        let was_held = request.hold || job.has_met(Verb::Hold) || requeued_held;
        let begin = job.begin.filter(|_| job.view.restarts == 0);
        if was_held || begin.or(request.deadline).is_some() || !request.dependency.is_empty() {
            verdicts.check(Id::Eligible, &[job.subject()], was_eligible(scene, job, changed));
        }
    }
}

fn was_eligible(scene: &Scene, job: &Job, changed: &JobChange) -> Verdict {
    let (world, name, done) = (scene.world, job.name(), scene.done_to_job(job));
    let held = changed.before.as_ref().map_or(job.request.hold, |before| before.held);
    let released = done.iter().any(|action| matches!(action, Action::Release(_) | Action::Requeue(_)));
    require!(
        !held || released || !job.held_by_hand,
        Symptom::StartedWhileHeld,
        "{name} waits for its release",
        "it started"
    );

    let start = job.view.start.unwrap_or(world.now);
    let updated = || {
        done.iter().any(|action| matches!(action, Action::Update(_)))
            && world.excuses(JobExcuse::UpdatedAtOnce)
    };
    if let Some(begin) = job.begin.filter(|_| job.view.restarts == 0) {
        let in_time = start + world.resolution() >= begin || updated();
        require!(
            in_time,
            Symptom::StartedBeforeItsBeginTime,
            "{name} waits until {begin}",
            "it started at {start}"
        );
    }
    if let Some(deadline) = job.terms().deadline {
        let end = start + job.terms().limit;
        let in_time = end <= deadline + world.resolution() || updated();
        require!(
            in_time,
            Symptom::StartedTooLateForItsDeadline,
            "{name} ends by {deadline}",
            "its limit ends at {end}"
        );
    }
    for dependency in &job.request.dependency {
        let symptom = Symptom::StartedBeforeDependency(dependency.after);
        require!(may_be_met(world, dependency), symptom, "{name} waits for {dependency}", "it started");
    }
    Ok(())
}
