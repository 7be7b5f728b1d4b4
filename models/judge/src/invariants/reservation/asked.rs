//! `state.reads-back`, `reservation.nodes` and `reservation.lifetime`: a reservation that was made or changed
//! is there, with the times, owners and nodes that were asked for.
//!
//! Which nodes a count gets is the scheduler's choice.

use super::sharing::{shares_no_node, takes_from_no_job};
use super::unasked::{keeps_nodes, may_end, sorted};
use super::upkeep::Upkeep;
use crate::catalog::{Field, ReservationExcuse, Symptom};
use crate::invariants::reading::{Reading, same_nodes};
use crate::invariants::scene::Scene;
use crate::invariants::time_limit::AS_GOOD_AS_NEVER;
use crate::invariants::verdicts::Verdict;
use crate::world::Node;
use schedcheck_models::ReservationFlag::{PurgeComp, ReplaceDown};
use schedcheck_models::{Action, Reservation, ReservationView, Subject};

pub(super) fn as_asked(
    scene: &Scene,
    action: &Action,
    before: Option<&ReservationView>,
    view: &ReservationView,
) -> Reading {
    let world = scene.world;
    let mut reading = Reading::of(Subject::Reservation(view.reservation));
    let (start, duration, users, flags) = match (action, before) {
        (Action::Reserve(asked), _) => {
            let users = if asked.users.is_empty() { &world.cluster.users[..1] } else { &asked.users };
            (
                asked.start.unwrap_or(scene.change.then),
                asked.duration.round_up(world.promises.limit_unit),
                users,
                &asked.flags,
            )
        }
        (Action::UpdateReservation(update), Some(before)) => {
            let users = if update.users.is_empty() { &before.users } else { &update.users };
            let duration = update.duration.map(|duration| duration.round_up(world.promises.limit_unit));
            (
                update.start.unwrap_or(before.start),
                duration.unwrap_or(before.end - before.start),
                &users[..],
                &before.flags,
            )
        }
        _ => return reading,
    };
    reading.same(Field::Owners, sorted(users), sorted(&view.users));
    reading.same(Field::Flags, sorted(flags), sorted(&view.flags));
    // An occurrence that is over, or purged, moves on.
    let least = if flags.contains(&PurgeComp) { duration.min(Reservation::PURGE_AFTER) } else { duration };
    let may_have_moved = view.period().is_some() && start + least <= world.now + world.resolution();
    if !may_have_moved {
        let is_kept = view.start == start
            || (start..=world.now).contains(&view.start)
                && (start >= scene.change.then || world.excuses(ReservationExcuse::PastStartMovedUp));
        if !is_kept {
            reading.time(Field::ReservationStart, start, view.start);
        }
        let in_range = (start + duration..=(view.start + duration).max(world.now)).contains(&view.end);
        let is_endless = duration >= AS_GOOD_AS_NEVER && view.end >= start + AS_GOOD_AS_NEVER;
        if !(in_range || is_endless && world.excuses(ReservationExcuse::CutToAYear)) {
            reading.time(Field::ReservationEnd, view.start + duration, view.end);
        }
    }
    reading
}

/// Whether a reservation that is not shown after it was made or changed can have ended already.
pub(super) fn may_be_over(
    scene: &Scene,
    upkeep: &Upkeep,
    action: &Action,
    before: Option<&ReservationView>,
) -> Option<Verdict> {
    match (action, before) {
        (Action::Reserve(asked), _) => {
            let (reservation, start) = (asked.name, asked.start.unwrap_or(scene.change.then));
            let (end, flags) = (start + asked.duration, asked.flags.clone());
            Some(may_end(
                scene,
                upkeep,
                &ReservationView { reservation, start, end, flags, ..Default::default() },
            ))
        }
        (Action::UpdateReservation(update), Some(before)) => {
            let start = update.start.unwrap_or(before.start);
            let end = start + update.duration.unwrap_or(before.end - before.start);
            // One that was due to go may have gone in spite of the update.
            let updated = ReservationView { start, end, ..before.clone() };
            Some(may_end(scene, upkeep, before).or_else(|_| may_end(scene, upkeep, &updated)))
        }
        _ => None,
    }
}

pub(super) fn nodes_as_asked(
    scene: &Scene,
    upkeep: &Upkeep,
    action: &Action,
    (before, view): (Option<&ReservationView>, &ReservationView),
) -> Verdict {
    let (world, name, nodes) = (scene.world, view.reservation, &view.nodes.names);
    let (listed, count) = match action {
        Action::Reserve(asked) => (Some(&asked.nodes).filter(|nodes| !nodes.is_empty()), asked.count),
        Action::UpdateReservation(update) => (update.nodes.as_ref(), update.count),
        _ => return Ok(()),
    };
    match (listed, count, before) {
        // With an empty list, the scheduler may pick as many nodes again.
        (Some(listed), _, Some(before)) if listed.is_empty() && nodes.len() == before.nodes.names.len() => {}
        (Some(listed), ..) if view.flags.contains(&ReplaceDown) => {
            require!(
                listed.len() == nodes.len(),
                Symptom::WrongNodeCount,
                "{name} has as many as {listed}",
                "it has [{nodes}]"
            )
        }
        (Some(listed), ..) => {
            require!(
                same_nodes(listed, nodes),
                Symptom::WrongNodes,
                "{name} has {listed}",
                "it has [{nodes}]"
            )
        }
        (_, Some(count), _) => {
            require!(
                nodes.len() == count as usize,
                Symptom::WrongNodeCount,
                "{name} has {count} nodes",
                "it has [{nodes}]"
            );
            let first = world.cluster.partitions.first().and_then(|first| world.partitions.get(&first.name));
            if let Some(first) = first.filter(|_| before.is_none()) {
                let is_inside = |node: &Node| node.memberships.partitions.contains(&first.partition);
                require!(
                    nodes.iter().filter_map(|node| world.nodes.get(node)).all(is_inside),
                    Symptom::WrongNodes,
                    ("{name} has nodes of {}", first.partition),
                    "it has [{nodes}]"
                );
            }
        }
        (_, _, Some(before)) => keeps_nodes(scene, upkeep, before, view)?,
        _ => {}
    }
    takes_from_no_job(world, before, view)?;
    shares_no_node(world, view)
}
