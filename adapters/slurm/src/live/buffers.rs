//! The actions that concern burst buffers.

use schedcheck_models::{Action, Reply, Request};

use super::Live;
use crate::Outcome;

const NO_POOLS: &str = "the cluster has no pools";

impl Live {
    /// The script of a job that asks for a buffer, or why it can have none.
    pub(super) fn buffer_script(
        &mut self,
        request: &Request,
    ) -> Outcome<Result<Option<String>, &'static str>> {
        let Some(buffer) = request.buffer else { return Ok(Ok(None)) };
        let Some(datawarp) = &mut self.machine.datawarp else { return Ok(Err(NO_POOLS)) };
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
            (None, _) => Err(NO_POOLS),
            (Some(datawarp), Action::EndStage(end)) => {
                datawarp.end_stage(end).then_some(()).ok_or("no stage waits")
            }
            (Some(datawarp), _) => datawarp.administer(&self.cluster, action, &self.names, now),
        };
        let reply = done.map_or_else(|cause| Reply::Refused(cause.into()), |()| Reply::Accepted);
        self.machine.settle().map(|()| reply)
    }

    pub(super) fn hurry_lost_jobs(&mut self) -> Outcome {
        let Some(datawarp) = &mut self.machine.datawarp else { return Ok(()) };
        datawarp.hurry_lost_jobs(&self.jobs);
        self.machine.settle()
    }
}
