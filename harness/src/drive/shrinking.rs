//! Confirms a finding, and makes it small on its target.

use std::time::{Duration, Instant};

use schedcheck_models::{Scenario, Violation};
use schedcheck_reports::{Finding, Reruns};

use super::examine::{Examiner, RERUNS, SavedFinding, is_alike, show};
use super::setup::Event;
use super::sighting::{Look, Pace};
use super::timed::Cut;
use crate::runner::Outcome;
use crate::shrink::{Budget, Failure, shrink};
use crate::{deadline, interrupt};

/// Picks the violation with which a smaller scenario is kept, among those that are like the finding's.
pub(super) type Choice<'a> = &'a mut dyn FnMut(&Scenario, &Outcome, Vec<&Violation>) -> Option<Violation>;

/// Leaves time for so many more plays before the deadline. As shrinking makes them cheaper, half of what is left
/// will do, if that holds most of them: a verdict matters more than a short scenario.
pub(super) fn sparing(end: Option<Instant>, plays: u32, pace: Pace) -> Option<Instant> {
    let (now, all) = (Instant::now(), pace.play * plays);
    let spared = |last: Instant| {
        let left = last.saturating_duration_since(now);
        now + left.saturating_sub((left / 2).clamp(all * 2 / 3, all))
    };
    end.into_iter().chain(deadline::end().map(spared)).min()
}

impl Examiner<'_> {
    fn is_like(&self, seen: &Violation, wanted: &Violation) -> bool {
        is_alike(seen, wanted) && self.setup.known.is_new(seen)
    }

    /// Plays a scenario until it fails like `wanted` in a way that is not known.
    fn replay(
        &mut self,
        scenario: &Scenario,
        wanted: &Violation,
        haste: Option<Duration>,
    ) -> (Option<Violation>, Look) {
        let known = &self.setup.known;
        let look = self.look(scenario, haste, &mut |seen| is_alike(seen, wanted) && known.is_new(seen));
        (look.outcome.violations.iter().find(|seen| self.is_like(seen, wanted)).cloned(), look)
    }

    /// Plays a finding once more. Counts nothing if the run is interrupted, or its time is over.
    fn rerun(&mut self, finding: &Finding, reruns: &mut Reruns) -> Option<Pace> {
        if interrupt::is_requested() {
            return None;
        }
        let (seen, look) = self.replay(&finding.played, &finding.violation, None);
        let counts = !interrupt::is_requested() && (seen.is_some() || look.cut.is_none());
        reruns.seen += u32::from(counts && seen.is_some());
        reruns.runs += u32::from(counts);
        counts.then_some(look.pace)
    }

    fn rate(&mut self, finding: &Finding) -> Reruns {
        let mut reruns = Reruns::default();
        while reruns.runs < RERUNS && self.rerun(finding, &mut reruns).is_some() {}
        reruns
    }

    /// Measures how often a new finding comes back, unless the target promises that it always does.
    pub fn confirm(&mut self, record: &mut SavedFinding) {
        if !self.capabilities.deterministic {
            record.finding.reruns = Some(self.rate(&record.finding));
            self.save(record);
        }
    }

    /// Confirms a new finding, and shrinks it until `end` if it comes back.
    pub fn shrink(&mut self, record: &mut SavedFinding, end: Option<Instant>) {
        (self.setup.watch)(Event::Found(&record.finding));
        let original = record.finding.clone();
        let is_deterministic = self.capabilities.deterministic;
        // One return is enough to go on. The rate is measured on the short scenario, where it is cheap.
        let (mut first, mut pace) = (Reruns { seen: u32::from(is_deterministic), runs: 0 }, Pace::default());
        while first.seen == 0
            && first.runs < RERUNS
            && let Some(own) = self.rerun(&original, &mut first)
        {
            pace = own;
        }
        if first.seen == 0 {
            record.finding.reruns = Some(first);
            return self.save(record);
        }
        self.make_small(record, sparing(end, RERUNS + 1, pace), pace, None);
        if !is_deterministic {
            let confirmed = Some(first);
            match self.rate(&record.finding) {
                Reruns { runs: 0, .. } => record.finding.reruns = confirmed,
                Reruns { seen: 0, .. } => record.finding = Finding { reruns: confirmed, ..original },
                rate => record.finding.reruns = Some(rate),
            }
        }
        self.save(record);
    }

    /// Without a `choice`, the first violation that is like the finding's counts.
    ///
    /// To be sure of a hang takes long, so a smaller scenario is kept on the first sign of it. Only the smallest
    /// is then played out, or else the one before it.
    pub fn make_small(
        &mut self,
        record: &mut SavedFinding,
        end: Option<Instant>,
        pace: Pace,
        mut choice: Option<Choice>,
    ) {
        let Finding { played, violation: wanted, steps, .. } = record.finding.clone();
        if let Some((out, slot)) = self.setup.out.zip(record.slot.as_ref()) {
            self.saved(out.save_original(slot, &played));
        }
        let own_end = Instant::now() + self.setup.shrink_time;
        let budget =
            Budget::new(end.map_or(own_end, |end| end.min(own_end)), self.capabilities.deterministic);
        let (mut best, mut suspects, haste) = (None, Vec::new(), pace.sign_of_hang);
        let start = Failure { scenario: played.clone(), violation: wanted.clone() };
        let mut replay = |candidate: &Scenario| {
            if !self.setup.may_shrink_to(candidate, &played, &wanted) {
                return None;
            }
            let (seen, look) = match &mut choice {
                None => self.replay(candidate, &wanted, haste),
                Some(choice) => {
                    let look = self.look(candidate, haste, &mut |_| false);
                    let like = look.outcome.violations.iter().filter(|seen| self.is_like(seen, &wanted));
                    let like = Some(Vec::from_iter(like)).filter(|like| !like.is_empty());
                    (like.and_then(|like| choice(candidate, &look.outcome, like)), look)
                }
            };
            let Some(seen) = seen else {
                let history = look.outcome.history.as_ref().filter(|_| look.cut == Some(Cut::Haste))?;
                let step =
                    history.failure.as_ref().map_or(candidate.steps.len().checked_sub(1), |own| own.step);
                let suspect = Failure::new(candidate, &look.outcome, &Violation { step, ..wanted.clone() });
                suspects.push(suspect.scenario.clone());
                return Some(suspect);
            };
            suspects.clear();
            let (candidate, outcome, seen) = best.insert((candidate.clone(), look.outcome, seen));
            Some(Failure::new(candidate, outcome, seen))
        };
        deadline::within(Some(budget.deadline), || shrink(start, budget, &mut replay));
        let played_out = suspects.into_iter().rev().find_map(|suspect| {
            let (seen, look) = self.replay(&suspect, &wanted, None);
            Some((suspect, look.outcome, seen?))
        });
        if let Some((scenario, outcome, seen)) = played_out.or(best) {
            show(&mut record.finding, &scenario, &outcome, &seen);
        }
        record.finding.shrunk_from = Some(steps);
    }
}
