//! Turns a trace's jobs into the steps of a scenario as they are needed, and notes when each starts.

use schedcheck_judge::Judge;
use schedcheck_models::{Action, Cluster, NameMap, Scenario, Seconds, Step};

use super::terms::Replay;
use crate::interrupt;
use crate::runner::Source;
use crate::trace::TraceJob;

/// More jobs of one second go in several steps, as the runner compares each action with those before it.
const MOST_TOGETHER: usize = 64;

pub(super) struct Feed<'a> {
    replay: &'a Replay<'a>,
    opening: &'a [Step],
    opened: usize,
    jobs: &'a [TraceJob],
    progress: &'a dyn Fn(),
    /// The trace's second at which the scenario starts: a whole day.
    origin: Seconds,
    /// Long enough for every job that runs to end.
    round: Seconds,
    submitted: usize,
    /// The submit time to which the clock was last sent.
    clock: Seconds,
    waiting: NameMap<usize>,
    /// Whether a job has started since the last wait for the queue to empty began.
    has_moved: bool,
    /// By job, in the trace's own seconds.
    pub starts: Vec<Option<Seconds>>,
}

impl<'a> Feed<'a> {
    pub fn new(
        replay: &'a Replay,
        opening: &'a [Step],
        jobs: &'a [TraceJob],
        progress: &'a dyn Fn(),
    ) -> Feed<'a> {
        let day = Seconds::days(1).0;
        let origin = Seconds(jobs.first().map_or(0, |job| job.submit.0 / day * day));
        Feed {
            replay,
            opening,
            opened: 0,
            jobs,
            progress,
            origin,
            round: jobs.iter().map(|job| job.limit).max().unwrap_or_default() + Seconds::hours(1),
            submitted: 0,
            clock: origin,
            waiting: NameMap::default(),
            has_moved: true,
            starts: vec![None; jobs.len()],
        }
    }

    /// The jobs that were due by a time of the scenario.
    pub fn jobs_until(&self, time: Seconds) -> &'a [TraceJob] {
        &self.jobs[..self.jobs[..self.submitted].partition_point(|job| job.submit <= self.origin + time)]
    }

    /// The first `count` steps of this feed, given anew.
    pub fn scenario(&self, cluster: &Cluster, count: usize) -> Scenario {
        let mut again = Feed::new(self.replay, self.opening, self.jobs, &|| {});
        let steps = (0..count).map(|_| again.arrival().unwrap_or(Step::Advance(self.round))).collect();
        let (name, about) = ("replay".into(), String::new());
        Scenario { name, about, ..Scenario::new(cluster.clone(), steps) }
    }

    fn arrival(&mut self) -> Option<Step> {
        if let Some(step) = self.opening.get(self.opened) {
            self.opened += 1;
            return Some(step.clone());
        }
        let due = self.jobs.get(self.submitted)?.submit;
        if std::mem::replace(&mut self.clock, due) != due {
            return Some(Step::At(due - self.origin));
        }
        let same = self.jobs[self.submitted..].iter().take(MOST_TOGETHER).take_while(|job| job.submit == due);
        Some(match same.count() {
            1 => Step::Do(self.submit()),
            count => Step::Together((0..count).map(|_| self.submit()).collect()),
        })
    }

    fn submit(&mut self) -> Action {
        let job = &self.jobs[self.submitted];
        self.waiting.insert(job.name, self.submitted);
        self.submitted += 1;
        (self.progress)();
        Action::Submit(Box::new(self.replay.request(job)))
    }
}

impl Source for Feed<'_> {
    /// After the last job, it waits until a whole round passes in which none starts.
    fn next_step(&mut self) -> Option<Step> {
        if interrupt::is_requested() {
            return None;
        }
        self.arrival().or_else(|| std::mem::take(&mut self.has_moved).then_some(Step::Advance(self.round)))
    }

    fn watch(&mut self, judge: &Judge) {
        for (job, _) in judge.changed_jobs().filter(|(job, _)| job.view.state.is_active()) {
            if let Some(index) = self.waiting.remove(&job.name()) {
                self.starts[index] = Some(self.origin + job.view.start.unwrap_or(judge.world().now));
                self.has_moved = true;
            }
        }
    }

    fn is_checked(&self) -> bool {
        self.replay.is_checked
    }
}
