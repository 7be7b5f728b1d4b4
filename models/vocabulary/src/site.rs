//! A site's own cluster, and how it differs from the files that it was taken from.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Cluster, Features, SiteAccounts};

/// A cluster whose nodes, partitions, licenses and policies every case keeps. Each has a part of its
/// accounts or, without them, makes up users, accounts and QOS.
#[derive(Debug, Clone, PartialEq)]
pub struct SiteModel {
    pub cluster: Cluster,
    /// What no case may use, because the site has no such thing.
    pub unused: Features,
    pub accounts: Option<Arc<SiteAccounts>>,
}

/// It holds no host name, path or other text of the site's files, except names of partitions, licenses, features, GRES,
/// accounts and QOS.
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

/// A setting in which two configurations differ.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SettingChange {
    pub setting: String,
    /// The old and the new: a number, a time, `set` or `unset`. Absent where those would not tell them apart.
    pub values: Option<[String; 2]>,
    pub bearing: Bearing,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Bearing {
    /// It can change a schedule, but both plays have the same, so the waits say nothing of it.
    Hidden,
    Played,
    /// It cannot change a schedule.
    None,
}
