//! One entry of a known file: what it accepts, and how it is written.

use std::collections::BTreeSet;
use std::fmt;

use schedcheck_judge::{Checks, Invariant, Symptom};
use schedcheck_models::write::scalar;
use schedcheck_models::{Occasion, Scenario, Violation};
use serde::Deserialize;

use crate::scenario::{self, to_yaml};
use crate::yaml::Place;

pub(super) const SCHEMA: u32 = 1;

/// Words of a context that stored files may have, each with the words that say the same.
const SPLIT: &[(&str, [&str; 2])] = &[
    ("waits with no limit", ["waiting", "no limit"]),
    ("waits and may rotate", ["waiting", "may rotate"]),
    ("requeued and never seen accruing", ["requeued", "never seen accruing"]),
];

#[derive(Debug, Clone, PartialEq, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Entry {
    pub reason: String,
    /// The name that the entries of one fault share.
    pub fault: Option<String>,
    /// The fault in plain words. Left out: the catalogue's title, if it has a fault of that name.
    pub title: Option<String>,
    pub invariant: String,
    pub symptom: String,
    /// The violation must show after any of these verbs. Empty: after none. Left out: after anything.
    pub after: Option<Vec<Occasion>>,
    /// All of these must be in the signature's context.
    #[serde(default)]
    pub with: BTreeSet<String>,
    /// The name of a built-in scenario that shows it.
    pub(super) shown_by: Option<String>,
    /// One of its own that shows it.
    pub(super) scenario: Option<Scenario>,
    #[serde(skip)]
    pub file: String,
    /// Its place in the file, from 1.
    #[serde(skip)]
    pub number: usize,
}

/// A failed `expect` is none. Its signature could not tell one bug from another.
fn is_invariant(id: &str) -> bool {
    Invariant::named(id).is_some() || id.strip_prefix(Violation::CUSTOM).is_some_and(|name| !name.is_empty())
}

fn folded(word: &str) -> String {
    word.trim().to_ascii_lowercase()
}

impl Entry {
    /// The narrowest that accepts a violation, if any can. It does not load until someone gives it a reason.
    pub(super) fn narrowest(Violation { invariant, signature, .. }: &Violation) -> Option<Entry> {
        is_invariant(invariant).then(|| Entry {
            invariant: invariant.clone(),
            symptom: signature.symptom.clone(),
            after: Some(signature.after.iter().copied().collect()),
            with: signature.context.clone(),
            ..Entry::default()
        })
    }

    /// Letter case, and the line end that a folded text keeps, must not decide what is accepted.
    pub(super) fn tidy(&mut self) {
        self.symptom = self.symptom.trim().into();
        self.invariant = folded(&self.invariant);

        self.with = self.with.iter().map(|word| folded(word)).collect();
        self.fault = self.fault.as_deref().map(folded).filter(|name| !name.is_empty());
        self.title = self.title.as_deref().map(|title| title.trim().into());
    }

    /// The first thing that is wrong with it, and where that is in the entry.
    pub(super) fn flaw(&self) -> Option<(Place, String)> {
        let of = |field, cause: &str| Some((Place::top(field), cause.into()));

        if self.reason.trim().is_empty() {
            of("reason", "say why this finding is accepted")
        } else if self.symptom.is_empty() {
            of("symptom", "the symptom is empty")
        } else if self.title.is_some() && self.fault.is_none() {
            of("title", "a title is that of a fault; name it with `fault`")
        } else if !is_invariant(&self.invariant) {
            of("invariant", "there is no such invariant; see `schedcheck list invariants`")
        } else if self.shown_by.as_deref().is_some_and(|name| !scenario::is_built_in(name)) {
            of("shown_by", "there is no such scenario; see `schedcheck list scenarios`")
        } else {
            let flaw = self.scenario.iter().flat_map(scenario::flaws).next()?;
            Some((Place([Place::top("scenario").0, flaw.place.0].concat()), flaw.cause))
        }
    }

    /// A symptom that its invariant lacks is no flaw, as another release may have had it. The entry accepts
    /// only findings that were stored in those words.
    pub(super) fn remark(&self) -> Option<String> {
        let Entry { invariant, symptom, file, number, .. } = self;
        let is_custom =
            invariant.starts_with(Violation::CUSTOM) && folded(symptom) == Violation::CUSTOM_SYMPTOM;
        (!is_custom && Symptom::read(invariant, symptom).is_none()).then(|| {
            format!("{file}: entry {number} accepts nothing new, as {invariant} has no symptom `{symptom}`")
        })
    }

    /// Whether a run with these checks can meet it at all.
    pub(crate) fn is_judged_with(&self, checks: &Checks) -> bool {
        !self.invariant.starts_with(Violation::CUSTOM) || checks.rule(&self.invariant).is_some()
    }

    pub(super) fn is_shown_by(&self, played: &Scenario) -> bool {
        let is_it = |own: &Scenario| own.cluster == played.cluster && own.steps == played.steps;
        let named = self.shown_by.as_deref().filter(|name| *name == played.name);
        self.scenario.as_ref().is_some_and(is_it)
            || named.and_then(scenario::built_in_named).is_some_and(|own| is_it(&own.scenario))
    }

    pub(super) fn accepts(&self, Violation { invariant, signature, .. }: &Violation) -> bool {
        let has = |word: &str| signature.context.iter().any(|own| own.eq_ignore_ascii_case(word));
        let is_split = |word: &str| {
            SPLIT.iter().any(|(whole, parts)| *whole == word && parts.iter().all(|part| has(part)))
        };
        let comes_after = |verbs: &Vec<Occasion>| match &verbs[..] {
            [] => signature.after.is_empty(),
            verbs => verbs.iter().any(|verb| signature.after.contains(verb)),
        };
        self.invariant == *invariant
            && self.symptom.eq_ignore_ascii_case(signature.symptom.trim())
            && self.after.as_ref().is_none_or(comes_after)
            && self.with.iter().all(|word| has(word) || is_split(word))
    }
}

fn list(words: impl IntoIterator<Item = impl ToString>) -> String {
    format!("[{}]", words.into_iter().map(|word| scalar(&word.to_string())).collect::<Vec<_>>().join(", "))
}

/// As an item of `findings`, at the left margin.
impl fmt::Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "- reason: {}", scalar(&self.reason))?;
        for (key, value) in [
            ("fault", self.fault.as_deref().map(scalar)),
            ("title", self.title.as_deref().map(scalar)),
            ("invariant", Some(scalar(&self.invariant))),
            ("symptom", Some(scalar(&self.symptom))),
            ("after", self.after.as_ref().map(list)),
            ("with", (!self.with.is_empty()).then(|| list(&self.with))),
            ("shown_by", self.shown_by.as_deref().map(scalar)),
        ] {
            value.iter().try_for_each(|value| writeln!(f, "  {key}: {value}"))?;
        }
        let Some(scenario) = &self.scenario else { return Ok(()) };
        writeln!(f, "  scenario:")?;
        to_yaml(scenario).lines().try_for_each(|line| writeln!(f, "    {line}"))
    }
}

/// The text of the narrowest entry that accepts a violation. Empty if none can.
pub(crate) fn entry_for(violation: &Violation) -> String {
    Entry::narrowest(violation).map(|entry| entry.to_string()).unwrap_or_default()
}

/// A whole known file of these entries.
pub(crate) fn file_of(entries: &str) -> String {
    entries.lines().fold(format!("schema: {SCHEMA}\nfindings:\n"), |file, line| file + "  " + line + "\n")
}
