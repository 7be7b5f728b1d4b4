//! The records, events and answers to queries that a finding of the accounting database is about.

use schedcheck_judge::Symptom;
use schedcheck_models::{BookEntry, Books, JobRecord, Lookup, Name, NodeEvent, Period, Seconds, Subject};

use crate::html::parts::{figure, table};
use crate::html::phrases::list;
use crate::html::scene::Scene;
use crate::wording::{counted, few};
use crate::{Markup, markup};

/// Of each kind.
const MOST_ENTRIES: usize = 8;

/// The cell of an entry that a symptom is about.
#[derive(Clone, Copy, PartialEq)]
enum Cell {
    From,
    To,
    Says,
    /// What is wrong is that there is no such entry.
    Missing,
}

fn wrong_cells(scene: &Scene) -> &'static [Cell] {
    use Symptom as S;
    match scene.mark.symptom {
        Some(S::NoStartTime) => &[Cell::From],
        Some(S::RunawayJob | S::RunawayJobThatHasNotRun) => &[Cell::To],
        Some(S::EventOfANodeInService) if scene.mark.names("still open") => &[Cell::To],
        Some(S::ClosedTooSoon | S::RecordEndsLate | S::RecordEndsEarly) => &[Cell::To],
        Some(S::RunHasNoRecord | S::RecordGone | S::OutageHasNoEvent) => &[Cell::Missing],
        Some(S::EventOfANodeInService | S::RecordOfNoRun | S::EventsOverlap | S::EventChanged) => {
            &[Cell::From, Cell::To]
        }
        Some(S::JobMissing | S::JobOfAnotherNode | S::JobOfAnotherTime) => &[],
        _ => &[Cell::Says],
    }
}

fn entry(scene: &Scene, what: &str, times: [Option<Seconds>; 2], says: &str, wrong: &[Cell]) -> Markup {
    let time = |time: Option<Seconds>, none: &str| time.map_or(none.into(), |time| time.to_string());
    markup!(
        "<tr><th scope=\"row\">{}</th><td class=\"when\">{}</td><td class=\"when\">{}</td><td>{}</td></tr>\n",
        what,
        scene.value(&time(times[0], "none"), wrong.contains(&Cell::From)),
        scene.value(&time(times[1], "still open"), wrong.contains(&Cell::To)),
        scene.value(says, wrong.contains(&Cell::Says))
    )
}

/// Of several entries, the wrong one is that whose start the finding gives, or else the last.
fn entries(scene: &Scene, what: &str, mut own: Vec<([Option<Seconds>; 2], String)>) -> Markup {
    own.drain(..own.len().saturating_sub(MOST_ENTRIES));
    let is_named = |([start, _], _): &([Option<Seconds>; 2], String)| {
        start.is_some_and(|start| scene.mark.names(&format!("from {start}")))
    };
    let (wrong, cells) = (own.iter().rposition(is_named).or(own.len().checked_sub(1)), wrong_cells(scene));
    let row = |(index, (times, says)): (usize, &([Option<Seconds>; 2], String))| {
        entry(scene, what, *times, says, if Some(index) == wrong { cells } else { &[] })
    };
    let mut rows: Markup = own.iter().enumerate().map(row).collect();
    if own.is_empty() || cells == [Cell::Missing] {
        let none = scene.value(if own.is_empty() { "there is none" } else { "there is no other" }, true);
        rows += markup!("<tr><th scope=\"row\">{}</th><td colspan=\"3\">{}</td></tr>\n", what, none);
    }
    rows
}

fn records(scene: &Scene, books: &Books, job: Name) -> Markup {
    let record = |own: &JobRecord| {
        let JobRecord { state, user, account, .. } = own;
        let (cpus, nodes) = (counted(own.cpus, "CPU"), list(&own.nodes));
        let billing = own.billing.map(|billing| format!(", billed as {billing}")).unwrap_or_default();
        ([own.start, own.end], format!("{state}, {cpus} on {nodes}{billing}, for {user} in {account}"))
    };
    let own = books.jobs.iter().filter(|own| own.job == job);
    entries(scene, &format!("record of job {job}"), own.map(record).collect())
}

fn events(scene: &Scene, books: &Books, node: Name) -> Markup {
    let event = |own: &NodeEvent| ([Some(own.start), own.end], "out of service".into());
    let own = books.events.iter().filter(|own| own.node == node);
    entries(scene, &format!("event of node {node}"), own.map(event).collect())
}

/// Queries for one node differ in the time that they ask about.
fn query(scene: &Scene, Lookup { node, since }: Lookup, found: &[JobRecord]) -> Markup {
    let found = few(found.iter().map(|own| format!("job {}", own.job))).join(", ");
    let answer = format!("finds {}", if found.is_empty() { "nothing" } else { &found });
    let is_wrong = scene.mark.names(&format!("{node} {}", Period { start: since, end: Seconds::UNLIMITED }));
    let times = [Some(since), Some(scene.story.end())];
    entry(
        scene,
        &format!("query for node {node}"),
        times,
        &answer,
        if is_wrong { &[Cell::Says] } else { &[] },
    )
}

pub fn render(scene: &Scene) -> Markup {
    let (mut jobs, mut nodes, mut queried) = (Vec::new(), Vec::new(), Vec::new());
    for subject in &scene.mark.subjects {
        match *subject {
            Subject::Books(BookEntry::Records { job }) => jobs.push(job),
            Subject::Books(BookEntry::Events { node }) => nodes.push(node),
            Subject::Books(BookEntry::Lookup { job, node }) => {
                jobs.push(job);
                queried.push(node);
            }
            _ => {}
        }
    }
    jobs.dedup();
    let Some(reading) = scene.story.last_reading() else { return Markup::default() };
    let lookups = reading.audit.lookups.iter().zip(&reading.books.found);
    let mut lookups: Vec<_> = lookups.filter(|(lookup, _)| queried.contains(&lookup.node)).collect();
    lookups.sort_by_key(|(lookup, _)| !scene.mark.names(lookup.node.as_str()));
    let rows = (jobs.iter().take(MOST_ENTRIES).map(|&job| records(scene, &reading.books, job)))
        .chain(nodes.iter().take(MOST_ENTRIES).map(|&node| events(scene, &reading.books, node)))
        .chain(lookups.iter().take(MOST_ENTRIES).map(|(lookup, found)| query(scene, **lookup, found)));
    let headings = markup!("<th>Entry</th><th>From</th><th>To</th><th>Says</th>");
    figure("In the database", table(headings, rows.collect()))
}
