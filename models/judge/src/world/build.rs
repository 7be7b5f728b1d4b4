//! How a node is built and where it stands, which only the configuration tells.

use std::rc::Rc;

use super::{World, gres_serves};
use schedcheck_models::{Constraint, Counts, Gpus, Name, NameMap, NodeGroup, Resources};

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Build {
    pub sockets: u64,
    pub threads: u64,
    /// Specialized ones too. Zero where there is one socket and one thread, as nothing then depends on it.
    pub cpus: u64,
    pub gpu_sockets: Vec<u32>,
    pub features: Vec<Name>,
    pub weight: u32,
    /// Absent for the nodes that no switch lists, which share one.
    pub leaf: Option<Name>,
}

impl Default for Build {
    fn default() -> Build {
        let (gpu_sockets, features) = Default::default();
        Build { sockets: 1, threads: 1, cpus: 0, gpu_sockets, features, weight: 1, leaf: None }
    }
}

impl Build {
    fn of(group: &NodeGroup) -> Build {
        let (sockets, threads) = (group.sockets.max(1).into(), group.threads.max(1).into());
        let (gpu_sockets, features) = (group.gpu_sockets.clone(), group.features.clone());
        let cpus = if sockets * threads > 1 { group.cpus } else { 0 };
        Build { sockets, threads, cpus, gpu_sockets, features, weight: group.weight, leaf: None }
    }

    /// Whether a target says which CPUs and GPUs a job has here.
    pub fn has_ids(&self) -> bool {
        self.cpus > 0
    }

    pub fn in_cores(&self, cpus: u64) -> u64 {
        cpus.checked_next_multiple_of(self.threads).unwrap_or(u64::MAX)
    }

    pub fn socket_of_cpu(&self, id: u32) -> u32 {
        (u64::from(id) * self.sockets).checked_div(self.cpus).unwrap_or(0) as u32
    }

    /// Whether the node can be among those of a job with this constraint.
    pub fn meets(&self, constraint: &Constraint) -> bool {
        let has = |feature| self.features.contains(feature);
        match constraint {
            Constraint::All(groups) => groups.iter().all(|group| group.iter().any(has)),
            Constraint::Any(groups) => groups.iter().any(|group| group.iter().all(has)),
            Constraint::Same(features) => features.iter().any(has),
            Constraint::Counted(_) => true,
        }
    }

    /// What an empty node surely has on one socket. The specialized cores may be on any.
    pub fn on_socket(&self, socket: u32, all: &Resources) -> Resources {
        let mut gres: Counts =
            all.gres.iter().filter(|(kind, _)| !is_gpu(**kind)).map(|(&k, &n)| (k, n)).collect();
        for (kind, _) in gpu_kinds(&all.gres).zip(&self.gpu_sockets).filter(|(_, own)| **own == socket) {
            *gres.entry(kind).or_default() += 1;
        }
        let elsewhere = self.cpus - self.cpus / self.sockets;
        Resources { cpus: all.cpus.saturating_sub(elsewhere), memory: all.memory, gres }
    }
}

pub(crate) fn is_gpu(kind: Name) -> bool {
    gres_serves(kind, Gpus::name())
}

/// The kind of each GPU, by its number.
pub(crate) fn gpu_kinds(gres: &Counts) -> impl Iterator<Item = Name> + '_ {
    let gpus = gres.iter().filter(|(kind, _)| is_gpu(**kind));
    gpus.flat_map(|(&kind, &count)| std::iter::repeat_n(kind, count as usize))
}

impl World {
    /// Reads the builds from the configuration. The usual one is left out.
    pub(super) fn find_builds(&mut self) {
        let mut builds = NameMap::default();
        for group in &self.cluster.nodes {
            let build = Build::of(group);
            self.most_threads = self.most_threads.max(build.threads);
            if build != Build::default() {
                let build = Rc::new(build);
                builds.extend(group.names.iter().map(|&name| (name, build.clone())));
            }
        }
        for switch in &self.cluster.switches {
            for &name in switch.nodes.iter() {
                Rc::make_mut(builds.entry(name).or_default()).leaf = Some(switch.name);
            }
        }
        self.builds = builds;
    }
}
