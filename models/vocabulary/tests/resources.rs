//! Constraints, numbers of GPUs and limits: what each spelling means, and that what is written reads back.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use schedcheck_models::{Constraint, Gpus, Measure, Name, Qos};

#[test]
fn constraints_in_every_spelling() {
    let [a, b, c] = ["a", "b", "c"].map(Name::new);
    for (text, written, meaning) in [
        ("a", "a", Constraint::All(vec![vec![a]])),
        (" a, b ", "a&b", Constraint::All(vec![vec![a], vec![b]])),
        ("(a|b) & c", "(a|b)&c", Constraint::All(vec![vec![a, b], vec![c]])),
        ("a|b", "a|b", Constraint::Any(vec![vec![a], vec![b]])),
        ("(a&b)|(c)", "(a&b)|c", Constraint::Any(vec![vec![a, b], vec![c]])),
        ("[a|b]", "[a|b]", Constraint::Same(vec![a, b])),
        ("[a*2]", "a*2", Constraint::Counted(vec![(a, 2)])),
        ("a*2&b*1", "[a*2&b*1]", Constraint::Counted(vec![(a, 2), (b, 1)])),
    ] {
        assert_eq!(meaning.to_string(), written);
        assert_eq!([text.parse(), written.parse()], [Ok(meaning.clone()), Ok(meaning)]);
    }
}

#[test]
fn bad_constraints_say_why() {
    for (text, cause) in [
        ("", "write a&b"),
        ("a&", "write a&b"),
        ("a&b|c", "parentheses"),
        ("((a|b)&c)|d", "parentheses"),
        ("[a&b]", "write a&b"),
        ("a b", "write a&b"),
        ("a*0", "from 1"),
        ("a*4294967296", "from 1"),
        ("[a*1|b*1]", "`&` joins counts"),
        ("[a*2&b]", "each feature a count"),
    ] {
        let error = text.parse::<Constraint>().unwrap_err().0;
        assert!(error.contains(cause), "{text}: {error}");
    }
}

#[test]
fn gpus_have_a_count_and_may_have_a_type() {
    let gpus = |kind: &str, count| Gpus { kind: kind.into(), count };
    assert_eq!(" a100:8 ".parse(), Ok(gpus("gpu:a100", 8)));
    assert_eq!(serde_json::from_str::<Gpus>("2").unwrap(), gpus("gpu", 2));
    for text in ["", "0", "-1", "1.5", "a100", "a100:", ":2", "a100:0", "gpu:a100:2", "4294967296"] {
        assert!(text.parse::<Gpus>().is_err(), "{text}");
    }
}

#[test]
fn measures_in_every_spelling() {
    for (text, written) in [
        ("Run_Minutes", "run-minutes"),
        ("GPUs", "gpus"),
        ("gres/gpu", "gpus"),
        ("GRES/gpu:A100", "gres/gpu:A100"),
        ("license/cad", "license/cad"),
    ] {
        assert_eq!(text.parse::<Measure>().unwrap().to_string(), written);
    }
    for text in ["", "cpu", "gres", "gres/", "cpus/a", "licence/cad"] {
        assert!(text.parse::<Measure>().is_err(), "{text}");
    }
}

#[test]
fn a_limit_on_memory_has_a_unit_and_no_limit_comes_twice() {
    let read = |limits: &str| serde_json::from_str::<Qos>(&format!(r#"{{"name": "q", "group": {limits}}}"#));
    for size in ["2048", "\"2G\""] {
        assert_eq!(
            read(&format!(r#"{{"memory": {size}}}"#)).unwrap().group,
            [(Measure::Memory, 2048)].into()
        );
    }
    for (limits, cause) in
        [(r#"{"memory": "1K"}"#, "whole mebibytes"), (r#"{"gpus": 1, "gres/gpu": 2}"#, "twice")]
    {
        let error = read(limits).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

proptest! {
    #![proptest_config(Config { cases: 5_000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn what_parses_is_stable(text in r"(a|b|1|gres/|gpus|[\[\]()&|,*: ]){0,7}") {
        if let Ok(constraint) = text.parse::<Constraint>() {
            prop_assert_eq!(constraint.to_string().parse(), Ok(constraint));
        }
        if let Ok(gpus) = text.parse::<Gpus>() {
            prop_assert_eq!(gpus.to_string().parse(), Ok(gpus));
        }
        if let Ok(measure) = text.parse::<Measure>() {
            prop_assert_eq!(measure.to_string().parse(), Ok(measure));
        }
    }
}
