//! Prints every speed ratio of docs/performance.md. Arguments pick parts by name.
//!
//! The two sides of a ratio are measured in the same run, so that it says little of the machine.

mod fuzzing;
mod growth;
mod older;
mod process;
mod scale;
mod slurm_step;
mod trace;

use std::env;

const OWN: &str = env!("CARGO_BIN_EXE_schedcheck");

const PARTS: [(&str, fn()); 8] = [
    ("trace", trace::on_the_reference),
    ("jobs", scale::jobs),
    ("nodes", scale::nodes),
    ("growth", growth::of_each_command),
    ("fuzz", fuzzing::steps),
    ("slurm-step", slurm_step::against_the_prototype),
    ("slurm-cases", older::cases),
    ("slurm-trace", older::trace),
];

struct Dice(u64);

impl Dice {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        choices[(self.0 >> 33) as usize % choices.len()]
    }
}

fn row(work: &str, figure: String, goal: &str, sides: String) {
    println!("| {work} | {figure} | {goal} | {sides} |");
}

/// The value of a variable without which a part cannot be measured.
fn needed(variable: &str, work: &str) -> Option<String> {
    env::var(variable).inspect_err(|_| row(work, "not measured".into(), "", format!("set {variable}"))).ok()
}

fn main() {
    let wanted: Vec<String> = env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let names = PARTS.map(|(name, _)| name);
    assert!(wanted.iter().all(|word| names.contains(&word.as_str())), "the parts are {names:?}");
    println!("| Work | Figure | Goal | Measured |\n|---|---|---|---|");
    for (_, part) in PARTS.iter().filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|w| w == name)) {
        part();
    }
}
