//! `buffer.progress` and `buffer.space-kept`: a job that lacks only its buffer gets it, and in its turn.
//!
//! Only the first waiting job is judged.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::readiness::{has_persistent, is_foreign};
use super::taint::reaches_pool;
use crate::catalog::{BufferExcuse, Id, Symptom, Wish};
use crate::invariants::scene::Scene;
use crate::invariants::verdicts::{Verdict, Verdicts};
use crate::world::RealBuffer;
use crate::{Job, JobId, World};
use schedcheck_models::{
    BackEndEvent, BufferId, BufferOrder, BufferRequest, Bytes, JobState, Name, Seconds, Stage, Subject,
};

/// How many waiting jobs are searched for one that was denied space.
const RIVALS: usize = 16;

/// For each job that is first and lacks only its buffer: since when there has been space for that.
#[derive(Default)]
pub(in crate::invariants) struct Waiting(BTreeMap<JobId, Option<Seconds>>);

impl Waiting {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// `waiting` are the first jobs that have nodes and no buffer. `undisturbed` tells whether nothing
    /// that may delay a job happened in this moment.
    pub fn check(
        &mut self,
        scene: &Scene,
        waiting: &[JobId],
        undisturbed: impl Fn(&Job) -> bool,
        verdicts: &mut Verdicts,
    ) {
        let world = scene.world;
        let old = std::mem::take(&mut self.0);
        if old.is_empty() && waiting.is_empty() {
            return;
        }

        let was_served = |job: &Job| scene.change.buffers.events.iter().any(|event| is_order_for(job, event));
        for job in old.keys().map(|&id| &world.jobs[id]) {
            let tainted = is_tainted(world, verdicts, job);
            if was_served(job) {
                verdicts.check_unless(tainted, Id::BufferProgress, &[job.subject()], Ok(()));
            } else if world.promises.keeps_buffer_space
                && waiting.contains(&job.id)
                && undisturbed(job)
                && let Some(verdict) = keeps_its_space(scene, job)
            {
                verdicts.check_unless(tainted, Id::BufferKept, &[job.subject()], verdict);
            }
        }
        for job in waiting.iter().map(|&id| &world.jobs[id]).filter(|job| lacks_its_buffer(world, job)) {
            let (pool, need) = need(world, job);
            let fits = need <= free(world, pool);
            let excused = |excuse| world.excuses_from(Id::BufferProgress, excuse);
            if not_its_turn(world, job).is_some_and(|excuse| !fits || excused(excuse)) {
                continue;
            }
            let has_space = fits && !(is_overfull(world, pool) && excused(BufferExcuse::PoolOverfull));
            let before = old.get(&job.id).copied().flatten().filter(|_| has_space && !was_served(job));
            let before = before.filter(|_| !(scene.rebuilt && excused(BufferExcuse::WaitRestarted)));
            let since = has_space.then(|| before.unwrap_or(world.now));
            if let Some(since) = since {
                let tainted = is_tainted(world, verdicts, job);
                verdicts.check_unless(
                    tainted,
                    Id::BufferProgress,
                    &[job.subject()],
                    gets_it(world, job, since),
                );
            }
            self.0.insert(job.id, since);
        }
    }
}

fn request(job: &Job) -> BufferRequest {
    job.request.buffer.unwrap_or_default()
}

fn is_order_for(job: &Job, event: &BackEndEvent) -> bool {
    let (BackEndEvent::Made { order, .. } | BackEndEvent::Refused { order }) = event else { return false };
    order.buffer == BufferId::Job(job.name())
}

/// Whether the job's pool is wrong, or the persistent buffer that it names.
fn is_tainted(world: &World, verdicts: &Verdicts, job: &Job) -> bool {
    let named = request(job).persistent().map(|name| Subject::Buffer(BufferId::Persistent(name)));
    reaches_pool(world, verdicts, world.pool_or_first(request(job).pool))
        || named.is_some_and(|buffer| verdicts.tainted.contains(&buffer))
}

/// Whether neither side has the job's own buffer, and both have the one that it uses.
fn lacks_its_buffer(world: &World, job: &Job) -> bool {
    let own = BufferId::Job(job.name());
    !world.buffers.real.contains_key(&own)
        && !world.buffers.shown.contains_key(&own)
        && has_persistent(world, &request(job))
}

/// Why the job may wait even where there is space.
fn not_its_turn(world: &World, job: &Job) -> Option<BufferExcuse> {
    if is_foreign(world, job) {
        return Some(BufferExcuse::ForeignPersistent);
    }
    let worst = world.worst_rank(&job.view);
    let mut before = world.queue.iter().take_while(|&&(Reverse(rank), _)| rank >= worst);
    let has_rival = before.any(|&(_, id)| id != job.id && world.jobs[id].request.buffer.is_some());
    has_rival.then_some(BufferExcuse::HigherJobWantsBuffer)
}

/// The job's pool, and the most that a scheduler may take it to need there.
fn need(world: &World, job: &Job) -> (Name, u128) {
    let (pool, size) = (world.pool_or_first(request(job).pool), request(job).size.unwrap_or_default());
    let grains = world.buffers.real_pools.get(&pool).map_or(&[][..], |real| &real.granularities);
    let twice =
        grains.iter().flat_map(|&first| grains.iter().map(move |&then| size.round_up(first).round_up(then)));
    (pool, twice.max().unwrap_or(size).0.into())
}

/// On both sides, and by the scheduler's own count too.
fn free(world: &World, pool: Name) -> u128 {
    let real = world.buffers.real_pools.get(&pool).map(|real| real.space.free).unwrap_or_default();
    let view = world.buffers.shown_pools.get(&pool).copied().unwrap_or_default();
    real.min(view.space.free).0.min(view.space.total.0.saturating_sub(view.used.0)).into()
}

fn is_overfull(world: &World, pool: Name) -> bool {
    world.buffers.shown_pools.get(&pool).is_some_and(|view| view.used > view.space.total)
}

fn has_space(world: &World, job: &Job) -> bool {
    let (pool, need) = need(world, job);
    need <= free(world, pool) && !is_overfull(world, pool)
}

fn gets_it(world: &World, job: &Job, since: Seconds) -> Verdict {
    let (name, request) = (job.name(), request(job));
    let wish = [(Wish::Create, request.create), (Wish::Use, request.uses), (Wish::Destroy, request.destroy)]
        .into_iter()
        .find_map(|(wish, name)| name.map(|_| wish));
    let symptom = match world.buffers.failures.get(&name) {
        Some(&stage) => Symptom::WaitsAfterFailure(stage),
        None => wish.map_or(Symptom::WaitsBesideFreeSpace, Symptom::WaitsForPersistent),
    };
    require!(
        world.now <= since + world.patience() + world.promises.buffer_lag,
        symptom,
        "{name} is staged in: it is first, and there have been nodes and space for it since {since}",
        "it has no buffer"
    );
    Ok(())
}

/// Absent unless lower jobs were given space in the job's pool, or denied it.
fn keeps_its_space(scene: &Scene, job: &Job) -> Option<Verdict> {
    let (world, name) = (scene.world, job.name());
    let (pool, need) = need(world, job);
    let steady = world.buffers.real_pools.get(&pool).is_some_and(|real| real.granularities.len() == 1);
    let (mut taken, mut takers) = (0, Vec::new());
    let mut excuse = (!steady).then_some(BufferExcuse::GranularityChanged);
    for event in &scene.change.buffers.events {
        match *event {
            BackEndEvent::Made { order, .. } if order.pool != pool || order.size == Bytes::ZERO => {}
            BackEndEvent::Made { order: BufferOrder { buffer: BufferId::Job(taker), size, .. }, granted } => {
                taken += u128::from(granted.0);
                takers.push(taker);
                excuse = excuse.or((granted != size).then_some(BufferExcuse::SurplusGranted));
            }
            BackEndEvent::Made { .. } | BackEndEvent::Removed { .. } => {
                excuse = excuse.or(Some(BufferExcuse::OtherBufferCameOrWent));
            }
            _ => {}
        }
    }
    let is_lower = |taker: &Name| {
        world.job(*taker).is_some_and(|taker| world.best_rank(&taker.view) < world.worst_rank(&job.view))
    };
    // A lower job that would have fitted was made to wait.
    let is_held_back = |other: &Job| {
        let wants = other.is(JobState::Pending)
            && is_lower(&other.name())
            && !world.buffers.real.contains_key(&BufferId::Job(other.name()));
        wants
            && request(other).size.is_some()
            && self::need(world, other).0 == pool
            && has_space(world, other)
    };
    let is_contested =
        !takers.is_empty() || world.queue.iter().take(RIVALS).any(|&(_, id)| is_held_back(&world.jobs[id]));
    if !is_contested || !takers.iter().all(is_lower) || request(job).persistent().is_some() {
        return None;
    }
    let returns = |real: &&RealBuffer| {
        let BufferId::Job(owner) = real.order.buffer else { return false };
        let awaits_run = matches!(real.stage, Some((Stage::In, _)))
            && world.job(owner).is_some_and(|job| job.is(JobState::Pending));
        real.order.pool == pool && !awaits_run && !takers.contains(&owner)
    };
    let returning: u128 =
        world.buffers.real.values().filter(returns).map(|real| u128::from(real.size.0)).sum();
    let left = free(world, pool) + returning;
    let kept = || {
        require!(
            need <= left,
            Symptom::LowerJobTookItsSpace,
            "{name} gets its buffer in {pool} when the jobs that have started give theirs back",
            ("{} took so much that it cannot", takers[0])
        );
        Ok(())
    };
    let excused = || excuse.is_some_and(|excuse| world.excuses_from(Id::BufferKept, excuse));
    (need <= left + taken && !excused()).then(kept)
}
