//! A scenario's `expect` steps, and what the target must be asked for them.

use schedcheck_models::{Expect, JobState, TargetError};

use super::{Ended, Run};

impl Run<'_, '_> {
    pub(super) fn expect(&mut self, expect: &Expect) -> Result<(), Ended> {
        let world = self.judge.world();
        let job = expect.job.and_then(|name| world.job(name)).filter(|job| job.shown);
        let is_mute = job.is_some_and(|job| job.view.state == JobState::Pending && job.view.reason.is_none());
        if expect.reason.is_some() && is_mute {
            self.outcome.error = Some(TargetError::Unsupported("it does not show why a job waits".into()));
            return Err(Ended);
        }
        let can_be_read = |end| world.cluster.accounting && !world.database_is_stopped && end <= world.now;
        let wanted = expect.books.as_ref().filter(|books| can_be_read(books.period().end));
        let hours = wanted.map(|books| self.read_books(&books.audit())).transpose()?.map(|read| read.rollups);
        self.record(self.judge.expect(expect, self.accepted, hours.as_deref()).into_iter().collect())
    }
}
