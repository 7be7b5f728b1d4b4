//! Renders the results of schedcheck runs. This crate knows no target and does no I/O.

mod campaign;
mod certificate;
mod diff;
mod history;
pub mod html;
pub mod junit;
pub mod markdown;
mod markup;
mod report;
mod run;
mod site;
pub mod terminal;
mod text;
mod wording;
mod workload;

pub use campaign::*;
pub use certificate::*;
pub use diff::*;
pub use history::*;
pub use markup::{Escape, Markup};
pub use report::*;
pub use run::Run;
pub use site::*;
pub use text::printable;
pub use workload::*;

/// Stands at the top of each document, so that a run can tell an earlier one from another program's file.
pub const SIGNATURE: &str = "<!-- Written by schedcheck. The next run replaces this file. -->";
