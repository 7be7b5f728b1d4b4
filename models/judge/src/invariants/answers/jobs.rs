//! When nothing stands against a submission, or against a command for a job.

use super::{LARGEST_COUNT, LONGEST, is_plain_length, margin};
use crate::catalog::{Excuse, JobExcuse, PlanExcuse};
use crate::invariants::eligible::may_be_unmeetable;
use crate::invariants::possible::could_run_in;
use crate::world::{Node, apply_update};
use crate::{Job, World};
use schedcheck_models::JobState::{Pending, Running, Suspended};
use schedcheck_models::{
    Action, Constraint, JobUpdate, Measure, Name, PartitionState, Request, Scope, Seconds, Shape, Terms,
    those,
};

/// What the job would ask for, if the action were accepted.
pub(super) fn new_terms(world: &World, action: &Action) -> Option<Terms> {
    match action {
        Action::Submit(request) => Some(world.terms(request)),
        Action::Update(update) => {
            let mut terms = world.job(update.job)?.terms().clone();
            apply_update(&mut terms, update);
            Some(terms)
        }
        _ => None,
    }
}

/// A cause of refusal that lies in the target's own settings. `submitted` counts every job that was ever sent.
pub(super) fn declared_cause(world: &World, action: &Action, submitted: u64) -> Option<Excuse> {
    let leeway = &world.promises.leeway;
    match action {
        Action::Submit(request) => those([
            (PlanExcuse::DeclaredMostJobs.into(), leeway.most_jobs.is_some_and(|most| submitted > most)),
            (
                JobExcuse::DeclaredArraySize.into(),
                request.array.zip(leeway.array_size).is_some_and(|(array, size)| array.last >= size),
            ),
        ])
        .next(),
        Action::Requeue(_) => leeway.ends_victims.then(|| JobExcuse::DeclaredEndsVictims.into()),
        _ => None,
    }
}

pub(super) fn is_sound(world: &World, action: &Action) -> bool {
    let terms = new_terms(world, action);
    if let (Action::Submit(request), Some(terms)) = (action, &terms) {
        return may_be_submitted(world, request, terms);
    }
    let Some(job) = action.job().and_then(|name| world.job(name)) else { return false };
    let runs = job.is(Running) && !job.view.is_configuring();
    let is_intact = || job.terms().partitions.iter().all(|&name| takes_jobs(world, name));
    match (action, &terms) {
        (Action::Cancel(_), _) => job.is(Pending) || job.is(Running) || job.is(Suspended),
        (Action::Hold(_), _) => job.is(Pending),
        (Action::Release(_), _) => {
            job.is(Pending) && job.view.held && is_valid(world, job.terms(), job.begin)
        }
        (Action::Requeue(_), _) => {
            (runs || job.is(Suspended)) && is_intact() && keeps_its_reservation(world, job.terms())
        }
        (Action::Suspend(_), _) => runs && world.machine.is_none(),
        (Action::Resume(_), _) => {
            let mut nodes = job.view.nodes.names.iter().map(|name| world.nodes.get(name));
            job.is(Suspended)
                && job.suspended_by_hand
                && nodes.all(|node| node.is_some_and(|node| node.tenants.len() == 1))
        }
        (Action::Update(update), Some(terms)) if job.is(Pending) => {
            let counted = world.scopes(job.terms());
            job.request.buffer.is_none()
                && **update != JobUpdate { job: update.job, ..JobUpdate::default() }
                && update.begin.is_none_or(|begin| begin > world.now + margin(world))
                && is_valid(world, job.terms(), job.begin)
                && is_valid(world, terms, update.begin.or(job.begin))
                && has_room_in_queue(world, terms, |scope| {
                    u64::from(!counted.contains(&scope)) * job.request.job_count()
                })
        }
        (Action::Update(update), Some(terms)) => runs && may_get_limit(world, job, update, terms),
        _ => false,
    }
}

/// Buffers and blocks have rules of their own.
fn may_be_submitted(world: &World, request: &Request, terms: &Terms) -> bool {
    let may_be_met = |on| !may_be_unmeetable(world, on);
    request.buffer.is_none()
        && (world.cluster.health_check || !request.health_check.waits())
        && request.array.is_none_or(|array| array.flaw().is_none() && u64::from(array.last) <= LARGEST_COUNT)
        && !request.each_job().any(|name| world.has_had_job(name))
        && request.dependency.iter().all(may_be_met)
        && is_valid(world, terms, request.begin)
        && has_room_in_queue(world, terms, |_| request.job_count())
}

fn takes_jobs(world: &World, partition: Name) -> bool {
    world.cluster.find_partition(partition).is_some_and(|own| own.state != PartitionState::Drain)
}

fn allows_time(world: &World, terms: &Terms) -> bool {
    let allows = |&name: &Name| {
        world
            .cluster
            .find_partition(name)
            .is_some_and(|own| own.max_time.is_none_or(|most| terms.limit <= most))
    };
    is_plain_length(terms.limit)
        && terms.min_limit.is_none_or(|least| is_plain_length(least) && least <= terms.limit)
        && terms.partitions.iter().all(allows)
}

fn keeps_its_reservation(world: &World, terms: &Terms) -> bool {
    terms.reservation.is_none_or(|name| {
        let view = world.reservation(name);
        view.is_some_and(|view| view.users.contains(&terms.user) && view.end > world.now + margin(world))
    })
}

/// Whether a job with these terms could run in each of its partitions, on nodes that are in service, if it were
/// alone. A scheduler may refuse any other.
fn is_valid(world: &World, terms: &Terms, begin: Option<Seconds>) -> bool {
    let counts = terms.each.gres.values().chain(terms.licenses.values()).copied();
    let reserved = terms.reservation.and_then(|name| world.reservation(name));
    let start = begin.max(reserved.map(|view| view.start)).unwrap_or_default().max(world.now);
    let has_license = |(name, count)| world.cluster.licenses.get(name).is_some_and(|total| count <= total);
    // A job's limit may reach past its own reservation, and into another.
    let is_usable = |node: &Node| {
        node.view.is_in_service() && (reserved.is_none() || node.memberships.reservations.len() == 1)
    };
    let fits = |&name: &Name| could_run_in(world, terms, name, is_usable);
    world.machine.is_none()
        && counts.chain([terms.each.cpus]).all(|count| (1..=LARGEST_COUNT).contains(&count))
        && (1..1 << 50).contains(&terms.each.memory.0)
        && terms.licenses.iter().all(has_license)
        && terms.shape.as_deref().is_none_or(|shape| is_plain_shape(world, shape))
        && terms.exclude.iter().all(|&node| world.node(node).is_some())
        && terms.account.is_some() == world.cluster.has_accounts()
        && start <= world.now + LONGEST
        && terms.deadline.is_none_or(|deadline| {
            start + terms.limit + margin(world) <= deadline && deadline <= world.now + LONGEST
        })
        && allows_time(world, terms)
        && keeps_its_reservation(world, terms)
        && is_within_limits_alone(world, terms)
        && !terms.partitions.is_empty()
        && terms.partitions.iter().all(|name| takes_jobs(world, *name) && fits(name))
}

/// A scheduler may refuse a feature that no node has, even as one choice among others.
fn is_plain_shape(world: &World, shape: &Shape) -> bool {
    let exists = |feature| world.cluster.nodes.iter().any(|group| group.features.contains(&feature));
    let counts = [shape.tasks, shape.switches, shape.gpus.map(|gpus| gpus.count)].into_iter().flatten();
    counts.map(u64::from).all(|count| count <= LARGEST_COUNT)
        && shape.switch_wait.is_none_or(|wait| wait <= LONGEST)
        && shape.constraint.iter().flat_map(Constraint::features).all(exists)
}

fn is_within_limits_alone(world: &World, terms: &Terms) -> bool {
    let is_within = |measure| {
        world
            .possible_limits(terms, measure)
            .iter()
            .all(|&(_, limit)| world.most_added(terms, measure) <= limit.into())
    };
    world.is_within_job_limits(terms) && world.measures_of_runs().all(is_within)
}

fn has_room_in_queue(world: &World, terms: &Terms, added: impl Fn(Scope) -> u64) -> bool {
    world.possible_limits(terms, Measure::Submitted).into_iter().all(|(scope, limit)| {
        world.counted(scope, Measure::Submitted).most + u128::from(added(scope)) <= limit.into()
    })
}

/// A new limit alone, for a running job. One that grows must take no time that is anyone else's.
fn may_get_limit(world: &World, job: &Job, update: &JobUpdate, terms: &Terms) -> bool {
    let end = job.has_run_for(terms.limit);
    let is_free = || world.reservations.is_empty() && world.limits_on(terms, Measure::RunMinutes).is_empty();
    *update == JobUpdate { job: update.job, limit: Some(terms.limit), ..JobUpdate::default() }
        && allows_time(world, terms)
        && end.min(job.limit_ends()) > world.now + margin(world)
        && terms.deadline.is_none_or(|deadline| end + margin(world) <= deadline)
        && (terms.limit <= job.terms().limit || is_free())
}
