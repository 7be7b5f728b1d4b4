//! `replay`, and the traces that it reads.

mod forms;

use std::path::Path;

use schedcheck::trace::Trace;
use schedcheck_reports::Oddity;
use serde_json::json;

use super::{BINARY, Desk};

/// On four processors, job 3 passes job 2 under EASY backfill and job 4 may not.
const SWF: &str = "; Computer: Zürich\n; MaxProcs: 4\n\
    1 0 -1 100 3 -1 -1 3 120 -1 1 1 1 -1 -1 -1 -1 -1\n\
    2 10 -1 60 4 -1 -1 4 60 -1 1 1 1 -1 -1 -1 -1 -1\n\
    3 20 -1 50 1 -1 -1 1 60 -1 1 1 1 -1 -1 -1 -1 -1\n\
    4 80 -1 40 1 -1 -1 1 600 -1 1 1 1 -1 -1 -1 -1 -1\n";

const SACCT: &str = "JobID|JobName|Submit|Elapsed|Timelimit|NCPUS\n\
    7|café|2024-01-13T23:00:00|01:00:00|1-00:00:00|4\n\
    8_1|b|2024-01-14T13:30:00|00:10:00|00:30:00|2048\n";

fn read(bytes: impl AsRef<[u8]>) -> Result<Trace, String> {
    Trace::read(Path::new("t"), bytes.as_ref()).map_err(|error| error.to_string())
}

fn jobs(bytes: impl AsRef<[u8]>) -> Vec<(&'static str, u64, u64, u64, u32)> {
    let trace = read(bytes).unwrap();
    trace
        .jobs
        .iter()
        .map(|job| (job.id(), job.submit.0, job.runtime.0, job.limit.0, job.processors))
        .collect()
}

fn with_dates(first: &str, second: &str) -> String {
    SACCT.replace("2024-01-13T23:00:00", first).replace("2024-01-14T13:30:00", second)
}

/// Overloads 16 processors a little, so that jobs always wait.
fn busy_trace(count: u64) -> String {
    let row = |job: u64| {
        let (size, runtime) = (1 + job * job * 7 % 13, 60 + job * 613 % 900);
        format!("{job} {} -1 {runtime} {size} -1 -1 {size} {} -1 1\n", job * 230, runtime + job * 37 % 600)
    };
    "; MaxProcs: 16\n".to_string() + &(1..=count).map(row).collect::<String>()
}

#[test]
fn a_trace_reads_the_same_however_it_was_saved() {
    assert_eq!(jobs(SWF)[..2], [("1", 0, 100, 120, 3), ("2", 10, 60, 60, 4)]);
    assert_eq!(jobs(SACCT), [("7", 1_705_186_800, 3600, 86_400, 4), ("8_1", 1_705_239_000, 600, 1800, 2048)]);
    for clean in [SWF, SACCT] {
        let mut lines: Vec<&str> = clean.lines().collect();
        let rows = lines.len() - 2;
        lines[rows..].reverse();
        let utf16 = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        let latin1 = clean.chars().map(|c| c as u8).collect();
        let texts = [
            clean.replace('\n', "\r\n"),
            clean.replace('\n', "\r"),
            format!("{clean}\u{feff}{clean}"),
            clean.replace('\n', "\n \n"),
            clean.replace([' ', '|'], "\t"),
            clean.to_uppercase(),
            clean.to_lowercase(),
            format!("\u{feff}{clean}"),
            format!("2024 jobs, exported by Zoë\n$ sacct -P -o jobid,submit\n\n{clean}"),
            format!("{clean}{clean}"),
            lines.join("\n"),
        ];
        for saved in texts.map(String::into_bytes).into_iter().chain([utf16, latin1]) {
            assert_eq!(jobs(&saved), jobs(clean), "{}", String::from_utf8_lossy(&saved));
            assert_eq!(read(saved).unwrap().processors, (clean == SWF).then_some(4));
        }
    }
}

#[test]
fn a_point_that_may_separate_thousands_is_refused() {
    assert!(read(SACCT.replace("2048", "2.000")).unwrap_err().contains("thousands"));
}

#[test]
fn nodes_are_not_taken_for_processors() {
    assert!(read(SACCT.replace("NCPUS", "NNodes")).unwrap_err().contains("NCPUS"));
}

#[test]
fn a_job_in_two_exports_is_played_once_with_its_longer_run() {
    let earlier = SACCT.replace("|01:00:00|", "|00:20:00|");
    assert_eq!(jobs(format!("{earlier}{SACCT}")), jobs(SACCT));
    assert_eq!(jobs(format!("{SACCT}{earlier}")), jobs(SACCT));
}

#[test]
fn sacct_may_spell_its_columns_in_other_ways() {
    for saved in [
        SACCT.replace('\n', "|\n"),
        format!("Report|||||\n{}", SACCT.replace("JobID", "Job Id").replace("2048", "2048.0")),
        SACCT.replace("café", "a|b|c").replace("2048", "2K"),
        SACCT.replace('|', ",").replace("café", "\"a,b\""),
        format!(
            "{SACCT}8_1.batch|batch|2024-01-14T13:30:00|00:10:00||1\n9_[1-5%2]|c|Unknown|00:00:00|5:00|1\n"
        ),
        with_dates("1705186800", "2024-01-14 13:30"),
        with_dates("2024-01-14T00:00:00+01:00", "2024-01-14T13:30:00.000Z"),
        with_dates("13/01/2024 23:00:00", "14.01.2024 13:30"),
        with_dates("1/13/2024 11:00 PM", "2024/01/14 1:30:00 pm"),
        with_dates("Sat Jan 13 23:00:00 2024", "14-Jan-2024 13:30"),
        "AllocCPUS|TimelimitRaw|Start|End|Submit|JobID\n\
         4|1440|2024-01-14T00:00:00|2024-01-14T01:00:00|2024-01-13T23:00:00|7\n\
         2048|30|2024-01-14T23:55:00|2024-01-15T00:05:00|2024-01-14T13:30:00|8_1"
            .into(),
    ] {
        assert_eq!(jobs(&saved), jobs(SACCT), "{saved}");
    }
    let settled_later = with_dates("01/02/2024 00:00", "13/02/2024 00:00");
    assert_eq!(jobs(settled_later), jobs(with_dates("2024-02-01T00:00:00", "2024-02-13T00:00:00")));
}

#[test]
fn what_cannot_be_read_for_sure_is_refused_with_its_cause() {
    let two_texts = "JobID|JobName|NCPUS|Comment|Elapsed|Submit\n1|a|2|4|c|00:01:00|2024-01-01T00:00:00";
    for (text, cause) in [
        (with_dates("01/02/2024 10:00", "03/02/2024 10:00"), "either the day or the month first"),
        (with_dates("13/02/2024 10:00", "02/13/2024 10:00"), "t:3: `02/13/2024 10:00` is no date"),
        (with_dates("Ystday 23:00", "13:30:00"), "t:2: `Ystday 23:00` is no date"),
        (SACCT.replace("2048", "1.50K"), "--noconvert"),
        (SACCT.replace("01:00:00", "60"), "seconds or minutes"),
        (SACCT.replace("Submit", "Start"), "t:1: there is no Submit column"),
        (SACCT.split_once('\n').unwrap().1.into(), "no header"),
        ("JobID  JobName  Elapsed\n------ ----\n".into(), "no Submit column"),
        (two_texts.into(), "more than one could hold a delimiter, so ncpus is ambiguous"),
        (SWF.replace(" 50 ", " 5O "), "t:5: the run time `5O` is no number"),
        (SWF.replace("1 0 -1 100", "one 0 -1 100"), "t:3: the job number `one`"),
        (SWF[..SWF.len() - 27].into(), "t:6: the rows above have 18 fields"),
        (SWF.replace("4 80 ", "4 1705186800000 "), "milliseconds"),
        ("x".repeat(2 << 20), "line 1 is longer"),
        ("schema: 1\n".into(), "this is no trace"),
    ] {
        let error = read(&text).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn odd_jobs_follow_their_rules_and_are_counted() {
    let text = "1 5 0 0 1 0 0 1 60 0 1\n2 5 0 9 -1 0 0 -1 60 0 1\n3 -1 0 9 1 0 0 1 60 0 1\n\
        4 5 0 9 2 0 0 -1 -1 0 1\n5 5 0 90 1 0 0 1 60 0 1\n5 5 0 90 1 0 0 1 60 0 1\n5 7 0 30 1 0 0 1 60 0 2\n\
        5 3 0 8.5 1 0 0 1 60 0 1\n6 9 0 9 9 0 0 9 60 0 1\n";
    assert_eq!(jobs(text)[..3], [("5.2", 3, 9, 60, 1), ("4", 5, 9, 9, 2), ("5", 5, 60, 60, 1)]);
    let mut trace = read(text).unwrap();
    trace.fit(8);
    use Oddity::*;
    let all =
        [NoRunTime, NoSize, NoSubmitTime, TooLarge, Repeated, NoLimit, PastLimit, SameId, Unsorted, Part];
    assert_eq!(trace.oddities.iter().collect::<Vec<_>>(), all.map(|oddity| (oddity, 1)));
    assert_eq!(trace.jobs.len(), 3);
}

#[test]
fn starts_and_measures_are_those_of_easy_backfill() {
    let desk = Desk::new();
    desk.write("t.swf", SWF);
    let served = format!("exec:{BINARY} serve");
    for (code, options) in [(3, "--no-check"), (0, "--cpus-per-node=4"), (0, &format!("--target={served}"))] {
        let text = desk.schedcheck(code, &["replay", "t.swf", "--starts", "starts", options]);
        assert_eq!(desk.read("starts"), "1 0\n2 100\n3 20\n4 160\n");
        assert!(text.contains("mean 43s, median 0s") && text.contains("78.8% over 3m20s"), "{text}");
        let measures = &desk.report()["workload"]["measures"];
        assert_eq!(measures["wait_seconds"], json!({"mean": 42.5, "median": 0.0, "p95": 90.0, "max": 90.0}));
        assert_eq!(measures["bounded_slowdown"]["mean"], (1.0 + 2.5 + 1.0 + 3.0) / 4.0);
        assert_eq!(measures["intervals"][10]["utilization"], 1.0);
        assert_eq!(desk.read("schedcheck-out/report.html").matches("<figure class=\"chart\"").count(), 4);
    }
    desk.schedcheck(0, &["replay", "t.swf", "--starts", "starts", "--backfill", "none", "--first", "3"]);
    assert_eq!(desk.read("starts"), "1 0\n2 100\n3 160\n");
    assert!(desk.schedcheck(2, &["replay", "t.swf", "--starts", "./t.swf"]).contains("would replace t.swf"));
    assert_eq!(desk.read("t.swf"), SWF);

    desk.write("sacct.txt", SACCT);
    assert!(desk.schedcheck(2, &["replay", "sacct.txt"]).contains("give --procs"));
    desk.schedcheck(0, &["replay", "sacct.txt", "--procs", "8", "--starts", "starts"]);
    assert_eq!(desk.read("starts"), "7 1705186800\n");
    assert_eq!(desk.report()["workload"]["oddities"], json!({"too-large": 1}));
}

#[test]
fn a_finding_in_a_trace_is_saved_as_a_short_scenario() {
    let desk = Desk::new();
    desk.write("t.swf", &busy_trace(400));
    desk.schedcheck(0, &["replay", "t.swf"]);
    assert_eq!(desk.report()["workload"]["started"], 400);
    let faulty = "--target=reference:backfill-ignores-plan";
    desk.schedcheck(1, &["replay", "t.swf", faulty]);
    let finding = desk.report()["findings"][0].clone();
    assert!(finding["steps"].as_u64().unwrap() <= 8, "{finding}");
    desk.schedcheck(1, &["run", faulty, "schedcheck-out/findings/1/scenario.yaml"]);
    assert_eq!(desk.report()["findings"][0]["invariant"], finding["invariant"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_trace_plays_on_slurm() {
    let desk = Desk::new();
    desk.write("t.swf", &busy_trace(12));
    desk.schedcheck(0, &["replay", "t.swf", "--target", "slurm"]);
    assert_eq!(desk.report()["workload"]["started"], 12);
}
