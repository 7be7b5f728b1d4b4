//! Turns a violation into a finding, and saves it.

use std::io;
use std::sync::Arc;
use std::time::Instant;

use schedcheck_models::{Capabilities, Scenario, Target, TargetError, Violation};
use schedcheck_reports::{Against, Finding, History, Reruns};

use super::setup::Setup;
use crate::out::Slot;
use crate::runner::Outcome;
use crate::scenario::{cluster_lines, step_line};
use crate::shrink::Failure;
use crate::{interrupt, known};

pub(super) const RERUNS: u32 = 3;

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

/// Whether the entry that accepts `a` accepts `b` too, as `b` has all that is in the signature of `a`. A rule that
/// nothing enforces is broken in countless ways, so one finding stands for a check of your own.
pub(super) fn covers(a: &Violation, b: &Violation) -> bool {
    let (own, other) = (&a.signature, &b.signature);
    is_alike(a, b)
        && (a.is_custom() || (own.after.is_subset(&other.after) && own.context.is_subset(&other.context)))
}

/// Whether a case that has just ended must be left out, because a signal may have ended it.
pub(super) fn is_cut_short(outcome: &Outcome) -> bool {
    let has_failed = matches!(outcome.error, Some(TargetError::Adapter(_) | TargetError::Unavailable(_)));
    interrupt::is_requested() || (has_failed && interrupt::taints(Instant::now()))
}

impl Case<'_> {
    /// The violations that are no consequences: the first of each known entry, and of each new kind.
    pub fn distinct(&self, known: &known::Known) -> Vec<&Violation> {
        self.firsts(known, &is_alike)
    }

    /// As `distinct`, with each later one of a new kind that no earlier one [covers].
    pub fn uncovered(&self, known: &known::Known) -> Vec<&Violation> {
        self.firsts(known, &covers)
    }

    pub fn firsts(
        &self,
        known: &known::Known,
        repeats: &dyn Fn(&Violation, &Violation) -> bool,
    ) -> Vec<&Violation> {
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
            inherited: false,
            against: None,
            earlier: false,
            known: false,
            reason: None,
            fault: None,
            fault_title: None,
            recorded: None,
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
            consequences: Vec::new(),
            waiting: Vec::new(),
            cluster_lines: Vec::new(),
            step_lines: Vec::new(),
            known_entry: String::new(),
            played: self.scenario.clone(),
            histories: Vec::new(),
            logs: Default::default(),
        };
        show(&mut finding, self.scenario, self.outcome, violation);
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

/// Makes a finding that of this play.
pub(super) fn show(finding: &mut Finding, played: &Scenario, outcome: &Outcome, seen: &Violation) {
    let Failure { scenario, violation } = Failure::new(played, outcome, seen);
    finding.steps = scenario.steps.len();
    finding.cluster_lines = cluster_lines(&scenario.cluster);
    finding.step_lines = scenario.steps.iter().map(step_line).collect();
    finding.known_entry = known::entry_for(&violation);
    finding.played = scenario;
    finding.violation = violation;
    finding.consequences = consequences(outcome, seen);
    finding.histories = histories_of(outcome, seen);
    finding.waiting = finding.histories.first().map(|own| own.waiting_at(seen.time)).unwrap_or_default();
    finding.logs = outcome.logs.through(seen.step, seen.needs_twin());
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
    fn histories(&mut self, case: &Case, violation: &Violation) -> Vec<Arc<History>> {
        if case.outcome.history.is_some() {
            return histories_of(case.outcome, violation);
        }
        let again = self.look(case.scenario, None, &mut |seen| seen == violation).outcome;
        if again.violations.contains(violation) { histories_of(&again, violation) } else { Vec::new() }
    }

    /// Saves a violation as it was seen.
    pub fn record(&mut self, case: &Case, violation: &Violation) -> SavedFinding {
        self.record_against(case, violation, None)
    }

    /// With what `--against` has said of it so far.
    pub fn record_against(
        &mut self,
        case: &Case,
        violation: &Violation,
        against: Option<Against>,
    ) -> SavedFinding {
        let histories = self.histories(case, violation);
        let inherited = against.as_ref().is_some_and(|against| against.seen > 0);
        let waiting = histories.first().map(|own| own.waiting_at(violation.time)).unwrap_or_default();
        let mut finding = Finding { histories, waiting, inherited, against, ..case.finding(violation) };
        self.setup.known.mark(&mut finding);
        self.keep(finding)
    }

    /// Saves a new violation at the least cost in time and space: it is not played again, and has no history.
    pub fn record_raw(
        &mut self,
        case: &Case,
        violation: &Violation,
        reruns: Option<Reruns>,
        against: Option<Against>,
    ) -> SavedFinding {
        self.keep(Finding { histories: Vec::new(), reruns, against, ..case.finding(violation) })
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

    pub fn saved<T>(&mut self, result: io::Result<T>) -> Option<T> {
        result.map_err(|error| self.problems.push(format!("a finding could not be saved: {error}"))).ok()
    }

    pub fn save(&mut self, SavedFinding { finding, slot }: &mut SavedFinding) {
        if let Some((out, slot)) = self.setup.out.zip(slot.as_ref()) {
            self.saved(out.save_finding(slot, finding));
        }
    }
}
