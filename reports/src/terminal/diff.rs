//! A comparison of two targets as text.

use similar::{Algorithm, ChangeTag, utils::diff_slices};

use super::ending::ending;
use super::findings::{MOST_STEPS, findings};
use super::screen::{Screen, Style};
use crate::wording::difference_sightings;
use crate::{Change, DiffReport, Difference};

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

fn difference(screen: &mut Screen, difference: &Difference) {
    let parting = &difference.parting;
    screen.line(Change::Differs, "DIFFERS ", &parting.kind);
    screen.field("time", &parting.time.to_string());
    screen.field("schedule", "- is --against, + is --target");
    for (tag, lines) in diff_slices(Algorithm::Myers, &parting.against_lines, &parting.target_lines) {
        let style = match tag {
            ChangeTag::Equal => Style::Faint,
            ChangeTag::Delete => Style::Red,
            ChangeTag::Insert => Style::Green,
        };
        lines.iter().for_each(|line| screen.line(style, &format!("{:13}{tag} ", ""), line));
    }
    if difference.shrunk_from.is_some() {
        screen.fields("cluster", &difference.cluster_lines);
        let steps = difference.step_lines.iter().zip(1..).map(|(step, n)| format!("{n:>2}. {step}"));
        let more =
            (difference.steps > MOST_STEPS).then(|| format!("({} more)", difference.steps - MOST_STEPS));
        screen.fields("steps", steps.take(MOST_STEPS).chain(more));
    }
    screen.field("seen", &difference_sightings(difference));
    screen.fields("replay", &difference.replay);
    screen.plain("");
}

/// What broke comes first.
pub fn render(diff: &DiffReport, colour: bool) -> String {
    let (screen, report) = (&mut Screen { text: String::new(), colour }, &diff.report);
    if let Some(decision) = &diff.decision {
        // The page has the findings in full, and how the site was scaled down.
        super::decision::decision(screen, decision, &crate::Run::from(diff).summary().subject);
        super::ending::verdict(screen, diff.into());
        return std::mem::take(&mut screen.text);
    }
    report.site.iter().for_each(|taken| super::site::site(screen, taken));
    findings(screen, diff.into());
    diff.differences.iter().for_each(|found| difference(screen, found));
    for compared in &diff.comparisons {
        let why = compared.why.as_ref().map(|why| format!(" ({why})")).unwrap_or_default();
        screen.line(
            compared.change,
            &format!("{:<14}", compared.change),
            &format!("{}{why}", compared.source),
        );
    }
    if !diff.comparisons.is_empty() {
        screen.plain("");
    }
    ending(screen, diff.into());
    std::mem::take(&mut screen.text)
}
