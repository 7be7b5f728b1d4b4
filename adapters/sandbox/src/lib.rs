//! Unmodified daemons in namespaces of their own, on a clock that only their driver moves.
//!
//! This crate knows no scheduler.
#![cfg(target_os = "linux")]

pub mod census;
pub mod clock;
pub mod cores;
pub mod log;
mod loopback;
pub mod namespaces;
pub mod patience;
pub mod processes;
pub mod root;
pub mod seal;
pub mod stacks;
pub mod visit;
