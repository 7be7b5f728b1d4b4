//! Fuzzing finds every planted fault, and nothing in the sound reference. `benches/faults.rs` tries ten seeds.

use std::collections::BTreeSet;

use schedcheck::drive::{Campaign, Setup, fuzz};
use schedcheck_models::{INVARIANTS, Target};
use schedcheck_reference::{Fault, Reference};
use schedcheck_reports::Report;

fn campaign(fault: Option<Fault>, seed: u64, cases: u64) -> Report {
    let new_target = move || -> Box<dyn Target> { Box::new(Reference::new(fault)) };
    let setup = Setup { fail_fast: true, ..Setup::new(&new_target) };
    fuzz(&setup, &Campaign { seed, cases: Some(cases), focus: fault.map(Fault::area), ..Campaign::default() })
}

#[test]
fn every_fault_is_found_and_every_invariant_finds_one() {
    let (mut missed, mut tripped) = (Vec::new(), BTreeSet::new());
    for &fault in Fault::ALL {
        // A fault can trip several invariants, and a campaign ends at the first.
        let mut found = Vec::new();
        let mut trips_its_own = |seed| {
            let findings = campaign(Some(fault), seed, 20_000).findings;
            assert!(!findings.is_empty(), "{fault} is not found with seed {seed}");
            for finding in findings {
                found.push((finding.violation.invariant.clone(), finding.steps));
                let violations = finding.consequences.into_iter().chain([finding.violation]);
                tripped.extend(violations.map(|violation| violation.invariant));
            }
            found.iter().any(|(invariant, steps)| invariant.starts_with(fault.trips()) && *steps <= 10)
        };
        if !(1..=8).any(&mut trips_its_own) {
            missed.push(format!("{fault} must trip {} in ten steps, and gave {found:?}", fault.trips()));
        }
    }
    assert!(missed.is_empty(), "{}", missed.join("\n"));
    let idle: Vec<_> =
        INVARIANTS.iter().map(|invariant| invariant.id).filter(|id| !tripped.contains(*id)).collect();
    assert!(idle.is_empty(), "no fault trips {idle:?}");
}

#[test]
fn the_sound_reference_has_no_finding_and_exercises_every_invariant() {
    let report = campaign(None, 1, 3_000);
    assert_eq!(report.findings.iter().map(|finding| &finding.step_lines).collect::<Vec<_>>(), [&[""; 0]; 0]);
    assert_eq!(report.problems, [""; 0]);
    for invariant in &report.invariants {
        assert!(invariant.applied > 0, "{} never applied", invariant.id);
    }
}
