//! Every form in which sacct, a spreadsheet or an archive gives a trace.

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use schedcheck_reports::Oddity;

use super::{SACCT, SWF, jobs, read};

const HEADER: &str = "JobID|Submit|Elapsed|Timelimit|NCPUS\n";

fn count(text: &str, oddity: Oddity) -> u64 {
    read(text).unwrap().oddities.iter().find(|(kind, _)| *kind == oddity).map_or(0, |(_, count)| count)
}

#[track_caller]
fn assert_refused(text: impl AsRef<[u8]>, cause: &str) {
    let error = read(text).unwrap_err();
    assert!(error.contains(cause), "{error}");
}

/// Columns in the order of `--format=ALL`: name, width, and the values of a job and of its step.
const ALL: [(&str, usize, &str, &str); 24] = [
    ("Account", 10, "lab", "lab"),
    ("AdminComment", 15, "", ""),
    ("AllocCPUS", 10, "64", "32"),
    ("AllocNodes", 10, "2", "1"),
    ("AllocTRES", 10, "cpu=64,mem=1G,node=2", "cpu=32,node=1"),
    ("Comment", 14, "TEXT", ""),
    ("Constraints", 19, "fast|slow", ""),
    ("Elapsed", 10, "10-01:00:00", "10-01:00:00"),
    ("Eligible", 19, "2024-01-01T00:00:00", "2024-01-01T00:05:00"),
    ("Flags", 19, "SchedMain,StartReceived", ""),
    ("JobID", 12, "1234567_ID", "1234567_ID.batch"),
    ("JobName", 10, "TEXT", "batch"),
    ("MinCPUTask", 10, "", "0"),
    ("NCPUS", 10, "64", "32"),
    ("NNodes", 8, "2", "1"),
    ("NodeList", 15, "n[1,3]", "n1"),
    ("Partition", 10, "a,b", ""),
    ("State", 10, "CANCELLED by 0", "CANCELLED"),
    ("Submit", 19, "2024-01-01T00:00:00", "2024-01-01T00:05:00"),
    ("SubmitLine", 20, "sbatch TEXT", ""),
    ("SystemCPU", 10, "00:00.004", "00:00.004"),
    ("Timelimit", 10, "14-00:00:00", ""),
    ("TotalCPU", 10, "00:00:00", "00:00:00"),
    ("WorkDir", 20, "/home/TEXT", ""),
];

/// The header, and two jobs with a step each.
fn table(text: &str) -> Vec<Vec<String>> {
    let row = |id: &str, is_step: bool| {
        let values = ALL.iter().map(|(_, _, job, step)| if is_step { step } else { job });
        values.map(|value| value.replace("ID", id).replace("TEXT", text)).collect()
    };
    let names = ALL.iter().map(|(name, ..)| name.to_string()).collect();
    vec![names, row("1", false), row("1", true), row("1000", false), row("1000", true)]
}

fn padded(rows: &[Vec<String>]) -> Vec<u8> {
    let dashes = ALL.iter().map(|(_, width, ..)| "-".repeat(*width)).collect();
    let mut bytes = Vec::new();
    for row in [&rows[0], &dashes].into_iter().chain(&rows[1..]) {
        for (value, (name, width, ..)) in row.iter().zip(ALL) {
            bytes.extend(" ".repeat(width.saturating_sub(value.len())).bytes());
            match value.len() > width && name != "Elapsed" {
                true => bytes.extend(value.bytes().take(width - 1).chain(*b"+ ")),
                false => bytes.extend(value.bytes().chain(*b" ")),
            }
        }
        bytes.push(b'\n');
    }
    bytes
}

#[test]
fn all_columns_read_the_same_in_every_layout_whatever_their_text() {
    let due = ["1234567_1", "1234567_1000"].map(|id| (id, 1_704_067_200, 867_600, 1_209_600, 64));
    for text in
        ["plain", "a|b|c", "a, b;\tc", "one\ntwo\n\nthree", "\"open", "say \"hi\"", "日本語の名前です"]
    {
        let rows = table(text);
        for (delimiter, end) in
            [("|", ""), ("|", "|"), (",", ""), (";", ";"), ("\t", ""), ("^|^", ""), (" ", "")]
        {
            let saved: String = rows.iter().map(|row| row.join(delimiter) + end + "\n").collect();
            assert_eq!(read(&saved).map(|_| jobs(&saved)), Ok(due.into()), "{saved}");
        }
        for (delimiter, style) in [(b',', csv::QuoteStyle::Necessary), (b'|', csv::QuoteStyle::Always)] {
            let mut sheet =
                csv::WriterBuilder::new().delimiter(delimiter).quote_style(style).from_writer(vec![]);
            rows.iter().for_each(|row| sheet.write_record(row).unwrap());
            assert_eq!(jobs(sheet.into_inner().unwrap()), due, "{text}");
        }
        assert_eq!(jobs(padded(&rows)), due, "{text}");
    }
}

#[test]
fn jobs_whose_ids_are_cut_alike_stay_apart() {
    let table = "JobID            Submit ElapsedRaw  Timelimit      NCPUS\n\
                 ------------ ---------- ---------- ---------- ----------\n\
                 12345678_10+ 1700000000         60 Partition+          1\n\
                 12345678_10+ 1700000005         60                     1\n\
                 12345678_10+ 1700000000         60   01:00:00          1\n\
                 12345678_[2+ 1700000000          0   01:00:00          1\n";
    let due = [("12345678_10+", 1_700_000_000, 60, 60, 1), ("12345678_10+.2", 1_700_000_000, 60, 3600, 1)];
    assert_eq!(jobs(table), due);
    assert_refused(table.replace("Timelimit", "  Account"), "JobID%30");
    assert_refused(table.replace("------------ -", "x"), "dashes");
}

#[test]
fn a_row_that_is_cut_short_swallows_no_other() {
    assert_refused(SACCT.replace("|01:00:00|1-00:00:00|4", ""), "t:2: the header has 6 fields");
    assert_refused(SACCT.replace("|00:30:00|2048", ""), "t:3: the header has 6 fields");
}

#[test]
fn what_a_spreadsheet_makes_of_values_reads_as_they_were() {
    let header = "JobID;Submit;Start;End;Elapsed;Timelimit;NCPUS;;\n";
    for rows in [
        "1;3/13/2024 9:00;3/13/2024 9:00;3/13/2024 10:00;1:00;2:00;1,024;;",
        "1.0;45364,375;45364,375;45364,41666667;0,041666667;0,083333333;1.024;;",
        "1;20240313090000;None;Unknown;1:00:00 AM;2:00:00 AM;1024;;\n\
         1;20240313090500;None;Unknown;0:10:00;;4;;\n1,1;20240313091500;None;Unknown;0:10:00;;4;;",
    ] {
        assert_eq!(jobs(format!("{header}{rows}")), [("1", 1_710_320_400, 3600, 7200, 1024)], "{rows}");
    }
    assert_refused(format!("{HEADER}1|2024-01-01T00:00:00|1:00|2:00|4"), "hours and minutes");
    assert_refused(format!("{HEADER}1|20240101|01:00:00|02:00:00|4"), "`20240101` is no date");
    assert_refused(format!("{HEADER}1.23E+11|0|01:00:00|02:00:00|4"), "has rounded the job id");
}

#[test]
fn a_job_arrives_when_it_is_eligible_and_each_of_its_runs_is_played() {
    let text = "JobID|Submit|Eligible|Start|ElapsedRaw|NCPUS\n\
                1|100|500|500|10|1\n2|200|Unknown|200|10|1\n3|300|300|300|10|1\n3|300|300|900|20|1\n";
    let due = [("2", 200, 10, 10, 1), ("3", 300, 10, 10, 1), ("3.2", 300, 20, 20, 1), ("1", 500, 10, 10, 1)];
    assert_eq!(jobs(text), due);
    assert_eq!([Oddity::Deferred, Oddity::Unsorted].map(|oddity| count(text, oddity)), [1, 0]);
    assert_eq!(jobs(format!("{text}NCPUS,ElapsedRaw,Start,Submit,JobID\n1,20,900,300,3\n")), due);
}

#[test]
fn the_hour_that_the_end_of_summer_time_repeats_is_counted() {
    let text = "JobID|Submit|Start|End|NCPUS\n1|0|2024-10-27T02:40:00|2024-10-27T02:10:00|4\n";
    assert_eq!((jobs(text), count(text, Oddity::ClockSetBack)), (vec![("1", 0, 1800, 1800, 4)], 1));
}

#[test]
fn components_are_one_job_and_waiting_tasks_are_counted() {
    let text = format!(
        "{HEADER}2+0|5|00:01:00|01:00:00|32\n2+0.batch|5|00:01:00||32\n2+1|5|00:02:00|01:00:00|8\n\
         2+0|900|00:03:00|01:00:00|32\n2+1|900|00:03:00|01:00:00|8\n\
         3_[1-10:2%3]|5|00:00:00|01:00:00|1\n4_[1,3,5-6,8...]|5|00:00:00|01:00:00|1\n"
    );
    assert_eq!(jobs(&text), [("2+0", 5, 120, 3600, 40), ("2+0.2", 900, 180, 3600, 40)]);
    assert_eq!([Oddity::Component, Oddity::NoRunTime].map(|oddity| count(&text, oddity)), [2, 9]);
    assert_refused(text.replace("00:00:00", "00:00:01"), "each task that ran");
}

#[test]
fn a_job_of_several_rows_is_played_once() {
    let parts =
        "1 0 0 600 64 -1 -1 64 3600 -1 2\n2 10 0 60 4 -1 -1 4 60 -1 1\n1 -1 60 600 64 -1 -1 64 3600 -1 3\n";
    let summary = "1 0 0 1200 64 -1 -1 64 3600 -1 1\n";
    for text in [parts.into(), format!("{summary}{parts}"), format!("{parts}{summary}"), parts.repeat(2)] {
        assert_eq!(jobs(&text), [("1", 0, 1200, 3600, 64), ("2", 10, 60, 60, 4)], "{text}");
    }
    assert_eq!(read(parts).unwrap().oddities.iter().collect::<Vec<_>>(), [(Oddity::Joined, 2)]);
}

#[test]
fn a_gzipped_trace_is_read_unless_it_is_damaged_or_grows_too_much() {
    let packed = |text: &str| {
        let mut packer = GzEncoder::new(Vec::new(), Compression::default());
        packer.write_all(text.as_bytes()).unwrap();
        packer.finish().unwrap()
    };
    let (head, tail) = SWF.split_at(60);
    assert_eq!(read([packed(head), packed(tail)].concat()), read(SWF));
    assert_refused(&packed(SACCT)[..60], "cut short");
    assert_refused(packed(&(";".repeat(1 << 19) + "\n")).repeat(100), "300 times its size");
}
