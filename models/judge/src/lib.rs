//! The judge of schedcheck, its record of the world, and the generator.
//!
//! This crate does no I/O, and knows neither how a scheduler decides nor which one it judges.

mod catalog;
mod generator;
mod invariants;
pub mod twins;
mod world;

pub use catalog::{
    Count, Counter, Excuse, Expectation, Field, Gap, INVARIANTS, Invariant, Symptom, Tally, check_quirks,
    severity,
};
pub use generator::{Choices, Generator};
pub use invariants::{Check, Checks, Judge, Rule, Sight, Tests};
pub use world::{Job, JobId, MachineFlaw, Moment, World, check_geometry};
