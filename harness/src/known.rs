//! Known findings: faults of a target that have been examined, and must not fail a run.

use std::collections::BTreeSet;
use std::path::Path;

use schedcheck_models::{Action, INVARIANTS, Signature, Violation};
use serde::Deserialize;

use crate::yaml::{Document, InputError, Place, read_text, scalar};

const SCHEMA: u32 = 1;

#[derive(Debug, Clone, Default)]
pub struct Known(Vec<Entry>);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct KnownFile {
    schema: u32,
    findings: Vec<Entry>,
}

#[derive(Debug, Clone, Deserialize)]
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
}

/// A failed `expect` is none. Its signature could not tell one bug from another.
fn is_invariant(id: &str) -> bool {
    INVARIANTS.iter().any(|invariant| invariant.id == id)
}

impl Entry {
    fn accepts(&self, Violation { invariant, signature, .. }: &Violation) -> bool {
        self.invariant == *invariant
            && self.symptom == signature.symptom
            && (self.after.is_empty() || self.after.iter().any(|word| signature.after.contains(word)))
            && self.with.is_subset(&signature.context)
    }
}

impl Known {
    pub fn load(file: &Path) -> Result<Known, InputError> {
        Known::parse(file, &read_text(file)?)
    }

    pub fn parse(file: &Path, text: &str) -> Result<Known, InputError> {
        let document = Document { file, text };
        let KnownFile { schema, findings } = document.parse()?;
        if schema != SCHEMA {
            let cause = format!("schema {schema} is unknown; this schedcheck reads schema {SCHEMA}");
            return Err(document.refuse(&Place::top("schema"), &cause));
        }
        for (index, entry) in findings.iter().enumerate() {
            let refuse =
                |field, cause| Err(document.refuse(&Place::top("findings").item(index).field(field), cause));
            if entry.reason.trim().is_empty() {
                return refuse("reason", "say why this finding is accepted");
            } else if entry.symptom.trim().is_empty() {
                return refuse("symptom", "the symptom is empty");
            } else if !is_invariant(&entry.invariant) {
                return refuse("invariant", "there is no such invariant; see `schedcheck list invariants`");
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
        }
        Ok(Known(findings))
    }

    /// The first entry that accepts the violation, and its number.
    pub fn find(&self, violation: &Violation) -> Option<(usize, &Entry)> {
        self.0.iter().enumerate().find(|(_, entry)| entry.accepts(violation))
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
