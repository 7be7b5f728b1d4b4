//! A latest start, a reason and the figures of the books.

use crate::Desk;

const STEPS: &str = "schema: 1
cluster: {accounting: true, nodes: [{names: n1, cpus: 2}], users: [ann, bob]}
steps:
  - submit: {job: a, cpus: 2, limit: 3h, user: ann}
  - submit: {job: b, cpus: 2, limit: 1h, user: bob}
  - submit: {job: held, hold: true}
  - submit: {job: dropped, hold: true}
  - cancel: dropped
  - at: 2h
";

/// Plays all in one scenario, and returns whether each held.
fn verdicts(target: &str, expectations: &[&str]) -> Vec<bool> {
    let desk = Desk::new();
    let steps = String::from_iter(expectations.iter().map(|own| format!("  - expect: {{{own}}}\n")));
    let text = STEPS.replace("users:", "min_job_age: 1d, users:") + &steps;
    let scenario = schedcheck::scenario::parse(&desk.path("case.yaml"), &text).unwrap();
    let mut remote = schedcheck::protocol::Remote::new({
        let target = target.to_string();
        move || {
            let mut serve = std::process::Command::new(crate::BINARY);
            serve.args(["serve", &target]);
            serve
        }
    });
    let declared = schedcheck_models::Target::describe(&mut remote).unwrap();
    let outcome = schedcheck::runner::record(&mut remote, &declared, &scenario, &mut |_| false);
    assert!(
        outcome.error.is_none() && outcome.violations.iter().all(|own| own.invariant == "scenario.expect")
    );
    let again = schedcheck::runner::judge_again(outcome.history.as_ref().unwrap(), &mut |_| false);
    assert_eq!(again.violations, outcome.violations);
    (6..6 + expectations.len())
        .map(|step| outcome.violations.iter().all(|own| own.step != Some(step)))
        .collect()
}

#[track_caller]
fn check(target: &str, table: &[(&str, bool)]) {
    let expectations = Vec::from_iter(table.iter().map(|(own, _)| *own));
    let verdicts = verdicts(target, &expectations);
    assert_eq!(Vec::from_iter(expectations.into_iter().zip(verdicts)), table, "{target}");
}

const ON_ANY_TARGET: [(&str, bool); 13] = [
    ("job: a, latest_start: 1m", true),
    ("job: b, latest_start: 3h5m", true),
    ("job: b, latest_start: 2h50m", false),
    ("job: held, latest_start: 9d", false),
    ("job: dropped, latest_start: 9d", false),
    ("job: a, reason: Resources", false),
    ("books: {allocated: 7200, down: 0, reported: 7200}", true),
    ("books: {from: 0s, to: 2h, used: 14400, user: ann}", true),
    ("books: {from: 1h, used: 0, user: bob}", true),
    ("books: {from: 1h, allocated: 7100}", false),
    ("books: {from: 1h, allocated: 7100, within: 100}", true),
    ("books: {from: 1h, allocated: 7200, idle: 1}", false),
    ("books: {from: 2h, down: 0}", false),
];

#[test]
fn each_holds_or_fails_alike_on_the_reference_and_on_slurm() {
    check("reference", &ON_ANY_TARGET);
    let reasons = [
        ("job: b, reason: Resources", true),
        ("job: held, reason: jobhelduser", true),
        ("job: b, reason: Priority", false),
        ("job: b, reason: Res", false),
    ];
    check("slurm", &[&ON_ANY_TARGET[..], &reasons].concat());
}

#[test]
fn a_reason_is_no_pass_on_a_target_that_shows_none() {
    let desk = Desk::new();
    desk.write("case.yaml", &format!("{STEPS}  - expect: {{job: b, reason: Resources}}\n"));
    assert!(desk.line(3, "run case.yaml").contains("does not show why a job waits"));
}

#[test]
fn one_that_makes_no_sense_is_refused() {
    let desk = Desk::new();
    for (expectation, cause) in [
        ("node: n1, latest_start: 1h", "only a job has"),
        ("blocks: {count: 1}, latest_start: 1h", "needs one of `job`"),
        ("job: a, reason: ' '", "the reason is empty"),
        ("books: {}", "expects nothing"),
        ("books: {from: 30m, down: 0}", "a whole one"),
        ("books: {from: 2h, to: 1h, down: 0}", "later than `from`"),
        ("books: {to: 40d, down: 0}", "longer than 31d"),
        ("books: {down: 0, user: ann}", "go with `used`"),
        ("books: {used: 0, user: eve}", "eve"),
    ] {
        desk.write("case.yaml", &format!("{STEPS}  - expect: {{{expectation}}}\n"));
        let text = desk.line(2, "run case.yaml");
        assert!(text.contains(cause), "{expectation}: {text}");
    }
}
