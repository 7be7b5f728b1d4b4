//! The page's lists: notes, invariants and scenarios.

use std::collections::BTreeMap;

use schedcheck_judge::INVARIANTS;

use super::badge;
use crate::wording::grouped;
use crate::{Finding, Markup, Run, Status, markup};

pub(super) fn table(headings: Markup, rows: Markup) -> Markup {
    let has_rows = !rows.is_empty();
    markup!(
        "<div class=\"scroll\"><table>\n<thead><tr>{}</tr></thead>\n<tbody>\n{}</tbody>\n</table></div>\n",
        headings,
        rows
    )
    .when(has_rows)
}

pub(super) fn remarks(run: Run) -> Markup {
    let remark = |(label, text): &(&str, String)| {
        markup!(
            "<dl class=\"facts\"><dt>{}</dt><dd class=\"lines\">{}</dd></dl>\n",
            label,
            Markup::lines(text.lines())
        )
    };
    run.remarks().iter().map(remark).collect()
}

/// What needs attention comes first, under a count of each kind.
fn by_status(headings: Markup, mut rows: Vec<(Status, String, Markup)>) -> Markup {
    rows.sort_by_key(|(status, ..)| *status);
    let mut counts: BTreeMap<(Status, &str), usize> = BTreeMap::new();
    rows.iter().for_each(|(status, word, _)| *counts.entry((*status, word)).or_default() += 1);
    let counts = counts.into_iter().map(|((status, word), count)| badge(status, &format!("{count} {word}")));
    let lines = rows
        .iter()
        .map(|(status, word, cells)| markup!("<tr><td>{}</td>{}</tr>\n", badge(*status, word), *cells));
    markup!("<p class=\"counts\">{}</p>\n{}", counts.collect::<Markup>(), table(headings, lines.collect()))
        .when(!rows.is_empty())
}

/// A name that leads to the first finding that is its own.
fn linked(findings: &[(&str, &Finding)], name: &str, is_own: impl Fn(&Finding) -> bool) -> Markup {
    match findings.iter().position(|(_, finding)| is_own(finding)) {
        Some(index) => markup!(r##"<th scope="row"><a href="#finding-{}">{}</a></th>"##, index + 1, name),
        None => markup!(r#"<th scope="row">{}</th>"#, name),
    }
}

pub(super) fn invariants(run: Run) -> Markup {
    let findings = run.findings();
    let rows = run.report.invariants.iter().map(|result| {
        let holds =
            INVARIANTS.iter().find(|invariant| invariant.id == result.id).map_or("", |known| known.holds);
        let cells = markup!(
            r#"{}<td class="number">{}</td><td class="number">{}</td><td class="quiet">{}</td>"#,
            linked(&findings, &result.id, |finding| finding.violation.invariant == result.id),
            grouped(result.applied),
            grouped(result.violated),
            holds
        );
        (result.status, result.status.to_string(), cells)
    });
    let headings = markup!(
        r#"<th>Status</th><th>Invariant</th><th class="number">Applied</th><th class="number">Violated</th><th>Holds</th>"#
    );
    by_status(headings, rows.collect())
}

pub(super) fn scenarios(run: Run) -> Markup {
    let findings = run.findings();
    let rows = run.scenarios().into_iter().map(|result| {
        let name =
            linked(&findings, result.source, |finding| finding.source.as_deref() == Some(result.source));
        let notes = (!result.why.is_empty()).then(|| result.why.to_string()).into_iter().chain(result.undone);
        (
            result.status,
            result.word,
            markup!(r#"{}<td class="quiet lines">{}</td>"#, name, Markup::lines(notes)),
        )
    });
    by_status(markup!("<th>Status</th><th>Scenario</th><th>Notes</th>"), rows.collect())
}
