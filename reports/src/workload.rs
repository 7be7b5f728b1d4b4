//! What a replayed trace held, and how its jobs fared.

use std::collections::BTreeMap;

use schedcheck_models::{Backfill, Seconds};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Workload {
    /// The trace's path.
    pub trace: String,
    pub processors: u32,
    pub backfill: Backfill,
    /// How many jobs were to be played, how many of them started, and how many the target refused.
    pub jobs: u64,
    pub started: u64,
    pub refused: u64,
    /// Over the whole file, even if only its first jobs were played.
    pub oddities: Oddities,
    /// Absent if no job started.
    pub measures: Option<Measures>,
    /// With `--site`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub waits: Option<crate::Waits>,
}

/// Over the jobs that started.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Measures {
    /// From the first submission to the last end.
    pub span_seconds: u64,
    /// The share of the processors' time in the span that jobs used, from 0 to 1.
    pub utilization: f64,
    pub wait_seconds: Spread,
    /// Wait and run over the run, where the run counts as at least 10 s. It is never below 1.
    pub bounded_slowdown: Spread,
    /// The span in parts of equal length; the last may be shorter.
    pub intervals: Vec<Interval>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Spread {
    pub mean: f64,
    pub median: f64,
    pub p95: f64,
    pub max: f64,
}

/// Means over one part of the span.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Interval {
    /// From the first submission.
    pub from_seconds: u64,
    pub utilization: f64,
    pub waiting_jobs: f64,
    /// Of the jobs that were submitted in it. Absent if there are none.
    pub wait_seconds: Option<f64>,
    pub bounded_slowdown: Option<f64>,
}

/// A kind of row that is not played as it stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Oddity {
    NoRunTime,
    NoSize,
    NoSubmitTime,
    TooLarge,
    Repeated,
    NoLimit,
    PastLimit,
    SameId,
    Unsorted,
    Part,
    Title,
    Joined,
    Component,
    Deferred,
    ClockSetBack,
    Continued,
}

impl Oddity {
    fn words(self) -> (&'static str, &'static str) {
        match self {
            Oddity::NoRunTime => ("jobs with no run time", "left out"),
            Oddity::NoSize => ("jobs with no processor count", "left out"),
            Oddity::NoSubmitTime => ("jobs with no submit time", "left out"),
            Oddity::TooLarge => ("jobs larger than the machine", "left out"),
            Oddity::Repeated => ("rows that repeat another", "left out"),
            Oddity::NoLimit => ("jobs with no limit", "limited to their run time"),
            Oddity::PastLimit => ("jobs that ran past their limit", "ended at the limit"),
            Oddity::SameId => ("jobs with the id of another", "played as ID.2, ID.3 and so on"),
            Oddity::Unsorted => ("rows out of order", "sorted by submit time and id"),
            Oddity::Part => ("rows of a job's steps or parts", "left out"),
            Oddity::Title => ("title lines", "left out"),
            Oddity::Joined => ("partial runs of jobs with no row of their own", "added up to one job each"),
            Oddity::Component => ("further components of heterogeneous jobs", "added to the first"),
            Oddity::Deferred => ("jobs that became eligible after their submission", "submitted then"),
            Oddity::ClockSetBack => ("jobs that ended before they started", "given the hour of summer time"),
            Oddity::Continued => ("lines that continue the text of a row", "left out"),
        }
    }

    pub fn what(self) -> &'static str {
        self.words().0
    }

    /// What is done with it.
    pub fn rule(self) -> &'static str {
        self.words().1
    }
}

/// How many there were of each kind that came up.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize, JsonSchema)]
pub struct Oddities(BTreeMap<Oddity, u64>);

impl Oddities {
    pub fn add(&mut self, oddity: Oddity, count: u64) {
        if count > 0 {
            *self.0.entry(oddity).or_default() += count;
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = (Oddity, u64)> + '_ {
        self.0.iter().map(|(oddity, count)| (*oddity, *count))
    }
}

impl Spread {
    fn spell(self, value: impl Fn(f64) -> String) -> String {
        let [mean, median, p95, max] = [self.mean, self.median, self.p95, self.max].map(value);
        format!("mean {mean}, median {median}, 95th percentile {p95}, most {max}")
    }
}

impl Workload {
    /// Labels and texts, for any kind of page.
    pub fn lines(&self) -> Vec<(&'static str, String)> {
        let Workload { trace, processors, backfill, jobs, started, refused, .. } = self;
        let mut fates = format!("{started} of {jobs} started");
        fates.extend((*refused > 0).then(|| format!(", {refused} refused by the target")));
        let mut lines = vec![
            ("trace", format!("{trace}, on {processors} processors with backfill {backfill}")),
            ("jobs", fates),
("starts", "the target chose its own, and recorded ones are not judged; `postmortem` judges those of sacct".into()),
        ];
        let odd = |(oddity, count): (Oddity, u64)| {
            ("odd", format!("{}: {count}, {}", oddity.what(), oddity.rule()))
        };
        lines.extend(self.oddities.iter().map(odd));
        if let Some(measures) = &self.measures {
            let span = Seconds(measures.span_seconds);
            lines.extend([
                ("wait", measures.wait_seconds.spell(|wait| Seconds(wait.round() as u64).to_string())),
                ("bounded slowdown", measures.bounded_slowdown.spell(|slowdown| format!("{slowdown:.2}"))),
                ("utilization", format!("{:.1}% over {span}", 100.0 * measures.utilization)),
            ]);
        }
        lines
    }
}
