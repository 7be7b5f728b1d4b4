//! Makes up a small cluster.

use super::{Choices, Swarm, resources};
use schedcheck_models::{
    Account, Backfill, Bytes, Cluster, Feature, Hostlist, Limits, Measure, Name, NodeGroup, Partition,
    PartitionState, PreemptBy, PreemptMode, Preemption, PriorityWeights, Qos, Seconds, Select,
};

pub(super) fn numbered(prefix: &str, count: u64) -> Vec<Name> {
    (1..=count).map(|number| Name::new(&format!("{prefix}{number}"))).collect()
}

pub(super) fn cluster(choices: &mut Choices, swarm: &Swarm) -> Cluster {
    let mut cluster = Cluster { nodes: nodes(choices, swarm), ..Cluster::default() };
    if swarm.vast && !swarm.has(Feature::Accounting) && choices.percent(40) {
        let group = &mut cluster.nodes[0];
        group.names = group.names.iter().copied().chain(numbered("v", choices.between(62, 70))).collect();
    }
    if swarm.has(Feature::Accounting) {
        super::accounting::adapt_cluster(choices, swarm, &mut cluster);
    }
    if swarm.has(Feature::BlueGene) {
        super::bluegene::install(choices, swarm.bluegene, &mut cluster);
    }
    cluster.select = if swarm.has(Feature::Consumable) { Select::Consumable } else { Select::WholeNode };
    cluster.health_check = swarm.has(Feature::HealthCheck);
    cluster.backup = swarm.has(Feature::Failover);
    cluster.backfill = Backfill::None;
    if swarm.has(Feature::Backfill) {
        cluster.backfill = choices.one_of([Backfill::Easy, Backfill::Conservative]);
        cluster.window = choices.maybe(10, |choices| Seconds::hours(choices.one_of([1, 3, 24])));
        cluster.resolution = choices.maybe(10, |choices| Seconds::minutes(choices.one_of([1, 5])));
    }
    if swarm.has(Feature::Licenses) {
        for name in numbered("lic", choices.between(1, 2)) {
            let total = if swarm.wide { choices.near_power([16, 31, 32]) } else { choices.between(1, 4) };
            cluster.licenses.insert(name, total);
        }
    }
    add_users(choices, swarm, &mut cluster);
    if swarm.has(Feature::Partitions) {
        add_partitions(choices, swarm, &mut cluster);
    }
    if swarm.has(Feature::Preemption) {
        add_preemption(choices, &mut cluster);
    }
    if swarm.is_about_resources() {
        cluster.by_cpu = swarm.has(Feature::ByCpu);
        if swarm.has(Feature::Weights) && choices.percent(60) {
            resources::weigh_by_size(&mut cluster.nodes);
        }
        if swarm.has(Feature::Switches) {
            resources::add_switches(choices, &mut cluster);
        }
        resources::add_partition_rules(choices, swarm, &mut cluster);
        resources::add_account_rules(choices, swarm, &mut cluster);
    }
    super::cray::add_pools(choices, swarm, &mut cluster);
    if swarm.edges {
        super::edges::push_cluster(choices, swarm, &mut cluster);
    }
    super::bluegene::conform(&mut cluster);
    cluster
}

pub(super) fn add_users(choices: &mut Choices, swarm: &Swarm, cluster: &mut Cluster) {
    let has_accounts = swarm.has(Feature::Accounts);
    if has_accounts || swarm.has(Feature::Reservations) {
        cluster.users = numbered("u", choices.between(1, 3));
    }
    if has_accounts {
        add_accounts(choices, swarm, cluster);
    }
}

/// Groups in any order of names, with several prefixes and paddings.
fn nodes(choices: &mut Choices, swarm: &Swarm) -> Vec<NodeGroup> {
    let (groups, most) = if swarm.is_about_resources() {
        choices.one_of([(1, 6), (2, 4), (2, 4), (3, 3), (3, 3), (4, 2)])
    } else {
        choices.one_of([(1, 5), (1, 5), (2, 3), (3, 2)])
    };
    let mut firsts = vec![0, 8, 20, 98];
    let mut group = |choices: &mut Choices| {
        let first = firsts.remove(choices.between(0, firsts.len() as u64 - 1) as usize);
        let (prefix, width) = choices.one_of([("n", 1), ("n", 1), ("n", 3), ("c", 2)]);
        let count = choices.between(1, most);
        let names = (first..first + count).map(|number| Name::new(&format!("{prefix}{number:0width$}")));
        node_group(choices, swarm, names.collect())
    };
    (0..groups).map(|_| group(choices)).collect()
}

pub(super) fn node_group(choices: &mut Choices, swarm: &Swarm, names: Hostlist) -> NodeGroup {
    let mut group = NodeGroup::new(names);
    group.cpus = choices.one_of([1, 2, 2, 4, 4, 8]);
    if swarm.has(Feature::Memory) {
        let mebibytes = if swarm.wide {
            choices.near_power([12, 16, 31, 32])
        } else {
            choices.one_of([100, 1024, 16384])
        };
        group.memory = Bytes::mebibytes(mebibytes);
    }
    if swarm.has(Feature::Gres) && choices.percent(85) {
        let kinds: &[&str] =
            choices.one_of([&["gpu"][..], &["gpu"], &["gpu:a"], &["gpu:a", "gpu:b"], &["gpu", "nic"]]);
        for &kind in kinds {
            let wide = swarm.wide && kind == "nic";
            group.gres.insert(
                kind.into(),
                if wide { choices.near_power([16, 31, 32]) } else { choices.between(1, 4) },
            );
        }
    }
    if swarm.is_about_resources() {
        resources::equip(choices, swarm, &mut group);
    }
    if swarm.has(Feature::SpecializedCores) {
        let threads = u64::from(group.threads);
        group.specialized = choices.between(0, group.cpus / threads / 2) * threads;
    }
    group
}

pub(super) fn limits(choices: &mut Choices, measures: &[Measure]) -> Limits {
    let mut limits = Limits::new();
    for measure in choices.some_of(measures, 2) {
        let limit = match measure {
            Measure::Jobs | Measure::Accruing => choices.between(1, 3),
            Measure::Submitted => choices.between(1, 6),
            Measure::RunMinutes => choices.one_of([60, 200, 500, 1000]),
            _ => choices.one_of([1, 2, 4, 6, 8, 16]),
        };
        limits.insert(measure, limit);
    }
    limits
}

/// Schedulers count run minutes for a whole QOS or account, and seldom for its members.
pub(super) const MEMBER_MEASURES: &[Measure] =
    &[Measure::Jobs, Measure::Submitted, Measure::Accruing, Measure::Cpus];

fn add_accounts(choices: &mut Choices, swarm: &Swarm, cluster: &mut Cluster) {
    // Limits on jobs would keep most of them from meeting those on resources.
    let chance = choices.one_of(if swarm.is_about_resources() { [0, 0, 15] } else { [0, 20, 40] });
    let some_limits = |choices: &mut Choices, measures| {
        choices.maybe(chance, |choices| limits(choices, measures)).unwrap_or_default()
    };
    let is_tree = swarm.has(Feature::AccountTree);
    let mut names = numbered("a", if is_tree { choices.between(2, 5) } else { choices.between(1, 2) });
    // A site may have some already.
    names.retain(|&name| cluster.find_account(name).is_none());
    for name in names {
        let has_parent = is_tree && choices.percent(80);
        let parent = has_parent.then(|| choices.pick(&Vec::from_iter(&cluster.accounts))).flatten();
        let parent = parent.map(|parent| parent.name);
        let everyone = cluster.accounts.is_empty() || choices.percent(60);
        cluster.accounts.push(Account {
            name,
            parent,
            users: if everyone { Vec::new() } else { choices.some_of(&cluster.users, 2) },
            shares: choices.maybe(30, |choices| choices.one_of([1, 10, 100])),
            group: some_limits(choices, &Measure::BASIC),
            per_user: some_limits(choices, MEMBER_MEASURES),
            ..Account::default()
        });
    }
    let least = swarm.has(Feature::Preemption) || swarm.has(Feature::SeveralQos);
    let mut names = numbered("q", choices.between(least.into(), 2));
    names.retain(|&name| cluster.find_qos(name).is_none());
    for name in names {
        cluster.qos.push(Qos {
            name,
            priority: choices.one_of([0, 1, 5, 10]),
            usage_factor: choices.maybe(25, |choices| choices.one_of([0.5, 2.0])),
            preempts: Vec::new(),
            group: some_limits(choices, &Measure::BASIC),
            per_user: some_limits(choices, MEMBER_MEASURES),
            per_account: some_limits(choices, MEMBER_MEASURES),
            ..Qos::default()
        });
    }
    if swarm.has(Feature::Multifactor) {
        let mut weight = || choices.one_of([0, 1000, 100_000]);
        cluster.priority = Some(PriorityWeights { age: weight(), qos: weight(), fair_share: weight() });
    }
}

fn add_partitions(choices: &mut Choices, swarm: &Swarm, cluster: &mut Cluster) {
    let nodes: Vec<Name> = cluster.node_names().collect();
    let qos: Vec<Name> = cluster.qos.iter().map(|qos| qos.name).collect();
    for name in numbered("p", choices.between(1 + u64::from(swarm.has(Feature::Preemption)), 3)) {
        let listed = if cluster.partitions.is_empty() { 30 } else { 70 };
        cluster.partitions.push(Partition {
            name,
            nodes: choices
                .maybe(listed, |choices| choices.some_of(&nodes, nodes.len()).into_iter().collect()),
            tier: choices.one_of([0, 0, 1, 2]),
            max_time: choices.maybe(25, |choices| Seconds::hours(choices.between(1, 3))),
            exclusive: choices.percent(15),
            state: PartitionState::Up,
            qos: choices.maybe(35, |choices| choices.pick(&qos)).flatten(),
            ..Partition::default()
        });
    }
}

fn add_preemption(choices: &mut Choices, cluster: &mut Cluster) {
    let possible =
        [(PreemptBy::Partition, cluster.partitions.len() > 1), (PreemptBy::Qos, !cluster.qos.is_empty())];
    let Some(by) = choices.weighted(&possible.map(|(by, possible)| (by, possible.into()))) else { return };
    let mode = choices.one_of([PreemptMode::Requeue, PreemptMode::Cancel, PreemptMode::Suspend]);
    cluster.preempt = Some(Preemption { by, mode });
    match by {
        PreemptBy::Partition => cluster.partitions[1].tier = cluster.partitions[0].tier + 1,
        PreemptBy::Qos => let_qos_preempt(choices, cluster),
    }
}

pub(super) fn let_qos_preempt(choices: &mut Choices, cluster: &mut Cluster) {
    let mut lower = vec![Qos::default_name()];
    for qos in cluster.qos.iter_mut().filter(|qos| qos.name != Qos::default_name()) {
        qos.preempts = choices.some_of(&lower, 2);
        lower.push(qos.name);
    }
}
