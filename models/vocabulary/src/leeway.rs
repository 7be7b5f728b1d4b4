//! Where a target's own settings allow what the strict rules forbid.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::spelling::is_default;
use super::{Seconds, Wide};

/// What is left out is held to the strict rule.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Leeway {
    /// A waiting job may be cancelled once one of its dependencies can never be met.
    pub cancels_unmeetable: bool,
    /// A job whose script exits with one of these may be requeued.
    pub requeue_exits: BTreeSet<u8>,
    /// A victim of preemption may end instead of being requeued, and `requeue` may be refused.
    pub ends_victims: bool,
    /// A job may run this long past its limit.
    pub overtime: Seconds,
    /// A job may run this long past the end of its reservation.
    pub reservation_overrun: Seconds,
    /// A requeued job may have to wait this long, if that is more than the strict rule allows.
    pub requeue_pause: Seconds,
    /// An array with a task of this number or a higher one may be refused.
    pub array_size: Option<u32>,
    /// No job need start for this long after another began completing, unless that one has finished.
    pub completing_pause: Seconds,
    /// No job need pass one that waits, although the cluster has backfill.
    pub never_backfills: bool,
    /// Every job gets whole nodes.
    pub whole_nodes: bool,
    /// A node that was set down may return to service unasked.
    pub down_nodes_return: bool,
    /// Once this many jobs have been submitted, any further one may be refused.
    #[serde(with = "Wide::<Option<u64>>")]
    pub most_jobs: Option<u64>,
    /// Priorities follow another rule than the cluster's.
    pub own_priorities: bool,
    /// Priorities may be worked out again only this often.
    pub priority_period: Seconds,
    /// An expected start is only an upper bound, which may move whenever the running jobs change.
    #[serde(skip_serializing_if = "is_default")]
    pub coarse_plans: bool,
    /// The plan that is shown may be this much older than the last change.
    #[serde(skip_serializing_if = "is_default")]
    pub replan_delay: Seconds,
    /// Nodes may be kept for a job that a limit holds back.
    #[serde(skip_serializing_if = "is_default")]
    pub keeps_for_limited: bool,
    /// No job need be preempted before it has run this long.
    #[serde(skip_serializing_if = "is_default")]
    pub victims_exempt_for: Seconds,
}
