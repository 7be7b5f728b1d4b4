//! Findings as text, with the gravest fault first.

use schedcheck_models::Violation;

use super::screen::{Screen, Style, lines};
use crate::triage::{Fault, Listed};
use crate::wording::{counted, few, headline, sightings};
use crate::{Finding, Run, WaitingJob};

pub(super) const MOST_STEPS: usize = 25;
/// Of the findings of a campaign that were not shrunk. The others get a line each.
const MOST_UNSHRUNK: usize = 3;
const MOST_RANKED: usize = 10;

fn details(screen: &mut Screen, finding: &Finding) {
    let violation = &finding.violation;
    if let Some(recorded) = &finding.recorded {
        screen.fields("reason", finding.reason.iter().map(|own| own.trim()));
        screen.fields(
            "about",
            (!recorded.about.is_empty()).then(|| few(recorded.about.iter().cloned()).join(", ")),
        );
        screen.field("expected", &violation.expected);
        screen.fields("observed", lines(&violation.observed));
        recorded
            .facts(finding.occurrences)
            .into_iter()
            .for_each(|(label, lines)| screen.fields(label, lines));
        screen.fields("replay", &finding.replay);
        return screen.plain("");
    } else if let Some(reason) = &finding.reason {
        screen.field("reason", reason.trim());
    } else if !finding.inherited {
        let step =
            violation.step.map_or("on the fresh cluster".into(), |step| format!("in step {}", step + 1));
        screen.field("time", &format!("{}, {step}", violation.time));
        if !violation.subjects.is_empty() {
            screen.field("about", &few(violation.subjects.iter().map(ToString::to_string)).join(", "));
        }
        screen.field("expected", &violation.expected);
        screen.fields("observed", lines(&violation.observed));
        screen.fields("waiting", WaitingJob::lines(&finding.waiting));
        screen.fields("cluster", &finding.cluster_lines);
        let hidden = finding.step_lines.len().saturating_sub(MOST_STEPS);
        let steps =
            finding.step_lines.iter().zip(1..).skip(hidden).map(|(step, n)| format!("{n:>2}. {step}"));
        screen.fields("steps", (hidden > 0).then(|| format!("({hidden} earlier)")).into_iter().chain(steps));
        let later = |later: &Violation| format!("at {}, {}", later.time, headline(later));
        screen.fields("led to", few(finding.consequences.iter().map(later)));
    }
    screen.field("seen", &sightings(finding));
    screen.fields("replay", &finding.replay);
    screen.fields("logs", finding.logs_folder().filter(|_| !finding.known));
    screen.fields("reproducer", &finding.reproducer);
    if !finding.known && !finding.inherited {
        screen.fields("to accept", finding.known_entry.lines());
    }
    screen.plain("");
}

fn finding(screen: &mut Screen, listed: Listed) {
    let Listed { finding, label, .. } = listed;
    screen.line(Style::Bold, &format!("{} ({}): ", listed.name(), finding.severity()), &finding.summary);
    screen.line(listed.status(), &format!("{label} ").to_uppercase(), &headline(&finding.violation));
    details(screen, finding);
}

/// As plain text for other formats.
pub(crate) fn finding_text(listed: Listed) -> String {
    let mut screen = Screen { text: String::new(), colour: false };
    finding(&mut screen, listed);
    screen.text
}

pub(super) fn findings(screen: &mut Screen, run: Run) {
    let mut unshrunk = 0;
    for fault in run.faults() {
        let symptoms =
            (fault.0.len() > 1).then(|| format!("{} findings seem to be one fault", fault.0.len()));
        if let Some(title) = fault.known_as().or(symptoms) {
            screen.line(Style::Bold, "== ", &title);
        }
        let mut brief = Vec::new();
        for (index, &listed) in fault.0.iter().enumerate() {
            unshrunk += usize::from(listed.finding.is_raw());
            if index > 0 && listed.finding.is_raw() && unshrunk > MOST_UNSHRUNK {
                let Finding { violation, scenario, case, .. } = listed.finding;
                let place = scenario.clone().unwrap_or_else(|| format!("case {case}"));
                brief.push(format!("{} ({place})", headline(violation)));
            } else {
                finding(screen, listed);
            }
        }
        if !brief.is_empty() {
            few(brief.into_iter()).iter().for_each(|line| screen.line(Style::Red, "not shrunk: ", line));
            screen.plain("");
        }
    }
}

/// The gravest new faults again in a line each, where they stay on the screen.
pub(super) fn ranking(screen: &mut Screen, run: Run) {
    let is_news = |fault: &Fault| fault.gravest().is_new() && !fault.gravest().is_healed;
    let faults: Vec<Fault> = run.faults().into_iter().filter(is_news).collect();
    for fault in faults.iter().take(MOST_RANKED) {
        let gravest = fault.gravest();
        screen.line(gravest.status(), &format!("{:<8}", gravest.finding.severity().word()), &fault.line());
    }
    if faults.len() > MOST_RANKED {
        screen.plain(&format!("{:8}and {} above", "", counted(faults.len() - MOST_RANKED, "more fault")));
    }
}
