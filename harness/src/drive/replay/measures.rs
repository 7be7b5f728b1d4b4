//! Wait, bounded slowdown and utilization, from the starts that a target showed.

use schedcheck_models::Seconds;
use schedcheck_reports::{Interval, Measures, Spread};

use crate::trace::TraceJob;

/// A shorter run counts as this long, or the briefest jobs would decide the mean slowdown.
const SHORTEST_RUN: f64 = 10.0;
const INTERVALS: u64 = 120;

fn spread(mut values: Vec<f64>) -> Spread {
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    let mut rank = |percent: usize| {
        let place = (values.len() * percent).div_ceil(100) - 1;
        *values.select_nth_unstable_by(place, f64::total_cmp).1
    };
    Spread { mean, median: rank(50), p95: rank(95), max: rank(100) }
}

/// Sums over equal intervals of time.
struct Series {
    from: u64,
    width: u64,
    sums: Vec<f64>,
}

impl Series {
    fn place(&self, time: u64) -> usize {
        ((time - self.from) / self.width) as usize
    }

    /// Adds `weight` for each second from `from` to `until`.
    fn add(&mut self, mut from: u64, until: u64, weight: f64) {
        while from < until {
            let place = self.place(from);
            let end = until.min(self.from + (place as u64 + 1) * self.width);
            self.sums[place] += weight * (end - from) as f64;
            from = end;
        }
    }
}

/// Over the jobs that started. Absent if none did.
pub(super) fn measure(jobs: &[TraceJob], starts: &[Option<Seconds>], processors: u32) -> Option<Measures> {
    let runs = || jobs.iter().zip(starts).filter_map(|(job, start)| Some((job, (*start)?.max(job.submit))));
    let from = runs().next()?.0.submit.0;
    let until = runs().map(|(job, start)| (start + job.runtime).0).max()?;
    let wait = |(job, start): (&TraceJob, Seconds)| (start - job.submit).0 as f64;
    let slowdown = |run: (&TraceJob, Seconds)| {
        let runtime = run.0.runtime.0 as f64;
        ((wait(run) + runtime) / runtime.max(SHORTEST_RUN)).max(1.0)
    };
    let width = (until - from).div_ceil(INTERVALS);
    let count = (until - from).div_ceil(width) as usize;
    let [mut busy, mut waiting, mut submitted, mut waits, mut slowdowns] =
        [(); 5].map(|()| Series { from, width, sums: vec![0.0; count] });
    for run @ (job, start) in runs() {
        busy.add(start.0, (start + job.runtime).0, f64::from(job.processors) / f64::from(processors));
        waiting.add(job.submit.0, start.0, 1.0);
        let place = submitted.place(job.submit.0);
        submitted.sums[place] += 1.0;
        waits.sums[place] += wait(run);
        slowdowns.sums[place] += slowdown(run);
    }
    let interval = |place: usize| {
        let offset = place as u64 * width;
        let (length, jobs) = (width.min(until - from - offset) as f64, submitted.sums[place]);
        Interval {
            from_seconds: offset,
            utilization: busy.sums[place] / length,
            waiting_jobs: waiting.sums[place] / length,
            wait_seconds: (jobs > 0.0).then(|| waits.sums[place] / jobs),
            bounded_slowdown: (jobs > 0.0).then(|| slowdowns.sums[place] / jobs),
        }
    };
    Some(Measures {
        span_seconds: until - from,
        utilization: busy.sums.iter().sum::<f64>() / (until - from) as f64,
        wait_seconds: spread(runs().map(wait).collect()),
        bounded_slowdown: spread(runs().map(slowdown).collect()),
        intervals: (0..count).map(interval).collect(),
    })
}
