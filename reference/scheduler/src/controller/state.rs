//! Saves the state, and builds every table anew from it.

use std::collections::BTreeMap;

use schedcheck_models::{Bytes, JobState, Name, Roster, Scope, TargetError};
use serde::{Deserialize, Serialize};

use super::counters::Cause;
use super::dependencies::JobArray;
use super::job::Job;
use super::{Controller, Failure, Outcome};
use crate::JobId;
use crate::calendar::Calendar;
use crate::fault::Fault;
use crate::select::Sign;

/// All that outlives the controller, beside its configuration. It holds no counter and no node index.
#[derive(Serialize, Deserialize)]
struct SavedState {
    jobs: Roster<Job>,
    arrays: BTreeMap<JobId, JobArray>,
    out_of_service: Vec<SavedNode>,
    calendar: Calendar,
    consumed: Vec<(Scope, u128)>,
}

#[derive(Serialize, Deserialize)]
struct SavedNode {
    name: Name,
    down: bool,
    drain: bool,
}

impl Controller {
    pub(super) fn reconfigure(&mut self) -> Outcome {
        let saved = self.save();
        self.restore(saved)
    }

    pub(super) fn restart(&mut self) -> Outcome {
        let died = |error: serde_json::Error| {
            Failure::Died(TargetError::Died { kind: "unreadable state".into(), detail: error.to_string() })
        };
        let text = serde_json::to_string(&self.save()).map_err(died)?;
        let mut saved: SavedState = serde_json::from_str(&text).map_err(died)?;
        match self.fault.0 {
            Some(Fault::RestartForgetsDrain) => {
                saved.out_of_service.iter_mut().for_each(|node| node.drain = false)
            }
            Some(Fault::RestartReleasesHolds) => saved.jobs.iter_mut().for_each(|job| job.held = false),
            Some(Fault::MemorySavedIn32Bits) => saved.jobs.iter_mut().for_each(truncate_memory),
            Some(Fault::RestartKeepsOneQos) => saved.jobs.iter_mut().for_each(|job| {
                job.several_qos.clear();
                job.terms_mut().several_qos.clear();
            }),
            _ => {}
        }
        self.restore(saved)?;
        self.burst_buffer.read_back();
        self.resume_health_checks();
        if self.fault.is(Fault::RestartLosesJob) {
            let is_requeued = |job: &Job| job.state == JobState::Pending && job.restarts > 0;
            let last = self.jobs.ids().rfind(|id| is_requeued(&self.jobs[*id]));
            self.lose(last);
        }
        Ok(())
    }

    /// The state counts as saved after every command, so a crash loses nothing.
    pub(super) fn crash(&mut self) -> Outcome {
        if self.fault.is(Fault::CrashLosesReservations) {
            self.changes.gone.reservations.extend(std::mem::take(&mut self.calendar).names());
        }
        self.restart()
    }

    /// The reference is its own next release.
    pub(super) fn upgrade(&mut self) -> Outcome {
        if self.fault.is(Fault::UpgradeDropsLicenses) {
            self.jobs.iter_mut().for_each(|job| job.terms_mut().licenses.clear());
        }
        self.restart()
    }

    fn lose(&mut self, job: Option<JobId>) {
        let Some(id) = job else { return };
        self.change(id, |job| job.state = JobState::Cancelled);
        self.job_ids.remove(&self.jobs[id].name);
        self.changes.gone.jobs.push(self.jobs[id].name);
    }

    fn save(&mut self) -> SavedState {
        let nodes = self.nodes.all().iter().filter(|node| node.down || node.drain);
        SavedState {
            out_of_service: nodes
                .map(|node| SavedNode { name: node.name, down: node.down, drain: node.drain })
                .collect(),
            jobs: std::mem::take(&mut self.jobs),
            arrays: std::mem::take(&mut self.arrays),
            calendar: std::mem::take(&mut self.calendar),
            consumed: self.usage.save(),
        }
    }

    fn restore(&mut self, saved: SavedState) -> Outcome {
        let fresh = Controller::new(std::mem::take(&mut self.cluster), self.fault).map_err(Failure::Died)?;
        let old = std::mem::replace(self, fresh);
        (self.now, self.last_job_change) = (old.now, old.now);
        self.burst_buffer = old.burst_buffer;
        (self.changes.gone, self.complaints) = (old.changes.gone, old.complaints);
        self.reattach_machine(old.machine);
        for SavedNode { name, down, drain } in saved.out_of_service {
            if let Some(id) = self.nodes.id(name) {
                self.set_service(&[id], |node| (node.down, node.drain) = (down, drain));
            }
        }
        self.restore_reservations(&saved.calendar);
        self.usage.restore(saved.consumed);
        (self.jobs, self.ended, self.accounting) = (saved.jobs, old.ended, old.accounting);
        self.arrays = saved.arrays;
        let ids: Vec<_> = self.jobs.ids().collect();
        for (&id, job) in ids.iter().zip(self.jobs.iter_mut()) {
            job.changed = false;
            self.progress.estimated.extend(job.estimate.as_ref().map(|_| id));
            self.job_ids.insert(job.name, id);
            self.unblocked.extend((!job.awaits.is_empty()).then_some(id));
        }
        ids.into_iter().for_each(|id| self.book(id, Sign::Add, Cause::Rebuild));
        self.progress.is_stale = true;
        Ok(())
    }
}

fn truncate_memory(job: &mut Job) {
    job.terms_mut().each.memory = Bytes(job.terms.each.memory.0 & u64::from(u32::MAX));
}
