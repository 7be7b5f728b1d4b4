//! Edges in a cluster.

use super::values::{length, limits, limits_in_qos, node_group};
use crate::generator::{Choices, Swarm};
use schedcheck_models::{Bytes, Cluster, Feature, Hostlist, Measure, PartitionState, Seconds};

pub(in crate::generator) fn push_cluster(choices: &mut Choices, swarm: &Swarm, cluster: &mut Cluster) {
    fn any<'a, T>(choices: &mut Choices, items: &'a mut [T]) -> Option<&'a mut T> {
        items.get_mut(choices.between(1, items.len() as u64) as usize - 1)
    }
    let mut push = |choices: &mut Choices| {
        let (plans, small) = (swarm.has(Feature::Backfill), choices.between(0, 1));
        match choices.between(0, 18) {
            0 => {
                let group = any(choices, &mut cluster.nodes)?;
                node_group(choices, swarm, group)
            }
            1 if plans => cluster.window = Some(Seconds(choices.one_of([1, 60]))),
            2 if plans => cluster.resolution = Some(Seconds(1)),
            3 => any(choices, &mut cluster.partitions)?.tier = 1000,
            4 => any(choices, cluster.partitions.get_mut(1..)?)?.nodes = Some(Hostlist::default()),
            5 => any(choices, &mut cluster.partitions)?.state = choices.pick(PartitionState::ALL)?,
            6 => any(choices, &mut cluster.partitions)?.max_time = Some(length(choices, swarm)),
            7 => any(choices, &mut cluster.accounts)?.shares = Some(small as u32),
            8 => any(choices, &mut cluster.accounts)?.group = limits(choices, &Measure::BASIC),
            9 => any(choices, &mut cluster.accounts)?.per_user = limits(choices, &Measure::BASIC),
            10 => any(choices, &mut cluster.qos)?.usage_factor = Some(small as f64),
            11 => any(choices, &mut cluster.qos)?.group = limits(choices, &Measure::BASIC),
            12 => any(choices, &mut cluster.qos)?.per_user = limits_in_qos(choices, swarm),
            13 => any(choices, &mut cluster.qos)?.per_account = limits_in_qos(choices, swarm),
            14 => {
                let weights = cluster.priority.as_mut()?;
                **any(choices, &mut [&mut weights.age, &mut weights.qos, &mut weights.fair_share])? = 1;
            }
            15..=17 if swarm.buffer_tool.is_some() => {}
            15 => any(choices, &mut cluster.pools)?.granules = 1,
            16 => any(choices, &mut cluster.pools)?.granularity = Bytes(1),
            17 => any(choices, &mut cluster.pools)?.surplus = 2,
            18 if !swarm.bluegene.instant => {
                let config = cluster.bluegene.as_mut()?;
                **any(choices, &mut [&mut config.boot, &mut config.term])? = Seconds(1);
            }
            _ => {}
        }
        Some(())
    };
    for _ in 0..choices.between(0, 4) {
        push(choices);
    }
    cluster.min_job_age = choices.maybe(if swarm.has(Feature::Epilog) { 0 } else { 45 }, |choices| {
        Seconds(choices.one_of([0, 1, 300, Seconds::UNLIMITED.0]))
    });
}
