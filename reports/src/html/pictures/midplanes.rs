//! A Blue Gene's midplanes, each with the blocks and the jobs on its compute nodes at the chosen step.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use schedcheck_models::{BlockState, BlockView, BlueGene, JobState, Name, Part, Site};

use crate::html::axis::percent;
use crate::html::lanes::{Extent, Lanes};
use crate::html::scene::Scene;
use crate::html::story::{Story, Thing, View};
use crate::html::timeline::legend;
use crate::{Markup, markup};

/// Of a larger machine, the midplanes that the finding concerns are drawn first.
const MOST_MIDPLANES: usize = 96;
const MOST_COLUMNS: usize = 8;
const MOST_IN_MIDPLANE: usize = 200;

/// A block, or a job in its block.
#[derive(PartialEq)]
struct Piece<'a> {
    /// Blocks come before jobs.
    layer: u8,
    class: &'static str,
    state: &'static str,
    name: Name,
    site: &'a Site,
    part: Option<Part>,
}

fn piece(view: View<'_>) -> Option<Piece<'_>> {
    match view {
        View::Block(BlockView { block, site, state, error }) => {
            let (class, state) = match state {
                _ if *error => ("down", "block in error"),
                BlockState::Free => ("block-free", "free block"),
                BlockState::Ready => ("block-ready", "ready block"),
                BlockState::Boot | BlockState::Term => ("block-changing", "block booting or being freed"),
            };
            Some(Piece { layer: 0, class, state, name: *block, site, part: site.part.clone() })
        }
        View::Job(job) => {
            let (layer, class) = match job.state {
                JobState::Pending => (2, "planned"),
                state if state.is_on_nodes() => (1, state.word()),
                _ => return None,
            };
            let block = job.block.as_ref()?;
            let part = block.sub_block.clone().map(Part::Cnodes).or(block.site.part.clone());
            Some(Piece { layer, class, state: class, name: job.job, site: &block.site, part })
        }
        _ => None,
    }
}

struct Stay<'a> {
    piece: Piece<'a>,
    stops: Range<usize>,
    is_concerned: bool,
}

fn stays<'a>(story: &Story<'a>) -> Vec<Stay<'a>> {
    let (mut current, mut stays): (BTreeMap<Thing, Stay>, Vec<Stay>) = Default::default();
    for (moment, change) in story.changes() {
        let new = change.after.and_then(piece);
        if current.get(&change.thing).map(|stay| &stay.piece) != new.as_ref() {
            stays.extend(
                current.remove(&change.thing).map(|old| Stay { stops: old.stops.start..moment.stop, ..old }),
            );
            let is_concerned = story.concerned.contains(&change.thing);
            current.extend(
                new.map(|piece| (change.thing, Stay { piece, stops: moment.stop..usize::MAX, is_concerned })),
            );
        }
    }
    stays.extend(current.into_values());
    stays.retain(|stay| !stay.stops.is_empty());
    stays.sort_by_key(|stay| (stay.piece.layer, std::cmp::Reverse(stay.stops.end)));
    stays
}

fn midplane(scene: &Scene, config: &BlueGene, name: Name, stays: &[&Stay]) -> Markup {
    let layer = |is_job: bool| {
        let mut lanes = Lanes::default();
        let draw = |Stay { piece, stops, is_concerned }: &Stay| {
            let whole = BlueGene::MIDPLANE_CNODES;
            let cnodes = piece.part.as_ref().and_then(|part| part.extent(config)).unwrap_or(0..whole);
            let [from, to] = [cnodes.start, cnodes.end].map(|cnode| f64::from(cnode) / f64::from(whole));
            let lane = lanes.place(vec![Extent { stops: stops.clone(), across: from..to }], *is_concerned)?;
            Some(markup!(
                r#"<div class="bar {}{}" title="{}: {} on {}" {} style="--from:{};--to:{};--lane:{}"><span>{}</span></div>"#,
                piece.class,
                if *is_concerned { " concerned" } else { "" },
                piece.name,
                piece.state,
                piece.site,
                scene.during(stops.clone()),
                percent(from),
                percent(to),
                lane,
                // A block goes by its place, as in a finding's text.
                if is_job { piece.name.to_string() } else { piece.site.to_string() }
            ))
        };
        let own = stays.iter().copied().filter(|stay| (stay.piece.layer > 0) == is_job);
        let bars: Markup = own.take(MOST_IN_MIDPLANE).filter_map(draw).collect();
        markup!(r#"<div class="track" style="--lanes:{}">{}</div>"#, lanes.count(), bars)
    };
    markup!("<div class=\"midplane\"><b>{}</b>{}{}</div>\n", name, layer(false), layer(true))
}

pub fn render(scene: &Scene) -> Markup {
    let cluster = &scene.story.history.cluster;
    let Some(config) = &cluster.bluegene else { return Markup::default() };
    let stays = stays(scene.story);
    let mut on: BTreeMap<Name, Vec<&Stay>> = cluster.node_names().map(|name| (name, Vec::new())).collect();
    for stay in &stays {
        stay.piece.site.midplanes.iter().for_each(|&name| on.entry(name).or_default().push(stay));
    }
    let mut drawn: Vec<(Name, Vec<&Stay>)> = on.into_iter().collect();
    let left_out = drawn.len().saturating_sub(MOST_MIDPLANES);
    drawn.sort_by_key(|(_, stays)| !stays.iter().any(|stay| stay.is_concerned));
    drawn.truncate(MOST_MIDPLANES);
    drawn.sort_by_key(|(name, _)| *name);
    // A row of the map holds whole rings of the last dimension.
    let places = drawn.iter().filter_map(|(name, _)| config.model.coordinates(*name)?.pop());
    let ring = (usize::from(places.max().unwrap_or(0)) + 1).min(MOST_COLUMNS);
    let kinds: BTreeSet<_> =
        stays.iter().map(|stay| (stay.piece.layer, stay.piece.class, stay.piece.state)).collect();
    markup!(
        "<figure>\n<figcaption>Midplanes: blocks above, jobs below{}</figcaption>\n<div class=\"midplanes{}\" style=\"--columns:{}\">\n{}</div>\n{}</figure>\n",
        legend(kinds.into_iter().map(|(_, class, state)| (class.to_string(), state))),
        if drawn.len() > MOST_COLUMNS { " many" } else { "" },
        MOST_COLUMNS / ring * ring,
        drawn.iter().map(|(name, stays)| midplane(scene, config, *name, stays)).collect::<Markup>(),
        markup!(r#"<p class="quiet">Not drawn: {} other midplanes</p>"#, left_out).when(left_out > 0)
    )
}
