//! Takes each job's buffer through its stages, and shares out the space of the pools.

use schedcheck_models::{
    Action, BufferId, BufferOrder, BufferRequest, Bytes, EndStage, JobState, Name, Request, Stage, StageEnd,
};
use serde::{Deserialize, Serialize};

use super::{Controller, Failure, Outcome, found, require};
use crate::JobId;
use crate::fault::Fault;

/// Where a job's own buffer is. A job without one has no phase.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Phase {
    Staging(Stage),
    Ready,
    InUse,
}

impl Controller {
    pub(super) fn check_buffer(&self, request: &Request) -> Outcome {
        let Some(buffer) = &request.buffer else { return Ok(()) };
        buffer.flaw().map_or(Ok(()), |flaw| Err(Failure::Refused(flaw)))?;
        require(request.array.is_none(), "an array cannot have a buffer")?;
        found(self.burst_buffer.space(self.pool_of(buffer)), "there is no such pool").map(drop)
    }

    fn pool_of(&self, request: &BufferRequest) -> Name {
        request.pool.or(self.cluster.pools.first().map(|pool| pool.name)).unwrap_or_default()
    }

    /// Stages the job in if it can be, and tells whether it may start.
    pub(super) fn has_buffer(&mut self, id: JobId) -> bool {
        let Some(request) = self.jobs[id].buffer else { return true };
        if request.uses.is_some_and(|name| self.burst_buffer.get(BufferId::Persistent(name)).is_none()) {
            return false;
        }
        // A change starts the pass again, so one that changes nothing would do so for ever.
        if self.jobs[id].phase.is_none() && self.provide(id, request).is_err() && !self.jobs[id].held {
            self.change(id, |job| job.held = true);
        }
        match self.jobs[id].phase {
            Some(Phase::Staging(Stage::In)) => self.fault.is(Fault::JobStartsDuringStageIn),
            phase => phase == Some(Phase::Ready),
        }
    }

    /// Makes what the job asks for, if there is space. After a failure the job needs an administrator.
    fn provide(&mut self, id: JobId, request: BufferRequest) -> Outcome {
        let (own, user, pool) = (self.jobs[id].name, self.jobs[id].terms.user, self.pool_of(&request));
        let named = request.create.or(request.destroy).map(BufferId::Persistent);
        let existing = named.and_then(|buffer| self.burst_buffer.get(buffer)).copied();
        let may_destroy_any = self.fault.is(Fault::AnyoneDestroysBuffer) && request.destroy.is_some();
        require(existing.is_none_or(|view| view.user == user) || may_destroy_any, "it is another user's")?;

        let granularity = found(self.burst_buffer.space(pool), "there is no such pool")?.granularity;
        let asked =
            request.size.filter(|_| request.create.is_none() || existing.is_none()).unwrap_or_default();
        let mut size = asked.round_up(granularity);
        if self.fault.is(Fault::BufferRoundsDown) && size > asked.max(granularity) {
            size.0 -= granularity.0;
        }
        if !self.take_space(pool, size) {
            return Ok(());
        }
        match (named, existing) {
            (Some(buffer), None) if request.create.is_some() => {
                self.order(BufferOrder { buffer, pool, user, size })?;
                self.progress.is_stale = true;
            }
            (Some(buffer), Some(_)) if request.destroy.is_some() => {
                self.burst_buffer.back_end.remove(buffer);
                self.burst_buffer.read(buffer);
                self.progress.is_stale = true;
            }
            _ => {}
        }
        let size = if request.create.is_some() { Bytes::ZERO } else { size };
        self.order(BufferOrder { buffer: BufferId::Job(own), pool, user, size })?;
        self.begin_stage(id, Stage::In);
        Ok(())
    }

    fn order(&mut self, order: BufferOrder) -> Outcome {
        self.burst_buffer.back_end.make(order).map_err(Failure::Refused)?;
        self.burst_buffer.read(order.buffer);
        Ok(())
    }

    /// Backfill in space. The first job that finds none keeps what it will need, and those behind it
    /// get only what it can spare.
    fn take_space(&mut self, pool: Name, Bytes(size): Bytes) -> bool {
        let free = self.burst_buffer.space(pool).map_or(0, |space| space.free.0);
        let fits = size < free || size == free && !(self.fault.is(Fault::ExactBufferWaits) && size > 0);
        match self.burst_buffer.spare_space.get_mut(&pool) {
            Some(spare) if fits && size <= *spare => *spare -= size,
            Some(_) => return false,
            None if fits => {}
            None => {
                let spare =
                    self.spare_space(pool, free, size).filter(|_| !self.fault.is(Fault::SpaceNotKept));
                self.burst_buffer.spare_space.extend(spare.map(|spare| (pool, spare)));
                return false;
            }
        }
        true
    }

    /// What is left over at the first end of a job that makes room for `size`. Absent if it would not fit
    /// even beside the persistent buffers alone.
    fn spare_space(&self, pool: Name, free: u64, size: u64) -> Option<u64> {
        let leaving = self.nodes.departures.keys().map(|&(_, id)| BufferId::Job(self.jobs[id].name));
        let returns = leaving.filter_map(|buffer| self.burst_buffer.get(buffer));
        let mut sums = returns.filter(|view| view.pool == Some(pool)).scan(free, |sum, view| {
            *sum += view.size.0;
            Some(*sum)
        });
        sums.find_map(|sum| sum.checked_sub(size))
            .or_else(|| (size <= free + self.burst_buffer.held_by_jobs(pool)).then_some(0))
    }

    /// Moves the buffer on after any change of its job.
    pub(super) fn follow_buffer(&mut self, id: JobId) {
        let job = &mut self.jobs[id];
        let Some(phase) = job.phase else { return };
        match phase {
            Phase::Ready if job.state.is_active() => job.phase = Some(Phase::InUse),
            Phase::InUse if job.will_wait() && self.fault.is(Fault::RequeueSkipsStageOut) => {
                self.begin_stage(id, Stage::Teardown);
            }
            Phase::InUse if !job.state.is_active() => self.begin_stage(id, Stage::Out),
            Phase::Ready if self.fault.is(Fault::CancelLeaksBuffer) => {}
            Phase::Ready | Phase::Staging(Stage::In) if job.state.has_ended() => {
                self.begin_stage(id, Stage::Teardown);
            }
            _ => {}
        }
    }

    fn begin_stage(&mut self, id: JobId, stage: Stage) {
        let job = &mut self.jobs[id];
        job.phase = Some(Phase::Staging(stage));
        let pace = job.buffer.unwrap_or_default().pace(stage);
        if self.burst_buffer.back_end.begin(job.name, stage, pace) != Some(true) {
            self.finish_stage(id, stage, false);
        }
    }

    fn finish_stage(&mut self, id: JobId, stage: Stage, failed: bool) {
        self.touch_job(id);
        match (stage, failed) {
            (Stage::In, false) => self.jobs[id].phase = Some(Phase::Ready),
            (Stage::In, true) => {
                self.change(id, |job| job.held = true);
                self.begin_stage(id, Stage::Teardown);
            }
            (Stage::Teardown, true) if self.fault.is(Fault::FailedTeardownForgotten) => {}
            (Stage::Out, _) | (Stage::Teardown, true) => self.begin_stage(id, Stage::Teardown),
            (Stage::Teardown, false) => {
                self.jobs[id].phase = None;
                self.burst_buffer.read(BufferId::Job(self.jobs[id].name));
            }
        }
    }

    pub(super) fn end_stage(&mut self, id: JobId, end: &EndStage) -> Outcome {
        let outcome = if end.fails { StageEnd::Failed } else { StageEnd::Done };
        let stage = found(self.burst_buffer.back_end.end(end.job, outcome), "no stage waits")?;
        self.finish_stage(id, stage, end.fails);
        self.progress.is_stale = true;
        Ok(())
    }

    /// The back end tells the controller at once of what is done to it from outside.
    pub(super) fn administer_buffers(&mut self, action: &Action) -> Outcome {
        self.burst_buffer.back_end.administer(&self.cluster, action).map_err(Failure::Refused)?;
        match action {
            Action::CreateBuffer(outside) if !self.fault.is(Fault::OutsideBufferUnnoticed) => {
                self.burst_buffer.read(BufferId::Persistent(outside.name));
            }
            Action::DestroyBuffer(name) => self.burst_buffer.read(BufferId::Persistent(*name)),
            _ => self.burst_buffer.read_pools(),
        }
        self.progress.is_stale = true;
        Ok(())
    }

    /// As in Slurm, a job that has left its nodes shows that it stages out, whatever comes next.
    pub(super) fn shown_state(&self, id: JobId) -> JobState {
        let job = &self.jobs[id];
        let stages_out = job.phase == Some(Phase::Staging(Stage::Out)) && !job.state.is_on_nodes();
        if stages_out { JobState::StageOut } else { job.state }
    }
}
