//! Gathers what the threads of a `diff` find, and makes the report.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use schedcheck_models::{Capabilities, TargetError, Violation};
use schedcheck_reports::{Change, Comparison, DiffReport, Difference, Finding, Note, Status, Verdict};

use super::pair::Side;
use crate::drive::demands::{Demands, shortfalls};
use crate::drive::examine::{Record, is_alike};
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
    /// Each side's own, with the number of the known entry that accepts them.
    findings: [Vec<(Option<usize>, Record)>; 2],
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

    fn kept(&mut self, side: Side, entry: Option<usize>, violation: &Violation) -> Option<&mut Record> {
        let mut own = self.findings[side as usize].iter_mut();
        own.find(|(own, kept)| *own == entry && is_alike(&kept.finding.violation, violation))
            .map(|(_, kept)| kept)
    }

    /// Counts a violation with the confirmed finding that it repeats, if there is one.
    pub fn count_repeat(&mut self, side: Side, entry: Option<usize>, violation: &Violation) -> bool {
        let kept =
            self.kept(side, entry, violation).filter(|kept| kept.finding.status() != Status::Unconfirmed);
        kept.map(|kept| kept.finding.occurrences += 1).is_some()
    }

    /// Takes in an examined finding. Of two generated ones that are alike, returns the slot of the lesser.
    pub fn settle(&mut self, side: Side, entry: Option<usize>, mut record: Record) -> Option<Slot> {
        let is_generated = record.finding.source.is_none();
        let Some(kept) = self.kept(side, entry, &record.finding.violation).filter(|_| is_generated) else {
            self.findings[side as usize].push((entry, record));
            return None;
        };
        let rank = |record: &Record| (record.finding.status(), record.finding.case);
        if rank(&record) < rank(kept) {
            std::mem::swap(kept, &mut record);
        }
        kept.finding.occurrences += record.finding.occurrences;
        record.slot
    }

    /// Counts a difference with an earlier one of its kind, if there is one.
    pub fn count_difference(&mut self, kind: &str) -> bool {
        let kept = self.differences.iter_mut().find(|kept| kept.parting.kind == kind);
        kept.map(|kept| kept.occurrences += 1).is_some()
    }

    pub fn compared(&self) -> u64 {
        self.counts.iter().filter(|(change, _)| change.is_compared()).map(|(_, count)| count).sum()
    }

    pub fn has_failed(&self) -> bool {
        self.findings[0].iter().any(|(_, record)| record.finding.status() == Status::Failed)
    }

    pub fn report(
        mut self,
        target: (Capabilities, Option<TargetError>),
        seed: Option<u64>,
        began: Instant,
    ) -> DiffReport {
        let was_compared = self.compared() > 0;
        let [broke, healed] = self.findings.map(|records| {
            let mut findings: Vec<Finding> = records.into_iter().map(|(_, record)| record.finding).collect();
            findings.sort_by_key(|finding| (finding.known, finding.case));
            findings
        });
        if seed.is_some() {
            self.totals.require_a_start();
        }
        let against = shortfalls(&self.demands_on_against.into_results(), &broke);
        against.iter().for_each(|shortfall| self.totals.problem(format!("--against: {shortfall}")));
        let error = target.1.map(|error| TargetError::Unavailable(format!("--target: {error}")));
        let mut report = self.totals.report((target.0, error), broke, began);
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
