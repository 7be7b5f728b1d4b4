//! Renders the results of schedcheck runs. This crate knows no target and does no I/O.

mod diff;
mod history;
mod report;
pub mod terminal;
mod text;

pub use diff::*;
pub use history::*;
pub use report::*;
pub use text::printable;
