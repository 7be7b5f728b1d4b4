//! Counts and lengths of time, as sacct prints them and as spreadsheets save them.

use jiff::civil::Time;
use schedcheck_models::Seconds;

/// A value, and the name of its column.
pub(crate) type Cell<'a> = (&'a str, &'static str);

const DAY: f64 = 86_400.0;

pub(crate) fn is_missing(text: &str) -> bool {
    let words = ["", "unknown", "none", "n/a", "unlimited", "infinite", "partition_limit", "invalid"];
    let is_it = |word: &&str| match text.strip_suffix('+') {
        Some(kept) => word.get(..kept.len()).is_some_and(|start| start.eq_ignore_ascii_case(kept)),
        None => word.eq_ignore_ascii_case(text),
    };
    words.iter().any(is_it)
}

/// With a point or a comma, and no sign or exponent.
pub(crate) fn decimal(text: &str) -> Option<f64> {
    let is_plain = text.bytes().all(|byte| byte.is_ascii_digit() || b".,".contains(&byte));
    is_plain.then(|| text.replace(',', ".").parse().ok())?
}

/// A spreadsheet keeps dates and times as days.
pub(crate) fn days_in_seconds(days: f64) -> u64 {
    (days * DAY).round() as u64
}

pub(crate) fn count((text, column): Cell) -> Result<u64, String> {
    let (digits, scale) = text.strip_suffix(['K', 'k']).map_or((text, 1), |digits| (digits, 1024));
    let groups = || text.split([',', '.', '\'', ' ', '\u{a0}', '\u{202f}']);
    let is_grouped = || groups().count() > 1 && groups().skip(1).all(|group| group.len() == 3);
    match digits.parse::<u64>() {
        Ok(count) => Ok(count.saturating_mul(scale)),
        _ if is_missing(text) => Ok(0),
        _ if scale > 1 => Err(format!("`{text}` in {column} is rounded; run sacct with --noconvert")),
        _ if groups().count() == 2 && (text.ends_with(".000") || text.ends_with(",000")) => {
            Err(format!("`{text}` in {column} may have a separator between thousands; write only digits"))
        }
        _ => {
            // Spreadsheets write 1024 as 1,024, and 4 as 4.0.
            let whole = match is_grouped() && !text.starts_with('0') {
                true => groups().collect::<String>().parse().ok(),
                false => decimal(text).filter(|count| count.fract() == 0.0).map(|count| count as u64),
            };
            whole.ok_or_else(|| format!("`{text}` in {column} is no whole number"))
        }
    }
}

/// Whether it is such as `1:30`. To Slurm that is minutes and seconds, and to a spreadsheet hours and minutes.
pub(crate) fn has_two_parts(text: &str) -> bool {
    text.matches(':').count() == 1 && text.bytes().all(|byte| byte.is_ascii_digit() || byte == b':')
}

/// Zero if it is missing. Two parts count as minutes and seconds.
pub(crate) fn length(cell @ (text, column): Cell) -> Result<u64, String> {
    let of_the_clock = || ["%I:%M:%S %p", "%I:%M %p"].iter().find_map(|form| Time::strptime(form, text).ok());
    let read = match column {
        _ if is_missing(text) => return Ok(0),
        "elapsedraw" => return count(cell),
        "timelimitraw" => return count(cell).map(|minutes| minutes.saturating_mul(60)),
        _ if text.contains(['.', ','])
            && let Some(days) = decimal(text).filter(|days| *days < 1.0) =>
        {
            return Ok(days_in_seconds(days));
        }
        _ if text.ends_with(['M', 'm'])
            && let Some(time) = of_the_clock() =>
        {
            return Ok(time.duration_since(Time::midnight()).as_secs() as u64);
        }
        // A limit is whole minutes, so the padded table may cut its seconds off.
        "timelimit" => {
            match text.strip_suffix('+').map(|kept| kept.split(':').collect::<Vec<_>>()).as_deref() {
                Some([hours, minutes, ..]) if minutes.len() == 2 => format!("{hours}:{minutes}:00").parse(),
                Some(_) => return Err(format!("`{text}` is cut short; run sacct with Timelimit%20")),
                None => Seconds::parse_limit(text),
            }
        }
        _ => text.parse(),
    };
    read.map(|length| length.0).map_err(|error| format!("in {column}: {error}"))
}
