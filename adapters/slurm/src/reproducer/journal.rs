//! What the adapter does to a cluster, as it does it. A reproducer is made of nothing else.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::process::Command;

use schedcheck_models::{Action, Step};
use serde::{Deserialize, Serialize};

use super::VARIABLE;
use crate::programs::{Daemon, EPILOG, JOB, PROLOG};
use schedcheck_models::write::step_line;
use schedcheck_sandbox::namespaces::{HOME, RUN};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Entry {
    /// A cluster begins. A twin has one of its own.
    Boot,
    /// The adapter does something for which a script has no word.
    OnlyForReading,
    /// As a scenario spells it.
    Action(String),
    /// The clock moves forward by so many seconds.
    Wait(u64),
    Folder(String),
    /// A link to `/dev/null` in `devices`, which stands in for a GPU.
    Device(String),
    /// A file is new, or has changed.
    File {
        name: String,
        text: String,
    },
    Start {
        daemon: String,
        words: Vec<String>,
    },
    Stop {
        daemon: String,
        signal: String,
    },
    Run {
        words: Vec<String>,
        uid: Option<u32>,
        input: String,
    },
    /// A command for which nothing waits.
    Launch {
        words: Vec<String>,
        uid: Option<u32>,
    },
    /// What a daemon has logged since the last such entry.
    Log {
        program: String,
        text: String,
    },
    EndScript {
        script: String,
        job_id: String,
        node: String,
        code: u8,
    },
}

struct Journal {
    file: File,
    texts: BTreeMap<String, String>,
    devices: BTreeSet<String>,
}

thread_local! {
    /// The adapter has one thread.
    static JOURNAL: RefCell<Option<Journal>> = const { RefCell::new(None) };
}

/// Must come before the sandbox, which may hide the file.
pub fn open() {
    let file = std::env::var_os(VARIABLE).and_then(|name| File::options().append(true).open(name).ok());
    JOURNAL.set(file.map(|file| Journal { file, texts: BTreeMap::new(), devices: BTreeSet::new() }));
}

fn with(work: impl FnOnce(&mut Journal)) {
    JOURNAL.with_borrow_mut(|journal| journal.as_mut().map(work));
}

fn names_in(folder: &Path) -> BTreeSet<String> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().into_string().ok()).collect()
}

impl Journal {
    /// A journal with a gap would give a wrong reproducer, so the adapter ends rather than go on.
    fn add(&mut self, entry: &Entry) {
        let line = serde_json::to_string(entry).expect("an entry is plain data") + "\n";
        if let Err(error) = self.file.write_all(line.as_bytes()) {
            eprintln!("cannot write to {VARIABLE}: {error}");
            std::process::exit(3);
        }
    }

    /// Notes the files that a command may read, and returns its words.
    fn prepare(&mut self, command: &Command) -> Vec<String> {
        let program = Path::new(command.get_program()).file_name().unwrap_or_default();
        let words: Vec<String> = [program]
            .into_iter()
            .chain(command.get_args())
            .map(|word| word.to_string_lossy().into())
            .collect();
        let is_read = |name: &String| {
            name.ends_with(".conf") || name.ends_with(".sql") || [JOB, EPILOG, PROLOG].contains(&&**name)
        };
        let named =
            words.iter().filter_map(|word| word.split_once(RUN)?.1.strip_prefix('/')).map(String::from);
        let own = names_in(Path::new(RUN)).into_iter().filter(is_read).chain(named).map(|name| (RUN, name));
        for (folder, name) in own.chain(["passwd", "group"].map(|name| (HOME, name.into()))) {
            // To open a named pipe would wait for ever.
            let file = Path::new(folder).join(&name);
            if file.exists() && !file.is_file() && !file.is_dir() {
                self.add(&Entry::OnlyForReading);
            } else if let Ok(text) = fs::read_to_string(file)
                && self.texts.insert(name.clone(), text.clone()).as_ref() != Some(&text)
            {
                self.add(&Entry::File { name, text });
            }
        }
        for name in names_in(&Path::new(RUN).join("devices")) {
            if self.devices.insert(name.clone()) {
                self.add(&Entry::Device(format!("devices/{name}")));
            }
        }
        words
    }
}

pub fn note(entry: impl FnOnce() -> Entry) {
    with(|journal| journal.add(&entry()));
}

pub fn action(action: &Action) {
    note(|| Entry::Action(step_line(&Step::Do(action.clone()))));
}

/// `pipe` ends in `SCRIPT/JOB_ID,NODE,PID`.
pub fn end_script(pipe: &Path, code: u8) {
    note(|| {
        let mut parts = pipe.to_str().unwrap_or_default().rsplit(['/', ',']).skip(1).map(String::from);
        let [node, job_id, script] = [(); 3].map(|()| parts.next().unwrap_or_default());
        Entry::EndScript { script, job_id, node, code }
    });
}

pub fn start(daemon: &Daemon, command: &Command) {
    with(|journal| {
        let words = journal.prepare(command);
        journal.add(&Entry::Start { daemon: daemon.label(), words });
    });
}

pub fn stop(daemon: &Daemon, signal: &str) {
    note(|| Entry::Stop { daemon: daemon.label(), signal: signal.trim_start_matches("SIG").into() });
}

pub fn run(command: &Command, uid: Option<u32>, input: &str) {
    with(|journal| {
        let words = journal.prepare(command);
        journal.add(&Entry::Run { words, uid, input: input.into() });
    });
}

pub fn launch(command: &Command, uid: Option<u32>) {
    with(|journal| {
        let words = journal.prepare(command);
        journal.add(&Entry::Launch { words, uid });
    });
}

pub fn only_for_reading() {
    note(|| Entry::OnlyForReading);
}
