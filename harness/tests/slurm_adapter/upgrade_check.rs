//! A site's upgrade check, from this machine's Slurm to the same, or to a build of it that lacks a plugin.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::hosts::build_without;

const SITE: &str = "ClusterName=lab
SlurmctldHost=canary-head(192.0.2.1)
SelectType=select/cons_res
SelectTypeParameters=CR_Core_Memory
DefMemPerCPU=100
JobCompPass=canary-password
Epilog=/canary/epilog
NodeName=canary[1-9] CPUs=2 RealMemory=1000
PartitionName=batch Nodes=ALL Default=YES MaxTime=600 DefaultTime=30 MaxNodes=2
";

struct Checked {
    code: Option<i32>,
    decision: Value,
    summary: String,
}

impl Checked {
    /// Those that allow no more than this answer.
    fn reasons(&self, allows: &str) -> String {
        let all = self.decision["reasons"].as_array().unwrap().iter();
        all.filter(|reason| reason["allows"] == allows).map(Value::to_string).collect()
    }
}

fn check(more_settings: &str, options: &[&str]) -> Checked {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("slurm.conf"), format!("{SITE}{more_settings}")).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_schedcheck"));
    command.args([
        "diff",
        "--site",
        "slurm.conf",
        "--site-nodes",
        "2",
        "--against",
        "slurm",
        "--known",
        "auto",
    ]);
    command.args(["--seed", "1", "--cases", "2", "--focus", "scheduling", "--out", "out"]).args(options);
    let output = command.current_dir(&folder).output().unwrap();
    let read = |name: &str| {
        fs::read_to_string(folder.path().join("out").join(name)).unwrap_or_else(|_| panic!("{output:?}"))
    };
    let documents = ["report.json", "summary.md", "report.html", "junit.xml"].map(read);
    let printed = String::from_utf8_lossy(&output.stdout).into_owned();
    for text in documents.iter().chain([&printed]) {
        assert!(!text.contains("canary") && !text.contains("192.0.2.1"), "{text}");
    }
    let [report, summary, ..] = documents;
    let decision = serde_json::from_str::<Value>(&report).unwrap()["decision"].take();
    Checked { code: output.status.code(), decision, summary }
}

#[test]
fn a_site_may_go_to_the_release_that_it_has_in_two_hops() {
    let checked = check("", &["--target", "slurm", "--via", "slurm"]);
    assert_eq!((checked.code, &checked.decision["answer"]), (Some(0), &json!("go")), "{}", checked.summary);
    assert!(checked.summary.contains("## schedcheck: GO"), "{}", checked.summary);
    assert_eq!(
        checked.decision["checked"].to_string().matches(" to 22.05").count(),
        2,
        "{}",
        checked.summary
    );
    assert_eq!(checked.decision["jobs"], json!([]));
}

#[test]
fn one_run_names_each_setting_that_the_new_release_rejects_and_goes_on() {
    let build = build_without(&["select_cons_res.so", "job_submit_require_timelimit.so"]);
    let target = format!("slurm:{}", build.path().display());
    let checked = check("JobSubmitPlugins=require_timelimit\n", &["--target", &target]);
    assert_eq!(
        (checked.code, &checked.decision["answer"]),
        (Some(1), &json!("no-go")),
        "{}",
        checked.summary
    );
    let reasons = checked.reasons("no-go");
    for words in [
        "`SelectType=select/cons_res` at line 3 of slurm.conf",
        "fatal: Can't find plugin for select/cons_res",
        "Write `SelectType=select/cons_tres` for",
        "`JobSubmitPlugins=require_timelimit` at line 10 of slurm.conf",
    ] {
        assert!(reasons.contains(words), "{words}: {}", checked.summary);
    }
    // Without that plugin, a job that names no limit gets in.
    let change = &checked.decision["jobs"][0];
    assert_eq!(
        (&change["aspect"], &change["target"]),
        (&json!("answer"), &json!("accepted")),
        "{}",
        checked.summary
    );
}

#[test]
fn whatever_is_left_out_makes_it_cannot_tell() {
    let checked = check(
        "JobSubmitPlugins=lua\nSchedulerParameters=bf_windoww=60\nAuthAltTypes=auth/absent\nTopologyPlugin=topology/tree\n",
        &["--target", "slurm"],
    );
    assert_eq!(
        (checked.code, &checked.decision["answer"]),
        (Some(3), &json!("cannot-tell")),
        "{}",
        checked.summary
    );
    assert!(checked.reasons("cannot-tell").contains("Give `--job-submit`"), "{}", checked.summary);
    for words in ["`AuthAltTypes=auth/absent`", "TopologyPlugin"] {
        assert!(checked.reasons("cannot-tell").contains(words), "{words}: {}", checked.summary);
    }
    let misspelt = "`SchedulerParameters=bf_windoww` at line 11 of slurm.conf is ignored";
    assert!(checked.summary.contains(misspelt), "{}", checked.summary);
}

#[test]
fn a_setting_that_no_release_starts_with_is_no_go_and_one_whose_file_is_missing_is_not() {
    let settings =
        "SchedulerParameters=bf_continue,max_job_bf=9\nCacheGroups=0\nTopologyPlugin=topology/tree\n";
    let checked = check(settings, &["--target", "slurm"]);
    let reasons = checked.reasons("no-go");
    for words in
        ["`SchedulerParameters=bf_max_job_test=9` for `SchedulerParameters=max_job_bf=9`", "key: CacheGroups"]
    {
        assert!(reasons.contains(words), "{words}: {}", checked.summary);
    }
    assert!(!reasons.contains("TopologyPlugin"), "{}", checked.summary);
    assert!(checked.reasons("cannot-tell").contains("topology/tree"), "{}", checked.summary);
}
