//! `job.record`: what a job's record says of its runs is what happened: how often it was requeued, when it may
//! start again, and when its last run began and ended.

use super::scene::Scene;
use super::verdicts::{Verdict, Verdicts};
use crate::catalog::{Id, JobExcuse, StateExcuse, Symptom, Way};
use crate::{Job, World};
use schedcheck_models::{JobState, JobView, PreemptMode, Seconds, Verb};

/// The longest that a requeued job must wait, unless the target declares more.
const LONGEST_PAUSE: Seconds = Seconds::minutes(5);

pub(super) fn check(scene: &Scene, verdicts: &mut Verdicts) {
    for (job, changed) in scene.jobs() {
        let (view, before) = (&job.view, changed.before.as_ref());
        if !job.shown || job.id >= scene.change.first_stranger || scene.world.is_unsure(job.subject()) {
            continue;
        }
        let mut judge = |id, verdict| verdicts.check(id, &[job.subject()], verdict);
        if let Some(begin) = view.begin.filter(|_| view.begin != before.and_then(|before| before.begin)) {
            let is_refused = scene.blame_for(job.subject(), Id::Record) == Id::Refusal;
            judge(
                if is_refused { Id::Refusal } else { Id::Record },
                begin_is_called_for(scene, job, before, begin),
            );
        }
        let Some(before) = before else { continue };
        if view.restarts != before.restarts || job.is(JobState::Pending) && before.state != JobState::Pending
        {
            judge(Id::Record, counts_requeues(scene, job, before));
        } else if view.state > JobState::Suspended {
            judge(Id::Record, keeps_last_run(scene, view, before));
        }
    }
}

/// A begin time that nothing calls for would keep the job from being due.
fn begin_is_called_for(scene: &Scene, job: &Job, before: Option<&JobView>, shown: Seconds) -> Verdict {
    let (world, asked) = (scene.world, job.begin.unwrap_or_default().max(scene.world.now));
    let is_requeued_now = scene.done_to_job(job).iter().any(|action| action.verb() == Verb::Requeue)
        || before.is_some_and(|before| before.restarts < job.view.restarts);
    let requeued = if is_requeued_now { world.now } else { job.since };
    let is_within = |pause: Seconds| job.view.restarts > 0 && shown <= requeued + pause + world.resolution();
    require!(
        shown <= asked + world.resolution()
            || is_within(LONGEST_PAUSE)
            || is_within(world.promises.leeway.requeue_pause)
                && world.excuses(JobExcuse::DeclaredRequeuePause)
            || is_put_off_for_buffer(world, Id::Record, job, shown),
        Symptom::BeginTimeWithoutACause,
        ("{} may start from {asked}", job.name()),
        "it must wait until {shown}"
    );
    Ok(())
}

pub(super) fn is_put_off_for_buffer(world: &World, id: Id, job: &Job, begin: Seconds) -> bool {
    job.request.buffer.is_some()
        && begin <= world.now + world.promises.buffer_lag
        && world.excuses_from(id, StateExcuse::BeginPutOffForBuffer)
}

/// The count never falls, has risen by the time that the job waits again, and rises once for each cause.
fn counts_requeues(scene: &Scene, job: &Job, before: &JobView) -> Verdict {
    let since_run =
        job.restarts_at_run.filter(|_| job.is(JobState::Pending)).map(|count| count.saturating_add(1));
    let least = before.restarts.max(since_run.unwrap_or(0));
    let most_with = |more: u64| {
        let causes = scene.actions.len().max(1) as u64 + more;
        before.restarts.saturating_add(causes.try_into().unwrap_or(u32::MAX)).max(least)
    };
    let (world, shown) = (scene.world, job.view.restarts);
    let right = shown.clamp(least, most_with(0));
    require!(
        shown == right
            || world.preempts_by(PreemptMode::Requeue)
                && (least..=most_with((world.now - scene.change.then).0 / 60)).contains(&shown)
                && world.excuses(JobExcuse::PreemptedUnseen),
        Symptom::RequeueCountOff(Way::of(shown > right)),
        ("{} counts {right} requeues", job.name()),
        "it counts {shown}"
    );
    Ok(())
}

/// Of a job whose run is over.
fn keeps_last_run(scene: &Scene, view: &JobView, before: &JobView) -> Verdict {
    let (world, name, slack) = (scene.world, view.job, scene.world.resolution());
    let (earliest, latest) = match (before.state, before.end) {
        (JobState::Running, end) => (scene.change.then.min(end.unwrap_or(Seconds::UNLIMITED)), world.now),
        // Its run may count as over from when it was suspended.
        (JobState::Suspended, _) => (before.start.unwrap_or_default(), world.now),
        (state, Some(end)) if state.has_ended() && state == view.state => (end, end),
        _ => return Ok(()),
    };
    if let Some(start) = before.start {
        let shown = || view.start.map_or("none".into(), |shown| shown.to_string());
        require!(
            view.start == Some(start),
            Symptom::LastStartDiffers,
            "{name} started at {start}",
            ("it shows {}", shown())
        );
    }
    require!(
        view.end.is_some() || !before.state.has_ended(),
        Symptom::LastEndDiffers,
        "the run of {name} ended at {latest}",
        "it shows none"
    );
    if let Some(end) = view.end {
        let is_right = earliest <= end + slack && end <= latest + slack;
        require!(is_right, Symptom::LastEndDiffers, "the run of {name} ended by {latest}", "it shows {end}");
    }
    Ok(())
}
