//! Interned names of jobs, nodes, users and everything else.

use std::cmp::Ordering;
use std::collections::{HashMap, HashSet};
use std::fmt;
use std::hash::BuildHasherDefault;
use std::str::FromStr;
use std::sync::LazyLock;

use ustr::{IdentityHasher, Ustr};

use super::spelling::{ParseError, spelled};

/// The longest name that a file or a target may use, in bytes.
pub const MAX_NAME_BYTES: usize = 255;

/// A name that is copied, compared for equality and hashed in constant time. It sorts as text.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Name(Ustr);

impl Ord for Name {
    #[inline]
    fn cmp(&self, other: &Name) -> Ordering {
        if self == other { Ordering::Equal } else { self.0.cmp(&other.0) }
    }
}

impl PartialOrd for Name {
    #[inline]
    fn partial_cmp(&self, other: &Name) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// Iteration order is arbitrary, so nothing that must repeat may depend on it.
pub type NameMap<V> = HashMap<Name, V, BuildHasherDefault<IdentityHasher>>;
pub type NameSet = HashSet<Name, BuildHasherDefault<IdentityHasher>>;

impl Name {
    pub fn new(text: &str) -> Self {
        Name(Ustr::from(text))
    }

    /// `nosuch`: the one name that a scenario may use without defining it, to see it refused.
    pub fn undefined() -> Self {
        static NAME: LazyLock<Name> = LazyLock::new(|| Name::new("nosuch"));
        *NAME
    }

    pub fn as_str(&self) -> &'static str {
        self.0.as_str()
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
