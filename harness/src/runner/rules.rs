//! What a case is judged by.

use schedcheck_judge::Checks;
use schedcheck_models::{Capabilities, Scenario, TargetError};

use super::Outcome;

/// Where there are no checks of your own, `&Capabilities` will do in its place.
#[derive(Clone, Copy)]
pub struct Rules<'a> {
    pub declared: &'a Capabilities,
    pub checks: &'a Checks,
}

impl<'a> From<&'a Capabilities> for Rules<'a> {
    fn from(declared: &'a Capabilities) -> Self {
        Rules { declared, checks: Checks::NONE }
    }
}

impl Rules<'_> {
    /// The outcome of a scenario that is about a check which is not here, and so would pass for nothing.
    pub(crate) fn refuse(&self, scenario: &Scenario) -> Option<Outcome> {
        let id = self.checks.lacks(&scenario.checks)?;
        let why =
            format!("the scenario `{}` needs the check {id}; name its file with --check", scenario.name);
        Some(Outcome { error: Some(TargetError::Unavailable(why)), lacks_check: true, ..Outcome::default() })
    }
}
