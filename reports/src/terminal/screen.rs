//! Lines of text for a terminal, with or without colour.

use crate::wording::cut;
use crate::{Status, printable};

const MOST_LINES: usize = 40;
const MOST_CHARS: usize = 2_000;

#[derive(Clone, Copy)]
pub(super) enum Style {
    Bold = 1,
    Faint = 2,
    Red = 31,
    Green = 32,
    Yellow = 33,
}

impl From<Status> for Style {
    fn from(status: Status) -> Style {
        match status {
            Status::Failed => Style::Red,
            Status::Passed => Style::Green,
            Status::Tolerated
            | Status::Inherited
            | Status::Known
            | Status::Consequence
            | Status::Unconfirmed
            | Status::Inconclusive => Style::Yellow,
            Status::NotExercised | Status::Unsupported => Style::Faint,
        }
    }
}

/// Every line goes through [`Screen::line`], which is what keeps control codes out.
pub(super) struct Screen {
    pub text: String,
    pub colour: bool,
}

impl Screen {
    pub fn line(&mut self, style: impl Into<Style>, label: &str, rest: &str) {
        let label = printable(label);
        let rest = printable(&cut(rest, MOST_CHARS));
        if self.colour && !label.is_empty() {
            self.text += &format!("\x1b[{}m{label}\x1b[0m{rest}\n", style.into() as u8);
        } else {
            self.text += &format!("{label}{rest}\n");
        }
    }

    pub fn plain(&mut self, text: &str) {
        self.line(Style::Bold, "", text);
    }

    pub fn field(&mut self, label: &str, text: &str) {
        self.line(Style::Faint, &format!("  {label:<11}"), text);
    }

    pub fn fields(&mut self, label: &str, lines: impl IntoIterator<Item = impl AsRef<str>>) {
        for (index, line) in lines.into_iter().enumerate() {
            self.field(if index == 0 { label } else { "" }, line.as_ref());
        }
    }
}

/// A long text, such as a log, loses its middle.
pub(crate) fn lines(text: &str) -> Vec<&str> {
    let mut lines: Vec<&str> = text.lines().collect();
    if lines.len() > MOST_LINES {
        lines.splice(MOST_LINES / 4..lines.len() - MOST_LINES / 2, ["..."]);
    }
    lines
}
