//! What was taken from a site's configuration, and what was not.

use textwrap::{Options, WordSplitter, wrap};

use super::screen::{Screen, Style};
use crate::{SiteReport, printable};

const WIDTH: usize = 96;

/// Settings and paths stay whole.
pub(super) fn wrapped(text: &str) -> Vec<String> {
    let options = Options::new(WIDTH).break_words(false).word_splitter(WordSplitter::NoHyphenation);
    wrap(&printable(text), options).into_iter().map(String::from).collect()
}

pub(super) fn site(screen: &mut Screen, site: &SiteReport) {
    for (label, text) in crate::site::remarks(site) {
        for (index, line) in wrapped(&text).iter().enumerate() {
            let label = if index == 0 { format!("{label}: ") } else { "    ".into() };
            screen.line(Style::Yellow, &label, line);
        }
    }
    screen.plain("");
}
