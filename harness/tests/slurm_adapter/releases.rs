//! Other releases beside this machine's 22.05. A variable names the prefix or root directory of each.

use std::process::Command;
use std::{env, fs};

use serde_json::{Value, json};

fn slurm(release: &str) -> String {
    let variable = format!("SCHEDCHECK_SLURM_{}", release.replace('.', "_"));
    format!("slurm:{}", env::var(&variable).unwrap_or_else(|_| panic!("{variable} is not set")))
}

/// The exit code, and all that was printed.
fn schedcheck(words: &[&str]) -> (Option<i32>, String) {
    let output = Command::new(env!("CARGO_BIN_EXE_schedcheck")).args(words).output().unwrap();
    (output.status.code(), String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned())
}

/// The report of a command that must pass.
fn passes(words: &[&str]) -> Value {
    let out = tempfile::tempdir().unwrap();
    let (code, text) = schedcheck(&[words, &["--out", out.path().to_str().unwrap()]].concat());
    assert_eq!(code, Some(0), "{text}");
    serde_json::from_str(&fs::read_to_string(out.path().join("report.json")).unwrap()).unwrap()
}

#[test]
#[ignore = "needs Slurm 26.05 under SCHEDCHECK_SLURM_26_05; see docs/releases.md"]
fn four_faults_of_22_05_have_healed_in_26_05() {
    let scenarios = [
        "gpus-return-after-requeue-and-node-down",
        "refused-update-keeps-partition",
        "license-returns-once",
        "requeued-ended-job-counts-as-submitted",
    ];
    let report =
        passes(&[&["diff", "--target", &slurm("26.05"), "--against", "slurm"], &scenarios[..]].concat());
    assert_eq!(report["counts"], json!({"healed": 4}));
}

fn upgrades(old: &str, new: &str, version: [&str; 2], known: &[&str]) {
    let report = passes(&[&["run", "upgrade", "--target", &format!("upgrade:{old},{new}")], known].concat());
    let declared = report["target"]["version"].as_str().unwrap();
    assert!(
        declared.starts_with(version[0]) && declared.contains(&format!(" to {}", version[1])),
        "{declared}"
    );
    for id in ["state.preserved", "accounting.closed"] {
        let tally = report["invariants"].as_array().unwrap().iter().find(|tally| tally["id"] == id).unwrap();
        assert!(tally["applied"].as_u64() > Some(0), "{id} never applied");
    }
}

#[test]
#[ignore = "needs Slurm 20.11 under SCHEDCHECK_SLURM_20_11; see docs/releases.md"]
fn a_cluster_is_upgraded_from_20_11_to_22_05() {
    let known = ["--known=slurm-20.11", "--known=slurm-20.11-to-22.05"];
    upgrades(&slurm("20.11"), "slurm", ["20.11", "22.05"], &known);
}

#[test]
#[ignore = "needs Slurm under SCHEDCHECK_SLURM_24_11 and SCHEDCHECK_SLURM_26_05; see docs/releases.md"]
fn a_cluster_is_upgraded_from_24_11_to_26_05() {
    upgrades(&slurm("24.11"), &slurm("26.05"), ["24.11", "26.05"], &[]);
}

#[test]
fn every_daemon_can_be_replaced_by_one_of_the_same_release() {
    let scenarios = ["jobs-in-every-phase-survive-an-upgrade", "completing-job-survives-an-upgrade"];
    let report = passes(&[&["run", "--target", "upgrade:slurm,slurm"], &scenarios[..]].concat());
    assert_eq!((&report["cases"], &report["findings"]), (&json!(2), &json!([])));
}

#[test]
fn an_upgrade_needs_two_releases_of_slurm() {
    for target in ["upgrade:slurm", "upgrade:slurm,reference", "upgrade:slurm:,slurm"] {
        let (code, text) = schedcheck(&["doctor", "--target", target]);
        assert!(code == Some(2) && text.contains("each is slurm or slurm:DIR"), "{text}");
    }
    let (code, text) = schedcheck(&["doctor", "--target", "upgrade:slurm,slurm:/no,such"]);
    assert!(code == Some(3) && text.contains("no slurmctld in bin or sbin of /no,such"), "{text}");
}
