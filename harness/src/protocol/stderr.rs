//! What adapters print on standard error: all of it for a file, and the end of it for messages.

use std::collections::VecDeque;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use schedcheck_models::protocol::printable;

/// The most that a log keeps, and that an adapter may print during one call.
pub const MAX_STDERR_BYTES: usize = 64 << 20;
const TAIL_BYTES: usize = 2000;
/// A longer line is logged in parts.
const PART_BYTES: u64 = 64 << 10;

/// One file for the standard error of all of a run's adapters. Clones share it.
#[derive(Clone)]
pub struct StderrLog(Arc<Mutex<Log>>);

struct Log {
    folder: PathBuf,
    /// Made when the first line comes.
    file: Option<io::Result<(PathBuf, File)>>,
    written: usize,
}

fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

fn create_next(folder: &Path) -> io::Result<(PathBuf, File)> {
    fs::create_dir_all(folder)?;
    let mut number = 0u64;
    loop {
        number += 1;
        let path = folder.join(format!("{number}.log"));
        match File::create_new(&path) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
            made => return made.map(|file| (path, file)),
        }
    }
}

impl StderrLog {
    pub(crate) const FOLDER: &str = "stderr";

    /// The file is `stderr/N.log` in the output folder, with the first number that is free.
    pub fn in_folder(out: &Path) -> StderrLog {
        StderrLog(Arc::new(Mutex::new(Log { folder: out.join(Self::FOLDER), file: None, written: 0 })))
    }

    fn add(&self, process: u32, line: &[u8]) {
        let Log { folder, file, written } = &mut *lock(&self.0);
        if *written > MAX_STDERR_BYTES {
            return;
        }
        let state = file.get_or_insert_with(|| create_next(folder));
        let Ok((_, file)) = state else { return };
        let mut text = format!("[{process}] {}\n", printable(line.trim_ascii_end()));
        *written += text.len();
        if *written > MAX_STDERR_BYTES {
            text = format!("The rest is left out: a log keeps {} MiB.\n", MAX_STDERR_BYTES >> 20);
        }
        if let Err(error) = file.write_all(text.as_bytes()) {
            *state = Err(error);
        }
    }

    fn whereabouts(&self) -> Option<String> {
        let log = lock(&self.0);
        Some(match log.file.as_ref()? {
            Ok((path, _)) => format!("kept in {}", path.display()),
            Err(error) => format!("not kept in {}: {error}", log.folder.display()),
        })
    }
}

/// The standard error of one process.
#[derive(Default)]
pub struct Stderr {
    log: Option<StderrLog>,
    /// The last bytes, and how many have come since the last call.
    seen: Mutex<(VecDeque<u8>, usize)>,
}

impl Stderr {
    pub fn new(log: Option<StderrLog>) -> Stderr {
        Stderr { log, ..Stderr::default() }
    }

    pub fn begin_call(&self) {
        lock(&self.seen).1 = 0;
    }

    /// Reads to the end, or until one call has brought too much, which is the error.
    pub fn follow(&self, process: u32, pipe: impl Read) -> Result<(), String> {
        let (mut pipe, mut line) = (BufReader::new(pipe), Vec::new());
        while let Ok(length @ 1..) = pipe.by_ref().take(PART_BYTES).read_until(b'\n', &mut line) {
            self.log.iter().for_each(|log| log.add(process, &line));
            let (tail, count) = &mut *lock(&self.seen);
            tail.extend(&line[length.saturating_sub(TAIL_BYTES)..]);
            tail.drain(..tail.len().saturating_sub(TAIL_BYTES));
            line.clear();
            *count += length;
            if *count > MAX_STDERR_BYTES {
                return Err(format!("it printed more than {} MiB on standard error", MAX_STDERR_BYTES >> 20));
            }
        }
        Ok(())
    }

    /// Lines to add to a message, if the process has printed anything.
    pub fn last_words(&self) -> String {
        let tail = printable(lock(&self.seen).0.make_contiguous().trim_ascii());
        let kept = self.log.as_ref().and_then(StderrLog::whereabouts).map(|kept| format!(" ({kept})"));
        if tail.is_empty() {
            tail
        } else {
            format!("\nIts standard error{} ends:\n{tail}", kept.unwrap_or_default())
        }
    }
}
