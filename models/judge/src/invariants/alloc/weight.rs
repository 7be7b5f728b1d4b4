//! A job gets no node heavier than it needs.
//!
//! It is judged only where the job's start is all that happened and no other job waits, as the lighter nodes may
//! else have been freed later, or be kept for another.

use crate::Job;
use crate::catalog::Symptom;
use crate::invariants::plan::fits_beside_others;
use crate::invariants::scene::Scene;
use crate::invariants::verdicts::Verdict;
use crate::world::Node;
use schedcheck_models::{Action, Constraint, Shape};

pub(super) fn is_light(scene: &Scene, job: &Job) -> Verdict {
    let (world, terms, own) = (scene.world, job.terms(), &job.view.nodes.names);
    if world.cluster.nodes.windows(2).all(|pair| pair[0].weight == pair[1].weight) {
        return Ok(());
    }
    let is_required = |node: &Node| terms.nodelist.contains(&node.view.node);
    let chosen = own.iter().filter_map(|name| world.nodes.get(name)).filter(|node| !is_required(node));
    let Some(heaviest) = chosen.max_by_key(|node| node.build().weight) else { return Ok(()) };
    let (at, weight) = (heaviest.view.node, heaviest.build().weight);
    let has_other_wishes = |shape: &Shape| {
        shape.switches.is_some()
            || matches!(shape.constraint, Some(Constraint::Counted(_) | Constraint::Same(_)))
    };
    let is_alone = || {
        world.queue.is_empty()
            && world.reservations.is_empty()
            && scene.change.reservations.is_empty()
            && scene.jobs().all(|(other, _)| other.id == job.id)
            && scene.change.nodes.iter().all(|(name, _)| own.contains(name))
            && scene.accepted().all(|action| matches!(action, Action::Submit(_) | Action::Release(_)))
    };
    require!(
        terms.shape.as_deref().is_some_and(has_other_wishes)
            || !is_alone()
            || !fits_beside_others(world, job, |node| is_required(node) || node.build().weight < weight),
        Symptom::HeavierNodeThanNeeded,
        ("{} gets nodes of a weight below {weight}, which have room for it", job.name()),
        "it got {at}"
    );
    Ok(())
}
