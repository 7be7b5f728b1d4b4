//! Gives a submission a shape: first what it wants of one node, then how many such nodes, then the keys that say so.

use super::constraints::serves;
use super::nodes::{count_of, is_gpu, spellings};
use crate::generator::Draw;
use schedcheck_models::{
    Bytes, Feature, Gpus, Hostlist, Name, NameSet, NodeGroup, Partition, Request, Seconds, Select,
};

/// Schedulers have a limit of their own on this.
pub(super) const MOST_TASKS_ON_A_NODE: u64 = 256;

/// The groups whose nodes a job may get, each with how many those are.
pub(super) type Groups<'a> = Vec<(&'a NodeGroup, u64)>;

/// What a job wants of each node.
pub(super) struct Want<'a> {
    pub tasks: u64,
    pub cpus_per_task: u64,
    pub gpus: Option<(Name, u64)>,
    pub mebibytes: u64,
    /// The nodes that it was made for.
    pub group: &'a NodeGroup,
    /// The keys must come to just these amounts.
    pub is_exact: bool,
    /// On so many nodes, where that matters.
    pub width: Option<u64>,
}

impl Want<'_> {
    pub fn cpus(&self) -> u64 {
        self.tasks * self.cpus_per_task
    }

    fn gpus_on(&self, group: &NodeGroup) -> u64 {
        self.gpus.map_or(0, |(kind, _)| count_of(group, kind))
    }

    /// How many of its tasks a node of the group has CPUs for.
    fn tasks_on(&self, group: &NodeGroup) -> u64 {
        (group.capacity().cpus / self.cpus_per_task).min(MOST_TASKS_ON_A_NODE)
    }

    fn fits(&self, group: &NodeGroup) -> bool {
        self.tasks <= self.tasks_on(group)
            && self.gpus.is_none_or(|(_, count)| count <= self.gpus_on(group))
            && self.mebibytes <= group.memory.0 >> 20
    }
}

fn cpus_of_socket(group: &NodeGroup) -> u64 {
    (group.cpus / u64::from(group.sockets)).min(group.capacity().cpus)
}

fn total(groups: &[(&NodeGroup, u64)], each: impl Fn(&NodeGroup) -> u64) -> u64 {
    groups.iter().map(|&(group, nodes)| each(group) * nodes).sum()
}

impl<'a> Draw<'a> {
    /// With the nodes themselves.
    fn groups_for(&self, request: &Request, partition: Option<&Partition>) -> (Groups<'a>, NameSet) {
        let cluster = &self.world.cluster;
        let listed = partition.and_then(|partition| partition.nodes.as_ref());
        let mut open: NameSet =
            listed.map_or_else(|| cluster.node_names().collect(), |nodes| nodes.iter().copied().collect());
        open.retain(|node| !request.exclude.contains(node));
        let count = |group: &NodeGroup| group.names.iter().filter(|node| open.contains(node)).count() as u64;
        let groups = cluster.nodes.iter().map(|group| (group, count(group))).filter(|&(_, nodes)| nodes > 0);
        (groups.collect(), open)
    }

    /// Replaces the size of a usual request.
    pub(super) fn reshape(&mut self, request: &mut Request, partition: Option<&Partition>) {
        if self.groups_for(request, partition).0.is_empty() {
            request.exclude = Hostlist::default();
        }
        let (mut groups, open) = self.groups_for(request, partition);
        let bounded = self.choices.percent(50).then(|| self.want_near_a_bound(request, partition, &groups));
        let want = bounded.flatten().or_else(|| self.want_beside_list(request, &groups, &open));
        let Some(want @ Want { group, .. }) = want else { return };
        (request.nodes, request.cpus, request.memory) = (None, None, None);
        request.gres.retain(|kind, _| !is_gpu(*kind) && group.gres.contains_key(kind));
        request.constraint =
            self.sometimes(Feature::Constraints, 50, |draw| draw.constraint(group)).flatten();
        groups.retain(|(group, _)| {
            request.constraint.as_ref().is_none_or(|constraint| serves(constraint, group))
                && request.gres.keys().all(|kind| group.gres.contains_key(kind))
                && want.tasks_on(group) > 0
                && (want.gpus.is_none() || want.gpus_on(group) > 0)
        });
        // Now and then with the nodes that have room for only a part of it.
        let takes_lesser = self.choices.percent(15);
        let all = total(&groups, |group| u64::from(takes_lesser || want.fits(group)));
        let width =
            want.width.unwrap_or_else(|| if self.choices.percent(25) { 1 } else { self.part_of(all) });
        let width = width.max(request.nodelist.len() as u64);
        self.ask_for_tasks(request, &want, width, &groups);
        self.ask_for_gpus(request, &want, width, &groups);
        self.ask_for_memory(request, &want, partition);
        self.ask_for_nodes(request, &want, width, &groups);
    }

    /// For the kind of the required nodes, which are mostly made to be of one.
    fn want_beside_list(
        &mut self,
        request: &mut Request,
        groups: &Groups<'a>,
        open: &NameSet,
    ) -> Option<Want<'a>> {
        let has_list = |(group, _): &(&NodeGroup, u64)| {
            request.nodelist.iter().all(|node| open.contains(node) && group.names.contains(node))
        };
        let listed = self.choices.pick(&Vec::from_iter(groups.iter().copied().filter(has_list)));
        let (group, _) = listed.or_else(|| self.choices.pick(groups))?;
        if listed.is_none() && self.choices.percent(85) {
            let own = Vec::from_iter(group.names.iter().copied().filter(|node| open.contains(node)));
            request.nodelist = self.choices.some_of(&own, 2).into_iter().collect();
        }
        let is_slight = self.swarm.slight && self.choices.percent(60);
        Some(self.want(group, is_slight))
    }

    pub(super) fn want(&mut self, group: &'a NodeGroup, is_slight: bool) -> Want<'a> {
        let (all, threads) = (group.capacity().cpus, u64::from(group.threads));
        let of_socket = cpus_of_socket(group);
        let cpus = match self.choices.between(0, 9) {
            _ if is_slight => self.choices.between(1, threads),
            0 => (of_socket + 1).min(all),
            1..=4 => self.choices.part_of(of_socket),
            _ => self.part_of(all),
        };
        let any = self.choices.between(1, cpus);
        let cpus_per_task = self.choices.one_of([1, 1, 1, 2, 3, threads, of_socket, any, cpus]).min(cpus);
        let kinds = group.gres.keys().copied().filter(|&kind| is_gpu(kind)).flat_map(spellings);
        let kind = self.choices.pick(&Vec::from_iter(kinds)).filter(|_| self.choices.percent(75));
        Want {
            tasks: (cpus / cpus_per_task).min(MOST_TASKS_ON_A_NODE),
            cpus_per_task,
            gpus: kind.map(|kind| (kind, self.part_of(count_of(group, kind)))),
            mebibytes: self.part_of(group.memory.0 >> 20),
            group,
            is_exact: false,
            width: is_slight.then_some(1),
        }
    }

    /// Over `width` nodes: the same on each, a ragged sum, or all that the nodes hold.
    fn spread(&mut self, want: &Want, width: u64, each: u64, held: u64) -> u32 {
        let sum = match self.choices.between(0, 9) {
            _ if want.is_exact => width * each,
            0 if self.choices.percent(60) => held + u64::from(self.is_invalid(30)),
            1..=4 => self.choices.between(width, (width * each).min(held)),
            _ => width * each,
        };
        sum.max(width) as u32
    }

    fn ask_for_tasks(&mut self, request: &mut Request, want: &Want, width: u64, groups: &Groups) {
        if !(self.swarm.has(Feature::Tasks) && self.choices.percent(85)) {
            let counts = self.world.cluster.select == Select::Consumable && !request.exclusive;
            request.cpus = Some(want.cpus()).filter(|&cpus| cpus > 1 && counts);
            return;
        }
        let form = self.choices.between(0, 9);
        let held = total(groups, |group| want.tasks_on(group));
        request.tasks = (form < 7).then(|| self.spread(want, width, want.tasks, held));
        request.tasks_per_node = (5..9).contains(&form).then_some(want.tasks as u32);
        let cpus = if form == 9 { want.cpus() } else { want.cpus_per_task };
        request.cpus_per_task = Some(cpus as u32).filter(|&cpus| cpus > 1 || self.choices.percent(20));
    }

    fn ask_for_gpus(&mut self, request: &mut Request, want: &Want, width: u64, groups: &Groups) {
        let Some((kind, each)) = want.gpus else { return };
        let gpus = |count: u64| Some(Gpus { kind, count: count.max(1) as u32 });
        let has_tasks = request.tasks.or(request.tasks_per_node).is_some();
        let held = total(groups, |group| want.gpus_on(group));
        match if self.swarm.has(Feature::Gpus) { self.choices.between(0, 9) } else { 0 } {
            0 => drop(request.gres.insert(kind, each)),
            1 | 2 => request.gpus_per_node = gpus(each),
            3..=6 if has_tasks => {
                // The GPUs now bound the tasks, on a node and in all.
                let (tasks, per_task) = (want.tasks.min(each), (each / want.tasks).max(1));
                request.gpus_per_task = gpus(per_task);
                request.tasks_per_node = request.tasks_per_node.map(|_| tasks as u32);
                let held = total(groups, |group| want.tasks_on(group).min(want.gpus_on(group) / per_task));
                request.tasks = request.tasks.map(|_| self.spread(want, width, tasks, held));
            }
            _ => request.gpus = gpus(self.spread(want, width, each, held).into()),
        }
        let chance = if want.cpus() <= cpus_of_socket(want.group) { 65 } else { 20 };
        request.enforce_binding = self.swarm.has(Feature::GpuBinding) && self.choices.percent(chance);
    }

    fn ask_for_memory(&mut self, request: &mut Request, want: &Want, partition: Option<&Partition>) {
        let has_rules = partition.is_some_and(Partition::has_memory_rules);
        let chance = if has_rules { 55 } else { 75 };
        if !(self.swarm.has(Feature::Memory) && (want.is_exact || self.choices.percent(chance))) {
            return;
        }
        let of_cpus = |partition: &Partition| Some((partition.max_memory_per_cpu?.0 >> 20) * want.cpus());
        let most = partition.and_then(|own| own.max_memory.map(|most| most.0 >> 20).or(of_cpus(own)));
        let most = most.filter(|_| !want.is_exact && self.choices.percent(70));
        let mebibytes = most.map_or(want.mebibytes, |most| most.min(want.mebibytes));
        let gpus = want.gpus.filter(|_| self.swarm.has(Feature::Gpus)).map(|(_, each)| each);
        let each = |parts: u64| Some(Bytes::mebibytes((mebibytes / parts).max(1)));
        match (self.choices.between(0, 9), gpus) {
            (0..=2, Some(gpus)) => request.memory_per_gpu = each(gpus),
            (0..=6, _) if self.swarm.has(Feature::Tasks) => {
                let is_whole = request.exclusive
                    || partition.is_some_and(|partition| partition.exclusive)
                    || self.world.cluster.select == Select::WholeNode;
                let unit = if is_whole { want.group.capacity().cpus } else { want.group.threads.into() };
                // Mostly with room for the CPUs that it is given beyond its tasks.
                let is_rounded = is_whole || !self.world.cluster.by_cpu;
                let unit = if is_rounded && !want.is_exact && self.choices.percent(85) { unit } else { 1 };
                request.memory_per_cpu = each(want.cpus().next_multiple_of(unit))
            }
            _ => request.memory = each(1),
        }
    }

    fn ask_for_nodes(&mut self, request: &mut Request, want: &Want, width: u64, groups: &Groups) {
        let is_spread = request.tasks.is_some() || request.gpus.is_some();
        let needs_more =
            request.tasks.is_some_and(|tasks| u64::from(tasks) > width * want.tasks_on(want.group))
                || request.gpus.is_some_and(|gpus| u64::from(gpus.count) > width * want.gpus_on(want.group));
        // What each node must have is open unless their number is said.
        let chance = if needs_more {
            5
        } else if want.is_exact {
            80
        } else {
            50
        };
        let is_said = if is_spread { self.choices.percent(chance) } else { width > 1 };
        request.nodes = is_said.then_some(width as u32);
        if let Some((tasks, each)) = request.tasks.zip(request.tasks_per_node) {
            let most_nodes = request.nodes.or(request.gpus.map(|gpus| gpus.count));
            request.tasks = Some(most_nodes.map_or(tasks, |nodes| tasks.min(nodes * each)));
        }
        if self.swarm.has(Feature::Switches) && self.choices.percent(if width > 1 { 60 } else { 15 }) {
            request.switches = Some(self.choices.one_of([1, 1, 1, 2, 2, 3]));
            let waits = [if self.swarm.edges { 1 } else { 30 }, 120, 600, 3600, 14_400];
            request.switch_wait = self.choices.maybe(65, |choices| Seconds(choices.one_of(waits)));
        } else if !is_spread && request.constraint.is_none() {
            let counted = self.sometimes(Feature::Constraints, 55, |draw| draw.counted(groups, width));
            request.constraint = counted.flatten();
        }
    }
}
