//! What a job asks for: a request with its defaults filled in, and what an update makes of that.

use std::sync::Arc;

use schedcheck_models::{
    BlockTerms, BlueGene, Bytes, Cluster, JobUpdate, Name, Qos, Request, Resources, Seconds, Terms,
};

/// Of a job with a shape, `nodes` are the fewest that it may get, and the CPUs are those of one task.
pub fn of(request: &Request, cluster: &Cluster) -> Terms {
    let user = request.user.or(cluster.users.first().copied()).unwrap_or_default();
    let own_account = || cluster.accounts.iter().find(|account| account.users.contains(&user));
    let mut terms = Terms {
        nodes: request.nodes.unwrap_or(request.nodelist.len().max(1) as u32),
        block: None,
        shape: request.has_shape().then(|| Arc::new(request.shape())),
        several_qos: if request.qos.len() > 1 { request.qos.clone() } else { Vec::new() },
        each: Resources {
            cpus: request.cpus.or(request.cpus_per_task.map(u64::from)).unwrap_or(1),
            memory: request.memory.unwrap_or(Request::DEFAULT_MEMORY),
            gres: request.gres.clone(),
        },
        licenses: request.licenses.clone(),
        exclusive: request.exclusive,
        nodelist: request.nodelist.clone(),
        exclude: request.exclude.clone(),
        limit: request.limit.unwrap_or(Request::DEFAULT_LIMIT),
        min_limit: request.min_limit,
        deadline: request.deadline,
        partitions: match cluster.partitions.first() {
            Some(first) if request.partition.is_empty() => vec![first.name],
            _ => request.partition.clone(),
        },
        user,
        account: request.account.or_else(|| Some(own_account()?.name)),
        qos: request.qos.first().copied().or_else(|| cluster.has_accounts().then(Qos::default_name)),
        reservation: request.reservation,
    };
    if cluster.bluegene.is_some() {
        ask_for_block(&mut terms, request);
    }
    terms
}

fn cnodes_of(midplanes: u32) -> u32 {
    midplanes.saturating_mul(BlueGene::MIDPLANE_CNODES)
}

/// The nodes are midplanes, of which the job gets enough for its compute nodes. Memory comes with those.
fn ask_for_block(terms: &mut Terms, request: &Request) {
    let mut cnodes = match (request.cnodes, &request.geometry) {
        (Some(cnodes), _) => cnodes,
        (None, Some(geometry)) => cnodes_of(geometry.midplanes()),
        (None, None) => cnodes_of(terms.nodes),
    };
    match cnodes.div_ceil(BlueGene::MIDPLANE_CNODES) {
        needed if needed >= terms.nodes => terms.nodes = needed,
        _ => cnodes = cnodes_of(terms.nodes),
    }
    terms.each.memory = Bytes::ZERO;
    let (geometry, connection) = (request.geometry.clone(), request.connection.clone());
    terms.block = Some(Arc::new(BlockTerms { cnodes, geometry, connection, no_rotate: request.no_rotate }));
}

pub fn updated(old: &Terms, update: &JobUpdate) -> Terms {
    let JobUpdate { job: _, begin: _, limit, nodes, memory, licenses, partition, account, qos, slurm: _ } =
        update;
    let block = match (&old.block, *nodes) {
        (Some(block), Some(midplanes)) => {
            Some(Arc::new(BlockTerms { cnodes: cnodes_of(midplanes), geometry: None, ..(**block).clone() }))
        }
        (block, _) => block.clone(),
    };
    Terms {
        nodes: nodes.unwrap_or(old.nodes),
        block,
        each: Resources { memory: memory.unwrap_or(old.each.memory), ..old.each.clone() },
        licenses: licenses.as_ref().unwrap_or(&old.licenses).clone(),
        limit: limit.unwrap_or(old.limit),
        partitions: if partition.is_empty() { &old.partitions } else { partition }.clone(),
        account: account.or(old.account),
        qos: qos.or(old.qos),
        several_qos: if qos.is_some() { Vec::new() } else { old.several_qos.clone() },
        ..old.clone()
    }
}

/// The same terms in one of several QOS.
pub fn in_qos(terms: &Terms, qos: Name) -> Arc<Terms> {
    Arc::new(Terms { qos: Some(qos), ..terms.clone() })
}

/// Those of all its tasks, on the fewest nodes.
pub fn asked_cpus(terms: &Terms) -> u64 {
    asked_cpus_on(terms, terms.nodes.into())
}

pub fn asked_cpus_on(terms: &Terms, nodes: u64) -> u64 {
    let (tasks, each) =
        terms.shape.as_ref().map_or((None, None), |shape| (shape.tasks, shape.tasks_per_node));
    let tasks = tasks.map_or(nodes * u64::from(each.unwrap_or(1)), u64::from);
    terms.each.cpus.saturating_mul(tasks)
}

/// The shortest limit with which a job may start.
pub fn least_limit(terms: &Terms) -> Seconds {
    terms.min_limit.map_or(terms.limit, |least| least.min(terms.limit))
}

/// The first time at which it is too late to start.
pub fn too_late(terms: &Terms) -> Seconds {
    terms.deadline.map_or(Seconds::UNLIMITED, |deadline| deadline + Seconds(1) - least_limit(terms))
}
