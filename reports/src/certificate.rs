//! The result of a certification as a value. Its JSON form is certificate.json.

use std::collections::BTreeMap;

use schedcheck_models::{Capabilities, Features, Severity};
use serde::{Deserialize, Serialize};

use crate::wording::{counted, name_of};
use crate::{InvariantResult, Status, Verdict, printable};

/// What `verify` can and cannot show. Every form of a certificate says it.
pub const CAVEAT: &str = "A bundle that verifies is consistent: its result follows from its histories. That \
                          does not show who ran it, or that the histories came from the product named. A signature \
                          shows who vouches for that.";

/// What the certifier says. No history can confirm it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Statement {
    pub schema: u32,
    /// The version of schedcheck.
    pub tool: String,
    /// The SHA-256 of the program, if it could be read. Builds of one version may come from different sources.
    pub build: Option<String>,
    pub profile: String,
    pub product: String,
    pub vendor: String,
    /// The end of the run in UTC, as in `2020-01-31T12:00:00`, and its real seconds.
    pub date: String,
    pub seconds: u32,
    /// As `--target` and `--slurm` gave them, but `exec:COMMAND` stands for any command line.
    pub target: String,
    pub slurm: BTreeMap<String, String>,
    /// The SHA-256 of what was certified, by a name for each file.
    #[serde(default)]
    pub files: BTreeMap<String, String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub baseline: Option<BaselineStatement>,
    pub declared: Capabilities,
}

/// The target whose faults do not count.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct BaselineStatement {
    pub target: String,
    pub declared: Capabilities,
}

fn played_on(target: &str, declared: &Capabilities) -> String {
    let tool = declared
        .buffer_tool
        .iter()
        .map(|tool| format!(", with the vendor's {} behind its {} plugin", tool.name, tool.plugin));
    format!("{target}, which calls itself {}{}", name_of(declared), String::from_iter(tool))
}

impl BaselineStatement {
    pub fn played_on(&self) -> String {
        played_on(&self.target, &self.declared)
    }
}

impl Statement {
    pub const SCHEMA: u32 = 1;
    /// Among `files`: the digest of the list of all a Slurm's programs and plugins.
    pub const BINARIES: &str = "all binaries";
    pub const BASELINE_BINARIES: &str = "the baseline's binaries";

    pub fn has_baselines_binaries(&self) -> bool {
        let [own, others] =
            [Statement::BINARIES, Statement::BASELINE_BINARIES].map(|name| self.files.get(name));
        own.is_some() && own == others
    }

    pub fn settings(&self) -> String {
        Vec::from_iter(self.slurm.iter().map(|(key, value)| format!("{key}={value}"))).join(" ")
    }

    /// The excuses that the target had only because it declared them. Empty if there are none.
    pub fn quirks(&self) -> String {
        Vec::from_iter(self.declared.quirks.iter().map(String::as_str)).join(", ")
    }

    /// What was played, whatever the product is called.
    pub fn played_on(&self) -> String {
        played_on(&self.target, &self.declared)
    }
}

#[derive(Debug, Clone, Serialize)]
pub struct Certificate {
    #[serde(flatten)]
    pub statement: Statement,
    pub verdict: Verdict,
    /// Why the profile is not met, or why that is not known.
    pub shortfalls: Vec<String>,
    /// What would be shortfalls, if the baseline did not have them too.
    pub inherited: Vec<String>,
    /// The findings of both kinds.
    pub faults: Vec<CertifiedFault>,
    pub cases: usize,
    /// The SHA-256 of the scenarios that were due.
    pub suite: String,
    /// The features that were played.
    pub covered: Features,
    pub requirements: Vec<Requirement>,
    pub reproduce: String,
    /// The SHA-256 of each history, by its path in the bundle.
    pub histories: BTreeMap<String, String>,
}

#[derive(Debug, Clone, Serialize)]
pub struct CertifiedFault {
    pub number: usize,
    pub summary: String,
    pub severity: Severity,
    pub inherited: bool,
}

#[derive(Debug, Clone, Serialize)]
pub struct Requirement {
    #[serde(flatten)]
    pub result: InvariantResult,
    pub least: u64,
}

impl Requirement {
    pub fn is_met(&self) -> bool {
        // A consequence of a fault that is not inherited has that fault against it.
        matches!(self.result.status, Status::Passed | Status::Inherited | Status::Consequence)
            && self.result.applied >= self.least
    }
}

impl Certificate {
    pub fn word(&self) -> &'static str {
        match self.verdict {
            Verdict::Pass => "MET",
            Verdict::Fail => "NOT MET",
            Verdict::Inconclusive => "INCONCLUSIVE",
        }
    }

    /// What stands on its face if it has a baseline.
    pub fn proviso(&self) -> Option<String> {
        let (baseline, flaws) =
            (self.statement.baseline.as_ref()?, counted(self.inherited.len(), "inherited fault"));
        let (same, races) = match self.statement.has_baselines_binaries() {
            true => (
                ", and has the very binaries of the target",
                " A fault of those that does not repeat is inherited too.",
            ),
            false => ("", ""),
        };
        let stand_in = if self.statement.declared.buffer_tool.is_some() {
            ", with a stand-in for the vendor's tool"
        } else {
            ""
        };
        Some(format!(
            "Not counted: {flaws}, as the baseline has the same. That is {}{same}{stand_in}.{races}",
            baseline.played_on()
        ))
    }

    /// For a terminal.
    pub fn text(&self) -> String {
        let Statement { profile, product, .. } = &self.statement;
        let met = self.requirements.iter().filter(|requirement| requirement.is_met()).count();
        let verdict = format!(
            "{} profile {profile} by {product}: {met} of {} required invariants, in {} histories",
            self.word(),
            self.requirements.len(),
            self.histories.len()
        );
        let shortfalls = self.shortfalls.iter().map(|shortfall| format!("  - {shortfall}"));
        let target = format!("  target: {}", self.statement.played_on());
        let quirks = Some(self.statement.quirks()).filter(|names| !names.is_empty());
        let quirks = quirks.map(|names| format!("  excused by its declared quirks: {names}"));
        [verdict, target]
            .into_iter()
            .chain(self.proviso().map(|text| format!("  {text}")))
            .chain(
                (!self.statement.slurm.is_empty())
                    .then(|| format!("  settings: {}", self.statement.settings())),
            )
            .chain(quirks)
            .chain(shortfalls)
            .map(|line| printable(&line) + "\n")
            .collect()
    }
}
