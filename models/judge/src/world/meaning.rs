//! What a request and an accepted command mean, as `docs/scenarios.md` says. The reference has its own reading,
//! so a mistake in either shows as a difference.

use std::sync::Arc;

use super::World;
use schedcheck_models::{
    Action, BlockTerms, BlueGene, Bytes, Hostlist, JobUpdate, LimitUpdate, Name, NameSet, NodeGroup,
    PartitionUpdate, Reply, Request, Resources, Seconds, Terms,
};

fn set<T: Clone>(field: &mut T, to: &Option<T>) {
    to.iter().for_each(|value| field.clone_from(value));
}

fn cnodes_of(midplanes: u32) -> u32 {
    midplanes.saturating_mul(BlueGene::MIDPLANE_CNODES)
}

/// The midplanes and the block of a request for at least `nodes`. The larger of two sizes wins.
fn block_of(request: &Request, nodes: u32) -> (u32, BlockTerms) {
    let named = request.cnodes.or_else(|| Some(cnodes_of(request.geometry.as_ref()?.midplanes())));
    let (midplanes, cnodes) = match named.map(|cnodes| (cnodes.div_ceil(BlueGene::MIDPLANE_CNODES), cnodes)) {
        Some((midplanes, cnodes)) if midplanes >= nodes => (midplanes, cnodes),
        _ => (nodes, cnodes_of(nodes)),
    };
    let (geometry, connection) = (request.geometry.clone(), request.connection.clone());
    (midplanes, BlockTerms { cnodes, geometry, connection, no_rotate: request.no_rotate })
}

/// Whether a node's GRES of this kind serves a request. One that names no type takes any.
pub(crate) fn gres_serves(kind: Name, wanted: Name) -> bool {
    kind == wanted || kind.as_str().strip_prefix(wanted.as_str()).is_some_and(|rest| rest.starts_with(':'))
}

/// Specialized cores are not there for jobs.
pub(crate) fn usable(group: &NodeGroup) -> Resources {
    let NodeGroup { cpus, specialized, memory, ref gres, .. } = *group;
    Resources { cpus: cpus - specialized.min(cpus), memory, gres: gres.clone() }
}

/// A job's terms after an accepted update. Its begin time is no part of them.
pub(crate) fn apply_update(terms: &mut Terms, update: &JobUpdate) {
    let JobUpdate { job: _, begin: _, limit, nodes, memory, account, qos, licenses, partition, slurm: _ } =
        update;
    set(&mut terms.limit, limit);
    set(&mut terms.nodes, nodes);
    set(&mut terms.each.memory, memory);
    set(&mut terms.account, &account.map(Some));
    set(&mut terms.qos, &qos.map(Some));
    terms.several_qos.retain(|_| qos.is_none());
    set(&mut terms.licenses, licenses);
    set(&mut terms.partitions, &Some(partition.clone()).filter(|names| !names.is_empty()));
    if let Some((block, midplanes)) = terms.block.as_mut().zip(*nodes) {
        *block =
            Arc::new(BlockTerms { cnodes: cnodes_of(midplanes), geometry: None, ..BlockTerms::clone(block) });
    }
}

/// The same moment with a `down` before each health check that failed nodes, if any did.
pub(crate) fn with_failed_nodes(actions: &[Action], replies: &[Reply]) -> Option<(Vec<Action>, Vec<Reply>)> {
    let failed = |(action, reply): (&Action, &Reply)| match action {
        Action::EndHealthCheck(end) if reply.is_accepted() && !end.down.is_empty() => {
            Some((Action::Down(end.down.clone()), Reply::Accepted))
        }
        _ => None,
    };
    let pairs = || actions.iter().zip(replies);
    pairs().find_map(failed)?;
    Some(pairs().flat_map(|pair| failed(pair).into_iter().chain([(pair.0.clone(), pair.1.clone())])).unzip())
}

impl World {
    /// What a request asks for, with every default filled in.
    pub(crate) fn terms(&self, request: &Request) -> Terms {
        let cluster = &self.cluster;
        let mut terms = Terms {
            nodes: (request.nodelist.len() as u32).max(1),
            each: Resources { cpus: 1, memory: Bytes::mebibytes(1), gres: request.gres.clone() },
            limit: Seconds::hours(1),
            user: cluster.users.first().copied().unwrap_or_default(),
            qos: cluster.has_accounts().then(|| "normal".into()),
            account: None,
            block: None,
            shape: None,
            several_qos: if request.qos.len() > 1 { request.qos.clone() } else { Vec::new() },
            partitions: match &request.partition[..] {
                [] => cluster.partitions.iter().take(1).map(|first| first.name).collect(),
                named => named.to_vec(),
            },
            nodelist: request.nodelist.clone(),
            exclude: request.exclude.clone(),
            exclusive: request.exclusive,
            licenses: request.licenses.clone(),
            reservation: request.reservation,
            deadline: request.deadline,
            min_limit: request.min_limit,
        };
        set(&mut terms.nodes, &request.nodes);
        set(&mut terms.each.cpus, &request.cpus);
        set(&mut terms.each.memory, &request.memory);
        set(&mut terms.limit, &request.limit);
        set(&mut terms.user, &request.user);
        set(&mut terms.qos, &request.qos.first().copied().map(Some));
        let mut of_user = cluster.accounts.iter().filter(|account| account.users.contains(&terms.user));
        terms.account = request.account.or_else(|| Some(of_user.next()?.name));
        if cluster.bluegene.is_some() {
            let (midplanes, block) = block_of(request, terms.nodes);
            // Memory comes with the compute nodes.
            (terms.nodes, terms.each.memory, terms.block) = (midplanes, Bytes::ZERO, Some(Arc::new(block)));
        }
        self.shape_of(request).inspect(|shape| self.apply_shape(&mut terms, shape));
        terms
    }

    /// Follows an accepted action into the configuration.
    pub(super) fn configure(&mut self, action: &Action) {
        let cluster = &mut self.cluster;
        match action {
            Action::AddNodes(group) => {
                cluster.nodes.push(group.clone());
                self.find_builds();
            }
            Action::RemoveNodes(names) => {
                let gone = NameSet::from_iter(names.iter().copied());
                let thin = |list: &mut Hostlist| {
                    *list = list.iter().filter(|name| !gone.contains(name)).copied().collect()
                };
                cluster.partitions.iter_mut().flat_map(|partition| &mut partition.nodes).for_each(thin);
                cluster.switches.iter_mut().for_each(|switch| thin(&mut switch.nodes));
                cluster.nodes.retain_mut(|group| {
                    thin(&mut group.names);
                    !group.names.is_empty()
                });
            }
            Action::RemovePartition(name) => cluster.partitions.retain(|other| other.name != *name),
            Action::UpdatePartition(PartitionUpdate { name, nodes, tier, max_time, state, slurm: _ }) => {
                let Some(own) = cluster.partitions.iter_mut().find(|own| own.name == *name) else { return };
                set(&mut own.nodes, &nodes.clone().map(Some));
                set(&mut own.tier, tier);
                set(&mut own.max_time, &max_time.map(Some));
                set(&mut own.state, state);
            }
            Action::SetLimits(update) => {
                let LimitUpdate { qos, account, group, per_user, per_account, per_job, slurm: _ } = &**update;
                let of_qos = cluster.qos.iter_mut().filter(|own| *qos == Some(own.name)).flat_map(|own| {
                    [
                        (&mut own.group, group),
                        (&mut own.per_user, per_user),
                        (&mut own.per_account, per_account),
                        (&mut own.per_job, per_job),
                    ]
                });
                let of_account = (cluster.accounts.iter_mut().filter(|own| *account == Some(own.name)))
                    .flat_map(|own| {
                        [(&mut own.group, group), (&mut own.per_user, per_user), (&mut own.per_job, per_job)]
                    });
                of_qos.chain(of_account).for_each(|(limits, new)| limits.extend(new));
                self.find_limited_resources();
            }
            _ => {}
        }
    }
}
