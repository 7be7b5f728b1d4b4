//! A run as one page that needs nothing else. It is whole without its script, which only steps through findings.

mod axis;
pub mod certificate;
mod changes;
pub mod chart;
mod finding;
mod pictures;
mod spans;
mod stepper;
mod story;
mod tables;
mod timeline;
mod workload;

use schedcheck_models::Step;

use crate::run::Summary;
use crate::{Markup, Run, Status, markup};

/// With more new findings than this, all start folded, so that their titles make a list.
const MOST_OPEN: usize = 3;
const MOST_DRAWN: usize = 200;

/// A page with the report's style and script, for any content. It may load nothing.
pub fn document(title: &str, body: Markup) -> String {
    let page = markup!(
        r#"<!DOCTYPE html>
{}
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>{}</title>
<style>
{}{}</style>
</head>
<body>
<main>
{}
</main>
<script>
{}</script>
</body>
</html>
"#,
        Markup::trusted(crate::SIGNATURE),
        title,
        Markup::trusted(include_str!("page.css")),
        Markup::trusted(include_str!("pictures.css")),
        body,
        Markup::trusted(include_str!("page.js")),
    );
    page.into_string()
}

/// A titled part of a page, or nothing if it has no content.
pub fn section(title: &str, content: Markup) -> Markup {
    let (id, has_content) = (title.to_lowercase().replace(' ', "-"), !content.is_empty());
    markup!("<section id=\"{}\">\n<h2>{}</h2>\n{}</section>\n", id, title, content).when(has_content)
}

/// A word with the sign and the colour of a status.
pub fn badge(status: Status, word: &str) -> Markup {
    markup!(r#"<span class="badge {}">{}</span>"#, status.to_string().replace(' ', "-"), word)
}

fn header(run: Run, tool: &str) -> Markup {
    let Summary { subject, result, extent } = run.summary();
    markup!(
        "<header>\n<p class=\"product\">schedcheck {}</p>\n<h1>{} <span>{}</span></h1>\n\
         <p class=\"summary\"><strong>{}</strong> <span>{}</span></p>\n</header>\n",
        tool,
        badge(run.report.verdict.into(), run.report.verdict.word()),
        subject,
        result,
        extent
    )
}

/// `tool` is the version of schedcheck that made the run. `step_line` spells a step as a scenario file does.
pub fn render(run: Run, tool: &str, step_line: fn(&Step) -> String) -> String {
    let findings = run.findings();
    let are_few = findings.iter().filter(|(_, found)| !found.known).count() <= MOST_OPEN;
    let place = |index: usize, is_new: bool| finding::Place {
        number: index + 1,
        is_open: is_new && are_few && index < MOST_OPEN,
        is_drawn: index < MOST_DRAWN,
        step_line,
    };
    let cards = (findings.iter().enumerate())
        .map(|(index, (label, found))| finding::of_finding(run, label, found, place(index, !found.known)));
    let differences = (run.differences().iter().zip(findings.len()..))
        .map(|(difference, index)| finding::of_difference(run, difference, place(index, true)));
    let body = [
        header(run, tool),
        section("Findings", cards.collect()),
        section("Differences", differences.collect()),
        section("Workload", run.report.workload.iter().map(workload::render).collect()),
        section("Notes", tables::remarks(run)),
        section("Invariants", tables::invariants(run)),
        section("Scenarios", tables::scenarios(run)),
    ];
    let title = format!("{} {} · schedcheck", run.report.verdict.word(), run.summary().subject);
    document(&title, body.into_iter().collect())
}
