//! Scenario files: finding, reading, checking and writing them.

mod advice;
mod bluegene;
mod books;
mod cray;
mod flaw;
mod hops;
mod mentions;
mod nodes;
mod policy;
mod schema;
mod size;
mod twins;
mod validate;

use std::fs;
use std::path::{Path, PathBuf};

use schedcheck_models::{Feature, Scenario};

pub use hops::further_hops;
pub(crate) use mentions::mentions;
pub use schedcheck_models::write::to_yaml;
pub(crate) use schedcheck_models::write::{cluster_lines, step_line, tree};
pub use schema::schema;
pub use twins::with_twins;
pub(crate) use validate::flaws;

use self::flaw::Flaw;
use crate::yaml::{Document, Place, read_text};
use schedcheck_models::InputError;
use schedcheck_slurm::overrides::advice::unknown_options;

/// The file beside a saved finding that would accept it. It is no scenario.
pub(crate) const KNOWN_FILE: &str = "known.yaml";

/// Reads and checks a scenario. `file` names it in messages, and if it has no name of its own.
pub fn parse(file: &Path, text: &str) -> Result<Scenario, InputError> {
    let document = Document { file, text };
    let mut reading = document.read_all::<Scenario>(advice::advise);
    let read = reading.value.take();
    let settings = Place::top("cluster").field("slurm");
    for Flaw { place, cause } in read.iter().flat_map(validate::all_flaws) {
        match place.0.starts_with(&settings.0) {
            true => reading.refuse_anyway(&document, &place, &cause),
            false => reading.refuse(&document, &place, &cause),
        }
    }
    // By themselves these keep no file from opening, as earlier releases took them.
    let is_refused = !reading.mistakes.is_empty();
    for slip in read.iter().filter(|_| is_refused).flat_map(slips) {
        reading.refuse_anyway(&document, &settings.field("SchedulerParameters"), &slip);
    }
    if let Some(error) = InputError::of_all(reading.mistakes) {
        return Err(error);
    }
    let mut scenario = read.expect("a file without a mistake is read");
    add_implied(&mut scenario);
    if scenario.name.is_empty() {
        scenario.name = file.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    }
    Ok(scenario)
}

/// Its misspelt options. Slurm would pass over them, so the scenario is not the case that it is meant to be.
pub(crate) fn slips(scenario: &Scenario) -> impl Iterator<Item = String> + use<> {
    unknown_options(&scenario.cluster).into_iter().filter(|own| own.is_slip).map(|own| own.message)
}

/// Gives the cluster what the steps need and a file may leave out.
pub(crate) fn add_implied(scenario: &mut Scenario) {
    let features = scenario.features();
    scenario.cluster.health_check = features.contains(&Feature::HealthCheck);
    scenario.cluster.backup = features.contains(&Feature::Failover);
}

pub fn load(file: &Path) -> Result<Scenario, InputError> {
    parse(file, &read_text(file)?)
}

/// A scenario, and where it came from: a path, or `area/name` in the built-in suite.
#[derive(Debug, Clone)]
pub struct Written {
    pub source: String,
    pub scenario: Scenario,
}

impl Written {
    /// What keeps it from passing, however it is played.
    pub(crate) fn problems(&self) -> impl Iterator<Item = String> {
        slips(&self.scenario).map(|slip| format!("{}: {slip}", self.source))
    }
}

fn read_built_in((source, text): &(&str, &str)) -> Result<Written, InputError> {
    Ok(Written { source: source.to_string(), scenario: parse(Path::new(source), text)? })
}

pub fn built_in() -> Result<Vec<Written>, InputError> {
    schedcheck_scenarios::SUITE.iter().map(read_built_in).collect()
}

fn find_built_in(name: &str) -> Option<&'static (&'static str, &'static str)> {
    schedcheck_scenarios::SUITE.iter().find(|(source, _)| source.rsplit('/').next() == Some(name))
}

pub(crate) fn is_built_in(name: &str) -> bool {
    find_built_in(name).is_some()
}

pub(crate) fn built_in_named(name: &str) -> Option<Written> {
    read_built_in(find_built_in(name)?).ok()
}

/// Loads files, and the YAML files at any depth of folders. What is no path may name an area or a
/// scenario of the built-in suite.
pub fn gather(paths: &[PathBuf]) -> Result<Vec<Written>, InputError> {
    let mut gathered = Vec::new();
    for path in paths {
        let before = gathered.len();
        let mut files = Vec::new();
        if path.is_dir() {
            yaml_files(path, &mut files)?;
        } else if path.exists() {
            files.push(path.clone());
        } else {
            let is_named = |written: &Written| {
                Path::new(&written.source).starts_with(path) || Path::new(&written.scenario.name) == path
            };
            gathered.extend(built_in()?.into_iter().filter(is_named));
        }
        for file in files {
            gathered.push(Written { source: file.display().to_string(), scenario: load(&file)? });
        }
        if gathered.len() == before {
            let missing = "there is no such file, folder or built-in scenario";
            let cause = if path.is_dir() { "the folder holds no .yaml or .yml file" } else { missing };
            return Err(InputError::new(path, cause));
        }
    }
    Ok(gathered)
}

fn yaml_files(folder: &Path, files: &mut Vec<PathBuf>) -> Result<(), InputError> {
    let entries = fs::read_dir(folder).and_then(Iterator::collect);
    let mut entries: Vec<fs::DirEntry> = entries.map_err(|error| InputError::new(folder, error))?;
    entries.sort_by_key(fs::DirEntry::file_name);
    for entry in entries {
        let name = entry.file_name().to_string_lossy().to_ascii_lowercase();
        if name.starts_with('.') || name == KNOWN_FILE {
            continue;
        }
        // A link to a folder is not followed, so that a loop of links cannot repeat files.
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            yaml_files(&entry.path(), files)?;
        } else if name.ends_with(".yaml") || name.ends_with(".yml") {
            files.push(entry.path());
        }
    }
    Ok(())
}
