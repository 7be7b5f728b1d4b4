//! A key with its value, read as Slurm reads numbers, times and lists.

use std::collections::BTreeMap;
use std::fmt;
use std::rc::Rc;

use schedcheck_models::{Hostlist, MAX_NODES, Seconds};

use super::keys::{self, Kind};
use super::limits::MAX_HOSTLIST_NAMES;
use super::place::{Place, Result, SiteError};

/// A pair whose key Slurm knows.
#[derive(Debug, Clone)]
pub struct Setting {
    pub key: &'static str,
    pub value: Rc<str>,
    pub place: Place,
}

impl Setting {
    pub fn error(&self, cause: impl fmt::Display) -> SiteError {
        self.place.error(format_args!("{} {cause}", self.key))
    }

    pub fn is(&self, word: &str) -> bool {
        self.value.eq_ignore_ascii_case(word)
    }

    pub fn begins_with(&self, word: &str) -> bool {
        self.value.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word))
    }

    /// The parts between commas.
    pub fn items(&self) -> impl Iterator<Item = &str> {
        self.value.split(',').map(str::trim).filter(|item| !item.is_empty())
    }

    pub fn has(&self, word: &str) -> bool {
        self.items().any(|item| item.eq_ignore_ascii_case(word))
    }

    pub fn yes_or_no(&self) -> Result<bool> {
        let is_any = |words: [&str; 4]| words.iter().any(|word| self.is(word));
        let is_yes = is_any(["yes", "up", "true", "1"]);
        if is_yes || is_any(["no", "down", "false", "0"]) {
            Ok(is_yes)
        } else {
            Err(self.error("must be YES or NO"))
        }
    }

    /// Whether the value is of the key's kind.
    pub fn check(&self) -> Result<()> {
        match keys::kind(self.key) {
            _ if self.value.is_empty() => Ok(()),
            Some(Kind::YesOrNo) => self.yes_or_no().map(drop),
            Some(Kind::Number { .. }) => self.number(u64::MAX).map(drop),
            Some(Kind::Text) | None => Ok(()),
        }
    }

    /// As in C, `0x10` and `020` are 16. A `k` is 1,024, but not for a key of 16 bits.
    pub fn number(&self, most: u64) -> Result<u64> {
        let bits = if let Some(Kind::Number { bits }) = keys::kind(self.key) { bits } else { 64 };
        let widest = u64::MAX >> (64 - bits);
        let text = self.value.strip_prefix('+').unwrap_or(&self.value).to_ascii_lowercase();
        let (text, scale) =
            text.strip_suffix('k').filter(|_| bits > 16).map_or((&*text, 1), |text| (text, 1024));
        let (digits, base) = match text.strip_prefix("0x") {
            Some(digits) => (digits, 16),
            None => (text, if text.starts_with('0') { 8 } else { 10 }),
        };
        let number = u64::from_str_radix(digits, base).ok().filter(|_| !digits.starts_with('+'));
        let number =
            number.and_then(|number| number.checked_mul(scale)).or(self.is_endless().then_some(widest));
        let (most, hint) = (most.min(widest), if base == 8 { "; a leading 0 makes it octal" } else { "" });
        let refuse = || self.error(format_args!("must be a whole number from 0 to {most}{hint}"));
        number.filter(|&number| number <= most).ok_or_else(refuse)
    }

    pub fn is_endless(&self) -> bool {
        self.is("unlimited") || self.is("infinite")
    }

    /// Slurm keeps these in whole minutes, and knows no units.
    pub fn minutes(&self) -> Result<Seconds> {
        if self.is_endless() || self.is("-1") {
            return Ok(Seconds::UNLIMITED);
        }
        let is_clock = self.value.bytes().all(|byte| byte.is_ascii_digit() || b"-:".contains(&byte));
        let time =
            Seconds::parse_limit(&self.value).ok().filter(|time| is_clock && time.0 <= i32::MAX as u64);
        let cause = "must be a time under 68 years, such as 90, 12:00:00 or 7-0, or UNLIMITED";
        time.map(|time| time.round_up(Seconds::minutes(1))).ok_or_else(|| self.error(cause))
    }

    /// The first and last of each range of CPUs or cores, in order.
    pub fn ranges(&self) -> Result<Vec<(u64, u64)>> {
        let range = |item: &str| {
            let (first, last) = item.split_once('-').unwrap_or((item, item));
            Some((first.parse().ok()?, last.parse().ok()?)).filter(|(first, last)| first <= last)
        };
        let ranges: Option<Vec<_>> = self.items().map(range).collect();
        let mut ranges = ranges.ok_or_else(|| self.error("must be a list such as 0-1,7"))?;
        ranges.sort_unstable();
        Ok(ranges)
    }

    pub fn hostlist(&self) -> Result<Hostlist> {
        self.names_in(&self.value)
    }

    /// The hostlist's own error would quote it.
    pub fn names_in(&self, text: &str) -> Result<Hostlist> {
        text.parse::<Hostlist>().map_err(|error| {
            if error.0.ends_with(" nodes") || error.0.ends_with(" names") {
                self.error(format_args!(
                    "has too many names: one list may have {MAX_NODES}, and all together {MAX_HOSTLIST_NAMES}"
                ))
            } else {
                self.error("is no list of names such as a[01-16],b3")
            }
        })
    }
}

/// Of a key that comes twice, the last counts.
#[derive(Debug, Clone, Default)]
pub struct Settings(pub BTreeMap<&'static str, Setting>);

impl Settings {
    /// What is never taken is reported as left out. An empty value is none.
    pub fn take(&mut self, key: &str) -> Option<Setting> {
        debug_assert!(keys::kind(key).is_some(), "{key} is not in the table of taken keys");
        self.0.remove(key).filter(|setting| !setting.value.is_empty())
    }

    /// Of two names for one setting, the first counts wherever it stands, even on a `DEFAULT` line.
    pub fn take_either(&mut self, key: &str, weaker: &str) -> Option<Setting> {
        let is_overridden = self.0.contains_key(key);
        self.take(key).or(self.take(weaker).filter(|_| !is_overridden))
    }

    pub fn take_flag(&mut self, key: &str) -> Result<bool> {
        self.take(key).map_or(Ok(false), |setting| setting.yes_or_no())
    }

    pub fn take_number(&mut self, key: &str, most: u64) -> Result<Option<u64>> {
        self.take(key).map(|setting| setting.number(most)).transpose()
    }
}
