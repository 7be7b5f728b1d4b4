//! Runs that share an output folder, or play what it holds.

use std::process::Child;

use serde_json::json;

use super::{Desk, SLIP, slip_campaign};

#[test]
fn runs_that_share_a_folder_each_keep_their_report_and_their_finding() {
    let desk = Desk::new();
    desk.write_bare_example("slip.yaml");
    let runs: Vec<Child> =
        (0..6).map(|_| desk.command(&["run", "slip.yaml", "--target", SLIP]).spawn().unwrap()).collect();
    runs.into_iter().for_each(|mut run| assert_eq!(run.wait().unwrap().code(), Some(1)));
    let names = ["report", "report.1", "report.2", "report.3", "report.4", "report.5"];
    let mut saved = names
        .map(|name| desk.json(&format!("schedcheck-out/{name}.json"))["findings"][0]["scenario"].to_string());
    saved.sort();
    assert_eq!(saved, [1, 2, 3, 4, 5, 6].map(|number| format!("\"findings/{number}/scenario.yaml\"")));
}

#[test]
fn a_rerun_plays_each_new_finding_once_and_saves_no_copy() {
    let desk = Desk::new();
    let rerun = format!("run --rerun --target {SLIP}");
    assert!(desk.line(2, &rerun).contains("no run has saved a new finding"));
    for _ in 0..2 {
        desk.line(1, &slip_campaign("--fail-fast"));
    }
    let saved = desk.read("schedcheck-out/findings/1/finding.json");
    desk.line(1, &rerun);
    assert_eq!((&desk.report()["cases"], desk.saved_findings()), (&json!(1), 2));
    assert_eq!(desk.report()["findings"][0]["scenario"], "findings/1/scenario.yaml");
    assert_eq!(desk.read("schedcheck-out/findings/1/finding.json"), saved);
    desk.line(0, "run --rerun --target reference");
    assert!(desk.line(2, "run --rerun").contains("--target"));
}
