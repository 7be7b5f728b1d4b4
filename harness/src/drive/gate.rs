//! `--against`: whether another target has a finding too, so that only a regression fails the run.

use std::sync::OnceLock;
use std::time::{Duration, Instant};

use schedcheck_models::{Capabilities, Scenario, Target, TargetError, Violation};
use schedcheck_reports::{Against, Finding, Reruns};

use super::examine::{Case, Examiner, RERUNS, SavedFinding, covers};
use super::setup::{Event, Setup};
use super::shrinking::sparing;
use super::sighting::{Pace, Sight};
use crate::deadline;
use crate::runner::Outcome;
use crate::scenario::step_line;
use crate::shrink::Failure;

/// The plays end when luck would give their counts this seldom: at five of five against none of five.
const SURE: f64 = 0.005;
/// What is enough when no more plays can be had: three of three against none of three.
const LIKELY: f64 = 0.05;
const PLAYS_TO_BE_SURE: u32 = 10;
/// For each side.
const MOST_PLAYS: u32 = 30;
/// A finding that stays away this often is too rare to compare.
const MOST_MISSES: u32 = 10;
const MOST_FAILURES: u32 = 3;

pub type NewTarget<'a> = &'a (dyn Fn() -> Box<dyn Target> + Sync);

/// One thread's target of `--against`.
pub(super) struct Baseline<'a> {
    examiner: Examiner<'a>,
    /// How long one play may take.
    bound: Option<Duration>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Ruling {
    Inherited,
    Regression,
    TooRare,
    Undecided,
}

#[derive(Clone, Copy, PartialEq)]
enum Goal {
    /// Only whether it is worth shrinking.
    Suspicion,
    Proof,
}

/// The chance that all sightings fall to the target if both have the fault alike: Fisher's exact test.
fn luck(own: Reruns, others_runs: u32) -> f64 {
    (0..own.seen).map(|n| f64::from(own.runs - n) / f64::from(own.runs + others_runs - n)).product()
}

fn count(against: &mut Against, sight: &Sight) {
    against.seen += u32::from(matches!(sight, Sight::Shown(_)));
    against.runs += u32::from(matches!(sight, Sight::Shown(_) | Sight::Absent | Sight::Hidden(_)));
    against.unsupported = matches!(sight, Sight::Unsupported(_));
    match sight {
        Sight::Hidden(why) | Sight::Unsupported(why) | Sight::Failed(why) => against.why = Some(why.clone()),
        Sight::Shown(_) | Sight::Absent => against.why = None,
        Sight::Cut => {}
    }
}

fn rule(finding: &mut Finding, ruling: Ruling) {
    finding.inherited = ruling == Ruling::Inherited;
    finding.against.iter_mut().for_each(|against| against.undecided = ruling == Ruling::Undecided);
}

impl Setup<'_> {
    /// As [`Setup::on_targets`], and each thread has a baseline of its own if there is to be one.
    pub(super) fn on_pairs(
        &self,
        cases: u64,
        against: Option<NewTarget>,
        work: impl Fn(&mut dyn Target, &Capabilities, Option<&mut Baseline>) + Sync,
    ) -> (Capabilities, Option<TargetError>) {
        let failure = OnceLock::new();
        let (declared, error) = self.on_targets(cases, |target, capabilities| {
            let Some(mut other) = against.map(|new_target| new_target()) else {
                return work(target, capabilities, None);
            };
            match other.describe() {
                Ok(declared) => {
                    let examiner = Examiner {
                        setup: self,
                        target: &mut *other,
                        capabilities: &declared,
                        problems: Vec::new(),
                    };
                    work(target, capabilities, Some(&mut Baseline { examiner, bound: None }));
                }
                Err(error) => drop(failure.set(TargetError::Unavailable(format!("--against: {error}")))),
            }
        });
        (declared, error.or(failure.into_inner()))
    }
}

impl Baseline<'_> {
    pub fn name(&self) -> String {
        format!("{} {}", self.examiner.capabilities.name, self.examiner.capabilities.version).trim().into()
    }

    /// It may be slower than the target, but must not take the night.
    pub fn bound_by(&mut self, case_time: Duration) {
        self.bound = case_time.checked_mul(3);
    }

    fn play_end(&self) -> Option<Instant> {
        Instant::now().checked_add(self.bound?)
    }

    fn unasked(&self) -> Against {
        Against { target: self.name(), ..Against::default() }
    }

    /// Whether more plays could not change these counts.
    pub fn is_sure(&self, against: &Against) -> bool {
        against.unsupported || (self.examiner.capabilities.deterministic && against.runs > 0)
    }

    fn sights(&mut self, scenario: &Scenario, outcome: &Outcome, wanted: &[&Violation]) -> Vec<Sight> {
        let last = wanted.iter().map(|own| own.step).max().flatten();
        let mut is_past = |seen: &Violation| seen.step > last && scenario.twin.is_none();
        let look = deadline::within(self.play_end(), || self.examiner.look(scenario, None, &mut is_past));
        wanted.iter().map(|own| look.sight_of(own, &outcome.violations)).collect()
    }

    /// Plays a case once, for all of these violations.
    pub fn ask(&mut self, case: &Case, wanted: &[&Violation]) -> Vec<Against> {
        let sights =
            if wanted.is_empty() { Vec::new() } else { self.sights(case.scenario, case.outcome, wanted) };
        let counted = |(mut sight, violation): (Sight, &&Violation)| {
            // What it lacks may be needed only by later steps.
            if matches!(sight, Sight::Unsupported(_)) {
                let Failure { scenario, violation } = Failure::new(case.scenario, case.outcome, violation);
                sight = self.look_for(&scenario, &violation);
            }
            let mut against = self.unasked();
            count(&mut against, &sight);
            against
        };
        sights.into_iter().zip(wanted).map(counted).collect()
    }

    fn look_for(&mut self, scenario: &Scenario, wanted: &Violation) -> Sight {
        deadline::within(self.play_end(), || self.examiner.look_for(scenario, wanted).0)
    }

    /// Plays a finding on both sides in turn, and adds to its counts. Returns nothing once it is a suspect, if that
    /// is the goal.
    fn weigh(
        &mut self,
        own: &mut Examiner,
        finding: &mut Finding,
        goal: Goal,
        pace: &mut Pace,
    ) -> Option<Ruling> {
        let Finding { played, violation, reruns, against, .. } = finding;
        let against = against.get_or_insert_with(|| self.unasked());
        let (mut failures, mut can_play) = (0, true);
        loop {
            let counts = reruns.unwrap_or_default();
            let is_back = counts.seen > 0 || own.capabilities.deterministic;
            let luck = luck(counts, against.runs);
            can_play &= failures < MOST_FAILURES && counts.runs.min(against.runs) < MOST_PLAYS;
            if against.seen > 0 {
                return Some(Ruling::Inherited);
            } else if !is_back && counts.runs >= if can_play { MOST_MISSES } else { RERUNS } {
                return Some(Ruling::TooRare);
            } else if is_back && (self.is_sure(against) || luck <= if can_play { SURE } else { LIKELY }) {
                return Some(Ruling::Regression).filter(|_| goal == Goal::Proof);
            } else if !can_play {
                return Some(Ruling::Undecided);
            } else if is_back && goal == Goal::Suspicion && against.runs > counts.runs {
                return None;
            }
            let sight = if is_back && against.runs <= counts.runs {
                let sight = self.look_for(played, violation);
                count(against, &sight);
                sight
            } else {
                let (sight, look) = own.look_for(played, violation);
                let (counts, is_shown) = (reruns.get_or_insert_default(), matches!(sight, Sight::Shown(_)));
                counts.seen += u32::from(is_shown);
                counts.runs += u32::from(is_shown || matches!(sight, Sight::Absent | Sight::Hidden(_)));
                failures += u32::from(matches!(sight, Sight::Unsupported(_)));
                *pace = if is_shown { look.pace } else { *pace };
                sight
            };
            failures += u32::from(matches!(sight, Sight::Failed(_)));
            can_play &= sight != Sight::Cut;
        }
    }

    fn prove(&mut self, own: &mut Examiner, finding: &mut Finding) -> Ruling {
        let ruling = self.weigh(own, finding, Goal::Proof, &mut Pace::default()).unwrap_or(Ruling::Undecided);
        rule(finding, ruling);
        ruling
    }

    /// Rules on a finding as it is.
    pub fn compare(&mut self, own: &mut Examiner, finding: &mut Finding) {
        self.prove(own, finding);
    }

    /// For a finding that seems too rare: it may need the steps that came after it, as a twin can.
    pub fn try_whole_case(
        &mut self,
        own: &mut Examiner,
        record: &mut SavedFinding,
        case: &Case,
        violation: &Violation,
    ) {
        let whole = case.scenario;
        if whole.steps != record.finding.played.steps
            && let (Sight::Shown(_), _, runs) = own.search(whole, violation, RERUNS)
        {
            let finding = &mut record.finding;
            (finding.played, finding.violation) = (whole.clone(), violation.clone());
            (finding.steps, finding.step_lines) =
                (whole.steps.len(), whole.steps.iter().map(step_line).collect());
            (finding.reruns, finding.against) = (Some(Reruns { seen: 1, runs }), None);
            self.prove(own, finding);
            own.save(record);
        }
    }

    /// Rules on a new finding, and shrinks it until `end` unless it is inherited.
    pub fn examine(&mut self, own: &mut Examiner, record: &mut SavedFinding, end: Option<Instant>) {
        let mut pace = Pace::default();
        if let Some(ruling) = self.weigh(own, &mut record.finding, Goal::Suspicion, &mut pace) {
            rule(&mut record.finding, ruling);
            return own.save(record);
        }
        (own.setup.watch)(Event::Found(&record.finding));
        let mut original = record.finding.clone();
        let was_compared = original.against.as_ref().is_some_and(|against| against.why.is_none());
        let last_sight = self.shrink(own, record, sparing(end, PLAYS_TO_BE_SURE, pace), pace, was_compared);
        let short = &mut record.finding;
        if short.played != original.played {
            // The plays that chose it say nothing of its rate.
            (short.reruns, short.against) = (None, Some(self.unasked()));
            short.against.iter_mut().zip(&last_sight).for_each(|(against, sight)| count(against, sight));
        }
        let ruling = self.prove(own, short);
        let explains = ruling == Ruling::Inherited && covers(&short.violation, &original.violation);
        let is_back = short.reruns.is_some_and(|reruns| reruns.seen > 0);
        let stands = ruling == Ruling::Regression
            || (ruling == Ruling::Undecided && is_back)
            || (explains && !was_compared)
            || short.played == original.played;
        if !stands {
            let is_open = self.prove(own, &mut original) == Ruling::Undecided;
            let is_flaky = original.reruns.is_some_and(|reruns| reruns.seen < reruns.runs);
            if !(explains && is_open && is_flaky) {
                record.finding = original;
            }
        }
        own.save(record);
    }

    /// Once the baseline has played a scenario without the violation, only such scenarios are kept, so that a
    /// regression cannot turn into an old fault with the same symptom. Returns its sight of the last one.
    fn shrink(
        &mut self,
        own: &mut Examiner,
        record: &mut SavedFinding,
        end: Option<Instant>,
        pace: Pace,
        mut is_compared: bool,
    ) -> Option<Sight> {
        let (original, mut last) = (record.finding.violation.clone(), None);
        let mut choice = |scenario: &Scenario, outcome: &Outcome, like: Vec<&Violation>| {
            let sights = self.sights(scenario, outcome, &like);
            let (seen, sight) = like.into_iter().zip(sights).find(|(seen, sight)| match sight {
                Sight::Absent => !matches!(last, Some(Sight::Shown(_))),
                Sight::Hidden(_) | Sight::Unsupported(_) => {
                    !is_compared && !matches!(last, Some(Sight::Shown(_)))
                }
                Sight::Shown(_) => !is_compared && covers(seen, &original),
                Sight::Failed(_) | Sight::Cut => false,
            })?;
            is_compared |= sight == Sight::Absent;
            last = Some(sight);
            Some(seen.clone())
        };
        own.make_small(record, end, pace, Some(&mut choice));
        last.filter(|_| pace.sign_of_hang.is_none())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn luck_is_that_of_fishers_test() {
        let once_in = |seen, runs, others| (1.0 / luck(Reruns { seen, runs }, others)).round();
        assert_eq!(
            [once_in(0, 9, 9), once_in(3, 3, 3), once_in(5, 5, 5), once_in(2, 5, 3)],
            [1.0, 20.0, 252.0, 3.0]
        );
        assert!(
            luck(Reruns { seen: 3, runs: 3 }, 3) <= LIKELY && luck(Reruns { seen: 5, runs: 5 }, 5) <= SURE
        );
    }
}
