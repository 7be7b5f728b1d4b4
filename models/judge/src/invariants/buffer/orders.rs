//! `buffer.rounding` and `buffer.persistent`: the scheduler asks the back end for what jobs asked of it.
//!
//! What an action makes or destroys from outside is not judged, as the scheduler did not order it.

use std::collections::BTreeSet;

use crate::catalog::{BufferExcuse, Id, Symptom};
use crate::invariants::scene::Scene;
use crate::invariants::verdicts::{Verdict, Verdicts};
use crate::{Job, World};
use schedcheck_models::{
    Action, BackEndEvent, BufferId, BufferOrder, BufferRequest, Bytes, Name, Seconds, Subject,
};

#[derive(Default)]
pub(super) struct Orders {
    /// Asked for while the scheduler was wrong about the pool, and so perhaps rounded to a wrong granule.
    doubtful: BTreeSet<BufferId>,
}

impl Orders {
    pub fn check(&mut self, scene: &Scene, verdicts: &mut Verdicts) {
        for action in scene.accepted() {
            if let Action::Submit(request) = action
                && let Some(buffer) = request.buffer
                && verdicts.tainted.contains(&Subject::Pool(scene.world.pool_or_first(buffer.pool)))
            {
                self.doubtful.insert(buffer.create.map_or(BufferId::Job(request.job), BufferId::Persistent));
            }
        }
        check(scene, &self.doubtful, verdicts);
    }
}

fn check(scene: &Scene, doubtful: &BTreeSet<BufferId>, verdicts: &mut Verdicts) {
    let world = scene.world;
    let outside = |buffer: BufferId, made: bool| {
        scene.actions.iter().any(|action| match action {
            Action::CreateBuffer(outside) => made && buffer == BufferId::Persistent(outside.name),
            Action::DestroyBuffer(name) => !made && buffer == BufferId::Persistent(*name),
            _ => false,
        })
    };
    for event in &scene.change.buffers.events {
        match *event {
            BackEndEvent::Made { order, .. } | BackEndEvent::Refused { order }
                if !outside(order.buffer, true) =>
            {
                let tainted =
                    verdicts.tainted.contains(&Subject::Pool(order.pool)) || doubtful.contains(&order.buffer);
                verdicts.check_unless(
                    tainted,
                    Id::BufferRounding,
                    &[Subject::Buffer(order.buffer)],
                    was_asked_for(world, order),
                );
            }
            BackEndEvent::Removed { buffer: buffer @ BufferId::Persistent(name) }
                if !outside(buffer, false) =>
            {
                verdicts.check(Id::BufferPersistent, &[Subject::Buffer(buffer)], was_given_up(world, name));
            }
            _ => {}
        }
    }
    for (job, _) in scene.started() {
        if let Some((request, name)) =
            job.request.buffer.and_then(|request| Some((request, request.persistent()?)))
        {
            let subjects = &[Subject::Buffer(BufferId::Persistent(name)), job.subject()];
            verdicts.check(Id::BufferPersistent, subjects, was_served(scene, job, request, name));
        }
    }
}

fn requests(world: &World, name: Name) -> impl Iterator<Item = (&Job, BufferRequest)> {
    let ids = world.buffers.persistent.get(&name).into_iter().flat_map(|known| &known.jobs);
    ids.filter_map(|&id| Some((&world.jobs[id], world.jobs[id].request.buffer?)))
}

/// A lost job shows no terms, so this reads the request.
fn user(world: &World, job: &Job) -> Name {
    job.request.user.or(world.cluster.users.first().copied()).unwrap_or_default()
}

fn was_asked_for(world: &World, order: BufferOrder) -> Verdict {
    let buffer = order.buffer;
    let verdicts: Vec<Verdict> = match buffer {
        BufferId::Job(name) => {
            let own = world.job(name).and_then(|job| Some((job, job.request.buffer?)));
            own.map(|(job, request)| is_for(world, order, job, request, request.own_size()))
                .into_iter()
                .collect()
        }
        BufferId::Persistent(name) => requests(world, name)
            .filter(|(_, request)| request.create.is_some())
            .map(|(job, request)| is_for(world, order, job, request, request.size.unwrap_or_default()))
            .collect(),
    };
    verdicts
        .into_iter()
        .reduce(Result::or)
        .unwrap_or_else(|| fail!(Symptom::OrderedForNoJob, "no order for {buffer}", "the back end got one"))
}

fn is_for(world: &World, order: BufferOrder, job: &Job, request: BufferRequest, size: Bytes) -> Verdict {
    let (buffer, pool, user) = (order.buffer, world.pool_or_first(request.pool), user(world, job));
    require!(
        order.user == user,
        Symptom::OrderedForAnotherUser,
        "{buffer} is for {user}",
        ("it is for {}", order.user)
    );
    let in_pool = order.pool == pool
        || size == Bytes::ZERO && world.excuses_from(Id::BufferRounding, BufferExcuse::EmptyBuffer);
    require!(in_pool, Symptom::OrderedInAnotherPool, "{buffer} is in {pool}", ("it is in {}", order.pool));
    // A scheduler may round when it takes the job, when it orders the buffer, or both times.
    let grains = world.buffers.real_pools.get(&pool).map_or(&[][..], |real| &real.granularities);
    let is_rounded =
        |&first: &Bytes| grains.iter().any(|&then| size.round_up(first).round_up(then) == order.size);
    let right = size.round_up(grains.last().copied().unwrap_or_default());
    require!(
        order.size == right
            || grains.iter().any(is_rounded)
                && world.excuses_from(Id::BufferRounding, BufferExcuse::GranularityChanged),
        if order.size < right { Symptom::OrderedTooSmall } else { Symptom::OrderedTooLarge },
        "{buffer} is ordered with {right}, which is {size} in whole granules",
        ("it was ordered with {}", order.size)
    );
    Ok(())
}

fn was_given_up(world: &World, name: Name) -> Verdict {
    let owners = world.buffers.persistent.get(&name).map(|known| &known.owners);
    let owns = |job: &Job| owners.is_some_and(|owners| owners.contains(&user(world, job)));
    require!(
        requests(world, name).any(|(job, request)| request.destroy.is_some() && owns(job)),
        Symptom::DestroyedWithoutItsOwnersJob,
        "buffer {name} stays until a job of its owner destroys it",
        "it was destroyed"
    );
    Ok(())
}

fn was_served(scene: &Scene, job: &Job, request: BufferRequest, name: Name) -> Verdict {
    let (world, own, lag) = (scene.world, job.name(), scene.world.promises.buffer_lag);
    let real = world.buffers.real.get(&BufferId::Persistent(name));
    let removed = world.buffers.persistent.get(&name).and_then(|known| known.removed);
    let was_there = |since: Seconds| {
        real.is_some()
            || removed.is_some_and(|time| time + lag >= since)
                && world.excuses(BufferExcuse::PersistentGoneAgain)
    };
    if request.destroy.is_some() {
        let outlived = real.filter(|real| real.order.user == user(world, job)).is_some_and(|real| {
            real.made + lag < job.submitted || !world.excuses(BufferExcuse::PersistentTooNew)
        });
        require!(
            !outlived,
            Symptom::NotDestroyed,
            "buffer {name} is gone when {own} starts",
            "it is still there"
        );
    } else if request.create.is_some() {
        require!(
            was_there(job.submitted),
            Symptom::NotCreated,
            "buffer {name} is made before {own} starts",
            "it was not"
        );
    } else {
        // A scheduler looks for it at the latest when it stages the job in.
        let staged = world.buffers.real.get(&BufferId::Job(own)).map_or(scene.change.then, |real| real.made);
        require!(was_there(staged), Symptom::StartedWithoutIt, "{own} waits for buffer {name}", "it started");
    }
    Ok(())
}
