//! Everyday jobs for each partition of a site, with no judge in mind: each alone on the cluster, and then in a crowd.

use schedcheck_models::{
    Action, Bytes, Cluster, Counts, Gpus, Name, NodeGroup, Partition, Request, Scenario, Seconds, Step,
};

use super::cast::{Cast, submit};

/// The commonest shapes come first, so that on a site of many partitions each gets those.
const MOST_PROBES: usize = 120;
const CROWDED_PARTITIONS: usize = 3;
const CROWD: u64 = 12;

fn first_group<'a>(cluster: &'a Cluster, partition: &Partition) -> Option<&'a NodeGroup> {
    let is_in = |group: &&NodeGroup| {
        partition.nodes.as_ref().is_none_or(|own| group.names.iter().any(|node| own.contains(node)))
    };
    cluster.nodes.iter().find(is_in)
}

fn shapes(cast: &Cast, partition: &Partition) -> Vec<Request> {
    let cluster = &cast.cluster;
    let Some(group) = first_group(cluster, partition) else { return Vec::new() };
    let bare = cast.admitted(partition, 0);
    let short = Request { limit: Some(Seconds::minutes(10)), ..bare.clone() };
    let own = || short.clone();
    let mut shapes = vec![
        bare,
        Request { exclusive: true, ..own() },
        Request { tasks: Some(group.cpus as u32 + 1), memory_per_cpu: Some(Bytes::mebibytes(100)), ..own() },
        Request { nodes: Some(2), tasks_per_node: Some(1), cpus_per_task: Some(3), ..own() },
        Request { memory: Some(group.memory), ..own() },
        Request {
            limit: Some(partition.max_time.unwrap_or(Seconds::days(30)) + Seconds::minutes(1)),
            ..own()
        },
    ];
    let gpus = |count| Some(Gpus { kind: Gpus::name(), count });
    for (&kind, &count) in &group.gres {
        let gres = Counts::from_iter([(kind, 1)]);
        shapes.insert(1, Request { gres: gres.clone(), ..own() });
        shapes.insert(2, Request { gres, partition: Vec::new(), ..own() });
        if kind.as_str().starts_with(Gpus::name().as_str()) {
            shapes.push(Request { gpus: gpus(count as u32 + 1), ..own() });
            shapes.push(Request { tasks: Some(2), gpus_per_task: gpus(1), ..own() });
        }
    }
    shapes.extend(
        group.features.first().map(|name| Request { constraint: name.as_str().parse().ok(), ..own() }),
    );
    if cluster.partitions.first() == Some(partition) {
        shapes.insert(0, Request { partition: Vec::new(), ..shapes[0].clone() });
        shapes.extend(cluster.qos.iter().map(|qos| Request { qos: vec![qos.name], ..own() }));
        shapes.extend(
            cluster
                .licenses
                .keys()
                .map(|&name| Request { licenses: Counts::from_iter([(name, 1)]), ..own() }),
        );
    }
    shapes
}

pub fn scenarios(cast: &Cast) -> [Scenario; 2] {
    let cluster = &cast.cluster;
    let mut ranked =
        Vec::from_iter(cluster.partitions.iter().flat_map(|own| shapes(cast, own).into_iter().enumerate()));
    ranked.sort_by_key(|(rank, _)| *rank);
    let alone = ranked.into_iter().take(MOST_PROBES).zip(1..).flat_map(|((_, request), number)| {
        let job = format!("j{number}");
        [submit(&job, request), Step::Do(Action::Cancel(Name::new(&job)))]
    });
    let mut crowd = Vec::new();
    for (nth, partition) in (0..CROWD)
        .flat_map(|nth| cluster.partitions.iter().take(CROWDED_PARTITIONS).map(move |own| (nth, own)))
    {
        let size = partition.nodes.as_ref().map_or(cluster.node_names().count(), |nodes| nodes.len()) as u32;
        let limit = Seconds::minutes(20 + nth * 35 % 100);
        let mut request = Request {
            nodes: Some(1 + nth as u32 % size.clamp(1, 3)),
            exclusive: true,
            limit: Some(limit),
            runtime: Some(limit - Seconds::minutes(7)),
            ..cast.admitted(partition, nth as usize)
        };
        if partition.allow_qos.is_empty() && nth % 2 == 1 {
            request.qos.extend(cluster.qos.iter().cycle().nth(nth as usize / 2).map(|qos| qos.name));
        }
        crowd.push(submit(&format!("c{:02}", crowd.len() + 1), request));
    }
    crowd.push(Step::Advance(Seconds::minutes(240)));
    [cast.scenario("jobs-alone", alone.collect()), cast.scenario("jobs-in-a-crowd", crowd)]
}
