//! Adds up cases, and makes the report.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Instant;

use schedcheck_judge::{Count, INVARIANTS, Rule, Tally};
use schedcheck_models::{Capabilities, Severity, TargetError};
use schedcheck_reports::{ExcuseCount, Finding, InvariantResult, Report, Status, Verdict, triage};

use super::demands::{Demands, shortfalls};
use crate::interrupt;
use crate::runner::{Outcome, Submissions};

#[derive(Default)]
pub(super) struct Totals {
    cases: u64,
    steps: u64,
    refused: u64,
    tally: Tally,
    /// The invariants that were violated as a consequence.
    followed: BTreeSet<String>,
    submissions: Submissions,
    script_reached: BTreeSet<String>,
    /// Its error stops the other checks too.
    has_broken_check: bool,
    pub demands: Demands,
    pub problems: Vec<String>,
}

pub(super) fn excuses_of(invariants: &[InvariantResult]) -> Vec<ExcuseCount> {
    ExcuseCount::sum(invariants.iter().flat_map(|result| result.excuses.iter().cloned()))
}

/// The status that its findings give an invariant, if it has any.
pub(super) fn status_from(findings: &[Finding], id: &str) -> Option<Status> {
    findings.iter().filter(|finding| finding.violation.invariant == id).map(Finding::status).min()
}

impl Totals {
    pub fn add(&mut self, outcome: &Outcome) {
        self.cases += u64::from(outcome.error.is_none() || outcome.steps > 0);
        self.steps += outcome.steps;
        self.refused += outcome.answers.refused;
        let later = outcome.violations.iter().filter(|violation| violation.consequence);
        self.followed.extend(later.map(|violation| violation.invariant.clone()));
        self.tally.merge(&outcome.tally);
        self.has_broken_check |= outcome.has_broken_check;
        self.submissions.merge(outcome.submissions);
        self.script_reached.extend(outcome.script_reached.iter().cloned());
    }

    /// Generated cases expect nothing, so a scheduler that runs no job would pass them all. So would a check of
    /// your own that none of them meets.
    pub fn require_a_start(&mut self) {
        let idle =
            self.tally.custom.iter().filter(|(_, count)| count.applied == 0 && self.problems.is_empty());
        let idle = Vec::from_iter(idle.map(|(rule, _)| &*rule.id)).join(", ");
        if !idle.is_empty() {
            self.problem(format!("{idle} never applied: no case reached an `expect`"));
        }
        if let Submissions { sent: sent @ 1.., accepted, any_started: false } = self.submissions {
            self.problem(format!(
                "no job ever started: the target accepted {accepted} of {sent} submissions"
            ));
        }
    }

    pub fn problem(&mut self, problem: impl ToString) {
        let problem = problem.to_string();
        if !self.problems.contains(&problem) {
            self.problems.push(problem);
        }
    }

    pub fn report(
        mut self,
        (target, error): (Capabilities, Option<TargetError>),
        mut findings: Vec<Finding>,
        fail_on: Option<Severity>,
        began: Instant,
    ) -> Report {
        triage(&mut findings, fail_on);
        let has_started = error.is_none();
        let interrupted = interrupt::is_requested();
        error.into_iter().filter(|_| !interrupted).for_each(|error| self.problem(error));
        if interrupted {
            self.problem("a signal interrupted the run; the cases that were open then are left out");
        }
        let result = |invariant: &schedcheck_judge::Invariant| {
            let count = self.tally.iter().find(|(counted, _)| counted.id == invariant.id);
            let Count { applied, excused, violated } = count.map(|(_, count)| count).unwrap_or_default();
            let excuses = self.tally.excuses().filter(|(excused, ..)| excused.id == invariant.id);
            let excuses = excuses.map(|(_, excuse, count)| ExcuseCount { name: excuse.name().into(), count });
            let is_declared = invariant.needs.iter().all(|feature| target.features.contains(feature))
                && (!invariant.is_of_tool() || target.buffer_tool.is_some());
            let status = status_from(&findings, invariant.id).unwrap_or(match applied {
                _ if self.followed.contains(invariant.id) => Status::Consequence,
                0 if has_started && !is_declared => Status::Unsupported,
                0 => Status::NotExercised,
                _ => Status::Passed,
            });
            InvariantResult {
                id: invariant.id.into(),
                status,
                applied,
                excused,
                violated,
                excuses: ExcuseCount::sum(excuses),
                holds: None,
            }
        };
        let of_check = |(rule, count): &(Arc<Rule>, Count)| InvariantResult {
            id: rule.id.clone(),
            status: status_from(&findings, &rule.id).unwrap_or(match count.applied {
                _ if self.has_broken_check => Status::Inconclusive,
                0 => Status::NotExercised,
                _ => Status::Passed,
            }),
            applied: count.applied,
            excused: 0,
            violated: count.violated,
            excuses: Vec::new(),
            holds: Some(rule.holds.clone()),
        };
        let invariants: Vec<InvariantResult> =
            INVARIANTS.iter().map(result).chain(self.tally.custom.iter().map(of_check)).collect();
        let demands = self.demands.into_results();
        self.problems.extend(shortfalls(&demands, &findings).into_iter().filter(|_| !interrupted));
        let mut report = Report {
            schema: Report::SCHEMA,
            verdict: Verdict::Inconclusive,
            fail_on,
            date: Some(crate::out::date_now()),
            target: Capabilities { options: Default::default(), ..target },
            seed: None,
            site: None,
            postmortem: None,
            campaign: None,
            interrupted,
            cases: self.cases,
            steps: self.steps,
            refused: self.refused,
            unsupported_cases: 0,
            unsupported_reasons: Vec::new(),
            seconds: began.elapsed().as_secs_f64(),
            excuses: excuses_of(&invariants),
            invariants,
            demands,
            findings,
            unsaved: 0,
            earlier: Vec::new(),
            slow_cases: Vec::new(),
            known_entries: Vec::new(),
            scenarios: Vec::new(),
            workload: None,
            coverage: None,
            script_reached: self.script_reached,
            problems: self.problems,
        };
        report.verdict = report.judge();
        report
    }
}
