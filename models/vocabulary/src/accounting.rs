//! What is asked of an accounting database, and what it answers. Usage is in CPU-seconds.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::spelling::{is_default, words};
use super::{Hostlist, JobState, Name, Seconds, Wide};

/// The time from `start` up to, and without, `end`.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Default, Serialize, Deserialize, JsonSchema,
)]
#[serde(deny_unknown_fields)]
pub struct Period {
    pub start: Seconds,
    pub end: Seconds,
}

impl Period {
    pub const HOUR: Seconds = Seconds::hours(1);
    pub const DAY: Seconds = Seconds::days(1);

    fn around(time: Seconds, length: Seconds) -> Period {
        let start = Seconds(time.0 / length.0 * length.0);
        Period { start, end: start + length }
    }

    pub fn hour_of(time: Seconds) -> Period {
        Period::around(time, Period::HOUR)
    }

    pub fn day_of(time: Seconds) -> Period {
        Period::around(time, Period::DAY)
    }

    /// Time zero is the start of January 2020.
    pub fn month_of(time: Seconds) -> Period {
        // The calendar repeats after 400 years, and times go beyond any date.
        let days = time.0 / Period::DAY.0;
        let date = jiff::civil::date(2020, 1, 1) + jiff::Span::new().days((days % 146_097) as i32);
        let start = Seconds::days(days - (date.day() - 1) as u64);
        Period { start, end: start + Seconds::days(date.days_in_month() as u64) }
    }

    /// Zero if it ends before it starts.
    pub fn length(self) -> Seconds {
        Seconds(self.end.0.saturating_sub(self.start.0))
    }

    pub fn is_empty(self) -> bool {
        self.end <= self.start
    }

    /// The part that both have, which may be empty.
    pub fn shared_with(self, other: Period) -> Period {
        Period { start: self.start.max(other.start), end: self.end.min(other.end) }
    }

    pub fn overlaps(self, other: Period) -> bool {
        !self.shared_with(other).is_empty()
    }
}

impl fmt::Display for Period {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.end {
            Seconds::UNLIMITED => write!(f, "from {} onwards", self.start),
            end => write!(f, "from {} to {end}", self.start),
        }
    }
}

/// One reading of the database. The runner makes these; a scenario does not ask for them.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Audit {
    /// Records and events that ended before this may be left out.
    pub since: Seconds,
    /// Hours, days and months that are over. Each is rolled up anew, and reported.
    pub periods: Vec<Period>,
    pub lookups: Vec<Lookup>,
}

/// Asks for the records of the runs that were on a node at any time from `since` until now.
#[derive(Debug, Clone, Copy, PartialEq, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Lookup {
    pub node: Name,
    pub since: Seconds,
}

/// The answer to an [`Audit`], once the database has all that the controller had for it.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Books {
    pub jobs: Vec<JobRecord>,
    pub events: Vec<NodeEvent>,
    /// One for each period, in order.
    pub rollups: Vec<Rollup>,
    /// One list for each lookup, in order.
    pub found: Vec<Vec<JobRecord>>,
}

/// One run of a job. A job that has not run may have a record without a start.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct JobRecord {
    pub job: Name,
    /// `pending` also for a run that ended in a requeue.
    pub state: JobState,
    #[serde(skip_serializing_if = "is_default")]
    pub start: Option<Seconds>,
    /// Absent while the record is open.
    #[serde(skip_serializing_if = "is_default")]
    pub end: Option<Seconds>,
    pub nodes: Hostlist,
    /// On all its nodes together.
    #[serde(with = "Wide::<u64>")]
    pub cpus: u64,
    /// Of a run, in a cluster with billing weights.
    #[serde(skip_serializing_if = "is_default", with = "Wide::<Option<u64>>")]
    pub billing: Option<u64>,
    pub account: Name,
    pub user: Name,
}

/// A time in which a node was down or drained. One outage may be several events that touch.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct NodeEvent {
    pub node: Name,
    pub start: Seconds,
    /// Absent while the event is open.
    #[serde(skip_serializing_if = "is_default")]
    pub end: Option<Seconds>,
}

/// How the cluster's time was spent in one period. `docs/accounting.md` has the rules.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Rollup {
    /// All the time that there was. The next five share it.
    #[serde(with = "Wide::<u64>")]
    pub reported: u64,
    #[serde(with = "Wide::<u64>")]
    pub allocated: u64,
    #[serde(with = "Wide::<u64>")]
    pub down: u64,
    #[serde(with = "Wide::<u64>")]
    pub planned_down: u64,
    /// What waiting jobs asked for, as far as it was free.
    #[serde(with = "Wide::<u64>")]
    pub planned: u64,
    #[serde(with = "Wide::<u64>")]
    pub idle: u64,
    /// The rest of what waiting jobs asked for.
    #[serde(with = "Wide::<u64>")]
    pub overcommitted: u64,
    /// An association that is left out has used nothing.
    pub charges: Vec<Charge>,
    /// The database's own reports that the period had more time than is possible.
    #[serde(skip_serializing_if = "is_default")]
    pub complaints: Vec<String>,
}

/// What one association, a user in an account, has used.
#[derive(Debug, Clone, Copy, PartialEq, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Charge {
    pub account: Name,
    pub user: Name,
    #[serde(with = "Wide::<u64>")]
    pub used: u64,
    /// Billing times seconds, in a cluster with billing weights.
    #[serde(skip_serializing_if = "is_default", with = "Wide::<Option<u64>>")]
    pub billed: Option<u64>,
}

words! {
    /// A figure of a [`Rollup`] that can be wrong on its own.
    Column, "a column" {
        Reported = "reported",
        Allocated = "allocated",
        Down = "down",
        PlannedDown = "planned-down",
        /// Planned and overcommitted together.
        Demand = "demand",
        /// All the columns together.
        Total = "total",
        Charges = "charges",
    }
}

/// A part of the database. A fault in one says nothing of the controller's job or node.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum BookEntry {
    Records { job: Name },
    Events { node: Name },
    Lookup { job: Name, node: Name },
    Usage { column: Column, period: Period },
}

impl BookEntry {
    pub fn names(self) -> Vec<Name> {
        match self {
            BookEntry::Records { job: name } | BookEntry::Events { node: name } => vec![name],
            BookEntry::Lookup { job, node } => vec![job, node],
            BookEntry::Usage { .. } => Vec::new(),
        }
    }
}

impl fmt::Display for BookEntry {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            BookEntry::Records { job } => write!(f, "the records of job {job}"),
            BookEntry::Events { node } => write!(f, "the events of node {node}"),
            BookEntry::Lookup { job, node } => write!(f, "job {job} in a query for node {node}"),
            BookEntry::Usage { column, period } => write!(f, "{column} {period}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn months_follow_the_calendar_from_2020() {
        let month = |day| Period::month_of(Seconds::days(day));
        let days = |start, end| Period { start: Seconds::days(start), end: Seconds::days(end) };
        assert_eq!(month(30), days(0, 31));
        assert_eq!(month(31), days(31, 60));
        assert_eq!(month(400), days(397, 425));
        assert_eq!(month(146_097 + 59), days(146_097 + 31, 146_097 + 60));
    }
}
