//! The catalogue of schedulers' faults, from the files in `known/`. Each fault stands there once.

use std::collections::BTreeSet;
use std::fmt;
use std::path::Path;
use std::sync::LazyLock;

use schedcheck_models::{Occasion, Scenario, Severity};
use serde::Deserialize;

use super::releases::Releases;
use crate::yaml::Document;

/// `harness/known` is a link to the project's folder of that name, so that the package carries its files.
macro_rules! files {
    ($($name:literal),+) => { [$(($name, include_str!(concat!("../../known/", $name, ".yaml")))),+] };
}

static AREAS: LazyLock<Vec<Area>> = LazyLock::new(|| {
    let files = files!(
        "daemons",
        "plans",
        "nodes",
        "limits",
        "run-minutes",
        "resources",
        "jobs",
        "reservations",
        "commands",
        "options",
        "twins",
        "buffers",
        "accounting",
        "upgrades",
        "bluegene",
        "gridengine"
    );
    let read = |(name, text)| Document { file: Path::new(name), text }.parse();
    files.into_iter().map(read).collect::<Result<_, _>>().expect("the tests read the catalogue")
});

/// One file of the catalogue.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Area {
    #[serde(rename = "area")]
    pub title: String,
    pub about: Option<String>,
    pub faults: Vec<KnownFault>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct KnownFault {
    pub name: String,
    /// What a user of Slurm sees.
    pub title: String,
    pub severity: Severity,
    /// Those on which it was seen.
    pub releases: Releases,
    /// What Slurm does, where the title does not say it.
    about: Option<String>,
    /// Where Slurm's source does it.
    cause: Option<String>,
    note: Option<String>,
    /// The release and the commit of Slurm that mend it.
    pub fix: Option<String>,
    /// What Slurm logs at it, without names and numbers, unless a symptom has those words.
    #[serde(default)]
    pub(super) logs: Vec<String>,
    /// The shortest comes first.
    pub examples: Vec<Example>,
    pub symptoms: Vec<Symptom>,
}

/// Steps that show a fault.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Example {
    /// Its name in the built-in suite.
    pub scenario: Option<String>,
    steps: Option<String>,
    right: String,
    #[serde(rename = "slurm", alias = "gridengine")]
    observed: String,
    /// Releases that have the fault, and pass these steps.
    pub not_on: Option<Releases>,
    /// Where it was repeated with plain Slurm commands, without the shim.
    pub real_clock: Option<Releases>,
}

/// What a view accepts for a fault. The keys are those of a known file's entry.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Symptom {
    pub invariant: String,
    /// Further invariants with the same symptoms, such as the twins that rebuild alike.
    #[serde(default)]
    pub also_under: Vec<String>,
    pub symptom: String,
    /// Further symptoms of that invariant which come with it, such as the underflows of one slip.
    #[serde(default)]
    pub also: Vec<String>,
    pub after: Option<Vec<Occasion>>,
    #[serde(default)]
    pub with: BTreeSet<String>,
    pub shown_by: Option<String>,
    pub scenario: Option<Scenario>,
    /// Left out: all those of the fault.
    pub releases: Option<Releases>,
}

pub fn areas() -> &'static [Area] {
    &AREAS
}

pub fn faults() -> impl Iterator<Item = &'static KnownFault> {
    areas().iter().flat_map(|area| &area.faults)
}

impl KnownFault {
    pub fn named(name: &str) -> Option<&'static KnownFault> {
        faults().find(|fault| fault.name == name)
    }

    /// Why its findings are accepted.
    pub(super) fn reason(&self) -> String {
        self.about.clone().unwrap_or_else(|| format!("{}.", self.title))
    }

    pub fn symptoms_on(&self, release: &str) -> impl Iterator<Item = &Symptom> {
        let is_on =
            move |symptom: &&Symptom| symptom.releases.as_ref().unwrap_or(&self.releases).has(release);
        self.symptoms.iter().filter(is_on)
    }
}

/// As Markdown that reads well on a terminal too.
impl fmt::Display for KnownFault {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "{}.\n\n- Severity: {}\n- Releases: {}", self.title, self.severity, self.releases)?;
        for (label, text) in [
            ("Detail", &self.about),
            ("Cause", &self.cause),
            ("Note", &self.note),
            ("Upstream fix", &self.fix),
        ] {
            text.iter().try_for_each(|text| writeln!(f, "- {label}: {text}"))?;
        }
        let invariants: BTreeSet<_> =
            self.symptoms.iter().map(|own| format!("`{}`", own.invariant)).collect();
        writeln!(f, "- Trips: {}", Vec::from_iter(invariants).join(", "))?;
        self.examples.iter().try_for_each(|example| example.show(self.releases.scheduler(), f))
    }
}

impl Example {
    fn show(&self, scheduler: &str, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.scenario {
            Some(name) => write!(f, "- Scenario `{name}`")?,
            None => write!(f, "- Steps")?,
        }
        self.steps.iter().try_for_each(|steps| write!(f, ": {steps}"))?;
        writeln!(f, "\n  - Right: {}\n  - {scheduler}: {}", self.right, self.observed)?;
        for (label, releases) in [("Not on", &self.not_on), ("Real clock", &self.real_clock)] {
            releases.iter().try_for_each(|releases| writeln!(f, "  - {label}: {releases}"))?;
        }
        Ok(())
    }
}
