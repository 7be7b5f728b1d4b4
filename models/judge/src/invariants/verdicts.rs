//! Counts each application of an invariant, and tells findings from consequences.

use std::collections::BTreeSet;

use super::consequences::row_of;
use super::taints::Taints;
use super::traits::kind_of;
use crate::World;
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
    pub tainted: Taints,
    pub waivers: super::opaque::Waivers,
    pub has_gaps: bool,
    /// Of the current moment.
    pub breaches: Vec<Breach>,
}

impl Verdicts {
    #[inline(always)]
    pub fn check(&mut self, id: Id, subjects: &[Subject], verdict: Verdict) {
        self.check_unless(false, id, subjects, verdict);
    }

    /// As `check`, where the caller knows whether something tainted bears on the subjects.
    #[inline(always)]
    pub fn check_unless(&mut self, tainted: bool, id: Id, subjects: &[Subject], verdict: Verdict) {
        match verdict {
            // Nearly every check ends here, so the rest stays out of line.
            Ok(()) if !tainted && self.tainted.is_empty() => self.tally.of(id).applied += 1,
            verdict => self.weigh(tainted, id, subjects, verdict),
        }
    }

    #[cold]
    fn weigh(&mut self, tainted: bool, id: Id, subjects: &[Subject], verdict: Verdict) {
        let is_left_out = |problem: &Problem| self.has_gaps && !super::gaps::is_judged(id, &problem.symptom);
        if verdict.as_ref().is_err_and(is_left_out)
            || verdict.as_ref().is_err_and(|problem| self.waivers.waive(id, &problem.symptom, subjects))
        {
            return;
        }
        let consequence = tainted || self.tainted.cover(id, subjects);
        self.tally.of(id).applied += u64::from(!consequence);
        match verdict {
            Ok(()) => self.tainted.note_right(id, subjects),
            Err(problem) => self.breach(consequence, id, subjects, problem),
        }
    }

    fn breach(&mut self, consequence: bool, id: Id, subjects: &[Subject], problem: Problem) {
        let problem = if id == Id::Refusal { of_refusal(problem, subjects) } else { problem };
        debug_assert!(problem.symptom.invariants().contains(&id), "{id:?} has no `{}`", problem.symptom);
        if self.tainted.add(id, &problem.symptom, subjects) {
            self.tally.of(id).violated += u64::from(!consequence);
            self.breaches.push(Breach { id, subjects: subjects.to_vec(), problem, consequence });
        }
    }

    /// Ends a moment, and returns its violations with causes before their effects, whichever was checked first.
    pub fn settle(&mut self, world: &World) -> Vec<Breach> {
        let mut settled: Vec<(Breach, BTreeSet<String>)> = Vec::new();
        self.breaches.sort_by_cached_key(|breach| row_of(breach.id, breach.subjects.first().copied()));
        for mut breach in self.breaches.drain(..) {
            let count = self.tally.of(breach.id);
            if !breach.consequence && self.tainted.explain(world, breach.id, &breach.subjects) {
                breach.consequence = true;
                (count.applied, count.violated) = (count.applied - 1, count.violated - 1);
            }
            // One fault that shows on many like subjects at once is one violation. Unlike ones stay apart, or an
            // entry that accepts the one would hide the other.
            let kind = breach.subjects.first().map(|&first| kind_of(world, first)).unwrap_or_default();
            let is_same = |(other, others_kind): &&mut (Breach, _)| {
                (other.id, &other.problem.symptom, other.consequence)
                    == (breach.id, &breach.problem.symptom, breach.consequence)
                    && (breach.consequence || *others_kind == kind)
            };
            match settled.iter_mut().find(is_same) {
                Some((same, _)) => {
                    count.violated -= u64::from(!breach.consequence);
                    same.subjects.extend(breach.subjects);
                }
                None => settled.push((breach, kind)),
            }
        }
        self.tainted.end_moment(world);
        settled.into_iter().map(|(breach, _)| breach).collect()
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
