//! `reservation.nodes`: a node belongs to one reservation at a time, unless one of them may share it.

use crate::World;
use crate::catalog::Symptom;
use crate::invariants::verdicts::Verdict;
use schedcheck_models::ReservationFlag::{Maint, Overlap};
use schedcheck_models::{ReservationView, Seconds};

fn may_share(view: &ReservationView) -> bool {
    view.flags.contains(&Maint) || view.flags.contains(&Overlap)
}

/// Whether the current or next occurrence overlaps these times by more than `slack`.
pub(super) fn overlaps(view: &ReservationView, start: Seconds, end: Seconds, slack: Seconds) -> bool {
    view.start.max(start) + slack < view.end.min(end)
}

pub(super) fn shares_no_node(world: &World, view: &ReservationView) -> Verdict {
    for node in view.nodes.names.iter().filter_map(|node| world.nodes.get(node)).filter(|_| !may_share(view))
    {
        let others = node.memberships.reservations.iter().filter(|&&other| other != view.reservation);
        for other in others.filter_map(|&other| world.reservation(other)).filter(|other| !may_share(other)) {
            require!(
                !overlaps(view, other.start.max(world.now), other.end, world.resolution()),
                Symptom::NodeReservedTwice,
                ("{} belongs to one reservation at a time", node.view.node),
                ("{} and {} both have it", view.reservation, other.reservation)
            );
        }
    }
    Ok(())
}
