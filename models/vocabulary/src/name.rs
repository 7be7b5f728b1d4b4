//! Interned names of jobs, nodes, users and everything else.

use std::cmp::Ordering;
use std::collections::{HashMap, HashSet};
use std::fmt;
use std::hash::{BuildHasher, Hash, Hasher};
use std::num::NonZeroU64;
use std::str::FromStr;
use std::sync::{LazyLock, Mutex, PoisonError};

use foldhash::fast::FixedState;
use hashbrown::HashTable;

use super::spelling::{ParseError, spelled};

/// The longest name that a file or a target may use, in bytes.
pub const MAX_NAME_BYTES: usize = 255;

/// The text of every name, by its number.
static TEXTS: boxcar::Vec<Box<str>> = boxcar::Vec::new();
/// Every name, in several tables so that threads seldom wait for each other.
static NAMES: [Mutex<HashTable<Name>>; 64] = [const { Mutex::new(HashTable::new()) }; 64];

/// A name that is copied, compared for equality and hashed in constant time. It sorts as text.
///
/// The low half is its number plus one. The high half is a hash of its text, so that the order in which threads
/// make names has no effect on a map.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Name(NonZeroU64);

impl Hash for Name {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u32(self.text_hash());
    }
}

impl Ord for Name {
    #[inline]
    fn cmp(&self, other: &Name) -> Ordering {
        if self == other { Ordering::Equal } else { self.as_str().cmp(other.as_str()) }
    }
}

impl PartialOrd for Name {
    #[inline]
    fn partial_cmp(&self, other: &Name) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// Iteration order is arbitrary, so nothing that must repeat may depend on it.
pub type NameMap<V> = HashMap<Name, V, FixedState>;
pub type NameSet = HashSet<Name, FixedState>;

impl Name {
    pub fn new(text: &str) -> Self {
        let hasher = FixedState::default();
        let text_hash = (hasher.hash_one(text) >> 32) as u32;
        let mut names =
            NAMES[text_hash as usize % NAMES.len()].lock().unwrap_or_else(PoisonError::into_inner);
        let is_it = |name: &Name| name.text_hash() == text_hash && name.as_str() == text;
        let entry = names.entry(hasher.hash_one(text_hash), is_it, |name| hasher.hash_one(name));
        let make = || {
            Name(NonZeroU64::MIN.saturating_add(u64::from(text_hash) << 32 | TEXTS.push(text.into()) as u64))
        };
        *entry.or_insert_with(make).get()
    }

    /// Names are numbered as they are made, so those of one hostlist are mostly neighbours.
    #[inline]
    pub(super) fn number(self) -> usize {
        (self.0.get() - 1) as u32 as usize
    }

    #[inline]
    fn text_hash(self) -> u32 {
        (self.0.get() >> 32) as u32
    }

    /// `nosuch`: the one name that a scenario may use without defining it, to see it refused.
    pub fn undefined() -> Self {
        static NAME: LazyLock<Name> = LazyLock::new(|| Name::new("nosuch"));
        *NAME
    }

    pub fn as_str(&self) -> &'static str {
        &TEXTS[self.number()]
    }
}

impl Default for Name {
    /// Interning takes a lock that threads would wait for.
    fn default() -> Self {
        static EMPTY: LazyLock<Name> = LazyLock::new(|| Name::new(""));
        *EMPTY
    }
}

impl From<&str> for Name {
    fn from(text: &str) -> Self {
        Name::new(text)
    }
}

impl FromStr for Name {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        match text.len() {
            0 => Err(ParseError::new(text, "a name", "it is empty")),
            1..=MAX_NAME_BYTES => Ok(Name::new(text)),
            _ => Err(ParseError::new(text, "a name", format!("it is longer than {MAX_NAME_BYTES} bytes"))),
        }
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl fmt::Debug for Name {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.as_str().fmt(f)
    }
}

spelled!(Name, "a name", deserialize_str);
