//! The blocks that ran, by module and by source file.

use super::parts::table;
use crate::coverage::share;
use crate::{Coverage, Markup, markup};

fn listed(title: &str, rows: impl Iterator<Item = (String, u64, u64)>) -> Markup {
    let row = |(name, blocks, ran): (String, u64, u64)| {
        markup!(
            "<tr><th scope=\"row\">{}</th><td class=\"number\">{}</td><td class=\"number\">{}</td>\
             <td class=\"number\">{}</td><td><meter max=\"{}\" value=\"{}\"></meter></td></tr>\n",
            name,
            blocks,
            ran,
            share(ran, blocks),
            blocks,
            ran
        )
    };
    let headings = markup!(
        r#"<th>{}</th><th class="number">Blocks</th><th class="number">Ran</th><th class="number">Share</th><td></td>"#,
        title
    );
    table(headings, rows.map(row).collect())
}

pub(super) fn render(coverage: &Coverage) -> Markup {
    let modules = coverage.modules().into_iter().map(|(name, (blocks, ran))| (name.into(), blocks, ran));
    let files =
        coverage.files.iter().map(|own| (format!("{} in {}", own.file, own.module), own.blocks, own.ran));
    markup!(
        "<p>{}.</p>\n{}<details><summary>By source file, those with most left to run first</summary>\n{}</details>\n",
        coverage.summary(),
        listed("Module", modules),
        listed("File", files)
    )
}
