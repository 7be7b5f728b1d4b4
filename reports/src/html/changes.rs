//! What changed in each step, in words.

use std::collections::BTreeMap;

use schedcheck_models::{Name, Reply, Seconds, Subject};

use super::parts::table;
use super::phrases::{self, Phrase, Shown, list};
use super::scene::Scene;
use super::story::{Change, Moment, Thing};
use crate::wording::{counted, cut};
use crate::{Markup, markup};

const MOST_ROWS: usize = 12;
const MOST_LINES: usize = 6;

/// What is worth saying of a thing before a change, and after it.
fn wording(change: &Change) -> [Vec<String>; 2] {
    let [before, after] = [change.before, change.after].map(|view| view.map(phrases::of).unwrap_or_default());
    [(&before, &after), (&after, &before)].map(|(own, other)| {
        let is_said = |phrase: &&Phrase| match phrase.shown {
            Shown::Always => true,
            Shown::IfChanged => !other.is_empty() && !other.contains(phrase),
            Shown::IfWrong => false,
        };
        own.iter().filter(is_said).map(|phrase| phrase.text.clone()).collect()
    })
}

/// The phrases that the other cell lacks stand out.
fn cell(own: &[String], other: &[String], draw: fn(&str) -> Markup) -> Markup {
    let phrase = |(index, phrase): (usize, &String)| {
        let text =
            if other.is_empty() || other.contains(phrase) { markup!("{}", phrase) } else { draw(phrase) };
        markup!("{}{}", if index == 0 { "" } else { ", " }, text)
    };
    if own.is_empty() { markup!("—") } else { own.iter().enumerate().map(phrase).collect() }
}

struct Row {
    is_concerned: bool,
    cells: Markup,
}

fn said(time: Seconds, who: &str, text: &str) -> Row {
    // A log ends with what matters.
    let earlier = text.lines().count().saturating_sub(MOST_LINES);
    let text = Markup::lines(text.lines().skip(earlier).map(|line| cut(line, 500)));
    let cells = markup!(
        r#"<td>{}</td><th scope="row">{}</th><td colspan="2" class="lines">{}</td>"#,
        time,
        who,
        text
    );
    Row { is_concerned: false, cells }
}

fn rows_of(scene: &Scene, moment: &Moment) -> Vec<Row> {
    let exchange = moment.exchange;
    let refusals = exchange.actions.iter().zip(&exchange.replies).filter_map(|(action, reply)| match reply {
        Reply::Refused(why) => Some(said(moment.time, &format!("refused {}", action.verb()), why)),
        Reply::Accepted => None,
    });
    let complaints = exchange
        .observation
        .complaints
        .iter()
        .map(|complaint| said(moment.time, "complaint", &complaint.text));
    // Nodes that changed alike share a row.
    let mut groups: BTreeMap<_, (String, Vec<Name>)> = BTreeMap::new();
    for change in &moment.changes {
        let is_concerned = scene.is_marked && scene.story.concerned.contains(&change.thing);
        let [before, after] = wording(change);
        let (place, node) = match change.thing {
            Thing::Subject(Subject::Scope(_)) if !is_concerned => continue,
            Thing::Subject(Subject::Node(node)) => {
                (Thing::Subject(Subject::Node(Name::default())), Some(node))
            }
            other => (other, None),
        };
        if before != after {
            groups
                .entry((place, is_concerned, before, after))
                .or_insert_with(|| (change.thing.name(change.after.or(change.before)), Vec::new()))
                .1
                .extend(node);
        }
    }
    let changes = groups.into_iter().map(|((_, is_concerned, before, after), (thing, nodes))| {
        let what =
            if nodes.len() > 1 { format!("nodes {}", list(&nodes.into_iter().collect())) } else { thing };
        let cells = markup!(
            r#"<td>{}</td><th scope="row">{}</th><td>{}</td><td>{}</td>"#,
            moment.time,
            what,
            cell(&before, &after, |phrase| markup!("<del>{}</del>", phrase)),
            cell(&after, &before, |phrase| markup!("<ins>{}</ins>", phrase))
        );
        Row { is_concerned, cells }
    });
    refusals.chain(changes).chain(complaints).collect()
}

fn at_stop(scene: &Scene, stop: usize) -> Markup {
    let story = scene.story;
    let mut rows: Vec<Row> = story.at(stop).iter().flat_map(|moment| rows_of(scene, moment)).collect();
    if let Some(failure) =
        story.history.failure.as_ref().filter(|failure| story.stop_of(failure.step) == stop)
    {
        rows.push(Row { is_concerned: true, ..said(story.end(), "no answer", &failure.error.to_string()) });
    }
    // The latest of the rows that concern the finding stay, and then the latest of the others.
    let mut kept: Vec<usize> = (0..rows.len()).rev().collect();
    kept.sort_by_key(|&index| !rows[index].is_concerned);
    kept.truncate(MOST_ROWS);
    kept.sort();
    let row = |&index: &usize| {
        markup!(
            "<tr{}>{}</tr>\n",
            markup!(r#" class="concerned""#).when(rows[index].is_concerned),
            rows[index].cells
        )
    };
    let note = match rows.len() - kept.len() {
        _ if rows.is_empty() => "Nothing that the target shows changed.".into(),
        0 => String::new(),
        more => format!("Not listed: {}.", counted(more, "other change")),
    };
    markup!(
        "<figcaption>{}</figcaption>{}{}",
        if stop == 0 {
            "At the start".into()
        } else {
            format!("What changed in step {}", story.earlier + stop)
        },
        table(
            markup!("<th>At</th><th>What</th><th>Before</th><th>After</th>"),
            kept.iter().map(row).collect()
        ),
        markup!(r#"<p class="quiet">{}</p>"#, note).when(!note.is_empty())
    )
}

pub(super) fn render(scene: &Scene) -> Markup {
    let panels = scene.at_each_stop(|stop| markup!("<figure>{}</figure>", at_stop(scene, stop)));
    markup!("<div class=\"changes\" aria-live=\"polite\">\n{}</div>\n", panels)
}
