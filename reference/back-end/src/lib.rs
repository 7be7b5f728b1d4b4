//! The storage system behind a burst buffer. It is no part of any scheduler: it does what it is told,
//! in any order, and writes down what it did.

use std::collections::BTreeMap;

use schedcheck_models::{
    Action, BackEndEvent, BufferId, BufferOrder, BufferPool, Bytes, Cluster, Name, OutsideBuffer, Pace,
    PoolSpace, Stage, StageEnd,
};

/// The reference calls this directly, and Slurm by way of a stand-in for `dw_wlm_cli`.
#[derive(Debug, Default)]
pub struct BackEnd {
    pools: Vec<PoolStore>,
    instances: BTreeMap<BufferId, Instance>,
    record: Vec<BackEndEvent>,
}

#[derive(Debug)]
struct PoolStore {
    pool: BufferPool,
    capacity: u64,
    taken: u64,
}

impl PoolStore {
    fn space(&self) -> PoolSpace {
        let granularity = self.pool.granularity;
        let whole = |bytes: u64| Bytes(bytes - bytes % granularity.0.max(1));
        PoolSpace {
            granularity,
            total: whole(self.capacity),
            free: whole(self.capacity.saturating_sub(self.taken)),
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Instance {
    pub order: BufferOrder,
    pub size: Bytes,
    /// A held stage that has not ended.
    pub open: Option<Stage>,
}

impl BackEnd {
    pub fn new(pools: &[BufferPool]) -> BackEnd {
        let stores = pools.iter().map(|&pool| PoolStore { pool, capacity: pool.capacity().0, taken: 0 });
        let mut back_end = BackEnd { pools: stores.collect(), ..BackEnd::default() };
        pools.iter().for_each(|pool| back_end.change_pool(pool.name, |_| {}));
        back_end
    }

    pub fn pools(&self) -> impl Iterator<Item = (Name, PoolSpace)> {
        self.pools.iter().map(|store| (store.pool.name, store.space()))
    }

    pub fn instances(&self) -> impl Iterator<Item = &Instance> {
        self.instances.values()
    }

    pub fn instance(&self, buffer: BufferId) -> Option<&Instance> {
        self.instances.get(&buffer)
    }

    /// All that it did since the last call.
    pub fn take_record(&mut self) -> Vec<BackEndEvent> {
        std::mem::take(&mut self.record)
    }

    fn store(&self, pool: Name) -> Result<&PoolStore, &'static str> {
        self.pools.iter().find(|store| store.pool.name == pool).ok_or("there is no such pool")
    }

    fn change_pool(&mut self, pool: Name, change: impl FnOnce(&mut PoolStore)) {
        if let Some(store) = self.pools.iter_mut().find(|store| store.pool.name == pool) {
            change(store);
            self.record.push(BackEndEvent::Pool { pool, space: store.space() });
        }
    }

    /// Gives the size that was granted.
    pub fn make(&mut self, order: BufferOrder) -> Result<Bytes, &'static str> {
        let granted = self.grant(order);
        self.follow(order, granted.ok());
        granted
    }

    /// Notes what was granted, if anything, where another system decides that.
    pub fn follow(&mut self, order: BufferOrder, granted: Option<Bytes>) {
        let Some(size) = granted.filter(|_| !self.instances.contains_key(&order.buffer)) else {
            return self.record.push(BackEndEvent::Refused { order });
        };
        self.instances.insert(order.buffer, Instance { order, size, open: None });
        self.record.push(BackEndEvent::Made { order, granted: size });
        self.change_pool(order.pool, |store| store.taken = store.taken.saturating_add(size.0));
    }

    /// Takes over the count of that system.
    pub fn follow_free_space(&mut self, pool: Name, free: Bytes) {
        if self.store(pool).is_ok_and(|store| store.space().free != free) {
            self.change_pool(pool, |store| store.taken = store.capacity.saturating_sub(free.0));
        }
    }

    /// The order for a buffer that an administrator wants, if that can be made.
    pub fn order_of(&self, cluster: &Cluster, outside: &OutsideBuffer) -> Result<BufferOrder, &'static str> {
        let pool = outside.pool.or(cluster.pools.first().map(|pool| pool.name)).unwrap_or_default();
        let user = outside.user.or(cluster.users.first().copied());
        let user = user.filter(|user| cluster.users.contains(user)).ok_or("there is no such user")?;
        let order =
            BufferOrder { buffer: BufferId::Persistent(outside.name), pool, user, size: outside.size };
        self.grant(order).map(|_| order)
    }

    fn grant(&self, order: BufferOrder) -> Result<Bytes, &'static str> {
        let store = self.store(order.pool)?;
        let BufferPool { granularity, surplus, .. } = store.pool;
        let has_surplus = matches!(order.buffer, BufferId::Job(_)) && order.size > Bytes::ZERO;
        let surplus = if has_surplus { granularity.0.saturating_mul(surplus) } else { 0 };
        let size = Bytes(order.size.round_up(granularity).0.saturating_add(surplus));
        match self.instances.contains_key(&order.buffer) {
            true => Err("the buffer is there already"),
            false if size > store.space().free => Err("the pool has no room for the buffer"),
            false => Ok(size),
        }
    }

    /// False if there is no such buffer.
    pub fn remove(&mut self, buffer: BufferId) -> bool {
        let Some(instance) = self.instances.remove(&buffer) else { return false };
        self.record.push(BackEndEvent::Removed { buffer });
        self.change_pool(instance.order.pool, |store| {
            store.taken = store.taken.saturating_sub(instance.size.0)
        });
        true
    }

    /// Gives whether the stage is held, and nothing if the job has no buffer. A stage that is open goes on.
    pub fn begin(&mut self, job: Name, stage: Stage, pace: Pace) -> Option<bool> {
        if self.instances.get_mut(&BufferId::Job(job))?.open.replace(stage) != Some(stage) {
            self.record.push(BackEndEvent::Began { job, stage });
        }
        if !pace.waits() {
            self.end(job, StageEnd::Done);
        }
        Some(pace.waits())
    }

    /// Ends the open stage of the job's buffer, and gives which it was.
    pub fn end(&mut self, job: Name, end: StageEnd) -> Option<Stage> {
        let stage = self.instances.get_mut(&BufferId::Job(job))?.open.take()?;
        self.record.push(BackEndEvent::Ended { job, stage, end });
        if (stage, end) == (Stage::Teardown, StageEnd::Done) {
            self.remove(BufferId::Job(job));
        }
        Some(stage)
    }

    /// Does what an administrator of the storage does without the scheduler.
    pub fn administer(&mut self, cluster: &Cluster, action: &Action) -> Result<(), &'static str> {
        match action {
            Action::CreateBuffer(outside) => self.make(self.order_of(cluster, outside)?).map(drop),
            Action::DestroyBuffer(name) => {
                self.remove(BufferId::Persistent(*name)).then_some(()).ok_or("there is no such buffer")
            }
            Action::SetGranularity(new) => {
                if !(1..=self.store(new.pool)?.capacity).contains(&new.granularity.0) {
                    return Err("the pool would hold no granule");
                }
                self.change_pool(new.pool, |store| store.pool.granularity = new.granularity);
                Ok(())
            }
            _ => Err("the back end has no such command"),
        }
    }
}
