//! The plan's holds over time, with a bit for each node, so that a search passes over a long plan quickly.

use schedcheck_models::Seconds;
use smallvec::{SmallVec, smallvec};

use crate::select::NodeId;
use crate::span::Span;

/// On more nodes, the bits of a small job cost more than they save.
const MOST_NODES: usize = 8192;

/// Of 64 neighbours: those that have a hold, and those of which one hold has every CPU.
#[derive(Debug, Clone, Copy, Default)]
struct Word {
    held: u64,
    full: u64,
}

/// The nodes that are kept at any time in a span.
pub struct Kept(SmallVec<[Word; 2]>);

impl Kept {
    pub fn has(&self, node: NodeId) -> bool {
        self.0[node / 64].held >> (node % 64) & 1 == 1
    }

    pub fn has_all_of(&self, node: NodeId) -> bool {
        self.0[node / 64].full >> (node % 64) & 1 == 1
    }

    fn add(&mut self, words: &[Word]) {
        join(&mut self.0, words);
    }
}

fn join(words: &mut [Word], others: &[Word]) {
    for (word, other) in words.iter_mut().zip(others) {
        (word.held, word.full) = (word.held | other.held, word.full | other.full);
    }
}

#[derive(Debug)]
pub struct Chart {
    /// Words in a row.
    width: usize,
    /// When each row begins. It lasts until the next, and the first begins at zero.
    times: Vec<Seconds>,
    rows: Vec<Word>,
}

impl Chart {
    pub fn new(nodes: usize) -> Option<Chart> {
        let width = nodes.div_ceil(64);
        (nodes <= MOST_NODES).then(|| Chart {
            width,
            times: vec![Seconds::ZERO],
            rows: vec![Word::default(); width],
        })
    }

    pub fn clear(&mut self) {
        self.times.truncate(1);
        self.rows.truncate(self.width);
        self.rows.fill(Word::default());
    }

    /// A bit for each of these nodes.
    pub fn mask(&self, nodes: impl Iterator<Item = NodeId>) -> Vec<u64> {
        let mut mask = vec![0; self.width];
        nodes.for_each(|node| mask[node / 64] |= 1 << (node % 64));
        mask
    }

    pub fn hold(&mut self, nodes: &[NodeId], span: Span, is_full: bool) {
        let mut kept = self.nothing();
        let words = &mut kept.0[..];
        nodes.iter().for_each(|node| words[node / 64].held |= 1 << (node % 64));
        words.iter_mut().filter(|_| is_full).for_each(|word| word.full = word.held);
        let (first, end) = (self.split_at(span.from), self.split_at(span.until));
        let rows = &mut self.rows[first * self.width..end * self.width];
        rows.chunks_exact_mut(self.width).for_each(|row| join(row, words));
    }

    pub fn kept_in(&self, span: Span) -> Kept {
        let mut kept = self.nothing();
        let rows = (self.row_at(span.from)..self.times.len()).take_while(|&row| self.times[row] < span.until);
        rows.for_each(|row| kept.add(self.row(row)));
        kept
    }

    /// The first time, from this one on, at which full holds leave `count` nodes of the mask free for so long.
    pub fn first_chance(&self, mut time: Seconds, length: Seconds, count: usize, mask: &[u64]) -> Seconds {
        let mut first = self.row_at(time);
        let mut end = first + 1;
        loop {
            end += self.times[end..].iter().take_while(|&&begins| begins < time + length).count();
            // A later start reaches at least as far, so the last row that spoils this one spoils all up to it.
            let mut kept = self.nothing();
            let spoils = |&row: &usize| {
                kept.add(self.row(row));
                let free = kept.0.iter().zip(mask).map(|(word, mask)| (mask & !word.full).count_ones());
                (free.sum::<u32>() as usize) < count
            };
            let Some(row) = (first..end).rev().find(spoils) else { return time };
            let Some(&next) = self.times.get(row + 1) else { return Seconds::UNLIMITED };
            (time, first, end) = (next, row + 1, end.max(row + 2));
        }
    }

    fn nothing(&self) -> Kept {
        Kept(smallvec![Word::default(); self.width])
    }

    fn row(&self, row: usize) -> &[Word] {
        &self.rows[row * self.width..][..self.width]
    }

    fn row_at(&self, time: Seconds) -> usize {
        self.times.partition_point(|&begins| begins <= time) - 1
    }

    /// Returns the row that begins at this time.
    fn split_at(&mut self, time: Seconds) -> usize {
        let row = self.row_at(time);
        if self.times[row] == time {
            return row;
        }
        self.times.insert(row + 1, time);
        let (from, length) = (row * self.width, self.rows.len());
        self.rows.resize(length + self.width, Word::default());
        self.rows.copy_within(from..length, from + self.width);
        row + 1
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_chance_is_the_first_second_with_enough_nodes() {
        let mut chart = Chart::new(100).unwrap();
        let (mask, mut holds) = (chart.mask(10..100), Vec::new());
        for turn in 0..60 {
            let nodes = turn * 37 % 70..turn * 37 % 70 + turn * 11 % 30 + 1;
            let span = Span::new(Seconds(turn as u64 * 53 % 90), Seconds(turn as u64 * 7 % 12 + 1));
            let is_full = turn % 5 > 0;
            chart.hold(&Vec::from_iter(nodes.clone()), span, is_full);
            holds.extend(is_full.then_some((nodes, span)));
            for (from, length, count) in [(0, 1, 90), (3, 10, 60), (40, 25, 30), (7, 4, 75)] {
                let is_free = |node: &usize, own| {
                    !holds.iter().any(|(nodes, span)| nodes.contains(node) && span.overlaps(own))
                };
                let fits = |&time: &Seconds| {
                    (10..100).filter(|node| is_free(node, Span::new(time, Seconds(length)))).count() >= count
                };
                let first = (from..).map(Seconds).find(fits);
                assert_eq!(Some(chart.first_chance(Seconds(from), Seconds(length), count, &mask)), first);
            }
        }
        assert_eq!(chart.first_chance(Seconds::ZERO, Seconds(1), 91, &mask), Seconds::UNLIMITED);
    }
}
