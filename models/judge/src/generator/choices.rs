//! The stream of choices from which a case is made.

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

pub struct Choices {
    /// The bytes that are left of those given, if any were. They are used before `random`.
    given: Option<std::vec::IntoIter<u8>>,
    random: TestRng,
}

impl Choices {
    /// The same seed and case always give the same choices.
    pub fn for_case(seed: u64, case: u64) -> Choices {
        let mut key = [0; 32];
        key[..8].copy_from_slice(&seed.to_le_bytes());
        key[8..16].copy_from_slice(&case.to_le_bytes());
        Choices { given: None, random: TestRng::from_seed(RngAlgorithm::ChaCha, &key) }
    }

    /// For a coverage-guided fuzzer. Each choice takes the next byte, or as many as its range needs, so a
    /// changed byte leaves the case before it alone. Any bytes make a case, which ends soon after they do.
    pub fn from_bytes(bytes: &[u8]) -> Choices {
        Choices { given: Some(Vec::from(bytes).into_iter()), ..Choices::for_case(0, 0) }
    }

    pub(super) fn is_spent(&self) -> bool {
        self.given.as_ref().is_some_and(|given| given.len() == 0)
    }

    /// From `least` to `most`, both included.
    pub(super) fn between(&mut self, least: u64, most: u64) -> u64 {
        let span = most.max(least) - least;
        let drawn = match &mut self.given {
            Some(given) if given.len() > 0 => {
                let needed = span.checked_ilog2().map_or(0, |bit| bit as usize / 8 + 1);
                given.take(needed).fold(0, |value, byte| value << 8 | u64::from(byte))
            }
            _ => self.random.next_u64(),
        };
        least + drawn % span.saturating_add(1)
    }

    pub(super) fn percent(&mut self, chance: u64) -> bool {
        self.between(0, 99) < chance
    }

    /// `make`'s value, with this chance.
    pub(super) fn maybe<T>(&mut self, chance: u64, make: impl FnOnce(&mut Choices) -> T) -> Option<T> {
        self.percent(chance).then(|| make(self))
    }

    pub(super) fn pick<T: Clone>(&mut self, items: &[T]) -> Option<T> {
        items.get(self.between(0, items.len().saturating_sub(1) as u64) as usize).cloned()
    }

    pub(super) fn one_of<T: Clone, const N: usize>(&mut self, items: [T; N]) -> T {
        items[self.between(0, N as u64 - 1) as usize].clone()
    }

    pub(super) fn weighted<T: Copy>(&mut self, items: &[(T, u64)]) -> Option<T> {
        let mut left = self.between(1, items.iter().map(|(_, weight)| weight).sum());
        items.iter().find_map(|&(item, weight)| {
            left = left.saturating_sub(weight);
            (left == 0).then_some(item)
        })
    }

    /// Between one and `most` of the items, in their order.
    pub(super) fn some_of<T: Copy>(&mut self, items: &[T], most: usize) -> Vec<T> {
        let mut wanted = self.between(1, most.min(items.len()) as u64);
        let mut left = items.len() as u64;
        let mut keep = |_: &&T| {
            let kept = self.between(1, left) <= wanted;
            (wanted, left) = (wanted - u64::from(kept), left - 1);
            kept
        };
        items.iter().filter(&mut keep).copied().collect()
    }

    /// At or next to one of these powers of two.
    pub(super) fn near_power<const N: usize>(&mut self, powers: [u32; N]) -> u64 {
        (1 << self.one_of(powers)) + self.between(0, 3) - 1
    }

    /// A part of `all`, leaning toward one, a half and an exact fit.
    pub(super) fn part_of(&mut self, all: u64) -> u64 {
        let any = self.between(1, all);
        self.one_of([1, all / 2, all, any]).max(1)
    }
}
