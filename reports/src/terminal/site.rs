//! What was taken from a site's configuration, and what was not.

use super::{Page, Style};
use crate::SiteReport;

const WIDTH: usize = 96;

/// Breaks a text at blanks.
fn wrapped(text: &str) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split(' ') {
        match lines.last_mut().filter(|line| line.len() + word.len() < WIDTH) {
            Some(line) => *line += &format!(" {word}"),
            None => lines.push(word.into()),
        }
    }
    lines
}

pub(super) fn site(page: &mut Page, site: &SiteReport) {
    for (label, text) in crate::site::remarks(site) {
        for (index, line) in wrapped(&text).iter().enumerate() {
            let label = if index == 0 { format!("{label}: ") } else { "    ".into() };
            page.line(Style::Yellow, &label, line);
        }
    }
    page.plain("");
}
