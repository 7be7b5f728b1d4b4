//! The `dw_wlm_cli` that Slurm runs, and the way in which its calls and their answers travel.

use std::fmt;
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use crate::files::{make_folder, write};
use crate::{Outcome, failed};
use schedcheck_sandbox::namespaces::{RUN, path};

pub const PROGRAM: &str = "datawarp/dw_wlm_cli";
const CALLS: &str = "datawarp/calls";
const ANSWERS: &str = "datawarp/answers";
/// Slurm looks for the one or the other, by its release.
const NO_SESSION: [&str; 2] = ["No matching session", "token not found"];

pub fn install() -> Outcome {
    [CALLS, ANSWERS].into_iter().try_for_each(make_folder)?;
    let script = format!(
        r#"#!/bin/sh
printf '%s\n' "$@" >{RUN}/{CALLS}/$$
kill -STOP $$
read -r status text <{RUN}/{ANSWERS}/$$
printf '%s' "$text"
exit "$status"
"#
    );
    write(PROGRAM, script)?;
    fs::set_permissions(path(PROGRAM), Permissions::from_mode(0o755)).map_err(failed("mark a script"))
}

/// The arguments of one call.
pub struct Call(Vec<String>);

impl Call {
    pub fn of(words: &[&str]) -> Call {
        Call(words.iter().map(|word| word.to_string()).collect())
    }

    pub fn words(&self) -> &[String] {
        &self.0
    }

    /// The name of the buffer that it is about.
    pub fn token(&self) -> &str {
        self.option("--token").max(self.option("-t"))
    }

    pub fn option(&self, name: &str) -> &str {
        self.0.windows(2).find(|pair| pair[0] == name).map_or("", |pair| &pair[1])
    }

    pub fn function(&self) -> &str {
        self.option("--function")
    }
}

/// As the vendor's code sees it, without the folder of the cluster.
impl fmt::Display for Call {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let words = self.0.get(1..).unwrap_or_default().join(" ");
        let shown = Some(self.option("--lua")).filter(|own| !own.is_empty()).unwrap_or(&words);
        f.write_str(&shown.replace(&format!("{RUN}/"), ""))
    }
}

/// One line of text, and the exit status.
#[derive(Clone)]
pub struct Answer(u8, String);

impl Answer {
    pub fn of(succeeded: bool, text: String) -> Answer {
        Answer(u8::from(!succeeded), text)
    }

    pub fn map(self, change: impl FnOnce(&str) -> String) -> Answer {
        Answer(self.0, change(&self.1))
    }

    pub fn means_no_session(text: &str) -> bool {
        NO_SESSION.iter().any(|words| text.contains(words))
    }

    pub fn success(text: impl ToString) -> Answer {
        Answer(0, text.to_string())
    }

    pub fn failure(text: &str) -> Answer {
        Answer(1, text.into())
    }

    pub fn no_session() -> Answer {
        Answer::failure(&NO_SESSION.join(": "))
    }
}

/// A `dw_wlm_cli` that has stopped itself.
#[derive(Clone, Copy)]
pub struct Caller(Pid);

impl Caller {
    pub fn pid(self) -> i32 {
        self.0.as_raw()
    }

    /// Slurm may have killed it meanwhile, and then nobody wants the answer.
    pub fn answer(self, Answer(status, text): &Answer) -> Outcome {
        write(&format!("{ANSWERS}/{}", self.0), format!("{status} {text}\n"))?;
        let _ = kill(self.0, Signal::SIGCONT);
        Ok(())
    }

    /// The Lua plugin knows no words for a buffer that is not there.
    pub fn answer_lua(self, Answer(status, text): &Answer) {
        let is_done = *text == Answer::no_session().1;
        _ = self.tell(&if is_done { "answer 0".into() } else { format!("answer {status} {text}") });
        self.kill();
    }

    fn output(self) -> String {
        format!("/proc/{}/fd/1", self.0)
    }

    /// One that was killed has no output, even before it is reaped.
    pub fn can_be_told(self) -> bool {
        fs::metadata(self.output()).is_ok()
    }

    /// Gives a line to the Lua that reads this caller's output, while the caller stays stopped.
    pub fn tell(self, line: &str) -> Outcome {
        fs::write(self.output(), format!("{line}\n")).map_err(failed("reach the Lua script"))
    }

    pub fn kill(self) {
        let _ = kill(self.0, Signal::SIGKILL);
    }
}

/// Takes the next call. Listings go first, so that no buffer comes or goes in the middle of a poll; then
/// calls go by their tokens, as the order in which Slurm's threads made them does not repeat.
pub fn next() -> Outcome<Option<(Caller, Call)>> {
    let mut calls = Vec::new();
    for entry in fs::read_dir(path(CALLS)).map_err(failed("list the calls of dw_wlm_cli"))?.flatten() {
        let pid: i32 = entry.file_name().to_string_lossy().parse().map_err(failed("read a caller's id"))?;
        let text = fs::read_to_string(entry.path()).map_err(failed("read a call of dw_wlm_cli"))?;
        calls.push((pid, Call(text.lines().map(String::from).collect()), entry.path()));
    }
    let rank = |(pid, call, _): &(i32, Call, _)| (call.token().len(), call.token().to_owned(), *pid);
    let Some((pid, call, file)) = calls.into_iter().min_by_key(rank) else { return Ok(None) };
    fs::remove_file(file).map_err(failed("take a call of dw_wlm_cli"))?;
    Ok(Some((Caller(Pid::from_raw(pid)), call)))
}
