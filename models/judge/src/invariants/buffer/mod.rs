//! `buffer.*`: the scheduler against the back end's own record, and against its own sums.

mod expect;
mod orders;
mod stages;
mod truth;
mod waiting;

pub(super) use expect::check as check_expectations;
pub(super) use waiting::Waiting;

use super::scene::Scene;
use super::verdicts::Verdicts;
use crate::{Job, World};
use schedcheck_models::{
    BackEndEvent, BufferId, BufferOrder, BufferRequest, Seconds, Stage, StageEnd, Subject,
};

#[derive(Default)]
pub(super) struct BufferChecks {
    stages: stages::Trails,
    truth: truth::Lags,
}

impl BufferChecks {
    pub fn check(&mut self, scene: &Scene, verdicts: &mut Verdicts) {
        if !scene.world.cluster.pools.is_empty() {
            orders::check(scene, verdicts);
            self.stages.check(scene, verdicts);
            self.truth.check(scene, verdicts);
        }
    }
}

/// Whether some buffer or pool is known to be wrong, so that any sum of them may be.
pub(super) fn is_tainted(verdicts: &Verdicts) -> bool {
    verdicts.tainted.iter().any(|subject| matches!(subject, Subject::Buffer(_) | Subject::Pool(_)))
}

/// Whether nothing about a buffer keeps the job from starting, or kept it from being planned.
pub(super) fn is_ready(scene: &Scene, job: &Job) -> bool {
    let world = scene.world;
    job.request.buffer.is_none_or(|request| {
        world.is_staged_in(job.name())
            && !may_be_news(scene, job)
            && has_persistent(world, &request)
            && !was_away(scene, &request)
            && !is_foreign(world, job)
    })
}

/// A scheduler that lags behind the back end may have made its plan before a stage-in of this moment ended.
fn may_be_news(scene: &Scene, job: &Job) -> bool {
    let ended = BackEndEvent::Ended { job: job.name(), stage: Stage::In, end: StageEnd::Done };
    scene.world.promises.buffer_lag > Seconds::ZERO && scene.change.buffers.events.contains(&ended)
}

/// The buffer that the job uses may have been destroyed and made again within this moment.
fn was_away(scene: &Scene, request: &BufferRequest) -> bool {
    let removal = |name| BackEndEvent::Removed { buffer: BufferId::Persistent(name) };
    request.uses.is_some_and(|name| scene.change.buffers.events.contains(&removal(name)))
}

/// Whether both sides have the persistent buffer that the job uses, if it uses one.
fn has_persistent(world: &World, request: &BufferRequest) -> bool {
    request.uses.map(BufferId::Persistent).is_none_or(|buffer| {
        world.buffers.real.contains_key(&buffer) && world.buffers.shown.contains_key(&buffer)
    })
}

/// Whether another user has ever had the buffer that the job creates or destroys.
fn is_foreign(world: &World, job: &Job) -> bool {
    let name = job.request.buffer.and_then(|request| request.create.or(request.destroy));
    let known = name.and_then(|name| world.buffers.persistent.get(&name));
    known.is_some_and(|known| known.owners.iter().any(|&owner| owner != job.terms().user))
}

/// Whether the job may be held in this moment because it cannot have its buffer.
pub(super) fn may_hold(scene: &Scene, job: &Job) -> bool {
    let Some(request) = job.request.buffer else { return false };
    let world = scene.world;
    let own = [BufferId::Job(job.name())].into_iter().chain(request.create.map(BufferId::Persistent));
    // The back end's record may be a step ahead of the scheduler that reads its answer.
    let mut setbacks = own.filter_map(|buffer| world.buffers.setbacks.get(&buffer));
    let used = request.uses.and_then(|name| world.buffers.persistent.get(&name));
    let lost_it = used.is_some_and(|known| known.removed.is_some()) && !has_persistent(world, &request);
    is_foreign(world, job) || lost_it || setbacks.any(|&time| world.now <= time + world.resolution())
}

/// What went wrong or was lost in the back end in this moment, for a signature.
pub(super) fn mishaps<'a>(scene: &Scene<'a>) -> impl Iterator<Item = String> + use<'a> {
    scene.change.buffers.events.iter().filter_map(|event| match *event {
        BackEndEvent::Refused { order: BufferOrder { buffer: BufferId::Job(_), .. } } => {
            Some("job buffer refused".to_string())
        }
        BackEndEvent::Refused { .. } => Some("persistent buffer refused".to_string()),
        BackEndEvent::Removed { buffer: BufferId::Persistent(_) } => {
            Some("persistent buffer removed".to_string())
        }
        BackEndEvent::Ended { stage, end, .. } if end != StageEnd::Done => Some(format!("{stage} {end}")),
        _ => None,
    })
}
