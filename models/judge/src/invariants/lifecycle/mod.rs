//! `job.transition` and `job.not-lost`: a job changes state only for a cause, and each command has its effect.
//!
//! Preemption and time limits have invariants of their own.

mod fates;
mod holds;

use std::collections::BTreeMap;

use super::scene::Scene;
use super::verdicts::{Verdict, Verdicts};
use crate::catalog::{Id, JobExcuse, Symptom};
use crate::world::JobChange;
use crate::{Job, JobId, World};
use fates::{Fates, States, add_causes};
use schedcheck_models::JobState::{Completed, Completing, Failed, Pending, Running, StageOut, Suspended};
use schedcheck_models::{
    Action, Feature, JobView, Name, NameSet, PreemptMode, Requeue, Seconds, Subject, Verb,
};

#[derive(Default)]
pub(super) struct Endings {
    /// Where each completing job may go.
    fates: BTreeMap<JobId, Fates>,
    /// Completing jobs that no epilog holds, and since when.
    let_go: BTreeMap<JobId, Seconds>,
    /// The nodes on which each completing job's epilog has been ended. The scheduler may hear of it later.
    ended: BTreeMap<JobId, NameSet>,
}

impl Endings {
    pub fn check(&mut self, scene: &Scene, verdicts: &mut Verdicts) {
        let world = scene.world;
        for (job, changed) in scene.jobs() {
            let subjects = &[job.subject()];
            let mut fates = self.fates.remove(&job.id).unwrap_or_default();
            if !job.is(Completing) || job.view.is_cleaning() {
                self.let_go.remove(&job.id);
            }
            if world.is_unsure(job.subject()) {
                continue;
            }
            if changed.before.is_none() || !job.shown || scene.rebuilt {
                verdicts.check(Id::NotLost, subjects, not_lost(scene, job, changed));
            }
            if !job.shown || job.id >= scene.change.first_stranger {
                continue;
            }
            add_causes(scene, job, changed, &mut fates);
            let done = scene.done_to_job(job);
            let mut ended = self.ended.remove(&job.id).unwrap_or_default();
            for action in done {
                if let (Action::EndEpilog(end), Some(before)) = (action, &changed.before) {
                    ended.extend(if end.nodes.is_empty() { &before.nodes.names } else { &end.nodes }.iter());
                }
            }
            let place = |view: &JobView| (view.state, view.held, view.restarts, view.nodes.names.len());
            if changed.before.as_ref().map(place) != Some(place(&job.view)) {
                let id = if done.is_empty() {
                    scene.blame_for(job.subject(), Id::Transition)
                } else {
                    Id::Transition
                };
                let verdict = has_cause(scene, job, changed, &fates)
                    .and_then(|()| epilog_waits(scene, job, changed, &ended));
                // What a wrong partition has for the job is not known.
                let is_in_doubt = job.view.held
                    && job
                        .terms()
                        .partitions
                        .iter()
                        .any(|&name| verdicts.tainted.contains(&Subject::Partition(name)));
                verdicts.check_unless(is_in_doubt, id, subjects, verdict);
            }
            if let ([action], Some(before)) = (done, &changed.before)
                && let Some(verdict) = took_effect(scene, action, job, before)
            {
                verdicts.check(Id::Transition, subjects, verdict);
            }
            if changed
                .before
                .as_ref()
                .is_some_and(|before| (before.state, before.exit) != (job.view.state, job.view.exit))
                && let Some(verdict) = keeps_exit_code(job)
            {
                verdicts.check(Id::Transition, subjects, verdict);
            }
            if scene.rebuilt
                && (job.is(Pending) || job.view.state.is_active())
                && world.has(Feature::Partitions)
            {
                verdicts.check(Id::Transition, subjects, has_a_partition(world, job));
            }
            if job.is(Completing) || job.is(StageOut) {
                self.fates.insert(job.id, fates);
            }
            if job.is(Completing) && !job.view.is_cleaning() {
                let is_ended =
                    changed.was(Completing) && job.view.nodes.names.iter().all(|node| ended.contains(node));
                if !job.request.epilog.waits() || is_ended {
                    self.let_go.entry(job.id).or_insert(world.now);
                }
                if changed.was(Completing) && !ended.is_empty() {
                    self.ended.insert(job.id, ended);
                }
            }
        }
        self.let_go.retain(|&id, &mut since| {
            let (job, overdue) = (&world.jobs[id], world.now > since + world.patience());
            let stuck = || {
                fail!(
                    Symptom::StuckCompleting,
                    ("{} ends with its epilog, at {since}", job.name()),
                    "it is completing"
                )
            };
            if overdue {
                verdicts.check(Id::Transition, &[job.subject()], stuck());
            }
            !overdue
        });
    }
}

fn not_lost(scene: &Scene, job: &Job, changed: &JobChange) -> Verdict {
    let name = job.name();
    let accepted = job.id < scene.change.first_stranger;
    require!(
        accepted,
        Symptom::JobFromNowhere,
        "no job {name}, as none was accepted",
        "the target shows one"
    );
    // A scheduler may forget a job that is over.
    let was_over = changed.before.as_ref().is_some_and(|before| before.state.has_ended());
    let ended_now =
        scene.done_to_job(job).iter().any(|done| matches!(done, Action::Cancel(_) | Action::Finish(_)));
    let state = job.view.state;
    require!(
        job.shown || was_over || ended_now && scene.world.excuses(JobExcuse::ForgottenAsItEnds),
        Symptom::JobLost(state),
        "{name} is still there",
        "it is gone"
    );
    Ok(())
}

fn has_cause(scene: &Scene, job: &Job, changed: &JobChange, fates: &Fates) -> Verdict {
    let (name, view, done) = (job.name(), &job.view, scene.done_to_job(job));
    let (was, restarts) = changed.before.as_ref().map_or((Pending, 0), |view| (view.state, view.restarts));
    let state = view.state;
    let said = |verb: Verb| done.iter().any(|action| action.verb() == verb);
    let suspends = scene.world.preempts_by(PreemptMode::Suspend);
    let requeued = view.restarts > restarts;
    let is_explained = |fates: States| match (was, state) {
        _ if requeued && !fates.has(Pending) && !said(Verb::Requeue) => false,
        (Running | Pending, Suspended) => said(Verb::Suspend) || suspends,
        (Suspended, Running) => said(Verb::Resume) || suspends && !job.suspended_by_hand || requeued,
        (Pending, Running) => true,
        _ if was == state => true,
        (_, Completing | StageOut) => !fates.is_empty(),
        (_, Pending | Running | Suspended) => fates.has(Pending),
        (_, ended) => fates.has(ended),
    };
    let change = || if was == state { "requeued".to_string() } else { format!("{was} to {state}") };
    require!(
        fates.explain(scene.world, is_explained),
        if was == state { Symptom::RequeuedWithoutACause } else { Symptom::Uncaused(was, state) },
        "{name} stays {was}, or has a cause",
        ("it went {}", change())
    );
    if state == Pending { holds::has_cause(scene, job, changed) } else { Ok(()) }
}

fn has_a_partition(world: &World, job: &Job) -> Verdict {
    let (name, state) = (job.name(), job.view.state);
    let has_one = job.terms().partitions.iter().any(|partition| world.partitions.contains_key(partition));
    require!(
        has_one || job.view.held,
        Symptom::OutlivesItsPartition,
        "{name} ends with its partition",
        "it is {state}"
    );
    Ok(())
}

/// A job stays completing on each node on which its epilog is held.
fn epilog_waits(scene: &Scene, job: &Job, changed: &JobChange, ended: &NameSet) -> Verdict {
    let Some(before) = changed.before.as_ref().filter(|_| job.request.epilog.waits()) else { return Ok(()) };
    let left_at_once = scene.world.promises.epilog_is_part_of_run && job.view.restarts > before.restarts;
    if before.state != Completing && !changed.stopped(job) || left_at_once {
        return Ok(());
    }
    let stays: NameSet = job.view.nodes.names.iter().copied().filter(|_| job.is(Completing)).collect();
    let is_lost = |node: Name| scene.lost_node(node) || scene.world.is_unsure(Subject::Node(node));
    let early = before
        .nodes
        .names
        .iter()
        .find(|&&node| !stays.contains(&node) && !ended.contains(&node) && !is_lost(node));
    let Some(node) = early else { return Ok(()) };
    fail!(
        Symptom::LeftBeforeItsEpilogEnded,
        ("{} is completing on {node}", job.name()),
        "it has left that node"
    )
}

/// Absent if the action need do nothing to a job in that state.
fn took_effect(scene: &Scene, action: &Action, job: &Job, before: &JobView) -> Option<Verdict> {
    let (name, view, was, state) = (job.name(), &job.view, before.state, job.view.state);
    let waits = was == Pending && state == Pending;
    let alone = scene.actions.len() == 1;
    let (right, wanted) = match action {
        Action::Cancel(_) if was <= Suspended => (state >= Completing, "over"),
        Action::Finish(_) if was == Running => {
            (state >= Completing || view.restarts > before.restarts, "over")
        }
        Action::Requeue(Requeue { hold: true, .. }) if state == Pending => (view.held, "held"),
        Action::Requeue(_) if was.is_active() => {
            (!state.is_active() || view.restarts > before.restarts, "requeued")
        }
        Action::Requeue(_) if was.has_ended() && view.terms.deadline.is_none() && alone => {
            (!state.has_ended(), "requeued")
        }
        Action::Hold(_) if waits => (view.held, "held"),
        Action::Release(_) if waits => (!view.held || holds::may_hold(scene, job), "released"),
        Action::Suspend(_) if was == Running => (state != Running, "suspended"),
        Action::Resume(_) if was == Suspended => {
            let preempts = scene.world.cluster.preempt.is_some();
            (state != Suspended || preempts && scene.world.excuses(JobExcuse::ResumedAndPreempted), "running")
        }
        _ => return None,
    };
    let verb = action.verb();
    let no_effect =
        || fail!(Symptom::NoEffect(verb), "{name} is {wanted} after an accepted {verb}", "it is {state}");
    Some(if right { Ok(()) } else { no_effect() })
}

fn keeps_exit_code(job: &Job) -> Option<Verdict> {
    let (Completed | Failed, Some(right), Some(shown)) = (job.view.state, job.exit, job.view.exit) else {
        return None;
    };
    let differs = || fail!(Symptom::ExitCodeDiffers, ("{} ends with {right}", job.name()), "it has {shown}");
    Some(if shown == right { Ok(()) } else { differs() })
}
