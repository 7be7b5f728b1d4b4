//! Each gap has files that it excuses, beside files that differ only in that and give a finding.

use std::collections::BTreeSet;
use std::fs;

use schedcheck_judge::Excuse;

use crate::{
    Case, EVENTS, JOBS, QUEUE, QUIET, SITE, crowded, dated, jobs, left_open, overfull, overrun, passed,
    slipped,
};

/// The excuse, whether another file would settle it, and the files inside it and outside.
fn rows() -> Vec<(&'static str, bool, Case, Case)> {
    let timed_out = overrun().edit("jobs", "COMPLETED", "TIMEOUT");
    let a_little = overrun().edit("jobs", "@03:00|03:00:00", "@01:20|01:20:00");
    let returned = left_open()
        .without("jobs")
        .with("log", QUIET)
        .logging("[@01:00] update_node: node cn1 state set to IDLE");
    let half_taken = passed().edit("jobs", "16|cn[3-4]", "8|cn3");
    let crowd = (10..40)
        .map(|id| format!("{id}|eve|other|1|@00:00|@00:00|@02:00|02:00:00|02:00:00|COMPLETED|1|x{id}\n"));
    let many = passed().edit("jobs", "1|ann", &(crowd.collect::<String>() + "1|ann")).edit(
        "jobs",
        "@01:00|@12:00|11:00:00|12:00:00",
        "@01:00|@01:01|00:01:00|00:05:00",
    );
    let many = many.with("site", SITE).with("log", QUIET);
    let seen_late = slipped()
        .edit("queue", "@04:00|N/A|30:00|3||cn[2-4]", "@03:00|N/A|30:00|3||cn[1-3]")
        .edit("queue", "COMPLETING", "RUNNING")
        .edit("queue", "@01:01\n", "@01:30\n");
    let early = left_open().edit("events", "Unknown", "@01:00").with("log", QUIET);
    let open =
        crowded().edit("jobs", "@00:30|00:30:00|02:00:00|COMPLETED", "Unknown|01:00:00|02:00:00|RUNNING");
    let rival = |partition| format!("6|PENDING|94|{partition}|cyd|N/A|N/A|30:00|1||(null)|Priority\n");
    vec![
        ("gap-no-log", true, slipped().without("log"), slipped()),
        ("gap-no-log", true, timed_out.clone(), timed_out.with("log", QUIET)),
        ("gap-no-log", true, half_taken.clone(), half_taken.with("log", QUIET)),
        (
            "gap-no-snapshots",
            true,
            passed().edit("jobs", "|100|", "|8000|"),
            passed().edit("jobs", "|100|", "|8000|").with("site", SITE),
        ),
        (
            "gap-no-snapshots",
            true,
            passed().edit("jobs", "ann", "bob"),
            passed().edit("jobs", "ann", "bob").with("site", SITE),
        ),
        ("gap-no-snapshots", true, passed().with("site", &format!("Licenses=cad:1\n{SITE}")), passed()),
        (
            "gap-no-snapshots",
            true,
            passed().with("log", QUIET).logging("[@09:00] Processing Reconfiguration Request"),
            passed().with("log", QUIET),
        ),
        ("gap-no-snapshots", true, open, crowded()),
        ("gap-no-site", true, a_little.clone(), a_little.with("site", SITE)),
        (
            "gap-no-site",
            true,
            slipped().edit("queue", "cn[2-4]|Resources\n", &format!("cn[2-4]|Resources\n{}", rival("gone"))),
            slipped().edit("queue", "cn[2-4]|Resources\n", &format!("cn[2-4]|Resources\n{}", rival("batch"))),
        ),
        (
            "gap-no-snapshots",
            true,
            passed().with("site", &format!("BurstBufferType=burst_buffer/lua\n{SITE}")),
            passed().with("site", SITE),
        ),
        (
            "gap-no-jobs",
            true,
            returned.clone(),
            returned.with("events", &format!("{EVENTS}cn1|@00:10|Unknown|DOWN\ncn2|@03:00|Unknown|DOWN\n")),
        ),
        (
            "gap-between-snapshots",
            false,
            slipped().edit("queue", "cn[2-4]|Resources", "cn[2-4]|QOSMaxJobsPerUserLimit"),
            slipped(),
        ),
        ("gap-in-request", false, passed().edit("jobs", "2|bob", "2_1|bob"), passed()),
        (
            "gap-in-change",
            false,
            slipped().logging("[@00:55] update_part: setting PriorityTier to 2 for partition batch"),
            slipped(),
        ),
        (
            "gap-in-hold-up",
            false,
            passed().edit("jobs", "@11:20|11:00:00", "@00:50|00:30:00").edit(
                "jobs",
                "@01:00|@12:00|11:00:00",
                "@01:00|@01:01|00:01:00",
            ),
            passed(),
        ),
        (
            "gap-in-hold-up",
            false,
            passed().edit("jobs", "@11:20|11:00:00", "@12:10|11:50:00").edit(
                "jobs",
                "@01:00|@12:00|11:00:00",
                "@01:00|@12:10|11:10:00",
            ),
            passed(),
        ),
        (
            "gap-in-suspension",
            false,
            seen_late.clone().edit(
                "site",
                "PriorityType",
                "PreemptType=preempt/partition_prio\nPreemptMode=SUSPEND,GANG\nPriorityType",
            ),
            seen_late,
        ),
        (
            "gap-at-the-edge",
            false,
            overrun().edit("jobs", "@03:00|03:00:00|01:00:00|COMPLETED", "Unknown|01:40:00|01:00:00|RUNNING"),
            overrun(),
        ),
        (
            "gap-in-change",
            false,
            many.clone(),
            many.edit(
                "jobs",
                "|eve|other|1|@00:00|@00:00|@02:00|02:00:00",
                "|eve|other|1|@03:00|@03:00|@05:00|02:00:00",
            ),
        ),
        ("gap-in-dates", false, crowded().edit("jobs", "@00:30|00:30:00", "@00:11|00:11:00"), crowded()),
        (
            "gap-in-return",
            false,
            early.clone().logging("[@05:00] update_node: node cn1 state set to DOWN"),
            early.edit("events", "@01:00", "@06:00"),
        ),
        (
            "gap-in-sharing",
            false,
            overfull().edit("site", "Default=YES", "OverSubscribe=FORCE:2"),
            overfull(),
        ),
    ]
}

#[test]
fn every_gap_excuses_one_case_and_not_the_next() {
    let mut unproven: BTreeSet<&str> =
        Excuse::all().map(Excuse::name).filter(|name| name.starts_with("gap-")).collect();
    for (place, (name, is_doubt, inside, outside)) in rows().into_iter().enumerate() {
        let (inside, outside) = (inside.judge(&[]), outside.judge(&[]));
        assert_eq!(inside.code, if is_doubt { 3 } else { 0 }, "row {place}: {}", inside.text);
        assert!(inside.has_excuse(name), "row {place}: {}", inside.report()["excuses"]);
        assert_eq!(inside.text.contains("would settle it"), is_doubt, "row {place}: {}", inside.text);
        assert_eq!(outside.code, 1, "row {place}: {}", outside.text);
        unproven.remove(name);
    }
    assert_eq!(unproven, BTreeSet::new());
}

/// squeue shows a waiting task in the row of its array.
fn merged_task() -> Case {
    let snapshot =
        |time| format!("@{time}\n{QUEUE}5_[0-4]|PENDING|9|batch|ann|N/A|N/A|30:00|1||(null)|JobHeldUser\n");
    let rows = "5_0|ann|batch|9|@00:00|Unknown|Unknown|00:00:00|00:30:00|PENDING|8|None assigned
6|ann|batch|5|@02:00|@02:00|@02:30|00:30:00|01:00:00|COMPLETED|8|cn1\n";
    jobs(rows).with("queue", &["00:10", "00:20", "00:30"].map(snapshot).concat())
}

#[test]
fn a_waiting_task_is_lost_once_its_array_is() {
    let judged = merged_task().edit("queue", "5_[0-4]", "4_[0-4]").judge(&[]);
    assert_eq!(judged.found(), ["accounting.jobs: runaway job that has not run"], "{}", judged.text);
}

#[test]
fn files_that_could_show_nothing_are_no_pass() {
    let only = |option, text: &str| Case::default().with(option, text);
    for case in [
        left_open().without("jobs"),
        only("jobs", JOBS),
        only("jobs", "JobID|Start|End\n1|@00:00|@01:00\n").with("site", SITE),
        only("log", ""),
        only("log", "@00:20 head sshd[9]: Accepted publickey\n"),
        only("log", "[@00:20] error: slurm_receive_msg: Zero Bytes were transmitted or received\n"),
        only("queue", &format!("@00:10\n{QUEUE}")),
        only("site", SITE),
    ] {
        let judged = case.judge(&[]);
        assert!(judged.code == 3 && judged.text.contains("nothing was checked"), "{}", judged.text);
    }
}

#[test]
fn without_priorities_no_order_has_passed() {
    let judged = passed().edit("jobs", "|Priority|", "|Comment|").judge(&[]);
    let invariants = judged.report()["invariants"].as_array().unwrap().clone();
    assert!(
        invariants.iter().any(|own| own["id"] == "plan.kept" && own["status"] == "not-exercised"),
        "{}",
        judged.text
    );
    assert!(judged.text.contains("not judged: jobs that lower ones passed"), "{}", judged.text);
}

#[test]
fn what_no_file_settles_is_told() {
    let with =
        |setting: &str| passed().with("site", &SITE.replace("linear=1", &format!("linear=1{setting}")));
    let restarted = overrun().with("site", SITE).with("log", QUIET).edit("jobs", "01:00:00", "04:00:00");
    for (case, told) in [
        (with("\nOverTimeLimit=5"), "promises no start"),
        (with(",bf_min_prio_reserve=10"), "promises no start"),
        (passed().edit("jobs", "2|bob", "2_1|bob"), "j2_1 waited from"),
        (
            slipped().logging("[@00:55] sched: _release_job_rec: release hold on JobId=5 by uid 0"),
            "across each change",
        ),
        (
            restarted.clone().logging("[@05:00] slurmctld version 22.05.8 started on cluster a"),
            "without having stopped",
        ),
        (restarted.edit("jobs", "|8|", "|16|"), "more than all of cn1"),
    ] {
        let judged = case.judge(&[]);
        let is_told = |own: &serde_json::Value| own["what"].as_str().unwrap().contains(told);
        let report = judged.report();
        assert!(
            report["postmortem"]["unjudged"].as_array().unwrap().iter().any(is_told),
            "{told}: {}",
            judged.text
        );
    }
}

#[test]
fn what_bears_on_other_jobs_hides_nothing() {
    let held = "Resources\n6|PENDING|0|batch|cyd|N/A|N/A|30:00|1||(null)|JobHeldUser\n";
    let preempting = format!("PreemptType=preempt/qos\nPreemptMode=REQUEUE\n{SITE}");
    for case in [
        slipped()
            .edit("queue", "Resources\n", held)
            .logging("[@00:55] sched: _hold_job_rec: hold on JobId=6 by uid 0"),
        slipped().logging("[@00:55] sched: _update_job: setting name to a for JobId=4"),
        passed()
            .edit("jobs", "|User|", "|QOS|User|")
            .edit("jobs", "|ann|", "|normal|ann|")
            .edit("jobs", "|bob|", "|normal|bob|")
            .edit("jobs", "|cyd|", "|normal|cyd|")
            .edit("jobs", "|dan|", "|normal|dan|")
            .with("site", &preempting),
        overrun().with("site", &format!("{SITE}PartitionName=debug Nodes=ALL OverTimeLimit=UNLIMITED\n")),
    ] {
        let judged = case.judge(&[]);
        assert_eq!(judged.code, 1, "{}", judged.text);
    }
}

#[test]
fn a_rotated_part_that_is_missing_leaves_a_doubt() {
    let folder = tempfile::tempdir().unwrap();
    let part = |name: &str, from: &str, to: &str| {
        let path = folder.path().join(name);
        fs::write(&path, dated(&QUIET.replace("00:00", from).replace("23:59", to))).unwrap();
        path.to_str().unwrap().to_string()
    };
    let rows = "1|ann|batch|5|@00:00|@00:00|@03:00|03:00:00|01:00:00|TIMEOUT|8|cn1
2|ann|batch|5|@02:00|@02:00|@02:30|00:30:00|01:00:00|COMPLETED|8|cn2\n";
    let [first, middle, last] =
        [part("a", "00:00", "00:30"), part("b", "00:30", "04:00"), part("c", "04:00", "05:00")];
    let code = |parts: &[&str]| jobs(rows).judge(&[&["--log"], parts].concat()).code;
    assert_eq!([code(&[&last, &first]), code(&[&last, &first, &middle])], [3, 1]);
}

#[test]
fn what_the_records_explain_is_no_finding() {
    for case in [
        slipped().logging("[@00:55] update_node: node cn1 state set to DRAINING"),
        slipped().logging("[@00:55] Processing Reconfiguration Request"),
        passed().with("events", &format!("{EVENTS}cn4|@00:05|@00:20|DOWN\n")).edit("jobs", "|100|", "|9900|"),
        overrun().edit("jobs", "03:00:00", "00:50:00").with("log", QUIET),
        overrun().with("site", &format!("OverTimeLimit=UNLIMITED\n{SITE}")).with("log", QUIET),
        overrun()
            .with("log", QUIET)
            .logging("[@02:59] sched: _update_job: setting time_limit to 60 for JobId=1"),
        crowded().edit("site", "Default=YES", "OverSubscribe=YES"),
        left_open().edit("events", "DOWN", "IDLE~"),
        // No file says that the node lacks them.
        Case::default().with(
            "jobs",
            "JobID|Start|End|Timelimit|AllocTRES|NodeList\n1|@00:00|@01:00|02:00:00|cpu=2,gres/gpu=2|cn1\n",
        ),
        Case::default().with(
            "log",
            "@00:00 head slurmctld[7]: Running as primary controller\n@00:20 head sshd[9]: fatal: Timeout\n",
        ),
        merged_task(),
        passed()
            .edit("jobs", "|User|", "|Reservation|")
            .edit("jobs", "|ann|", "||")
            .edit("jobs", "|bob|", "||"),
        passed()
            .edit("jobs", "16|cn[3-4]", "8|cn3")
            .with("log", QUIET)
            .logging("[@11:59] node cn4 returned to service"),
    ] {
        let judged = case.judge(&[]);
        assert_eq!(judged.code, 0, "{}", judged.text);
    }
}
