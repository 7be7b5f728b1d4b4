//! What the reservations mean for jobs and nodes. The other parts of the judge ask here.

use super::World;
use super::job::Job;
use super::node::Room;
use schedcheck_models::{Name, ReservationView};

impl World {
    pub fn reservation(&self, name: Name) -> Option<&ReservationView> {
        self.reservations.get(&name)
    }

    pub fn reservations(&self) -> impl Iterator<Item = &ReservationView> {
        self.reservations.values()
    }

    /// The jobs that were submitted to the reservation and have not ended.
    pub(crate) fn jobs_naming(&self, name: Name) -> impl Iterator<Item = &Job> {
        self.live.iter().map(|&id| &self.jobs[id]).filter(move |job| job.request.reservation == Some(name))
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
