//! Checks a `Target` with proptest, quickcheck and arbitrary. A failure prints its shrunk scenario.

use proptest::prelude::*;
use proptest::test_runner::{FileFailurePersistence, RngSeed, TestError, TestRunner};
use schedcheck::property::{Case, Failure, cluster};
use schedcheck_example::Fifo;

fn config() -> ProptestConfig {
    ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 400,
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

/// Cases of 20 to 40 steps on two to four nodes.
fn on_own_cluster() -> impl Strategy<Value = Case> {
    (Case::of_length(20..=40), 2..=4).prop_map(|(case, nodes)| Case {
        cluster: Some(cluster(&format!(
            "{{nodes: [{{names: 'own[1-{nodes}]'}}], select: whole-node, backfill: none}}"
        ))),
        ..case
    })
}

fn smallest(config: ProptestConfig, cases: impl Strategy<Value = Case>) -> Case {
    match TestRunner::new(config).run(&cases, |case| Ok(case.check(Fifo::with_bug)?)) {
        Err(TestError::Fail(_, case)) => case,
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_strategy_gives_a_case_its_cluster_and_proptest_shrinks_that_too() {
    TestRunner::new(config()).run(&on_own_cluster(), |case| Ok(case.check(Fifo::default)?)).unwrap();
    let case = smallest(config(), on_own_cluster());
    assert_eq!(case.steps.len(), 20);
    assert!(case.cluster.iter().flat_map(|own| own.node_names()).count() < 4, "{case:?}");
    assert!(case.check(Fifo::with_bug).unwrap_err().to_string().contains("own"));
}

#[test]
fn proptest_shrinks_a_case_and_plays_it_first_the_next_time() {
    let file = concat!(env!("CARGO_TARGET_TMPDIR"), "/conformance.proptest-regressions");
    std::fs::remove_file(file).ok();
    let saving = || ProptestConfig {
        failure_persistence: Some(Box::new(FileFailurePersistence::Direct(file))),
        ..config()
    };
    let case = smallest(saving(), any::<Case>());
    assert!(case.steps.len() <= 6, "{case:?}");
    assert_eq!(smallest(ProptestConfig { cases: 0, ..saving() }, any::<Case>()), case);
}

#[test]
fn quickcheck_shrinks_a_case() {
    let fails = |case: &Case| case.clone().check(Fifo::with_bug).is_err();
    let source = &mut quickcheck::Gen::from_size_and_seed(100, 1);
    let first = (0..100).map(|_| quickcheck::Arbitrary::arbitrary(source)).find(fails);
    let smaller = std::iter::successors(first, |case| quickcheck::Arbitrary::shrink(case).find(fails));
    let lengths = Vec::from_iter(smaller.map(|case| case.steps.len()));
    assert!(lengths.len() > 1 && lengths.last() <= Some(&6), "{lengths:?}");
}

#[test]
fn a_changed_byte_changes_one_step() {
    let case_of = |bytes: &[u8]| -> Case {
        arbitrary::Arbitrary::arbitrary_take_rest(arbitrary::Unstructured::new(bytes)).unwrap()
    };
    let mut bytes = Vec::from_iter(0..=255);
    let before = case_of(&bytes);
    bytes[100] = 0;
    let changed = before.steps.iter().zip(case_of(&bytes).steps).filter(|(old, new)| *old != new);
    assert_eq!((before.steps.len(), changed.count()), (31, 1));
    before.check(Fifo::default).unwrap();
    case_of(&[]).check(Fifo::default).unwrap();
}
