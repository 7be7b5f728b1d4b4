//! Where a waiting job stands: whether it may start, and who may go before it.
//!
//! Each question has a sure answer and a doubtful one. A promise is claimed only on sure ones.

use std::cmp::Reverse;
use std::hash::{BuildHasher, Hash, Hasher};

use smallvec::SmallVec;

use super::prospects::is_surely_limited;
use super::witness::Need;
use crate::catalog::{Id, PlanExcuse};
use crate::invariants::eligible::{is_surely_met, may_be_met};
use crate::invariants::scene::Scene;
use crate::world::{Node, Rank, in_each_qos, switch_wait};
use crate::{Job, JobId, World};
use schedcheck_models::{
    Feature, JobState, JobView, Measure, Name, NameSet, PartitionState, Promises, Scope, Seconds, Terms,
    those,
};

/// How many waiting jobs are looked at, from the head of the queue.
pub(super) const DEPTH: usize = 64;
/// How many of them are followed at once.
const FOLLOWED: usize = 12;

pub(super) struct Standing {
    pub id: JobId,
    /// No job that may be eligible and competes with it may go before it.
    pub first: bool,
    /// Changes whenever the jobs before it do, or their plans.
    pub ahead: u64,
}

pub(super) fn may_be_eligible(world: &World, job: &Job) -> bool {
    job.view.begin.is_none_or(|begin| begin <= world.now + world.resolution())
        && job.request.dependency.iter().all(|dependency| may_be_met(world, dependency))
}

pub(super) fn is_surely_eligible(world: &World, job: &Job) -> bool {
    let terms = job.terms();
    let open = |name: &Name| match world.partitions.get(name) {
        Some(view) => view.state == PartitionState::Up && terms.limit <= view.max_time,
        None => !world.has(Feature::Partitions),
    };
    let admits = |own| {
        world.surely_admits(own, terms)
            || world.with_more_cpus(job).is_some_and(|raised| world.surely_admits(own, &raised))
    };
    let throttle = job.request.array.and_then(|array| array.throttle);
    job.view.begin.max(job.begin).is_none_or(|begin| begin + world.resolution() <= world.now)
        && job.request.dependency.iter().all(|dependency| is_surely_met(world, dependency))
        && !terms.partitions.is_empty()
        && terms.partitions.iter().all(|own| open(own) && admits(*own))
        && terms.reservation == job.reservation
        && throttle.is_none_or(|most| world.holdings.tasks(job.request.job).on_nodes < most.into())
        && !world.is_unsure(job.subject())
}

/// The most of a limit that a plan may keep for the waiting jobs together.
fn kept_under(world: &World, scope: Scope, measure: Measure) -> u128 {
    if !world.promises.plans_limits {
        return 0;
    }
    let is_under =
        |terms: &Terms| world.possible_limits(terms, measure).into_iter().any(|own| own.0 == scope);
    let waiting = world.queue.iter().map(|&(_, id)| &world.jobs[id]);
    (waiting.filter(|job| may_be_eligible(world, job) && is_under(job.terms())))
        .fold(0, |sum, job| sum.saturating_add(world.most_added(job.terms(), measure)))
}

pub(super) fn limit_may_be_in_the_way(world: &World, terms: &Terms) -> bool {
    if terms.account.is_none() {
        return false;
    }
    let may_bind = |terms: &Terms, measure: Measure| {
        world.possible_limits(terms, measure).into_iter().any(|(scope, limit)| {
            let added = world.most_added(terms, measure).max(kept_under(world, scope, measure));
            let after = world.counted(scope, measure).most.saturating_add(added);
            after > limit.into() || measure == Measure::RunMinutes && after == limit.into()
        })
    };
    in_each_qos(terms).all(|terms| {
        !world.is_within_job_limits(&terms)
            || world.measures_of_runs().any(|measure| may_bind(&terms, measure))
    })
}

/// Whether the judge cannot tell if a limit keeps the job out of the plan.
fn is_limit_in_doubt(world: &World, terms: &Terms) -> bool {
    limit_may_be_in_the_way(world, terms)
        && (world.promises.keeps_for_limited() || !is_surely_limited(world, terms))
}

pub(super) fn is_surely_lower(world: &World, lower: &JobView, than: &JobView) -> bool {
    world.best_rank(lower) < world.worst_rank(than)
}

/// Whether the job's whole limit would reach into a reservation, or another job's plan, on its planned
/// nodes. Such a start rests on rounding or on a cut to the limit, and may be taken back.
pub(super) fn overruns_its_slot(world: &World, job: &Job, start: Seconds) -> bool {
    let (planned, end) = (&job.view.planned, start + job.terms().limit);
    let waiting = world.queue.iter().take(DEPTH).map(|&(_, id)| &world.jobs[id].view);
    let plans = waiting.filter(|other| !is_surely_lower(world, other, &job.view));
    let reserved = world.reservations().map(|view| (Some(view.start), &view.nodes.names));
    let mut next = plans.map(|other| (other.start, &other.planned)).chain(reserved);
    next.any(|(begins, nodes)| {
        begins.is_some_and(|begins| start < begins && begins < end) && {
            let own: NameSet = planned.iter().copied().collect();
            own.is_empty() || nodes.iter().any(|node| own.contains(node))
        }
    })
}

/// Whether the last pass may have ended before it came to the job. `before` has the job itself too.
pub(super) fn is_too_deep<'a>(scene: &'a Scene, job: &Job, before: impl Iterator<Item = &'a Job>) -> bool {
    let world = scene.world;
    let Promises { depth, rival_depth, .. } = world.promises;
    if depth.or(rival_depth).is_none() {
        return false;
    }
    // Jobs that the pass started or ended had places in it too.
    let taken = scene.jobs().filter(|(other, changed)| {
        let was_queued = changed.before.is_none() || changed.was(JobState::Pending);
        let left = changed.started(other) || was_queued && other.is(JobState::Deadline);
        left && !is_surely_lower(world, &other.view, &job.view)
    });
    let (mut places, mut rivals) = (0, 0);
    for other in before.filter(|other| may_be_eligible(world, other)).chain(taken.map(|(other, _)| other)) {
        places += other.terms().partitions.len().max(other.request.partition.len()).max(1)
            * other.request.qos.len().max(1);
        rivals += usize::from(world.compete(other.terms(), job.terms()));
    }
    let passes = |count: usize, most: Option<u32>| most.is_some_and(|most| count > most as usize);
    passes(places, depth) || passes(rivals, rival_depth)
}

fn digest<'a>(scene: &Scene, rivals: impl Iterator<Item = &'a Job>) -> u64 {
    let world = scene.world;
    let mut hasher = NameSet::default().hasher().build_hasher();
    for rival in rivals {
        (rival.id, rival.terms(), may_be_eligible(world, rival)).hash(&mut hasher);
        is_surely_limited(world, rival.terms()).hash(&mut hasher);
        // A job that waits for its buffer may show a start for which no nodes are kept.
        crate::invariants::buffer::is_ready(scene, rival).hash(&mut hasher);
        // The plan of a job that is due moves on with the clock, while the rounded start that it shows stays.
        let soonest = world.now + world.resolution();
        (rival.view.start.map(|start| start.max(soonest)), &rival.view.planned, &rival.view.block)
            .hash(&mut hasher);
    }
    hasher.finish()
}

/// Counts the excuse for each check that the job would have had.
fn waives(world: &World, job: &Job, first: bool, excuse: PlanExcuse) -> bool {
    let has_nodes = first && Need::each(world, job.terms()).any(|need| need.is_met_now());
    for id in those([(Id::NoSlip, job.view.start.is_some()), (Id::Progress, has_nodes)]) {
        world.excuses_from(id, excuse);
    }
    world.allows(excuse)
}

/// With each job that is surely eligible, that is.
fn competes_with_all(world: &World, job: &Job) -> bool {
    world.has(Feature::Partitions)
        && world.partitions.keys().all(|name| job.terms().partitions.contains(name))
}

/// The jobs at the head of the queue that are surely eligible.
pub(super) fn standings(scene: &Scene, only_first: bool) -> SmallVec<[Standing; 1]> {
    let world = scene.world;
    let ranked = |&(Reverse(rank), id): &(Reverse<Rank>, JobId)| (rank, &world.jobs[id]);
    let leader = world.queue.first().map(ranked).filter(|(_, job)| only_first && may_be_eligible(world, job));
    // No other job is then first, so only those matter that may go before the leader.
    let least =
        leader.filter(|(_, job)| competes_with_all(world, job)).map(|(_, job)| world.worst_rank(&job.view));
    let (mut head, mut standings) = (SmallVec::<[_; 4]>::new(), SmallVec::new());
    for (rank, job) in world.queue.iter().take(DEPTH).map(ranked) {
        if Some(rank) < least {
            break;
        }
        head.push((rank, job));
    }
    for &(best, job) in &head {
        // Most of a long queue waits behind its head, in the same partitions.
        let is_behind = |&(rank, leader): &(Rank, &Job)| {
            let partitions = &job.terms().partitions;
            rank > best && !partitions.is_empty() && *partitions == leader.terms().partitions
        };
        if leader.as_ref().is_some_and(is_behind) {
            continue;
        }
        let worst = world.worst_rank(&job.view);
        let beyond_sight = head.len() == DEPTH && head[DEPTH - 1].0 >= worst;
        let before = head.iter().take_while(|(rank, _)| *rank >= worst).map(|&(_, other)| other);
        let rivals =
            before.clone().filter(|other| other.id != job.id && world.compete(other.terms(), job.terms()));
        let first = !rivals.clone().any(|rival| may_be_eligible(world, rival));
        // A job of several partitions may have a plan in each, and shows only the earliest. One that a limit
        // holds back may have a plan for as long as a pass lasts.
        let eligible_rivals = || rivals.clone().filter(|rival| may_be_eligible(world, rival));
        let hides_plans = || {
            eligible_rivals()
                .any(|rival| rival.terms().partitions.len() > 1 || !rival.terms().several_qos.is_empty())
                && world.excuses(PlanExcuse::BehindSeveralPartitions)
                || eligible_rivals().any(|rival| switch_wait(rival.terms()).is_some())
                    && world.excuses_from(Id::NoSlip, PlanExcuse::WaitsForSwitches)
                || eligible_rivals().any(|rival| is_limit_in_doubt(world, rival.terms()))
                    && world.excuses(PlanExcuse::BehindLimitedJob)
        };
        if beyond_sight
            || !first && only_first
            || !is_surely_eligible(world, job)
            || limit_may_be_in_the_way(world, job.terms())
                && waives(world, job, first, PlanExcuse::LimitInTheWay)
            || is_too_deep(scene, job, before) && waives(world, job, first, PlanExcuse::BeyondDeclaredDepth)
            || !first && hides_plans()
        {
            continue;
        }
        standings.push(Standing { id: job.id, first, ahead: if first { 0 } else { digest(scene, rivals) } });
        if standings.len() == FOLLOWED {
            break;
        }
    }
    standings
}

/// Whether a job that has started could as well have done so on the nodes that `count`.
pub(in crate::invariants) fn fits_beside_others(
    world: &World,
    job: &Job,
    counts: impl Fn(&Node) -> bool,
) -> bool {
    !limit_may_be_in_the_way(world, job.terms())
        && Need::each(world, job.terms()).all(|need| {
            need.is_met_in(|node| {
                need.room_on(node, |other| other.id != job.id).filter(|room| counts(node) && !room.completing)
            })
        })
}
