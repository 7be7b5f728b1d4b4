//! A cluster's configuration.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::spelling::{is_default, list, words};
use super::{
    Account, BlueGene, BufferPool, Bytes, Counts, Hostlist, Limits, Name, Partition, Preemption,
    PriorityWeights, Qos, Resources, Scope, Seconds, Wide,
};

#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Cluster {
    /// In the order in which they are declared to the scheduler.
    pub nodes: Vec<NodeGroup>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub bluegene: Option<Box<BlueGene>>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub select: Select,
    /// A job still gets whole cores, but its memory, limits and books go by the CPUs of its tasks.
    #[serde(default, skip_serializing_if = "is_default")]
    pub by_cpu: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub backfill: Backfill,
    /// How far ahead backfill plans. Left out: [`Cluster::DEFAULT_WINDOW`].
    #[serde(default, skip_serializing_if = "is_default")]
    pub window: Option<Seconds>,
    /// The grain of backfill's plan. Left out: the target's own.
    #[serde(default, skip_serializing_if = "is_default")]
    pub resolution: Option<Seconds>,
    #[serde(default, skip_serializing_if = "is_default", with = "Wide::<Counts>")]
    pub licenses: Counts,
    /// A tree. Nodes that no switch lists share one more leaf, and the switches that no other lists share a root.
    #[serde(default, skip_serializing_if = "is_default")]
    pub switches: Vec<Switch>,
    /// The first is the default. See [`Cluster::complete`] for this and other lists left out.
    #[serde(default, skip_serializing_if = "is_default")]
    pub partitions: Vec<Partition>,
    /// The first is the default.
    #[serde(default, skip_serializing_if = "is_default", deserialize_with = "list")]
    pub users: Vec<Name>,
    /// A user's default account is the first that has the user.
    #[serde(default, skip_serializing_if = "is_default")]
    pub accounts: Vec<Account>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub qos: Vec<Qos>,
    /// Left out: first come, first served.
    #[serde(default, skip_serializing_if = "is_default")]
    pub priority: Option<PriorityWeights>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub preempt: Option<Preemption>,
    /// The burst buffer's pools. The first is the default.
    #[serde(default, skip_serializing_if = "is_default")]
    pub pools: Vec<BufferPool>,
    /// A health check follows each run of a job, if only an instant one. A scenario file need not say so.
    #[serde(default, skip_serializing_if = "is_default")]
    pub health_check: bool,
    /// A backup controller stands by. A scenario file need not say so.
    #[serde(default, skip_serializing_if = "is_default")]
    pub backup: bool,
    /// Keeps records and usage in a database, which the runner reads as hours end.
    #[serde(default, skip_serializing_if = "is_default")]
    pub accounting: bool,
    /// The scheduler may forget a job this long after its end. Left out: it keeps every job in sight.
    #[serde(default, skip_serializing_if = "is_default")]
    pub min_job_age: Option<Seconds>,
    /// Parameters of slurm.conf. Other targets ignore them.
    #[serde(default, skip_serializing_if = "is_default")]
    pub slurm: BTreeMap<String, String>,
}

/// Nodes that are alike.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NodeGroup {
    pub names: Hostlist,
    #[serde(default = "NodeGroup::default_cpus", with = "Wide::<u64>")]
    pub cpus: u64,
    #[serde(default = "NodeGroup::default_memory")]
    pub memory: Bytes,
    #[serde(default, skip_serializing_if = "is_default", with = "Wide::<Counts>")]
    pub gres: Counts,
    /// How many of the CPUs are kept for the system, and given to no job.
    #[serde(default, skip_serializing_if = "is_default", with = "Wide::<u64>")]
    pub specialized: u64,
    /// They have equal parts of the CPUs, in order.
    #[serde(default = "one", skip_serializing_if = "is_one")]
    pub sockets: u32,
    /// The CPUs of one core, which are neighbours. A job is given whole cores.
    #[serde(default = "one", skip_serializing_if = "is_one")]
    pub threads: u32,
    /// The socket to which each GPU is bound. GPUs are numbered from 0, type after type in the order of their names.
    #[serde(default, skip_serializing_if = "is_default")]
    pub gpu_sockets: Vec<u32>,
    #[serde(default, skip_serializing_if = "is_default", deserialize_with = "list")]
    pub features: Vec<Name>,
    /// A job is given the lightest nodes that serve it.
    #[serde(default = "one", skip_serializing_if = "is_one")]
    pub weight: u32,
}

fn one() -> u32 {
    1
}

fn is_one(count: &u32) -> bool {
    *count == 1
}

/// A leaf over nodes, or a switch over switches declared earlier.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Switch {
    pub name: Name,
    #[serde(default, skip_serializing_if = "is_default")]
    pub nodes: Hostlist,
    #[serde(default, skip_serializing_if = "is_default", deserialize_with = "list")]
    pub switches: Vec<Name>,
}

impl NodeGroup {
    fn default_cpus() -> u64 {
        1
    }

    fn default_memory() -> Bytes {
        Bytes::mebibytes(1024)
    }

    pub fn new(names: Hostlist) -> Self {
        let (cpus, memory) = (Self::default_cpus(), Self::default_memory());
        NodeGroup {
            names,
            cpus,
            memory,
            gres: Counts::new(),
            specialized: 0,
            sockets: 1,
            threads: 1,
            gpu_sockets: Vec::new(),
            features: Vec::new(),
            weight: 1,
        }
    }

    /// What jobs can use on each node.
    pub fn capacity(&self) -> Resources {
        Resources {
            cpus: self.cpus.saturating_sub(self.specialized),
            memory: self.memory,
            gres: self.gres.clone(),
        }
    }
}

words! {
    #[derive(Default)]
    Select, "a way to select nodes" {
        /// Jobs share a node's CPUs, memory and GRES.
        #[default]
        Consumable = "consumable",
        /// Every job is exclusive.
        WholeNode = "whole-node",
    }
}

words! {
    #[derive(Default)]
    Backfill, "a kind of backfill" {
        /// No job passes one that waits for the same nodes.
        None = "none",
        /// A job may pass others if it does not delay the first.
        #[default]
        Easy = "easy",
        /// A job may pass others if it delays none of them.
        Conservative = "conservative",
    }
}

impl Cluster {
    pub const DEFAULT_WINDOW: Seconds = Seconds::days(7);

    /// Fills in what a scenario may leave out: the partition `all` and the user `user`; and, if there is
    /// accounting or any account, QOS or priority weight, the account `main`, each account's users and the
    /// QOS `normal`.
    ///
    /// This is only the long spelling of the same file: the runner gives the judge and the target the one
    /// result as their input, so it decides nothing on which they could agree by mistake.
    pub fn complete(mut self) -> Cluster {
        if self.partitions.is_empty() {
            self.partitions.push(Partition { name: "all".into(), ..Partition::default() });
        }
        if self.users.is_empty() {
            self.users.push("user".into());
        }
        if self.has_accounts() {
            if self.accounts.is_empty() {
                self.accounts.push(Account { name: "main".into(), ..Account::default() });
            }
            for account in self.accounts.iter_mut().filter(|account| account.users.is_empty()) {
                account.users = self.users.clone();
            }
            if self.find_qos(Qos::default_name()).is_none() {
                self.qos.push(Qos { name: Qos::default_name(), ..Qos::default() });
            }
        }
        self
    }

    pub fn has_accounts(&self) -> bool {
        !self.accounts.is_empty() || !self.qos.is_empty() || self.priority.is_some() || self.accounting
    }

    pub fn node_names(&self) -> impl Iterator<Item = Name> + '_ {
        self.nodes.iter().flat_map(|group| group.names.iter().copied())
    }

    pub fn find_partition(&self, name: Name) -> Option<&Partition> {
        self.partitions.iter().find(|partition| partition.name == name)
    }

    pub fn find_qos(&self, name: Name) -> Option<&Qos> {
        self.qos.iter().find(|qos| qos.name == name)
    }

    pub fn find_account(&self, name: Name) -> Option<&Account> {
        self.accounts.iter().find(|account| account.name == name)
    }

    /// Every set of limits that is declared.
    pub fn all_limits(&self) -> impl Iterator<Item = &Limits> {
        let of_qos =
            self.qos.iter().flat_map(|own| [&own.group, &own.per_user, &own.per_account, &own.per_job]);
        of_qos.chain(self.accounts.iter().flat_map(|own| [&own.group, &own.per_user, &own.per_job]))
    }

    /// As declared, without those that an account inherits.
    pub fn limits(&self, scope: Scope) -> Option<&Limits> {
        Some(match (scope.qos, scope.account, scope.user) {
            (Some(qos), None, None) => &self.find_qos(qos)?.group,
            (Some(qos), Some(_), None) => &self.find_qos(qos)?.per_account,
            (Some(qos), None, Some(_)) => &self.find_qos(qos)?.per_user,
            (None, Some(account), None) => &self.find_account(account)?.group,
            (None, Some(account), Some(_)) => &self.find_account(account)?.per_user,
            _ => return None,
        })
    }
}
