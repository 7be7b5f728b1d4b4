//! Why a waiting job may come to be held, or cease to be.

use crate::catalog::{JobExcuse, Symptom};
use crate::invariants::possible::could_run;
use crate::invariants::scene::Scene;
use crate::invariants::verdicts::Verdict;
use crate::world::JobChange;
use crate::{Job, World};
use schedcheck_models::{JobState, JobView, Verb};

/// For a job that waits, whether it did before or has just come back to the queue.
pub(super) fn has_cause(scene: &Scene, job: &Job, changed: &JobChange) -> Verdict {
    let (world, name, is_held) = (scene.world, job.name(), job.view.held);
    let said = |verb: Verb| scene.done_to_job(job).iter().any(|action| action.verb() == verb);
    let has_returned =
        |before: &JobView| before.state != JobState::Pending || before.restarts < job.view.restarts;
    if changed.before.as_ref().is_some_and(has_returned) {
        let is_by_exit = || {
            job.exit.is_some_and(|exit| world.promises.leeway.requeue_exits.contains(&exit))
                && world.excuses(JobExcuse::DeclaredRequeueExit)
        };
        let was_suspended = || job.suspended_by_hand && world.excuses(JobExcuse::SuspendedJobComesBackHeld);
        // It may have been let go on without its reservation, or lost that as it was requeued.
        let is_orphan = || {
            job.request.reservation.is_some_and(|name| world.reservation(name).is_none())
                && world.excuses(JobExcuse::HeldAsStranded)
        };
        let may_be_held =
            || job.may_be_held || is_orphan() || is_by_exit() || was_suspended() || may_hold(scene, job);
        require!(
            !is_held || may_be_held(),
            Symptom::HeldWithoutACause,
            "{name} is not held",
            "it came back held"
        );
        require!(
            is_held || !job.held_by_hand,
            Symptom::ReleasedWithoutACause,
            "{name} is held",
            "it came back without the hold"
        );
    } else if changed.before.as_ref().map_or(job.request.hold, |before| before.held) != is_held {
        let by_hand = said(if is_held { Verb::Hold } else { Verb::Release }) || said(Verb::Requeue);
        if is_held {
            require!(
                by_hand || may_hold(scene, job),
                Symptom::HeldWithoutACause,
                "{name} is not held",
                "it was held"
            );
        } else {
            require!(
                by_hand || !job.held_by_hand && world.excuses(JobExcuse::OwnHoldLifted),
                Symptom::ReleasedWithoutACause,
                "{name} is not released",
                "it was released"
            );
        }
    }
    Ok(())
}

/// A job that cannot run as it asked, however long it waits, may be held for its owner to mend.
pub(super) fn may_hold(scene: &Scene, job: &Job) -> bool {
    is_stranded(scene.world, job) && scene.world.excuses(JobExcuse::HeldAsStranded)
        || crate::invariants::buffer::may_hold(scene, job)
}

fn is_stranded(world: &World, job: &Job) -> bool {
    let terms = job.terms();
    let is_closed = |name| {
        world.reservation(name).is_none_or(|view| {
            !view.users.contains(&terms.user)
                || view.period().is_none() && view.end <= world.now + world.resolution()
        })
    };
    job.reservation.is_some_and(is_closed) || !could_run(world, terms, |_| true)
}
