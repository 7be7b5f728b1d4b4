//! Every format puts the gravest fault first, groups its symptoms, and numbers findings as their folders.

use serde_json::{Value, json};

use super::browser::Browser;
use crate::Desk;

const FAULTY: &str = "--target reference:drained-node-used";

/// Findings 1 and 3 are one fault of display, and in finding 2 a job starts that must not.
fn desk() -> Desk {
    let desk = Desk::new();
    for (name, steps) in [
        ("1", "submit: {job: a}, drain: n0, submit: {job: b}"),
        ("2", "drain: n0, submit: {job: c, user: ann}"),
        ("3", "submit: {job: d}, drain: n0, submit: {job: e}"),
    ] {
        let text = format!(
            "{{schema: 1, cluster: {{nodes: [{{names: n0}}], users: [user, ann]}}, steps: [{steps}]}}"
        );
        desk.write(&format!("cases/{name}.yaml"), &text);
    }
    desk
}

fn of_findings(report: &Value, key: &str) -> Value {
    report["findings"].as_array().unwrap().iter().map(|finding| finding[key].clone()).collect()
}

#[test]
fn the_gravest_finding_comes_first_in_every_format() {
    let (desk, browser) = (desk(), &mut Browser::new());
    let terminal = desk.line(1, &format!("run cases -j1 {FAULTY}"));
    let report = desk.report();
    assert_eq!(of_findings(&report, "severity"), json!(["work", "display", "display"]));
    assert_eq!(of_findings(&report, "group"), json!([1, 2, 2]));
    assert_eq!(report["findings"][0]["scenario"], "findings/2/scenario.yaml");
    let sentence = "After `submit` of ann's job c at 0s, a job was on node n0, which is out of service.";
    assert_eq!(report["findings"][0]["summary"], sentence);
    assert!(terminal.starts_with(&format!("finding 2 (work): {sentence}\n")), "{terminal}");
    assert!(terminal.rfind("finding 3 (display)") < terminal.find("applied"));
    assert!(desk.read("schedcheck-out/summary.md").contains(&format!("first\n\n- **work** `` {sentence}")));
    assert!(desk.junit("//testsuite[@name='invariants']/testcase[1]/failure/@message").contains(sentence));

    browser.open(&desk.path("schedcheck-out/report.html"));
    assert_eq!(browser.shown(".card", "id"), ["finding-2", "finding-1", "finding-3"]);
    assert_eq!(browser.shown(".fault .folder", "innerText"), ["#1", "#3"]);
    assert_eq!(browser.shown(".ranking li > a", "hash"), ["#finding-2", "#finding-1"]);
    assert_eq!(
        browser.text("time").replacen(' ', "T", 1),
        format!("{} UTC", report["date"].as_str().unwrap())
    );
}

#[test]
fn known_findings_follow_new_ones_under_the_title_of_their_fault() {
    let desk = desk();
    let entry = "{reason: planted, fault: drains, title: Drains are ignored, invariant: alloc.usable-nodes, \
                 symptom: start on a drained node}";
    desk.write("known.yaml", &format!("{{schema: 1, findings: [{entry}]}}"));
    let terminal = desk.line(1, &format!("run cases --known known.yaml {FAULTY}"));
    assert_eq!(of_findings(&desk.report(), "known"), json!([false, false, true]));
    let files =
        ["report.html", "junit.xml", "summary.md"].map(|name| desk.read(&format!("schedcheck-out/{name}")));
    assert!(files.iter().chain([&terminal]).all(|text| text.contains("drains: Drains are ignored")));
}

#[test]
fn fail_on_sets_the_exit_code_of_all_but_certify() {
    let desk = desk();
    for command in ["run", "diff --against reference"] {
        desk.line(1, &format!("{command} cases --fail-on work {FAULTY}"));
        assert!(
            desk.line(0, &format!("{command} cases --fail-on crash {FAULTY}"))
                .contains("3 tolerated below crash")
        );
        assert_eq!(desk.junit("count(//failure | //error)"), "0");
        desk.validate(0, &["schedcheck-out/report.json"]);
    }
    let campaign =
        "fuzz --target reference:idle-shown-mixed --seed 1 --cases 40 --shrink-time 0s --fail-on crash";
    (1..=2).for_each(|shard| drop(desk.line(0, &format!("{campaign} --shard {shard}/2 --out {shard}"))));
    desk.line(0, &format!("{campaign} --out whole"));
    desk.line(1, "merge 1 2");
    assert_eq!(desk.junit("//testcase[@name='node.state']/failure/@type"), "failed");
    desk.line(0, "merge 1 2 --fail-on crash");
    assert_eq!(desk.report()["excuses"], desk.json("whole/report.json")["excuses"]);
    assert_ne!(desk.report()["excuses"], json!([]));
    desk.line(1, &format!("{} --out strict", campaign.replace(" --fail-on crash", "")));
    assert!(desk.line(3, "merge strict --fail-on crash").contains("give the shards that option too"));
    let trace = concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/trace.swf");
    for (code, fail_on) in [(1, "policy"), (0, "work")] {
        desk.schedcheck(
            code,
            &["replay", trace, "--target", "reference:backfill-ignores-plan", "--fail-on", fail_on],
        );
    }
    desk.line(2, "certify --profile core --fail-on crash");
    assert!(desk.line(2, "run --fail-on fatal").contains("display, books, policy, work, crash"));
}
