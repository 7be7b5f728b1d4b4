//! The invariant that a user's own check states.

use schedcheck_models::{Severity, Violation};

/// How a check stands in reports.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Rule {
    /// `custom.NAME`.
    pub id: String,
    pub holds: String,
    pub severity: Severity,
    /// By which a certificate knows the check again, such as the SHA-256 of its file.
    pub version: String,
}

impl Rule {
    /// Its severity is `policy`. In the name, all but letters, digits and `_` become `-`.
    pub fn new(name: &str, holds: &str) -> Rule {
        let name = name.to_ascii_lowercase().replace(|c: char| !c.is_alphanumeric() && c != '_', "-");
        let id = format!("{}{name}", Violation::CUSTOM);
        Rule { id, holds: holds.into(), severity: Severity::Policy, version: String::new() }
    }
}
