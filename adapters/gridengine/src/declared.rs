//! What Grid Engine has, and what it is held to.

use schedcheck_models::{
    Backfill, Bytes, Capabilities, Cluster, Detail, Feature, Holds, Planned, Promises, Seconds,
};

use crate::config::PLANNED_JOBS;

const FEATURES: &[Feature] = &[
    Feature::Cancel,
    Feature::Epilog,
    Feature::Hold,
    Feature::Requeue,
    Feature::Suspend,
    Feature::UpdateLimit,
    Feature::NodeState,
    Feature::Reconfigure,
    Feature::Restart,
    Feature::Consumable,
    Feature::Memory,
    Feature::Gres,
    Feature::Licenses,
    Feature::NodeChoice,
    Feature::SpecializedCores,
    Feature::Backfill,
    Feature::UpdateJob,
    Feature::Partitions,
    Feature::Accounts,
    Feature::Multifactor,
    Feature::Arrays,
    Feature::Dependencies,
    Feature::ArrayDependencies,
    Feature::TimeWindows,
    Feature::Reservations,
    Feature::NodeChanges,
    Feature::Crash,
    Feature::Estimates,
    Feature::Counters,
];

pub fn capabilities(version: String) -> Capabilities {
    Capabilities {
        name: "gridengine".into(),
        version,
        features: FEATURES.iter().copied().collect(),
        lacks: Detail::ALL.iter().copied().collect(),
        sheets: true,
        logs: true,
        ..Capabilities::default()
    }
}

pub fn promises(cluster: &Cluster) -> Promises {
    Promises {
        planned: match cluster.backfill {
            Backfill::None => Planned::None,
            Backfill::Easy => Planned::FirstJob,
            Backfill::Conservative => Planned::EveryJob,
        },
        plans_licenses: true,
        plans_limits: true,
        window: Seconds::days(365),
        depth: Some(PLANNED_JOBS),
        resolution: Seconds(60),
        limit_unit: Seconds(1),
        memory_unit: Bytes::mebibytes(1),
        suspended_holds: Holds::EVERYTHING,
        completing_holds: Holds::EVERYTHING,
        limit_counts_suspension: true,
        epilog_is_part_of_run: true,
        ..Promises::default()
    }
}
