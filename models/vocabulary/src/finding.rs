//! What an invariant reports.

use std::cmp::Ordering;
use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{BookEntry, BufferId, Name, ParseError, Scope, Seconds, Verb};
use crate::spelling::{spelled, words};

words! {
    /// How much harm a finding does. The graver is the greater.
    Severity, "a severity" {
        /// Only what is shown is wrong.
        Display = "display",
        /// Wrong accounting.
        Books = "books",
        /// A wrong allocation, a limit passed, a start delayed, or a counter that will cause one of these.
        Policy = "policy",
        /// A job or its data is killed, lost, never started, or started when it must not be.
        Work = "work",
        /// A daemon dies, hangs or does not start.
        Crash = "crash",
    }
}

/// One broken invariant at one moment.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Violation {
    pub invariant: String,
    pub signature: Signature,
    /// The index of the scenario's step, from zero. Absent if the fresh cluster was wrong already.
    pub step: Option<usize>,
    pub time: Seconds,
    pub subjects: Vec<Subject>,
    pub expected: String,
    pub observed: String,
    /// An earlier violation had tainted one of the subjects, so this is no finding of its own.
    pub consequence: bool,
    /// Of a check of your own, which says itself how grave it is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub custom_severity: Option<Severity>,
}

impl Violation {
    /// What a failed `expect` step has in place of an invariant.
    pub const EXPECT: &str = "scenario.expect";
    /// In the context of what only a scenario's twin did wrong.
    pub const IN_TWIN: &str = "in the twin";
    /// In the context of what happened with a vendor's burst_buffer.lua.
    pub const WITH_LUA: &str = "lua plugin";
    /// Begins the id of a check of your own.
    pub const CUSTOM: &str = "custom.";
    /// The one symptom of such a check.
    pub const CUSTOM_SYMPTOM: &str = "does not hold";

    pub fn is_custom(&self) -> bool {
        self.invariant.starts_with(Self::CUSTOM)
    }

    /// Whether the scenario's own play does not show it.
    pub fn needs_twin(&self) -> bool {
        self.invariant.starts_with("twin.") || self.signature.context.contains(Self::IN_TWIN)
    }
}

/// What tells one bug of an invariant from another. It holds no names and no numbers.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Default, Serialize, Deserialize, JsonSchema)]
pub struct Signature {
    /// What is wrong: `gres too high`.
    pub symptom: String,
    /// The verbs of the moment at which it showed: `requeue`, `refused update`, `time` if there was none,
    /// or `audit` if it showed in the accounting database.
    pub after: BTreeSet<Occasion>,
    /// What the jobs concerned are and have been through: `array`, `restart while completing`.
    /// Steps that are not needed add to this, so it narrows as a scenario shrinks.
    pub context: BTreeSet<String>,
}

/// What a violation showed after.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Occasion {
    Accepted(Verb),
    Refused(Verb),
    /// A moment without actions.
    Time,
    /// A reading of the accounting database.
    Audit,
}

impl Occasion {
    const REFUSED: &str = "refused ";

    fn letters(self) -> impl Iterator<Item = char> {
        let (prefix, word) = match self {
            Occasion::Accepted(verb) => ("", verb.word()),
            Occasion::Refused(verb) => (Self::REFUSED, verb.word()),
            Occasion::Time => ("", "time"),
            Occasion::Audit => ("", "audit"),
        };
        prefix.chars().chain(word.chars())
    }
}

/// By spelling, as files list them.
impl Ord for Occasion {
    fn cmp(&self, other: &Self) -> Ordering {
        self.letters().cmp(other.letters())
    }
}

impl PartialOrd for Occasion {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Occasion {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&String::from_iter(self.letters()))
    }
}

impl FromStr for Occasion {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let word = text.trim().to_ascii_lowercase();
        let read = match (word.as_str(), word.strip_prefix(Self::REFUSED)) {
            ("time", _) => Ok(Occasion::Time),
            ("audit", _) => Ok(Occasion::Audit),
            (_, Some(verb)) => verb.parse().map(Occasion::Refused),
            (verb, None) => verb.parse().map(Occasion::Accepted),
        };
        read.map_err(|_| {
let word: String = word.escape_debug().take(60).collect();
let verbs = Vec::from_iter(Verb::ALL.iter().map(|verb| verb.word())).join(", ");
ParseError(format!("nothing shows after `{word}`; use `time`, `audit`, VERB or `refused VERB`, with one of {verbs}"))
})
    }
}

spelled!(Occasion, "`time`, `audit`, a verb, or `refused` and a verb", deserialize_str);

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Subject {
    Job(Name),
    Node(Name),
    License(Name),
    Partition(Name),
    Reservation(Name),
    Scope(Scope),
    Buffer(BufferId),
    Pool(Name),
    Books(BookEntry),
    Controller,
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Subject::Job(name) => write!(f, "job {name}"),
            Subject::Node(name) => write!(f, "node {name}"),
            Subject::License(name) => write!(f, "license {name}"),
            Subject::Partition(name) => write!(f, "partition {name}"),
            Subject::Reservation(name) => write!(f, "reservation {name}"),
            Subject::Scope(scope) => scope.fmt(f),
            Subject::Buffer(buffer) => buffer.fmt(f),
            Subject::Pool(name) => write!(f, "pool {name}"),
            Subject::Books(entry) => entry.fmt(f),
            Subject::Controller => f.write_str("the controller"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Severity;

    #[test]
    fn severities_rise_from_display_to_crash() {
        let read =
            ["display", "Books", "policy", "WORK", "crash"].map(|word| word.parse::<Severity>().unwrap());
        assert!(read.is_sorted() && read == Severity::ALL);
        assert_eq!(serde_json::to_string(&Severity::Work).unwrap(), "\"work\"");
        assert!("fatal".parse::<Severity>().unwrap_err().0.contains("display, books, policy, work, crash"));
    }
}
