//! The actions that concern burst buffers.

use std::rc::Rc;

use schedcheck_models::{
    Action, BufferPool, BufferTool, Bytes, Cluster, Name, NodeGroup, Reply, Request, TargetError,
};
use schedcheck_sandbox::log::Trace;

use super::{Live, SiteFiles};
use crate::Outcome;
use crate::install::Install;

const NO_POOLS: &str = "the cluster has no pools";

impl Live {
    /// Asks a vendor's tool for its own pools, and whether it takes others. Only a controller can run a Lua script.
    pub fn meet_tool(install: &Install, site: &Rc<SiteFiles>, trace: &Trace) -> Outcome<Option<BufferTool>> {
        let Some(code) = &site.buffer_code else { return Ok(None) };
        let pool = |granules| BufferPool {
            name: "offered".into(),
            granularity: Bytes(1 << 20),
            granules,
            surplus: 0,
        };
        let reported = |pool| {
            let nodes = vec![NodeGroup::new([Name::new("n0")].into_iter().collect())];
            let cluster = Cluster { nodes, pools: vec![pool], ..Cluster::default() }.complete();
            match (Live::start((install, &[]), site, &cluster, trace.clone()).map(drop), code.reported.take())
            {
                (_, Some(pools)) => Ok(Some(pools)),
                // Every case will then show that as a finding.
                (Ok(()) | Err(TargetError::Died { .. }), None) => Ok(None),
                (Err(error), None) => Err(error),
            }
        };
        let mut own = reported(pool(0))?.unwrap_or_default();
        let takes_pools = own.is_empty() || reported(pool(3))?.is_none_or(|pools| pools.contains(&pool(3)));
        own.retain(|pool| pool.capacity().is_buffer_size());
        Ok(Some(code.declare(own, takes_pools)))
    }

    /// The script of a job that asks for a buffer, or why it can have none.
    pub(super) fn buffer_script(
        &mut self,
        request: &Request,
    ) -> Outcome<Result<Option<String>, &'static str>> {
        let Some(buffer) = request.buffer else { return Ok(Ok(None)) };
        let Some(datawarp) = &mut self.machine.datawarp else { return Ok(Err(NO_POOLS)) };
        datawarp.check_support(&Action::Submit(request.clone().into()))?;
        let is_other_pool = buffer.pool.is_some_and(|pool| pool != self.cluster.pools[0].name);
        if is_other_pool && self.install.dialect.buffers.most_pools == 1 {
            // Its directives name no pool, so it would use the first in silence.
            return Ok(Err("this release gives buffers only from its first pool"));
        }
        match buffer.flaw().or(request.array.map(|_| "an array cannot have a buffer")) {
            Some(flaw) => Ok(Err(flaw)),
            None => datawarp.script(request, buffer, &self.names).map(|script| Ok(Some(script))),
        }
    }

    pub(super) fn tell_datawarp(&mut self, action: &Action) -> Outcome<Reply> {
        let now = self.machine.now();
        let done = match (&mut self.machine.datawarp, action) {
            (None, _) => Err(NO_POOLS.into()),
            (Some(datawarp), Action::EndStage(end)) => {
                datawarp.end_stage(end)?.then_some(()).ok_or("no stage waits".into())
            }
            (Some(datawarp), _) => datawarp.administer(&self.cluster, action, &self.names, now)?,
        };
        let reply = done.map_or_else(Reply::Refused, |()| Reply::Accepted);
        self.machine.settle().map(|()| reply)
    }

    pub(super) fn hurry_lost_jobs(&mut self) -> Outcome {
        let Some(datawarp) = &mut self.machine.datawarp else { return Ok(()) };
        datawarp.hurry_lost_jobs(&self.jobs)?;
        self.machine.settle()
    }
}
