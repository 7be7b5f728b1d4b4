//! The built-in known files. Each is the catalogue as one release shows it.

use schedcheck_models::{Capabilities, Feature, Model};

use super::catalogue::{KnownFault, Symptom, faults};
use super::entry::{Entry, file_of};
use super::releases::{RELEASES, Release};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct View(&'static Release);

impl View {
    pub fn all() -> impl Iterator<Item = View> {
        RELEASES.iter().map(View)
    }

    pub fn named(name: &str) -> Option<View> {
        View::all().find(|view| view.name() == name)
    }

    /// By what it declares. An upgrade can meet the faults of each release, and those of the step between.
    pub fn of_target(declared: &Capabilities) -> Vec<View> {
        let build = match declared.bluegene.model {
            _ if !declared.features.contains(&Feature::BlueGene) => "",
            Some(Model::P) => "-bgp",
            _ => "-bgq",
        };
        let release = |version: &str| version.trim().split('.').take(2).collect::<Vec<_>>().join(".") + build;
        let mut releases: Vec<String> = declared.version.split(" to ").map(release).collect();
        releases.dedup();
        let upgrades: Vec<String> = releases.windows(2).map(|pair| pair.join("-to-")).collect();
        let scheduler = declared.name.to_ascii_lowercase();
        releases
            .iter()
            .chain(&upgrades)
            .filter_map(|name| View::named(&format!("{scheduler}-{name}")))
            .collect()
    }

    pub fn name(self) -> String {
        if self.0.is_slurm() { format!("slurm-{}", self.0.name) } else { self.0.name.into() }
    }

    pub fn about(self) -> String {
        format!("Faults of {}.", self.0.tested)
    }

    pub fn faults(self) -> impl Iterator<Item = &'static KnownFault> {
        faults().filter(move |fault| fault.releases.has(self.0.name))
    }

    /// As a known file.
    pub fn text(self) -> String {
        let of_fault = |fault: &'static KnownFault| {
            fault
                .symptoms_on(self.0.name)
                .flat_map(move |symptom| entries(fault, symptom))
                .map(|entry| entry.to_string())
        };
        format!("# {}\n{}", self.about(), file_of(&self.faults().flat_map(of_fault).collect::<String>()))
    }
}

fn entries(fault: &KnownFault, symptom: &Symptom) -> Vec<Entry> {
    let first = Entry {
        reason: fault.reason(),
        fault: Some(fault.name.clone()),
        invariant: symptom.invariant.clone(),
        symptom: symptom.symptom.clone(),
        after: symptom.after.clone(),
        with: symptom.with.clone(),
        shown_by: symptom.shown_by.clone(),
        scenario: symptom.scenario.clone(),
        ..Entry::default()
    };
    let further =
        |words: &String| Entry { symptom: words.clone(), shown_by: None, scenario: None, ..first.clone() };
    let own: Vec<Entry> = [first.clone()].into_iter().chain(symptom.also.iter().map(further)).collect();
    let under = |invariant: &String| {
        let invariant = invariant.clone();
        own.iter().map(move |entry| Entry { invariant: invariant.clone(), ..further(&entry.symptom) })
    };
    own.iter().cloned().chain(symptom.also_under.iter().flat_map(under)).collect()
}
