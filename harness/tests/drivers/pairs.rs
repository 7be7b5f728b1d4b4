//! What `diff` makes of two bugs with one symptom, of a scheduler that does not start, and of too few cases.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::time::Duration;

use schedcheck::drive::diff::{Against, Cases, diff};
use schedcheck::drive::{Campaign, Setup, fuzz, run};
use schedcheck::scenario::{self, Written};
use schedcheck_models::*;
use schedcheck_reference::Fault;
use schedcheck_reports::{Change, DiffReport, Finding, Verdict, html, junit, markdown, terminal};

use crate::altered::{altered, unsteady};
use crate::{built_in, cases, reference};

type NewTarget<'a> = &'a (dyn Fn() -> Box<dyn Target> + Sync);

fn compare(target: NewTarget, against: NewTarget, cases: Cases) -> DiffReport {
    let setup = Setup { jobs: 1, shrink_time: Duration::ZERO, ..Setup::new(target) };
    diff(&setup, &Against { new_target: against, out: None }, cases)
}

const TWO_BUGS: &str = r#"
schema: 1
cluster:
  nodes: [{names: "n[1-4]", cpus: 2}]
  qos: [{name: part, group: {cpus: 1}}, {name: own, group: {cpus: 1}}]
  partitions: [{name: free, nodes: "n[1-2]"}, {name: capped, nodes: "n[3-4]", qos: part}]
steps:
  - submit: {job: wide, nodes: 2, qos: own}
  - advance: 10m
  - submit: {job: fat, cpus: 2, partition: capped}
"#;

#[test]
fn of_two_bugs_with_one_symptom_one_broke_and_one_healed() {
    let written =
        [Written { source: "a".into(), scenario: scenario::parse(Path::new("a"), TWO_BUGS).unwrap() }];
    for declare in [|_: &mut Capabilities| {}, unsteady] {
        let [new, old] = ["partition-qos-ignored", "cpu-limit-counts-one-node"]
            .map(|fault| altered(declare, move |_| Ok(reference(Some(fault)))));
        for (target, against) in [(&new, &old), (&old, &new)] {
            let both = compare(target, against, Cases::Written(&written));
            assert_eq!(
                (both.report.verdict, both.report.findings.len(), both.healed.len()),
                (Verdict::Fail, 1, 1)
            );
            assert!(both.on_both.is_empty());
        }
        let same = compare(&new, &new, Cases::Written(&written));
        assert_eq!((same.report.verdict, same.on_both.len()), (Verdict::Pass, 1));
    }
}

#[test]
fn no_planted_fault_passes_against_another_that_shares_a_symptom() {
    let mut suite = scenario::built_in().unwrap();
    suite.retain(|written| !written.source.contains("at-scale"));
    let (mut sharing, mut shown) = (BTreeMap::<_, BTreeSet<&str>>::new(), BTreeMap::<_, Vec<Written>>::new());
    for fault in Fault::ALL.iter().map(|fault| fault.name()) {
        let findings = run(&Setup { jobs: 1, ..Setup::new(&|| reference(Some(fault))) }, &suite).findings;
        for found in findings.into_iter().filter(|found| found.violation.invariant != Violation::EXPECT) {
            let own = suite.iter().filter(|written| found.source.as_ref() == Some(&written.source));
            shown.entry(fault).or_default().extend(own.cloned());
            sharing
                .entry((found.violation.invariant, found.violation.signature.symptom))
                .or_default()
                .insert(fault);
        }
    }
    let pairs =
        sharing.values().flat_map(|all| all.iter().flat_map(move |&a| all.iter().map(move |&b| (a, b))));
    let is_wrong = |&(target, against): &(&str, &str)| {
        let both = compare(
            &|| reference(Some(target)),
            &|| reference(Some(against)),
            Cases::Written(&shown[target]),
        );
        match both.report.verdict {
            Verdict::Pass => target != against,
            Verdict::Fail => target == against,
            // One fault can strike the same job sooner, and so hide whether the other is there too.
            Verdict::Inconclusive => target != against && both.undecided.is_empty(),
        }
    };
    // Wherever the suite shows the first of these, the second does the same harm.
    let within = [
        ("dependent-job-outlives-deadline", "deadline-ignored"),
        ("only-first-qos-tried", "limited-job-keeps-nodes"),
        ("only-first-qos-tried", "preempts-past-limit"),
        ("preempts-past-limit", "limited-job-keeps-nodes"),
        ("preempts-past-limit", "only-first-qos-tried"),
    ];
    assert_eq!(pairs.collect::<BTreeSet<_>>().into_iter().filter(is_wrong).collect::<Vec<_>>(), within);
}

#[test]
fn generated_cases_keep_each_signature_of_a_symptom_as_fuzz_does() {
    let (faulty, campaign) =
        (|| reference(Some("gres-leak")), Campaign { focus: Some(Focus::Scheduling), ..cases(150) });
    let signatures = |findings: Vec<Finding>| -> BTreeSet<_> {
        findings.into_iter().map(|found| (found.violation.invariant, found.violation.signature)).collect()
    };
    let setup = Setup { jobs: 1, shrink_time: Duration::ZERO, ..Setup::new(&faulty) };
    let fuzzed = signatures(fuzz(&setup, &campaign).findings);
    let symptoms: BTreeSet<_> = fuzzed.iter().map(|(id, signature)| (id, &signature.symptom)).collect();
    assert!(fuzzed.len() > symptoms.len(), "{fuzzed:?}");
    let compared = compare(&faulty, &|| reference(None), Cases::Generated(&campaign));
    assert_eq!(signatures(compared.report.findings), fuzzed);
}

fn stillborn() -> impl Fn() -> Box<dyn Target> + Sync {
    let detail = "error: no such plugin\nfatal: cannot go on";
    altered(unsteady, move |_| Err(TargetError::Died { kind: "exit".into(), detail: detail.into() }))
}

#[test]
fn a_scheduler_that_dies_as_it_starts_broke_and_its_log_is_shown_as_lines() {
    let (dead, sound, written) = (stillborn(), || reference(None), built_in("cancel"));
    let endless = Campaign::default();
    for cases in [Cases::Written(&written), Cases::Generated(&endless)] {
        let broke = compare(&dead, &sound, cases);
        assert_eq!(
            (broke.report.verdict, Vec::from_iter(broke.counts.keys())),
            (Verdict::Fail, vec![&Change::Broke])
        );
        let neither = compare(&dead, &dead, cases);
        assert_eq!(neither.report.verdict, Verdict::Inconclusive);
        for report in
            [&broke, &neither].into_iter().take(if matches!(cases, Cases::Written(_)) { 2 } else { 1 })
        {
            let run = report.into();
            for text in [
                terminal::diff::render(report, false),
                markdown::render(run),
                junit::render(run, "2020-01-31T12:00:00"),
                html::render(run, ""),
            ] {
                assert!(text.contains("no such plugin\n") && !text.contains("plugin\\n"), "{text}");
            }
        }
    }
    assert_eq!(compare(&sound, &dead, Cases::Written(&written)).comparisons[0].change, Change::Healed);
    let declines = altered(|_| {}, |_| Err(TargetError::Unsupported("no".into())));
    assert_eq!(compare(&dead, &declines, Cases::Written(&written)).comparisons[0].change, Change::Undecided);
    let report = fuzz(&Setup { jobs: 1, shrink_time: Duration::ZERO, ..Setup::new(&dead) }, &endless);
    assert_eq!((report.verdict, report.cases, report.unsupported_cases), (Verdict::Fail, 5, 0));
}

#[test]
fn one_case_is_no_campaign() {
    let sound = || reference(None);
    let verdict = |campaign: &Campaign| compare(&sound, &sound, Cases::Generated(campaign)).report.verdict;
    assert_eq!((verdict(&cases(1)), verdict(&cases(2))), (Verdict::Inconclusive, Verdict::Pass));
    assert_eq!(verdict(&Campaign { shard: "1/2".parse().unwrap(), ..cases(2) }), Verdict::Inconclusive);

    let time = Duration::from_millis(50);
    let slow = altered(
        |_| {},
        move |_| {
            std::thread::sleep(time);
            Ok(reference(None))
        },
    );
    let cut = compare(&slow, &sound, Cases::Generated(&Campaign { time: Some(time), ..cases(100) }));
    assert_eq!(cut.report.verdict, Verdict::Inconclusive);
}
