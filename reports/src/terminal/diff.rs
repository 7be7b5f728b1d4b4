//! A comparison of two targets as text.

use similar::{Algorithm, ChangeTag, utils::diff_slices};

use super::{MOST_STEPS, Page, Style, details, ending};
use crate::wording::{difference_sightings, headline};
use crate::{Change, DiffReport, Difference, Status};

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
    let parting = &difference.parting;
    page.line(Change::Differs, "DIFFERS ", &parting.kind);
    page.field("time", &parting.time.to_string());
    page.field("schedule", "- is --against, + is --target");
    for (tag, lines) in diff_slices(Algorithm::Myers, &parting.against_lines, &parting.target_lines) {
        let style = match tag {
            ChangeTag::Equal => Style::Faint,
            ChangeTag::Delete => Style::Red,
            ChangeTag::Insert => Style::Green,
        };
        lines.iter().for_each(|line| page.line(style, &format!("{:13}{tag} ", ""), line));
    }
    if difference.shrunk_from.is_some() {
        page.fields("cluster", &difference.cluster_lines);
        let steps = difference.step_lines.iter().zip(1..).map(|(step, n)| format!("{n:>2}. {step}"));
        let more =
            (difference.steps > MOST_STEPS).then(|| format!("({} more)", difference.steps - MOST_STEPS));
        page.fields("steps", steps.take(MOST_STEPS).chain(more));
    }
    page.field("seen", &difference_sightings(difference));
    page.fields("replay", &difference.replay);
    page.plain("");
}

/// What broke comes last, where it stays on the screen.
pub fn render(diff: &DiffReport, colour: bool) -> String {
    let (page, report) = (&mut Page { text: String::new(), colour }, &diff.report);
    report.site.iter().for_each(|taken| super::site::site(page, taken));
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
    ending(page, diff.into());
    std::mem::take(&mut page.text)
}
