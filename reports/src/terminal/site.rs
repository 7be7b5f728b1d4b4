//! What was taken from a site's configuration, and what was not.

use super::{Page, Style, counted};
use crate::{SiteReport, Treatment};

const WIDTH: usize = 100;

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
    let (nodes, kinds) = (counted(site.nodes, "node"), counted(site.kinds, "kind"));
    let partitions = counted(site.partitions, "partition");
    page.line(Style::Bold, "site: ", &format!("{} of {nodes}, in {kinds} and {partitions}", site.kept_nodes));
    for note in &site.notes {
        let style = if note.treatment == Treatment::LeftOut { Style::Faint } else { Style::Yellow };
        for (index, line) in
            wrapped(&format!("{}: {}", note.settings.join(", "), note.why)).iter().enumerate()
        {
            let label = if index == 0 { format!("  {:<11}", note.treatment) } else { " ".repeat(15) };
            page.line(style, &label, line);
        }
    }
    page.plain("");
}
