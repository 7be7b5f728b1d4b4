//! Nodes against time. Nodes that were used alike share a row, so the size of the cluster costs no room.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;

use schedcheck_models::{Hostlist, JobState, JobView, Name, NameMap, NameSet, Seconds, Subject};

use super::axis::percent;
use super::deeds;
use super::lanes::{Extent, Lanes, MOST_LANES};
use super::scene::Scene;
use super::spans::{Kind, Span};
use super::story::{Story, Thing, View};
use crate::wording::{counted, cut, few, grouped};
use crate::{Markup, markup};

/// Up to this many nodes, each has a row of its own.
const MOST_SINGLE: usize = 8;
/// In bars, one above the other.
const MOST_HEIGHT: usize = 32;
const MOST_SPANS_IN_ROW: usize = 200;

pub(super) struct Band {
    nodes: Hostlist,
    is_concerned: bool,
    /// The side and the place of each span that is on these nodes.
    spans: Vec<(usize, usize)>,
}

pub(super) struct Bands {
    drawn: Vec<Band>,
    nodes: usize,
}

impl Bands {
    /// In characters, with room for a mark.
    pub fn widest_name(&self) -> usize {
        let width = |band: &Band| band.nodes.to_string().len() + if band.is_concerned { 2 } else { 0 };
        self.drawn.iter().map(width).max().unwrap_or(0)
    }
}

/// The most spans that are current at one stop.
fn depth(spans: &[&Span]) -> usize {
    let mut edges: Vec<(usize, isize)> =
        spans.iter().flat_map(|span| [(span.stops.start, 1), (span.stops.end, -1)]).collect();
    edges.sort_unstable();
    let current = edges.into_iter().scan(0, |count, (_, change)| {
        *count += change;
        Some(*count)
    });
    current.max().unwrap_or(0).unsigned_abs()
}

/// The sides of a `diff` get the same rows.
pub(super) fn bands(story: &Story, sides: &[Vec<Span>]) -> Bands {
    let mut spans_on: NameMap<Vec<(usize, usize)>> = NameMap::default();
    for (side, spans) in sides.iter().enumerate() {
        for (place, span) in spans.iter().enumerate() {
            span.nodes.iter().for_each(|&node| spans_on.entry(node).or_default().push((side, place)));
        }
    }
    let shown = story.changes().filter_map(|(_, change)| match change.thing {
        Thing::Subject(Subject::Node(node)) => Some(node),
        _ => None,
    });
    let mut listed = NameSet::default();
    let nodes: Vec<Name> =
        story.history.cluster.node_names().chain(shown).filter(|&node| listed.insert(node)).collect();
    let mut groups: HashMap<_, (usize, Vec<Name>)> = HashMap::new();
    for (order, &node) in nodes.iter().enumerate() {
        let is_concerned = story.concerned.contains(&Thing::Subject(Subject::Node(node)));
        let alike = (
            spans_on.remove(&node).unwrap_or_default(),
            is_concerned,
            (nodes.len() <= MOST_SINGLE).then_some(node),
        );
        groups.entry(alike).or_insert((order, Vec::new())).1.push(node);
    }
    let mut drawn: Vec<(usize, Band)> = (groups.into_iter())
        .map(|((spans, is_concerned, _), (order, nodes))| {
            (order, Band { nodes: nodes.into_iter().collect(), is_concerned, spans })
        })
        .collect();
    let has_concerned_job =
        |band: &Band| band.spans.iter().any(|&(side, place)| sides[side][place].is_concerned);
    drawn.sort_by_cached_key(|(order, band)| (!band.is_concerned, !has_concerned_job(band), *order));
    let mut height = 0;
    let has_room = |(_, band): &&(usize, Band)| {
        let spans: Vec<&Span> = band.spans.iter().map(|&(side, place)| &sides[side][place]).collect();
        height += depth(&spans).div_ceil(sides.len()).clamp(1, MOST_LANES);
        height <= MOST_HEIGHT
    };
    drawn.truncate(drawn.iter().take_while(has_room).count());
    drawn.sort_by_key(|(order, _)| *order);
    Bands { drawn: drawn.into_iter().map(|(_, band)| band).collect(), nodes: nodes.len() }
}

/// The span while it is current, and its trace afterwards. Nothing if the row is full.
fn bars(scene: &Scene, span: &Span, lanes: &mut Lanes) -> Option<Markup> {
    let place = |time: Seconds| scene.time.place(time.0 as f64);
    let start = place(span.start);
    let last_seen = scene.story.time_at(span.stops.end.saturating_sub(1));
    let is_endless = span.due.is_none()
        && matches!(span.kind, Kind::Running | Kind::Reserved | Kind::Planned | Kind::Recorded);
    let due = span.due.map(place).or(is_endless.then_some(1.0));
    let current = Extent { stops: span.stops.clone(), across: start..due.unwrap_or(place(last_seen) + 0.02) };
    let trace = span.end.map(|end| Extent { stops: span.stops.end..usize::MAX, across: start..place(end) });
    let (word, name) = (span.kind.word(), span.name.map(|name| name.as_str()).unwrap_or_default());
    let label = match span.kind {
        Kind::Running | Kind::Planned | Kind::WasPlanned => markup!("<span>{}</span>", name),
        _ => markup!("<span>{} <i>{}</i></span>", name, word),
    };
    let draw = |stops: Range<usize>, class: &str, end: f64, until: String| {
        let title = format!("{name} {word} from {}{until}", span.start);
        // The name of a job that is concerned may be wider than its bar, and then grows away from the edge.
        let concerned = if start > 0.6 { " concerned late" } else { " concerned" };
        let class =
            format!("bar {} {class}{}", span.kind.class(), if span.is_concerned { concerned } else { "" });
        let is_drawn = !stops.is_empty() && start < 1.0;
        is_drawn.then(|| (class, title, scene.during(stops), end))
    };
    let is_live = span.kind < Kind::Reserved;
    let until = span.due.map(|due| format!(" to {due}")).unwrap_or_default();
    let drawn = [
        draw(
            current.stops.clone(),
            if due.is_none() {
                "open"
            } else if is_live {
                "live"
            } else {
                ""
            },
            due.unwrap_or(start),
            until,
        ),
        span.end.and_then(|end| draw(span.stops.end..usize::MAX, "over", place(end), format!(" to {end}"))),
    ];
    let lane = lanes.place([current].into_iter().chain(trace).collect(), span.is_concerned)?;
    let bar = |(class, title, during, end): (String, String, Markup, f64)| {
        markup!(
            r#"<div class="{}" title="{}" {} style="--from:{};--to:{};--lane:{}">{}</div>"#,
            class,
            title.trim(),
            during,
            percent(start),
            percent(end),
            lane,
            label
        )
    };
    Some(drawn.into_iter().flatten().map(bar).collect())
}

/// Also returns how many spans found no room.
fn row(scene: &Scene, band: &Band, mut spans: Vec<&Span>, all_nodes: usize) -> (Markup, usize) {
    let count = spans.len();
    if count > MOST_SPANS_IN_ROW || depth(&spans) >= MOST_LANES {
        spans.sort_by_key(|span| (!span.is_concerned, std::cmp::Reverse(span.stops.end)));
    }
    let mut lanes = Lanes::default();
    let drawn: Vec<Markup> =
        spans.iter().take(MOST_SPANS_IN_ROW).filter_map(|span| bars(scene, span, &mut lanes)).collect();
    let (left_out, names) = (count - drawn.len(), cut(&band.nodes.to_string(), 200));
    let row = markup!(
        "<div class=\"row{}\" style=\"--lanes:{};--share:{}\"><div class=\"nodes\" title=\"{}\"><span>{}</span>{}</div><div class=\"track\">{}</div></div>\n",
        if band.is_concerned && scene.is_marked { " concerned" } else { "" },
        lanes.count(),
        format!(
            "{:.3}",
            if all_nodes > MOST_SINGLE && !band.spans.is_empty() {
                band.nodes.len() as f64 / all_nodes as f64
            } else {
                0.0
            }
        ),
        names,
        names,
        markup!("<small>{} nodes</small>", grouped(band.nodes.len() as u64)).when(band.nodes.len() > 1),
        drawn.into_iter().collect::<Markup>()
    );
    (row, left_out)
}

/// A waiting job may have no place in the plan, and then has no bar.
fn queue(scene: &Scene) -> Markup {
    let mut waiting: BTreeMap<(bool, Name), &JobView> = BTreeMap::new();
    scene.at_each_stop(|stop| {
        for change in scene.story.at(stop).iter().flat_map(|moment| &moment.changes) {
            let Thing::Subject(Subject::Job(name)) = change.thing else { continue };
            let key = (!scene.story.concerned.contains(&change.thing), name);
            match change.after {
                Some(View::Job(job)) if job.state == JobState::Pending => waiting.insert(key, job),
                _ => waiting.remove(&key),
            };
        }
        let named = few(waiting.values().map(|job| match job.start {
            _ if job.held => format!("{} (held)", job.job),
            Some(start) => format!("{} (expected at {start})", job.job),
            None => format!("{} (no expected start)", job.job),
        }));
        markup!("Waiting: {}", named.join(", ")).when(!named.is_empty())
    })
}

pub(super) fn legend<'a>(entries: impl Iterator<Item = (String, &'a str)>) -> Markup {
    let entry = |(class, word)| markup!(r#"<li><span class="bar {}"></span>{}</li>"#, class, word);
    markup!("<ul class=\"legend\">{}</ul>", entries.map(entry).collect::<Markup>())
}

pub(super) fn render(scene: &Scene, spans: &[Span], bands: &Bands, side: usize) -> Markup {
    let (mut rows, mut crowded) = (deeds::rows(scene), 0);
    for band in &bands.drawn {
        let own = band.spans.iter().filter(|(own, _)| *own == side).map(|&(_, place)| &spans[place]);
        let (drawn, left_out) = row(scene, band, own.collect(), bands.nodes);
        rows += drawn;
        crowded += left_out;
    }
    let hidden = bands.nodes - bands.drawn.iter().map(|band| band.nodes.len()).sum::<usize>();
    let left_out =
        [(hidden, "other node"), (crowded, "crowded bar")].into_iter().filter(|(count, _)| *count > 0);
    let left_out: Vec<String> = left_out.map(|(count, noun)| counted(count, noun)).collect();
    let now = |stop| scene.time.place(scene.story.time_at(stop).0 as f64);
    let marked = scene.time.place(scene.mark.time.0 as f64);
    let clock = scene.at_each_stop(|stop| {
        // The mark's own label needs the room.
        let is_marked = scene.is_marked && stop >= scene.first_shown && (now(stop) - marked).abs() < 0.5;
        markup!(
            r#"<div class="now" data-now="{}"><span>{}</span></div>"#,
            percent(now(stop)),
            if is_marked { String::new() } else { scene.story.time_at(stop).to_string() }
        )
    });
    let flag = super::chart::flag(marked, &format!("{} at {}", scene.mark.word, scene.mark.time));
    let kinds: BTreeSet<Kind> = spans.iter().map(|span| span.kind).collect();
    markup!(
        "<figure class=\"timeline\" style=\"--now:{}\">\n<figcaption>Nodes against time{}</figcaption>\n<div class=\"plot\">\n{}\
         <div class=\"over-plot\">{}{}{}</div>\n</div>\n<div class=\"queue\">{}{}</div>\n</figure>\n",
        percent(now(scene.first_shown)),
        legend(kinds.into_iter().map(|kind| (kind.class(), kind.word()))),
        rows,
        scene.time.along(),
        clock,
        markup!("<div {}>{}</div>", scene.during(scene.first_shown..usize::MAX), flag).when(scene.is_marked),
        queue(scene),
        markup!("Not drawn: {}", left_out.join(" and ")).when(!left_out.is_empty()),
    )
}
