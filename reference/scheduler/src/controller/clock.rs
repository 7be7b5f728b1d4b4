//! What the passing of time does.

use schedcheck_models::{JobState, Seconds};

use super::Controller;
use super::counters::Cause;
use crate::calendar::CYCLE;
use crate::fault::Fault;
use crate::terms::too_late;

/// The clock stops here, so that no sum of times is mistaken for "never".
const END_OF_TIME: Seconds = Seconds(1 << 62);

impl Controller {
    /// Each event on the way gets its own pass. Those at `at` share one with the step's actions.
    pub(super) fn advance(&mut self, at: Seconds) {
        let at = at.min(END_OF_TIME);
        while self.now < at {
            self.skip_quiet_cycles(at);
            let next = self.next_alarm().min(self.calendar.next_event(self.now, self.fault));
            let time = next.clamp(self.now + Seconds(1), at);
            self.progress.is_stale |= self.calendar.next_edge(self.now, false) <= time;
            self.set_clock(time);
            self.handle_due();
            if self.now < at {
                self.schedule();
            }
            self.account(None);
        }
    }

    fn next_alarm(&self) -> Seconds {
        let of_blocks = self.next_block_event();
        self.alarms.first().map_or(of_blocks, |alarm| alarm.0.min(of_blocks))
    }

    fn set_clock(&mut self, time: Seconds) {
        self.usage.pass_time(time - self.now);
        self.now = time;
    }

    /// Once recurring reservations have gone round twice and moved no job, more rounds will move none.
    fn skip_quiet_cycles(&mut self, at: Seconds) {
        let now = self.now;
        if now < self.last_job_change + CYCLE + CYCLE || at < now + CYCLE + CYCLE {
            return;
        }
        let next = at.min(self.next_alarm()).min(self.calendar.only_cycles_until(now));
        let skipped = Seconds(((next - now).0 / CYCLE.0).saturating_sub(1) * CYCLE.0);
        self.calendar.skip_cycles(now, skipped).into_iter().for_each(|name| self.touch_reservation(name));
        self.set_clock(now + skipped);
    }

    pub(super) fn handle_due(&mut self) {
        while let Some(&(_, id)) = self.alarms.first().filter(|alarm| alarm.0 <= self.now) {
            let job = &self.jobs[id];
            if job.grace().is_some_and(|grace| grace.until <= self.now) {
                self.evict(id);
            } else if job.state == JobState::Running {
                self.end_run(id, JobState::Timeout, Cause::Change);
            } else if too_late(&job.terms) <= self.now && !self.fault.is(Fault::DeadlineIgnored) {
                self.change(id, |job| job.state = JobState::Deadline);
            } else {
                self.change(id, |_| {});
            }
        }
        self.end_due_reservations();
        self.settle_blocks();
    }
}
