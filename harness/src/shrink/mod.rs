//! Makes a failing scenario small: its steps, then its values, then its cluster.
//!
//! A replay on a real scheduler takes seconds, so each pass offers its boldest edits first, and no
//! scenario is played twice.

mod bluegene;
mod edit;
mod forms;
mod partitions;
mod sieve;
mod steps;
#[cfg(test)]
mod tests;
mod values;

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};
use std::time::Instant;

use schedcheck_models::{Scenario, Step, Violation};

use self::edit::{Edit, repaired};
use crate::interrupt;
use crate::runner::Outcome;
use crate::scenario::to_yaml;

/// Bounds the work on a fast target without a clock, so that the result repeats.
const MOST_REPLAYS: usize = 5_000;

/// A valid scenario that ends with the step at which its violation shows.
#[derive(Debug, Clone)]
pub struct Failure {
    pub scenario: Scenario,
    pub violation: Violation,
}

impl Failure {
    /// Cuts what came after the violation, and the steps that the runner skipped.
    pub fn new(played: &Scenario, outcome: &Outcome, violation: &Violation) -> Failure {
        // An `expect` may have failed because a step was skipped.
        let skipped = outcome.skipped.iter().filter(|_| violation.invariant != Violation::EXPECT);
        let skipped: HashSet<usize> = skipped.map(|skipped| skipped.step).collect();
        let mut scenario = played.clone();
        scenario.twin = played.twin.filter(|_| violation.needs_twin());
        scenario.checks = Vec::from_iter(violation.is_custom().then(|| violation.invariant.clone()));
        let kept = played.steps.iter().enumerate().take(violation.step.map_or(0, |step| step + 1));
        // Of a `together`, some actions may have been played.
        let kept = kept.filter(|(index, step)| matches!(step, Step::Together(_)) || !skipped.contains(index));
        scenario.steps = kept.map(|(_, step)| step.clone()).collect();
        let scenario = repaired(scenario.clone()).unwrap_or(scenario);
        let violation = Violation { step: scenario.steps.len().checked_sub(1), ..violation.clone() };
        Failure { scenario, violation }
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Budget {
    pub deadline: Instant,
    pub most_replays: usize,
    /// Only some dozens of replays can be had, so the likeliest cuts come first.
    pub is_frugal: bool,
}

impl Budget {
    /// A target that is not deterministic has real daemons, and so each replay is slow.
    pub fn new(deadline: Instant, is_deterministic: bool) -> Budget {
        Budget { deadline, most_replays: MOST_REPLAYS, is_frugal: !is_deterministic }
    }

    /// Pairs of edits, whose number is quadratic, are tried only on a scenario longer than this.
    fn pairs_above_steps(self) -> usize {
        if self.is_frugal { 6 } else { 3 }
    }
}

struct Shrinker<'a> {
    best: Failure,
    replay: &'a mut dyn FnMut(&Scenario) -> Option<Failure>,
    budget: Budget,
    hasher: RandomState,
    played: HashSet<u64>,
    gains: usize,
}

/// `replay` plays a valid scenario and returns its failure, if it still fails in the same way.
pub fn shrink(
    failure: Failure,
    budget: Budget,
    replay: &mut dyn FnMut(&Scenario) -> Option<Failure>,
) -> Failure {
    let mut shrinker = Shrinker {
        best: failure,
        replay,
        budget,
        hasher: RandomState::new(),
        played: HashSet::new(),
        gains: 0,
    };
    shrinker.run();
    shrinker.best
}

impl Shrinker<'_> {
    fn run(&mut self) {
        for edit in steps::unrelated_jobs(&self.best) {
            if self.attempt(&edit) {
                break;
            }
        }
        self.pass(values::accounts);
        self.pass(values::extras);
        self.pass(partitions::unnamed);
        if self.budget.is_frugal {
            self.sift_all();
        } else {
            self.pass(steps::verbs);
        }
        loop {
            let before = self.gains;
            self.halving(steps::job_chunks, steps::jobs(&self.best.scenario).len());
            self.pass(steps::merged_waits);
            self.halving(steps::step_chunks, self.best.scenario.steps.len());
            self.pass(steps::split_togethers);
            self.pass(values::accounts);
            self.pass(values::whole_fields);
            self.pass(values::arrays);
            self.pass(values::of_steps);
            self.pass(bluegene::layers);
            self.halving(values::node_chunks, self.best.scenario.cluster.node_names().count());
            self.pass(values::of_cluster);
            if self.gains == before && self.best.scenario.steps.len() > self.budget.pairs_above_steps() {
                self.pass(steps::pairs);
            }
            if self.gains == before {
                return;
            }
        }
    }

    fn halving(&mut self, chunks: fn(&Scenario, usize) -> Vec<Edit>, items: usize) {
        let mut size = items;
        while size > 1 {
            size = if size <= 6 { 1 } else { size / 3 };
            self.pass(|scenario| chunks(scenario, size));
        }
        if items == 1 {
            self.pass(|scenario| chunks(scenario, 1));
        }
    }

    /// Goes once through a list of edits, which is made anew after each that is kept.
    fn pass(&mut self, edits_of: impl Fn(&Scenario) -> Vec<Edit>) {
        let mut edits = edits_of(&self.best.scenario);
        let mut next = 0;
        while next < edits.len() && !self.is_spent() {
            if self.attempt(&edits[next]) {
                edits = edits_of(&self.best.scenario);
            } else {
                next += 1;
            }
        }
    }

    fn is_spent(&self) -> bool {
        self.played.len() >= self.budget.most_replays
            || Instant::now() >= self.budget.deadline
            || interrupt::is_requested()
    }

    fn attempt(&mut self, edit: &Edit) -> bool {
        let best = &self.best.scenario;
        let Some(candidate) = edit.applied(best).and_then(repaired) else { return false };
        // The violation first showed at the last step, so no prefix has it but by its closing audit.
        let is_prefix = candidate.cluster == best.cluster && best.steps.starts_with(&candidate.steps);
        let is_prefix = is_prefix && (!best.cluster.accounting || best.steps.len() == candidate.steps.len());
        if is_prefix || self.is_spent() || !self.played.insert(self.hasher.hash_one(to_yaml(&candidate))) {
            return false;
        }
        let Some(failure) = (self.replay)(&candidate) else { return false };
        self.best = failure;
        self.gains += 1;
        true
    }
}
