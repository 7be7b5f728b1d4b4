//! Files as people save them.

use std::fs;

use crate::{Case, JOBS, Judged, QUIET, dated, left_open, passed, slipped};

const SLIP: [&str; 1] = ["plan.no-slip: expected start slipped"];

fn each(case: &Case, change: impl Fn(&str) -> String) -> Case {
    Case(
        case.0
            .iter()
            .map(|(option, text)| (*option, if *option == "site" { text.clone() } else { change(text) }))
            .collect(),
    )
}

#[test]
fn line_ends_marks_and_separators_change_nothing() {
    for case in [slipped(), passed(), left_open()] {
        let clean = case.judge(&[]).found();
        assert_eq!(clean.len(), 1);
        for changed in [
            each(&case, |text| format!("\u{feff}{}", text.replace('\n', "\r\n"))),
            each(&case, |text| format!("Last night\n\n{}\n", text.replace('|', ";"))),
            each(&case, |text| text.replace('|', "\t")),
            each(&case, |text| text.replace("|@04:00|4:00:00", "|10177-08-14T06:56:15|4:00:00")),
        ] {
            assert_eq!(changed.judge(&[]).found(), clean);
        }
    }
}

#[test]
fn the_plain_output_of_squeue_is_read_with_its_date_in_the_name() {
    let folder = tempfile::tempdir().unwrap();
    let header = "  JOBID PARTITION     NAME     USER ST          START_TIME  NODES SCHEDNODES           NODELIST(REASON)";
    let names = [("0050", "03:00"), ("0101", "04:00"), ("0040", "03:00")].map(|(time, start)| {
        let row = format!(
            "      5     batch  big job      bob PD @{start}      3 cn[1-3]              (Resources)"
        );
        let name = format!("squeue-20240301-{time}.txt");
        fs::write(folder.path().join(&name), dated(&format!("{header}\n{row}\n"))).unwrap();
        name
    });
    let rows = format!("{JOBS}1|ann|batch|9|@00:00|@00:00|@03:00|03:00:00|03:00:00|TIMEOUT|32|cn[1-4]\n");
    for (name, text) in [("log", QUIET), ("jobs", &rows)] {
        fs::write(folder.path().join(name), dated(text)).unwrap();
    }
    let words =
        ["--log", "log", "--jobs", "jobs", "--queue"].into_iter().chain(names.iter().map(String::as_str));
    assert_eq!(Judged::in_folder(folder, words).found(), SLIP);
}

#[test]
fn bad_input_is_refused_with_its_place_and_its_cause() {
    let elsewhere = passed().with("log", "[@02:00] sched: Allocate JobId=1 NodeList=cn[1-2] #CPUs=16\n");
    for (case, words) in [
        (slipped().edit("queue", "@00:40\n", ""), "this snapshot has no date"),
        (slipped().edit("queue", "|PENDING|", "|ASLEEP|"), "`ASLEEP` is no state of a job"),
        (slipped().with("queue", "no table"), "queue: it has no header of squeue"),
        (
            slipped().with("log", "[Mar 01 00:00:00] Running as primary controller\n"),
            "no line begins with a date",
        ),
        (slipped().with("log", "[@00:00] slurmd version 22.05.8 started\n"), "the log of a node's slurmd"),
        (left_open().edit("events", "@00:10", "01/03/2024 00:10"), "could have the day or the month first"),
        (left_open().with("events", "cn1|DOWN\n"), "it has no header with NodeName"),
        (passed().edit("jobs", "|Start|", "|Begin|"), "there is no Start column"),
        (elsewhere, "its starts are 2h from those of the log"),
        (Case::default(), "required"),
    ] {
        let judged = case.judge(&[]);
        assert!(judged.code == 2 && judged.text.contains(words), "{}", judged.text);
    }
}

#[test]
fn the_end_of_summer_time_crowds_no_node() {
    let rows = "1|ann|batch|5|@01:00|@01:00|@02:40|01:40:00|04:00:00|COMPLETED|8|cn1
2|ann|batch|5|@02:10|@02:10|@03:00|00:50:00|04:00:00|COMPLETED|8|cn1
3|ann|batch|5|@00:00|@00:00|@04:00|05:00:00|05:00:00|COMPLETED|8|cn2\n";
    let case = crate::jobs(rows).with("site", crate::SITE);
    assert_eq!(
        [case.clone(), case.edit("jobs", "@04:00|05:00:00", "@04:00|04:00:00")]
            .map(|own| own.judge(&[]).code),
        [0, 1]
    );
}

#[test]
fn the_manual_has_the_commands_that_the_sandbox_runs() {
    use schedcheck_slurm::records::commands::{EVENTS, JOBS, SNAPSHOT};
    let manual = include_str!("../../../docs/postmortem.md").replace('\'', "").replace("\\\n", "");
    for command in [JOBS, EVENTS].into_iter().chain(SNAPSHOT) {
        assert!(manual.contains(command), "{command}");
    }
}
