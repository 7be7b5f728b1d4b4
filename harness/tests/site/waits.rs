//! The commands that play a site's trace: `fuzz --jobs-from`, `replay --site` and `diff --against-site`.

use std::fs;

use serde_json::Value;
use tempfile::TempDir;

use crate::accounts::{CONF, DUMP, QOS};
use crate::commands::{output, schedcheck};
use crate::files::folder;
use crate::own_jobs::JOBS;

const SITE: &str = "--site slurm.conf --accounts dump.cfg --accounts qos.txt";
const WHAT_IF: &str = "diff --site new.conf --against-site slurm.conf --accounts dump.cfg --accounts qos.txt --jobs-from sacct.txt";

/// One user has a name that must show nowhere.
fn desk(new_conf: &str) -> TempDir {
    let [dump, jobs] = [DUMP, JOBS].map(|text| text.replace("logino", "canary"));
    folder(&[
        ("slurm.conf", CONF),
        ("new.conf", new_conf),
        ("dump.cfg", &dump),
        ("qos.txt", QOS),
        ("sacct.txt", &jobs),
    ])
}

fn mean(report: &Value, group: &str, side: &str) -> f64 {
    let groups = report["workload"]["waits"]["groups"].as_array().unwrap();
    groups.iter().find(|own| own["name"] == group).unwrap()["waits"][side]["mean"].as_f64().unwrap()
}

#[test]
fn a_campaign_begins_with_the_own_jobs_and_finds_a_fault_in_them() {
    let desk = desk("");
    let printed =
        schedcheck(desk.path(), &format!("fuzz {SITE} --jobs-from sacct.txt --seed 1 --cases 40"), 0);
    assert!(printed.contains("busiest"), "{printed}");
    let faulty = "--target reference:gpu-ids-reused --fail-fast";
    schedcheck(desk.path(), &format!("fuzz {SITE} --jobs-from sacct.txt --seed 1 --cases 40 {faulty}"), 1);
    assert!(
        output(desk.path())["findings"][0]["case"].as_u64().unwrap() < 4,
        "the first four have a job of each kind"
    );
}

#[test]
fn a_replay_that_is_its_own_record_is_exact_and_one_of_another_site_is_far() {
    let desk = desk(&CONF.replace("c[01-24]", "c[01-90]"));
    schedcheck(desk.path(), &format!("replay sacct.txt {SITE} --starts starts"), 0);
    let starts = fs::read_to_string(desk.path().join("starts")).unwrap();
    let jobs = fs::read_to_string(desk.path().join("sacct.txt")).unwrap();
    let starts = ["Start"].into_iter().chain(starts.lines().map(|line| line.split(' ').nth(1).unwrap()));
    let recorded = jobs.replace("|Start|", "|Other|");
    let recorded: String = recorded
        .lines()
        .zip(starts)
        .map(|(row, start)| row.replacen('|', &format!("|{start}|"), 1) + "\n")
        .collect();
    fs::write(desk.path().join("own.txt"), recorded).unwrap();

    assert!(schedcheck(desk.path(), &format!("replay own.txt {SITE}"), 0).contains("near in the mean"));
    let report = output(desk.path());
    assert_eq!(
        (&report["workload"]["started"], &report["workload"]["waits"]["nearness"]["near_share"]),
        (&150.into(), &1.0.into())
    );
    assert!(mean(&report, "high", "played") < mean(&report, "normal", "played"));
    assert!(schedcheck(desk.path(), "replay own.txt --site new.conf", 0).contains("no forecast"));
}

#[test]
fn a_change_that_is_played_shows_in_the_waits() {
    let desk = desk(&CONF.replace("WeightQOS=100", "WeightQOS=100000").replace("birch-head", "canary"));
    let printed = schedcheck(desk.path(), WHAT_IF, 0);
    assert!(
        printed.starts_with("changed       PriorityWeightQOS (100 to 100000)\nalso changed  SlurmctldHost:"),
        "{printed}"
    );
    let report = output(desk.path());
    assert!(mean(&report, "high", "played") < mean(&report, "high", "old"), "{printed}");
    for page in ["report.html", "summary.md"] {
        let text = fs::read_to_string(desk.path().join("schedcheck-out").join(page)).unwrap();
        assert!(text.contains("PriorityWeightQOS (100 to 100000)") && text.contains("QOS high"), "{text}");
    }
}

#[test]
fn a_change_that_cannot_show_is_said_first_and_is_no_pass() {
    for (new_conf, setting) in [
        (
            CONF.replace("bf_window=4320", "bf_window=60,bf_interval=300"),
            "SchedulerParameters bf_interval (unset to 300)",
        ),
        (CONF.replace("PerCPU=2000", "PerCPU=1000"), "DefMemPerCPU (2000 to 1000)"),
        (format!("{CONF}PriorityWeightJobSize=500\n"), "PriorityWeightJobSize (unset to 500)"),
        (format!("{CONF}CanaryKey=canary\n"), "topology.yaml, or a key"),
    ] {
        let desk = desk(&new_conf);
        let printed = schedcheck(desk.path(), WHAT_IF, 3);
        assert!(printed.starts_with(&format!("cannot show   {setting}")), "{printed}");
        for page in ["report.html", "summary.md"] {
            let text = fs::read_to_string(desk.path().join("schedcheck-out").join(page)).unwrap();
            assert!(text.find(setting).unwrap() < text.find("nearness").unwrap());
        }
    }
}

#[test]
fn a_job_that_the_new_configuration_strands_is_counted_and_is_no_pass() {
    let desk = desk(&CONF.replace("m[1-2] MaxTime=1-0", "m[1-2] MaxTime=10"));
    let printed = schedcheck(desk.path(), WHAT_IF, 3);
    assert!(
        printed.contains("partition bigmem MaxTime (1-0 to 10)") && printed.contains("never started"),
        "{printed}"
    );
}

#[test]
fn options_that_do_not_go_together_are_refused() {
    let desk = desk(CONF);
    for (words, cause) in [
        ("replay sacct.txt --accounts dump.cfg", "--site <SLURM_CONF>"),
        ("replay sacct.txt --site slurm.conf --procs 4", "cannot be used with"),
        ("diff --site new.conf --against-site slurm.conf", "--jobs-from"),
        (&format!("{WHAT_IF} --against reference"), "cannot be used with"),
        ("fuzz --site slurm.conf --accounts sacct.txt", "sacct.txt: line 101"),
    ] {
        let printed = schedcheck(desk.path(), words, 2);
        assert!(printed.contains(cause), "{words}: {printed}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn slurm_takes_the_accounts_with_their_options_and_starts_every_job() {
    let desk = desk("");
    schedcheck(
        desk.path(),
        &format!("replay sacct.txt {SITE} --site-nodes 8 --first 40 --target slurm --known slurm-22.05"),
        0,
    );
    let report = output(desk.path());
    assert_eq!(
        (&report["refused"], &report["workload"]["started"]),
        (&0.into(), &report["workload"]["jobs"])
    );
    assert!(report["workload"]["jobs"].as_u64() > Some(10), "{}", report["workload"]);
}
