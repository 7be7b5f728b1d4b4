//! The waits of a site's jobs: as recorded, and as played under one configuration or two.

use schedcheck_models::{Bearing, Seconds, SettingChange};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::wording::counted;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Waits {
    /// Of `diff --against-site`: the settings that differ. Those that the waits cannot show come first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub changes: Option<Vec<SettingChange>>,
    /// Of the old configuration, if there are two. Absent if the trace has no starts.
    pub nearness: Option<Nearness>,
    pub loads: Vec<PartitionLoad>,
    /// All jobs, and then those of each partition, QOS and size.
    pub groups: Vec<WaitGroup>,
}

/// Work over what the partition could do in the trace's span: at the site, and on the kept nodes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct PartitionLoad {
    pub partition: String,
    pub recorded: f64,
    pub played: f64,
}

/// Over the jobs that have a recorded start and that started in the play.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Nearness {
    pub jobs: u64,
    pub recorded_mean_seconds: f64,
    pub played_mean_seconds: f64,
    /// Of the difference between a job's two waits.
    pub median_error_seconds: f64,
    /// The share of the jobs whose two waits are [near](Nearness::is_near).
    pub near_share: f64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Grouping {
    All,
    Partition,
    Qos,
    /// By the CPUs that the job had at the site.
    Size,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct WaitGroup {
    pub by: Grouping,
    pub name: String,
    pub jobs: u64,
    pub waits: Sides,
}

/// Each is absent if none of the group's jobs started there.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Sides {
    pub recorded: Option<Waited>,
    /// Under `--against-site`.
    pub old: Option<Waited>,
    /// Under `--site`.
    pub played: Option<Waited>,
}

/// In seconds, over the jobs that started.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Waited {
    pub started: u64,
    pub mean: f64,
    /// The shortest wait, and then the longest of each further fiftieth of the jobs.
    pub quantiles: Vec<u64>,
}

impl Waited {
    pub const PARTS: usize = 50;

    pub(crate) fn percentile(&self, percent: usize) -> f64 {
        self.quantiles.get(percent * Waited::PARTS / 100).map_or(f64::NAN, |&wait| wait as f64)
    }
}

impl Nearness {
    /// Within five minutes, or a quarter of the recorded wait.
    pub fn is_near(recorded: f64, played: f64) -> bool {
        (recorded - played).abs() <= (recorded / 4.0).max(300.0)
    }
}

impl Grouping {
    pub(crate) const PARTS: [Grouping; 3] = [Grouping::Partition, Grouping::Qos, Grouping::Size];

    pub(crate) fn word(self) -> &'static str {
        match self {
            Grouping::All => "",
            Grouping::Partition => "partition",
            Grouping::Qos => "QOS",
            Grouping::Size => "CPUs",
        }
    }
}

/// To the second under a minute, to the minute under a day, and then to the hour.
pub(crate) fn rounded(seconds: f64) -> String {
    let unit =
        [(86_400.0, 3600.0), (60.0, 60.0)].into_iter().find(|own| seconds >= own.0).map_or(1.0, |own| own.1);
    Seconds(((seconds / unit).round() * unit) as u64).to_string()
}

fn listed(changes: &[SettingChange], bearing: Bearing) -> Option<String> {
    let spelled = |SettingChange { setting, values, .. }: &SettingChange| match values {
        Some([old, new]) => format!("{setting} ({old} to {new})"),
        None => setting.clone(),
    };
    let own = Vec::from_iter(changes.iter().filter(|change| change.bearing == bearing).map(spelled));
    (!own.is_empty()).then(|| own.join(", "))
}

pub(crate) type Side = (&'static str, fn(&Sides) -> Option<&Waited>);

impl Waits {
    /// Those that have any wait, each with its name.
    pub(crate) fn sides(&self) -> Vec<Side> {
        let is_compared = self.changes.is_some();
        let recorded: Side = ("recorded", |sides| sides.recorded.as_ref());
        let old: Side = ("old", |sides| sides.old.as_ref());
        let played: Side = (if is_compared { "new" } else { "played" }, |sides| sides.played.as_ref());
        let has_record = self.groups.iter().any(|group| group.waits.recorded.is_some());
        [has_record.then_some(recorded), is_compared.then_some(old), Some(played)]
            .into_iter()
            .flatten()
            .collect()
    }

    /// The changed settings that the waits say nothing about, if there are any.
    pub fn hidden(&self) -> Option<String> {
        let hidden = listed(self.changes.as_deref()?, Bearing::Hidden)?;
        Some(format!(
            "{hidden}: changed, but the same in both plays. The waits below do not say that this has no effect"
        ))
    }

    /// What must be read before the table, each with a label.
    pub(crate) fn preface(&self) -> Vec<(&'static str, String)> {
        let mut lines = Vec::from_iter(self.hidden().map(|text| ("cannot show", text)));
        if let Some(changes) = &self.changes {
            lines.extend(
                changes.is_empty().then(|| ("changed", "nothing: the two have the same settings".into())),
            );
            lines.extend(listed(changes, Bearing::Played).map(|text| ("changed", text)));
            lines.extend(
                listed(changes, Bearing::None)
                    .map(|text| ("also changed", text + ": no bearing on a schedule")),
            );
        }
        let side = if self.changes.is_some() { "under the old configuration" } else { "as played" };
        lines.push(("nearness", self.nearness.as_ref().map_or_else(
            || "unknown: no job has both a recorded start and a played one; give sacct the column Start".into(),
            |near| {
                let is_near = Nearness::is_near(near.recorded_mean_seconds, near.played_mean_seconds);
                format!(
                    "{}. The mean wait is {} {side}, and {} as recorded. {:.0}% of {} come within 5m or a quarter of \
                     their recorded wait; the median error is {}",
                    if is_near { "near in the mean" } else { "far, so the played waits are no forecast" },
                    rounded(near.played_mean_seconds),
                    rounded(near.recorded_mean_seconds),
                    100.0 * near.near_share,
                    counted(near.jobs, "job"),
                    rounded(near.median_error_seconds),
                )
            },
        )));
        let load = |own: &PartitionLoad| {
            format!("{} {:.0}% (recorded {:.0}%)", own.partition, 100.0 * own.played, 100.0 * own.recorded)
        };
        lines.push(("load", crate::wording::few(self.loads.iter().map(load)).join(", ")));
        lines
    }

    /// The headings, and a row for each group. Only its first cell has a site's text.
    pub(crate) fn table(&self) -> (Vec<String>, Vec<Vec<String>>) {
        let (sides, is_compared) = (self.sides(), self.changes.is_some());
        let of_sides = |what: &'static str| sides.iter().map(move |(name, _)| format!("{name} {what}"));
        let headings = ["wait".into(), "jobs".into()].into_iter().chain(of_sides("mean"));
        let headings = headings.chain(is_compared.then(|| "change".into())).chain(of_sides("90%"));
        let row = |group: &WaitGroup| {
            let cells = |value: fn(&Waited) -> f64| {
                sides
                    .iter()
                    .map(move |(_, side)| side(&group.waits).map_or("-".into(), |own| rounded(value(own))))
            };
            let change = group
                .waits
                .old
                .as_ref()
                .zip(group.waits.played.as_ref())
                .map(|(old, new)| new.mean - old.mean);
            let change = change.map_or("-".into(), |change| match change.round() {
                0.0 => "none".into(),
                change => format!("{}{}", if change < 0.0 { '-' } else { '+' }, rounded(change.abs())),
            });
            let short = sides.iter().filter(|(name, _)| *name != "recorded").filter_map(|(name, side)| {
                let missing = group.jobs - side(&group.waits).map_or(0, |own| own.started).min(group.jobs);
                (missing > 0).then(|| format!("{name}: {missing}"))
            });
            let first = [format!("{} {}", group.by.word(), group.name).trim().into(), group.jobs.to_string()];
            let cells = first
                .into_iter()
                .chain(cells(|own| own.mean))
                .chain(is_compared.then_some(change))
                .chain(cells(|own| own.percentile(90)));
            Vec::from_iter(cells.chain([Vec::from_iter(short).join(", ")]))
        };
        let (mut headings, mut rows) =
            (Vec::from_iter(headings), Vec::from_iter(self.groups.iter().map(row)));
        match rows.iter().all(|row| row.last().is_some_and(String::is_empty)) {
            true => rows.iter_mut().for_each(|row| drop(row.pop())),
            false => headings.push("never started".into()),
        }
        (headings, rows)
    }
}
