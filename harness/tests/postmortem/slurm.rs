//! From nothing but the files that real Slurm writes in the sandbox.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use schedcheck::protocol::Remote;
use schedcheck::{runner, scenario};
use schedcheck_models::{Scenario, Target};
use tempfile::TempDir;

use crate::{BINARY, Judged, nights};

struct Recorded {
    folder: TempDir,
    /// The live judge saw nothing.
    is_clean: bool,
}

fn adapter(folder: &Path, dir: Option<&Path>) -> Remote {
    let (folder, dir) = (folder.to_owned(), dir.map(Path::to_owned));
    Remote::new(move || {
        let mut command = Command::new(BINARY);
        command.arg("slurm-adapter").args(&dir).env(schedcheck_slurm::records::VARIABLE, &folder);
        command
    })
}

fn record(dir: Option<&Path>, make: impl FnOnce(&schedcheck_models::Capabilities) -> Scenario) -> Recorded {
    let folder = tempfile::tempdir().unwrap();
    let mut slurm = adapter(folder.path(), dir);
    let declared = slurm.describe().unwrap();
    let outcome = runner::play(&mut slurm, &declared, &make(&declared), &mut |_| false);
    Recorded { is_clean: outcome.error.is_none() && outcome.violations.is_empty(), folder }
}

impl Recorded {
    /// With a snapshot every so many minutes.
    fn judge(&self, minutes: usize, more: &[&str]) -> Judged {
        let own = self.folder.path().join("1");
        let mut all: Vec<PathBuf> = fs::read_dir(&own).unwrap().map(|entry| entry.unwrap().path()).collect();
        all.sort();
        let mut words = Vec::new();
        for (option, start, step) in [
            ("--jobs", "sacct", 1),
            ("--events", "events", 1),
            ("--queue", "squeue", minutes),
            ("--log", "slurmctld", 1),
            ("--log", "slurmdbd", 1),
            ("--site", "slurm.conf", 1),
        ] {
            let files =
                all.iter().filter(|file| file.file_name().unwrap().to_str().unwrap().starts_with(start));
            words.extend(files.step_by(step).flat_map(|file| [option, file.to_str().unwrap()]));
        }
        Judged::in_folder(tempfile::tempdir().unwrap(), words.into_iter().chain(more.iter().copied()))
    }
}

/// Of the built-in suite, or the first that the catalogue writes out for a fault.
fn scenario_named(name: &str) -> Scenario {
    let of_fault = || {
        schedcheck::catalogue::KnownFault::named(name)?.symptoms.iter().find_map(|own| own.scenario.clone())
    };
    let built_in =
        scenario::built_in().unwrap().into_iter().map(|own| own.scenario).find(|own| own.name == name);
    nights::by_the_minute(built_in.or_else(of_fault).unwrap())
}

#[track_caller]
fn names(dir: Option<&Path>, scenario: &str, fault: &str, is_reproduced: bool) {
    let target = dir.map_or("slurm".into(), |dir| format!("slurm:{}", dir.display()));
    let more = ["--target", &target];
    let judged = record(dir, |_| scenario_named(scenario)).judge(1, if is_reproduced { &more } else { &[] });
    let named = Vec::from_iter(judged.findings().into_iter().filter(|own| own["fault"] == fault));
    assert!(
        named.iter().any(|own| !is_reproduced || own["recorded"]["reproduced"] == true),
        "{scenario}: {}",
        judged.text
    );
}

#[test]
fn an_open_event_is_named_and_reproduced() {
    names(None, "event-closes-after-crash-in-an-outage", "crash-loses-queued-records", true);
}

#[test]
fn an_underflow_is_named_and_reproduced() {
    names(None, "specialized-cores-return", "specialized-cores-underflow", true);
}

#[test]
#[ignore = "needs old releases of Slurm under SCHEDCHECK_OLD_SLURM; see docs/old-releases.md"]
fn the_completing_slip_is_named_and_reproduced() {
    let dir = PathBuf::from(std::env::var_os("SCHEDCHECK_OLD_SLURM").unwrap()).join("15.08.6");
    names(Some(&dir), "completing-node-keeps-start", "completing-slips-the-plan", true);
}

#[test]
#[ignore = "takes minutes"]
fn further_faults_are_named() {
    for row in include_str!("faults.txt").lines().filter(|row| !row.starts_with('#')) {
        let (fault, scenario) = row.split_once(' ').unwrap_or((row, row));
        names(None, scenario.trim(), fault, false);
    }
}

fn clean_nights_give_no_finding(count: usize) {
    let nights = (0..).map(|number| (number, record(None, |slurm| nights::generated(number, slurm))));
    for (number, night) in nights.take(10 * count).filter(|(_, night)| night.is_clean).take(count) {
        for minutes in [1, 10] {
            let judged = night.judge(minutes, &[]);
            assert_eq!(judged.code, 0, "night {number}, every {minutes} minutes: {}", judged.text);
        }
        println!("night {number} is clean");
    }
}

#[test]
fn a_clean_night_gives_no_finding() {
    clean_nights_give_no_finding(1);
}

#[test]
#[ignore = "takes an hour"]
fn two_hundred_clean_nights_give_no_finding() {
    clean_nights_give_no_finding(200);
}
