//! A job's tasks, GPUs, constraint and switches in `show job`.

use schedcheck_models::{Bytes, Counts, Gpus, Name, Shape};

use super::record::{Record, counts, parse};
use super::{Read, Reader};
use crate::spelling;

pub fn is_gpu(kind: &str) -> bool {
    kind.split(':').next() == Some(Gpus::name().as_str())
}

/// Removes the GPUs from the counts.
fn take_gpus(counts: &mut Counts) -> Option<Gpus> {
    let kind = counts.keys().copied().find(|kind| is_gpu(kind.as_str()))?;
    Some(Gpus { kind, count: counts.remove(&kind)?.try_into().unwrap_or(u32::MAX) })
}

impl Reader<'_> {
    /// `per_node` are the job's GRES on each node, if the GPUs among them were asked for as `gpus_per_node`.
    pub(super) fn shape(&self, job: &Record, per_node: Option<&mut Counts>) -> Read<Shape> {
        // Newer releases put `=` before some counts.
        let tres = |key| {
            let list = job.optional(key).map(|list| list.replace('=', ":"));
            counts(list.as_deref(), |kind| self.names.original_gres(kind))
        };
        let number = |key| {
            let first = job.optional(key).and_then(|text| text.split(':').next());
            first.filter(|&text| text != "*" && text != "0").map(parse).transpose()
        };
        let memory = |key| job.optional(key).map(parse).transpose();
        let switches = job.optional("Switches").and_then(|text| text.split_once('@'));
        let original = |word: Name| self.names.original(word.as_str());
        Ok(Shape {
            // Slurm shows its own estimate in the place of what was asked.
            nodes: None,
            memory: memory("MinMemoryNode")?,
            tasks: number("NumTasks")?,
            tasks_per_node: number("NtasksPerN:B:S:C")?,
            cpus_per_task: number("CPUs/Task")?,
            memory_per_cpu: memory("MinMemoryCPU")?,
            memory_per_gpu: tres("MemPerTres")?.get(&Gpus::name()).copied().map(Bytes::mebibytes),
            gpus: take_gpus(&mut tres("TresPerJob")?),
            gpus_per_node: per_node.and_then(take_gpus),
            gpus_per_task: take_gpus(&mut tres("TresPerTask")?),
            // Older releases put no space before the next flag.
            enforce_binding: job.optional("GresEnforceBind").is_some_and(|flags| flags.starts_with("Yes")),
            // An option may have given one that the vocabulary cannot say.
            constraint: job
                .parse("Features")
                .ok()
                .filter(|_| job.optional("Features").is_some())
                .map(|own| spelling::renamed(&own, original)),
            switches: switches.map(|(most, _)| parse(most)).transpose()?,
            switch_wait: switches.map(|(_, wait)| parse(wait)).transpose()?,
        })
    }
}
