//! Each incident on the last release that had it, and on the first that had its fix.
//!
//! `SCHEDCHECK_OLD_SLURM` names a folder with an install prefix for each release, such as `15.08.6`.

use std::env;
use std::path::Path;

use schedcheck::protocol::Remote;
use schedcheck::{runner, scenario};
use schedcheck_models::{Target, Violation};

use crate::lab::adapter;

const VARIABLE: &str = "SCHEDCHECK_OLD_SLURM";

/// The violations of one invariant, which must have applied, in a built-in scenario.
fn play(name: &str, release: &str, invariant: &str) -> Vec<Violation> {
    let folder = env::var_os(VARIABLE).unwrap_or_else(|| panic!("{VARIABLE} is not set"));
    let prefix = Path::new(&folder).join(release);
    let mut slurm = Remote::new(move || {
        let mut command = adapter();
        command.arg(&prefix);
        command
    });
    let capabilities = slurm.describe().unwrap();
    assert_eq!(capabilities.version, release);

    let written = scenario::gather(&[name.into()]).unwrap();
    let outcome = runner::play(&mut slurm, &capabilities, &written[0].scenario, &mut |_| false);
    assert_eq!(outcome.error, None, "{release}");
    assert_eq!(outcome.skipped, [], "{release}");
    let applied = outcome.tally.iter().any(|(known, count)| known.id == invariant && count.applied > 0);
    assert!(applied, "{invariant} never applied on {release}");
    outcome.violations.into_iter().filter(|violation| violation.invariant == invariant).collect()
}

/// Other invariants may fail on both releases.
fn check(name: &str, invariant: &str, [faulty, fixed]: [&str; 2]) {
    let [before, after] = [faulty, fixed].map(|release| play(name, release, invariant));
    assert!(before.iter().any(|violation| !violation.consequence), "{faulty}: {before:?}");
    assert_eq!(after, [], "{fixed}");
}

macro_rules! incidents {
    ($($test:ident: $name:literal, $invariant:literal, $releases:expr;)*) => {$(
        #[test]
        #[ignore = "needs old releases of Slurm under SCHEDCHECK_OLD_SLURM; see docs/old-releases.md"]
        fn $test() {
            check($name, $invariant, $releases);
        }
    )*};
}

incidents! {
    completing_slip: "completing-node-keeps-start", "plan.no-slip", ["15.08.6", "15.08.7"];
    suspended_underflow: "suspended-job-survives-reconfigure", "counter.matches-jobs", ["15.08.6", "15.08.7"];
    health_check_slip: "health-check-keeps-start", "plan.no-slip", ["15.08.7", "15.08.8"];
    truncation: "buffer-size-survives-restart", "width.round-trip", ["15.08.7", "15.08.8"];
    cleaning_underflow: "cleaning-job-survives-reconfigure", "counter.matches-jobs", ["15.08.9", "16.05.1"];
}
