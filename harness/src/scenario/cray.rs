//! The checks of pools, buffers and their expectations.

use schedcheck_models::{
    Action, BufferPool, BufferRequest, Bytes, Cluster, Expect, ExpectBuffer, ExpectPool, Name,
};

use super::mentions::Kind;
use super::validate::Check;
use crate::yaml::Place;

impl Check {
    fn size(&mut self, size: Bytes, place: &Place) {
        self.require(size.is_buffer_size(), place, Bytes::NO_BUFFER_SIZE);
    }

    pub(super) fn pools(&mut self, cluster: &Cluster, place: &Place) {
        self.has_pools = !cluster.pools.is_empty();
        for (index, pool) in cluster.pools.iter().enumerate() {
            let BufferPool { name, granularity, granules, surplus: _ } = *pool;
            let place = &place.field("pools").item(index);
            self.define(Kind::Pool, [name], place);
            self.size(granularity, &place.field("granularity"));
            self.require(granules > 0, &place.field("granules"), "a pool needs at least one granule");
            self.require(pool.capacity() <= BufferPool::MAX, place, "the pool holds more than 4E");
        }
    }

    fn needs_pools(&mut self, place: &Place) {
        self.require(self.has_pools, place, "the cluster has no `pools`");
    }

    pub(super) fn buffers(&mut self, action: &Action, place: &Place) {
        match action {
            Action::Submit(request) => {
                let Some(buffer) = request.buffer else { return };
                let BufferRequest {
                    pool,
                    uses,
                    destroy,
                    create,
                    size: _,
                    stage_in: _,
                    stage_out: _,
                    teardown: _,
                } = buffer;
                let place = &place.field("buffer");
                self.needs_pools(place);
                self.require(request.array.is_none(), place, "an array cannot have a buffer");
                self.require(buffer.flaw().is_none(), place, buffer.flaw().unwrap_or_default());
                self.uses(Kind::Pool, pool.as_slice(), &place.field("pool"));
                self.uses(Kind::Buffer, uses.as_slice(), &place.field("use"));
                self.uses(Kind::Buffer, destroy.as_slice(), &place.field("destroy"));
                // Jobs may ask again for a buffer that is there, or was.
                let new = create.filter(|&name| !self.defined.contains(&(Kind::Buffer, name)));
                self.define(Kind::Buffer, new, &place.field("create"));
            }
            Action::CreateBuffer(outside) => {
                self.needs_pools(place);
                self.size(outside.size, &place.field("size"));
                self.define(Kind::Buffer, [outside.name], place);
            }
            Action::SetGranularity(new) => self.size(new.granularity, &place.field("granularity")),
            _ => {}
        }
    }

    /// Returns whether this expects anything of a buffer or a pool.
    pub(super) fn expect_buffers(&mut self, expect: &Expect, place: &Place) -> bool {
        if let Some(ExpectBuffer { job, name, size, stage, gone }) = &expect.buffer {
            let place = &place.field("buffer");
            self.needs_pools(place);
            self.require(job.is_some() != name.is_some(), place, "a buffer needs either `job` or `name`");
            self.needs(Kind::Job, job.as_slice(), &place.field("job"));
            self.needs(Kind::Buffer, name.as_slice(), &place.field("name"));
            self.require(stage.is_none() || job.is_some(), place, "only a job's buffer has a `stage`");
            let is_bare = size.is_none() && stage.is_none();
            self.require(!gone || is_bare, place, "a buffer that is gone has no `size` and no `stage`");
        }
        if let Some(ExpectPool { name, granularity: _, total: _, used: _, free: _ }) = &expect.pool {
            self.needs(Kind::Pool, std::slice::from_ref::<Name>(name), &place.field("pool").field("name"));
        }
        expect.buffer.is_some() || expect.pool.is_some()
    }
}
