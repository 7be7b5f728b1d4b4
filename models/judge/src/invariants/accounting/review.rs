//! Gathers the findings of one audit, and remembers which entries were wrong.

use std::collections::{BTreeMap, BTreeSet};

use super::history::{Context, History};
use crate::World;
use crate::catalog::Id;
use crate::invariants::verdicts::{Verdict, Verdicts};
use schedcheck_models::{Audit, BookEntry, Books, Occasion, Period, Signature, Subject, Violation};

/// One audit as it is judged.
pub(super) struct Review<'a> {
    pub world: &'a World,
    pub history: &'a History,
    pub audit: &'a Audit,
    pub books: &'a Books,
    pub wrong: &'a mut BTreeMap<BookEntry, Period>,
    pub verdicts: &'a mut Verdicts,
    pub violations: Vec<(Id, Violation)>,
}

impl Review<'_> {
    /// `explained` says that an earlier violation bears on the entry. Returns whether it is right.
    pub fn check(
        &mut self,
        id: Id,
        entry: BookEntry,
        explained: bool,
        verdict: Verdict,
        context: impl FnOnce() -> Context,
    ) -> bool {
        let is_right = verdict.is_ok();
        let subjects = [Subject::Books(entry)];
        let Err(problem) = &verdict else {
            self.verdicts.check_unless(explained, id, &subjects, verdict);
            return is_right;
        };
        let after = BTreeSet::from([Occasion::Audit]);
        let signature = Signature { symptom: problem.symptom.to_string(), after, context: context() };
        let is_same = |(its, other): &&mut (Id, Violation)| {
            *its == id && other.signature == signature && (explained || !other.consequence)
        };
        if let Some((_, same)) = self.violations.iter_mut().find(is_same) {
            // One fault that shows in many entries at once is one violation.
            same.subjects.extend(subjects);
            self.verdicts.tainted.add(id, &problem.symptom, &subjects);
            return is_right;
        }
        self.verdicts.check_unless(explained, id, &subjects, verdict);
        self.violations.extend(self.verdicts.breaches.pop().map(|breach| {
            (
                id,
                Violation {
                    invariant: id.invariant().id.to_string(),
                    signature,
                    step: None,
                    time: self.world.now,
                    subjects: breach.subjects,
                    expected: breach.problem.expected,
                    observed: breach.problem.observed,
                    consequence: breach.consequence,
                    custom_severity: None,
                },
            )
        }));
        is_right
    }

    pub fn mark_wrong(&mut self, entry: BookEntry, period: Period) {
        let known = self.wrong.entry(entry).or_insert(period);
        *known = Period { start: known.start.min(period.start), end: known.end.max(period.end) };
    }
}
