//! Which known entries a run met, and which no longer reproduce.

use std::collections::{BTreeMap, BTreeSet};

use schedcheck_models::Scenario;
use schedcheck_reports::{KnownEntry, KnownState};

use super::examine::{Examiner, RERUNS};
use crate::interrupt;
use crate::known::{Entry, Known};
use crate::runner::{self, Outcome};

/// By the numbers of the entries.
#[derive(Default)]
pub(super) struct Upkeep {
    /// With the number and the name of the first case that met each.
    met: BTreeMap<usize, (u64, String)>,
    not_shown: BTreeSet<usize>,
}

/// A scheduler's death ends a case, like an adapter's failure.
fn is_whole(outcome: &Outcome) -> bool {
    outcome.error.is_none()
        && outcome.violations.iter().all(|violation| violation.invariant != "target.alive")
}

impl Upkeep {
    /// A consequence counts too, and so does each of several entries that accept one violation.
    pub fn meet(&mut self, known: &Known, outcome: &Outcome, case: u64, name: &str) {
        for entry in outcome.violations.iter().flat_map(|violation| known.accepting(violation)) {
            self.note(entry, (case, name.into()));
        }
    }

    fn note(&mut self, entry: usize, case: (u64, String)) {
        let first = self.met.entry(entry).or_insert_with(|| case.clone());
        if case < *first {
            *first = case;
        }
    }

    /// Takes note of the entries that name this scenario, which was played as `outcome` and [met](Self::meet).
    /// Unless the target is deterministic, one that did not show gets more chances.
    pub fn try_own(
        &mut self,
        examiner: &mut Examiner,
        scenario: &Scenario,
        outcome: &Outcome,
        case: u64,
        name: &str,
    ) {
        let known = &examiner.setup.known;
        let mut missed: BTreeSet<usize> = known.shown_by(scenario).collect();
        missed.retain(|&entry| known.entries()[entry].is_judged_with(&examiner.setup.checks));
        // The entries are about the stand-in, and perhaps about another plugin.
        let mut all_are_whole = is_whole(outcome) && examiner.capabilities.buffer_tool.is_none();
        for _ in 0..if examiner.capabilities.deterministic { 0 } else { RERUNS } {
            missed.retain(|entry| !self.met.contains_key(entry));
            if all_are_whole && !missed.is_empty() {
                let again = runner::play(
                    examiner.target,
                    examiner.setup.rules(examiner.capabilities),
                    scenario,
                    &mut |_| false,
                );
                all_are_whole = is_whole(&again) && !interrupt::is_requested();
                self.meet(known, &again, case, name);
            }
        }
        self.not_shown.extend(missed.into_iter().filter(|_| all_are_whole));
    }

    pub fn merge(&mut self, other: Upkeep) {
        other.met.into_iter().for_each(|(entry, case)| self.note(entry, case));
        self.not_shown.extend(other.not_shown);
    }

    pub fn results(mut self, known: &Known) -> Vec<KnownEntry> {
        let result = |(index, entry): (usize, &Entry)| {
            let met_in = self.met.remove(&index).map(|(_, name)| name);
            let state = match met_in {
                Some(_) => KnownState::Met,
                None if self.not_shown.contains(&index) => KnownState::Gone,
                None => KnownState::NotMet,
            };
            let Entry { file, number, invariant, symptom, reason, .. } = entry.clone();
            KnownEntry { file, entry: number, invariant, symptom, reason, state, met_in }
        };
        known.entries().iter().enumerate().map(result).collect()
    }
}
