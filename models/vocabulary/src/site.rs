//! A site's own cluster, and how it differs from the files that it was taken from.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Cluster, Features};

/// A cluster whose nodes, partitions, licenses and policies every case keeps. Cases add users, accounts
/// and QOS of their own.
#[derive(Debug, Clone, PartialEq)]
pub struct SiteModel {
    pub cluster: Cluster,
    /// What no case may use, because the site has no such thing.
    pub unused: Features,
}

/// It holds no host name, path or other text of the site's files, except names of partitions, licenses, features and GRES.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize, JsonSchema)]
pub struct SiteReport {
    /// How many nodes the site has, and how many of them were kept.
    pub nodes: usize,
    pub kept_nodes: usize,
    /// Sets of nodes with the same shape, features, weight and partitions.
    pub kinds: usize,
    pub partitions: usize,
    /// The cluster that every case starts from, as the lines of a scenario file.
    pub cluster_lines: Vec<String>,
    /// Where the nodes that were kept are declared.
    pub origins: Vec<NodeOrigin>,
    pub notes: Vec<SiteNote>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct NodeOrigin {
    /// Their names in this run.
    pub nodes: String,
    pub place: String,
}

/// Settings that were treated alike, for one reason.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SiteNote {
    pub treatment: Treatment,
    pub settings: Vec<String>,
    pub why: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Treatment {
    /// The run uses another value.
    Overridden,
    /// The run uses it, and so checks less.
    Narrowed,
    LeftOut,
}
