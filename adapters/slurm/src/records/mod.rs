//! What a production cluster records, and how it is collected.

pub mod commands;

/// With an absolute path in this variable, each cluster of the adapter leaves its records in a new folder there.
pub const VARIABLE: &str = "SCHEDCHECK_SLURM_RECORDS";
