//! Other node names in the same order, and another day.

use schedcheck_models::{Action, Cluster, FieldValue, Hostlist, Name, Observation, Seconds, Subject};

/// Put before every name, it keeps any order that a scheduler may sort by.
const PREFIX: &str = "zq7x";
/// Whole weeks, as a reservation may recur on weekdays. It ends in another month.
pub(super) const SHIFT: Seconds = Seconds::days(35);

fn rename(nodes: &mut Hostlist, name: fn(Name) -> Name) {
    *nodes = nodes.iter().copied().map(name).collect();
}

fn masked(node: Name) -> Name {
    if node == Name::undefined() { node } else { Name::new(&format!("{PREFIX}{node}")) }
}

fn unmasked(node: Name) -> Name {
    node.as_str().strip_prefix(PREFIX).map_or(node, Name::new)
}

fn earlier(time: &mut Seconds) {
    if *time != Seconds::UNLIMITED {
        *time = *time - SHIFT;
    }
}

pub(super) fn mask_cluster(cluster: &mut Cluster) {
    let of_partitions = cluster.partitions.iter_mut().filter_map(|partition| partition.nodes.as_mut());
    cluster
        .nodes
        .iter_mut()
        .map(|group| &mut group.names)
        .chain(of_partitions)
        .chain(cluster.switches.iter_mut().map(|switch| &mut switch.nodes))
        .for_each(|nodes| rename(nodes, masked));
}

pub(super) fn mask(action: &mut Action) {
    let (lists, times): (Vec<&mut Hostlist>, Vec<&mut Option<Seconds>>) = match action {
        Action::Submit(own) => {
            (vec![&mut own.nodelist, &mut own.exclude], vec![&mut own.begin, &mut own.deadline])
        }
        Action::Update(own) => (Vec::new(), vec![&mut own.begin]),
        Action::EndEpilog(own) => (vec![&mut own.nodes], Vec::new()),
        Action::EndHealthCheck(own) => (vec![&mut own.down], Vec::new()),
        Action::Down(own) | Action::Drain(own) | Action::ResumeNode(own) | Action::RemoveNodes(own) => {
            (vec![own], Vec::new())
        }
        Action::AddNodes(own) => (vec![&mut own.names], Vec::new()),
        Action::UpdateNode(own) => (vec![&mut own.nodes], Vec::new()),
        Action::Event(own) => (vec![&mut own.nodes], Vec::new()),
        Action::UpdatePartition(own) => (own.nodes.iter_mut().collect(), Vec::new()),
        Action::Reserve(own) => (vec![&mut own.nodes], vec![&mut own.start]),
        Action::UpdateReservation(own) => (own.nodes.iter_mut().collect(), vec![&mut own.start]),
        _ => return,
    };
    lists.into_iter().for_each(|nodes| rename(nodes, masked));
    times.into_iter().flatten().for_each(|time| *time = *time + SHIFT);
}

pub(super) fn unmask(seen: &mut Observation) {
    let mut lists: Vec<&mut Hostlist> = Vec::new();
    let mut times = vec![&mut seen.now];
    for job in &mut seen.jobs {
        let terms = std::sync::Arc::make_mut(&mut job.terms);
        lists.extend([&mut terms.nodelist, &mut terms.exclude, &mut job.planned, &mut job.nodes.names]);
        lists.extend(job.shares.iter_mut().chain(&mut job.cleaning).map(|share| &mut share.nodes));
        let own = [&mut terms.deadline, &mut job.begin, &mut job.start, &mut job.end, &mut job.preempted];
        times.extend(own.into_iter().flatten());
    }
    lists.extend(seen.partitions.iter_mut().map(|view| &mut view.nodes.names));
    for view in &mut seen.reservations {
        lists.push(&mut view.nodes.names);
        times.extend([&mut view.start, &mut view.end]);
    }
    let gone = seen.gone.iter_mut().flat_map(|gone| &mut gone.nodes);
    seen.nodes.iter_mut().map(|view| &mut view.node).chain(gone).for_each(|node| *node = unmasked(*node));
    for sheet in &mut seen.sheets {
        if let Subject::Node(node) = &mut sheet.subject {
            *node = unmasked(*node);
        }
        for field in &mut sheet.fields {
            match &mut field.value {
                FieldValue::Text(text) => *text = text.replace(PREFIX, ""),
                FieldValue::Instant { at } => times.push(at),
            }
        }
    }
    lists.into_iter().for_each(|nodes| rename(nodes, unmasked));
    times.into_iter().for_each(earlier);
}
