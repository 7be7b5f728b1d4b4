//! Jobs that wait for other jobs, or for whole arrays.

use schedcheck_models::{After, Dependency, Name};
use serde::{Deserialize, Serialize};

use super::{Controller, Outcome, found};
use crate::JobId;
use crate::fault::Fault;

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Awaited {
    after: After,
    /// Of a whole array, the first task.
    pub job: JobId,
    is_array: bool,
}

/// The tasks of an array follow each other in the order of submission.
#[derive(Debug, Serialize, Deserialize)]
pub struct JobArray {
    pub name: Name,
    pub tasks: usize,
    /// A task that did not succeed has been forgotten.
    pub hides_failure: bool,
}

impl Controller {
    pub(super) fn awaited(&self, on: Dependency) -> Outcome<Awaited> {
        if let Some(&job) = self.job_ids.get(&on.job) {
            return Ok(Awaited { after: on.after, job, is_array: false });
        }
        let array = self.arrays.iter().rfind(|(_, array)| array.name == on.job);
        let array = array
            .filter(|(first, array)| (0..array.tasks).any(|task| self.jobs.get(*first + task).is_some()));
        let job = *found(array, "there is no such job")?.0;
        Ok(Awaited { after: on.after, job, is_array: !self.fault.is(Fault::ArrayAwaitsFirstTask) })
    }

    /// Those that wait for the job or for its array, and maybe some that wait for the first task alone.
    pub(super) fn dependents_of(&self, id: JobId) -> impl Iterator<Item = JobId> {
        let awaited = [id].into_iter().chain(self.jobs[id].first_task);
        awaited.flat_map(|id| self.dependents.range((id, 0)..(id + 1, 0))).map(|pair| pair.1)
    }

    fn is_met(&self, Awaited { after, job, is_array }: Awaited) -> bool {
        let is_lenient = self.fault.is(Fault::AfterokAcceptsFailure) && after == After::Success;
        let after = if is_lenient { After::End } else { after };
        if !is_array {
            // A job that is requeued after its end may wait for one that has been forgotten since.
            return self.jobs.get(job).is_some_and(|other| other.meets(after));
        }
        let array = &self.arrays[&job];
        // The last task is the likeliest to be outstanding.
        let tasks = || (job..job + array.tasks).rev().filter_map(|id| self.jobs.get(id));
        let all = |after| tasks().all(|task| task.meets(after));
        match after {
            After::Success => all(after) && !array.hides_failure,
            After::Failure if !self.fault.is(Fault::AfternotokNeedsAllFailed) => {
                all(After::End) && (array.hides_failure || !all(After::Success))
            }
            _ => all(after),
        }
    }

    /// A dependency that is met stays met, as in Slurm.
    pub(super) fn meet_dependencies(&mut self) {
        while let Some(id) = self.unblocked.pop_first() {
            let mut awaits = self.jobs[id].awaits.clone();
            awaits.retain(|awaited| !self.is_met(*awaited));
            if awaits.len() < self.jobs[id].awaits.len() {
                self.change(id, |job| job.awaits = awaits);
            }
        }
    }
}
