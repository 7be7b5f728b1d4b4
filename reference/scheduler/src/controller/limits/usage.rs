//! The counters of accounts and QOS.

use std::collections::{BTreeSet, HashMap};

use foldhash::fast::FixedState;
use schedcheck_models::{Cluster, JobState, Measure, Name, Scope, Seconds, Terms, UsageView};

use crate::JobId;
use crate::controller::Controller;
use crate::fault::Fault;
use crate::select::Sign;

/// Usage factors are kept in millionths, so that what is added and taken away again leaves nothing.
const FACTOR_UNIT: u128 = 1_000_000;

/// One of a limit's units, in those of [`Usage::used`].
pub fn unit(measure: Measure) -> u128 {
    if measure == Measure::RunMinutes { 60 * FACTOR_UNIT } else { 1 }
}

/// With this cap, and that on the clock, the sums of weights times ends differ by less than 2^128.
const MOST_WEIGHT: u128 = 1 << 72;

#[derive(Debug, Default)]
struct ScopeCounters {
    scope: Scope,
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
    consumed: u128,
}

impl ScopeCounters {
    fn used(&self, measure: Measure, now: Seconds) -> u128 {
        match measure {
            Measure::Jobs => self.jobs,
            Measure::Submitted => self.submitted,
            Measure::Accruing => self.accruing,
            Measure::Cpus => self.cpus,
            Measure::RunMinutes if self.endless > 0 => u128::MAX,
            Measure::RunMinutes => self.weighted_ends.wrapping_sub(self.weight.wrapping_mul(now.0.into())),
            _ => 0,
        }
    }
}

#[derive(Debug, Default)]
pub struct Usage {
    scopes: Vec<ScopeCounters>,
    /// Only ever looked up, so its order does not matter.
    places: HashMap<Scope, usize, FixedState>,
    /// The scopes that time changes.
    running: BTreeSet<usize>,
    changed: BTreeSet<usize>,
    /// Eligible jobs that a limit keeps from accruing age, and whether one of them may do so by now.
    pub(super) not_accruing: BTreeSet<JobId>,
    pub(super) has_room_to_accrue: bool,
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

    fn get(&self, scope: Scope) -> Option<&ScopeCounters> {
        self.places.get(&scope).map(|place| &self.scopes[*place])
    }

    /// The place of a scope's counters, which are made if need be and shown in the next observation.
    fn touch(&mut self, scope: Scope) -> usize {
        let place = *self.places.entry(scope).or_insert(self.scopes.len());
        if place == self.scopes.len() {
            self.scopes.push(ScopeCounters { scope, ..ScopeCounters::default() });
        }
        self.changed.insert(place);
        place
    }

    pub fn touch_where(&mut self, is_touched: impl Fn(Scope) -> bool) {
        self.changed.extend((0..self.scopes.len()).filter(|place| is_touched(self.scopes[*place].scope)));
    }

    pub(super) fn used(&self, scope: Scope, measure: Measure, now: Seconds) -> u128 {
        self.get(scope).map_or(0, |counters| counters.used(measure, now))
    }

    pub fn consumed(&self, scope: Scope) -> u128 {
        self.get(scope).map_or(0, |counters| counters.consumed)
    }

    /// What was consumed. All else is counted anew from the jobs.
    pub fn save(&self) -> Vec<(Scope, u128)> {
        self.scopes.iter().map(|counters| (counters.scope, counters.consumed)).collect()
    }

    pub fn restore(&mut self, saved: Vec<(Scope, u128)>) {
        for (scope, consumed) in saved {
            let place = self.touch(scope);
            self.scopes[place].consumed = consumed;
        }
        self.has_room_to_accrue = true;
    }

    /// Of the scopes that have changed since the last call.
    pub fn take_changes(&mut self, cluster: &Cluster, now: Seconds) -> Vec<UsageView> {
        let view = |place: usize| {
            let counters = &self.scopes[place];
            // A job without a limit has run minutes that no number can show.
            let shown =
                |&measure| Some((measure, u64::try_from(counters.used(measure, now) / unit(measure)).ok()?));
            let limits = cluster.limits(counters.scope).cloned().unwrap_or_default();
            UsageView {
                scope: counters.scope,
                used: Measure::BASIC.iter().filter_map(shown).collect(),
                limits,
            }
        };
        std::iter::from_fn(|| self.changed.pop_first()).map(view).collect()
    }

    pub fn pass_time(&mut self, length: Seconds) {
        for place in &self.running {
            let counters = &mut self.scopes[*place];
            counters.consumed =
                counters.consumed.saturating_add(counters.weight.saturating_mul(length.0.into()));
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

    pub(in crate::controller) fn book_usage(&mut self, id: JobId, sign: Sign) {
        let job = &self.jobs[id];
        if job.terms.account.is_none() || job.state == JobState::Completing {
            return;
        }
        let (cpus, end) = job.run.as_ref().map_or((0, Seconds::ZERO), |run| (run.cpus(), run.end));
        let weight = if job.state == JobState::Running { self.weight(&job.terms, cpus) } else { 0 };
        let weighted_end = weight.wrapping_mul(end.0.into());
        for scope in self.scopes(&job.terms) {
            let place = self.usage.touch(scope);
            let counters = &mut self.usage.scopes[place];
            for (counter, amount, what) in [
                (&mut counters.submitted, 1, "submitted job"),
                (&mut counters.jobs, job.state.is_active().into(), "running job"),
                (&mut counters.accruing, job.accruing_since.is_some().into(), "accruing job"),
                (&mut counters.cpus, cpus, "used CPU"),
                (&mut counters.weight, weight, "run minute"),
                (&mut counters.endless, (weight > 0 && end == Seconds::UNLIMITED).into(), "run minute"),
            ] {
                if !sign.apply(counter, amount) {
                    self.complaints.underflow(what, format_args!("{scope}"), None);
                }
            }
            counters.weighted_ends = match sign {
                Sign::Add => counters.weighted_ends.wrapping_add(weighted_end),
                Sign::Remove => counters.weighted_ends.wrapping_sub(weighted_end),
            };
            match counters.weight {
                0 => self.usage.running.remove(&place),
                _ => self.usage.running.insert(place),
            };
        }
        self.usage.has_room_to_accrue |= sign == Sign::Remove && job.accruing_since.is_some();
    }
}
