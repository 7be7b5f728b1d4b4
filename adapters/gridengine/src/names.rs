//! Names and times as Grid Engine has them.
//!
//! It reserves words such as `all`, reads `*` and `|` as patterns, and folds the case of hosts. So each kind of name
//! has a prefix, and any byte but a small letter or a digit is written as `_` and its code.

use schedcheck_models::{Array, Name, Seconds};

/// Time zero, the start of 2020.
pub const EPOCH: u64 = 1_577_836_800;
pub const MASTER: &str = "master";
/// A queue on every host, which no job asks for. It holds the reservations, and shows hosts that are in no partition.
pub const HOSTS_QUEUE: &str = "hosts";

#[derive(Clone, Copy)]
pub struct Kind(&'static str);

pub const HOST: Kind = Kind("h-");
pub const USER: Kind = Kind("u.");
pub const JOB: Kind = Kind("j.");
/// Of a partition's queue, and of its parallel environment.
pub const QUEUE: Kind = Kind("q.");
pub const GRES: Kind = Kind("gres.");
pub const LICENSE: Kind = Kind("lic.");
pub const QOS: Kind = Kind("qos.");
pub const ACCOUNT: Kind = Kind("a.");
pub const RESERVATION: Kind = Kind("r.");

impl Kind {
    pub fn spell(self, name: Name) -> String {
        let spell = |byte: u8| match byte {
            b'a'..=b'z' | b'0'..=b'9' => char::from(byte).to_string(),
            _ => format!("_{byte:02x}"),
        };
        self.0.to_string() + &name.as_str().bytes().map(spell).collect::<String>()
    }

    /// Absent for a word of another kind.
    pub fn read(self, word: &str) -> Option<Name> {
        let mut parts = word.strip_prefix(self.0)?.split('_');
        let mut bytes = parts.next()?.as_bytes().to_vec();
        for part in parts {
            let (code, rest) = part.split_at_checked(2)?;
            bytes.push(u8::from_str_radix(code, 16).ok()?);
            bytes.extend(rest.bytes());
        }
        Some(Name::new(str::from_utf8(&bytes).ok()?))
    }

    /// Joined by `between`, or `NONE`.
    pub fn list<'a>(self, names: impl IntoIterator<Item = &'a Name>, between: &str) -> String {
        list(names.into_iter().map(|&name| self.spell(name)), between)
    }
}

pub fn list(words: impl IntoIterator<Item = String>, between: &str) -> String {
    Some(Vec::from_iter(words).join(between)).filter(|list| !list.is_empty()).unwrap_or("NONE".into())
}

/// A job has one project, so there is one for each account in each QOS.
pub fn project(account: Name, qos: Name) -> String {
    format!("{}-{}", ACCOUNT.spell(account), QOS.spell(qos))
}

pub fn read_project(word: &str) -> Option<(Name, Name)> {
    let (account, qos) = word.split_once('-')?;
    ACCOUNT.read(account).zip(QOS.read(qos))
}

/// A job's number, and that of one task. Tasks count from 1, and a plain job has only that one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Task(pub u32, pub u32);

impl Task {
    /// Names no job, as none gets so high a number.
    pub const UNKNOWN: Task = Task(9_999_999, 1);

    pub fn of(number: u32, name: Name, is_of_array: bool) -> Task {
        Task(
            number,
            Array::task_of(name).filter(|_| is_of_array).map_or(1, |(_, task)| task.saturating_add(1)),
        )
    }
}

pub fn since_zero(time: u64) -> Seconds {
    Seconds(time.saturating_sub(EPOCH))
}

/// As `-a` takes it. A time beyond the calendar stays a number, which is refused.
pub fn date(time: Seconds) -> String {
    let instant = i64::try_from(time.0.saturating_add(EPOCH))
        .ok()
        .and_then(|own| jiff::Timestamp::from_second(own).ok());
    instant.map_or(time.0.to_string(), |instant| instant.strftime("%Y%m%d%H%M.%S").to_string())
}

/// Of what [`date`] gives.
pub fn read_option_date(text: &str) -> Option<Seconds> {
    read_date(&jiff::civil::DateTime::strptime("%Y%m%d%H%M.%S", text).ok()?.to_string())
}

/// Of `2020-01-01T00:00:00`.
pub fn read_date(text: &str) -> Option<Seconds> {
    Some(since_zero(format!("{text}Z").parse::<jiff::Timestamp>().ok()?.as_second().try_into().ok()?))
}

pub fn length(time: Seconds) -> String {
    if time == Seconds::UNLIMITED { "INFINITY".into() } else { time.0.to_string() }
}

/// Of `90`, `1:30:00` or `INFINITY`.
pub fn read_length(text: &str) -> Option<Seconds> {
    if text.eq_ignore_ascii_case("infinity") {
        return Some(Seconds::UNLIMITED);
    }
    text.split(':')
        .try_fold(0, |sum: u64, part| sum.checked_mul(60)?.checked_add(part.parse().ok()?))
        .map(Seconds)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_name_reads_back_and_holds_no_pattern() {
        for name in ["n1", "N1", "gpu:a100", "a_0", "*|$(x) é"].map(Name::new) {
            let word = HOST.spell(name);
            assert!(
                word.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_' | b'-')),
                "{word}"
            );
            assert_eq!((HOST.read(&word), QUEUE.read(&word)), (Some(name), None));
        }
        assert_eq!(read_project(&project("a-b".into(), "c".into())), Some(("a-b".into(), "c".into())));
    }

    #[test]
    fn times_count_from_2020() {
        assert_eq!(date(Seconds(3661)), "202001010101.01");
        assert_eq!(read_option_date("202001010101.01"), Some(Seconds(3661)));
        assert_eq!(read_date("2020-01-02T00:00:05"), Some(Seconds(86_405)));
        let lengths = ["90", "1:30:00", "INFINITY", "soon"].map(read_length);
        assert_eq!(lengths, [Some(Seconds(90)), Some(Seconds(5400)), Some(Seconds::UNLIMITED), None]);
    }
}
