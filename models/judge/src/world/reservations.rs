//! What the reservations mean for jobs and nodes. The other parts of the judge ask here.

use super::job::Job;
use super::node::Room;
use super::{Change, World};
use schedcheck_models::{Name, ReservationView, Seconds, Terms};

impl World {
    pub fn reservation(&self, name: Name) -> Option<&ReservationView> {
        self.reservations.get(&name)
    }

    pub fn reservations(&self) -> impl Iterator<Item = &ReservationView> {
        self.reservations.values()
    }

    /// The jobs that were submitted to the reservation and have not ended.
    pub(crate) fn jobs_naming(&self, name: Name) -> impl Iterator<Item = &Job> {
        self.live.iter().map(|&id| &self.jobs[id]).filter(move |job| job.reservation == Some(name))
    }

    /// When the job's reservation ends, if it has one.
    pub(crate) fn reservation_ends(&self, job: &Job) -> Seconds {
        let reservation = job.terms().reservation.and_then(|name| self.reservation(name));
        reservation.map_or(Seconds::UNLIMITED, |view| view.end)
    }

    /// Whether the reservation of a job is gone, or the occurrence in which the job could run may be over.
    pub(crate) fn lost_reservation(&self, change: &Change, job: &Job) -> bool {
        job.reservation.is_some_and(|name| {
            let is_over = |view: &ReservationView| view.end <= self.now + self.resolution();
            let before = change.reservations.get(&name).and_then(Option::as_ref);
            self.reservation(name).is_none_or(|view| {
                let has_moved_on =
                    |before: &ReservationView| before.start <= self.now && self.now < view.start;
                is_over(view) || before.is_some_and(|before| is_over(before) || has_moved_on(before))
            })
        })
    }

    /// Whether a reservation has, or is for, anything that the job could use.
    pub(crate) fn meets_a_reservation(&self, terms: &Terms) -> bool {
        let usable =
            |room: &Room| terms.partitions.iter().any(|name| room.memberships.partitions.contains(name));
        terms.reservation.is_some()
            || !self.reservations.is_empty()
                && self.rooms.keys().any(|room| !room.memberships.reservations.is_empty() && usable(room))
    }

    /// Whether a job of the `own` reservation, or of none, may surely have such a node from now until `end`.
    pub(crate) fn is_open_until(&self, room: &Room, own: Option<Name>, end: Seconds) -> bool {
        let names = &room.memberships.reservations;
        let mut reserved = names.iter().filter_map(|&name| self.reservation(name));
        match own {
            None => reserved.all(|view| view.period().is_none() && view.start > end),
            Some(own) => {
                *names == [own]
                    && reserved.all(|view| view.start + self.resolution() <= self.now && end < view.end)
            }
        }
    }

    /// Whether a reservation by count, which picks from the first partition, could take such a node now.
    pub(crate) fn is_spare(&self, room: &Room) -> bool {
        let first = self.cluster.partitions.first();
        room.empty
            && !room.completing
            && room.memberships.reservations.is_empty()
            && first.is_some_and(|first| room.memberships.partitions.contains(&first.name))
    }
}
