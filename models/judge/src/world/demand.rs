//! What a job with a shape asks of its nodes, as `docs/resources.md` says.
//!
//! The judge's terms of such a job hold its request's shape, the fewest nodes that it can have, and the least on each.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::{Job, World, is_gpu};
use schedcheck_models::{Bytes, Counts, Name, Partition, Request, Seconds, Shape, Terms, Verb};

#[derive(Clone, Copy)]
pub(crate) enum Memory {
    OnEachNode(Bytes),
    PerCpu(Bytes),
    PerGpu(Bytes),
}

/// A shape in one partition.
#[derive(Clone)]
pub(crate) struct Demand<'a> {
    pub shape: &'a Shape,
    pub partition: Option<&'a Partition>,
    pub nodes: RangeInclusive<u64>,
    pub tasks_on_node: RangeInclusive<u64>,
    pub cpus_per_task: u64,
    /// Rounded to the target's unit.
    pub memory: Memory,
}

pub(crate) fn gpus_in(gres: &Counts) -> u64 {
    gres.iter().filter(|(kind, _)| is_gpu(**kind)).fold(0, |sum, (_, &count)| sum.saturating_add(count))
}

/// How long a job insists on so few switches.
pub(crate) fn switch_wait(terms: &Terms) -> Option<Seconds> {
    let shape = terms.shape.as_ref()?;
    shape.switches.map(|_| shape.switch_wait.unwrap_or(Shape::DEFAULT_SWITCH_WAIT))
}

fn node_range(shape: &Shape, listed: usize) -> RangeInclusive<u64> {
    let listed = (listed as u64).max(1);
    let most = shape.tasks.into_iter().chain(shape.gpus.map(|gpus| gpus.count)).min();
    match (shape.nodes, most) {
        (Some(nodes), _) => nodes.into()..=nodes.into(),
        (None, None) => listed..=listed,
        (None, Some(most)) => {
            let for_tasks =
                shape.tasks.zip(shape.tasks_per_node).map(|(all, each)| all.div_ceil(each.max(1)));
            listed.max(for_tasks.unwrap_or(1).into())..=most.into()
        }
    }
}

fn task_range(shape: &Shape, nodes: &RangeInclusive<u64>) -> RangeInclusive<u64> {
    let each = shape.tasks_per_node.map(u64::from);
    let Some(all) = shape.tasks.map(u64::from) else { return each.unwrap_or(1)..=each.unwrap_or(1) };
    let most = each.unwrap_or(all).min(all.saturating_sub(nodes.start().saturating_sub(1)));
    all.saturating_sub(nodes.end().saturating_sub(1) * most).max(1)..=most.max(1)
}

impl Demand<'_> {
    /// The memory that so many tasks and GPUs ask for on one node.
    pub fn memory_for(&self, cpus: u64, gpus: u64) -> Bytes {
        match self.memory {
            Memory::OnEachNode(size) => size,
            Memory::PerCpu(size) => Bytes(size.0.saturating_mul(cpus)),
            Memory::PerGpu(size) => Bytes(size.0.saturating_mul(gpus)),
        }
    }

    pub fn cpus_for(&self, tasks: u64) -> u64 {
        tasks.saturating_mul(self.cpus_per_task)
    }

    /// The most CPUs that a task may be given, to make up for the memory that it has on a node with these GPUs.
    pub fn most_cpus_per_task(&self, gpus: u64) -> u64 {
        let Some(most) = self.partition.and_then(|own| own.max_memory_per_cpu) else {
            return self.cpus_per_task;
        };
        let times = |size: Bytes| size.0.div_ceil(most.0.max(1)).max(1);
        match self.memory {
            Memory::PerCpu(size) => self.cpus_per_task.saturating_mul(times(size)),
            _ => {
                self.cpus_per_task.max(times(self.memory_for(0, gpus)).div_ceil(*self.tasks_on_node.start()))
            }
        }
    }

    /// The most GPUs that it asks for on one node, where it has `least` on each.
    pub fn most_gpus_on_node(&self, least: &Counts) -> u64 {
        match (self.shape.gpus, self.shape.gpus_per_task) {
            (Some(gpus), _) => u64::from(gpus.count).saturating_sub(self.nodes.start().saturating_sub(1)),
            (_, Some(gpus)) => self.tasks_on_node.end() * u64::from(gpus.count),
            _ => gpus_in(least),
        }
    }

    /// Whether the partition's largest memory is out of the way, however the job is divided among nodes of up to
    /// `most_cpus`.
    pub fn is_within_max_memory(&self, terms: &Terms, most_cpus: u64) -> bool {
        let Some(partition) = self.partition else { return true };
        let gpus = self.most_gpus_on_node(&terms.each.gres);
        let on_node = |tasks: u64| self.memory_for(self.cpus_for(tasks), gpus);
        let fewest = *self.tasks_on_node.start();
        let busiest = (*self.tasks_on_node.end()).min(most_cpus / self.cpus_per_task).max(fewest);
        partition.max_memory.is_none_or(|most| on_node(busiest) <= most)
            && (partition.max_memory_per_cpu)
                .is_none_or(|most| on_node(fewest).0 <= most.0.saturating_mul(self.cpus_for(fewest)))
    }
}

impl World {
    /// Absent for a plain job.
    #[inline]
    pub(crate) fn demand<'a>(&'a self, terms: &'a Terms, partition: Name) -> Option<Demand<'a>> {
        let (shape, partition) = (terms.shape.as_deref()?, self.declared.get(&partition));
        let nodes = node_range(shape, terms.nodelist.len());
        let first = |kind: fn(Bytes) -> Memory, size: Option<Bytes>| {
            size.map(|size| kind(size.round_up(self.promises.memory_unit)))
        };
        let memory = (first(Memory::OnEachNode, shape.memory))
            .or(first(Memory::PerCpu, shape.memory_per_cpu))
            .or(first(Memory::PerGpu, shape.memory_per_gpu))
            .or(first(Memory::OnEachNode, partition.and_then(|own| own.default_memory)))
            .or(first(Memory::PerCpu, partition.and_then(|own| own.default_memory_per_cpu)))
            .unwrap_or(Memory::OnEachNode(Bytes::mebibytes(1).round_up(self.promises.memory_unit)));
        let cpus_per_task = shape.cpus_per_task.unwrap_or(1).max(1).into();
        Some(Demand {
            shape,
            partition,
            tasks_on_node: task_range(shape, &nodes),
            nodes,
            cpus_per_task,
            memory,
        })
    }

    /// One for each of the job's partitions. None for a plain job.
    pub(crate) fn demands<'a>(&'a self, terms: &'a Terms) -> impl Iterator<Item = Demand<'a>> {
        terms.partitions.iter().filter_map(move |&partition| self.demand(terms, partition))
    }

    /// The most nodes that the job can be given.
    #[inline]
    pub(crate) fn most_nodes_for(&self, terms: &Terms) -> u64 {
        terms.shape.as_ref().map_or(terms.nodes.into(), |shape| {
            let ever = self.nodes.len() + self.former_nodes.len();
            (*node_range(shape, terms.nodelist.len()).end()).min(ever as u64).max(terms.nodes.into())
        })
    }

    /// The terms of a job that was accepted although it asks for more memory a CPU than its partition allows, with the
    /// CPUs that make up for it. Absent where schedulers differ in how many those are.
    pub(crate) fn with_more_cpus(&self, job: &Job) -> Option<Terms> {
        let terms = job.terms();
        let demand =
            self.demands(terms).next().filter(|own| !own.is_within_max_memory(terms, self.most_cpus))?;
        let is_past_in_cores = |most: Bytes| {
            let cpus = terms.each.cpus + if self.cluster.by_cpu { 0 } else { self.most_threads - 1 };
            demand.memory_for(cpus, 0).0 > most.0.saturating_mul(cpus)
        };
        let is_plain = job.request.partition.len() < 2
            && job.request.qos.len() < 2
            && !job.has_met(Verb::Update)
            && !self.needs_whole_nodes(terms)
            && demand.nodes.start() == demand.nodes.end()
            && demand.tasks_on_node.start() == demand.tasks_on_node.end()
            && gpus_in(&terms.each.gres) == 0
            && is_past_in_cores(demand.partition?.max_memory_per_cpu?);
        let cpus = Some(demand.most_cpus_per_task(0)).filter(|_| is_plain)?;
        let mut shape = Shape { cpus_per_task: Some(cpus.try_into().ok()?), ..demand.shape.clone() };
        match demand.memory {
            Memory::PerCpu(_) => shape.memory_per_cpu = demand.partition?.max_memory_per_cpu,
            _ => shape.memory = Some(demand.memory_for(0, 0)),
        }
        let mut raised = terms.clone();
        self.apply_shape(&mut raised, &Arc::new(shape));
        Some(raised)
    }

    /// The shape by which a request is judged. Where memory depends on the partition, every job has one.
    pub(super) fn shape_of(&self, request: &Request) -> Option<Arc<Shape>> {
        (self.has_memory_rules || request.has_shape()).then(|| {
            let cpus = request.cpus.map(|cpus| cpus.try_into().unwrap_or(u32::MAX));
            Arc::new(Shape { cpus_per_task: request.cpus_per_task.or(cpus), ..request.shape() })
        })
    }

    /// Gives the terms this shape, and the least that it comes to.
    pub(crate) fn apply_shape(&self, terms: &mut Terms, shape: &Arc<Shape>) {
        let nodes = node_range(shape, terms.nodelist.len());
        let tasks = *task_range(shape, &nodes).start();
        let of_job =
            shape.gpus.map(|gpus| (gpus.kind, if *nodes.end() == 1 { gpus.count.into() } else { 1 }));
        let of_node = shape.gpus_per_node.map(|gpus| (gpus.kind, gpus.count.into()));
        let of_tasks = shape.gpus_per_task.map(|gpus| (gpus.kind, tasks * u64::from(gpus.count)));
        of_job
            .or(of_node)
            .or(of_tasks)
            .into_iter()
            .for_each(|(kind, count)| _ = terms.each.gres.insert(kind, count));
        terms.nodes = *nodes.start() as u32;
        terms.each.cpus = tasks * u64::from(shape.cpus_per_task.unwrap_or(1));
        terms.shape = Some(shape.clone());
        let (cpus, gpus) = (terms.each.cpus, gpus_in(&terms.each.gres));
        let least = self.demands(terms).map(|demand| demand.memory_for(cpus, gpus)).min();
        terms.each.memory = least.unwrap_or(Bytes::mebibytes(1));
    }
}
