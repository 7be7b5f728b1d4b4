//! The limits of accounts and QOS, and the counters against which they are held.

mod binding;
mod tres;
mod usage;

use std::sync::Arc;

use schedcheck_models::{LimitUpdate, Measure, Name, Scope, Seconds, Terms};

pub use self::tres::Given;
pub use self::usage::Usage;
use self::usage::{limited_resources, unit};
use super::queue_key::QueueKey;
use super::{Controller, Outcome, found, require};
use crate::JobId;
use crate::backfill::Demand;
use crate::fault::Fault;
use crate::select::{Placement, Sign, Sizing};
use crate::terms::{in_qos, least_limit};

impl Controller {
    fn has_room(&self, (scope, most): (Scope, u64), measure: Measure, more: u128) -> bool {
        self.usage.used(scope, measure, self.now).saturating_add(more) <= u128::from(most) * unit(measure)
    }

    fn fits(&self, terms: &Terms, partitions: &[Name], measure: Measure, more: u128) -> bool {
        let has_room = |name: &Name| {
            self.binding(terms, *name, measure).iter().all(|own| self.has_room(*own, measure, more))
        };
        terms.account.is_none() || partitions.iter().all(has_room)
    }

    /// Jobs with several QOS count in the first that has room for them.
    pub(super) fn within_submit_limits(&self, terms: Arc<Terms>, jobs: usize) -> Outcome<Arc<Terms>> {
        let fits = |terms: &Arc<Terms>| self.fits(terms, &terms.partitions, Measure::Submitted, jobs as u128);
        if fits(&terms) {
            return Ok(terms);
        }
        found(
            terms.several_qos.iter().map(|qos| in_qos(&terms, *qos)).find(fits),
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

    /// Whether a job that has started may go from one count of a license to another.
    pub(super) fn allows_license(&self, terms: &Terms, license: Name, from: u64, to: u64) -> bool {
        let measure = Measure::License(license);
        to <= from
            || self.fits(terms, &terms.partitions, measure, (to - from).into())
                && self.fits_one_job(terms, terms.partitions[0], measure, to.into())
    }

    /// With the fewest CPUs and the shortest limit that it could get, and whatever else it gets.
    pub(super) fn could_be_within_limits(&mut self, demand: &Demand) -> bool {
        if demand.terms.account.is_none() {
            return true;
        }
        let each = match self.goes_by_cpu(demand) {
            true => Some(demand.terms.each.cpus),
            false => demand.pools.iter().map(|pool| demand.cpus_in(&self.nodes.pools[*pool])).min(),
        };
        self.admits_cpus(
            demand,
            demand.count() as u128 * u128::from(each.unwrap_or(0)),
            least_limit(&demand.terms),
        )
    }

    /// Finds the jobs that [`Controller::could_be_within_limits`] lets pass, and that no allocation would suit.
    pub(super) fn is_past_limits_on_empty_nodes(&mut self, key: QueueKey, demand: &Demand) -> bool {
        if demand.terms.account.is_none() || (demand.sizing.is_none() && self.usage.resources.is_empty()) {
            return false;
        }
        let (unshown, partition) = (self.jobs[key.job].unshown, &self.cluster.partitions[key.partition]);
        let sizing =
            Sizing::new(&demand.terms, unshown, partition, demand.whole, self.cluster.by_cpu, self.fault);
        let sample = demand.on_empty_nodes(&sizing, &demand.pools, &self.nodes, true);
        sample.is_some_and(|sample| !self.is_within_limits(demand, &sample, least_limit(&demand.terms)))
    }

    pub(super) fn is_within_limits(
        &mut self,
        demand: &Demand,
        placement: &Placement,
        limit: Seconds,
    ) -> bool {
        let is_within = demand.terms.account.is_none() || {
            let spare = self.spare_cpus(demand, placement);
            self.admits_cpus(demand, placement.cpus() - u128::from(spare), limit)
                && self.admits_resources(demand, placement, spare)
        };
        self.progress.has_barred_nodes |= !is_within;
        is_within
    }

    fn admits_resources(&self, demand: &Demand, placement: &Placement, spare_cpus: u32) -> bool {
        if self.usage.resources.is_empty() {
            return true;
        }
        let (terms, given) =
            (&demand.terms, Given::by_placement(demand, placement, spare_cpus, &self.cluster, self.fault));
        self.usage.resources.iter().all(|&measure| {
            let more = |scope| match measure {
                Measure::Cpus => 0,
                _ if self.fault.is(Fault::ResourceLimitOmitsNewJob) => 0,
                Measure::Nodes => placement
                    .nodes
                    .iter()
                    .filter(|id| !self.usage.has_node(scope, self.nodes[**id].name))
                    .count() as u128,
                _ => given.amount(measure),
            };
            self.fits_one_job(terms, demand.partition, measure, given.amount(measure))
                && self
                    .binding(terms, demand.partition, measure)
                    .iter()
                    .all(|own| self.has_room(*own, measure, more(own.0)))
        })
    }

    fn admits_cpus(&mut self, demand: &Demand, cpus: u128, limit: Seconds) -> bool {
        let barring = self.barring_limit(&demand.terms, demand.partition, cpus, limit);
        if barring == Some(Measure::RunMinutes) {
            self.plan.expire_at(self.now + Seconds(1));
        }
        barring.is_none()
    }

    /// The measure whose limit keeps a job from starting with this many CPUs, if one does.
    fn barring_limit(&self, terms: &Terms, partition: Name, cpus: u128, limit: Seconds) -> Option<Measure> {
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
        let LimitUpdate { qos, account, ref group, ref per_user, ref per_account, ref per_job, slurm: _ } =
            *update;
        require(qos.is_some() != account.is_some(), "name either a QOS or an account")?;
        require(qos.is_some() || per_account.is_empty(), "only a QOS has limits for each account")?;
        found(self.cluster.limits(Scope { qos, account, user: None }), "there is no such QOS or account")?;
        if let Some(own) = self.cluster.qos.iter_mut().find(|own| Some(own.name) == qos) {
            own.group.extend(group);
            own.per_user.extend(per_user);
            own.per_account.extend(per_account);
            own.per_job.extend(per_job);
        } else if let Some(own) = self.cluster.accounts.iter_mut().find(|own| Some(own.name) == account) {
            own.group.extend(group);
            own.per_user.extend(per_user);
            own.per_job.extend(per_job);
        }
        let resources = limited_resources(&self.cluster);
        if resources != self.usage.resources {
            let jobs = self.live_jobs();
            jobs.iter().for_each(|id| self.book_usage(*id, Sign::Remove));
            self.usage.resources = resources;
            jobs.iter().for_each(|id| self.book_usage(*id, Sign::Add));
            self.usage.touch_where(|_| true);
        }
        self.usage.touch_where(|scope| scope.qos == qos && (qos.is_some() || scope.account == account));
        (self.progress.is_stale, self.usage.has_room_to_accrue) = (true, true);
        Ok(())
    }
}
