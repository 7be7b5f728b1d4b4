//! Dates as sacct prints them under any `SLURM_TIME_FORMAT` that has a year, and as spreadsheets save them.

use std::ops::Range;

use jiff::civil::{Date, DateTime};
use jiff::fmt::strtime;
use jiff::tz::Offset;

use super::values::{days_in_seconds, decimal};

/// Spreadsheets count days from the end of 1899. These are the first of 1970, and those of 2000 to 2049.
const DAY_OF_EPOCH: f64 = 25_569.0;
const LIKELY_DAYS: Range<f64> = 36_526.0..54_789.0;

const MONTHS: [&str; 12] =
    ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const WEEKDAYS: [&str; 7] = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];

/// How to read `01/02/2024`.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Order {
    DayFirst,
    MonthFirst,
}

pub(crate) enum Unread {
    /// It can be read only with an [`Order`].
    NeedsOrder,
    Wrong(String),
}

impl From<String> for Unread {
    fn from(cause: String) -> Unread {
        Unread::Wrong(cause)
    }
}

#[derive(Clone, Default)]
pub(crate) struct Dates {
    pub order: Option<Order>,
    /// Whether bare numbers are a spreadsheet's days, or else seconds. The first of them decides.
    are_days: Option<bool>,
}

impl Dates {
    /// Seconds since 1970. A date without an offset is read as UTC.
    pub fn seconds(&mut self, text: &str) -> Result<u64, Unread> {
        let seconds = match decimal(text) {
            Some(number) => self.of_number(number, text),
            None => written(text, self.order)?.and_then(|seconds| seconds.try_into().ok()),
        };
        seconds.ok_or_else(|| {
            let cure = "run sacct with SLURM_TIME_FORMAT=standard, which gives 2024-01-31T13:00:00";
            format!("`{text}` is no date with a four-digit year and a time of day; {cure}").into()
        })
    }

    fn of_number(&mut self, number: f64, text: &str) -> Option<u64> {
        if *self.are_days.get_or_insert(LIKELY_DAYS.contains(&number)) {
            return LIKELY_DAYS.contains(&number).then(|| days_in_seconds(number - DAY_OF_EPOCH));
        }
        let is_recent = |date: Date| (1990..2100).contains(&date.year());
        match text.len() {
            8 if Date::strptime("%Y%m%d", text).is_ok_and(is_recent) => None,
            14 if let Ok(time) = DateTime::strptime("%Y%m%d%H%M%S", text) => {
                Offset::UTC.to_timestamp(time).ok()?.as_second().try_into().ok()
            }
            _ => (number < 1e11 && number.fract() == 0.0).then_some(number as u64),
        }
    }
}

fn written(text: &str, order: Option<Order>) -> Result<Option<i64>, Unread> {
    let standard = || Offset::UTC.to_timestamp(text.parse().ok().filter(|_| text.len() == 19)?).ok();
    let is_plain = !text.contains(['+', 'Z', 'z']) && text.matches('-').count() == 2;
    match is_plain.then(standard).flatten() {
        Some(time) => Ok(Some(time.as_second())),
        None => spelled(&text.to_ascii_lowercase(), order).transpose(),
    }
}

fn offset(text: &str) -> Option<Offset> {
    if matches!(text, "z" | "utc" | "gmt") {
        return Some(Offset::UTC);
    }
    ["%z", "%:z", "%:::z"].iter().find_map(|form| strtime::parse(form, text).ok()?.offset())
}

fn spelled(text: &str, order: Option<Order>) -> Option<Result<i64, Unread>> {
    let colon = text.find(':')?;
    let before = text[..colon].trim_end_matches(|c: char| c.is_ascii_digit());
    let after = text[colon..].trim_start_matches(|c: char| c.is_ascii_digit() || c == ':' || c == '.');
    let clock = text[before.len()..text.len() - after.len()].split('.').next()?;
    let clock: Vec<i8> = clock.split(':').map(|part| part.parse().ok()).collect::<Option<_>>()?;
    let (mut hour, minute, second) = match clock[..] {
        [hour, minute] => (hour, minute, 0),
        [hour, minute, second] => (hour, minute, second),
        _ => return None,
    };
    let date = before.strip_suffix('t').unwrap_or(before);
    let is_weekday = |word: &&str| WEEKDAYS.iter().any(|day| word.starts_with(day));
    let words = date.split([' ', ',', '-', '/', '.']).filter(|word| !word.is_empty() && !is_weekday(word));
    let (mut parts, mut zone): (Vec<&str>, _) = (words.collect(), Offset::UTC);
    for word in after.split_whitespace() {
        match word {
            "am" | "pm" if (1..=12).contains(&hour) => hour = hour % 12 + if word == "pm" { 12 } else { 0 },
            _ if word.starts_with(|c: char| c.is_ascii_digit()) => parts.push(word),
            _ => zone = offset(word)?,
        }
    }
    let named = |word: &str| MONTHS.iter().position(|month| word.starts_with(month)).map(|at| at as i8 + 1);
    let [first, middle, last] = parts[..] else { return None };
    let (year, month, day) = match order {
        _ if first.len() == 4 && named(first).is_none() => (first, middle, last),
        _ if last.len() != 4 => return None,
        _ if named(first).is_some() => (last, first, middle),
        _ if named(middle).is_some() || date.contains('.') => (last, middle, first),
        Some(Order::DayFirst) => (last, middle, first),
        Some(Order::MonthFirst) => (last, first, middle),
        None => return Some(Err(Unread::NeedsOrder)),
    };
    let (year, month, day) = (year.parse().ok()?, named(month).or(month.parse().ok())?, day.parse().ok()?);
    let time = DateTime::new(year, month, day, hour, minute, second, 0).ok()?;
    Some(Ok(zone.to_timestamp(time).ok()?.as_second()))
}
