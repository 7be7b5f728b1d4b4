//! A scenario's steps beside their pictures.

use schedcheck_models::Step;
use schedcheck_models::write::step_line;

use super::axis::{Axis, Unit};
use super::logs::{self, Excerpts};
use super::scene::Scene;
use super::spans::{self, Span};
use super::story::{Mark, Story};
use super::{changes, pictures, timeline};
use crate::wording::counted;
use crate::{Markup, markup};

pub(super) struct Side<'a> {
    pub story: &'a Story<'a>,
    pub title: Option<String>,
    /// The other target of a `diff` does not have the violation.
    pub is_marked: bool,
}

/// It takes in all that happened and the plans of the jobs concerned, and a little of what else is due.
fn time_axis(sides: &[Side], spans: &[Vec<Span>], mark: &Mark) -> Axis {
    let dues = || spans.iter().flatten().filter_map(|span| Some((span.is_wanted_whole(), span.due?.0)));
    let needed = sides.iter().map(|side| side.story.end().0).chain([mark.time.0]);
    let needed =
        needed.chain(dues().filter_map(|(is_wanted, due)| is_wanted.then_some(due))).max().unwrap_or(0);
    let start = sides
        .iter()
        .filter(|side| side.story.earlier > 0)
        .map(|side| side.story.time_at(0).0)
        .min()
        .unwrap_or(0);
    let reach = needed.saturating_add((needed - start).max(3_600));
    let end = dues().map(|(_, due)| due.min(reach)).fold(needed, u64::max).max(start.saturating_add(60));
    // What has only just begun needs room to the right of the clock.
    let room =
        (end - start) as f64 * if sides.iter().any(|side| side.story.end().0 >= end) { 0.2 } else { 0.05 };
    Axis::new(Unit::Time, start as f64, end as f64 + room)
}

fn steps(anchor: &str, story: &Story, mark: &Mark, chosen: usize) -> Markup {
    let marked = if mark.is_blank() { usize::MAX } else { chosen };
    let row = |stop: usize| {
        let index = (story.earlier + stop).checked_sub(1).filter(|_| stop > 0);
        let step = index.and_then(|index| story.history.steps.get(index));
        let text = match step {
            Some(step) => step_line(step),
            None if story.earlier == 0 => "the fresh cluster".into(),
            None => format!("after {}", counted(story.earlier, "earlier step")),
        };
        let (verb, rest) = text.split_once(':').filter(|_| step.is_some()).unwrap_or((&text, ""));
        let is_skipped = matches!(step, Some(Step::Do(_) | Step::Together(_)))
            && story.at(stop).is_empty()
            && story.history.failure.as_ref().is_none_or(|failure| failure.step != index);
        let is_read = story.at(stop).iter().any(|moment| !moment.exchange.readings.is_empty());
        let mut note = markup!(" <i>skipped</i>").when(is_skipped);
        note += markup!(" <i>then the database is read</i>").when(is_read);
        markup!(
            r#"<label{}><input type="radio" name="{}-step" value="{}"{} autocomplete="off"><span class="count">{}</span><span class="text"><b>{}</b>{}{}{}</span><span class="time">{}</span></label>
"#,
            markup!(r#" class="marked""#).when(stop == marked),
            anchor,
            stop,
            markup!(" checked").when(stop == chosen),
            index.map(|index| (index + 1).to_string()).unwrap_or_default(),
            verb,
            rest,
            note,
            markup!(" <em>{}</em>", mark.word).when(stop == marked),
            story.time_at(stop)
        )
    };
    markup!(
        "<fieldset class=\"steps\">\n<legend>Steps <span>choose one, or use ↑ ↓ Home End</span></legend>\n<div>\n{}</div>\n</fieldset>\n",
        (0..=story.last_stop()).map(row).collect::<Markup>()
    )
}

pub(super) fn render(anchor: &str, sides: &[Side], mark: &Mark, logged: Option<Excerpts>) -> Markup {
    let Some(own) = sides.iter().rfind(|side| side.is_marked).or(sides.first()).map(|side| side.story) else {
        return Markup::default();
    };
    let spans: Vec<Vec<Span>> = sides.iter().map(|side| spans::of(side.story, mark)).collect();
    let (time, first_shown) = (time_axis(sides, &spans, mark), own.marked_stop(mark));
    let bands = timeline::bands(own, &spans);
    let draw = |(index, side): (usize, &Side)| {
        let scene = &Scene { story: side.story, mark, is_marked: side.is_marked, time, first_shown };
        let parts = [
            side.title.iter().map(|title| markup!("<h4>{}</h4>\n", title)).collect(),
            pictures::evidence::render(scene).when(sides.len() == 1 && !mark.is_blank()),
            pictures::grant::render(scene).when(sides.len() == 1),
            pictures::books::render(scene),
            pictures::usage::render(scene),
            pictures::pool::render(scene),
            pictures::midplanes::render(scene),
            timeline::render(scene, &spans[index], &bands, index),
            // Above the timelines, it would put those of two sides at different heights.
            pictures::evidence::render(scene).when(sides.len() > 1),
            pictures::grant::render(scene).when(sides.len() > 1),
            pictures::slip::render(scene),
            changes::render(scene),
            logged
                .iter()
                .filter(|_| std::ptr::eq(side.story, own))
                .map(|&own| logs::render(scene, own))
                .collect(),
        ];
        markup!("<div class=\"side\">\n{}</div>\n", parts.into_iter().collect::<Markup>())
    };
    markup!(
        "<div class=\"stepper sides-{}\" style=\"--names:{}\">\n{}{}</div>\n",
        sides.len(),
        bands.widest_name(),
        steps(anchor, own, mark, first_shown),
        sides.iter().enumerate().map(draw).collect::<Markup>()
    )
}
