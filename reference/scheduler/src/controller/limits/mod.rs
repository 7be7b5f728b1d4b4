//! The limits of accounts and QOS, and the counters against which they are held.

mod usage;

use schedcheck_models::{LimitUpdate, Measure, Name, Scope, Seconds, Terms};

pub use self::usage::Usage;
use self::usage::unit;
use super::{Controller, Outcome, found, require};
use crate::JobId;
use crate::backfill::Demand;
use crate::fault::Fault;
use crate::select::Sign;

impl Controller {
    /// The limits that bind a job. For the group, for a user and for an account, each is the first that is
    /// set by the partition's QOS, the job's QOS and the account.
    fn binding(
        &self,
        terms: &Terms,
        partition: Name,
        measure: Measure,
    ) -> impl Iterator<Item = (Scope, u64)> {
        let partition_qos = self.cluster.find_partition(partition).and_then(|partition| partition.qos);
        let partition_qos = partition_qos.filter(|_| !self.fault.is(Fault::PartitionQosIgnored));
        let (account, user, own_qos) = (terms.account, Some(terms.user), terms.qos);
        let most = if self.fault.is(Fault::FirstLimitOnly) { 1 } else { usize::MAX };
        [(None, None), (None, user), (account, None)]
            .into_iter()
            .filter_map(move |(per_account, user)| {
                let in_qos = [partition_qos, own_qos].into_iter().flatten();
                let in_qos = in_qos.map(|qos| Scope { qos: Some(qos), account: per_account, user });
                let in_account = per_account.is_none().then_some(Scope { qos: None, account, user });
                in_qos
                    .chain(in_account)
                    .find_map(|scope| Some((scope, *self.cluster.limits(scope)?.get(&measure)?)))
            })
            .take(most)
    }

    fn has_room(&self, (scope, most): (Scope, u64), measure: Measure, more: u128) -> bool {
        self.usage.used(scope, measure, self.now).saturating_add(more) <= u128::from(most) * unit(measure)
    }

    fn fits(&self, terms: &Terms, partitions: &[Name], measure: Measure, more: u128) -> bool {
        let mut limits = partitions.iter().flat_map(|partition| self.binding(terms, *partition, measure));
        terms.account.is_none() || limits.all(|limit| self.has_room(limit, measure, more))
    }

    pub(super) fn check_submit_limits(&self, terms: &Terms, jobs: usize) -> Outcome {
        require(
            self.fits(terms, &terms.partitions, Measure::Submitted, jobs as u128),
            "too many jobs are submitted",
        )
    }

    /// Whether a waiting job may move to other partitions, or to another account or QOS.
    pub(super) fn check_move(&self, id: JobId, terms: &Terms) -> Outcome {
        let old = &self.jobs[id].terms;
        if old.partitions != terms.partitions {
            self.check_partitions_accept(&terms.partitions)?;
        }
        let counted = self.scopes(old);
        let limits = terms.partitions.iter().flat_map(|name| self.binding(terms, *name, Measure::Submitted));
        let mut new_limits = limits.filter(|(scope, _)| !counted.contains(scope));
        require(
            new_limits.all(|limit| self.has_room(limit, Measure::Submitted, 1)),
            "too many jobs are submitted",
        )
    }

    pub(super) fn is_within_limits(&mut self, demand: &Demand, cpus: u128, limit: Seconds) -> bool {
        let barring = self.barring_limit(&demand.terms, demand.partition, cpus, limit);
        if barring == Some(Measure::RunMinutes) {
            self.plan.expire_at(self.now + Seconds(1));
        }
        barring.is_none()
    }

    /// The measure whose limit keeps a job from starting with this many CPUs, if one does.
    fn barring_limit(&self, terms: &Terms, partition: Name, cpus: u128, limit: Seconds) -> Option<Measure> {
        terms.account?;
        let weight = self.weight(terms, cpus);
        let run_time = if limit == Seconds::UNLIMITED { u128::MAX } else { limit.0.into() };
        let mut needs = [
            (Measure::Jobs, 1),
            (Measure::Cpus, cpus),
            (Measure::RunMinutes, weight.saturating_mul(run_time)),
        ];
        match self.fault.0 {
            Some(Fault::JobLimitOffByOne) => needs[0].1 = 0,
            Some(Fault::CpuLimitCountsOneNode) => needs[1].1 = terms.each.cpus.into(),
            Some(Fault::RunMinutesOmitNewJob) => needs[2].1 = 0,
            _ => {}
        }
        needs
            .into_iter()
            .find(|(measure, more)| !self.fits(terms, &[partition], *measure, *more))
            .map(|need| need.0)
    }

    pub(super) fn book_limits(&mut self, id: JobId, sign: Sign) {
        let job = &self.jobs[id];
        if job.is_eligible && job.accruing_since.is_none() && self.cluster.has_accounts() {
            sign.file(&mut self.usage.not_accruing, id);
        }
        self.book_usage(id, sign);
    }

    /// Since when a job accrues age, if it does. Asked while it is not counted.
    pub(super) fn accruing_since(&self, id: JobId) -> Option<Seconds> {
        let job = &self.jobs[id];
        let is_early = self.fault.is(Fault::EarlyJobAccrues)
            && job.run.is_none()
            && job.will_wait()
            && job.begin > Some(self.now);
        ((job.is_eligible || is_early) && self.may_accrue(id)).then(|| job.accruing_since.unwrap_or(self.now))
    }

    /// Asked of a job that is not counted as accruing.
    fn may_accrue(&self, id: JobId) -> bool {
        let terms = &self.jobs[id].terms;
        terms.account.is_some()
            && (self.fits(terms, &terms.partitions, Measure::Accruing, 1)
                || self.fault.is(Fault::AccrueLimitIgnored))
    }

    /// Lets jobs accrue age, oldest first, as far as others have made room.
    pub(super) fn start_accruing(&mut self) {
        if !self.usage.has_room_to_accrue {
            return;
        }
        let mut next = 0;
        while let Some(id) = self.usage.not_accruing.range(next..).copied().find(|id| self.may_accrue(*id)) {
            self.book_usage(id, Sign::Remove);
            self.jobs[id].accruing_since = Some(self.now);
            self.book_usage(id, Sign::Add);
            self.usage.not_accruing.remove(&id);
            self.touch_job(id);
            next = id + 1;
        }
        self.usage.has_room_to_accrue = false;
    }

    pub(super) fn set_limits(&mut self, update: &LimitUpdate) -> Outcome {
        let LimitUpdate { qos, account, ref group, ref per_user, ref per_account, per_job: _, slurm: _ } =
            *update;
        require(qos.is_some() != account.is_some(), "name either a QOS or an account")?;
        require(qos.is_some() || per_account.is_empty(), "only a QOS has limits for each account")?;
        found(self.cluster.limits(Scope { qos, account, user: None }), "there is no such QOS or account")?;
        if let Some(own) = self.cluster.qos.iter_mut().find(|own| Some(own.name) == qos) {
            own.group.extend(group);
            own.per_user.extend(per_user);
            own.per_account.extend(per_account);
        } else if let Some(own) = self.cluster.accounts.iter_mut().find(|own| Some(own.name) == account) {
            own.group.extend(group);
            own.per_user.extend(per_user);
        }
        self.usage.touch_where(|scope| scope.qos == qos && (qos.is_some() || scope.account == account));
        (self.progress.is_stale, self.usage.has_room_to_accrue) = (true, true);
        Ok(())
    }
}
