//! `replay`: plays a workload trace as one long case.

mod feed;
mod measures;
mod terms;

use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use schedcheck_models::{Bytes, Cluster, Name, NodeGroup, Request, Scenario, Seconds, Select, Violation};
use schedcheck_reports::{Finding, Report, Workload};

use self::feed::Feed;
pub use self::terms::Replay;
use super::demands::{Origin, Play};
use super::examine::{Case, Examiner, is_alike, is_cut_short};
use super::setup::{Event, Setup};
use super::totals::Totals;
use crate::runner::{self, Outcome};
use crate::trace::TraceJob;

/// A finding is first sought among this many of the jobs before it, and then among four times as many.
const FEWEST_JOBS: usize = 8;

#[derive(Default)]
struct TraceOutcome {
    totals: Totals,
    findings: Vec<Finding>,
    starts: Vec<Option<Seconds>>,
    refused: u64,
}

impl Replay<'_> {
    fn cluster(&self) -> Cluster {
        let cpus = u64::from(self.cpus_per_node);
        let group = NodeGroup::new((1..=self.nodes).map(|node| Name::new(&format!("n{node}"))).collect());
        let memory = group.memory.max(Bytes(Request::DEFAULT_MEMORY.0 * cpus));
        let longest = self.trace.jobs.iter().map(|job| job.limit).max().unwrap_or_default();
        Cluster {
            nodes: vec![NodeGroup { cpus, memory, ..group }],
            select: if cpus == 1 { Select::WholeNode } else { Select::Consumable },
            backfill: self.backfill,
            // The first waiting job must always be within the plan.
            window: Some(longest + Seconds::days(1)).filter(|window| *window > Cluster::DEFAULT_WINDOW),
            min_job_age: Some(Seconds::minutes(5)),
            ..Cluster::default()
        }
    }

    fn play(&self, examiner: &mut Examiner, began: Instant) -> TraceOutcome {
        let (setup, cluster, mut played) = (examiner.setup, self.cluster(), TraceOutcome::default());
        if let Some(lacked) = cluster.features().difference(&examiner.capabilities.features).next() {
            played.totals.problem(format!("the target does not declare {lacked}"));
            return played;
        }
        let progress = || (setup.watch)(Event::CaseEnded);
        let mut feed = Feed::new(self, &self.trace.jobs, &progress);
        let mut fails = |violation: &Violation| setup.fails(violation);
        let mut outcome =
            runner::stream(examiner.target, examiner.capabilities, &cluster, &mut feed, &mut fails);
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
        for violation in whole.distinct(&setup.known) {
            let (scenario, outcome, violation) = self
                .among_fewer(examiner, &cluster, feed.jobs_until(violation.time), violation)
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
        let (began, counts) = (Instant::now(), std::iter::successors(Some(FEWEST_JOBS), |n| Some(n * 4)));
        counts.take_while(|count| *count < jobs.len() && began.elapsed() < *shrink_time).find_map(|count| {
            let mut feed = Feed::new(self, &jobs[jobs.len() - count..], &|| {});
            let mut outcome =
                runner::stream(examiner.target, examiner.capabilities, cluster, &mut feed, &mut is_it);
            examiner.setup.uncover(&mut outcome.violations);
            let seen = outcome.violations.iter().find(|seen| is_it(seen))?.clone();
            Some((until(&feed, cluster, &seen), outcome, seen))
        })
    }
}

fn until(feed: &Feed, cluster: &Cluster, violation: &Violation) -> Scenario {
    feed.scenario(cluster, violation.step.map_or(0, |step| step + 1))
}

/// Plays the trace up to the first finding that fails the run. Returns the report, and each job's start in the trace's seconds.
pub fn replay(setup: &Setup, replay: &Replay) -> (Report, Vec<Option<Seconds>>) {
    let (began, played) = (Instant::now(), Mutex::new(TraceOutcome::default()));
    let target = setup.on_targets(1, |target, capabilities| {
        let mut examiner = Examiner { setup, target, capabilities, problems: Vec::new() };
        *played.lock().unwrap_or_else(PoisonError::into_inner) = replay.play(&mut examiner, began);
    });
    let TraceOutcome { totals, findings, starts, refused } =
        played.into_inner().unwrap_or_else(PoisonError::into_inner);
    let (jobs, processors) = (&replay.trace.jobs, replay.nodes.saturating_mul(replay.cpus_per_node));
    let workload = Workload {
        trace: replay.source.into(),
        processors,
        backfill: replay.backfill,
        jobs: jobs.len() as u64,
        started: starts.iter().flatten().count() as u64,
        refused,
        oddities: replay.trace.oddities.clone(),
        measures: measures::measure(jobs, &starts, processors),
    };
    (Report { workload: Some(workload), ..totals.report(target, findings, setup.fail_on, began) }, starts)
}
