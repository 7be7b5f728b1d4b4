//! What stays on the screen: the remarks, the gravest faults and the verdict.

use super::findings::ranking;
use super::screen::{Screen, Style, lines};
use crate::{Run, Status};

pub(super) fn ending(screen: &mut Screen, run: Run) {
    // Entries that are gone have a place of their own here.
    for (label, text) in run.closing_remarks().into_iter().filter(|(label, _)| *label != "gone") {
        let style = if label == "unsupported" { Style::Faint } else { Style::Yellow };
        for (index, line) in lines(&text).into_iter().enumerate() {
            screen.line(style, &if index == 0 { format!("{label}: ") } else { "       | ".into() }, line);
        }
    }
    ranking(screen, run);
    verdict(screen, run);
}

pub(super) fn verdict(screen: &mut Screen, run: Run) {
    screen.line(Status::from(run.report.verdict), &run.word(), &format!(" {}", run.summary()));
}
