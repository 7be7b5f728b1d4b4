//! What changed in each step, in words.

use std::collections::BTreeMap;

use schedcheck_models::{Hostlist, JobState, JobView, Name, PoolView, Reply, Seconds, Subject};

use super::stepper::Scene;
use super::story::{Moment, Thing, View};
use super::tables::table;
use crate::wording::{counted, cut};
use crate::{Markup, markup};

const MOST_ROWS: usize = 12;
const MOST_CHARS: usize = 160;

fn list(nodes: &Hostlist) -> String {
    cut(&nodes.to_string(), MOST_CHARS)
}

fn job_phrases(job: &JobView) -> Vec<Option<String>> {
    let is_waiting = job.state == JobState::Pending;
    let state = if job.is_cleaning() { "in its health check" } else { job.state.word() };
    let nodes = if is_waiting { &job.planned } else { &job.nodes.names };
    let place =
        job.block.as_ref().map(|block| block.site.to_string()).or((!nodes.is_empty()).then(|| list(nodes)));
    vec![
        Some(state.into()),
        job.held.then(|| "held".into()),
        job.start.filter(|_| is_waiting).map(|start| format!("expected at {start}")),
        place.map(|place| format!("on {place}")),
        job.end.filter(|_| job.state == JobState::Running).map(|end| format!("until {end}")),
        job.is_configuring().then(|| "configuring".into()),
        (job.restarts > 0).then(|| format!("after {}", counted(job.restarts, "requeue"))),
        job.exit.filter(|&exit| exit != 0).map(|exit| format!("exit {exit}")),
    ]
}

/// What a job asks for matters only where that is what changed.
fn terms_phrases(job: &JobView) -> Vec<Option<String>> {
    let terms = &job.terms;
    let partitions: Vec<&str> = terms.partitions.iter().map(Name::as_str).collect();
    vec![
        Some(format!("{} of {}", counted(terms.nodes, "node"), terms.each)),
        Some(format!("limit {}", terms.limit)),
        Some(format!("partition {}", partitions.join(","))),
        terms.qos.map(|qos| format!("QOS {qos}")),
        terms.account.map(|account| format!("account {account}")),
        terms.reservation.map(|name| format!("reservation {name}")),
        terms.deadline.map(|deadline| format!("deadline {deadline}")),
        job.begin.map(|begin| format!("begin {begin}")),
    ]
}

fn phrases(view: View, with_terms: bool) -> Vec<String> {
    let flag = |applies: bool, word: &str| applies.then(|| word.to_string());
    let phrases = match view {
        View::Job(job) if with_terms => [job_phrases(job), terms_phrases(job)].concat(),
        View::Job(job) => job_phrases(job),
        View::Node(node) => {
            let flags = [
                flag(node.drain, "drained"),
                flag(node.completing, "completing"),
                flag(node.silent, "silent"),
            ];
            let used = [
                format!("{} of {} CPUs", node.used.cpus, node.capacity.cpus),
                format!("{} of memory", node.used.memory),
            ];
            let gres = node
                .capacity
                .gres
                .iter()
                .map(|(kind, all)| format!("{} of {all} {kind}", node.used.gres.get(kind).unwrap_or(&0)));
            [Some(node.state.to_string())]
                .into_iter()
                .chain(flags)
                .chain(used.into_iter().chain(gres).map(Some))
                .collect()
        }
        View::Partition(view) => {
            let limit = format!("up to {}", view.max_time);
            [view.state.to_string(), list(&view.nodes.names), format!("tier {}", view.tier), limit]
                .map(Some)
                .into()
        }
        View::Reservation(view) => {
            [list(&view.nodes.names), format!("from {} to {}", view.start, view.end)].map(Some).into()
        }
        View::License(view) => vec![Some(format!("{} of {} used", view.used, view.total))],
        View::Usage(view) => {
            view.used.iter().map(|(measure, used)| Some(format!("{measure} {used}"))).collect()
        }
        View::Block(view) => {
            vec![Some(view.site.to_string()), Some(view.state.to_string()), flag(view.error, "in error")]
        }
        View::Pool(PoolView { space, used, .. }) => [
            format!("{used} used"),
            format!("{} free", space.free),
            format!("granules of {}", space.granularity),
        ]
        .map(Some)
        .into(),
        View::Buffer(view) => vec![Some(view.size.to_string()), view.pool.map(|pool| format!("in {pool}"))],
    };
    phrases.into_iter().flatten().collect()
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
    let text = Markup::lines(cut(text, 2_000).lines());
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
    let mut groups: BTreeMap<_, (Thing, Vec<Name>)> = BTreeMap::new();
    for change in &moment.changes {
        let is_concerned = scene.is_marked && scene.story.concerned.contains(&change.thing);
        let with_terms = matches!((change.before, change.after), (Some(View::Job(old)), Some(View::Job(new))) if terms_phrases(old) != terms_phrases(new));
        let [before, after] = [change.before, change.after]
            .map(|view| view.map(|view| phrases(view, with_terms)).unwrap_or_default());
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
                .or_insert((change.thing, Vec::new()))
                .1
                .extend(node);
        }
    }
    let changes = groups.into_iter().map(|((_, is_concerned, before, after), (thing, nodes))| {
        let what = if nodes.len() > 1 {
            format!("nodes {}", list(&nodes.into_iter().collect()))
        } else {
            thing.to_string()
        };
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
