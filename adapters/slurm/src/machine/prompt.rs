//! One `scontrol` that serves many observations, as its start costs more than all its questions.

use std::fs::{self, File};
use std::io::{self, PipeWriter, Read, Write};
use std::process::Command;

use super::{Machine, Printed};
use crate::reproducer::journal;
use crate::{Outcome, failed};
use schedcheck_sandbox::namespaces::path;

/// What `shim/prompt.c` prints after each answer.
const END: &str = "\n-- answered\n";

pub struct Prompt {
    pid: i32,
    /// As it was when the client read it.
    configuration: Vec<u8>,
    input: PipeWriter,
    stdout: File,
    stderr: File,
}

/// The client would answer from its last look if the controller knew of no change, and a controller can be
/// wrong about that. `cluster` makes it forget all but the time at which it last saw the licenses.
fn afresh(script: &str) -> String {
    format!("cluster\n{}\n", script.replace("show licenses", "~show licenses"))
}

/// Appends what has been written, and empties the file. Its writer must be at rest.
fn drain(file: &mut File, bytes: &mut Vec<u8>) -> io::Result<()> {
    if file.read_to_end(bytes)? > 0 {
        file.set_len(0)?;
        io::Seek::rewind(file)?;
    }
    Ok(())
}

impl Machine {
    /// As [`Machine::run`], for lines that an `scontrol` may be given again and again. The command must be the
    /// same as long as slurm.conf is.
    pub fn run_at_prompt(&mut self, scontrol: &mut Command, script: &str) -> Outcome<Printed> {
        journal::run(scontrol, None, script);
        let configuration = fs::read(path("slurm.conf")).map_err(failed("read slurm.conf"))?;
        if let Some(outdated) = self.prompt.take_if(|prompt| prompt.configuration != configuration) {
            self.close(outdated.pid, outdated.input)?;
        }
        let Prompt { pid, configuration, mut input, mut stdout, mut stderr } = match self.prompt.take() {
            Some(prompt) => prompt,
            None => self.open_prompt(scontrol, configuration)?,
        };
        self.all.trace.note(format_args!("$ scontrol, at its prompt\n{script}"));
        // A client that has gone is noticed by its exit.
        _ = input.write_all(afresh(script).as_bytes());
        self.all.census.expect(pid);
        let (mut answer, mut complaint) = (Vec::new(), Vec::new());
        let exit = self.await_exit_or(pid, "scontrol gets no answer", |_| {
            drain(&mut stdout, &mut answer).is_ok() && answer.ends_with(END.as_bytes())
        })?;
        drain(&mut stdout, &mut answer).map_err(failed("read output"))?;
        drain(&mut stderr, &mut complaint).map_err(failed("read output"))?;
        let succeeded = match exit {
            Some(succeeded) => succeeded,
            // Only its exit tells an error from a warning.
            None if !complaint.is_empty() => self.close(pid, input)?,
            None => {
                self.prompt = Some(Prompt { pid, configuration, input, stdout, stderr });
                true
            }
        };
        let answer = answer.strip_suffix(&END.as_bytes()[1..]).unwrap_or(&answer);
        let [stdout, stderr] = [answer, &complaint].map(|bytes| String::from_utf8_lossy(bytes).into_owned());
        self.all.trace.note(format_args!("{stdout}{stderr}"));
        Ok(Printed { succeeded, stdout, stderr })
    }

    fn open_prompt(&mut self, scontrol: &mut Command, configuration: Vec<u8>) -> Outcome<Prompt> {
        let mut connect = || -> io::Result<_> {
            let both_ends = |name: &str| -> io::Result<_> {
                File::create(path(name))?;
                let writer = File::options().append(true).open(path(name))?;
                Ok((writer, File::options().read(true).write(true).open(path(name))?))
            };
            let ((stdin, input), out, err) =
                (io::pipe()?, both_ends("prompt.out")?, both_ends("prompt.err")?);
            scontrol.stdin(stdin).stdout(out.0).stderr(err.0);
            Ok((input, out.1, err.1))
        };
        let (input, stdout, stderr) = connect().map_err(failed("make a client's files"))?;
        let pid = self.spawn(scontrol.env("SCHEDCHECK_PROMPT", END), true)?;
        self.awaited.insert(pid, None);
        Ok(Prompt { pid, configuration, input, stdout, stderr })
    }

    fn close(&mut self, pid: i32, input: PipeWriter) -> Outcome<bool> {
        drop(input);
        self.await_exit(pid, "scontrol gets no answer", |_| {})
    }
}
