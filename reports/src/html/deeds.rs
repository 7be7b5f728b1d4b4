//! The timeline's rows for what was done to the cluster, and for the readings of its database.

use schedcheck_models::{Action, Reply, Seconds};

use super::axis::percent;
use super::lanes::{Extent, Lanes};
use super::scene::Scene;
use crate::wording::cut;
use crate::{Call, Markup, markup};

/// Only the latest times get a pin.
const MOST_PINS: usize = 60;
/// A label's share of the width, for each of its letters and at most.
const LETTER: f64 = 0.0125;
const WIDEST: f64 = 0.45;

struct Deed {
    stop: usize,
    time: Seconds,
    word: String,
}

/// As in `submit ×3, restart`.
fn label(deeds: &[Deed]) -> String {
    let run = |same: &[Deed]| match same.len() {
        1 => same[0].word.clone(),
        count => format!("{} ×{count}", same[0].word),
    };
    let runs: Vec<String> = deeds.chunk_by(|a, b| a.word == b.word).map(run).collect();
    let earlier = runs.len().saturating_sub(3);
    format!("{}{}", if earlier > 0 { "… " } else { "" }, runs[earlier..].join(", "))
}

/// The deeds of one time share a pin, whose label grows from stop to stop.
fn pin(scene: &Scene, deeds: &[Deed], lanes: &mut Lanes) -> Option<Markup> {
    let at = scene.time.place(deeds[0].time.0 as f64);
    let width = ((label(deeds).chars().count() + 2) as f64 * LETTER).min(WIDEST);
    let (class, across) =
        if at + width > 1.0 { ("pin late", at - width..at) } else { ("pin", at..at + width) };
    let lane =
        lanes.place(vec![Extent { stops: deeds[0].stop..usize::MAX, across: across.clone() }], false)?;
    let version = |count: usize| {
        let stops = deeds[count - 1].stop..deeds.get(count).map_or(usize::MAX, |next| next.stop);
        let text = cut(&label(&deeds[..count]), 120);
        markup!(
            r#"<div class="{}" title="{} at {}" {} style="--from:{};--to:{};--lane:{}"><span>{}</span></div>"#,
            class,
            text,
            deeds[0].time,
            scene.during(stops.clone()),
            percent(across.start),
            percent(across.end),
            lane,
            text
        )
        .when(!stops.is_empty())
    };
    Some((1..=deeds.len()).map(version).collect())
}

fn row(scene: &Scene, name: &str, mut deeds: Vec<Deed>) -> Markup {
    deeds.retain(|deed| deed.stop > 0 || scene.story.earlier == 0);
    let mut lanes = Lanes::default();
    let times = deeds.chunk_by(|a, b| a.time == b.time).rev().take(MOST_PINS);
    let pins: Vec<Markup> = times.filter_map(|deeds| pin(scene, deeds, &mut lanes)).collect();
    markup!(
        "<div class=\"row deeds {}\" style=\"--lanes:{}\"><div class=\"nodes\"><span>{}</span></div><div class=\"track\">{}</div></div>\n",
        name,
        lanes.count(),
        name,
        // Where labels are wider than they were reckoned, a later one covers the end of an earlier.
        pins.into_iter().rev().collect::<Markup>()
    )
    .when(!deeds.is_empty())
}

pub(super) fn rows(scene: &Scene) -> Markup {
    let story = scene.story;
    let (mut actions, mut audits) = (Vec::new(), Vec::new());
    let done = |stop, time, action: &Action, is_refused| Deed {
        stop,
        time,
        word: format!("{}{}", if is_refused { "refused " } else { "" }, action.verb()),
    };
    for moment in &story.moments {
        let (exchange, time) = (moment.exchange, moment.time);
        let answered = exchange.actions.iter().zip(exchange.replies.iter().map(Reply::is_accepted));
        actions.extend(answered.map(|(action, is_accepted)| done(moment.stop, time, action, !is_accepted)));
        let stops = exchange.readings.iter().map(|reading| story.stop_of(reading.step));
        audits.extend(stops.map(|stop| Deed { stop, time, word: "read".into() }));
    }
    if let Some(failure) = &story.history.failure
        && let Call::Step { at, actions: unanswered } = &failure.call
    {
        actions.extend(unanswered.iter().map(|action| done(story.stop_of(failure.step), *at, action, false)));
    }
    [row(scene, "actions", actions), row(scene, "audits", audits)].into_iter().collect()
}
