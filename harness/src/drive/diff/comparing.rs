//! What a `diff` is asked to compare, and how it shares out its time.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use schedcheck_models::Target;

use super::results::Results;
use crate::drive::campaign::{Campaign, LEAST_SHRINKING};
use crate::drive::setup::Setup;
use crate::out::OutDir;
use crate::scenario::Written;

/// A campaign that its time ends before it has compared this many cases says too little.
pub const LEAST_COMPARED: u64 = 10;

/// How far the examining of those cases may overrun `--time`, unless that is longer itself.
pub(super) const MOST_EXCUSED: Duration = Duration::from_secs(600);

/// The target that the one of a [`Setup`] is compared with.
pub struct Against<'a> {
    pub new_target: &'a (dyn Fn() -> Box<dyn Target> + Sync),
    /// The setup's folder, opened for this target.
    pub out: Option<&'a OutDir>,
}

#[derive(Clone, Copy)]
pub enum Cases<'a> {
    Written(&'a [Written]),
    Generated(&'a Campaign),
}

/// What the threads of a `diff` share.
pub(super) struct Comparing<'a> {
    pub setup: &'a Setup<'a>,
    pub against: &'a Against<'a>,
    pub cases: Cases<'a>,
    pub count: u64,
    pub time: Option<Duration>,
    pub overrun: Duration,
    pub began: Instant,
    pub results: Mutex<Results>,
}

impl Comparing<'_> {
    pub fn lock(&self) -> MutexGuard<'_, Results> {
        self.results.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// On real daemons, confirming the findings of one case can take a whole campaign's time, so for the
    /// first cases only playing counts.
    pub fn is_out_of_time(&self, results: &Results) -> bool {
        let excused = if results.compared() < LEAST_COMPARED { results.examining } else { Duration::ZERO };
        self.time.is_some_and(|time| self.began.elapsed() >= time + excused.min(self.overrun))
    }

    /// Whether what cannot fail the run has had its share of the time, counting what has gone `since`.
    pub fn is_pressed(&self, since: Instant) -> bool {
        self.time.is_some_and(|time| self.lock().examining + self.share_of(since) > time / 4)
    }

    /// What one thread's work has cost the campaign.
    pub fn share_of(&self, since: Instant) -> Duration {
        since.elapsed() / self.setup.jobs.max(1) as u32
    }

    /// Two schedulers can differ in many ways, so one of them gets only a tenth of a campaign's time.
    pub fn shrinking_end(&self) -> Instant {
        let (now, most) = (Instant::now(), self.setup.shrink_time);
        let Some(time) = self.time else { return now + most };
        (now + most.min((time / 10).max(LEAST_SHRINKING))).min(self.began + time + time / 4)
    }
}
