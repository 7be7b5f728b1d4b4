//! A comparison of two targets as text.

use schedcheck_models::Capabilities;
use similar::{Algorithm, ChangeTag, utils::diff_slices};

use super::{MOST_STEPS, Page, Style, counted, details, few, headline};
use crate::{Change, DiffReport, Difference, Note, Status, Verdict};

impl From<Change> for Style {
    fn from(change: Change) -> Style {
        match change {
            Change::Broke => Style::Red,
            Change::Healed => Style::Green,
            Change::Differs | Change::Undecided | Change::Inconclusive => Style::Yellow,
            Change::Same | Change::Unsupported => Style::Faint,
        }
    }
}

fn difference(page: &mut Page, difference: &Difference) {
    page.line(Change::Differs, "DIFFERS ", &difference.kind);
    page.field("time", &difference.time.to_string());
    page.field("schedule", "- is --against, + is --target");
    for (tag, lines) in diff_slices(Algorithm::Myers, &difference.against_lines, &difference.target_lines) {
        let style = match tag {
            ChangeTag::Equal => Style::Faint,
            ChangeTag::Delete => Style::Red,
            ChangeTag::Insert => Style::Green,
        };
        lines.iter().for_each(|line| page.line(style, &format!("{:13}{tag} ", ""), line));
    }
    let mut seen = match &difference.source {
        Some(source) => format!("in {source}"),
        None => format!("in {}, shown for case {}", counted(difference.occurrences, "case"), difference.case),
    };
    if let Some(length) = difference.shrunk_from {
        seen += &format!("; shrunk from {} to {}", counted(length, "step"), difference.steps);
        page.fields("cluster", &difference.cluster_lines);
        let steps = difference.step_lines.iter().zip(1..).map(|(step, n)| format!("{n:>2}. {step}"));
        let more =
            (difference.steps > MOST_STEPS).then(|| format!("({} more)", difference.steps - MOST_STEPS));
        page.fields("steps", steps.take(MOST_STEPS).chain(more));
    }
    if let Some(reruns) = difference.reruns {
        seen += &format!("; came back in {} of {}", reruns.seen, counted(reruns.runs, "rerun"));
    }
    page.field("seen", &seen);
    page.fields("replay", &difference.replay);
    page.plain("");
}

fn notes(page: &mut Page, label: &str, notes: &[Note]) {
    for Note { invariant, symptom, why, occurrences } in notes {
        let why = if why.is_empty() { String::new() } else { format!("; {why}") };
        page.line(
            Style::Yellow,
            label,
            &format!("{invariant}: {symptom} ({}{why})", counted(*occurrences, "case")),
        );
    }
}

fn summary(page: &mut Page, diff: &DiffReport) {
    let report = &diff.report;
    let mut parts: Vec<String> =
        diff.counts.iter().map(|(change, count)| format!("{change} {count}")).collect();
    if !diff.counts.keys().any(|change| change.is_compared()) {
        parts.insert(0, "nothing was compared".into());
    }
    let (style, word) = match report.verdict {
        Verdict::Pass => (Style::Green, "PASS"),
        Verdict::Fail => (Style::Red, "FAIL"),
        Verdict::Inconclusive => (Style::Yellow, "INCONCLUSIVE"),
    };
    let name = |target: &Capabilities| format!("{} {}", target.name, target.version).trim().to_string();
    let new = report.findings.iter().filter(|finding| finding.status() == Status::Failed).count();
    let played =
        counted(diff.counts.values().sum::<u64>(), if report.seed.is_some() { "case" } else { "scenario" });
    let seed = report.seed.map(|seed| format!(", seed {seed}")).unwrap_or_default();
    let (target, against, new) = (name(&report.target), name(&diff.against), counted(new, "new finding"));
    let rest = format!(
        " {target} against {against}: {new}; {} ({played}{seed}, {:.1} s)",
        parts.join(", "),
        report.seconds
    );
    page.line(style, word, &rest);
}

/// What broke comes last, where it stays on the screen.
pub fn render(diff: &DiffReport, colour: bool) -> String {
    let (page, report) = (&mut Page { text: String::new(), colour }, &diff.report);
    for compared in &diff.comparisons {
        let why = compared.why.as_ref().map(|why| format!(" ({why})")).unwrap_or_default();
        page.line(compared.change, &format!("{:<14}", compared.change), &format!("{}{why}", compared.source));
    }
    if !diff.comparisons.is_empty() {
        page.plain("");
    }
    diff.differences.iter().for_each(|found| difference(page, found));
    for finding in &diff.healed {
        page.line(Change::Healed, "HEALED ", &headline(&finding.violation));
        details(page, finding);
    }
    for finding in [true, false]
        .into_iter()
        .flat_map(|known| report.findings.iter().filter(move |found| found.known == known))
    {
        let label = match finding.status() {
            Status::Known => "BROKE, KNOWN ",
            Status::Unconfirmed => "UNCONFIRMED ",
            _ => "BROKE ",
        };
        page.line(finding.status(), label, &headline(&finding.violation));
        details(page, finding);
    }
    notes(page, "on both: ", &diff.on_both);
    notes(page, "undecided: ", &diff.undecided);
    for avoid in report
        .target
        .avoid
        .iter()
        .chain(diff.against.avoid.iter().filter(|avoid| !report.target.avoid.contains(avoid)))
    {
        let text = format!("`{}` while a job is {}: {}", avoid.verb, avoid.while_job, avoid.why);
        page.line(Style::Yellow, "avoided on both: ", &text);
    }
    for why in few(report.unsupported_reasons.iter().cloned()) {
        page.line(Status::Unsupported, "unsupported: ", &why);
    }
    for problem in few(report.problems.iter().cloned()) {
        for (index, line) in problem.lines().take(MOST_STEPS).enumerate() {
            page.line(Style::Yellow, if index == 0 { "problem: " } else { "       | " }, line);
        }
    }
    summary(page, diff);
    std::mem::take(&mut page.text)
}
