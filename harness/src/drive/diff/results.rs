//! Gathers what the threads of a `diff` find, and makes the report.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use schedcheck_models::{Capabilities, Severity, TargetError, Violation};
use schedcheck_reports::{
    Change, Comparison, DiffReport, Difference, Finding, Note, Status, Verdict, triage,
};

use super::pair::Side;
use crate::drive::demands::{Demands, shortfalls};
use crate::drive::examine::SavedFinding;
use crate::drive::groups::{Claim, Groups, fails};
use crate::drive::totals::Totals;
use crate::out::Slot;

/// The cases that showed a violation, by its invariant, its symptom and a remark.
type Notes = BTreeMap<(String, String, String), BTreeSet<u64>>;

#[derive(Default)]
pub(super) struct Results {
    pub started: u64,
    pub has_stopped: bool,
    pub failures_in_a_row: u32,
    pub unsupported_in_a_row: u32,
    /// Cases in a row in which a scheduler died as it started.
    pub deaths_in_a_row: u32,
    /// How much of the campaign's time has gone into confirming and shrinking.
    pub examining: Duration,
    /// Of `--target`, in the cases that both targets played.
    pub totals: Totals,
    pub against: Capabilities,
    pub demands_on_against: Demands,
    pub counts: BTreeMap<Change, u64>,
    pub comparisons: BTreeMap<u64, Comparison>,
    pub unsupported_reasons: BTreeSet<String>,
    pub differences: Vec<Difference>,
    /// `--target` has a new finding that `--against` could not be asked about.
    pub has_open_question: bool,
    /// Each side's own findings.
    generated: [Groups; 2],
    written: [Vec<Finding>; 2],
    on_both: Notes,
    undecided: Notes,
}

fn note(notes: &mut Notes, violation: &Violation, case: u64, why: &str) {
    let key = (violation.invariant.clone(), violation.signature.symptom.clone(), why.into());
    notes.entry(key).or_default().insert(case);
}

fn listed(notes: Notes) -> Vec<Note> {
    let notes = notes.into_iter();
    notes
        .map(|((invariant, symptom, why), cases)| Note { invariant, symptom, why, occurrences: cases.len() })
        .collect()
}

impl Results {
    pub fn note_on_both(&mut self, violation: &Violation, case: u64) {
        note(&mut self.on_both, violation, case, "");
    }

    pub fn note_undecided(&mut self, violation: &Violation, case: u64, why: &str) {
        note(&mut self.undecided, violation, case, why);
    }

    /// What is to be done with a violation of a generated case, which `entry` of the known file accepts.
    pub fn claim(
        &mut self,
        side: Side,
        entry: Option<usize>,
        violation: &Violation,
        cases: u64,
        is_pressed: bool,
    ) -> Claim {
        let groups = &mut self.generated[side as usize];
        match entry {
            Some(entry) if groups.repeats_known(entry) => Claim::Repeat,
            Some(_) => Claim::Examine,
            None => groups.claim(violation, cases, is_pressed),
        }
    }

    /// Whether a violation is to be saved as it was seen, as shrinking it has led to another signature.
    pub fn claim_room(&mut self, side: Side, violation: &Violation) -> bool {
        self.generated[side as usize].claim_room(violation)
    }

    /// Takes in an examined finding. Returns the slots of those that turn out to be repeats.
    pub fn settle(&mut self, side: Side, entry: Option<usize>, record: SavedFinding) -> Vec<Slot> {
        let groups = &mut self.generated[side as usize];
        match entry {
            _ if record.finding.source.is_some() => self.written[side as usize].push(record.finding),
            Some(entry) if groups.repeats_known(entry) => return Vec::from_iter(record.slot),
            Some(entry) => groups.count_known(entry, 1, || record.finding),
            None => return groups.settle(record).into_iter().filter_map(|repeat| repeat.slot).collect(),
        }
        Vec::new()
    }

    /// Counts a difference with an earlier one of its kind, if there is one.
    pub fn count_difference(&mut self, kind: &str) -> bool {
        let kept = self.differences.iter_mut().find(|kept| kept.parting.kind == kind);
        kept.map(|kept| kept.occurrences += 1).is_some()
    }

    pub fn compared(&self) -> u64 {
        self.counts.iter().filter(|(change, _)| change.is_compared()).map(|(_, count)| count).sum()
    }

    pub fn has_failed(&self, fail_on: Option<Severity>) -> bool {
        let side = Side::Target as usize;
        self.generated[side].has_failed(fail_on) || self.written[side].iter().any(|own| fails(own, fail_on))
    }

    pub fn report(
        mut self,
        target: (Capabilities, Option<TargetError>),
        seed: Option<u64>,
        fail_on: Option<Severity>,
        began: Instant,
    ) -> DiffReport {
        let was_compared = self.compared() > 0;
        let unsaved = self.generated[Side::Target as usize].unsaved;
        let [mut broke, mut healed] = self.written;
        for (findings, generated) in [&mut broke, &mut healed].into_iter().zip(self.generated) {
            findings.extend(generated.into_findings());
        }
        triage(&mut broke, fail_on);
        triage(&mut healed, None);
        if seed.is_some() {
            self.totals.require_a_start();
        }
        let against = shortfalls(&self.demands_on_against.into_results(), &broke);
        against.iter().for_each(|shortfall| self.totals.problem(format!("--against: {shortfall}")));
        let error = target.1.map(|error| TargetError::Unavailable(format!("--target: {error}")));
        let mut report = self.totals.report((target.0, error), broke, fail_on, began);
        report.unsaved = unsaved;
        report.seed = seed;
        report.unsupported_cases = self.counts.get(&Change::Unsupported).copied().unwrap_or(0);
        report.unsupported_reasons = self.unsupported_reasons.into_iter().collect();
        if (self.has_open_question || !was_compared) && report.verdict == Verdict::Pass {
            report.verdict = Verdict::Inconclusive;
        }
        // What both targets violate fails no `diff`, and has not passed either.
        let is_shared = |id: &str| self.on_both.keys().any(|(invariant, ..)| invariant == id);
        let is_undecided = |id: &str| self.undecided.keys().any(|(invariant, ..)| invariant == id);
        let has_no_finding = |status| matches!(status, Status::Passed | Status::Consequence);
        for result in report.invariants.iter_mut().filter(|result| has_no_finding(result.status)) {
            if result.violated > 0 && is_undecided(&result.id) {
                result.status = Status::Inconclusive;
            } else if is_shared(&result.id) {
                result.status = Status::Known;
            }
        }
        self.differences.sort_by_key(|difference| difference.case);
        DiffReport {
            decision: None,
            report,
            against: self.against,
            counts: self.counts,
            comparisons: self.comparisons.into_values().collect(),
            healed,
            differences: self.differences,
            on_both: listed(self.on_both),
            undecided: listed(self.undecided),
        }
    }
}
