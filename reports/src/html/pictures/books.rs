//! What the accounting database answered: a rollup's columns against the ledger's, and the entries concerned.

use std::collections::BTreeSet;

use schedcheck_judge::{Judge, Moment};
use schedcheck_models::{BookEntry, Column, JobRecord, Name, NameSet, Period, Rollup, Seconds, Subject};

use super::{Pair, figure, pairs};
use crate::html::stepper::Scene;
use crate::html::story::Story;
use crate::html::tables::table;
use crate::wording::{counted, cut, grouped};
use crate::{Markup, Reading, markup};

const MOST_ENTRIES: usize = 8;

fn columns(allowed: [(Column, u128, u128); 5], rollup: &Rollup) -> Vec<Pair> {
    let pair = |(column, least, most)| {
        let (name, shown) = match column {
            Column::Allocated => ("allocated", rollup.allocated.into()),
            Column::Down => ("down", rollup.down.into()),
            Column::PlannedDown => ("planned down", rollup.planned_down.into()),
            Column::Demand => {
                ("waiting demand", u128::from(rollup.planned) + u128::from(rollup.overcommitted))
            }
            _ => ("all the time", rollup.reported.into()),
        };
        Pair { name: name.into(), least, most, shown }
    };
    allowed.map(pair).into()
}

/// Each period that was read at the story's end. What a column may hold is the judge's to say, so it follows again.
fn last_rollups(story: &Story) -> Vec<(Period, Vec<Pair>)> {
    let history = story.history;
    let mut judge = Judge::new(history.cluster.clone().complete(), history.promises.clone(), &history.target);
    let mut rollups = Vec::new();
    for exchange in story.moments.iter().map(|moment| moment.exchange) {
        let (actions, replies) = (&exchange.actions, &exchange.replies);
        judge.observe(Moment { actions, replies, observation: exchange.observation.clone() });
        rollups.clear();
        for Reading { audit, books, .. } in &exchange.readings {
            for (&period, rollup) in audit.periods.iter().zip(&books.rollups) {
                rollups.extend(judge.allowed_usage(period).map(|allowed| (period, columns(allowed, rollup))));
            }
            judge.audit(audit, books);
        }
    }
    rollups
}

/// The period that the finding names, or else the first that is wrong.
fn rollup(story: &Story, entries: &BTreeSet<BookEntry>) -> Markup {
    let is_named = |own: Period| {
        entries.iter().any(|entry| matches!(entry, BookEntry::Usage { period, .. } if *period == own))
    };
    let is_wrong =
        |columns: &[Pair]| columns.iter().any(|pair| !(pair.least..=pair.most).contains(&pair.shown));
    let telling =
        last_rollups(story).into_iter().filter(|(period, columns)| is_named(*period) || is_wrong(columns));
    let Some((period, columns)) = telling.min_by_key(|(period, _)| !is_named(*period)) else {
        return Markup::default();
    };
    figure(
        &format!("Usage {period}, in CPU-seconds"),
        pairs(["Column", "Expected", "Reported"], &columns, grouped),
    )
}

fn entry(what: String, start: Option<Seconds>, end: Option<Seconds>, rest: String) -> Markup {
    let spell = |time: Option<Seconds>, none: &str| time.map_or(none.into(), |time| time.to_string());
    markup!(
        "<tr><th scope=\"row\">{}</th><td>{}</td><td>{}</td><td>{}</td></tr>\n",
        what,
        spell(start, "none"),
        spell(end, "still open"),
        rest
    )
}

fn record(what: String, record: &JobRecord) -> Markup {
    let nodes = cut(&record.nodes.to_string(), 160);
    entry(
        what,
        record.start,
        record.end,
        format!("{}, {}, on {nodes}", record.state, counted(record.cpus, "CPU")),
    )
}

fn listed(Reading { audit, books, .. }: &Reading, entries: &BTreeSet<BookEntry>) -> Markup {
    let jobs: NameSet = entries
        .iter()
        .filter(|entry| !matches!(entry, BookEntry::Events { .. }))
        .flat_map(|entry| entry.names())
        .collect();
    let records = books
        .jobs
        .iter()
        .filter(|own| jobs.contains(&own.job))
        .map(|own| record(format!("record of job {}", own.job), own));
    let events =
        books.events.iter().filter(|event| entries.contains(&BookEntry::Events { node: event.node }));
    let events = events.map(|event| {
        entry(format!("event of node {}", event.node), Some(event.start), event.end, "out of service".into())
    });
    let is_asked = |asked: Name| {
        entries.iter().any(|entry| matches!(entry, BookEntry::Lookup { node, .. } if *node == asked))
    };
    let found = audit.lookups.iter().zip(&books.found).filter(|(lookup, _)| is_asked(lookup.node)).flat_map(
        |(lookup, found)| {
            let what = format!("query for node {}", lookup.node);
            let nothing = found.is_empty().then(|| {
                markup!("<tr><th scope=\"row\">{}</th><td colspan=\"3\">finds nothing</td></tr>\n", what)
            });
            found.iter().map(move |own| record(format!("{what} finds job {}", own.job), own)).chain(nothing)
        },
    );
    let rows = records.take(MOST_ENTRIES).chain(events.take(MOST_ENTRIES)).chain(found.take(MOST_ENTRIES));
    figure(
        "In the database",
        table(markup!("<th>Entry</th><th>From</th><th>To</th><th>Says</th>"), rows.collect()),
    )
}

pub fn render(scene: &Scene) -> Markup {
    let entry = |subject: &Subject| if let Subject::Books(entry) = subject { Some(*entry) } else { None };
    let entries: BTreeSet<BookEntry> = scene.mark.subjects.iter().filter_map(entry).collect();
    match scene.story.last_reading().filter(|_| !entries.is_empty()) {
        Some(reading) => [rollup(scene.story, &entries), listed(reading, &entries)].into_iter().collect(),
        None => Markup::default(),
    }
}
