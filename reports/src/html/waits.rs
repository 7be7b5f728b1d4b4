//! The waits of a site's jobs: what changed, how near the play comes to the record, a table and plots.

use super::axis::percent;
use super::chart::{Chart, Unit};
use super::parts::{figure, table};
use crate::waits::rounded;
use crate::{Grouping, Markup, WaitGroup, Waited, Waits, markup};

/// For each side, the share of the jobs that waited no longer than each time.
fn spread(waits: &Waits, group: &WaitGroup) -> Markup {
    let chart = Chart::new("Share of the jobs that had started after each wait", Unit::Time, Unit::Share);
    let with = |chart: Chart, (name, side): crate::waits::Side| {
        let Some(own) = side(&group.waits) else { return chart.with(name, []) };
        let share = |part: usize| part as f64 / Waited::PARTS as f64 * own.started as f64 / group.jobs as f64;
        chart.with(name, own.quantiles.iter().enumerate().map(|(part, &wait)| (wait as f64, share(part))))
    };
    waits.sides().into_iter().fold(chart, with).render()
}

/// A bar for each side of each group, on one scale.
fn means(waits: &Waits, by: Grouping) -> Markup {
    let (groups, sides) = (Vec::from_iter(waits.groups.iter().filter(|group| group.by == by)), waits.sides());
    let all = groups.iter().flat_map(|group| sides.iter().filter_map(|(_, side)| side(&group.waits)));
    let longest = all.map(|own| own.mean).fold(1.0, f64::max);
    let row = |group: &&WaitGroup| {
        let bars = sides.iter().enumerate().map(|(place, (name, side))| {
            let mean = side(&group.waits).map(|own| own.mean);
            markup!(
                r#"<div class="wait-{}"><b>{}</b><i style="--to:{}"></i>{}</div>"#,
                place,
                name,
                percent(mean.unwrap_or(0.0) / longest * 0.75),
                mean.map_or("none started".into(), rounded)
            )
        });
        markup!("<dt>{}</dt><dd>{}</dd>\n", group.name, bars.collect::<Markup>())
    };
    let rows = markup!("<dl class=\"waits\">\n{}</dl>\n", groups.iter().map(row).collect::<Markup>());
    figure(&format!("Mean wait by {}", by.word()), rows.when(!groups.is_empty()))
}

pub(super) fn render(waits: &Waits) -> Markup {
    let fact = |(place, (label, text)): (usize, (&str, String))| match place == 0 && waits.hidden().is_some()
    {
        true => markup!("<dt>{}</dt><dd><strong class=\"hidden-change\">{}</strong></dd>\n", label, text),
        false => markup!("<dt>{}</dt><dd>{}</dd>\n", label, text),
    };
    let (headings, rows) = waits.table();
    let numbers =
        |cells: &[String], cell: fn(&String) -> Markup| cells[1..].iter().map(cell).collect::<Markup>();
    let row = |row: &Vec<String>| {
        let cells = numbers(row, |cell| markup!("<td class=\"number\">{}</td>", cell));
        markup!("<tr><th scope=\"row\">{}</th>{}</tr>\n", row[0], cells)
    };
    let titles = numbers(&headings, |cell| markup!("<th class=\"number\">{}</th>", cell));
    markup!(
        "<dl class=\"facts\">\n{}</dl>\n{}{}{}",
        waits.preface().into_iter().enumerate().map(fact).collect::<Markup>(),
        table(markup!("<th>{}</th>{}", headings[0], titles), rows.iter().map(row).collect()),
        waits.groups.first().map(|all| spread(waits, all)).unwrap_or_default(),
        Grouping::PARTS.into_iter().map(|by| means(waits, by)).collect::<Markup>()
    )
}
