//! The Grid Engine adapter against Debian's packages on this machine.
#![cfg(target_os = "linux")]

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;

use schedcheck::catalogue::{KnownFault, View};
use schedcheck_models::write::to_yaml;

const BINARY: &str = env!("CARGO_BIN_EXE_schedcheck");

/// Plays the scenario in this folder, checks the exit code, and returns the report.
#[track_caller]
fn run(folder: &Path, scenario: &str, options: &[&str], code: i32) -> serde_json::Value {
    fs::write(folder.join("a.yaml"), scenario).unwrap();
    let mut command = Command::new(BINARY);
    command.args(["run", "a.yaml", "--out", "out"]).args(options).env("SCHEDCHECK", BINARY);
    let output = command.current_dir(folder).output().unwrap();
    assert_eq!(output.status.code(), Some(code), "{}", String::from_utf8_lossy(&output.stdout));
    serde_json::from_slice(&fs::read(folder.join("out/report.json")).unwrap()).unwrap()
}

#[test]
fn faults_and_restarts_give_the_same_history_twenty_times() {
    let history = |_| {
        let folder = tempfile::tempdir().unwrap();
        let tapped = r#"exec:"$SCHEDCHECK" gridengine-adapter | while read -r line; do
            printf '%s\n' "$line" >>answers; printf '%s\n' "$line"; done"#;
        run(folder.path(), include_str!("eventful.yaml"), &["--target", tapped], 0);
        // The daemons' logs name processes.
        let answers = fs::read_to_string(folder.path().join("answers")).unwrap();
        String::from_iter(answers.lines().filter(|line| !line.starts_with(r#"{"logged""#)))
    };
    let histories: BTreeSet<String> = (0..20).map(history).collect();
    assert_eq!(histories.len(), 1, "{histories:#?}");
    assert!(histories.first().unwrap().contains(r#""restarts":1"#));
}

#[test]
fn each_scenario_of_the_catalogue_shows_its_own_fault() {
    let mut played = 0;
    for fault in View::named("gridengine-8.1").unwrap().faults() {
        for scenario in fault.symptoms.iter().flat_map(|symptom| &symptom.scenario) {
            let folder = tempfile::tempdir().unwrap();
            let report =
                run(folder.path(), &to_yaml(scenario), &["--target", "gridengine", "--known", "auto"], 0);
            assert_eq!(report["findings"][0]["fault"], fault.name.as_str());
            played += 1;
        }
    }
    assert!(played >= 4);
}

#[test]
fn a_reproducer_shows_the_fault_without_schedcheck() {
    let folder = tempfile::tempdir().unwrap();
    let fault = KnownFault::named("parallel-job-passes-a-quota").unwrap();
    run(
        folder.path(),
        &to_yaml(fault.symptoms[0].scenario.as_ref().unwrap()),
        &["--target", "gridengine"],
        1,
    );
    let script = folder.path().join("out/findings/1/gridengine/reproduce.sh");
    // Its pauses have a fixed length, which may be too short on a busy machine.
    let patient = fs::read_to_string(&script).unwrap().replace("\npause\n", "\nsleep 1\n")
        + "await sh -c 'qquota -u \"*\" | grep jobs=2/1' && echo two jobs run\n";
    fs::write(&script, patient).unwrap();
    let output = Command::new("sh").arg(script).env("TMPDIR", folder.path()).output().unwrap();
    let text = String::from_utf8_lossy(&output.stdout);
    assert!(text.contains("two jobs run"), "{text}{}", String::from_utf8_lossy(&output.stderr));
}

#[test]
fn a_job_that_ends_within_its_first_step_is_shown() {
    let scenario = "{schema: 1, cluster: {nodes: [{names: n1}]}, steps: [{submit: {job: a, limit: 1s}}, \
        {together: [{submit: {job: b}}, {cancel: b}]}, {expect: {job: b, state: cancelled}}]}";
    run(tempfile::tempdir().unwrap().path(), scenario, &["--target", "gridengine"], 0);
}

#[test]
fn its_view_hides_no_planted_fault_of_plans_limits_or_reservations() {
    for fault in ["plan-ignores-memory", "plans-overlap", "job-limit-off-by-one", "job-runs-into-reservation"]
    {
        let (mut command, folder) = (Command::new(BINARY), tempfile::tempdir().unwrap());
        command.args(["run", "--known", "gridengine-8.1", "--target", &format!("reference:{fault}")]);
        assert_eq!(command.current_dir(&folder).output().unwrap().status.code(), Some(1), "{fault}");
    }
}

#[test]
fn a_scenario_that_needs_what_it_lacks_is_unsupported() {
    let folder = tempfile::tempdir().unwrap();
    let scenario = "{schema: 1, needs: [paused-limits], cluster: {nodes: [{names: n1}]}, steps: [restart]}";
    let report = run(folder.path(), scenario, &["--target", "gridengine"], 3);
    assert_eq!(report["scenarios"][0]["why"], "it lacks paused-limits");
}
