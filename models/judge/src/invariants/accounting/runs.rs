//! The history's jobs: when each waited, and when, where and for whom it ran.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::span::{Bounds, Span, Window};
use super::timing::Timing;
use crate::catalog::AccountingExcuse;
use crate::invariants::scene::Scene;
use crate::world::cpus_given;
use crate::world::essence;
use crate::{Job, JobId, World};
use schedcheck_models::{Hostlist, JobState, JobView, Measure, Seconds, Terms, Verb};

pub(super) struct Run {
    pub span: Span,
    /// The parts of it in which the job was not suspended.
    pub stints: Vec<Span>,
    pub nodes: Hostlist,
    pub cpus: Bounds,
    pub billing: Bounds,
    pub terms: Arc<Terms>,
    /// The job's count of requeues as it started.
    pub restarts: u32,
    pub was_suspended: bool,
    /// The earliest time at which it ended, whenever it last ran.
    pub ended: Seconds,
    /// False if the run may not have happened, or a crash has undone it.
    pub is_sure: bool,
}

impl Run {
    fn doubt(&mut self) {
        self.is_sure = false;
        self.stints.iter_mut().for_each(Span::doubt);
    }

    fn pause(&mut self, when: Window) {
        self.stints.last_mut().filter(|stint| stint.is_open()).into_iter().for_each(|stint| stint.end = when);
    }
}

pub(super) struct Wait {
    pub span: Span,
    /// Every scheduler takes the job as eligible for all of it.
    pub is_plain: bool,
    pub cpus: Bounds,
}

#[derive(Default)]
pub(super) struct Career {
    pub runs: Vec<Run>,
    pub waits: Vec<Wait>,
    /// A crash has undone something about the job, so the database may know it as it was.
    pub is_undone: bool,
    /// It was completing on a node as that was lost, if only because another was lost just before.
    pub lost_node_completing: bool,
}

#[derive(Default)]
pub(super) struct Runs {
    pub careers: BTreeMap<JobId, Career>,
}

impl Runs {
    pub fn follow(&mut self, scene: &Scene, timing: Timing) {
        for (job, changed) in scene.jobs() {
            let (before, view) = (changed.before.as_ref(), job.shown.then_some(&job.view));
            let commands = scene.done_to_job(job).len();
            if commands == 0 && before.map(essence) == view.map(essence) {
                continue;
            }
            let career = self.careers.entry(job.id).or_default();
            let mut when = if commands > 0 || before.is_none() { timing.commands } else { timing.moment };
            if timing.may_undo(scene.world, job.subject()) {
                // A run or a wait that the crash brings back has lasted since the end that was lost.
                when.earliest = when.earliest - scene.world.promises.crash_loses;
                career.is_undone = true;
            }
            career.follow_runs(scene.world, before, view, when, commands);
            career.follow_waits(scene.world, job, before, when, commands);
            career.lost_node_completing |= before.is_some_and(|was| {
                let lost = was.nodes.names.iter().filter(|&&node| scene.lost_node(node)).count();
                lost > usize::from(was.state.is_active())
            });
            if career.is_undone {
                career.runs.iter_mut().for_each(Run::doubt);
                career.waits.iter_mut().for_each(|wait| wait.span.doubt());
            }
        }
    }

    pub fn forget(&mut self, time: Seconds) {
        self.careers.retain(|_, career| {
            career.runs.retain(|run| run.span.end.latest >= time);
            career.waits.retain(|wait| wait.span.end.latest >= time);
            !career.runs.is_empty() || !career.waits.is_empty()
        });
    }
}

/// From what the job asks for to the most that it can be given.
fn asked(world: &World, terms: &Terms) -> Bounds {
    let least = world.least_for(terms, Measure::Cpus);
    Bounds { least, most: world.most_cpus_for(terms).max(least) }
}

fn given(world: &World, view: &JobView) -> Bounds {
    if view.shares.is_empty() || !view.state.is_active() {
        return asked(world, &view.terms);
    }
    Bounds::exactly(cpus_given(view))
}

fn billing(world: &World, view: &JobView) -> Bounds {
    let given = world.given(view, Measure::Billing);
    Bounds { least: given.least, most: given.most }
}

/// The time that the controller gives, if it lies in the moment.
fn told(time: Option<Seconds>, when: Window) -> Window {
    time.filter(|&time| when.holds(time)).map_or(when, Window::at)
}

impl Career {
    /// The latest end of each of its runs and waits.
    pub fn ends(&self) -> impl Iterator<Item = Seconds> {
        let spans = self.runs.iter().map(|run| run.span).chain(self.waits.iter().map(|wait| wait.span));
        spans.map(|span| span.end.latest)
    }

    fn follow_runs(
        &mut self,
        world: &World,
        before: Option<&JobView>,
        view: Option<&JobView>,
        when: Window,
        commands: usize,
    ) {
        let requeues =
            view.map_or(0, |view| view.restarts.saturating_sub(before.map_or(0, |was| was.restarts)));
        let active = view.filter(|view| view.state.is_active());
        let open = self.runs.last_mut().filter(|run| run.span.is_open());
        let was_running = open.is_some();
        if let Some(run) = open {
            let is_same =
                |view: &&JobView| requeues == 0 && before.is_some_and(|was| was.start == view.start);
            if let Some(view) = active.filter(is_same) {
                let now = billing(world, view);
                run.billing =
                    Bounds { least: run.billing.least.min(now.least), most: run.billing.most.max(now.most) };
                return run.carry_on(view, when, commands);
            }
            let end = told(
                view.filter(|view| requeues == 0 && active.is_none() && view.state != JobState::Pending)
                    .and_then(|view| view.end),
                when,
            );
            let end = if commands > 1 { when } else { end };
            run.pause(end);
            run.ended = end.earliest;
            let last_stint = run.stints.last().filter(|_| world.allows(AccountingExcuse::EndsWhenItLastRan));
            let last_ran = last_stint.map_or(end, |stint| stint.end);
            run.span.end = Window { earliest: last_ran.earliest.min(end.earliest), latest: when.latest };
        }
        let Some(view) = view else { return };
        let mut add = |span: Span| {
            let (nodes, terms) = (view.nodes.names.clone(), view.terms.clone());
            let (cpus, restarts) = (given(world, view), view.restarts);
            self.runs.push(Run {
                span,
                stints: vec![span],
                nodes,
                cpus,
                billing: billing(world, view),
                terms,
                restarts,
                was_suspended: false,
                ended: span.end.earliest,
                is_sure: true,
            });
            self.runs.len() - 1
        };
        let was_waiting = before.is_none_or(|was| was.state == JobState::Pending);
        let is_over = view.state >= JobState::Completing;
        let unseen = (requeues > u32::from(was_running) || (is_over && (was_waiting || requeues > 0)))
            .then(|| add(Span::somewhere_in(when)));
        let started = active.map(|view| add(Span::open(told(view.start, when))));
        if let Some(run) = unseen {
            self.runs[run].cpus = asked(world, &view.terms);
            self.runs[run].billing = Bounds { least: 0, most: world.most_for(&view.terms, Measure::Billing) };
            self.runs[run].doubt();
        }
        if let Some(run) = started {
            self.runs[run].carry_on(view, when, 0);
        }
    }

    fn follow_waits(
        &mut self,
        world: &World,
        job: &Job,
        before: Option<&JobView>,
        when: Window,
        commands: usize,
    ) {
        let (view, request) = (&job.view, &job.request);
        // The record of a job that is requeued, which is completing until then, may wait already.
        let waits = job.is(JobState::Pending)
            || (job.is(JobState::Completing) || job.is(JobState::StageOut)) && view.restarts > 0;
        let cpus = asked(world, &view.terms);
        let is_open = self.waits.last().is_some_and(|wait| wait.span.is_open());
        if !is_open && (waits || before.is_none_or(|was| was.restarts < view.restarts)) {
            self.waits.push(Wait { span: Span::open(when), is_plain: true, cpus });
        }
        let Some(wait) = self.waits.last_mut().filter(|wait| wait.span.is_open()) else { return };
        wait.cpus.most = wait.cpus.most.max(cpus.most);
        // Schedulers differ in when any other job counts as eligible.
        let is_plain = request.begin.is_none()
            && request.dependency.is_empty()
            && request.array.is_none()
            && request.reservation.is_none()
            && !view.held
            && view.restarts == 0
            && (commands == 0 || job.marks.iter().all(|(mark, _)| mark.verb() == Some(Verb::Cancel)));
        if !is_plain {
            wait.is_plain = false;
            wait.span.doubt();
        }
        if !waits {
            wait.span.end = told(view.start.filter(|_| job.shown && view.state.is_active()), when);
        }
    }
}

impl Run {
    fn carry_on(&mut self, view: &JobView, when: Window, commands: usize) {
        let runs = view.state == JobState::Running;
        if !runs || commands > 1 {
            self.pause(when);
            self.was_suspended = true;
        }
        if commands > 1 {
            self.stints.push(Span::somewhere_in(when));
        }
        if runs && self.stints.last().is_none_or(|stint| !stint.is_open()) {
            self.stints.push(Span::open(when));
        }
    }
}
