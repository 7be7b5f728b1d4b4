//! The drivers: they play written or generated scenarios on several clusters at once, and report.

mod bisect;
mod campaign;
pub mod certify;
pub mod decide;
mod demands;
pub mod diff;
mod examine;
mod fuzzing;
mod gate;
mod groups;
mod merge;
mod night;
mod postmortem;
mod promises;
mod replay;
mod revisit;
mod setup;
mod shrinking;
mod sighting;
mod suite;
mod timed;
mod totals;
mod upkeep;

pub use bisect::{Presence, presence};
pub use campaign::{Campaign, Shard};
pub use demands::demands;
pub use fuzzing::{fuzz, fuzz_night};
pub use gate::NewTarget;
pub use merge::Shards;
pub use night::Night;
pub use postmortem::postmortem;
pub use replay::{Machine, Replay, WhatIf, replay, what_if};
pub use setup::{Event, Setup};
pub use suite::{run, shrink_further};
