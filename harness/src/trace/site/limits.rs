//! Scales the limits of accounts and QOS down with the cluster and its jobs.

use std::collections::BTreeMap;

use schedcheck_models::{Cluster, Limits, Measure, Name, NameMap, Request, Select};

use super::shapes::{gres_of, groups_of};

/// What the run has of the jobs of one kind, each from 0 to 1.
#[derive(Debug, Clone, Copy)]
pub(super) struct Part {
    pub of_work: f64,
    pub of_jobs: f64,
}

/// The jobs of one kind that are played.
pub(super) struct Alike {
    /// With the longest of their limits.
    pub request: Request,
    /// How long they run, together.
    pub seconds: f64,
    pub part: Part,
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

/// What the jobs under one account or QOS take.
#[derive(Default)]
struct Usage {
    /// The most that one of them needs.
    least: Limits,
    /// Each amount times the time for which it is held: in the run, and at the site.
    held: BTreeMap<Measure, [f64; 2]>,
}

impl Usage {
    fn add(&mut self, demand: &Limits, alike: &Alike) {
        raise(&mut self.least, demand.clone());
        let amounts = demand.iter().map(|(&measure, &amount)| (measure, amount as f64, alike.part.of_work));
        let jobs = [Measure::Jobs, Measure::Accruing].map(|measure| (measure, 1.0, alike.part.of_jobs));
        for (measure, amount, part) in amounts.chain(jobs) {
            let [played, recorded] = self.held.entry(measure).or_default();
            *played += amount * alike.seconds;
            *recorded += amount * alike.seconds / part;
        }
    }

    fn scale(&self, limits: &mut Limits) {
        for (measure, limit) in limits {
            let Some([played, recorded]) = self.held.get(measure).filter(|[played, _]| *played > 0.0) else {
                continue;
            };
            let scaled = (*limit as f64 * played / recorded).round() as u64;
            *limit = scaled.max(self.least.get(measure).copied().unwrap_or(1)).min(*limit);
        }
    }
}

/// Each limit falls as the work under it did, but not below what one of its jobs needs. Those on one job, on
/// submissions and on licenses stay.
pub(super) fn scale(cluster: &mut Cluster, jobs: impl Iterator<Item = Alike>) {
    let (mut of_qos, mut of_accounts) = (NameMap::<Usage>::default(), NameMap::<Usage>::default());
    let largest = largest_nodes(cluster);
    let parents: NameMap<Name> =
        cluster.accounts.iter().filter_map(|own| Some((own.name, own.parent?))).collect();
    for alike in jobs {
        let Some(demand) = demand(&alike.request, cluster, &largest) else { continue };
        let of_partition =
            alike.request.partition.iter().filter_map(|&name| cluster.find_partition(name)?.qos);
        for qos in alike.request.qos.iter().copied().chain(of_partition) {
            of_qos.entry(qos).or_default().add(&demand, &alike);
        }
        for account in std::iter::successors(alike.request.account, |own| parents.get(own).copied()) {
            of_accounts.entry(account).or_default().add(&demand, &alike);
        }
    }
    for account in &mut cluster.accounts {
        let usage = of_accounts.remove(&account.name).unwrap_or_default();
        [&mut account.group, &mut account.per_user].into_iter().for_each(|own| usage.scale(own));
    }
    for qos in &mut cluster.qos {
        let usage = of_qos.remove(&qos.name).unwrap_or_default();
        [&mut qos.group, &mut qos.per_user, &mut qos.per_account]
            .into_iter()
            .for_each(|own| usage.scale(own));
    }
}
