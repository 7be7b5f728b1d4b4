//! Renders the results of schedcheck runs. This crate knows no target and does no I/O.

mod report;
pub mod terminal;
mod text;

pub use report::*;
pub use text::printable;
