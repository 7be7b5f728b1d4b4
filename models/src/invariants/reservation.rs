//! `reservation.*`: a reservation has the nodes and times that were asked for, and serves its owners alone.

use std::collections::BTreeMap;

use super::catalog::Id;
use super::reading::{Reading, same_nodes};
use super::scene::Scene;
use super::time_limit::AS_GOOD_AS_NEVER;
use super::verdicts::{Verdict, Verdicts};
use crate::ReservationFlag::*;
use crate::*;

impl ReservationView {
    pub(super) fn period(&self) -> Option<Seconds> {
        self.flags.iter().find_map(|flag| flag.period())
    }

    fn may_share(&self) -> bool {
        self.flags.contains(&Maint) || self.flags.contains(&Overlap)
    }

    /// Whether the current or next occurrence overlaps these times by more than `slack`.
    fn overlaps(&self, start: Seconds, end: Seconds, slack: Seconds) -> bool {
        self.start.max(start) + slack < self.end.min(end)
    }
}

#[derive(Default)]
struct Record {
    /// The scheduler picks the nodes, and may pick again.
    by_count: bool,
    /// The last time at which a job used it, or it was made or changed.
    used: Seconds,
    /// Since when it has been due to end or move on.
    due: Option<Seconds>,
    /// Since when it has been due to be purged.
    idle: Option<Seconds>,
    /// Since when it has kept a lost node although another was free.
    unreplaced: Option<Seconds>,
}

#[derive(Default)]
pub(super) struct Ledger {
    records: BTreeMap<Name, Record>,
}

impl Ledger {
    pub fn check(&mut self, scene: &Scene, verdicts: &mut Verdicts) {
        let world = scene.world;
        for (&name, before) in &scene.change.reservations {
            let done: Vec<&Action> = scene.accepted().filter(|action| names(action) == Some(name)).collect();
            let record = self.records.entry(name).or_default();
            if before.as_ref().map(|view| view.end) != world.reservation(name).map(|view| view.end) {
                (record.due, record.idle) = (None, None);
            }
            for action in &done {
                record.follow(action, world.now);
            }
            let subjects = &[Subject::Reservation(name)];
            match (&done[..], before, world.reservation(name)) {
                _ if world.is_unsure(subjects[0]) => {}
                ([.., Action::DeleteReservation(_)], _, view) => {
                    verdicts.check(Id::Lifetime, subjects, is_gone(name, view, "it was deleted"));
                }
                ([], None, view) => {
                    verdicts.check(
                        scene.blame(Id::Lifetime),
                        subjects,
                        is_gone(name, view, "none was accepted"),
                    );
                }
                ([], Some(before), None) => {
                    verdicts.check(scene.blame(Id::Lifetime), subjects, may_end(scene, before))
                }
                ([], Some(before), Some(view)) => unchanged(scene, record, before, view, verdicts),
                ([action], before, Some(view)) => {
                    as_asked(scene, action, before.as_ref(), view).report(scene, Id::ReadsBack, verdicts);
                    verdicts.check(Id::ReservedNodes, subjects, nodes_as_asked(scene, action, view));
                }
                _ => {}
            }
        }
        self.records.retain(|name, _| world.reservations.contains_key(name));
        for (&name, record) in
            self.records.iter_mut().filter(|(name, _)| !world.is_unsure(Subject::Reservation(**name)))
        {
            record.watch(scene, &world.reservations[&name], verdicts);
        }
        if !world.reservations.is_empty() {
            for (job, _) in scene.started().filter(|(job, _)| scene.done_to_job(job).is_empty()) {
                let tainted = world
                    .reservations
                    .keys()
                    .any(|&name| verdicts.tainted.contains(&Subject::Reservation(name)));
                verdicts.check_unless(tainted, Id::Owners, &[job.subject()], respects_owners(scene, job));
            }
        }
    }
}

fn names(action: &Action) -> Option<Name> {
    match action {
        Action::Reserve(reservation) => Some(reservation.name),
        Action::UpdateReservation(update) => Some(update.name),
        Action::DeleteReservation(name) => Some(*name),
        _ => None,
    }
}

fn is_gone(name: Name, view: Option<&ReservationView>, why: &str) -> Verdict {
    require!(view.is_none(), "still there", "no reservation {name}, as {why}", "it is there");
    Ok(())
}

fn users_of(world: &World, name: Name) -> impl Iterator<Item = &Job> {
    world.live.iter().map(|&id| &world.jobs[id]).filter(move |job| job.request.reservation == Some(name))
}

fn may_end(scene: &Scene, before: &ReservationView) -> Verdict {
    let (world, name) = (scene.world, before.reservation);
    let soon = world.now + world.resolution();
    let over = before.end <= soon && before.period().is_none();
    let in_use = users_of(world, name).any(|job| job.view.state.is_active());
    let purged =
        before.flags.contains(&PurgeComp) && before.start + Reservation::PURGE_AFTER <= soon && !in_use;
    let uprooted =
        scene.accepted().any(|action| matches!(action, Action::RemoveNodes(_) | Action::RemovePartition(_)));
    require!(
        over || purged || uprooted,
        "ended early",
        ("{name} lasts until {}, or recurs", before.end),
        "it is gone"
    );
    Ok(())
}

/// No action named the reservation, so it may only move on to another occurrence, or replace nodes.
fn unchanged(
    scene: &Scene,
    record: &Record,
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
    reading.time("reservation start", before.start + shift, view.start);
    reading.time("reservation end", before.end + shift, view.end);
    reading.same("owners", sorted(&before.users), sorted(&view.users));
    reading.same("flags", sorted(&before.flags), sorted(&view.flags));
    reading.report(scene, Id::Lifetime, verdicts);

    let (old, new) = (&before.nodes.names, &view.nodes.names);
    let kept: Hostlist = old.iter().copied().filter(|&node| world.node(node).is_some()).collect();
    let same = || {
        let name = view.reservation;
        if record.by_count || view.flags.contains(&ReplaceDown) {
            let counted = (kept.len()..=old.len()).contains(&new.len());
            require!(counted, "node count changed", ("{name} keeps {} nodes", old.len()), "it has [{new}]");
        } else {
            require!(same_nodes(&kept, new), "nodes changed", "{name} keeps {kept}", "it has [{new}]");
        }
        if same_nodes(&kept, new) { Ok(()) } else { shares_no_node(world, view) }
    };
    verdicts.check(scene.blame(Id::ReservedNodes), &[subject], same());
}

fn sorted<T: Ord + Copy>(items: &[T]) -> std::collections::BTreeSet<T> {
    items.iter().copied().collect()
}

fn as_asked(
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
    reading.same("owners", sorted(users), sorted(&view.users));
    reading.same("flags", sorted(flags), sorted(&view.flags));
    // A start in the past may be moved up to now, and an occurrence that is over moves on.
    let may_have_moved = view.period().is_some() && start + duration <= world.now + world.resolution();
    if !may_have_moved {
        if !(start..=world.now).contains(&view.start) {
            reading.time("reservation start", start, view.start);
        }
        let in_range = (start + duration..=(view.start + duration).max(world.now)).contains(&view.end);
        if !in_range && (duration < AS_GOOD_AS_NEVER || view.end < start + AS_GOOD_AS_NEVER) {
            reading.time("reservation end", view.start + duration, view.end);
        }
    }
    reading
}

fn nodes_as_asked(scene: &Scene, action: &Action, view: &ReservationView) -> Verdict {
    let (world, name, nodes) = (scene.world, view.reservation, &view.nodes.names);
    let (listed, count) = match action {
        Action::Reserve(asked) => (Some(&asked.nodes).filter(|nodes| !nodes.is_empty()), asked.count),
        Action::UpdateReservation(update) => (update.nodes.as_ref(), update.count),
        _ => return Ok(()),
    };
    if scene.actions.len() > 1 {
        return Ok(());
    }
    match (listed, count) {
        (Some(listed), _) if view.flags.contains(&ReplaceDown) => {
            require!(
                listed.len() == nodes.len(),
                "wrong node count",
                "{name} has as many as {listed}",
                "it has [{nodes}]"
            )
        }
        (Some(listed), _) => {
            require!(same_nodes(listed, nodes), "wrong nodes", "{name} has {listed}", "it has [{nodes}]")
        }
        (_, Some(count)) => {
            require!(
                nodes.len() == count as usize,
                "wrong node count",
                "{name} has {count} nodes",
                "it has [{nodes}]"
            )
        }
        _ => {}
    }
    if let Action::Reserve(_) = action
        && !view.flags.contains(&IgnoreJobs)
    {
        for node in nodes.iter().filter_map(|node| world.nodes.get(node)) {
            for job in node.tenants.iter().map(|tenant| &world.jobs[tenant.job]) {
                let (at, end) = (node.view.node, job.limit_ends());
                let in_the_way = job.is(JobState::Running) && job.since < world.now;
                require!(
                    !in_the_way || !view.overlaps(world.now, end, world.resolution()),
                    "made over a running job",
                    ("{name} does not get {at}, where {} runs until {end}", job.name()),
                    ("it has it from {}", view.start)
                );
            }
        }
    }
    shares_no_node(world, view)
}

fn shares_no_node(world: &World, view: &ReservationView) -> Verdict {
    for node in view.nodes.names.iter().filter_map(|node| world.nodes.get(node)).filter(|_| !view.may_share())
    {
        let others = node.memberships.reservations.iter().filter(|&&other| other != view.reservation);
        for other in others.filter_map(|&other| world.reservation(other)).filter(|other| !other.may_share()) {
            require!(
                !view.overlaps(other.start.max(world.now), other.end, world.resolution()),
                "node reserved twice",
                ("{} belongs to one reservation at a time", node.view.node),
                ("{} and {} both have it", view.reservation, other.reservation)
            );
        }
    }
    Ok(())
}

impl Record {
    fn follow(&mut self, action: &Action, now: Seconds) {
        self.by_count = match action {
            Action::Reserve(asked) => asked.nodes.is_empty(),
            Action::UpdateReservation(update) => self.by_count || update.count.is_some(),
            _ => false,
        };
        (self.used, self.due, self.idle, self.unreplaced) = (now, None, None, None);
    }

    /// What the scheduler must do to a reservation of its own accord.
    fn watch(&mut self, scene: &Scene, view: &ReservationView, verdicts: &mut Verdicts) {
        let (world, name) = (scene.world, view.reservation);
        let (now, subjects) = (world.now, &[Subject::Reservation(name)]);
        let since = |state: &mut Option<Seconds>, holds: bool| {
            *state = (holds && !scene.rebuilt).then(|| state.unwrap_or(now));
            state.filter(|&since| now > since + world.patience())
        };

        let purges = view.flags.contains(&PurgeComp);
        let in_use = (purges || view.end <= now) && users_of(world, name).next().is_some();
        if in_use || scene.rebuilt || scene.jobs().any(|(job, _)| job.request.reservation == Some(name)) {
            self.used = now;
        }
        let idle = purges && self.used.max(view.start) + Reservation::PURGE_AFTER + world.resolution() <= now;
        let over = view.end <= now && !in_use;
        // The idle time may be counted from when the scheduler first notices it.
        let unpurged = since(&mut self.idle, idle)
            .filter(|&due| now > due + Reservation::PURGE_AFTER + world.patience());
        let late = [("outlived its end", since(&mut self.due, over)), ("not purged", unpurged)];
        if let Some((symptom, due)) = late.into_iter().find_map(|(symptom, due)| Some((symptom, due?))) {
            let stays =
                || fail!(symptom, "{name} has ended or moved on by {due}", ("it lasts until {}", view.end));
            verdicts.check(Id::Lifetime, subjects, stays());
        }

        if view.flags.contains(&ReplaceDown) {
            let out = |node: &&Name| world.node(**node).is_some_and(|node| !node.is_in_service());
            let lost = view.nodes.names.iter().find(out);
            let first = world.cluster.partitions.first().map(|partition| partition.name);
            let spares = world.rooms.iter().filter(|(room, _)| {
                let inside = first.is_some_and(|first| room.memberships.partitions.contains(&first));
                room.empty && !room.completing && inside && room.memberships.reservations.is_empty()
            });
            let enough = spares.map(|(_, &count)| count as usize).sum::<usize>()
                >= view.nodes.names.iter().filter(out).count();
            let active = view.start <= now && now < view.end && scene.change.partitions.is_empty();
            if let (Some(since), Some(lost)) =
                (since(&mut self.unreplaced, lost.is_some() && enough && active), lost)
            {
                let keeps = || {
                    fail!(
                        "down node not replaced",
                        "{name} replaces {lost}: a node has been free since {since}",
                        "it keeps it"
                    )
                };
                verdicts.check(Id::ReservedNodes, subjects, keeps());
            }
        }
    }
}

fn respects_owners(scene: &Scene, job: &Job) -> Verdict {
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
            "used by another user",
            "{own} serves only its owners",
            "{name} of {user} started in it"
        );
        let within = from <= start + slack && start <= until + slack;
        require!(
            within,
            "used outside its time",
            "{own} lasts from {from} to {until}",
            "{name} started in it at {start}"
        );
        for node in nodes {
            let (at, inside) = (node.view.node, node.memberships.reservations.contains(&own));
            require!(inside, "job outside its reservation", "{name} runs on nodes of {own}", "it got {at}");
        }
        return Ok(());
    }
    let end = job.limit_ends().min(start + AS_GOOD_AS_NEVER);
    for node in nodes {
        for view in node.memberships.reservations.iter().filter_map(|&other| steady(other)) {
            require!(
                !view.overlaps(start, end, slack),
                "reserved node given away",
                ("{} is kept for {} from {}", node.view.node, view.reservation, view.start),
                "{name} got it until {end}"
            );
        }
    }
    Ok(())
}
