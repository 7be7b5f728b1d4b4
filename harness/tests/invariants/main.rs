//! Who checks the checker: planted faults must be found, and each exemption must end where it says.

mod exemptions;
mod faults;
mod generated;
mod liar;
mod plan_exemptions;
mod reach;
mod reticent;
mod runner;
mod tables;
