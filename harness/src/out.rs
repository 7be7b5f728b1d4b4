//! The output folder. A run adds to it, and destroys neither an earlier finding nor a foreign file.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use schedcheck_models::Scenario;
use schedcheck_reports::Finding;
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::known;
use crate::scenario::{KNOWN_FILE, to_yaml};
use crate::yaml::InputError;

const REPORT: &str = "report.json";
const SCENARIO: &str = "scenario.yaml";
const ORIGINAL: &str = "original.yaml";
const FINDING: &str = "finding.json";
/// Of the target that has the finding, and in a `diff` of the other.
const HISTORIES: [&str; 2] = ["history.json", "history-other.json"];

pub struct OutDir {
    root: PathBuf,
    /// The options of a replay command, quoted for a shell.
    options: String,
}

/// A numbered folder that this run made, as a path from the output folder.
#[derive(Debug, Clone)]
pub(crate) struct Slot(String);

/// Enough of a report to tell it from another program's.
#[derive(Deserialize)]
struct EarlierReport {
    #[serde(rename = "verdict")]
    _verdict: IgnoredAny,
    #[serde(rename = "invariants")]
    _invariants: IgnoredAny,
    findings: Vec<IgnoredAny>,
}

fn shell_word(text: &str) -> String {
    if !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || "_-./:=+,@".contains(c)) {
        text.into()
    } else {
        format!("'{}'", text.replace('\'', r"'\''"))
    }
}

/// A path that no command takes for an option.
fn path_word(path: &Path) -> String {
    let text = path.to_string_lossy();
    shell_word(&if text.starts_with('-') { format!("./{text}") } else { text.into_owned() })
}

/// A reader sees the old file or the whole new one.
fn write_whole(path: &Path, text: &str) -> io::Result<()> {
    let create = |partial: &Path| fs::File::create_new(partial);
    let mut partial = tempfile::Builder::new().make_in(path.parent().unwrap_or(Path::new(".")), create)?;
    partial.write_all(text.as_bytes())?;
    partial.persist(path)?;
    Ok(())
}

fn json(value: &impl serde::Serialize) -> io::Result<String> {
    Ok(serde_json::to_string_pretty(value)? + "\n")
}

impl OutDir {
    /// Makes the folder, and clears the way for this run's report, so that no stale verdict is left there.
    pub fn open(root: &Path, target: &str) -> Result<OutDir, InputError> {
        let out = OutDir { root: root.into(), options: format!("--target {}", shell_word(target)) };
        fs::create_dir_all(root)
            .and_then(|()| tempfile::tempfile_in(root))
            .map_err(|error| InputError::new(root, format!("this cannot be the output folder: {error}")))?;
        out.retire_report().map_err(|error| InputError::new(&out.report_path(), error))?;
        Ok(out)
    }

    /// Replay commands name the run's known file, so that they judge as the run did.
    pub fn with_known(mut self, file: Option<&Path>) -> OutDir {
        self.options.extend(file.map(|file| format!(" --known {}", path_word(file))));
        self
    }

    pub fn report_path(&self) -> PathBuf {
        self.root.join(REPORT)
    }

    /// A report with findings is kept as `report.N.json`.
    fn retire_report(&self) -> io::Result<()> {
        let path = self.report_path();
        let earlier = match fs::File::open(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
            opened => serde_json::from_reader(io::BufReader::new(opened?)),
        };
        let foreign = "schedcheck did not write this file and will not replace it; choose another --out";
        let EarlierReport { findings, .. } = earlier.map_err(|_| io::Error::other(foreign))?;
        if findings.is_empty() {
            return fs::remove_file(path);
        }
        let mut names = (1u64..).map(|number| self.root.join(format!("report.{number}.json")));
        fs::rename(path, names.find(|name| name.symlink_metadata().is_err()).unwrap_or_default())
    }

    pub fn write_report(&self, report: &impl serde::Serialize) -> io::Result<()> {
        self.retire_report()?;
        write_whole(&self.report_path(), &json(report)?)
    }

    /// Takes the number after the highest in a folder such as `findings`.
    pub(crate) fn claim(&self, folder: &str) -> io::Result<Slot> {
        let parent = self.root.join(folder);
        fs::create_dir_all(&parent)?;
        let numbers =
            fs::read_dir(&parent)?.filter_map(|entry| entry.ok()?.file_name().to_str()?.parse::<u32>().ok());
        let mut number = u64::from(numbers.max().unwrap_or(0));
        loop {
            number += 1;
            match fs::create_dir(parent.join(number.to_string())) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
                made => return made.map(|()| Slot(format!("{folder}/{number}"))),
            }
        }
    }

    /// Returns the command that plays it.
    pub(crate) fn save_scenario(&self, slot: &Slot, scenario: &Scenario) -> io::Result<String> {
        let path = self.root.join(&slot.0).join(SCENARIO);
        write_whole(&path, &to_yaml(scenario))?;
        Ok(format!("schedcheck run {} {}", self.options, path_word(&path)))
    }

    /// Saves a finding, and notes in it where that is.
    pub(crate) fn save_finding(&self, slot: &Slot, finding: &mut Finding) -> io::Result<()> {
        finding.replay = Some(self.save_scenario(slot, &finding.played)?);
        finding.scenario = Some(format!("{}/{SCENARIO}", slot.0));
        let folder = self.root.join(&slot.0);
        if !finding.known && !finding.known_entry.is_empty() {
            write_whole(&folder.join(KNOWN_FILE), &known::file_of(&finding.known_entry))?;
        }
        for (file, history) in HISTORIES.iter().zip(&finding.histories) {
            write_whole(&folder.join(file), &(serde_json::to_string(history)? + "\n"))?;
        }
        write_whole(&folder.join(FINDING), &json(finding)?)
    }

    /// Returns its slot, its path from the output folder, and the command that compares the two targets on it.
    pub(crate) fn save_difference(
        &self,
        against: &OutDir,
        scenario: &Scenario,
    ) -> io::Result<(Slot, String, String)> {
        let slot = self.claim("differences")?;
        let diff = against.options.replacen("--target", "diff --against", 1);
        let replay = self.save_scenario(&slot, scenario)?.replacen("run", &diff, 1);
        let path = format!("{}/{SCENARIO}", slot.0);
        Ok((slot, path, replay))
    }

    /// Keeps the scenario as it was before shrinking.
    pub(crate) fn save_original(&self, slot: &Slot, scenario: &Scenario) -> io::Result<()> {
        write_whole(&self.root.join(&slot.0).join(ORIGINAL), &to_yaml(scenario))
    }

    /// Takes back a finding of this run that turned out to repeat another.
    pub(crate) fn withdraw(&self, slot: &Slot) {
        let folder = self.root.join(&slot.0);
        // What cannot be removed is only one copy more.
        for file in [SCENARIO, ORIGINAL, FINDING, KNOWN_FILE].into_iter().chain(HISTORIES) {
            fs::remove_file(folder.join(file)).ok();
        }
        fs::remove_dir(folder).ok();
    }
}
