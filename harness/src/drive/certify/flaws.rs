//! What speaks against a target in one case.

use std::path::Path;

use schedcheck_models::protocol::MAX_LINE_NAMES;
use schedcheck_models::{Capabilities, Hostlist, InputError, Scenario, Target, TargetError, Violation};
use schedcheck_reports::{History, Status};

use super::promises::too_loose;
use super::refusals::unfounded;
use super::syllabus::Exercise;
use crate::drive::demands::is_optional;
use crate::drive::examine::Case;
use crate::drive::suite::was_turned_away;
use crate::runner::{Outcome, Playback};

pub(super) struct Flaws {
    /// Without consequences.
    pub violations: Vec<Violation>,
    pub shortfalls: Vec<String>,
    /// It would not run a generated cluster that the profile requires.
    pub is_declined: bool,
    /// Those that a baseline has too.
    pub inherited: Vec<Violation>,
    pub inherited_shortfalls: Vec<String>,
    /// Apart from its violations.
    pub status: (Status, Option<String>),
}

/// What says nothing about the scheduler.
pub(super) fn failure(outcome: &Outcome) -> Option<&TargetError> {
    let error = outcome.error.as_ref().filter(|error| !matches!(error, TargetError::Unsupported(_)));
    error.filter(|_| outcome.violations.is_empty() || outcome.has_broken_check)
}

/// Plays a case against a history's answers.
pub(super) fn judge(
    path: &Path,
    json: &[u8],
    play: impl FnOnce(&mut dyn Target) -> (Scenario, Outcome),
) -> Result<(Scenario, Outcome), InputError> {
    let history: History = Hostlist::within_total(MAX_LINE_NAMES, || serde_json::from_slice(json))
        .map_err(|error| InputError::new(path, error))?;
    let (scenario, outcome) = play(&mut Playback::new(&history));
    if outcome.history.as_deref() == Some(&history) {
        return Ok((scenario, outcome));
    }
    let cause = outcome.error.map_or("its declaration, steps or calls differ".into(), |error| match error {
        TargetError::Adapter(cause) => cause,
        other => other.to_string(),
    });
    Err(InputError::new(path, format!("this is not the whole history of that case: {cause}")))
}

impl Flaws {
    pub fn of(
        capabilities: &Capabilities,
        exercise: &Exercise,
        scenario: &Scenario,
        outcome: &Outcome,
    ) -> Flaws {
        let (source, mut shortfalls) = (exercise.source(), too_loose(scenario, outcome));
        shortfalls
            .extend(unfounded(&Case { number: 0, seconds: 0.0, source, scenario, outcome }, capabilities));
        let (status, why) = match &outcome.error {
            Some(TargetError::Unsupported(why)) => (Status::Unsupported, Some(why.clone())),
            Some(error) => (Status::Inconclusive, Some(error.to_string())),
            None if source.is_some() && was_turned_away(&scenario.steps, outcome) => {
                (Status::NotExercised, Some("every submission was refused".into()))
            }
            None => (Status::Passed, None),
        };
        let is_declined = status == Status::Unsupported && outcome.steps == 0;
        let counts = !(is_declined && is_optional(&scenario.cluster));
        let is_declined = is_declined && source.is_none();
        let unfinished = why.as_ref().filter(|_| counts && !is_declined);
        shortfalls.extend(unfinished.map(|why| format!("{} is {status}: {why}", exercise.name())));
        Flaws {
            violations: outcome.violations.iter().filter(|own| !own.consequence).cloned().collect(),
            shortfalls,
            is_declined: is_declined && counts,
            inherited: Vec::new(),
            inherited_shortfalls: Vec::new(),
            status: (status, why),
        }
    }

    /// Of those that are the target's own.
    pub fn count(&self) -> usize {
        self.violations.len() + self.shortfalls.len() + usize::from(self.is_declined)
    }
}
