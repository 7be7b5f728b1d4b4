//! The picture that makes each family of findings plain. Each draws nothing for a finding that is not its own.

pub mod books;
pub mod midplanes;
pub mod pool;
pub mod slip;

use super::axis::percent;
use super::tables::table;
use crate::{Markup, markup};

/// A figure as it should be, and as the target gave it.
struct Pair {
    name: String,
    least: u128,
    most: u128,
    shown: u128,
}

/// Bars on one scale. `spell` writes a figure.
fn pairs(headings: [&str; 3], pairs: &[Pair], spell: fn(u128) -> String) -> Markup {
    let top = pairs.iter().map(|pair| pair.most.max(pair.shown)).max().unwrap_or(0).max(1);
    let width = |value: u128| percent(value as f64 / top as f64);
    let row = |&Pair { ref name, least, most, shown }: &Pair| {
        let expected =
            if least == most { spell(most) } else { format!("{} to {}", spell(least), spell(most)) };
        let error = if shown > most {
            "too high"
        } else if shown < least {
            "too low"
        } else {
            ""
        };
        markup!(
            r#"<tr{}><th scope="row">{}</th><td class="number">{}</td><td class="number">{}</td><td class="pair"><div class="expected" style="--to:{}"></div><div class="shown" style="--to:{}"></div></td><td class="error">{}</td></tr>
"#,
            markup!(r#" class="concerned""#).when(!error.is_empty()),
            name,
            expected,
            spell(shown),
            width(most),
            width(shown),
            error
        )
    };
    let [name, expected, shown] = headings;
    let headings = markup!(
        r#"<th>{}</th><th class="number"><span class="key expected"></span>{}</th><th class="number"><span class="key shown"></span>{}</th><td></td><td></td>"#,
        name,
        expected,
        shown
    );
    table(headings, pairs.iter().map(row).collect())
}

fn figure(caption: &str, content: Markup) -> Markup {
    markup!("<figure>\n<figcaption>{}</figcaption>\n{}</figure>\n", caption, content)
        .when(!content.is_empty())
}
