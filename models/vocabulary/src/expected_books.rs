//! What a scenario expects of the accounting database.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::spelling::is_default;
use super::{Audit, Name, Period, Seconds, Wide};

/// The usage of whole hours that are over, in CPU-seconds.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ExpectBooks {
    #[serde(skip_serializing_if = "is_default")]
    pub from: Seconds,
    /// Left out: an hour after `from`.
    #[serde(skip_serializing_if = "is_default")]
    pub to: Option<Seconds>,
    #[serde(skip_serializing_if = "is_default", with = "Wide::<Option<u64>>")]
    pub reported: Option<u64>,
    #[serde(skip_serializing_if = "is_default", with = "Wide::<Option<u64>>")]
    pub allocated: Option<u64>,
    #[serde(skip_serializing_if = "is_default", with = "Wide::<Option<u64>>")]
    pub down: Option<u64>,
    #[serde(skip_serializing_if = "is_default", with = "Wide::<Option<u64>>")]
    pub planned_down: Option<u64>,
    #[serde(skip_serializing_if = "is_default", with = "Wide::<Option<u64>>")]
    pub planned: Option<u64>,
    #[serde(skip_serializing_if = "is_default", with = "Wide::<Option<u64>>")]
    pub idle: Option<u64>,
    #[serde(skip_serializing_if = "is_default", with = "Wide::<Option<u64>>")]
    pub overcommitted: Option<u64>,
    /// What is charged to `user` in `account`. Either that is left out stands for all.
    #[serde(skip_serializing_if = "is_default", with = "Wide::<Option<u64>>")]
    pub used: Option<u64>,
    #[serde(skip_serializing_if = "is_default")]
    pub account: Option<Name>,
    #[serde(skip_serializing_if = "is_default")]
    pub user: Option<Name>,
    /// How far each figure may be off. Left out: by a hundredth of it.
    #[serde(skip_serializing_if = "is_default", with = "Wide::<Option<u64>>")]
    pub within: Option<u64>,
}

impl ExpectBooks {
    pub const LONGEST: Seconds = Seconds::days(31);

    pub fn period(&self) -> Period {
        Period { start: self.from, end: self.to.unwrap_or(self.from + Period::HOUR) }
    }

    /// Asks for each hour of the period.
    pub fn audit(&self) -> Audit {
        let Period { start, end } = self.period();
        let hours = (start.0..end.min(start + Self::LONGEST).0).step_by(Period::HOUR.0 as usize);
        let periods = hours.map(|hour| Period::hour_of(Seconds(hour))).collect();
        Audit { since: start, periods, lookups: Vec::new() }
    }

    /// By their keys.
    pub fn figures(&self) -> [(&'static str, Option<u64>); 8] {
        [
            ("reported", self.reported),
            ("allocated", self.allocated),
            ("down", self.down),
            ("planned_down", self.planned_down),
            ("planned", self.planned),
            ("idle", self.idle),
            ("overcommitted", self.overcommitted),
            ("used", self.used),
        ]
    }
}
