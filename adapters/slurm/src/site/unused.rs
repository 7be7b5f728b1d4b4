//! What no case may use, because the site's cluster has no such thing.

use schedcheck_models::{Feature, Gpus, PreemptBy, SiteModel, those};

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
    let mut gres = cluster.nodes.iter().flat_map(|group| group.gres.keys());
    let has_gpus = gres.any(|kind| kind.as_str().split(':').next() == Some(Gpus::name().as_str()));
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
