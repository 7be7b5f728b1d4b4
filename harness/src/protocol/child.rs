//! One running adapter. Threads do the reading and writing, so that no pipe can block the caller.

use std::collections::VecDeque;
use std::io::{self, BufReader, Read, Write};
use std::process::{self, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use super::message::{printable, read_line};
use crate::interrupt;

const STDERR_TAIL_BYTES: usize = 2000;
/// How long a program may take to exit once its input has ended.
const GRACE: Duration = Duration::from_secs(2);

pub struct Child {
    process: process::Child,
    /// Dropping this ends the program's input.
    calls: Option<Sender<Vec<u8>>>,
    answers: Receiver<io::Result<Option<Vec<u8>>>>,
    stderr_tail: Arc<Mutex<VecDeque<u8>>>,
    stderr_reader: JoinHandle<()>,
}

impl Child {
    pub fn spawn(command: &mut Command) -> io::Result<Child> {
        interrupt::note_child();
        // A group of its own lets us end what a wrapping shell has started, too.
        #[cfg(target_os = "linux")]
        std::os::unix::process::CommandExt::process_group(command, 0);
        let mut process =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        let (Some(mut stdin), Some(stdout), Some(stderr)) =
            (process.stdin.take(), process.stdout.take(), process.stderr.take())
        else {
            unreachable!("all three are piped");
        };

        let (calls, to_write) = mpsc::channel::<Vec<u8>>();
        let (read, answers) = mpsc::channel();
        thread::Builder::new().spawn(move || {
            let mut stdout = BufReader::new(stdout);
            for call in to_write {
                // If the program has gone, what it printed says more than the broken pipe.
                let _ = stdin.write_all(&call);
                let _ = read.send(read_line(&mut stdout));
            }
        })?;
        let stderr_tail = Arc::default();
        let tail = Arc::clone(&stderr_tail);
        let stderr_reader = thread::Builder::new().spawn(move || keep_tail(stderr, &tail))?;
        Ok(Child { process, calls: Some(calls), answers, stderr_tail, stderr_reader })
    }

    /// Sends one line and reads one. The error says what the program did instead of answering.
    pub fn exchange(&mut self, call: Vec<u8>, patience: Duration) -> Result<Vec<u8>, String> {
        self.calls.as_ref().and_then(|calls| calls.send(call).ok()).ok_or("it has been ended")?;
        let asked = Instant::now();
        let answer = loop {
            if interrupt::is_requested() {
                return Err("the run was interrupted".into());
            }
            match self.answers.recv_timeout(patience.min(interrupt::POLL)) {
                Err(RecvTimeoutError::Timeout) if asked.elapsed() < patience => {}
                answer => break answer,
            }
        };
        match answer {
            Ok(Ok(Some(line))) => Ok(line),
            Ok(Ok(None)) | Err(RecvTimeoutError::Disconnected) => Err(match self.end(GRACE) {
                Some(status) => format!("it ended without an answer ({status})"),
                None => "it closed its standard output without an answer".into(),
            }),
            Ok(Err(error)) => Err(format!("its output cannot be read: {error}")),
            Err(RecvTimeoutError::Timeout) => Err(format!(
                "it gave no answer within {patience:?}. Does it end each answer with a newline, and flush?"
            )),
        }
    }

    /// Ends the program at once, and returns the last of its standard error.
    pub fn last_words(mut self) -> String {
        self.end(Duration::ZERO);
        wait_until(GRACE, || self.stderr_reader.is_finished().then_some(()));
        let mut tail = self.stderr_tail.lock().unwrap_or_else(PoisonError::into_inner);
        printable(tail.make_contiguous().trim_ascii())
    }

    /// Returns the status if the program exited by itself.
    fn end(&mut self, grace: Duration) -> Option<ExitStatus> {
        self.calls.take()?;
        let status = wait_until(grace, || self.process.try_wait().ok().flatten());
        #[cfg(target_os = "linux")]
        let _ = nix::sys::signal::killpg(
            nix::unistd::Pid::from_raw(self.process.id() as i32),
            nix::sys::signal::SIGKILL,
        );
        let _ = self.process.kill();
        let _ = self.process.wait();
        status
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        self.end(GRACE);
    }
}

fn wait_until<T>(patience: Duration, mut done: impl FnMut() -> Option<T>) -> Option<T> {
    let started = Instant::now();
    loop {
        match done() {
            None if started.elapsed() < patience && !interrupt::is_requested() => {
                thread::sleep(Duration::from_millis(1))
            }
            outcome => return outcome,
        }
    }
}

fn keep_tail(mut stderr: impl Read, tail: &Mutex<VecDeque<u8>>) {
    let mut block = [0; 8192];
    while let Ok(length @ 1..) = stderr.read(&mut block) {
        let mut tail = tail.lock().unwrap_or_else(PoisonError::into_inner);
        tail.extend(&block[..length]);
        let excess = tail.len().saturating_sub(STDERR_TAIL_BYTES);
        tail.drain(..excess);
    }
}
