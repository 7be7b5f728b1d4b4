//! Follows one job's new view into the queue, the sums and the nodes.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::sync::Arc;

use super::{Change, JobChange, JobId, Rank, World};
use schedcheck_models::{Cluster, JobState, JobView, Name, PreemptMode, Request, Seconds};

/// The index in which a live job stands.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    Queue(Rank),
    Running(Seconds),
    Suspended,
    Completing,
    Aside,
}

fn put<T: Ord>(set: &mut BTreeSet<T>, item: T, add: bool) {
    if add {
        set.insert(item)
    } else {
        set.remove(&item)
    };
}

impl World {
    pub(super) fn drop_departed(&mut self) {
        for id in self.departed.drain(..) {
            self.job_ids.remove(&self.jobs[id].name());
            self.dropped.add(&self.jobs[id]);
            self.jobs.remove(id);
        }
    }

    pub(super) fn follow_job(&mut self, name: Name, mut view: Option<JobView>, change: &mut Change) {
        let id = match self.job_ids.get(&name) {
            Some(&id) => id,
            None if view.is_some() => {
                self.add_job(name, Arc::new(Request { job: name, ..Request::default() }))
            }
            None => return,
        };
        view.iter_mut().for_each(|view| self.resolve(id, view));
        let job = &mut self.jobs[id];
        // A new reason alone is no change of the job.
        view.iter().for_each(|view| job.view.reason.clone_from(&view.reason));
        if job.shown.then_some(&job.view) == view.as_ref() {
            return;
        }
        let (now, suspends) = (self.now, self.preempts_by(PreemptMode::Suspend));
        let job = &mut self.jobs[id];
        let is_untouched = std::mem::replace(&mut job.touched, self.moment) != self.moment;
        if suspends
            && view.as_ref().is_some_and(|view| (view.state, view.end) != (job.view.state, job.view.end))
        {
            job.unwatched = job.unwatched + (now - change.then);
        }
        let before = match view {
            Some(view) => job.follow_view(view, now, &self.promises),
            None => std::mem::take(&mut job.shown).then(|| job.view.clone()),
        };
        self.reindex_job(id, before.as_ref(), change);
        if is_untouched {
            change.jobs.push(JobChange { id, before });
        }
    }

    /// Puts the judge's own reading in the place of what a target need not show.
    fn resolve(&mut self, id: JobId, view: &mut JobView) {
        if let Some(shape) = self.jobs[id].shape.clone() {
            let terms = Arc::make_mut(&mut view.terms);
            self.jobs[id].shown_shape = terms.shape.take();
            self.apply_shape(terms, &shape);
        } else if view.terms.shape.is_some() {
            Arc::make_mut(&mut view.terms).shape = None;
        }
        // It may be on its way back to the queue, in each of its QOS.
        let asked = &self.jobs[id].request.qos;
        if asked.len() > 1 && matches!(view.state, JobState::Completing | JobState::StageOut) {
            Arc::make_mut(&mut view.terms).several_qos.clone_from(asked);
        }
    }

    /// Takes a job's old view out of every index and sum, and enters its new one.
    fn reindex_job(&mut self, id: JobId, before: Option<&JobView>, change: &mut Change) {
        let job = &self.jobs[id];
        let after = job.shown.then_some(&job.view);
        let both = before.zip(after);
        let stays = both.is_some_and(|(a, b)| {
            a.state == b.state
                && a.nodes == b.nodes
                && (&a.shares, a.spare_cpus) == (&b.shares, b.spare_cpus)
                && a.cleaning == b.cleaning
        });
        let holds_the_same = stays
            && both.is_some_and(|(a, b)| (a.accruing, a.end) == (b.accruing, b.end) && a.terms == b.terms);
        let is_counted = |view: &JobView| {
            job.request.array.is_some() || view.terms.account.is_some() || !view.terms.licenses.is_empty()
        };
        let (is_shown, was_over) = (job.shown, before.is_some_and(|view| view.state.has_ended()));
        let place = |view: Option<&JobView>| self.place_of(view?);
        let (old, new) = (place(before), place(after));
        if !holds_the_same && before.into_iter().chain(after).any(is_counted) {
            let (request, after) = (job.request.clone(), after.cloned());
            for (view, add) in [(before, false), (after.as_ref(), true)] {
                view.into_iter().for_each(|view| self.count_holdings(&request, view, add, change));
            }
        }
        if old != new {
            old.into_iter().for_each(|place| self.index_job(id, place, false));
            new.into_iter().for_each(|place| self.index_job(id, place, true));
            if old.is_some() != new.is_some() {
                put(&mut self.live, id, new.is_some());
            }
        }
        if let Some(before) = before.filter(|_| !stays) {
            self.move_out(id, before, change);
        }
        if is_shown && !stays {
            self.move_in(id, change);
        } else if !is_shown && was_over && self.drops_jobs() {
            self.departed.push(id);
        }
    }

    /// Accounting, buffers, blocks and what a crash has undone are judged against jobs that are long over.
    /// In a history with gaps, a job's records are judged as it goes.
    fn drops_jobs(&self) -> bool {
        let Cluster { min_job_age, accounting, pools, bluegene, .. } = &self.cluster;
        self.has_gaps
            || min_job_age.is_some()
                && !accounting
                && pools.is_empty()
                && bluegene.is_none()
                && self.unsure_jobs.is_empty()
    }

    /// Absent for a job that has ended.
    fn place_of(&self, view: &JobView) -> Option<Place> {
        Some(match view.state {
            JobState::Pending if !view.held => Place::Queue(self.best_rank(view)),
            JobState::Running => Place::Running(view.end.unwrap_or(Seconds::UNLIMITED)),
            JobState::Suspended => Place::Suspended,
            JobState::Completing => Place::Completing,
            JobState::Pending | JobState::StageOut => Place::Aside,
            _ => return None,
        })
    }

    fn index_job(&mut self, id: JobId, place: Place, add: bool) {
        match place {
            Place::Queue(rank) => put(&mut self.queue, (Reverse(rank), id), add),
            Place::Running(end) => put(&mut self.running, (end, id), add),
            Place::Suspended => put(&mut self.suspended, id, add),
            Place::Completing => put(&mut self.completing, id, add),
            Place::Aside => {}
        }
    }
}
