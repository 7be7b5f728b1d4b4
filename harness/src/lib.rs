//! A property-based conformance harness for HPC batch schedulers.

pub mod protocol;
pub mod slurm;

pub mod runner;
pub mod scenario;
mod yaml;

pub use yaml::InputError;
