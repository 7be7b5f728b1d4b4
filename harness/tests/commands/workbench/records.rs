//! The logs, the reasons and the histories that a run keeps.

use std::fs;

use super::LICENSES;
use crate::{Desk, EXAMPLE};

#[test]
fn a_finding_has_each_daemons_log_and_the_reasons_of_waiting_jobs() {
    let desk = Desk::new();
    desk.write("case.yaml", &LICENSES.replace("cluster: {", "cluster: {qos: [{name: q}], "));
    let text = desk.line(1, "run --target slurm case.yaml --log-level debug --debug-flags TraceJobs");
    assert!(text.contains("waiting    c (BeginTime)") && text.contains("findings/1/logs"), "{text}");
    let files = fs::read_dir(desk.path("schedcheck-out/findings/1/logs")).unwrap();
    let mut names = Vec::from_iter(files.map(|file| file.unwrap().file_name()));
    names.sort();
    assert_eq!(names, ["mariadbd.log", "slurmctld.log", "slurmd-n1.log", "slurmd-n2.log", "slurmdbd.log"]);

    let log = desk.read("schedcheck-out/findings/1/logs/slurmctld.log");
    let of_step = |title: &str| log.split("==== ").find(|part| part.starts_with(title)).unwrap_or_default();
    assert!(of_step("step 5: cancel: b").contains("REQUEST_KILL_JOB"), "{log}");
    assert!(!of_step("step 4").contains("REQUEST_KILL_JOB") && of_step("step 8").is_empty());
    assert!(log.contains("TRACE") && log.contains("debug: ") && !log.contains("debug2: "), "{log}");
    assert!(desk.read("schedcheck-out/findings/1/logs/slurmd-n1.log").contains("debug: "));

    assert!(desk.read("schedcheck-out/findings/1/history.json").contains(r#""reason":"BeginTime""#));
    assert_eq!(
        desk.report()["findings"][0]["waiting"],
        serde_json::json!([{"job": "c", "reason": "BeginTime"}])
    );
    let page = desk.read("schedcheck-out/report.html");
    assert!(page.contains("REQUEST_KILL_JOB") && page.contains("reason BeginTime"));
}

#[test]
fn a_scenario_that_passes_has_a_history_and_a_timeline_until_the_next_run() {
    let (desk, folder) = (Desk::new(), format!("passed/{EXAMPLE}"));
    desk.write("schedcheck-out/passed/notes.txt", "mine");
    for _ in 0..2 {
        assert!(desk.schedcheck(0, &["run", EXAMPLE]).contains(&folder));
        assert_eq!(desk.report()["scenarios"][0]["passage"]["folder"], folder);
    }
    let history = serde_json::from_str(&desk.read(&format!("schedcheck-out/{folder}/history.json"))).unwrap();
    let again = schedcheck::runner::judge_again(&history, &mut |_| false);
    assert!(again.violations.is_empty() && again.steps > 3 && again.history.as_deref() == Some(&history));
    let page = desk.read("schedcheck-out/report.html");
    assert!(
        page.contains("id=\"scenario-1\" open")
            && page.contains("class=\"timeline")
            && !page.contains("<mark>")
    );

    desk.line(0, "fuzz --cases 50 --seed 1");
    assert_eq!(fs::read_dir(desk.path("schedcheck-out/passed")).unwrap().count(), 1);
    assert_eq!(desk.read("schedcheck-out/passed/notes.txt"), "mine");
}

#[test]
fn a_message_of_the_log_is_explained() {
    let desk = Desk::new();
    let line = "[2024-05-01T10:00:00.000] error: license_job_return: license use count underflow for matlab";
    assert!(desk.schedcheck(0, &["explain", line]).contains("licenses-return-before-counted"));
    assert!(desk.line(0, "explain more time than is possible").contains("reservation-inflates-down-time"));
    assert!(desk.line(2, "explain all is well").contains("no known fault logs it"));
    assert!(desk.line(2, "run --log-level debug").contains("only Slurm takes it"));
}
