//! Counts by name, of which most jobs and nodes have none.

use std::cmp::Ordering;
use std::collections::{BTreeMap, btree_map};
use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use super::{Counted, Name};

type Map = BTreeMap<Name, u64>;

static NONE: Map = Map::new();

/// Licenses, or GRES spelled `gpu` or, with a type, `gpu:a100`. No count is zero.
///
/// It is used as a map. Unlike one, it costs next to nothing to copy, compare and drop when it is empty,
/// which a step does several times for each node.
#[derive(Clone, Default)]
pub struct Counts(Option<Arc<Map>>);

impl Counts {
    pub const fn new() -> Counts {
        Counts(None)
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.as_ref().is_none_or(|map| map.is_empty())
    }

    /// Kept out of line, so that comparing empty ones is small enough to inline everywhere.
    #[inline(never)]
    fn compare(&self, other: &Counts) -> Ordering {
        self.filled().cmp(&other.filled())
    }

    fn filled(&self) -> Option<&Arc<Map>> {
        self.0.as_ref().filter(|map| !map.is_empty())
    }
}

impl Deref for Counts {
    type Target = Map;

    #[inline]
    fn deref(&self) -> &Map {
        self.0.as_deref().unwrap_or(&NONE)
    }
}

impl DerefMut for Counts {
    fn deref_mut(&mut self) -> &mut Map {
        Arc::make_mut(self.0.get_or_insert_default())
    }
}

impl PartialEq for Counts {
    #[inline]
    fn eq(&self, other: &Counts) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Counts {}

impl Ord for Counts {
    #[inline]
    fn cmp(&self, other: &Counts) -> Ordering {
        if self.0.is_none() && other.0.is_none() { Ordering::Equal } else { self.compare(other) }
    }
}

impl PartialOrd for Counts {
    fn partial_cmp(&self, other: &Counts) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Hash for Counts {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Map::hash(self, state);
    }
}

impl fmt::Debug for Counts {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        Map::fmt(self, f)
    }
}

impl FromIterator<(Name, u64)> for Counts {
    fn from_iter<I: IntoIterator<Item = (Name, u64)>>(counts: I) -> Counts {
        Counts(Some(Map::from_iter(counts)).filter(|map| !map.is_empty()).map(Arc::new))
    }
}

impl<const N: usize> From<[(Name, u64); N]> for Counts {
    fn from(counts: [(Name, u64); N]) -> Counts {
        counts.into_iter().collect()
    }
}

impl IntoIterator for Counts {
    type Item = (Name, u64);
    type IntoIter = btree_map::IntoIter<Name, u64>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.map(Arc::unwrap_or_clone).unwrap_or_default().into_iter()
    }
}

impl<'a> IntoIterator for &'a Counts {
    type Item = (&'a Name, &'a u64);
    type IntoIter = btree_map::Iter<'a, Name, u64>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl Counted for Counts {
    type Twin = <Map as Counted>::Twin;

    fn to_twin(&self) -> Self::Twin {
        Map::to_twin(self)
    }

    fn from_twin(twin: Self::Twin) -> Counts {
        Map::from_twin(twin).into_iter().collect()
    }
}
