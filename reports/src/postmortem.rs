//! What a postmortem adds to a report. Its dates are those of the site's own clock.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::wording::counted;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Postmortem {
    /// The first and the last date of the records, as in `2024-01-31 13:00:00`.
    pub from: String,
    pub to: String,
    pub jobs: u64,
    pub events: u64,
    pub snapshots: u64,
    pub log_lines: u64,
    pub unjudged: Vec<Unjudged>,
}

/// Something that the files are too few to judge.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Unjudged {
    pub what: String,
    /// The option whose file would settle it. Empty if none would.
    pub settled_by: String,
    /// How often a rule was broken unless that file explains it. Any leaves the run inconclusive.
    pub doubts: u64,
}

/// A finding as the records have it. Its scenario has other names and times.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Recorded {
    pub date: String,
    pub about: Vec<String>,
    /// What the records say of it, beyond what was expected and observed.
    pub evidence: Option<String>,
    /// The dates and subjects of the next few that are like it.
    pub again: Vec<String>,
    /// In words: which fault of the catalogue it is, if any.
    pub naming: String,
    /// The release that heals the finding's `fault`.
    pub healed_in: Option<String>,
    /// Other faults that it could be.
    pub candidates: Vec<String>,
    /// Whether its scenario showed it on `--target`. Absent if that was not tried.
    pub reproduced: Option<bool>,
    /// The same in words.
    pub trial: String,
    /// In seconds since 1970, as those of the timeline are.
    pub time: u64,
    pub timeline: Vec<Lane>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Lane {
    pub name: String,
    pub is_concerned: bool,
    pub stretches: Vec<Stretch>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Stretch {
    pub kind: StretchKind,
    pub start: u64,
    /// Absent if it lasts beyond the records.
    pub end: Option<u64>,
    pub text: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum StretchKind {
    Waiting,
    Running,
    Completing,
    Planned,
    PlannedBefore,
    Down,
    Drained,
    /// As the database has it, where that is wrong.
    Recorded,
    Logged,
}

impl Postmortem {
    pub(crate) fn extent(&self) -> Vec<String> {
        let counts = [
            (self.jobs, "job"),
            (self.events, "event"),
            (self.snapshots, "snapshot"),
            (self.log_lines, "logged line"),
        ];
        let read =
            counts.into_iter().filter(|(count, _)| *count > 0).map(|(count, noun)| counted(count, noun));
        (self.from != self.to)
            .then(|| format!("{} to {}", self.from, self.to))
            .into_iter()
            .chain(read)
            .collect()
    }

    pub(crate) fn remarks(&self) -> impl Iterator<Item = (&'static str, String)> {
        self.unjudged.iter().map(|Unjudged { what, settled_by, doubts }| match doubts {
            0 if settled_by.is_empty() => ("not judged", what.clone()),
            0 => ("not judged", format!("{what}; give {settled_by}")),
            1 => ("in doubt", format!("{what}; {settled_by} would settle it")),
            _ => ("in doubt", format!("{what}; {settled_by} would settle it, and {} like it", doubts - 1)),
        })
    }
}

impl Recorded {
    /// Each with its label.
    pub(crate) fn facts(&self, occurrences: u64) -> [(&'static str, Vec<String>); 4] {
        let times = (occurrences > 1).then(|| format!("{} in all", counted(occurrences, "time")));
        [
            ("records", Vec::from_iter(self.evidence.clone())),
            ("again", self.again.iter().cloned().chain(times).collect()),
            ("fault", vec![self.naming.clone()]),
            ("trial", vec![self.trial.clone()]),
        ]
    }
}
