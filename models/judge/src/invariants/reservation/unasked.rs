//! `reservation.lifetime` and `reservation.nodes`: how a reservation may come, go and change when no action
//! asks for it.

use std::collections::BTreeSet;

use super::sharing::{shares_no_node, takes_from_no_job};
use super::upkeep::Upkeep;
use crate::catalog::{Field, Id, ReservationExcuse, Symptom};
use crate::invariants::reading::{Reading, same_nodes};
use crate::invariants::scene::Scene;
use crate::invariants::verdicts::{Verdict, Verdicts};
use schedcheck_models::ReservationFlag::{PurgeComp, ReplaceDown};
use schedcheck_models::{
    Hostlist, Name, NameSet, NodeView, Reservation, ReservationView, Seconds, Subject, Verb,
};

pub(super) fn sorted<T: Ord + Copy>(items: &[T]) -> BTreeSet<T> {
    items.iter().copied().collect()
}

pub(super) fn is_gone(name: Name, view: Option<&ReservationView>, why: &str) -> Verdict {
    require!(view.is_none(), Symptom::StillThere, "no reservation {name}, as {why}", "it is there");
    Ok(())
}

pub(super) fn may_end(scene: &Scene, upkeep: &Upkeep, before: &ReservationView) -> Verdict {
    let (world, name) = (scene.world, before.reservation);
    let soon = world.now + world.resolution();
    let over = before.end <= soon && before.period().is_none();
    let in_use = world.jobs_naming(name).any(|job| job.view.state.is_active());
    let purged = before.flags.contains(&PurgeComp)
        && before.start.max(upkeep.ran) + Reservation::PURGE_AFTER <= soon
        && !in_use;
    let did = |verb: Verb| scene.accepted().any(|action| action.verb() == verb);
    let has_no_node =
        did(Verb::RemoveNodes) && before.nodes.names.iter().all(|&node| world.node(node).is_none());
    let uprooted = upkeep.by_count && did(Verb::RemovePartition);
    require!(
        over || purged || has_no_node || uprooted && world.excuses(ReservationExcuse::Uprooted),
        Symptom::EndedEarly,
        ("{name} lasts until {}, or recurs", before.end),
        "it is gone"
    );
    Ok(())
}

/// No action named the reservation, so it may only move on to another occurrence, or replace nodes.
pub(super) fn unchanged(
    scene: &Scene,
    upkeep: &Upkeep,
    before: &ReservationView,
    view: &ReservationView,
    verdicts: &mut Verdicts,
) {
    let (world, subject) = (scene.world, Subject::Reservation(view.reservation));
    let may_move = before.end <= world.now + world.resolution() || before.flags.contains(&PurgeComp);
    let shift = before
        .period()
        .filter(|_| may_move)
        .map_or(Seconds::ZERO, |period| Seconds((view.start - before.start).0 / period.0 * period.0));
    let mut reading = Reading::of(subject);
    reading.time(Field::ReservationStart, before.start + shift, view.start);
    reading.time(Field::ReservationEnd, before.end + shift, view.end);
    reading.same(Field::Owners, sorted(&before.users), sorted(&view.users));
    reading.same(Field::Flags, sorted(&before.flags), sorted(&view.flags));
    reading.report(scene, Id::Lifetime, verdicts);

    let verdict = keeps_nodes(scene, upkeep, before, view).and_then(|()| {
        if before.nodes.names == view.nodes.names {
            return Ok(());
        }
        takes_from_no_job(world, Some(before), view).and_then(|()| shares_no_node(world, view))
    });
    verdicts.check(scene.blame(Id::ReservedNodes), &[subject], verdict);
}

/// No action named the nodes, so only those may be exchanged that the reservation can no longer use.
pub(super) fn keeps_nodes(
    scene: &Scene,
    upkeep: &Upkeep,
    before: &ReservationView,
    view: &ReservationView,
) -> Verdict {
    let (world, name, old, new) = (scene.world, view.reservation, &before.nodes.names, &view.nodes.names);
    let kept: Hostlist = old.iter().copied().filter(|&node| world.node(node).is_some()).collect();
    if same_nodes(&kept, new) {
        return Ok(());
    }
    let replaces = view.flags.contains(&ReplaceDown);
    if upkeep.by_count || replaces {
        let counted = (kept.len()..=old.len()).contains(&new.len());
        require!(counted, Symptom::NodeCountChanged, ("{name} keeps {} nodes", old.len()), "it has [{new}]");
    }
    let first = world.cluster.partitions.first().map(|first| first.name);
    let is_lost = |name: &Name| {
        let earlier = scene.change.nodes.iter().filter(|(own, _)| own == name).flat_map(|(_, view)| view);
        world.nodes.get(name).is_none_or(|node| {
            !earlier.chain([&node.view]).all(NodeView::is_in_service)
                || !scene.done_to_node(*name).is_empty()
                || !first.is_some_and(|first| node.memberships.partitions.contains(&first))
        })
    };
    let stays: NameSet = new.iter().copied().collect();
    require!(
        kept.iter().filter(|node| !stays.contains(node)).all(is_lost)
            && (replaces || upkeep.by_count && world.excuses(ReservationExcuse::PickedAgain)),
        Symptom::NodesChanged,
        "{name} keeps {kept}",
        "it has [{new}]"
    );
    Ok(())
}
