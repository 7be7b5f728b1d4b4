//! The drivers: they play written or generated scenarios on several clusters at once, and report.

mod campaign;
pub mod certify;
mod demands;
pub mod diff;
mod examine;
mod fuzzing;
mod groups;
mod merge;
mod promises;
mod replay;
mod setup;
mod suite;
mod totals;
mod upkeep;

pub use campaign::{Campaign, Shard};
pub use demands::demands;
pub use fuzzing::fuzz;
pub use merge::Shards;
pub use replay::{Replay, replay};
pub use setup::{Event, Setup};
pub use suite::{run, shrink_further};
