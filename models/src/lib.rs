//! The vocabulary, invariants and generator of schedcheck.
