//! Keeps every counter and index in step with the jobs.
//!
//! A job is taken out of all of them, changed and booked again, so no transition has counting of its own.

use schedcheck_models::{Hostlist, JobState, Name, Resources, Seconds};

use super::Controller;
use super::job::Job;
use crate::JobId;
use crate::fault::Fault;
use crate::select::{Sign, Tenant};
use crate::terms::too_late;

/// Why a job is booked, or taken out.
#[derive(Clone, Copy, PartialEq)]
pub enum Cause {
    Change,
    Rebuild,
    NodeLoss,
}

impl Controller {
    pub(super) fn change(&mut self, id: JobId, change: impl FnOnce(&mut Job)) {
        self.change_for(Cause::Change, id, change);
    }

    pub(super) fn change_for(&mut self, cause: Cause, id: JobId, change: impl FnOnce(&mut Job)) {
        let before = self.jobs[id].state;
        self.book(id, Sign::Remove, cause);
        change(&mut self.jobs[id]);
        self.enter(id);
        self.follow_buffer(id);
        self.progress.is_stale = true;
        if let Some(age) = self.cluster.min_job_age.filter(|_| self.jobs[id].state.has_ended()) {
            self.ended.push_back((self.now + age, id, self.jobs[id].restarts));
        }
        if !self.dependents.is_empty() && (self.jobs[id].state != before || before == JobState::Completing) {
            self.unblocked.extend(Vec::from_iter(self.dependents_of(id)));
        }
    }

    /// Works out what follows from a new or changed record, and books it.
    pub(super) fn enter(&mut self, id: JobId) {
        let (now, job) = (self.now, &mut self.jobs[id]);
        let begin = job.begin.filter(|begin| *begin > now && !self.fault.is(Fault::BeginIgnored));
        let is_overlooked = self.fault.is(Fault::DependentJobOutlivesDeadline) && !job.awaits.is_empty();
        let too_late = if self.fault.is(Fault::DeadlineIgnored) || is_overlooked {
            Seconds::UNLIMITED
        } else {
            too_late(&job.terms)
        };
        let is_held = job.held && !(self.fault.is(Fault::RequeueIgnoresHold) && job.restarts > 0);
        job.is_eligible =
            job.state == JobState::Pending && !is_held && begin.is_none() && job.awaits.is_empty();
        job.alarm = match (job.state, &job.run) {
            (JobState::Pending, _) => {
                let patience = Some(job.unshown.patient_until).filter(|until| *until > now);
                begin.into_iter().chain(patience).fold(too_late, Seconds::min)
            }
            (JobState::Running, Some(run)) => run.end,
            _ => Seconds::UNLIMITED,
        };
        if !job.is_eligible {
            job.estimate = None;
        }
        self.jobs[id].accruing_since = self.accruing_since(id);
        if self.jobs[id].state == JobState::Pending {
            self.jobs[id].priority = self.priority(id);
        }
        self.last_job_change = now;
        self.book(id, Sign::Add, Cause::Change);
    }

    pub(super) fn book(&mut self, id: JobId, sign: Sign, cause: Cause) {
        self.touch_job(id);
        let job = &self.jobs[id];
        if job.state.has_ended() {
            return;
        }
        self.complaints.job = Some(job.name);
        if job.alarm < Seconds::UNLIMITED {
            sign.file(&mut self.alarms, (job.alarm, id));
        }
        for awaited in &job.awaits {
            sign.file(&mut self.dependents, (awaited.job, id));
        }
        if job.state == JobState::Suspended && job.run.as_ref().is_some_and(|run| run.is_displaced) {
            sign.file(&mut self.displaced, id);
        }
        if let Some((first_task, _)) = job.throttled().filter(|_| job.state.is_active())
            && !(self.fault.is(Fault::ThrottleForgotten) && cause == Cause::Rebuild)
        {
            let _ = sign.apply(self.active_tasks.entry(first_task).or_default(), 1);
        }
        self.book_reservation(id, sign);
        self.book_queue(id, sign);
        self.book_limits(id, sign);
        self.book_block(id, sign);
        self.book_resources(id, sign, cause);
    }

    fn book_resources(&mut self, id: JobId, sign: Sign, cause: Cause) {
        let (job, fault, log) = (&self.jobs[id], self.fault, &mut self.complaints);
        let Some(run) = &job.run else { return };
        let (state, leaves) = (job.state, run.leaves(job.state));
        if !(fault.is(Fault::LicenseReturnedTwice)
            && cause == Cause::Rebuild
            && state == JobState::Completing)
        {
            self.licenses.book(id, &job.terms.licenses, leaves, sign, log);
        }
        if !run.cleaning.is_empty() {
            return self.book_cleaning(id, sign, cause);
        }
        let departure = (leaves, id);
        let booked = if sign == Sign::Remove { self.nodes.departures.remove(&departure) } else { None };
        let all = booked.unwrap_or_else(|| self.nodes.ids_of(&run.nodes));
        let mut book = |names: &Hostlist, holds: Resources, given: &Resources| {
            let mut counted = holds.clone();
            match (fault.0, cause, state, sign) {
                (Some(Fault::SuspendedUnderflow), Cause::Rebuild, JobState::Suspended, _) => {
                    counted = Resources::default()
                }
                (Some(Fault::GresLeak), Cause::NodeLoss, ..) => counted.gres.clear(),
                (Some(Fault::CpusReturnedTwice), _, JobState::Suspended, Sign::Remove) => {
                    counted.cpus = given.cpus
                }
                _ => {}
            }
            let tenant = Tenant { job: id, state, leaves, holds, in_epilog: state == JobState::Completing };
            let ids = if *names == run.nodes { &all } else { &self.nodes.ids_of(names) };
            self.nodes.book(ids, &tenant, &counted, sign, log);
        };
        if state == JobState::Completing {
            book(&run.nodes, Resources::default(), &Resources::default());
        } else {
            for share in &run.shares {
                let cpus = if state == JobState::Running { share.each.cpus } else { 0 };
                book(&share.nodes, Resources { cpus, ..share.each.clone() }, &share.each);
            }
        }
        if sign == Sign::Add {
            self.nodes.departures.insert(departure, all);
        }
    }

    /// Drops the jobs that have been over for long enough, and adds their names to a list. One that has a buffer,
    /// or for which another waits, stays.
    pub(super) fn forget_old_jobs(&mut self, names: &mut Vec<Name>) {
        while let Some(&(_, id, restarts)) = self.ended.front().filter(|(time, ..)| *time <= self.now) {
            let job = self.jobs.get(id).filter(|job| job.restarts == restarts && job.buffer.is_none());
            match job.filter(|_| self.dependents_of(id).next().is_none()) {
                // Its end has yet to be shown.
                Some(job) if job.changed => break,
                Some(job) => {
                    if let Some(array) = job.first_task.and_then(|first| self.arrays.get_mut(&first)) {
                        array.hides_failure |= job.state != JobState::Completed;
                    }
                    names.extend(self.job_ids.remove(&job.name).map(|_| job.name));
                    self.jobs.remove(id);
                }
                None => {}
            }
            self.ended.pop_front();
        }
    }

    /// The jobs that have not ended. This reads the whole history, so only a rebuild may ask.
    pub(super) fn live_jobs(&self) -> Vec<JobId> {
        self.jobs.ids().filter(|id| !self.jobs[*id].state.has_ended()).collect()
    }
}
