//! How soon fuzzing on one thread finds each planted fault, on ten seeds. Arguments pick faults by name.

use std::time::Duration;

use schedcheck::drive::{Campaign, Setup, fuzz};
use schedcheck_models::Target;
use schedcheck_reference::{Fault, Reference};

const SEEDS: u64 = 10;
const TIME: Duration = Duration::from_secs(10);

fn main() {
    let named: Vec<Fault> = std::env::args().filter_map(|name| name.parse().ok()).collect();
    let mut lengths = Vec::new();
    println!("| Fault | Trips | Seeds | Most cases | Most seconds | Most steps |\n|---|---|---|---|---|---|");
    for &fault in if named.is_empty() { Fault::ALL } else { &named } {
        let new_target = move || -> Box<dyn Target> { Box::new(Reference::new(Some(fault))) };
        let setup = Setup { fail_fast: true, jobs: 1, ..Setup::new(&new_target) };
        let first = |seed| {
            fuzz(
                &setup,
                &Campaign { seed, time: Some(TIME), focus: Some(fault.area()), ..Campaign::default() },
            )
            .findings
            .into_iter()
            .next()
        };
        let found: Vec<_> = (1..=SEEDS).filter_map(first).collect();
        let mut tripped: Vec<&str> =
            found.iter().map(|finding| finding.violation.invariant.as_str()).collect();
        tripped.sort_unstable();
        tripped.dedup();
        println!(
            "| {fault} | {} | {} | {} | {:.2} | {} |",
            tripped.join(", "),
            found.len(),
            found.iter().map(|finding| finding.case + 1).max().unwrap_or(0),
            found.iter().map(|finding| finding.seconds).fold(0.0, f64::max),
            found.iter().map(|finding| finding.steps).max().unwrap_or(0),
        );
        lengths.extend(found.iter().map(|finding| finding.steps));
    }
    lengths.sort_unstable();
    println!(
        "\n{} findings, with a median of {} steps",
        lengths.len(),
        lengths.get(lengths.len() / 2).unwrap_or(&0)
    );
}
