//! A property-based conformance harness for HPC batch schedulers.
