//! What one node has, or one job holds on one node.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::spelling::is_default;
use super::{Bytes, Counts, Wide};

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Resources {
    #[serde(with = "Wide::<u64>")]
    pub cpus: u64,
    pub memory: Bytes,
    #[serde(skip_serializing_if = "is_default", with = "Wide::<Counts>")]
    pub gres: Counts,
}

impl fmt::Display for Resources {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} CPUs, {}", self.cpus, self.memory)?;
        self.gres.iter().try_for_each(|(kind, count)| write!(f, ", {kind}:{count}"))
    }
}
