//! The shrinker where only some dozens of replays can be had.

use std::time::{Duration, Instant};

use schedcheck::drive::{Campaign, Setup, fuzz};
use schedcheck::runner;
use schedcheck::shrink::{Budget, Failure, shrink};
use schedcheck_models::{Scenario, Target, Violation};
use schedcheck_reference::{Fault, Reference};

use crate::cases;

/// The length of a failure after each replay.
fn lengths(fault: Fault, failure: &Failure, is_frugal: bool, most: usize) -> Vec<usize> {
    let (mut target, wanted) = (Reference::new(Some(fault)), &failure.violation);
    let (declared, mut lengths) = (target.describe().unwrap(), vec![failure.scenario.steps.len()]);
    let is_it = |seen: &Violation| {
        !seen.consequence
            && (&seen.invariant, &seen.signature.symptom) == (&wanted.invariant, &wanted.signature.symptom)
    };
    let budget =
        Budget { deadline: Instant::now() + Duration::from_secs(600), most_replays: most, is_frugal };
    shrink(failure.clone(), budget, &mut |candidate: &Scenario| {
        let last = lengths[lengths.len() - 1];
        let outcome = runner::play(&mut target, &declared, candidate, &mut |seen| is_it(seen));
        let found = outcome
            .violations
            .iter()
            .find(|seen| is_it(seen))
            .map(|seen| Failure::new(candidate, &outcome, seen));
        lengths.push(found.as_ref().map_or(last, |own| own.scenario.steps.len()));
        found
    });
    lengths.resize(most + 1, lengths[lengths.len() - 1]);
    lengths
}

#[test]
fn the_likeliest_cuts_leave_fewer_steps_after_few_replays() {
    const REPLAYS: [usize; 4] = [0, 5, 10, 20];
    let mut all = [Vec::new(), Vec::new()];
    for &fault in Fault::ALL.iter().step_by(3) {
        let target = move || -> Box<dyn Target> { Box::new(Reference::new(Some(fault))) };
        let setup = Setup { jobs: 1, fail_fast: true, shrink_time: Duration::ZERO, ..Setup::new(&target) };
        let found =
            fuzz(&setup, &Campaign { focus: Some(fault.area()), ..cases(100) }).findings.into_iter().next();
        let Some(found) = found.filter(|own| own.steps > 10) else { continue };
        let failure = Failure { scenario: found.played, violation: found.violation };
        for (own, is_frugal) in all.iter_mut().zip([false, true]) {
            own.push(lengths(fault, &failure, is_frugal, 20));
        }
    }
    let [thorough, frugal] =
        all.each_ref().map(|own| REPLAYS.map(|at| own.iter().map(|each| each[at]).sum::<usize>()));
    let count = all[1].len();
    println!("steps of {count} failures after {REPLAYS:?} replays: {thorough:?} thorough, {frugal:?} frugal");
    assert!(
        count >= 20 && frugal[3] < thorough[3] && frugal[3] <= 6 * count,
        "{count}: {thorough:?}, {frugal:?}"
    );
}
