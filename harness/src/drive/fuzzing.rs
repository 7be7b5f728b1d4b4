//! `fuzz`: generates cases on several threads, and examines what they find.

mod findings;
mod opening;

use std::collections::BTreeSet;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use schedcheck_models::{Capabilities, Scenario, Target, TargetError, Violation};
use schedcheck_reports::{CampaignPart, EarlierFinding, Report, SlowCase};

use super::campaign::{Campaign, MOST_FAILURES, MOST_LISTED, MOST_UNSUPPORTED};
use super::demands::{Origin, Play};
use super::examine::{Case, Examiner, is_cut_short};
use super::gate::Baseline;
use super::groups::Groups;
use super::night::{Night, Timetable};
use super::setup::{Event, Setup};
use super::timed::{Cut, Timed};
use super::totals::Totals;
use super::upkeep::Upkeep;
use crate::runner::{self, Outcome};
use crate::{deadline, interrupt};

#[derive(Default)]
struct Progress {
    started: u64,
    /// The numbers of the cases that are being played or examined.
    open: BTreeSet<u64>,
    has_stopped: bool,
    /// Too little time is left for another case.
    has_closed: bool,
    /// How many findings of earlier runs have been taken, and how many of those are done.
    earlier_taken: usize,
    earlier_done: usize,
    earlier: Vec<EarlierFinding>,
    slow_cases: Vec<SlowCase>,
    against: Option<String>,
    failures_in_a_row: u32,
    deaths_in_a_row: u32,
    unsupported_in_a_row: u32,
    unsupported: u64,
    whole_cases: u64,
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
    night: &'a Night<'a>,
    timetable: Timetable,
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
    fuzz_night(setup, campaign, Night::default())
}

pub fn fuzz_night(setup: &Setup, campaign: &Campaign, mut night: Night) -> Report {
    let setup = &setup.on_own_cluster(campaign.own_cluster().is_some());
    let began = Instant::now();
    let timetable = Timetable { began, time: campaign.time };
    night.earlier.sort_by_key(|earlier| earlier.rank());
    let fuzzing = Fuzzing {
        setup,
        campaign,
        night: &night,
        timetable,
        progress: Mutex::default(),
        changed: Condvar::new(),
    };
    let cases = campaign.own_cases().unwrap_or(u64::MAX);
    let target = setup.on_pairs(cases, night.against, |target, capabilities, baseline| {
        deadline::within(timetable.end(), || fuzzing.work(target, capabilities, baseline));
    });
    let mut progress = fuzzing.progress.into_inner().unwrap_or_else(PoisonError::into_inner);
    progress.totals.require_a_start();
    if progress.whole_cases < (progress.slow_cases.len() as u64).max(progress.has_closed.into()) {
        progress.totals.problem("most cases were cut short; give more --time or --case-time");
    }
    progress.earlier.sort_by(|a, b| (a.folder.len(), &a.folder).cmp(&(b.folder.len(), &b.folder)));
    let unsaved = progress.groups.unsaved;
    let report = progress.totals.report(target, progress.groups.into_findings(), setup.fail_on, began);
    Report {
        seed: campaign.used_seed(),
        campaign: Some(CampaignPart { against: progress.against, ..campaign.part(setup) }),
        earlier: progress.earlier,
        slow_cases: progress.slow_cases,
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
            || progress.has_closed
            || deadline::has_passed();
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

    fn work(
        &self,
        target: &mut dyn Target,
        capabilities: &Capabilities,
        mut baseline: Option<&mut Baseline>,
    ) {
        if let Some(baseline) = &mut baseline {
            self.lock().against = Some(baseline.name());
            baseline.bound_by(self.night.case_time());
        }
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
        self.revisit_all(&mut examiner, baseline.as_deref_mut());
        while let Some(open) = self.open_next() {
            let number = open.1;
            let Some((scenario, mut outcome, is_whole)) = self.play(&mut examiner, number) else { break };
            self.setup.uncover(&mut outcome.violations);
            let seconds = self.timetable.began.elapsed().as_secs_f64();
            let case = Case { number, seconds, source: None, scenario: &scenario, outcome: &outcome };
            if self.examine(&mut examiner, baseline.as_deref_mut(), &case) {
                self.count(&case, capabilities, is_whole);
            }
            (self.setup.watch)(Event::CaseEnded);
        }
        examiner.problems.iter().for_each(|problem| self.lock().totals.problem(problem));
    }

    /// Plays a case, and says whether that was to its end. Returns nothing if the campaign is over and the case
    /// does not count.
    fn play(&self, examiner: &mut Examiner, number: u64) -> Option<(Scenario, Outcome, bool)> {
        let (declared, is_gated, began) =
            (examiner.capabilities, self.night.against.is_some(), Instant::now());
        // A case goes on past a violation, as it will once that is known, so that none hides behind another.
        let mut ends =
            |violation: &Violation| self.setup.fail_fast && !is_gated && self.setup.fails(violation);
        // Most cases find nothing, so one is recorded only if it could not be played again the same.
        let play = if declared.deterministic { runner::generate } else { runner::record_generated };
        let bound = began.checked_add(self.night.case_time());
        let mut timed = Timed::new(examiner.target, bound, None);
        let closing = self.timetable.closing(is_gated || !declared.deterministic);
        let (scenario, mut outcome) = deadline::within(closing, || match self.own_jobs(number) {
            Some(scenario) => (
                scenario.clone(),
                runner::record(&mut timed, self.setup.rules(declared), scenario, &mut ends),
            ),
            None => {
                let generator = self.setup.restrain(self.campaign.tuned_generator(number, declared));
                let (scenario, outcome) = play(&mut timed, self.setup.rules(declared), generator, &mut ends);
                (Scenario { name: self.campaign.case_name(number), ..scenario }, outcome)
            }
        });
        let took = began.elapsed();
        let Some(cut) = timed.cut.filter(|_| !interrupt::is_requested()) else {
            return (!is_cut_short(&outcome)).then_some((scenario, outcome, true));
        };
        self.lock().has_closed |= cut == Cut::Deadline;
        if self.timetable.is_half(timed.silence) && !timed.silence.is_zero() {
            let silence = timed.silence.as_secs_f64();
            outcome.error = Some(TargetError::Adapter(format!(
                "it had given no answer for {silence:.1} s when --time ended"
            )));
            return Some((scenario, outcome, false));
        } else if cut == Cut::Bound || (self.timetable.is_half(took) && outcome.steps > 0) {
            self.save_slow(number, &scenario, took);
        }
        outcome.error = None;
        (cut == Cut::Bound || outcome.steps > 0 || !outcome.violations.is_empty())
            .then_some((scenario, outcome, false))
    }

    fn save_slow(&self, case: u64, scenario: &Scenario, took: Duration) {
        let mut progress = self.lock();
        let out = self.setup.out.filter(|_| progress.slow_cases.len() < MOST_LISTED);
        let replay =
            out.and_then(|out| out.claim("slow").and_then(|slot| out.save_scenario(&slot, scenario)).ok());
        progress.slow_cases.push(SlowCase {
            case,
            seconds: took.as_secs_f64(),
            steps: scenario.steps.len(),
            replay,
        });
    }

    fn count(&self, case: &Case, declared: &Capabilities, is_whole: bool) {
        let progress = &mut *self.lock();
        progress.totals.add(case.outcome);
        let (cluster, outcome) = (&case.scenario.cluster, case.outcome);
        let origin = self.own_jobs(case.number).map_or(self.campaign.origin(), |_| Origin::Written);
        if is_whole {
            progress.totals.demands.weigh(&Play { cluster, declared, outcome, origin });
        }
        progress.whole_cases += u64::from(is_whole);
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
