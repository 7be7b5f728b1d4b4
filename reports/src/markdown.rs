//! A run as a short Markdown summary for a job's page. Text from users and targets stands only in code.

mod decision;

use std::collections::BTreeMap;

use crate::run::Summary;
use crate::triage::{Fault, Listed};
use crate::wording::{cut, date_of, few, headline};
use crate::{Difference, Run, Status, Waits, Workload, printable, terminal};

/// These keep it well below the 1 MiB that a job's page takes.
const MOST_DETAILED: usize = 10;
const MOST_LISTED: usize = 50;
const MOST_CHARS: usize = 500;

/// More backticks than the text has in a row.
pub(crate) fn fence(text: &str, least: usize) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}

pub(crate) fn code(text: &str) -> String {
    let text = printable(&cut(text, MOST_CHARS));
    let fence = fence(&text, 1);
    let pad = if fence.len() > 1 || text.is_empty() { " " } else { "" };
    format!("{fence}{pad}{text}{pad}{fence}")
}

/// For an item of a list. Several lines stay lines.
fn code_lines(text: &str) -> String {
    let lines = terminal::lines(text);
    if lines.len() < 2 {
        return code(text.trim_end());
    }
    let fence = fence(text, 3);
    let lines: String =
        lines.iter().map(|line| format!("  {}\n", printable(&cut(line, MOST_CHARS)))).collect();
    format!("\n  {fence}text\n{lines}  {fence}")
}

fn list(title: &str, items: Vec<String>) -> String {
    if items.is_empty() {
        return String::new();
    }
    let more = (items.len() > MOST_LISTED).then(|| format!("and {} more", items.len() - MOST_LISTED));
    let lines: String =
        items.into_iter().take(MOST_LISTED).chain(more).map(|item| format!("- {item}\n")).collect();
    format!("\n### {title}\n\n{lines}")
}

/// Names all but those that passed.
fn by_status<'a>(results: impl Iterator<Item = (Status, &'a str)>) -> Vec<String> {
    let mut groups: BTreeMap<Status, Vec<&str>> = BTreeMap::new();
    results.for_each(|(status, name)| groups.entry(status).or_default().push(name));
    let line = |(status, names): (Status, Vec<&str>)| match status {
        Status::Passed => format!("{} passed", names.len()),
        _ => {
            let named = few(names.iter().map(|name| code(name)));
            format!("{} {status}: {}", names.len(), named.join(", "))
        }
    };
    groups.into_iter().map(line).collect()
}

fn label(listed: Listed) -> String {
    format!("{}: {}", listed.label, code(&headline(&listed.finding.violation)))
}

/// An item of a list, with its findings below it.
fn fault(fault: &Fault) -> String {
    let findings = few(fault.0.iter().map(|&listed| format!("{}, {}", listed.name(), label(listed))));
    format!(
        "**{}** {}\n  - {}",
        fault.gravest().finding.severity(),
        code(&fault.title()),
        findings.join("\n  - ")
    )
}

fn waits(waits: &Waits) -> String {
    let (headings, rows) = waits.table();
    let line = |first: &str, row: &[String]| format!("| {first} | {} |\n", row[1..].join(" | "));
    let rows: String = rows.iter().map(|row| line(&code(&row[0]).replace('|', "\\|"), row)).collect();
    let preface = waits.preface().into_iter().map(|(label, text)| format!("**{label}**: {}", code(&text)));
    let rule = "---:|".repeat(headings.len() - 1);
    format!("{}\n{}|---|{rule}\n{rows}", list("Waits", preface.collect()), line(&headings[0], &headings))
}

pub fn render(run: Run) -> String {
    let Summary { subject, result, extent } = run.summary();
    let (signature, verdict) = (crate::SIGNATURE, run.word());
    let date = date_of(run.report).map(|date| format!(", at {}", code(&date))).unwrap_or_default();
    let mut text =
        format!("{signature}\n\n## schedcheck: {verdict}\n\n{}: {result} ({extent}){date}\n", code(&subject));
    text.extend(run.report.workload.iter().filter_map(|own| own.waits.as_ref()).map(waits));
    if let Some(decision) = run.decision() {
        return text + &decision::render(decision);
    }
    let faults = run.faults();
    text += &list("Faults, the gravest first", faults.iter().map(fault).collect());
    let new = faults.iter().flat_map(|fault| &fault.0).filter(|listed| listed.is_new());
    for &listed in new.take(MOST_DETAILED) {
        let details = terminal::finding_text(listed);
        let (fence, details) = (fence(&details, 3), details.trim_end());
        let title = format!("{}, {}", listed.name(), label(listed));
        text += &format!("\n### {title}\n\n{fence}text\n{details}\n{fence}\n");
    }
    let differences = run.differences().iter().map(|Difference { parting, source, .. }| {
        let source = source.as_deref().map(|source| format!(" in {}", code(source)));
        format!("{} at {}{}", code(&parting.kind), parting.time, source.unwrap_or_default())
    });
    let remarks = run.remarks().into_iter().map(|(label, text)| format!("{label}: {}", code_lines(&text)));
    let invariants = run.report.invariants.iter().map(|result| (result.status, &result.id[..]));
    let scenarios = run.scenarios().into_iter().map(|result| (result.status, result.source));
    let workload = run.report.workload.iter().flat_map(Workload::lines);
    text + &list("Workload", workload.map(|(label, text)| format!("{label}: {}", code(&text))).collect())
        + &list("Differences", differences.collect())
        + &list("Notes", remarks.collect())
        + &list("Invariants", by_status(invariants))
        + &list("Scenarios", by_status(scenarios))
}
