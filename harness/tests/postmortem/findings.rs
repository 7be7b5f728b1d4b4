//! What it finds, and what it says of that.

use std::fs;
use std::process::Command;

use crate::{
    BINARY, Case, EVENTS, QUIET, SITE, crowded, jobs, left_open, overfull, overrun, passed, slipped,
};

const UNDERFLOW: &str = "[@03:00] error: job_update_tres_cnt: cpu_cnt underflow (8 > 6) on JobId=7";

fn logged(lines: &str) -> Case {
    Case::default().with("log", QUIET).logging(lines)
}

fn sized(asked: &str, given: &str) -> Case {
    Case::default()
        .with("jobs", &format!("JobID|Start|End|ReqTRES|AllocTRES\n1|@00:00|@01:00|{asked}|{given}\n"))
}

#[test]
fn each_kind_is_found() {
    let full = "1|ann|batch|5|@01:00|@01:00|@02:00|01:00:00|02:00:00|COMPLETED|32|cn[1-4]\n";
    let full = jobs(full).with("events", &format!("{EVENTS}cn1|@00:10|Unknown|DOWN\n")).with("site", SITE);
    let running = jobs("1|ann|batch|5|@00:00|@00:00|Unknown|05:00:00|08:00:00|RUNNING|8|cn1\n");
    let impossible = "accounting.possible: more time than is possible";
    for (case, wanted) in [
        (slipped(), &["plan.no-slip: expected start slipped"][..]),
        (passed(), &["plan.kept: still waiting"]),
        (crowded(), &["alloc.capacity: cpus"]),
        (overrun(), &["job.time-limit: runs past its limit"]),
        (running.clone().edit("jobs", "08:00:00", "02:00:00"), &["accounting.jobs: runaway job"]),
        (
            running.clone().with("log", QUIET).logging("[@01:00] _job_complete: JobId=1 done"),
            &["accounting.jobs: runaway job"],
        ),
        (running, &[]),
        (left_open(), &["accounting.events: event of a node in service"]),
        (left_open().edit("events", "Unknown", "@01:00"), &[]),
        (full, &["accounting.events: event of a node in service", impossible]),
        (overfull(), &[impossible]),
        (logged(UNDERFLOW), &["counter.no-underflow: cpu_cnt underflow"]),
        (
            logged("[@03:00] fatal: no room in 12 tables"),
            &["target.alive: slurmctld exited: no room in tables"],
        ),
        (logged("[@03:00] debug: nothing"), &[]),
        (sized("bb/cray=5450400M", "bb/cray=2720M"), &["width.round-trip: size wrapped at 32 bits"]),
        (sized("cpu=4", "cpu=4294967292"), &["counter.no-underflow: cpus wrapped"]),
        (sized("cpu=4,mem=6G", "cpu=8,mem=2G,energy=18446744073709551614"), &[]),
    ] {
        let judged = case.judge(&[]);
        assert_eq!(judged.found(), wanted, "{}", judged.text);
        assert!(wanted.is_empty() || judged.code == 1, "{}", judged.text);
    }
}

#[test]
fn replay_says_that_it_does_not_judge_recorded_starts() {
    let judged = passed().judge(&[]);
    assert!(
        judged.text.contains(
            "j2 waited from 2024-03-01 00:10:00 to 2024-03-01 12:00:00, and meanwhile j3, j4 started"
        ),
        "{}",
        judged.text
    );
    assert!(judged.findings()[0]["fault"].is_null(), "{}", judged.text);
    let mut replay = Command::new(BINARY);
    replay.args(["replay", "jobs", "--procs", "32", "--out", "replayed"]).current_dir(&judged.folder);
    let text = String::from_utf8(replay.output().unwrap().stdout).unwrap();
    assert!(text.contains("recorded ones are not judged; `postmortem` judges"), "{text}");
}

#[test]
fn accounts_qos_and_reservations_are_renamed_too() {
    let rows = "JobID|User|Account|QOS|Partition|Start|End|Timelimit|NCPUS|NodeList
7|annika|physics|urgent|batch|@02:00|@04:00|03:00:00|8|cn1\n";
    let reserved =
        "[@02:30] sched: Created reservation=workshop users=boris nodes=cn1 start=@05:00 end=@06:00";
    let judged = logged(&format!("{reserved}\n{UNDERFLOW}")).with("jobs", rows).with("site", SITE).judge(&[]);
    let scenario = judged.read("findings/1/scenario.yaml");
    assert!(
        scenario.contains("user: u1, account: a1, qos: q1") && scenario.contains("reserve: {name: r1"),
        "{scenario}"
    );
    for name in ["annika", "boris", "physics", "urgent", "workshop", "batch", "cn1"] {
        assert!(!scenario.contains(name), "{scenario}");
    }
}

#[test]
fn a_fault_is_named_only_for_a_release_that_has_it() {
    let judged = slipped().judge(&[]);
    let finding = &judged.findings()[0];
    assert_eq!(
        (&finding["fault"], &finding["recorded"]["healed_in"]),
        (&"completing-slips-the-plan".into(), &"15.08.7".into())
    );
    for other in [
        slipped().judge(&["--release", "15.08.7"]),
        slipped().edit("queue", "COMPLETING", "TIMEOUT").judge(&[]),
    ] {
        assert!(
            other.code == 1 && other.text.contains("The catalogue knows no such fault of Slurm 15.08."),
            "{}",
            other.text
        );
    }
    let special = logged(UNDERFLOW).with("site", &SITE.replace("CPUs=8", "CPUs=8 CoreSpecCount=2"));
    assert_eq!(
        special.judge(&["--release", "22.05.8"]).findings()[0]["fault"],
        "specialized-cores-underflow"
    );
    assert!(
        special.clone().with("site", SITE).judge(&["--release", "22.05.8"]).findings()[0]["fault"].is_null()
    );
    assert_eq!(special.judge(&["--release", "22.05.8", "--known", "auto"]).code, 0);
}

#[test]
fn the_scenario_has_no_name_of_the_site_and_shrinks() {
    let judged = slipped().judge(&["--target", "reference:completing-slip"]);
    assert_eq!(judged.findings()[0]["recorded"]["reproduced"], true, "{}", judged.text);
    let scenario = judged.read("findings/1/scenario.yaml");
    assert!(["ann", "bob", "cn", "batch"].iter().all(|name| !scenario.contains(name)), "{scenario}");
    let mut shrink = Command::new(BINARY);
    shrink.args(["shrink", "--target", "reference:completing-slip", "schedcheck-out/findings/1"]);
    assert_eq!(shrink.current_dir(&judged.folder).output().unwrap().status.code(), Some(1));
    let ticket = judged.read("findings/2/ticket.md");
    assert!(
        ticket.contains("plan.no-slip") && !ticket.contains("bob") && !ticket.contains("cn1"),
        "{ticket}"
    );
    assert_eq!(slipped().judge(&["--target", "reference"]).findings()[0]["recorded"]["reproduced"], false);
}

#[test]
fn the_page_has_the_real_dates_and_keeps_text_as_text() {
    let judged = passed().judge(&[]);
    let page = judged.read("report.html");
    assert!(
        page.contains("j2 waiting from 2024-03-01 00:10:00 to 2024-03-01 12:00:00")
            && page.contains("<span>03-01 06:00</span>")
    );
    assert!(judged.text.contains("not judged: events left open; give --events"), "{}", judged.text);
    let hostile = logged("[@03:00] fatal: <script>\u{1b}[2J").judge(&[]);
    assert!(!hostile.read("report.html").contains("fatal: <script>") && !hostile.text.contains('\u{1b}'));
}

#[test]
fn a_check_of_your_own_judges_the_records_too() {
    let folder = tempfile::tempdir().unwrap();
    let check = folder.path().join("no-long-wait.lua");
    fs::copy(concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/checks/no-long-wait.lua"), &check).unwrap();
    let waits = |start: &str| {
        jobs(&format!(
            "1|ann|batch|5|@00:00|{start}|2024-03-09T00:00:00|01:00:00|9-00:00:00|COMPLETED|8|cn1\n"
        ))
    };
    let found = |start| waits(start).judge(&["--check", check.to_str().unwrap()]).found().len();
    assert_eq!(["@00:01", "2024-03-08T23:00:00"].map(found), [0, 1]);
}
