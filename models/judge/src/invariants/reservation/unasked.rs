//! `reservation.lifetime` and `reservation.nodes`: how a reservation may come, go and change when no action
//! asks for it.

use std::collections::BTreeSet;

use super::sharing::shares_no_node;
use super::upkeep::Upkeep;
use crate::catalog::{Field, Id, ReservationExcuse, Symptom};
use crate::invariants::reading::{Reading, same_nodes};
use crate::invariants::scene::Scene;
use crate::invariants::verdicts::{Verdict, Verdicts};
use schedcheck_models::ReservationFlag::{PurgeComp, ReplaceDown};
use schedcheck_models::{Action, Hostlist, Name, Reservation, ReservationView, Seconds, Subject};

pub(super) fn sorted<T: Ord + Copy>(items: &[T]) -> BTreeSet<T> {
    items.iter().copied().collect()
}

pub(super) fn is_gone(name: Name, view: Option<&ReservationView>, why: &str) -> Verdict {
    require!(view.is_none(), Symptom::StillThere, "no reservation {name}, as {why}", "it is there");
    Ok(())
}

pub(super) fn may_end(scene: &Scene, before: &ReservationView) -> Verdict {
    let (world, name) = (scene.world, before.reservation);
    let soon = world.now + world.resolution();
    let over = before.end <= soon && before.period().is_none();
    let in_use = world.jobs_naming(name).any(|job| job.view.state.is_active());
    let purged =
        before.flags.contains(&PurgeComp) && before.start + Reservation::PURGE_AFTER <= soon && !in_use;
    let uprooted =
        scene.accepted().any(|action| matches!(action, Action::RemoveNodes(_) | Action::RemovePartition(_)));
    require!(
        over || purged || uprooted && world.excuses(ReservationExcuse::Uprooted),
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

    let (old, new) = (&before.nodes.names, &view.nodes.names);
    let kept: Hostlist = old.iter().copied().filter(|&node| world.node(node).is_some()).collect();
    let same = || {
        let name = view.reservation;
        let (replaces, is_same) = (view.flags.contains(&ReplaceDown), same_nodes(&kept, new));
        if upkeep.by_count || replaces {
            let counted = (kept.len()..=old.len()).contains(&new.len());
            require!(
                counted,
                Symptom::NodeCountChanged,
                ("{name} keeps {} nodes", old.len()),
                "it has [{new}]"
            );
        }
        let may_differ = || replaces || upkeep.by_count && world.excuses(ReservationExcuse::PickedAgain);
        require!(is_same || may_differ(), Symptom::NodesChanged, "{name} keeps {kept}", "it has [{new}]");
        if is_same { Ok(()) } else { shares_no_node(world, view) }
    };
    verdicts.check(scene.blame(Id::ReservedNodes), &[subject], same());
}
