//! Which runs pass, which fail, and which have checked nothing.

use std::time::Duration;

use schedcheck::drive::{Campaign, Setup, fuzz, run};
use schedcheck::scenario;
use schedcheck_models::*;
use schedcheck_reports::{Status, Verdict};

use crate::altered::{altered, unsteady};
use crate::{INCIDENTS, built_in, cases, fuzz_underflow, on_one_node, reference, without_expects};

#[test]
fn the_whole_suite_passes_on_the_reference() {
    let suite = scenario::built_in().unwrap();
    let report = run(&Setup::new(&|| reference(None)), &suite);
    assert_eq!(report.scenarios.len(), suite.len());
    for result in &report.scenarios {
        assert!(result.status == Status::Passed && result.skipped.is_empty(), "{result:?}");
    }
    assert_eq!(report.verdict, Verdict::Pass);
}

#[test]
fn each_incident_trips_its_invariant_at_both_sizes() {
    for (fault, name, invariant) in INCIDENTS {
        for name in [name.to_string(), format!("{name}-at-scale")] {
            let report = run(&Setup::new(&|| reference(Some(fault))), &without_expects(&name));
            assert_eq!(report.verdict, Verdict::Fail, "{name}");
            assert!(
                report.findings[0].violation.invariant.starts_with(invariant),
                "{:?}",
                report.findings[0]
            );
        }
    }
}

#[test]
fn an_invariant_that_was_violated_as_a_consequence_has_not_passed() {
    let report = fuzz_underflow(1, Default::default(), &cases(100));
    let later = report.findings.iter().flat_map(|finding| &finding.consequences);
    let later: Vec<_> = report
        .invariants
        .iter()
        .filter(|result| later.clone().any(|seen| seen.invariant == result.id))
        .collect();
    assert!(
        report.invariants.iter().any(|result| result.status == Status::Consequence && result.violated == 0)
    );
    assert!(later.iter().all(|result| result.status != Status::Passed), "{later:?}");
}

#[test]
fn what_is_not_declared_is_unsupported() {
    let target = altered(
        |declared| {
            declared.features.retain(|feature| ![Feature::Epilog, Feature::Counters].contains(feature))
        },
        |_| Ok(reference(None)),
    );
    let mut written = built_in("completing-node-keeps-start");
    let report = run(&Setup::new(&target), &written);
    assert_eq!((report.scenarios[0].status, report.verdict), (Status::Unsupported, Verdict::Inconclusive));

    written.extend(built_in("cancel"));
    let report = run(&Setup::new(&target), &written);
    let status = |id: &str| report.invariants.iter().find(|result| result.id == id).unwrap().status;
    assert_eq!((report.cases, report.verdict), (1, Verdict::Pass));
    assert_eq!(status("counter.matches-jobs"), Status::Unsupported);
    assert!(report.invariants.iter().all(|result| (result.status == Status::Passed) == (result.applied > 0)));
    assert!(report.invariants.iter().any(|result| result.status == Status::NotExercised));
}

#[test]
fn a_target_that_fails_makes_the_run_inconclusive() {
    for error in [TargetError::Adapter, TargetError::Unavailable, TargetError::Unsupported] {
        let broken = altered(|_| {}, move |_| Err(error("broken".into())));
        let report = fuzz(&Setup::new(&broken), &Campaign::default());
        assert!(report.verdict == Verdict::Inconclusive && report.problems[0].contains("broken"));
    }
    let once = altered(
        |_| {},
        |n| if n == 3 { Err(TargetError::Adapter("lost".into())) } else { Ok(reference(None)) },
    );
    let report = fuzz(&Setup::new(&once), &cases(20));
    assert_eq!((report.cases, report.problems.len(), report.verdict), (19, 1, Verdict::Inconclusive));
}

/// A target that does nothing, and says so.
struct Refuser(Box<dyn Target>);

impl Target for Refuser {
    fn describe(&mut self) -> Result<Capabilities, TargetError> {
        self.0.describe()
    }

    fn start(&mut self, cluster: &Cluster) -> Result<(Promises, Observation), TargetError> {
        self.0.start(cluster)
    }

    fn step(&mut self, at: Seconds, actions: &[Action]) -> Result<(Vec<Reply>, Observation), TargetError> {
        Ok((vec![Reply::Refused("no".into()); actions.len()], self.0.step(at, &[])?.1))
    }

    fn audit(&mut self, audit: &Audit) -> Result<Books, TargetError> {
        self.0.audit(audit)
    }
}

#[test]
fn a_scheduler_that_refuses_everything_does_not_pass() {
    let refuser = || -> Box<dyn Target> { Box::new(Refuser(reference(None))) };
    // Its refusals are findings too, which are tolerated here.
    let setup = Setup { fail_on: Some(Severity::Crash), shrink_time: Duration::ZERO, ..Setup::new(&refuser) };
    let report = fuzz(&setup, &Campaign { focus: Some(Focus::Scheduling), ..cases(10) });
    assert_eq!(report.verdict, Verdict::Inconclusive);
    assert!(report.problems[0].starts_with("no job ever started: the target accepted 0 of"));

    let (idle, passed) = ((Status::NotExercised, Verdict::Inconclusive), (Status::Tolerated, Verdict::Pass));
    for (steps, refused, wanted) in [
        ("{submit: {job: a}}, {advance: 1h}", 1, idle),
        ("{submit: {job: a}}, {expect: {node: n0, state: idle}}", 1, idle),
        ("{submit: {job: a}}, {submit: {job: b}}, {expect: {accepted: false}}", 2, idle),
        ("{submit: {job: a}}, {expect: {accepted: false}}", 1, passed),
        ("{submit: {job: a}}, {drain: n0}, {expect: {job: a, state: gone}}", 2, passed),
        ("{reserve: {name: r, nodes: n0, duration: 1h}}", 1, passed),
    ] {
        let report = run(&setup, &[on_one_node(steps)]);
        assert_eq!((report.scenarios[0].status, report.verdict), wanted, "{steps}");
        assert_eq!(report.scenarios[0].refused.len(), refused, "{steps}");
    }
}

#[test]
fn accepted_is_about_the_last_step_with_actions_and_no_other() {
    let target = altered(unsteady, |_| Ok(reference(None)));
    for (step, accepted, verdict) in [
        ("{finish: b}", true, Verdict::Fail),
        ("{finish: b}", false, Verdict::Fail),
        ("{together: [{finish: b}, {hold: b}]}", true, Verdict::Fail),
        ("{finish: b}, {hold: b}", true, Verdict::Pass),
        ("{cancel: nosuch}, {advance: 10m}", false, Verdict::Pass),
    ] {
        let jobs = "{submit: {job: a, runtime: 5m}}, {submit: {job: b}}";
        let written = on_one_node(&format!("{jobs}, {step}, {{expect: {{accepted: {accepted}}}}}"));
        assert_eq!(run(&Setup::new(&target), &[written]).verdict, verdict, "{step}");
    }
}
