//! A job's record.

use std::sync::Arc;

use schedcheck_models::{
    After, BufferRequest, Epilog, Hostlist, JobState, Name, Request, Seconds, Share, Terms,
};
use serde::{Deserialize, Serialize};

use crate::select::bluegene::{BlockId, Seat};
use crate::{JobId, raw_time};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Job {
    pub name: Name,
    pub state: JobState,
    pub terms: Arc<Terms>,
    /// Those that it asked for. The terms of a job that has started name only one.
    pub partitions: Vec<Name>,
    /// The dependencies that are not met yet.
    pub awaits: Vec<(After, JobId)>,
    pub throttle: Option<Throttle>,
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

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Throttle {
    pub first_task: JobId,
    pub most: u32,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Run {
    #[serde(with = "raw_time")]
    pub start: Seconds,
    /// When its limit runs out, or when it was over.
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
    pub fn cpus(&self) -> u128 {
        self.shares.iter().map(|share| share.nodes.len() as u128 * u128::from(share.each.cpus)).sum()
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
        self.end = self.resumed + (limit - self.elapsed);
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Estimate {
    #[serde(with = "raw_time")]
    pub start: Seconds,
    pub nodes: Hostlist,
    pub seat: Option<Seat>,
}

impl Job {
    /// A waiting job that depends on no other and has no throttle.
    pub fn new(name: Name, terms: Arc<Terms>, request: &Request) -> Job {
        Job {
            name,
            state: JobState::Pending,
            partitions: terms.partitions.clone(),
            terms,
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
