//! Cases on a given cluster, in place of one that is made up.

use super::{Choices, Draw, Swarm, resources};
use crate::world::is_gpu;
use schedcheck_models::{
    Capabilities, Cluster, Feature, Features, Focus, Hostlist, Name, NameSet, NodeGroup, Partition,
    PreemptBy, Request, SiteModel, those,
};

/// A case has these only if the site does.
#[rustfmt::skip]
const OF_A_SITE: [Feature; 6] = [
    Feature::BlueGene, Feature::Gres, Feature::SpecializedCores, Feature::Licenses, Feature::Multifactor,
    Feature::Preemption,
];
/// The same, and a case about resources has all that the site does.
#[rustfmt::skip]
const OF_ITS_RESOURCES: [Feature; 9] = [
    Feature::Cores, Feature::ByCpu, Feature::GpuBinding, Feature::Constraints, Feature::Weights, Feature::Switches,
    Feature::PartitionMemory, Feature::PartitionAccess, Feature::Billing,
];

/// A site that describes its resources has jobs that ask for them.
pub(super) fn share_of_resources(site: &SiteModel, focus: Option<Focus>) -> u64 {
    let describes = site.cluster.features().into_iter().any(resources::is_own);
    resources::share(focus).max(if describes { 85 } else { 25 })
}

/// What a case may use of all that a target declares.
pub(super) fn usable(site: &SiteModel, capabilities: &Capabilities) -> Capabilities {
    let own = site.cluster.features();
    let is_decided = |feature: &Feature| OF_A_SITE.contains(feature) || OF_ITS_RESOURCES.contains(feature);
    let mut usable = capabilities.clone();
    usable.features.retain(|f| !site.unused.contains(f) && (own.contains(f) || !is_decided(f)));
    usable
}

pub(super) fn cluster_of_case(site: &SiteModel, choices: &mut Choices, swarm: &mut Swarm) -> Cluster {
    let mut cluster = Cluster { accounting: swarm.has(Feature::Accounting), ..site.cluster.clone() };
    cluster.health_check = swarm.has(Feature::HealthCheck);
    cluster.backup = swarm.has(Feature::Failover);
    let by_qos = cluster.preempt.is_some_and(|preempt| preempt.by == PreemptBy::Qos);
    swarm.add(those([(Feature::Preemption, by_qos), (Feature::Accounts, by_qos)]));
    let own = site.cluster.features();
    swarm.add(own.get(&Feature::Accounts).copied().into_iter());
    if swarm.is_about_resources() {
        swarm.add(OF_ITS_RESOURCES.into_iter().filter(|feature| own.contains(feature)));
    }
    if let Some(accounts) = &site.accounts {
        swarm.associations = super::site_accounts::choose(accounts, choices);
        cluster = accounts.part(&cluster, &swarm.associations);
    } else {
        super::cluster::add_users(choices, swarm, &mut cluster);
        cluster.priority = site.cluster.priority;
        if by_qos {
            super::cluster::let_qos_preempt(choices, &mut cluster);
        }
        resources::add_account_rules(choices, swarm, &mut cluster);
    }
    super::cray::add_pools(choices, swarm, &mut cluster);
    swarm.busy = busy_partitions(choices, &cluster);
    cluster
}

/// A case has these just if its given cluster does.
const OF_A_CLUSTER: [Feature; 6] = [
    Feature::Accounts,
    Feature::Accounting,
    Feature::BurstBuffer,
    Feature::BlueGene,
    Feature::Multifactor,
    Feature::Preemption,
];

pub(super) fn case_on_cluster(
    choices: &mut Choices,
    capabilities: &Capabilities,
    focus: Option<Focus>,
    cluster: &Cluster,
) -> (Swarm, Cluster) {
    let own = cluster.features();
    let mut unused: Features = OF_A_CLUSTER.into_iter().filter(|feature| !own.contains(feature)).collect();
    let has_gpus = cluster.nodes.iter().any(|group| group.gres.keys().any(|&kind| is_gpu(kind)));
    unused.extend(those([
        (Feature::Gpus, !has_gpus),
        (Feature::SeveralQos, !cluster.has_accounts()),
        (Feature::TresLimits, !cluster.has_accounts()),
    ]));
    let site = SiteModel { cluster: cluster.clone(), unused, accounts: None };
    let areas = [
        (Focus::Bluegene, cluster.bluegene.is_some()),
        (Focus::Cray, !cluster.pools.is_empty()),
        (Focus::Accounting, cluster.accounting),
    ];
    let area = those(areas).next();
    let focus = area.filter(|area| *area == Focus::Bluegene).or(focus).or(area).or(Some(Focus::Scheduling));
    let mut swarm =
        Swarm::with_share(choices, &usable(&site, capabilities), focus, share_of_resources(&site, focus));
    swarm.add(OF_A_CLUSTER.into_iter().filter(|feature| own.contains(feature)));
    if swarm.is_about_resources() {
        swarm.add(OF_ITS_RESOURCES.into_iter().filter(|feature| own.contains(feature)));
    }
    let health_check = cluster.health_check || swarm.has(Feature::HealthCheck);
    let backup = cluster.backup || swarm.has(Feature::Failover);
    (swarm, Cluster { health_check, backup, ..site.cluster })
}

/// A few partitions, mostly such as share nodes. Jobs that were spread over all would seldom meet.
fn busy_partitions(choices: &mut Choices, cluster: &Cluster) -> Vec<Name> {
    let all: Vec<&Partition> = cluster.partitions.iter().collect();
    let Some(first) = choices.pick(&all) else { return Vec::new() };
    let own: Option<NameSet> = first.nodes.as_ref().map(|nodes| nodes.iter().copied().collect());
    let shares_nodes = |other: &&Partition| match (&own, &other.nodes) {
        (Some(own), Some(nodes)) => nodes.iter().any(|node| own.contains(node)),
        _ => true,
    };
    let near: Vec<&Partition> = all.iter().copied().filter(shares_nodes).collect();
    let mut busy = vec![first.name];
    for _ in 0..choices.between(0, 3) {
        let among = if choices.percent(85) { &near } else { &all };
        let other = choices.pick(among).map(|other| other.name);
        busy.extend(other.filter(|other| !busy.contains(other)));
    }
    busy
}

impl<'a> Draw<'a> {
    /// The partitions that actions name: all of a cluster that was made up, and a site's busy ones.
    pub fn partition_names(&self) -> Vec<Name> {
        let names = self.world.cluster.partitions.iter().map(|partition| partition.name);
        let busy: Vec<Name> = names.clone().filter(|name| self.swarm.busy.contains(name)).collect();
        if busy.is_empty() { names.collect() } else { busy }
    }

    /// On a site, chooses the partition whose nodes the next action is about.
    pub fn take_aim(&mut self) {
        if !self.swarm.busy.is_empty() {
            let name = self.choices.pick(&self.partition_names());
            self.aim = name.and_then(|name| self.world.cluster.find_partition(name));
        }
    }

    fn aimed_nodes(&self) -> Option<&'a Hostlist> {
        self.aim?.nodes.as_ref().filter(|nodes| !nodes.is_empty())
    }

    pub fn node_names(&self) -> Vec<Name> {
        self.aimed_nodes().map_or_else(|| self.world.cluster.node_names().collect(), |nodes| nodes.to_vec())
    }

    pub fn node_total_in_aim(&self) -> usize {
        self.aimed_nodes().map_or(self.world.nodes.len(), |nodes| nodes.len())
    }

    pub fn some_group(&mut self) -> Option<&'a NodeGroup> {
        let groups = &self.world.cluster.nodes;
        match self.aimed_nodes().and_then(|nodes| self.choices.pick(nodes)) {
            Some(node) => groups.iter().find(|group| group.names.contains(&node)),
            None => self.choices.pick(&Vec::from_iter(groups)),
        }
    }

    /// Sends a job to the partition for whose nodes it was shaped.
    pub fn follow_aim(&self, request: &mut Request) {
        match self.aim {
            Some(aim) if request.partition.contains(&aim.name) => {}
            Some(aim) => drop(request.partition.splice(..request.partition.len().min(1), [aim.name])),
            None => {}
        }
    }
}
