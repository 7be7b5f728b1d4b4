//! A finished comparison of two targets as a value. Its JSON form is the report.json of `diff`.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use schedcheck_models::{Capabilities, Name, Scenario, Seconds};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{Finding, History, Report, Reruns};

/// The report.json of any schedcheck command.
#[derive(JsonSchema)]
#[schemars(untagged, title = "schedcheck report")]
pub enum ReportFile {
    /// Of one target.
    #[schemars(extend("not" = {"required": ["against"]}))]
    Single(Box<Report>),
    /// Of `diff`.
    Diff(Box<DiffReport>),
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct DiffReport {
    /// Of a site between two releases of Slurm. The verdict follows its answer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decision: Option<crate::Decision>,
    /// Of `--target`, in the cases that both targets played. Its findings are those that `--against` lacks.
    #[serde(flatten)]
    pub report: Report,
    pub against: Capabilities,
    /// How many cases ended in each way.
    pub counts: BTreeMap<Change, u64>,
    /// Written scenarios only.
    pub comparisons: Vec<Comparison>,
    /// Findings of `--against` that `--target` lacks.
    pub healed: Vec<Finding>,
    pub differences: Vec<Difference>,
    pub on_both: Vec<Note>,
    /// Violations of one target that are neither broke nor healed.
    pub undecided: Vec<Note>,
}

/// Of a case. Where several hold, the first counts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Change {
    Broke,
    Healed,
    Undecided,
    Differs,
    Same,
    Unsupported,
    /// An adapter failed, or a target could not start.
    Inconclusive,
}

impl Change {
    pub fn is_compared(self) -> bool {
        matches!(self, Change::Broke | Change::Healed | Change::Differs | Change::Same)
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Change::Broke => "broke",
            Change::Healed => "healed",
            Change::Undecided => "undecided",
            Change::Differs => "differs",
            Change::Same => "same",
            Change::Unsupported => "unsupported",
            Change::Inconclusive => "inconclusive",
        })
    }
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Comparison {
    pub name: String,
    pub source: String,
    pub change: Change,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub why: Option<String>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Note {
    pub invariant: String,
    pub symptom: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub why: String,
    pub occurrences: usize,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Parting {
    /// What `--target` does, without names or numbers: `running later`.
    pub kind: String,
    pub step: usize,
    pub time: Seconds,
    /// Absent if the difference is a refused command.
    pub job: Option<Name>,
    /// The last changes that agree, and then each side's own.
    pub against_lines: Vec<String>,
    pub target_lines: Vec<String>,
    /// Of `--target` and of `--against`, from a play in which they parted so.
    #[serde(skip)]
    pub histories: [Arc<History>; 2],
}

/// Two schedules at their first difference. The fields that a [`Finding`] has too mean the same here.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Difference {
    #[serde(flatten)]
    pub parting: Parting,
    pub steps: usize,
    pub shrunk_from: Option<usize>,
    pub scenario: Option<String>,
    pub replay: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    pub case: u64,
    pub occurrences: u64,
    pub reruns: Option<Reruns>,
    pub cluster_lines: Vec<String>,
    pub step_lines: Vec<String>,
    #[serde(skip)]
    pub played: Scenario,
}
