//! A run as one page that needs nothing else. It is whole without its script, which steps through findings and copies.

mod axis;
pub mod certificate;
mod changes;
pub mod chart;
mod coverage;
mod decision;
mod deeds;
mod demands;
mod document;
mod finding;
mod lanes;
mod logs;
mod parts;
mod phrases;
mod pictures;
mod postmortem;
mod ranking;
mod scene;
mod shares;
mod spans;
mod stepper;
mod story;
mod tables;
mod timeline;
mod waits;
mod workload;

pub use self::document::document;
use self::finding::Detail;
use self::parts::prose;
pub use self::parts::{badge, section};
use crate::run::Summary;
use crate::triage::{Fault, folder_number};
use crate::wording::date_of;
use crate::{Markup, Run, markup};

/// With more new findings than this, all start folded, so that their titles make a list.
const MOST_OPEN: usize = 3;
const MOST_DRAWN: usize = 200;

fn header(run: Run, tool: &str) -> Markup {
    let Summary { subject, result, extent } = run.summary();
    markup!(
        "<header>\n<p class=\"product\">schedcheck {}{}</p>\n<h1>{} <span>{}</span></h1>\n\
         <p class=\"summary\"><strong>{}</strong> <span>{}</span></p>\n</header>\n",
        tool,
        date_of(run.report).map(|date| markup!(" · <time>{}</time>", date)).unwrap_or_default(),
        badge(run.report.verdict.into(), &run.word()),
        subject,
        result,
        extent
    )
}

/// The cards of one fault stand together, under its name if it has one.
fn fault_cards(fault: &Fault, cards: Markup) -> Markup {
    let unnamed =
        (fault.0.len() > 1).then(|| format!("{} findings that seem to be one fault", fault.0.len()));
    match fault.known_as().or(unnamed) {
        Some(title) => markup!("<div class=\"fault\">\n<p>{}</p>\n{}</div>\n", prose(&title), cards),
        None => cards,
    }
}

/// `tool` is the version of schedcheck that made the run.
pub fn render(run: Run, tool: &str) -> String {
    let faults = run.faults();
    let are_few = run.findings().iter().filter(|listed| listed.is_new()).count() <= MOST_OPEN;
    let (mut opened, mut drawn) = (0, 0);
    let mut detail = |is_new: bool| {
        (opened, drawn) = (opened + usize::from(is_new), drawn + 1);
        Detail { is_open: is_new && are_few && opened <= MOST_OPEN, is_drawn: drawn <= MOST_DRAWN }
    };
    let mut cards = Markup::default();
    for tier in ranking::tiers(&faults) {
        cards += markup!("<p class=\"tier\">{}</p>\n", ranking::tier_title(tier)).when(faults.len() > 1);
        for fault in tier {
            let own = fault.0.iter().map(|&listed| finding::of_finding(run, listed, detail(listed.is_new())));
            cards += fault_cards(fault, own.collect());
        }
    }
    let differences = run.differences().iter().zip(1..).map(|(difference, place)| {
        let number = folder_number(difference.scenario.as_deref()).unwrap_or(place);
        finding::of_difference(run, difference, number, detail(true))
    });
    let is_alone = run.report.scenarios.len() == 1;
    let passages = run.report.scenarios.iter().zip(1..).filter_map(|(result, number)| {
        finding::of_passage(result, number, Detail { is_open: is_alone, is_drawn: true })
    });
    let body = [
        header(run, tool),
        run.decision().map(decision::render).unwrap_or_default(),
        section(
            "Waits",
            run.report.workload.iter().filter_map(|own| own.waits.as_ref()).map(waits::render).collect(),
        ),
        ranking::render(&faults),
        section("Findings", cards),
        section("Differences", differences.collect()),
        section("Timelines", passages.collect()),
        section("Workload", run.report.workload.iter().map(workload::render).collect()),
        section("Notes", tables::remarks(run)),
        section("Invariants", tables::invariants(run)),
        section("Coverage", run.report.coverage.iter().map(coverage::render).collect()),
        section("Quirks", tables::quirks(run)),
        section("Scenarios", tables::scenarios(run)),
    ];
    let title = format!("{} {} · schedcheck", run.word(), run.summary().subject);
    document(&title, body.into_iter().collect())
}
