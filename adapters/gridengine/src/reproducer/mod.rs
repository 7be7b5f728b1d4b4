//! A finding as Grid Engine's own files and commands. They run on the real clock, without schedcheck.
//!
//! The adapter writes down what it does as lines of shell, in the words that `cell.sh` defines.

use schedcheck_models::{Violation, printable, shell_word};
use schedcheck_sandbox::log::Trace;

use crate::names;

/// Names the file to which the adapter appends its journal.
pub const VARIABLE: &str = "SCHEDCHECK_GRIDENGINE_JOURNAL";
/// Begins the lines of each cluster.
const BOOT: &str = "users ";
const SCRIPTS: [&str; 2] = ["reproduce.sh", "twin.sh"];

#[derive(Clone)]
pub(crate) struct Journal(Trace);

impl Journal {
    pub fn open() -> Journal {
        Journal(Trace::from_environment(VARIABLE))
    }

    pub fn line(&self, line: &str) {
        self.0.note(format_args!("{line}"));
    }

    pub fn boot(&self, users: &[(String, u32)]) {
        let users = Vec::from_iter(users.iter().map(|(name, uid)| format!("{name}:{uid}")));
        self.line(&format!("{BOOT}{}", users.join(" ")));
    }

    pub fn say(&self, text: &str) {
        self.line(&format!("say {}", shell_word(&printable(text))));
    }

    /// The adapter's texts hold no name as a user wrote it, so none can end the here-document.
    pub fn file(&self, name: &str, text: &str) {
        let lines = text.lines().filter(|line| !line.is_empty() && !line.starts_with("# "));
        self.line(&format!("put {name} <<'END'\n{}\nEND", Vec::from_iter(lines).join("\n")));
    }

    pub fn command(&self, words: &[&str], uid: Option<u32>) {
        let spell = |(place, word): (usize, &&str)| match names::read_option_date(word) {
            Some(time) if words[place - 1] == "-a" => format!("\"$(at {})\"", time.0),
            _ => shell_word(word),
        };
        let user = uid.map(|uid| format!("as_user {uid} ")).unwrap_or_default();
        self.line(&(user + &Vec::from_iter(words.iter().enumerate().map(spell)).join(" ")));
    }
}

/// The names and texts of the files. `was_seen` is whether the violation showed while the journal was written.
pub fn files(journal: &str, version: &str, violation: &Violation, was_seen: bool) -> Vec<(String, String)> {
    let about = [
        format!("{}: {}, on Grid Engine {version}.", violation.invariant, violation.signature.symptom),
        format!("Expected: {}", violation.expected),
        format!("Observed: {}", violation.observed),
    ];
    let unseen =
        (!was_seen).then(|| "It did not show in the play from which this script was made.".to_string());
    let said: String = about
        .into_iter()
        .chain(unseen)
        .map(|line| format!("say {}\n", shell_word(&printable(&line))))
        .collect();
    let journal = format!("\n{journal}");
    let script = |(name, play): (&str, &str)| {
        (
            name.to_string(),
            format!("#!/bin/sh\n. \"$(dirname \"$0\")/cell.sh\"\n{BOOT}{}\n{said}", play.trim_end()),
        )
    };
    let scripts = SCRIPTS.into_iter().zip(journal.split(&format!("\n{BOOT}")).skip(1).collect::<Vec<_>>());
    scripts.map(script).chain([("cell.sh".into(), include_str!("cell.sh").into())]).collect()
}
