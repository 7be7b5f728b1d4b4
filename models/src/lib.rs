//! The vocabulary, invariants and generator of schedcheck.
//!
//! This crate does no I/O and does not know how any scheduler decides.

mod generator;
mod invariants;
mod vocabulary;
mod world;

pub use generator::{Choices, Focus, Generator, SiteModel};
pub use invariants::{Count, INVARIANTS, Invariant, Judge, Tally};
pub use vocabulary::*;
pub use world::{Job, JobId, MachineFlaw, Moment, World};
