//! Burst buffers, twice over: as the back end's record has them, and as the scheduler shows them.

use std::collections::{BTreeMap, BTreeSet};

use super::{Change, World};
use crate::JobId;
use schedcheck_models::{
    Action, BackEndEvent, BufferId, BufferOrder, BufferView, BurstBufferView, Bytes, Name, NameMap,
    PoolSpace, PoolView, Seconds, Stage, StageEnd, Subject,
};

/// A buffer that the back end has.
pub(crate) struct RealBuffer {
    pub order: BufferOrder,
    pub size: Bytes,
    pub made: Seconds,
    /// The last stage that began, and its end if it has had one.
    pub stage: Option<(Stage, Option<StageEnd>)>,
    /// When that stage began.
    since: Seconds,
}

#[derive(Default)]
pub(crate) struct RealPool {
    pub space: PoolSpace,
    /// Each that it has had, the present one last.
    pub granularities: Vec<Bytes>,
}

/// All that is known of one name of a persistent buffer.
#[derive(Default)]
pub(crate) struct Persistent {
    /// Those that create, use or destroy it.
    pub jobs: Vec<JobId>,
    pub owners: BTreeSet<Name>,
    pub removed: Option<Seconds>,
}

#[derive(Default)]
pub(crate) struct Buffers {
    pub real: BTreeMap<BufferId, RealBuffer>,
    pub real_pools: BTreeMap<Name, RealPool>,
    pub persistent: BTreeMap<Name, Persistent>,
    /// By job: the last stage that failed since its last buffer was made.
    pub failures: NameMap<Stage>,
    /// When the back end last refused each buffer, or failed its stage-in.
    pub setbacks: BTreeMap<BufferId, Seconds>,
    pub shown: BTreeMap<BufferId, BufferView>,
    pub shown_pools: BTreeMap<Name, PoolView>,
    pub shown_users: BTreeMap<Name, Bytes>,
    /// The sums of the sizes that are shown.
    pub in_pool: NameMap<u128>,
    pub of_user: NameMap<u128>,
    /// How many jobs have been looked at for the names that they use.
    jobs_read: usize,
}

/// What one moment changed, on either side.
#[derive(Default)]
pub(crate) struct BufferChange {
    pub events: Vec<BackEndEvent>,
    pub buffers: BTreeSet<BufferId>,
    pub pools: BTreeSet<Name>,
    pub users: BTreeSet<Name>,
    /// The scheduler stopped showing some buffer.
    pub dropped_any: bool,
}

impl World {
    /// The stage of the job's buffer on which the back end is at work, and since when.
    pub fn open_stage(&self, job: Name) -> Option<(Stage, Seconds)> {
        let real = self.buffers.real.get(&BufferId::Job(job))?;
        real.stage.filter(|(_, end)| end.is_none()).map(|(stage, _)| (stage, real.since))
    }

    pub(crate) fn is_staged_in(&self, job: Name) -> bool {
        let real = self.buffers.real.get(&BufferId::Job(job));
        real.is_some_and(|real| real.stage == Some((Stage::In, Some(StageEnd::Done))))
    }

    /// The pool that is named, or else the first.
    pub(crate) fn pool_or_first(&self, pool: Option<Name>) -> Name {
        pool.or(self.cluster.pools.first().map(|pool| pool.name)).unwrap_or_default()
    }

    pub(super) fn follow_buffers(
        &mut self,
        view: &mut BurstBufferView,
        is_snapshot: bool,
        actions: &[Action],
        change: &mut Change,
    ) {
        if self.cluster.pools.is_empty() {
            return;
        }
        change.buffers = BufferChange::default();
        let (change, buffers) = (&mut change.buffers, &mut self.buffers);
        for job in self.jobs.since(std::mem::replace(&mut buffers.jobs_read, self.jobs.next_id())) {
            if let Some(name) = job.request.buffer.and_then(|buffer| buffer.persistent()) {
                buffers.persistent.entry(name).or_default().jobs.push(job.id);
            }
        }
        view.back_end.iter().for_each(|event| buffers.follow_event(*event, self.now, change));
        if self.promises.crash_loses > Seconds::ZERO && actions != [Action::Crash] {
            // A job's stage is saved with the job, and can be lost like any other change to it.
            let jobs = change.buffers.iter().filter(|buffer| matches!(buffer, BufferId::Job(_)));
            self.unsaved.extend(jobs.map(|buffer| (self.now, Subject::Job(buffer.name()))));
        }
        if actions.iter().any(Action::rebuilds) {
            change.buffers.extend(buffers.shown.keys());
            change.pools.extend(buffers.real_pools.keys());
        }
        self.follow_shown(view, is_snapshot, change);
        change.events = std::mem::take(&mut view.back_end);
    }

    fn follow_shown(&mut self, view: &BurstBufferView, is_snapshot: bool, change: &mut BufferChange) {
        let (first, buffers) = (self.pool_or_first(None), &mut self.buffers);
        let mut shown: BTreeMap<BufferId, Option<BufferView>> = BTreeMap::new();
        let mut users: BTreeMap<Name, Bytes> = BTreeMap::new();
        if is_snapshot {
            shown.extend(buffers.shown.keys().map(|&buffer| (buffer, None)));
            users.extend(buffers.shown_users.keys().map(|&user| (user, Bytes::ZERO)));
        }
        shown.extend(view.gone.iter().map(|&buffer| (buffer, None)));
        shown.extend(view.buffers.iter().map(|view| (view.buffer, Some(*view))));
        users.extend(view.users.iter().map(|space| (space.user, space.used)));
        for (buffer, new) in shown {
            let old = buffers.shown.remove(&buffer);
            buffers.shown.extend(new.map(|view| (buffer, view)));
            if old == new {
                continue;
            }
            change.buffers.insert(buffer);
            change.dropped_any |= new.is_none();
            for (view, add) in old.map(|view| (view, false)).into_iter().chain(new.map(|view| (view, true))) {
                let (pool, size) = (view.pool.unwrap_or(first), u128::from(view.size.0));
                for sum in
                    [buffers.in_pool.entry(pool).or_default(), buffers.of_user.entry(view.user).or_default()]
                {
                    *sum = if add { *sum + size } else { *sum - size };
                }
                change.pools.insert(pool);
                change.users.insert(view.user);
            }
        }
        for (user, used) in users {
            if buffers.shown_users.insert(user, used) != Some(used) {
                change.users.insert(user);
            }
        }
        for &view in &view.pools {
            if buffers.shown_pools.insert(view.pool, view) != Some(view) {
                change.pools.insert(view.pool);
            }
        }
    }
}

impl Buffers {
    fn follow_event(&mut self, event: BackEndEvent, now: Seconds, change: &mut BufferChange) {
        change.buffers.extend(event.buffer());
        match event {
            BackEndEvent::Pool { pool, space } => {
                let real = self.real_pools.entry(pool).or_default();
                real.granularities.retain(|&other| other != space.granularity);
                real.granularities.push(space.granularity);
                real.space = space;
                change.pools.insert(pool);
            }
            BackEndEvent::Made { order, granted } => {
                let real = RealBuffer { order, size: granted, made: now, stage: None, since: now };
                self.real.insert(order.buffer, real);
                match order.buffer {
                    BufferId::Job(job) => drop(self.failures.remove(&job)),
                    BufferId::Persistent(name) => {
                        self.persistent.entry(name).or_default().owners.extend([order.user])
                    }
                }
            }
            BackEndEvent::Refused { order } => self.setbacks.extend([(order.buffer, now)]),
            BackEndEvent::Began { job, stage } => {
                if let Some(real) = self.real.get_mut(&BufferId::Job(job)) {
                    (real.stage, real.since) = (Some((stage, None)), now);
                }
            }
            BackEndEvent::Ended { job, stage, end } => {
                self.failures.extend((end == StageEnd::Failed).then_some((job, stage)));
                if (stage, end) == (Stage::In, StageEnd::Failed) {
                    self.setbacks.insert(BufferId::Job(job), now);
                }
                if let Some(real) = self.real.get_mut(&BufferId::Job(job)) {
                    real.stage = Some((stage, Some(end)));
                }
            }
            BackEndEvent::Removed { buffer } => {
                self.real.remove(&buffer);
                if let BufferId::Persistent(name) = buffer {
                    self.persistent.entry(name).or_default().removed = Some(now);
                }
            }
        }
    }
}
