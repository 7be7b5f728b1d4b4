//! The `schedcheck` command as scripts see it: exit codes, report.json and the output folder.

mod baseline;
mod certify;
mod checks;
mod crash_file;
#[cfg(target_os = "linux")]
mod cut_short;
mod diff;
mod folders;
mod known_files;
mod merge;
mod nights;
#[cfg(target_os = "linux")]
mod real_clock;
mod replay;
mod reports;
mod scenario_schema;
mod signatures;
mod verify;
#[cfg(target_os = "linux")]
mod workbench;

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

const BINARY: &str = env!("CARGO_BIN_EXE_schedcheck");
const EXAMPLE: &str = "completing-node-keeps-start";
const SLIP: &str = "reference:completing-slip";

/// An empty working folder.
struct Desk(TempDir);

impl Desk {
    fn new() -> Desk {
        Desk(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn report(&self) -> Value {
        self.json("schedcheck-out/report.json")
    }

    /// Checks the exit code, and returns standard output and then standard error.
    #[track_caller]
    fn exits(&self, code: i32, command: &mut Command) -> String {
        let output = command.current_dir(&self.0).output().unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert_eq!(output.status.code(), Some(code), "{text}");
        text
    }

    #[track_caller]
    fn schedcheck(&self, code: i32, arguments: &[&str]) -> String {
        self.exits(code, Command::new(BINARY).args(arguments))
    }

    /// `line` is split at its spaces.
    #[track_caller]
    fn line(&self, code: i32, line: &str) -> String {
        self.schedcheck(code, &line.split(' ').collect::<Vec<_>>())
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(BINARY);
        command.args(arguments).current_dir(&self.0).stdout(Stdio::null()).stderr(Stdio::null());
        command
    }

    fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    fn saved_findings(&self) -> usize {
        fs::read_dir(self.path("schedcheck-out/findings")).map_or(0, Iterator::count)
    }

    /// Writes the built-in example without its `expect` steps.
    fn write_bare_example(&self, name: &str) {
        let example = self.schedcheck(0, &["explain", EXAMPLE]);
        self.write(
            name,
            &example.lines().filter(|line| !line.contains("expect")).collect::<Vec<_>>().join("\n"),
        );
    }
}

fn slip_campaign(more: &str) -> String {
    format!("fuzz --target {SLIP} --focus scheduling --seed 32 --cases 40 {more}")
}

#[test]
fn the_example_passes_on_the_reference_in_process_and_over_the_protocol() {
    let desk = Desk::new();
    for target in ["reference", &format!("exec:'{BINARY}' serve")] {
        assert!(desk.schedcheck(0, &["run", EXAMPLE, "--target", target]).contains("PASS"));
        let report = desk.report();
        assert_eq!(
            (&report["schema"], &report["verdict"], &report["cases"]),
            (&1.into(), &"pass".into(), &1.into())
        );
        assert_eq!(report["target"]["name"], "reference");
        let slip =
            report["invariants"].as_array().unwrap().iter().find(|row| row["id"] == "plan.no-slip").unwrap();
        assert!(slip["applied"].as_u64() > Some(0) && slip["violated"] == 0);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn the_example_passes_on_slurm() {
    let desk = Desk::new();
    desk.schedcheck(0, &["doctor"]);
    desk.schedcheck(0, &["run", EXAMPLE, "--target", "slurm"]);
    assert_eq!(desk.report()["scenarios"][0]["status"], "passed");
}

#[test]
fn a_finding_prints_a_command_that_replays_it_and_an_entry_that_accepts_it() {
    let desk = Desk::new();
    desk.write_bare_example("slip.yaml");
    let text = desk.schedcheck(1, &["run", "slip.yaml", "--target", SLIP, "--out", "it's $here"]);
    for part in ["FAILED plan.no-slip", "expected", "observed", "advance: 1h1m", "invariant: plan.no-slip"] {
        assert!(text.contains(part), "{part}: {text}");
    }
    let replay = text.lines().find_map(|line| line.trim().strip_prefix("replay")).unwrap();
    let replay = replay.replacen("schedcheck", &format!("'{BINARY}'"), 1);
    desk.exits(1, Command::new("sh").args(["-c", &replay]));
    let finding = &desk.report()["findings"][0];
    assert_eq!((&finding["invariant"], &finding["known"]), (&"plan.no-slip".into(), &false.into()));
    assert_eq!((&finding["steps"], &finding["scenario"]), (&6.into(), &"findings/1/scenario.yaml".into()));

    let accepted = ["run", "schedcheck-out/findings/1", "--target", SLIP, "--known", "known.yaml"];
    let entry = desk.read("schedcheck-out/findings/1/known.yaml");
    desk.write("known.yaml", &entry);
    assert!(desk.schedcheck(2, &accepted).contains("known.yaml:3: say why"));
    desk.write("known.yaml", &entry.replace("\"\"", "planted"));
    assert!(desk.schedcheck(0, &accepted).contains("planted"));
    assert_eq!(desk.report()["findings"][0]["known"], true);
    let replay = desk.report()["findings"][0]["replay"].to_string();
    assert!(replay.contains(&format!("--target {SLIP} --known known.yaml ")), "{replay}");
}

#[test]
fn a_run_destroys_neither_earlier_findings_nor_foreign_files() {
    let desk = Desk::new();
    desk.write_bare_example("slip.yaml");
    desk.write("schedcheck-out/findings/1/scenario.yaml", "mine");
    desk.write("schedcheck-out/report.1.json", "mine");
    desk.schedcheck(1, &["run", "slip.yaml", "--target", SLIP]);
    let (report, saved) =
        (desk.read("schedcheck-out/report.json"), desk.read("schedcheck-out/findings/2/scenario.yaml"));
    desk.schedcheck(1, &["fuzz", "--target", SLIP, "--seed", "1", "--cases", "20000", "--fail-fast"]);
    assert_eq!(desk.read("schedcheck-out/findings/1/scenario.yaml"), "mine");
    assert_eq!(desk.read("schedcheck-out/report.1.json"), "mine");
    assert_eq!(desk.read("schedcheck-out/findings/2/scenario.yaml"), saved);
    assert_eq!(desk.read("schedcheck-out/report.2.json"), report);
    assert!(desk.read("schedcheck-out/report.2.html").contains("FAIL"));

    desk.write("other/report.json", "{\"mine\": 1}");
    assert!(desk.schedcheck(2, &["run", "slip.yaml", "--out", "other"]).contains("did not write"));
    assert_eq!(desk.read("other/report.json"), "{\"mine\": 1}");
}

#[test]
fn bad_usage_and_bad_input_exit_2_and_write_nothing() {
    let desk = Desk::new();
    desk.write("bad/a.yml", "schema: 1\ncluster: {nodes: [{names: n0}]}\nsteps:\n  - cancel: a\n");
    desk.write("empty/notes.txt", "");
    for (arguments, cause) in [
        (&["run", "bad"][..], "a.yml:4: no earlier step submits a job `a`"),
        (&["run", "empty"], "no .yaml"),
        (&["run", "absent.yaml"], "no such file"),
        (&["run", ""], "PATH"),
        (&["run", "--known", "absent.yaml"], "absent.yaml"),
        (&["run", "--out", "bad/a.yml"], "output folder"),
        (&["run", "--target", "reference:nothing"], "list faults"),
        (&["run", "--target", "pbs"], "exec:COMMAND"),
        (&["fuzz", "--time", "10"], "seconds or minutes"),
        (&["fuzz", "--shard", "0/2"], "from 1 to N"),
        (&["fuzz", "--jobs", "0"], "--jobs"),
        (&["fuzz", "--cases", "0"], "--cases"),
        (&["explain", "nothing"], "schedcheck list"),
    ] {
        let text = desk.schedcheck(2, arguments);
        assert!(text.contains(cause), "{text}");
    }
    assert!(!desk.path("schedcheck-out").exists());
}

#[test]
fn a_target_that_does_not_start_and_a_run_that_checks_nothing_exit_3() {
    let desk = Desk::new();
    desk.write("idle.yaml", "schema: 1\ncluster: {nodes: [{names: n0}]}\nsteps: []\n");
    fs::create_dir(desk.path("prefix")).unwrap();
    for arguments in [
        &["run", "--target", "exec:exit 1"][..],
        &["fuzz", "--target", "exec:exit 1"],
        &["run", "--target", "slurm:prefix"],
        &["run", "idle.yaml"],
    ] {
        desk.schedcheck(3, arguments);
        assert_eq!(desk.report()["verdict"], "inconclusive");
    }
    desk.schedcheck(3, &["doctor", "--target", "slurm:prefix"]);
}

#[test]
fn names_stay_text_and_skipped_steps_are_shown() {
    let desk = Desk::new();
    let job = r#""\e[2J\n\u202e""#;
    let steps = format!(
        "- submit: {{job: {job}}}\n- submit: {{job: b, licenses: {{nosuch: 1}}}}\n- finish: b\n\
         - expect: {{job: {job}, state: pending}}"
    );
    desk.write("a.yaml", &format!("schema: 1\ncluster: {{nodes: [{{names: n0}}]}}\nsteps:\n{steps}\n"));
    let text = desk.schedcheck(1, &["run", "a.yaml"]);
    assert!(text.contains(r"job \u{1b}[2J\n\u{202e}") && !text.contains(['\x1b', '\u{202e}']), "{text}");
    assert!(text.contains("skipped     step 3 (finish: b)") && text.contains("refused     step 2"), "{text}");
}

#[test]
fn a_fault_is_explained_with_its_family_and_its_area() {
    let text = Desk::new().schedcheck(0, &["explain", "busy-midplane-looks-free"]);
    assert!(text.contains("`plan.*`") && text.contains("looks-free --focus bluegene"), "{text}");
}

#[test]
fn every_listed_name_is_explained() {
    let desk = Desk::new();
    for (what, one) in [("invariants", "plan.no-slip"), ("faults", "completing-slip"), ("scenarios", EXAMPLE)]
    {
        let listed = desk.schedcheck(0, &["list", what]);
        let names: Vec<&str> = listed.lines().map(|line| line.split(' ').next().unwrap()).collect();
        assert!(names.contains(&one));
        for name in names {
            assert!(desk.schedcheck(0, &["explain", name]).contains(name));
        }
    }
}

#[test]
fn shrink_shortens_a_saved_finding_and_is_inconclusive_where_it_does_not_come_back() {
    let desk = Desk::new();
    let schedcheck = |code, words: &[&str]| desk.exits(code, Command::new(BINARY).args(words));
    schedcheck(1, &["run", "--target", SLIP, EXAMPLE, "--out", "first"]);
    schedcheck(1, &["shrink", "first/findings/1", "--target", SLIP]);
    let finding = &desk.report()["findings"][0];
    assert!(finding["steps"].as_u64().unwrap() < finding["shrunk_from"].as_u64().unwrap(), "{finding}");
    assert!(schedcheck(3, &["shrink", "first/findings/1"]).contains("did not come back"));
}
