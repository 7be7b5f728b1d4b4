//! Tells a repeat from a new finding.

use std::collections::BTreeMap;

use schedcheck_models::{Severity, Violation};
use schedcheck_reports::{Finding, Status};

use super::examine::{SavedFinding, covers, is_alike};

/// How many violations of one invariant and symptom are confirmed and shrunk, so that one frequent bug
/// cannot take the whole run.
const MOST_EXAMINED: usize = 4;
/// How many others are saved as they were seen, so that it cannot take the whole disk.
const MOST_UNSHRUNK: usize = 500;

/// What is to be done with a new violation.
pub(super) enum Claim {
    /// Nothing: it has been counted.
    Repeat,
    /// Examine it, and [`Groups::settle`] it.
    Examine,
    /// Save it as it is, and [`Groups::settle`] it.
    Save,
}

#[derive(Default)]
pub(super) struct Groups {
    /// By the number of the entry that accepts them.
    known: BTreeMap<usize, Finding>,
    new: Vec<SavedFinding>,
    /// They explain no violation, as only `--against` can tell that one is inherited.
    inherited: Vec<SavedFinding>,
    examined: Vec<Violation>,
    /// Those that some thread is still working on.
    pending: Vec<Violation>,
    unshrunk: usize,
    /// Violations for which there was no more room.
    pub unsaved: u64,
}

/// Whether `other` has all that was left in the signature of a confirmed finding.
fn explains(finding: &Finding, other: &Violation) -> bool {
    finding.status() == Status::Failed && covers(&finding.violation, other)
}

fn is_raw(finding: &Finding) -> bool {
    finding.shrunk_from.is_none() || finding.status() != Status::Failed
}

fn is_covered(kept: &Finding, other: &Finding) -> bool {
    explains(kept, &other.violation) && (kept.steps <= other.steps || is_raw(other))
}

pub(super) fn fails(finding: &Finding, fail_on: Option<Severity>) -> bool {
    finding.status() == Status::Failed && Some(finding.severity()) >= fail_on
}

fn count(finding: &mut Finding, cases: u64) {
    finding.occurrences = finding.occurrences.saturating_add(cases);
}

impl Groups {
    pub fn count_known(&mut self, entry: usize, cases: u64, first: impl FnOnce() -> Finding) {
        self.known.entry(entry).and_modify(|finding| count(finding, cases)).or_insert_with(first);
    }

    /// Counts one more case with the finding that an entry accepts, if there is one.
    pub fn repeats_known(&mut self, entry: usize) -> bool {
        self.known.get_mut(&entry).map(|finding| count(finding, 1)).is_some()
    }

    /// Counts cases with an inherited finding like this one, unless it is different enough to be listed too.
    pub fn repeats_inherited(&mut self, violation: &Violation, cases: u64) -> bool {
        let findings = self.inherited.iter_mut().map(|record| &mut record.finding);
        let mut alike: Vec<&mut Finding> =
            findings.filter(|own| is_alike(&own.violation, violation)).collect();
        let covering = alike.iter().position(|own| covers(&own.violation, violation));
        let nearest = covering.or((alike.len() >= MOST_EXAMINED).then_some(0));
        nearest.map(|place| count(alike[place], cases)).is_some()
    }

    /// Whether it would be taken for a repeat.
    pub fn has_better(&self, finding: &Finding) -> bool {
        self.new.iter().any(|kept| is_covered(&kept.finding, finding))
    }

    pub fn explains(&self, violation: &Violation) -> bool {
        self.new.iter().any(|record| explains(&record.finding, violation))
    }

    /// Counts a finding of an earlier run among those of its kind that were examined.
    pub fn note_examined(&mut self, violation: &Violation) {
        self.examined.push(violation.clone());
    }

    /// What turned out to fail nothing must not keep a regression of its kind from being examined.
    pub fn forget(&mut self, violation: &Violation) {
        let place = self.examined.iter().position(|own| own == violation);
        place.into_iter().for_each(|place| drop(self.examined.remove(place)));
    }

    pub fn has_confirmed(&self, violation: &Violation) -> bool {
        let mut findings = self.new.iter().map(|record| &record.finding);
        findings.any(|finding| finding.status() == Status::Failed && is_alike(&finding.violation, violation))
    }

    pub fn is_pending(&self, violation: &Violation) -> bool {
        self.pending.iter().any(|pending| is_alike(pending, violation))
    }

    /// When time `is_pressed`, it is enough to examine one of each kind. A repeat counts for `cases`.
    pub fn claim(&mut self, violation: &Violation, cases: u64, is_pressed: bool) -> Claim {
        let most = if is_pressed { 1 } else { MOST_EXAMINED };
        let is_capped = self.examined.iter().filter(|other| is_alike(other, violation)).count() >= most;
        let findings = self.new.iter_mut().map(|record| &mut record.finding);
        let covering = findings.filter(|finding| covers(&finding.violation, violation));
        let nearest = covering.min_by_key(|finding| finding.status());
        if let Some(finding) = nearest.filter(|finding| is_capped || finding.status() == Status::Failed) {
            count(finding, cases);
            Claim::Repeat
        } else if !is_capped {
            self.examined.push(violation.clone());
            self.pending.push(violation.clone());
            Claim::Examine
        } else if self.claim_room(violation) {
            Claim::Save
        } else {
            Claim::Repeat
        }
    }

    /// Whether the violation is to be saved as it is and [settled](Groups::settle): no finding covers it, and
    /// there is room.
    pub fn claim_room(&mut self, violation: &Violation) -> bool {
        if self.new.iter().any(|record| covers(&record.finding.violation, violation)) {
            return false;
        } else if self.unshrunk == MOST_UNSHRUNK {
            self.unsaved += 1;
            return false;
        }
        self.unshrunk += 1;
        self.pending.push(violation.clone());
        true
    }

    /// Gives up a claim.
    pub fn release(&mut self, violation: &Violation) {
        self.pending.retain(|pending| !is_alike(pending, violation));
    }

    /// Takes in an examined finding. Returns the records that it shows to be repeats, which may
    /// be itself. One goes only for another that explains it, so what stays explains all that was seen.
    pub fn settle(&mut self, record: SavedFinding) -> Vec<SavedFinding> {
        self.release(&record.finding.violation);
        self.take_in(record)
    }

    /// As `settle`, for one that was never claimed.
    pub fn take_in(&mut self, mut record: SavedFinding) -> Vec<SavedFinding> {
        if record.finding.inherited {
            if self.repeats_inherited(&record.finding.violation, record.finding.occurrences) {
                return vec![record];
            }
            self.inherited.push(record);
            return Vec::new();
        }
        if let Some(kept) = self.new.iter_mut().find(|kept| is_covered(&kept.finding, &record.finding)) {
            count(&mut kept.finding, record.finding.occurrences);
            return vec![record];
        }
        // Every shard plays the findings of earlier runs.
        let is_carried_twice = |kept: &SavedFinding| {
            let (kept, own) = (&kept.finding, &record.finding);
            kept.earlier && own.earlier && kept.status() == own.status() && kept.violation == own.violation
        };
        if self.new.iter().any(is_carried_twice) {
            return vec![record];
        }
        let is_repeat = |older: &mut SavedFinding| {
            explains(&record.finding, &older.finding.violation)
                && (is_raw(&older.finding) || !is_raw(&record.finding))
        };
        let repeats: Vec<SavedFinding> = self.new.extract_if(.., is_repeat).collect();
        for SavedFinding { finding: older, .. } in &repeats {
            count(&mut record.finding, older.occurrences);
            record.finding.case = record.finding.case.min(older.case);
            record.finding.seconds = record.finding.seconds.min(older.seconds);
        }
        self.new.push(record);
        repeats
    }

    pub fn has_failed(&self, fail_on: Option<Severity>) -> bool {
        self.new.iter().any(|record| fails(&record.finding, fail_on))
    }

    /// New findings first, each kind in the order of its cases.
    pub fn into_findings(self) -> Vec<Finding> {
        let saved = self.new.into_iter().chain(self.inherited).map(|record| record.finding);
        let mut findings: Vec<Finding> = saved.chain(self.known.into_values()).collect();
        findings.sort_by_key(|finding| (finding.known, finding.case));
        findings
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_past_the_bound_is_counted_as_unsaved() {
        let (invariant, signature, step, time, subjects, expected, observed, consequence) =
            Default::default();
        let violation = Violation {
            invariant,
            signature,
            step,
            time,
            subjects,
            expected,
            observed,
            consequence,
            custom_severity: None,
        };
        let mut groups = Groups::default();
        let claims = (0..MOST_EXAMINED + MOST_UNSHRUNK + 3).map(|_| groups.claim(&violation, 1, false));
        assert_eq!(claims.filter(|claim| matches!(claim, Claim::Save)).count(), MOST_UNSHRUNK);
        assert_eq!(groups.unsaved, 3);
    }
}
