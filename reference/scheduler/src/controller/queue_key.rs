//! What orders the queue.

use std::cmp::Reverse;

use crate::JobId;

/// A job's place in the queue for one of its partitions. The least goes first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct QueueKey {
    /// Whether it has a reservation, how many QOS it can displace, and its tier, from the high bits down.
    pub standing: Reverse<u64>,
    pub priority: Reverse<u64>,
    pub job: JobId,
    /// The partition's place in the configuration.
    pub partition: usize,
}
