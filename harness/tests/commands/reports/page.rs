//! report.html in a browser.

use serde_json::json;

use super::browser::Browser;
use crate::{Desk, EXAMPLE, SLIP};

fn open(browser: &mut Browser, code: i32, arguments: &[&str]) -> Desk {
    let desk = Desk::new();
    desk.schedcheck(code, arguments);
    browser.open(&desk.path("schedcheck-out/report.html"));
    desk
}

/// Tabs from the first finding's title to its steps.
fn focus_steps(browser: &mut Browser) {
    browser.evaluate("document.querySelector('.card > summary').focus()");
    browser.press("Tab");
    assert_eq!(browser.evaluate("document.activeElement.type"), "radio");
}

fn bars(browser: &mut Browser, kind: &str) -> Vec<String> {
    browser
        .shown(&format!(".track .{kind}"), "closest('.row').querySelector('.nodes').title + ': ' + e.title")
}

#[test]
fn the_keyboard_steps_through_a_slip() {
    let browser = &mut Browser::new();
    let _desk = open(browser, 1, &["run", EXAMPLE, "--target", SLIP]);
    assert!(browser.text("h1").starts_with("FAIL"));
    assert_eq!(browser.shown("h2", "innerText"), ["Findings", "Invariants", "Scenarios"]);
    assert!(browser.text("#invariants tbody tr:first-child").starts_with("failed\tplan.no-slip\t"));
    let plan = |nodes: [&str; 3], time| nodes.map(|node| format!("{node}: big planned {time}"));
    let slipped = plan(["n1", "n2", "n3"], "from 4h to 4h30m");
    assert_eq!(bars(browser, "planned"), slipped);
    assert_eq!(bars(browser, "completing"), ["n0: a completing from 1h"]);
    assert_eq!(browser.text(".timeline .flag"), "violation at 1h");
    assert_eq!(browser.text(".actions .pin"), "submit ×5");
    assert_eq!(browser.shown(".chart .point", "innerText"), ["3h", "4h"]);
    assert!(
        browser.text(".changes .concerned").contains("expected at 3h, on n[0-2]\tpending, expected at 4h")
    );

    focus_steps(browser);
    browser.press("ArrowUp");
    assert_eq!(bars(browser, "planned"), plan(["n0", "n1", "n2"], "from 3h to 3h30m"));
    assert!(bars(browser, "completing").is_empty() && browser.text(".timeline .flag").is_empty());
    browser.press("Home");
    for (step, job) in (1..).zip(["a", "b", "c", "d"]) {
        assert_eq!(bars(browser, "running").len(), step - 1);
        browser.press("ArrowDown");
        let changes = browser.text(".changes");
        assert!(
            changes.contains(&format!("step {step}")) && changes.contains(&format!("job {job}\t")),
            "{changes}"
        );
    }
    browser.press("End");
    assert_eq!(bars(browser, "planned"), slipped);
    assert!(browser.noise().is_empty(), "{:?}", browser.noise());

    // The check itself can fail.
    browser.evaluate("console.error('heard')");
    assert_eq!(browser.noise().len(), 1);
}

#[test]
fn each_incident_gets_its_picture() {
    let browser = &mut Browser::new();
    for (fault, scenario, selector, wanted) in [
        ("health-check-slip", "health-check-keeps-start", ".track .health-check", "health check"),
        ("suspended-underflow", "suspended-job-survives-reconfigure", ".track .suspended", "suspended"),
        (
            "cleaning-underflow",
            "cleaning-job-survives-reconfigure",
            ".changes .concerned ins",
            "0 of 1 craynetwork",
        ),
        ("idle-shown-mixed", "idle-node-is-not-mixed", ".changes .concerned ins", "mixed"),
        ("buffer-size-32-bit", "buffer-size-survives-restart", ".chart .point", "218016M\n928M"),
        ("event-left-open", "board-swap-event-closes", "tr.concerned", "down\t0\t4,915,200"),
        ("sorted-node-index", "snowflake-order", ".side", "query for node snowflake"),
        ("event-left-open", "board-swap-event-closes", ".audits .pin", "read"),
        ("busy-midplane-looks-free", "busy-midplane-is-not-free", ".midplane:first-child", "a\nb\nwhole"),
    ] {
        let _desk = open(browser, 1, &["run", scenario, "--target", &format!("reference:{fault}")]);
        let text = browser.text(selector);
        assert!(text.contains(wanted), "{fault}: {text}");
        focus_steps(browser);
        ["Home", "ArrowDown", "End"].into_iter().for_each(|key| browser.press(key));
        assert_eq!(browser.text(selector), text, "{fault}");
        assert!(browser.noise().is_empty(), "{fault}: {:?}", browser.noise());
    }
}

#[test]
fn thousands_of_nodes_take_a_few_rows_and_fit_a_narrow_window() {
    let browser = &mut Browser::new();
    let desk = open(browser, 1, &["run", "completing-node-keeps-start-at-scale", "--target", SLIP]);
    let counts = browser.shown(".nodes small", "innerText.replace(/\\D/g, '')");
    assert_eq!(counts.iter().map(|count| count.parse::<u32>().unwrap()).sum::<u32>(), 5_576);
    assert!(counts.len() < 12 && desk.read("schedcheck-out/report.html").len() < 100_000);
    let phone = json!({"width": 400, "height": 800, "deviceScaleFactor": 1, "mobile": false});
    browser.call("Emulation.setDeviceMetricsOverride", phone);
    assert_eq!(browser.evaluate("document.documentElement.scrollWidth <= innerWidth"), true);
    assert!(browser.noise().is_empty(), "{:?}", browser.noise());
}

#[test]
fn a_diff_shows_both_targets_side_by_side() {
    let browser = &mut Browser::new();
    let starts = |browser: &mut Browser| browser.shown(".queue", "innerText.trim()");
    // What broke and what healed each stay on their own target's side.
    for (code, target, against, times) in
        [(1, SLIP, "reference", ["3h", "4h"]), (0, "reference", SLIP, ["4h", "3h"])]
    {
        let _desk = open(browser, code, &["diff", EXAMPLE, "--target", target, "--against", against]);
        assert_eq!(starts(browser), times.map(|time| format!("Waiting: big (expected at {time})")));
        let tops = browser.shown(".timeline .plot", "getBoundingClientRect().top.toFixed()");
        assert!(tops.len() == 2 && tops[0] == tops[1], "{tops:?}");
        focus_steps(browser);
        browser.press("ArrowUp");
        assert_eq!(starts(browser), ["Waiting: big (expected at 3h)"; 2]);
        assert!(browser.noise().is_empty(), "{:?}", browser.noise());
    }
}

#[test]
fn a_difference_opens_at_the_step_in_which_the_schedules_part() {
    let (desk, browser) = (Desk::new(), &mut Browser::new());
    let steps = "[submit: {job: a}, submit: {job: b}, submit: {job: c}, restart, finish: a, advance: 1m]";
    desk.write("queue.yaml", &format!("{{schema: 1, cluster: {{nodes: [{{names: n0}}]}}, steps: {steps}}}"));
    desk.schedcheck(0, &["diff", "queue.yaml", "--against", "reference:newest-job-first"]);
    browser.open(&desk.path("schedcheck-out/report.html"));
    assert!(browser.text("#differences label:has(:checked)").contains("finish a"));
    let running = browser.shown("#differences .track .running.live", "innerText");
    assert_eq!(running, ["c", "b"]);
}

#[test]
fn a_merged_campaign_is_drawn_from_saved_histories() {
    let desk = Desk::new();
    let campaign =
        ["fuzz", "--target", SLIP, "--focus", "scheduling", "--seed", "32", "--cases", "1", "--out", "shard"];
    desk.schedcheck(1, &campaign);
    desk.schedcheck(1, &["merge", "shard"]);
    let pictures = |folder: &str| {
        let page = desk.read(&format!("{folder}/report.html"));
        page[page.find("<div class=\"stepper").unwrap()..page.find("<dl class=\"facts\">").unwrap()]
            .to_string()
    };
    assert_eq!(pictures("schedcheck-out"), pictures("shard"));
}

#[test]
fn the_scenario_can_be_copied_from_the_page_and_run() {
    let browser = &mut Browser::new();
    let campaign = ["fuzz", "--target", SLIP, "--focus", "scheduling", "--seed", "32", "--cases", "1"];
    let desk = open(browser, 1, &campaign);
    let found = desk.report()["findings"][0].take();
    let copied = browser.evaluate("document.querySelector('.copy').click(), getSelection().toString()");
    desk.write("copied.yaml", copied.as_str().unwrap());
    desk.schedcheck(1, &["run", "copied.yaml", "--target", SLIP]);
    for key in ["invariant", "step", "observed"] {
        assert_eq!(desk.report()["findings"][0][key], found[key]);
    }
    desk.schedcheck(0, &["run", "copied.yaml"]);
}

#[test]
fn neither_a_phone_nor_paper_cuts_what_matters() {
    let browser = &mut Browser::new();
    let phone = json!({"width": 390, "height": 800, "deviceScaleFactor": 1, "mobile": false});
    browser.call("Emulation.setDeviceMetricsOverride", phone);
    let cut = |browser: &mut Browser, selector: &str, size: &str| {
        let own = browser.shown(selector, &format!("scroll{size} > e.client{size} + 1 ? e.innerText : ''"));
        assert!(!own.is_empty() && own.iter().all(String::is_empty), "{selector}: {own:?}");
    };
    for (fault, scenario) in [("completing-slip", EXAMPLE), ("event-left-open", "board-swap-event-closes")] {
        let _desk = open(browser, 1, &["run", scenario, "--target", &format!("reference:{fault}")]);
        cut(browser, "html, .scroll, .bar.concerned:not(.planned-before) span", "Width");
        browser.call("Emulation.setEmulatedMedia", json!({"media": "print"}));
        cut(browser, ".steps > div, .scenario, .contrast dd", "Height");
        browser.call("Emulation.setEmulatedMedia", json!({"media": ""}));
    }
}
