//! How long each job has waited for the scheduler, and not for a hold, its begin time or another job.

use schedcheck_models::{JobState, Name, NameMap, NameSet, Seconds};

use crate::invariants::eligible::may_be_met;
use crate::world::Change;
use crate::{Job, World};

#[derive(Clone, Copy)]
enum Wait {
    Since(Seconds),
    Lasted(Seconds),
}

#[derive(Default)]
pub(super) struct Waits {
    waits: NameMap<Wait>,
    /// The jobs that only a dependency keeps back. They need not change when it is met.
    dependents: NameSet,
}

fn is_free(world: &World, job: &Job) -> bool {
    job.request.dependency.iter().all(|on| may_be_met(world, on))
}

impl Waits {
    pub fn of(&self, job: &Job, now: Seconds) -> Seconds {
        match self.waits.get(&job.name()) {
            Some(&Wait::Since(since)) => now - since,
            Some(&Wait::Lasted(length)) => length,
            None => Seconds::ZERO,
        }
    }

    pub fn follow(&mut self, world: &World, change: &Change) {
        for changed in &change.jobs {
            self.follow_job(world, &world.jobs[changed.id]);
        }
        if !self.dependents.is_empty() {
            let is_met = |name: &&Name| world.job(**name).is_none_or(|job| is_free(world, job));
            let freed: Vec<Name> = self.dependents.iter().filter(is_met).copied().collect();
            freed.iter().filter_map(|&name| world.job(name)).for_each(|job| self.follow_job(world, job));
        }
    }

    fn follow_job(&mut self, world: &World, job: &Job) {
        let (name, view) = (job.name(), &job.view);
        let is_pending = job.is(JobState::Pending);
        self.dependents.remove(&name);
        if !job.shown || (is_pending && view.held) {
            self.waits.remove(&name);
        } else if is_pending && !is_free(world, job) {
            self.waits.remove(&name);
            self.dependents.insert(name);
        } else if is_pending {
            // A begin time that has not come yet may be moved either way.
            let since = match self.waits.get(&name) {
                Some(&Wait::Since(since)) => since.min(world.now),
                _ => world.now,
            };
            self.waits.insert(name, Wait::Since(since.max(view.begin.unwrap_or_default())));
        } else if let Some(wait @ &mut Wait::Since(since)) = self.waits.get_mut(&name) {
            let start = view.start.filter(|_| view.state.is_on_nodes());
            *wait = Wait::Lasted(start.unwrap_or(world.now).min(world.now) - since);
        }
    }
}
