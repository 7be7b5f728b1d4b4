//! What a production cluster records: how it is collected, and what Slurm's words in it mean.

pub mod commands;
mod messages;
#[cfg(target_os = "linux")]
mod promises;
mod site;
pub(crate) mod words;

pub use self::messages::{JobRef, Message, Messages, Update};
#[cfg(target_os = "linux")]
pub use self::promises::promises;
pub use self::site::Site;
pub use self::words::{complaint_kind, gist, job_state};

/// With an absolute path in this variable, each cluster of the adapter leaves its records in a new folder there.
pub const VARIABLE: &str = "SCHEDCHECK_SLURM_RECORDS";

/// Whether a job that waits for this reason waits only for its turn and for nodes.
pub fn waits_for_nodes(reason: &str) -> bool {
    let starts = ["none", "resources", "priority", "reqnodenotavail", "nodes required for job"];
    let reason = reason.to_ascii_lowercase();
    reason.is_empty() || starts.iter().any(|start| reason.starts_with(start))
}

/// Whether a node in this state, as the log or an event spells it, is down or else drained. Absent if it is neither.
pub fn is_down(state: &str) -> Option<bool> {
    let state = state.to_ascii_uppercase();
    // A node that is powered down takes jobs.
    let is_asleep = state.contains(['~', '#', '%', '!']) || state.contains("POWER");
    let is_drained = ["DRAIN", "DRNG", "FAIL"].iter().any(|word| state.contains(word));
    ((is_drained || state.starts_with("DOWN")) && !is_asleep).then_some(!is_drained)
}

/// The promises come from the adapter's own configuration.
#[cfg(not(target_os = "linux"))]
pub fn promises(
    _: &Site,
    _: Option<&str>,
) -> Result<(schedcheck_models::Promises, Vec<&'static str>), String> {
    Err(crate::elsewhere::LINUX_ONLY.into())
}
