//! One running adapter. Threads do the reading and writing, so that no pipe can block the caller.

use std::io::{self, BufReader, Write};
use std::process::{self, Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

#[cfg(target_os = "linux")]
use super::keeper::{self, Order};
use super::stderr::{Stderr, StderrLog};
use crate::{deadline, interrupt};
use schedcheck_models::protocol::read_line;

/// How long a program may take to exit once its input has ended.
const GRACE: Duration = Duration::from_secs(2);

pub struct Child {
    process: process::Child,
    /// Dropping this ends the program's input.
    calls: Option<Sender<Vec<u8>>>,
    answers: Receiver<Result<Option<Vec<u8>>, String>>,
    stderr: Arc<Stderr>,
    stderr_reader: JoinHandle<()>,
}

impl Child {
    pub fn spawn(command: &mut Command, log: Option<StderrLog>) -> io::Result<Child> {
        interrupt::note_child();
        #[cfg(target_os = "linux")]
        keeper::put_under_keeper(command);
        let mut process =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        let (Some(mut stdin), Some(stdout), Some(mut stderr_pipe)) =
            (process.stdin.take(), process.stdout.take(), process.stderr.take())
        else {
            unreachable!("all three are piped");
        };

        let (calls, to_write) = mpsc::channel::<Vec<u8>>();
        let (read, answers) = mpsc::channel();
        let flooded = read.clone();
        thread::Builder::new().spawn(move || {
            let mut stdout = BufReader::new(stdout);
            for call in to_write {
                // If the program has gone, what it printed says more than the broken pipe.
                let _ = stdin.write_all(&call);
                let _ = read.send(
                    read_line(&mut stdout).map_err(|error| format!("its output cannot be read: {error}")),
                );
            }
        })?;
        let stderr = Arc::new(Stderr::new(log));
        let (follower, id) = (Arc::clone(&stderr), process.id());
        let stderr_reader = thread::Builder::new().spawn(move || {
            if let Err(flood) = follower.follow(id, &mut stderr_pipe) {
                let _ = flooded.send(Err(flood));
            }
        })?;
        Ok(Child { process, calls: Some(calls), answers, stderr, stderr_reader })
    }

    /// Sends one line and reads one. The error says what the program did instead of answering.
    pub fn exchange(&mut self, call: Vec<u8>, patience: Duration) -> Result<Vec<u8>, String> {
        self.stderr.begin_call();
        self.calls.as_ref().and_then(|calls| calls.send(call).ok()).ok_or("it has been ended")?;
        let asked = Instant::now();
        let answer = loop {
            if interrupt::is_requested() {
                return Err("the run was interrupted".into());
            } else if deadline::has_passed() {
                return Err("the time is over".into());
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
            Ok(Err(cause)) => Err(cause),
            Err(RecvTimeoutError::Timeout) => Err(format!(
                "it gave no answer within {patience:?}. Does it end each answer with a newline, and flush?"
            )),
        }
    }

    /// Ends the program at once, and returns the last of its standard error.
    pub fn last_words(mut self) -> String {
        self.end(Duration::ZERO);
        self.drain_stderr(GRACE);
        self.stderr.last_words()
    }

    /// Returns the status if the program exited by itself.
    fn end(&mut self, grace: Duration) -> Option<ExitStatus> {
        self.calls.take()?;
        #[cfg(target_os = "linux")]
        keeper::tell(&self.process, Order::EndWhenAdapterExits);
        let status = wait_until(grace, || self.process.try_wait().ok().flatten());
        if status.is_none() {
            #[cfg(target_os = "linux")]
            keeper::tell(&self.process, Order::EndNow);
            #[cfg(not(target_os = "linux"))]
            let _ = self.process.kill();
        }
        let _ = self.process.wait();
        status
    }

    fn drain_stderr(&self, patience: Duration) {
        wait_until(patience, || self.stderr_reader.is_finished().then_some(()));
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        self.end(GRACE);
        // Briefly, as a daemon that we cannot end may hold the pipe for ever.
        self.drain_stderr(GRACE / 4);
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
