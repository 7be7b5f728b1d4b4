//! `buffer.matches-back-end` and `buffer.pools-add-up`: what the scheduler shows is what the back end has.
//!
//! A scheduler learns of changes that it did not make by polling, so some differences count only once
//! they have lasted for the lag that the target declares.

use std::collections::{BTreeMap, BTreeSet};

use super::taint::{reaches_pool, reaches_user};
use crate::catalog::{BufferExcuse, BufferKind, Field, Id, SpaceOf, Symptom, Way};
use crate::invariants::counter::bytes;
use crate::invariants::reading::Reading;
use crate::invariants::scene::Scene;
use crate::invariants::verdicts::{Verdict, Verdicts};
use crate::world::RealBuffer;
use crate::{JobId, World};
use schedcheck_models::{BufferId, BufferOrder, BufferView, Bytes, Name, Seconds, Subject};

/// The differences that the lag still excuses, and since when each has stood.
#[derive(Default)]
pub(super) struct Lags {
    buffers: BTreeMap<BufferId, Seconds>,
    pools: BTreeMap<Name, Seconds>,
    /// When the scheduler last stopped showing some buffer.
    dropped: Option<Seconds>,
}

impl Lags {
    pub fn check(&mut self, scene: &Scene, verdicts: &mut Verdicts) {
        let (world, change) = (scene.world, &scene.change.buffers);
        let is_recent = |since: Seconds| world.now < since + world.promises.buffer_lag;
        let may_lag = |since: Seconds| is_recent(since) && world.excuses(BufferExcuse::NotPolledYet);
        self.dropped = change.dropped_any.then_some(world.now).or(self.dropped);
        self.buffers.extend(change.buffers.iter().map(|&buffer| (buffer, world.now)));
        self.buffers.retain(|&buffer, &mut since| {
            let (real, shown) = (world.buffers.real.get(&buffer), world.buffers.shown.get(&buffer));
            let verdict = match real.zip(shown) {
                Some((real, shown)) if !keeps_ordered_size(real, shown) => {
                    compare(scene, real, shown, verdicts);
                    return false;
                }
                _ => has_caught_up(world, buffer, real, shown),
            };
            let awaits_its_turn = real.is_none() && self.dropped.is_some_and(is_recent);
            let excused = verdict.is_err()
                && (may_lag(since) || awaits_its_turn && world.excuses(BufferExcuse::OneDroppedPerPoll));
            if !excused {
                verdicts.check(Id::BufferTruth, &[Subject::Buffer(buffer)], verdict);
            }
            excused
        });

        for &pool in &change.pools {
            let (shown, sum) = (world.buffers.shown_pools.get(&pool), world.buffers.in_pool.get(&pool));
            let verdict = adds_up(SpaceOf::Pool, pool, shown.map(|view| view.used), sum);
            let tainted = reaches_pool(world, verdicts, pool);
            verdicts.check_unless(tainted, Id::BufferSums, &[Subject::Pool(pool)], verdict);
        }
        for user in &change.users {
            let (shown, sum) = (world.buffers.shown_users.get(user), world.buffers.of_user.get(user));
            let verdict = adds_up(SpaceOf::User, *user, shown.copied(), sum);
            let tainted = reaches_user(world, verdicts, *user);
            let pools = if verdict.is_ok() { Vec::new() } else { pools_of(scene, *user) };
            verdicts.check_unless(tainted, Id::BufferSums, &pools, verdict);
        }

        self.pools.extend(change.pools.iter().map(|&pool| (pool, world.now)));
        self.pools.retain(|&pool, since| {
            let (past, verdict) = (had_its_granularity(world, pool), has_its_space(world, pool));
            let excused = past.is_ok() && verdict.is_err() && may_lag(*since);
            let verdict = past.and(verdict);
            if !excused {
                let tainted = reaches_pool(world, verdicts, pool);
                verdicts.check_unless(tainted, Id::BufferTruth, &[Subject::Pool(pool)], verdict);
            }
            excused
        });
    }
}

/// The pools that stand for a user in a finding: those of its buffers and those that have just changed, or else the first.
fn pools_of(scene: &Scene, user: Name) -> Vec<Subject> {
    let world = scene.world;
    let own = world.buffers.shown.values().filter(|view| view.user == user);
    let mut pools: BTreeSet<Name> = own.map(|view| world.pool_or_first(view.pool)).collect();
    pools.extend(&scene.change.buffers.pools);
    pools.extend(pools.is_empty().then(|| world.pool_or_first(None)));
    pools.into_iter().map(Subject::Pool).collect()
}

fn keeps_ordered_size(real: &RealBuffer, shown: &BufferView) -> bool {
    shown.size == real.order.size && shown.size != real.size
}

fn is_empty(world: &World, real: &RealBuffer) -> bool {
    real.size == Bytes::ZERO && world.excuses_from(Id::BufferTruth, BufferExcuse::EmptyBuffer)
}

fn kind(buffer: BufferId) -> BufferKind {
    match buffer {
        BufferId::Job(_) => BufferKind::Job,
        BufferId::Persistent(_) => BufferKind::Persistent,
    }
}

/// For a buffer that one side lacks, or that is shown as it was ordered and not as it was granted.
fn has_caught_up(
    world: &World,
    buffer: BufferId,
    real: Option<&RealBuffer>,
    shown: Option<&BufferView>,
) -> Verdict {
    let kind = kind(buffer);
    match (real, shown) {
        (Some(real), None) if !is_empty(world, real) => {
            fail!(Symptom::BufferNotShown(kind), ("{buffer} is shown with {}", real.size), "it is not shown")
        }
        (None, Some(_)) => fail!(Symptom::BufferShownButGone(kind), "{buffer} is gone", "it is still shown"),

        (Some(real), Some(shown))
            if kind != BufferKind::Job
                || world.is_staged_in(buffer.name())
                || !world.excuses(BufferExcuse::OrderedSizeUntilStagedIn) =>
        {
            fail!(
                Symptom::KeepsOrderedSize(kind),
                ("{buffer} has {}, which the back end granted", real.size),
                ("it has {}", shown.size)
            )
        }
        _ => Ok(()),
    }
}

fn compare(scene: &Scene, real: &RealBuffer, shown: &BufferView, verdicts: &mut Verdicts) {
    let BufferOrder { buffer, pool, user, .. } = real.order;
    let mut reading = Reading::of(Subject::Buffer(buffer));
    reading.size(Field::Size, real.size, shown.size);
    reading.name(Field::Owner, Some(user), Some(shown.user));
    reading.report(scene, Id::BufferTruth, verdicts);
    let counted_in = scene.world.pool_or_first(shown.pool);
    if counted_in != pool && !is_empty(scene.world, real) {
        let origin = scene.world.buffers.persistent.get(&buffer.name());
        let is_created = |&id: &JobId| {
            scene.world.jobs[id].submitted <= real.made
                && scene.world.jobs[id].request.buffer.is_some_and(|request| request.create.is_some())
        };
        let is_outside = matches!(buffer, BufferId::Persistent(_))
            && !origin.is_some_and(|origin| origin.jobs.iter().any(is_created));
        let kind = if is_outside { BufferKind::Outside } else { kind(buffer) };
        let wrong = if shown.pool.is_none() { Symptom::HasNoPool } else { Symptom::InAnotherPool };
        let misplaced = || fail!(wrong(kind), "{buffer} counts in {pool}", "it counts in {counted_in}");
        verdicts.check(Id::BufferTruth, &[Subject::Buffer(buffer)], misplaced());
    }
}

fn adds_up(kind: SpaceOf, name: Name, shown: Option<Bytes>, sum: Option<&u128>) -> Verdict {
    let (shown, sum) = (shown.unwrap_or_default(), sum.copied().unwrap_or(0));
    require!(
        u128::from(shown.0) == sum,
        Symptom::UseOff(kind, Way::of(u128::from(shown.0) > sum)),
        ("{kind} {name} uses {}, the sum of its buffers", bytes(sum)),
        "it uses {shown}"
    );
    Ok(())
}

/// No lag explains a figure that was never true.
fn had_its_granularity(world: &World, pool: Name) -> Verdict {
    let Some((real, view)) = world.buffers.real_pools.get(&pool).zip(world.buffers.shown_pools.get(&pool))
    else {
        return Ok(());
    };
    require!(
        real.granularities.contains(&view.space.granularity),
        Symptom::GranularityNeverHad,
        ("pool {pool} has granularity {}", real.space.granularity),
        ("it has {}", view.space.granularity)
    );
    Ok(())
}

fn has_its_space(world: &World, pool: Name) -> Verdict {
    let real = world.buffers.real_pools.get(&pool).map(|real| real.space).unwrap_or_default();
    let shown = world.buffers.shown_pools.get(&pool).map(|view| view.space).unwrap_or_default();
    for (what, real, shown) in [
        (Field::Granularity, real.granularity, shown.granularity),
        (Field::TotalSpace, real.total, shown.total),
        (Field::FreeSpace, real.free, shown.free),
    ] {
        require!(real == shown, Symptom::Differs(what), "pool {pool} has {what} {real}", "it has {shown}");
    }
    Ok(())
}
