//! `state.reads-back`: nodes, partitions, licenses and limits read back as they were configured and updated.
//!
//! A difference may be laid to `state.preserved`, `state.refusal` or `width.round-trip`. A limit is not read
//! if the target shows nothing of its measure, as it need not count each one.

use std::collections::BTreeSet;

use super::reading::Reading;
use super::scene::Scene;
use super::verdicts::Verdicts;
use crate::World;
use crate::catalog::{Field, Id};
use schedcheck_models::{
    Feature, Measure, Name, NameMap, NodeView, Partition, PartitionView, Seconds, Subject,
};

pub(super) fn check(scene: &Scene, first: bool, verdicts: &mut Verdicts) {
    let (world, change) = (scene.world, scene.change);
    let cluster = &world.cluster;
    let mut read = |subject: Subject, compare: &dyn Fn(&mut Reading)| {
        let mut reading = Reading::of(subject);
        compare(&mut reading);
        reading.report(scene, Id::ReadsBack, verdicts);
    };

    let reshaped = |(name, before): &(Name, Option<NodeView>)| {
        before.as_ref().map(|view| &view.capacity) != world.node(*name).map(|view| &view.capacity)
    };
    let everything = first || scene.rebuilt;
    if everything || change.nodes.iter().any(reshaped) {
        for group in &cluster.nodes {
            let capacity = crate::world::usable(group);
            for &name in group.names.iter() {
                read(Subject::Node(name), &|reading| match world.node(name) {
                    // A midplane's memory comes with its compute nodes, and no job asks for any.
                    Some(view) if world.machine.is_some() => {
                        reading.count(Field::Cpus, capacity.cpus, view.capacity.cpus)
                    }
                    Some(view) => reading.resources(&capacity, &view.capacity, world.promises.memory_unit),
                    None => reading.differs(Field::Node, "configured", "no such node"),
                });
            }
        }
        let configured = cluster.node_names().count() as u64;
        read(Subject::Controller, &|reading| {
            reading.count(Field::NodeCount, configured, world.nodes.len() as u64)
        });
    }

    let unshown = cluster.partitions.iter().map(|partition| &partition.name).filter(|_| first);
    let partitions =
        change.partitions.keys().chain(unshown.filter(|name| !change.partitions.contains_key(name)));
    let mut declared = None;
    for &name in partitions.filter(|_| world.has(Feature::Partitions)) {
        let by_name =
            || NameMap::from_iter(cluster.partitions.iter().map(|partition| (partition.name, partition)));
        let partition = declared.get_or_insert_with(by_name).get(&name).copied();
        read(Subject::Partition(name), &|reading| match (partition, world.partitions.get(&name)) {
            (Some(partition), Some(view)) => read_partition(world, partition, view, reading),
            (Some(_), None) => reading.differs(Field::Partition, "configured", "no such partition"),
            (None, Some(_)) => reading.differs(Field::Partition, "removed", "the partition still"),
            (None, None) => {}
        });
    }

    if world.has(Feature::Counters) {
        for (&name, &total) in
            cluster.licenses.iter().filter(|(name, _)| first || change.licenses.contains(name))
        {
            let shown = world.licenses.get(&name).map_or(0, |view| view.total);
            read(Subject::License(name), &|reading| reading.count(Field::LicenseTotal, total, shown));
        }
    }

    for view in change.scopes.iter().filter_map(|scope| world.usage.get(scope)) {
        let Some(limits) = cluster.limits(view.scope) else { continue };
        let is_shown =
            |measure: &&Measure| view.used.contains_key(measure) || view.limits.contains_key(measure);
        if !limits.is_empty() || !view.limits.is_empty() {
            read(Subject::Scope(view.scope), &|reading| {
                for measure in limits
                    .keys()
                    .chain(view.limits.keys())
                    .collect::<BTreeSet<_>>()
                    .into_iter()
                    .filter(is_shown)
                {
                    match (limits.get(measure), view.limits.get(measure)) {
                        (Some(&written), Some(&shown)) => reading.count(Field::Limit, written, shown),
                        (None, Some(&shown)) if world.limit(view.scope, *measure) == Some(shown) => {}
                        (written, shown) => reading.same(Field::Limit, (measure, written), (measure, shown)),
                    }
                }
            });
        }
    }
}

fn read_partition(world: &World, partition: &Partition, view: &PartitionView, reading: &mut Reading) {
    let nodes = partition.nodes.clone().unwrap_or_else(|| world.cluster.node_names().collect());
    reading.nodes(Field::PartitionNodes, &nodes, &view.nodes.names);
    reading.count(Field::Tier, partition.tier.into(), view.tier.into());
    let max_time = partition.max_time.unwrap_or(Seconds::UNLIMITED).round_up(world.promises.limit_unit);
    reading.time(Field::MaximumTime, max_time, view.max_time);
    reading.same(Field::PartitionState, partition.state, view.state);
}
