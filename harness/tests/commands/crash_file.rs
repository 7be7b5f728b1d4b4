//! `fuzz --bytes`.

use std::fs;

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use schedcheck::{runner, scenario};
use schedcheck_judge::{Choices, Generator};
use schedcheck_models::Focus;
use schedcheck_models::Target;
use schedcheck_reference::Reference;
use serde_json::{Value, json};

use super::{Desk, SLIP};

#[test]
fn a_crash_file_becomes_a_shrunk_scenario() {
    // This is how the libFuzzer target of an area plays its input.
    let crashes = |bytes: &Vec<u8>| {
        let mut target = Reference::new("completing-slip".parse().ok());
        let capabilities = target.describe().unwrap();
        let generator = Generator::new(Choices::from_bytes(bytes), &capabilities, Some(Focus::Scheduling));
        let (scenario, outcome) = runner::generate(&mut target, &capabilities, generator, &mut |_| true);
        outcome.violations.first().map(|violation| (bytes.clone(), scenario, violation.invariant.clone()))
    };
    let mut random = TestRng::deterministic_rng(RngAlgorithm::ChaCha);
    let mut inputs = (0..2_000).map(|_| (0..1_000).map(|_| random.next_u32() as u8).collect());
    let (bytes, whole, invariant) = inputs.find_map(|bytes| crashes(&bytes)).unwrap();
    let desk = Desk::new();
    fs::write(desk.path("crash"), bytes).unwrap();

    desk.line(1, &format!("fuzz --target {SLIP} --focus scheduling --bytes crash"));
    let report = desk.report();
    assert_eq!((&report["cases"], &report["seed"]), (&json!(1), &Value::Null));
    assert_eq!(report["findings"][0]["invariant"], json!(invariant));
    let saved = "schedcheck-out/findings/1/scenario.yaml";
    assert!(scenario::load(&desk.path(saved)).unwrap().steps.len() < whole.steps.len());
    desk.line(1, &format!("run --target {SLIP} {saved} --out again"));
    desk.line(0, &format!("run {saved} --out sound"));

    // Another area would make another case of the same bytes.
    assert!(desk.line(2, "fuzz --bytes crash").contains("--focus"));
    assert!(desk.line(2, "fuzz --focus cray --bytes crash --seed 1").contains("--seed"));
    assert!(desk.line(2, "fuzz --focus cray --bytes gone").contains("gone: "));
}
