//! Generated and checked steps in a second of real time, with the starts of their clusters.

use std::process::Command;
use std::time::Instant;

use schedcheck::protocol::Remote;
use schedcheck::runner;
use schedcheck_judge::{Choices, Generator};
use schedcheck_models::Focus;
use schedcheck_models::Target;
use schedcheck_reference::Reference;

use crate::{OWN, row};

/// The adapter of this schedcheck.
pub fn slurm(program: &str) -> Remote {
    let program = program.to_string();
    Remote::new(move || {
        let mut command = Command::new(&program);
        command.arg("slurm-adapter");
        command
    })
}

/// Findings end no case and are not shrunk, as that would count against Slurm.
fn rate(target: &mut dyn Target, cases: u64) -> f64 {
    let capabilities = target.describe().unwrap();
    let began = Instant::now();
    let play = |case| {
        let generator = Generator::new(Choices::for_case(1, case), &capabilities, Some(Focus::Scheduling));
        runner::generate(target, &capabilities, generator, &mut |_| false).1.steps
    };
    (0..cases).map(play).sum::<u64>() as f64 / began.elapsed().as_secs_f64()
}

pub fn steps() {
    let (ours, theirs) = (rate(&mut Reference::new(None), 10_000), rate(&mut slurm(OWN), 20));
    row(
        "checked fuzz steps on the reference",
        format!("{:.0} times as many as on Slurm", ours / theirs),
        "2,000",
        format!("{ours:.0} against {theirs:.1} a second"),
    );
}
