//! Judges a bundle's histories. The result depends on nothing but them and the statement.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Instant;

use schedcheck_models::{Hostlist, Scenario, TargetError};
use schedcheck_reports::{
    Certificate, Finding, History, Report, Requirement, ScenarioResult, Statement, Status, Verdict, triage,
};

use super::Profile;
use super::bundle::{read, sha256};
use super::promises::too_loose;
use super::record::configured;
use super::refusals::unfounded;
use super::syllabus::{Exercise, Syllabus};
use crate::drive::demands::is_optional;
use crate::drive::examine::{Case, is_alike};
use crate::drive::suite::{result_with_steps, was_turned_away};
use crate::drive::totals::Totals;
use crate::known::Known;
use crate::runner::{Outcome, Playback};
use crate::scenario::to_yaml;
use schedcheck_models::InputError;
use schedcheck_models::protocol::MAX_LINE_NAMES;
use schedcheck_models::shell_word;

/// A target may decline this many generated clusters, such as those with more CPUs than it can count.
pub const MOST_DECLINED: u64 = Profile::CASES / 10;

#[derive(Default)]
struct Assessment {
    totals: Totals,
    findings: Vec<Finding>,
    scenarios: Vec<ScenarioResult>,
    shortfalls: Vec<String>,
    /// Generated clusters that the target would not run, and those of them that are required.
    unsupported: u64,
    declined: u64,
}

/// Plays an exercise against its history's answers.
fn judge(
    syllabus: &Syllabus,
    exercise: &Exercise,
    path: &Path,
    json: &[u8],
) -> Result<(Scenario, Outcome), InputError> {
    let history: History = Hostlist::within_total(MAX_LINE_NAMES, || serde_json::from_slice(json))
        .map_err(|error| InputError::new(path, error))?;
    let (scenario, outcome) = syllabus.play(exercise, &mut Playback::new(&history));
    if outcome.history.as_deref() == Some(&history) {
        return Ok((scenario, outcome));
    }
    let cause = outcome.error.map_or("its declaration, steps or calls differ".into(), |error| match error {
        TargetError::Adapter(cause) => cause,
        other => other.to_string(),
    });
    Err(InputError::new(path, format!("this is not the whole history of that case: {cause}")))
}

impl Assessment {
    fn fall_short(&mut self, shortfall: String) {
        if !self.shortfalls.contains(&shortfall) {
            self.shortfalls.push(shortfall);
        }
    }

    fn add(&mut self, syllabus: &Syllabus, exercise: &Exercise, case: &Case) {
        let Case { scenario, outcome, .. } = case;
        self.totals.add(outcome);
        if let Some(history) = outcome.history.as_ref().filter(|history| !history.exchanges.is_empty()) {
            too_loose(&scenario.cluster, &history.promises).into_iter().for_each(|why| self.fall_short(why));
        }
        if outcome.violations.is_empty() {
            unfounded(case, &syllabus.capabilities).into_iter().for_each(|why| self.fall_short(why));
        }
        for violation in case.distinct(&Known::default()) {
            match self.findings.iter_mut().find(|finding| is_alike(&finding.violation, violation)) {
                Some(finding) => finding.occurrences += 1,
                None => self.findings.push(case.finding(violation)),
            }
        }
        let (status, why) = match &outcome.error {
            _ if !outcome.violations.is_empty() => (Status::Failed, None),
            Some(TargetError::Unsupported(why)) => (Status::Unsupported, Some(why.clone())),
            Some(error) => (Status::Inconclusive, Some(error.to_string())),
            None if case.source.is_some() && was_turned_away(&scenario.steps, outcome) => {
                (Status::NotExercised, Some("every submission was refused".into()))
            }
            None => (Status::Passed, None),
        };
        let is_declined = status == Status::Unsupported && outcome.steps == 0;
        let is_excused = is_declined && is_optional(&scenario.cluster);
        match (case.source, &why) {
            (None, _) if is_declined => {
                self.unsupported += 1;
                self.declined += u64::from(!is_excused);
            }
            (_, Some(why)) if !is_excused => {
                self.fall_short(format!("{} is {status}: {why}", exercise.name()))
            }
            _ => {}
        }
        if let Exercise::Written(written) = exercise {
            self.scenarios.push(result_with_steps(written, outcome, status, why));
        }
    }
}

fn shortfall_of(requirement: &Requirement) -> Option<String> {
    let Requirement { result, least } = requirement;
    match result.status {
        _ if requirement.is_met() => None,
        Status::Failed => None,
        Status::Passed => Some(format!("{} applied {} times, and must {least}", result.id, result.applied)),
        status => Some(format!("{} is {status}", result.id)),
    }
}

fn reproduce(statement: &Statement) -> String {
    let Statement { profile, target, slurm, product, vendor, .. } = statement;
    let parameters = slurm.iter().map(|(key, value)| ("slurm", format!("{key}={value}")));
    let options = [("profile", profile), ("target", target), ("product", product), ("vendor", vendor)];
    let options = options.into_iter().map(|(name, value)| (name, value.clone())).chain(parameters);
    let options = options.filter(|(_, value)| !value.is_empty());
    let options: String = options.map(|(name, value)| format!(" --{name}={}", shell_word(&value))).collect();
    format!("schedcheck certify{options} --out=new-bundle")
}

/// An error names a history that is missing, unreadable or not of its case.
pub(super) fn assess(
    syllabus: &Syllabus,
    statement: Statement,
    root: &Path,
) -> Result<(Certificate, Report), InputError> {
    let (mut assessment, mut histories, mut suite) = (Assessment::default(), BTreeMap::new(), String::new());
    for (exercise, place) in syllabus.exercises.iter().zip(0..) {
        let path = root.join(exercise.path());
        let json = read(&path)?;
        let (mut scenario, outcome) = judge(syllabus, exercise, &path, &json)?;
        histories.insert(exercise.path(), sha256(&json));
        let (number, source) = match exercise {
            Exercise::Written(written) => {
                suite += &to_yaml(&scenario);
                (place, Some(written.source.as_str()))
            }
            Exercise::Generated(number) => (*number, None),
        };
        scenario.cluster = configured(&scenario.cluster, &statement.slurm);
        assessment.add(
            syllabus,
            exercise,
            &Case { number, seconds: 0.0, source, scenario: &scenario, outcome: &outcome },
        );
    }
    let Assessment { totals, mut findings, scenarios, mut shortfalls, unsupported, declined } = assessment;
    triage(&mut findings, None);
    for (finding, number) in findings.iter_mut().zip(1..) {
        let (file, target) = (format!("findings/{number}/scenario.yaml"), shell_word(&statement.target));
        finding.replay = Some(format!("schedcheck run --target={target} --out=../replayed {file}"));
        finding.scenario = Some(file);
        // No known file waives it.
        finding.known_entry.clear();
    }
    if declined > MOST_DECLINED {
        shortfalls
            .push(format!("it would not run {declined} generated clusters, and may decline {MOST_DECLINED}"));
    }
    let report = totals.report((syllabus.capabilities.clone(), None), findings, None, Instant::now());
    let required = |(id, least)| {
        Some(Requirement { result: report.invariants.iter().find(|result| result.id == id)?.clone(), least })
    };
    let requirements: Vec<Requirement> = syllabus.profile.counts().filter_map(required).collect();
    match syllabus.lacking.iter().map(|feature| feature.word()).collect::<Vec<_>>().join(", ") {
        lacking if !lacking.is_empty() => shortfalls.push(format!("it does not declare {lacking}")),
        _ if !report.findings.is_empty() => {}
        _ => shortfalls.extend(requirements.iter().filter_map(shortfall_of)),
    }
    let is_met = shortfalls.is_empty() && report.findings.is_empty();
    let verdict = if is_met { Verdict::Pass } else { Verdict::Fail };
    let violated = report.findings.iter().zip(1..).map(|(Finding { violation, .. }, number)| {
        format!("{} is violated: {} (finding {number})", violation.invariant, violation.signature.symptom)
    });
    let certificate = Certificate {
        verdict,
        shortfalls: violated.chain(shortfalls.iter().cloned()).collect(),
        suite: sha256(suite.as_bytes()),
        covered: syllabus.capabilities.features.clone(),
        requirements,
        reproduce: reproduce(&statement),
        histories,
        statement,
    };
    let report = Report {
        verdict,
        seed: Some(Profile::SEED),
        unsupported_cases: unsupported,
        seconds: certificate.statement.seconds.into(),
        date: Some(certificate.statement.date.clone()),
        interrupted: false,
        scenarios,
        problems: shortfalls,
        ..report
    };
    Ok((certificate, report))
}
