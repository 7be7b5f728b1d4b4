//! `plan.priority`: priorities follow the order of submission, or the weights.
//!
//! Two jobs are compared only where the weights leave no doubt, as the judge knows no formula for fair share.

use crate::catalog::{Id, PlanExcuse, Symptom};
use crate::invariants::scene::Scene;
use crate::invariants::verdicts::{Verdict, Verdicts};
use crate::{Job, World};
use schedcheck_models::{JobState, JobView, Measure, PriorityWeights, Seconds, Verb, those};

/// A scheduler may work priorities out again only this often.
const STALE: Seconds = Seconds::minutes(10);

/// The least and the most that the weights other than fair share's can give a job.
fn weighed(world: &World, weights: PriorityWeights, job: &Job, stale: Seconds) -> (f64, f64) {
    let cluster = &world.cluster;
    let highest = cluster.qos.iter().map(|qos| qos.priority).max().unwrap_or(0).max(1);
    let own = job.terms().qos.and_then(|qos| cluster.find_qos(qos)).map_or(0, |qos| qos.priority);
    let by_qos = f64::from(weights.qos) * f64::from(own) / f64::from(highest);
    let full_age = world.promises.full_age.unwrap_or(PriorityWeights::FULL_AGE).max(Seconds(1));
    let by_age = |age: Seconds| f64::from(weights.age) * (age.0 as f64 / full_age.0 as f64).min(1.0);
    let unknown = f64::from(world.promises.other_weights);
    let request = &job.request;
    let limited = |scope| world.limit(scope, Measure::Accruing).is_some();
    let always_accrued = job.view.accruing
        && request.begin.is_none()
        && request.dependency.is_empty()
        && request.array.is_none()
        && !world.scopes(job.terms()).into_iter().any(limited);
    let waited = world.now - job.submitted;
    let least_age = if always_accrued { waited - stale } else { Seconds::ZERO };
    (by_qos + by_age(least_age), by_qos + by_age(waited + world.resolution()) + unknown)
}

/// Compares each job whose priority is new with the head of the queue.
pub(super) fn check(scene: &Scene, verdicts: &mut Verdicts) {
    let world = scene.world;
    let waits =
        |job: &&Job| job.is(JobState::Pending) && !job.view.held && !world.hides_priorities(job.terms());
    let is_news = |before: Option<&JobView>, job: &Job| {
        before.is_none_or(|before| before.priority != job.view.priority)
    };
    let news =
        scene.jobs().filter(|(job, changed)| is_news(changed.before.as_ref(), job)).map(|(job, _)| job);
    for job in news.filter(waits).take(4) {
        let head = world.queue.iter().take(4).map(|&(_, id)| &world.jobs[id]).filter(waits);
        for other in head.filter(|other| other.request.job != job.request.job) {
            let mut pairs = [(job, other), (other, job)].into_iter();
            let Some((first, second)) = pairs.find(|&(a, b)| goes_first(world, a, b, Seconds::ZERO)) else {
                continue;
            };
            let verdict = in_order(world, first, second);
            match doubt(world, first, second) {
                None => verdicts.check(Id::Priority, &[job.subject(), other.subject()], verdict),
                Some(excuse) => _ = verdict.is_err() && world.excuses(excuse),
            }
        }
    }
}

/// Why the `first` job need not go first after all.
fn doubt(world: &World, first: &Job, second: &Job) -> Option<PlanExcuse> {
    // What a hold, a requeue or an update does to a priority is the scheduler's choice.
    let is_touched = |job: &Job| {
        let is_harmless =
            |verb| matches!(verb, Some(Verb::Restart | Verb::Reconfigure | Verb::Upgrade | Verb::Failover));
        job.was_named || job.view.restarts > 0 || !job.marks.iter().all(|(mark, _)| is_harmless(mark.verb()))
    };
    let leeway = &world.promises.leeway;
    those([
        (PlanExcuse::PriorityAfterCommand, is_touched(first) || is_touched(second)),
        (PlanExcuse::StaleAge, !goes_first(world, first, second, STALE)),
        (
            PlanExcuse::DeclaredPriorityPeriod,
            !goes_first(world, first, second, STALE + leeway.priority_period),
        ),
        (PlanExcuse::DeclaredOwnPriorities, leeway.own_priorities),
    ])
    .next()
}

fn goes_first(world: &World, job: &Job, other: &Job, stale: Seconds) -> bool {
    match world.cluster.priority {
        None => job.id < other.id,
        // Priorities are whole numbers, and none is below one.
        Some(weights) => {
            let lead =
                world.fair_share_lead(job, other, stale).unwrap_or(-1.0) * f64::from(weights.fair_share);
            weighed(world, weights, job, stale).0 + lead > weighed(world, weights, other, stale).1 + 3.0
        }
    }
}

fn in_order(world: &World, job: &Job, other: &Job) -> Verdict {
    let why = if world.cluster.priority.is_none() { "it was submitted first" } else { "the weights say so" };
    let (own, its) = (job.view.priority, other.view.priority);
    require!(
        own > its || own == its && world.cluster.priority.is_none(),
        Symptom::PrioritiesOutOfOrder,
        ("{} goes before {}: {why}", job.name(), other.name()),
        "their priorities are {own} and {its}"
    );
    Ok(())
}
