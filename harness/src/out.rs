//! The output folder. A run adds to it, and destroys neither an earlier finding nor a foreign file.

mod documents;
mod reproducer;
mod saved;

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use schedcheck_models::Scenario;
use schedcheck_reports::{Finding, Run};
use serde::Deserialize;
use serde::de::IgnoredAny;

pub use self::reproducer::save_reproducer;
pub use self::saved::{finding_folder, read_finding, saved_scenarios};
pub(crate) use self::saved::{new_findings, read_json, restore};
use crate::known;
use crate::scenario::{KNOWN_FILE, to_yaml};
use schedcheck_models::InputError;
#[cfg(target_os = "linux")]
use schedcheck_models::shell_word;

pub(crate) const REPORT: &str = "report.json";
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

/// A numbered folder.
#[derive(Debug, Clone)]
pub(crate) struct Slot {
    /// From the output folder.
    path: String,
    /// An earlier run made it, so nothing in it may change.
    is_earlier: bool,
}

/// Enough of a report to tell it from another program's.
#[derive(Deserialize)]
struct EarlierReport {
    #[serde(rename = "verdict")]
    _verdict: IgnoredAny,
    #[serde(rename = "invariants")]
    _invariants: IgnoredAny,
    findings: Vec<IgnoredAny>,
}

/// A path that no command takes for an option.
fn path_word(path: &Path) -> String {
    let text = path.to_string_lossy();
    shell_word(&if text.starts_with('-') { format!("./{text}") } else { text.into_owned() })
}

/// A reader sees the old file or the whole new one.
pub(crate) fn write_whole(path: &Path, contents: &(impl AsRef<[u8]> + ?Sized)) -> io::Result<()> {
    let create = |partial: &Path| fs::File::create_new(partial);
    let mut partial = tempfile::Builder::new().make_in(path.parent().unwrap_or(Path::new(".")), create)?;
    partial.write_all(contents.as_ref())?;
    if let Ok(old) = path.metadata() {
        partial.as_file().set_permissions(old.permissions())?;
    }
    // A network file system may tell only now that it is full.
    partial.as_file().sync_all()?;
    partial.persist(path)?;
    Ok(())
}

/// Keeps other runs from replacing a folder's files until it is dropped, where the file system has locks.
pub(crate) fn hold(folder: &Path) -> Option<fs::File> {
    fs::File::open(folder).ok().filter(|opened| opened.lock().is_ok())
}

fn numbers_in(folder: &Path) -> io::Result<impl Iterator<Item = u32> + use<>> {
    Ok(fs::read_dir(folder)?.filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok()))
}

fn json(value: &impl serde::Serialize) -> io::Result<String> {
    Ok(serde_json::to_string_pretty(value)? + "\n")
}

impl OutDir {
    /// Makes the folder, and clears the way for this run's report, so that no stale verdict is left there.
    pub fn open(root: &Path, target: &str) -> Result<OutDir, InputError> {
        let out = OutDir { root: root.into(), options: format!("--target {}", shell_word(target)) };
        if root.join(crate::drive::certify::CERTIFICATE).exists() {
            return Err(InputError::new(
                root,
                "a run would spoil the bundle in this folder; choose another --out",
            ));
        }
        fs::create_dir_all(root)
            .and_then(|()| tempfile::tempfile_in(root)?.write_all(b"is there room?"))
            .map_err(|error| InputError::new(root, format!("this cannot be the output folder: {error}")))?;
        let _held = hold(root);
        out.own_documents()?;
        out.retire_report(false).map_err(|error| InputError::new(&out.report_path(), error))?;
        for path in out.own_documents()? {
            fs::remove_file(&path).map_err(|error| InputError::new(&path, error))?;
        }
        Ok(out)
    }

    /// Replay commands name the run's known files, so that they judge as the run did.
    pub fn with_known(mut self, files: &[PathBuf]) -> OutDir {
        self.options.extend(files.iter().map(|file| format!(" --known {}", path_word(file))));
        self
    }

    /// For findings that were made with these options.
    pub fn with_options(self, options: &str) -> OutDir {
        OutDir { options: options.into(), ..self }
    }

    pub(crate) fn options(&self) -> &str {
        &self.options
    }

    pub fn report_path(&self) -> PathBuf {
        self.root.join(REPORT)
    }

    /// A report with findings is kept as `report.N.json` with its page, and so is that of a concurrent run.
    fn retire_report(&self, is_concurrent: bool) -> io::Result<()> {
        let path = self.report_path();
        let earlier = match fs::File::open(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
            opened => serde_json::from_reader(io::BufReader::new(opened?)),
        };
        let foreign = "schedcheck did not write this file and will not replace it; choose another --out";
        let EarlierReport { findings, .. } = earlier.map_err(|_| io::Error::other(foreign))?;
        if findings.is_empty() && !is_concurrent {
            return fs::remove_file(path);
        }
        let names =
            |number: u64| ["json", "html"].map(|kind| self.root.join(format!("report.{number}.{kind}")));
        let is_free = |names: &[PathBuf; 2]| names.iter().all(|name| name.symlink_metadata().is_err());
        let [report, page] = (1..).map(names).find(is_free).unwrap_or_default();
        fs::rename(path, report)?;
        self.keep_page_as(&page)
    }

    /// Writes report.json, and the documents beside it.
    pub fn write_report<'a>(&self, report: impl serde::Serialize + Into<Run<'a>>) -> Result<(), InputError> {
        let _held = hold(&self.root);
        self.retire_report(true)
            .and_then(|()| write_whole(&self.report_path(), &json(&report)?))
            .map_err(|error| InputError::new(&self.report_path(), error))?;
        self.write_documents(report.into())
    }

    /// Takes the number after the highest in a folder such as `findings`.
    pub(crate) fn claim(&self, folder: &str) -> io::Result<Slot> {
        let parent = self.root.join(folder);
        fs::create_dir_all(&parent)?;
        let mut number = u64::from(numbers_in(&parent)?.max().unwrap_or(0));
        loop {
            number += 1;
            match fs::create_dir(parent.join(number.to_string())) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
                made => return made.map(|()| Slot { path: format!("{folder}/{number}"), is_earlier: false }),
            }
        }
    }

    /// Returns the command that plays it.
    pub(crate) fn save_scenario(&self, slot: &Slot, scenario: &Scenario) -> io::Result<String> {
        let path = self.root.join(&slot.path).join(SCENARIO);
        if !slot.is_earlier {
            write_whole(&path, &to_yaml(scenario))?;
        }
        Ok(format!("schedcheck run {} {}", self.options, path_word(&path)))
    }

    /// Saves a finding, and notes in it where that is.
    pub(crate) fn save_finding(&self, slot: &Slot, finding: &mut Finding) -> io::Result<()> {
        finding.replay = Some(self.save_scenario(slot, &finding.played)?);
        finding.scenario = Some(format!("{}/{SCENARIO}", slot.path));
        let folder = self.root.join(&slot.path);
        finding.reproducer = reproducer::command(&folder);
        if slot.is_earlier {
            return Ok(());
        }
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
        let path = format!("{}/{SCENARIO}", slot.path);
        Ok((slot, path, replay))
    }

    /// Keeps the scenario as it was before shrinking.
    pub(crate) fn save_original(&self, slot: &Slot, scenario: &Scenario) -> io::Result<()> {
        write_whole(&self.root.join(&slot.path).join(ORIGINAL), &to_yaml(scenario))
    }

    /// Takes back a finding of this run that turned out to repeat another.
    pub(crate) fn withdraw(&self, slot: &Slot) {
        let folder = self.root.join(&slot.path);
        // What cannot be removed is only one copy more.
        for file in [SCENARIO, ORIGINAL, FINDING, KNOWN_FILE].into_iter().chain(HISTORIES) {
            fs::remove_file(folder.join(file)).ok();
        }
        fs::remove_dir(folder).ok();
    }
}
