//! `plan.feasible`: planned nodes can be free by the expected start, and a job that is due starts.
//!
//! A start that lies ahead and names no nodes is not judged, as it claims nothing that could be in the way.

use super::standing::{DEPTH, is_surely_eligible, is_surely_lower, limit_may_be_in_the_way};
use super::timeline::{Keep, is_searchable};
use super::witness;
use crate::catalog::{Id, JobExcuse, PlanExcuse, ResourceExcuse, Symptom};
use crate::invariants::block::judge_trial;
use crate::invariants::eligible::least_limit;
use crate::invariants::verdicts::{Verdict, Verdicts};
use crate::{Job, World};
use schedcheck_models::{Planned, Seconds};

/// `said_due` is since when the target has said that the job is due, with nothing to wait for.
pub(super) fn check(
    world: &World,
    job: &Job,
    start: Seconds,
    said_due: Option<Seconds>,
    verdicts: &mut Verdicts,
) {
    let is_shared = || shares_its_plan(world, job) && world.excuses(PlanExcuse::TasksShareARecord);
    let has_own_plan = !job.view.planned.is_empty() && !is_shared();
    if said_due.is_none() && job.view.block.is_none() && !has_own_plan {
        return;
    }
    let by = start.max(world.now) + world.resolution();
    let judge = |may_leave: &dyn Fn(&Job) -> bool| {
        let stays = |other: &Job| {
            other.limit_ends() > by && !world.may_preempt(job.terms(), other.terms()) && !may_leave(other)
        };
        let (id, trial) = judge_trial(world, job, start, stays);
        let nodes = || {
            if has_own_plan {
                has_its_nodes(world, job, start, stays).and_then(|()| avoids_higher_plans(world, job, start))
            } else {
                Ok(())
            }
        };
        (id, trial.and_then(|()| starts_when_due(world, job, said_due)).and_then(|()| nodes()))
    };
    let (mut id, mut verdict) = judge(&|_| false);
    if verdict.is_err() {
        let ends = |other: &Job| world.reservation_ends(other) <= by;
        let may_share = world.allows(ResourceExcuse::ResumeSharesCpus);
        (id, verdict) = judge(&|other| ends(other) || may_share && other.was_resumed());
        if verdict.is_ok() && judge(&ends).1.is_ok() {
            world.excuses_from(Id::Feasible, JobExcuse::EndsWithReservation);
        } else if verdict.is_ok() {
            world.excuses_from(Id::Feasible, ResourceExcuse::ResumeSharesCpus);
        }
    }
    verdicts.check(id, &[job.subject()], verdict);
}

/// A scheduler may keep one record for an array's waiting tasks, with the start of one and the nodes of another.
fn shares_its_plan(world: &World, job: &Job) -> bool {
    let is_alike = |other: &Job| {
        other.id != job.id
            && other.request.job == job.request.job
            && (other.view.start, &other.view.planned) == (job.view.start, &job.view.planned)
    };
    job.request.array.is_some()
        && world.queue.iter().take(DEPTH + 1).any(|&(_, id)| is_alike(&world.jobs[id]))
}

fn starts_when_due(world: &World, job: &Job, said_due: Option<Seconds>) -> Verdict {
    let name = job.name();
    if let Some(since) = said_due {
        let patient = world.now <= since + world.patience();
        require!(
            patient,
            Symptom::DueButDoesNotStart,
            "{name} starts, or is expected later",
            "it has been due since {since}"
        );
    }
    Ok(())
}

/// `stays` tells whether a running job is sure to be still there at the start.
fn has_its_nodes(world: &World, job: &Job, start: Seconds, stays: impl Fn(&Job) -> bool) -> Verdict {
    let (name, terms, planned) = (job.name(), job.terms(), &job.view.planned);
    let count = terms.nodes;
    require!(
        planned.len() >= count as usize,
        Symptom::TooFewNodesPlanned,
        "{name} has {count} nodes planned",
        "it has {planned}"
    );
    for &at in planned.iter() {
        let Some(node) = world.nodes.get(&at).filter(|node| node.view.is_in_service()) else {
            fail!(
                Symptom::PlannedNodeIsOutOfService,
                "{name} is planned on nodes in service",
                "it is planned on {at}"
            );
        };
        let room = world.room_beside(node, &stays);
        require!(
            witness::has_space(world, terms, &room, true) && (room.empty || !terms.exclusive),
            Symptom::PlannedNodeIsNotFreeByThen,
            ("{at} has room at {start} for {name}: {}", terms.each),
            ("it will have {} free", room.free)
        );
    }
    Ok(())
}

/// No node is planned at one time for the job and for a higher one, unless it has room for both.
fn avoids_higher_plans(world: &World, job: &Job, start: Seconds) -> Verdict {
    if world.promises.planned != Planned::EveryJob || !is_searchable(world) {
        return Ok(());
    }
    let (name, terms, slack) = (job.name(), job.terms(), world.patience());
    let is_promised = |other: &&Job| {
        is_surely_lower(world, &job.view, &other.view)
            && other.terms().deadline.is_none()
            && is_surely_eligible(world, other)
            && !limit_may_be_in_the_way(world, other.terms())
            && witness::has_licenses_now(world, other.terms())
    };
    let higher = world.queue.iter().take(DEPTH).map(|&(_, id)| &world.jobs[id]).filter(is_promised);
    for keep in higher.filter_map(|other| Keep::shown(world, other, &other.view)) {
        let (its, from) = (keep.job.terms(), keep.from.max(start).max(world.now));
        let until = (keep.from + least_limit(its)).min(start + least_limit(terms));
        if from + slack >= until || from + slack >= world.now + world.promises.window {
            continue;
        }
        let nodes = job.view.planned.iter().filter_map(|name| world.nodes.get(name));
        for node in nodes.filter(|node| keep.has_node(world, node)) {
            let (at, capacity) = (node.view.node, &node.view.capacity);
            require!(
                !(terms.exclusive || its.exclusive)
                    && terms.each.cpus.saturating_add(its.each.cpus) <= capacity.cpus
                    && terms.each.memory.0.saturating_add(its.each.memory.0) <= capacity.memory.0,
                Symptom::PlannedNodeIsKeptForAnother,
                "{at} has room at {from} for {name}",
                ("it is planned for {} then", keep.job.name())
            );
        }
    }
    Ok(())
}
