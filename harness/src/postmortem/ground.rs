//! The cluster of the history: the site's, with the nodes and partitions that only the records have.

use std::collections::BTreeMap;

use schedcheck_models::{
    Bytes, Cluster, Counts, Hostlist, Name, NameMap, NameSet, NodeGroup, Partition, PreemptMode, Promises,
    Resources, Seconds,
};
use schedcheck_slurm::records::{Site, promises};

use super::records::Records;
use super::service::Service;
use crate::trace::sacct::record::unnamed_nodes;

/// What a node has whose size no file gives.
const AMPLE: u64 = 1 << 24;

pub(super) struct Ground {
    /// As its slurm.conf has it, or with Slurm's defaults and no nodes.
    pub site: Site,
    pub has_site: bool,
    /// With only what the judge can be told of the jobs too.
    pub cluster: Cluster,
    pub promises: Promises,
    pub quirks: Vec<&'static str>,
    /// Of the site's nodes. Specialized cores may be charged, and GPUs have no type.
    pub sizes: NameMap<Resources>,
    pub has_other_nodes: bool,
}

pub(super) fn gpu() -> Name {
    Name::new("gpu")
}

fn size_of(group: &NodeGroup) -> Resources {
    let is_gpu = |kind: &Name| kind.as_str().split(':').next() == Some("gpu");
    let gpus = group.gres.iter().filter(|(kind, _)| is_gpu(kind)).map(|(_, count)| count).sum();
    Resources {
        cpus: group.cpus,
        memory: group.memory,
        gres: Counts::from_iter((gpus > 0).then(|| (gpu(), gpus))),
    }
}

pub(super) fn partitions_in(list: Name) -> impl Iterator<Item = Name> {
    list.as_str().split(',').filter(|own| !own.is_empty()).map(Name::new)
}

/// The nodes on which each partition's jobs ran or were planned. The empty name has those of no partition.
fn used_nodes(records: &Records) -> BTreeMap<Name, NameSet> {
    let mut by_list: NameMap<NameSet> = NameMap::default();
    for job in &records.jobs {
        let rows = job.rows.iter().map(|row| (row.owner.partition, &row.nodes));
        let shown = job
            .sightings
            .iter()
            .flat_map(|own| [&own.nodes, &own.planned].map(|nodes| (own.owner.partition, nodes)));
        let logged =
            job.attempts.iter().filter(|own| own.row.is_none()).map(|own| (own.partition, &own.nodes));
        rows.chain(shown)
            .chain(logged)
            .for_each(|(list, nodes)| by_list.entry(list).or_default().extend(nodes.iter()));
    }
    let mut used: BTreeMap<Name, NameSet> = BTreeMap::new();
    for (list, mut nodes) in by_list {
        nodes.remove(&unnamed_nodes()[0]);
        for partition in partitions_in(list).chain((list == Name::default()).then_some(list)) {
            used.entry(partition).or_default().extend(&nodes);
        }
    }
    used
}

fn sorted(nodes: impl IntoIterator<Item = Name>) -> Hostlist {
    let mut nodes = Vec::from_iter(nodes);
    nodes.sort_unstable_by_key(|node| (node.as_str().len(), *node));
    nodes.dedup();
    nodes.into_iter().collect()
}

impl Ground {
    pub fn of(
        site: Option<Site>,
        records: &Records,
        service: &Service,
        version: Option<&str>,
    ) -> Result<Ground, String> {
        let has_site = site.is_some();
        let site = site.unwrap_or_else(|| Site::usual(Cluster::default(), version));
        let groups = site.cluster.nodes.iter();
        let sizes: NameMap<Resources> = groups
            .flat_map(|group| {
                let size = size_of(group);
                group.names.iter().map(move |&node| (node, size.clone()))
            })
            .collect();
        let mut cluster = Cluster { accounting: true, ..site.cluster.clone() };
        cluster
            .nodes
            .iter_mut()
            .for_each(|group| (group.gres, group.gpu_sockets) = (size_of(group).gres, Vec::new()));
        for partition in &mut cluster.partitions {
            let Partition { name, tier, state, qos, .. } = *partition;
            *partition =
                Partition { name, nodes: partition.nodes.take(), tier, state, qos, ..Partition::default() };
        }
        let used = used_nodes(records);
        let named = used.values().flatten().chain(service.outages.keys()).copied();
        let others = sorted(named.filter(|node| !sizes.contains_key(node)));
        let has_other_nodes = !others.is_empty();
        cluster.nodes.extend(has_other_nodes.then(|| NodeGroup {
            cpus: AMPLE,
            memory: Bytes::mebibytes(AMPLE << 10),
            gres: Counts::from_iter([(gpu(), AMPLE)]),
            ..NodeGroup::new(others)
        }));
        for (name, nodes) in used.into_iter().filter(|(name, _)| *name != Name::default()) {
            if cluster.find_partition(name).is_none() {
                cluster.partitions.push(Partition {
                    name,
                    nodes: Some(sorted(nodes)),
                    ..Partition::default()
                });
            }
        }
        let (mut promises, quirks) = promises(&site, version)?;
        // A snapshot may have been taken in the same second as a change, and before it.
        promises.leeway.replan_delay = promises.leeway.replan_delay.max(Seconds(1));
        Ok(Ground { site, has_site, cluster: cluster.complete(), promises, quirks, sizes, has_other_nodes })
    }

    /// Whether a job of this partition may be given CPUs that another has.
    pub fn shares_cpus(&self, partition: Name) -> bool {
        self.site.oversubscribed.contains(&partition)
            || partition == Name::default() && !self.site.oversubscribed.is_empty()
    }

    /// Whether slurm.conf gives the tier of each of these.
    pub fn knows_tiers(&self, partitions: Name) -> bool {
        self.has_site && partitions_in(partitions).all(|own| self.site.cluster.find_partition(own).is_some())
    }

    pub fn may_count_twice(&self) -> bool {
        !self.site.oversubscribed.is_empty()
            || self.cluster.preempt.is_some_and(|own| own.mode == PreemptMode::Suspend)
    }
}
