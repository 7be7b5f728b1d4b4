//! The grounds of a site's upgrade check.

use textwrap::{Options, WordSplitter, wrap};

use super::screen::{Screen, Style, lines};
use crate::decision::Part;
use crate::{Decision, Status};

const WIDTH: usize = 104;

pub(super) fn decision(screen: &mut Screen, decision: &Decision, subject: &str) {
    let answer = decision.answer;
    screen.line(Status::from(answer.verdict()), &answer.word().to_uppercase(), &format!(" for {subject}"));
    let options = Options::new(WIDTH).break_words(false).word_splitter(WordSplitter::NoHyphenation);
    for part in decision.parts().into_iter().map(Part::shortened) {
        screen.plain("");
        screen.line(Style::Bold, part.title, "");
        for item in part.items {
            let (style, label) = item
                .mark
                .map_or((Style::Faint, "- ".into()), |(own, word)| (own.into(), format!("{word}: ")));
            for (index, line) in wrap(&item.text, &options).iter().enumerate() {
                screen.line(style, &if index == 0 { format!("  {label}") } else { "    ".into() }, line);
            }
            item.evidence
                .iter()
                .flat_map(|text| lines(text))
                .for_each(|line| screen.line(Style::Faint, "    | ", line));
        }
    }
    screen.plain("");
}
