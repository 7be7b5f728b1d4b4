//! Decides which timed waits end, and in which order.
//!
//! The controller's main thread runs its background loop: a second of sleep, then time limits,
//! reservations, pings and the main scheduling pass. It and the backfill thread run only in a round.

use std::collections::{BTreeSet, HashMap};
use std::fs;

use super::{Daemon, MANY_DAEMONS, Machine};
use crate::Outcome;
use schedcheck_sandbox::clock::{SECOND_US, Wait, WaitKind};

/// How often one settling releases one thread, so that a thread that polls for ever cannot prolong it.
const MOST_RELEASES: u32 = 40;
/// A thread of a job's step that has slept a whole second this often is a timer, and waits for nothing.
const TIMER_TICKS: u32 = 3;
/// A pass can enable another, as when it preempts a job or starts one on which another depends.
const MOST_PASSES: u32 = 12;
/// As many as the largest Blue Gene/Q can have.
const MOST_BLOCK_NAMES: u32 = 512 * 32;

impl Machine {
    /// Lets all work in progress finish, within the current second.
    pub fn settle(&mut self) -> Outcome {
        let mut releases = HashMap::<i32, u32>::new();
        let mut names = 0..MOST_BLOCK_NAMES;
        let mut tried_checks = BTreeSet::new();
        let mut timers_have_ticked = false;
        loop {
            self.await_rest()?;
            self.all.clock.make_brisk(0, 0);
            let (now, census) = (self.now(), &self.all.census);
            if let Some(datawarp) = &mut self.datawarp
                && datawarp.serve(now, |pid| census.lives(pid))?
            {
                continue;
            }
            let mut waits = self.all.live_waits();
            if let Some(wait) = waits.iter().find(|wait| self.names_a_block(wait))
                && names.next().is_some()
            {
                self.all.clock.set_us(self.all.clock.now_us() + wait.length_us);
                self.all.clock.release(wait);
                continue;
            }
            waits.retain(|wait| releases.get(&wait.tid).is_none_or(|&count| count < MOST_RELEASES));
            let timers: Vec<Wait> = waits.extract_if(.., |wait| self.is_step_timer(wait)).collect();
            let mut chosen: Vec<Wait> =
                waits.iter().copied().filter(|wait| self.ends_at_once(wait)).collect();
            if chosen.is_empty() {
                let short = waits.into_iter().filter(|wait| self.is_short_deadline(wait));
                let Some(next) = short.min_by_key(|wait| (wait.until_us(), *wait)) else {
                    // A step that ends may be waiting for its timer, so each ticks once when all else is done.
                    if !std::mem::replace(&mut timers_have_ticked, true) && !timers.is_empty() {
                        timers.iter().for_each(|wait| _ = self.all.clock.release(wait));
                        continue;
                    } else if self.try_next_check(&mut tried_checks)? {
                        continue;
                    }
                    return Ok(());
                };
                self.all.clock.set_us(next.until_us().max(self.all.clock.now_us()));
                chosen.push(next);
            }
            timers_have_ticked = false;
            if let [wait] = chosen[..]
                && self.is_throttled_among_many(&wait)
            {
                self.all.clock.make_brisk(wait.pid, self.daemons.len() as i32);
            }
            for wait in chosen {
                if self.is_second_of_step(&wait) {
                    *self.ticks.entry(wait.tid).or_default() += 1;
                }
                *releases.entry(wait.tid).or_default() += 1;
                *self.slept_us.entry(wait.tid).or_default() += wait.length_us;
                self.all.clock.release(&wait);
            }
        }
    }

    /// Does all that is due: the daemons' chores, main passes until one changes nothing, and a backfill pass.
    pub fn round(&mut self) -> Outcome {
        self.chores()?;
        let before = self.all.census.generation();
        for wait in self.all.due_waits().into_iter().filter(|wait| self.is_backfill(wait)) {
            self.all.clock.release(&wait);
        }
        self.settle()?;
        if self.all.census.generation() != before { self.main_passes() } else { Ok(()) }
    }

    /// A round without backfill.
    pub fn chores(&mut self) -> Outcome {
        if self.release_chores() {
            self.settle()?;
        }
        self.main_passes()
    }

    /// Begins a main pass, and does not wait for it.
    pub fn release_main_pass(&mut self) {
        for wait in self.all.live_waits().into_iter().filter(|wait| self.is_background_loop(wait)) {
            self.all.clock.hurry(wait.tid, SECOND_US - wait.length_us);
            self.all.clock.release(&wait);
        }
    }

    fn main_passes(&mut self) -> Outcome {
        for _ in 0..MOST_PASSES {
            let Some(wait) = self.all.live_waits().into_iter().find(|wait| self.is_background_loop(wait))
            else {
                break;
            };
            // To start, end or ping anything, the controller creates a thread.
            let before = self.all.census.generation();
            self.all.clock.hurry(wait.tid, SECOND_US - wait.length_us);
            self.all.clock.release(&wait);
            self.settle()?;
            if self.all.census.generation() == before {
                break;
            }
        }
        Ok(())
    }

    /// Releases what is due, except the two schedulers. Returns whether there was anything.
    ///
    /// slurmdbd's timers stay parked: they only roll up usage, hour by hour, and an audit asks for that itself.
    pub(super) fn release_chores(&mut self) -> bool {
        let is_chore = |wait: &Wait| {
            self.daemons.get(&wait.pid) != Some(&Daemon::Accounting)
                && self.daemons.get(&wait.tid) != Some(&Daemon::Backup)
                && !self.is_background_loop(wait)
                && !self.is_backfill(wait)
                && !self.may_be_check(wait)
        };
        self.all.due_waits().into_iter().filter(is_chore).filter(|wait| self.all.clock.release(wait)).count()
            > 0
    }

    /// Releases the main thread or, if that is joining others, those with the shortest timers. A longer
    /// timer must not fire early: the one that reports jobs to slurmdbd can crash a controller that is stopping.
    pub(super) fn hasten_exit(&self, pid: i32) {
        let waits: Vec<_> = self
            .all
            .live_waits()
            .into_iter()
            .filter(|wait| wait.pid == pid && !self.may_be_check(wait))
            .collect();
        let rank = |wait: &Wait| (wait.tid != pid, (wait.length_us + SECOND_US - 1) / SECOND_US);
        let first = waits.iter().map(rank).min();
        for wait in waits.iter().filter(|wait| Some(rank(wait)) == first) {
            self.all.clock.release(wait);
        }
    }

    /// Lets a periodic thread of the controller do its next round now.
    pub fn wake_controller_thread(&mut self, name: &'static str) -> Outcome {
        for wait in self.all.live_waits().into_iter().filter(|wait| self.is_controller_thread(wait, name)) {
            self.all.clock.release(&wait);
        }
        self.settle()
    }

    /// Whether that thread of the controller waits for a time.
    pub fn has_timer(&self, name: &'static str) -> bool {
        self.all.live_waits().iter().any(|wait| self.is_controller_thread(wait, name))
    }

    fn second_us(&self) -> i64 {
        self.now() as i64 * SECOND_US
    }

    /// The emulation names a block by the clock, and then sleeps a millisecond so that the next name differs.
    fn names_a_block(&self, wait: &Wait) -> bool {
        self.dialect.is_bluegene()
            && self.daemons.get(&wait.pid) == Some(&Daemon::Controller)
            && (wait.kind, wait.length_us) == (WaitKind::Sleep, 1000)
    }

    fn ends_at_once(&self, wait: &Wait) -> bool {
        match self.daemons.get(&wait.pid) {
            Some(Daemon::Controller | Daemon::Backup | Daemon::Accounting) => {
                let slept_us = self.slept_us.get(&wait.tid).copied().unwrap_or(0);
                wait.kind == WaitKind::Sleep
                    && wait.since_us >= self.second_us()
                    && slept_us + wait.length_us < SECOND_US
                    && !self.is_background_loop(wait)
            }
            // Before it reconfigures, slurmd waits for its epilogs and answers nobody.
            Some(Daemon::Node(_)) if wait.tid == wait.pid => true,
            // Nodes sleep only between the stages of a launch, a suspension or a kill.
            _ => wait.kind == WaitKind::Sleep,
        }
    }

    /// The controller takes the nodes' messages in turn, with a microsecond's sleep before each. Once all else
    /// rests, a rest for each would only repeat the order in which they came.
    fn is_throttled_among_many(&self, wait: &Wait) -> bool {
        self.daemons.len() >= MANY_DAEMONS
            && (wait.kind, wait.length_us) == (WaitKind::Sleep, 1)
            && self.daemons.get(&wait.pid) == Some(&Daemon::Controller)
    }

    fn is_second_of_step(&self, wait: &Wait) -> bool {
        (wait.kind, wait.length_us) == (WaitKind::Sleep, SECOND_US) && !self.daemons.contains_key(&wait.pid)
    }

    fn is_step_timer(&self, wait: &Wait) -> bool {
        self.is_second_of_step(wait) && self.ticks.get(&wait.tid).is_some_and(|&ticks| ticks >= TIMER_TICKS)
    }

    /// An expired deadline is not short: its thread is catching up, a second at a time.
    fn is_short_deadline(&self, wait: &Wait) -> bool {
        let second_us = self.second_us();
        wait.kind == WaitKind::Deadline
            && wait.length_us > 0
            && wait.since_us >= second_us
            && wait.until_us() < second_us + SECOND_US
    }

    fn is_background_loop(&self, wait: &Wait) -> bool {
        self.daemons.get(&wait.tid) == Some(&Daemon::Controller)
            && (self.dialect.loop_sleeps || wait.kind == WaitKind::Deadline)
    }

    fn is_backfill(&self, wait: &Wait) -> bool {
        self.is_controller_thread(wait, "bckfl")
    }

    fn is_controller_thread(&self, wait: &Wait, name: &'static str) -> bool {
        self.daemons.get(&wait.pid) == Some(&Daemon::Controller)
            && fs::read(format!("/proc/{}/comm", wait.tid))
                .is_ok_and(|own| own.trim_ascii() == self.dialect.word(name).as_bytes())
    }
}
