//! A burst buffer pool's use as the scheduler shows it, against what the back end gave out.

use std::collections::BTreeMap;

use schedcheck_models::{BackEndEvent, BufferId, Bytes, Name, Subject};

use super::pairs::{self, Pair};
use crate::Markup;
use crate::html::axis::Axis;
use crate::html::chart::{Chart, Unit};
use crate::html::parts::figure;
use crate::html::scene::Scene;
use crate::html::story::{Story, Thing, View};

const MOST_POOLS: usize = 2;
const MOST_BUFFERS: usize = 8;

fn events<'a>(story: &'a Story, stop: usize) -> impl Iterator<Item = BackEndEvent> + 'a {
    story.at(stop).iter().flat_map(|moment| moment.exchange.observation.burst_buffer.back_end.iter().copied())
}

/// By step, as buffers come and go while the clock stands still.
fn use_of(scene: &Scene, name: Name) -> Chart {
    let story = scene.story;
    let (mut shown, mut given, mut points) = (0.0, 0.0, (Vec::new(), Vec::new()));
    for stop in 0..=story.last_stop() {
        for change in story.at(stop).iter().flat_map(|moment| &moment.changes) {
            match change.after {
                Some(View::Pool(pool)) if pool.pool == name => shown = pool.used.0 as f64,
                _ => {}
            }
        }
        for event in events(story, stop) {
            match event {
                BackEndEvent::Pool { pool, space } if pool == name => {
                    given = space.total.0.saturating_sub(space.free.0) as f64
                }
                _ => {}
            }
        }
        // Each value holds for half a step more, so that the last can be seen.
        for step in [0.0, 0.5].map(|part| (story.earlier + stop) as f64 + part) {
            points.0.push((step, shown));
            points.1.push((step, given));
        }
    }
    let chart = Chart::new(&format!("Use of pool {name} after each step"), Unit::Count, Unit::Bytes);
    let mark = scene.is_marked.then(|| ((story.earlier + scene.first_shown) as f64, scene.mark.word.into()));
    Chart { is_stepped: true, mark, ..chart.with("the scheduler", points.0).with("the back end", points.1) }
}

/// Those that the finding names come first, and then those that differ.
fn sizes(story: &Story) -> Vec<Pair> {
    let mut sizes: BTreeMap<BufferId, (u64, u64)> = BTreeMap::new();
    for event in (0..=story.last_stop()).flat_map(|stop| events(story, stop)) {
        match event {
            BackEndEvent::Made { order, granted } => sizes.insert(order.buffer, (granted.0, 0)),
            BackEndEvent::Removed { buffer } => sizes.remove(&buffer),
            _ => None,
        };
    }
    for view in story.shown.values() {
        if let View::Buffer(view) = view {
            sizes.entry(view.buffer).or_default().1 = view.size.0;
        }
    }
    let mut sizes: Vec<_> = sizes.into_iter().collect();
    sizes.sort_by_key(|&(buffer, (given, shown))| {
        (!story.concerned.contains(&Thing::Subject(Subject::Buffer(buffer))), given == shown)
    });
    let pair = |(buffer, (given, shown)): (BufferId, (u64, u64))| Pair {
        name: buffer.to_string(),
        least: given.into(),
        most: given.into(),
        shown: shown.into(),
    };
    sizes.into_iter().take(MOST_BUFFERS).map(pair).collect()
}

pub fn render(scene: &Scene) -> Markup {
    let (story, mark) = (scene.story, scene.mark);
    let is_named =
        mark.subjects.iter().any(|subject| matches!(subject, Subject::Buffer(_) | Subject::Pool(_)));
    if !is_named && !mark.invariant.starts_with("buffer.") {
        return Markup::default();
    }
    let pools = story.history.cluster.pools.iter().map(|pool| (pool.name, use_of(scene, pool.name)));
    let is_used =
        |chart: &Chart| chart.series.iter().flat_map(|series| &series.points).any(|point| point.1 > 0.0);
    let mut charts: Vec<(Name, Chart)> = pools.filter(|(_, chart)| is_used(chart)).collect();
    charts.sort_by_key(|(name, _)| !mark.subjects.contains(&Subject::Pool(*name)));
    let steps =
        Axis::new(Unit::Count, story.earlier as f64, (story.earlier + story.last_stop()) as f64 * 1.1 + 1.0);
    let mut picture: Markup =
        charts.iter().take(MOST_POOLS).map(|(_, chart)| chart.render_on(steps, 0.0)).collect();
    let is_of_buffer = mark.subjects.iter().any(|subject| matches!(subject, Subject::Buffer(_)));
    let spell = |bytes| Bytes(bytes as u64).to_string();
    picture += figure(
        "Buffers at the end",
        pairs::render(scene, ["Buffer", "Back end", "Scheduler"], &sizes(story), is_of_buffer, spell),
    );
    picture
}
