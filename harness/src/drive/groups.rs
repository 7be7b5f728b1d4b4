//! Tells a repeat from a new finding.

use std::collections::BTreeMap;

use schedcheck_models::Violation;
use schedcheck_reports::{Finding, Status};

use super::examine::{Record, is_alike};

/// How many violations of one invariant and symptom are confirmed and shrunk. Later ones are counted
/// with the nearest finding, so that one frequent bug cannot take the whole run.
const MOST_EXAMINED: usize = 4;

#[derive(Default)]
pub(super) struct Groups {
    /// By the number of the entry that accepts them.
    known: BTreeMap<usize, Finding>,
    new: Vec<Record>,
    examined: Vec<Violation>,
    /// Those that some thread is still working on.
    pending: Vec<Violation>,
}

/// Whether `other` has all that was left in the signature of a confirmed finding.
fn explains(finding: &Finding, other: &Violation) -> bool {
    let own = &finding.violation.signature;
    finding.status() == Status::Failed
        && is_alike(&finding.violation, other)
        && own.after.is_subset(&other.signature.after)
        && own.context.is_subset(&other.signature.context)
}

fn count(finding: &mut Finding, cases: u64) {
    finding.occurrences = finding.occurrences.saturating_add(cases);
}

impl Groups {
    pub fn count_known(&mut self, entry: usize, cases: u64, first: impl FnOnce() -> Finding) {
        self.known.entry(entry).and_modify(|finding| count(finding, cases)).or_insert_with(first);
    }

    pub fn has_found(&self, violation: &Violation) -> bool {
        self.new.iter().any(|record| is_alike(&record.finding.violation, violation))
    }

    pub fn is_pending(&self, violation: &Violation) -> bool {
        self.pending.iter().any(|pending| is_alike(pending, violation))
    }

    /// Counts a violation that is evidently a repeat. Otherwise returns true, and the caller must
    /// examine it and [`Groups::settle`] it. When time `is_pressed`, one of each kind is enough.
    pub fn claim(&mut self, violation: &Violation, is_pressed: bool) -> bool {
        let most = if is_pressed { 1 } else { MOST_EXAMINED };
        let is_capped = self.examined.iter().filter(|other| is_alike(other, violation)).count() >= most;
        let findings = self.new.iter_mut().map(|record| &mut record.finding);
        let nearest =
            findings.filter(|finding| is_alike(&finding.violation, violation)).min_by_key(|finding| {
                let lacking =
                    finding.violation.signature.context.difference(&violation.signature.context).count();
                (!explains(finding, violation), finding.status(), lacking)
            });
        match nearest {
            Some(finding) if is_capped || explains(finding, violation) => {
                finding.occurrences += 1;
                false
            }
            _ => {
                self.examined.push(violation.clone());
                self.pending.push(violation.clone());
                true
            }
        }
    }

    /// Gives up a claim.
    pub fn release(&mut self, violation: &Violation) {
        self.pending.retain(|pending| !is_alike(pending, violation));
    }

    /// Takes in an examined finding. Returns the records that it shows to be repeats, which may
    /// be itself; of two that are one bug, the shorter stays.
    pub fn settle(&mut self, mut record: Record) -> Vec<Record> {
        self.release(&record.finding.violation);
        let is_covered = |kept: &Finding, other: &Finding| {
            explains(kept, &other.violation)
                && (kept.steps <= other.steps || other.status() != Status::Failed)
        };
        if let Some(kept) = self.new.iter_mut().find(|kept| is_covered(&kept.finding, &record.finding)) {
            count(&mut kept.finding, record.finding.occurrences);
            return vec![record];
        }
        let is_repeat = |older: &mut Record| {
            explains(&record.finding, &older.finding.violation)
                || (record.finding.status() == Status::Failed
                    && explains(&older.finding, &record.finding.violation))
        };
        let repeats: Vec<Record> = self.new.extract_if(.., is_repeat).collect();
        for Record { finding: older, .. } in &repeats {
            count(&mut record.finding, older.occurrences);
            record.finding.case = record.finding.case.min(older.case);
            record.finding.seconds = record.finding.seconds.min(older.seconds);
        }
        self.new.push(record);
        repeats
    }

    pub fn has_failed(&self) -> bool {
        self.new.iter().any(|record| record.finding.status() == Status::Failed)
    }

    /// New findings first, each kind in the order of its cases.
    pub fn into_findings(self) -> Vec<Finding> {
        let mut findings: Vec<Finding> =
            self.new.into_iter().map(|record| record.finding).chain(self.known.into_values()).collect();
        findings.sort_by_key(|finding| (finding.known, finding.case));
        findings
    }
}
