//! Makes up limits on resources, in the cluster and later.

use super::nodes::{count_of, spellings};
use crate::generator::{Choices, Draw, Swarm};
use schedcheck_models::{Cluster, Feature, LimitUpdate, Limits, Measure, NodeGroup};

/// What a job can be given on one such node, but for billing. Memory is in mebibytes.
pub(super) fn offered(swarm: &Swarm, cluster: &Cluster, group: &NodeGroup) -> Limits {
    let gres = group.gres.keys().copied().flat_map(spellings);
    [(Measure::Cpus, group.capacity().cpus), (Measure::Nodes, 1)]
        .into_iter()
        .chain(swarm.has(Feature::Memory).then_some((Measure::Memory, group.memory.0 >> 20)))
        .chain(gres.map(|kind| (Measure::Gres(kind), count_of(group, kind))))
        .chain(cluster.licenses.iter().map(|(&name, &total)| (Measure::License(name), total)))
        .collect()
}

/// About what such a node costs in some partition.
fn price(choices: &mut Choices, cluster: &Cluster, amounts: &Limits) -> u64 {
    let billed = cluster.partitions.iter().map(|own| &own.billing).filter(|weights| !weights.is_empty());
    let Some(weights) = choices.pick(&Vec::from_iter(billed)) else { return amounts[&Measure::Cpus] };
    let cost = |(measure, weight): (&Measure, &f64)| {
        let unit = if *measure == Measure::Memory { 1024.0 } else { 1.0 };
        amounts.get(measure).map_or(0.0, |&amount| amount as f64 / unit * weight)
    };
    weights.iter().map(cost).sum::<f64>() as u64
}

/// One or two, each at a part of a node or at a few nodes.
pub(super) fn on_resources(choices: &mut Choices, swarm: &Swarm, cluster: &Cluster) -> Limits {
    let Some(group) = choices.pick(&Vec::from_iter(&cluster.nodes)) else { return Limits::new() };
    let mut amounts = offered(swarm, cluster, group);
    amounts.insert(Measure::Billing, price(choices, cluster, &amounts));
    let weight = |measure: Measure| match measure {
        Measure::Billing if swarm.has(Feature::Billing) => 10,
        Measure::Billing => 1,
        _ => 3,
    };
    let measures = Vec::from_iter(amounts.keys().map(|&measure| (measure, weight(measure))));
    let mut limits = Limits::new();
    for _ in 0..choices.one_of([1, 1, 2]) {
        let Some(measure) = choices.weighted(&measures) else { break };
        let all = amounts[&measure];
        let limit = match (measure, choices.between(0, 9)) {
            (_, 0) if swarm.edges => choices.between(0, 1),
            (Measure::License(_), _) | (_, 0 | 1) => choices.part_of(all).max(all / 4),
            (_, 2 | 3) => all + choices.part_of(all),
            _ => all.max(1) * choices.one_of([1, 2, 2, 3, 4]),
        };
        limits.insert(measure, limit);
    }
    limits
}

impl Draw<'_> {
    /// Often limits resources, beside the usual measures or in their place.
    pub fn limit_resources(&mut self, update: &mut LimitUpdate) {
        if !(self.swarm.has(Feature::TresLimits) && self.choices.percent(70)) {
            return;
        }
        if self.choices.percent(75) {
            *update = LimitUpdate { qos: update.qos, account: update.account, ..LimitUpdate::default() };
        }
        let limits = match self.choices.between(0, if update.qos.is_some() { 3 } else { 2 }) {
            0 => &mut update.group,
            1 => &mut update.per_user,
            2 => &mut update.per_job,
            _ => &mut update.per_account,
        };
        limits.extend(on_resources(self.choices, self.swarm, &self.world.cluster));
    }
}
