//! The node health check, which holds a job's resources from the end of its run until it has passed.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::spelling::is_default;
use super::{Hostlist, JobView, Name};

/// A held or timed health check ends. Refused where none runs, as while the job is in its epilog.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct EndHealthCheck {
    pub job: Name,
    /// The nodes that fail the check. They go down as by [`Action::Down`].
    #[serde(default, skip_serializing_if = "is_default")]
    pub down: Hostlist,
}

impl From<Name> for EndHealthCheck {
    fn from(job: Name) -> Self {
        EndHealthCheck { job, down: Hostlist::default() }
    }
}

impl JobView {
    /// Whether every epilog is over, and only the health check keeps the job on its nodes.
    pub fn is_cleaning(&self) -> bool {
        !self.cleaning.is_empty() && self.nodes.names.is_empty()
    }

    /// The nodes on which the job runs, is suspended, is completing or is held by its health check.
    pub fn occupied(&self) -> Hostlist {
        match &self.cleaning[..] {
            [] => self.nodes.names.clone(),
            shares => shares.iter().flat_map(|share| share.nodes.iter().copied()).collect(),
        }
    }
}
