//! Partitions, accounts, QOS and the limits that they set.

use std::collections::BTreeMap;
use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::spelling::{is_default, list, words};
use super::units::time_limit;
use super::{Bytes, Hostlist, Limits, Measure, Name, Seconds, Wide};

#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Partition {
    pub name: Name,
    /// Left out: every node, those added later too.
    #[serde(default, skip_serializing_if = "is_default")]
    pub nodes: Option<Hostlist>,
    /// Jobs of a higher tier are scheduled first, whatever their priority.
    #[serde(default, skip_serializing_if = "is_default")]
    pub tier: u16,
    /// A job with a longer limit may be accepted, but waits.
    #[serde(default, skip_serializing_if = "is_default", deserialize_with = "time_limit")]
    pub max_time: Option<Seconds>,
    /// Every job gets whole nodes.
    #[serde(default, skip_serializing_if = "is_default")]
    pub exclusive: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub state: PartitionState,
    /// A QOS whose limits and counters cover every job of the partition.
    #[serde(default, skip_serializing_if = "is_default")]
    pub qos: Option<Name>,
    /// On each node, for a job that asks for no memory.
    #[serde(default, skip_serializing_if = "is_default")]
    pub default_memory: Option<Bytes>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub default_memory_per_cpu: Option<Bytes>,
    /// The most that a job may ask for on a node.
    #[serde(default, skip_serializing_if = "is_default")]
    pub max_memory: Option<Bytes>,
    /// A job that asks for more may be given more CPUs to make up for it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub max_memory_per_cpu: Option<Bytes>,
    /// With the accounts below them. Left out: all.
    #[serde(default, skip_serializing_if = "is_default", deserialize_with = "list")]
    pub allow_accounts: Vec<Name>,
    /// Left out: all.
    #[serde(default, skip_serializing_if = "is_default", deserialize_with = "list")]
    pub allow_qos: Vec<Name>,
    /// How long a job of it runs on after a higher partition has preempted it, to requeue or cancel it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub grace_time: Option<Seconds>,
    /// What one of each resource costs; of memory, a gibibyte. Left out: one for each CPU.
    #[serde(default, skip_serializing_if = "is_default")]
    pub billing: BTreeMap<Measure, f64>,
}

impl Partition {
    pub fn has_memory_rules(&self) -> bool {
        self.default_memory
            .or(self.default_memory_per_cpu)
            .or(self.max_memory)
            .or(self.max_memory_per_cpu)
            .is_some()
    }
}

words! {
    #[derive(Default)]
    PartitionState, "a partition state" {
        #[default]
        Up = "up",
        /// Accepts jobs and starts none.
        Down = "down",
        /// Accepts no job and starts those that it has.
        Drain = "drain",
    }
}

/// Who may preempt whom, and what happens to the victim.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Preemption {
    pub by: PreemptBy,
    pub mode: PreemptMode,
}

words! {
    PreemptBy, "a ground for preemption" {
        /// A higher tier preempts a lower one.
        Partition = "partition",
        /// A QOS preempts those in its `preempts`.
        Qos = "qos",
    }
}

words! {
    PreemptMode, "a preemption mode" {
        Requeue = "requeue",
        Cancel = "cancel",
        /// The victim gives up only its CPUs, and resumes when they are free again.
        Suspend = "suspend",
    }
}

/// The weights of multifactor priority. Each factor lies between 0 and 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct PriorityWeights {
    /// The factor is the time that a job has accrued, and is full at [`PriorityWeights::FULL_AGE`].
    pub age: u32,
    /// The factor is the priority of the job's QOS over the highest that any QOS has.
    pub qos: u32,
    /// The factor falls as the job's account and user use more than their shares.
    pub fair_share: u32,
}

impl PriorityWeights {
    pub const FULL_AGE: Seconds = Seconds::days(1);
}

/// An account. Each of its users may use every QOS.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Account {
    pub name: Name,
    /// An account declared earlier. Its `group` limits cover this one, which inherits its other limits.
    #[serde(default, skip_serializing_if = "is_default")]
    pub parent: Option<Name>,
    /// Left out: every user.
    #[serde(default, skip_serializing_if = "is_default", deserialize_with = "list")]
    pub users: Vec<Name>,
    /// Left out: one.
    #[serde(default, skip_serializing_if = "is_default")]
    pub shares: Option<u32>,
    #[serde(default, skip_serializing_if = "is_default", with = "Wide::<Limits>")]
    pub group: Limits,
    #[serde(default, skip_serializing_if = "is_default", with = "Wide::<Limits>")]
    pub per_user: Limits,
    /// On resources only.
    #[serde(default, skip_serializing_if = "is_default", with = "Wide::<Limits>")]
    pub per_job: Limits,
}

#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Qos {
    pub name: Name,
    #[serde(default, skip_serializing_if = "is_default")]
    pub priority: u32,
    /// Multiplies what a job adds to run minutes and to fair-share usage. Left out: one.
    #[serde(default, skip_serializing_if = "is_default")]
    pub usage_factor: Option<f64>,
    #[serde(default, skip_serializing_if = "is_default", deserialize_with = "list")]
    pub preempts: Vec<Name>,
    #[serde(default, skip_serializing_if = "is_default", with = "Wide::<Limits>")]
    pub group: Limits,
    #[serde(default, skip_serializing_if = "is_default", with = "Wide::<Limits>")]
    pub per_user: Limits,
    #[serde(default, skip_serializing_if = "is_default", with = "Wide::<Limits>")]
    pub per_account: Limits,
    /// On resources only.
    #[serde(default, skip_serializing_if = "is_default", with = "Wide::<Limits>")]
    pub per_job: Limits,
    /// How long a job of it runs on after another QOS has preempted it, to requeue or cancel it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub grace_time: Option<Seconds>,
}

impl Qos {
    /// The QOS of a job that names none. It exists without being declared.
    pub fn default_name() -> Name {
        Name::new("normal")
    }
}

/// The jobs that one set of limits and counters covers: a QOS, one user or account in a QOS, an
/// account with those below it, or one user in an account.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Default, Serialize, Deserialize, JsonSchema,
)]
#[serde(default, deny_unknown_fields)]
pub struct Scope {
    #[serde(skip_serializing_if = "is_default")]
    pub qos: Option<Name>,
    #[serde(skip_serializing_if = "is_default")]
    pub account: Option<Name>,
    #[serde(skip_serializing_if = "is_default")]
    pub user: Option<Name>,
}

impl fmt::Display for Scope {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let parts = [("user", self.user), ("account", self.account), ("QOS", self.qos)];
        let named: Vec<_> =
            parts.iter().filter_map(|(kind, name)| Some(format!("{kind} {}", (*name)?))).collect();
        f.write_str(&named.join(" in "))
    }
}

/// Sets limits of exactly one QOS or account. Those not named stay as they are.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct LimitUpdate {
    #[serde(skip_serializing_if = "is_default")]
    pub qos: Option<Name>,
    #[serde(skip_serializing_if = "is_default")]
    pub account: Option<Name>,
    #[serde(skip_serializing_if = "is_default", with = "Wide::<Limits>")]
    pub group: Limits,
    #[serde(skip_serializing_if = "is_default", with = "Wide::<Limits>")]
    pub per_user: Limits,
    /// For a QOS only.
    #[serde(skip_serializing_if = "is_default", with = "Wide::<Limits>")]
    pub per_account: Limits,
    #[serde(skip_serializing_if = "is_default", with = "Wide::<Limits>")]
    pub per_job: Limits,
    /// Options of the target's own table, which the judge does not understand.
    #[serde(skip_serializing_if = "is_default")]
    pub slurm: Vec<String>,
}

/// Changes the fields that it names, in the running scheduler and in its configuration.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PartitionUpdate {
    pub name: Name,
    #[serde(default, skip_serializing_if = "is_default")]
    pub nodes: Option<Hostlist>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub tier: Option<u16>,
    #[serde(default, skip_serializing_if = "is_default", deserialize_with = "time_limit")]
    pub max_time: Option<Seconds>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub state: Option<PartitionState>,
    /// Options of the target's own table, which the judge does not understand.
    #[serde(default, skip_serializing_if = "is_default")]
    pub slurm: Vec<String>,
}
