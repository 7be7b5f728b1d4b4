//! The counters of accounts and QOS.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use foldhash::fast::FixedState;
use schedcheck_models::{Cluster, JobState, Measure, Name, Scope, Seconds, Terms, UsageView};

use super::tres::Given;
use crate::JobId;
use crate::controller::Controller;
use crate::fault::Fault;
use crate::select::Sign;

/// Usage factors are kept in millionths, so that what is added and taken away again leaves nothing.
const FACTOR_UNIT: u128 = 1_000_000;

/// One of a limit's units, in those of [`Usage::used`].
pub fn unit(measure: Measure) -> u128 {
    match measure {
        Measure::RunMinutes => 60 * FACTOR_UNIT,
        Measure::Memory => 1 << 20,
        _ => 1,
    }
}

/// The resources that some limit names, in order. CPUs are among them only if a job's own are limited.
pub fn limited_resources(cluster: &Cluster) -> Vec<Measure> {
    let per_job =
        cluster.qos.iter().map(|own| &own.per_job).chain(cluster.accounts.iter().map(|own| &own.per_job));
    let shared = cluster.all_limits().flat_map(|limits| limits.keys()).filter(|own| own.basic().is_none());
    let all: BTreeSet<Measure> = shared.chain(per_job.flat_map(|limits| limits.keys())).copied().collect();
    all.into_iter().filter(|measure| measure.is_tres()).collect()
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
    /// Of the other resources that are limited somewhere.
    resources: BTreeMap<Measure, u128>,
    /// How many of its jobs are on each node, if nodes are limited somewhere.
    nodes: BTreeMap<Name, u64>,
    /// Over running jobs: their weights, which are CPUs times the usage factor.
    weight: u128,
    /// The same, each times its job's end. It wraps, since only its distance from the present matters.
    weighted_ends: u128,
    /// Running jobs with a weight and no limit.
    endless: u128,
    /// The weight without that of the accounts below, since fair share is flat.
    own_weight: u128,
    /// Own weight times seconds, over all the past. Fair share reads it.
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
            Measure::Nodes if !self.nodes.is_empty() => self.nodes.len() as u128,
            _ => self.resources.get(&measure).copied().unwrap_or(0),
        }
    }

    fn book_nodes(&mut self, nodes: &[Name], sign: Sign) {
        for node in nodes {
            let jobs = self.nodes.entry(*node).or_default();
            if !sign.apply(jobs, 1) || *jobs == 0 {
                self.nodes.remove(node);
            }
        }
    }
}

#[derive(Debug, Default)]
pub struct Usage {
    scopes: Vec<ScopeCounters>,
    /// See [`limited_resources`].
    pub(super) resources: Vec<Measure>,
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
        let mut usage = Usage { resources: limited_resources(cluster), ..Usage::default() };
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

    pub(super) fn has_node(&self, scope: Scope, node: Name) -> bool {
        self.get(scope).is_some_and(|counters| counters.nodes.contains_key(&node))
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
                used: Measure::BASIC.iter().chain(&self.resources).filter_map(shown).collect(),
                limits,
            }
        };
        std::iter::from_fn(|| self.changed.pop_first()).map(view).collect()
    }

    pub fn pass_time(&mut self, length: Seconds) {
        for place in &self.running {
            let counters = &mut self.scopes[*place];
            counters.consumed =
                counters.consumed.saturating_add(counters.own_weight.saturating_mul(length.0.into()));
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
        if !self.fault.is(Fault::ParentOmitsChildren) {
            let above = self.lineage(account).filter_map(|own| own.parent);
            above.for_each(|parent| scopes.push(Scope { account: Some(parent), ..Scope::default() }));
        }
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
        let run = job.run.as_ref().filter(|_| !self.usage.resources.is_empty());
        let given = run.and_then(|run| Some((&run.nodes, Given::to_job(job, &self.cluster, self.fault)?)));
        for scope in self.scopes(&job.terms) {
            let is_own = scope.account.is_none() || scope.account == job.terms.account;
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
            let _ = sign.apply(&mut counters.own_weight, if is_own { weight } else { 0 });
            if let Some((nodes, given)) = &given {
                for &measure in &self.usage.resources {
                    if measure == Measure::Nodes && !self.fault.is(Fault::SharedNodeCountedTwice) {
                        counters.book_nodes(nodes, sign);
                    } else if !sign
                        .apply(counters.resources.entry(measure).or_default(), given.amount(measure))
                    {
                        self.complaints.underflow("used resource", format_args!("{scope}"), None);
                    }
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
