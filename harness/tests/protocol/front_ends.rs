//! Cases from bytes and from property tests.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use schedcheck::property::Case;
use schedcheck::runner;
use schedcheck_judge::{Choices, Generator};
use schedcheck_models::{Scenario, Target};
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
