//! Examines what tells the two targets apart in one case: saves it, confirms it and shrinks it.

use std::io;
use std::time::Instant;

use schedcheck_models::{Scenario, Signature, Subject, Violation};
use schedcheck_reports::{Change, Difference, Finding, Parting, Reruns, Status};

use super::Comparing;
use super::echo::Echo;
use super::pair::{Pair, Played, Side};
use crate::drive::examine::{Case, Examiner, RERUNS, Record, history_of, is_alike};
use crate::drive::{Event, Setup};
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
    pub fn compare(&mut self, case: &Case, played: &Played) -> Vec<Change> {
        let mut changes = Vec::new();
        for side in Side::BOTH {
            let mut own = Outcome::default();
            for violation in &played.outcome(side).violations {
                match self.pair.echo(played, side, violation) {
                    Echo::HasIt if !violation.consequence => {
                        self.run.lock().note_on_both(violation, case.number)
                    }
                    _ => own.violations.push(violation.clone()),
                }
            }
            self.setups[side as usize].known.mark_consequences(&mut own.violations);
            for violation in (Case { outcome: &own, ..*case }).distinct(&self.setups[side as usize].known) {
                changes.extend(match self.pair.echo(played, side, violation) {
                    Echo::CannotSay(why) => Some(self.undecided(side, violation, case.number, &why)),
                    _ => self.finding(side, case, played, violation),
                });
            }
        }
        changes.extend(played.parting().map(|parting| self.difference(case, parting)));
        changes
    }

    pub fn undecided(&self, side: Side, violation: &Violation, case: u64, why: &str) -> Change {
        let why = format!("seen on {}, but {why}", side.option());
        let mut results = self.run.lock();
        results.has_open_question |= side == Side::Target && self.run.setup.known.is_new(violation);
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

    fn withdraw(&self, slot: Option<Slot>) {
        self.out(Side::Target).zip(slot).inspect(|(out, slot)| out.withdraw(slot));
    }

    fn describe(&mut self, side: Side, case: &Case, played: &Played, violation: &Violation) -> Finding {
        let mut examiner = Examiner {
            setup: &self.setups[side as usize],
            target: &mut *self.pair.targets[side as usize],
            capabilities: &self.pair.declared[side as usize],
            problems: Vec::new(),
        };
        let mut finding =
            examiner.record(&Case { outcome: played.outcome(side), ..*case }, violation).finding;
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
    fn alone<'p>(&self, played: &'p Played, side: Side, wanted: &Violation) -> Option<&'p Violation> {
        played.outcome(side).violations.iter().find(|seen| {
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

    fn finding(&mut self, side: Side, case: &Case, played: &Played, violation: &Violation) -> Option<Change> {
        let change = if side == Side::Target { Change::Broke } else { Change::Healed };
        let entry = self.entry(side, violation);
        let is_generated = case.source.is_none();
        if is_generated && self.run.lock().count_repeat(side, entry, violation) {
            return Some(change);
        }
        if side == Side::Against && !self.pair.shared.deterministic && self.run.is_pressed(self.since) {
            return Some(self.undecided(side, violation, case.number, "there was no time to rerun it"));
        }
        let mut finding = self.describe(side, case, played, violation);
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
        if is_generated && finding.status() == Status::Failed && has_time {
            (self.run.setup.watch)(Event::Found(&finding));
            if let Some((out, slot)) = self.out(side).zip(slot.as_ref()) {
                self.saved(out.save_original(slot, &finding.played));
            }
            finding = self.shrunk(side, case, finding);
        }
        self.save(side, &slot, &mut finding);
        let repeat = self.run.lock().settle(side, entry, Record { finding, slot });
        self.withdraw(repeat);
        Some(if has_returned { change } else { Change::Undecided })
    }

    /// Each smaller scenario must still show it on one side alone.
    fn shrunk(&mut self, side: Side, case: &Case, original: Finding) -> Finding {
        let mut best = original.clone();
        let start = Failure { scenario: original.played.clone(), violation: original.violation.clone() };
        shrink(start, self.budget(), &mut |scenario| {
            let played = self.pair.replay(scenario)?;
            let seen = self.alone(&played, side, &original.violation)?;
            best = self.describe(side, &Case { scenario, ..*case }, &played, seen);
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
    };
    Failure { scenario: scenario.clone(), violation }
}
