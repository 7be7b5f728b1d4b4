//! Twins, and the opaque options that they are for.

mod bent;
#[cfg(target_os = "linux")]
mod events;
mod excuses;
mod reference;
#[cfg(target_os = "linux")]
mod slurm;

use std::path::Path;

use schedcheck::runner::{self, Outcome};
use schedcheck::scenario;
use schedcheck_models::{Scenario, Target};

/// `head` is the rest of the file, and `steps` have semicolons between them.
fn written(head: &str, steps: &str) -> Scenario {
    let text = format!("{{schema: 1, {head}, steps: [{}]}}", steps.replace(';', ","));
    scenario::parse(Path::new("a"), &text).unwrap_or_else(|error| panic!("{text}: {error}"))
}

fn play(target: &mut dyn Target, scenario: &Scenario) -> Outcome {
    let declared = target.describe().unwrap();
    runner::play(target, &declared, scenario, &mut |_| false)
}

/// Each violation that is no consequence.
fn found(outcome: &Outcome) -> Vec<String> {
    assert_eq!(outcome.error, None);
    let own = outcome.violations.iter().filter(|violation| !violation.consequence);
    own.map(|violation| format!("{}: {}", violation.invariant, violation.signature.symptom)).collect()
}
