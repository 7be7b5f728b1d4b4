//! A job's expected start over time. It should only ever fall.

use schedcheck_models::{JobState, Seconds, Subject, Violation};

use crate::Markup;
use crate::html::chart::{Chart, Unit};
use crate::html::scene::Scene;
use crate::html::story::{Thing, View};

const MOST_JOBS: usize = 3;

pub fn render(scene: &Scene) -> Markup {
    let (story, mark) = (scene.story, scene.mark);
    if !mark.invariant.starts_with("plan.") && mark.invariant != Violation::EXPECT {
        return Markup::default();
    }
    let mut chart = Chart::new("Expected start over time", Unit::Time, Unit::Time);
    for &subject in &mark.subjects {
        let Subject::Job(name) = subject else { continue };
        let own = story.changes().filter(|(_, change)| change.thing == Thing::Subject(subject));
        let estimates = own.map(|(moment, change)| match change.after {
            Some(View::Job(job)) if job.state == JobState::Pending => {
                (moment.time, job.start.filter(|&start| start < Seconds::MAX))
            }
            _ => (moment.time, None),
        });
        let mut points: Vec<(f64, f64)> = estimates
            .map(|(time, start)| (time.0 as f64, start.map_or(f64::NAN, |start| start.0 as f64)))
            .collect();
        // One point says no more than the timeline does.
        let has_line = points.iter().any(|&(time, start)| start.is_finite() && time < story.end().0 as f64);
        points.extend(points.last().map(|&(_, start)| (story.end().0 as f64, start)));
        if has_line && chart.series.len() < MOST_JOBS {
            chart = chart.with(&format!("job {name}"), points);
        }
    }
    chart.is_stepped = true;
    chart.mark = scene.is_marked.then(|| (mark.time.0 as f64, mark.word.into()));
    // Both sides of a `diff` then have one scale.
    chart.render_on(scene.time, scene.time.end).when(!chart.series.is_empty())
}
