//! Lists of node names in Slurm's notation: `n[0-3,07],login1`, and boxes of midplanes: `bgp[000x011]`.

use std::cell::Cell;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::str::FromStr;
use std::sync::Arc;

use serde::de::{self, Deserialize, Deserializer, SeqAccess, Visitor};
use serde::{Serialize, Serializer};

use super::block::Corners;
use super::name::{MAX_NAME_BYTES, Name};
use super::spelling::{ParseError, text_schema, visit_numbers_as_text};

/// The most names that one hostlist, or one cluster, may hold.
pub const MAX_NODES: usize = 500_000;
/// Names stay in memory, so [`Hostlist::within_total`] counts one for each of this many bytes.
const BYTES_OF_COUNTED_NAME: usize = 32;

/// Node names in the order written, with their zero padding. Cloning costs nothing.
#[derive(Clone, Eq, Default)]
pub struct Hostlist(Option<Arc<[Name]>>);

thread_local! {
    /// How many names this thread's hostlists have spelled, and how many they may.
    static ALLOWANCE: Cell<Option<(u64, u64)>> = const { Cell::new(None) };
}

impl Hostlist {
    /// Refuses the hostlists that `read` parses once they spell over `most` names together, because a
    /// short text can hold many lists that are each within [`MAX_NODES`].
    pub fn within_total<T>(most: u64, read: impl FnOnce() -> T) -> T {
        let outer = ALLOWANCE.replace(Some((0, most)));
        let value = read();
        ALLOWANCE.set(outer);
        value
    }
}

impl Deref for Hostlist {
    type Target = [Name];

    #[inline]
    fn deref(&self) -> &[Name] {
        self.0.as_deref().unwrap_or_default()
    }
}

impl PartialEq for Hostlist {
    #[inline]
    fn eq(&self, other: &Hostlist) -> bool {
        std::ptr::eq::<[Name]>(&**self, &**other) || **self == **other
    }
}

impl Hash for Hostlist {
    fn hash<H: Hasher>(&self, state: &mut H) {
        <[Name]>::hash(self, state);
    }
}

impl FromIterator<Name> for Hostlist {
    fn from_iter<I: IntoIterator<Item = Name>>(names: I) -> Self {
        let names = names.into_iter();
        Hostlist((names.size_hint().1 != Some(0)).then(|| names.collect()))
    }
}

/// Numbers from `first` to `last`, padded with zeros to `width` digits.
struct Range {
    first: u64,
    last: u64,
    width: usize,
}

/// One name pattern: each text is followed by a bracket's ranges, and the last by none.
type Pattern<'a> = Vec<(&'a str, Vec<Item>)>;

/// What stands between two commas of a bracket.
enum Item {
    Numbers(Range),
    Box(Corners),
}

impl Item {
    fn read(text: &str) -> Result<Item, String> {
        let is_coordinates = text.contains(|c: char| c == 'x' || c.is_ascii_uppercase())
            && text.contains(|c: char| c.is_ascii_digit());
        if is_coordinates {
            Corners::read(text.trim()).map(Item::Box)
        } else {
            range(text).map(Item::Numbers)
        }
    }

    /// How many texts it spells, and the length of the longest.
    fn measure(&self) -> (u64, usize) {
        match self {
            Item::Numbers(r) => ((r.last - r.first).saturating_add(1), r.width.max(r.last.to_string().len())),
            Item::Box(corners) => (corners.volume(), corners.sides().len()),
        }
    }
}

fn range(text: &str) -> Result<Range, String> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    let number = |digits: &str| match digits.trim().parse::<u64>() {
        Ok(number) if !digits.contains('+') => Ok(number),
        _ => Err(format!("`{text}` is no range of numbers")),
    };
    let range = Range { first: number(first)?, last: number(last)?, width: first.trim().len() };
    if range.first > range.last { Err(format!("the range `{text}` runs backwards")) } else { Ok(range) }
}

fn patterns(mut text: &str) -> Result<Vec<Pattern<'_>>, String> {
    let is_name_char = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_' | '.');
    let mut patterns = Vec::new();
    let mut pattern = Pattern::new();
    loop {
        let (literal, rest) = text.split_at(text.find(|c| !is_name_char(c)).unwrap_or(text.len()));
        if let Some(inside) = rest.strip_prefix('[') {
            let (ranges, after) = inside.split_once(']').ok_or("a `[` is never closed")?;
            pattern.push((literal, ranges.split(',').map(Item::read).collect::<Result<_, _>>()?));
            text = after;
            continue;
        }
        if !literal.is_empty() || !pattern.is_empty() {
            pattern.push((literal, Vec::new()));
            patterns.push(std::mem::take(&mut pattern));
        }
        match rest.chars().next() {
            None => return Ok(patterns),
            Some(separator) if separator == ',' || separator.is_ascii_whitespace() => text = &rest[1..],
            Some(other) => return Err(format!("a node name cannot hold `{}`", other.escape_debug())),
        }
    }
}

/// How many names a pattern spells, and the length of the longest, without spelling them.
fn measure(pattern: &Pattern) -> (u64, usize) {
    pattern.iter().fold((1u64, 0), |(count, length), (literal, ranges)| {
        let choices = ranges.iter().fold(0u64, |sum, item| sum.saturating_add(item.measure().0));
        let digits = ranges.iter().map(|item| item.measure().1).max().unwrap_or(0);
        (count.saturating_mul(choices.max(1)), length + literal.len() + digits)
    })
}

fn expand(pattern: &[(&str, Vec<Item>)], stem: &str, names: &mut Vec<Name>) {
    let (literal, ranges) = &pattern[0];
    if ranges.is_empty() {
        return names.push(Name::new(&format!("{stem}{literal}")));
    }
    let mut follow = |stem: String| expand(&pattern[1..], &stem, names);
    for item in ranges {
        match item {
            Item::Numbers(Range { first, last, width }) => {
                (*first..=*last).for_each(|number| follow(format!("{stem}{literal}{number:0width$}")));
            }
            Item::Box(corners) => {
                corners
                    .points()
                    .iter()
                    .for_each(|at| follow(format!("{stem}{literal}{}", Corners::spell(at))));
            }
        }
    }
}

impl FromStr for Hostlist {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let refuse = |cause: String| ParseError::new(text, "a hostlist", cause);
        let patterns = patterns(text).map_err(refuse)?;
        let (mut total, mut cost) = (0u64, 0u64);
        for (count, length) in patterns.iter().map(measure) {
            total = total.saturating_add(count);
            if total > MAX_NODES as u64 {
                return Err(refuse(format!("it names more than {MAX_NODES} nodes")));
            } else if length > MAX_NAME_BYTES {
                return Err(refuse(format!("a name is longer than {MAX_NAME_BYTES} bytes")));
            }
            cost += count * length.div_ceil(BYTES_OF_COUNTED_NAME) as u64;
        }
        if let Some((spent, most)) = ALLOWANCE.get() {
            if spent + cost > most {
                let counted = "with those before it, and a long name counted as several";
                return Err(refuse(format!("{counted}, it spells more than {most} names")));
            }
            ALLOWANCE.set(Some((spent + cost, most)));
        }
        let mut names = Vec::with_capacity(total as usize);
        patterns.iter().for_each(|pattern| expand(pattern, "", &mut names));
        Ok(names.into_iter().collect())
    }
}

/// Splits `n007` into `n` and the range of that one number.
fn numbered(name: &Name) -> (&'static str, Option<Range>) {
    let text = name.as_str();
    let stem = text.trim_end_matches(|c: char| c.is_ascii_digit());
    match text[stem.len()..].parse() {
        Ok(number) => (stem, Some(Range { first: number, last: number, width: text.len() - stem.len() })),
        Err(_) => (text, None),
    }
}

impl Range {
    fn is_followed_by(&self, next: &Range) -> bool {
        let digits = next.first.checked_ilog10().unwrap_or(0) as usize + 1;
        self.last.checked_add(1) == Some(next.first) && next.width == self.width.max(digits)
    }
}

impl fmt::Display for Range {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Range { first, last, width } = self;
        if first == last { write!(f, "{first:0width$}") } else { write!(f, "{first:0width$}-{last:0width$}") }
    }
}

impl fmt::Display for Hostlist {
    /// Keeps the order, so that reading the text gives the same list.
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut groups: Vec<(&str, Vec<Range>)> = Vec::new();
        for (stem, number) in self.iter().map(numbered) {
            match (groups.last_mut(), number) {
                (Some((last_stem, ranges)), Some(number)) if *last_stem == stem && !ranges.is_empty() => {
                    match ranges.last_mut().filter(|last| last.is_followed_by(&number)) {
                        Some(last) => last.last = number.first,
                        None => ranges.push(number),
                    }
                }
                (_, number) => groups.push((stem, number.into_iter().collect())),
            }
        }
        let spell = |(stem, ranges): &(&str, Vec<Range>)| match ranges.as_slice() {
            [] => stem.to_string(),
            [only] if only.first == only.last => format!("{stem}{only}"),
            _ => format!("{stem}[{}]", ranges.iter().map(Range::to_string).collect::<Vec<_>>().join(",")),
        };
        f.pad(&groups.iter().map(spell).collect::<Vec<_>>().join(","))
    }
}

impl fmt::Debug for Hostlist {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "\"{self}\"")
    }
}

text_schema!(Hostlist, "node names with commas between, and ranges in brackets: n[0-3,07],login1");

impl Serialize for Hostlist {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Hostlist {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct TextOrList;

        impl<'de> Visitor<'de> for TextOrList {
            type Value = Hostlist;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a hostlist such as \"n[0-3]\"")
            }

            fn visit_str<E: de::Error>(self, text: &str) -> Result<Hostlist, E> {
                text.parse().map_err(E::custom)
            }

            fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Hostlist, A::Error> {
                let parts = Vec::<String>::deserialize(de::value::SeqAccessDeserializer::new(items))?;
                self.visit_str(&parts.join(","))
            }

            visit_numbers_as_text!();
        }

        deserializer.deserialize_any(TextOrList)
    }
}
