//! What a real scheduler offers to a person who looks into a failure: its logs, and a way into its cluster.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What each daemon has logged, by its name.
pub type Logged = BTreeMap<String, String>;

/// The way into a cluster that runs in the namespaces of schedcheck's sandbox.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Entrance {
    /// The process that has made the namespaces, by its id outside them.
    #[schemars(range(max = i32::MAX))]
    pub process: i32,
    /// The scheduler's own commands, each with the words that run it on the cluster's clock.
    pub commands: BTreeMap<String, Vec<String>>,
    /// The daemons that run, each with its id inside.
    #[schemars(extend("additionalProperties" = {"type": "integer", "maximum": i32::MAX}))]
    pub daemons: BTreeMap<String, i32>,
}
