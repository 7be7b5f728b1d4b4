//! The output folder. A run adds to it, and destroys neither an earlier finding nor a foreign file.

mod documents;
mod earlier;
mod logs;
mod overlap;
mod passed;
mod reproducer;
mod saved;
mod slots;
mod whole;

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use schedcheck_reports::Run;
use serde::Deserialize;
use serde::de::IgnoredAny;

pub(crate) use self::documents::date_now;
pub use self::earlier::{Earlier, earlier_findings};
pub use self::overlap::refuse_overlap;
pub use self::reproducer::save_reproducer;
pub use self::saved::{finding_folder, read_finding, saved_scenarios};
pub(crate) use self::saved::{new_findings, read_json, restore};
pub(crate) use self::slots::Slot;
pub(crate) use self::whole::{UNFINISHED, hold, inherit, scratch_in};
pub use self::whole::{check_writable, write_whole};
use schedcheck_models::InputError;
use schedcheck_models::shell_word;

pub(crate) const REPORT: &str = "report.json";
/// Holds a file with the number of each finding that has healed, as a finding's own folder never changes.
const HEALED: &str = "healed";
/// Marks a folder as a bundle.
pub(crate) const CERTIFICATE: &str = "certificate.json";
const SCENARIO: &str = "scenario.yaml";
const ORIGINAL: &str = "original.yaml";
pub(crate) const TICKET: &str = "ticket.md";
const FINDING: &str = "finding.json";
/// Of the target that has the finding, and in a `diff` of the other.
const HISTORIES: [&str; 2] = ["history.json", "history-other.json"];

pub struct OutDir {
    root: PathBuf,
    /// The options of a replay command, quoted for a shell.
    options: String,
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
        if root.join(CERTIFICATE).exists() {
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
        out.remove_passages();
        Ok(out)
    }

    /// The files in an output folder that a run may replace. All else that it writes gets a name that is free.
    pub fn replaced_in(root: &Path) -> Vec<PathBuf> {
        [REPORT].iter().chain(&documents::DOCUMENTS).map(|name| root.join(name)).collect()
    }

    /// Replay commands name the run's known files, so that they judge as the run did.
    pub fn with_known(mut self, files: &[PathBuf]) -> OutDir {
        self.options.extend(files.iter().map(|file| format!(" --known {}", path_word(file))));
        self
    }

    /// They name its checks too.
    pub fn with_checks(mut self, files: &[PathBuf]) -> OutDir {
        self.options.extend(files.iter().map(|file| format!(" --check {}", path_word(file))));
        self
    }

    /// They name its foreign code too, which is given as options without their dashes, and values.
    pub fn with_foreign_code(mut self, options: &[(String, std::ffi::OsString)]) -> OutDir {
        self.options
            .extend(options.iter().map(|(name, value)| format!(" --{name} {}", path_word(value.as_ref()))));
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
            Err(error) if error.kind() == ErrorKind::NotFound && !path.is_symlink() => return Ok(()),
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
}
