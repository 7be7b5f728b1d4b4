//! Names and an adapter's words stay text wherever they go.

use std::process::Command;

use schedcheck_reports::printable;
use serde_json::json;

use super::browser::Browser;
use crate::{BINARY, Desk, SLIP};

/// Whatever ran this as a command, or took it as markup, would leave a `canary` behind.
const HOSTILE: &str = "</script></pre>]]>--><img id=canary src=canary>\"' onfocus='x' &lt; | ``` [a](canary) www.canary.test\n\
    ```\n# canary\r\x1b[31m\u{9b}\u{202e}\u{ffff}$(touch canary) `touch canary`;touch canary \\";

/// The incident's slip, with every name hostile.
fn scenario() -> String {
    let name = |suffix: &str| format!("{HOSTILE}{suffix}");
    let submit = |job: &str, node: &str, limit: &str| json!({"submit": {"job": name(job), "nodelist": node, "limit": limit, "epilog": "held"}});
    let scenario = json!({
        "schema": 1, "name": HOSTILE, "about": HOSTILE,
        "cluster": {"nodes": [{"names": "n[0-1]"}], "users": [HOSTILE], "partitions": [{"name": HOSTILE}], "licenses": {HOSTILE: 1}},
        "steps": [
            submit("a", "n0", "1h"),
            submit("b", "n1", "2h"),
            {"reserve": {"name": HOSTILE, "nodes": "n1", "start": "3d", "duration": "1h"}},
            {"submit": {"job": HOSTILE, "nodes": 2, "licenses": {HOSTILE: 1}, "limit": "10m"}},
            {"advance": "65m"},
            {"end_epilog": name("a")},
            {"cancel": name("b")},
            {"end_epilog": name("b")},
            {"advance": "5m"},
            {"expect": {"job": HOSTILE, "state": "running", "partition": HOSTILE}},
        ],
    });
    let spelled = |c: char| if c.is_ascii() { c.to_string() } else { format!("\\u{:04x}", c as u32) };
    scenario.to_string().chars().map(spelled).collect()
}

/// Each format must hold the text, line by line, and nothing that the text could have made.
#[track_caller]
fn check_formats(desk: &Desk, browser: &mut Browser, terminal: &str, text: &str) {
    browser.open(&desk.path("schedcheck-out/report.html"));
    let made = "#canary, [onfocus], img, a:not([href^='#finding-']), script:not(body > script:last-child)";
    assert_eq!(browser.evaluate(&format!("document.querySelectorAll({}).length", json!(made))), 0);
    let page = browser.text("main");
    assert!(browser.noise().is_empty(), "{:?}", browser.noise());
    desk.write("summary.html", &format!("<meta charset=utf-8>{}", desk.summary_html()));
    browser.open(&desk.path("summary.html"));
    assert_eq!(browser.evaluate("document.querySelectorAll('img, a, script, table, h1').length"), 0);
    let (summary, junit) = (browser.text("body"), desk.junit("/"));
    assert_eq!(desk.junit("count(//img)"), "0");
    for (format, shown) in [("terminal", terminal), ("page", &page), ("summary", &summary), ("JUnit", &junit)]
    {
        assert!(text.split('\n').all(|line| shown.contains(&printable(line))), "{format}: {shown}");
        let raw =
            shown.chars().find(|&c| !"\n\t".contains(c) && printable(&c.to_string()).len() != c.len_utf8());
        assert_eq!(raw, None, "{format}");
    }
    desk.validate(0, &["schedcheck-out/report.json"]);
    assert!(!desk.path("canary").exists());
}

#[test]
fn names_stay_text_in_every_format() {
    let (desk, browser) = (Desk::new(), &mut Browser::new());
    let file = format!("{}.yaml", HOSTILE.replace('/', ""));
    desk.write(&file, &scenario());
    for command in [&["run"][..], &["diff", "--against", "reference"]] {
        let terminal = desk.schedcheck(1, &[command, &[&file, "--target", SLIP]].concat());
        check_formats(&desk, browser, &terminal, HOSTILE);
        assert_eq!(desk.report()["findings"][0]["subjects"][0]["job"], HOSTILE);
    }
    let load = |name: &str| schedcheck::scenario::load(&desk.path(name)).unwrap();
    let (saved, mut written) = (load("schedcheck-out/findings/1/scenario.yaml"), load(&file));
    written.steps.truncate(5);
    assert_eq!(saved, written);
}

#[test]
fn an_adapters_words_stay_text_in_every_format() {
    let (desk, browser) = (Desk::new(), &mut Browser::new());
    desk.write("case.yaml", "{schema: 1, cluster: {nodes: [{names: n0}], select: whole-node, backfill: none}, steps: [submit: {job: a}]}");
    let avoid = json!([{"verb": "restart", "while_job": "running", "why": HOSTILE}]);
    let described = json!({"described": {"protocol": 1, "capabilities": {"name": HOSTILE, "version": HOSTILE, "features": [], "deterministic": true, "avoid": avoid}}});
    desk.write("described", &format!("{described}\n"));
    desk.write(
        "adapter",
        "while read -r call; do case $call in *describe*) cat described;; *) cat answer;; esac; done",
    );
    let errors = [
        (1, json!({"died": {"kind": HOSTILE, "detail": HOSTILE}})),
        (3, json!({"adapter": HOSTILE})),
        (3, json!({"unsupported": HOSTILE})),
    ];
    for (code, error) in errors {
        desk.write("answer", &format!("{}\n", json!({"error": error})));
        let terminal = desk.schedcheck(code, &["run", "case.yaml", "--target", "exec:sh adapter"]);
        check_formats(&desk, browser, &terminal, HOSTILE);
    }
    // The entry that accepts the death names its kind.
    let entry = desk.read("schedcheck-out/findings/1/known.yaml").replace("reason: \"\"", "reason: planted");
    desk.write("known.yaml", &entry);
    assert!(schedcheck::Known::load(&desk.path("known.yaml")).is_ok(), "{entry}");

    desk.write("words", HOSTILE);
    let terminal =
        desk.schedcheck(3, &["run", "case.yaml", "--target", "exec:cat words >&2; cat words; echo"]);
    check_formats(&desk, browser, &terminal, "<img id=canary src=canary>");
}

#[test]
fn a_replay_command_runs_as_it_is_given() {
    let desk = Desk::new();
    desk.write("case.yaml", &scenario());
    let target = format!("exec:schedcheck serve {SLIP} # {}", HOSTILE.replace('\n', " "));
    let folder = std::path::Path::new(BINARY).parent().unwrap().display();
    let path = format!("{folder}:{}", std::env::var("PATH").unwrap());
    let out = format!("-{}", HOSTILE.replace('/', ""));
    let arguments = ["run", "case.yaml", "--target", &target, &format!("--out={out}")];
    desk.exits(1, Command::new(BINARY).args(arguments).env("PATH", &path));
    let report: serde_json::Value = serde_json::from_str(&desk.read(&format!("{out}/report.json"))).unwrap();
    let replay = report["findings"][0]["replay"].as_str().unwrap();
    desk.exits(1, Command::new("sh").args(["-c", replay]).env("PATH", &path));
    assert_eq!(desk.report()["findings"][0]["observed"], report["findings"][0]["observed"]);
    assert!(!desk.path("canary").exists());
}

/// The last step expects the job to run in its partition, so Slurm must have taken each name as one word.
#[cfg(target_os = "linux")]
#[test]
fn names_stay_text_in_slurm_commands() {
    let desk = Desk::new();
    desk.write("case.yaml", &scenario());
    desk.schedcheck(0, &["run", "case.yaml", "--target", "slurm"]);
    let result = desk.report()["scenarios"][0].take();
    assert_eq!(
        (&result["status"], &result["refused"], &result["skipped"]),
        (&json!("passed"), &json!([]), &json!([]))
    );
    assert!(!desk.path("canary").exists());
}
