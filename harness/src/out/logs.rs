//! The daemons' logs beside a history: one file for each daemon.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use schedcheck_reports::Logs;

const ENDING: &str = ".log";
/// More than [`Logs`] keeps of a whole case.
const MOST_BYTES: u64 = 128 << 20;

/// Their paths from the history's folder, and their texts. `steps` are the scenario's lines.
pub(super) fn files(logs: &Logs, steps: &[String]) -> Vec<(String, String)> {
    let named = |(daemon, text)| (format!("{}/{daemon}{ENDING}", Logs::FOLDER), text);
    logs.files(steps).into_iter().map(named).collect()
}

/// `folder` is the history's.
pub(super) fn read(folder: &Path) -> io::Result<Logs> {
    let mut logs = Logs::default();
    for entry in fs::read_dir(folder.join(Logs::FOLDER)).into_iter().flatten() {
        let (entry, mut bytes) = (entry?, Vec::new());
        if let Some(daemon) = entry.file_name().to_str().and_then(|name| name.strip_suffix(ENDING))
            && entry.file_type()?.is_file()
        {
            File::open(entry.path())?.take(MOST_BYTES).read_to_end(&mut bytes)?;
            logs.add_file(daemon, &String::from_utf8_lossy(&bytes));
        }
    }
    Ok(logs)
}
