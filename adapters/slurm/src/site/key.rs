//! What the names in a site's trace stand for in a run, and how much of each partition the run has.

use std::fmt;

use schedcheck_models::Name;

use super::accounts::{Owner, Owners};
use super::nodes::Inventory;
use super::partitions::Members;

/// It holds the site's own names, so it shows nothing of itself.
#[derive(Clone, PartialEq, Default)]
pub struct SiteKey {
    pub cpus: Cpus,
    /// In the order of the cluster's.
    pub partitions: Vec<PartitionKey>,
    pub(super) owners: Owners,
    own_nodes: Vec<Name>,
}

#[derive(Clone, PartialEq)]
pub struct PartitionKey {
    pub cpus: Cpus,
    pub(super) own_name: String,
}

/// Those of the kept nodes, and those of all.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct Cpus {
    pub kept: u64,
    pub all: u64,
}

impl PartitionKey {
    pub(crate) fn own_name(&self) -> &str {
        &self.own_name
    }
}

impl Cpus {
    pub fn share(self) -> f64 {
        self.kept as f64 / self.all.max(1) as f64
    }
}

impl fmt::Debug for SiteKey {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("SiteKey").finish_non_exhaustive()
    }
}

impl SiteKey {
    /// `kept` is sorted.
    pub(super) fn of(inventory: &Inventory, members: &[Members], kept: &[usize]) -> SiteKey {
        let all = Vec::from_iter(0..inventory.nodes.len());
        let cpus_of = |nodes: &[usize]| {
            let cpus = |node: &usize| inventory.shapes[inventory.nodes[*node].shape].cpus;
            let own = nodes.iter().filter(|node| kept.binary_search(node).is_ok());
            Cpus { kept: own.map(cpus).sum(), all: nodes.iter().map(cpus).sum() }
        };
        let cpus = cpus_of(&all);
        let key = |own: &Members| PartitionKey {
            cpus: own.nodes.as_deref().map_or(cpus, cpus_of),
            own_name: own.own_name.to_string(),
        };
        let own_nodes = kept.iter().map(|&node| inventory.nodes[node].name).collect();
        SiteKey { cpus, partitions: members.iter().map(key).collect(), owners: Owners::new(), own_nodes }
    }

    /// The site's own names, in the order of the cluster's nodes. Only a postmortem, which stays at the site, shows them.
    pub(crate) fn own_nodes(&self) -> &[Name] {
        &self.own_nodes
    }

    /// The user, the account and the QOS. Absent where the site has no accounts.
    pub fn owner(&self, owner: &Owner) -> Option<[Name; 3]> {
        self.owners.get(owner).copied()
    }

    /// The place of the first partition of a list that the site has. No name is the default partition.
    pub fn partition(&self, list: &str) -> Option<usize> {
        let only = |is_it: &dyn Fn(&str) -> bool| {
            let mut places = (0..self.partitions.len()).filter(|&own| is_it(&self.partitions[own].own_name));
            places.next().filter(|_| places.next().is_none())
        };
        list.split(',').find_map(|name| match name.strip_suffix('+') {
            _ if name.is_empty() => Some(0),
            // sacct's padded table has cut it short.
            Some(start) => only(&|own| own.starts_with(start)),
            None => only(&|own| own == name).or_else(|| only(&|own| own.eq_ignore_ascii_case(name))),
        })
    }
}
