//! `job.time-limit`: a job may run for its limit, not counting suspensions, and no longer.

use std::collections::BTreeMap;

use super::scene::Scene;
use super::verdicts::{Verdict, Verdicts};
use crate::catalog::{Id, JobExcuse, Symptom};
use crate::world::JobChange;
use crate::{Job, JobId, World};
use schedcheck_models::{Action, JobState, JobView, Seconds, those};

/// Schedulers show a year, or the like, for an end that never comes.
pub(super) const AS_GOOD_AS_NEVER: Seconds = Seconds::days(365);

/// Each end of a suspension is seen only to within the resolution.
fn slack(world: &World, job: &Job) -> Seconds {
    Seconds(world.resolution().0.saturating_mul(1 + 2 * job.suspensions))
}

/// With the limit taken to be at most `longest`.
pub(super) fn may_have_run_out(scene: &Scene, job: &Job, changed: &JobChange, longest: Seconds) -> bool {
    let world = scene.world;
    let ran = changed.before.as_ref().filter(|before| before.state.is_active());
    let updates = scene.done_to_job(job).iter().filter_map(|action| match action {
        Action::Update(update) => update.limit,
        _ => None,
    });
    let terms = ran.map_or(job.terms(), |before| &before.terms);
    let limit = updates.fold(terms.limit.min(longest), Seconds::min);
    let end = match ran {
        Some(before) => before.start.unwrap_or_default() + job.suspended_for + limit,
        None => scene.change.then + limit,
    };
    end <= world.now + slack(world, job) + job.unwatched
}

#[derive(Default)]
pub(super) struct Overdue {
    /// When each job that runs past its limit was first seen to.
    overdue: BTreeMap<JobId, Seconds>,
}

impl Overdue {
    pub fn check(&mut self, scene: &Scene, verdicts: &mut Verdicts) {
        let world = scene.world;
        for (job, changed) in scene.jobs().filter(|(job, _)| !world.is_unsure(job.subject())) {
            let times = |view: &JobView| (view.state, view.start, view.end, view.terms.limit);
            if changed.before.as_ref().map(times) != Some(times(&job.view)) {
                self.overdue.remove(&job.id);
                if job.is(JobState::Running) {
                    verdicts.check(Id::TimeLimit, &[job.subject()], ends_at_limit(scene, job, changed));
                }
            }
        }
        self.overdue.retain(|&id, _| world.jobs[id].is(JobState::Running));
        let overtime = world.promises.leeway.overtime;
        for &(end, id) in world.running.iter().take_while(|&&(end, _)| end <= world.now) {
            if end + overtime > world.now && world.excuses(JobExcuse::DeclaredOvertime) {
                continue;
            }
            let job = &world.jobs[id];
            let seen = *self.overdue.entry(id).or_insert(world.now);
            if scene.rebuilt && world.excuses(JobExcuse::OverdueAcrossRestart) {
                self.overdue.insert(id, world.now);
            } else if world.now > seen + world.resolution() {
                let runs_on = || {
                    fail!(Symptom::RunsPastItsLimit, ("{} is ended at {end}", job.name()), "it still runs")
                };
                verdicts.check(Id::TimeLimit, &[job.subject()], runs_on());
            }
        }
    }
}

fn ends_at_limit(scene: &Scene, job: &Job, changed: &JobChange) -> Verdict {
    let (world, name, limit) = (scene.world, job.name(), job.terms().limit);
    let (slack, start) = (slack(world, job), job.view.start.unwrap_or_default());
    if changed.started(job) {
        let (then, now) = (scene.change.then, world.now);
        let is_within = |slack| then <= start + slack && start <= now + slack;
        let recent = is_within(slack)
            || is_within(slack + job.unwatched)
                && world.excuses_from(Id::TimeLimit, JobExcuse::SuspendedUnseen);
        require!(
            recent,
            Symptom::StartTimeIsWrong,
            "{name} started between {then} and {now}",
            "its start is {start}"
        );
    }
    let grace_ends = job.view.preempted.map(|time| time + world.grace_time(job.terms()));
    let (right, shown) =
        (job.has_run_for(limit).min(grace_ends.unwrap_or(Seconds::UNLIMITED)), job.limit_ends());
    let (never, unseen) = (job.has_run_for(AS_GOOD_AS_NEVER), slack + job.unwatched);
    // A limit that is cut to less than the job has run ends it now, not in the past.
    let most = right.max(world.now);
    if shown + slack >= right && shown <= most + slack {
        return Ok(());
    }
    let mut excuses = those([
        (JobExcuse::YearMeansNever, right >= never && shown + unseen >= never),
        (JobExcuse::SuspendedUnseen, shown + unseen >= right && shown <= most + unseen),
        (JobExcuse::EndsWithReservation, shown < right && shown + unseen >= world.reservation_ends(job)),
    ]);
    if excuses.any(|excuse| world.excuses_from(Id::TimeLimit, excuse)) {
        return Ok(());
    }
    require!(shown > right, Symptom::EndTooEarly, "{name} may run until {right}", "its end is {shown}");
    fail!(Symptom::EndTooLate, "{name} may run until {right}", "its end is {shown}")
}
