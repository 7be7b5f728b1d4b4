//! The most that a site's files may hold.

/// Of all files together, counting a `DEFAULT` line or a node set each time that it is used.
pub const MAX_BYTES: usize = 16 << 20;
pub const MAX_INCLUDE_DEPTH: usize = 8;
pub const MAX_INCLUDES: usize = 1_000;
/// Of partitions, of node sets, and of licenses.
pub const MAX_NAMED: usize = 2_000;
pub const MAX_GRES_OF_NODE: usize = 32;
/// Of the CPUs, and of the GPUs, of a node that a scenario gives sockets or threads.
pub const MAX_NUMBERED: u64 = 4096;
pub const MAX_FEATURES_OF_NODE: usize = 256;
pub const MAX_SWITCHES: usize = 20_000;
pub const MAX_SWITCH_LEVELS: usize = 32;
pub const MAX_HOSTLIST_NAMES: u64 = 4_000_000;
