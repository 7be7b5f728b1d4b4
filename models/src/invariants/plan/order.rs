//! `plan.order` and `plan.priority`: jobs go in the order of their priorities, which follow the weights.

use super::Report;
use super::standing::is_surely_lower;
use super::witness::{has_licenses_now, meets_a_reservation};
use crate::invariants::catalog::Id;
use crate::invariants::scene::Scene;
use crate::invariants::verdicts::{Verdict, Verdicts};
use crate::*;

/// `first` was the first job before this moment and still is, with no cause in between.
pub(super) fn check_passing(scene: &Scene, first: &Job, will_fit: bool, report: &mut Report) {
    let world = scene.world;
    for (other, _) in scene.started() {
        if other.terms().partitions == first.terms().partitions
            && is_surely_lower(world, &other.view, &first.view)
        {
            report.check(Id::Order, may_pass(world, other, first, will_fit));
        }
    }
}

fn may_pass(world: &World, other: &Job, first: &Job, will_fit: bool) -> Verdict {
    let (own, its, name, passer) = (first.terms(), other.terms(), first.name(), other.name());
    let plain = own.nodelist.is_empty() && own.deadline.is_none() && has_licenses_now(world, own);
    let within = |own: &Counts, its: &Counts| own.iter().all(|(kind, count)| its.get(kind) >= Some(count));
    let no_larger = own.nodes <= its.nodes
        && own.each.cpus <= its.each.cpus
        && own.each.memory <= its.each.memory
        && within(&own.each.gres, &its.each.gres)
        && own.limit <= its.limit
        && crate::invariants::block::fits_wherever(world, own, its)
        && own.exclusive <= its.exclusive
        && own.exclude.is_empty()
        && own.reservation.is_none()
        && (own.qos == its.qos || world.cluster.preempt.is_none());
    require!(
        !(plain && no_larger),
        "a lower job took its place",
        "{name} starts: it goes first and asks for no more than {passer}",
        "{passer} started instead"
    );
    require!(
        !(world.cluster.backfill == Backfill::None && plain && will_fit && !meets_a_reservation(world, own)),
        "passed without backfill",
        "no job passes {name}, as there is no backfill",
        "{passer} did"
    );
    Ok(())
}

/// A scheduler may work priorities out again only this often.
const STALE: Seconds = Seconds::minutes(10);

/// The least and the most that the weights can give a job.
fn weighed(world: &World, weights: PriorityWeights, job: &Job) -> (f64, f64) {
    let cluster = &world.cluster;
    let highest = cluster.qos.iter().map(|qos| qos.priority).max().unwrap_or(0).max(1);
    let own = job.terms().qos.and_then(|qos| cluster.find_qos(qos)).map_or(0, |qos| qos.priority);
    let by_qos = f64::from(weights.qos) * f64::from(own) / f64::from(highest);
    let full_age = world.promises.full_age.unwrap_or(PriorityWeights::FULL_AGE).max(Seconds(1));
    let by_age = |age: Seconds| f64::from(weights.age) * (age.0 as f64 / full_age.0 as f64).min(1.0);
    let unknown = f64::from(weights.fair_share) + f64::from(world.promises.other_weights);
    let request = &job.request;
    let limited = |scope| world.limit(scope, Measure::Accruing).is_some();
    let always_accrued = job.view.accruing
        && request.begin.is_none()
        && request.dependency.is_empty()
        && request.array.is_none()
        && !world.scopes(job.terms()).into_iter().any(limited);
    let waited = world.now - job.submitted;
    let least_age = if always_accrued { waited - STALE } else { Seconds::ZERO };
    (by_qos + by_age(least_age), by_qos + by_age(waited + world.resolution()) + unknown)
}

/// Compares each job whose priority is new with the head of the queue.
pub(super) fn check_priorities(scene: &Scene, verdicts: &mut Verdicts) {
    let world = scene.world;
    // What a hold, a requeue or an update does to a priority is the scheduler's choice.
    let is_plain = |job: &&Job| {
        let untouched =
            job.marks.iter().all(|(verb, _)| matches!(*verb, "restart" | "reconfigure" | "upgrade"));
        job.is(JobState::Pending) && untouched && !job.was_named && !job.view.held && job.view.restarts == 0
    };
    let is_news = |before: Option<&JobView>, job: &Job| {
        before.is_none_or(|before| before.priority != job.view.priority)
    };
    let news =
        scene.jobs().filter(|(job, changed)| is_news(changed.before.as_ref(), job)).map(|(job, _)| job);
    for job in news.filter(is_plain).take(4) {
        let head = world.queue.iter().take(4).map(|&(_, id)| &world.jobs[id]).filter(is_plain);
        for other in head.filter(|other| other.request.job != job.request.job) {
            let verdict = in_order(world, job, other).and_then(|()| in_order(world, other, job));
            verdicts.check(Id::Priority, &[job.subject(), other.subject()], verdict);
        }
    }
}

fn in_order(world: &World, job: &Job, other: &Job) -> Verdict {
    let (goes_first, why) = match world.cluster.priority {
        None => (job.id < other.id, "it was submitted first"),
        // Priorities are whole numbers, and none is below one.
        Some(weights) => {
            (weighed(world, weights, job).0 > weighed(world, weights, other).1 + 3.0, "the weights say so")
        }
    };
    let (own, its) = (job.view.priority, other.view.priority);
    require!(
        !goes_first || own > its || own == its && world.cluster.priority.is_none(),
        "priorities out of order",
        ("{} goes before {}: {why}", job.name(), other.name()),
        "their priorities are {own} and {its}"
    );
    Ok(())
}
