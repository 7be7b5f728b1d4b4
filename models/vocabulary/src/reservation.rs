//! Advance reservations of whole nodes.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::spelling::{is_default, list, words};
use super::units::time_limit;
use super::{Hostlist, Name, Seconds};

#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Reservation {
    pub name: Name,
    /// Either the nodes, or a `count` of them that the scheduler picks from the first partition.
    #[serde(default, skip_serializing_if = "is_default")]
    pub nodes: Hostlist,
    #[serde(default, skip_serializing_if = "is_default")]
    pub count: Option<u32>,
    /// Left out: now.
    #[serde(default, skip_serializing_if = "is_default")]
    pub start: Option<Seconds>,
    #[serde(deserialize_with = "time_limit")]
    pub duration: Seconds,
    /// The owners. Left out: the first user.
    #[serde(default, skip_serializing_if = "is_default", deserialize_with = "list")]
    pub users: Vec<Name>,
    #[serde(default, skip_serializing_if = "is_default", deserialize_with = "list")]
    pub flags: Vec<ReservationFlag>,
    /// Options of the target's own table, which the judge does not understand.
    #[serde(default, skip_serializing_if = "is_default")]
    pub slurm: Vec<String>,
}

words! {
    ReservationFlag, "a reservation flag" {
        /// For maintenance. It may share nodes with other reservations.
        Maint = "maint",
        /// May cover nodes on which jobs already run.
        IgnoreJobs = "ignore-jobs",
        /// May share nodes with other reservations.
        Overlap = "overlap",
        /// A node that goes down or is drained is replaced by another.
        ReplaceDown = "replace-down",
        /// Ends once no job has used it for [`Reservation::PURGE_AFTER`].
        PurgeComp = "purge-comp",
        /// When it ends, it moves on by an hour.
        Hourly = "hourly",
        /// When it ends, it moves on by a day.
        Daily = "daily",
    }
}

impl Reservation {
    pub const PURGE_AFTER: Seconds = Seconds::minutes(5);
}

impl ReservationFlag {
    /// The time after which a reservation with this flag recurs.
    pub fn period(self) -> Option<Seconds> {
        match self {
            ReservationFlag::Hourly => Some(Seconds::hours(1)),
            ReservationFlag::Daily => Some(Seconds::days(1)),
            _ => None,
        }
    }
}

/// Changes the fields that it names. A new start keeps the duration.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ReservationUpdate {
    pub name: Name,
    #[serde(default, skip_serializing_if = "is_default")]
    pub nodes: Option<Hostlist>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub count: Option<u32>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub start: Option<Seconds>,
    #[serde(default, skip_serializing_if = "is_default", deserialize_with = "time_limit")]
    pub duration: Option<Seconds>,
    #[serde(default, skip_serializing_if = "is_default", deserialize_with = "list")]
    pub users: Vec<Name>,
    /// Options of the target's own table, which the judge does not understand.
    #[serde(default, skip_serializing_if = "is_default")]
    pub slurm: Vec<String>,
}

impl crate::ReservationView {
    /// How often it recurs.
    pub fn period(&self) -> Option<Seconds> {
        self.flags.iter().find_map(|flag| flag.period())
    }
}
