//! The JSON Schema, JUnit, the summary and the terminal.

use std::process::{Command, Stdio};

use super::SCHEMA;
use crate::{BINARY, Desk, EXAMPLE, SLIP};

#[test]
fn the_committed_schema_is_current_and_real_reports_meet_it() {
    let desk = Desk::new();
    let is_current = desk.schedcheck(0, &["schema", "report"]) == desk.read(SCHEMA);
    assert!(is_current, "run `schedcheck schema report > docs/report.schema.json`");
    let one_case = ["--focus", "scheduling", "--cases", "1", "--seed"];
    let runs: [(i32, &[&str]); 6] = [
        (1, &["run", EXAMPLE, "board-swap-event-closes", "--target", "reference:event-left-open"]),
        (1, &[&["fuzz", "--target", SLIP][..], &one_case, &["32"]].concat()),
        (0, &[&["fuzz"][..], &one_case, &["18446744073709551615"]].concat()),
        (3, &["run", EXAMPLE, "--target", "exec:false"]),
        (0, &["diff", EXAMPLE, "--against", SLIP]),
        (1, &["diff", EXAMPLE, "--against", "reference", "--target", SLIP]),
    ];
    let mut reports = Vec::new();
    for (number, (code, arguments)) in runs.into_iter().enumerate() {
        desk.schedcheck(code, &[arguments, &["--out", &number.to_string()]].concat());
        reports.push(format!("{number}/report.json"));
    }
    desk.validate(0, &reports.iter().map(String::as_str).collect::<Vec<_>>());
    for (report, right, wrong) in
        [(&reports[0], "\"fail\"", "\"maybe\""), (&reports[4], "\"healed\": [", "\"healed\": [1,")]
    {
        desk.write("edited.json", &desk.read(report).replacen(right, wrong, 1));
        desk.validate(1, &["edited.json"]);
    }
}

#[test]
fn junit_and_the_summary_agree_with_the_exit_code() {
    let desk = Desk::new();
    let ends = || ["failure", "error"].map(|end| desk.junit(&format!("count(//{end})")));
    desk.schedcheck(0, &["run", EXAMPLE]);
    assert_eq!(ends(), ["0", "0"]);
    assert_eq!(desk.junit("//testcase[@name='block.wiring']/skipped/@message"), "not exercised");
    assert!(desk.summary_html().contains("<h2>schedcheck: PASS</h2>"));

    desk.write_bare_example("slip.yaml");
    desk.schedcheck(1, &["run", "slip.yaml", "--target", SLIP]);
    assert_eq!(ends(), ["3", "0"]);
    assert_eq!(desk.junit("sum(//testsuite/@failures)"), "3");
    assert_eq!(desk.junit("sum(//testsuite/@tests) = count(//testcase)"), "true");
    for text in [desk.junit("//testcase[@name='plan.no-slip']/failure"), desk.summary_html()] {
        assert!(text.contains("it is expected at 4h") && text.contains("schedcheck run --target"), "{text}");
    }

    let entry = desk.read("schedcheck-out/findings/1/known.yaml").replace("reason: \"\"", "reason: planted");
    desk.write("known.yaml", &entry);
    desk.schedcheck(0, &["run", "slip.yaml", "--target", SLIP, "--known", "known.yaml"]);
    assert_eq!(ends(), ["0", "0"]);
    assert!(desk.junit("//testcase[@name='plan.no-slip']/skipped").contains("planted"));

    desk.schedcheck(3, &["run", EXAMPLE, "--target", "exec:false"]);
    assert_eq!(ends(), ["0", "1"]);
    assert!(desk.junit("//error").contains("problem: "));

    desk.schedcheck(0, &["diff", EXAMPLE, "--against", SLIP]);
    assert_eq!(ends(), ["0", "0"]);
    assert!(desk.summary_html().contains("healed: <code>plan.no-slip"));
}

#[test]
fn another_programs_file_is_not_replaced() {
    for name in ["report.html", "junit.xml", "summary.md"] {
        let desk = Desk::new();
        desk.write(name, "mine");
        assert!(desk.schedcheck(2, &["run", EXAMPLE, "--out", "."]).contains(name));
        assert_eq!(desk.read(name), "mine");
    }
}

#[test]
fn colour_needs_a_terminal_and_no_objection() {
    let desk = Desk::new();
    let on_terminal = |no_color: &str| {
        let mut script = Command::new("script");
        script.args(["-qec", &format!("\"$BINARY\" run {EXAMPLE} 2>/dev/null"), "/dev/null"]);
        desk.exits(0, script.envs([("BINARY", BINARY), ("TERM", "xterm"), ("NO_COLOR", no_color)]))
    };
    assert!(on_terminal("").contains("\x1b[32mPASS"));
    for plain in [on_terminal("1"), desk.schedcheck(0, &["run", EXAMPLE])] {
        assert!(plain.contains("PASS") && !plain.contains('\x1b'), "{plain}");
    }
}

#[test]
fn a_closed_pipe_changes_neither_the_exit_code_nor_the_files() {
    let desk = Desk::new();
    let campaign = ["fuzz", "--target", SLIP, "--focus", "scheduling", "--seed", "32", "--cases", "1"];
    for (code, arguments) in
        [(1, &campaign[..]), (0, &["list", "faults"]), (0, &["schema", "report"]), (2, &["run", "nosuch"])]
    {
        let closed = || Stdio::from(std::io::pipe().unwrap().1);
        desk.exits(code, Command::new(BINARY).args(arguments).stdout(closed()).stderr(closed()));
    }
    assert_eq!(desk.junit("count(//failure)"), "2");
}
