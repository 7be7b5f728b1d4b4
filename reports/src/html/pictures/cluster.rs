//! A cluster in plain words, where it has more than a timeline shows: sockets, features, switches or rules.

use schedcheck_models::{Account, Cluster, Feature, Limits, Measure, NodeGroup, Partition, Qos, Switch};

use crate::Markup;
use crate::html::parts::{figure, sayings};
use crate::html::phrases::{joined, list, measured};
use crate::wording::counted;

const MOST_ROWS: usize = 24;

fn row(about: String, said: impl IntoIterator<Item = Option<String>>) -> (String, Vec<String>) {
    (about, said.into_iter().flatten().collect())
}

fn listed<T: ToString>(label: &str, items: impl IntoIterator<Item = T>) -> Option<String> {
    let mut items = items.into_iter().peekable();
    items.peek().is_some().then(|| format!("{label} {}", joined(items)))
}

fn limits(label: &str, limits: &Limits) -> Option<String> {
    let all = Vec::from_iter(limits.iter().map(|(&measure, &most)| measured(measure, most)));
    (!all.is_empty()).then(|| format!("at most {} {label}", all.join(" and ")))
}

fn of_nodes(group: &NodeGroup) -> (String, Vec<String>) {
    let mut cpus = counted(group.cpus, "CPU");
    cpus.extend((group.sockets > 1).then(|| format!(" in {} sockets", group.sockets)));
    cpus.extend((group.threads > 1).then(|| format!(", {} to a core", group.threads)));
    cpus.extend((group.specialized > 0).then(|| format!(", {} kept for the system", group.specialized)));
    let said = [
        Some(cpus),
        Some(format!("{} of memory", group.memory)),
        listed("GRES", group.gres.iter().map(|(kind, count)| format!("{kind}:{count}"))),
        listed("GPUs on the sockets", &group.gpu_sockets),
        listed("features", &group.features),
        (group.weight != 1).then(|| format!("weight {}", group.weight)),
    ];
    row(format!("node{} {}", if group.names.len() == 1 { "" } else { "s" }, list(&group.names)), said)
}

fn of_switch(Switch { name, nodes, switches }: &Switch) -> (String, Vec<String>) {
    let leaf = (!nodes.is_empty()).then(|| format!("a leaf over {}", list(nodes)));
    row(format!("switch {name}"), [leaf, listed("over the switches", switches)])
}

fn of_partition(own: &Partition) -> (String, Vec<String>) {
    let cost = |(&measure, weight): (&Measure, &f64)| match measure {
        Measure::Cpus => format!("{weight} a CPU"),
        Measure::Nodes => format!("{weight} a node"),
        Measure::Memory => format!("{weight} for 1G of memory"),
        other => format!("{weight} for each of {other}"),
    };
    let costs = Vec::from_iter(own.billing.iter().map(cost));
    let said = [
        Some(own.nodes.as_ref().map_or("all nodes".into(), list)),
        own.default_memory.map(|size| format!("{size} of memory a node by default")),
        own.default_memory_per_cpu.map(|size| format!("{size} of memory a CPU by default")),
        own.max_memory.map(|size| format!("at most {size} of memory a node")),
        own.max_memory_per_cpu.map(|size| format!("at most {size} of memory a CPU")),
        listed("only for the accounts", &own.allow_accounts),
        listed("only for the QOS", &own.allow_qos),
        own.qos.map(|qos| format!("under the limits of QOS {qos}")),
        own.grace_time.map(|time| format!("a grace time of {time}")),
        (!costs.is_empty()).then(|| format!("bills {}", costs.join(" and "))),
    ];
    row(format!("partition {}", own.name), said)
}

fn of_account(own: &Account) -> (String, Vec<String>) {
    let said = [
        own.parent.map(|parent| format!("part of {parent}")),
        limits("in all", &own.group),
        limits("for each user", &own.per_user),
        limits("for each job", &own.per_job),
    ];
    row(format!("account {}", own.name), said)
}

fn of_qos(own: &Qos) -> (String, Vec<String>) {
    let said = [
        listed("preempts", &own.preempts),
        own.grace_time.map(|time| format!("a grace time of {time}")),
        limits("in all", &own.group),
        limits("for each account", &own.per_account),
        limits("for each user", &own.per_user),
        limits("for each job", &own.per_job),
    ];
    row(format!("QOS {}", own.name), said)
}

pub fn render(cluster: &Cluster) -> Markup {
    let features = cluster.features();
    if !Feature::OF_CLUSTER_RESOURCES.iter().any(|feature| features.contains(feature)) {
        return Markup::default();
    }
    let by_cpu = cluster.by_cpu.then(|| "a charge for the CPUs of its tasks, and not for whole cores".into());
    let rows = (cluster.nodes.iter().map(of_nodes))
        .chain([row("each job".into(), [by_cpu])])
        .chain(cluster.switches.iter().map(of_switch))
        .chain(cluster.partitions.iter().map(of_partition))
        .chain(cluster.accounts.iter().map(of_account))
        .chain(cluster.qos.iter().map(of_qos));
    let rows = Vec::from_iter(rows.filter(|(_, said)| !said.is_empty()));
    figure("The cluster at the start", sayings(["Part", "Has"], &rows, MOST_ROWS))
}
