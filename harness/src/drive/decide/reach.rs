//! The faults of the catalogue that a site's settings can reach: those with an example that needs no setting it lacks.

use std::collections::BTreeSet;

use schedcheck_models::{Capabilities, Cluster, Feature, Scenario, SiteModel};
use schedcheck_reports::{Course, FaultInReach};

use crate::known::{KnownFault, View, faults as all_faults};
use crate::scenario;

/// What only slurm.conf gives. Steps, and changes of the database, are open to any site that has one.
const OF_THE_FILES: [Feature; 17] = [
    Feature::Backfill,
    Feature::Billing,
    Feature::BlueGene,
    Feature::BurstBuffer,
    Feature::Constraints,
    Feature::Cores,
    Feature::GpuBinding,
    Feature::Gres,
    Feature::HealthCheck,
    Feature::Licenses,
    Feature::Multifactor,
    Feature::PartitionAccess,
    Feature::PartitionMemory,
    Feature::Preemption,
    Feature::SpecializedCores,
    Feature::Switches,
    Feature::Weights,
];

/// An option counts by its name, and a plugin or a flag by its value.
fn options(cluster: &Cluster) -> BTreeSet<String> {
    let name = |option: String| {
        option.trim_end_matches(|c: char| c.is_ascii_digit() || ":-".contains(c)).to_lowercase()
    };
    // One that is removed gives Slurm's own default.
    cluster.options().filter(|option| !option.contains("=-")).map(name).collect()
}

fn is_open_to(site: &SiteModel, example: &Scenario) -> bool {
    let (own, needed) = (site.cluster.features(), example.cluster.features());
    let lacks = |feature: &Feature| OF_THE_FILES.contains(feature) && !own.contains(feature);
    !needed.iter().any(lacks)
        && example
            .features()
            .is_disjoint(&site.unused.iter().copied().filter(|own| *own != Feature::Memory).collect())
        && example.cluster.preempt.is_none_or(|preempt| site.cluster.preempt == Some(preempt))
        && options(&example.cluster).is_subset(&options(&site.cluster))
}

/// The gravest first.
pub fn faults(site: &SiteModel, releases: [&Capabilities; 2]) -> Vec<FaultInReach> {
    let [old, new] = releases.map(|declared| {
        BTreeSet::from_iter(
            View::of_target(declared).into_iter().flat_map(View::faults).map(|fault| &fault.name),
        )
    });
    // Of a release that the catalogue does not know, nothing can be said.
    if old.is_empty() || new.is_empty() {
        return Vec::new();
    }
    let suite = scenario::built_in().unwrap_or_default();
    let is_in_reach = |fault: &&KnownFault| {
        let named = fault.symptoms.iter().filter_map(|own| own.shown_by.as_ref());
        let named =
            Vec::from_iter(named.chain(fault.examples.iter().filter_map(|own| own.scenario.as_ref())));
        let built_in = suite.iter().map(|written| &written.scenario).filter(|own| named.contains(&&own.name));
        let mut examples =
            fault.symptoms.iter().filter_map(|own| own.scenario.as_ref()).chain(built_in).peekable();
        examples.peek().is_none() || examples.any(|example| is_open_to(site, example))
    };
    let with_course = |fault: &KnownFault| {
        let course = match (old.contains(&fault.name), new.contains(&fault.name)) {
            (false, false) => return None,
            (false, true) => Course::Comes,
            (true, false) => Course::Goes,
            (true, true) => Course::Stays,
        };
        Some(FaultInReach {
            name: fault.name.clone(),
            title: fault.title.clone(),
            severity: fault.severity,
            course,
        })
    };
    let mut faults = Vec::from_iter(all_faults().filter(is_in_reach).filter_map(with_course));
    faults.sort_by_key(|fault| (fault.course, std::cmp::Reverse(fault.severity)));
    faults
}
