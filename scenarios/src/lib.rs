//! The conformance suite of schedcheck.

/// Each scenario's `area/name` and its YAML, in the order of the names.
pub const SUITE: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/suite.rs"));
