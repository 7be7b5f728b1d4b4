//! What each picture of a finding is drawn from. Whatever belongs to some stops only says so, and page.js shows it then.

use std::ops::Range;

use super::axis::Axis;
use super::story::{Mark, Story};
use crate::{Markup, markup};

/// One target's side of a card.
pub(super) struct Scene<'a> {
    pub story: &'a Story<'a>,
    pub mark: &'a Mark<'a>,
    /// The other target of a `diff` does not have the violation.
    pub is_marked: bool,
    /// The same on both sides.
    pub time: Axis,
    pub first_shown: usize,
}

impl Scene<'_> {
    /// The attributes of an element that is shown at these stops.
    pub fn during(&self, stops: Range<usize>) -> Markup {
        let hidden = markup!(" hidden").when(!stops.contains(&self.first_shown));
        let end = stops.end.min(self.story.last_stop() + 1);
        markup!(r#"data-from="{}" data-to="{}"{}"#, stops.start, end, hidden)
    }

    pub fn at_each_stop(&self, draw: impl FnMut(usize) -> Markup) -> Markup {
        let shown = |(content, stop): (Markup, usize)| {
            markup!("<div {}>{}</div>\n", self.during(stop..stop + 1), content)
        };
        (0..=self.story.last_stop()).map(draw).zip(0..).map(shown).collect()
    }

    /// A value, which stands out if it is one that the finding calls wrong.
    pub fn value(&self, text: &str, is_wrong: bool) -> Markup {
        if is_wrong && self.is_marked { markup!("<mark>{}</mark>", text) } else { markup!("{}", text) }
    }
}
