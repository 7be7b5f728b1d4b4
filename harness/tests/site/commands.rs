use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::files::folder;
use crate::{GRES, SITE, assert_no_canary};

/// Runs the command in a folder, and returns all that it printed.
#[track_caller]
pub fn schedcheck(folder: &Path, words: &str, code: i32) -> String {
    let mut command = Command::new(env!("CARGO_BIN_EXE_schedcheck"));
    let ended = command.args(words.split(' ')).current_dir(folder).output().unwrap();
    let printed =
        format!("{}{}", String::from_utf8_lossy(&ended.stdout), String::from_utf8_lossy(&ended.stderr));
    assert_eq!(ended.status.code(), Some(code), "{words}: {printed}");
    assert_no_canary(&printed);
    printed
}

/// The report, after a look at every file that was written.
pub fn output(folder: &Path) -> Value {
    let mut paths = vec![folder.join("schedcheck-out")];
    while let Some(path) = paths.pop() {
        match fs::read_dir(&path) {
            Ok(entries) => paths.extend(entries.map(|entry| entry.unwrap().path())),
            Err(_) => assert_no_canary(&fs::read_to_string(path).unwrap()),
        }
    }
    serde_json::from_slice(&fs::read(folder.join("schedcheck-out/report.json")).unwrap()).unwrap()
}

#[test]
fn a_finding_on_a_site_is_small_and_replays_without_the_site() {
    let desk = folder(&[("slurm.conf", SITE), ("gres.conf", GRES)]);
    let printed = schedcheck(desk.path(), "fuzz --site slurm.conf --seed 1 --cases 60", 0);
    assert!(printed.contains("site: 14 of 204 nodes") && printed.contains("bf_window_linear"), "{printed}");

    let faulty = "--target reference:completing-slip";
    schedcheck(desk.path(), &format!("fuzz --site slurm.conf --seed 1 --cases 3000 --fail-fast {faulty}"), 1);
    let report = output(desk.path());
    assert_eq!(report["site"]["kept_nodes"], 14);
    assert!(report["findings"][0]["steps"].as_u64().unwrap() <= 12, "{report}");
    fs::remove_file(desk.path().join("slurm.conf")).unwrap();
    let saved = report["findings"][0]["scenario"].as_str().unwrap();
    schedcheck(desk.path(), &format!("run schedcheck-out/{saved} {faulty} --out again"), 1);
}

#[test]
fn diff_takes_a_site_and_what_generates_no_case_refuses_it() {
    let desk = folder(&[("slurm.conf", SITE)]);
    let printed =
        schedcheck(desk.path(), "diff --against reference --site slurm.conf --site-nodes 1 --cases 9", 0);
    assert!(printed.contains("site: 5 of 204 nodes"), "{printed}");
    assert_eq!(output(desk.path())["site"]["kinds"], 5);
    let refusals = [
        ("run --site slurm.conf", "only fuzz and diff"),
        ("diff --against reference --site slurm.conf some.yaml", "cannot be used with"),
        ("fuzz --site slurm.conf --focus bluegene", "no Blue Gene"),
        ("fuzz --site-nodes 2", "--site <SLURM_CONF>"),
        ("fuzz --site absent.conf", "absent.conf"),
    ];
    for (words, cause) in refusals {
        assert!(schedcheck(desk.path(), words, 2).contains(cause), "{words}");
    }
}

#[test]
fn shards_of_different_sites_are_not_merged() {
    let desk = folder(&[("slurm.conf", SITE)]);
    for (shard, nodes, out) in [(1, 1, "a"), (2, 1, "b"), (2, 2, "c")] {
        let words =
            format!("fuzz --site slurm.conf --site-nodes {nodes} --seed 1 --cases 8 --shard {shard}/2");
        schedcheck(desk.path(), &format!("{words} --out {out}"), 0);
    }
    assert!(schedcheck(desk.path(), "merge a b", 0).contains("site: 5 of"));
    assert!(schedcheck(desk.path(), "merge a c", 2).contains("--site"));
}

#[test]
#[cfg(target_os = "linux")]
fn slurm_runs_the_site_and_none_of_its_programs() {
    use std::os::unix::fs::PermissionsExt;

    let hooks =
        "Prolog=HERE/canary PrologSlurmctld=HERE/canary HealthCheckProgram=HERE/canary HealthCheckInterval=1";
    let desk =
        folder(&[("slurm.conf", &format!("{SITE}{hooks}")), ("canary", "#!/bin/sh\ntouch HERE/ran\n")]);
    fs::set_permissions(desk.path().join("canary"), fs::Permissions::from_mode(0o755)).unwrap();
    let words = "fuzz --site slurm.conf --site-nodes 2 --target slurm --known slurm-22.05 --seed 1 --cases 1";
    schedcheck(desk.path(), words, 0);
    assert!(output(desk.path())["steps"].as_u64().unwrap() > 10);
    assert!(!desk.path().join("ran").exists());
    let report = output(desk.path());
    let release = &report["target"]["version"].as_str().unwrap()[..5];
    let refusal = format!("Slurm {release} does not start with this");
    assert!(report["site"]["notes"].to_string().contains(&refusal), "the hooks share a line: {report}");
}
