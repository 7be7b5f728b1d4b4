//! One moment, as a user's own check sees it.

use schedcheck_models::{Measure, NodeView, ReservationView, Seconds, Subject};

use super::waits::Waits;
use crate::world::Change;
use crate::{Job, World};

pub struct Sight<'a> {
    /// For looking a job, a node or a reservation up by its name.
    pub world: &'a World,
    pub(super) change: &'a Change,
    pub(super) waits: &'a Waits,
}

impl<'a> Sight<'a> {
    pub fn now(&self) -> Seconds {
        self.world.now
    }

    /// Those that have not ended, oldest first, and then those that have ended in this moment.
    pub fn jobs(&self) -> impl Iterator<Item = &'a Job> + use<'a> {
        let world = self.world;
        let was_live = self
            .change
            .jobs
            .iter()
            .filter(|changed| changed.before.as_ref().is_none_or(|before| !before.state.has_ended()));
        let ended = was_live.map(|changed| &world.jobs[changed.id]);
        let ended = ended.filter(|job| job.shown && job.view.state.has_ended());
        world.live.iter().map(|&id| &world.jobs[id]).chain(ended)
    }

    pub fn nodes(&self) -> impl Iterator<Item = &'a NodeView> + use<'a> {
        self.world.nodes.values().map(|node| &node.view)
    }

    pub fn reservations(&self) -> impl Iterator<Item = &'a ReservationView> + use<'a> {
        self.world.reservations.values()
    }

    /// The jobs, nodes and reservations that may differ from the moment before, or are gone.
    pub fn changed(&self) -> impl Iterator<Item = Subject> + use<'a> {
        let (world, change) = (self.world, self.change);
        let jobs = change.jobs.iter().map(|changed| world.jobs[changed.id].subject());
        let nodes = change.nodes.iter().map(|(name, _)| Subject::Node(*name));
        jobs.chain(nodes).chain(change.reservations.keys().copied().map(Subject::Reservation))
    }

    /// How long the job has waited for its next or last run, since no hold, begin time or dependency kept it back.
    pub fn waited(&self, job: &Job) -> Seconds {
        self.waits.of(job, self.now())
    }

    /// What a running or suspended job was given on all its nodes. Of another job, the least that it asks for.
    pub fn amount(&self, job: &Job, measure: Measure) -> u64 {
        let amount = match job.view.state.is_active() {
            true => self.world.given(&job.view, measure).least,
            false => self.world.least_for(job.terms(), measure),
        };
        amount.try_into().unwrap_or(u64::MAX)
    }
}
