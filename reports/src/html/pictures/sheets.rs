//! The fields of a subject as two twins show them, side by side.

use schedcheck_models::{Role, SheetField};

use crate::html::parts::{figure, table};
use crate::html::story::Mark;
use crate::{History, Markup, markup};

/// Of the mark's subject, at the mark's time.
fn fields<'a>(history: &'a History, mark: &Mark) -> &'a [SheetField] {
    let until = history.exchanges.iter().rev().skip_while(|own| own.observation.now > mark.time);
    let mut sheets = until.take(1).flat_map(|exchange| &exchange.observation.sheets);
    sheets.find(|sheet| mark.subjects.contains(&sheet.subject)).map_or(&[], |sheet| &sheet.fields)
}

/// Those that differ come first, and those that agree are folded away.
pub(in crate::html) fn render(own: &History, twin: &History, mark: &Mark) -> Markup {
    let sides = [fields(twin, mark), fields(own, mark)];
    let value =
        |side: usize, name: &str| sides[side].iter().find(|field| field.name == name).map(|own| &own.value);
    let all = sides[0].iter().chain(sides[1].iter().filter(|field| value(0, &field.name).is_none()));
    let (differing, same): (Vec<_>, Vec<_>) =
        all.partition(|field| field.role != Role::Passing && value(0, &field.name) != value(1, &field.name));
    let row = |SheetField { name, .. }: &SheetField| {
        let is_it =
            mark.symptom.as_ref().is_some_and(|symptom| symptom.to_string().ends_with(&format!(" {name}")));
        let [twin, own] = [0, 1].map(|side| value(side, name).map_or("(none)".into(), ToString::to_string));
        let own = if is_it { markup!("<mark>{}</mark>", own) } else { markup!("{}", own) };
        let class = markup!(r#" class="concerned""#).when(is_it);
        markup!("<tr{}><th scope=\"row\">{}</th><td>{}</td><td>{}</td></tr>\n", class, name, twin, own)
    };
    let listed = |fields: &[&SheetField]| {
        table(
            markup!("<th>Field</th><th>The twin</th><th>The scenario</th>"),
            fields.iter().copied().map(row).collect(),
        )
    };
    let folded = markup!("<details><summary>The other fields</summary>\n{}</details>\n", listed(&same));
    figure("What the target shows", [listed(&differing), folded.when(!same.is_empty())].into_iter().collect())
        .when(!differing.is_empty())
}
