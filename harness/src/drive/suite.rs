//! `run` and `shrink`: play written scenarios to their ends.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use schedcheck_models::{Action, Seconds, Step, TargetError, Violation};
use schedcheck_reports::{Finding, Passage, Report, ScenarioResult, Status, UndoneStep, triage};

use super::demands::{Origin, Play};
use super::examine::{Case, Examiner, is_alike, is_cut_short};
use super::gate::{Baseline, NewTarget};
use super::setup::{Event, Setup};
use super::totals::Totals;
use super::upkeep::Upkeep;
use crate::interrupt;
use crate::runner::{self, Outcome, Undone};
use crate::scenario::{Written, step_line};

/// A longer run keeps no history of what passes. Its page would be too large to open.
const MOST_WITH_PASSAGES: usize = 50;

/// One scenario's part of the report.
struct ScenarioPart {
    result: ScenarioResult,
    findings: Vec<Finding>,
    /// Absent if the target lacks a feature.
    outcome: Option<Outcome>,
    problems: Vec<String>,
    upkeep: Upkeep,
}

fn result_of(written: &Written, status: Status, why: Option<String>) -> ScenarioResult {
    let (name, source) = (written.scenario.name.clone(), written.source.clone());
    ScenarioResult { name, source, status, why, skipped: Vec::new(), refused: Vec::new(), passage: None }
}

/// With the steps that were skipped or refused.
pub(super) fn result_with_steps(
    written: &Written,
    outcome: &Outcome,
    status: Status,
    why: Option<String>,
) -> ScenarioResult {
    let listed = |undone: &Undone| UndoneStep {
        step: undone.step,
        text: written.scenario.steps.get(undone.step).map(step_line).unwrap_or_default(),
        why: undone.why.clone(),
    };
    let [skipped, refused] =
        [&outcome.skipped, &outcome.refused].map(|steps| steps.iter().map(listed).collect());
    ScenarioResult { skipped, refused, ..result_of(written, status, why) }
}

/// Whether an `expect` asks about the answer to this step, or about each job that it submits.
fn is_covered(steps: &[Step], index: usize) -> bool {
    let Some((step, later)) = steps.get(index..).and_then(<[Step]>::split_first) else { return true };
    let mut next = later.iter().take_while(|step| step.actions().is_empty());
    let is_named = |action: &Action| {
        let Action::Submit(request) = action else { return true };
        let names = request.job_names();
        later.iter().any(
            |step| matches!(step, Step::Expect(expect) if expect.job.is_some_and(|job| names.contains(&job))),
        )
    };
    next.any(|step| matches!(step, Step::Expect(expect) if expect.accepted.is_some()))
        || step.actions().iter().all(is_named)
}

/// Whether the target took no job, in a scenario that is not about that.
pub(super) fn was_turned_away(steps: &[Step], outcome: &Outcome) -> bool {
    outcome.submissions.accepted == 0
        && outcome.refused.iter().any(|refused| !is_covered(steps, refused.step))
}

fn keep_passage(setup: &Setup, ScenarioPart { result, findings, outcome, problems, .. }: &mut ScenarioPart) {
    let Some(Outcome { history: Some(history), logs, .. }) = outcome else { return };
    if findings.is_empty() && !history.exchanges.is_empty() {
        let (history, waiting) = (history.clone(), history.waiting_at(Seconds::UNLIMITED));
        let passage = result.passage.insert(Passage { folder: None, waiting, history, logs: logs.clone() });
        let unsaved = setup.out.and_then(|out| out.save_passage(&result.name, passage).err());
        problems.extend(unsaved.map(|error| format!("a history could not be saved: {error}")));
    }
}

/// Returns nothing if the run was interrupted meanwhile.
fn play(
    examiner: &mut Examiner,
    mut baseline: Option<&mut Baseline>,
    (written, to_shrink): (&Written, Option<&Violation>),
    number: usize,
    began: Instant,
) -> Option<ScenarioPart> {
    let mut upkeep = Upkeep::default();
    let Written { source, scenario } = written;
    let needed = scenario.features();
    let lacking: Vec<&str> =
        needed.difference(&examiner.capabilities.features).map(|lacked| lacked.word()).collect();
    if !lacking.is_empty() {
        let why = format!("the target does not declare {}", lacking.join(", "));
        let result = result_of(written, Status::Unsupported, Some(why));
        return Some(ScenarioPart {
            result,
            findings: Vec::new(),
            outcome: None,
            problems: Vec::new(),
            upkeep,
        });
    }
    let rules = examiner.setup.rules(examiner.capabilities);
    let mut outcome = runner::record(examiner.target, rules, scenario, &mut |_| false);
    examiner.setup.known.mark_consequences(&mut outcome.violations);
    examiner.setup.uncover(&mut outcome.violations);
    let has_new = outcome.violations.iter().any(|violation| examiner.setup.known.is_new(violation));
    if is_cut_short(&outcome) || (has_new && interrupt::taints(Instant::now())) {
        return None;
    }
    let seconds = began.elapsed().as_secs_f64();
    let case = Case { number: number as u64, seconds, source: Some(source), scenario, outcome: &outcome };
    let mut findings = Vec::new();
    for violation in case.distinct(&examiner.setup.known) {
        let mut record = examiner.record(&case, violation);
        if !record.finding.known && to_shrink.is_some_and(|wanted| is_alike(wanted, violation)) {
            match &mut baseline {
                Some(baseline) => baseline.examine(examiner, &mut record, None),
                None => examiner.shrink(&mut record, None),
            }
        } else if let Some(baseline) = baseline.as_mut().filter(|_| !record.finding.known) {
            baseline.compare(examiner, &mut record.finding);
            examiner.save(&mut record);
        } else if !record.finding.known {
            examiner.confirm(&mut record);
        }
        findings.push(record.finding);
    }
    let mut problems = std::mem::take(&mut examiner.problems);
    problems.extend(written.problems());
    let is_back = findings.iter().any(|own| to_shrink.is_some_and(|wanted| is_alike(wanted, &own.violation)));
    let (status, why) = match &outcome.error {
        None if outcome.steps == 0 => (Status::NotExercised, Some("no step was played".into())),
        None if was_turned_away(&scenario.steps, &outcome) => {
            (Status::NotExercised, Some("every submission was refused".into()))
        }
        None if to_shrink.is_some() && !is_back => {
            problems.push(format!(
                "{source}: the finding did not come back; give the `--target` that it was found on"
            ));
            (Status::Inconclusive, Some("the finding did not come back".into()))
        }
        None if outcome.twin_compared == Some(false) && outcome.violations.is_empty() => {
            (Status::NotExercised, Some("its twin had nothing to change or to compare".into()))
        }
        None if written.problems().next().is_some() => {
            (Status::Inconclusive, Some("an option is misspelt".into()))
        }
        None => (Status::Passed, None),
        Some(TargetError::Unsupported(why)) => (Status::Unsupported, Some(why.clone())),
        Some(TargetError::Unavailable(why)) => {
            problems.push(why.clone());
            let short = match outcome {
                Outcome { has_broken_check: true, .. } => "a check has an error",
                Outcome { lacks_check: true, .. } => "it needs --check",
                _ => "the target could not start",
            };
            (Status::Inconclusive, Some(short.into()))
        }
        Some(error) => {
            problems.push(format!("{source}: {error}"));
            (Status::Inconclusive, Some("the adapter failed".into()))
        }
    };
    upkeep.meet(&examiner.setup.known, &outcome, case.number, source);
    if status == Status::Passed {
        upkeep.try_own(examiner, scenario, &outcome, case.number, source);
    }
    triage(&mut findings, examiner.setup.fail_on);
    // What is tolerated does not make a scenario count as exercised.
    let counts = |own: &Status| *own != Status::Tolerated || status == Status::Passed;
    let status = findings.iter().map(Finding::status).filter(counts).fold(status, Status::min);
    let result = result_with_steps(written, &outcome, status, why);
    Some(ScenarioPart { result, findings, outcome: Some(outcome), problems, upkeep })
}

/// A written scenario is not shrunk, and goes on after a violation to show what follows from it.
pub fn run(setup: &Setup, scenarios: &[Written]) -> Report {
    run_and_shrink(setup, scenarios, &[], None)
}

/// Plays saved findings, each with the name of its folder, and shrinks those that come back. With
/// `against`, each stays a scenario that this target passes.
pub fn shrink_further(setup: &Setup, findings: Vec<(String, Finding)>, against: Option<NewTarget>) -> Report {
    let parts = |(source, own): (String, Finding)| (Written { source, scenario: own.played }, own.violation);
    let (scenarios, violations): (Vec<_>, Vec<_>) = findings.into_iter().map(parts).unzip();
    run_and_shrink(&setup.on_own_cluster(true), &scenarios, &violations, against)
}

fn run_and_shrink(
    setup: &Setup,
    scenarios: &[Written],
    to_shrink: &[Violation],
    against: Option<NewTarget>,
) -> Report {
    let began = Instant::now();
    let (next, has_stopped) = (AtomicUsize::new(0), AtomicBool::new(false));
    let all: Mutex<Vec<Option<ScenarioPart>>> = Mutex::new(scenarios.iter().map(|_| None).collect());
    let target = setup.on_pairs(scenarios.len() as u64, against, |target, capabilities, mut baseline| {
        let mut examiner = Examiner { setup, target, capabilities, problems: Vec::new() };
        while !has_stopped.load(Relaxed) && !interrupt::is_requested() {
            let number = next.fetch_add(1, Relaxed);
            let Some(written) = scenarios.get(number) else { break };
            let Some(mut played) =
                play(&mut examiner, baseline.as_deref_mut(), (written, to_shrink.get(number)), number, began)
            else {
                break;
            };
            if scenarios.len() <= MOST_WITH_PASSAGES && to_shrink.is_empty() {
                keep_passage(setup, &mut played);
            }
            played.outcome.iter_mut().for_each(|outcome| outcome.logs = Default::default());
            let is_broken = played.outcome.as_ref().is_some_and(|outcome| outcome.has_broken_check);
            has_stopped
                .fetch_or(is_broken || (setup.fail_fast && played.result.status == Status::Failed), Relaxed);
            all.lock().unwrap_or_else(PoisonError::into_inner)[number] = Some(played);
            (setup.watch)(Event::CaseEnded);
        }
    });
    let (mut totals, mut findings, mut results) = (Totals::default(), Vec::new(), Vec::new());
    let mut upkeep = Upkeep::default();
    let all = all.into_inner().unwrap_or_else(PoisonError::into_inner);
    for (played, written) in all.into_iter().zip(scenarios) {
        let Some(played) = played else { continue };
        if let Some(outcome) = &played.outcome {
            totals.add(outcome);
            let cluster = &written.scenario.cluster;
            totals.demands.weigh(&Play { cluster, declared: &target.0, outcome, origin: Origin::Written });
        }
        played.problems.iter().for_each(|problem| totals.problem(problem));
        findings.extend(played.findings);
        results.push(played.result);
        upkeep.merge(played.upkeep);
    }
    let known_entries = upkeep.results(&setup.known);
    let unsupported_cases =
        results.iter().filter(|result| result.status == Status::Unsupported).count() as u64;
    let report = totals.report(target, findings, setup.fail_on, began);
    let report = Report { scenarios: results, known_entries, unsupported_cases, ..report };
    Report { verdict: report.judge(), ..report }
}
