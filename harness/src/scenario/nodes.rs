//! The checks of node groups, and of the switches above them.

use schedcheck_models::{Cluster, Gpus, MAX_NODES, Name, NameSet, NodeGroup, Switch};

use super::mentions::Kind;
use super::validate::Check;
use crate::yaml::Place;

/// A target lists each CPU and GPU that a job has on a node with sockets, threads or bound GPUs.
const MOST_NUMBERED: u64 = 4096;
const MOST_FEATURES: usize = 256;

fn untyped(kind: Name) -> Name {
    Name::new(kind.as_str().split(':').next().unwrap_or_default())
}

impl Check {
    pub(super) fn node_group(&mut self, group: &NodeGroup, place: &Place) {
        self.nodes += group.names.len();
        self.require(!group.names.is_empty(), place, "the group names no node");
        self.require(self.nodes <= MAX_NODES, place, &format!("the cluster has more than {MAX_NODES} nodes"));
        self.define(Kind::Node, group.names.iter().copied(), &place.field("names"));
        self.require(group.cpus > 0, &place.field("cpus"), "a node needs at least one CPU");
        self.require(group.memory.0 > 0, &place.field("memory"), "a node needs some memory");
        let leaves_some = group.specialized < group.cpus.max(1);
        self.require(leaves_some, &place.field("specialized"), "specialized cores must leave jobs a CPU");
        self.counts(&group.gres, &place.field("gres"));
        self.defined
            .extend(group.gres.keys().flat_map(|&kind| [(Kind::Gres, kind), (Kind::Gres, untyped(kind))]));
        self.cores(group, place);
        self.gpus(group, place);
        let (features, place) = (&group.features, &place.field("features"));
        let cause = format!("a node has at most {MOST_FEATURES} features");
        self.require(features.len() <= MOST_FEATURES, place, &cause);
        let distinct: NameSet = features.iter().copied().collect();
        self.require(distinct.len() == features.len(), place, "a feature is listed twice");
    }

    fn cores(&mut self, group: &NodeGroup, place: &Place) {
        let (cpus, mut parts) = (group.cpus, 1);
        for (field, count) in [("sockets", group.sockets), ("threads", group.threads)] {
            let place = &place.field(field);
            parts *= u64::from(count);
            self.require(count > 0, place, &format!("`{field}` is zero; leave it out"));
            let cause = format!("{cpus} CPUs are no multiple of sockets times threads, which is {parts}");
            self.require(cpus.is_multiple_of(parts), place, &cause);
            let cause = format!("a node with `{field}` has at most {MOST_NUMBERED} CPUs");
            self.require(count == 1 || cpus <= MOST_NUMBERED, place, &cause);
        }
        let cause = format!("`specialized` counts CPUs, and must be whole cores of {}", group.threads);
        self.require(
            group.specialized.is_multiple_of(group.threads.into()),
            &place.field("specialized"),
            &cause,
        );
    }

    fn gpus(&mut self, group: &NodeGroup, place: &Place) {
        let own = group.gres.iter().filter(|(kind, _)| untyped(**kind) == Gpus::name());
        let gpus = own.fold(0, |sum: u64, (_, count)| sum.saturating_add(*count));
        let (bound, list) = (&group.gpu_sockets, &place.field("gpu_sockets"));
        let is_numbered = !bound.is_empty() || (group.sockets, group.threads) != (1, 1);
        let cause = format!("a node with sockets, threads or bound GPUs has at most {MOST_NUMBERED} GPUs");
        self.require(!is_numbered || gpus <= MOST_NUMBERED, &place.field("gres"), &cause);
        let cause = format!("the node has {gpus} GPUs, and `gpu_sockets` lists {}", bound.len());
        self.require(bound.is_empty() || bound.len() as u64 >= gpus, list, &cause);
        // At the first of too many, so that a node stays bound when the shrinker takes a GPU.
        self.require(bound.len() as u64 <= gpus, &list.item(gpus as usize), &cause);
        let cause = format!("the node's sockets are numbered from 0 to {}", group.sockets.saturating_sub(1));
        self.require(bound.iter().all(|&socket| socket < group.sockets), list, &cause);
    }

    pub(super) fn switches(&mut self, cluster: &Cluster, place: &Place) {
        let (mut placed_nodes, mut placed_switches) = (NameSet::default(), NameSet::default());
        for (index, Switch { name, nodes, switches }) in cluster.switches.iter().enumerate() {
            let place = &place.field("switches").item(index);
            let cause = "a switch needs either `nodes` or `switches`";
            self.require(nodes.is_empty() != switches.is_empty(), place, cause);
            self.needs(Kind::Node, nodes, &place.field("nodes"));
            if let Some(node) = nodes.iter().find(|&&node| !placed_nodes.insert(node)) {
                self.flaw(&place.field("nodes"), format!("node `{node}` is under two switches"));
            }
            for (index, &below) in switches.iter().enumerate() {
                let place = &place.field("switches").item(index);
                self.needs(Kind::Switch, &[below], place);
                if !placed_switches.insert(below) {
                    self.flaw(place, format!("switch `{below}` is under two switches"));
                }
            }
            self.define(Kind::Switch, [*name], place);
        }
    }
}
