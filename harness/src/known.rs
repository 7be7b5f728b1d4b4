//! Known findings: faults of a target that have been examined, and must not fail a run.

mod accept;
mod catalogue;
mod entry;
mod messages;
mod releases;
mod view;

use std::collections::BTreeSet;
use std::path::Path;

use schedcheck_models::{Capabilities, InputError, Scenario, Violation};
use schedcheck_reports::Finding;
use serde::Deserialize;
use sha2::{Digest, Sha256};

pub use self::accept::{Accepted, accept};
pub use self::catalogue::{Area, Example, KnownFault, Symptom, areas, faults};
pub use self::entry::Entry;
use self::entry::SCHEMA;
pub(crate) use self::entry::{entry_for, file_of};
pub use self::messages::faults_that_log;
pub use self::releases::Releases;
pub use self::view::View;
use crate::scenario::{self, Written};
use crate::yaml::{Document, Place, read_text};

/// Stands for the built-in known files of the target.
const AUTO: &str = "auto";

#[derive(Debug, Clone, Default)]
pub struct Known {
    entries: Vec<Entry>,
    is_auto: bool,
}

/// A file that has no entry yet, or has lost its last, may lack either key or its value.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct KnownFile {
    schema: Option<u32>,
    findings: Option<Vec<Entry>>,
}

/// The name, if it stands for something that is built in. A file of that name comes first.
fn built_in(name: &Path) -> Option<&str> {
    name.to_str().filter(|own| (*own == AUTO || View::named(own).is_some()) && !name.is_file())
}

impl Known {
    /// `file` may be the name of a built-in one, or `auto`, which accepts nothing until [`Known::for_target`].
    pub fn load(file: &Path) -> Result<Known, InputError> {
        match built_in(file).map(View::named) {
            Some(Some(view)) => Ok(Known::of_view(view)),
            Some(None) => Ok(Known { is_auto: true, ..Known::default() }),
            None if !file.exists() => {
                let names = View::all().map(View::name).collect::<Vec<_>>().join(", ");
                Err(InputError::new(file, format!("there is no such file; built in are {AUTO}, {names}")))
            }
            None => Known::parse(file, &read_text(file)?),
        }
    }

    fn of_view(view: View) -> Known {
        Known::parse(view.name().as_ref(), &view.text()).expect("the tests load every view")
    }

    /// The entries of several files, in their order.
    pub fn load_all(files: &[impl AsRef<Path>]) -> Result<Known, InputError> {
        files.iter().try_fold(Known::default(), |all, file| Ok(all.and(Known::load(file.as_ref())?)))
    }

    fn and(mut self, more: Known) -> Known {
        self.entries.extend(more.entries);
        Known { is_auto: self.is_auto || more.is_auto, ..self }
    }

    pub fn is_auto(&self) -> bool {
        self.is_auto
    }

    /// With `auto`, adds the built-in files of this target that are not there yet.
    pub fn for_target(self, declared: &Capabilities) -> Known {
        let mut views = if self.is_auto { View::of_target(declared) } else { Vec::new() };
        views.retain(|view| self.entries.iter().all(|entry| entry.file != view.name()));
        views.into_iter().map(Known::of_view).fold(self, Known::and)
    }

    /// For the other side of a `diff`. Named files are about the target, but `auto` has a view for each.
    pub(crate) fn for_other(&self, declared: &Capabilities) -> Known {
        Known { is_auto: self.is_auto, ..Known::default() }.for_target(declared)
    }

    pub fn parse(file: &Path, text: &str) -> Result<Known, InputError> {
        let document = Document { file, text };
        let read: Option<KnownFile> = if document.is_blank() { None } else { document.parse()? };
        let KnownFile { schema, findings } = read.unwrap_or_default();
        let mut entries = findings.unwrap_or_default();
        if let Some(schema) = schema.filter(|schema| *schema != SCHEMA) {
            let cause = format!("schema {schema} is unknown; this schedcheck reads schema {SCHEMA}");
            return Err(document.refuse(&Place::top("schema"), &cause));
        } else if schema.is_none() && !entries.is_empty() {
            let cause = format!("the schema is missing; start the file with `schema: {SCHEMA}`");
            return Err(document.refuse(&Place::top("findings"), &cause));
        }
        for (index, entry) in entries.iter_mut().enumerate() {
            (entry.file, entry.number) = (file.display().to_string(), index + 1);
            entry.tidy();
            if let Some((inside, cause)) = entry.flaw() {
                let place = Place([Place::top("findings").item(index).0, inside.0].concat());
                return Err(document.refuse(&place, &cause));
            }
            let catalogued = || Some(KnownFault::named(entry.fault.as_deref()?)?.title.clone());
            entry.title = entry.title.clone().or_else(catalogued);
            entry.scenario.iter_mut().for_each(scenario::add_implied);
        }
        Ok(Known { entries, is_auto: false })
    }

    /// The first entry that accepts the violation, and its number.
    pub fn find(&self, violation: &Violation) -> Option<(usize, &Entry)> {
        self.entries.iter().enumerate().find(|(_, entry)| entry.accepts(violation))
    }

    /// Notes in a finding what the entry that accepts it says.
    pub(crate) fn mark(&self, finding: &mut Finding) {
        if let Some((_, Entry { reason, fault, title, .. })) = self.find(&finding.violation) {
            (finding.known, finding.reason) = (true, Some(reason.clone()));
            (finding.fault, finding.fault_title) = (fault.clone(), title.clone());
        }
    }

    /// What a user should know of entries that are kept, and can accept nothing.
    pub fn remarks(&self) -> impl Iterator<Item = String> {
        self.entries.iter().filter_map(Entry::remark)
    }

    pub(crate) fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// The numbers of all the entries that accept the violation.
    pub(crate) fn accepting(&self, violation: &Violation) -> impl Iterator<Item = usize> {
        (0..self.entries.len()).filter(move |&index| self.entries[index].accepts(violation))
    }

    /// The numbers of the entries that this scenario is said to show.
    pub(crate) fn shown_by(&self, played: &Scenario) -> impl Iterator<Item = usize> {
        (0..self.entries.len()).filter(move |&index| self.entries[index].is_shown_by(played))
    }

    /// The scenarios that are written out in entries.
    pub fn scenarios(&self) -> impl Iterator<Item = Written> {
        self.entries.iter().filter_map(|entry| {
            let mut scenario = entry.scenario.clone()?;
            if scenario.name.is_empty() {
                scenario.name = format!("known-entry-{}", entry.number);
            }
            Some(Written { source: format!("entry {} of {}", entry.number, entry.file), scenario })
        })
    }

    /// Of what the entries accept.
    pub(crate) fn checksum(&self) -> String {
        let terms =
            self.entries.iter().map(|entry| (&entry.invariant, &entry.symptom, &entry.after, &entry.with));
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
