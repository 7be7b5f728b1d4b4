//! A recorded finding's jobs and nodes against the real dates.

use std::collections::BTreeSet;

use schedcheck_models::Seconds;

use super::axis::{Axis, Unit, percent};
use super::timeline::legend;
use crate::wording::cut;
use crate::{Lane, Markup, Recorded, Stretch, StretchKind, markup};

/// What lies further from the violation than this is cut off.
const FURTHEST: u64 = Seconds::days(2).0;

/// Its class and its word.
fn look(kind: StretchKind) -> (&'static str, &'static str) {
    match kind {
        StretchKind::Waiting => ("block-free", "waiting"),
        StretchKind::Running => ("running", "running"),
        StretchKind::Completing => ("completing", "completing"),
        StretchKind::Planned => ("planned", "planned"),
        StretchKind::PlannedBefore => ("planned-before", "planned before"),
        StretchKind::Down => ("down", "down"),
        StretchKind::Drained => ("drained", "drained"),
        StretchKind::Recorded => ("in-the-database", "in the database"),
        StretchKind::Logged => ("reserved", "in the log"),
    }
}

fn row(lane: &Lane, axis: Axis) -> Markup {
    let bar = |own: &Stretch| {
        let (class, word) = look(own.kind);
        let until = own.end.filter(|&end| end > own.start).map(|end| format!(" to {}", Seconds(end).date()));
        let from = axis.place(own.start as f64);
        markup!(
            r#"<div class="bar {}" title="{}" style="--from:{};--to:{};--lane:0"><span>{}</span></div>"#,
            class,
            format!("{} {word} from {}{}", lane.name, Seconds(own.start).date(), until.unwrap_or_default()),
            percent(from),
            percent(own.end.map_or(1.0, |end| axis.place(end as f64)).max(from + 0.005)),
            cut(&own.text, 80)
        )
    };
    markup!(
        "<div class=\"row{}\" style=\"--lanes:1\"><div class=\"nodes\" title=\"{}\"><span>{}</span></div><div class=\"track\">{}</div></div>\n",
        if lane.is_concerned { " concerned" } else { "" },
        lane.name,
        lane.name,
        lane.stretches.iter().map(bar).collect::<Markup>()
    )
}

pub(super) fn timeline(recorded: &Recorded) -> Markup {
    let (lanes, time) = (&recorded.timeline, recorded.time);
    let stretches = || lanes.iter().flat_map(|lane| &lane.stretches);
    let times = || stretches().flat_map(|own| [Some(own.start), own.end]).flatten().chain([time]);
    let start = times().min().unwrap_or(time).max(time.saturating_sub(FURTHEST)) as f64;
    let end = times().max().unwrap_or(time).min(time + FURTHEST) as f64;
    let margin = (end - start).max(600.0) / 20.0;
    let axis = Axis::new(Unit::Date, start - margin, end + margin);
    let kinds: BTreeSet<StretchKind> = stretches().map(|own| own.kind).collect();
    markup!(
        "<figure class=\"timeline\" style=\"--now:100%;--names:{}\">\n<figcaption>What the records show{}</figcaption>\n\
         <div class=\"plot\">\n{}<div class=\"over-plot\">{}{}</div>\n</div>\n</figure>\n",
        lanes.iter().map(|lane| lane.name.len() + 2).max().unwrap_or(0),
        legend(kinds.into_iter().map(look).map(|(class, word)| (class.into(), word))),
        lanes.iter().map(|lane| row(lane, axis)).collect::<Markup>(),
        axis.along(),
        super::chart::flag(axis.place(time as f64), &recorded.date)
    )
    .when(!lanes.is_empty())
}
