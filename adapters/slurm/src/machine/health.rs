//! The node health check of select/cray, which away from a Cray is a sleep.
//!
//! When a job ends, the plugin starts a thread that looks once a second whether the epilogs are over. That
//! thread then logs that it calls the check, sleeps one more second, and frees what the job was given. So
//! the controller's sleeps of a second end one at a time, and the log tells whose check each one begins.

use std::collections::{BTreeMap, BTreeSet};

use super::{Daemon, Machine};
use crate::{Outcome, failed, scripts};
use schedcheck_sandbox::clock::{SECOND_US, Wait, WaitKind};

pub struct HealthChecks {
    /// The words of the log that come before the job's number.
    announcement: &'static str,
    /// By a job's number: the thread that sleeps in its check until a step ends that.
    held: BTreeMap<u32, i32>,
}

impl HealthChecks {
    pub fn new(announcement: &'static str) -> HealthChecks {
        HealthChecks { announcement, held: BTreeMap::new() }
    }

    fn announced_in(&self, log: &str) -> Option<u32> {
        log.split_once(self.announcement)?.1.split(' ').next()?.parse().ok()
    }
}

impl Machine {
    /// The numbers of the jobs whose checks have begun and not ended. Absent on a cluster without checks.
    pub fn held_checks(&self) -> Option<BTreeSet<u32>> {
        let held = self.health.as_ref()?.held.iter();
        Some(held.filter(|&(_, &tid)| self.all.census.lives(tid)).map(|(&job, _)| job).collect())
    }

    pub fn end_check(&mut self, job: u32) -> Outcome {
        if let Some(tid) = self.health.as_mut().and_then(|checks| checks.held.remove(&job)) {
            self.wake(tid);
        }
        self.settle()
    }

    /// Such a wait ends only in this file, or its thread could begin a check unseen.
    pub(super) fn may_be_check(&self, wait: &Wait) -> bool {
        self.health.is_some()
            && (wait.kind, wait.length_us) == (WaitKind::Sleep, SECOND_US)
            && wait.tid != wait.pid
            && self.daemons.get(&wait.pid) == Some(&Daemon::Controller)
    }

    /// For when all else is at rest. Lets one thread that is not yet in `tried` look at its job, and returns
    /// whether there was one.
    pub(super) fn try_next_check(&mut self, tried: &mut BTreeSet<i32>) -> Outcome<bool> {
        let Some(checks) = &self.health else { return Ok(false) };
        let is_next = |wait: &Wait| {
            self.may_be_check(wait)
                && !tried.contains(&wait.tid)
                && checks.held.values().all(|&tid| tid != wait.tid)
        };
        let Some(wait) = self.all.live_waits().into_iter().filter(is_next).min() else { return Ok(false) };
        tried.insert(wait.tid);

        let mark = self.logs[&Daemon::Controller].mark().map_err(failed("read a log"))?;
        self.all.clock.release(&wait);
        self.await_rest()?;
        let log = self.logs[&Daemon::Controller].since(mark).map_err(failed("read a log"))?;
        if let Some(checks) = &mut self.health
            && let Some(job) = checks.announced_in(&log)
        {
            if scripts::holds_check(job) {
                checks.held.insert(job, wait.tid);
            } else {
                self.wake(wait.tid);
            }
        }
        Ok(true)
    }

    fn wake(&self, tid: i32) {
        for wait in self.all.live_waits().iter().filter(|wait| wait.tid == tid) {
            self.all.clock.release(wait);
        }
    }
}
