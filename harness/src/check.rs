//! Checks of your own, in Rust or in Lua. Each is an invariant named `custom.NAME`.
//!
//! ```
//! use schedcheck::check::{Checks, Rule, Sight, Tests};
//! use schedcheck::drive::{Campaign, Setup, fuzz};
//! use schedcheck_models::{Measure, Subject};
//! use schedcheck_reference::Reference;
//!
//! fn narrow(cluster: &Sight, tests: &mut Tests) {
//!     for job in cluster.jobs().filter(|job| job.view.state.is_active()) {
//!         let nodes = cluster.amount(job, Measure::Nodes);
//!         tests.expect(nodes <= 2, Some(Subject::Job(job.name())), || format!("it runs on {nodes}"));
//!     }
//! }
//!
//! let checks = Checks::default().with(Rule::new("narrow", "No job runs on over two nodes."), || narrow);
//! let setup = Setup { checks, fail_fast: true, ..Setup::new(&|| Box::new(Reference::new(None))) };
//! let report = fuzz(&setup, &Campaign { seed: 1, cases: Some(50), ..Campaign::default() });
//! assert_eq!(report.findings[0].violation.invariant, "custom.narrow");
//! ```

mod budget;
mod fields;
mod host;
mod machine;
mod script;

pub use schedcheck_judge::{Check, Checks, Rule, Sight, Tests};
pub use script::load;
