//! What a job's buffer means for the job: when it is ready to be planned, and when it may be held.

use crate::catalog::{BufferExcuse, Id};
use crate::invariants::scene::Scene;
use crate::{Job, World};
use schedcheck_models::{BackEndEvent, BufferId, BufferRequest, Seconds, Stage, StageEnd};

/// Whether nothing about a buffer keeps the job from starting, or kept it from being planned.
pub(in crate::invariants) fn is_ready(scene: &Scene, job: &Job) -> bool {
    obstacle(scene, job).is_none()
}

/// Whether the job is promised nothing, as it is not ready. This counts the excuse.
pub(in crate::invariants) fn excuses_plan(scene: &Scene, job: &Job) -> bool {
    obstacle(scene, job).is_some_and(|excuse| scene.world.excuses(excuse))
}

fn obstacle(scene: &Scene, job: &Job) -> Option<BufferExcuse> {
    let (world, request, events) = (scene.world, job.request.buffer?, &scene.change.buffers.events);
    // The buffer that the job uses may have been destroyed and made again within this moment.
    let removal = |name| BackEndEvent::Removed { buffer: BufferId::Persistent(name) };
    let was_away = request.uses.is_some_and(|name| events.contains(&removal(name)));
    if !world.is_staged_in(job.name())
        || !has_persistent(world, &request)
        || was_away
        || is_foreign(world, job)
    {
        return Some(BufferExcuse::NotReady);
    }
    let ended = BackEndEvent::Ended { job: job.name(), stage: Stage::In, end: StageEnd::Done };
    let may_be_news = world.promises.buffer_lag > Seconds::ZERO && events.contains(&ended);
    may_be_news.then_some(BufferExcuse::StageInNotNoticed)
}

/// Whether both sides have the persistent buffer that the job uses, if it uses one.
pub(super) fn has_persistent(world: &World, request: &BufferRequest) -> bool {
    request.uses.map(BufferId::Persistent).is_none_or(|buffer| {
        world.buffers.real.contains_key(&buffer) && world.buffers.shown.contains_key(&buffer)
    })
}

/// Whether another user has ever had the buffer that the job creates or destroys.
pub(super) fn is_foreign(world: &World, job: &Job) -> bool {
    let name = job.request.buffer.and_then(|request| request.create.or(request.destroy));
    let known = name.and_then(|name| world.buffers.persistent.get(&name));
    known.is_some_and(|known| known.owners.iter().any(|&owner| owner != job.terms().user))
}

/// Whether the job may be held in this moment because it cannot have its buffer. This counts the excuse.
pub(in crate::invariants) fn may_hold(scene: &Scene, job: &Job) -> bool {
    let Some(request) = job.request.buffer else { return false };
    let world = scene.world;
    let own = [BufferId::Job(job.name())].into_iter().chain(request.create.map(BufferId::Persistent));
    // The back end's record may be a step ahead of the scheduler that reads its answer.
    let mut setbacks = own.filter_map(|buffer| world.buffers.setbacks.get(&buffer));
    let used = request.uses.and_then(|name| world.buffers.persistent.get(&name));
    let lost_it = used.is_some_and(|known| known.removed.is_some()) && !has_persistent(world, &request);
    is_foreign(world, job) && world.excuses_from(Id::Transition, BufferExcuse::ForeignPersistent)
        || lost_it && world.excuses(BufferExcuse::UsedBufferGone)
        || setbacks.any(|&time| world.now <= time + world.resolution())
            && world.excuses(BufferExcuse::Setback)
}
