//! Runs that share an output folder, or play what it holds.

use std::process::Child;

use serde_json::json;

use super::{Desk, SLIP, slip_campaign};

const TRACE: &str = "; MaxProcs: 4\n1 0 -1 100 3 -1 -1 3 120 -1 1\n2 10 -1 60 4 -1 -1 4 60 -1 1\n";

#[cfg(unix)]
#[test]
fn no_output_replaces_an_input_by_any_name() {
    use std::os::unix::fs::symlink;
    let (desk, known) = (Desk::new(), "schema: 1\nfindings: []\n");
    desk.write("t.swf", TRACE);
    desk.write("known.yaml", known);
    symlink("known.yaml", desk.path("soft")).unwrap();
    symlink(".", desk.path("here")).unwrap();
    std::fs::hard_link(desk.path("known.yaml"), desk.path("hard")).unwrap();
    for starts in ["known.yaml", "soft", "hard", "here/t.swf", "here/schedcheck-out/report.json"] {
        let text = desk.line(2, &format!("replay t.swf --known known.yaml --starts {starts}"));
        assert!(text.contains("would replace") && text.contains("--starts"), "{text}");
    }
    assert_eq!((desk.read("known.yaml"), desk.read("t.swf")), (known.into(), TRACE.into()));
    desk.write("adapter", "");
    assert!(desk.line(2, "replay t.swf --target exec:./adapter --starts adapter").contains("would replace"));

    desk.line(0, "fuzz --seed 1 --cases 50");
    let report = desk.read("schedcheck-out/report.json");
    desk.write("shard/notes", "");
    symlink("../schedcheck-out/report.json", desk.path("shard/report.json")).unwrap();
    for line in ["fuzz --focus scheduling --bytes shard/report.json", "merge shard"] {
        assert!(desk.line(2, line).contains("choose another --out"));
    }
    assert_eq!(desk.read("schedcheck-out/report.json"), report);
}

#[cfg(unix)]
#[test]
fn an_output_is_written_through_a_link_keeps_its_mode_and_may_be_a_stream() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let desk = Desk::new();
    desk.write("t.swf", TRACE);
    symlink("real", desk.path("link")).unwrap();
    desk.line(0, "replay t.swf --starts link");
    std::fs::set_permissions(desk.path("real"), PermissionsExt::from_mode(0o640)).unwrap();
    desk.line(0, "replay t.swf --starts link");
    assert_eq!(desk.path("real").metadata().unwrap().permissions().mode() & 0o777, 0o640);
    assert!(desk.path("link").is_symlink() && desk.read("real") == "1 0\n2 100\n");
    assert!(desk.line(0, "replay t.swf --starts /dev/stdout").starts_with("1 0\n2 100\n"));
}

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
    desk.line(1, &slip_campaign("--fail-fast"));
    desk.write("copy.yaml", &desk.read("schedcheck-out/findings/1/scenario.yaml"));
    desk.line(1, &format!("run --target {SLIP} copy.yaml"));
    let saved = desk.read("schedcheck-out/findings/1/finding.json");
    desk.line(1, &rerun);
    assert_eq!((&desk.report()["cases"], desk.saved_findings()), (&json!(1), 2));
    assert_eq!(desk.report()["findings"][0]["scenario"], "findings/1/scenario.yaml");
    assert_eq!(desk.read("schedcheck-out/findings/1/finding.json"), saved);
    desk.line(0, "run --rerun --target reference");
    assert!(desk.line(2, "run --rerun").contains("--target"));
}
