//! What the configuration means for one job.

use std::borrow::Cow;

use super::World;
use crate::catalog::Field;
use schedcheck_models::{
    Account, JobView, Measure, Name, Partition, PreemptBy, PreemptMode, Scope, Seconds, Select, Terms, those,
};

/// A place in the queue; the greater goes first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Rank {
    /// In a reservation, or in a QOS that preempts. Schedulers differ in how far that lifts a job.
    favoured: bool,
    tier: u16,
    priority: u64,
}

/// Each QOS in which the job may run. Absent in a cluster without accounts.
pub(crate) fn each_qos(terms: &Terms) -> impl Iterator<Item = Option<Name>> + '_ {
    terms.several_qos.iter().copied().map(Some).chain(terms.several_qos.is_empty().then_some(terms.qos))
}

/// The job's terms in each QOS in which it may run.
pub(crate) fn in_each_qos(terms: &Terms) -> impl Iterator<Item = Cow<'_, Terms>> {
    each_qos(terms).map(move |qos| match terms.several_qos.is_empty() {
        true => Cow::Borrowed(terms),
        false => Cow::Owned(Terms { qos, several_qos: Vec::new(), ..terms.clone() }),
    })
}

impl World {
    /// The job has a priority in each of its QOS, and shows one.
    pub(crate) fn hides_priorities(&self, terms: &Terms) -> bool {
        !terms.several_qos.is_empty() && self.cluster.priority.is_some_and(|weights| weights.qos > 0)
    }

    fn victims_of<'a>(&'a self, terms: &'a Terms) -> impl Iterator<Item = Name> + 'a {
        each_qos(terms).filter_map(|qos| self.cluster.find_qos(qos?)).flat_map(|qos| &qos.preempts).copied()
    }

    fn tiers<'a>(&'a self, terms: &'a Terms) -> impl Iterator<Item = u16> + 'a {
        terms.partitions.iter().filter_map(|name| Some(self.partitions.get(name)?.tier))
    }

    pub(crate) fn best_rank(&self, view: &JobView) -> Rank {
        let by_qos = self.cluster.preempt.is_some_and(|preempt| preempt.by == PreemptBy::Qos);
        Rank {
            favoured: view.terms.reservation.is_some()
                || by_qos && self.victims_of(&view.terms).next().is_some(),
            tier: self.tiers(&view.terms).max().unwrap_or(0),
            priority: if self.hides_priorities(&view.terms) { u64::MAX } else { view.priority },
        }
    }

    pub(crate) fn worst_rank(&self, view: &JobView) -> Rank {
        let priority = if self.hides_priorities(&view.terms) { 0 } else { view.priority };
        Rank { favoured: false, tier: self.tiers(&view.terms).min().unwrap_or(0), priority }
    }

    pub(crate) fn has_lost_a_partition(&self) -> bool {
        self.cluster.partitions.len() < self.declared.len()
    }

    pub(crate) fn preempts_by(&self, mode: PreemptMode) -> bool {
        self.cluster.preempt.is_some_and(|preempt| preempt.mode == mode)
    }

    pub(crate) fn may_preempt(&self, preemptor: &Terms, victim: &Terms) -> bool {
        match self.cluster.preempt.map(|preempt| preempt.by) {
            None => false,
            Some(PreemptBy::Partition) => self.tiers(preemptor).max() > self.tiers(victim).min(),
            Some(PreemptBy::Qos) => self.victims_of(preemptor).any(|qos| victim.qos == Some(qos)),
        }
    }

    /// Whether one job can take nodes, licenses or cables that the other could use.
    pub(crate) fn compete(&self, a: &Terms, b: &Terms) -> bool {
        let overlap = |&a: &Name| b.partitions.iter().any(|&b| a == b || self.overlaps.share_a_node(a, b));
        let has_cables = |terms: &Terms| terms.block.is_some() && terms.nodes > 1;
        a.partitions.iter().any(overlap)
            || has_cables(a) && has_cables(b)
            || a.licenses.keys().any(|license| b.licenses.contains_key(license))
    }

    /// For a job with several partitions, whether it does in any of them.
    pub(crate) fn needs_whole_nodes(&self, terms: &Terms) -> bool {
        terms.exclusive || self.gives_whole_nodes(terms)
    }

    /// Whatever the job asks for.
    pub(crate) fn gives_whole_nodes(&self, terms: &Terms) -> bool {
        self.promises.leeway.whole_nodes
            || self.cluster.select == Select::WholeNode
            || terms.partitions.iter().any(|name| self.declared.get(name).is_some_and(|p| p.exclusive))
    }

    /// The account, and then each above it.
    fn lineage(&self, account: Option<Name>) -> impl Iterator<Item = &Account> {
        let find = |name: Option<Name>| self.cluster.find_account(name?);
        std::iter::successors(find(account), move |own| find(own.parent)).take(self.cluster.accounts.len())
    }

    /// What a partition has against the job's account, or against this QOS.
    pub(crate) fn barred_by(&self, partition: Name, terms: &Terms, qos: Option<Name>) -> Option<Field> {
        let Partition { allow_accounts, allow_qos, .. } = self.declared.get(&partition)?;
        let has_account = || self.lineage(terms.account).any(|own| allow_accounts.contains(&own.name));
        those([
            (Field::Account, !allow_accounts.is_empty() && !has_account()),
            (Field::Qos, !allow_qos.is_empty() && !qos.is_some_and(|qos| allow_qos.contains(&qos))),
        ])
        .next()
    }

    /// Whether no rule of the partition on accounts, QOS or memory can be in the job's way.
    #[inline]
    pub(crate) fn surely_admits(&self, partition: Name, terms: &Terms) -> bool {
        (terms.account.is_none()
            || each_qos(terms).all(|qos| self.barred_by(partition, terms, qos).is_none()))
            && self
                .demand(terms, partition)
                .is_none_or(|demand| demand.is_within_max_memory(terms, self.most_cpus))
    }

    /// How long a victim runs on.
    pub(crate) fn grace_time(&self, victim: &Terms) -> Seconds {
        let grace =
            match self.cluster.preempt.filter(|own| own.mode != PreemptMode::Suspend).map(|own| own.by) {
                Some(PreemptBy::Partition) => {
                    victim.partitions.first().and_then(|own| self.declared.get(own)?.grace_time)
                }
                Some(PreemptBy::Qos) => victim.qos.and_then(|own| self.cluster.find_qos(own)?.grace_time),
                None => None,
            };
        grace.unwrap_or_default()
    }

    pub(crate) fn has_job_in_grace(&self) -> bool {
        self.cluster.preempt.is_some()
            && self.running.iter().any(|&(_, id)| self.jobs[id].view.preempted.is_some())
    }

    /// The scopes that count a job, those whose limits override first. Those of one QOS, and those of
    /// the account, are neighbours with the same `qos`.
    pub(crate) fn scopes(&self, terms: &Terms) -> Vec<Scope> {
        let (account, user) = (terms.account, Some(terms.user));
        if account.is_none() {
            return Vec::new();
        }
        let mut scopes: Vec<Scope> = Vec::with_capacity(8);
        let of_partitions = terms.partitions.iter().filter_map(|name| self.declared.get(name)?.qos);
        for qos in of_partitions.chain(terms.qos).chain(terms.several_qos.iter().copied()).map(Some) {
            if !scopes.iter().any(|scope| scope.qos == qos) {
                let members = [(None, None), (account, None), (None, user)];
                scopes.extend(members.map(|(account, user)| Scope { qos, account, user }));
            }
        }
        scopes.extend([None, user].map(|user| Scope { qos: None, account, user }));
        if self.has_account_tree {
            scopes.extend(
                self.lineage(account)
                    .skip(1)
                    .map(|own| Scope { account: Some(own.name), ..Scope::default() }),
            );
        }
        scopes
    }

    pub(crate) fn limit(&self, scope: Scope, measure: Measure) -> Option<u64> {
        match scope {
            Scope { qos: None, account, user: Some(_) } if self.has_account_tree => {
                self.lineage(account).find_map(|own| own.per_user.get(&measure))
            }
            _ => self.cluster.limits(scope)?.get(&measure),
        }
        .copied()
    }

    /// Every limit on what the job alone may have of a resource, those that override first.
    pub(crate) fn job_limits<'a>(
        &'a self,
        terms: &'a Terms,
        measure: Measure,
    ) -> impl Iterator<Item = u64> + 'a {
        let all = self.has_job_limits.then(|| {
            let of_partitions = terms.partitions.iter().filter_map(|name| self.declared.get(name)?.qos);
            let of_qos =
                of_partitions.chain(each_qos(terms).flatten()).filter_map(|name| self.cluster.find_qos(name));
            of_qos.map(|own| &own.per_job).chain(self.lineage(terms.account).map(|own| &own.per_job))
        });
        all.into_iter().flatten().filter_map(move |limits| limits.get(&measure).copied())
    }

    /// Whether no limit for a job can be in the way of a start.
    pub(crate) fn is_within_job_limits(&self, terms: &Terms) -> bool {
        let may_bind =
            if terms.partitions.len() > 1 || !terms.several_qos.is_empty() { usize::MAX } else { 1 };
        !self.has_job_limits
            || self.measures_of_runs().all(|measure| {
                self.job_limits(terms, measure)
                    .take(may_bind)
                    .all(|most| self.most_for(terms, measure) <= most.into())
            })
    }

    /// Every limit on the measure in the job's scopes, those that override first.
    pub(crate) fn limits_on(&self, terms: &Terms, measure: Measure) -> Vec<(Scope, u64)> {
        let limited = |scope| Some((scope, self.limit(scope, measure)?));
        self.scopes(terms).into_iter().filter_map(limited).collect()
    }

    /// The first limit for the group, the first for a user, and the first for an account in a QOS. That of an account
    /// overrides none above it.
    pub(crate) fn binding_limits(&self, terms: &Terms, measure: Measure) -> Vec<(Scope, u64)> {
        let (mut limits, mut is_set) = (self.limits_on(terms, measure), [false; 3]);
        limits.retain(|&(scope, _)| {
            let is_set = &mut is_set[Bounded::of(scope) as usize];
            !std::mem::replace(is_set, *is_set || scope.qos.is_some())
        });
        limits
    }

    /// Those that bind on every scheduler: an account's limit for each user may give way to any limit of a QOS.
    pub(crate) fn sure_limits(&self, terms: &Terms, measure: Measure) -> Vec<(Scope, u64)> {
        let mut limits = self.binding_limits(terms, measure);
        let has_one_in_qos = limits.iter().any(|(scope, _)| scope.qos.is_some());
        limits.retain(|(scope, _)| !(has_one_in_qos && scope.qos.is_none() && scope.user.is_some()));
        limits
    }

    /// Those that bind, and those of which that is in doubt: a job has a QOS for each of its partitions, and
    /// schedulers differ in what overrides an account's limit for each user.
    pub(crate) fn possible_limits(&self, terms: &Terms, measure: Measure) -> Vec<(Scope, u64)> {
        let (mut limits, binding) = (self.limits_on(terms, measure), self.binding_limits(terms, measure));
        let is_in_doubt = |scope: Scope| {
            terms.partitions.len() > 1
                || !terms.several_qos.is_empty()
                || scope.qos.is_none() && scope.user.is_some()
        };
        limits.retain(|limit| binding.contains(limit) || is_in_doubt(limit.0));
        limits
    }
}

/// Whose usage a limit bounds. A limit overrides only those of the same kind.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Bounded {
    Group,
    User,
    AccountInQos,
}

impl Bounded {
    pub fn of(scope: Scope) -> Bounded {
        match scope {
            Scope { user: Some(_), .. } => Bounded::User,
            Scope { qos: Some(_), account: Some(_), .. } => Bounded::AccountInQos,
            _ => Bounded::Group,
        }
    }
}
