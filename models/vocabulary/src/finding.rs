//! What an invariant reports.

use std::collections::BTreeSet;
use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Action, BookEntry, BufferId, Name, Scope, Seconds};
use crate::spelling::words;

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
}

impl Violation {
    /// What a failed `expect` step has in place of an invariant.
    pub const EXPECT: &str = "scenario.expect";
}

/// What tells one bug of an invariant from another. It holds no names and no numbers.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Default, Serialize, Deserialize, JsonSchema)]
pub struct Signature {
    /// What is wrong: `gres too high`.
    pub symptom: String,
    /// The verbs of the moment at which it showed: `requeue`, `refused update`, `time` if there was none,
    /// or `audit` if it showed in the accounting database.
    pub after: BTreeSet<String>,
    /// What the jobs concerned are and have been through: `array`, `restart while completing`.
    /// Steps that are not needed add to this, so it narrows as a scenario shrinks.
    pub context: BTreeSet<String>,
}

impl Signature {
    /// Whether `after` can hold this word.
    pub fn may_come_after(word: &str) -> bool {
        ["time", "audit"].contains(&word)
            || Action::VERBS.contains(&word.strip_prefix("refused ").unwrap_or(word))
    }
}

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
