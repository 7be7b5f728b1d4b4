//! The scheduler under test.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Action, Audit, Books, Capabilities, Cluster, Entrance, Logged, Observation, Promises, Seconds, Sheet,
};

/// A batch scheduler on a virtual clock.
pub trait Target {
    fn describe(&mut self) -> Result<Capabilities, TargetError>;

    /// Throws away any earlier cluster and starts this one, at time zero or within seconds of it.
    /// The cluster is [completed](Cluster::complete), and the observation shows all of it.
    fn start(&mut self, cluster: &Cluster) -> Result<(Promises, Observation), TargetError>;

    /// Moves the clock to `at` unless it is later already, applies the actions in order, runs a
    /// scheduling pass, lets everything settle and observes. There is one reply for each action.
    ///
    /// A target may spend a few seconds of its clock on this. It need not stop on the way to `at`:
    /// the runner calls it at each time at which it knows that something is due.
    fn step(&mut self, at: Seconds, actions: &[Action]) -> Result<(Vec<Reply>, Observation), TargetError>;

    /// Reads the accounting database, and leaves the clock and the cluster as they are. It is called only
    /// on a cluster with `accounting`, while the database runs.
    fn audit(&mut self, _audit: &Audit) -> Result<Books, TargetError> {
        Err(TargetError::Adapter("it declares `accounting` and answers no audit".into()))
    }

    /// Every field that it shows of every subject, for twins. It changes nothing, and is called only if the target
    /// declares `sheets`.
    fn inspect(&mut self) -> Result<Vec<Sheet>, TargetError> {
        Ok(Vec::new())
    }

    /// As `step`, but the actions begin at the same instant, and may meet a pass. It is called only if the target
    /// declares `race`.
    fn race(&mut self, at: Seconds, actions: &[Action]) -> Result<(Vec<Reply>, Observation), TargetError> {
        self.step(at, actions)
    }

    /// What its daemons logged during the last `start`, `step`, `race`, `audit` or `visit`, even if one died of it. It is
    /// called only if the target declares `logs`.
    fn logs(&mut self) -> Result<Logged, TargetError> {
        Ok(Logged::new())
    }

    /// Lets the daemons answer a person's commands, and leaves the clock's second as it is. From the first call on,
    /// a debugger may hold a daemon for any time. It is called again and again, only if the target declares `visits`.
    fn visit(&mut self) -> Result<Entrance, TargetError> {
        Err(TargetError::Adapter("it declares `visits` and answers no visit".into()))
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Reply {
    Accepted,
    /// With the scheduler's own words.
    Refused(String),
}

impl Reply {
    pub fn is_accepted(&self) -> bool {
        *self == Reply::Accepted
    }
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum TargetError {
    /// The target cannot run on this machine. The text gives the cause and the cure.
    #[error("{0}")]
    Unavailable(String),
    /// The target cannot be configured as this cluster asks. Other clusters may work.
    #[error("the target cannot run this cluster: {0}")]
    Unsupported(String),
    /// The scheduler crashed or hung, which is a finding. `kind` is the cause without names or numbers.
    #[error("the scheduler died ({kind}): {detail}")]
    Died { kind: String, detail: String },
    /// The adapter failed, which says nothing about the scheduler.
    #[error("the adapter failed: {0}")]
    Adapter(String),
}

impl TargetError {
    /// The `detail` of a death may begin with a line of this and the function in which it happened.
    pub const PLACE: &str = "place: ";
}
