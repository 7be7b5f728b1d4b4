//! What a job needs where that is more than the same on each of so many nodes.

use schedcheck_models::{
    Bytes, Constraint, Counts, Gpus, Name, Partition, Request, Resources, Seconds, Shape, Terms,
};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{Layout, NodeTraits, serves, share_of};
use crate::fault::{Fault, Planted};

/// No node gets more tasks, or more of a job's `gpus`, where each number of them has to be tried.
const MOST_TRIED: u64 = 4096;

/// What one node takes of a job's tasks, and of its `gpus`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Part {
    pub tasks: u64,
    pub gpus: u64,
}

/// Every part from the least to the most, in both numbers.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Parts {
    pub least: Part,
    pub most: Part,
}

impl Parts {
    pub fn only(part: Part) -> Parts {
        Parts { least: part, most: part }
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum MemoryPer {
    Node,
    Cpu,
    Gpu,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum GpusPer {
    Job,
    Node,
    Task,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Sizing {
    pub least_nodes: u64,
    pub most_nodes: u64,
    pub tasks: Option<u64>,
    tasks_per_node: Option<u64>,
    cpus_per_task: u64,
    memory: (Bytes, MemoryPer),
    gpus: Option<(Gpus, GpusPer)>,
    gres: Counts,
    whole: bool,
    /// Its memory goes by the CPUs of its tasks, and not by its cores.
    by_cpu: bool,
    binds: bool,
    max_memory: Option<Bytes>,
    max_memory_per_cpu: Option<Bytes>,
    pub constraint: Option<Constraint>,
    /// The most leaves, for a start before this time.
    pub switches: Option<(u32, Seconds)>,
}

/// What a job's terms do not show of its request.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Unshown {
    pub takes_default_memory: bool,
    /// When it stops waiting for fewer switches.
    #[serde(with = "crate::raw_time")]
    pub patient_until: Seconds,
}

/// The largest number in a range that passes a test which the first passes, and none does after a failure.
fn largest(mut least: u64, mut most: u64, passes: impl Fn(u64) -> bool) -> u64 {
    while least < most {
        let middle = least + (most - least).div_ceil(2);
        if passes(middle) { least = middle } else { most = middle - 1 }
    }
    least
}

fn gpus_in(gres: &Counts) -> u64 {
    let gpus = gres.iter().filter(|(kind, _)| serves(**kind, Gpus::name()));
    gpus.fold(0, |sum, (_, count)| sum.saturating_add(*count))
}

impl Sizing {
    pub fn new(
        terms: &Terms,
        unshown: Unshown,
        partition: &Partition,
        whole: bool,
        by_cpu: bool,
        fault: Planted,
    ) -> Sizing {
        let plain = Shape::default();
        let shape = terms.shape.as_deref().unwrap_or(&plain);
        let default =
            [(partition.default_memory, MemoryPer::Node), (partition.default_memory_per_cpu, MemoryPer::Cpu)];
        let takes_default = match fault.0 {
            Some(Fault::DefaultMemoryIgnored) => false,
            Some(Fault::DefaultMemoryOverrides) => true,
            _ => unshown.takes_default_memory,
        };
        let mut memory = [(shape.memory_per_cpu, MemoryPer::Cpu), (shape.memory_per_gpu, MemoryPer::Gpu)]
            .into_iter()
            .chain(default.into_iter().filter(|_| takes_default));
        let gpus = [
            (shape.gpus, GpusPer::Job),
            (shape.gpus_per_node, GpusPer::Node),
            (shape.gpus_per_task, GpusPer::Task),
        ];
        let divided = shape.tasks.into_iter().chain(shape.gpus.map(|gpus| gpus.count)).min();
        let mut sizing = Sizing {
            least_nodes: terms.nodes.into(),
            most_nodes: divided.filter(|_| shape.nodes.is_none()).unwrap_or(terms.nodes).into(),
            tasks: shape.tasks.map(u64::from),
            tasks_per_node: shape.tasks_per_node.map(u64::from),
            cpus_per_task: terms.each.cpus,
            memory: memory
                .find_map(|(size, per)| Some((size?, per)))
                .unwrap_or((terms.each.memory, MemoryPer::Node)),
            gpus: gpus.into_iter().find_map(|(gpus, per)| Some((gpus?, per))),
            gres: terms.each.gres.clone(),
            whole,
            by_cpu: by_cpu && !whole && !fault.is(Fault::SpareThreadsTakeMemory),
            binds: shape.enforce_binding && !whole,
            max_memory: partition.max_memory,
            max_memory_per_cpu: partition.max_memory_per_cpu,
            constraint: shape.constraint.clone(),
            switches: shape.switches.map(|most| (most, unshown.patient_until)),
        };
        sizing.misread(fault);
        sizing
    }

    fn misread(&mut self, fault: Planted) {
        match (fault.0, &mut self.memory.1, &mut self.gpus, &mut self.constraint) {
            (Some(Fault::TasksPerNodeIgnored), ..) if self.tasks.is_some() => self.tasks_per_node = None,
            (Some(Fault::TasksKeepToOneNode), ..) => self.most_nodes = self.least_nodes,
            (Some(Fault::MemoryPerCpuOnce), per @ MemoryPer::Cpu, ..)
            | (Some(Fault::MemoryPerGpuOnce), per @ MemoryPer::Gpu, ..) => *per = MemoryPer::Node,
            (Some(Fault::GpusPerTaskOnce), _, Some((_, per @ GpusPer::Task)), _) => *per = GpusPer::Node,
            (Some(Fault::GpuTypeIgnored), _, Some((gpus, _)), _) => gpus.kind = Gpus::name(),
            (Some(Fault::BindingIgnored), ..) => self.binds = false,
            (Some(Fault::MaxMemoryIgnored), ..) => self.max_memory = None,
            (Some(Fault::MaxMemoryPerCpuIgnored), ..) => self.max_memory_per_cpu = None,
            (Some(Fault::AndReadAsOr), .., Some(Constraint::All(groups))) => *groups = vec![groups.concat()],
            (Some(Fault::OrTakesFirst), .., Some(Constraint::Any(groups))) => groups.truncate(1),
            (Some(Fault::SameFeatureMixed), .., Some(own @ Constraint::Same(_))) => {
                *own = Constraint::All(vec![own.features()])
            }
            (Some(Fault::FeatureCountOneShort), .., Some(Constraint::Counted(counts))) => {
                counts.iter_mut().for_each(|(_, count)| *count = count.saturating_sub(1))
            }
            (Some(Fault::OneSwitchTooMany), ..) => {
                self.switches.iter_mut().for_each(|own| own.0 = own.0.saturating_add(1))
            }
            (Some(Fault::SwitchWaitNeverEnds), ..) => {
                self.switches.iter_mut().for_each(|own| own.1 = Seconds::UNLIMITED)
            }
            _ => {}
        }
    }

    /// The GPUs that are divided among its nodes.
    pub fn job_gpus(&self) -> Option<u64> {
        self.gpus.filter(|(_, per)| *per == GpusPer::Job).map(|(gpus, _)| gpus.count.into())
    }

    /// Whether the constraint lets the job have a node with these features.
    pub fn admits(&self, features: &[Name]) -> bool {
        let has = |feature| features.contains(feature);
        match &self.constraint {
            Some(Constraint::All(groups)) => groups.iter().all(|group| group.iter().any(has)),
            Some(Constraint::Any(groups)) => groups.iter().any(|group| group.iter().all(has)),
            Some(Constraint::Same(choices)) => choices.iter().any(has),
            Some(Constraint::Counted(_)) | None => true,
        }
    }

    /// Present where its CPUs must be beside its GPUs. It starts there only if no other job has a CPU.
    pub fn binding<'a>(&self, traits: &'a NodeTraits) -> Option<&'a Layout> {
        traits.layout.as_deref().filter(|layout| self.binds && layout.has_bound_gpus())
    }

    /// What it gets for a part on a node that has this room, if that fits.
    pub fn share(&self, part: Part, traits: &NodeTraits, room: &Resources) -> Option<Resources> {
        let of_tasks = part.tasks.checked_mul(self.cpus_per_task)?;
        let needed = traits.whole_cores(of_tasks);
        let cpus = if self.whole { needed.max(traits.capacity.cpus) } else { needed };
        let charged = if self.by_cpu { of_tasks } else { cpus };
        let mut wanted = self.gres.clone();
        if let Some((Gpus { kind, count }, per)) = self.gpus {
            let count = match per {
                GpusPer::Job => part.gpus,
                GpusPer::Node => count.into(),
                GpusPer::Task => part.tasks.checked_mul(count.into())?,
            };
            wanted.insert(kind, count);
        }
        let memory = Bytes(self.memory.0.0.checked_mul(match self.memory.1 {
            MemoryPer::Node => 1,
            MemoryPer::Cpu => charged,
            MemoryPer::Gpu => gpus_in(&wanted),
        })?);
        let for_cpus = self.max_memory_per_cpu.map(|each| Bytes(each.0.saturating_mul(charged)));
        let most_memory = self.max_memory.into_iter().chain(for_cpus).fold(room.memory, Bytes::min);
        if cpus > room.cpus || memory > most_memory {
            return None;
        }
        let gres = match self.binding(traits) {
            Some(layout) => layout.bound_share(&wanted, &room.gres, cpus),
            None => share_of(&wanted, || room.gres.clone()),
        };
        Some(Resources { cpus, memory, gres: gres? })
    }

    /// The parts that the request itself allows a node.
    fn allowed(&self) -> Parts {
        let of = |total: u64, cap: u64| {
            let others = cap.saturating_mul(self.most_nodes.saturating_sub(1));
            let most = total.saturating_sub(self.least_nodes.saturating_sub(1));
            (total.saturating_sub(others).max(1), most.min(cap))
        };
        let tasks = match (self.tasks, self.tasks_per_node) {
            (Some(total), cap) => of(total, cap.unwrap_or(total)),
            (None, each) => (each.unwrap_or(1), each.unwrap_or(1)),
        };
        let gpus = self.job_gpus().map_or((0, 0), |total| of(total, total));
        Parts { least: Part { tasks: tasks.0, gpus: gpus.0 }, most: Part { tasks: tasks.1, gpus: gpus.1 } }
    }

    /// All the parts that fit into the room.
    pub fn parts(&self, traits: &NodeTraits, room: &Resources) -> SmallVec<[Parts; 1]> {
        let Parts { least, most } = self.allowed();
        let fits = |tasks, gpus| self.share(Part { tasks, gpus }, traits, room).is_some();
        let mut found: SmallVec<[Parts; 1]> = SmallVec::new();
        // In these cases a larger part may fit where a smaller one does not.
        let is_irregular = self.binding(traits).is_some()
            || (self.max_memory_per_cpu.is_some() && self.memory.1 != MemoryPer::Cpu);
        if !is_irregular {
            if least.tasks <= most.tasks && least.gpus <= most.gpus && fits(least.tasks, least.gpus) {
                let tasks = largest(least.tasks, most.tasks, |tasks| fits(tasks, least.gpus));
                let gpus = largest(least.gpus, most.gpus, |gpus| fits(least.tasks, gpus));
                found.push(Parts { least, most: Part { tasks, gpus } });
            }
            return found;
        }
        let most_tasks = most.tasks.min(room.cpus / self.cpus_per_task.max(1)).min(least.tasks + MOST_TRIED);
        for gpus in least.gpus..=most.gpus.min(gpus_in(&room.gres)).min(least.gpus + MOST_TRIED) {
            let fitting: Vec<u64> = (least.tasks..=most_tasks).filter(|tasks| fits(*tasks, gpus)).collect();
            for run in fitting.chunk_by(|tasks, next| tasks + 1 == *next) {
                let (first, last) = (run[0], run[run.len() - 1]);
                let goes_on = |own: &&mut Parts| {
                    (own.least.tasks, own.most.tasks, own.most.gpus + 1) == (first, last, gpus)
                };
                match found.iter_mut().find(goes_on) {
                    Some(own) => own.most.gpus = gpus,
                    None => found
                        .push(Parts { least: Part { tasks: first, gpus }, most: Part { tasks: last, gpus } }),
                }
            }
        }
        found
    }
}

impl Unshown {
    pub fn of(request: &Request, now: Seconds) -> Unshown {
        let wait = request.switch_wait.unwrap_or(Shape::DEFAULT_SWITCH_WAIT);
        Unshown {
            takes_default_memory: request.memory.is_none(),
            patient_until: request.switches.map_or(Seconds::ZERO, |_| now + wait),
        }
    }
}
