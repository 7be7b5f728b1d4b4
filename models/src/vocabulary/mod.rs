//! The words that scenarios, targets and invariants share.

mod accounting;
mod action;
mod capabilities;
mod cluster;
mod finding;
mod hostlist;
mod name;
mod observation;
mod policy;
mod request;
mod reservation;
mod resources;
mod scenario;
pub(crate) mod spelling;
mod target;
mod units;

pub use accounting::*;
pub use action::*;
pub use capabilities::*;
pub use cluster::*;
pub use finding::*;
pub use hostlist::*;
pub use name::*;
pub use observation::*;
pub use policy::*;
pub use request::*;
pub use reservation::*;
pub use resources::*;
pub use scenario::*;
pub use spelling::ParseError;
pub use target::*;
pub use units::*;
