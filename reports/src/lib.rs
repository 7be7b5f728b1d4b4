//! Renders the results of schedcheck runs.

mod text;

pub use text::printable;
