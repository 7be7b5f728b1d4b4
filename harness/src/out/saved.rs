//! Reads back what earlier runs have saved.

use std::collections::HashSet;
use std::fs::File;
use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use schedcheck_models::Scenario;
use schedcheck_reports::Finding;
use serde::de::DeserializeOwned;

use super::{FINDING, HISTORIES, SCENARIO, numbers_in};
use crate::scenario::{self, Written, to_yaml};
use schedcheck_models::InputError;

const MAX_JSON_BYTES: u64 = 1 << 30;

/// `what` is what the file should be, such as `a report`.
pub(crate) fn read_json<T: DeserializeOwned>(file: &Path, what: &str) -> Result<T, InputError> {
    let opened = File::open(file).map_err(|error| InputError::new(file, error))?;
    serde_json::from_reader(BufReader::new(opened.take(MAX_JSON_BYTES)))
        .map_err(|error| InputError::new(file, format!("this is not {what} of this schedcheck: {error}")))
}

/// Gives a finding what its JSON leaves out, from its folder.
pub(crate) fn restore(finding: &mut Finding, folder: &Path) -> Result<(), InputError> {
    finding.played = scenario::load(&folder.join(SCENARIO))?;
    for file in HISTORIES.map(|file| folder.join(file)).iter().take_while(|file| file.exists()) {
        finding.histories.push(Arc::new(read_json(file, "a history")?));
    }
    Ok(())
}

/// `path` is a finding's folder, or a file in it.
pub fn finding_folder(path: &Path) -> &Path {
    path.parent().filter(|_| path.is_file()).unwrap_or(path)
}

pub fn read_finding(path: &Path) -> Result<Finding, InputError> {
    let folder = finding_folder(path);
    if !folder.join(FINDING).exists() {
        return Err(InputError::new(
            path,
            "no finding is saved here; name a folder such as schedcheck-out/findings/1",
        ));
    }
    let mut finding: Finding = read_json(&folder.join(FINDING), "a finding")?;
    finding.played = scenario::load(&folder.join(SCENARIO))?;
    Ok(finding)
}

/// The folders of the findings under an output folder that were new when they were saved, oldest first.
pub(crate) fn new_findings(root: &Path) -> Result<Vec<PathBuf>, InputError> {
    let mut numbers: Vec<u32> = numbers_in(&root.join("findings")).map_or(Vec::new(), Iterator::collect);
    numbers.sort_unstable();
    let mut folders = Vec::new();
    for folder in numbers.iter().map(|number| root.join("findings").join(number.to_string())) {
        // A killed run of release 0.1.0 may have saved the scenario alone, or nothing.
        let file = folder.join(FINDING);
        let is_known = file.exists() && read_json::<Finding>(&file, "a finding")?.known;
        folders.extend((!is_known && folder.join(SCENARIO).exists()).then_some(folder));
    }
    Ok(folders)
}

/// The scenarios of the new findings that runs have saved under an output folder, each once.
pub fn saved_scenarios(root: &Path) -> Result<Vec<Written>, InputError> {
    let (mut scenarios, mut seen) = (Vec::new(), HashSet::new());
    for file in new_findings(root)?.iter().map(|folder| folder.join(SCENARIO)) {
        let scenario = scenario::load(&file)?;
        if seen.insert(to_yaml(&Scenario { name: String::new(), ..scenario.clone() })) {
            scenarios.push(Written { source: file.display().to_string(), scenario });
        }
    }
    if scenarios.is_empty() {
        return Err(InputError::new(root, "no run has saved a new finding here; give its folder with --out"));
    }
    Ok(scenarios)
}
