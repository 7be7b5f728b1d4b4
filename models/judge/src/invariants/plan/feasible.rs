//! `plan.feasible`: planned nodes can be free by the expected start, and a job that is due starts.
//!
//! A start that lies ahead and names no nodes is not judged, as it claims nothing that could be in the way.

use super::standing::DEPTH;
use super::{Report, witness};
use crate::catalog::Symptom;
use crate::invariants::block::judge_trial;
use crate::invariants::time_limit::reservation_ends;
use crate::invariants::verdicts::Verdict;
use crate::{Job, World};
use schedcheck_models::{Seconds, Terms};

/// `said_due` is since when the target has said that the job is due, with nothing to wait for.
pub(super) fn check(
    world: &World,
    job: &Job,
    start: Seconds,
    said_due: Option<Seconds>,
    report: &mut Report,
) {
    let has_own_plan = || !job.view.planned.is_empty() && !shares_its_plan(world, job);
    if said_due.is_some() || job.view.block.is_some() || has_own_plan() {
        let (id, trial) = judge_trial(world, job, start, stays(world, job.terms(), start));
        report.check(id, trial.and_then(|()| is_feasible(world, job, start, said_due)));
    }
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

/// Whether a running job is sure to be still there when a job with these terms is to start.
fn stays<'a>(world: &'a World, terms: &'a Terms, start: Seconds) -> impl Fn(&Job) -> bool + 'a {
    let by = start.max(world.now) + world.resolution();
    move |other| {
        other.limit_ends().min(reservation_ends(world, other)) > by
            && !other.was_resumed()
            && !world.may_preempt(terms, other.terms())
    }
}

fn is_feasible(world: &World, job: &Job, start: Seconds, said_due: Option<Seconds>) -> Verdict {
    let (name, terms, planned) = (job.name(), job.terms(), &job.view.planned);
    if let Some(since) = said_due {
        let patient = world.now <= since + world.patience();
        require!(
            patient,
            Symptom::DueButDoesNotStart,
            "{name} starts, or is expected later",
            "it has been due since {since}"
        );
    }
    if planned.is_empty() || shares_its_plan(world, job) {
        return Ok(());
    }
    let count = terms.nodes;
    require!(
        planned.len() >= count as usize,
        Symptom::TooFewNodesPlanned,
        "{name} has {count} nodes planned",
        "it has {planned}"
    );
    let stays = stays(world, terms, start);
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
