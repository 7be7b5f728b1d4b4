//! Judges a bundle's histories. The result depends on nothing but them and the statement.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Instant;

use schedcheck_models::{InputError, Violation, shell_word};
use schedcheck_reports::{
    Certificate, CertifiedFault, Finding, Report, Requirement, ScenarioResult, Statement, Status, Verdict,
    triage,
};

use super::Profile;
use super::baseline::Baseline;
use super::bundle::{read, sha256};
use super::flaws::{Flaws, judge};
use super::promises::too_loose;
use super::syllabus::{Exercise, Syllabus};
use crate::drive::examine::{Case, is_alike};
use crate::drive::suite::result_with_steps;
use crate::drive::totals::Totals;
use crate::scenario::to_yaml;

/// A target may decline this many generated clusters, such as those with more CPUs than it can count.
pub const MOST_DECLINED: u64 = Profile::CASES / 10;

#[derive(Default)]
struct Assessment {
    totals: Totals,
    findings: Vec<Finding>,
    scenarios: Vec<ScenarioResult>,
    shortfalls: Vec<String>,
    /// The shortfalls that the baseline has too.
    inherited: Vec<String>,
    /// Generated clusters that the target would not run, and those of them that are required.
    unsupported: u64,
    declined: u64,
}

fn add_new(all: &mut Vec<String>, more: Vec<String>) {
    for text in more {
        all.extend((!all.contains(&text)).then_some(text));
    }
}

impl Assessment {
    fn add(&mut self, exercise: &Exercise, case: &Case, flaws: Flaws) {
        let Flaws {
            violations,
            shortfalls,
            is_declined,
            inherited,
            inherited_shortfalls,
            status: (status, why),
        } = flaws;
        self.totals.add(case.outcome);
        add_new(&mut self.shortfalls, shortfalls);
        add_new(&mut self.inherited, inherited_shortfalls);
        for (all, inherited) in [(&violations, false), (&inherited, true)] {
            let firsts = all
                .iter()
                .enumerate()
                .filter(|(place, own)| !all[..*place].iter().any(|it| is_alike(it, own)));
            for (_, violation) in firsts {
                let is_it = |finding: &&mut Finding| {
                    finding.inherited == inherited && is_alike(&finding.violation, violation)
                };
                match self.findings.iter_mut().find(is_it) {
                    Some(finding) => finding.occurrences += 1,
                    None => self.findings.push(Finding { inherited, ..case.finding(violation) }),
                }
            }
        }
        self.unsupported +=
            u64::from(case.source.is_none() && status == Status::Unsupported && case.outcome.steps == 0);
        self.declined += u64::from(is_declined);
        if let Exercise::Written(written) = exercise {
            let (status, why) = match (violations.is_empty(), inherited.is_empty()) {
                (false, _) => (Status::Failed, None),
                (true, false) => (Status::Inherited, None),
                (true, true) => (status, why),
            };
            self.scenarios.push(result_with_steps(written, case.outcome, status, why));
        }
    }
}

fn shortfall_of(requirement: &Requirement) -> Option<String> {
    let Requirement { result, least } = requirement;
    match result.status {
        _ if requirement.is_met() => None,
        Status::Failed => None,
        Status::Passed | Status::Inherited => {
            Some(format!("{} applied {} times, and must {least}", result.id, result.applied))
        }
        status => Some(format!("{} is {status}", result.id)),
    }
}

fn tool_options(statement: &Statement) -> impl Iterator<Item = (&'static str, String)> {
    let tool = statement.declared.buffer_tool.iter();
    tool.flat_map(|tool| {
        [(tool.plugin.option(), tool.name.clone()), ("buffer-patience", tool.patience.to_string())]
    })
}

/// A bundle does not say where their files were.
fn check_options(statement: &Statement) -> impl Iterator<Item = (&'static str, String)> {
    let names = statement.files.keys().filter_map(|name| name.strip_prefix(Violation::CUSTOM));
    names.map(|name| ("check", format!("{name}.lua")))
}

fn reproduce(statement: &Statement) -> String {
    let Statement { profile, target, slurm, product, vendor, .. } = statement;
    let parameters = slurm.iter().map(|(key, value)| ("slurm", format!("{key}={value}")));
    let options = [("profile", profile), ("target", target), ("product", product), ("vendor", vendor)];
    let baseline = statement.baseline.iter().map(|own| ("baseline", own.target.clone()));
    let baseline = baseline.chain(tool_options(statement)).chain(check_options(statement));
    let options =
        options.into_iter().map(|(name, value)| (name, value.clone())).chain(baseline).chain(parameters);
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
    let baseline = Baseline::of(syllabus, &statement);
    for (exercise, place) in syllabus.exercises.iter().zip(0..) {
        let path = root.join(exercise.path());
        let json = read(&path)?;
        let (scenario, outcome) = judge(&path, &json, |answers| syllabus.play(exercise, answers))?;
        histories.insert(exercise.path(), sha256(&json));
        let (number, source) = match exercise {
            Exercise::Written(written) => {
                suite += &to_yaml(&scenario);
                (place, Some(written.source.as_str()))
            }
            Exercise::Generated(number) => (*number, None),
        };
        let mut flaws = Flaws::of(&syllabus.capabilities, exercise, &scenario, &outcome);
        if let Some(baseline) = &baseline {
            histories.extend(baseline.assess(exercise, (&scenario, &outcome), &mut flaws, root)?);
        }
        // A refusal may follow from a violation, which then says it all.
        if !flaws.violations.is_empty() {
            flaws.shortfalls = too_loose(&scenario, &outcome);
        }
        assessment.add(
            exercise,
            &Case { number, seconds: 0.0, source, scenario: &scenario, outcome: &outcome },
            flaws,
        );
    }
    let Assessment { totals, mut findings, scenarios, mut shortfalls, inherited, unsupported, declined } =
        assessment;
    triage(&mut findings, None);
    for (finding, number) in findings.iter_mut().zip(1..) {
        let (file, target) = (format!("findings/{number}/scenario.yaml"), shell_word(&statement.target));
        let tool = tool_options(&statement).chain(check_options(&statement));
        let tool: String = tool.map(|(name, file)| format!(" --{name}={}", shell_word(&file))).collect();
        finding.replay = Some(format!("schedcheck run --target={target}{tool} --out=../replayed {file}"));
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
    let of_checks = syllabus.checks.rules().map(|rule| (rule.id.as_str(), 1));
    let requirements: Vec<Requirement> = syllabus
        .profile
        .counts_for(&statement.declared)
        .map(|(id, least)| (id as &str, least))
        .chain(of_checks)
        .filter_map(required)
        .collect();
    let has_own_fault = report.findings.iter().any(|finding| !finding.inherited);
    match syllabus.lacking.iter().map(|feature| feature.word()).collect::<Vec<_>>().join(", ") {
        lacking if !lacking.is_empty() => shortfalls.push(format!("it does not declare {lacking}")),
        _ if has_own_fault => {}
        _ => shortfalls.extend(requirements.iter().filter_map(shortfall_of)),
    }
    let is_met = shortfalls.is_empty() && !has_own_fault;
    let verdict = if is_met { Verdict::Pass } else { Verdict::Fail };
    let numbered = || report.findings.iter().zip(1..);
    let violated = |inherited| {
        numbered().filter(move |(finding, _)| finding.inherited == inherited).map(
            |(Finding { violation, .. }, number)| {
                format!(
                    "{} is violated: {} (finding {number})",
                    violation.invariant, violation.signature.symptom
                )
            },
        )
    };
    let fault = |(finding, number): (&Finding, usize)| CertifiedFault {
        number,
        summary: finding.summary.clone(),
        severity: finding.severity(),
        inherited: finding.inherited,
    };
    let certificate = Certificate {
        verdict,
        shortfalls: violated(false).chain(shortfalls.iter().cloned()).collect(),
        inherited: violated(true).chain(inherited).collect(),
        faults: numbered().map(fault).collect(),
        cases: syllabus.exercises.len(),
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
