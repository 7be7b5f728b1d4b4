//! The scheduler's table of buffers, which it fills from what the back end tells it.

use std::collections::{BTreeMap, BTreeSet};

pub use schedcheck_back_end::{BackEnd, Instance};
use schedcheck_models::{
    BufferId, BufferPool, BufferView, BurstBufferView, Bytes, Name, NameMap, PoolSpace, PoolView, UserSpace,
};

use crate::fault::{Fault, Planted};
use crate::select::Sign;

#[derive(Debug, Default)]
pub struct BurstBuffer {
    pub back_end: BackEnd,
    /// By pool: what the first job that waits for space there leaves to the jobs behind it.
    pub spare_space: NameMap<u64>,
    fault: Planted,
    pools: BTreeMap<Name, PoolView>,
    buffers: BTreeMap<BufferId, BufferView>,
    users: BTreeMap<Name, u64>,
    /// By pool: the sum of the jobs' own buffers.
    held_by_jobs: BTreeMap<Name, u64>,
    changed: BTreeSet<BufferId>,
    changed_users: BTreeSet<Name>,
    changed_pools: bool,
}

impl BurstBuffer {
    pub fn new(pools: &[BufferPool], fault: Planted) -> BurstBuffer {
        let mut table = BurstBuffer { back_end: BackEnd::new(pools), fault, ..BurstBuffer::default() };
        table.read_pools();
        table
    }

    pub fn get(&self, buffer: BufferId) -> Option<&BufferView> {
        self.buffers.get(&buffer)
    }

    pub fn space(&self, pool: Name) -> Option<PoolSpace> {
        self.pools.get(&pool).map(|view| view.space)
    }

    pub fn held_by_jobs(&self, pool: Name) -> u64 {
        self.held_by_jobs.get(&pool).copied().unwrap_or(0)
    }

    /// As a scheduling pass starts afresh.
    pub fn forget_kept_space(&mut self) {
        self.spare_space.clear();
    }

    pub fn read_pools(&mut self) {
        for (pool, space) in self.back_end.pools() {
            let view = self.pools.entry(pool).or_insert(PoolView { pool, space, used: Bytes::ZERO });
            let first = view.space.granularity;
            view.space = space;
            if self.fault.is(Fault::GranularityReadOnce) {
                view.space.granularity = first;
            }
            self.changed_pools = true;
        }
    }

    /// Brings one entry into line with the back end.
    pub fn read(&mut self, buffer: BufferId) {
        self.enter(buffer, self.back_end.instance(buffer).map(listed));
        self.read_pools();
    }

    /// A new controller has no table but the back end's.
    pub fn read_back(&mut self) {
        let first_pool = self.back_end.pools().next().map(|(pool, _)| pool);
        for mut view in self.back_end.instances().map(listed).collect::<Vec<_>>() {
            match self.fault.0 {
                Some(Fault::BufferSize32Bit) => view.size = Bytes((view.size.0 as u32).into()),
                Some(Fault::RestartForgetsPool) => view.pool = first_pool,
                _ => {}
            }
            self.enter(view.buffer, Some(view));
        }
        self.read_pools();
    }

    fn enter(&mut self, buffer: BufferId, view: Option<BufferView>) {
        if let Some(old) = self.buffers.remove(&buffer) {
            self.count(old, Sign::Remove);
        }
        if let Some(view) = view {
            self.buffers.insert(buffer, view);
            self.count(view, Sign::Add);
        }
        self.changed.insert(buffer);
    }

    fn count(&mut self, view: BufferView, sign: Sign) {
        if let Some(pool) = view.pool.and_then(|pool| self.pools.get_mut(&pool)) {
            let _ = sign.apply(&mut pool.used.0, view.size.0);
        }
        let is_persistent = matches!(view.buffer, BufferId::Persistent(_));
        if let Some(pool) = view.pool.filter(|_| !is_persistent) {
            let _ = sign.apply(self.held_by_jobs.entry(pool).or_default(), view.size.0);
        }
        if !(self.fault.is(Fault::UserKeepsDestroyedSpace) && is_persistent && sign == Sign::Remove) {
            let _ = sign.apply(self.users.entry(view.user).or_default(), view.size.0);
        }
        self.changed_users.insert(view.user);
    }

    /// What has changed since the last call.
    pub fn delta(&mut self) -> BurstBufferView {
        let changed = std::mem::take(&mut self.changed);
        let user = |user: Name| UserSpace { user, used: Bytes(self.users.get(&user).copied().unwrap_or(0)) };
        let has_new_pools = std::mem::take(&mut self.changed_pools);
        BurstBufferView {
            pools: self.pools.values().copied().filter(|_| has_new_pools).collect(),
            buffers: changed.iter().filter_map(|buffer| self.buffers.get(buffer).copied()).collect(),
            users: std::mem::take(&mut self.changed_users).into_iter().map(user).collect(),
            gone: changed.into_iter().filter(|buffer| !self.buffers.contains_key(buffer)).collect(),
            back_end: self.back_end.take_record(),
            tool: Vec::new(),
        }
    }
}

fn listed(&Instance { order, size, .. }: &Instance) -> BufferView {
    BufferView { buffer: order.buffer, pool: Some(order.pool), user: order.user, size }
}
