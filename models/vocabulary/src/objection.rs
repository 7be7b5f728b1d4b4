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

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Objection {
    pub reception: Reception,
    /// The file and the line.
    pub place: String,
    /// Without its value, if that is a host, a path, a user or a credential.
    pub setting: String,
    /// The scheduler's own, without host names. Empty if it says nothing.
    pub words: Vec<String>,
    /// What took the place of a rejected setting. Absent if the run went on without it.
    pub instead: Option<String>,
    /// It names a plugin that this build lacks.
    pub lacks_plugin: bool,
}
