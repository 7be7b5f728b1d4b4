//! The vocabulary, invariants and generator of schedcheck.
//!
//! This crate does no I/O and does not know how any scheduler decides.

mod vocabulary;

pub use vocabulary::*;
