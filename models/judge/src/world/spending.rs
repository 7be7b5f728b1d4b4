//! Who has used the cluster, as far as that orders fair shares under any formula.

use super::{Change, Job, World};
use schedcheck_models::{Action, JobState, Name, Seconds};

/// A shorter run may be rounded away.
const LEAST_RUN: Seconds = Seconds::minutes(1);

#[derive(Default, Clone, Copy)]
pub(super) enum Spending {
    #[default]
    Nobody,
    /// No other account's job has started. `ended` is the first end of a run that surely counts.
    One {
        account: Name,
        ended: Option<Seconds>,
    },
    Unknown,
}

impl World {
    pub(super) fn follow_spending(&mut self, actions: &[Action], change: &Change) {
        if self.promises.usage_lasts.is_none() {
            return;
        }
        // Usage may be lost, or an opaque option may make a run cost nothing.
        let blurs = |action: &Action| {
            matches!(action, Action::Crash | Action::Failover)
                || action.options().is_some_and(|(_, own)| !own.is_empty())
        };
        if actions.iter().any(blurs) {
            self.spending = Spending::Unknown;
        }
        for changed in &change.jobs {
            let job = &self.jobs[changed.id];
            let adds_nothing = job.view.state.has_ended()
                && changed.before.as_ref().is_some_and(|before| {
                    let had_no_chance =
                        before.state == JobState::Pending && (before.held || change.then == self.now);
                    before.state.has_ended() || had_no_chance
                });
            let has_started = !adds_nothing && (job.view.state != JobState::Pending || job.view.restarts > 0);
            let Some(own) = job.terms().account.filter(|_| job.shown && has_started) else { continue };
            let lasted_until = job.view.end.filter(|_| job.view.state.has_ended()).unwrap_or(change.then);
            let counts = changed.stopped(job)
                && !changed.started(job)
                && changed.before.as_ref().is_some_and(|run| {
                    let is_long = run.start.is_some_and(|start| start + LEAST_RUN <= lasted_until);
                    is_long && run.state == JobState::Running && self.usage_factor(&run.terms) > 0.0
                })
                && job.suspensions == 0;
            let end = counts.then_some(self.now);
            self.spending = match self.spending {
                Spending::Nobody => Spending::One { account: own, ended: end },
                Spending::One { account, ended } if account == own => {
                    Spending::One { account, ended: ended.or(end) }
                }
                _ => Spending::Unknown,
            };
        }
    }

    /// The least part of the weight by which fair share favours `job`: its account has shares and has used nothing,
    /// and that of `other` is the only one that has. A formula that only ranks users gives one rank.
    pub(crate) fn fair_share_lead(&self, job: &Job, other: &Job, stale: Seconds) -> Option<f64> {
        let Spending::One { account, ended: Some(ended) } = self.spending else { return None };
        let own = self.cluster.find_account(job.terms().account?)?;
        let is_counted = (ended + stale..=ended + self.promises.usage_lasts?).contains(&self.now);
        let is_ahead = own.name != account && own.shares != Some(0) && other.terms().account == Some(account);
        let ranks = (self.cluster.accounts.len() + 1) * (self.cluster.users.len() + 1);
        // The priority of a job that may not start yet need not be kept up.
        let is_fresh = |Job { request, .. }: &Job| {
            request.dependency.is_empty() && request.begin.is_none() && request.array.is_none()
        };
        // In a tree an account may share another's usage, and with weights a run may cost nothing.
        let is_flat =
            !self.has_account_tree && self.declared.values().all(|partition| partition.billing.is_empty());
        (is_flat && is_counted && is_ahead && is_fresh(job) && is_fresh(other)).then(|| 1.0 / ranks as f64)
    }
}
