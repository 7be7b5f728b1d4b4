//! Real, unmodified Slurm as a target: a private cluster on a virtual clock, behind the protocol.

use std::path::Path;
use std::process::ExitCode;

/// One thing that the Slurm target needs of this machine.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Check {
    pub name: String,
    /// Without something that is not required, the target runs and declares fewer features.
    pub required: bool,
    /// What was found, or the cause and the cure.
    pub outcome: Result<String, String>,
}

const UNFINISHED: &str = "this build has no Slurm adapter";

pub fn adapter_main(_dir: Option<&Path>) -> ExitCode {
    eprintln!("{UNFINISHED}");
    ExitCode::from(3)
}

pub fn doctor(_dir: Option<&Path>) -> Vec<Check> {
    vec![Check { name: "slurm".into(), required: true, outcome: Err(UNFINISHED.into()) }]
}
