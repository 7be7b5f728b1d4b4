//! A job's record.

use std::sync::Arc;

use schedcheck_models::{
    After, BufferRequest, Epilog, Hostlist, JobState, Name, Request, Seconds, Share, Terms,
};
use serde::{Deserialize, Serialize};

use super::dependencies::Awaited;
use crate::select::bluegene::{BlockId, Seat};
use crate::select::{Part, Unshown};
use crate::{JobId, raw_time};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Job {
    pub name: Name,
    pub state: JobState,
    pub terms: Arc<Terms>,
    /// Those that it asked for. The terms of a job that has started name only one.
    pub partitions: Vec<Name>,
    /// The QOS that it asked for, if several.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub several_qos: Vec<Name>,
    /// The one of those that gave it the right to its victims, and in which it should then start.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub preempted_as: Option<Name>,
    pub unshown: Unshown,
    /// Of its array.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub first_task: Option<JobId>,
    /// The dependencies that are not met yet.
    pub awaits: Vec<Awaited>,
    /// The most tasks of its array that may run at once.
    pub throttle: Option<u32>,
    pub epilog: Epilog,
    pub has_health_check: bool,
    pub buffer: Option<BufferRequest>,
    pub phase: Option<super::buffers::Phase>,
    pub held: bool,
    pub restarts: u32,
    pub priority: u64,
    #[serde(with = "raw_time::optional")]
    pub begin: Option<Seconds>,
    #[serde(with = "raw_time::optional")]
    pub accruing_since: Option<Seconds>,
    /// The current or last run. A waiting job has none.
    pub run: Option<Run>,
    pub is_eligible: bool,
    /// The next time at which the clock alone changes the job.
    #[serde(with = "raw_time")]
    pub alarm: Seconds,
    pub estimate: Option<Estimate>,
    #[serde(skip)]
    pub changed: bool,
}

/// The time for which a job runs on after it was preempted.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Grace {
    pub preemptor: JobId,
    #[serde(with = "raw_time")]
    pub from: Seconds,
    #[serde(with = "raw_time")]
    pub until: Seconds,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Run {
    #[serde(with = "raw_time")]
    pub start: Seconds,
    /// When its limit or its grace time runs out, or when it was over.
    #[serde(with = "raw_time")]
    pub end: Seconds,
    /// When it started or was last resumed, and how long it had run by then.
    #[serde(with = "raw_time")]
    pub resumed: Seconds,
    #[serde(with = "raw_time")]
    pub elapsed: Seconds,
    /// Those that it has not left yet, in the declared order.
    pub nodes: Hostlist,
    pub shares: Vec<Share>,
    /// The threads of its cores that it is not charged for.
    #[serde(default)]
    pub spare_cpus: u32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub grace: Option<Grace>,
    pub block: Option<(BlockId, Seat)>,
    /// What its health check holds.
    pub cleaning: Vec<Share>,
    /// Suspended by preemption, and not by an administrator.
    pub is_displaced: bool,
    /// The state that follows completing.
    pub outcome: JobState,
    pub exit: Option<u8>,
}

impl Run {
    /// Those that it is charged for.
    pub fn cpus(&self) -> u128 {
        let each = self.shares.iter().map(|share| share.nodes.len() as u128 * u128::from(share.each.cpus));
        each.sum::<u128>().saturating_sub(self.spare_cpus.into())
    }

    /// When the plan may count on what it holds.
    pub fn leaves(&self, state: JobState) -> Seconds {
        match state {
            JobState::Running => self.end,
            JobState::Completing => Seconds::ZERO,
            _ => Seconds::UNLIMITED,
        }
    }

    pub fn set_end(&mut self, limit: Seconds) {
        let end = self.resumed + (limit - self.elapsed);
        self.end = self.grace.map_or(end, |grace| grace.until.min(end));
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Estimate {
    #[serde(with = "raw_time")]
    pub start: Seconds,
    pub nodes: Hostlist,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub parts: Vec<(Name, Part)>,
    pub seat: Option<Seat>,
}

impl Job {
    /// A waiting job that depends on no other and is in no array.
    pub fn new(name: Name, terms: Arc<Terms>, request: &Request, unshown: Unshown) -> Job {
        Job {
            name,
            state: JobState::Pending,
            partitions: terms.partitions.clone(),
            several_qos: terms.several_qos.clone(),
            terms,
            unshown,
            preempted_as: None,
            first_task: None,
            awaits: Vec::new(),
            throttle: None,
            epilog: if request.epilog.waits() { Epilog::Held } else { request.epilog },
            has_health_check: request.health_check.waits(),
            buffer: request.buffer,
            phase: None,
            held: request.hold,
            restarts: 0,
            priority: 0,
            begin: request.begin,
            accruing_since: None,
            run: None,
            is_eligible: false,
            alarm: Seconds::ZERO,
            estimate: None,
            changed: false,
        }
    }

    pub fn terms_mut(&mut self) -> &mut Terms {
        Arc::make_mut(&mut self.terms)
    }

    pub fn run_mut(&mut self) -> &mut Run {
        self.run.get_or_insert_default()
    }

    /// The array's first task, and how many of its tasks may run at once.
    pub fn throttled(&self) -> Option<(JobId, u32)> {
        self.first_task.zip(self.throttle)
    }

    pub fn grace(&self) -> Option<Grace> {
        self.run.as_ref()?.grace.filter(|_| self.state == JobState::Running)
    }

    /// Waiting, or about to wait again.
    pub fn will_wait(&self) -> bool {
        let returns = || self.run.as_ref().is_some_and(|run| run.outcome == JobState::Pending);
        self.state == JobState::Pending || (self.state == JobState::Completing && returns())
    }

    pub fn meets(&self, after: After) -> bool {
        match after {
            After::Start => !self.will_wait(),
            After::End => self.state.has_ended(),
            After::Success => self.state == JobState::Completed,
            After::Failure => self.state.has_ended() && self.state != JobState::Completed,
        }
    }
}
