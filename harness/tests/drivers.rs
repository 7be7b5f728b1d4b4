//! `run`, `fuzz`, the shrinker and known findings, on the reference in process.

use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use schedcheck::drive::{Campaign, Event, Setup, fuzz, run};
use schedcheck::scenario::{self, Written};
use schedcheck::{Known, OutDir, runner};
use schedcheck_models::*;
use schedcheck_reference::Reference;
use schedcheck_reports::{Finding, Report, Reruns, Status, Verdict};

const INCIDENTS: [(&str, &str, &str); 3] = [
    ("completing-slip", "completing-node-keeps-start", "plan.no-slip"),
    ("suspended-underflow", "suspended-job-survives-reconfigure", "counter."),
    ("idle-shown-mixed", "idle-node-is-not-mixed", "node."),
];

fn reference(fault: Option<&str>) -> Box<dyn Target> {
    Box::new(Reference::new(fault.map(|name| name.parse().unwrap())))
}

fn built_in(name: &str) -> Vec<Written> {
    scenario::gather(&[name.into()]).unwrap()
}

fn without_expects(name: &str) -> Vec<Written> {
    let mut written = built_in(name);
    written[0].scenario.steps.retain(|step| !matches!(step, Step::Expect(_)));
    written
}

fn cases(count: u64) -> Campaign {
    Campaign { seed: 1, cases: Some(count), ..Campaign::default() }
}

/// A target that declares less than it could, and chooses anew what each cluster is.
struct Altered<'a> {
    declare: fn(&mut Capabilities),
    next: &'a (dyn Fn() -> Result<Box<dyn Target>, TargetError> + Sync),
    inner: Box<dyn Target>,
}

impl Target for Altered<'_> {
    fn describe(&mut self) -> Result<Capabilities, TargetError> {
        let mut capabilities = self.inner.describe()?;
        (self.declare)(&mut capabilities);
        Ok(capabilities)
    }

    fn start(&mut self, cluster: &Cluster) -> Result<(Promises, Observation), TargetError> {
        self.inner = (self.next)()?;
        self.inner.start(cluster)
    }

    fn step(&mut self, at: Seconds, actions: &[Action]) -> Result<(Vec<Reply>, Observation), TargetError> {
        self.inner.step(at, actions)
    }

    fn audit(&mut self, audit: &Audit) -> Result<Books, TargetError> {
        self.inner.audit(audit)
    }
}

/// `next` gets the number of the cluster, counted over all threads.
fn altered(
    declare: fn(&mut Capabilities),
    next: impl Fn(usize) -> Result<Box<dyn Target>, TargetError> + Sync + 'static,
) -> impl Fn() -> Box<dyn Target> + Sync {
    let started = AtomicUsize::new(0);
    let next = &*Box::leak(Box::new(move || next(started.fetch_add(1, Relaxed))));
    move || Box::new(Altered { declare, next, inner: reference(None) })
}

fn unsteady(capabilities: &mut Capabilities) {
    capabilities.deterministic = false;
}

fn known_of(entries: &str) -> Known {
    let text = format!("schema: 1\nfindings:\n{}", entries.replace("reason: \"\"", "reason: examined"));
    Known::parse(Path::new("known.yaml"), &text).unwrap()
}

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

fn fuzz_underflow(jobs: usize, known: Known, campaign: &Campaign) -> Report {
    fuzz(&Setup { jobs, known, ..Setup::new(&|| reference(Some("suspended-underflow"))) }, campaign)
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

#[test]
fn a_known_finding_fails_nothing_ends_no_case_and_is_not_shrunk() {
    let fault = || reference(Some("idle-shown-mixed"));
    let first = fuzz(&Setup::new(&fault), &cases(200));
    let entry = |finding: &Finding| {
        finding.known_entry.lines().take(3).map(|line| format!("{line}\n")).collect::<String>()
    };
    let known = known_of(&first.findings.iter().map(entry).collect::<String>());
    let second = fuzz(&Setup { known, ..Setup::new(&fault) }, &cases(200));
    assert_eq!((first.verdict, second.verdict), (Verdict::Fail, Verdict::Pass));
    assert!(second.steps > first.steps);
    assert!(second.findings.iter().all(|finding| finding.known && finding.shrunk_from.is_none()));
    let invariant = &first.findings[0].violation.invariant;
    assert!(second.invariants.iter().any(|result| result.id == *invariant && result.status == Status::Known));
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

#[test]
fn an_entry_matches_any_verb_and_all_of_its_context() {
    let known = known_of(
        "- {reason: x, invariant: plan.no-slip, symptom: later, after: [hold, time], with: [array, held]}",
    );
    let is_known = |invariant: &str, symptom: &str, after: &[&str], context: &[&str]| {
        let words = |words: &[&str]| words.iter().map(|word| word.to_string()).collect();
        let signature = Signature { symptom: symptom.into(), after: words(after), context: words(context) };
        let (expected, observed) = Default::default();
        !known.is_new(&Violation {
            invariant: invariant.into(),
            signature,
            step: None,
            time: Seconds::ZERO,
            subjects: Vec::new(),
            expected,
            observed,
            consequence: false,
        })
    };
    assert!(is_known("plan.no-slip", "later", &["time", "cancel"], &["array", "held", "requeued"]));
    assert!(!is_known("plan.kept", "later", &["time"], &["array", "held"]));
    assert!(!is_known("plan.no-slip", "gone", &["time"], &["array", "held"]));
    assert!(!is_known("plan.no-slip", "later", &["cancel"], &["array", "held"]));
    assert!(!is_known("plan.no-slip", "later", &["time"], &["array"]));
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
        ("{reason: x, invariant: plan.no-slip, symptom: x, width: [y]}", "width"),
    ] {
        let error = Known::parse(Path::new("known.yaml"), &format!("schema: 1\nfindings:\n  - {entry}\n"))
            .unwrap_err();
        assert!(error.line == Some(3) && error.cause.contains(cause), "{error}");
    }
}

#[test]
fn a_finding_on_an_unsteady_target_gets_its_rate() {
    for (faulty_starts, seen, verdict) in [(1, 0, Verdict::Inconclusive), (3, 2, Verdict::Fail)] {
        let target =
            altered(unsteady, move |n| Ok(reference((n < faulty_starts).then_some("completing-slip"))));
        let report = run(&Setup::new(&target), &without_expects("completing-node-keeps-start"));
        assert_eq!((report.findings[0].reruns, report.verdict), (Some(Reruns { seen, runs: 3 }), verdict));
    }
}

#[test]
fn a_generated_finding_that_never_returns_is_unconfirmed() {
    let fault = Some("idle-shown-mixed");
    let steady = altered(unsteady, move |_| Ok(reference(fault)));
    let report = fuzz(&Setup { jobs: 1, fail_fast: true, ..Setup::new(&steady) }, &cases(20_000));
    assert_eq!(report.findings[0].reruns, Some(Reruns { seen: 3, runs: 3 }));

    let case = report.findings[0].case;
    let once = altered(unsteady, move |n| Ok(reference(fault.filter(|_| n as u64 == case))));
    let report = fuzz(&Setup { jobs: 1, ..Setup::new(&once) }, &cases(case + 5));
    assert_eq!((report.findings[0].status(), report.verdict), (Status::Unconfirmed, Verdict::Inconclusive));
    assert_eq!(report.findings[0].shrunk_from, None);
}

#[test]
fn on_an_unsteady_target_a_case_goes_on_past_a_repeat() {
    let steps = |declare| {
        let target = altered(declare, |_| Ok(reference(Some("completing-slip"))));
        let report = fuzz(&Setup { jobs: 1, shrink_time: Duration::ZERO, ..Setup::new(&target) }, &cases(60));
        assert!(report.findings.iter().map(|finding| finding.occurrences).sum::<u64>() > 1);
        report.steps
    };
    assert!(steps(unsteady) > steps(|_| {}));
}

#[test]
fn without_time_to_shrink_a_finding_is_still_confirmed() {
    let target = altered(unsteady, |_| Ok(reference(Some("idle-shown-mixed"))));
    let setup = Setup { jobs: 1, fail_fast: true, shrink_time: Duration::ZERO, ..Setup::new(&target) };
    let finding = fuzz(&setup, &cases(20_000)).findings.remove(0);
    assert_eq!((finding.shrunk_from, finding.status()), (Some(finding.steps), Status::Failed));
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

fn on_one_node(steps: &str) -> Written {
    let text = format!("schema: 1\ncluster: {{nodes: [{{names: n0}}]}}\nsteps: [{steps}]");
    Written { source: String::new(), scenario: scenario::parse(Path::new("a"), &text).unwrap() }
}

#[test]
fn a_scheduler_that_refuses_everything_does_not_pass() {
    let refuser = || -> Box<dyn Target> { Box::new(Refuser(reference(None))) };
    let setup = Setup::new(&refuser);
    let report = fuzz(&setup, &Campaign { focus: Some(Focus::Scheduling), ..cases(10) });
    assert_eq!(report.verdict, Verdict::Inconclusive);
    assert!(report.problems[0].starts_with("no job ever started: the target accepted 0 of"));

    let (idle, passed) = ((Status::NotExercised, Verdict::Inconclusive), (Status::Passed, Verdict::Pass));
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
