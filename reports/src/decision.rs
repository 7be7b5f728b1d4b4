//! The answer to whether a site can upgrade, with its grounds.
//!
//! In each sentence here, all that is not our own stands between backticks: see [`quoted`].

use std::collections::BTreeSet;
use std::fmt;

use schedcheck_models::{Objection, Reception, Severity};
use schemars::JsonSchema;
use serde::Serialize;

use crate::wording::{counted, cut};
use crate::{Status, Verdict, printable};

const MOST_CHARS: usize = 400;
const MOST_LOOKED_UP: usize = 6;

/// Text of a user or a target, for a sentence.
pub fn quoted(text: impl fmt::Display) -> String {
    let text = printable(&cut(&text.to_string().replace('\n', "; "), MOST_CHARS)).replace('`', "'");
    format!("`{}`", if text.is_empty() { " " } else { &text })
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Default, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Answer {
    NoGo,
    #[default]
    CannotTell,
    Go,
}

impl Answer {
    pub fn word(self) -> &'static str {
        match self {
            Answer::NoGo => "no-go",
            Answer::CannotTell => "cannot tell",
            Answer::Go => "go",
        }
    }

    pub fn verdict(self) -> Verdict {
        match self {
            Answer::NoGo => Verdict::Fail,
            Answer::CannotTell => Verdict::Inconclusive,
            Answer::Go => Verdict::Pass,
        }
    }
}

#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
pub struct Decision {
    /// The gravest that any reason allows.
    pub answer: Answer,
    /// The gravest first.
    pub reasons: Vec<Reason>,
    pub checked: Vec<String>,
    pub not_checked: Vec<String>,
    /// What `--target` rejects, ignores or warns of.
    pub settings: Vec<SettingResult>,
    /// Where `scontrol show config` differs.
    pub defaults: Vec<ShownSetting>,
    pub jobs: Vec<JobChange>,
    /// Those of the catalogue that the site's settings can reach.
    pub faults: Vec<FaultInReach>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Reason {
    /// With `go`, it is only worth knowing.
    pub allows: Answer,
    pub what: String,
    /// A target's own words, or a command that shows it again.
    pub evidence: Vec<String>,
    pub change: Option<String>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct SettingResult {
    #[serde(flatten)]
    pub objection: Objection,
    /// `--against` does the same.
    pub on_both: bool,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct ShownSetting {
    pub setting: String,
    pub against: String,
    pub target: String,
    /// The site sets it. Otherwise a default has changed.
    pub is_set: bool,
}

/// One way in which the releases treat jobs differently, with the first job that shows it.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct JobChange {
    /// Such as `partition` or `answer`.
    pub aspect: String,
    /// As a step of a scenario.
    pub job: String,
    pub against: String,
    pub target: String,
    pub occurrences: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Course {
    /// Only `--target` has it.
    Comes,
    Goes,
    Stays,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct FaultInReach {
    pub name: String,
    pub title: String,
    pub severity: Severity,
    pub course: Course,
}

/// An entry of a list, in every format.
pub(crate) struct Item {
    pub mark: Option<(Status, &'static str)>,
    pub text: String,
    pub evidence: Vec<String>,
}

pub(crate) struct Part {
    pub title: &'static str,
    pub items: Vec<Item>,
    /// It belongs at the top. The others are for looking things up.
    pub leads: bool,
}

impl Part {
    /// For the formats that cannot fold a list.
    pub fn shortened(mut self) -> Part {
        if !self.leads && self.items.len() > MOST_LOOKED_UP + 1 {
            let more = self.items.drain(MOST_LOOKED_UP..).count();
            self.items.push(plain(format!("{more} more, in report.html.")));
        }
        self
    }
}

fn plain(text: String) -> Item {
    Item { mark: None, text, evidence: Vec::new() }
}

impl JobChange {
    pub fn evidence(&self) -> Vec<String> {
        vec![self.job.clone(), format!("before: {}", self.against), format!("after: {}", self.target)]
    }
}

impl Decision {
    pub fn because(&mut self, allows: Answer, what: String, evidence: Vec<String>, change: Option<String>) {
        self.reasons.push(Reason { allows, what, evidence, change });
    }

    /// Once every reason is in.
    pub fn conclude(&mut self) {
        self.reasons.sort_by_key(|reason| reason.allows);
        self.answer = self.reasons.first().map_or(Answer::Go, |reason| reason.allows);
    }

    fn faults_that(&self, course: Course) -> impl Iterator<Item = &FaultInReach> {
        self.faults.iter().filter(move |fault| fault.course == course)
    }

    pub(crate) fn parts(&self) -> Vec<Part> {
        let reason = |reason: &Reason| {
            let word = if reason.allows == Answer::Go { "note" } else { reason.allows.word() };
            let status =
                if reason.allows == Answer::Go { Status::Known } else { reason.allows.verdict().into() };
            Item { mark: Some((status, word)), text: reason.what.clone(), evidence: reason.evidence.clone() }
        };
        let mut said = BTreeSet::new();
        let changes = self.reasons.iter().filter_map(|reason| reason.change.clone());
        let changes = Vec::from_iter(changes.filter(|change| said.insert(change.clone())));
        let setting = |own: &SettingResult| {
            let Objection { reception, place, setting, words, .. } = &own.objection;
            Item {
                evidence: words.clone(),
                ..plain(format!("{} at {place} is {reception}.", quoted(setting)))
            }
        };
        let shown = |ShownSetting { setting, against, target, is_set }: &ShownSetting| {
            let own = if *is_set { ", although the site sets it" } else { "" };
            plain(format!("{} was {} and is {}{own}.", quoted(setting), quoted(against), quoted(target)))
        };
        let fault =
            |own: &FaultInReach| plain(format!("{}, {}: {}", own.severity, quoted(&own.name), own.title));
        let stays = self.faults_that(Course::Stays).count();
        let stays =
            (stays > 0).then(|| plain(format!("{}, which report.json lists.", counted(stays, "fault"))));
        let texts = |texts: &[String]| Vec::from_iter(texts.iter().cloned().map(plain));
        let on_both =
            self.settings.iter().filter(|own| own.on_both && own.objection.reception != Reception::Rejected);
        let parts = [
            ("Reasons", self.reasons.iter().map(reason).collect(), true),
            ("What to change", texts(&changes), true),
            ("What was checked", texts(&self.checked), true),
            ("What was not checked", texts(&self.not_checked), true),
            ("Settings that both releases object to", on_both.map(setting).collect(), false),
            ("Defaults that change", self.defaults.iter().map(shown).collect(), false),
            (
                "Catalogued faults in reach that come",
                self.faults_that(Course::Comes).map(fault).collect(),
                false,
            ),
            (
                "Catalogued faults in reach that go",
                self.faults_that(Course::Goes).map(fault).collect(),
                false,
            ),
            ("Catalogued faults in reach that stay", Vec::from_iter(stays), false),
        ];
        let parts = parts.into_iter().map(|(title, items, leads)| Part { title, items, leads });
        parts.filter(|part: &Part| !part.items.is_empty()).collect()
    }
}
