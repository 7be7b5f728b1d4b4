//! `fuzz`: generates cases on several threads, and examines what they find.

use std::collections::BTreeSet;
use std::str::FromStr;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use schedcheck_judge::{Choices, Generator};
use schedcheck_models::Focus;
use schedcheck_models::{Capabilities, Features, Target, TargetError, Violation};
use schedcheck_reports::{CampaignPart, Report, SiteReport};

use super::examine::{Case, Examiner, is_cut_short};
use super::groups::Groups;
use super::totals::Totals;
use super::upkeep::Upkeep;
use super::{Event, Setup};
use crate::interrupt;
use schedcheck_slurm::site::Imported;

/// After this many cases in a row that the target could not play, more are pointless.
pub(super) const MOST_FAILURES: u32 = 5;
pub(super) const MOST_UNSUPPORTED: u32 = 1_000;
pub(super) const LEAST_SHRINKING: Duration = Duration::from_secs(5);
/// How many of the cases that the target could not play are described in the report.
pub(super) const MOST_LISTED: usize = 20;

#[derive(Debug, Clone, Default)]
pub struct Campaign {
    pub seed: u64,
    /// The campaign is cases 0 to `cases - 1`, over all its shards. Without it and `time`, it never ends.
    pub cases: Option<u64>,
    /// No case starts after this. Shrinking may take a quarter as long again.
    pub time: Option<Duration>,
    pub focus: Option<Focus>,
    pub shard: Shard,
    /// The cluster of every case. Without it, each makes up its own.
    pub site: Option<Arc<Imported>>,
    /// The choices of every case in place of the seed's, such as a crash file of libFuzzer.
    pub bytes: Option<Arc<[u8]>>,
}

/// Spelled `I/N`, from `1/N`: every Nth case, starting with the Ith.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Shard {
    first: u64,
    count: u64,
}

impl Default for Shard {
    fn default() -> Self {
        Shard { first: 0, count: 1 }
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers =
            text.split_once('/').and_then(|(own, all)| own.parse::<u32>().ok().zip(all.parse::<u32>().ok()));
        let (own, count) =
            numbers.filter(|(own, all)| (1..=*all).contains(own)).ok_or("write I/N, with I from 1 to N")?;
        Ok(Shard { first: u64::from(own - 1), count: count.into() })
    }
}

impl Campaign {
    /// The number of this shard's `nth` case, from zero.
    pub(super) fn case_number(&self, nth: u64) -> u64 {
        self.shard.first + nth * self.shard.count
    }

    fn part(&self, setup: &Setup) -> CampaignPart {
        CampaignPart {
            schedcheck: env!("CARGO_PKG_VERSION").into(),
            options: setup.out.map(|out| out.options().into()).unwrap_or_default(),
            known: setup.known.checksum(),
            focus: self.focus.map(|focus| focus.to_string()),
            cases: self.cases.map(|cases| cases.to_string()),
            shards: vec![self.shard.first as u32 + 1],
            shard_count: self.shard.count as u32,
        }
    }

    /// Absent if the cases do not come from it.
    pub fn used_seed(&self) -> Option<u64> {
        self.bytes.is_none().then_some(self.seed)
    }

    pub(super) fn case_name(&self, case: u64) -> String {
        self.used_seed().map_or("from-bytes".into(), |seed| format!("seed-{seed}-case-{case}"))
    }

    pub(super) fn generator(&self, case: u64, capabilities: &Capabilities) -> Generator {
        let choices =
            self.bytes.as_deref().map_or_else(|| Choices::for_case(self.seed, case), Choices::from_bytes);
        match &self.site {
            Some(imported) => Generator::on_site(choices, capabilities, self.focus, &imported.site),
            None => Generator::new(choices, capabilities, self.focus),
        }
    }

    /// Why a target with these features cannot have the site's cluster, if it cannot.
    pub(super) fn site_problem(&self, declared: &Features) -> Option<String> {
        let needed = self.site.as_ref()?.site.cluster.features();
        let lacking: Vec<&str> = needed.difference(declared).map(|feature| feature.word()).collect();
        (!lacking.is_empty()).then(|| format!("the site is unsupported: it needs {}", lacking.join(", ")))
    }

    pub(super) fn site_report(&self) -> Option<SiteReport> {
        self.site.as_ref().map(|imported| imported.report.clone())
    }

    /// How many cases this shard has.
    pub fn own_cases(&self) -> Option<u64> {
        self.cases.map(|cases| cases.saturating_sub(self.shard.first).div_ceil(self.shard.count))
    }
}

#[derive(Default)]
struct Progress {
    started: u64,
    /// The numbers of the cases that are being played or examined.
    open: BTreeSet<u64>,
    has_stopped: bool,
    failures_in_a_row: u32,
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
    let report = progress.totals.report(target, progress.groups.into_findings(), began);
    Report {
        seed: campaign.used_seed(),
        campaign: Some(campaign.part(setup)),
        known_entries: progress.upkeep.results(&setup.known),
        site: campaign.site_report(),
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

    fn work(&self, target: &mut dyn Target, capabilities: &Capabilities) {
        let needed = self.campaign.focus.map_or(&[][..], Focus::needs_one_of);
        if !needed.is_empty() && !needed.iter().any(|feature| capabilities.features.contains(feature)) {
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
            let generator = self.campaign.generator(number, capabilities);
            // Going on past a repeat keeps a frequent bug from hiding those behind it. Cases that must be the
            // same for any number of jobs cannot depend on what was found before.
            let is_repeat = |violation: &Violation| {
                !capabilities.deterministic && self.lock().groups.has_found(violation)
            };
            let mut is_new =
                |violation: &Violation| self.setup.known.is_new(violation) && !is_repeat(violation);
            let (mut scenario, outcome) = examiner.generate(generator, &mut is_new);
            if is_cut_short(&outcome) {
                break;
            }
            scenario.name = self.campaign.case_name(number);
            let seconds = self.began.elapsed().as_secs_f64();
            let case = Case { number, seconds, source: None, scenario: &scenario, outcome: &outcome };
            if self.examine(&mut examiner, &case) {
                self.count(&case);
            }
            (self.setup.watch)(Event::CaseEnded);
        }
        examiner.problems.iter().for_each(|problem| self.lock().totals.problem(problem));
    }

    /// Returns false if the case must not count: `fail_fast` ended the run before its turn, or a signal
    /// may have caused what it shows.
    fn examine(&self, examiner: &mut Examiner, case: &Case) -> bool {
        let violations = case.distinct(&self.setup.known);
        if violations.is_empty() {
            return true;
        }
        // What is a repeat depends on what came before, so findings that must repeat go in order.
        let in_order = examiner.capabilities.deterministic;
        let progress = self.lock_when(|progress| !in_order || progress.open.first() == Some(&case.number));
        if self.setup.fail_fast && progress.groups.has_failed() {
            return false;
        }
        drop(progress);
        for violation in violations {
            if let Some((entry, _)) = self.setup.known.find(violation) {
                self.lock().groups.count_known(entry, 1, || examiner.record(case, violation).finding);
            } else if let Some(began) = self.claim(violation) {
                if interrupt::taints(self.began + Duration::from_secs_f64(case.seconds)) {
                    self.lock().groups.release(violation);
                    return false;
                }
                let mut record = examiner.record(case, violation);
                examiner.shrink(&mut record, self.shrinking_end(began));
                let mut progress = self.lock();
                progress.examining += began.elapsed() / self.setup.jobs.max(1) as u32;
                for slot in progress.groups.settle(record).into_iter().filter_map(|repeat| repeat.slot) {
                    self.setup.out.inspect(|out| out.withdraw(&slot));
                }
                progress.has_stopped |= self.setup.fail_fast && progress.groups.has_failed();
                self.changed.notify_all();
            }
        }
        true
    }

    /// The time, if the violation is to be examined now.
    fn claim(&self, violation: &Violation) -> Option<Instant> {
        let mut progress = self.lock_when(|progress| !progress.groups.is_pending(violation));
        let is_pressed = self.campaign.time.is_some_and(|time| progress.examining > time / 4);
        progress.groups.claim(violation, is_pressed).then(Instant::now)
    }

    /// Findings share half of a campaign's time, so that the first few cannot end the search for others.
    fn shrinking_end(&self, began: Instant) -> Option<Instant> {
        let time = self.campaign.time?;
        let share = (time / 2).saturating_sub(self.lock().examining) / 5;
        Some((began + share.max(LEAST_SHRINKING)).min(self.began + time + time / 4))
    }

    fn count(&self, case: &Case) {
        let progress = &mut *self.lock();
        progress.totals.add(case.outcome);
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
