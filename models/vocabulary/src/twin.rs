//! Twins: two plays of one case that must agree, and the opaque fields on which they are compared.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::spelling::words;
use super::{Action, Seconds, Subject, Verb};

words! {
    /// How the twin of a scenario differs from it.
    Twin, "a kind of twin" {
        /// It waits where the scenario restarts.
        Restart = "restart",
        /// It waits where the scenario reconfigures.
        Reconfigure = "reconfigure",
        /// It waits where the scenario fails over.
        Failover = "failover",
        /// It lacks the commands that were refused.
        Refusal = "refusal",
        /// It submits with a value, where the scenario submits held and then updates.
        Update = "update",
        /// It lacks each job that was held throughout and then cancelled.
        PasserBy = "passer-by",
        /// It has other node names in the same order, and starts on another day.
        Names = "names",
        /// It starts on a fresh cluster, where the scenario's has been emptied.
        Emptied = "emptied",
        /// It gives the commands of the last `together` at the same instant. Some order of them must end alike.
        Race = "race",
    }
}

words! {
    /// What a field is. That decides how grave a difference is, and whether one is allowed.
    Role, "a role of a field" {
        /// What was asked for or configured.
        Setting = "setting",
        /// Whether, when and where something runs.
        Fate = "fate",
        /// A sum over jobs.
        Count = "count",
        /// It is only shown.
        Note = "note",
        /// It follows from how many jobs came before, as a job's number does.
        Serial = "serial",
        /// It is worked out anew, or tells of the host or of the last pass.
        Passing = "passing",
    }
}

/// All that a target shows of one subject, in its own words.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Sheet {
    pub subject: Subject,
    pub fields: Vec<SheetField>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SheetField {
    pub name: String,
    pub role: Role,
    pub value: FieldValue,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, deny_unknown_fields)]
pub enum FieldValue {
    Text(String),
    /// A time on the target's clock.
    Instant {
        at: Seconds,
    },
}

impl std::fmt::Display for FieldValue {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            FieldValue::Text(text) => f.write_str(text),
            FieldValue::Instant { at } => at.fmt(f),
        }
    }
}

impl Twin {
    /// The step through which the twin waits, if it is of that kind.
    pub fn shake(self) -> Option<Action> {
        match self {
            Twin::Restart => Some(Action::Restart),
            Twin::Reconfigure => Some(Action::Reconfigure),
            Twin::Failover => Some(Action::Failover),
            _ => None,
        }
    }
}

impl Action {
    /// Whether it is one command to the controller, or its restart.
    pub fn may_race(&self) -> bool {
        #[rustfmt::skip]
        const VERBS: [Verb; 13] = [
            Verb::Submit, Verb::Cancel, Verb::Hold, Verb::Release, Verb::Requeue, Verb::Suspend, Verb::Resume, Verb::Update,
            Verb::Drain, Verb::Reserve, Verb::UpdateReservation, Verb::DeleteReservation, Verb::Restart,
        ];
        VERBS.contains(&self.verb())
    }
}
