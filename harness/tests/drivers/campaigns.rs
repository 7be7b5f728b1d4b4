//! What `fuzz` plays, saves and shrinks, however its cases are shared out.

use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use schedcheck::drive::{Campaign, Event, Setup, fuzz, run};
use schedcheck::{Known, OutDir, runner, scenario};
use schedcheck_judge::*;
use schedcheck_models::*;
use schedcheck_reports::{Finding, Verdict};

use crate::{INCIDENTS, cases, fuzz_underflow, reference};

#[test]
fn generated_scenarios_are_saved_as_they_are() {
    let mut target = reference(None);
    let capabilities = target.describe().unwrap();
    for case in 0..300 {
        let generator = Generator::new(Choices::for_case(1, case), &capabilities, None);
        let (generated, _) = runner::generate(&mut *target, &capabilities, generator, &mut |_| true);
        let generated = Scenario { name: "case".into(), ..generated };
        let loaded = scenario::parse(Path::new("case.yaml"), &scenario::to_yaml(&generated));
        assert_eq!(loaded.unwrap_or_else(|error| panic!("case {case}: {error}")), generated);
    }
}

#[test]
fn a_finding_is_saved_first_and_then_shrunk_to_a_file_that_replays() {
    for (fault, _, _) in INCIDENTS {
        let folder = tempfile::tempdir().unwrap();
        let out = OutDir::open(folder.path(), "reference").unwrap();
        let load = |finding: &Finding| {
            scenario::gather(&[folder.path().join(finding.scenario.as_ref().unwrap())]).unwrap()
        };
        let saved_early = AtomicUsize::new(0);
        let watch = |event: Event| {
            if let Event::Found(finding) = event {
                assert_eq!(load(finding)[0].scenario, finding.played);
                saved_early.fetch_add(1, Relaxed);
            }
        };
        let new_target = || reference(Some(fault));
        let setup = Setup { out: Some(&out), fail_fast: true, watch: &watch, ..Setup::new(&new_target) };
        let report = fuzz(&setup, &cases(20_000));
        assert!(report.verdict == Verdict::Fail && saved_early.into_inner() > 0, "{fault}");
        for finding in &report.findings {
            assert!(finding.steps <= 10, "{fault}: {:#?}", finding.step_lines);
            let again = run(&Setup::new(&new_target), &load(finding));
            assert!(again.findings.iter().any(|found| found.violation == finding.violation), "{fault}");
            assert_eq!(run(&Setup::new(&|| reference(None)), &load(finding)).verdict, Verdict::Pass);
        }
    }
}

#[test]
fn the_number_of_jobs_changes_nothing_and_repeats_are_grouped() {
    let essence = |jobs| {
        let report = fuzz_underflow(jobs, Known::default(), &cases(400));
        let findings = report.findings.into_iter().map(|found| (found.case, found.occurrences, found.played));
        (report.cases, report.steps, report.invariants, findings.collect::<Vec<_>>())
    };
    let alone = essence(1);
    assert_eq!(alone.0, 400);
    assert!(alone.3.iter().any(|(_, occurrences, _)| *occurrences > 1));
    assert_eq!(essence(5), alone);
}

#[test]
fn shards_add_up_to_the_campaign() {
    let counts = |shard: &str| {
        let campaign = Campaign { shard: shard.parse().unwrap(), ..cases(100) };
        let report = fuzz(&Setup::new(&|| reference(None)), &campaign);
        [report.cases, report.steps, report.invariants.iter().map(|result| result.applied).sum()]
    };
    let shards = ["1/3", "2/3", "3/3"].map(counts);
    assert_eq!(shards.map(|shard| shard[0]), [34, 33, 33]);
    assert_eq!([0, 1, 2].map(|column| shards.iter().map(|shard| shard[column]).sum::<u64>()), counts("1/1"));
}

#[test]
fn time_ends_a_campaign_that_has_no_number_of_cases() {
    let (began, time) = (Instant::now(), Duration::from_millis(300));
    let report =
        fuzz(&Setup::new(&|| reference(None)), &Campaign { time: Some(time), ..Campaign::default() });
    assert!(began.elapsed() >= time && report.findings.is_empty());
}
