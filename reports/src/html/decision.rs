//! The grounds of a site's upgrade check.

use super::parts::{badge, section};
use crate::decision::{Item, Part};
use crate::{Decision, Markup, markup};

fn item(Item { mark, text, evidence }: &Item) -> Markup {
    let piece = |(index, piece): (usize, &str)| match index % 2 {
        0 => markup!("{}", piece),
        _ => markup!("<code>{}</code>", piece),
    };
    markup!(
        "<li>{} {}{}</li>\n",
        mark.map(|(status, word)| badge(status, word)).unwrap_or_default(),
        text.split('`').enumerate().map(piece).collect::<Markup>(),
        markup!("<pre>{}</pre>", Markup::lines(evidence.iter().cloned())).when(!evidence.is_empty())
    )
}

pub(super) fn render(decision: &Decision) -> Markup {
    let part = |Part { title, items, leads }: Part| {
        let list = markup!("<ul class=\"grounds\">\n{}</ul>\n", items.iter().map(item).collect::<Markup>());
        match leads {
            true => section(title, list),
            false => markup!("<details class=\"grounds\"><summary>{}</summary>\n{}</details>\n", title, list),
        }
    };
    decision.parts().into_iter().map(part).collect()
}
