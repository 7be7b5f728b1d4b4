//! How soon fuzzing on one thread finds each planted fault, on ten seeds. Arguments pick faults by name.
//! With none, `UPDATE_DOCS=1` writes the matrix of faults and invariants to the end of `docs/matrix.md`.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::{env, fs};

use schedcheck::drive::{Campaign, Setup, fuzz};
use schedcheck_judge::INVARIANTS;
use schedcheck_models::Target;
use schedcheck_reference::{Fault, Reference};
use schedcheck_reports::Finding;

const SEEDS: u64 = 10;
const CASES: u64 = 20_000;
const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/matrix.md");
const MARK: &str = "<!-- The rest is made by harness/benches/faults.rs. -->\n";

/// The findings of the first failing case, for each seed that has one.
type Found = Vec<Vec<Finding>>;

fn find(fault: Fault) -> Found {
    let new_target = move || -> Box<dyn Target> { Box::new(Reference::new(Some(fault))) };
    let setup = Setup { fail_fast: true, jobs: 1, ..Setup::new(&new_target) };
    let campaign =
        |seed| Campaign { seed, cases: Some(CASES), focus: Some(fault.area()), ..Campaign::default() };
    (1..=SEEDS).map(|seed| fuzz(&setup, &campaign(seed)).findings).filter(|found| !found.is_empty()).collect()
}

fn firsts(found: &Found) -> impl Iterator<Item = &Finding> {
    found.iter().map(|findings| &findings[0])
}

fn row(fault: Fault, found: &Found) -> String {
    let tripped: BTreeSet<&str> = firsts(found).map(|finding| finding.violation.invariant.as_str()).collect();
    format!(
        "| {fault} | {} | {} | {} | {:.2} | {} |",
        Vec::from_iter(tripped).join(", "),
        found.len(),
        firsts(found).map(|finding| finding.case + 1).max().unwrap_or(0),
        firsts(found).map(|finding| finding.seconds).fold(0.0, f64::max),
        firsts(found).map(|finding| finding.steps).max().unwrap_or(0),
    )
}

fn summary(all: &[(Fault, Found)]) -> String {
    let every = || all.iter().flat_map(|(_, found)| firsts(found));
    let mut lengths: Vec<usize> = every().map(|finding| finding.steps).collect();
    lengths.sort_unstable();
    format!(
        "{} of {} faults are found on all {SEEDS} seeds, each within {} cases. The median finding has {} steps, and the longest {}.",
        all.iter().filter(|(_, found)| found.len() as u64 == SEEDS).count(),
        all.len(),
        every().map(|finding| finding.case + 1).max().unwrap_or(0),
        lengths.get(lengths.len() / 2).unwrap_or(&0),
        lengths.last().unwrap_or(&0),
    )
}

fn matrix(all: &[(Fault, Found)]) -> String {
    let mut table = String::from("| Invariant | Faults that trip it |\n|---|---|\n");
    for invariant in INVARIANTS.iter().filter(|invariant| !invariant.is_of_tool()) {
        let trips =
            |findings: &&Vec<Finding>| findings.iter().any(|one| one.violation.invariant == invariant.id);
        let cell = |(fault, found): &(Fault, Found)| match found.iter().filter(trips).count() as u64 {
            0 => None,
            SEEDS => Some(format!("`{fault}`")),
            seeds => Some(format!("`{fault}` ({seeds})")),
        };
        let faults: Vec<String> = all.iter().filter_map(cell).collect();
        writeln!(table, "| `{}` | {} |", invariant.id, faults.join(", ")).unwrap();
    }
    table
}

fn main() {
    let named: Vec<Fault> = env::args().filter_map(|name| name.parse().ok()).collect();
    let mut all = Vec::new();
    println!("| Fault | Trips | Seeds | Most cases | Most seconds | Most steps |\n|---|---|---|---|---|---|");
    for &fault in if named.is_empty() { Fault::ALL } else { &named } {
        let found = find(fault);
        println!("{}", row(fault, &found));
        all.push((fault, found));
    }
    println!("\n{}", summary(&all));
    if named.is_empty() && env::var_os("UPDATE_DOCS").is_some() {
        let page = fs::read_to_string(PAGE).unwrap();
        let (own, _) = page.split_once(MARK).expect("the page has its mark");
        fs::write(PAGE, format!("{own}{MARK}\n{}\n\n{}", summary(&all), matrix(&all))).unwrap();
    }
}
