//! How much of an instrumented scheduler a campaign ran.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Counts of basic blocks.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Coverage {
    pub blocks: u64,
    pub ran: u64,
    /// The file with the most blocks that never ran comes first.
    pub files: Vec<FileCoverage>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct FileCoverage {
    /// The program or plugin.
    pub module: String,
    pub file: String,
    pub blocks: u64,
    pub ran: u64,
}

pub(crate) fn share(ran: u64, blocks: u64) -> String {
    format!("{:.1}%", 100.0 * ran as f64 / blocks.max(1) as f64)
}

impl Coverage {
    pub fn of(mut files: Vec<FileCoverage>) -> Coverage {
        files.sort_by_key(|file| std::cmp::Reverse(file.blocks - file.ran));
        let (blocks, ran) =
            files.iter().fold((0, 0), |(blocks, ran), file| (blocks + file.blocks, ran + file.ran));
        Coverage { blocks, ran, files }
    }

    pub(crate) fn summary(&self) -> String {
        format!("{} of {} blocks ran, or {}", self.ran, self.blocks, share(self.ran, self.blocks))
    }

    /// Each module with its blocks and those that ran.
    pub(crate) fn modules(&self) -> std::collections::BTreeMap<&str, (u64, u64)> {
        let mut sums = std::collections::BTreeMap::<&str, (u64, u64)>::new();
        for file in &self.files {
            let (blocks, ran) = sums.entry(&file.module).or_default();
            (*blocks, *ran) = (blocks.saturating_add(file.blocks), ran.saturating_add(file.ran));
        }
        sums
    }
}
