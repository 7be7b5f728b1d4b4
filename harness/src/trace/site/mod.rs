//! Fits a trace to the nodes that are kept of a site, with each job's user, account, QOS and partition.

mod limits;
mod scenarios;
mod shapes;
mod workload;

pub use self::scenarios::{add_own_jobs, own_jobs};
pub use self::workload::{JobKind, SiteJobs};
