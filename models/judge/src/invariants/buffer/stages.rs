//! `buffer.stage-order` and `buffer.no-leak`: a job's buffer is staged in, used, staged out and torn down.
//!
//! How long a stage takes is not judged, as that is up to the back end.

use std::collections::{BTreeMap, BTreeSet};

use crate::catalog::{BufferExcuse, Id, Symptom, Untimely};
use crate::invariants::scene::Scene;
use crate::invariants::verdicts::{Verdict, Verdicts};
use crate::{Job, JobId, World};
use schedcheck_models::{
    BackEndEvent, BufferId, Bytes, JobState, NameMap, Seconds, Stage, StageEnd, Subject, Verb,
};

/// What one job's present buffer has been through.
#[derive(Default)]
struct Trail {
    made: bool,
    began_stage_in: bool,
    staged_in: bool,
    /// The job was seen to run with it.
    used: bool,
    began_stage_out: bool,
    ended_stage_out: bool,
    began_teardown: bool,
}

#[derive(Default)]
pub(super) struct Trails {
    trails: NameMap<Trail>,
    /// Buffers that no job needs and on which the back end is not at work, and since when.
    idle: BTreeMap<JobId, Idle>,
}

struct Idle {
    since: Seconds,
    excuse: Option<BufferExcuse>,
}

fn subjects(job: &Job) -> [Subject; 2] {
    [Subject::Buffer(BufferId::Job(job.name())), job.subject()]
}

impl Trails {
    pub fn check(&mut self, scene: &Scene, verdicts: &mut Verdicts) {
        let world = scene.world;
        let mut concerned: BTreeSet<JobId> = scene.jobs().map(|(job, _)| job.id).collect();
        for event in &scene.change.buffers.events {
            let Some(BufferId::Job(name)) = event.buffer() else { continue };
            let Some(job) = world.job(name) else { continue };
            concerned.insert(job.id);
            self.idle.remove(&job.id);
            if let Some((id, verdict)) =
                self.follow(world, job, event).filter(|_| !world.is_unsure(job.subject()))
            {
                verdicts.check(id, &subjects(job), verdict);
            }
        }
        let started: BTreeSet<JobId> = scene.started().map(|(job, _)| job.id).collect();
        for job in concerned.into_iter().map(|id| &world.jobs[id]).filter(|job| job.request.buffer.is_some())
        {
            if job.shown && job.view.state.is_active() && !world.is_unsure(job.subject()) {
                let verdict = self.runs_on_it(world, job, started.contains(&job.id));
                verdicts.check(Id::BufferStages, &subjects(job), verdict);
            }
            let (before, excuse) = (self.idle.remove(&job.id), may_idle(world, job));
            if self.is_idle(world, job) {
                let idle = before.filter(|before| before.excuse == excuse);
                self.idle.insert(job.id, idle.unwrap_or(Idle { since: world.now, excuse }));
            }
        }
        self.idle.retain(|&id, &mut Idle { since, excuse }| {
            let (job, overdue) = (&world.jobs[id], world.now > since + world.patience());
            if overdue
                && !world.is_unsure(job.subject())
                && !excuse.is_some_and(|excuse| world.excuses(excuse))
            {
                verdicts.check(Id::BufferLeak, &subjects(job)[..1], leaks(world, job, since));
            }
            !overdue
        });
    }

    fn follow(&mut self, world: &World, job: &Job, event: &BackEndEvent) -> Option<(Id, Verdict)> {
        let trail = self.trails.entry(job.name()).or_default();
        match *event {
            BackEndEvent::Made { .. } => *trail = Trail { made: true, ..Trail::default() },
            BackEndEvent::Refused { .. } if trail.made => return Some((Id::BufferStages, set_up_twice(job))),
            BackEndEvent::Began { stage, .. } => {
                let verdict = may_begin(world, job, trail, stage);
                trail.began_stage_in |= stage == Stage::In;
                trail.began_stage_out |= stage == Stage::Out;
                trail.began_teardown |= stage == Stage::Teardown;
                return Some((Id::BufferStages, verdict));
            }
            BackEndEvent::Ended { stage, end, .. } => {
                trail.staged_in |= (stage, end) == (Stage::In, StageEnd::Done);
                trail.ended_stage_out |= stage == Stage::Out && end != StageEnd::Abandoned;
            }
            BackEndEvent::Removed { .. } => {
                self.trails.remove(&job.name());
                return Some((Id::BufferLeak, Ok(())));
            }
            _ => {}
        }
        None
    }

    fn runs_on_it(&mut self, world: &World, job: &Job, started: bool) -> Verdict {
        let (name, trail) = (job.name(), self.trails.entry(job.name()).or_default());
        let was_used = std::mem::replace(&mut trail.used, true);
        let real = world.buffers.real.get(&BufferId::Job(name));
        let stage = real.map(|real| real.stage);
        let state = || match stage {
            None => (Symptom::RunsWithoutBuffer, "missing".to_string()),
            Some(None) => (Symptom::RunsOnEmptyBuffer, "empty".to_string()),
            Some(Some((stage, None))) => (Symptom::RunsDuringStage(stage), format!("in {stage}")),
            Some(Some((stage, Some(end)))) => {
                (Symptom::RunsAfterStage(stage, end), format!("after {stage} {end}"))
            }
        };

        let needs_none = real.is_none()
            && job.request.buffer.is_some_and(|own| own.own_size() == Bytes::ZERO)
            && world.excuses_from(Id::BufferStages, BufferExcuse::EmptyBuffer);
        require!(
            world.is_staged_in(name) || needs_none,
            state().0,
            "{name} runs only with a buffer that is staged in",
            ("its buffer is {}", state().1)
        );
        require!(
            !(started && was_used) || needs_none,
            Symptom::RunsOnOldBuffer,
            "the buffer of {name} is staged out and made anew",
            "it was kept"
        );
        Ok(())
    }

    fn is_idle(&self, world: &World, job: &Job) -> bool {
        let Some(real) = world.buffers.real.get(&BufferId::Job(job.name())) else { return false };
        let used = self.trails.get(&job.name()).is_some_and(|trail| trail.used);
        let is_over = !job.shown
            || job.view.state.has_ended()
            || job.is(JobState::StageOut)
            || job.is(JobState::Completing);
        match real.stage {
            Some((_, None)) => false,
            Some((Stage::Out, Some(StageEnd::Failed)) | (Stage::Teardown, _)) => true,
            _ => is_over || used && job.is(JobState::Pending),
        }
    }
}

/// Why the job's buffer may lie idle.
fn may_idle(world: &World, job: &Job) -> Option<BufferExcuse> {
    match world.buffers.real.get(&BufferId::Job(job.name()))?.stage {
        Some((Stage::Out, Some(StageEnd::Failed))) => Some(BufferExcuse::StageOutFailed),
        Some((Stage::Teardown, _)) => None,
        _ => job.is(JobState::Completing).then_some(BufferExcuse::AwaitsEpilog),
    }
}

fn may_begin(world: &World, job: &Job, trail: &Trail, stage: Stage) -> Verdict {
    let name = job.name();

    let given_up =
        job.has_met(Verb::Cancel) || job.view.restarts > 0 && job.view.state > JobState::Completing;
    let may_come = |began: bool| !began || world.excuses(BufferExcuse::StageRepeated);
    let (in_order, too) = match stage {
        Stage::In | Stage::Out if trail.began_teardown => (false, Untimely::AfterTeardown),
        Stage::In => (!trail.used && may_come(trail.began_stage_in), Untimely::AfterTheRun),
        Stage::Out => (trail.staged_in && may_come(trail.began_stage_out), Untimely::BeforeStageIn),
        Stage::Teardown if !trail.began_stage_out => (!trail.used, Untimely::WithoutStageOut),
        Stage::Teardown => (
            trail.ended_stage_out || given_up && world.excuses(BufferExcuse::DataGivenUp),
            Untimely::DuringStageOut,
        ),
    };
    require!(
        in_order,
        Symptom::StageOutOfOrder(stage, too),
        "the buffer of {name} is staged in, used, staged out and torn down, in that order",
        "its {stage} began {too}"
    );
    Ok(())
}

fn set_up_twice(job: &Job) -> Verdict {
    fail!(
        Symptom::SetupBeforeTeardown,
        ("the buffer of {} is torn down before it is made again", job.name()),
        "the back end was asked for another"
    )
}

fn leaks(world: &World, job: &Job, since: Seconds) -> Verdict {
    let name = job.name();
    let symptom = match world.buffers.real.get(&BufferId::Job(name)).and_then(|real| real.stage) {
        Some((stage, Some(end))) => Symptom::BufferLeftAfter(stage, end),
        _ => Symptom::BufferLeftAfterSetup,
    };
    fail!(
        symptom,
        "the buffer of {name} goes on to be torn down: no job has needed it since {since}",
        "nothing has been done to it"
    )
}
