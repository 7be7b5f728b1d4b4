//! What the configuration means for one job.

use super::World;
use schedcheck_models::{JobView, Measure, Name, PreemptBy, PreemptMode, Scope, Select, Terms};

/// A place in the queue; the greater goes first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Rank {
    /// In a reservation, or in a QOS that preempts. Schedulers differ in how far that lifts a job.
    favoured: bool,
    tier: u16,
    priority: u64,
}

impl World {
    fn tiers<'a>(&'a self, terms: &'a Terms) -> impl Iterator<Item = u16> + 'a {
        terms.partitions.iter().filter_map(|name| Some(self.partitions.get(name)?.tier))
    }

    pub(crate) fn best_rank(&self, view: &JobView) -> Rank {
        let by_qos = self.cluster.preempt.is_some_and(|preempt| preempt.by == PreemptBy::Qos);
        let qos = view.terms.qos.filter(|_| by_qos).and_then(|qos| self.cluster.find_qos(qos));
        Rank {
            favoured: view.terms.reservation.is_some() || qos.is_some_and(|qos| !qos.preempts.is_empty()),
            tier: self.tiers(&view.terms).max().unwrap_or(0),
            priority: view.priority,
        }
    }

    pub(crate) fn worst_rank(&self, view: &JobView) -> Rank {
        Rank { favoured: false, tier: self.tiers(&view.terms).min().unwrap_or(0), priority: view.priority }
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
            Some(PreemptBy::Qos) => (preemptor.qos.and_then(|qos| self.cluster.find_qos(qos)))
                .is_some_and(|qos| victim.qos.is_some_and(|victim| qos.preempts.contains(&victim))),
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

    /// The most CPUs that the job can be given.
    pub(crate) fn most_cpus_for(&self, terms: &Terms) -> u128 {
        if let Some((machine, asked)) = self.machine.as_ref().zip(terms.block.as_ref()) {
            return u128::from(machine.grid.granted(asked)) * u128::from(machine.grid.config.model.cores());
        }
        let each = if self.needs_whole_nodes(terms) { self.most_cpus } else { terms.each.cpus };
        u128::from(each) * u128::from(terms.nodes)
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
        for qos in of_partitions.chain(terms.qos).map(Some) {
            if !scopes.iter().any(|scope| scope.qos == qos) {
                let members = [(None, None), (account, None), (None, user)];
                scopes.extend(members.map(|(account, user)| Scope { qos, account, user }));
            }
        }
        scopes.extend([None, user].map(|user| Scope { qos: None, account, user }));
        scopes
    }

    pub(crate) fn limit(&self, scope: Scope, measure: Measure) -> Option<u64> {
        self.cluster.limits(scope)?.get(&measure).copied()
    }

    /// Every limit on the measure in the job's scopes, those that override first.
    pub(crate) fn limits_on(&self, terms: &Terms, measure: Measure) -> Vec<(Scope, u64)> {
        let limited = |scope| Some((scope, self.limit(scope, measure)?));
        self.scopes(terms).into_iter().filter_map(limited).collect()
    }

    /// The first limit for the group, the first for a user, and the first for an account in a QOS.
    pub(crate) fn binding_limits(&self, terms: &Terms, measure: Measure) -> Vec<(Scope, u64)> {
        let (mut limits, mut is_set) = (self.limits_on(terms, measure), [false; 3]);
        limits.retain(|&(scope, _)| !std::mem::replace(&mut is_set[Bounded::of(scope) as usize], true));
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
        let is_in_doubt =
            |scope: Scope| terms.partitions.len() > 1 || scope.qos.is_none() && scope.user.is_some();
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
