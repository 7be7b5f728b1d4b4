//! The releases of Slurm that read one file differently.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;

/// The year and month of a release of Slurm. It is parsed from a version, such as `22.05.8`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Release(u32, u32);

impl Release {
    /// The last whose way of reading is known.
    pub const NEWEST: Release = Release(26, 5);
}

impl FromStr for Release {
    type Err = &'static str;

    fn from_str(version: &str) -> Result<Self, Self::Err> {
        let (year, month) = crate::options::release(version).ok_or("write a version such as 22.05.8")?;
        Ok(Release(year, month))
    }
}

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}.{:02}", self.0, self.1)
    }
}

pub type Span = Range<Release>;

const fn since(year: u32, month: u32) -> Span {
    Release(year, month)..Release(u32::MAX, 0)
}

const fn before(year: u32, month: u32) -> Span {
    Release(0, 0)..Release(year, month)
}

// The releases in which a text has a certain meaning.
pub const CONSUMABLE_BY_DEFAULT: Span = since(23, 11);
pub const MULTIFACTOR_BY_DEFAULT: Span = since(23, 11);
pub const LICENSE_COUNT_AFTER_EQUALS: Span = since(23, 11);
pub const ACCESS_OF_ACCOUNTS_BELOW: Span = since(23, 2);
pub const LICENSE_COUNT_AFTER_STAR: Span = before(20, 2);

// The releases that start with a setting.
pub const FAST_SCHEDULE: Span = before(20, 2);
pub const CHECKPOINTS: Span = before(20, 2);
pub const MAX_JOB_BF: Span = before(20, 11);
pub const CONS_RES: Span = before(23, 11);
pub const CRAY: Span = before(24, 5);
pub const TREE_WITH_LINEAR: Span = before(24, 5);
pub const MEMORY_AS_ONLY_UNIT: Span = before(19, 5);
pub const ONE_TASK_PER_CORE_BY_CPU: Span = before(20, 2);
pub const CPU_FOR_EACH_SOCKET: Span = since(23, 2);
pub const SHARED_GRES_OPTIONS: Span = since(23, 11);
pub const NO_DIST_TOPO_BLOCK: Span = since(26, 5);
pub const PREEMPT_BY_PRIORITY: Span = since(25, 5);
pub const ANY_SPELLING_OF_NO_STORAGE: Span = since(23, 11);
pub const NEW_KEYS: [(&str, Span); 3] =
    [("PreemptParameters", since(23, 2)), ("ExclusiveTopo", since(24, 5)), ("Exclusive", since(26, 5))];
/// The only one that does not start with a node set of `Nodes=ALL`.
pub const WITHOUT_SET_OF_ALL: Span = Release(22, 5)..Release(23, 2);
