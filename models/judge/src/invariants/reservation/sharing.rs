//! `reservation.nodes`: at no time, now or in any later occurrence, does a node belong to two reservations or to
//! one and a stranger's job, unless a flag allows that.

use crate::catalog::{ReservationExcuse, Symptom};
use crate::invariants::verdicts::Verdict;
use crate::{Job, World};
use schedcheck_models::ReservationFlag::{IgnoreJobs, Maint, Overlap};
use schedcheck_models::{JobState, Name, ReservationView, Seconds};

/// After a day of hours, and one at each edge, any two recurring reservations repeat themselves.
const OCCURRENCES_OF_A_CYCLE: usize = 26;

pub(in crate::invariants) fn may_share(view: &ReservationView) -> bool {
    view.flags.contains(&Maint) || view.flags.contains(&Overlap)
}

/// The start and end of each occurrence that ends after `time`.
fn occurrences(view: &ReservationView, time: Seconds) -> impl Iterator<Item = (Seconds, Seconds)> + use<> {
    let period = view.period();
    let past = period
        .filter(|_| view.end <= time)
        .map(|period| ((time - view.end).0 / period.0 + 1).saturating_mul(period.0));
    let shift = Seconds(past.unwrap_or(0));
    let first = Some((view.start + shift, view.end + shift)).filter(|&(_, end)| end > time);
    std::iter::successors(first, move |&(start, end)| Some((start + period?, end + period?)))
}

/// Whether any occurrence overlaps these times by more than `slack`.
pub(in crate::invariants) fn overlaps(
    view: &ReservationView,
    start: Seconds,
    end: Seconds,
    slack: Seconds,
) -> bool {
    occurrences(view, start + slack)
        .next()
        .is_some_and(|(from, until)| from.max(start) + slack < until.min(end))
}

/// The start of an occurrence of `one`, from `now` on, for whose times `meets` holds of the other.
pub(in crate::invariants) fn first_meeting(
    (one, other): (&ReservationView, &ReservationView),
    now: Seconds,
    meets: impl Fn(&ReservationView, Seconds, Seconds) -> bool,
) -> Option<Seconds> {
    let (one, other) = if other.period().is_none() { (other, one) } else { (one, other) };
    let from = if one.period().is_none() { now } else { now.max(other.start - Seconds::days(1)) };
    let mut own =
        occurrences(one, from).take(2 * OCCURRENCES_OF_A_CYCLE).map(|(start, end)| (start.max(now), end));
    own.find(|&(start, end)| meets(other, start, end)).map(|(start, _)| start.max(other.start))
}

pub(super) fn shares_no_node(world: &World, view: &ReservationView) -> Verdict {
    let mut judged: &[Name] = &[];
    for node in view.nodes.names.iter().filter_map(|node| world.nodes.get(node)).filter(|_| !may_share(view))
    {
        let names = &node.memberships.reservations[..];
        if std::mem::replace(&mut judged, names) == names {
            continue;
        }
        let others = names.iter().filter(|&&other| other != view.reservation);
        for other in others.filter_map(|&other| world.reservation(other)).filter(|other| !may_share(other)) {
            let meets = |other: &_, start, end| overlaps(other, start, end, world.resolution());
            if let Some(time) = first_meeting((view, other), world.now, meets) {
                fail!(
                    Symptom::NodeReservedTwice,
                    ("{} belongs to one reservation at a time", node.view.node),
                    ("{} and {} both have it at {time}", view.reservation, other.reservation)
                );
            }
        }
    }
    Ok(())
}

/// Of the nodes and times that the reservation did not have `before`.
pub(super) fn takes_from_no_job(
    world: &World,
    before: Option<&ReservationView>,
    view: &ReservationView,
) -> Verdict {
    let (name, nodes) =
        (view.reservation, view.nodes.names.iter().filter(|_| !view.flags.contains(&IgnoreJobs)));
    for node in nodes.filter_map(|node| world.nodes.get(node)) {
        let is_stranger = |job: &&Job| job.view.state.is_active() && job.terms().reservation != Some(name);
        for job in node.tenants.iter().map(|tenant| &world.jobs[tenant.job]).filter(is_stranger) {
            let (at, end) = (node.view.node, job.limit_ends().min(world.reservation_ends(job)));
            let was_in_the_way = |before: &ReservationView| {
                overlaps(before, world.now, end, Seconds::ZERO) && before.nodes.names.contains(&at)
            };
            require!(
                !overlaps(view, world.now, end, world.resolution())
                    || before.is_some_and(was_in_the_way)
                    || job.since >= world.now && world.excuses(ReservationExcuse::JobCameAtOnce)
                    || job.is(JobState::Suspended) && world.excuses(ReservationExcuse::OverSuspendedJob),
                Symptom::MadeOverARunningJob,
                ("{name} does not get {at}, where {} runs until {end}", job.name()),
                ("it has it from {}", view.start)
            );
        }
    }
    Ok(())
}
