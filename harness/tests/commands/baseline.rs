//! `certify --baseline`, and `--slurm` on the commands that play.

use std::fs;

use super::{Desk, EXAMPLE, SLIP};

fn certify(desk: &Desk, code: i32, baseline: &str, out: &str) -> String {
    desk.schedcheck(
        code,
        &["certify", "--profile", "core", "--target", SLIP, "--baseline", baseline, "--out", out],
    )
}

#[test]
fn a_fault_that_the_baseline_has_too_is_inherited_and_stands_on_the_face() {
    let desk = Desk::new();
    let text = certify(&desk, 0, SLIP, "bundle");
    assert!(text.starts_with("MET") && text.contains("inherited fault"), "{text}");
    let page = desk.read("bundle/certificate.html");
    assert!(page.split("</header>").next().unwrap().contains("Not counted"), "{page}");
    assert!(
        page.contains("href=\"report.html#finding-1\"")
            && desk.read("bundle/report.html").contains("id=\"finding-1\"")
    );
    assert_eq!(desk.json("bundle/report.json")["findings"][0]["inherited"], true);
    assert!(desk.schedcheck(0, &["verify", "bundle"]).contains("inherited fault"));

    // The baseline's histories are the only ground for that.
    fs::remove_dir_all(desk.path("bundle/histories/baseline")).unwrap();
    let manifest = desk.read("bundle/SHA256SUMS");
    desk.write(
        "bundle/SHA256SUMS",
        &Vec::from_iter(manifest.lines().filter(|line| !line.contains("/baseline/"))).join("\n"),
    );
    assert!(desk.schedcheck(1, &["verify", "bundle"]).starts_with("REJECTED"));
}

#[test]
fn a_fault_counts_if_the_baseline_has_none_or_another() {
    let desk = Desk::new();
    for (baseline, out) in [("reference", "sound"), ("reference:newest-job-first", "other")] {
        assert!(certify(&desk, 1, baseline, out).contains("plan.no-slip is violated"), "{baseline}");
    }
}

#[test]
fn settings_reach_every_cluster_and_lists_are_joined() {
    let desk = Desk::new();
    let settings = [
        "--slurm=SchedulerParameters=bf_continue",
        "--slurm=schedulerparameters=bf_busy_nodes",
        "--target",
        SLIP,
    ];
    desk.schedcheck(1, &[&["run", EXAMPLE], &settings[..]].concat());
    assert!(desk.read("schedcheck-out/findings/1/scenario.yaml").contains("bf_continue,bf_busy_nodes"));
    let fuzz = ["fuzz", "--seed=32", "--focus=scheduling", "--fail-fast", "--out=fuzzed"];
    desk.schedcheck(1, &[&fuzz[..], &settings].concat());
    assert!(desk.read("fuzzed/findings/1/original.yaml").contains("bf_continue,bf_busy_nodes"));
    desk.schedcheck(
        1,
        &[&["diff", EXAMPLE, "--against=reference", "--out=compared"], &settings[..]].concat(),
    );
    assert!(desk.read("compared/findings/1/scenario.yaml").contains("bf_continue,bf_busy_nodes"));
    for (given, words) in
        [(["Epilog=/bin/sh", "KillWait=1"], "may not set"), (["KillWait=1", "killwait=2"], "twice")]
    {
        let text =
            desk.schedcheck(2, &["run", "--target=reference", "--slurm", given[0], "--slurm", given[1]]);
        assert!(text.contains(words), "{text}");
    }
}
