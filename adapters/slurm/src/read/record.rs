//! One line of `Key=value` pairs, and the kinds of value in it.

use std::str::FromStr;

use schedcheck_models::{Bytes, Counts, Hostlist, Name, Seconds};

use super::Read;
use crate::spelling::EPOCH;

/// Words without `=` are left out. They continue free text, and no value that is read holds a space.
pub struct Record<'a> {
    pairs: Vec<(&'a str, &'a str)>,
}

impl<'a> Record<'a> {
    pub fn new(line: &'a str) -> Self {
        Record { pairs: line.split(' ').filter_map(|word| word.split_once('=')).collect() }
    }

    /// The first key.
    pub fn kind(&self) -> &'a str {
        self.pairs.first().map_or("", |(key, _)| key)
    }

    /// The parts that begin at each pair that `starts`, without what comes before the first.
    pub fn sections(&self, starts: impl Fn(&str, &str) -> bool) -> Vec<Record<'a>> {
        let parts = self.pairs.chunk_by(|_, (key, value)| !starts(key, value));
        parts
            .filter(|part| starts(part[0].0, part[0].1))
            .map(|part| Record { pairs: part.to_vec() })
            .collect()
    }

    /// Splits `name={Key=value ...` into the name and the pairs inside.
    pub fn unwrap_braces(mut self) -> Read<(&'a str, Record<'a>)> {
        let (name, first) = self.pairs[0];
        self.pairs[0] = first.trim_start_matches('{').split_once('=').ok_or("empty braces")?;
        Ok((name, self))
    }

    fn find(&self, key: &str) -> Option<&'a str> {
        self.pairs.iter().find(|(known, _)| *known == key).map(|(_, value)| *value)
    }

    pub fn text(&self, key: &str) -> Read<&'a str> {
        self.find(key).ok_or_else(|| format!("no {key}"))
    }

    /// `None` if the key is absent or Slurm shows no value.
    pub fn optional(&self, key: &str) -> Option<&'a str> {
        self.find(key).filter(|value| !matches!(*value, "" | "(null)" | "N/A" | "None" | "Unknown"))
    }

    pub fn list(&self, key: &str) -> impl Iterator<Item = &'a str> + use<'a> {
        self.optional(key).into_iter().flat_map(|list| list.split(','))
    }

    pub fn parse<T: FromStr>(&self, key: &str) -> Read<T> {
        parse(self.text(key)?)
    }

    pub fn hosts(&self, key: &str) -> Read<Hostlist> {
        self.optional(key).map_or(Ok(Hostlist::default()), parse)
    }

    pub fn mebibytes(&self, key: &str) -> Read<Bytes> {
        self.parse(key).map(Bytes::mebibytes)
    }

    pub fn instant(&self, key: &str) -> Read<Option<Seconds>> {
        let since_zero = |text| parse(text).map(|time: u64| Seconds(time.saturating_sub(EPOCH)));
        self.optional(key).map(since_zero).transpose()
    }

    /// One entry of a list such as `cpu=2,mem=1G`.
    pub fn tres(&self, key: &str, resource: &str) -> Option<&'a str> {
        self.list(key).find_map(|entry| entry.strip_prefix(resource)?.strip_prefix('='))
    }
}

pub fn parse<T: FromStr>(text: &str) -> Read<T> {
    text.parse().map_err(|_| format!("an unreadable `{text}`"))
}

/// A list such as `0-3,8`.
pub fn ranges(text: &str) -> Read<Vec<std::ops::RangeInclusive<u32>>> {
    let range = |part: &str| {
        let (first, last) = part.split_once('-').unwrap_or((part, part));
        Ok(parse(first)?..=parse(last)?)
    };
    text.split(',').filter(|part| !part.is_empty()).map(range).collect()
}

/// A count, where a suffix is a power of 1,024.
fn count(text: &str) -> Option<u64> {
    match "KMGTP".find(text.chars().last()?) {
        Some(power) => text[..text.len() - 1].parse::<u64>().ok()?.checked_mul(1 << (10 * (power + 1))),
        None => text.parse().ok(),
    }
}

/// Reads licenses, and GRES in all of Slurm's forms: `gpu`, `gres:gpu:2`, `gpu:a100:2(IDX:0,3)`, `bw(CNT:4)`.
pub fn counts(text: Option<&str>, name_of: impl Fn(&str) -> Name) -> Read<Counts> {
    let mut counts = Counts::new();
    let mut rest = text.unwrap_or_default().replace(":(null)", "").replace("(CNT:", ":CNT(");
    // After a restart, newer releases put semicolons between a job's licenses.
    rest = rest.replace(';', ",");
    while !rest.is_empty() {
        let end = rest.find([',', '(']).unwrap_or(rest.len());
        let (entry, after) = rest.split_at(end);
        let (note, after) = match after.strip_prefix('(') {
            Some(noted) => noted.split_once(')').ok_or("an unclosed `(`")?,
            None => ("", after),
        };
        let entry = ["gres:", "gres/"].iter().find_map(|prefix| entry.strip_prefix(prefix)).unwrap_or(entry);
        let (kind, number) = match entry.rsplit_once(':') {
            Some((kind, "CNT")) => (kind, count(note).ok_or_else(|| format!("an unreadable `{note}`"))?),
            Some((kind, last)) if last.starts_with(|c: char| c.is_ascii_digit()) => {
                (kind, count(last).ok_or_else(|| format!("an unreadable `{last}`"))?)
            }
            _ => (entry, 1),
        };
        if number > 0 {
            let sum = counts.entry(name_of(kind)).or_default();
            *sum = sum.saturating_add(number);
        }
        rest = after.trim_start_matches(',').into();
    }
    Ok(counts)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commas_and_semicolons_both_part_counts() {
        for text in ["cad:2,mesh:1", "cad:2;mesh:1", "cad:2;mesh"] {
            let read = counts(Some(text), Name::new).unwrap();
            assert_eq!(["cad", "mesh"].map(|name| read.get(&name.into()).copied()), [Some(2), Some(1)]);
        }
    }
}
