//! Sockets, features, weights, switches, and the rules of partitions.

use std::collections::BTreeSet;

use schedcheck_models::*;

use super::{Comparison, Fields, number, records};

/// For a node and for a CPU, from what is shown under the key with each ending. Slurm shows a zero as `UNLIMITED`.
fn sizes<'a>(shown: impl Fn(&str) -> &'a str) -> [Option<Bytes>; 2] {
    let size = |ending| shown(ending).parse().ok().filter(|size| (1..1 << 62).contains(size));
    ["Node", "CPU"].map(|ending| size(ending).map(Bytes::mebibytes))
}

fn nodes_under(cluster: &Cluster, switch: Name) -> BTreeSet<String> {
    let own = cluster.switches.iter().find(|own| own.name == switch).unwrap();
    let below = own.switches.iter().flat_map(|&child| nodes_under(cluster, child));
    own.nodes.iter().map(|node| node.as_str().replace('n', "c")).chain(below).collect()
}

impl Comparison<'_> {
    pub(super) fn layout_and_traits(&mut self, ours: &NodeGroup, fields: &Fields) {
        let name = fields["NodeName"];
        let cores = number(fields, "Sockets") * number(fields, "CoresPerSocket");
        let threads = if number(fields, "CPUTot") > cores { number(fields, "ThreadsPerCore") } else { 1 };
        self.same(
            &format!("sockets, threads and weight of {name}"),
            [ours.sockets, ours.threads, ours.weight].map(u64::from),
            [number(fields, "Sockets"), threads, number(fields, "Weight")],
        );
        let features = fields["AvailableFeatures"].split(',').filter(|&word| word != "(null)");
        let own = BTreeSet::from_iter(ours.features.iter().map(Name::as_str));
        self.same(&format!("features of {name}"), own, features.collect());
    }

    /// `scontrol` shows what a partition sets itself, and not what it inherits.
    pub(super) fn memory_rules(&mut self, ours: &Partition, fields: &Fields) {
        for (stem, own) in [
            ("DefMemPer", [ours.default_memory, ours.default_memory_per_cpu]),
            ("MaxMemPer", [ours.max_memory, ours.max_memory_per_cpu]),
        ] {
            let of_partition = sizes(|ending| fields.get(&*format!("{stem}{ending}")).unwrap_or(&""));
            let is_lifted = stem == "MaxMemPer" && fields.contains_key("MaxMemPerCPU");
            let slurms = match of_partition {
                _ if self.ours.site.unused.contains(&Feature::Memory) => [None; 2],
                [None, None] if !is_lifted => sizes(|ending| self.config(&format!("{stem}{ending}"))),
                own => own,
            };
            self.same(&format!("{stem}Node and {stem}CPU of {}", ours.name), own, slurms);
        }
    }

    pub(super) fn grace_time(&mut self, ours: &Partition, fields: &Fields) {
        let (own, slurms) = (ours.grace_time.unwrap_or_default().0, number(fields, "GraceTime"));
        if own > 0 || !self.is_noted("partition GraceTime") {
            self.same(&format!("grace time of {}", ours.name), own, slurms);
        }
    }

    /// Slurm repeats the text of the weights, but also shows what they make of the whole partition.
    pub(super) fn billing(&mut self, ours: &Partition, fields: &Fields) {
        let is_weighed = fields.contains_key("TRESBillingWeights");
        self.same(&format!("billing weights of {}", ours.name), !ours.billing.is_empty(), is_weighed);
        if !is_weighed || self.is_noted("PriorityFlags=MAX_TRES") {
            return;
        }
        let shown: Fields = fields["TRES"].split(',').filter_map(|item| item.split_once('=')).collect();
        let members: Hostlist = fields["Nodes"].parse().unwrap();
        let is_member = |node: &&Fields| members.contains(&Name::new(node["NodeName"]));
        let mebibytes: u64 = records(self.shown, "NodeName=")
            .iter()
            .filter(is_member)
            .map(|node| number(node, "RealMemory"))
            .sum();
        let amount = |measure| match measure {
            Measure::Cpus => number(&shown, "cpu") as f64,
            Measure::Nodes => number(&shown, "node") as f64,
            _ => mebibytes as f64 / 1024.0,
        };
        let total: f64 = ours.billing.iter().map(|(&measure, weight)| amount(measure) * weight).sum();
        self.same(&format!("billing of {}", ours.name), total as u64, number(&shown, "billing"));
    }

    pub(super) fn switches(&mut self) {
        let of = |fields: &Fields| {
            let nodes: Hostlist = fields["Nodes"].parse().unwrap();
            let declared = nodes.iter().map(Name::to_string).filter(|node| node != "c9");
            (fields["Level"] == "0", BTreeSet::from_iter(declared))
        };
        let slurms = BTreeSet::from_iter(records(self.shown, "SwitchName=").iter().map(of));
        let own = self
            .cluster
            .switches
            .iter()
            .map(|own| (own.switches.is_empty(), nodes_under(self.cluster, own.name)));
        let ours = BTreeSet::from_iter(own);
        if self.is_noted("a switch under several switches") {
            let leaves = |all: BTreeSet<(bool, _)>| Vec::from_iter(all.into_iter().filter(|own| own.0));
            self.same("leaves", leaves(ours), leaves(slurms));
        } else {
            self.same("switches", ours, slurms);
        }
    }
}
