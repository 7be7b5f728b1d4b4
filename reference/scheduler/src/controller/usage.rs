//! The counters of accounts and QOS.

use std::collections::{BTreeSet, HashMap};

use foldhash::fast::FixedState;
use schedcheck_models::{Cluster, JobState, Measure, Name, Scope, Seconds, Terms};

use super::Controller;
use crate::JobId;
use crate::fault::Fault;
use crate::select::Sign;

/// Usage factors are kept in millionths, so that what is added and taken away again leaves nothing.
const FACTOR_UNIT: u128 = 1_000_000;

/// One run minute, in the unit of [`Tally::used`].
pub const RUN_MINUTE: u128 = 60 * FACTOR_UNIT;

/// With this cap, and that on the clock, the sums of weights times ends differ by less than 2^128.
const MOST_WEIGHT: u128 = 1 << 72;

#[derive(Debug, Default)]
pub struct Tally {
    pub scope: Scope,
    jobs: u128,
    submitted: u128,
    accruing: u128,
    cpus: u128,
    /// Over running jobs: their weights, which are CPUs times the usage factor.
    weight: u128,
    /// The same, each times its job's end. It wraps, since only its distance from the present matters.
    weighted_ends: u128,
    /// Running jobs with a weight and no limit.
    endless: u128,
    /// Weight times seconds, over all the past. Fair share reads it.
    pub consumed: u128,
}

impl Tally {
    pub fn used(&self, measure: Measure, now: Seconds) -> u128 {
        match measure {
            Measure::Jobs => self.jobs,
            Measure::Submitted => self.submitted,
            Measure::Accruing => self.accruing,
            Measure::Cpus => self.cpus,
            Measure::RunMinutes if self.endless > 0 => u128::MAX,
            Measure::RunMinutes => self.weighted_ends.wrapping_sub(self.weight.wrapping_mul(now.0.into())),
        }
    }
}

#[derive(Debug, Default)]
pub struct Usage {
    pub tallies: Vec<Tally>,
    /// Only ever looked up, so its order does not matter.
    places: HashMap<Scope, usize, FixedState>,
    /// The tallies that time changes.
    running: BTreeSet<usize>,
    pub changed: BTreeSet<usize>,
}

impl Usage {
    pub fn new(cluster: &Cluster) -> Usage {
        let mut usage = Usage::default();
        let qos = cluster.qos.iter().map(|qos| Scope { qos: Some(qos.name), ..Scope::default() });
        let accounts =
            cluster.accounts.iter().map(|account| Scope { account: Some(account.name), ..Scope::default() });
        for scope in qos.chain(accounts) {
            usage.touch(scope);
        }
        usage
    }

    pub fn get(&self, scope: Scope) -> Option<&Tally> {
        self.places.get(&scope).map(|place| &self.tallies[*place])
    }

    /// The place of a scope's tally, which is made if need be and shown in the next observation.
    pub fn touch(&mut self, scope: Scope) -> usize {
        let place = *self.places.entry(scope).or_insert(self.tallies.len());
        if place == self.tallies.len() {
            self.tallies.push(Tally { scope, ..Tally::default() });
        }
        self.changed.insert(place);
        place
    }

    pub fn pass_time(&mut self, length: Seconds) {
        for place in &self.running {
            let tally = &mut self.tallies[*place];
            tally.consumed = tally.consumed.saturating_add(tally.weight.saturating_mul(length.0.into()));
            self.changed.insert(*place);
        }
    }
}

impl Controller {
    /// CPUs times the usage factor.
    pub(super) fn weight(&self, terms: &Terms, cpus: u128) -> u128 {
        let factor = terms.qos.and_then(|name| self.cluster.find_qos(name)?.usage_factor);
        let factor = factor.filter(|_| !self.fault.is(Fault::UsageFactorIgnored)).unwrap_or(1.0);
        cpus.saturating_mul((factor * FACTOR_UNIT as f64).round() as u128).min(MOST_WEIGHT)
    }

    pub(super) fn scopes(&self, terms: &Terms) -> Vec<Scope> {
        let (account, user) = (terms.account, Some(terms.user));
        let mut scopes = Vec::with_capacity(8);
        scopes.extend([Scope { qos: None, account, user: None }, Scope { qos: None, account, user }]);
        let of_partition = |name: &Name| self.cluster.find_partition(*name)?.qos;
        for qos in terms.qos.into_iter().chain(terms.partitions.iter().filter_map(of_partition)).map(Some) {
            let group = Scope { qos, account: None, user: None };
            if !scopes.contains(&group) {
                scopes.extend([group, Scope { user, ..group }, Scope { account, ..group }]);
            }
        }
        scopes
    }

    pub(super) fn book_usage(&mut self, id: JobId, sign: Sign) {
        let job = &self.jobs[id];
        if job.terms.account.is_none() || job.state == JobState::Completing {
            return;
        }
        let (cpus, end) = job.run.as_ref().map_or((0, Seconds::ZERO), |run| (run.cpus(), run.end));
        let weight = if job.state == JobState::Running { self.weight(&job.terms, cpus) } else { 0 };
        let weighted_end = weight.wrapping_mul(end.0.into());
        for scope in self.scopes(&job.terms) {
            let place = self.usage.touch(scope);
            let tally = &mut self.usage.tallies[place];
            for (counter, amount, what) in [
                (&mut tally.submitted, 1, "submitted job"),
                (&mut tally.jobs, job.state.is_active().into(), "running job"),
                (&mut tally.accruing, job.accruing_since.is_some().into(), "accruing job"),
                (&mut tally.cpus, cpus, "used CPU"),
                (&mut tally.weight, weight, "run minute"),
                (&mut tally.endless, (weight > 0 && end == Seconds::UNLIMITED).into(), "run minute"),
            ] {
                if !sign.apply(counter, amount) {
                    self.complaints.underflow(what, format_args!("{scope}"), None);
                }
            }
            tally.weighted_ends = match sign {
                Sign::Add => tally.weighted_ends.wrapping_add(weighted_end),
                Sign::Remove => tally.weighted_ends.wrapping_sub(weighted_end),
            };
            match tally.weight {
                0 => self.usage.running.remove(&place),
                _ => self.usage.running.insert(place),
            };
        }
        self.progress.may_accrue |= sign == Sign::Remove && job.accruing_since.is_some();
    }
}
