//! Plays a scenario to see whether a violation shows, and tells its absence from a play that could not show it.

use std::time::{Duration, Instant};

use schedcheck_models::{Scenario, TargetError, Violation};
use schedcheck_reports::Reruns;

use super::examine::{Examiner, RERUNS, is_alike};
use super::timed::{Cut, Timed};
use crate::interrupt;
use crate::runner::{self, Outcome, Stop};

/// For a finding that seldom comes back.
const MOST_PLAYS: u32 = 20;
/// How often a finding may be missed in all its plays.
const RISK: f64 = 0.01;

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Sight {
    Shown(Violation),
    Absent,
    /// Another fault came first. It and the next two say how.
    Hidden(String),
    Unsupported(String),
    Failed(String),
    /// The time ended, or a signal came.
    Cut,
}

/// One play.
pub(super) struct Look {
    pub outcome: Outcome,
    pub cut: Option<Cut>,
    pub pace: Pace,
}

/// What a play of a finding costs.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Pace {
    pub play: Duration,
    /// See [`Timed::sign_of_hang`].
    pub sign_of_hang: Option<Duration>,
}

fn is_at_same_place(a: &Violation, b: &Violation) -> bool {
    let share_a_subject = a.subjects == b.subjects || a.subjects.iter().any(|own| b.subjects.contains(own));
    is_alike(a, b) && a.step == b.step && share_a_subject
}

/// Whether two plays of one scenario show the same fault. Two schedulers may choose other nodes, or be a step
/// apart, so an equal signature counts too; the symptom alone does not.
pub(super) fn is_same(a: &Violation, b: &Violation) -> bool {
    let [function, others] =
        [a, b].map(|own| own.observed.strip_prefix(TargetError::PLACE).and_then(|rest| rest.lines().next()));
    // A baseline has the stand-in in the place of the script.
    let mut unshared = a.signature.context.symmetric_difference(&b.signature.context);
    let is_equal = a.signature.after == b.signature.after && unshared.all(|word| word == Violation::WITH_LUA);
    // Only its step tells one failed `expect` from another.
    let may_move = a.invariant != Violation::EXPECT;
    is_at_same_place(a, b) || (may_move && is_alike(a, b) && is_equal && function == others)
}

/// After how many plays without it a finding of this rate counts as absent.
pub(super) fn plays_to_trust(rate: Option<Reruns>) -> u32 {
    match rate {
        Some(Reruns { seen: seen @ 1.., runs }) if seen < runs => {
            // The rate is itself a small sample, so it is taken as if one more play had missed.
            let miss = 1.0 - f64::from(seen) / (f64::from(runs) + 1.0);
            ((RISK.ln() / miss.ln()).ceil() as u32).clamp(RERUNS, MOST_PLAYS)
        }
        // It was passed over, and its rate is lost.
        Some(Reruns { runs: 0, .. }) => MOST_PLAYS,
        _ => RERUNS,
    }
}

/// `beside` are the violations of the play that showed `wanted`. What matches another of them better is not it.
fn same_as<'a>(all: &'a [Violation], wanted: &Violation, beside: &[Violation]) -> Vec<&'a Violation> {
    let is_anothers = |seen| beside.iter().any(|other| is_at_same_place(seen, other));
    all.iter()
        .filter(|seen| is_at_same_place(seen, wanted) || (is_same(seen, wanted) && !is_anothers(seen)))
        .collect()
}

/// Whether a play has it at all, if only after another violation.
pub(super) fn shows(all: &[Violation], wanted: &Violation, beside: &[Violation]) -> bool {
    !same_as(all, wanted, beside).is_empty()
}

impl Look {
    pub fn sight_of(&self, wanted: &Violation, beside: &[Violation]) -> Sight {
        let same = same_as(&self.outcome.violations, wanted, beside);
        if let Some(&seen) = same.iter().find(|seen| !seen.consequence) {
            return Sight::Shown(seen.clone());
        } else if interrupt::is_requested() {
            return Sight::Cut;
        }
        // What ended the play after the step of `wanted` did not keep that from showing.
        let begun = self.outcome.history.as_ref().map_or(0, |history| history.steps.len());
        let is_past = !wanted.needs_twin() && begun.checked_sub(1) > wanted.step;
        if self.cut.is_some() && !is_past {
            return Sight::Cut;
        }
        let is_earlier_death = |own: &&Violation| own.invariant == "target.alive" && own.step <= wanted.step;
        match (
            self.outcome.error.as_ref().filter(|_| !is_past),
            self.outcome.violations.iter().find(is_earlier_death),
        ) {
            _ if !same.is_empty() => Sight::Hidden("it shows only after another violation".into()),
            (Some(TargetError::Unsupported(why)), _) => Sight::Unsupported(why.clone()),
            (Some(error), _) => Sight::Failed(error.to_string()),
            (None, Some(death)) => Sight::Hidden(format!("it dies first: {}", death.signature.symptom)),
            _ if wanted.needs_twin() && self.outcome.twin_compared == Some(false) => {
                Sight::Hidden("its twin could not be compared".into())
            }
            _ => Sight::Absent,
        }
    }
}

impl Examiner<'_> {
    /// Plays a scenario on a fresh cluster. With `haste`, an answer that takes longer ends it.
    pub fn look(&mut self, scenario: &Scenario, haste: Option<Duration>, stop: Stop) -> Look {
        let (began, needed) = (Instant::now(), scenario.features());
        let lacking = Vec::from_iter(needed.difference(&self.capabilities.features).map(|own| own.word()));
        if !lacking.is_empty() {
            let error = Some(TargetError::Unsupported(format!("it does not declare {}", lacking.join(", "))));
            return Look {
                outcome: Outcome { error, ..Outcome::default() },
                cut: None,
                pace: Pace::default(),
            };
        }
        let mut timed = Timed::new(self.target, None, haste);
        let mut outcome = runner::record(&mut timed, self.setup.rules(self.capabilities), scenario, stop);
        self.setup.uncover(&mut outcome.violations);
        let sign_of_hang = timed.sign_of_hang().filter(|_| outcome.error.is_none());
        Look { outcome, cut: timed.cut, pace: Pace { play: began.elapsed(), sign_of_hang } }
    }

    /// Plays a scenario until it shows the same as `wanted`.
    pub fn look_for(&mut self, scenario: &Scenario, wanted: &Violation) -> (Sight, Look) {
        let look = self.look(scenario, None, &mut |seen| is_at_same_place(seen, wanted));
        (look.sight_of(wanted, &[]), look)
    }

    /// Plays it until it shows, as often as its rate calls for. Also returns the number of plays.
    pub fn search(&mut self, scenario: &Scenario, wanted: &Violation, most: u32) -> (Sight, Look, u32) {
        let most = if self.capabilities.deterministic { 1 } else { most };
        let (mut plays, mut doubt) = (0, None);
        loop {
            let (sight, look) = self.look_for(scenario, wanted);
            plays += 1;
            match sight {
                Sight::Shown(_) | Sight::Unsupported(_) | Sight::Cut => return (sight, look, plays),
                Sight::Hidden(_) | Sight::Failed(_) => doubt = Some(sight),
                Sight::Absent => {}
            }
            if plays >= most {
                return (doubt.unwrap_or(Sight::Absent), look, plays);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_finding_that_seldom_shows_gets_more_plays() {
        let plays = [(3, 3), (0, 3), (2, 3), (1, 3), (1, 30), (0, 0)];
        assert_eq!(
            plays.map(|(seen, runs)| plays_to_trust(Some(Reruns { seen, runs }))),
            [3, 3, 7, 17, 20, 20]
        );
    }
}
