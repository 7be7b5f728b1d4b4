//! Checks a `Target` with proptest and with quickcheck. A failure prints its shrunk scenario.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use schedcheck::property::{Case, Failure};
use schedcheck_example::Fifo;

fn config() -> ProptestConfig {
    ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::with_cases(100)
    }
}

fn quickcheck(property: fn(Case) -> Result<(), Failure>) {
    quickcheck::QuickCheck::new().rng(quickcheck::Gen::from_size_and_seed(100, 1)).quickcheck(property);
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn conforms_under_proptest(case: Case) {
        case.check(Fifo::default)?;
    }

    #[test]
    #[should_panic(expected = "FAILED plan.order")]
    fn proptest_finds_the_bug(case: Case) {
        case.check(Fifo::with_bug)?;
    }
}

#[test]
fn conforms_under_quickcheck() {
    quickcheck(|case| case.check(Fifo::default));
}

#[test]
#[should_panic(expected = "steps to 3")]
fn quickcheck_finds_the_bug_and_it_is_shrunk() {
    quickcheck(|case| case.check(Fifo::with_bug));
}
