//! Dates as sacct prints them under any `SLURM_TIME_FORMAT` that has a year, and as spreadsheets save them.

use jiff::civil::DateTime;
use jiff::tz::Offset;

const MONTHS: [&str; 12] =
    ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const WEEKDAYS: [&str; 7] = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];

/// How to read `01/02/2024`.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Order {
    DayFirst,
    MonthFirst,
}

pub(super) enum Unread {
    /// It can be read only with an [`Order`].
    NeedsOrder,
    Wrong(String),
}

impl From<String> for Unread {
    fn from(cause: String) -> Unread {
        Unread::Wrong(cause)
    }
}

/// Seconds since 1970. A date without an offset is read as UTC.
pub(super) fn seconds(text: &str, order: Option<Order>) -> Result<u64, Unread> {
    // Fourteen digits are a date without separators, and no count of seconds.
    if let Some(seconds) = text.parse().ok().filter(|_| text.len() <= 11) {
        return Ok(seconds);
    }
    let standard = || Offset::UTC.to_timestamp(text.parse().ok().filter(|_| text.len() == 19)?).ok();
    let is_plain = !text.contains(['+', 'Z', 'z']) && text.matches('-').count() == 2;
    let read = match is_plain.then(standard).flatten() {
        Some(time) => Some(time.as_second()),
        None => spelled(&text.to_ascii_lowercase(), order).transpose()?,
    };
    read.and_then(|seconds| seconds.try_into().ok()).ok_or_else(|| {
        let cure = "run sacct with SLURM_TIME_FORMAT=standard, which gives 2024-01-31T13:00:00";
        format!("`{text}` is no date with a four-digit year and a time of day; {cure}").into()
    })
}

fn offset(text: &str) -> Option<i64> {
    if matches!(text, "" | "z" | "utc" | "gmt") {
        return Some(0);
    }
    let digits = text.strip_prefix(['+', '-'])?.replace(':', "");
    let (hours, minutes) = digits.split_at_checked(2)?;
    let minutes: u8 = if minutes.is_empty() { 0 } else { minutes.parse().ok()? };
    let seconds = 3600 * i64::from(hours.parse::<u8>().ok()?) + 60 * i64::from(minutes);
    Some(if text.starts_with('-') { -seconds } else { seconds })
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
    let (mut parts, mut east): (Vec<&str>, i64) = (words.collect(), 0);
    for word in after.split_whitespace() {
        match word {
            "am" | "pm" if (1..=12).contains(&hour) => hour = hour % 12 + if word == "pm" { 12 } else { 0 },
            _ if word.starts_with(|c: char| c.is_ascii_digit()) => parts.push(word),
            _ => east += offset(word)?,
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
    Some(Ok(Offset::UTC.to_timestamp(time).ok()?.as_second() - east))
}
