//! Sums of what the jobs hold, kept from the jobs' own views.

use std::collections::BTreeMap;

use super::{Change, World};
use crate::catalog::ResourceExcuse;
use schedcheck_models::{
    Feature, Holds, JobState, JobView, Measure, Name, NameMap, Request, Scope, Seconds, Terms,
};

#[derive(Default)]
pub(crate) struct Holdings {
    licenses: NameMap<LicensesHeld>,
    scopes: BTreeMap<Scope, [Bounds; Measure::BASIC.len()]>,
    running_tasks: NameMap<TaskCounts>,
    burning: BTreeMap<Scope, Burning>,
}

/// Sums over running jobs, from which follow the run minutes that they have left at any time.
#[derive(Default, Clone, Copy)]
struct Burning {
    /// CPUs times the usage factor, in thousandths.
    weight: u128,
    /// The same, each times the end of its job's limit.
    weighted_ends: u128,
}

#[derive(Default, Clone, Copy)]
pub(crate) struct LicensesHeld {
    /// By the phases in which the target says that a job holds them.
    pub counted: u128,
    /// By every job that is on nodes.
    pub at_most: u128,
}

/// The values that a right counter can have.
#[derive(Default, Clone, Copy)]
pub(crate) struct Bounds {
    pub least: u128,
    /// What the jobs plainly hold. Any other count needs an excuse, but for one of run minutes.
    pub plain: u128,
    pub most: u128,
}

#[derive(Default, Clone, Copy)]
pub(crate) struct TaskCounts {
    pub running: u128,
    pub on_nodes: u128,
}

impl Holdings {
    pub fn license(&self, name: Name) -> LicensesHeld {
        self.licenses.get(&name).copied().unwrap_or_default()
    }

    /// Of the basic measure in this place.
    pub(super) fn usage(&self, scope: Scope, place: usize) -> Bounds {
        self.scopes.get(&scope).map(|sums| sums[place]).unwrap_or_default()
    }

    pub fn tasks(&self, array: Name) -> TaskCounts {
        self.running_tasks.get(&array).copied().unwrap_or_default()
    }
}

/// Those that it is charged for.
pub(crate) fn cpus_given(view: &JobView) -> u128 {
    let each = view.shares.iter().map(|share| share.nodes.len() as u128 * u128::from(share.each.cpus));
    each.sum::<u128>().saturating_sub(view.spare_cpus.into())
}

impl World {
    /// What a job in this state keeps of what it was given.
    pub(crate) fn holds_while(&self, state: JobState) -> Holds {
        match state {
            JobState::Running => Holds::EVERYTHING,
            JobState::Suspended => self.promises.suspended_holds,
            JobState::Completing => self.promises.completing_holds,
            _ => Holds::default(),
        }
    }

    /// For the limits of accounts, and for what may end a run.
    pub(crate) fn counts_as_running(&self, state: JobState) -> bool {
        state.is_active() || state == JobState::Completing && self.promises.epilog_is_part_of_run
    }

    pub(crate) fn usage_factor(&self, terms: &Terms) -> f64 {
        terms.qos.and_then(|qos| self.cluster.find_qos(qos)?.usage_factor).unwrap_or(1.0)
    }

    /// The run minutes of a whole run, rounded up. The cap keeps sums of them from overflowing.
    pub(crate) fn full_run_minutes(&self, terms: &Terms, cpus: u128) -> u128 {
        let minutes =
            if terms.limit == Seconds::UNLIMITED { f64::MAX } else { terms.limit.0.div_ceil(60) as f64 };
        ((cpus as f64 * minutes * self.usage_factor(terms)).ceil() as u128).min(1 << 96)
    }

    /// At the least. A job that may run for a year or more is left out, as schedulers differ in what it counts.
    pub(crate) fn run_minutes_left(&self, scope: Scope) -> u128 {
        let Burning { weight, weighted_ends } =
            self.holdings.burning.get(&scope).copied().unwrap_or_default();
        weighted_ends.saturating_sub(weight * u128::from((self.now + self.resolution()).0)) / 60_000
    }

    fn burning(&self, view: &JobView) -> Option<Burning> {
        let is_counted = view.state == JobState::Running && view.terms.limit < Seconds::days(365);
        let end = view.end.filter(|&end| is_counted && end <= Seconds::MAX)?;
        let weight =
            ((cpus_given(view) as f64 * self.usage_factor(&view.terms) * 1000.0) as u128).min(1 << 56);
        Some(Burning { weight, weighted_ends: weight * u128::from(end.0) })
    }

    fn amounts(&self, view: &JobView) -> [Bounds; Measure::BASIC.len()] {
        let between = |least: u128, most: u128| Bounds { least, plain: least, most };
        let exactly = |count: u128| between(count, count);
        let active = self.counts_as_running(view.state);
        let cpus = match (active, self.has(Feature::Counters)) {
            (false, _) => exactly(0),
            (true, true) => exactly(cpus_given(view)),
            // Without shares, the job may have any number beyond its request.
            (true, false) => between(self.least_for(&view.terms, Measure::Cpus), 1 << 96),
        };
        std::array::from_fn(|index| match Measure::BASIC[index] {
            Measure::Jobs => exactly(active.into()),
            // A completing job counts if it will wait again, which its view does not tell.
            Measure::Submitted => {
                between((active || view.state == JobState::Pending).into(), (!view.state.has_ended()).into())
            }
            Measure::Accruing => between(
                view.accruing.into(),
                (view.accruing || matches!(view.state, JobState::Completing | JobState::StageOut)).into(),
            ),
            Measure::Cpus => cpus,
            // A scheduler may count the minutes down as seldom as it likes.
            Measure::RunMinutes => between(0, self.full_run_minutes(&view.terms, cpus.most)),
            _ => Bounds::default(),
        })
    }

    /// Adds a view to the sums, or takes it out again.
    pub(super) fn count_holdings(
        &mut self,
        request: &Request,
        view: &JobView,
        add: bool,
        change: &mut Change,
    ) {
        let apply = |sum: &mut u128, amount: u128| *sum = if add { *sum + amount } else { *sum - amount };
        if view.state.is_on_nodes() {
            let counted = match view.is_cleaning() {
                true => self.promises.cleaning_holds_licenses,
                false => self.holds_while(view.state).licenses,
            };
            for (&license, &count) in &view.terms.licenses {
                let held = self.holdings.licenses.entry(license).or_default();
                apply(&mut held.at_most, count.into());
                apply(&mut held.counted, if counted { count.into() } else { 0 });
                change.licenses.insert(license);
            }
            if request.array.is_some() {
                let tasks = self.holdings.running_tasks.entry(request.job).or_default();
                apply(&mut tasks.on_nodes, 1);
                apply(&mut tasks.running, (view.state == JobState::Running).into());
            }
        }
        if view.terms.account.is_some() && !view.state.has_ended() {
            let (amounts, burning) = (self.amounts(view), self.burning(view));
            for scope in self.scopes(&view.terms) {
                if let Some(own) = burning {
                    let sum = self.holdings.burning.entry(scope).or_default();
                    apply(&mut sum.weight, own.weight);
                    apply(&mut sum.weighted_ends, own.weighted_ends);
                }
                let mut amounts = amounts;
                if scope.qos.is_some()
                    && scope.qos != view.terms.qos
                    && self.allows(ResourceExcuse::PartitionQosSkipsAccrual)
                {
                    Measure::Accruing.basic().into_iter().for_each(|place| amounts[place].least = 0);
                }
                if scope.qos.is_some_and(|qos| view.terms.several_qos.contains(&qos)) {
                    amounts.iter_mut().for_each(|amount| amount.least = 0);
                }
                for (sum, amount) in self.holdings.scopes.entry(scope).or_default().iter_mut().zip(amounts) {
                    apply(&mut sum.least, amount.least);
                    apply(&mut sum.plain, amount.plain);
                    apply(&mut sum.most, amount.most);
                }
                change.scopes.insert(scope);
            }
        }
    }
}
