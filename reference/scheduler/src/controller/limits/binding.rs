//! Which of the declared limits bind a job.

use schedcheck_models::{Account, Limits, Measure, Name, Qos, Scope, Terms};
use smallvec::SmallVec;

use super::usage::unit;
use crate::controller::Controller;
use crate::fault::Fault;

impl Controller {
    /// An account, and then those above it.
    pub(in crate::controller) fn lineage(&self, account: Option<Name>) -> impl Iterator<Item = &Account> {
        let find = |name: Option<Name>| self.cluster.find_account(name?);
        std::iter::successors(find(account), move |own| find(own.parent)).take(self.cluster.accounts.len())
    }

    /// The partition's QOS, and then the job's.
    fn ruling_qos(&self, terms: &Terms, partition: Name) -> [Option<&Qos>; 2] {
        let of_partition = self.cluster.find_partition(partition).and_then(|partition| partition.qos);
        let of_partition = of_partition.filter(|_| !self.fault.is(Fault::PartitionQosIgnored));
        [of_partition, terms.qos].map(|name| self.cluster.find_qos(name?))
    }

    /// The account's own limit, or else that of the nearest above it.
    fn inherited(&self, terms: &Terms, limit: impl Fn(&Account) -> Option<&u64>) -> Option<u64> {
        let levels = if self.fault.is(Fault::LimitsNotInherited) { 1 } else { usize::MAX };
        self.lineage(terms.account).take(levels).find_map(limit).copied()
    }

    /// The limits that bind a job. For the group, for a user and for an account, each is the first that is
    /// set by the partition's QOS, the job's QOS and the accounts. The group limits of all accounts hold at once.
    pub(super) fn binding(
        &self,
        terms: &Terms,
        partition: Name,
        measure: Measure,
    ) -> SmallVec<[(Scope, u64); 4]> {
        let (ruling, account, user) = (self.ruling_qos(terms, partition), terms.account, Some(terms.user));
        let in_qos = |limits: fn(&Qos) -> &Limits, account, user| {
            let limit =
                |qos: &Qos| Some((Scope { qos: Some(qos.name), account, user }, *limits(qos).get(&measure)?));
            ruling.into_iter().flatten().find_map(limit)
        };
        let mut binding = SmallVec::new();
        if let Some(group) = in_qos(|qos| &qos.group, None, None) {
            binding.push(group);
        } else {
            let levels = if self.fault.is(Fault::ParentLimitIgnored) { 1 } else { usize::MAX };
            for own in self.lineage(account).take(levels) {
                let scope = Scope { account: Some(own.name), ..Scope::default() };
                own.group.get(&measure).into_iter().for_each(|most| binding.push((scope, *most)));
            }
        }
        let of_account = || {
            Some((
                Scope { qos: None, account, user },
                self.inherited(terms, |own| own.per_user.get(&measure))?,
            ))
        };
        let per_user = in_qos(|qos| &qos.per_user, None, user).or_else(of_account);
        per_user
            .into_iter()
            .chain(in_qos(|qos| &qos.per_account, account, None))
            .for_each(|own| binding.push(own));
        if self.fault.is(Fault::FirstLimitOnly) {
            binding.truncate(1);
        }
        binding
    }

    pub(super) fn fits_one_job(
        &self,
        terms: &Terms,
        partition: Name,
        measure: Measure,
        amount: u128,
    ) -> bool {
        let of_qos =
            self.ruling_qos(terms, partition).into_iter().flatten().find_map(|qos| qos.per_job.get(&measure));
        let most = of_qos.copied().or_else(|| self.inherited(terms, |own| own.per_job.get(&measure)));
        most.map(|most| u128::from(most) * unit(measure)).is_none_or(|most| match self.fault.0 {
            Some(Fault::PerJobLimitIgnored) => true,
            Some(Fault::PerJobLimitExclusive) => amount < most,
            _ => amount <= most,
        })
    }
}
