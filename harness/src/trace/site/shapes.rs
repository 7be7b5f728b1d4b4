//! A kind of job of a trace as a request on the site's cluster, at any width.

use schedcheck_models::{
    Bytes, Cluster, Constraint, Feature, Measure, Name, NodeGroup, Partition, Request, Resources,
};
use schedcheck_slurm::site::{Imported, measure_of};

use crate::trace::{Details, Memory};

/// Why a job, or a part of its request, is left out.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Misfit {
    Partition,
    Size,
    Constraint,
    Resource,
}

impl Misfit {
    pub fn why(self) -> &'static str {
        match self {
            Misfit::Partition => "can change a schedule, but name a partition that slurm.conf lacks",
            Misfit::Size => "can change a schedule, but fit no node of their partition",
            Misfit::Constraint => {
                "can change a schedule, but count nodes or name a feature that no kept node has"
            }
            Misfit::Resource => "can change a schedule, but no kept node has them",
        }
    }

    pub fn what(self) -> &'static str {
        match self {
            Misfit::Partition | Misfit::Size => "",
            Misfit::Constraint => "the constraints of ",
            Misfit::Resource => "some GRES or licenses of ",
        }
    }
}

pub(super) struct Shape {
    /// Without a name, times, nodes and CPUs.
    request: Request,
    /// As recorded.
    pub nodes: u64,
    pub processors: u64,
    cpus: u64,
    tasks: Option<u64>,
    /// How many of the kept nodes can serve it.
    pub most_nodes: u64,
    /// Its partition's place in the cluster.
    pub partition: usize,
    pub losses: Vec<Misfit>,
}

/// The kinds of node of a partition, each with how many it has of them.
pub(super) fn groups_of<'a>(cluster: &'a Cluster, partition: &Partition) -> Vec<(&'a NodeGroup, u64)> {
    let own =
        partition.nodes.as_ref().map(|nodes| schedcheck_models::NameSet::from_iter(nodes.iter().copied()));
    let count = |group: &NodeGroup| {
        group.names.iter().filter(|node| own.as_ref().is_none_or(|own| own.contains(node))).count() as u64
    };
    cluster.nodes.iter().map(|group| (group, count(group))).filter(|&(_, count)| count > 0).collect()
}

/// Of a GRES with no type, a node has all its types.
pub(super) fn gres_of(has: &Resources, wanted: Name) -> u64 {
    let is_it = |kind: Name| kind == wanted || kind.as_str().split(':').next() == Some(wanted.as_str());
    has.gres.iter().filter(|(kind, _)| is_it(**kind)).map(|(_, count)| count).sum()
}

fn meets(group: &NodeGroup, constraint: &Constraint) -> bool {
    let has = |feature: &Name| group.features.contains(feature);
    match constraint {
        Constraint::All(groups) => groups.iter().all(|any| any.iter().any(has)),
        Constraint::Any(groups) => groups.iter().any(|all| all.iter().all(has)),
        Constraint::Same(features) => features.iter().any(has),
        Constraint::Counted(_) => false,
    }
}

impl Shape {
    /// `groups` are those of each partition.
    pub fn of(
        details: &Details,
        processors: u64,
        imported: &Imported,
        groups: &[Vec<(&NodeGroup, u64)>],
    ) -> Result<Shape, Misfit> {
        let cluster = &imported.site.cluster;
        let partition = imported.key.partition(&details.partition).ok_or(Misfit::Partition)?;
        let groups = &groups[partition];
        let most =
            |amount: fn(&NodeGroup) -> u64| groups.iter().map(|(own, _)| amount(own)).max().unwrap_or(1);
        let nodes = match details.nodes {
            0 => processors.div_ceil(most(|own| own.capacity().cpus).max(1)),
            nodes => nodes.min(processors),
        };
        let has_whole_nodes = groups.iter().any(|(own, _)| own.capacity().cpus * nodes == processors);
        let exclusive = has_whole_nodes && (nodes..processors).contains(&details.asked_cpus);
        let cpus = if exclusive { details.asked_cpus } else { processors };
        let mebibytes = details.memory.map(|memory| match memory {
            Memory::InAll(size) => size.div_ceil(nodes),
            Memory::PerNode(size) => size,
            Memory::PerCpu(size) => size.saturating_mul(cpus.div_ceil(nodes)),
        });
        // sacct rounds a size to two decimals, and so may show more than a node has.
        let largest = most(|own| own.memory.0 >> 20);
        let mebibytes =
            mebibytes.map(|size| if size <= largest + largest / 100 { size.min(largest) } else { size });
        let [user, account, qos] = imported.key.owner(&details.owner).map_or([None; 3], |own| own.map(Some));
        let mut shape = Shape {
            request: Request {
                partition: vec![cluster.partitions[partition].name],
                user,
                account,
                qos: Vec::from_iter(qos),
                memory: mebibytes
                    .filter(|_| !imported.site.unused.contains(&Feature::Memory))
                    .map(Bytes::mebibytes),
                exclusive,
                ..Request::default()
            },
            nodes,
            processors,
            cpus,
            tasks: Some(details.tasks).filter(|&tasks| tasks >= nodes && cpus.is_multiple_of(tasks)),
            most_nodes: 0,
            partition,
            losses: Vec::new(),
        };
        shape.add_resources(details, cluster);
        shape.add_constraint(details, groups);
        shape.most_nodes = groups.iter().filter(|(own, _)| shape.fits(own)).map(|(_, count)| count).sum();
        if shape.most_nodes > 0 { Ok(shape) } else { Err(Misfit::Size) }
    }

    fn add_resources(&mut self, details: &Details, cluster: &Cluster) {
        for (tres, amount) in &details.others {
            match measure_of(cluster, tres) {
                Some(Measure::Gres(kind)) => _ = self.request.gres.insert(kind, amount.div_ceil(self.nodes)),
                Some(Measure::License(name)) => _ = self.request.licenses.insert(name, *amount),
                // These are what a job used, and no resources.
                _ if ["gres/gpumem", "gres/gpuutil"].contains(&tres.as_str()) => {}
                _ => self.losses.push(Misfit::Resource),
            }
        }
        // Slurm lists a GRES both with its type and without.
        let typed = Vec::from_iter(self.request.gres.keys().filter_map(|kind| kind.as_str().split_once(':')));
        self.request.gres.retain(|kind, _| typed.iter().all(|(untyped, _)| *untyped != kind.as_str()));
        self.losses.dedup();
    }

    fn add_constraint(&mut self, details: &Details, groups: &[(&NodeGroup, u64)]) {
        let is_known = |feature: &Name| groups.iter().any(|(own, _)| own.features.contains(feature));
        let is_usable = |constraint: &Constraint| {
            constraint.features().iter().all(is_known) && groups.iter().any(|(own, _)| meets(own, constraint))
        };
        self.request.constraint = details.constraint.parse().ok().filter(is_usable);
        let is_lost = self.request.constraint.is_none() && !details.constraint.is_empty();
        self.losses.extend(is_lost.then_some(Misfit::Constraint));
    }

    fn cpus_of_task(&self) -> u64 {
        self.tasks.map_or(1, |tasks| self.cpus / tasks)
    }

    fn fits(&self, group: &NodeGroup) -> bool {
        let (has, request) = (group.capacity(), &self.request);
        (self.cpus / self.cpus_of_task()).div_ceil(self.nodes) * self.cpus_of_task() <= has.cpus
            && request.memory.is_none_or(|memory| memory <= has.memory)
            && request.gres.iter().all(|(&kind, &count)| count <= gres_of(&has, kind))
            && request.constraint.as_ref().is_none_or(|constraint| meets(group, constraint))
    }

    /// The same on each of so many nodes.
    pub fn on(&self, nodes: u64) -> Request {
        let mut request = Request { nodes: Some(nodes as u32), ..self.request.clone() };
        if self.tasks.is_none() && self.cpus.is_multiple_of(self.nodes) {
            request.cpus = Some(self.cpus / self.nodes).filter(|&cpus| cpus > 1);
        } else {
            request.tasks = Some((self.tasks.unwrap_or(self.cpus) * nodes / self.nodes) as u32);
            request.cpus_per_task = Some(self.cpus_of_task() as u32).filter(|&cpus| cpus > 1);
        }
        request
    }
}
