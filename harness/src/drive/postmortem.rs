//! Judges a cluster's records, names and saves what it finds, and tries each scenario on a target if there is one.

use std::collections::BTreeMap;
use std::time::Instant;

use schedcheck_judge::{Gap, Invariant};
use schedcheck_models::{Scenario, Subject, Target, Violation};
use schedcheck_reports::{Finding, Postmortem, Recorded, Report, Status, Unjudged, name_of};

use super::examine::{Case, is_alike};
use super::setup::Setup;
use super::totals::{Totals, excuses_of};
use crate::postmortem::{Focus, Hearing, Naming, Night, Progress, Seen, dated, hear, lanes, scenario_of};
use crate::runner::{self, Outcome};
use crate::scenario::{cluster_lines, step_line};

/// Of the later violations that are like a finding.
const MOST_LISTED: usize = 5;

fn about(violation: &Violation) -> Vec<String> {
    let mut all = Vec::from_iter(violation.subjects.iter().map(|subject| dated(&subject.to_string())));
    all.dedup();
    all
}

fn line(Seen { violation, evidence, .. }: &Seen) -> String {
    let what = evidence
        .clone()
        .unwrap_or_else(|| dated(&format!("{}, but {}", violation.expected, violation.observed)));
    format!("{}: {} at {}: {what}", violation.invariant, violation.signature.symptom, violation.time.date())
}

/// Whether the scenario shows the violation, and that in words.
fn trial(
    setup: &Setup,
    target: &mut dyn Target,
    scenario: &Scenario,
    wanted: &Violation,
) -> (Option<bool>, String) {
    let declared = match target.describe() {
        Ok(declared) => declared,
        Err(error) => return (None, format!("not tried: {error}")),
    };
    let name = name_of(&declared);
    if let Some(lacked) = scenario.features().difference(&declared.features).next() {
        return (None, format!("not tried, as {name} does not declare {lacked}"));
    }
    let outcome = runner::play(target, setup.rules(&declared), scenario, &mut |seen| is_alike(seen, wanted));
    let mut shown = outcome.violations.iter().filter(|seen| !seen.consequence);
    match (shown.any(|seen| is_alike(seen, wanted)), outcome.error) {
        (true, _) => (Some(true), format!("the scenario reproduced it on {name}")),
        (false, None) => (Some(false), format!("the scenario did not reproduce it on {name}")),
        (false, Some(error)) => (None, format!("not tried: {error}")),
    }
}

/// `alike` are the violations of one symptom and one fault, in the order in which they showed.
fn finding(
    setup: &Setup,
    night: &Night,
    (naming, alike): (Naming, Vec<&Seen>),
    number: u64,
    is_tried: bool,
) -> Finding {
    let (seen, focus) = (alike[0], Focus::of(night, alike[0]));
    let (scenario, origin) = scenario_of(night, &focus, seen.violation.invariant.starts_with("accounting."));
    let (expected, observed) = (dated(&seen.violation.expected), dated(&seen.violation.observed));
    let violation = Violation { time: focus.time - origin, expected, observed, ..seen.violation.clone() };
    let case = Case { number, seconds: 0.0, source: None, scenario: &scenario, outcome: &Outcome::default() };
    let mut finding = case.finding(&Violation { step: scenario.steps.len().checked_sub(1), ..violation });
    (finding.steps, finding.cluster_lines) = (scenario.steps.len(), cluster_lines(&scenario.cluster));
    finding.step_lines = scenario.steps.iter().map(step_line).collect();
    let (reproduced, trial) = match is_tried {
        true => trial(setup, &mut *(setup.new_target)(), &scenario, &seen.violation),
        false => (None, "the scenario was not tried; give --target, or run it".into()),
    };
    let is_job = |subject: &&Subject| {
        matches!(subject, Subject::Job(_) | Subject::Books(schedcheck_models::BookEntry::Records { .. }))
    };
    let again = alike[1..].iter().take(MOST_LISTED);
    finding.recorded = Some(Box::new(Recorded {
        date: focus.time.date(),
        about: about(&seen.violation),
        evidence: seen.evidence.clone(),
        again: again
            .map(|own| {
                [Focus::time_of(night, own).date()]
                    .into_iter()
                    .chain(about(&own.violation).into_iter().take(3))
                    .collect::<Vec<_>>()
                    .join(", ")
            })
            .collect(),
        naming: naming.sentence(),
        healed_in: naming.healed_in(),
        candidates: naming.others.iter().map(|fault| fault.name.clone()).collect(),
        reproduced,
        trial,
        time: focus.time.0,
        timeline: lanes(night, &focus, seen.violation.subjects.iter().filter(is_job).count()),
    }));
    (finding.played, finding.occurrences) =
        (scenario, night.times_logged(&seen.violation).max(alike.len() as u64));
    (finding.fault, finding.fault_title) =
        naming.fault.map(|fault| (fault.name.clone(), fault.title.clone())).unzip();
    finding
}

/// A gap hides no consequence: the records may hold days between a violation and the next on its subject.
fn kinds<'a>(night: &Night, findings: &'a [Seen]) -> Vec<(Naming, Vec<&'a Seen>)> {
    let mut kinds: Vec<(Naming, Vec<&Seen>)> = Vec::new();
    let mut named = BTreeMap::new();
    for seen in findings {
        let own = &seen.violation;
        let place = *named.entry((&own.invariant, &own.signature)).or_insert_with(|| {
            let naming = Naming::of(night, own);
            let name = |naming: &Naming| naming.fault.map(|fault| &fault.name);
            let same = kinds.iter().position(|(other, alike)| {
                is_alike(&alike[0].violation, own) && name(other) == name(&naming)
            });
            same.unwrap_or_else(|| {
                kinds.push((naming, vec![seen]));
                kinds.len() - 1
            })
        });
        let alike = &mut kinds[place].1;
        alike.extend((!std::ptr::eq(alike[0], seen)).then_some(seen));
    }
    kinds
}

fn doubts(hearing: &Hearing) -> Vec<Unjudged> {
    let mut kinds: BTreeMap<(Gap, &str), Vec<&Seen>> = BTreeMap::new();
    for (gap, seen) in &hearing.doubts {
        kinds.entry((*gap, &seen.violation.invariant)).or_default().push(seen);
    }
    let doubt = |((gap, _), mut alike): ((Gap, &str), Vec<&Seen>)| {
        let what = line(alike[0]);
        alike.sort_by_key(|seen| seen.violation.subjects.first());
        alike.dedup_by_key(|seen| seen.violation.subjects.first());
        let option = match gap {
            Gap::NoSnapshots => "--queue",
            Gap::NoSite => "--site",
            Gap::NoJobs => "--jobs",
            _ => "--log",
        };
        Unjudged { what, settled_by: option.into(), doubts: alike.len() as u64 }
    };
    kinds.into_iter().map(doubt).collect()
}

fn unsettled(hearing: &Hearing) -> impl Iterator<Item = Unjudged> {
    hearing.unsettled.iter().map(|((gap, _), (seen, count))| {
        let cause = match gap {
            Gap::Change => "the job or the cluster was changed before it ran",
            _ => "an array, a license, a reservation or a QOS that preempts may explain it",
        };
        let more = if *count > 1 { format!(", and {} like it", count - 1) } else { String::new() };
        Unjudged { what: format!("{}; {cause}{more}", line(seen)), settled_by: String::new(), doubts: 0 }
    })
}

/// It asks for a target only if the scenarios are to be tried.
pub fn postmortem(
    setup: &Setup,
    night: &Night,
    is_tried: bool,
    progress: Progress,
    began: Instant,
) -> Report {
    let hearing = hear(night, &setup.checks, progress);
    let (mut totals, mut declared) = (Totals::default(), night.declared());
    let known = setup.known.clone().for_target(&declared);
    let mut findings = Vec::new();
    for (kind, number) in kinds(night, &hearing.findings).into_iter().zip(0..) {
        let mut finding = finding(setup, night, kind, number, is_tried);
        known.mark(&mut finding);
        let saved = setup.out.map(|out| out.save_finding(&out.claim("findings")?, &mut finding));
        saved
            .into_iter()
            .filter_map(Result::err)
            .for_each(|error| totals.problem(format!("a finding could not be saved: {error}")));
        findings.push(finding);
    }
    totals.add(&Outcome { tally: hearing.tally.clone(), steps: hearing.moments, ..Outcome::default() });
    hearing.failure.iter().for_each(|failure| totals.problem(failure));
    let mut unjudged = doubts(&hearing);
    if !unjudged.is_empty() {
        totals.problem("a rule was broken, unless a file that is missing explains it");
    }
    unjudged.extend(unsettled(&hearing));
    let ([jobs, events, snapshots, log_lines], lacks) = (night.extent(), night.lacks());
    unjudged.extend(lacks.iter().map(|lack| Unjudged {
        what: lack.what.clone(),
        settled_by: lack.option.into(),
        doubts: 0,
    }));
    declared.quirks.retain(|quirk| hearing.tally.excuses().any(|(_, used, _)| used.name() == quirk));
    let mut report = totals.report((declared, None), findings, setup.fail_on, began);
    report.invariants.retain(|own| Invariant::named(&own.id).is_none_or(Invariant::is_judged_from_records));
    let is_void = |id: &str| lacks.iter().any(|lack| lack.voids.contains(&id));
    for result in report.invariants.iter_mut().filter(|own| own.status == Status::Passed && is_void(&own.id))
    {
        (result.status, result.applied) = (Status::NotExercised, 0);
    }
    report.excuses = excuses_of(&report.invariants);
    let (from, to) = (night.period.start.date(), night.period.end.date());
    report.postmortem = Some(Postmortem { from, to, jobs, events, snapshots, log_lines, unjudged });
    report.verdict = report.judge();
    report
}
