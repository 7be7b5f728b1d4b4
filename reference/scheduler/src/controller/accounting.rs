//! Tells the accounting agent what has changed, and takes the commands for the database.

use schedcheck_models::{Action, Audit, Books, JobState, TargetError};

use super::limits::Given;
use super::{Controller, Outcome, found, require};
use crate::accounting::Accounting;

impl Controller {
    pub fn open_accounts(&mut self) {
        if self.cluster.accounting {
            let accounting = self.accounting.insert(Box::new(Accounting::new(&self.cluster, self.fault)));
            accounting.agent.register(self.now, &self.cluster);
            accounting.deliver();
        }
    }

    pub(super) fn set_database_stopped(&mut self, is_stopped: bool) -> Outcome {
        let accounting = found(self.accounting.as_mut(), "the cluster has no accounting")?;
        require(accounting.set_stopped(is_stopped), "the database is in that state already")
    }

    /// Called before the clock moves on, and after each command that was accepted.
    pub(super) fn account(&mut self, after: Option<&Action>) {
        let Some(mut accounting) = self.accounting.take() else { return };
        let (agent, now) = (&mut accounting.agent, self.now);
        match after {
            Some(Action::AddNodes(_) | Action::RemoveNodes(_)) => agent.register(now, &self.cluster),
            Some(Action::Crash) => agent.crash(),
            Some(Action::Upgrade) => agent.upgrade(),
            _ => {}
        }
        for &id in &self.changes.jobs {
            let outcome = self.jobs[id].run.as_ref().map_or(JobState::Pending, |run| run.outcome);
            let billing =
                Given::to_job(&self.jobs[id], &self.cluster, self.fault).map_or(0, |own| own.billing());
            agent.job(now, id, &self.job_view(id), outcome, billing);
        }
        for &id in self.nodes.changed() {
            let mut jobs = self.nodes[id].tenants.iter().map(|tenant| &self.jobs[tenant.job]);
            agent.node(now, &self.node_view(id), jobs.any(|job| job.state != JobState::Suspended));
        }
        let names = self.calendar.names();
        agent.reservations(now, names.filter_map(|name| self.reservation_view(name)).collect());
        accounting.deliver();
        self.accounting = Some(accounting);
    }

    pub fn audit(&self, audit: &Audit) -> Result<Books, TargetError> {
        let books = self.accounting.as_ref().and_then(|accounting| accounting.audit(audit));
        books.ok_or_else(|| TargetError::Adapter("no database is running".into()))
    }
}
