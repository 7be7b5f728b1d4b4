//! Small pieces of markup that many parts of a page use.

use schedcheck_models::Severity;

use crate::wording::counted;
use crate::{Markup, Status, markup};

/// A titled part of a page, or nothing if it has no content.
pub fn section(title: &str, content: Markup) -> Markup {
    let (id, has_content) = (title.to_lowercase().replace(' ', "-"), !content.is_empty());
    markup!("<section id=\"{}\">\n<h2>{}</h2>\n{}</section>\n", id, title, content).when(has_content)
}

/// A word with the sign and the colour of a status.
pub fn badge(status: Status, word: &str) -> Markup {
    markup!(r#"<span class="badge {}">{}</span>"#, status.to_string().replace(' ', "-"), word)
}

pub(super) fn severity_badge(severity: Severity) -> Markup {
    markup!(r#"<span class="severity {}">{}</span>"#, severity, severity)
}

pub(super) fn table(headings: Markup, rows: Markup) -> Markup {
    let has_rows = !rows.is_empty();
    markup!(
        "<div class=\"scroll\"><table>\n<thead><tr>{}</tr></thead>\n<tbody>\n{}</tbody>\n</table></div>\n",
        headings,
        rows
    )
    .when(has_rows)
}

/// A table whose rows each say some things of one thing. Those past `most` are only counted.
pub(super) fn sayings(headings: [&str; 2], rows: &[(String, Vec<String>)], most: usize) -> Markup {
    let row = |(about, said): &(String, Vec<String>)| {
        markup!("<tr><th scope=\"row\">{}</th><td>{}</td></tr>\n", about, said.join("; "))
    };
    let mut all = table(
        markup!("<th>{}</th><th>{}</th>", headings[0], headings[1]),
        rows.iter().take(most).map(row).collect(),
    );
    all += markup!("<p>Not listed: {}.</p>", counted(rows.len().saturating_sub(most), "other row"))
        .when(rows.len() > most);
    all
}

pub(super) fn figure(caption: &str, content: Markup) -> Markup {
    markup!("<figure>\n<figcaption>{}</figcaption>\n{}</figure>\n", caption, content)
        .when(!content.is_empty())
}

/// A sentence in which what stands between backticks is code.
pub(super) fn prose(text: &str) -> Markup {
    // Other backticks come from a name, which must be shown as it is.
    let is_word = |part: &str| !part.is_empty() && part.chars().all(|c| c.is_ascii_lowercase() || c == '_');
    let parts: Vec<&str> = text.split('`').collect();
    if parts.len().is_multiple_of(2) || !parts.iter().skip(1).step_by(2).all(|part| is_word(part)) {
        return markup!("{}", text);
    }
    let part = |(index, part): (usize, &&str)| match index % 2 {
        0 => markup!("{}", part),
        _ => markup!("<code>{}</code>", part),
    };
    parts.iter().enumerate().map(part).collect()
}
