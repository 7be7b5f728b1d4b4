//! Counters that stop at zero and complain, as Slurm's do.

use std::collections::BTreeSet;
use std::fmt;
use std::ops::Sub;

use schedcheck_models::{Complaint, Name};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sign {
    Add,
    Remove,
}

pub trait Count: Copy + Ord + Default + Sub<Output = Self> {
    fn plus(self, other: Self) -> Self;
}

impl Count for u64 {
    fn plus(self, other: u64) -> u64 {
        self.saturating_add(other)
    }
}

impl Count for u128 {
    fn plus(self, other: u128) -> u128 {
        self.saturating_add(other)
    }
}

impl Sign {
    /// False if the counter would have gone below zero.
    #[must_use]
    pub fn apply<T: Count>(self, counter: &mut T, amount: T) -> bool {
        let enough = self == Sign::Add || *counter >= amount;
        *counter = match self {
            Sign::Add => counter.plus(amount),
            Sign::Remove if enough => *counter - amount,
            Sign::Remove => T::default(),
        };
        enough
    }

    pub fn file<T: Ord>(self, set: &mut BTreeSet<T>, item: T) {
        match self {
            Sign::Add => set.insert(item),
            Sign::Remove => set.remove(&item),
        };
    }
}

#[derive(Debug, Default)]
pub struct Complaints {
    /// The job whose resources are being counted.
    pub job: Option<Name>,
    pub list: Vec<Complaint>,
}

impl Complaints {
    #[cold]
    pub fn underflow(&mut self, what: &str, place: fmt::Arguments, node: Option<Name>) {
        let kind = format!("{what} count underflow");
        self.list.push(Complaint { text: format!("{kind} for {place}"), kind, job: self.job, node });
    }
}
