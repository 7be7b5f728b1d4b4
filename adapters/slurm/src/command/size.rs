//! What a job asks for, as options of `sbatch`. Slurm's defaults are not the vocabulary's, so those are spelled out.

use schedcheck_models::{Bytes, Feature, Gpus, Request, Shape};

use super::{CommandLine, Translator};
use crate::{bluegene, spelling};

fn size(memory: Bytes) -> String {
    format!("{}M", spelling::mebibytes(memory))
}

impl Translator<'_> {
    pub(super) fn size_options(&self, request: &Request) -> Vec<String> {
        let nodes = request.nodes.unwrap_or(request.nodelist.len().max(1) as u32);
        if let Some(machine) = &self.cluster.bluegene {
            return bluegene::command::size_options(machine.model, request, nodes);
        }
        let takes_any_nodes = request.nodes.is_none() && (request.tasks.is_some() || request.gpus.is_some());
        let has_other_memory = request.memory_per_cpu.or(request.memory_per_gpu).is_some()
            || self.outset.uses(Feature::PartitionMemory);
        let memory = request.memory.or((!has_other_memory).then_some(Request::DEFAULT_MEMORY));
        CommandLine::new("sbatch", &[])
            .set_some("--nodes", (!takes_any_nodes).then_some(nodes))
            .set_some("--cpus-per-task", request.cpus_per_task.is_none().then(|| request.cpus.unwrap_or(1)))
            .set_some("--mem", memory.map(size))
            .words
    }

    /// For the fields of a [`Shape`] but its nodes and memory.
    pub fn shape_options(&self, request: &Request) -> Vec<String> {
        let gpus = |Gpus { kind, count }| match self.names.gres_parts(kind) {
            (_, Some(model)) => format!("{model}:{count}"),
            (_, None) => count.to_string(),
        };
        let constraint =
            request.constraint.as_ref().map(|own| spelling::renamed(own, |name| self.names.word(name)));
        let wait = spelling::length(request.switch_wait.unwrap_or(Shape::DEFAULT_SWITCH_WAIT));
        CommandLine::new("sbatch", &[])
            .set_some("--ntasks", request.tasks)
            .set_some("--ntasks-per-node", request.tasks_per_node)
            .set_some("--cpus-per-task", request.cpus_per_task)
            .set_some("--mem-per-cpu", request.memory_per_cpu.map(size))
            .set_some("--mem-per-gpu", request.memory_per_gpu.map(size))
            .set_some("--gpus", request.gpus.map(gpus))
            .set_some("--gpus-per-node", request.gpus_per_node.map(gpus))
            .set_some("--gpus-per-task", request.gpus_per_task.map(gpus))
            .set_some("--gres-flags", request.enforce_binding.then_some("enforce-binding"))
            .set_some("--constraint", constraint)
            .set_some("--switches", request.switches.map(|most| format!("{most}@{wait}")))
            .words
    }
}
