//! The page's lists: notes, invariants, quirks and scenarios.

use std::collections::BTreeMap;

use schedcheck_judge::Excuse;

use super::parts::{badge, prose, table};
use crate::triage::Listed;
use crate::wording::grouped;
use crate::{ExcuseCount, Finding, Markup, Run, Status, markup};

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
fn linked(findings: &[Listed], name: &str, is_own: impl Fn(&Finding) -> bool) -> Markup {
    match findings.iter().find(|listed| is_own(listed.finding)) {
        Some(listed) => markup!(r##"<th scope="row"><a href="#{}">{}</a></th>"##, listed.anchor(), name),
        None => markup!(r#"<th scope="row">{}</th>"#, name),
    }
}

fn excuse(ExcuseCount { name, count }: &ExcuseCount) -> Markup {
    let known = Excuse::named(name);
    markup!(
        "<li><b>{} × {}</b>{} {}</li>",
        grouped(*count),
        name,
        markup!(" (quirk)").when(known.is_some_and(Excuse::is_quirk)),
        prose(known.map_or("", Excuse::sentence))
    )
}

pub(super) fn invariants(run: Run) -> Markup {
    let findings = run.findings();
    let rows = run.report.invariants.iter().map(|result| {
        let counts = [result.applied, result.excused, result.violated];
        let excuses: Markup = result.excuses.iter().map(excuse).collect();
        let cells = markup!(
            r#"{}{}<td class="quiet">{}{}</td>"#,
            linked(&findings, &result.id, |finding| finding.violation.invariant == result.id),
            Markup::from_iter(counts.map(|count| markup!(r#"<td class="number">{}</td>"#, grouped(count)))),
            result.rule(),
            markup!(r#"<ul class="excuses">{}</ul>"#, excuses).when(!result.excuses.is_empty())
        );
        (result.status, result.status.to_string(), cells)
    });
    let counts =
        ["Applied", "Excused", "Violated"].map(|word| markup!(r#"<th class="number">{}</th>"#, word));
    let headings = markup!(
        "<th>Status</th><th>Invariant</th>{}<th>Holds, unless excused</th>",
        Markup::from_iter(counts)
    );
    by_status(headings, rows.collect())
}

/// The excuses that the target has only because it declares them.
pub(super) fn quirks(run: Run) -> Markup {
    let row = |name: &String| {
        let used = run.report.excuses.iter().find(|used| used.name == *name);
        markup!(
            "<tr><td class=\"number\">{}</td><th scope=\"row\">{}</th><td class=\"quiet\">{}</td></tr>\n",
            grouped(used.map_or(0, |used| used.count)),
            name,
            prose(Excuse::named(name).map_or("", Excuse::sentence))
        )
    };
    let headings = markup!(r#"<th class="number">Used</th><th>Declared</th><th>Lets pass</th>"#);
    table(headings, run.report.target.quirks.iter().map(row).collect())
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
