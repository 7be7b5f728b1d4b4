//! `reservation.lifetime` and `reservation.nodes`: in time, a scheduler ends a reservation, purges it, and
//! replaces its lost nodes.

use crate::Job;
use crate::catalog::{Id, ReservationExcuse, Symptom};
use crate::invariants::scene::Scene;
use crate::invariants::verdicts::Verdicts;
use schedcheck_models::ReservationFlag::{PurgeComp, ReplaceDown};
use schedcheck_models::{Action, Name, Reservation, ReservationView, Seconds, Subject};

/// What the scheduler owes one reservation, and since when.
#[derive(Default)]
pub(super) struct Upkeep {
    /// The scheduler picks the nodes, and may pick again.
    pub by_count: bool,
    /// The last time at which a job used it, or it was made or changed.
    used: Seconds,
    /// The last time at which a job was seen to have run in it for long enough to be noticed.
    pub ran: Seconds,
    /// Since when it has been due to end or move on.
    due: Option<Seconds>,
    /// Since when it has been due to be purged.
    idle: Option<Seconds>,
    /// Since when it has kept a lost node although another was free.
    unreplaced: Option<Seconds>,
}

/// Whether a scheduler may owe the reservation anything at this time. Most of a long calendar is owed nothing.
pub(super) fn needs_watching(view: &ReservationView, now: Seconds) -> bool {
    view.end <= now || view.flags.iter().any(|flag| matches!(flag, PurgeComp | ReplaceDown))
}

impl Upkeep {
    pub fn end_moved(&mut self) {
        (self.due, self.idle) = (None, None);
    }

    pub fn follow(&mut self, action: &Action, now: Seconds) {
        self.by_count = match action {
            Action::Reserve(asked) => asked.nodes.is_empty(),
            Action::UpdateReservation(update) => {
                self.by_count
                    || update.count.is_some()
                    || update.nodes.as_ref().is_some_and(|nodes| nodes.is_empty())
            }
            _ => false,
        };
        (self.used, self.due, self.idle, self.unreplaced) = (now, None, None, None);
    }

    /// What the scheduler must do to a reservation of its own accord.
    pub fn watch(&mut self, scene: &Scene, view: &ReservationView, verdicts: &mut Verdicts) {
        let (world, name) = (scene.world, view.reservation);
        let (now, subjects) = (world.now, &[Subject::Reservation(name)]);
        let since = |id: Id, state: &mut Option<Seconds>, holds: bool| {
            let is_restarted =
                holds && scene.rebuilt && world.excuses_from(id, ReservationExcuse::WaitRestarted);
            *state = (holds && !is_restarted).then(|| state.unwrap_or(now));
            state.filter(|&since| now > since + world.patience())
        };

        let purges = view.flags.contains(&PurgeComp);
        let in_use = (purges || view.end <= now) && world.jobs_naming(name).next().is_some();
        if in_use || scene.rebuilt || scene.jobs().any(|(job, _)| job.request.reservation == Some(name)) {
            self.used = now;
        }
        let is_noticed = |job: &Job| job.view.state.is_active() && job.since + world.resolution() <= now;
        if in_use && world.jobs_naming(name).any(is_noticed) {
            self.ran = now;
        }
        // From its end on, it is only due to end.
        let idle = purges
            && (self.used.max(view.start) + Reservation::PURGE_AFTER + world.resolution()..view.end)
                .contains(&now);
        let is_kept = || match now > view.end + world.patience() {
            true => world.excuses(ReservationExcuse::KeptForJobs),
            false => world.allows(ReservationExcuse::KeptForJobs),
        };
        let over = view.end <= now && !(in_use && is_kept());
        let unpurged = since(Id::Lifetime, &mut self.idle, idle).filter(|&due| {
            now > due + Reservation::PURGE_AFTER + world.patience()
                || !world.excuses(ReservationExcuse::PurgeCountedLate)
        });
        let outlived = since(Id::Lifetime, &mut self.due, over);
        let late = [(Symptom::OutlivedItsEnd, outlived), (Symptom::NotPurged, unpurged)];
        if let Some((symptom, due)) = late.into_iter().find_map(|(symptom, due)| Some((symptom, due?))) {
            let stays =
                || fail!(symptom, "{name} has ended or moved on by {due}", ("it lasts until {}", view.end));
            verdicts.check(Id::Lifetime, subjects, stays());
        }

        if view.flags.contains(&ReplaceDown) {
            let out = |node: &&Name| world.node(**node).is_some_and(|node| !node.is_in_service());
            let lost = view.nodes.names.iter().find(out);
            let spares = world.rooms.iter().filter(|(room, _)| world.is_spare(room));
            let enough = spares.map(|(_, &count)| count as usize).sum::<usize>()
                >= view.nodes.names.iter().filter(out).count();
            let active = view.start <= now && now < view.end && scene.change.partitions.is_empty();
            if let (Some(since), Some(lost)) =
                (since(Id::ReservedNodes, &mut self.unreplaced, lost.is_some() && enough && active), lost)
            {
                let keeps = || {
                    fail!(
                        Symptom::DownNodeNotReplaced,
                        "{name} replaces {lost}: a node has been free since {since}",
                        "it keeps it"
                    )
                };
                verdicts.check(Id::ReservedNodes, subjects, keeps());
            }
        }
    }
}
