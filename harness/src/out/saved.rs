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
    finding.logs = super::logs::read(folder).map_err(|error| InputError::new(folder, error))?;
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

/// The folders of the findings under an output folder, oldest first. A killed run of release 0.1.0 may have saved
/// the scenario alone.
pub(super) fn saved_findings(root: &Path) -> Result<Vec<(PathBuf, Option<Finding>)>, InputError> {
    let mut numbers: Vec<u32> = numbers_in(&root.join("findings")).map_or(Vec::new(), Iterator::collect);
    numbers.sort_unstable();
    let folders = numbers.iter().map(|number| root.join("findings").join(number.to_string()));
    let read = |folder: PathBuf| {
        let file = Some(folder.join(FINDING)).filter(|file| file.exists());
        Ok((folder, file.map(|file| read_json(&file, "a finding")).transpose()?))
    };
    folders.filter(|folder| folder.join(SCENARIO).exists()).map(read).collect()
}

/// The folders of those that were new when they were saved.
pub(crate) fn new_findings(root: &Path) -> Result<Vec<PathBuf>, InputError> {
    let is_new = |finding: &Option<Finding>| finding.as_ref().is_none_or(|own| !own.known && !own.inherited);
    Ok(saved_findings(root)?.into_iter().filter(|(_, own)| is_new(own)).map(|(folder, _)| folder).collect())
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
