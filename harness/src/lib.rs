//! A property-based conformance harness for HPC batch schedulers.
//!
//! [`drive::fuzz`] and [`drive::run`] check any [`Target`](schedcheck_models::Target) and return a report.
//!
//! ```
//! use schedcheck::drive::{Campaign, Setup, fuzz};
//! use schedcheck_reference::Reference;
//!
//! let campaign = Campaign { seed: 1, cases: Some(20), ..Campaign::default() };
//! let report = fuzz(&Setup::new(&|| Box::new(Reference::new(None))), &campaign);
//! assert!(report.findings.is_empty());
//! ```

pub mod check;
pub mod deadline;
#[cfg(target_os = "linux")]
pub mod debug;
pub mod drive;
pub mod gridengine;
pub mod interrupt;
mod known;
mod out;
mod play_again;
pub mod postmortem;
pub mod property;
pub mod protocol;
pub mod runner;
pub mod scenario;
pub mod shrink;
pub mod slurm;
pub mod trace;
mod yaml;

/// The known faults of Slurm, and the built-in known files that are views of them.
pub mod catalogue {
    pub use crate::known::{
        Area, Example, KnownFault, Releases, Symptom, View, areas, faults, faults_that_log,
    };
}

pub use known::{Accepted, Known, accept};
pub use out::{
    Earlier, OutDir, check_writable, earlier_findings, finding_folder, read_finding, refuse_overlap,
    save_reproducer, saved_scenarios, write_whole,
};
pub use schedcheck_models::Focus;
pub use schedcheck_models::{InputError, schema};
pub use schedcheck_slurm::site;
