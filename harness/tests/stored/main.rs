//! What earlier releases wrote opens whole. These tests hold that promise, and no page, count or wording.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use schedcheck::{read_finding, runner, scenario};
use schedcheck_reports::{Finding, History, Report};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tempfile::TempDir;

/// Words that a later release may translate as it reads them.
const MIGRATED: [&str; 3] = ["signature", "symptom", "known_entry"];
/// What `diff` adds to a report. No command reads it back.
const OF_DIFF: [&str; 7] =
    ["against", "counts", "comparisons", "healed", "differences", "on_both", "undecided"];

/// The stored files whose names match, of every release.
fn stored(is_wanted: impl Fn(&str) -> bool) -> Vec<PathBuf> {
    let (mut folders, mut files) = (vec![Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stored")], vec![]);
    while let Some(folder) = folders.pop() {
        for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            if path.is_dir() {
                folders.push(path);
            } else if is_wanted(path.file_name().unwrap().to_str().unwrap()) {
                files.push(path);
            }
        }
    }
    assert!(!files.is_empty());
    files
}

fn json(file: &Path) -> Value {
    serde_json::from_slice(&fs::read(file).unwrap()).unwrap()
}

fn text(path: &Path) -> &str {
    path.to_str().unwrap()
}

/// An empty working folder.
struct Desk(TempDir);

impl Desk {
    fn new() -> Desk {
        Desk(tempfile::tempdir().unwrap())
    }

    /// Checks that the exit code is one of `codes`, and returns all the output.
    #[track_caller]
    fn schedcheck(&self, codes: &[i32], arguments: &[&str]) -> String {
        let mut command = Command::new(env!("CARGO_BIN_EXE_schedcheck"));
        let output = command.args(arguments).current_dir(&self.0).output().unwrap();
        let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(codes.contains(&output.status.code().unwrap()), "{arguments:?}: {said}");
        said
    }

    fn report(&self) -> Value {
        json(&self.0.path().join("schedcheck-out/report.json"))
    }

    /// Runs a finding's own replay command, and returns whether it came back as a known one.
    #[track_caller]
    fn replays_as_known(&self, folder: &Path, options: &[&str]) -> bool {
        let saved = json(&folder.join("finding.json"));
        let mut words: Vec<&str> = saved["replay"].as_str().unwrap().split(' ').skip(1).collect();
        let scenario = folder.join("scenario.yaml");
        *words.last_mut().unwrap() = text(&scenario);
        self.schedcheck(&[0, 1], &[&words, options].concat());
        let report = self.report();
        let mut findings = report["findings"].as_array().unwrap().iter();
        let again = findings.find(|finding| finding["invariant"] == saved["invariant"]);
        again.unwrap_or_else(|| panic!("{} does not come back", folder.display()))["known"] == true
    }
}

/// Each value of `old` must be in `new`, which may have more fields.
fn assert_kept(old: &Value, new: &Value, place: &str) {
    match (old, new) {
        (Value::Object(fields), Value::Object(_)) => {
            for (key, value) in fields {
                if MIGRATED.contains(&key.as_str()) {
                    assert!(new.get(key).is_some(), "{place}/{key} is lost");
                } else {
                    assert_kept(value, &new[key], &format!("{place}/{key}"));
                }
            }
        }
        (Value::Array(items), Value::Array(kept)) if items.len() == kept.len() => {
            for (index, (item, kept)) in items.iter().zip(kept).enumerate() {
                assert_kept(item, kept, &format!("{place}/{index}"));
            }
        }
        _ => assert_eq!(old, new, "{place}"),
    }
}

fn read_whole<T: Serialize + DeserializeOwned>(old: &Value, file: &Path) -> T {
    let read: T = serde_json::from_str(&old.to_string()).unwrap_or_else(|error| panic!("{file:?}: {error}"));
    assert_kept(old, &serde_json::to_value(&read).unwrap(), text(file));
    read
}

#[test]
fn each_finding_opens_replays_and_is_accepted() {
    for file in stored(|name| name == "finding.json") {
        let (desk, folder) = (Desk::new(), file.parent().unwrap());
        let finding: Finding = read_whole(&json(&file), &file);
        assert_eq!(read_finding(folder).unwrap().played.steps.len(), finding.steps);
        assert!(!desk.replays_as_known(folder, &[]));
        desk.schedcheck(&[0], &["accept", text(folder), "--known", "new.yaml", "--reason", "planted"]);
        assert!(desk.replays_as_known(folder, &["--known", "new.yaml"]), "{file:?}");

        let offered = fs::read_to_string(folder.join("known.yaml")).unwrap();
        fs::write(desk.0.path().join("offered.yaml"), offered.replace("\"\"", "planted")).unwrap();
        assert!(desk.replays_as_known(folder, &["--known", "offered.yaml"]), "{file:?}");
    }
    for file in stored(|name| name == "original.yaml") {
        let steps = scenario::load(&file).unwrap().steps.len();
        assert_eq!(json(&file.with_file_name("finding.json"))["shrunk_from"], steps);
    }
}

#[test]
fn known_files_keep_every_entry_and_still_match() {
    let is_whole_file = |file: &PathBuf| !file.with_file_name("finding.json").exists();
    for file in stored(|name| name.starts_with("known")).into_iter().filter(is_whole_file) {
        let desk = Desk::new();
        desk.schedcheck(&[0], &["run", "easy-backfill", "--known", text(&file)]);
        let entries = fs::read_to_string(&file).unwrap().matches("\n  - ").count();
        assert_eq!(desk.report()["known_entries"].as_array().unwrap().len(), entries, "{file:?}");
    }
    // A release's known.yaml accepts the findings of its campaigns, which are those that were shrunk.
    for file in stored(|name| name == "original.yaml") {
        let known = file.ancestors().nth(4).unwrap().join("known.yaml");
        assert!(Desk::new().replays_as_known(file.parent().unwrap(), &["--known", text(&known)]), "{file:?}");
    }
}

#[test]
fn reports_open_whole_and_those_of_campaigns_merge() {
    let mut merged = 0;
    for file in stored(|name| name == "report.json") {
        let mut old = json(&file);
        old.as_object_mut().unwrap().retain(|key, _| !OF_DIFF.contains(&key.as_str()));
        let report: Report = read_whole(&old, &file);
        let desk = Desk::new();
        if report.campaign.is_some() {
            desk.schedcheck(&[1], &["merge", text(file.parent().unwrap())]);
            for key in ["cases", "steps", "seed", "target", "verdict"] {
                assert_kept(&old[key], &desk.report()[key], key);
            }
            let copy = read_finding(&desk.0.path().join("schedcheck-out/findings/1")).unwrap();
            assert_eq!(copy.violation.invariant, report.findings[0].violation.invariant);
            merged += 1;
        }

        // A run into that folder knows the report for ours, and keeps it if it has findings.
        let (desk, bytes) = (Desk::new(), fs::read(&file).unwrap());
        fs::write(desk.0.path().join("report.json"), &bytes).unwrap();
        desk.schedcheck(&[0], &["run", "easy-backfill", "--out", "."]);
        assert!(
            report.findings.is_empty() || fs::read(desk.0.path().join("report.1.json")).unwrap() == bytes
        );
    }
    assert!(merged > 0);
}

#[test]
fn histories_open_whole_and_are_judged_again() {
    for file in stored(|name| name.starts_with("history")) {
        let history: History = read_whole(&json(&file), &file);
        let invariant = &json(&file.with_file_name("finding.json"))["invariant"];
        let outcome = runner::judge_again(&history, &mut |seen| *invariant == *seen.invariant);
        let is_found = outcome.violations.iter().any(|seen| *invariant == *seen.invariant);
        assert!(outcome.steps > 0, "{file:?}: {:?}", outcome.error);
        // The other target of a `diff` lacks the finding.
        assert_eq!(is_found, file.ends_with("history.json"), "{file:?}: {:?}", outcome.error);
    }
}

#[test]
fn a_bundle_is_consistent_or_of_another_build_and_states_its_result() {
    for file in stored(|name| name == "bundle.tar.gz") {
        let desk = Desk::new();
        assert!(Command::new("tar").arg("xzf").arg(&file).current_dir(&desk.0).status().unwrap().success());
        let bundle = desk.0.path().join("bundle");
        let certificate = json(&bundle.join("certificate.json"));
        let [product, profile] = ["product", "profile"].map(|key| certificate[key].as_str().unwrap());
        let said = desk.schedcheck(&[0, 3], &["verify", "bundle"]);
        let is_consistent = said.contains(&format!("consistent.\nMET profile {profile} by {product}"));
        let is_stated =
            said.contains("another build") && said.contains(&format!("{product} meets profile {profile}"));
        assert!(is_consistent || is_stated, "{said}");

        read_whole::<schedcheck_reports::Statement>(&statement_of(&certificate), &file);
        read_whole::<Report>(&json(&bundle.join("report.json")), &file);
        for history in certificate["histories"].as_object().unwrap().keys().map(|path| bundle.join(path)) {
            read_whole::<History>(&json(&history), &history);
        }
    }
}

/// The rest of a certificate is derived from this and the histories.
fn statement_of(certificate: &Value) -> Value {
    let keys = ["schema", "tool", "build", "profile", "product", "vendor", "date", "seconds", "target"];
    keys.iter().chain(&["slurm", "declared"]).map(|key| (*key, certificate[key].clone())).collect()
}
