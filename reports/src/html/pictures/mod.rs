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

/// Each pair of bars has a scale of its own. `spell` writes a figure.
fn pairs(headings: [&str; 3], pairs: &[Pair], spell: fn(u128) -> String) -> Markup {
    let row = |&Pair { ref name, least, most, shown }: &Pair| {
        let width = |value: u128| percent(value as f64 / most.max(shown).max(1) as f64);
        let expected =
            if least == most { spell(most) } else { format!("{} to {}", spell(least), spell(most)) };
        let error = match (shown.saturating_sub(most), least.saturating_sub(shown)) {
            (0, 0) => String::new(),
            (over, 0) => format!("{} too high", spell(over)),
            (_, under) => format!("{} too low", spell(under)),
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
