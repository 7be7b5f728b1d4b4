//! Commands that act on a job that exists.

use schedcheck_models::{EndEpilog, JobState, JobUpdate, Seconds, TargetError};

use super::counters::Cause;
use super::submit::check_time;
use super::{Controller, Failure, Outcome, found, require};
use crate::JobId;
use crate::fault::Fault;
use crate::select::Sign;
use crate::terms;

impl Controller {
    pub(super) fn cancel(&mut self, id: JobId) -> Outcome {
        let job = &self.jobs[id];
        match job.state {
            JobState::Pending => self.change(id, |job| job.state = JobState::Cancelled),
            JobState::Suspended if self.fault.is(Fault::CancelledJobReturns) => {
                self.end_run(id, JobState::Pending, Cause::Change);
            }
            JobState::Running | JobState::Suspended => self.end_run(id, JobState::Cancelled, Cause::Change),
            _ if job.will_wait() => self.change(id, |job| job.run_mut().outcome = JobState::Cancelled),
            _ => return Err(Failure::Refused("the job is completing or has ended")),
        }
        Ok(())
    }

    pub(super) fn finish(&mut self, id: JobId, exit: u8) -> Outcome {
        require(self.jobs[id].state == JobState::Running, "the job is not running")?;
        self.jobs[id].run_mut().exit = Some(exit);
        self.end_run(id, if exit == 0 { JobState::Completed } else { JobState::Failed }, Cause::Change);
        Ok(())
    }

    pub(super) fn end_epilog(&mut self, id: JobId, end: &EndEpilog) -> Outcome {
        let job = &self.jobs[id];
        let run = found(job.run.as_ref().filter(|_| job.state == JobState::Completing), "no epilog waits")?;
        let mut nodes = self.node_ids(if end.nodes.is_empty() { &run.nodes } else { &end.nodes })?;
        nodes.retain(|node| {
            self.nodes[*node].tenants.iter().any(|tenant| tenant.job == id && tenant.in_epilog)
        });
        require(!nodes.is_empty(), "no epilog waits there")?;
        self.leave_nodes(id, &nodes);
        if end.exit != 0 {
            self.fail_epilogs(&nodes);
        }
        Ok(())
    }

    pub(super) fn set_held(&mut self, id: JobId, held: bool) -> Outcome {
        require(self.jobs[id].will_wait(), "the job is not waiting")?;
        let was_held = self.jobs[id].held;
        if self.fault.is(Fault::EarlyReleaseIgnored) && was_held && self.jobs[id].begin > Some(self.now) {
            return Ok(());
        }
        self.change(id, |job| job.held = held);
        if self.fault.is(Fault::ReleasedJobNotQueued) && was_held {
            self.book_queue(id, Sign::Remove);
        }
        Ok(())
    }

    pub(super) fn requeue(&mut self, id: JobId, hold: bool) -> Outcome {
        let (now, job) = (self.now, &self.jobs[id]);
        let state = job.state;
        if self.fault.is(Fault::RequeueCrashes) && state == JobState::Completing {
            let detail = format!("requeue of the completing job {}", job.name);
            return Err(Failure::Died(TargetError::Died { kind: "segmentation fault".into(), detail }));
        }
        require(!job.will_wait(), "the job is waiting already")?;
        let mut partitions = job.partitions.clone();
        partitions.retain(|name| self.cluster.find_partition(*name).is_some());
        require(!partitions.is_empty(), "the job's partition is gone")?;
        self.check_reservation_readmits(&job.terms)?;
        self.change(id, |job| {
            (job.held, job.partitions) = (hold, partitions);
            if !state.is_active() {
                job.count_requeue(now);
                job.run_mut().outcome = JobState::Pending;
            }
            if state.has_ended() {
                job.return_to_queue();
            }
        });
        if state.is_active() {
            self.end_run(id, JobState::Pending, Cause::Change);
        } else if state.has_ended() && self.fault.is(Fault::RequeuedJobUncounted) {
            self.book_usage(id, Sign::Remove);
        }
        if self.fault.is(Fault::RequeuePausesAnHour) {
            self.change(id, |job| job.begin = job.begin.max(Some(now + Seconds::minutes(60))));
        }
        self.unblocked.insert(id);
        Ok(())
    }

    pub(super) fn suspend(&mut self, id: JobId, is_displaced: bool) -> Outcome {
        require(self.jobs[id].state == JobState::Running, "the job is not running")?;
        require(self.jobs[id].grace().is_none(), "the job is in its grace time")?;
        let now = self.now;
        self.change(id, |job| {
            job.state = JobState::Suspended;
            let run = job.run_mut();
            (run.elapsed, run.is_displaced) = (run.elapsed + (now - run.resumed), is_displaced);
        });
        Ok(())
    }

    pub(super) fn resume(&mut self, id: JobId) -> Outcome {
        let (now, fault, job) = (self.now, self.fault, &self.jobs[id]);
        let run =
            found(job.run.as_ref().filter(|_| job.state == JobState::Suspended), "the job is not suspended")?;
        let has_cpus = run
            .shares
            .iter()
            .all(|share| self.nodes.known(&share.nodes).all(|node| self.could_take_back(node, share)));
        require(has_cpus, "the job's CPUs are in use")?;
        let limit = job.terms.limit;
        self.change(id, |job| {
            job.state = JobState::Running;
            let run = job.run_mut();
            run.resumed = now;
            if !fault.is(Fault::SuspensionUsesLimit) {
                run.set_end(limit);
            }
        });
        Ok(())
    }

    pub(super) fn update(&mut self, id: JobId, update: &JobUpdate) -> Outcome {
        let (fault, job) = (self.fault, &self.jobs[id]);
        let mut terms = terms::updated(&job.terms, update);
        update.begin.map_or(Ok(()), check_time)?;
        let mut unshown = job.unshown;
        unshown.takes_default_memory &= update.memory.is_none();
        if job.state == JobState::Pending {
            let is_resized = update.nodes.is_some() || update.memory.is_some();
            require(!is_resized || terms.shape.is_none(), "the size of such a job cannot change")?;
            self.check_terms(&terms.clone().into(), unshown)?;
            self.check_move(id, &terms)?;
        } else {
            require(job.state.is_active(), "the job is completing or has ended")?;
            self.check_active_update(id, update)?;
        }
        if fault.is(Fault::MemoryUpdateIgnored) {
            terms.each.memory = self.jobs[id].terms.each.memory;
        }
        self.change(id, |job| {
            if let Some(run) = job.run.as_mut().filter(|_| !fault.is(Fault::LimitUpdateKeepsEnd)) {
                run.set_end(terms.limit);
            }
            if !update.partition.is_empty() {
                job.partitions = update.partition.clone();
            }
            if update.qos.is_some() {
                (job.several_qos, job.preempted_as) = (Vec::new(), None);
            }
            job.unshown = unshown;
            job.begin = update.begin.or(job.begin);
            job.terms = terms.into();
        });
        Ok(())
    }

    fn check_active_update(&self, id: JobId, update: &JobUpdate) -> Outcome {
        let JobUpdate { job, limit, licenses, slurm, .. } = update.clone();
        let allowed = JobUpdate { job, limit, licenses, slurm, ..JobUpdate::default() };
        require(*update == allowed, "only the limit and the licenses of a job that has started can change")?;
        let job = &self.jobs[id];
        if let (Some(limit), Some(run)) = (limit, &job.run) {
            check_time(limit)?;
            require(limit > Seconds::ZERO, "the time limit is zero")?;
            let in_time = job.terms.deadline.is_none_or(|deadline| run.start + limit <= deadline);
            require(in_time, "the job would end after its deadline")?;
        }
        for (name, count) in update.licenses.iter().flatten() {
            let free = found(self.licenses.get(*name), "there is no such license")?.free();
            let own = job.terms.licenses.get(name).copied().unwrap_or(0);
            require((1..=free.saturating_add(own)).contains(count), "the licenses are not free")?;
            require(self.allows_license(&job.terms, *name, own, *count), "the licenses are past a limit")?;
        }
        Ok(())
    }
}
