//! What the generated cases, and the settings that no stage has played, mean for the decision.

use std::collections::BTreeSet;

use schedcheck_models::{Filtered, SiteNote, Treatment};
use schedcheck_reports::{Answer, Change, Decision, DiffReport, Finding, Status, Verdict, counted, quoted};
use schedcheck_slurm::site::{bears_on_jobs, is_policy, stand_in};

use super::Upgrade;
use crate::drive::diff::LEAST_COMPARED;

const NEVER_CHECKED: [&str; 5] = [
    "Prologs, epilogs, health checks, SPANK plugins and every other program of the site: stubs took their place.",
    "Authentication, cgroups, MPI, hardware and the network, beyond whether each build has their plugins.",
    "The daemon of any node but the first with the site's files, and any release of `--via` with them.",
    "acct_gather.conf, burst_buffer.conf, job_container.conf, mpi.conf and the files of other plugins.",
    "slurmdbd.conf, and how long the site's own database takes to convert.",
];

fn lacks_script(upgrade: &Upgrade) -> bool {
    !upgrade.has_script
        && upgrade.written.get("JobSubmitPlugins").is_some_and(|own| own.value.contains("lua"))
}

/// Whether the jobs that were played under the site's own policy have met a setting that generated cases lack.
fn is_compared(setting: &str, upgrade: &Upgrade) -> bool {
    let setting = setting.trim_start_matches("some of ");
    let (of_partition, rest) =
        setting.strip_prefix("partition ").map_or((false, setting), |rest| (true, rest));
    match rest.split([' ', '=']).next().unwrap_or_default() {
        "JobSubmitPlugins" => !lacks_script(upgrade),
        key if key.starts_with("CR_") => true,
        key if of_partition => stand_in(key).is_none(),
        // An option of SchedulerParameters.
        key => is_policy(key) || (key == rest && key.contains('_') && key.starts_with(char::is_lowercase)),
    }
}

fn left_out(notes: &mut Vec<SiteNote>, upgrade: &Upgrade, was_played: bool, decision: &mut Decision) {
    let (mut compared, mut lacked) = (Vec::new(), Vec::new());
    for note in notes.iter_mut().filter(|note| bears_on_jobs(note)) {
        compared.extend(note.settings.extract_if(.., |setting| was_played && is_compared(setting, upgrade)));
        // It only binds GPUs to sockets.
        let (detected, others): (Vec<_>, Vec<_>) =
            note.settings.iter().partition(|own| own.ends_with("AutoDetect"));
        decision.not_checked.extend(detected.iter().map(|own| format!("{}: it {}.", quoted(own), note.why)));
        lacked.extend(others.iter().map(quoted));
    }
    if !lacked.is_empty() {
        let what = format!("Settings that can change a schedule were left out: {}.", lacked.join(", "));
        let change = match lacks_script(upgrade) {
            true => "Give `--job-submit` the site's job_submit.lua.",
            false => {
                "Read the release notes on what was left out. The notes of report.html say why each was."
            }
        };
        decision.because(Answer::CannotTell, what, Vec::new(), Some(change.into()));
    }
    notes.retain(|note| !note.settings.is_empty());
    let why = "is compared between the releases under the site's own policy; generated cases lack it".into();
    notes.extend((!compared.is_empty()).then_some(SiteNote {
        treatment: Treatment::Narrowed,
        settings: compared,
        why,
    }));
    let is_enforced = upgrade
        .written
        .get("AccountingStorageEnforce")
        .is_some_and(|own| !["0", "none"].contains(&&*own.value));
    if is_enforced && !upgrade.has_accounts {
        let what = "The site enforces its accounts and QOS, and they were left out.".into();
        let change = "Give `--accounts` the output of `sacctmgr dump`, and of `sacctmgr -P show qos`.".into();
        decision.because(Answer::CannotTell, what, Vec::new(), Some(change));
    }
}

fn headline(finding: &Finding) -> String {
    let symptom = || format!("{}: {}", finding.violation.invariant, finding.violation.signature.symptom);
    quoted(finding.fault.clone().unwrap_or_else(symptom))
}

fn findings(compared: &DiffReport, decision: &mut Decision) {
    let (mut accepted, mut said) = (Vec::new(), BTreeSet::new());
    for finding in &compared.report.findings {
        let (allows, standing) = match finding.status() {
            Status::Failed => (Answer::NoGo, ""),
            Status::Unconfirmed => (Answer::CannotTell, ", and did not come back"),
            _ => {
                accepted.push(finding);
                continue;
            }
        };
        // The page has the other findings that seem to be the same fault.
        let is_news = [finding.group.to_string(), headline(finding)].map(|key| said.insert((allows, key)));
        if is_news.contains(&false) {
            continue;
        }
        let what = format!(
            "A fault of severity {} shows only on the new release{standing}: {}.",
            finding.severity(),
            headline(finding)
        );
        let lines = [
            format!("expected: {}", finding.violation.expected),
            format!("observed: {}", finding.violation.observed.lines().next().unwrap_or_default()),
        ];
        let change =
            "Report each new fault, or accept it: `--known auto` accepts those of the catalogue.".into();
        let evidence = lines.into_iter().chain(finding.replay.clone()).collect();
        decision.because(allows, what, evidence, (allows == Answer::NoGo).then_some(change));
    }
    for (what, findings) in [
        ("Accepted faults show only on the new release", accepted),
        ("The new release heals", Vec::from_iter(&compared.healed)),
    ] {
        let names = Vec::from_iter(BTreeSet::from_iter(findings.into_iter().map(headline)));
        if !names.is_empty() {
            decision.because(Answer::Go, format!("{what}: {}.", names.join(", ")), Vec::new(), None);
        }
    }
}

pub fn weigh(compared: &mut DiffReport, upgrade: &Upgrade, was_played: bool, decision: &mut Decision) {
    findings(compared, decision);
    let cases: u64 =
        compared.counts.iter().filter(|(change, _)| change.is_compared()).map(|(_, count)| count).sum();
    let differs = compared.counts.get(&Change::Differs).copied().unwrap_or(0);
    let (kept, all) = (upgrade.site.report.kept_nodes, upgrade.site.report.nodes);
    decision.checked.push(format!(
        "The judge compared {} on {kept} of the site's {all} nodes; {differs} differed without a fault.",
        counted(cases, "generated case")
    ));
    let report = &mut compared.report;
    if report.verdict == Verdict::Inconclusive || !report.problems.is_empty() {
        let undecided = compared
            .undecided
            .iter()
            .map(|note| format!("{}: {}; {}", note.invariant, note.symptom, note.why));
        let evidence = report.problems.iter().cloned().chain(undecided).take(8).collect();
        let change = match report.problems.iter().any(|problem| problem.contains(Filtered::FAILURE)) {
            true => Some("Mend the script where the message says.".into()),
            false => (cases < LEAST_COMPARED).then(|| "Give the check more `--time`.".into()),
        };
        decision.because(Answer::CannotTell, "The generated cases say too little.".into(), evidence, change);
    }
    report.site.iter_mut().for_each(|site| left_out(&mut site.notes, upgrade, was_played, decision));
    if upgrade.site.own_jobs.is_empty() {
        decision
            .not_checked
            .push("The site's own jobs: `--jobs-from` takes them from the output of sacct.".into());
    }
    decision.not_checked.push(format!("The pace of the scheduler, and its speed on all {all} nodes."));
    decision.not_checked.extend(NEVER_CHECKED.map(String::from));
}
