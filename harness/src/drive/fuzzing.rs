//! `fuzz`: generates cases on several threads, and examines what they find.

use std::collections::BTreeSet;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use schedcheck_models::{Capabilities, Scenario, Target, TargetError, Violation};
use schedcheck_reports::{Report, Reruns};

use super::campaign::{Campaign, LEAST_SHRINKING, MOST_FAILURES, MOST_LISTED, MOST_UNSUPPORTED};
use super::demands::{Origin, Play};
use super::examine::{Case, Examiner, SavedFinding, is_alike, is_cut_short};
use super::groups::{Claim, Groups};
use super::setup::{Event, Setup};
use super::totals::Totals;
use super::upkeep::Upkeep;
use crate::{interrupt, runner};

#[derive(Default)]
struct Progress {
    started: u64,
    /// The numbers of the cases that are being played or examined.
    open: BTreeSet<u64>,
    has_stopped: bool,
    failures_in_a_row: u32,
    deaths_in_a_row: u32,
    unsupported_in_a_row: u32,
    unsupported: u64,
    /// How much of the campaign's time has gone into confirming and shrinking.
    examining: Duration,
    unsupported_reasons: BTreeSet<String>,
    totals: Totals,
    groups: Groups,
    upkeep: Upkeep,
}

struct Fuzzing<'a> {
    setup: &'a Setup<'a>,
    campaign: &'a Campaign,
    began: Instant,
    progress: Mutex<Progress>,
    changed: Condvar,
}

/// An open case. It closes even in a panic, so that no other thread waits for it forever.
struct Open<'a>(&'a Fuzzing<'a>, u64);

impl Drop for Open<'_> {
    fn drop(&mut self) {
        let mut progress = self.0.lock();
        progress.open.remove(&self.1);
        progress.has_stopped |= std::thread::panicking();
        self.0.changed.notify_all();
    }
}

/// Case `i` depends only on the seed, `i` and the target. On a deterministic target the findings do
/// not depend on the number of jobs either.
pub fn fuzz(setup: &Setup, campaign: &Campaign) -> Report {
    let began = Instant::now();
    let fuzzing = Fuzzing { setup, campaign, began, progress: Mutex::default(), changed: Condvar::new() };
    let cases = campaign.own_cases().unwrap_or(u64::MAX);
    let target = setup.on_targets(cases, |target, capabilities| fuzzing.work(target, capabilities));
    let mut progress = fuzzing.progress.into_inner().unwrap_or_else(PoisonError::into_inner);
    progress.totals.require_a_start();
    let unsaved = progress.groups.unsaved;
    let report = progress.totals.report(target, progress.groups.into_findings(), setup.fail_on, began);
    Report {
        seed: campaign.used_seed(),
        campaign: Some(campaign.part(setup)),
        known_entries: progress.upkeep.results(&setup.known),
        site: campaign.site_report(),
        unsaved,
        unsupported_cases: progress.unsupported,
        unsupported_reasons: progress.unsupported_reasons.into_iter().collect(),
        ..report
    }
}

impl Fuzzing<'_> {
    fn lock(&self) -> MutexGuard<'_, Progress> {
        self.progress.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn lock_when(&self, is_ready: impl Fn(&Progress) -> bool) -> MutexGuard<'_, Progress> {
        let waited =
            self.changed.wait_while(self.lock(), |progress| !progress.has_stopped && !is_ready(progress));
        waited.unwrap_or_else(PoisonError::into_inner)
    }

    fn open_next(&self) -> Option<Open<'_>> {
        let mut progress = self.lock();
        let is_done = self.campaign.own_cases().is_some_and(|cases| progress.started >= cases)
            || self.campaign.time.is_some_and(|time| self.began.elapsed() >= time);
        if is_done || progress.has_stopped || interrupt::is_requested() {
            return None;
        }
        let number = self.campaign.case_number(progress.started);
        progress.started += 1;
        progress.open.insert(number);
        Some(Open(self, number))
    }

    /// The first cases on a site are the jobs of its trace.
    fn own_jobs(&self, case: u64) -> Option<&Scenario> {
        self.campaign.site.as_ref()?.own_jobs.get(usize::try_from(case).ok()?)
    }

    fn work(&self, target: &mut dyn Target, capabilities: &Capabilities) {
        if let Some(needed) = self.campaign.lacked_for_area(&capabilities.features) {
            let needed: Vec<&str> = needed.iter().map(|feature| feature.word()).collect();
            return self
                .lock()
                .totals
                .problem(format!("the area is unsupported: it needs {}", needed.join(" or ")));
        }
        if let Some(problem) = self.campaign.site_problem(&capabilities.features) {
            return self.lock().totals.problem(problem);
        }
        let mut examiner = Examiner { setup: self.setup, target, capabilities, problems: Vec::new() };
        while let Some(open) = self.open_next() {
            let number = open.1;
            // A case goes on past a violation, as it will once that is known, so that none hides behind another.
            let mut ends = |violation: &Violation| self.setup.fail_fast && self.setup.fails(violation);
            let (scenario, outcome) = match self.own_jobs(number) {
                Some(scenario) => {
                    let mut outcome = runner::record(examiner.target, capabilities, scenario, &mut ends);
                    self.setup.uncover(&mut outcome.violations);
                    (scenario.clone(), outcome)
                }
                None => {
                    let generator = self.campaign.tuned_generator(number, capabilities);
                    let (scenario, outcome) = examiner.generate(generator, &mut ends);
                    (Scenario { name: self.campaign.case_name(number), ..scenario }, outcome)
                }
            };
            if is_cut_short(&outcome) {
                break;
            }
            let seconds = self.began.elapsed().as_secs_f64();
            let case = Case { number, seconds, source: None, scenario: &scenario, outcome: &outcome };
            if self.examine(&mut examiner, &case) {
                self.count(&case, capabilities);
            }
            (self.setup.watch)(Event::CaseEnded);
        }
        examiner.problems.iter().for_each(|problem| self.lock().totals.problem(problem));
    }

    /// Returns false if the case must not count: `fail_fast` ended the run before its turn, or a signal
    /// may have caused what it shows.
    fn examine(&self, examiner: &mut Examiner, case: &Case) -> bool {
        let known = &self.setup.known;
        let violations = if self.setup.fail_fast { case.distinct(known) } else { case.uncovered(known) };
        if violations.is_empty() {
            return true;
        }
        // What is a repeat depends on what came before, so findings that must repeat go in order.
        let in_order = examiner.capabilities.deterministic;
        let progress = self.lock_when(|progress| !in_order || progress.open.first() == Some(&case.number));
        if self.setup.fail_fast && progress.groups.has_failed(self.setup.fail_on) {
            return false;
        }
        drop(progress);
        for (index, &violation) in violations.iter().enumerate() {
            if let Some((entry, _)) = known.find(violation) {
                self.lock().groups.count_known(entry, 1, || examiner.record(case, violation).finding);
                continue;
            }
            let is_first =
                !violations[..index].iter().any(|other| is_alike(other, violation) && known.is_new(other));
            let claim = self.claim(violation, is_first.into());
            let began = Instant::now();
            match claim {
                Claim::Repeat => {}
                _ if interrupt::taints(self.began + Duration::from_secs_f64(case.seconds)) => {
                    self.lock().groups.release(violation);
                    self.changed.notify_all();
                    return false;
                }
                Claim::Save => self.save_raw(examiner, case, violation),
                Claim::Examine => {
                    let mut record = examiner.record(case, violation);
                    examiner.shrink(&mut record, self.shrinking_end(began));
                    self.lock().examining += began.elapsed() / self.setup.jobs.max(1) as u32;
                    self.settle(record);
                    // Shrinking may have led to another signature, and so to another bug.
                    if !self.setup.fail_fast && self.lock_for(violation).groups.claim_room(violation) {
                        self.save_raw(examiner, case, violation);
                    }
                }
            }
        }
        true
    }

    /// It is not played again, so on a target that is not deterministic it is as sure as others of its kind.
    fn save_raw(&self, examiner: &mut Examiner, case: &Case, violation: &Violation) {
        let is_sure = examiner.capabilities.deterministic || self.lock().groups.has_confirmed(violation);
        self.settle(examiner.record_raw(case, violation, (!is_sure).then_some(Reruns { seen: 0, runs: 0 })));
    }

    fn settle(&self, record: SavedFinding) {
        let mut progress = self.lock();
        for slot in progress.groups.settle(record).into_iter().filter_map(|repeat| repeat.slot) {
            self.setup.out.inspect(|out| out.withdraw(&slot));
        }
        progress.has_stopped |= self.setup.fail_fast && progress.groups.has_failed(self.setup.fail_on);
        self.changed.notify_all();
    }

    /// Waits until no other thread works on a violation of this kind.
    fn lock_for(&self, violation: &Violation) -> MutexGuard<'_, Progress> {
        self.lock_when(|progress| !progress.groups.is_pending(violation))
    }

    fn claim(&self, violation: &Violation, cases: u64) -> Claim {
        let mut progress = self.lock_for(violation);
        let is_pressed = self.campaign.time.is_some_and(|time| progress.examining > time / 4);
        progress.groups.claim(violation, cases, is_pressed)
    }

    /// Findings share half of a campaign's time, so that the first few cannot end the search for others.
    fn shrinking_end(&self, began: Instant) -> Option<Instant> {
        let time = self.campaign.time?;
        let share = (time / 2).saturating_sub(self.lock().examining) / 5;
        Some((began + share.max(LEAST_SHRINKING)).min(self.began + time + time / 4))
    }

    fn count(&self, case: &Case, declared: &Capabilities) {
        let progress = &mut *self.lock();
        progress.totals.add(case.outcome);
        let (cluster, outcome) = (&case.scenario.cluster, case.outcome);
        let origin = self.own_jobs(case.number).map_or(self.campaign.origin(), |_| Origin::Written);
        progress.totals.demands.weigh(&Play { cluster, declared, outcome, origin });
        if outcome.promises.is_some() {
            progress.deaths_in_a_row = 0;
        } else if outcome.died_at_start() {
            progress.deaths_in_a_row += 1;
            if progress.deaths_in_a_row == MOST_FAILURES {
                progress.totals.problem(format!("the scheduler died at {MOST_FAILURES} starts in a row"));
                progress.has_stopped = true;
            }
        }
        progress.upkeep.meet(&self.setup.known, case.outcome, case.number, &case.scenario.name);
        let Some(error) = &case.outcome.error else {
            (progress.failures_in_a_row, progress.unsupported_in_a_row) = (0, 0);
            return;
        };
        match error {
            TargetError::Unavailable(_) => {
                progress.totals.problem(error);
                progress.has_stopped = true;
            }
            TargetError::Unsupported(why) => {
                if progress.unsupported_reasons.len() < MOST_LISTED {
                    progress.unsupported_reasons.insert(why.clone());
                }
                progress.unsupported += 1;
                progress.unsupported_in_a_row += 1;
                if progress.unsupported_in_a_row == MOST_UNSUPPORTED {
                    progress.totals.problem(format!("{MOST_UNSUPPORTED} cases in a row ended so: {error}"));
                    progress.has_stopped = true;
                }
            }
            TargetError::Adapter(_) | TargetError::Died { .. } => {
                progress.failures_in_a_row += 1;
                progress.has_stopped |= progress.failures_in_a_row >= MOST_FAILURES;
                if progress.totals.problems.len() < MOST_LISTED {
                    let saved =
                        self.setup.out.map(|out| out.save_scenario(&out.claim("problems")?, case.scenario));
                    let replay = saved.and_then(Result::ok).map(|command| format!("\nreplay: {command}"));
                    progress.totals.problem(format!(
                        "case {}: {error}{}",
                        case.number,
                        replay.unwrap_or_default()
                    ));
                }
            }
        }
    }
}
