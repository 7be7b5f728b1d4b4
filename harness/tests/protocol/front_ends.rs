//! Cases from bytes and from property tests.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use schedcheck::check::{Checks, Rule, Sight, Tests};
use schedcheck::drive::Setup;
use schedcheck::property::Case;
use schedcheck::runner;
use schedcheck_judge::{Choices, Generator};
use schedcheck_models::{Focus, Scenario, Target};
use schedcheck_reference::Reference;

/// Plays the case of these bytes on the sound reference, where it must find nothing.
fn case_of(bytes: &[u8]) -> Scenario {
    let mut target = Reference::new(None);
    let capabilities = target.describe().unwrap();
    let generator = Generator::new(Choices::from_bytes(bytes), &capabilities, None);
    let (scenario, outcome) = runner::generate(&mut target, &capabilities, generator, &mut |_| true);
    assert_eq!((outcome.violations, outcome.error), (Vec::new(), None));
    scenario
}

#[test]
fn bytes_that_are_all_alike_make_a_case() {
    for byte in [0, 1, 99, 128, 255] {
        assert!(case_of(&[byte; 4096]).steps.len() > 5);
    }
}

#[test]
fn a_property_fails_on_a_target_that_runs_no_job() {
    let failure =
        Case { seed: 1, steps: (0..30).collect(), ..Case::default() }.check(|| super::Contrary).unwrap_err();
    assert_ne!(failure.0.verdict, schedcheck_reports::Verdict::Pass);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 30, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn later_bytes_leave_the_start_of_a_case_alone(bytes in prop::collection::vec(any::<u8>(), 600), cut in 0..600usize) {
        let (whole, part) = (case_of(&bytes), case_of(&bytes[..cut]));
        prop_assert_eq!(&part, &case_of(&bytes[..cut]));
        if cut > 450 {
            prop_assert_eq!((&whole.cluster, &whole.steps[0]), (&part.cluster, &part.steps[0]));
        }
    }
}

#[test]
fn a_case_may_have_the_cluster_of_any_scenario_and_any_area() {
    let suite = schedcheck::scenario::built_in().unwrap().into_iter().map(|written| written.scenario.cluster);
    let areas =
        [None, Some(Focus::Resources), Some(Focus::Accounting), Some(Focus::Twins)].into_iter().cycle();
    for ((cluster, focus), seed) in suite.filter(|own| own.node_names().count() < 100).zip(areas).zip(0..) {
        let case = Case { seed, focus, cluster: Some(cluster), steps: (seed * 30..).take(30).collect() };
        case.clone().check(|| Reference::new(None)).unwrap_or_else(|failure| panic!("{case:?}: {failure}"));
    }
}

#[test]
fn a_case_has_the_steps_that_it_is_given_and_is_judged_by_checks_in_rust() {
    let idle = |cluster: &Sight, tests: &mut Tests| {
        tests.expect(cluster.jobs().next().is_none(), None, || "there is a job".into())
    };
    let checks = Checks::default().with(Rule::new("idle", "There is no job."), move || idle);
    let setup = Setup { checks, ..Setup::new(&|| Box::new(Reference::new(None))) };
    Case::default().check_with(&setup).unwrap();
    let failure = Case { steps: (0..20).collect(), ..Case::default() }.check_with(&setup).unwrap_err();
    assert_eq!(
        (&*failure.0.findings[0].violation.invariant, failure.0.findings[0].steps),
        ("custom.idle", 1)
    );
}
