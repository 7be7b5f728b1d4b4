//! Plays a finding of an earlier run again, to see whether it has healed.

use schedcheck_models::Violation;
use schedcheck_reports::{EarlierFinding, EarlierState, Finding, Reruns, Status};

use super::examine::{Examiner, SavedFinding, is_alike, show};
use super::gate::Baseline;
use super::sighting::{Sight, plays_to_trust};
use crate::out::Earlier;
use crate::runner::Outcome;

pub(super) struct Revisited {
    pub state: EarlierState,
    pub why: Option<String>,
    /// If it is back, or must stay open.
    pub record: Option<SavedFinding>,
    /// Of the last play, without the violation of `record`.
    pub outcome: Outcome,
}

impl Earlier {
    /// Whether it kept its run from passing, and has not healed since.
    pub(super) fn is_open(&self) -> bool {
        let Finding { against, reruns, .. } = &self.finding;
        let is_undecided =
            against.as_ref().is_some_and(|own| own.undecided) || *reruns == Some(Reruns::default());
        !self.has_healed && (self.finding.status() == Status::Failed || is_undecided)
    }

    /// Those that matter most come first, and the short before the long, which they may explain.
    pub(super) fn rank(&self) -> impl Ord + use<> {
        (self.has_healed, !self.is_open(), self.finding.shrunk_from.is_none(), self.finding.steps)
    }

    pub(super) fn result(&self, state: EarlierState, why: Option<String>) -> EarlierFinding {
        let Violation { invariant, signature, .. } = self.finding.violation.clone();
        EarlierFinding {
            folder: self.folder.display().to_string(),
            invariant,
            symptom: signature.symptom,
            state,
            why,
        }
    }

    /// As a finding of this run, which no case has shown yet.
    fn carried(&self) -> Finding {
        let (reruns, against) = (None, None);
        let counted =
            Finding { case: 0, seconds: 0.0, occurrences: 0, reruns, against, ..self.finding.clone() };
        Finding {
            earlier: true,
            inherited: false,
            source: None,
            scenario: None,
            replay: None,
            reproducer: None,
            ..counted
        }
    }
}

impl Examiner<'_> {
    /// Keeps it in its folder if that is one of this run's and says the same, and otherwise in a copy.
    fn carry(&mut self, earlier: &Earlier, mut finding: Finding) -> SavedFinding {
        let is_unchanged = finding.status() == earlier.finding.status();
        let slot =
            self.setup.out.and_then(|out| self.saved(out.carry(&mut finding, &earlier.folder, is_unchanged)));
        SavedFinding { finding, slot }
    }

    /// An open finding that was not played stays open, so that it is neither lost nor passed.
    pub fn pass_over(&mut self, earlier: &Earlier, why: &str) -> Revisited {
        let record = earlier.is_open().then(|| {
            let mut finding = Finding { reruns: Some(Reruns::default()), ..earlier.carried() };
            let slot =
                self.setup.out.and_then(|out| self.saved(out.carry(&mut finding, &earlier.folder, true)));
            SavedFinding { finding, slot }
        });
        Revisited {
            state: EarlierState::NotPlayed,
            why: Some(why.into()),
            record,
            outcome: Outcome::default(),
        }
    }

    pub fn revisit(&mut self, earlier: &Earlier, baseline: Option<&mut Baseline>) -> Revisited {
        let Finding { played, violation, reruns, .. } = &earlier.finding;
        let most = if earlier.has_healed { 1 } else { plays_to_trust(*reruns) };
        let (sight, look, plays) = self.search(played, violation, most);
        let mut outcome = look.outcome;
        let mut like =
            outcome.violations.iter().filter(|seen| is_alike(seen, violation) && !seen.consequence);
        let ended = |state, outcome| Revisited { state, why: None, record: None, outcome };
        let seen = match (sight, like.next_back().cloned()) {
            (Sight::Shown(seen), _) | (Sight::Absent, Some(seen)) => seen,
            (Sight::Absent, None) if reruns.is_some_and(|own| own.seen == 0 && own.runs > 0) => {
                return ended(EarlierState::NotSeen, outcome);
            }
            (Sight::Absent, None) => return ended(EarlierState::Healed, outcome),
            (Sight::Unsupported(why) | Sight::Hidden(why) | Sight::Failed(why), _) => {
                return Revisited { outcome, ..self.pass_over(earlier, &why) };
            }
            (Sight::Cut, _) => return self.pass_over(earlier, "the time ended"),
        };
        if !self.setup.known.is_new(&seen) {
            return ended(EarlierState::Known, outcome);
        }
        let mut finding = earlier.carried();
        show(&mut finding, played, &outcome, &seen);
        finding.reruns = (!self.capabilities.deterministic).then_some(Reruns { seen: 1, runs: plays });
        baseline.into_iter().for_each(|baseline| baseline.compare(self, &mut finding));
        // A lucky night must not make it look steady, or the next would take a few misses for its end.
        if let Some((own, old)) = finding.reruns.as_mut().zip(reruns.filter(|old| old.seen < old.runs)) {
            *own =
                Reruns { seen: own.seen.saturating_add(old.seen), runs: own.runs.saturating_add(old.runs) };
        }
        outcome.violations.retain(|other| *other != seen);
        Revisited { record: Some(self.carry(earlier, finding)), ..ended(EarlierState::Back, outcome) }
    }
}
