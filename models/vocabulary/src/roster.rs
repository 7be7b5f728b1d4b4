//! Records that are numbered in order, and of which the older may be dropped.

use std::ops::{Index, IndexMut};

use serde::{Deserialize, Serialize};

/// A record that was removed costs one word, and its number is never given out again.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Roster<T> {
    records: Vec<Option<Box<T>>>,
    /// Every record before this one is gone.
    oldest: usize,
}

impl<T> Default for Roster<T> {
    fn default() -> Self {
        Roster { records: Vec::new(), oldest: 0 }
    }
}

impl<T> Roster<T> {
    pub fn next_id(&self) -> usize {
        self.records.len()
    }

    pub fn push(&mut self, record: T) {
        self.records.push(Some(Box::new(record)));
    }

    pub fn get(&self, id: usize) -> Option<&T> {
        self.records.get(id)?.as_deref()
    }

    pub fn remove(&mut self, id: usize) {
        self.records[id] = None;
        self.oldest += self.records[self.oldest..].iter().take_while(|record| record.is_none()).count();
    }

    pub fn ids(&self) -> impl DoubleEndedIterator<Item = usize> + '_ {
        (self.oldest..self.records.len()).filter(|id| self.records[*id].is_some())
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> + Clone {
        self.since(self.oldest)
    }

    /// The records from this number on.
    pub fn since(&self, id: usize) -> impl Iterator<Item = &T> + Clone {
        self.records[id..].iter().filter_map(Option::as_deref)
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.records[self.oldest..].iter_mut().filter_map(Option::as_deref_mut)
    }
}

impl<T> Index<usize> for Roster<T> {
    type Output = T;

    fn index(&self, id: usize) -> &T {
        self.records[id].as_deref().expect("nothing refers to a record that was removed")
    }
}

impl<T> IndexMut<usize> for Roster<T> {
    fn index_mut(&mut self, id: usize) -> &mut T {
        self.records[id].as_deref_mut().expect("nothing refers to a record that was removed")
    }
}
