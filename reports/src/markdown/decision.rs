//! The grounds of a site's upgrade check, fit for a change request.

use super::{code_lines, list};
use crate::Decision;
use crate::decision::{Item, Part};

fn item(Item { mark, text, evidence }: &Item) -> String {
    let mark = mark.map(|(_, word)| format!("**{word}:** ")).unwrap_or_default();
    let evidence = if evidence.is_empty() { String::new() } else { code_lines(&evidence.join("\n")) };
    format!("{mark}{text} {evidence}").trim_end().replace(" \n", "\n")
}

pub(super) fn render(decision: &Decision) -> String {
    decision
        .parts()
        .into_iter()
        .map(Part::shortened)
        .map(|part| list(part.title, part.items.iter().map(item).collect()))
        .collect()
}
