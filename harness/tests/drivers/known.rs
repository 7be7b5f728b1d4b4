//! What a known entry accepts, and what it does not.

use std::path::Path;
use std::time::Duration;

use schedcheck::drive::{Setup, fuzz, run};
use schedcheck::scenario::{self, Written};
use schedcheck::{Known, OutDir, accept, read_finding};
use schedcheck_models::*;
use schedcheck_reports::{Finding, Status, Verdict};

use crate::{built_in, cases, fuzz_underflow, reference, without_expects};

fn known_of(entries: &str) -> Known {
    let text = format!("schema: 1\nfindings:\n{}", entries.replace("reason: \"\"", "reason: examined"));
    Known::parse(Path::new("known.yaml"), &text).unwrap()
}

#[test]
fn a_known_finding_fails_nothing_and_is_not_shrunk() {
    let fault = || reference(Some("idle-shown-mixed"));
    let first = fuzz(&Setup::new(&fault), &cases(200));
    let entry = |finding: &Finding| {
        finding.known_entry.lines().take(3).map(|line| format!("{line}\n")).collect::<String>()
    };
    let known = known_of(&first.findings.iter().map(entry).collect::<String>());
    let second = fuzz(&Setup { known, ..Setup::new(&fault) }, &cases(200));
    assert_eq!((first.verdict, second.verdict), (Verdict::Fail, Verdict::Pass));
    assert_eq!(second.steps, first.steps);
    assert!(second.findings.iter().all(|finding| finding.known && finding.shrunk_from.is_none()));
    let invariant = &first.findings[0].violation.invariant;
    assert!(second.invariants.iter().any(|result| result.id == *invariant && result.status == Status::Known));
}

#[test]
fn accepting_what_a_seed_saved_makes_it_pass() {
    for (fault, count, shrink_time) in [
        ("suspended-underflow", 200, Setup::DEFAULT_SHRINK_TIME),
        ("suspended-underflow", 200, Duration::ZERO),
        ("completing-slip", 100, Setup::DEFAULT_SHRINK_TIME),
        ("idle-shown-mixed", 100, Duration::ZERO),
    ] {
        let (folder, faulty) = (tempfile::tempdir().unwrap(), || reference(Some(fault)));
        let (out, file) = (OutDir::open(folder.path(), fault).unwrap(), folder.path().join("known.yaml"));
        let first = fuzz(&Setup { out: Some(&out), shrink_time, ..Setup::new(&faulty) }, &cases(count));
        assert_eq!((first.verdict, first.unsaved), (Verdict::Fail, 0));
        let saved: Vec<_> = std::fs::read_dir(folder.path().join("findings")).unwrap().collect();
        assert_eq!(saved.len(), first.findings.len());
        for entry in saved {
            accept(&read_finding(&entry.unwrap().path()).unwrap(), &file, "examined").unwrap();
        }
        let second =
            fuzz(&Setup { known: Known::load(&file).unwrap(), ..Setup::new(&faulty) }, &cases(count));
        assert_eq!(second.verdict, Verdict::Pass, "{fault}: {:?}", second.problems);
    }
}

#[test]
fn another_bug_of_the_same_invariant_still_fails() {
    let written = without_expects("suspended-job-survives-reconfigure");
    let underflow = || reference(Some("suspended-underflow"));
    let accepted = run(&Setup::new(&underflow), &written).findings;
    let known = known_of(&accepted.iter().map(|finding| finding.known_entry.as_str()).collect::<String>());
    assert_eq!(
        run(&Setup { known: known.clone(), ..Setup::new(&underflow) }, &written).verdict,
        Verdict::Pass
    );

    let invariant = &accepted[0].violation.invariant;
    let others = schedcheck_reference::Fault::ALL
        .iter()
        .filter(|fault| fault.name() != "suspended-underflow" && invariant.starts_with(fault.trips()));
    let mut of_that_invariant = 0;
    for fault in others.take(3) {
        let other = || reference(Some(fault.name()));
        let report =
            fuzz(&Setup { known: known.clone(), fail_fast: true, ..Setup::new(&other) }, &cases(20_000));
        assert_eq!(report.verdict, Verdict::Fail, "{fault}");
        of_that_invariant += report
            .findings
            .iter()
            .filter(|found| !found.known && found.violation.invariant == *invariant)
            .count();
    }
    assert!(of_that_invariant > 0);
}

#[test]
fn shrinking_never_drifts_into_a_known_finding() {
    let text =
        "schema: 1\ncluster: {nodes: [{names: n0}]}\nsteps:\n- submit: {job: a}\n- suspend: a\n- restart";
    let short = Written { source: String::new(), scenario: scenario::parse(Path::new("a"), text).unwrap() };
    let underflow = || reference(Some("suspended-underflow"));
    let Violation { invariant, signature, .. } =
        run(&Setup::new(&underflow), &[short]).findings.remove(0).violation;
    let known = known_of(&format!(
        "- {{reason: x, invariant: {invariant}, symptom: {:?}, after: [restart, reconfigure, crash]}}",
        signature.symptom
    ));
    let report = fuzz_underflow(2, known.clone(), &cases(400));
    let (old, new): (Vec<_>, Vec<_>) = report.findings.iter().partition(|found| found.known);
    assert!(
        !old.is_empty() && new.iter().any(|found| found.violation.signature.symptom == signature.symptom)
    );
    assert!(new.iter().all(|found| known.is_new(&found.violation)));
}

fn violation(invariant: &str, symptom: &str, after: &[&str], context: &[&str]) -> Violation {
    let after = after.iter().map(|word| word.parse().unwrap()).collect();
    let signature = Signature {
        symptom: symptom.into(),
        after,
        context: context.iter().map(|word| word.to_string()).collect(),
    };
    let (expected, observed) = Default::default();
    Violation {
        invariant: invariant.into(),
        signature,
        step: None,
        time: Seconds::ZERO,
        subjects: Vec::new(),
        expected,
        observed,
        consequence: false,
        custom_severity: None,
    }
}

#[test]
fn the_entry_of_a_finding_after_no_verb_accepts_none_that_follows_a_verb() {
    let [at_boot, later] = [&[][..], &["restart"]].map(|after| violation("target.alive", "died", after, &[]));
    let slip = || reference(Some("completing-slip"));
    let found = run(&Setup::new(&slip), &built_in("completing-node-keeps-start")).findings.remove(0);
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("known.yaml");
    schedcheck::accept(&Finding { violation: at_boot.clone(), ..found }, &file, "examined").unwrap();
    let narrow = Known::load(&file).unwrap();
    assert!(!narrow.is_new(&at_boot) && narrow.is_new(&later));
    let wide = known_of("- {reason: x, invariant: target.alive, symptom: died}");
    assert!(!wide.is_new(&at_boot) && !wide.is_new(&later));
}

#[test]
fn a_stored_word_of_a_context_matches_its_parts() {
    let known =
        known_of("- {reason: x, invariant: target.alive, symptom: died, with: [waits with no limit]}");
    let is_known = |context: &[&str]| !known.is_new(&violation("target.alive", "died", &[], context));
    assert!(
        is_known(&["waiting", "no limit"]) && is_known(&["waits with no limit"]) && !is_known(&["no limit"])
    );
}

#[test]
fn an_entry_matches_any_verb_and_all_of_its_context() {
    let known = known_of(
        "- {reason: x, invariant: plan.no-slip, symptom: later, after: [hold, time], with: [array, held]}",
    );
    let is_known = |invariant: &str, symptom: &str, after: &[&str], context: &[&str]| {
        !known.is_new(&violation(invariant, symptom, after, context))
    };
    assert!(is_known("plan.no-slip", "later", &["time", "cancel"], &["array", "held", "requeued"]));
    assert!(!is_known("plan.kept", "later", &["time"], &["array", "held"]));
    assert!(!is_known("plan.no-slip", "gone", &["time"], &["array", "held"]));
    assert!(!is_known("plan.no-slip", "later", &["cancel"], &["array", "held"]));
    assert!(!is_known("plan.no-slip", "later", &["time"], &["array"]));
}

#[test]
fn an_entry_with_a_symptom_that_its_invariant_lacks_is_kept_and_remarked_on() {
    let known = known_of(
        "- {reason: x, invariant: plan.no-slip, symptom: Expected start slipped}\n- {reason: x, invariant: plan.kept, symptom: expected start slipped}",
    );
    let remarks: Vec<String> = known.remarks().collect();
    assert!(remarks.len() == 1 && remarks[0].contains("entry 2"), "{remarks:?}");
}

#[test]
fn a_bad_known_file_is_refused_on_its_line() {
    for (entry, cause) in [
        ("{reason: \"\", invariant: plan.no-slip, symptom: x}", "say why"),
        ("{reason: x, invariant: plan.noslip, symptom: x}", "no such invariant"),
        ("{reason: x, invariant: plan.no-slip, symptom: x, after: [audit, rstart]}", "after `rstart`"),
        (
            "{reason: x, invariant: plan.no-slip, symptom: x, after: [refused hold, refused time]}",
            "after `refused time`",
        ),
        ("{reason: x, invariant: plan.no-slip, symptom: x, after: [time, advance]}", "after `advance`"),
        ("{reason: x, invariant: plan.no-slip}", "symptom"),
        ("{reason: x, title: y, invariant: plan.no-slip, symptom: x}", "name it with `fault`"),
        ("{reason: x, invariant: plan.no-slip, symptom: x, width: [y]}", "width"),
    ] {
        let error = Known::parse(Path::new("known.yaml"), &format!("schema: 1\nfindings:\n  - {entry}\n"))
            .unwrap_err();
        assert!(error.line == Some(3) && error.cause.contains(cause), "{error}");
    }
}

#[test]
fn a_failed_expect_follows_from_a_new_finding_and_never_from_a_known_one() {
    let (slip, written) = (|| reference(Some("completing-slip")), built_in("completing-node-keeps-start"));
    let is_expect = |violation: &Violation| violation.invariant == Violation::EXPECT;
    let new = run(&Setup::new(&slip), &written).findings;
    assert!(
        new[0].consequences.iter().any(is_expect) && !new.iter().any(|found| is_expect(&found.violation))
    );

    let known = known_of(&new.iter().map(|finding| finding.known_entry.as_str()).collect::<String>());
    let report = run(&Setup { known, ..Setup::new(&slip) }, &written);
    assert_eq!(report.verdict, Verdict::Fail);
    assert!(report.findings.iter().all(|found| found.known != is_expect(&found.violation)));
}
