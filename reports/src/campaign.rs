//! What a report says for the sake of later runs: which campaign it is part of, how much it checked,
//! and how its known file fared.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What `fuzz` was asked to play. The shards of one campaign differ only in `shards`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct CampaignPart {
    /// The release that generated the cases.
    pub schedcheck: String,
    /// The options of its replay commands, quoted for a shell.
    pub options: String,
    /// A checksum of what its known entries accept.
    pub known: String,
    pub focus: Option<String>,
    /// Over all shards, in decimal. Absent if only time bounds it.
    pub cases: Option<String>,
    /// Those that this report covers, from 1.
    pub shards: Vec<u32>,
    pub shard_count: u32,
}

/// How often a run had occasion to check something that a pass needs, and how often it could.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct DemandResult {
    pub name: String,
    pub due: u64,
    pub met: u64,
    /// Why one of the occasions was missed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub why: Option<String>,
}

/// One entry of a known file.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct KnownEntry {
    pub file: String,
    /// Its place in the file, from 1.
    pub entry: usize,
    pub invariant: String,
    pub symptom: String,
    pub reason: String,
    pub state: KnownState,
    /// The first case or scenario that met it.
    pub met_in: Option<String>,
}

/// Where several hold, the first counts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum KnownState {
    Met,
    /// Its own scenario was played to the end, and nothing in the run showed it.
    Gone,
    /// Which proves nothing.
    NotMet,
}
