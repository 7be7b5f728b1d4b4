//! The waits of a site's jobs, as a table.

use super::screen::{Screen, Style};
use super::site::wrapped;
use crate::Waits;

pub(super) fn waits(screen: &mut Screen, waits: &Waits) {
    for (place, (label, text)) in waits.preface().into_iter().enumerate() {
        let style = if place == 0 && waits.hidden().is_some() { Style::Red } else { Style::Bold };
        for (index, line) in wrapped(&text).iter().enumerate() {
            screen.line(style, &format!("{:<14}", if index == 0 { label } else { "" }), line);
        }
    }
    screen.plain("");
    let (headings, rows) = waits.table();
    let width =
        |column: usize| rows.iter().chain([&headings]).map(|row| row[column].len()).max().unwrap_or(0);
    let widths = Vec::from_iter((0..headings.len()).map(width));
    let line = |row: &[String]| {
        let numbers = row.iter().zip(&widths).skip(1).map(|(cell, width)| format!("  {cell:>width$}"));
        format!("{:1$}{2}", row[0], widths[0], numbers.collect::<String>()).trim_end().to_string()
    };
    screen.line(Style::Bold, &line(&headings), "");
    rows.iter().for_each(|row| screen.plain(&line(row)));
    screen.plain("");
}
