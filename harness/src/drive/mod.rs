//! The drivers: they play written or generated scenarios on several clusters at once, and report.

mod campaign;
pub mod certify;
mod demands;
pub mod diff;
mod examine;
mod groups;
mod merge;
mod promises;
mod replay;
mod suite;
mod totals;
mod upkeep;

use std::thread;
use std::time::Duration;

use schedcheck_models::{Capabilities, Target, TargetError};
use schedcheck_reports::Finding;

pub use campaign::{Campaign, Shard, fuzz};
pub use merge::Shards;
pub use replay::{Replay, replay};
pub use suite::run;

use crate::known::Known;
use crate::out::OutDir;

/// What `run` and `fuzz` share.
pub struct Setup<'a> {
    /// Called once on each thread that plays cases.
    pub new_target: &'a (dyn Fn() -> Box<dyn Target> + Sync),
    pub known: Known,
    /// Where findings are saved as they come. Without it they are only in the report.
    pub out: Option<&'a OutDir>,
    /// How many cases are played at once.
    pub jobs: usize,
    /// Starts no further case after the first new finding.
    pub fail_fast: bool,
    /// The real time that shrinking one finding may take.
    pub shrink_time: Duration,
    pub watch: &'a (dyn Fn(Event) + Sync),
}

pub enum Event<'a> {
    /// In a replay: a job was submitted.
    CaseEnded,
    /// A finding that is new, before it is confirmed and shrunk.
    Found(&'a Finding),
}

impl<'a> Setup<'a> {
    pub const DEFAULT_SHRINK_TIME: Duration = Duration::from_secs(90);

    pub fn new(new_target: &'a (dyn Fn() -> Box<dyn Target> + Sync)) -> Self {
        Setup {
            new_target,
            known: Known::default(),
            out: None,
            jobs: thread::available_parallelism().map_or(1, usize::from),
            fail_fast: false,
            shrink_time: Self::DEFAULT_SHRINK_TIME,
            watch: &|_| {},
        }
    }

    /// Runs `work` on as many threads as there are jobs and cases, each with a target of its own.
    /// Returns what the target declared, and the error if one could not start.
    fn on_targets(
        &self,
        cases: u64,
        work: impl Fn(&mut dyn Target, &Capabilities) + Sync,
    ) -> (Capabilities, Option<TargetError>) {
        let worker = || {
            let mut target = (self.new_target)();
            target.describe().inspect(|capabilities| work(&mut *target, capabilities))
        };
        let described: Vec<_> = thread::scope(|scope| {
            let workers: Vec<_> =
                (0..cases.min(self.jobs as u64).max(1)).map(|_| scope.spawn(worker)).collect();
            let join = |worker: thread::ScopedJoinHandle<_>| {
                worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            };
            workers.into_iter().map(join).collect()
        });
        let capabilities = described.iter().find_map(|described| described.clone().ok());
        (capabilities.unwrap_or_default(), described.into_iter().find_map(Result::err))
    }
}
