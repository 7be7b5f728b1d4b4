//! What no job of a case may ask for, because the site has no such thing.
//!
//! What a cluster itself has or lacks, such as sockets or switches, needs no entry: a case keeps the site's.

use schedcheck_models::{Feature, PreemptBy, SiteModel, those};

use super::gres;

const OF_ACCOUNTS: [Feature; 3] = [Feature::SeveralQos, Feature::TresLimits, Feature::AccountTree];

pub fn add(SiteModel { cluster, unused, .. }: &mut SiteModel) {
    let has_gpus = cluster.nodes.iter().any(|group| gres::gpus(&group.gres) > 0);
    // Cases make up their QOS, and with them the grace times that count here.
    let by_qos = cluster.preempt.is_some_and(|preempt| preempt.by == PreemptBy::Qos);
    unused.extend(those([
        (Feature::Gpus, !has_gpus),
        (Feature::GraceTime, !by_qos && cluster.partitions.iter().all(|own| own.grace_time.is_none())),
    ]));
    for (feature, dependents) in
        [(Feature::Accounts, &OF_ACCOUNTS[..]), (Feature::Arrays, &[Feature::ArrayDependencies])]
    {
        if unused.contains(&feature) {
            unused.extend(dependents);
        }
    }
}
