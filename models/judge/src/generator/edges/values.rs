//! The edges of each kind of value.

use crate::generator::cluster::MEMBER_MEASURES;
use crate::generator::{Choices, Draw, Swarm};
use schedcheck_models::{Action, Bytes, Feature, Hostlist, Limits, Measure, Name, NodeGroup, Seconds};

/// Some schedulers read the `extreme` value as another, so only those that declare otherwise get it.
fn edge<T: Copy, const N: usize>(choices: &mut Choices, swarm: &Swarm, values: [T; N], extreme: T) -> T {
    if swarm.has(Feature::AnyValue) && choices.percent(20) { extreme } else { choices.one_of(values) }
}

/// Beyond any window of backfill, or beyond a year.
fn far(choices: &mut Choices) -> Seconds {
    Seconds::days(choices.one_of([8, 40, 400]))
}

pub(super) fn length(choices: &mut Choices, swarm: &Swarm) -> Seconds {
    let (far, odd) = (far(choices), Seconds(choices.one_of([59, 61, 90])));
    edge(choices, swarm, [Seconds(1), odd, far, Seconds::UNLIMITED], Seconds::ZERO)
}

/// Of a reservation, which not every scheduler lets last for ever.
pub(super) fn duration(choices: &mut Choices, swarm: &Swarm) -> Seconds {
    match length(choices, swarm) {
        Seconds::UNLIMITED if !swarm.has(Feature::AnyValue) => far(choices),
        length => length,
    }
}

pub(super) fn memory(choices: &mut Choices, swarm: &Swarm) -> Bytes {
    edge(choices, swarm, [Bytes(1), Bytes(Bytes::mebibytes(1).0 + 1)], Bytes::ZERO)
}

/// One measure or all of them, so low that they bind at once.
pub(super) fn limits(choices: &mut Choices, measures: &[Measure]) -> Limits {
    let chosen = if choices.percent(30) { measures.to_vec() } else { choices.some_of(measures, 1) };
    chosen.into_iter().map(|measure| (measure, choices.one_of([0, 1, 1, 100]))).collect()
}

/// Few schedulers limit the run minutes of one user or account in a QOS.
pub(super) fn limits_in_qos(choices: &mut Choices, swarm: &Swarm) -> Limits {
    let measures = if swarm.has(Feature::AnyValue) { &Measure::BASIC } else { MEMBER_MEASURES };
    limits(choices, measures)
}

pub(super) fn node_group(choices: &mut Choices, swarm: &Swarm, group: &mut NodeGroup) {
    if swarm.has(Feature::Weights) && swarm.has(Feature::AnyValue) && choices.percent(30) {
        group.weight = 0;
    }
    match choices.between(0, 1) {
        0 if swarm.has(Feature::Memory) => group.memory = Bytes::mebibytes(1),
        1 if swarm.has(Feature::SpecializedCores) => {
            group.specialized = (group.cpus - u64::from(group.threads)).min(8)
        }
        _ => {}
    }
}

impl Draw<'_> {
    /// Of nodes.
    pub(super) fn count(&mut self) -> u64 {
        let all = self.node_total_in_aim() as u64;
        edge(self.choices, self.swarm, [1, all, all, all + 1], 0)
    }

    pub(super) fn instant(&mut self) -> Seconds {
        let (now, minute) = (self.world.now, Seconds::minutes(1));
        let near = self.choices.one_of([Seconds::ZERO, now - minute, now, now + Seconds(1)]);
        let far = self.soon() + far(self.choices);
        edge(self.choices, self.swarm, [near, far], Seconds::UNLIMITED)
    }

    /// All nodes, or a list with one that is not there.
    pub(super) fn some_nodes(&mut self) -> Option<Hostlist> {
        let mut names = self.node_names();
        let removed = self.removed_node().filter(|_| self.choices.percent(75));
        if removed.is_some() || self.choices.percent(40) {
            names.truncate(self.choices.between(0, 1) as usize);
            names.push(removed.unwrap_or_else(Name::undefined));
        }
        (!names.is_empty()).then(|| names.into_iter().collect())
    }

    pub(super) fn any_nodes(&mut self) -> Option<Hostlist> {
        if self.choices.percent(50) { Some(Hostlist::default()) } else { self.some_nodes() }
    }

    pub(super) fn some_partitions(&mut self) -> Vec<Name> {
        if self.choices.percent(40) { self.partition_names() } else { vec![self.absent_partition()] }
    }

    pub(super) fn any_users(&mut self) -> Vec<Name> {
        self.choices.one_of([Vec::new(), self.world.cluster.users.clone(), vec![Name::undefined()]])
    }

    pub(super) fn removed_node(&mut self) -> Option<Name> {
        let world = self.world;
        removed(self.choices, |name| world.has_had_node(name) && world.node(name).is_none(), &self.past.nodes)
    }

    pub(super) fn absent_job(&mut self) -> Name {
        let world = self.world;
        let is_forgotten = |name| world.has_had_job(name) && !world.job(name).is_some_and(|job| job.shown);
        removed(self.choices, is_forgotten, &self.past.jobs).unwrap_or_else(Name::undefined)
    }

    pub(super) fn absent_partition(&mut self) -> Name {
        let cluster = &self.world.cluster;
        removed(self.choices, |name| cluster.find_partition(name).is_none(), &self.past.partitions)
            .unwrap_or_else(Name::undefined)
    }

    pub(super) fn absent_reservation(&mut self) -> Name {
        let world = self.world;
        removed(self.choices, |name| world.reservation(name).is_none(), &self.past.reservations)
            .unwrap_or_else(Name::undefined)
    }
}

fn removed(choices: &mut Choices, is_gone: impl Fn(Name) -> bool, names: &[Name]) -> Option<Name> {
    choices.pick(&Vec::from_iter(names.iter().copied().filter(|&name| is_gone(name))))
}

/// The names that earlier steps have made or taken away, as the world keeps only what is there.
#[derive(Default)]
pub struct Past {
    jobs: Vec<Name>,
    nodes: Vec<Name>,
    partitions: Vec<Name>,
    reservations: Vec<Name>,
}

impl Past {
    pub fn note(&mut self, action: &Action) {
        match action {
            Action::Submit(request) => self.jobs.extend(request.each_job()),
            Action::RemoveNodes(nodes) => self.nodes.extend(nodes.iter()),
            Action::RemovePartition(name) => self.partitions.push(*name),
            Action::AddNodes(group) => self.nodes.retain(|node| !group.names.contains(node)),
            Action::Reserve(reservation) => self.reservations.push(reservation.name),
            _ => {}
        }
    }
}
