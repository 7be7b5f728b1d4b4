//! What the daemons print, and a transcript for whoever wants to see the plain commands.

use std::cell::RefCell;
use std::collections::{BTreeMap, VecDeque};
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::PathBuf;
use std::process::Command;
use std::rc::Rc;
use std::{env, fmt};

const TAIL_LINES: usize = 8;

thread_local! {
    static GATHERED: RefCell<BTreeMap<String, String>> = RefCell::default();
}

/// What all logs have been seen to hold since the last call, each by the stem of its file's name. It outlasts
/// its cluster, so that the logs of a death can be asked for.
pub fn take_gathered() -> BTreeMap<String, String> {
    GATHERED.take()
}

/// The standard error of a daemon.
pub struct Log {
    file: PathBuf,
    /// It has left the file, and nobody has taken it.
    unread: String,
    tail: VecDeque<String>,
}

impl Log {
    pub fn new(file: PathBuf) -> Log {
        Log { file, unread: String::new(), tail: VecDeque::new() }
    }

    pub fn writer(&self) -> io::Result<File> {
        File::options().append(true).create(true).open(&self.file)
    }

    /// Empties the file, which lives in memory, for [`take_gathered`] and [`Log::take`]. The writers must be at rest.
    pub fn gather(&mut self) -> io::Result<()> {
        if self.mark()? > 0 {
            let (text, name) = (self.since(0)?, self.file.file_stem().unwrap_or_default().to_string_lossy());
            self.writer()?.set_len(0)?;
            GATHERED.with_borrow_mut(|all| all.entry(name.into()).or_default().push_str(&text));
            self.unread += &text;
        }
        Ok(())
    }

    /// What has been logged since the last call. The writers must be at rest.
    pub fn take(&mut self) -> io::Result<String> {
        self.gather()?;
        let text = std::mem::take(&mut self.unread);
        let lines: Vec<_> =
            text.lines().rev().filter(|line| !line.contains("debug")).take(TAIL_LINES).collect();
        self.tail.extend(lines.into_iter().rev().map(String::from));
        self.tail.drain(..self.tail.len().saturating_sub(TAIL_LINES));
        Ok(text)
    }

    /// A place in the file, until the next [`Log::take`].
    pub fn mark(&self) -> io::Result<u64> {
        Ok(fs::metadata(&self.file)?.len())
    }

    /// What was written after a mark. It stays in the file.
    pub fn since(&self, mark: u64) -> io::Result<String> {
        let (mut file, mut bytes) = (File::open(&self.file)?, Vec::new());
        file.seek(SeekFrom::Start(mark))?;
        file.read_to_end(&mut bytes)?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }

    pub fn tail(&self) -> String {
        Vec::from(self.tail.clone()).join("\n")
    }
}

/// Appends every command, its output and the daemons' logs to a file, if one is asked for.
#[derive(Clone)]
pub struct Trace(Option<Rc<File>>);

impl Trace {
    /// The variable names the file.
    pub fn from_environment(variable: &str) -> Trace {
        let open = |name| File::options().append(true).create(true).open(name);
        let file = env::var_os(variable).map(open).transpose();
        let file = file.inspect_err(|error| eprintln!("cannot open {variable}: {error}"));
        Trace(file.ok().flatten().map(Rc::new))
    }

    pub fn note(&self, text: fmt::Arguments) {
        if let Some(mut file) = self.0.as_deref() {
            let text = text.to_string();
            let _ = text.lines().try_for_each(|line| file.write_all(format!("{line}\n").as_bytes()));
        }
    }

    pub fn command(&self, command: &Command) {
        if self.0.is_some() {
            let arguments: Vec<_> = command.get_args().map(|word| word.to_string_lossy()).collect();
            self.note(format_args!("$ {} {}", command.get_program().display(), arguments.join(" ")));
        }
    }
}
