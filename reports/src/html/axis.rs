//! A scale with round ticks.

use schedcheck_models::{Bytes, Seconds};

use crate::wording::grouped;
use crate::{Markup, markup};

const MOST_TICKS: f64 = 6.0;
const TIME_STEPS: [u32; 17] =
    [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1_800, 3_600, 7_200, 10_800, 21_600, 43_200];
const DAY: f64 = 86_400.0;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Unit {
    /// Seconds.
    Time,
    /// Seconds since 1970.
    Date,
    Bytes,
    Number,
    /// Whole numbers.
    Count,
    /// A part of one, shown as a percentage.
    Share,
}

/// The least of 1, 2, 5, 10, 20 and so on, and of their tenths, that is at least `least`.
fn round_step(least: f64) -> f64 {
    let power = 10f64.powf(least.log10().floor());
    [1.0, 2.0, 5.0]
        .into_iter()
        .map(|factor| factor * power)
        .find(|&step| step >= least)
        .unwrap_or(power * 10.0)
}

impl Unit {
    fn step(self, least: f64) -> f64 {
        match self {
            Unit::Time | Unit::Date => {
                let within_day = TIME_STEPS.into_iter().map(f64::from).find(|&step| step >= least);
                within_day.unwrap_or_else(|| round_step(least / DAY).max(1.0) * DAY)
            }
            Unit::Bytes => least.log2().ceil().exp2().max(1.0),
            Unit::Count => round_step(least).max(1.0),
            Unit::Number | Unit::Share => round_step(least),
        }
    }

    pub fn spell(self, value: f64) -> String {
        let decimal =
            |value: f64| format!("{value:.2}").trim_end_matches('0').trim_end_matches('.').to_string();
        match self {
            Unit::Time => Seconds(value.round() as u64).to_string(),
            // Without the year and the seconds.
            Unit::Date => Seconds(value as u64).date().get(5..16).unwrap_or_default().into(),
            Unit::Bytes => Bytes(value as u64).to_string(),
            Unit::Share => format!("{}%", decimal(value * 100.0)),
            _ if value >= 1_000.0 => grouped(value.round() as u64),
            _ => decimal(value),
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Axis {
    unit: Unit,
    start: f64,
    pub end: f64,
}

pub(super) fn percent(part: f64) -> String {
    format!("{:.2}%", part * 100.0)
}

impl Axis {
    pub fn new(unit: Unit, start: f64, end: f64) -> Axis {
        Axis { unit, start, end: if end > start { end } else { start + start.abs().max(1.0) } }
    }

    /// From 0 to 1. What lies outside is put at the edge.
    pub fn place(self, value: f64) -> f64 {
        ((value - self.start) / (self.end - self.start)).clamp(0.0, 1.0)
    }

    fn ticks(self, class: &str) -> Markup {
        let step = self.unit.step((self.end - self.start) / MOST_TICKS);
        let values = (0..=MOST_TICKS as u32).map(|nth| ((self.start / step).ceil() + f64::from(nth)) * step);
        let tick = |value: f64| {
            let (at, label) = (percent(self.place(value)), self.unit.spell(value));
            markup!(r#"<div class="{}" style="--at:{}"><span>{}</span></div>"#, class, at, label)
        };
        values.filter(|&value| value <= self.end).map(tick).collect()
    }

    /// Ticks from left to right.
    pub fn along(self) -> Markup {
        self.ticks("tick")
    }

    /// Ticks from the bottom up.
    pub fn upward(self) -> Markup {
        self.ticks("level")
    }
}
