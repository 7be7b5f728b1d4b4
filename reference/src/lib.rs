//! The reference batch scheduler of schedcheck.
