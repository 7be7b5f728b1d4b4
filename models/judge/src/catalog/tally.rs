//! How often each invariant applied, was excused and was violated.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::sync::Arc;

use super::excuse::Excuse;
use super::invariant::{INVARIANTS, Id, Invariant};
use super::rule::Rule;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub struct Count {
    /// The checks that were made. One that an excuse waived is not among them; one that it let pass is.
    pub applied: u64,
    /// The sum of its excuses' counts. An excuse counts each time that it waives a check which was due, or lets
    /// one pass that would have failed. It does not count merely because its cause is there.
    pub excused: u64,
    pub violated: u64,
}

impl Count {
    fn add(&mut self, other: Count) {
        self.applied += other.applied;
        self.excused += other.excused;
        self.violated += other.violated;
    }
}

/// Consequences count as neither applied nor violated.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Tally {
    counts: [Count; INVARIANTS.len()],
    /// By [`Excuse::slot`]. Empty until one is counted.
    excused: Vec<u64>,
    /// Of a user's own checks.
    pub custom: Vec<(Arc<Rule>, Count)>,
}

impl Default for Tally {
    fn default() -> Self {
        Tally { counts: [Count::default(); INVARIANTS.len()], excused: Vec::new(), custom: Vec::new() }
    }
}

impl Tally {
    pub fn merge(&mut self, other: &Tally) {
        self.counts.iter_mut().zip(other.counts).for_each(|(sum, count)| sum.add(count));
        for (rule, count) in &other.custom {
            match self.custom.iter_mut().find(|(own, _)| own.id == rule.id) {
                Some((_, sum)) => sum.add(*count),
                None => self.custom.push((rule.clone(), *count)),
            }
        }
        self.excused.resize(self.excused.len().max(other.excused.len()), 0);
        self.excused.iter_mut().zip(&other.excused).for_each(|(sum, count)| *sum += count);
    }

    pub fn iter(&self) -> impl Iterator<Item = (&'static Invariant, Count)> + use<> {
        INVARIANTS.iter().zip(self.counts)
    }

    /// Each excuse that was used, with its count for each invariant that it excused.
    pub fn excuses(&self) -> impl Iterator<Item = (&'static Invariant, Excuse, u64)> {
        let used = Excuse::slots().zip(&self.excused).filter(|(_, count)| **count > 0);
        used.map(|((id, excuse), &count)| (id.invariant(), excuse, count))
    }

    #[inline]
    pub(crate) fn of(&mut self, id: Id) -> &mut Count {
        &mut self.counts[id as usize]
    }

    pub(crate) fn with(&self, granted: &Granted) -> Tally {
        let mut tally = Tally {
            counts: self.counts,
            excused: granted.counts.iter().map(Cell::get).collect(),
            custom: Vec::new(),
        };
        for ((id, _), count) in Excuse::slots().zip(&granted.counts) {
            tally.of(id).excused += count.get();
        }
        tally
    }
}

/// The excuses that one target may have, and how often it has had each. Checks only read the world, so the
/// counts are cells.
pub(crate) struct Granted {
    quirks: Vec<Excuse>,
    counts: Vec<Cell<u64>>,
}

impl Granted {
    pub fn to(declared: &BTreeSet<String>) -> Granted {
        let quirks = declared.iter().filter_map(|name| Excuse::named(name)).collect();
        Granted { quirks, counts: vec![Cell::new(0); Excuse::slot_count()] }
    }

    #[inline]
    pub fn allows(&self, excuse: Excuse) -> bool {
        !excuse.is_quirk() || self.quirks.contains(&excuse)
    }

    #[inline]
    pub fn grant(&self, id: Id, excuse: Excuse) -> bool {
        let allowed = self.allows(excuse);
        let count = &self.counts[excuse.slot(id)];
        count.set(count.get() + u64::from(allowed));
        allowed
    }
}
