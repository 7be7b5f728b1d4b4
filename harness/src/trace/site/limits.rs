//! Scales the limits of accounts and QOS down with the cluster and its jobs.

use schedcheck_models::{Cluster, Limits, Measure, Name, NameMap, Request, Select};

use super::shapes::{gres_of, groups_of};

/// What the run has, as a part of what the site has.
pub(super) struct Shares<'a> {
    pub cpus: f64,
    pub jobs: f64,
    /// Of the CPUs of each partition.
    pub partitions: &'a NameMap<f64>,
}

/// The most that the job can be given. Each partition comes with the most that one of its nodes has.
fn demand(request: &Request, cluster: &Cluster, largest: &NameMap<Limits>) -> Option<Limits> {
    let partition = cluster.find_partition(*request.partition.first()?)?;
    let nodes = u64::from(request.nodes.unwrap_or(1));
    let mut each = largest[&partition.name].clone();
    if !(request.exclusive || partition.exclusive || cluster.select == Select::WholeNode) {
        let threads = cluster.nodes.iter().map(|group| u64::from(group.threads)).max().unwrap_or(1);
        let of_tasks =
            |tasks: u32| u64::from(tasks).div_ceil(nodes) * u64::from(request.cpus_per_task.unwrap_or(1));
        let cpus = request.cpus.or(request.tasks.map(of_tasks)).unwrap_or(1);
        each.insert(
            Measure::Cpus,
            cpus.next_multiple_of(threads) + threads * u64::from(request.tasks.is_some()),
        );
        each.extend(request.memory.map(|memory| (Measure::Memory, memory.0 >> 20)));
        for (measure, amount) in &mut each {
            let Measure::Gres(kind) = measure else { continue };
            let untyped = |kind: &Name| kind.as_str().split(':').next();
            *amount =
                request.gres.iter().filter(|(own, _)| untyped(own) == untyped(kind)).map(|own| own.1).sum();
        }
    }
    let mut all: Limits = each.into_iter().map(|(measure, amount)| (measure, amount * nodes)).collect();
    let cost = |(measure, weight): (&Measure, &f64)| {
        let unit = if *measure == Measure::Memory { 1024.0 } else { 1.0 };
        weight * all.get(measure).map_or(0.0, |&amount| amount as f64) / unit
    };
    let (cpus, billed) = (all[&Measure::Cpus], partition.billing.iter().map(cost).sum::<f64>().ceil() as u64);
    let minutes = request.limit.map_or(0, |limit| limit.0.div_ceil(60)) as f64;
    let factor = cluster.qos.iter().filter_map(|qos| qos.usage_factor).fold(1.0, f64::max);
    all.insert(Measure::Billing, if partition.billing.is_empty() { cpus } else { billed });
    all.insert(Measure::RunMinutes, (cpus as f64 * minutes * factor).ceil() as u64);
    Some(all)
}

fn raise(most: &mut Limits, amounts: impl IntoIterator<Item = (Measure, u64)>) {
    for (measure, amount) in amounts {
        most.entry(measure).and_modify(|own| *own = amount.max(*own)).or_insert(amount);
    }
}

fn largest_nodes(cluster: &Cluster) -> NameMap<Limits> {
    let of_partition = |partition| {
        let mut most = Limits::from([(Measure::Nodes, 1), (Measure::Cpus, 1)]);
        for has in groups_of(cluster, partition).into_iter().map(|(group, _)| group.capacity()) {
            let kinds = has
                .gres
                .keys()
                .flat_map(|kind| [Some(*kind), kind.as_str().split(':').next().map(Name::new)]);
            raise(&mut most, kinds.flatten().map(|kind| (Measure::Gres(kind), gres_of(&has, kind))));
            raise(&mut most, [(Measure::Cpus, has.cpus), (Measure::Memory, has.memory.0 >> 20)]);
        }
        (partition.name, most)
    };
    cluster.partitions.iter().map(of_partition).collect()
}

/// No limit falls below what one of its jobs needs. Those on one job, on submissions and on licenses stay.
pub(super) fn scale(cluster: &mut Cluster, requests: impl Iterator<Item = Request>, shares: &Shares) {
    let (mut of_qos, mut of_accounts) = (NameMap::<Limits>::default(), NameMap::<Limits>::default());
    let largest = largest_nodes(cluster);
    for request in requests {
        let Some(demand) = demand(&request, cluster, &largest) else { continue };
        let of_partition = request.partition.iter().filter_map(|&name| cluster.find_partition(name)?.qos);
        for qos in request.qos.iter().copied().chain(of_partition) {
            raise(of_qos.entry(qos).or_default(), demand.clone());
        }
        request
            .account
            .into_iter()
            .for_each(|own| raise(of_accounts.entry(own).or_default(), demand.clone()));
    }
    let scale = |limits: &mut Limits, share: f64, least: &Limits| {
        for (measure, limit) in limits {
            let share = match measure {
                Measure::Submitted | Measure::License(_) => continue,
                Measure::Jobs | Measure::Accruing => shares.jobs,
                _ => share,
            };
            let scaled = (*limit as f64 * share).ceil() as u64;
            *limit = scaled.max(least.get(measure).copied().unwrap_or(0)).min(*limit);
        }
    };
    for account in cluster.accounts.iter_mut().rev() {
        let least = of_accounts.remove(&account.name).unwrap_or_default();
        [&mut account.group, &mut account.per_user]
            .into_iter()
            .for_each(|own| scale(own, shares.cpus, &least));
        account.parent.into_iter().for_each(|up| raise(of_accounts.entry(up).or_default(), least.clone()));
    }
    for qos in &mut cluster.qos {
        let least = of_qos.remove(&qos.name).unwrap_or_default();
        let partition = cluster.partitions.iter().find(|own| own.qos == Some(qos.name));
        let share =
            partition.and_then(|own| shares.partitions.get(&own.name).copied()).unwrap_or(shares.cpus);
        for limits in [&mut qos.group, &mut qos.per_user, &mut qos.per_account] {
            scale(limits, share, &least);
        }
    }
}
