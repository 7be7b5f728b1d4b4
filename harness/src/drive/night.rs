//! What makes a campaign a gate, and how it shares out its time.

use std::time::{Duration, Instant};

use schedcheck_reports::Finding;

use super::campaign::LEAST_SHRINKING;
use super::gate::NewTarget;
use crate::out::Earlier;

/// A case may take this part of the time that is left, if its findings must be played again.
const CLOSING_SHARE: u32 = 8;

#[derive(Default)]
pub struct Night<'a> {
    /// Findings that this target has too are inherited, and fail nothing.
    pub against: Option<NewTarget<'a>>,
    /// These are played before any case, and not shrunk again.
    pub earlier: Vec<Earlier>,
    /// In place of [`Night::DEFAULT_CASE_TIME`].
    pub case_time: Option<Duration>,
    /// Gets each finding that has been examined and saved, while there is still time.
    pub complete: Option<&'a (dyn Fn(&mut Finding) + Sync)>,
}

impl Night<'_> {
    pub const DEFAULT_CASE_TIME: Duration = Duration::from_secs(120);

    pub(super) fn case_time(&self) -> Duration {
        self.case_time.unwrap_or(Self::DEFAULT_CASE_TIME)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Timetable {
    pub began: Instant,
    pub time: Option<Duration>,
}

impl Timetable {
    /// When so many quarters of the time have gone.
    pub fn at_quarter(self, quarters: u32) -> Option<Instant> {
        self.began.checked_add(self.time? / 4 * quarters)
    }

    pub fn end(self) -> Option<Instant> {
        self.began.checked_add(self.time?)
    }

    pub fn is_past(self, quarters: u32) -> bool {
        self.at_quarter(quarters).is_some_and(|then| Instant::now() >= then)
    }

    /// When a case that begins now is cut off. What it finds can then still be examined, and three quarters of the
    /// time are open to any case.
    pub fn closing(self, plays_again: bool) -> Option<Instant> {
        let (now, end) = (Instant::now(), self.end()?);
        let share = now + end.saturating_duration_since(now) / CLOSING_SHARE;
        if plays_again { self.at_quarter(3).max(Some(share)) } else { Some(end) }
    }

    pub fn is_half(self, length: Duration) -> bool {
        self.time.is_some_and(|time| length >= time / 2)
    }

    pub fn is_pressed(self, examining: Duration) -> bool {
        self.time.is_some_and(|time| examining > time / 4)
    }

    /// Findings share half of the time, so that the first few cannot end the search for others.
    pub fn shrinking_end(self, examining: Duration) -> Option<Instant> {
        let share = (self.time? / 2).saturating_sub(examining) / 3;
        Some((Instant::now() + share.max(LEAST_SHRINKING)).min(self.end()?))
    }
}
