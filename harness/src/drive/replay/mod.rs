//! `replay`: plays a workload trace as one long case, on a plain machine or on a site's.

mod feed;
mod measures;
mod play;
mod summary;
mod terms;
mod waits;
mod what_if;

use std::time::Instant;

use schedcheck_models::Seconds;
use schedcheck_reports::Report;

use self::play::{Ending, play};
pub use self::terms::{Machine, Replay};
pub use self::what_if::{WhatIf, what_if};
use super::setup::Setup;

/// Plays the trace up to the first finding that fails the run. Returns the report, and each job's start in the trace's seconds.
pub fn replay(setup: &Setup, replay: &Replay) -> (Report, Vec<Option<Seconds>>) {
    let began = Instant::now();
    let played = play(setup, replay, Ending::FirstFinding, began);
    let waits = match replay.machine {
        Machine::Plain { .. } => None,
        Machine::Site(_, fitted) => Some(waits::compare(fitted, None, &played.starts)),
    };
    summary::report(setup, replay, played, waits, began)
}
