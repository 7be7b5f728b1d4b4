//! The judge's tables: its invariants, the symptoms that they report, and the excuses that they take.

mod excuse;
mod invariant;
mod symptom;
mod tally;

pub(crate) use excuse::accounting::AccountingExcuse;
pub(crate) use excuse::block::BlockExcuse;
pub(crate) use excuse::buffer::BufferExcuse;
pub(crate) use excuse::health::HealthExcuse;
#[allow(unused_imports)]
pub(crate) use excuse::job::JobExcuse;
pub(crate) use excuse::limit::LimitExcuse;
#[allow(unused_imports)]
pub(crate) use excuse::node::NodeExcuse;
#[allow(unused_imports)]
pub(crate) use excuse::plan::PlanExcuse;
pub(crate) use excuse::reservation::ReservationExcuse;
#[allow(unused_imports)]
pub(crate) use excuse::resource::ResourceExcuse;
#[allow(unused_imports)]
pub(crate) use excuse::state::StateExcuse;
pub use excuse::{Excuse, check_quirks};
pub(crate) use invariant::Id;
pub use invariant::{INVARIANTS, Invariant};
pub(crate) use symptom::parts::{BlockUse, BufferKind, Loss, SpaceOf, Thing, Untimely, Way, Wish};
pub use symptom::parts::{Counter, Expectation, Field};
pub use symptom::{Symptom, severity};
pub(crate) use tally::Granted;
pub use tally::{Count, Tally};
