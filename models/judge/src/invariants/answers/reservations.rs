//! When nothing stands against making, changing or deleting a reservation.

use super::{LONGEST, margin};
use crate::World;
use crate::invariants::reservation::{first_meeting, may_share, overlaps};
use crate::world::Node;
use schedcheck_models::ReservationFlag::{IgnoreJobs, Maint, PurgeComp, ReplaceDown};
use schedcheck_models::{Action, Hostlist, Name, Reservation, ReservationUpdate, ReservationView, Seconds};

pub(super) fn is_sound(world: &World, action: &Action) -> bool {
    let lasting = |name| world.reservation(name).filter(|view| view.end > world.now + margin(world));
    world.machine.is_none()
        && match action {
            Action::Reserve(asked) => world.reservation(asked.name).is_none() && may_be_made(world, asked),
            Action::UpdateReservation(update) => {
                lasting(update.name).is_some_and(|old| may_be_changed(world, old, update))
            }
            Action::DeleteReservation(name) => {
                lasting(*name).is_some() && world.jobs_naming(*name).next().is_none()
            }
            _ => false,
        }
}

fn may_be_made(world: &World, asked: &Reservation) -> bool {
    let start = asked.start.unwrap_or(world.now);
    let users = if asked.users.is_empty() {
        world.cluster.users.iter().take(1).copied().collect()
    } else {
        asked.users.clone()
    };
    let (reservation, end, flags) = (asked.name, start + asked.duration, asked.flags.clone());
    let view = ReservationView { reservation, start, end, users, flags, ..ReservationView::default() };
    let has = |flag| asked.flags.contains(&flag);
    // Only nodes that the scheduler picks, and that are meant to work, need be replaced.
    start >= world.now
        && !(has(ReplaceDown) && has(Maint))
        && is_valid(world, &view)
        && match asked.count {
            None => !has(ReplaceDown) && are_free(world, &view, &asked.nodes),
            Some(count) => {
                asked.nodes.is_empty() && count > 0 && spare_nodes(world, &view).count() >= count as usize
            }
        }
}

fn may_be_changed(world: &World, old: &ReservationView, update: &ReservationUpdate) -> bool {
    let start = update.start.unwrap_or(old.start);
    let end = start + update.duration.unwrap_or(old.end - old.start);
    let users = if update.users.is_empty() { old.users.clone() } else { update.users.clone() };
    let view = ReservationView { start, end, users, ..old.clone() };
    let (soon, jobs) = (world.now + margin(world), || world.jobs_naming(update.name));
    let is_in_use = jobs().any(|job| job.view.state.is_on_nodes());
    *update != ReservationUpdate { name: update.name, ..ReservationUpdate::default() }
        && update.count.is_none()
        && update.start.is_none_or(|start| start.min(old.start) > soon)
        && (update.nodes.is_none() || !is_in_use && !old.flags.contains(&ReplaceDown))
        && (!old.flags.contains(&PurgeComp) || old.start > soon || is_in_use)
        && jobs().all(|job| view.users.contains(&job.terms().user))
        && is_valid(world, &view)
        && are_free(world, &view, update.nodes.as_ref().unwrap_or(&old.nodes.names))
}

fn is_valid(world: &World, view: &ReservationView) -> bool {
    let cluster = &world.cluster;
    let mut periods = view.flags.iter().filter_map(|flag| flag.period());
    let has_account = |user: &Name| cluster.accounts.iter().any(|account| account.users.contains(user));
    (view.start.max(world.now) + margin(world)..=world.now + LONGEST).contains(&view.end)
        && periods
            .all(|period| Some(period) == view.period() && view.end + margin(world) <= view.start + period)
        && (!cluster.has_accounts() || view.users.iter().all(has_account))
}

fn are_free(world: &World, view: &ReservationView, nodes: &Hostlist) -> bool {
    let is_free = |node| !has_rival(world, view, node) || may_share(view);
    !nodes.is_empty()
        && nodes.iter().all(|name| {
            world.nodes.get(name).is_some_and(|node| is_free(node) && !has_stranger(world, view, node))
        })
}

fn spare_nodes<'a>(world: &'a World, view: &'a ReservationView) -> impl Iterator<Item = &'a Node> {
    let first = world.cluster.partitions.first().map(|first| first.name);
    world.nodes.values().filter(move |node| {
        first.is_some_and(|first| node.memberships.partitions.contains(&first))
            && node.view.is_in_service()
            && !has_rival(world, view, node)
            && !has_stranger(world, view, node)
    })
}

/// Whether an occurrence comes within the margin of these times.
fn is_near(world: &World, view: &ReservationView, start: Seconds, end: Seconds) -> bool {
    overlaps(view, start - margin(world), end + margin(world), Seconds::ZERO)
}

fn has_rival(world: &World, view: &ReservationView, node: &Node) -> bool {
    let others = node.memberships.reservations.iter().filter(|&&name| name != view.reservation);
    others.filter_map(|&name| world.reservation(name)).any(|other| {
        let is_near = |other: &_, start, end| is_near(world, other, start, end);
        other.end <= world.now + margin(world) || first_meeting((view, other), world.now, is_near).is_some()
    })
}

/// Whether a job that is not the reservation's own may still be on the node in its time.
fn has_stranger(world: &World, view: &ReservationView, node: &Node) -> bool {
    let jobs = node.tenants.iter().map(|tenant| &world.jobs[tenant.job]);
    let mut strangers = jobs.filter(|job| job.terms().reservation != Some(view.reservation));
    !view.flags.contains(&IgnoreJobs)
        && strangers.any(|job| is_near(world, view, world.now, job.limit_ends().max(world.now)))
}
