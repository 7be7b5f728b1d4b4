//! Makes up a site's rules: memory, access, grace time and billing for partitions, and limits for accounts and QOS.

use std::collections::BTreeMap;

use super::limits::{offered, on_resources};
use crate::generator::{Choices, Swarm};
use schedcheck_models::{
    Bytes, Cluster, Feature, Limits, Measure, Name, NodeGroup, Partition, PreemptMode, Qos, Seconds,
};

pub(in crate::generator) fn add_partition_rules(choices: &mut Choices, swarm: &Swarm, cluster: &mut Cluster) {
    // A job that is suspended has no grace time.
    if let Some(preempt) =
        cluster.preempt.as_mut().filter(|_| swarm.has(Feature::GraceTime) && choices.percent(85))
    {
        preempt.mode = choices.one_of([PreemptMode::Requeue, PreemptMode::Cancel]);
    }
    for place in 0..cluster.partitions.len() {
        let mut partition = cluster.partitions[place].clone();
        let is_member = |group: &&NodeGroup| {
            partition.nodes.as_ref().is_none_or(|nodes| nodes.iter().any(|node| group.names.contains(node)))
        };
        let members = Vec::from_iter(cluster.nodes.iter().filter(is_member));
        let Some(group) = choices.pick(&members) else { continue };
        if swarm.has(Feature::PartitionMemory) {
            let poorest = members.into_iter().min_by_key(|group| group.memory.0 / group.cpus);
            let basis = poorest.filter(|_| choices.percent(60)).unwrap_or(group);
            add_memory_rules(choices, swarm, basis, &mut partition);
        }
        if swarm.has(Feature::PartitionAccess) {
            // The first partition takes the jobs that name none.
            restrict(choices, if place == 0 { 30 } else { 60 }, cluster, &mut partition);
        }
        if swarm.has(Feature::GraceTime) {
            partition.grace_time = grace_time(choices, swarm);
        }
        if swarm.has(Feature::Billing) && choices.percent(80) {
            partition.billing = weights(choices, swarm, &offered(swarm, cluster, group));
        }
        cluster.partitions[place] = partition;
    }
}

fn add_memory_rules(choices: &mut Choices, swarm: &Swarm, group: &NodeGroup, partition: &mut Partition) {
    let of_node = group.memory.0 >> 20;
    let rule = |choices: &mut Choices, chance, usual: u64| {
        let is_per_cpu = choices.percent(55);
        let all = if is_per_cpu { of_node / group.capacity().cpus } else { of_node };
        let any = choices.between(1, all);
        let least = if swarm.edges { 1 } else { all / 4 };
        let size = Bytes::mebibytes(
            choices.one_of([least, all / usual, all / usual, all / usual, all / 2, all, any]).max(1),
        );
        let size = choices.percent(chance).then_some(size);
        if is_per_cpu { [None, size] } else { [size, None] }
    };
    let (default, max) = (rule(choices, 65, 4), rule(choices, 65, 1));
    // A default above the maximum of its own kind is a mistake in the configuration.
    let capped = |kind: usize| default[kind].map(|size| max[kind].map_or(size, |max| size.min(max)));
    (partition.default_memory, partition.default_memory_per_cpu) = (capped(0), capped(1));
    [partition.max_memory, partition.max_memory_per_cpu] = max;
}

fn restrict(choices: &mut Choices, chance: u64, cluster: &Cluster, partition: &mut Partition) {
    let accounts: Vec<Name> = cluster.accounts.iter().map(|own| own.name).collect();
    let qos: Vec<Name> = cluster.qos.iter().map(|own| own.name).chain([Qos::default_name()]).collect();
    let mut some = |names| choices.maybe(chance, |choices| choices.some_of(names, 2)).unwrap_or_default();
    (partition.allow_accounts, partition.allow_qos) = (some(&accounts), some(&qos));
}

fn grace_time(choices: &mut Choices, swarm: &Swarm) -> Option<Seconds> {
    let times = if swarm.edges && choices.percent(30) { [0, 1, 1, 36_000] } else { [30, 120, 600, 3600] };
    choices.maybe(80, |choices| Seconds(choices.one_of(times)))
}

/// Each is exact in binary, so that no sum depends on the order of its terms.
fn weights(choices: &mut Choices, swarm: &Swarm, offered: &Limits) -> BTreeMap<Measure, f64> {
    let mut measures = choices.some_of(&Vec::from_iter(offered.keys().copied()), 4);
    measures.extend(choices.percent(60).then_some(Measure::Cpus));
    let weigh = |measure| {
        let weights = match measure {
            _ if swarm.edges && choices.percent(15) => [0.0; 4],
            Measure::Cpus => [0.5, 1.0, 1.0, 2.0],
            Measure::Memory => [0.25, 0.25, 1.0, 4.0],
            _ => [1.0, 1.5, 2.0, 8.0],
        };
        (measure, choices.one_of(weights))
    };
    measures.into_iter().map(weigh).collect()
}

/// The QOS of most jobs can have rules only if it is declared.
fn declare_default_qos(cluster: &mut Cluster) {
    if cluster.find_qos(Qos::default_name()).is_none() {
        cluster.qos.push(Qos { name: Qos::default_name(), ..Qos::default() });
    }
}

pub(in crate::generator) fn add_account_rules(choices: &mut Choices, swarm: &Swarm, cluster: &mut Cluster) {
    // Whatever the ground for preemption is, so that the wrong grace time is there to be taken.
    if swarm.has(Feature::GraceTime) && cluster.has_accounts() {
        declare_default_qos(cluster);
        cluster.qos.iter_mut().for_each(|qos| qos.grace_time = grace_time(choices, swarm));
    }
    if swarm.has(Feature::TresLimits) {
        add_limits(choices, swarm, cluster);
    }
}

fn add_limits(choices: &mut Choices, swarm: &Swarm, cluster: &mut Cluster) {
    if choices.percent(50) {
        declare_default_qos(cluster);
    }
    let (mut accounts, mut qos) = (cluster.accounts.clone(), cluster.qos.clone());
    let of_accounts =
        accounts.iter_mut().flat_map(|own| [&mut own.group, &mut own.per_user, &mut own.per_job]);
    let of_qos = (qos.iter_mut())
        .flat_map(|own| [&mut own.group, &mut own.per_user, &mut own.per_account, &mut own.per_job]);
    let mut sets = Vec::from_iter(of_accounts.chain(of_qos));
    // Few at a time, or the lowest would hide all the others.
    for place in choices.some_of(&Vec::from_iter(0..sets.len()), 3) {
        sets[place].extend(on_resources(choices, swarm, cluster));
    }
    (cluster.accounts, cluster.qos) = (accounts, qos);
}
