//! What no case may use, because the site's cluster has no such thing.

use schedcheck_models::{Feature, PreemptBy, SiteModel, those};

use super::gres;

/// Only nodes, switches and partitions have these, and a case keeps those of the site.
const OF_THE_FILES: [Feature; 8] = [
    Feature::Cores,
    Feature::GpuBinding,
    Feature::Constraints,
    Feature::Weights,
    Feature::Switches,
    Feature::PartitionMemory,
    Feature::PartitionAccess,
    Feature::Billing,
];
const OF_ACCOUNTS: [Feature; 3] = [Feature::SeveralQos, Feature::TresLimits, Feature::AccountTree];

pub fn add(SiteModel { cluster, unused }: &mut SiteModel) {
    let own = cluster.features();
    let has_gpus = cluster.nodes.iter().any(|group| gres::gpus(&group.gres) > 0);
    // Cases make up their QOS, and with them the grace times that count here.
    let by_qos = cluster.preempt.is_some_and(|preempt| preempt.by == PreemptBy::Qos);
    unused.extend(OF_THE_FILES.into_iter().filter(|feature| !own.contains(feature)));
    unused.extend(those([
        (Feature::Gpus, !has_gpus),
        (Feature::GraceTime, !by_qos && !own.contains(&Feature::GraceTime)),
    ]));
    for (feature, dependents) in
        [(Feature::Accounts, &OF_ACCOUNTS[..]), (Feature::Arrays, &[Feature::ArrayDependencies])]
    {
        if unused.contains(&feature) {
            unused.extend(dependents);
        }
    }
}
