//! `diff`: plays the same scenarios on two targets, and reports what broke, what healed and what differs.

mod compare;
mod comparing;
mod echo;
mod pair;
mod results;
mod schedule;

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use schedcheck_models::{Capabilities, Scenario, Target, TargetError};
use schedcheck_reports::{Change, Comparison, DiffReport};

pub use self::comparing::{Against, Cases};
pub use self::schedule::first_difference;

use self::compare::Comparer;
pub(super) use self::comparing::LEAST_COMPARED;
use self::comparing::{Comparing, MOST_EXCUSED};
use self::pair::{Outcomes, Pair, Side};
use super::campaign::{Campaign, MOST_FAILURES, MOST_LISTED, MOST_UNSUPPORTED};
use super::demands::{Origin, Play};
use super::examine::{Case, is_cut_short};
use super::setup::{Event, Setup};
use super::suite::was_turned_away;
use crate::interrupt;
use crate::scenario::Written;

pub fn diff(setup: &Setup, against: &Against, cases: Cases) -> DiffReport {
    let time = if let Cases::Generated(campaign) = cases { campaign.time } else { None };
    diff_within(setup, against, cases, time.unwrap_or_default().max(MOST_EXCUSED))
}

/// `overrun` is how far the examining of the first cases may pass a campaign's time.
pub(super) fn diff_within(setup: &Setup, against: &Against, cases: Cases, overrun: Duration) -> DiffReport {
    let setup = &setup.on_own_cluster(matches!(cases, Cases::Generated(own) if own.own_cluster().is_some()));
    let (count, time, seed) = match cases {
        Cases::Written(scenarios) => (scenarios.len() as u64, None, None),
        Cases::Generated(campaign) => {
            (campaign.own_cases().unwrap_or(u64::MAX), campaign.time, campaign.used_seed())
        }
    };
    let began = Instant::now();
    let run = Comparing { setup, against, cases, count, time, overrun, began, results: Mutex::default() };
    let target = setup.on_targets(count, |target, capabilities| run.work(target, capabilities));
    if let Cases::Generated(campaign) = cases {
        run.require_enough(campaign);
    }
    let mut compared = run.results.into_inner().unwrap_or_else(PoisonError::into_inner).report(
        target,
        seed,
        setup.fail_on,
        began,
    );
    if let Cases::Generated(campaign) = cases {
        compared.report.site = campaign.site_report();
    }
    compared
}

/// A campaign on a site begins with the jobs of its trace.
fn own_jobs(campaign: &Campaign, case: u64) -> Option<&Scenario> {
    campaign.site.as_ref()?.own_jobs.get(usize::try_from(case).ok()?)
}

impl Comparing<'_> {
    /// One case is no campaign, unless it is the one that given bytes make. Nothing merges the shards of a `diff`.
    fn require_enough(&self, campaign: &Campaign) {
        let mut results = self.lock();
        let least = match results.started < self.count {
            true => LEAST_COMPARED.min(self.count),
            false if campaign.bytes.is_none() => 2,
            false => 1,
        };
        let compared = results.compared();
        let has_other_cause =
            results.has_stopped || results.has_failed(self.setup.fail_on) || interrupt::is_requested();
        if (1..least).contains(&compared) && !has_other_cause {
            let cure = "give it more --time or --cases";
            results.totals.problem(format!(
                "a pass needs {least} compared cases, and the campaign had {compared}; {cure}"
            ));
        }
    }

    fn next(&self) -> Option<u64> {
        let mut results = self.lock();
        let is_done = results.has_stopped
            || interrupt::is_requested()
            || results.started >= self.count
            || self.is_out_of_time(&results)
            || (self.setup.fail_fast && results.has_failed(self.setup.fail_on));
        results.started += u64::from(!is_done);
        (!is_done).then(|| results.started - 1)
    }

    fn work(&self, target: &mut dyn Target, capabilities: &Capabilities) {
        let mut against = (self.against.new_target)();
        let declared = match against.describe() {
            Ok(declared) => declared,
            Err(error) => return self.lock().totals.problem(format!("--against: {error}")),
        };
        self.lock().against = declared.clone();
        let either = &capabilities.features | &declared.features;
        let pair = Pair::new([target, &mut *against], [capabilities.clone(), declared], &self.setup.checks);
        self.lock().unsupported_reasons.extend(pair.lacking(&either));
        if let Cases::Generated(campaign) = self.cases {
            if let Some(problem) = campaign.site_problem(&pair.shared.features) {
                return self.lock().totals.problem(problem);
            }
            if let Some(needed) = campaign.lacked_for_area(&pair.shared.features) {
                let why = pair.lacking(&needed.iter().copied().collect()).join("; ");
                return self.lock().totals.problem(format!("the area is unsupported: {why}"));
            }
        }
        let setups = [
            Setup {
                known: self.setup.known.clone(),
                fail_on: self.setup.fail_on,
                checks: self.setup.checks.clone(),
                ..Setup::new(self.setup.new_target)
            },
            Setup {
                known: self.setup.known.for_other(&pair.declared[1]),
                checks: self.setup.checks.clone(),
                ..Setup::new(self.against.new_target)
            },
        ];
        let mut comparer = Comparer { run: self, pair, setups, since: Instant::now() };
        while let Some(nth) = self.next() {
            match self.cases {
                Cases::Written(scenarios) => self.written(&mut comparer, nth, &scenarios[nth as usize]),
                Cases::Generated(campaign) => {
                    self.generated(&mut comparer, campaign.case_number(nth), campaign)
                }
            }
            (self.setup.watch)(Event::CaseEnded);
        }
    }

    fn written(&self, comparer: &mut Comparer, number: u64, written: &Written) {
        let Written { source, scenario } = written;
        written.problems().for_each(|problem| self.lock().totals.problem(problem));
        let lacking = comparer.pair.lacking(&scenario.features());
        let (change, why) = if lacking.is_empty() {
            let played = comparer.pair.play(scenario);
            self.judge(comparer, number, Some(source), scenario, &played)
        } else {
            (Change::Unsupported, Some(lacking.join("; ")))
        };
        let mut results = self.lock();
        *results.counts.entry(change).or_default() += 1;
        let comparison = Comparison { name: scenario.name.clone(), source: source.clone(), change, why };
        results.comparisons.insert(number, comparison);
    }

    fn generated(&self, comparer: &mut Comparer, number: u64, campaign: &Campaign) {
        let (scenario, played) = match own_jobs(campaign, number) {
            Some(own) => (own.clone(), comparer.pair.play(own)),
            None => {
                let (scenario, played) = comparer
                    .pair
                    .generate(self.setup.restrain(campaign.generator(number, &comparer.pair.shared)));
                (Scenario { name: campaign.case_name(number), ..scenario }, played)
            }
        };
        let (change, why) = self.judge(comparer, number, None, &scenario, &played);
        let results = &mut *self.lock();
        *results.counts.entry(change).or_default() += 1;
        match change {
            Change::Unsupported => results.unsupported_in_a_row += 1,
            Change::Inconclusive => results.failures_in_a_row += 1,
            _ => (results.unsupported_in_a_row, results.failures_in_a_row) = (0, 0),
        }
        if change == Change::Unsupported && results.unsupported_reasons.len() < MOST_LISTED {
            results.unsupported_reasons.extend(why);
        }
        if results.unsupported_in_a_row == MOST_UNSUPPORTED {
            results.totals.problem(format!("{MOST_UNSUPPORTED} cases in a row were unsupported"));
        }
        if played.died_at_start().next().is_some() {
            results.deaths_in_a_row += 1;
        } else if change != Change::Unsupported {
            results.deaths_in_a_row = 0;
        }
        if results.deaths_in_a_row == MOST_FAILURES {
            results.totals.problem(format!("a scheduler died at {MOST_FAILURES} starts in a row"));
        }
        results.has_stopped |= results.failures_in_a_row.max(results.deaths_in_a_row) >= MOST_FAILURES
            || results.unsupported_in_a_row >= MOST_UNSUPPORTED;
    }

    fn weigh(&self, pair: &Pair, number: u64, scenario: &Scenario, played: &Outcomes) {
        let results = &mut *self.lock();
        let origin = match self.cases {
            Cases::Generated(campaign) if own_jobs(campaign, number).is_none() => campaign.origin(),
            _ => Origin::Written,
        };
        let both = [&mut results.totals.demands, &mut results.demands_on_against];
        for (side, demands) in Side::BOTH.into_iter().zip(both) {
            // A generated case that `--target` did not play to its end has no steps for `--against`.
            let first = played.outcome(Side::Target);
            if side == Side::Target
                || origin == Origin::Written
                || (first.error.is_none() && !first.died_at_start())
            {
                let (declared, outcome) = (&pair.declared[side as usize], played.outcome(side));
                demands.weigh(&Play { cluster: &scenario.cluster, declared, outcome, origin });
            }
        }
    }

    fn judge(
        &self,
        comparer: &mut Comparer,
        number: u64,
        source: Option<&str>,
        scenario: &Scenario,
        played: &Outcomes,
    ) -> (Change, Option<String>) {
        if Side::BOTH.iter().any(|&side| is_cut_short(played.outcome(side)))
            || (played.has_death() && interrupt::taints(Instant::now()))
        {
            return (Change::Inconclusive, Some("the run was interrupted".into()));
        }
        self.weigh(&comparer.pair, number, scenario, played);
        let is_unsupported = |error: &TargetError| matches!(error, TargetError::Unsupported(_));
        if let Some((side, error)) = played.errors().min_by_key(|(_, error)| is_unsupported(error)) {
            let why = format!("{}: {error}", side.option());
            if is_unsupported(error) {
                let Some(dead) = played.died_at_start().next() else {
                    return (Change::Unsupported, Some(why));
                };
                let death = &played.outcome(dead).violations[0];
                return (comparer.undecided(dead, death, number, &why), Some(why));
            }
            let mut results = self.lock();
            if matches!(error, TargetError::Unavailable(_)) {
                results.has_stopped = true;
                results.totals.problem(why);
            } else if results.totals.problems.len() < MOST_LISTED {
                let out = if side == Side::Target { self.setup.out } else { self.against.out };
                let saved = out.map(|out| out.save_scenario(&out.claim("problems")?, scenario));
                let replay = saved.and_then(Result::ok).map(|command| format!("\nreplay: {command}"));
                let name = source.unwrap_or(&scenario.name);
                results.totals.problem(format!("{name}: {why}{}", replay.unwrap_or_default()));
            }
            return (Change::Inconclusive, Some(format!("{} could not play it", side.option())));
        }
        let outcome = played.outcome(Side::Target);
        self.lock().totals.add(outcome);
        let case = Case { number, seconds: self.began.elapsed().as_secs_f64(), source, scenario, outcome };
        comparer.since = Instant::now();
        let changes = comparer.compare(&case, played);
        self.lock().examining += self.share_of(comparer.since);
        // What is tolerated does not make a case count as compared.
        let is_void = self.setup.fail_on.is_some()
            && was_turned_away(&scenario.steps, outcome)
            && !played.has_death()
            && !self.lock().has_failed(self.setup.fail_on);
        match changes.into_iter().min().filter(|change| *change != Change::Broke || !is_void) {
            Some(change) => (change, None),
            None if played.died_at_start().count() == 2 => {
                // A generated case counts against the demands instead.
                let death = &outcome.violations[0];
                if let Some(source) = source.filter(|_| self.setup.known.is_new(death)) {
                    self.lock()
                        .totals
                        .problem(format!("{source}: neither scheduler starts: {}", death.observed));
                }
                (Change::Undecided, Some("both schedulers died as they started".into()))
            }
            None if played.has_death() => (Change::Undecided, Some("both schedulers died".into())),
            None if outcome.steps == 0 => (Change::Undecided, Some("no step was played".into())),
            None if was_turned_away(&scenario.steps, outcome) => {
                (Change::Undecided, Some("every submission was refused".into()))
            }
            None => (Change::Same, None),
        }
    }
}
