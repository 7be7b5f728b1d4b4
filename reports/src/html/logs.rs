//! What the daemons logged in each step.

use std::collections::BTreeMap;

use super::scene::Scene;
use crate::wording::{counted, cut};
use crate::{Logs, Markup, markup};

const MOST_LINES: usize = 300;
const MOST_CHARS: usize = 400;

/// The files have all. A page has so many bytes for one card, and spends them on the latest steps.
#[derive(Clone, Copy)]
pub(super) struct Excerpts<'a> {
    pub logs: &'a Logs,
    pub room: usize,
}

fn excerpt(daemon: &str, text: &str, room: &mut usize) -> Markup {
    let fits = |line: &String| room.checked_sub(line.len() + 1).map(|left| *room = left).is_some();
    let latest = text.lines().rev().take(MOST_LINES).map(|line| cut(line, MOST_CHARS));
    let lines = Vec::from_iter(latest.take_while(fits));
    let (all, errors) = (text.lines().count(), text.lines().filter(|line| line.contains("error:")).count());
    let earlier = all - lines.len();
    markup!(
        "<details class=\"log\"><summary>{} <span class=\"quiet\">{}{}</span></summary>{}{}</details>\n",
        daemon,
        counted(all, "line"),
        markup!(", {}", counted(errors, "error")).when(errors > 0),
        markup!("<p class=\"quiet\">Only in the file: {}.</p>", counted(earlier, "earlier line"))
            .when(earlier > 0),
        markup!("<pre>{}</pre>", Markup::lines(lines.iter().rev())).when(!lines.is_empty())
    )
}

pub(super) fn render(scene: &Scene, Excerpts { logs, mut room }: Excerpts) -> Markup {
    /// A large cluster has a daemon for each node.
    const MOST_DAEMONS: usize = 12;
    let story = scene.story;
    let mut stops: BTreeMap<usize, Vec<(&str, &str)>> = BTreeMap::new();
    for (step, daemon, text) in
        logs.parts().filter(|(step, ..)| story.earlier == 0 || story.stop_of(*step) > 0)
    {
        stops.entry(story.stop_of(step)).or_default().push((daemon, text));
    }
    let draw = |(stop, mut parts): (usize, Vec<(&str, &str)>)| {
        parts.sort_by_key(|(_, text)| !text.contains("error:"));
        let others = parts.split_off(parts.len().min(MOST_DAEMONS)).len();
        markup!(
            "<figure {}><figcaption>What the daemons logged</figcaption>\n{}{}</figure>\n",
            scene.during(stop..stop + 1),
            Markup::from_iter(parts.into_iter().map(|(daemon, text)| excerpt(daemon, text, &mut room))),
            markup!("<p class=\"quiet\">Only in files: {}.</p>", counted(others, "other log"))
                .when(others > 0)
        )
    };
    stops.into_iter().rev().filter(|(stop, _)| *stop <= story.last_stop()).map(draw).collect()
}
