//! Known findings: faults of a target that have been examined, and must not fail a run.

mod accept;

use std::collections::BTreeSet;
use std::path::Path;

use schedcheck_judge::INVARIANTS;
use schedcheck_models::{Action, Scenario, Signature, Violation};
use serde::{Deserialize, Deserializer};
use sha2::{Digest, Sha256};

pub use self::accept::{Accepted, accept};
use crate::scenario::{self, Written};
use crate::yaml::{Document, Place, read_text};
use schedcheck_models::InputError;
use schedcheck_models::write::scalar;

const SCHEMA: u32 = 1;

/// The name and the text of each file in `known/`.
pub const BUILT_IN_KNOWN: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/known.rs"));

#[derive(Debug, Clone, Default)]
pub struct Known(Vec<Entry>);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct KnownFile {
    schema: u32,
    #[serde(deserialize_with = "list_or_nothing")]
    findings: Vec<Entry>,
}

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Entry {
    pub reason: String,
    pub invariant: String,
    pub symptom: String,
    /// The violation must show after any of these verbs. Left out: after anything.
    #[serde(default)]
    pub after: Vec<String>,
    /// All of these must be in the signature's context.
    #[serde(default)]
    pub with: BTreeSet<String>,
    /// The name of a built-in scenario that shows it.
    shown_by: Option<String>,
    /// One of its own that shows it.
    scenario: Option<Scenario>,
    #[serde(skip)]
    pub file: String,
    /// Its place in the file, from 1.
    #[serde(skip)]
    pub number: usize,
}

/// Deleting the last entry leaves a bare `findings:`.
fn list_or_nothing<'de, D: Deserializer<'de>>(reader: D) -> Result<Vec<Entry>, D::Error> {
    Option::deserialize(reader).map(Option::unwrap_or_default)
}

/// A file of that name comes first.
fn built_in_text(name: &Path) -> Option<&'static str> {
    let named = BUILT_IN_KNOWN.iter().find(|(own, _)| Path::new(own) == name);
    named.filter(|_| !name.is_file()).map(|(_, text)| *text)
}

/// A failed `expect` is none. Its signature could not tell one bug from another.
fn is_invariant(id: &str) -> bool {
    INVARIANTS.iter().any(|invariant| invariant.id == id)
}

fn folded(word: &str) -> String {
    word.trim().to_ascii_lowercase()
}

impl Entry {
    /// Letter case, and the line end that a folded text keeps, must not decide what is accepted.
    fn tidy(&mut self) {
        self.symptom = self.symptom.trim().into();
        self.invariant = folded(&self.invariant);
        self.after = self.after.iter().map(|word| folded(word)).collect();
        self.with = self.with.iter().map(|word| folded(word)).collect();
    }

    fn is_shown_by(&self, played: &Scenario) -> bool {
        let is_it = |own: &Scenario| own.cluster == played.cluster && own.steps == played.steps;
        let named = self.shown_by.as_deref().filter(|name| *name == played.name);
        self.scenario.as_ref().is_some_and(is_it)
            || named.and_then(scenario::built_in_named).is_some_and(|own| is_it(&own.scenario))
    }

    fn accepts(&self, Violation { invariant, signature, .. }: &Violation) -> bool {
        self.invariant == *invariant
            && self.symptom.eq_ignore_ascii_case(signature.symptom.trim())
            && (self.after.is_empty() || self.after.iter().any(|word| signature.after.contains(word)))
            && self.with.iter().all(|word| signature.context.iter().any(|own| own.eq_ignore_ascii_case(word)))
    }
}

impl Known {
    /// `file` may be the name of a built-in one.
    pub fn load(file: &Path) -> Result<Known, InputError> {
        match built_in_text(file) {
            Some(text) => Known::parse(file, text),
            None if !file.exists() => {
                let names: Vec<&str> = BUILT_IN_KNOWN.iter().map(|(name, _)| *name).collect();
                Err(InputError::new(
                    file,
                    format!("there is no such file; built in are {}", names.join(", ")),
                ))
            }
            None => Known::parse(file, &read_text(file)?),
        }
    }

    /// The entries of several files, in their order.
    pub fn load_all(files: &[impl AsRef<Path>]) -> Result<Known, InputError> {
        let loaded: Result<Vec<Known>, _> = files.iter().map(|file| Known::load(file.as_ref())).collect();
        Ok(Known(loaded?.into_iter().flat_map(|known| known.0).collect()))
    }

    pub fn parse(file: &Path, text: &str) -> Result<Known, InputError> {
        let document = Document { file, text };
        let KnownFile { schema, mut findings } = document.parse()?;
        if schema != SCHEMA {
            let cause = format!("schema {schema} is unknown; this schedcheck reads schema {SCHEMA}");
            return Err(document.refuse(&Place::top("schema"), &cause));
        }
        for (index, entry) in findings.iter_mut().enumerate() {
            (entry.file, entry.number) = (file.display().to_string(), index + 1);
            entry.tidy();
            let refuse =
                |field, cause| Err(document.refuse(&Place::top("findings").item(index).field(field), cause));
            if entry.reason.trim().is_empty() {
                return refuse("reason", "say why this finding is accepted");
            } else if entry.symptom.trim().is_empty() {
                return refuse("symptom", "the symptom is empty");
            } else if !is_invariant(&entry.invariant) {
                return refuse("invariant", "there is no such invariant; see `schedcheck list invariants`");
            } else if entry.shown_by.as_deref().is_some_and(|name| !scenario::is_built_in(name)) {
                return refuse("shown_by", "there is no such scenario; see `schedcheck list scenarios`");
            } else if let Some(flaw) = entry.scenario.iter().flat_map(scenario::flaws).next() {
                let mut place = Place::top("findings").item(index).field("scenario");
                place.0.extend(flaw.place.0);
                return Err(document.refuse(&place, &flaw.cause));
            } else if let Some(word) = entry.after.iter().position(|word| !Signature::may_come_after(word)) {
                let cause = format!(
                    "nothing shows after `{}`; use `time`, `audit`, VERB or `refused VERB`, with one of {}",
                    entry.after[word],
                    Action::VERBS.join(", ")
                );
                return Err(
                    document.refuse(&Place::top("findings").item(index).field("after").item(word), &cause)
                );
            }
            entry.scenario.iter_mut().for_each(scenario::add_implied);
        }
        Ok(Known(findings))
    }

    /// The first entry that accepts the violation, and its number.
    pub fn find(&self, violation: &Violation) -> Option<(usize, &Entry)> {
        self.0.iter().enumerate().find(|(_, entry)| entry.accepts(violation))
    }

    pub(crate) fn entries(&self) -> &[Entry] {
        &self.0
    }

    /// The numbers of all the entries that accept the violation.
    pub(crate) fn accepting(&self, violation: &Violation) -> impl Iterator<Item = usize> {
        (0..self.0.len()).filter(move |&index| self.0[index].accepts(violation))
    }

    /// The numbers of the entries that this scenario is said to show.
    pub(crate) fn shown_by(&self, played: &Scenario) -> impl Iterator<Item = usize> {
        (0..self.0.len()).filter(move |&index| self.0[index].is_shown_by(played))
    }

    /// The scenarios that are written out in entries.
    pub fn scenarios(&self) -> impl Iterator<Item = Written> {
        self.0.iter().filter_map(|entry| {
            let mut scenario = entry.scenario.clone()?;
            if scenario.name.is_empty() {
                scenario.name = format!("known-entry-{}", entry.number);
            }
            Some(Written { source: format!("entry {} of {}", entry.number, entry.file), scenario })
        })
    }

    /// Of what the entries accept.
    pub(crate) fn checksum(&self) -> String {
        let terms = self.0.iter().map(|entry| (&entry.invariant, &entry.symptom, &entry.after, &entry.with));
        let bytes = serde_json::to_vec(&terms.collect::<Vec<_>>()).unwrap_or_default();
        format!("{:.16x}", Sha256::digest(bytes))
    }

    /// Neither known nor a consequence.
    pub fn is_new(&self, violation: &Violation) -> bool {
        !violation.consequence && self.find(violation).is_none()
    }

    /// Makes a failed `expect` the consequence of a new finding on its subject. A known one excuses none.
    pub(crate) fn mark_consequences(&self, violations: &mut [Violation]) {
        let mut tainted = BTreeSet::new();
        for violation in violations {
            let follows = violation.subjects.iter().any(|subject| tainted.contains(subject));
            if violation.invariant == Violation::EXPECT {
                violation.consequence = follows;
            } else if self.is_new(violation) || (violation.consequence && follows) {
                tainted.extend(violation.subjects.iter().copied());
            }
        }
    }
}

/// The narrowest entry that accepts a violation. It does not load until someone gives it a reason.
pub(crate) fn entry_for(Violation { invariant, signature, .. }: &Violation) -> String {
    if !is_invariant(invariant) {
        return String::new();
    }
    let mut entry = format!(
        "- reason: \"\"\n  invariant: {}\n  symptom: {}\n",
        scalar(invariant),
        scalar(&signature.symptom)
    );
    for (key, words) in [("after", &signature.after), ("with", &signature.context)] {
        if !words.is_empty() {
            entry += &format!(
                "  {key}: [{}]\n",
                words.iter().map(|word| scalar(word)).collect::<Vec<_>>().join(", ")
            );
        }
    }
    entry
}

/// A whole known file of one entry.
pub(crate) fn file_of(entry: &str) -> String {
    entry.lines().fold(format!("schema: {SCHEMA}\nfindings:\n"), |file, line| file + "  " + line + "\n")
}
