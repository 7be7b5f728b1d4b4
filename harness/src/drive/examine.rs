//! Turns a violation into a finding: saves it, confirms it and shrinks it.

use std::io;
use std::sync::Arc;
use std::time::{Duration, Instant};

use schedcheck_judge::Generator;
use schedcheck_models::{Capabilities, Scenario, Target, TargetError, Violation};
use schedcheck_reports::{Finding, History, Reruns};

use super::setup::{Event, Setup};
use crate::out::Slot;
use crate::runner::{self, Outcome, Stop};
use crate::scenario::{cluster_lines, step_line};
use crate::shrink::{Budget, Failure, shrink};
use crate::{interrupt, known};

pub(super) const RERUNS: u32 = 3;
/// How long after the end of a run a rate is still measured. A rerun that hangs can take minutes.
const RERUN_GRACE: Duration = Duration::from_secs(15);

/// A case that has ended.
pub(super) struct Case<'a> {
    pub number: u64,
    pub seconds: f64,
    pub source: Option<&'a str>,
    pub scenario: &'a Scenario,
    pub outcome: &'a Outcome,
}

/// Whether two violations could be one bug.
pub(super) fn is_alike(a: &Violation, b: &Violation) -> bool {
    a.invariant == b.invariant && a.signature.symptom == b.signature.symptom
}

/// Whether the entry that accepts `a` accepts `b` too, as `b` has all that is in the signature of `a`.
pub(super) fn covers(a: &Violation, b: &Violation) -> bool {
    is_alike(a, b)
        && a.signature.after.is_subset(&b.signature.after)
        && a.signature.context.is_subset(&b.signature.context)
}

/// Whether a case that has just ended must be left out, because a signal may have ended it.
pub(super) fn is_cut_short(outcome: &Outcome) -> bool {
    let has_failed = matches!(outcome.error, Some(TargetError::Adapter(_) | TargetError::Unavailable(_)));
    interrupt::is_requested() || (has_failed && interrupt::taints(Instant::now()))
}

impl Case<'_> {
    /// The violations that are no consequences: the first of each known entry, and of each new kind.
    pub fn distinct(&self, known: &known::Known) -> Vec<&Violation> {
        self.firsts(known, is_alike)
    }

    /// As `distinct`, with each later one of a new kind that no earlier one [covers].
    pub fn uncovered(&self, known: &known::Known) -> Vec<&Violation> {
        self.firsts(known, covers)
    }

    fn firsts(&self, known: &known::Known, repeats: fn(&Violation, &Violation) -> bool) -> Vec<&Violation> {
        let entry = |violation: &Violation| known.find(violation).map(|(number, _)| number);
        let mut firsts: Vec<&Violation> = Vec::new();
        for violation in self.outcome.violations.iter().filter(|violation| !violation.consequence) {
            let own = entry(violation);
            if !firsts.iter().any(|first| entry(first) == own && (own.is_some() || repeats(first, violation)))
            {
                firsts.push(violation);
            }
        }
        firsts
    }

    /// One of its violations as a new finding, as it was seen.
    pub fn finding(&self, violation: &Violation) -> Finding {
        let mut finding = Finding {
            violation: violation.clone(),
            summary: String::new(),
            group: 0,
            tolerated: false,
            known: false,
            reason: None,
            fault: None,
            fault_title: None,
            steps: 0,
            scenario: None,
            replay: None,
            reproducer: None,
            source: self.source.map(String::from),
            case: self.number,
            seconds: self.seconds,
            occurrences: 1,
            shrunk_from: None,
            reruns: None,
            consequences: consequences(self.outcome, violation),
            cluster_lines: Vec::new(),
            step_lines: Vec::new(),
            known_entry: String::new(),
            played: self.scenario.clone(),
            histories: histories_of(self.outcome, violation),
        };
        show(&mut finding, Failure::new(self.scenario, self.outcome, violation));
        finding
    }
}

/// A finding, and where it is saved.
pub(super) struct SavedFinding {
    pub finding: Finding,
    pub slot: Option<Slot>,
}

/// One thread's target, and what that thread could not save.
pub(super) struct Examiner<'a> {
    pub setup: &'a Setup<'a>,
    pub target: &'a mut dyn Target,
    pub capabilities: &'a Capabilities,
    pub problems: Vec<String>,
}

/// The first consequence of each kind among those that share a subject with the violation.
fn consequences(outcome: &Outcome, cause: &Violation) -> Vec<Violation> {
    let is_alone = outcome.violations.iter().all(|other| other.consequence || is_alike(other, cause));
    let mut found: Vec<Violation> = Vec::new();
    for later in outcome.violations.iter().filter(|later| later.consequence && later.time >= cause.time) {
        let follows = is_alone || later.subjects.iter().any(|subject| cause.subjects.contains(subject));
        if follows && !found.iter().any(|listed| is_alike(listed, later)) {
            found.push(later.clone());
        }
    }
    found
}

fn show(finding: &mut Finding, Failure { scenario, violation }: Failure) {
    finding.steps = scenario.steps.len();
    finding.cluster_lines = cluster_lines(&scenario.cluster);
    finding.step_lines = scenario.steps.iter().map(step_line).collect();
    finding.known_entry = known::entry_for(&violation);
    finding.played = scenario;
    finding.violation = violation;
}

/// The part of a recorded case that leads to one of its violations.
pub(super) fn history_of(outcome: &Outcome, violation: &Violation) -> Option<Arc<History>> {
    outcome.history.as_ref().map(|history| Arc::new(history.through(violation.step)))
}

/// With the twin's after it, if the two differ.
fn histories_of(outcome: &Outcome, violation: &Violation) -> Vec<Arc<History>> {
    let twin = outcome.twin_history.iter().filter(|_| violation.needs_twin());
    history_of(outcome, violation)
        .into_iter()
        .chain(twin.map(|twin| Arc::new(twin.through(violation.step))))
        .collect()
}

impl Examiner<'_> {
    /// Most cases find nothing, so one is recorded only if it could not be played again the same.
    pub fn generate(&mut self, generator: Generator, stop: Stop) -> (Scenario, Outcome) {
        let play = if self.capabilities.deterministic { runner::generate } else { runner::record_generated };
        let (scenario, mut outcome) = play(self.target, self.capabilities, generator, stop);
        self.setup.uncover(&mut outcome.violations);
        (scenario, outcome)
    }

    fn histories(&mut self, case: &Case, violation: &Violation) -> Vec<Arc<History>> {
        if case.outcome.history.is_some() {
            return histories_of(case.outcome, violation);
        }
        let mut again =
            runner::record(self.target, self.capabilities, case.scenario, &mut |seen| seen == violation);
        self.setup.uncover(&mut again.violations);
        if again.violations.contains(violation) { histories_of(&again, violation) } else { Vec::new() }
    }

    /// Saves a violation as it was seen.
    pub fn record(&mut self, case: &Case, violation: &Violation) -> SavedFinding {
        let histories = self.histories(case, violation);
        let mut finding = Finding { histories, ..case.finding(violation) };
        self.setup.known.mark(&mut finding);
        self.keep(finding)
    }

    /// Saves a new violation at the least cost in time and space: it is not played again, and has no history.
    pub fn record_raw(&mut self, case: &Case, violation: &Violation, reruns: Option<Reruns>) -> SavedFinding {
        self.keep(Finding { histories: Vec::new(), reruns, ..case.finding(violation) })
    }

    fn keep(&mut self, finding: Finding) -> SavedFinding {
        let slot = self
            .setup
            .out
            .and_then(|out| out.earlier_slot(&finding).or_else(|| self.saved(out.claim("findings"))));
        let mut record = SavedFinding { finding, slot };
        self.save(&mut record);
        record
    }

    fn saved<T>(&mut self, result: io::Result<T>) -> Option<T> {
        result.map_err(|error| self.problems.push(format!("a finding could not be saved: {error}"))).ok()
    }

    fn save(&mut self, SavedFinding { finding, slot }: &mut SavedFinding) {
        if let Some((out, slot)) = self.setup.out.zip(slot.as_ref()) {
            self.saved(out.save_finding(slot, finding));
        }
    }

    /// Plays a scenario on a fresh cluster, until it fails like `wanted` in a way that is not known.
    fn replay(&mut self, scenario: &Scenario, wanted: &Violation) -> Option<(Violation, Outcome)> {
        if !scenario.features().is_subset(&self.capabilities.features) {
            return None;
        }
        let mut is_it = |seen: &Violation| is_alike(seen, wanted) && self.setup.known.is_new(seen);
        let mut outcome = runner::record(self.target, self.capabilities, scenario, &mut is_it);
        self.setup.uncover(&mut outcome.violations);
        let seen = outcome.violations.iter().find(|seen| is_it(seen))?;
        Some((seen.clone(), outcome))
    }

    /// Plays a finding once more. Returns false, and counts nothing, if the run is interrupted.
    fn rerun(&mut self, finding: &Finding, reruns: &mut Reruns) -> bool {
        let is_back =
            !interrupt::is_requested() && self.replay(&finding.played, &finding.violation).is_some();
        let counts = !interrupt::is_requested();
        reruns.seen += u32::from(counts && is_back);
        reruns.runs += u32::from(counts);
        counts
    }

    fn rate(&mut self, finding: &Finding, end: Option<Instant>) -> Reruns {
        let mut reruns = Reruns { seen: 0, runs: 0 };
        let has_time = || end.is_none_or(|end| Instant::now() < end + RERUN_GRACE);
        while reruns.runs < RERUNS && has_time() && self.rerun(finding, &mut reruns) {}
        reruns
    }

    /// Measures how often a new finding comes back, unless the target promises that it always does.
    pub fn confirm(&mut self, record: &mut SavedFinding) {
        if !self.capabilities.deterministic {
            record.finding.reruns = Some(self.rate(&record.finding, None));
            self.save(record);
        }
    }

    /// Confirms a new finding, and shrinks it if it comes back. `end` is when the whole run should be over.
    pub fn shrink(&mut self, record: &mut SavedFinding, end: Option<Instant>) {
        (self.setup.watch)(Event::Found(&record.finding));
        let original = record.finding.clone();
        let is_deterministic = self.capabilities.deterministic;
        // One return is enough to go on. The rate is measured on the short scenario, where it is cheap.
        let mut first = Reruns { seen: u32::from(is_deterministic), runs: 0 };
        while first.seen == 0 && first.runs < RERUNS && self.rerun(&original, &mut first) {}
        if first.seen == 0 {
            record.finding.reruns = Some(first);
            return self.save(record);
        }
        if let Some((out, slot)) = self.setup.out.zip(record.slot.as_ref()) {
            self.saved(out.save_original(slot, &original.played));
        }
        let deadline = Instant::now() + self.setup.shrink_time;
        let deadline = end.map_or(deadline, |end| end.min(deadline));
        let budget = Budget::new(deadline, is_deterministic);
        let start = Failure { scenario: original.played.clone(), violation: original.violation.clone() };
        let mut best = None;
        let shrunk = shrink(start, budget, &mut |candidate| {
            let (seen, outcome) = best.insert(self.replay(candidate, &original.violation)?);
            Some(Failure::new(candidate, outcome, seen))
        });
        show(&mut record.finding, shrunk);
        if let Some((seen, outcome)) = best {
            record.finding.consequences = consequences(&outcome, &seen);
            record.finding.histories = histories_of(&outcome, &seen);
        }
        record.finding.shrunk_from = Some(original.steps);
        if !is_deterministic {
            let confirmed = Some(first);
            match self.rate(&record.finding, end) {
                Reruns { runs: 0, .. } => record.finding.reruns = confirmed,
                Reruns { seen: 0, .. } => record.finding = Finding { reruns: confirmed, ..original },
                rate => record.finding.reruns = Some(rate),
            }
        }
        self.save(record);
    }
}
