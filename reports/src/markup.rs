//! HTML and XML in which text cannot become markup: [`markup!`](crate::markup!) escapes all that it is given.

use std::fmt::Display;

use crate::printable;

/// Markup that is safe to put into a document as it is.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct Markup(String);

/// As `format!`, with positional arguments only. Each is escaped unless it is [`Markup`] already, and is then
/// safe between tags and in a quoted attribute.
#[macro_export]
macro_rules! markup {
    ($template:literal $(, $value:expr)* $(,)?) => {
        // `concat!` keeps the template from capturing variables, which would not be escaped.
        $crate::Markup::trusted(format!(concat!($template) $(, $crate::Escape::escaped(&$value))*))
    };
}

pub trait Escape {
    fn escaped(&self) -> String;
}

impl Escape for Markup {
    fn escaped(&self) -> String {
        self.0.clone()
    }
}

impl<T: Display> Escape for T {
    fn escaped(&self) -> String {
        let entities = [('&', "&amp;"), ('<', "&lt;"), ('>', "&gt;"), ('"', "&quot;"), ('\'', "&#39;")];
        let escape =
            |text: String, (c, entity)| if text.contains(c) { text.replace(c, entity) } else { text };
        entities.into_iter().fold(printable(&self.to_string()), escape)
    }
}

impl Markup {
    /// For text that the program itself holds, such as a style sheet.
    pub fn trusted(markup: impl Into<String>) -> Markup {
        Markup(markup.into())
    }

    /// Keeps the breaks between the lines, which escaping a whole text would spell out.
    pub fn lines(lines: impl IntoIterator<Item = impl Display>) -> Markup {
        Markup(lines.into_iter().map(|line| line.escaped()).collect::<Vec<_>>().join("\n"))
    }

    /// Itself if `applies`, and nothing otherwise.
    pub fn when(self, applies: bool) -> Markup {
        if applies { self } else { Markup::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn into_string(self) -> String {
        self.0
    }
}

impl FromIterator<Markup> for Markup {
    fn from_iter<I: IntoIterator<Item = Markup>>(parts: I) -> Markup {
        Markup(parts.into_iter().map(|part| part.0).collect())
    }
}

impl std::ops::AddAssign for Markup {
    fn add_assign(&mut self, more: Markup) {
        self.0 += &more.0;
    }
}
