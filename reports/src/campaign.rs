//! What a report says for the sake of later runs: which campaign it is part of, how much it checked,
//! and how its known file, its baseline and the findings of earlier runs fared.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::report::is_default;

/// What `fuzz` was asked to play. The shards of one campaign differ only in `shards`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct CampaignPart {
    /// The release that generated the cases.
    pub schedcheck: String,
    /// The options of its replay commands, quoted for a shell.
    pub options: String,
    /// A checksum of what its known entries accept.
    pub known: String,
    /// The name and version of `--against`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub against: Option<String>,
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

/// How often the target of `--against` showed a finding.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Against {
    /// Its name and version.
    pub target: String,
    pub seen: u32,
    pub runs: u32,
    /// What kept its last play from showing it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub why: Option<String>,
    /// It cannot play the scenario.
    #[serde(default, skip_serializing_if = "is_default")]
    pub unsupported: bool,
    /// The plays that could be had are too few to tell.
    #[serde(default, skip_serializing_if = "is_default")]
    pub undecided: bool,
}

/// A finding that an earlier run had saved.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct EarlierFinding {
    pub folder: String,
    pub invariant: String,
    pub symptom: String,
    pub state: EarlierState,
    /// Why it was not played.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub why: Option<String>,
}

/// Where several hold, the first counts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum EarlierState {
    /// It is among the findings, or one of them explains it.
    Back,
    /// A known entry accepts it now.
    Known,
    Healed,
    /// It did not show, and had never come back before.
    NotSeen,
    NotPlayed,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SlowCase {
    pub case: u64,
    /// The real time that it took, and how many steps it began.
    pub seconds: f64,
    pub steps: usize,
    /// The command that plays those.
    pub replay: Option<String>,
}
