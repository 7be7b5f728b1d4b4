//! The judge's tables: its invariants, the symptoms that they report, and the excuses that they take.

mod excuse;
mod invariant;
mod rule;
mod symptom;
mod tally;

pub(crate) use excuse::accounting::AccountingExcuse;
pub(crate) use excuse::block::BlockExcuse;
pub(crate) use excuse::buffer::BufferExcuse;
pub use excuse::gap::Gap;
pub(crate) use excuse::health::HealthExcuse;
pub(crate) use excuse::job::JobExcuse;
pub(crate) use excuse::limit::LimitExcuse;
pub(crate) use excuse::node::NodeExcuse;
pub(crate) use excuse::option::OptionExcuse;
pub(crate) use excuse::plan::PlanExcuse;
pub(crate) use excuse::reservation::ReservationExcuse;
pub(crate) use excuse::resource::ResourceExcuse;
pub(crate) use excuse::state::StateExcuse;
pub(crate) use excuse::twin::TwinExcuse;
pub use excuse::{Excuse, check_quirks};
pub(crate) use invariant::Id;
pub use invariant::{INVARIANTS, Invariant};
pub use rule::Rule;
pub(crate) use symptom::parts::{BlockUse, BufferKind, Flaw, Loss, SpaceOf, Thing, Untimely, Way, Wish};
pub use symptom::parts::{Counter, Expectation, Field};
pub use symptom::{Symptom, severity};
pub(crate) use tally::Granted;
pub use tally::{Count, Tally};
