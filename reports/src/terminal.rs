//! A report as text for a terminal or a log.

mod decision;
pub mod diff;
mod ending;
mod findings;
mod screen;
mod site;
mod waits;

use self::ending::ending;
pub(crate) use self::findings::finding_text;
use self::findings::findings;
pub(crate) use self::screen::lines;
use self::screen::{Screen, Style};
use crate::wording::few;
use crate::{KnownEntry, KnownState, Passage, Report, ScenarioResult, WaitingJob};

/// In a longer run, a scenario that passes gets one line.
const MOST_TOLD: usize = 5;

fn passage(screen: &mut Screen, Passage { folder, waiting, .. }: &Passage) {
    let waiting = WaitingJob::lines(waiting).into_iter().map(|line| ("waiting", line));
    let history =
        folder.iter().map(|folder| ("history", format!("{folder}, and as a timeline in report.html")));
    waiting
        .chain(history)
        .for_each(|(label, text)| screen.line(Style::Faint, &format!("  {label:<12}"), &text));
}

fn scenario(screen: &mut Screen, result: &ScenarioResult) {
    let why = result.why.as_ref().map(|why| format!(" ({why})")).unwrap_or_default();
    screen.line(result.status, &format!("{:<14}", result.status), &format!("{}{why}", result.source));
    for (style, label, steps) in
        [(Style::Yellow, "skipped", &result.skipped), (Style::Faint, "refused", &result.refused)]
    {
        let lines = steps.iter().map(ToString::to_string);
        for line in few(lines) {
            screen.line(style, &format!("  {label:<12}"), &line);
        }
    }
}

fn upkeep(screen: &mut Screen, entries: &[KnownEntry]) {
    let those = |state| entries.iter().filter(move |entry| entry.state == state);
    for KnownEntry { file, entry, invariant, symptom, reason, .. } in those(KnownState::Gone) {
        screen.line(Style::Yellow, "GONE ", &format!("{invariant}: {symptom}"));
        screen.field("reason", reason.trim());
        screen.field("entry", &format!("number {entry} of {file} no longer reproduces with its scenario"));
        screen.plain("");
    }
    if let unmet @ 1.. = those(KnownState::NotMet).count() {
        let text =
            format!("{unmet} of {} known entries, which does not show that they are gone", entries.len());
        screen.line(Style::Faint, "not met: ", &text);
    }
}

/// The findings come before any table.
pub fn render(report: &Report, colour: bool) -> String {
    let screen = &mut Screen { text: String::new(), colour };
    report.workload.iter().filter_map(|own| own.waits.as_ref()).for_each(|own| waits::waits(screen, own));
    report.site.iter().for_each(|taken| site::site(screen, taken));
    findings(screen, report.into());
    for result in &report.scenarios {
        scenario(screen, result);
        result
            .passage
            .iter()
            .filter(|_| report.scenarios.len() <= MOST_TOLD)
            .for_each(|own| passage(screen, own));
    }
    if !report.scenarios.is_empty() {
        screen.plain("");
    }
    if report.checked_something() {
        let width = report.invariants.iter().map(|invariant| invariant.id.len()).max().unwrap_or(0);
        screen.line(
            Style::Bold,
            &format!("{:14}{:width$}{:>12}{:>10}{:>10}", "", "invariant", "applied", "excused", "violated"),
            "",
        );
        for result in &report.invariants {
            let counts = format!(
                "{:width$}{:>12}{:>10}{:>10}",
                result.id, result.applied, result.excused, result.violated
            );
            screen.line(result.status, &format!("{:<14}", result.status), &counts);
        }
        screen.plain("");
    }
    if let Some(workload) = &report.workload {
        workload
            .lines()
            .iter()
            .for_each(|(label, text)| screen.line(Style::Faint, &format!("{label:<18}"), text));
        screen.plain("");
    }
    report.coverage.iter().for_each(|own| screen.line(Style::Faint, "coverage: ", &own.summary()));
    upkeep(screen, &report.known_entries);
    ending(screen, report.into());
    std::mem::take(&mut screen.text)
}
