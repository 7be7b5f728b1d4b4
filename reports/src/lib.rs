//! Renders the results of schedcheck runs. This crate knows no target and does no I/O.

mod campaign;
mod diff;
mod history;
mod report;
mod site;
pub mod terminal;
mod text;

pub use campaign::*;
pub use diff::*;
pub use history::*;
pub use report::*;
pub use site::*;
pub use text::printable;
