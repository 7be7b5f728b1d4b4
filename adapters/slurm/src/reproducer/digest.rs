//! A journal as what a maintainer reads in a ticket: the settings that matter, plain commands, and the log.

use std::collections::BTreeMap;

use schedcheck_sandbox::namespaces::RUN;

use super::Digest;
use super::journal::Entry;
use super::script::{command, is_query};
use crate::programs::{EPILOG, JOB, PROLOG};

const MOST_LOG_LINES: usize = 20;
/// Shorter waits only let the daemons settle.
const LEAST_WAIT: u64 = 5;
const AT: &str = r#"zero=$(date +%s); at() { date -d "@$((zero + $1))" +%FT%T; }"#;

/// The keys that make the cluster private, which any cluster has in its own way.
const PLUMBING: &str = "AuthType AuthInfo CredType CryptoType ClusterName ControlMachine ControlAddr SlurmctldPort SlurmUser
    SlurmdUser StateSaveLocation SlurmdSpoolDir SlurmctldPidFile SlurmdPidFile SlurmctldLogFile SlurmdLogFile TmpFS MailProg
    ProctrackType TaskPlugin JobAcctGatherType JobCheckpointDir MpiDefault EpilogMsgTime TreeWidth CommunicationParameters
    PluginDir NodeAddr NodeHostname Port AccountingStorageHost AccountingStoragePort
    AccountingStoragePass";
const PLUMBING_SETTINGS: [&str; 2] = ["DebugFlags=NO_CONF_HASH", "SlurmctldHost=localhost(127.0.0.1)"];
const PLUMBING_FILES: [&str; 7] = [JOB, EPILOG, PROLOG, "passwd", "group", "cgroup.conf", "slurmdbd.conf"];
const PLUMBING_OPTIONS: [&str; 5] =
    ["--workdir=", "--parsable", "--verbose", "--output=/dev/null", "--chdir="];

fn local(text: &str) -> String {
    text.replace(&format!("{RUN}/"), "")
}

fn settings(text: &str, needs_epilog: bool) -> Vec<String> {
    let matters = |word: &&str| {
        let key = word.split('=').next().unwrap_or_default();
        let is_plumbing =
            PLUMBING_SETTINGS.contains(word) || PLUMBING.split_whitespace().any(|own| own == key);
        !is_plumbing && (needs_epilog || key != "Epilog")
    };
    let lines = text.lines().map(|line| local(&Vec::from_iter(line.split(' ').filter(matters)).join(" ")));
    lines.filter(|line| !line.is_empty()).collect()
}

fn plain(words: &[String], input: &str) -> Vec<String> {
    let kept = words.iter().filter(|word| !PLUMBING_OPTIONS.iter().any(|own| word.starts_with(own)));
    let job = format!("{RUN}/{JOB}");
    let words = Vec::from_iter(
        kept.map(|word| if *word == job { "--wrap=sleep infinity".into() } else { local(word) }),
    );
    let line = command(words.iter().map(String::as_str));
    if input.is_empty() {
        return vec![line];
    }
    let orders = input.lines().filter(|order| words[0] != "scontrol" || order.starts_with("show "));
    orders.map(|order| format!("{line} {}", command(local(order).split(' ')))).collect()
}

pub fn of(entries: &[Entry]) -> Digest {
    let needs_epilog =
        entries.iter().any(|entry| matches!(entry, Entry::Action(text) if text.contains("epilog")));
    let first_action =
        entries.iter().position(|entry| matches!(entry, Entry::Action(_))).unwrap_or(entries.len());
    let (mut files, mut configuration) = (BTreeMap::<&str, Vec<String>>::new(), BTreeMap::new());
    let (mut commands, mut log, mut look, mut waiting, mut is_looking) =
        (Vec::new(), Vec::new(), Vec::new(), 0, false);
    for (index, entry) in entries.iter().enumerate() {
        let has_begun = index >= first_action;
        let lines = match entry {
            Entry::Wait(seconds) => {
                (waiting, is_looking) = (waiting + if has_begun { *seconds } else { 0 }, false);
                continue;
            }
            Entry::Log { program, text } if program.starts_with("slurm") && has_begun => {
                let lines = text.lines().filter(|line| !line.contains("debug"));
                let lines = lines.filter(|line| program == "slurmctld" || line.contains("error"));
                log.extend(lines.map(local));
                continue;
            }
            Entry::Run { words, input, .. } if is_query(entry) => {
                if !std::mem::replace(&mut is_looking, true) {
                    look.clear();
                }
                look.extend(plain(words, input));
                continue;
            }
            Entry::File { name, text } if !PLUMBING_FILES.contains(&&**name) && !name.ends_with(".sql") => {
                let new = settings(text, needs_epilog);
                let Some(old) = files.insert(name, new.clone()).filter(|_| has_begun) else {
                    configuration.insert(name.clone(), new.join("\n"));
                    continue;
                };
                let gone = old
                    .iter()
                    .filter(|line| !new.contains(line))
                    .map(|line| format!("# take out of {name}: {line}"));
                gone.chain(
                    new.iter()
                        .filter(|line| !old.contains(line))
                        .map(|line| format!("# put into {name}: {line}")),
                )
                .collect()
            }
            Entry::Action(text) => vec![format!("# {text}")],
            Entry::Run { words, input, .. } if has_begun || words[0] == "sacctmgr" => plain(words, input),
            Entry::Launch { words, .. } => vec![plain(words, "").concat() + " &"],
            Entry::Stop { daemon, signal } if has_begun => vec![format!("# send SIG{signal} to {daemon}")],
            Entry::Start { words, .. } if has_begun => vec![plain(words, "").concat() + " &"],
            Entry::EndScript { script, job_id, node, code } => {
                vec![format!("# let the {script} script of job {job_id} on {node} exit with {code}")]
            }
            _ => continue,
        };
        commands.extend(
            Some(std::mem::take(&mut waiting))
                .filter(|&own| own >= LEAST_WAIT)
                .map(|own| format!("sleep {own}")),
        );
        commands.extend(lines);
        is_looking = false;
    }
    commands.extend((waiting >= LEAST_WAIT).then(|| format!("sleep {waiting}")));
    commands.extend((!look.is_empty()).then(|| "# what Slurm shows at last".into()).into_iter().chain(look));
    if needs_epilog {
        commands.insert(
            0,
            "# The Epilog of a job with `epilog` below does not exit until a line here lets it.".into(),
        );
    }
    if commands.iter().any(|line| line.contains("$(at ")) {
        commands.insert(0, AT.into());
    }
    let mut configuration = Vec::from_iter(configuration.into_iter().filter(|(_, text)| !text.is_empty()));
    configuration.sort_by_key(|(name, _)| name != "slurm.conf");
    Digest { configuration, commands, log: log.split_off(log.len().saturating_sub(MOST_LOG_LINES)) }
}
