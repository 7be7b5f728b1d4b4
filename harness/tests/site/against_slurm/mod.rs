//! Generated files are read as real Slurm reads them.
//!
//! `SCHEDCHECK_SITE_SLURM` names the prefix of another Slurm than that on `PATH`, and `SCHEDCHECK_SITE_CASES`
//! another number of files.
#![cfg(target_os = "linux")]

mod facts;
mod files;

use std::collections::BTreeSet;
use std::process::Command;
use std::{env, fs};

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use schedcheck::site::{self, Release, Scale, Texts};

const PLUMBING: &str = "ClusterName=lab
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=admin
AuthInfo=socket=/run/munge
StateSaveLocation=/run
SlurmctldPidFile=/run/slurmctld.pid
MailProg=/bin/true
";
/// Only slurmd reads these, and `scontrol` shows nothing of them.
const OF_GRES_CONF: [&str; 7] = ["Cores", "Count", "File", "Files", "MultipleFiles", "Name", "Type"];

fn command(program: &str) -> Command {
    let prefix = env::var("SCHEDCHECK_SITE_SLURM").map(|prefix| format!("{prefix}/bin:{prefix}/sbin:"));
    let path = format!("{}{}:/usr/sbin", prefix.unwrap_or_default(), env::var("PATH").unwrap());
    let mut command = Command::new(program);
    command.env_clear().env("PATH", path);
    command
}

fn release() -> Release {
    let banner =
        command("slurmd").env("SLURM_CONF", "/dev/null").arg("-V").output().expect("Slurm is installed");
    String::from_utf8_lossy(&banner.stdout).split_whitespace().last().unwrap().parse().unwrap()
}

/// The controller's log, and what `scontrol` shows if the controller starts.
fn load(texts: &Texts) -> (String, Option<String>) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("slurm.conf"), texts.slurm_conf).unwrap();
    fs::write(folder.path().join("topology.conf"), texts.topology_conf).unwrap();
    let namespaces =
        "--map-user=1000 --map-group=1000 --keep-caps --pid --mount --net --mount-proc --kill-child";
    let mut sandbox = command("timeout");
    sandbox.args(["--signal=KILL", "60", "unshare"]).args(namespaces.split(' '));
    let ended = sandbox.args(["sh", "-c", include_str!("load.sh")]).current_dir(&folder).output().unwrap();
    let log = fs::read_to_string(folder.path().join("log")).unwrap_or_default();
    assert!(matches!(ended.status.code(), Some(0 | 3)), "{ended:?}\n{log}");
    (log, ended.status.success().then(|| String::from_utf8_lossy(&ended.stdout).into_owned()))
}

/// Returns whether Slurm started.
fn compare(release: Release, file: &files::File) -> Result<bool, TestCaseError> {
    let text = format!("{PLUMBING}{}", file.text);
    let texts = Texts { slurm_conf: &text, topology_conf: &file.topology, ..Texts::default() };
    let ours = site::parse_for(&[release], &texts, &mut |_| Err("none".into()), Scale::All);
    let (log, shown) = load(&texts);
    let notes = ours.iter().flat_map(|ours| &ours.report.notes);
    let refusals = notes.filter(|note| note.why.contains("does not start with"));
    let refused: Vec<&String> = refusals.flat_map(|note| &note.settings).collect();
    let complaints = Vec::from_iter(log.lines().rev().take(3));
    match (&ours, &shown) {
        (Ok(_), None) => {
            prop_assert!(!refused.is_empty(), "read without a word, but Slurm says {complaints:?}")
        }
        (Err(_), None) => {}
        (Err(error), Some(shown)) => {
            prop_assert!(file.is_damaged || facts::has_no_partition(shown), "Slurm starts, but: {error}");
        }
        (Ok(ours), Some(shown)) => {
            // The thread that refuses this option may not have run yet.
            prop_assert!(
                refused.iter().all(|what| what.starts_with("max_job_bf")),
                "Slurm starts: {refused:?}"
            );
            let differences = facts::differences(ours, shown, &log);
            prop_assert!(differences.is_empty(), "{}", differences.join("\n"));
        }
    }
    Ok(shown.is_some())
}

#[test]
fn a_generated_file_is_read_as_slurm_reads_it() {
    let cases = env::var("SCHEDCHECK_SITE_CASES").map_or(80, |cases| cases.parse().unwrap());
    let mut runner = TestRunner::new(Config { rng_seed: RngSeed::Fixed(1), ..Config::default() });
    let (release, files, mut started, mut failures) = (release(), files::file(), 0, Vec::new());
    // A file is a few lines, and shrinking one would take hundreds of starts.
    for _ in 0..cases {
        let file = files.new_tree(&mut runner).unwrap().current();
        match compare(release, &file) {
            Ok(has_started) => started += u32::from(has_started),
            Err(failure) => failures.push(format!("{failure}\n{}{}", file.text, file.topology)),
        }
    }
    assert!(failures.is_empty(), "{} files differ:\n{}", failures.len(), failures.join("\n"));
    println!("Slurm {release} started with {started} of {cases} files");
    assert!(started > cases / 3 && started < cases, "too little was compared");
}

#[test]
fn the_generator_writes_every_key_that_the_reader_takes() {
    let written: BTreeSet<&str> = files::keys().chain(OF_GRES_CONF).collect();
    let missing: Vec<&str> = site::taken_keys().filter(|key| !written.contains(key)).collect();
    assert!(missing.is_empty(), "{missing:?}");
}
