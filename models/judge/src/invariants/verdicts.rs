//! Counts each application of an invariant, and keeps track of what earlier violations have tainted.

use std::collections::BTreeSet;

use crate::catalog::{Id, Symptom, Tally, Thing};
use schedcheck_models::Subject;

pub(super) struct Problem {
    pub symptom: Symptom,
    pub expected: String,
    pub observed: String,
}

pub(super) type Verdict = Result<(), Problem>;

/// Returns a [`Problem`] from a symptom and two format strings or lists of format arguments.
macro_rules! fail {
    ($symptom:expr, $expected:tt, $observed:tt) => {
        return Err($crate::invariants::verdicts::Problem {
            symptom: $symptom,
            expected: fail!(@text $expected),
            observed: fail!(@text $observed),
        })
    };
    (@text ($($arguments:tt)+)) => { format!($($arguments)+) };
    (@text $text:literal) => { format!($text) };
}

macro_rules! require {
    ($holds:expr, $symptom:expr, $expected:tt, $observed:tt) => {{
        let holds: bool = $holds;
        if !holds {
            fail!($symptom, $expected, $observed);
        }
    }};
}

pub(super) struct Breach {
    pub id: Id,
    pub subjects: Vec<Subject>,
    pub problem: Problem,
    pub consequence: bool,
}

#[derive(Default)]
pub(super) struct Verdicts {
    pub tally: Tally,
    pub tainted: BTreeSet<Subject>,
    /// Of the current moment.
    pub breaches: Vec<Breach>,
    reported: BTreeSet<(Id, Symptom, Option<Subject>)>,
}

impl Verdicts {
    #[inline]
    pub fn check(&mut self, id: Id, subjects: &[Subject], verdict: Verdict) {
        self.check_unless(false, id, subjects, verdict);
    }

    /// As `check`, where the caller knows whether something tainted bears on the subjects.
    #[inline]
    pub fn check_unless(&mut self, tainted: bool, id: Id, subjects: &[Subject], verdict: Verdict) {
        let consequence = tainted || !self.tainted.is_empty() && self.has_tainted(subjects);
        self.tally.of(id).applied += u64::from(!consequence);
        if let Err(problem) = verdict {
            self.breach(consequence, id, subjects, problem);
        }
    }

    fn has_tainted(&self, subjects: &[Subject]) -> bool {
        subjects.iter().any(|subject| self.tainted.contains(subject))
    }

    #[cold]
    fn breach(&mut self, consequence: bool, id: Id, subjects: &[Subject], problem: Problem) {
        let count = self.tally.of(id);
        let problem = if id == Id::Refusal { of_refusal(problem, subjects) } else { problem };
        debug_assert!(problem.symptom.invariants().contains(&id), "{id:?} has no `{}`", problem.symptom);
        if !self.reported.insert((id, problem.symptom.clone(), subjects.first().copied())) {
            return;
        }
        self.tainted.extend(subjects);
        // One fault that shows on many nodes at once is one violation.
        let is_same = |other: &&mut Breach| other.id == id && other.problem.symptom == problem.symptom;
        match self.breaches.iter_mut().filter(is_same).find(|other| consequence || !other.consequence) {
            Some(same) => same.subjects.extend(subjects),
            None => {
                count.violated += u64::from(!consequence);
                self.breaches.push(Breach { id, subjects: subjects.to_vec(), problem, consequence });
            }
        }
    }
}

/// Names only the kind of thing that changed. The refused verb tells such faults apart, better than the field.
fn of_refusal(problem: Problem, subjects: &[Subject]) -> Problem {
    let kind = match subjects.first() {
        Some(Subject::Job(_)) => Thing::Job,
        Some(Subject::Node(_)) => Thing::Node,
        Some(Subject::Partition(_)) => Thing::Partition,
        Some(Subject::Reservation(_)) => Thing::Reservation,
        _ => return problem,
    };
    Problem { symptom: Symptom::Changed(kind), ..problem }
}
