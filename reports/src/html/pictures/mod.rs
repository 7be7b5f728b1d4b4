//! The picture that makes each family of findings plain. Each draws nothing for a finding that is not its own.

pub mod books;
pub mod cluster;
pub mod evidence;
pub mod grant;
pub mod midplanes;
mod pairs;
pub mod pool;
pub mod sheets;
pub mod slip;
pub mod usage;
