//! What the cluster as it starts settles for good, whichever nodes and partitions go later.

use std::collections::BTreeSet;

use schedcheck_models::{Cluster, Feature, Features, Measure, Name};

/// With any of these, every GRES and license is counted, so that a step can limit it. Other clusters keep Slurm's default.
const TRACKING: &[Feature] = Feature::OF_CLUSTER_RESOURCES;

#[derive(Default, Clone)]
pub struct Outset {
    features: Features,
    /// The GRES and licenses that the database counts. A running job would not be counted under one that came later.
    pub tracked: BTreeSet<Measure>,
}

/// Whether Slurm counts it only if slurm.conf names it.
pub fn needs_tracking(measure: &Measure) -> bool {
    matches!(measure, Measure::Gres(_) | Measure::License(_))
}

impl Outset {
    pub fn of(cluster: &Cluster) -> Outset {
        let mut outset = Outset { features: cluster.features(), tracked: BTreeSet::new() };
        if cluster.has_accounts() && TRACKING.iter().any(|&feature| outset.uses(feature)) {
            let untyped = |kind: Name| Name::new(kind.as_str().split(':').next().unwrap_or_default());
            let kinds = cluster.nodes.iter().flat_map(|group| group.gres.keys());
            let gres = kinds.flat_map(|&kind| [kind, untyped(kind)]).map(Measure::Gres);
            let licenses = cluster.licenses.keys().copied().map(Measure::License);
            let limited = cluster.all_limits().flat_map(|limits| limits.keys());
            let billed = cluster.partitions.iter().flat_map(|partition| partition.billing.keys());
            outset.tracked.extend(limited.chain(billed).copied().filter(needs_tracking));
            outset.tracked.extend(gres.chain(licenses));
        }
        outset
    }

    pub fn uses(&self, feature: Feature) -> bool {
        self.features.contains(&feature)
    }
}
