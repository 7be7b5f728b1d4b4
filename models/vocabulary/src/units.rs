//! Times and sizes, in our spelling and in Slurm's.

use std::fmt;
use std::ops::{Add, Sub};
use std::str::FromStr;

use serde::Deserializer;

use super::spelling::{ParseError, Scalar, spelled};

/// A length of time, or an instant counted from the midnight at which the scenario starts.
///
/// Sums saturate at [`Seconds::UNLIMITED`] and differences at zero.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Default)]
pub struct Seconds(pub u64);

const TIME_UNITS: [(u64, &[&str]); 5] = [
    (604_800, &["w", "week", "weeks"]),
    (86_400, &["d", "day", "days"]),
    (3_600, &["h", "hr", "hour", "hours"]),
    (60, &["m", "min", "minute", "minutes"]),
    (1, &["s", "sec", "second", "seconds"]),
];

impl Seconds {
    pub const ZERO: Seconds = Seconds(0);
    pub const UNLIMITED: Seconds = Seconds(u64::MAX);
    /// The longest finite time that can be written: about 34,000 years.
    pub const MAX: Seconds = Seconds(1 << 40);

    pub const fn minutes(count: u64) -> Self {
        Seconds(count.saturating_mul(60))
    }

    pub const fn hours(count: u64) -> Self {
        Seconds(count.saturating_mul(3_600))
    }

    pub const fn days(count: u64) -> Self {
        Seconds(count.saturating_mul(86_400))
    }

    pub fn round_up(self, unit: Seconds) -> Self {
        self.0.checked_next_multiple_of(unit.0.max(1)).map_or(Seconds::UNLIMITED, Seconds)
    }

    /// Reads a time limit, where a bare number is minutes as it is for Slurm.
    pub fn parse_limit(text: &str) -> Result<Self, ParseError> {
        if is_number(text.trim()) { format!("{}m", text.trim()).parse() } else { text.parse() }
    }
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Splits `1.5GiB ...` into the value in `scale` of its unit, and the text after the unit.
fn quantity(text: &str, scale: impl Fn(&str) -> Option<u64>) -> Result<(u128, &str), String> {
    let (number, rest) =
        text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len()));
    let rest = rest.trim_start();
    let (unit, rest) = rest.split_at(rest.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(rest.len()));
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let digits = format!("{whole}{fraction}");
    if !is_number(&digits) {
        return Err("it must start with a number that is not negative".into());
    }
    let scale = scale(unit).ok_or_else(|| match unit {
        "" => "it needs a unit".to_string(),
        _ => format!("the unit `{unit}` is unknown"),
    })?;
    let scaled = digits.parse::<u128>().ok().and_then(|value| value.checked_mul(scale.into()));
    match (scaled, 10u128.checked_pow(fraction.len() as u32)) {
        (Some(scaled), Some(divisor)) if scaled % divisor == 0 => Ok((scaled / divisor, rest.trim_start())),
        (Some(_), _) => Err("the fraction does not come out whole".into()),
        _ => Err("it is too large".into()),
    }
}

/// Slurm's `M:S`, `H:M:S`, `D-H`, `D-H:M` and `D-H:M:S`.
fn clock_time(text: &str) -> Result<u128, String> {
    let fields: Vec<&str> = text.split(['-', ':']).collect();
    let has_days = text.split_once('-').is_some_and(|(days, rest)| is_number(days) && !rest.contains('-'));
    let scales: &[u128] = match (has_days, text.contains('-'), fields.len()) {
        (true, _, 2..=4) => &[86_400, 3_600, 60, 1],
        (_, false, 3) => &[3_600, 60, 1],
        (_, false, 2) => &[60, 1],
        _ => return Err("it is negative or has too many fields".into()),
    };
    let value = |(field, scale): (&&str, &u128)| match field.parse::<u64>() {
        Ok(count) if is_number(field) => Ok(u128::from(count) * scale),
        _ => Err(format!("`{field}` is no count")),
    };
    fields.iter().zip(scales).map(value).sum()
}

fn unit_time(mut text: &str) -> Result<u128, String> {
    let scale = |unit: &str| TIME_UNITS.iter().find(|(_, names)| names.contains(&unit)).map(|unit| unit.0);
    let mut total = 0u128;
    loop {
        let (seconds, rest) = quantity(text, scale)?;
        total = total.saturating_add(seconds);
        if rest.is_empty() {
            return Ok(total);
        }
        text = rest;
    }
}

impl FromStr for Seconds {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let clean = text.trim().to_ascii_lowercase();
        let seconds = match clean.as_str() {
            "unlimited" | "infinite" => return Ok(Seconds::UNLIMITED),
            "0" => Ok(0),
            bare if is_number(bare) => Err("a bare number could be seconds or minutes".into()),
            clock if clock.contains(['-', ':']) => clock_time(clock),
            units => unit_time(units),
        };
        match seconds {
            Ok(seconds) if seconds <= Seconds::MAX.0.into() => Ok(Seconds(seconds as u64)),
            Ok(_) => Err(ParseError::new(text, "a time", "it is more than 2^40 seconds")),
            Err(cause) => {
                Err(ParseError::new(text, "a time", format!("{cause}; write 90s, 1h30m or 1-12:00:00")))
            }
        }
    }
}

impl Seconds {
    /// For a time of a cluster's own records, which counts from 1970: `2024-01-31 13:00:00`.
    pub fn date(self) -> String {
        let date = i64::try_from(self.0).ok().and_then(|time| jiff::Timestamp::from_second(time).ok());
        date.map_or("never".into(), |date| date.strftime("%F %T").to_string())
    }
}

impl fmt::Display for Seconds {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut text = String::new();
        let mut left = self.0;
        for (scale, names) in &TIME_UNITS[1..] {
            if left >= *scale {
                text += &format!("{}{}", left / scale, names[0]);
                left %= scale;
            }
        }
        f.pad(match *self {
            Seconds::UNLIMITED => "unlimited",
            Seconds::ZERO => "0s",
            _ => &text,
        })
    }
}

impl fmt::Debug for Seconds {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Add for Seconds {
    type Output = Seconds;

    fn add(self, other: Seconds) -> Seconds {
        Seconds(self.0.saturating_add(other.0))
    }
}

impl Sub for Seconds {
    type Output = Seconds;

    fn sub(self, other: Seconds) -> Seconds {
        if self == Seconds::UNLIMITED { self } else { Seconds(self.0.saturating_sub(other.0)) }
    }
}

spelled!(Seconds, "a time such as 90s or 1h30m", deserialize_any);

pub(crate) fn time_limit<'de, D: Deserializer<'de>, T: From<Seconds>>(
    deserializer: D,
) -> Result<T, D::Error> {
    deserializer.deserialize_any(Scalar("a time limit such as 1h30m", Seconds::parse_limit)).map(T::from)
}

/// A size. Every suffix is a power of 1,024, and a bare number is mebibytes, as for Slurm's memory.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Default)]
pub struct Bytes(pub u64);

const SIZE_UNITS: [char; 7] = ['B', 'K', 'M', 'G', 'T', 'P', 'E'];

impl Bytes {
    pub const ZERO: Bytes = Bytes(0);

    pub const fn mebibytes(count: u64) -> Self {
        Bytes(count.saturating_mul(1 << 20))
    }

    pub fn round_up(self, unit: Bytes) -> Self {
        Bytes(self.0.checked_next_multiple_of(unit.0.max(1)).unwrap_or(u64::MAX))
    }
}

impl FromStr for Bytes {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let scale = |unit: &str| {
            let Some(letter) = unit.chars().next() else { return Some(1 << 20) };
            let power = SIZE_UNITS.iter().position(|known| *known == letter)?;
            (unit.len() == 1 || (power > 0 && matches!(&unit[1..], "B" | "IB"))).then(|| 1 << (10 * power))
        };
        let bytes = match quantity(&text.trim().to_ascii_uppercase(), scale) {
            Ok((bytes, "")) => u64::try_from(bytes).map_err(|_| "it does not fit in 64 bits".to_string()),
            Ok(_) => Err("there is text after the number".into()),
            Err(cause) => Err(cause),
        };
        bytes
            .map(Bytes)
            .map_err(|cause| ParseError::new(text, "a size", format!("{cause}; write 512M or 16G")))
    }
}

impl fmt::Display for Bytes {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let power = if self.0 == 0 { 0 } else { self.0.trailing_zeros() / 10 };
        f.pad(&format!("{}{}", self.0 >> (10 * power), SIZE_UNITS[power as usize]))
    }
}

impl fmt::Debug for Bytes {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

spelled!(Bytes, "a size such as 512M or 16G", deserialize_any);
