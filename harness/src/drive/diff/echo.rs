//! Tells whether the other target has a violation too. A symptom alone does not say: two bugs may share one.

use schedcheck_judge::INVARIANTS;
use schedcheck_models::{Occasion, Subject, Violation};

use super::pair::{Outcomes, Pair, Side, is_cut};
use crate::drive::examine::is_alike;

/// What the other target makes of a violation.
pub(super) enum Echo {
    HasIt,
    LacksIt,
    CannotSay(String),
}

/// Which nodes a job gets is each scheduler's choice, so any node stands for any other.
fn share_a_subject(a: &Violation, b: &Violation) -> bool {
    let has_node = |of: &Violation| of.subjects.iter().any(|subject| matches!(subject, Subject::Node(_)));
    let is_vague = |of: &Violation| of.subjects.iter().all(|subject| matches!(subject, Subject::Books(_)));
    is_vague(a)
        || is_vague(b)
        || (has_node(a) && has_node(b))
        || a.subjects.iter().any(|subject| b.subjects.contains(subject))
}

impl Pair<'_> {
    /// Whether two violations of one symptom are one event. Real daemons may show an event some steps apart,
    /// when a timer notices it or the same command comes again.
    fn is_one_event(&self, played: &Outcomes, a: &Violation, b: &Violation) -> bool {
        let may_lag = || {
            let promised =
                Side::BOTH.map(|side| played.outcome(side).promises.as_ref().map(|own| own.resolution));
            let resolution = promised.into_iter().max().flatten().unwrap_or_default();
            let (own, others) = (&a.signature.after, &b.signature.after);
            a.time.0.abs_diff(b.time.0) <= resolution.0.saturating_mul(2)
                || !own.is_disjoint(others)
                || own.union(others).any(|&after| after == Occasion::Time)
        };
        let is_loose = !self.shared.deterministic && a.step.is_some() && b.step.is_some();
        share_a_subject(a, b) && (a.step == b.step || (is_loose && may_lag()))
    }

    fn look_for(&self, played: &Outcomes, side: Side, violation: &Violation) -> Echo {
        let alike = |side| played.outcome(side).violations.iter().filter(|seen| is_alike(seen, violation));
        let others = || alike(side.other());
        if violation.invariant == Violation::EXPECT {
            // Only its step tells one failed `expect` from another.
            return if others().any(|seen| seen.step == violation.step) {
                Echo::HasIt
            } else {
                Echo::LacksIt
            };
        }
        let has = |own: &Violation| others().any(|seen| self.is_one_event(played, own, seen));
        // A fault that both have shown may strike elsewhere next, once they schedule differently.
        let may_stray = || {
            !self.shared.deterministic
                || played.parting().is_some_and(|parting| Some(parting.step) <= violation.step)
        };
        if has(violation) || (alike(side).any(has) && may_stray()) {
            return Echo::HasIt;
        }
        // The judge reports a symptom once for each subject.
        let hides_it = |seen: &Violation| {
            seen.step < violation.step
                && seen.subjects.iter().any(|subject| violation.subjects.contains(subject))
        };
        match others().any(hides_it) {
            true => {
                Echo::CannotSay(format!("{} had shown the same for another cause", side.other().option()))
            }
            false => Echo::LacksIt,
        }
    }

    pub fn echo(&self, played: &Outcomes, side: Side, violation: &Violation) -> Echo {
        let found = self.look_for(played, side, violation);
        if !matches!(found, Echo::LacksIt) {
            return found;
        }
        let other = side.other();
        let invariant = INVARIANTS.iter().find(|invariant| invariant.id == violation.invariant);
        let needed = invariant.iter().flat_map(|invariant| invariant.needs).copied().collect();
        if let Some(why) = self.lacking_on(other, &needed) {
            return Echo::CannotSay(why);
        }
        let outcome = played.outcome(other);
        match outcome.violations.last().filter(|_| is_cut(outcome)) {
            Some(death)
                if death.step < violation.step
                    || (death.step == violation.step && death.invariant != violation.invariant) =>
            {
                Echo::CannotSay(format!("{} died before it", other.option()))
            }
            _ => Echo::LacksIt,
        }
    }
}
