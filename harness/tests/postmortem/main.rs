//! `postmortem`, on files that are written here and on those that real Slurm writes.

#![cfg(target_os = "linux")]

mod files;
mod findings;
mod gaps;
mod nights;
mod slurm;

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

const BINARY: &str = env!("CARGO_BIN_EXE_schedcheck");
const SITE: &str = "SelectType=select/cons_tres\nSelectTypeParameters=CR_Core_Memory\nPriorityType=priority/basic\n\
    SchedulerParameters=bf_window_linear=1\nNodeName=cn[1-4] CPUs=8 RealMemory=8000\nPartitionName=batch Nodes=ALL Default=YES\n";
const JOBS: &str = "JobID|User|Partition|Priority|Submit|Start|End|Elapsed|Timelimit|State|NCPUS|NodeList\n";
const QUEUE: &str =
    "JOBID|STATE|PRIORITY|PARTITION|USER|START_TIME|END_TIME|TIME_LIMIT|NODES|NODELIST|SCHEDNODES|REASON\n";
const EVENTS: &str = "NodeName|TimeStart|TimeEnd|State\n";
/// A log that covers the day, and says nothing.
const QUIET: &str = "[@00:00] Running as primary controller\n[@23:59] Running as primary controller\n";

/// The files of one postmortem, each named after its option.
#[derive(Clone, Default)]
struct Case(Vec<(&'static str, String)>);

struct Judged {
    folder: TempDir,
    code: i32,
    text: String,
}

/// `@01:30` is that time on the first of March 2024.
fn dated(text: &str) -> String {
    let mut parts = text.split('@');
    let first = parts.next().unwrap().to_string();
    parts.fold(first, |text, part| format!("{text}2024-03-01T{}:00{}", &part[..5], &part[5..]))
}

impl Case {
    fn with(mut self, option: &'static str, text: &str) -> Case {
        self = self.without(option);
        self.0.push((option, text.into()));
        self
    }

    fn without(mut self, option: &str) -> Case {
        self.0.retain(|(own, _)| *own != option);
        self
    }

    #[track_caller]
    fn edit(mut self, option: &str, old: &str, new: &str) -> Case {
        let (_, text) = self.0.iter_mut().find(|(own, _)| *own == option).unwrap();
        assert!(text.contains(old), "{old}");
        *text = text.replace(old, new);
        self
    }

    fn logging(self, lines: &str) -> Case {
        self.edit("log", "[@23:59]", &format!("{lines}\n[@23:59]"))
    }

    fn judge(&self, more: &[&str]) -> Judged {
        let (folder, mut words) = (tempfile::tempdir().unwrap(), Vec::new());
        for (option, text) in &self.0 {
            fs::write(folder.path().join(option), dated(text)).unwrap();
            words.extend([format!("--{option}"), option.to_string()]);
        }
        Judged::in_folder(folder, words.iter().map(String::as_str).chain(more.iter().copied()))
    }
}

impl Judged {
    fn in_folder<'a>(folder: TempDir, words: impl IntoIterator<Item = &'a str>) -> Judged {
        let output =
            Command::new(BINARY).arg("postmortem").args(words).current_dir(&folder).output().unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        Judged { folder, code: output.status.code().unwrap(), text }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join("schedcheck-out").join(name)
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_else(|_| panic!("no {name}: {}", self.text))
    }

    fn report(&self) -> Value {
        serde_json::from_str(&self.read("report.json")).unwrap()
    }

    fn findings(&self) -> Vec<Value> {
        self.report()["findings"].as_array().unwrap().clone()
    }

    /// Each as `invariant: symptom`.
    fn found(&self) -> Vec<String> {
        let word = |value: &Value| value.as_str().unwrap().to_string();
        self.findings()
            .iter()
            .map(|own| format!("{}: {}", word(&own["invariant"]), word(&own["signature"]["symptom"])))
            .collect()
    }

    fn has_excuse(&self, name: &str) -> bool {
        self.report()["excuses"].as_array().unwrap().iter().any(|own| own["name"] == name)
    }
}

fn jobs(rows: &str) -> Case {
    Case::default().with("jobs", &format!("{JOBS}{rows}"))
}

/// Job 2 goes first, and waits eleven hours while two lower jobs have its nodes.
fn passed() -> Case {
    jobs(
        "1|ann|batch|5000|@00:00|@00:00|@01:00|01:00:00|01:00:00|COMPLETED|16|cn[1-2]
2|bob|batch|9000|@00:10|@12:00|@12:30|00:30:00|01:00:00|COMPLETED|32|cn[1-4]
3|cyd|batch|100|@00:20|@00:20|@11:20|11:00:00|12:00:00|COMPLETED|16|cn[3-4]
4|dan|batch|100|@00:20|@01:00|@12:00|11:00:00|12:00:00|COMPLETED|16|cn[1-2]
",
    )
}

/// The start of job 5 moves by an hour while job 1 is completing.
fn slipped() -> Case {
    let snapshot = |time: &str, first: &str, plan: &str| {
        format!(
            "@{time}\nslurm 15.08.6\n{QUEUE}1|{first}|99|batch|ann|@00:00|@01:00|1:00:00|1|cn1|(null)|None
2|RUNNING|98|batch|ann|@00:00|@02:00|2:00:00|1|cn2|(null)|None
3|RUNNING|97|batch|ann|@00:00|@03:00|3:00:00|1|cn3|(null)|None
4|RUNNING|96|batch|ann|@00:00|@04:00|4:00:00|1|cn4|(null)|None
5|PENDING|95|batch|bob|{plan}|Resources\n"
        )
    };
    let (kept, later) = ("@03:00|N/A|30:00|3||cn[1-3]", "@04:00|N/A|30:00|3||cn[2-4]");
    let all = [
        snapshot("00:40", "RUNNING", kept),
        snapshot("00:50", "RUNNING", kept),
        snapshot("01:01", "COMPLETING", later),
    ];
    Case::default().with("queue", &all.concat()).with("log", QUIET).with("site", SITE)
}

fn overrun() -> Case {
    jobs("1|ann|batch|5|@00:00|@00:00|@03:00|03:00:00|01:00:00|COMPLETED|8|cn1\n")
}

fn crowded() -> Case {
    jobs("1|ann|batch|5|@00:00|@00:00|@00:30|00:30:00|02:00:00|COMPLETED|8|cn1\n2|bob|batch|5|@00:10|@00:10|@00:50|00:40:00|02:00:00|COMPLETED|4|cn1\n").with("site", SITE)
}

fn left_open() -> Case {
    jobs("1|ann|batch|5|@02:00|@02:00|@02:30|00:30:00|01:00:00|COMPLETED|8|cn1\n")
        .with("events", &format!("{EVENTS}cn1|@00:10|Unknown|DOWN\n"))
}

fn overfull() -> Case {
    let line = "[@02:05] error: We have more time than is possible (115200+28800+0)(144000) > 115200 for cluster a(32) from @01:00 - @02:00 tres 1\n";
    Case::default().with("log", line).with("site", SITE)
}
