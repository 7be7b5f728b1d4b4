//! What a release has to say of a site's own settings.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::spelling::words;

words! {
    Reception, "what a release does with a setting" {
        /// A daemon does not start.
        Rejected = "rejected",
        Ignored = "ignored",
        Warned = "warned of",
    }
}

words! {
    Ground, "a ground for an objection" {
        /// The release would say the same anywhere.
        Setting = "setting",
        /// This build lacks a plugin that the setting names.
        Build = "build",
        /// It may be only that a private cluster lacks a file, a service or hardware.
        Surroundings = "surroundings",
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Objection {
    pub reception: Reception,
    /// The file and the line.
    pub place: String,
    /// Of a list, only the items in question. Without its value, if that is a host, a path, a user or a credential.
    pub setting: String,
    /// The scheduler's own, without host names. Empty if it says nothing.
    pub words: Vec<String>,
    /// What took the place of a rejected setting. Absent if the run went on without it.
    pub instead: Option<String>,
    pub ground: Ground,
}
