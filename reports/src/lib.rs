//! Renders the results of schedcheck runs.
