//! A finished run as a value. Its JSON form is report.json.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::Arc;

use schedcheck_models::{Blame, Capabilities, Scenario, Severity, Violation, Wide};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize, Serializer};

use crate::campaign::{Against, CampaignPart, DemandResult, EarlierFinding, KnownEntry, SlowCase};
use crate::history::{History, WaitingJob};
use crate::logs::Logs;

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Report {
    pub schema: u32,
    pub verdict: Verdict,
    /// Findings below this do not fail the run. Absent: all do.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fail_on: Option<Severity>,
    /// The end of the run in UTC, as in `2020-01-31T12:00:00`. Reports of release 0.1.0 have none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub date: Option<String>,
    pub target: Capabilities,
    /// Absent where written scenarios were played.
    #[serde(skip_serializing_if = "Option::is_none", default, with = "Wide::<Option<u64>>")]
    pub seed: Option<u64>,
    /// Of `fuzz` and `merge`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub campaign: Option<CampaignPart>,
    /// With `--site`: how the cluster differs from the site's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub site: Option<crate::SiteReport>,
    /// A signal ended the run early.
    pub interrupted: bool,
    /// Cases and their steps. Reruns that confirm or shrink a finding are not counted.
    pub cases: u64,
    pub steps: u64,
    /// Actions that the target refused.
    #[serde(default)]
    pub refused: u64,
    /// Cases that the target declined, and of generated ones some of its reasons.
    pub unsupported_cases: u64,
    pub unsupported_reasons: Vec<String>,
    /// Real time.
    pub seconds: f64,
    pub invariants: Vec<InvariantResult>,
    /// Those that were used, over all invariants.
    #[serde(default)]
    pub excuses: Vec<ExcuseCount>,
    /// Each that falls short is among the problems.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub demands: Vec<DemandResult>,
    /// New ones before known ones, and the gravest first.
    pub findings: Vec<Finding>,
    /// Violations that no finding explains, and that came after as many had been saved as may be.
    #[serde(default)]
    pub unsaved: u64,
    /// Of `fuzz`: how the findings that earlier runs had saved fared.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub earlier: Vec<EarlierFinding>,
    /// Those that were ended for taking too long. What they had played was checked.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub slow_cases: Vec<SlowCase>,
    pub known_entries: Vec<KnownEntry>,
    /// Written scenarios only.
    pub scenarios: Vec<ScenarioResult>,
    /// Of `replay`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub workload: Option<crate::Workload>,
    /// Of `postmortem`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub postmortem: Option<crate::Postmortem>,
    /// Of `fuzz --coverage`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub coverage: Option<crate::Coverage>,
    /// What the script of `--job-submit` tried that the sandbox does not give it.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub script_reached: BTreeSet<String>,
    /// What went wrong that says nothing about the scheduler.
    pub problems: Vec<String>,
}

impl Report {
    pub const SCHEMA: u32 = 1;

    /// The verdict that the rest of the report calls for.
    pub fn judge(&self) -> Verdict {
        let has = |status| self.findings.iter().any(|own| own.status() == status && !own.is_too_rare());
        if has(Status::Failed) {
            Verdict::Fail
        } else if has(Status::Unconfirmed) || !self.problems.is_empty() || !self.checked_something() {
            Verdict::Inconclusive
        } else {
            Verdict::Pass
        }
    }

    pub fn checked_something(&self) -> bool {
        let is_idle =
            |result: &ScenarioResult| matches!(result.status, Status::NotExercised | Status::Unsupported);
        let all_are_idle = !self.scenarios.is_empty() && self.scenarios.iter().all(is_idle);
        self.steps > 0 && !all_are_idle && self.invariants.iter().any(|invariant| invariant.applied > 0)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Pass,
    Fail,
    Inconclusive,
}

impl From<Verdict> for Status {
    fn from(verdict: Verdict) -> Status {
        match verdict {
            Verdict::Pass => Status::Passed,
            Verdict::Fail => Status::Failed,
            Verdict::Inconclusive => Status::Inconclusive,
        }
    }
}

impl Verdict {
    pub fn word(self) -> &'static str {
        match self {
            Verdict::Pass => "PASS",
            Verdict::Fail => "FAIL",
            Verdict::Inconclusive => "INCONCLUSIVE",
        }
    }

    pub fn exit_code(self) -> u8 {
        match self {
            Verdict::Pass => 0,
            Verdict::Fail => 1,
            Verdict::Inconclusive => 3,
        }
    }
}

/// Of an invariant or a scenario. Where several hold, the first counts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    Failed,
    /// Violated once and in no rerun, or too seldom to tell whether `--against` lacks it.
    Unconfirmed,
    /// The adapter failed, or the target could not start.
    Inconclusive,
    /// Its new findings are below `--fail-on`.
    Tolerated,
    /// The target of `--against` has its findings too.
    Inherited,
    Known,
    /// Of an invariant: it was violated, but only where another had been before.
    Consequence,
    Passed,
    NotExercised,
    Unsupported,
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Status::Failed => "failed",
            Status::Unconfirmed => "unconfirmed",
            Status::Inconclusive => "inconclusive",
            Status::Tolerated => "tolerated",
            Status::Inherited => "inherited",
            Status::Known => "known",
            Status::Consequence => "consequence",
            Status::Passed => "passed",
            Status::NotExercised => "not exercised",
            Status::Unsupported => "unsupported",
        })
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct InvariantResult {
    pub id: String,
    pub status: Status,
    pub applied: u64,
    /// The sum of its `excuses`.
    #[serde(default)]
    pub excused: u64,
    pub violated: u64,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub excuses: Vec<ExcuseCount>,
    /// The rule of a check of your own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub holds: Option<String>,
}

impl InvariantResult {
    pub(crate) fn rule(&self) -> &str {
        let built_in = || Some(schedcheck_judge::Invariant::named(&self.id)?.holds);
        self.holds.as_deref().or_else(built_in).unwrap_or_default()
    }
}

/// How often an excuse waived a check that was due, or let one pass that would have failed.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ExcuseCount {
    pub name: String,
    pub count: u64,
}

impl ExcuseCount {
    /// One for each name, in the order of the names.
    pub fn sum(counts: impl IntoIterator<Item = ExcuseCount>) -> Vec<ExcuseCount> {
        let mut sums: BTreeMap<String, u64> = BTreeMap::new();
        for ExcuseCount { name, count } in counts {
            let sum = sums.entry(name).or_default();
            *sum = sum.saturating_add(count);
        }
        sums.into_iter().map(|(name, count)| ExcuseCount { name, count }).collect()
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ScenarioResult {
    pub name: String,
    /// A path, or `area/name` in the built-in suite.
    pub source: String,
    pub status: Status,
    /// Why it is unsupported, not exercised or inconclusive.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub why: Option<String>,
    pub skipped: Vec<UndoneStep>,
    pub refused: Vec<UndoneStep>,
    /// Of one without a finding, in a run of few scenarios.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub passage: Option<Passage>,
}

/// How a scenario without a finding went, so that one can see whether it is the case that was meant.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Passage {
    /// The folder with its history and logs, from the output folder. Absent if nothing was saved.
    pub folder: Option<String>,
    /// At its end.
    pub waiting: Vec<WaitingJob>,
    #[serde(skip)]
    pub history: Arc<History>,
    #[serde(skip)]
    pub logs: Logs,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct UndoneStep {
    /// From zero, as in a violation.
    pub step: usize,
    pub text: String,
    pub why: String,
}

impl fmt::Display for UndoneStep {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "step {} ({}): {}", self.step + 1, self.text, self.why)
    }
}

/// How often a finding came back on fresh clusters.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Reruns {
    pub seen: u32,
    pub runs: u32,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Finding {
    /// One plain sentence on what happened. Only a report has it.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub summary: String,
    #[serde(flatten, serialize_with = "with_severity")]
    #[schemars(with = "RankedViolation<Violation>")]
    pub violation: Violation,
    /// In a report, the symptoms of one fault share this number. The gravest fault has 1.
    #[serde(default, skip_serializing_if = "is_default")]
    pub group: u32,
    /// It is new, and below the run's `--fail-on`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub tolerated: bool,
    /// The target of `--against` has it too.
    #[serde(default, skip_serializing_if = "is_default")]
    pub inherited: bool,
    /// How it fared on that target.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub against: Option<Against>,
    /// An earlier run had saved it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub earlier: bool,
    pub known: bool,
    /// The known file's reason.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// The name of the known fault that it is a symptom of.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fault: Option<String>,
    /// That fault in plain words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fault_title: Option<String>,
    /// Of `postmortem`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub recorded: Option<Box<crate::Recorded>>,
    /// The length of the scenario, which ends with the violating step.
    pub steps: usize,
    /// The saved scenario's path from the output folder. Absent if nothing was saved.
    pub scenario: Option<String>,
    /// The command that plays the saved scenario.
    pub replay: Option<String>,
    /// The command that shows it with Slurm's own commands.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reproducer: Option<String>,
    /// The written scenario in which it showed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    /// The first case that showed it, from zero, and the real seconds until that case ended.
    pub case: u64,
    pub seconds: f64,
    /// How many cases showed it.
    pub occurrences: u64,
    /// The length before shrinking. Absent if it was not shrunk.
    pub shrunk_from: Option<usize>,
    pub reruns: Option<Reruns>,
    /// Later violations on the same subjects.
    pub consequences: Vec<Violation>,
    /// At the violation, if the target shows why jobs wait.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub waiting: Vec<WaitingJob>,
    /// The scenario's cluster and steps, as the lines of its file.
    pub cluster_lines: Vec<String>,
    pub step_lines: Vec<String>,
    /// The entry of a known file that would accept it. Empty for a failed `expect`, which none accepts.
    pub known_entry: String,
    #[serde(skip, default = "no_scenario")]
    pub played: Scenario,
    /// A history in which it showed, up to the violating step. In a `diff`, the other target's follows.
    #[serde(skip)]
    pub histories: Vec<Arc<History>>,
    /// Of the play that the first of them is from, and of its twin.
    #[serde(skip)]
    pub logs: Logs,
}

/// A severity and a blame follow from their violation, so they are written and never read.
#[derive(Serialize, JsonSchema)]
#[schemars(inline)]
struct RankedViolation<V> {
    /// Reports of release 0.1.0 have none.
    severity: Option<Severity>,
    /// The scheduler, or the tool of `--buffer-tool` or `--buffer-lua`. Earlier reports have none.
    blame: Option<Blame>,
    #[serde(flatten)]
    violation: V,
}

fn with_severity<S: Serializer>(violation: &Violation, serializer: S) -> Result<S::Ok, S::Error> {
    let blame = Some(schedcheck_judge::Invariant::blame(&violation.invariant));
    RankedViolation { severity: Some(schedcheck_judge::severity(violation)), blame, violation }
        .serialize(serializer)
}

pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// A finding that is read back has only the path of its scenario.
fn no_scenario() -> Scenario {
    Scenario::new(Default::default(), Vec::new())
}

impl Finding {
    pub fn severity(&self) -> Severity {
        schedcheck_judge::severity(&self.violation)
    }

    /// From the output folder.
    pub(crate) fn logs_folder(&self) -> Option<String> {
        let (folder, _) = self.scenario.as_ref().filter(|_| !self.logs.is_empty())?.rsplit_once('/')?;
        Some(format!("{folder}/{}", Logs::FOLDER))
    }

    /// Whether it is of a generated case, and was not shrunk.
    pub(crate) fn is_raw(&self) -> bool {
        !self.known
            && !self.inherited
            && self.recorded.is_none()
            && self.source.is_none()
            && self.shrunk_from.is_none()
    }

    /// With `--against`: it came back in none of its plays, so that nothing sets the two targets apart.
    pub fn is_too_rare(&self) -> bool {
        self.status() == Status::Unconfirmed
            && self.against.as_ref().is_some_and(|against| !against.undecided)
    }

    pub fn status(&self) -> Status {
        match self.reruns {
            _ if self.known => Status::Known,
            _ if self.inherited => Status::Inherited,
            _ if self.tolerated => Status::Tolerated,
            _ if self.against.as_ref().is_some_and(|against| against.undecided) => Status::Unconfirmed,
            Some(Reruns { seen: 0, .. }) => Status::Unconfirmed,
            _ => Status::Failed,
        }
    }
}
