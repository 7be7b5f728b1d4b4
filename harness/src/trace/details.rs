//! What a job was given beyond its processors, under the site's own names.

use schedcheck_slurm::site::Owner;

/// The jobs of a trace that agree in all of this share one. What the trace does not say is empty or zero.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Default)]
pub struct Details {
    pub owner: Owner,
    pub partition: String,
    pub nodes: u64,
    pub tasks: u64,
    /// It may have been given more, such as whole nodes.
    pub asked_cpus: u64,
    pub memory: Option<Memory>,
    /// GRES and licenses over all its nodes, as Slurm names them: `gres/gpu`.
    pub others: Vec<(String, u64)>,
    pub constraint: String,
}

/// In mebibytes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Memory {
    InAll(u64),
    PerNode(u64),
    PerCpu(u64),
}
