//! Pushes one value of a usual action or cluster to an edge: none, zero, one, all, far off, unknown or removed.
//!
//! The edges belong to the kind of value, and every key of that kind gets them all.

mod actions;
mod cluster;
mod values;

pub(super) use cluster::push_cluster;
pub(super) use values::Past;
