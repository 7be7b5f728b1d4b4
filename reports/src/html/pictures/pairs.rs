//! Figures as they should be, beside those that the target gave.

use crate::html::axis::percent;
use crate::html::parts::table;
use crate::html::scene::Scene;
use crate::{Markup, markup};

pub(super) struct Pair {
    pub name: String,
    pub least: u128,
    pub most: u128,
    pub shown: u128,
}

impl Pair {
    pub fn is_wrong(&self) -> bool {
        !(self.least..=self.most).contains(&self.shown)
    }
}

/// Each pair of bars has a scale of its own. `spell` writes a figure. Wrong ones are marked only if the finding
/// `is_about` these figures.
pub(super) fn render(
    scene: &Scene,
    headings: [&str; 3],
    pairs: &[Pair],
    is_about: bool,
    spell: fn(u128) -> String,
) -> Markup {
    let row = |pair: &Pair| {
        let &Pair { ref name, least, most, shown } = pair;
        let width = |value: u128| percent(value as f64 / most.max(shown).max(1) as f64);
        let expected =
            if least == most { spell(most) } else { format!("{} to {}", spell(least), spell(most)) };
        let error = match shown.checked_sub(most) {
            Some(over) => format!("{} too high", spell(over)),
            None => format!("{} too low", spell(least.saturating_sub(shown))),
        };
        markup!(
            r#"<tr{}><th scope="row">{}</th><td class="number">{}</td><td class="number">{}{}</td><td class="pair"><div class="expected" style="--to:{}"></div><div class="shown" style="--to:{}"></div></td></tr>
"#,
            markup!(r#" class="concerned""#).when(pair.is_wrong()),
            name,
            expected,
            scene.value(&spell(shown), is_about && pair.is_wrong()),
            markup!(r#"<small class="error">{}</small>"#, error).when(pair.is_wrong()),
            width(most),
            width(shown)
        )
    };
    let [name, expected, shown] = headings;
    let headings = markup!(
        r#"<th>{}</th><th class="number"><span class="key expected"></span>{}</th><th class="number"><span class="key shown"></span>{}</th><td class="pair"></td>"#,
        name,
        expected,
        shown
    );
    table(headings, pairs.iter().map(row).collect())
}
