//! The options of a campaign that gates a release, and the findings that it starts from.

use std::mem::discriminant;
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use schedcheck::{Earlier, InputError, earlier_findings};

use super::reproducer::found_on;
use super::target::TargetSpec;
use super::{Shared, real_time};

#[derive(Args)]
pub struct NightOptions {
    /// Fail only on findings that this target does not have, such as the last release
    #[arg(long, value_name = "TARGET")]
    pub against: Option<TargetSpec>,
    /// An earlier run's --out, whose findings are played first, as those in this run's --out are
    #[arg(long, value_name = "DIR", conflicts_with = "bytes")]
    from: Option<PathBuf>,
    /// End and save a case that takes longer than this, in real time [default: 2m]
    #[arg(long, value_name = "TIME", value_parser = real_time)]
    pub case_time: Option<Duration>,
    /// Count the basic blocks that run, in a Slurm that was built for it
    #[arg(long)]
    pub coverage: bool,
}

impl NightOptions {
    /// One --out may have served the reference and Slurm. What was found on another kind of target is left there.
    pub fn earlier(&self, shared: &Shared) -> Result<Vec<Earlier>, InputError> {
        if let Some(from) = self.from.as_ref().filter(|from| !from.is_dir()) {
            return Err(InputError::new(from, "there is no such folder; name the --out of an earlier run"));
        }
        let mut earlier = earlier_findings(&Vec::from_iter(self.from.iter().chain([&shared.out]).cloned()))?;
        let is_other_kind = |target: TargetSpec| discriminant(&target) != discriminant(&shared.target);
        earlier.retain(|own| {
            !own.folder.starts_with(&shared.out) || !found_on(&own.finding).is_some_and(is_other_kind)
        });
        Ok(earlier)
    }
}
