//! Examines what tells the two targets apart in one case: saves it, confirms it and shrinks it.

use std::io;
use std::time::Instant;

use schedcheck_models::{Scenario, Signature, Subject, Violation};
use schedcheck_reports::{Change, Difference, Finding, Parting, Reruns, Status};

use super::comparing::Comparing;
use super::echo::Echo;
use super::pair::{Outcomes, Pair, Side};
use crate::drive::examine::{Case, Examiner, RERUNS, SavedFinding, history_of, is_alike};
use crate::drive::groups::Claim;
use crate::drive::setup::{Event, Setup};
use crate::out::{OutDir, Slot};
use crate::runner::Outcome;
use crate::scenario::{cluster_lines, step_line};
use crate::shrink::{Budget, Failure, shrink};

/// One thread's two targets.
pub(super) struct Comparer<'a, 'b> {
    pub run: &'a Comparing<'a>,
    pub pair: Pair<'b>,
    /// For each side: what is known of it, and no output folder.
    pub setups: [Setup<'a>; 2],
    /// When it began to examine its case.
    pub since: Instant,
}

impl Comparer<'_, '_> {
    /// `case` has the outcome of `--target`. Returns what holds for the case, or nothing if it is the same.
    pub fn compare(&mut self, case: &Case, played: &Outcomes) -> Vec<Change> {
        let mut changes = Vec::new();
        for side in Side::BOTH {
            let is_shared = |own: &&Violation| !own.consequence && self.is_shared(played, side, own);
            for violation in played.outcome(side).violations.iter().filter(is_shared) {
                self.run.lock().note_on_both(violation, case.number);
            }
            let own = Outcome { violations: self.own(played, side), ..Outcome::default() };
            let (own, known) = (Case { outcome: &own, ..*case }, &self.setups[side as usize].known);
            let takes_all = case.source.is_none() && !self.run.setup.fail_fast;
            let violations = if takes_all { own.uncovered(known) } else { own.distinct(known) };
            for (index, &violation) in violations.iter().enumerate() {
                let is_first = !violations[..index].iter().any(|other| is_alike(other, violation));
                changes.extend(match self.pair.echo(played, side, violation) {
                    Echo::CannotSay(why) => Some(self.undecided(side, violation, case.number, &why)),
                    _ => self.finding(side, case, played, violation, is_first.into()),
                });
            }
        }
        changes.extend(played.parting().map(|parting| self.difference(case, parting)));
        changes
    }

    fn is_shared(&self, played: &Outcomes, side: Side, violation: &Violation) -> bool {
        matches!(self.pair.echo(played, side, violation), Echo::HasIt)
    }

    /// The violations of `side` that the other does not have too.
    fn own(&self, played: &Outcomes, side: Side) -> Vec<Violation> {
        let (setup, mut own) = (&self.setups[side as usize], played.outcome(side).violations.clone());
        own.retain(|violation| violation.consequence || !self.is_shared(played, side, violation));
        setup.known.mark_consequences(&mut own);
        if setup.fail_on.is_some() {
            own.retain(|violation| !self.is_shared(played, side, violation));
            setup.uncover(&mut own);
        }
        own
    }

    pub fn undecided(&self, side: Side, violation: &Violation, case: u64, why: &str) -> Change {
        let why = format!("seen on {}, but {why}", side.option());
        let mut results = self.run.lock();
        results.has_open_question |= side == Side::Target && self.run.setup.fails(violation);
        results.note_undecided(violation, case, &why);
        Change::Undecided
    }

    fn out(&self, side: Side) -> Option<&OutDir> {
        if side == Side::Target { self.run.setup.out } else { self.run.against.out }
    }

    fn saved<T>(&self, result: io::Result<T>) -> Option<T> {
        result
            .map_err(|error| {
                self.run.lock().totals.problem(format!("a scenario could not be saved: {error}"))
            })
            .ok()
    }

    fn save(&self, side: Side, slot: &Option<Slot>, finding: &mut Finding) {
        if let Some((out, slot)) = self.out(side).zip(slot.as_ref()) {
            self.saved(out.save_finding(slot, finding));
        }
    }

    fn withdraw(&self, slots: impl IntoIterator<Item = Slot>) {
        if let Some(out) = self.out(Side::Target) {
            slots.into_iter().for_each(|slot| out.withdraw(&slot));
        }
    }

    fn describe(&mut self, side: Side, case: &Case, played: &Outcomes, violation: &Violation) -> Finding {
        let mut examiner = Examiner {
            setup: &self.setups[side as usize],
            target: &mut *self.pair.targets[side as usize],
            capabilities: &self.pair.declared[side as usize],
            problems: Vec::new(),
        };
        let mut finding =
            examiner.record(&Case { outcome: played.outcome(side), ..*case }, violation).finding;
        finding.histories.truncate(1);
        finding.histories.extend(history_of(played.outcome(side.other()), violation));
        if side == Side::Against {
            finding.known_entry.clear();
        }
        finding
    }

    fn budget(&self) -> Budget {
        Budget::new(self.run.shrinking_end(), self.pair.shared.deterministic)
    }

    /// Which entry of the known file accepts it.
    fn entry(&self, side: Side, violation: &Violation) -> Option<usize> {
        self.setups[side as usize].known.find(violation).map(|(number, _)| number)
    }

    /// A violation like `wanted` that only `side` has.
    fn alone(&self, played: &Outcomes, side: Side, wanted: &Violation) -> Option<Violation> {
        self.own(played, side).into_iter().find(|seen| {
            is_alike(seen, wanted)
                && !seen.consequence
                && self.entry(side, seen) == self.entry(side, wanted)
                && matches!(self.pair.echo(played, side, seen), Echo::LacksIt)
        })
    }

    /// How often `side` alone shows it again. Nothing, if the other side shows it after all.
    fn rate(&mut self, side: Side, scenario: &Scenario, wanted: &Violation) -> Option<Reruns> {
        let mut seen = 0;
        for _ in 0..RERUNS {
            let Some(played) = self.pair.replay(scenario) else { continue };
            if matches!(self.pair.echo(&played, side, wanted), Echo::HasIt) {
                return None;
            }
            seen += u32::from(self.alone(&played, side, wanted).is_some());
        }
        Some(Reruns { seen, runs: RERUNS })
    }

    /// Generated cases are grouped as in `fuzz`, where a repeat counts for `cases`.
    fn finding(
        &mut self,
        side: Side,
        case: &Case,
        played: &Outcomes,
        violation: &Violation,
        cases: u64,
    ) -> Option<Change> {
        if case.source.is_some() {
            return self.examine(side, case, played, violation, false);
        }
        let (entry, is_pressed) = (self.entry(side, violation), self.run.is_pressed(self.since));
        let claim = self.run.lock().claim(side, entry, violation, cases, is_pressed);
        match claim {
            Claim::Repeat => Some(side.change()),
            Claim::Save => self.examine(side, case, played, violation, false),
            Claim::Examine => {
                let change = self.examine(side, case, played, violation, true);
                let may_be_lost =
                    change == Some(side.change()) && entry.is_none() && !self.run.setup.fail_fast;
                if may_be_lost && self.run.lock().claim_room(side, violation) {
                    self.examine(side, case, played, violation, false);
                }
                change
            }
        }
    }

    fn examine(
        &mut self,
        side: Side,
        case: &Case,
        played: &Outcomes,
        violation: &Violation,
        shrinks: bool,
    ) -> Option<Change> {
        let entry = self.entry(side, violation);
        if side == Side::Against && !self.pair.shared.deterministic && self.run.is_pressed(self.since) {
            return Some(self.undecided(side, violation, case.number, "there was no time to rerun it"));
        }
        let mut finding = self.describe(side, case, played, violation);
        if !shrinks && case.source.is_none() {
            // There may be hundreds of these, each of a whole case.
            finding.histories.clear();
        }
        let folder = if side == Side::Target { "findings" } else { "healed" };
        let slot = self.out(side).and_then(|out| self.saved(out.claim(folder)));
        self.save(side, &slot, &mut finding);
        if !self.pair.shared.deterministic {
            finding.reruns = self.rate(side, &finding.played, &finding.violation);
            if finding.reruns.is_none() {
                self.withdraw(slot);
                self.run.lock().note_on_both(violation, case.number);
                return None;
            }
        }
        let has_returned = finding.reruns.is_none_or(|reruns| reruns.seen > 0);
        if !has_returned && (side == Side::Against || finding.known) {
            self.withdraw(slot);
            return Some(self.undecided(side, violation, case.number, "in none of its reruns"));
        }
        let has_time = side == Side::Target || !self.run.is_pressed(self.since);
        if shrinks && finding.status() == Status::Failed && has_time {
            (self.run.setup.watch)(Event::Found(&finding));
            if let Some((out, slot)) = self.out(side).zip(slot.as_ref()) {
                self.saved(out.save_original(slot, &finding.played));
            }
            finding = self.shrunk(side, case, finding);
        }
        self.save(side, &slot, &mut finding);
        let repeat = self.run.lock().settle(side, entry, SavedFinding { finding, slot });
        self.withdraw(repeat);
        Some(if has_returned { side.change() } else { Change::Undecided })
    }

    /// Each smaller scenario must still show it on one side alone.
    fn shrunk(&mut self, side: Side, case: &Case, original: Finding) -> Finding {
        let mut best = original.clone();
        let start = Failure { scenario: original.played.clone(), violation: original.violation.clone() };
        shrink(start, self.budget(), &mut |scenario| {
            self.run.setup.may_shrink_to(scenario, &original.played, &original.violation).then_some(())?;
            let played = self.pair.replay(scenario)?;
            let seen = self.alone(&played, side, &original.violation)?;
            best = self.describe(side, &Case { scenario, ..*case }, &played, &seen);
            Some(Failure { scenario: best.played.clone(), violation: best.violation.clone() })
        });
        if !self.pair.shared.deterministic {
            best.reruns = self.rate(side, &best.played, &best.violation);
            if best.reruns.is_none_or(|reruns| reruns.seen == 0) {
                return original;
            }
        }
        Finding { shrunk_from: Some(original.steps), ..best }
    }

    fn parts_again(&mut self, scenario: &Scenario, kind: &str) -> Option<Parting> {
        self.pair.replay(scenario)?.parting().filter(|parting| parting.kind == kind)
    }

    /// Cuts the steps after the difference, by bisection: a later step may be what makes it one.
    fn cut(&mut self, (scenario, parting): &mut (Scenario, Parting), deadline: Instant) {
        let mut too_few = 0;
        while too_few + 1 < scenario.steps.len() && Instant::now() < deadline {
            let mut prefix = scenario.clone();
            prefix.steps.truncate(usize::midpoint(too_few, scenario.steps.len()));
            match self.parts_again(&prefix, &parting.kind) {
                Some(sooner) => (*scenario, *parting) = (prefix, sooner),
                None => too_few = prefix.steps.len(),
            }
        }
    }

    fn shrink_difference(&mut self, best: &mut (Scenario, Parting)) {
        let budget = self.budget();
        self.cut(best, budget.deadline);
        shrink(as_failure(best), budget, &mut |scenario| {
            *best = (scenario.clone(), self.parts_again(scenario, &best.1.kind)?);
            Some(as_failure(best))
        });
        self.cut(best, budget.deadline);
    }

    fn difference(&mut self, case: &Case, parting: Parting) -> Change {
        let is_generated = case.source.is_none();
        if is_generated && self.run.lock().count_difference(&parting.kind) {
            return Change::Differs;
        }
        let has_time = !self.run.is_pressed(self.since);
        let reruns = (has_time && !self.pair.shared.deterministic).then(|| {
            let back = (1..=RERUNS).find(|_| self.parts_again(case.scenario, &parting.kind).is_some());
            Reruns { seen: back.is_some().into(), runs: back.unwrap_or(RERUNS) }
        });
        let mut best = (case.scenario.clone(), parting);
        let is_shrunk = is_generated && has_time && reruns.is_none_or(|reruns| reruns.seen > 0);
        if is_shrunk {
            self.shrink_difference(&mut best);
        }
        let (scenario, parting) = best;
        let outs = self.out(Side::Target).zip(self.out(Side::Against));
        let saved = outs.and_then(|(out, against)| self.saved(out.save_difference(against, &scenario)));
        let (slot, path, replay) =
            saved.map_or((None, None, None), |(slot, path, replay)| (Some(slot), Some(path), Some(replay)));
        let difference = Difference {
            parting,
            steps: scenario.steps.len(),
            shrunk_from: is_shrunk.then_some(case.scenario.steps.len()),
            scenario: path,
            replay,
            source: case.source.map(String::from),
            case: case.number,
            occurrences: 1,
            reruns,
            cluster_lines: cluster_lines(&scenario.cluster),
            step_lines: scenario.steps.iter().map(step_line).collect(),
            played: scenario,
        };
        // Another thread may have examined the same kind meanwhile.
        let mut results = self.run.lock();
        if is_generated && results.count_difference(&difference.parting.kind) {
            self.withdraw(slot);
        } else {
            results.differences.push(difference);
        }
        Change::Differs
    }
}

/// The shrinker starts from the job that a violation names.
fn as_failure((scenario, parting): &(Scenario, Parting)) -> Failure {
    let violation = Violation {
        invariant: String::new(),
        signature: Signature::default(),
        step: scenario.steps.len().checked_sub(1),
        time: parting.time,
        subjects: parting.job.map(Subject::Job).into_iter().collect(),
        expected: String::new(),
        observed: String::new(),
        consequence: false,
        custom_severity: None,
    };
    Failure { scenario: scenario.clone(), violation }
}
