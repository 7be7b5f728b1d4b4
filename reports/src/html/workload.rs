//! How the jobs of a replayed trace fared, in figures and over time.

use super::chart::{Chart, Unit};
use crate::{Interval, Markup, Measures, Workload, markup};

fn chart(measures: &Measures, title: &str, unit: Unit, value: fn(&Interval) -> Option<f64>) -> Markup {
    let point = |interval: &Interval, time: u64| (time as f64, value(interval).unwrap_or(f64::NAN));
    let points = measures.intervals.iter().map(|interval| point(interval, interval.from_seconds));
    let end = measures.intervals.last().map(|last| point(last, measures.span_seconds));
    let chart = Chart::new(title, Unit::Time, unit).with("mean", points.chain(end));
    Chart { is_stepped: true, ..chart }.render()
}

pub(super) fn render(workload: &Workload) -> Markup {
    let fact = |(label, text): &(&str, String)| markup!("<dt>{}</dt><dd>{}</dd>\n", label, text);
    let facts: Markup = workload.lines().iter().map(fact).collect();
    let charts = workload.measures.iter().flat_map(|measures| {
        [
            chart(measures, "Utilization", Unit::Share, |interval| Some(interval.utilization)),
            chart(measures, "Waiting jobs", Unit::Number, |interval| Some(interval.waiting_jobs)),
            chart(measures, "Wait, by submit time", Unit::Time, |interval| interval.wait_seconds),
            chart(measures, "Bounded slowdown, by submit time", Unit::Number, |interval| {
                interval.bounded_slowdown
            }),
        ]
    });
    markup!("<dl class=\"facts\">\n{}</dl>\n{}", facts, charts.collect::<Markup>())
}
