//! Burst buffers and the health check: the incidents, each exemption from both sides, and bad input.

mod buffers;
mod files;
mod jobs;
mod twist;
mod vendor;

use schedcheck::drive::{Campaign, Setup, fuzz, run};
use schedcheck::scenario;
use schedcheck_models::*;
use schedcheck_reference::Reference;
use schedcheck_reports::Verdict;

use twist::{SOUND, Twist, faulty};

#[test]
fn each_incident_fails_with_its_fault_at_both_sizes() {
    for (fault, name, invariant) in [
        ("health-check-slip", "health-check-keeps-start", "plan.no-slip"),
        ("cleaning-underflow", "cleaning-job-survives-reconfigure", "counter.matches-jobs"),
        ("buffer-size-32-bit", "buffer-size-survives-restart", "width.round-trip"),
    ] {
        for written in scenario::gather(&[name.into(), format!("{name}-at-scale").into()]).unwrap() {
            assert_eq!(SOUND.violations(&written.scenario), []);
            assert_eq!(faulty(fault).violations(&written.scenario)[0].invariant, invariant, "{name}");
        }
    }
}

#[test]
fn the_truncated_sizes_are_those_of_the_incident() {
    let written = scenario::gather(&["buffer-size-survives-restart-at-scale".into()]).unwrap();
    let violations = faulty("buffer-size-32-bit").violations(&written[0].scenario);
    let of_sizes = violations.iter().filter(|found| found.signature.symptom == "buffer size");
    let observed: Vec<&str> = of_sizes.map(|found| found.observed.as_str()).collect();
    assert_eq!(observed, ["it has 928M", "it has 544M", "it has 2720M"]);
}

#[test]
fn the_sound_reference_passes_with_every_invariant_of_the_area_applied() {
    let campaign = Campaign { seed: 1, cases: Some(500), focus: Some(Focus::Cray), ..Campaign::default() };
    let report = fuzz(&Setup::new(&|| Box::new(Reference::new(None))), &campaign);
    assert_eq!(report.verdict, Verdict::Pass);
    for row in &report.invariants {
        assert!(
            row.applied > 0 || !(row.id.starts_with("buffer.") || row.id == "job.health-check"),
            "{}",
            row.id
        );
    }
}

#[test]
fn a_target_with_neither_feature_passes_nothing_of_the_area() {
    let bare = Twist { lacks: &[Feature::BurstBuffer, Feature::HealthCheck], ..SOUND };
    let new_target = move || bare.target();
    let campaign = Campaign { seed: 1, cases: Some(20), focus: Some(Focus::Cray), ..Campaign::default() };
    let setup = Setup::new(&new_target);
    for report in [fuzz(&setup, &campaign), run(&setup, &scenario::gather(&["cray".into()]).unwrap())] {
        assert_eq!((report.verdict, report.steps), (Verdict::Inconclusive, 0));
    }
}
