//! The conformance suite of schedcheck.
