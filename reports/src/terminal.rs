//! A report as text for a terminal or a log.

pub mod diff;
mod site;

use schedcheck_models::Violation;

use crate::wording::{cut, few, headline, sightings};
use crate::{Finding, KnownEntry, KnownState, Report, Run, ScenarioResult, Status, printable};

const MOST_STEPS: usize = 25;
const MOST_LINES: usize = 40;
/// Of the findings of a campaign that were not shrunk. The others get a line each.
const MOST_UNSHRUNK: usize = 3;
const MOST_CHARS: usize = 2_000;

#[derive(Clone, Copy)]
enum Style {
    Bold = 1,
    Faint = 2,
    Red = 31,
    Green = 32,
    Yellow = 33,
}

impl From<Status> for Style {
    fn from(status: Status) -> Style {
        match status {
            Status::Failed => Style::Red,
            Status::Passed => Style::Green,
            Status::Known | Status::Consequence | Status::Unconfirmed | Status::Inconclusive => Style::Yellow,
            Status::NotExercised | Status::Unsupported => Style::Faint,
        }
    }
}

/// Every line goes through [`Page::line`], which is what keeps control codes out.
struct Page {
    text: String,
    colour: bool,
}

impl Page {
    fn line(&mut self, style: impl Into<Style>, label: &str, rest: &str) {
        let label = printable(label);
        let rest = printable(&cut(rest, MOST_CHARS));
        if self.colour && !label.is_empty() {
            self.text += &format!("\x1b[{}m{label}\x1b[0m{rest}\n", style.into() as u8);
        } else {
            self.text += &format!("{label}{rest}\n");
        }
    }

    fn plain(&mut self, text: &str) {
        self.line(Style::Bold, "", text);
    }

    fn field(&mut self, label: &str, text: &str) {
        self.line(Style::Faint, &format!("  {label:<11}"), text);
    }

    fn fields(&mut self, label: &str, lines: impl IntoIterator<Item = impl AsRef<str>>) {
        for (index, line) in lines.into_iter().enumerate() {
            self.field(if index == 0 { label } else { "" }, line.as_ref());
        }
    }
}

/// A long text, such as a log, loses its middle.
pub(crate) fn lines(text: &str) -> Vec<&str> {
    let mut lines: Vec<&str> = text.lines().collect();
    if lines.len() > MOST_LINES {
        lines.splice(MOST_LINES / 4..lines.len() - MOST_LINES / 2, ["..."]);
    }
    lines
}

fn scenario(page: &mut Page, result: &ScenarioResult) {
    let why = result.why.as_ref().map(|why| format!(" ({why})")).unwrap_or_default();
    page.line(result.status, &format!("{:<14}", result.status), &format!("{}{why}", result.source));
    for (style, label, steps) in
        [(Style::Yellow, "skipped", &result.skipped), (Style::Faint, "refused", &result.refused)]
    {
        let lines = steps.iter().map(ToString::to_string);
        for line in few(lines) {
            page.line(style, &format!("  {label:<12}"), &line);
        }
    }
}

fn finding(page: &mut Page, finding: &Finding) {
    page.line(
        finding.status(),
        &format!("{} ", finding.status()).to_uppercase(),
        &headline(&finding.violation),
    );
    details(page, finding);
}

fn findings(page: &mut Page, findings: &[Finding]) {
    let (known, new): (Vec<&Finding>, Vec<&Finding>) = findings.iter().partition(|found| found.known);
    known.into_iter().for_each(|found| finding(page, found));
    let is_raw = |found: &&Finding| found.source.is_none() && found.shrunk_from.is_none();
    let (raw, others): (Vec<&Finding>, Vec<&Finding>) = new.into_iter().partition(is_raw);
    let (shown, listed) = raw.split_at(raw.len().min(MOST_UNSHRUNK));
    let line = |found: &&Finding| {
        let place = found.scenario.clone().unwrap_or_else(|| format!("case {}", found.case));
        format!("{} ({place})", headline(&found.violation))
    };
    for line in few(listed.iter().map(line)) {
        page.line(Style::Red, "not shrunk: ", &line);
    }
    if !listed.is_empty() {
        page.plain("");
    }
    shown.iter().chain(&others).for_each(|found| finding(page, found));
}

fn details(page: &mut Page, finding: &Finding) {
    let violation = &finding.violation;
    if let Some(reason) = &finding.reason {
        page.field("reason", reason.trim());
    } else {
        let step =
            violation.step.map_or("on the fresh cluster".into(), |step| format!("in step {}", step + 1));
        page.field("time", &format!("{}, {step}", violation.time));
        if !violation.subjects.is_empty() {
            page.field("about", &few(violation.subjects.iter().map(ToString::to_string)).join(", "));
        }
        page.field("expected", &violation.expected);
        page.fields("observed", lines(&violation.observed));
        page.fields("cluster", &finding.cluster_lines);
        let hidden = finding.step_lines.len().saturating_sub(MOST_STEPS);
        let steps =
            finding.step_lines.iter().zip(1..).skip(hidden).map(|(step, n)| format!("{n:>2}. {step}"));
        page.fields("steps", (hidden > 0).then(|| format!("({hidden} earlier)")).into_iter().chain(steps));
        let later = |later: &Violation| format!("at {}, {}", later.time, headline(later));
        page.fields("led to", few(finding.consequences.iter().map(later)));
    }
    page.field("seen", &sightings(finding));
    page.fields("replay", &finding.replay);
    page.fields("reproducer", &finding.reproducer);
    if !finding.known {
        page.fields("to accept", finding.known_entry.lines());
    }
    page.plain("");
}

/// A finding without its headline, as plain text for other formats.
pub(crate) fn finding_text(finding: &Finding) -> String {
    let mut page = Page { text: String::new(), colour: false };
    details(&mut page, finding);
    page.text
}

fn upkeep(page: &mut Page, entries: &[KnownEntry]) {
    let those = |state| entries.iter().filter(move |entry| entry.state == state);
    for KnownEntry { file, entry, invariant, symptom, reason, .. } in those(KnownState::Gone) {
        page.line(Style::Yellow, "GONE ", &format!("{invariant}: {symptom}"));
        page.field("reason", reason.trim());
        page.field("entry", &format!("number {entry} of {file} no longer reproduces with its scenario"));
        page.plain("");
    }
    if let unmet @ 1.. = those(KnownState::NotMet).count() {
        let text =
            format!("{unmet} of {} known entries, which does not show that they are gone", entries.len());
        page.line(Style::Faint, "not met: ", &text);
    }
}

/// The remarks and the verdict.
fn ending(page: &mut Page, run: Run) {
    // Entries that are gone have a place of their own here.
    for (label, text) in run.closing_remarks().into_iter().filter(|(label, _)| *label != "gone") {
        let style = if label == "unsupported" { Style::Faint } else { Style::Yellow };
        for (index, line) in lines(&text).into_iter().enumerate() {
            page.line(style, &if index == 0 { format!("{label}: ") } else { "       | ".into() }, line);
        }
    }
    let verdict = run.report.verdict;
    page.line(Status::from(verdict), verdict.word(), &format!(" {}", run.summary()));
}

/// What matters most comes last, where it stays on the screen.
pub fn render(report: &Report, colour: bool) -> String {
    let page = &mut Page { text: String::new(), colour };
    report.site.iter().for_each(|taken| site::site(page, taken));
    report.scenarios.iter().for_each(|result| scenario(page, result));
    if !report.scenarios.is_empty() {
        page.plain("");
    }
    if report.checked_something() {
        let width = report.invariants.iter().map(|invariant| invariant.id.len()).max().unwrap_or(0);
        page.line(
            Style::Bold,
            &format!("{:14}{:width$}{:>12}{:>10}", "", "invariant", "applied", "violated"),
            "",
        );
        for result in &report.invariants {
            let counts = format!("{:width$}{:>12}{:>10}", result.id, result.applied, result.violated);
            page.line(result.status, &format!("{:<14}", result.status), &counts);
        }
        page.plain("");
    }
    if let Some(workload) = &report.workload {
        workload
            .lines()
            .iter()
            .for_each(|(label, text)| page.line(Style::Faint, &format!("{label:<18}"), text));
        page.plain("");
    }
    findings(page, &report.findings);
    upkeep(page, &report.known_entries);
    ending(page, report.into());
    std::mem::take(&mut page.text)
}
