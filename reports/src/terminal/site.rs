//! What was taken from a site's configuration, and what was not.

use textwrap::{Options, WordSplitter, wrap};

use super::screen::{Screen, Style};
use crate::{SiteReport, printable};

const WIDTH: usize = 96;

pub(super) fn site(screen: &mut Screen, site: &SiteReport) {
    // Settings and paths stay whole.
    let options = Options::new(WIDTH).break_words(false).word_splitter(WordSplitter::NoHyphenation);
    for (label, text) in crate::site::remarks(site) {
        for (index, line) in wrap(&printable(&text), &options).iter().enumerate() {
            let label = if index == 0 { format!("{label}: ") } else { "    ".into() };
            screen.line(Style::Yellow, &label, line);
        }
    }
    screen.plain("");
}
