//! Generated cases as values, for proptest, quickcheck and libFuzzer.
//!
//! A [`Case`] has a number for each step, from which the step is made once the target has shown the one before it.
//! So any part of a case is a case, and those libraries shrink it by leaving steps out. quickcheck and arbitrary
//! need the features of their names.
//!
//! ```
//! use proptest::prelude::*;
//! use schedcheck::Focus;
//! use schedcheck::property::{Case, cluster};
//! use schedcheck_reference::Reference;
//!
//! proptest!(ProptestConfig::with_cases(5), |(case: Case)| case.check(|| Reference::new(None))?);
//!
//! let on_gpus = (Case::of_length(5..20), 1..9).prop_map(|(case, gpus)| Case {
//!     cluster: Some(cluster(&format!("nodes: [{{names: 'g[1-2]', cpus: 8, gres: {{gpu: {gpus}}}}}]"))),
//!     focus: Some(Focus::Resources),
//!     ..case
//! });
//! proptest!(ProptestConfig::with_cases(5), |(case in on_gpus)| case.check(|| Reference::new(None))?);
//! ```

mod libraries;

use std::fmt;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use schedcheck_models::{Cluster, Focus, Scenario, Target};
use schedcheck_reports::{Report, Verdict, terminal};

use crate::drive::{Campaign, Setup, fuzz};
use crate::scenario::flaws;
use crate::yaml::Document;

/// How many cases may be needed to find one that the target supports and in which a job starts.
const MOST_TRIES: u64 = 64;

/// The same value makes the same steps on the same target, within one version of schedcheck.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct Case {
    /// Chooses the features that the case uses, and its cluster unless that is given.
    pub seed: u64,
    /// Left out: any area that the target has.
    pub focus: Option<Focus>,
    pub cluster: Option<Cluster>,
    /// Each makes one step. A few more then bring the cluster to rest.
    pub steps: Vec<u64>,
}

/// A check that did not pass. It prints as the terminal report, with the shrunk scenario.
#[derive(thiserror::Error)]
#[error("\n{}", terminal::render(.0, false))]
pub struct Failure(pub Box<Report>);

/// quickcheck and `unwrap` print this form.
impl fmt::Debug for Failure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Reads what a scenario file has under `cluster`.
///
/// # Panics
///
/// If the text has a mistake.
#[track_caller]
pub fn cluster(yaml: &str) -> Cluster {
    Document { file: Path::new("cluster"), text: yaml }.parse().unwrap_or_else(|error| panic!("{error}"))
}

impl Case {
    /// Plays the case and checks every invariant.
    pub fn check<T: Target + 'static>(self, new_target: impl Fn() -> T + Sync) -> Result<(), Failure> {
        self.check_with(&Setup::new(&|| Box::new(new_target())))
    }

    /// With the setup's known findings, checks of your own and time for shrinking.
    ///
    /// A case that checks nothing passes only if some other case of its seed does check something, so a target that
    /// runs no job fails.
    ///
    /// # Panics
    ///
    /// If no scenario could have its cluster.
    pub fn check_with(self, setup: &Setup) -> Result<(), Failure> {
        let Case { seed, focus, cluster, steps } = self;
        if let Some(flaw) =
            cluster.iter().flat_map(|own| flaws(&Scenario::new(own.clone(), Vec::new()))).next()
        {
            panic!("the case's cluster is wrong: {}", flaw.cause);
        }
        let (cluster, first_steps) = (cluster.map(Arc::new), Some(steps.into()));
        let mut campaign =
            Campaign { seed, focus, cluster, first_steps, cases: Some(1), ..Campaign::default() };
        let mut report = fuzz(&Setup { jobs: 1, fail_fast: true, ..setup.clone() }, &campaign);
        let is_idle = report.verdict == Verdict::Inconclusive && report.findings.is_empty();
        // What the others find is not this case's, which a library would otherwise shrink to nothing.
        let others =
            Setup { jobs: 1, fail_fast: false, out: None, shrink_time: Duration::ZERO, ..setup.clone() };
        while is_idle && campaign.cases < Some(MOST_TRIES) {
            campaign.cases = campaign.cases.map(|cases| cases * 2);
            report = fuzz(&others, &campaign);
            if report.problems.is_empty() && report.checked_something() {
                return Ok(());
            }
        }
        if report.verdict == Verdict::Pass { Ok(()) } else { Err(Failure(Box::new(report))) }
    }
}
