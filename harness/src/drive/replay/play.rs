//! Plays a trace on one cluster, and examines what that finds.

use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use schedcheck_models::{Capabilities, Cluster, Scenario, Seconds, TargetError, Violation};
use schedcheck_reports::{Finding, Reruns};

use super::feed::Feed;
use super::terms::{Machine, Replay};
use crate::drive::demands::{Origin, Play};
use crate::drive::examine::{Case, Examiner, is_alike, is_cut_short};
use crate::drive::setup::{Event, Setup};
use crate::drive::totals::Totals;
use crate::runner::{self, Outcome};
use crate::trace::TraceJob;

/// A finding is first sought among this many of the jobs before it, and then among four times as many.
const FEWEST_JOBS: usize = 8;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Ending {
    /// The first that fails the run.
    FirstFinding,
    LastJob,
}

#[derive(Default)]
pub(super) struct TraceOutcome {
    /// What it declared, and the error if it could not start.
    pub target: (Capabilities, Option<TargetError>),
    pub totals: Totals,
    pub findings: Vec<Finding>,
    pub starts: Vec<Option<Seconds>>,
    pub refused: u64,
}

impl Replay<'_> {
    fn play(&self, examiner: &mut Examiner, ending: Ending, began: Instant) -> TraceOutcome {
        let (setup, cluster, mut played) = (examiner.setup, self.cluster(), TraceOutcome::default());
        if let Some(lacked) = cluster.features().difference(&examiner.capabilities.features).next() {
            played.totals.problem(format!("the target does not declare {lacked}"));
            return played;
        }
        let progress = || (setup.watch)(Event::CaseEnded);
        let opening = self.opening(&cluster, &examiner.capabilities.options);
        let mut feed = Feed::new(self, &opening, self.jobs(), &progress);
        let mut fails = |violation: &Violation| ending == Ending::FirstFinding && setup.fails(violation);
        let mut outcome = runner::stream(
            examiner.target,
            examiner.setup.rules(examiner.capabilities),
            &cluster,
            &mut feed,
            &mut fails,
        );
        setup.uncover(&mut outcome.violations);
        if is_cut_short(&outcome) {
            // The report names the signal, and measures the jobs up to it.
            outcome.error = None;
        }
        played.totals.add(&outcome);
        played.totals.require_a_start();
        if outcome.error.is_none() {
            let (declared, origin) = (examiner.capabilities, Origin::Trace);
            played.totals.demands.weigh(&Play { cluster: &cluster, declared, outcome: &outcome, origin });
        }
        outcome.error.iter().for_each(|error| played.totals.problem(error));
        played.refused = outcome.submissions.sent - outcome.submissions.accepted;

        let (seconds, no_steps) = (began.elapsed().as_secs_f64(), feed.scenario(&cluster, 0));
        let whole =
            Case { number: 0, seconds, source: Some(self.source), scenario: &no_steps, outcome: &outcome };
        // On a real scheduler, each further play of a site's whole trace would take as long as the first.
        let is_costly = !examiner.capabilities.deterministic && matches!(self.machine, Machine::Site(..));
        for violation in whole.distinct(&setup.known) {
            let is_sought = !is_costly || setup.known.is_new(violation);
            let jobs = feed.jobs_until(violation.time);
            let found = is_sought.then(|| self.among_fewer(examiner, &cluster, jobs, violation)).flatten();
            if is_costly && found.is_none() {
                let case = Case { scenario: &until(&feed, &cluster, violation), ..whole };
                let reruns = is_sought.then_some(Reruns { seen: 0, runs: 0 });
                let mut record = examiner.record_raw(&case, violation, reruns, None);
                setup.known.mark(&mut record.finding);
                examiner.save(&mut record);
                played.findings.push(record.finding);
                continue;
            }
            let (scenario, outcome, violation) = found
                .unwrap_or_else(|| (until(&feed, &cluster, violation), outcome.clone(), violation.clone()));
            let case = Case { scenario: &scenario, outcome: &outcome, ..whole };
            let mut record = examiner.record(&case, &violation);
            if !record.finding.known {
                examiner.shrink(&mut record, None);
            }
            played.findings.push(record.finding);
        }
        examiner.problems.iter().for_each(|problem| played.totals.problem(problem));
        TraceOutcome { starts: feed.starts, ..played }
    }

    /// A whole trace is too long to shrink, so this finds a violation again among the last jobs before it.
    fn among_fewer(
        &self,
        examiner: &mut Examiner,
        cluster: &Cluster,
        jobs: &[TraceJob],
        wanted: &Violation,
    ) -> Option<(Scenario, Outcome, Violation)> {
        let Setup { known, shrink_time, .. } = examiner.setup;
        let mut is_it = |seen: &Violation| {
            is_alike(seen, wanted) && !seen.consequence && known.is_new(seen) == known.is_new(wanted)
        };
        let opening = self.opening(cluster, &examiner.capabilities.options);
        let (began, counts) = (Instant::now(), std::iter::successors(Some(FEWEST_JOBS), |n| Some(n * 4)));
        counts.take_while(|count| *count < jobs.len() && began.elapsed() < *shrink_time).find_map(|count| {
            let mut feed = Feed::new(self, &opening, &jobs[jobs.len() - count..], &|| {});
            let mut outcome = runner::stream(
                examiner.target,
                examiner.setup.rules(examiner.capabilities),
                cluster,
                &mut feed,
                &mut is_it,
            );
            examiner.setup.uncover(&mut outcome.violations);
            let seen = outcome.violations.iter().find(|seen| is_it(seen))?.clone();
            Some((until(&feed, cluster, &seen), outcome, seen))
        })
    }
}

fn until(feed: &Feed, cluster: &Cluster, violation: &Violation) -> Scenario {
    feed.scenario(cluster, violation.step.map_or(0, |step| step + 1))
}

pub(super) fn play(setup: &Setup, replay: &Replay, ending: Ending, began: Instant) -> TraceOutcome {
    let setup = &setup.on_own_cluster(matches!(replay.machine, Machine::Site(..)));
    let played = Mutex::new(TraceOutcome::default());
    let target = setup.on_targets(1, |target, capabilities| {
        let mut examiner = Examiner { setup, target, capabilities, problems: Vec::new() };
        *played.lock().unwrap_or_else(PoisonError::into_inner) = replay.play(&mut examiner, ending, began);
    });
    TraceOutcome { target, ..played.into_inner().unwrap_or_else(PoisonError::into_inner) }
}
