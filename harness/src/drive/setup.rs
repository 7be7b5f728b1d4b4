//! What every driver is given, and which violations fail its run.

use std::collections::BTreeSet;
use std::thread;
use std::time::Duration;

use schedcheck_judge::{Checks, Generator, severity};
use schedcheck_models::{Capabilities, Scenario, Severity, Target, TargetError, Violation};
use schedcheck_reports::Finding;

use crate::known::Known;
use crate::out::OutDir;
use crate::runner::Rules;

/// What `run` and `fuzz` share.
#[derive(Clone)]
pub struct Setup<'a> {
    /// Called once on each thread that plays cases.
    pub new_target: &'a (dyn Fn() -> Box<dyn Target> + Sync),
    pub known: Known,
    /// Of your own, beside the built-in invariants.
    pub checks: Checks,
    /// The cluster is the user's own, and so is what `checks` are about: no generated step changes its policy, and
    /// their findings keep all of it. A driver sets this where it is given a site.
    pub has_own_cluster: bool,
    /// Where findings are saved as they come. Without it they are only in the report.
    pub out: Option<&'a OutDir>,
    /// How many cases are played at once.
    pub jobs: usize,
    /// Starts no further case after the first finding that fails the run.
    pub fail_fast: bool,
    /// New findings below this are reported, and do not fail the run. Without it, all fail it.
    pub fail_on: Option<Severity>,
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
            checks: Checks::default(),
            has_own_cluster: false,
            out: None,
            jobs: thread::available_parallelism().map_or(1, usize::from),
            fail_fast: false,
            fail_on: None,
            shrink_time: Self::DEFAULT_SHRINK_TIME,
            watch: &|_| {},
        }
    }

    pub fn rules<'b>(&'b self, declared: &'b Capabilities) -> Rules<'b> {
        Rules { declared, checks: &self.checks }
    }

    pub(super) fn on_own_cluster(&self, is_own: bool) -> Self {
        Setup { has_own_cluster: self.has_own_cluster || is_own, ..self.clone() }
    }

    pub(super) fn restrain(&self, generator: Generator) -> Generator {
        if self.has_own_cluster && self.checks.rules().next().is_some() {
            generator.keeping_policy()
        } else {
            generator
        }
    }

    /// Without its limits, any cluster would break a site's rule, and for another cause.
    pub(super) fn may_shrink_to(&self, candidate: &Scenario, from: &Scenario, violation: &Violation) -> bool {
        !(self.has_own_cluster && violation.is_custom()) || candidate.cluster == from.cluster
    }

    /// Whether it is new, and grave enough.
    pub(super) fn fails(&self, violation: &Violation) -> bool {
        self.known.is_new(violation) && Some(severity(violation)) >= self.fail_on
    }

    /// A finding that is tolerated must not hide a graver one as its consequence. So if nothing else fails the
    /// case, the first such consequence becomes a finding of its own. Those of known findings stay what they are.
    pub(super) fn uncover(&self, violations: &mut [Violation]) {
        if self.fail_on.is_none() || violations.iter().any(|violation| self.fails(violation)) {
            return;
        }
        let (mut has_lesser, mut has_known, mut tainted) = (false, false, BTreeSet::new());
        for violation in violations {
            let is_known = self.known.find(violation).is_some();
            let follows = match violation.consequence {
                true => {
                    (has_lesser && !has_known) || violation.subjects.iter().any(|own| tainted.contains(own))
                }
                false => !is_known,
            };
            if follows && !is_known && Some(severity(violation)) >= self.fail_on {
                violation.consequence = false;
                return;
            }
            has_lesser |= follows;
            has_known |= is_known && !violation.consequence;
            tainted.extend(violation.subjects.iter().copied().filter(|_| follows));
        }
    }

    /// Runs `work` on as many threads as there are jobs and cases, each with a target of its own.
    /// Returns what the target declared, and the error if one could not start.
    pub(super) fn on_targets(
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
