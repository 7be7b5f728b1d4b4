//! `reservation.owners`: a reservation serves its owners alone, in its time and on its nodes.

use super::sharing::overlaps;
use crate::Job;
use crate::catalog::{Id, ReservationExcuse, Symptom};
use crate::invariants::scene::Scene;
use crate::invariants::time_limit::AS_GOOD_AS_NEVER;
use crate::invariants::verdicts::{Verdict, Verdicts};
use schedcheck_models::{Name, ReservationFlag, ReservationView, Subject};

/// For a job that has just started.
pub(super) fn check(scene: &Scene, job: &Job, verdicts: &mut Verdicts) {
    let world = scene.world;
    let mut verdict = respects_owners(scene, job, |_| true);
    if verdict.is_err() {
        let is_commanded = !scene.done_to_job(job).is_empty();
        let is_steady = |name| !is_commanded && !scene.change.reservations.contains_key(&name);
        let of_steady = respects_owners(scene, job, is_steady);
        if of_steady.is_err() || world.excuses(ReservationExcuse::ChangedAtStart) {
            verdict = of_steady;
        }
    }
    // Only its own reservation, and those that have its nodes, bear on a start.
    let nodes = job.view.nodes.names.iter().filter_map(|node| world.nodes.get(node));
    let mut near = nodes.flat_map(|node| &node.memberships.reservations).chain(&job.terms().reservation);
    let tainted = near.any(|&name| verdicts.tainted.contains(&Subject::Reservation(name)));
    verdicts.check_unless(tainted, Id::Owners, &[job.subject()], verdict);
}

fn respects_owners(scene: &Scene, job: &Job, is_judged: impl Fn(Name) -> bool) -> Verdict {
    let (world, name, terms) = (scene.world, job.name(), job.terms());
    let (start, slack) = (job.view.start.unwrap_or(world.now), world.resolution());
    let judged = |name: Name| world.reservation(name).filter(|_| is_judged(name));
    let nodes = job.view.nodes.names.iter().filter_map(|node| world.nodes.get(node));
    let end = job.limit_ends().min(start + AS_GOOD_AS_NEVER);
    if let Some(asked) = job.reservation.filter(|&asked| terms.reservation.is_none() && is_judged(asked)) {
        fail!(
            Symptom::StartedWithoutItsReservation,
            "{name} runs in {asked}, or waits",
            "it started outside"
        );
    }
    if let Some(own) = terms.reservation {
        let Some(view) = judged(own) else { return Ok(()) };
        let (user, from, until) = (terms.user, view.start, view.end);
        require!(
            view.users.contains(&user),
            Symptom::UsedByAnotherUser,
            "{own} serves only its owners",
            "{name} of {user} started in it"
        );
        let within = from <= start + slack && start <= until + slack;
        require!(
            within,
            Symptom::UsedOutsideItsTime,
            "{own} lasts from {from} to {until}",
            "{name} started in it at {start}"
        );
        for node in nodes.clone() {
            let (at, inside) = (node.view.node, node.memberships.reservations.contains(&own));
            require!(
                inside,
                Symptom::JobOutsideItsReservation,
                "{name} runs on nodes of {own}",
                "it got {at}"
            );
        }
    }
    let own = terms.reservation.and_then(|own| world.reservation(own));
    let end = own.map_or(end, |own| end.min(own.end));
    for node in nodes {
        let others = node.memberships.reservations.iter().filter_map(|&other| judged(other));
        for view in others.filter(|other| own.is_none_or(|own| rank(other) > rank(own))) {
            require!(
                !overlaps(view, start, end, slack),
                Symptom::ReservedNodeGivenAway,
                ("{} is kept for {} from {}", node.view.node, view.reservation, view.start),
                "{name} got it until {end}"
            );
        }
    }
    Ok(())
}

/// Where reservations share a node, it serves the jobs of the highest.
fn rank(view: &ReservationView) -> (bool, bool) {
    let is_maint = view.flags.contains(&ReservationFlag::Maint);
    (is_maint, !is_maint && view.flags.contains(&ReservationFlag::Overlap))
}
