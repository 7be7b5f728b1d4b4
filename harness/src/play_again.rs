//! Plays a finding once more, for an adapter that writes down what it does.

use schedcheck_judge::Checks;
use schedcheck_models::{Capabilities, Target, Violation};
use schedcheck_reports::Finding;

use crate::runner::{self, Rules};

/// Returns what the target declares, and the finding's violation if that showed. The play ends with it.
pub(crate) fn play_again(
    target: &mut dyn Target,
    finding: &Finding,
    checks: &Checks,
) -> Result<(Capabilities, Option<Violation>), String> {
    let declared = target.describe().map_err(|error| error.to_string())?;
    if let Some(lacked) = finding.played.features().difference(&declared.features).next() {
        return Err(format!("the target does not declare {}", lacked.word()));
    }
    let wanted = &finding.violation;
    let mut is_it = |seen: &Violation| {
        (&seen.invariant, &seen.signature.symptom, seen.step)
            == (&wanted.invariant, &wanted.signature.symptom, wanted.step)
    };
    let outcome = runner::play(target, Rules { declared: &declared, checks }, &finding.played, &mut is_it);
    let seen = outcome.violations.into_iter().find(is_it);
    outcome.error.map_or(Ok((declared, seen)), |error| Err(error.to_string()))
}
