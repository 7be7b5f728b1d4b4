//! Twins: a case is played again, changed in a way that must not matter, and all that the target shows is compared.
//!
//! This knows what no field means. The twin is made from the calls of the first play, so both have the same clock.

mod compare;
mod disguise;
mod picture;
mod race;
mod second;

pub use compare::{Comparison, Difference};
pub(crate) use race::MOST_RACERS;
pub use second::{Call, SecondPlay};

use schedcheck_models::{Action, Observation, Reply, Seconds, Severity};

/// One call of a play, and its answer. The first is the fresh cluster.
#[derive(Clone, Copy)]
pub struct Turn<'a> {
    pub step: Option<usize>,
    pub at: Seconds,
    pub actions: &'a [Action],
    pub replies: &'a [Reply],
    pub observation: &'a Observation,
}

/// Of a symptom such as `job setting Nice`.
pub(crate) fn severity(symptom: &str) -> Severity {
    match symptom.to_ascii_lowercase().split(' ').collect::<Vec<_>>()[..] {
        ["controller", "fate", "alive"] => Severity::Crash,
        ["controller", "fate", ..] | ["job", "fate", "state" | "jobstate" | "shown" | "held"] => {
            Severity::Work
        }
        [_, "note", ..] => Severity::Display,
        _ => Severity::Policy,
    }
}

impl<'a> Turn<'a> {
    fn answered(self) -> impl Iterator<Item = (&'a Action, bool)> {
        self.actions.iter().zip(self.replies.iter().map(Reply::is_accepted))
    }

    fn accepted(self) -> impl Iterator<Item = &'a Action> {
        self.answered().filter_map(|(action, is_accepted)| is_accepted.then_some(action))
    }
}
