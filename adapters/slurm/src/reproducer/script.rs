//! A journal as a shell script and the files that it needs.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use schedcheck_models::printable;
use schedcheck_models::{Seconds, those};

use super::journal::Entry;
use super::{About, SCRIPT};
use crate::names::ADMIN;
use crate::spelling::EPOCH;
use schedcheck_models::shell_word;
use schedcheck_sandbox::namespaces::{ADMIN_ID, RUN};

/// The options and keys that take a point in time.
const TIME_KEYS: [&str; 6] = ["", "--begin=", "--deadline=", "StartTime=", "Start=", "End="];

const NEEDS_CRAY: &str = "It needs a DataWarp or a node health check, so it is only for reading.";
const NEEDS_HOSTS: &str = "It needs a second host, or nodes that misbehave, so it is only for reading.";

struct Script {
    lines: Vec<String>,
    files: Vec<(String, String)>,
    /// How often each file has been written.
    versions: BTreeMap<String, u32>,
    folders: BTreeSet<String>,
    /// Without root there is only one user id, so a user who submits alone shares the administrator's.
    submitters: BTreeSet<u32>,
    has_begun: bool,
    is_only_for_reading: bool,
    /// What time zero is a multiple of.
    alignment: u64,
    /// Seconds that have passed and are not yet in `lines`.
    waiting: u64,
    waited: u64,
}

/// A word for the shell, with a time of the frozen clock as the same time of the real one.
fn word(text: &str) -> String {
    let time = |key: &&str| {
        let seconds = text.strip_prefix(key)?.strip_prefix("uts")?.parse::<u64>().ok()?.checked_sub(EPOCH)?;
        Some(format!("{key}\"$(at {seconds})\""))
    };
    TIME_KEYS.iter().find_map(time).unwrap_or_else(|| shell_word(text))
}

pub(super) fn command<'a>(words: impl IntoIterator<Item = &'a str>) -> String {
    words.into_iter().map(word).collect::<Vec<_>>().join(" ")
}

/// Whether it only looks at the cluster or its database.
pub(super) fn is_query(entry: &Entry) -> bool {
    matches!(entry, Entry::Run { words, input, .. }
        if ["sacct", "sreport", "squeue"].contains(&&*words[0]) || input.lines().any(|line| line.starts_with("show ")))
}

impl Script {
    fn say(&mut self, text: &str) {
        self.lines.push(format!("\nsay {}", shell_word(&printable(text))));
    }

    /// Comes before each action and each look at the cluster.
    fn catch_up(&mut self) {
        let seconds = std::mem::take(&mut self.waiting);
        if !std::mem::replace(&mut self.has_begun, true) {
            self.lines.push(format!("begin {}", self.alignment));
        }
        if seconds > 0 {
            self.lines.push(format!("pause {seconds}"));
            self.waited += seconds + 3;
        }
    }

    fn adapted(&self, name: &str, text: &str) -> String {
        let line = |line: &str| match name {
            // The adapter links a choice of plugins only to start faster.
            _ if line.starts_with("PluginDir=") => String::new(),
            _ if self.submitters.len() > 1 => line.replace(&format!("User={ADMIN}"), "User=root"),
            "passwd" | "group" => {
                let share = |uid| line.replace(&format!(":{uid}"), &format!(":{ADMIN_ID}"));
                self.submitters.first().map_or(line.into(), share)
            }
            _ => line.into(),
        };
        text.split_inclusive('\n').map(line).collect()
    }

    fn file(&mut self, name: &str, text: &str) {
        let version = self.versions.entry(name.into()).and_modify(|version| *version += 1).or_insert(1);
        let own = name.replace('/', "-") + &if *version == 1 { String::new() } else { format!(".{version}") };
        if !["passwd", "group"].contains(&name) {
            self.lines.push(command(["put", &own, name]));
        }
        self.files.push((own, self.adapted(name, text)));
    }

    fn run(&mut self, words: &[String], uid: Option<u32>, input: &str) {
        let mut line = command(words.iter().map(String::as_str));
        if let Some(uid) = uid.filter(|_| self.submitters.len() > 1) {
            line = format!("as_user {uid} {line}");
        }
        if input.is_empty() {
            self.lines.push(line);
        } else if words[0] == "scontrol" {
            let shows = input.lines().filter(|line| line.starts_with("show "));
            self.lines.extend(shows.map(|show| format!("scontrol -a -d {}", command(show.split(' ')))));
        } else {
            let echoes = input.lines().map(|line| format!("    echo {}\n", command(line.split(' '))));
            self.lines.push(format!("{{\n{}}} | {line}", echoes.collect::<String>()));
        }
    }

    fn add(&mut self, entry: &Entry) {
        let line = match entry {
            Entry::Action(text) => {
                self.catch_up();
                return self.say(text);
            }
            Entry::Wait(seconds) => return self.waiting += seconds,
            Entry::File { name, text } => return self.file(name, text),
            Entry::Run { words, uid, input } => return self.run(words, *uid, input),
            Entry::Launch { words, uid } => {
                self.run(words, *uid, "");
                return self.lines.last_mut().into_iter().for_each(|line| *line += " &");
            }
            Entry::Boot | Entry::OnlyForReading | Entry::Log { .. } => return,
            Entry::Folder(name) if name.is_empty() => return,
            Entry::Folder(name) if !self.folders.insert(name.clone()) => return,
            Entry::Folder(name) => command(["folder", name]),
            Entry::Device(name) => command(["device", name]),
            Entry::Start { daemon, words } => {
                command(["start", daemon].into_iter().chain(words.iter().map(String::as_str)))
            }
            Entry::Stop { daemon, signal } => command(["stop", daemon, signal]),
            Entry::EndScript { script, job_id, node, code } => {
                command(["end_script", script, job_id, node, &code.to_string()])
            }
        };
        self.lines.push(line);
    }

    fn header(&self, About { version, dir, cluster, violation, was_seen }: &About) -> String {
        let needs_cray = cluster.health_check || !cluster.pools.is_empty();
        let obstacle = those([(NEEDS_CRAY, needs_cray), (NEEDS_HOSTS, self.is_only_for_reading)]).next();
        let subjects: Vec<String> = violation.subjects.iter().map(ToString::to_string).collect();
        let mut lines = vec![
            format!("Slurm {version}: {} ({})", violation.signature.symptom, violation.invariant),
            format!("About:    {}", subjects.join(", ")),
            format!("Expected: {}", violation.expected),
            format!("Observed: {}", violation.observed),
            String::new(),
            "Run it with `sh reproduce.sh`. It starts a throwaway cluster; cluster.sh says how.".into(),
            "To try another Slurm, set SLURM_DIR to its prefix or root directory, or to nothing for the one on PATH.".into(),
            format!("On the real clock its waits take {}.", Seconds(self.waited)),
        ];
        for (holds, note) in [
            (!was_seen, "The fault did not show in the run that these commands were taken from."),
            (self.submitters.len() > 1, "Several users submit jobs, so it needs root."),
            (
                cluster.accounting,
                "It first waits for a whole hour. Usage by day or month needs a start at midnight UTC.",
            ),
            (obstacle.is_some(), obstacle.unwrap_or_default()),
        ] {
            lines.extend(holds.then(|| note.into()));
        }
        let comments: String =
            lines.iter().map(|line| format!("# {}", printable(line)).trim_end().to_string() + "\n").collect();
        let stop = obstacle.map(|why| format!("echo {} >&2\nexit 2\n", shell_word(why))).unwrap_or_default();
        let one_user = if self.submitters.len() > 1 { "no" } else { "yes" };
        let seen_in = shell_word(&dir.map(Path::to_string_lossy).unwrap_or_default());
        let settings = format!(
            "RUN={RUN} ADMIN_ID={ADMIN_ID} ONE_USER={one_user} SEEN_ON={} SEEN_IN={seen_in}",
            shell_word(version)
        );
        format!("#!/bin/sh\n{comments}{stop}cd \"$(dirname \"$0\")\" || exit\n{settings}\n. ./cluster.sh\n\n")
    }
}

/// The first play is the scenario's own, and a second is its twin.
pub fn files(about: &About, entries: &[Entry]) -> Vec<(String, String)> {
    let plays = entries.split(|entry| *entry == Entry::Boot).skip(1).zip(["", "twin/"]);
    let named = |(play, folder)| {
        of_play(about, play).into_iter().map(move |(name, text)| (format!("{folder}{name}"), text))
    };
    plays.flat_map(named).collect()
}

/// Of all the times that the adapter looked at the cluster, the script keeps the last two.
fn of_play(about: &About, entries: &[Entry]) -> Vec<(String, String)> {
    let submitter = |entry: &Entry| {
        if let Entry::Run { uid, .. } | Entry::Launch { uid, .. } = entry { *uid } else { None }
    };
    let mut script = Script {
        lines: Vec::new(),
        files: Vec::new(),
        versions: BTreeMap::new(),
        folders: BTreeSet::new(),
        submitters: entries.iter().filter_map(submitter).collect(),
        has_begun: false,
        is_only_for_reading: entries.contains(&Entry::OnlyForReading),
        alignment: if about.cluster.accounting { 3600 } else { 1 },
        waiting: 0,
        waited: 0,
    };
    let runs: Vec<&[Entry]> = entries.chunk_by(|a, b| is_query(a) == is_query(b)).collect();
    let mut looks_left = runs.iter().filter(|run| is_query(&run[0])).count();
    for run in runs {
        if is_query(&run[0]) {
            looks_left -= 1;
            if looks_left > 1 {
                continue;
            }
            // The daemons need a moment to act on the last command.
            script.waiting = script.waiting.max(1);
            script.catch_up();
            script.say(if looks_left == 1 {
                "What Slurm shows a moment earlier"
            } else {
                "What Slurm shows at last"
            });
        }
        run.iter().for_each(|entry| script.add(entry));
    }
    script.catch_up();
    script.say("Complaints in the logs");
    let text = script.header(about) + &script.lines.join("\n") + "\ncomplaints\n";
    let own = [("cluster.sh".into(), include_str!("cluster.sh").into()), (SCRIPT.into(), text)];
    script.files.into_iter().chain(own).collect()
}

#[cfg(test)]
mod tests {
    use super::word;

    #[test]
    fn only_a_time_is_left_to_the_shell() {
        assert_eq!(word("--begin=uts1577840400"), "--begin=\"$(at 3600)\"");
        assert_eq!(word("--job-name=uts1577840400"), "--job-name=uts1577840400");
        assert_eq!(word("Nodes=n[1-2] $(x)'"), r#"'Nodes=n[1-2] $(x)'"'""#);
    }
}
