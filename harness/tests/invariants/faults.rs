//! Fuzzing finds every planted fault, and nothing in the sound reference. `benches/faults.rs` tries ten seeds.

use std::collections::BTreeSet;
use std::time::Duration;

use schedcheck::Known;
use schedcheck::catalogue::View;
use schedcheck::drive::{Campaign, Setup, fuzz};
use schedcheck_judge::INVARIANTS;
use schedcheck_models::Target;
use schedcheck_reference::{Fault, Reference};
use schedcheck_reports::{Report, Verdict};

fn campaign(fault: Option<Fault>, seed: u64, cases: u64) -> Report {
    let new_target = move || -> Box<dyn Target> { Box::new(Reference::new(fault)) };
    let setup = Setup { fail_fast: true, ..Setup::new(&new_target) };
    fuzz(&setup, &Campaign { seed, cases: Some(cases), focus: fault.map(Fault::area), ..Campaign::default() })
}

/// Those of a vendor's tool are tripped by its faulty copies, in `cray/vendor.rs`.
fn of_schedulers() -> impl Iterator<Item = &'static str> {
    INVARIANTS.iter().filter(|invariant| !invariant.is_of_tool()).map(|invariant| invariant.id)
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
    let idle: Vec<_> = of_schedulers().filter(|id| !tripped.contains(*id)).collect();
    assert!(idle.is_empty(), "no fault trips {idle:?}");
}

/// The catalogue's entries are narrow enough to hide no other bug.
#[test]
fn with_every_view_known_only_copies_of_catalogued_faults_go_unreported() {
    const COPIES: [(&str, &str); 7] = [
        ("any-exclusive-partition-counts", "other-partition-gives-whole-nodes"),
        ("dependent-job-outlives-deadline", "untried-job-outlasts-deadline"),
        ("license-returned-twice", "completing-licenses-return-twice"),
        ("refused-update-drops-nodes", "refused-partition-update-applies"),
        ("requeue-rewrites-record", "requeue-rewrites-ended-record"),
        ("gap-counts-as-down", "reservation-inflates-down-time"),
        ("job-fills-reservation", "job-fills-its-reservation"),
    ];
    // Several of Grid Engine's faults have causes that no word of a context names, so their entries are wide.
    let views = View::all().map(View::name).filter(|name| name.starts_with("slurm-"));
    let known = Known::load_all(&Vec::from_iter(views)).unwrap();
    for &fault in Fault::ALL {
        let new_target = move || -> Box<dyn Target> { Box::new(Reference::new(Some(fault))) };
        let (known, shrink_time) = (known.clone(), Duration::ZERO);
        let setup = Setup { fail_fast: true, known, shrink_time, ..Setup::new(&new_target) };
        let original = COPIES.iter().find(|(copy, _)| *copy == fault.name()).map(|(_, original)| *original);
        let cases = Some(if original.is_some() { 1_500 } else { 20_000 });
        let report =
            fuzz(&setup, &Campaign { seed: 1, cases, focus: Some(fault.area()), ..Campaign::default() });
        let named: BTreeSet<_> = report.findings.iter().map(|finding| finding.fault.as_deref()).collect();
        match original {
            Some(_) => assert!(named.contains(&original) && !named.contains(&None), "{fault}: {named:?}"),
            None => assert_eq!(report.verdict, Verdict::Fail, "the catalogue hides {fault}"),
        }
    }
}

#[test]
fn the_sound_reference_has_no_finding_and_exercises_every_invariant() {
    let report = campaign(None, 1, 3_000);
    assert_eq!(report.findings.iter().map(|finding| &finding.step_lines).collect::<Vec<_>>(), [&[""; 0]; 0]);
    assert_eq!(report.problems, [""; 0]);
    for invariant in report.invariants.iter().filter(|row| of_schedulers().any(|id| id == row.id)) {
        assert!(invariant.applied > 0, "{} never applied", invariant.id);
    }
}

/// The page's counts move with the generator. Its names, and the invariant that each fault must trip, do not.
#[test]
fn the_published_matrix_has_every_fault_under_its_invariant_and_no_empty_row() {
    const STALE: &str =
        "docs/matrix.md is stale: run `UPDATE_DOCS=1 cargo bench -p schedcheck --bench faults`";
    let page = include_str!("../../../docs/matrix.md");
    let (_, table) = page.split_once("| Invariant | Faults that trip it |").expect(STALE);
    let quoted = |row: &'static str| row.split('`').skip(1).step_by(2).collect::<Vec<_>>();
    let rows: Vec<Vec<&str>> = table.lines().map(quoted).filter(|names| names.len() > 1).collect();
    let ids = of_schedulers();
    assert_eq!(Vec::from_iter(rows.iter().map(|row| row[0])), Vec::from_iter(ids), "{STALE}");
    for fault in Fault::ALL {
        let has_it = |row: &Vec<&str>| row[0].starts_with(fault.trips()) && row.contains(&fault.name());
        assert!(rows.iter().any(has_it), "{fault}: {STALE}");
    }
    assert!(rows.iter().flat_map(|row| &row[1..]).all(|name| name.parse::<Fault>().is_ok()), "{STALE}");
}
