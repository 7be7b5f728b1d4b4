//! `reservation.owners`: a reservation serves its owners alone, in its time and on its nodes.
//!
//! A reservation that changed in the moment of a start is left out, as the start may have come first.

use crate::Job;
use crate::catalog::Symptom;
use crate::invariants::scene::Scene;
use crate::invariants::time_limit::AS_GOOD_AS_NEVER;
use crate::invariants::verdicts::Verdict;
use schedcheck_models::Name;

pub(super) fn respects_owners(scene: &Scene, job: &Job) -> Verdict {
    let (world, name, terms) = (scene.world, job.name(), job.terms());
    let (start, slack) = (job.view.start.unwrap_or(world.now), world.resolution());
    let steady =
        |name: Name| world.reservation(name).filter(|_| !scene.change.reservations.contains_key(&name));
    let nodes = job.view.nodes.names.iter().filter_map(|node| world.nodes.get(node));
    if let Some(own) = terms.reservation {
        let Some(view) = steady(own) else { return Ok(()) };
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
        for node in nodes {
            let (at, inside) = (node.view.node, node.memberships.reservations.contains(&own));
            require!(
                inside,
                Symptom::JobOutsideItsReservation,
                "{name} runs on nodes of {own}",
                "it got {at}"
            );
        }
        return Ok(());
    }
    let end = job.limit_ends().min(start + AS_GOOD_AS_NEVER);
    for node in nodes {
        for view in node.memberships.reservations.iter().filter_map(|&other| steady(other)) {
            require!(
                !super::overlaps(view, start, end, slack),
                Symptom::ReservedNodeGivenAway,
                ("{} is kept for {} from {}", node.view.node, view.reservation, view.start),
                "{name} got it until {end}"
            );
        }
    }
    Ok(())
}
