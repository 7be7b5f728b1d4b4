//! What a crash may have undone, and for how long nothing is concluded from its history.

use super::job::essence;
use super::{Change, JobChange, JobId, World};
use crate::catalog::StateExcuse;
use schedcheck_models::{Action, Seconds, Subject};

/// A crash has undone part of a job's history. Its nodes remember what the controller has forgotten, and its id
/// may be given out again, so any job or node may be upset for a time.
pub(crate) struct Forgetting {
    moment: u64,
    lasts_until: Seconds,
    /// The first job that was not there at the crash, and cannot have a lost job's id.
    first_sound_job: JobId,
}

impl World {
    /// Whether a crash was allowed to undo part of the subject's history, so that nothing follows from it.
    #[inline(always)]
    pub(crate) fn is_unsure(&self, subject: Subject) -> bool {
        self.forgot.as_ref().is_some_and(|forgot| forgot.moment < self.moment)
            || !self.unsure_jobs.is_empty() && self.unsure_jobs.contains(&subject)
            || !self.unsure_places.is_empty() && self.unsure_places.contains(&subject)
    }

    fn doubt(&mut self, subject: Subject) -> bool {
        let unsure =
            if matches!(subject, Subject::Job(_)) { &mut self.unsure_jobs } else { &mut self.unsure_places };
        unsure.insert(subject)
    }

    /// Ends the doubts that the last moment left no ground for. A job stays in doubt for its life.
    pub(super) fn end_doubts(&mut self) {
        if let Some(Forgetting { lasts_until, first_sound_job, .. }) = self.forgot {
            let is_over = self.now > lasts_until
                && self.jobs.next_id() >= first_sound_job
                && self.live.first().is_none_or(|&oldest| oldest >= first_sound_job);
            if !is_over && self.excuses(StateExcuse::ForgottenByCrash) {
                return;
            }
            self.forgot = None;
            self.unsure_jobs.extend(self.jobs.iter().map(|job| job.subject()));
            self.unsure_places.extend(self.nodes.values().map(|node| Subject::Node(node.view.node)));
            self.unsure_places.extend(self.reservations.keys().copied().map(Subject::Reservation));
        }
        self.unsure_places.retain(|subject| match subject {
            Subject::Node(name) => {
                let mut tenants = self.nodes.get(name).into_iter().flat_map(|node| &node.tenants);
                tenants.any(|tenant| self.unsure_jobs.contains(&self.jobs[tenant.job].subject()))
            }
            Subject::Reservation(name) => self.reservations.contains_key(name),
            _ => false,
        });
    }

    /// Remembers what changed for as long as a crash may undo it, and doubts all that when one comes.
    pub(super) fn note_unsaved(&mut self, actions: &[Action], change: &Change) {
        let loses = self.promises.crash_loses;
        if loses == Seconds::ZERO {
            return;
        }
        while self.unsaved.front().is_some_and(|&(time, _)| time + loses < change.then) {
            self.unsaved.pop_front();
        }
        let crashed = actions.contains(&Action::Crash);
        // What a lone crash changes is the very thing to judge.
        if !crashed || actions.len() > 1 {
            let jobs = change.jobs.iter().filter_map(|changed| {
                let job = &self.jobs[changed.id];
                let named = actions.iter().any(|action| action.job() == Some(job.name()));
                let differs = changed.before.as_ref().map(essence) != Some(essence(&job.view));
                (named || differs).then(|| job.subject())
            });
            let nodes = change.nodes.iter().map(|&(name, _)| Subject::Node(name));
            let reservations = change.reservations.keys().map(|&name| Subject::Reservation(name));
            let subjects: Vec<_> = jobs.chain(nodes).chain(reservations).collect();
            self.unsaved.extend(subjects.into_iter().map(|subject| (self.now, subject)));
        }
        if crashed {
            for (_, subject) in self.unsaved.clone() {
                _ = self.doubt(subject) && self.excuses(StateExcuse::UnsavedAtCrash);
            }
            let is_undone = |changed: &JobChange| {
                let job = &self.jobs[changed.id];
                let same = job.shown && changed.before.as_ref().map(essence) == Some(essence(&job.view));
                !same && self.unsure_jobs.contains(&job.subject())
            };
            if change.jobs.iter().any(is_undone) {
                let lost = change.jobs.iter().filter(|changed| !self.jobs[changed.id].shown).count();
                let earlier = self.forgot.take();
                let reusable =
                    earlier.as_ref().map_or(0, |earlier| earlier.first_sound_job).max(self.jobs.next_id());
                self.forgot = Some(Forgetting {
                    moment: earlier.map_or(self.moment, |earlier| earlier.moment),
                    lasts_until: self.now + loses,
                    first_sound_job: reusable + lost,
                });
            }
        }
    }
}
