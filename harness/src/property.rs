//! Generated cases as the input of a proptest or quickcheck property.
//!
//! A case is made step by step from what the target shows, so those libraries supply only its seed, and
//! schedcheck does the shrinking. quickcheck needs the `quickcheck` feature.
//!
//! ```
//! use proptest::prelude::*;
//! use schedcheck::property::Case;
//! use schedcheck_reference::Reference;
//!
//! proptest!(ProptestConfig::with_cases(5), |(case: Case)| case.check(|| Reference::new(None))?);
//! ```

use std::fmt;

use proptest::arbitrary::{Arbitrary, any};
use proptest::strategy::{BoxedStrategy, Strategy};
use schedcheck_models::Target;
use schedcheck_reports::{Report, Verdict, terminal};

use crate::drive::{Campaign, Setup, fuzz};

/// How many cases may be needed to find one that the target supports and in which a job starts.
const MOST_TRIES: u64 = 64;

/// Case 0 of `schedcheck fuzz --seed SEED`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Case {
    pub seed: u64,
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

impl Case {
    /// Plays the case and checks every invariant. A case that checks nothing is followed by the seed's
    /// next ones, so a target that runs no job fails.
    pub fn check<T: Target + 'static>(self, new_target: impl Fn() -> T + Sync) -> Result<(), Failure> {
        let boxed = || Box::new(new_target()) as Box<dyn Target>;
        let setup = Setup { jobs: 1, fail_fast: true, ..Setup::new(&boxed) };
        let mut cases = 1;
        loop {
            let report =
                fuzz(&setup, &Campaign { seed: self.seed, cases: Some(cases), ..Campaign::default() });
            match report.verdict {
                Verdict::Pass => return Ok(()),
                Verdict::Inconclusive if report.findings.is_empty() && cases < MOST_TRIES => cases *= 2,
                _ => return Err(Failure(Box::new(report))),
            }
        }
    }
}

impl Arbitrary for Case {
    type Parameters = ();
    type Strategy = BoxedStrategy<Case>;

    fn arbitrary_with((): ()) -> BoxedStrategy<Case> {
        any::<u64>().no_shrink().prop_map(|seed| Case { seed }).boxed()
    }
}

#[cfg(feature = "quickcheck")]
impl quickcheck::Arbitrary for Case {
    fn arbitrary(source: &mut quickcheck::Gen) -> Case {
        // Its integers lean toward a few edge values, which would repeat cases.
        let bytes: [u8; 8] = std::array::from_fn(|_| quickcheck::Arbitrary::arbitrary(source));
        Case { seed: u64::from_le_bytes(bytes) }
    }
}
