//! Each incident on the last release that had it, and on the first that had its fix.
//!
//! `SCHEDCHECK_OLD_SLURM` names a folder with an install prefix for each release, such as `15.08.6`.

use std::env;
use std::path::Path;

use schedcheck::protocol::Remote;
use schedcheck::{runner, scenario};
use schedcheck_models::{JobState, Target, Violation};

use crate::lab::{FOUR_NODES, Lab, adapter};

const VARIABLE: &str = "SCHEDCHECK_OLD_SLURM";

fn slurm_of(release: &str) -> Remote {
    let folder = env::var_os(VARIABLE).unwrap_or_else(|| panic!("{VARIABLE} is not set"));
    let prefix = Path::new(&folder).join(release);
    Remote::new(move || {
        let mut command = adapter();
        command.arg(&prefix);
        command
    })
}

/// The violations of one invariant, which must have applied, in a built-in scenario.
fn play(name: &str, release: &str, invariant: &str) -> Vec<Violation> {
    let mut slurm = slurm_of(release);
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

#[test]
#[ignore = "needs old releases of Slurm under SCHEDCHECK_OLD_SLURM; see docs/old-releases.md"]
fn the_last_waiting_task_keeps_its_name_when_it_is_cancelled() {
    let mut lab = Lab::try_start(slurm_of("15.08.6"), FOUR_NODES).unwrap();
    lab.play(&["submit: {job: a, array: 0-1, nodes: 4, exclusive: true}", "cancel: a_1"]);
    assert_eq!(lab.states(["a_0", "a_1"]), [JobState::Running, JobState::Cancelled]);
    assert_eq!(lab.shown.jobs.len(), 2);
}

#[test]
#[ignore = "needs old releases of Slurm under SCHEDCHECK_OLD_SLURM; see docs/old-releases.md"]
fn a_health_check_holds_memory_and_no_license() {
    let cluster = format!("{FOUR_NODES}, licenses: {{cad: 1}}, health_check: true");
    let mut lab = Lab::try_start(slurm_of("16.05.1"), &cluster).unwrap();
    lab.play(&[
        "submit: {job: a, nodelist: n1, memory: 1G, licenses: {cad: 1}, health_check: held}",
        "finish: a",
    ]);
    lab.at("1h");
    assert!(lab.job("a").is_cleaning() && !lab.promises.cleaning_holds_licenses);
    assert_eq!((lab.node("n1").used.memory.0, lab.shown.licenses[0].used), (1 << 30, 0));
    lab.play(&["end_health_check: a"]);
    assert_eq!((lab.job("a").state, lab.node("n1").used.memory.0), (JobState::Completed, 0));
}

#[test]
#[ignore = "needs old releases of Slurm under SCHEDCHECK_OLD_SLURM; see docs/old-releases.md"]
fn what_slurm_does_not_do_is_refused() {
    let cluster = format!("{FOUR_NODES}, pools: [{{name: p, granularity: 1G, granules: 4}}]");
    let mut lab = Lab::try_start(slurm_of("15.08.6"), &cluster).unwrap();
    lab.play(&["reserve: {name: r, nodes: n1, duration: 1h}", "submit: {job: a, reservation: r}"]);
    lab.refuses("delete_reservation: r", "in use");
    lab.refuses("submit: {job: b, buffer: {size: 1G, pool: other}}", "first pool");
}
