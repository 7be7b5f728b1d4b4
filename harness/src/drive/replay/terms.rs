//! What `replay` is asked to play.

use schedcheck_models::Backfill;

use crate::trace::Trace;

pub struct Replay<'a> {
    /// What the report calls the trace.
    pub source: &'a str,
    /// Its jobs must [fit](Trace::fit) the machine.
    pub trace: &'a Trace,
    pub nodes: u32,
    pub cpus_per_node: u32,
    pub backfill: Backfill,
    /// Without it no invariant applies, and so the verdict is inconclusive.
    pub is_checked: bool,
}
