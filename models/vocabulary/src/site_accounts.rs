//! A site's whole tree of accounts, of which a cluster has a part.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::{Account, Action, Cluster, LimitUpdate, Name, NameMap, NameSet, Offer, Qos, Step};

/// A user in an account.
#[derive(Debug, Clone, PartialEq)]
pub struct Association {
    pub user: Name,
    pub account: Name,
    /// Those that its jobs may name. The first is the default.
    pub qos: Arc<[Name]>,
}

/// Who may use a partition. An empty list allows all.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct Access {
    pub accounts: Vec<Name>,
    pub qos: Vec<Name>,
}

#[derive(Debug, Clone, PartialEq, Default)]
pub struct SiteAccounts {
    /// Without their users. A parent comes before its children.
    pub accounts: Vec<Account>,
    pub qos: Vec<Qos>,
    pub associations: Vec<Association>,
    /// By partition.
    pub access: BTreeMap<Name, Access>,
    /// The limits and flags that a cluster has no words for, as options of a target's own table.
    pub options: Vec<LimitUpdate>,
}

impl SiteAccounts {
    /// The cluster with only these associations, the accounts above them and the QOS that they name.
    pub fn part(&self, base: &Cluster, associations: &[Association]) -> Cluster {
        let (mut cluster, mut members) = (base.clone(), NameMap::<Vec<Name>>::default());
        let mut seen = NameSet::default();
        cluster.users = associations.iter().map(|own| own.user).filter(|&user| seen.insert(user)).collect();
        associations.iter().for_each(|own| members.entry(own.account).or_default().push(own.user));
        let mut accounts: NameSet = members.keys().copied().collect();
        let mut qos: NameSet = associations.iter().flat_map(|own| own.qos.iter().copied()).collect();
        qos.extend(base.partitions.iter().filter_map(|own| own.qos).chain([Qos::default_name()]));
        // The priority of each QOS counts in proportion to the highest.
        qos.extend(self.qos.iter().max_by_key(|own| own.priority).map(|own| own.name));
        self.add_ancestors(&mut accounts);
        for access in self.access.values() {
            // A list that lost all its names would allow everyone.
            for (allowed, kept) in [(&access.accounts, &mut accounts), (&access.qos, &mut qos)] {
                if !allowed.iter().any(|name| kept.contains(name)) {
                    kept.extend(allowed.first());
                }
            }
        }
        self.add_ancestors(&mut accounts);
        let among = |names: &[Name], kept: &NameSet| -> Vec<Name> {
            names.iter().copied().filter(|name| kept.contains(name)).collect()
        };
        for partition in &mut cluster.partitions {
            let Some(access) = self.access.get(&partition.name) else { continue };
            partition.allow_accounts = among(&access.accounts, &accounts);
            partition.allow_qos = among(&access.qos, &qos);
        }
        let kept = self.qos.iter().filter(|own| qos.contains(&own.name));
        cluster.qos = kept.map(|own| Qos { preempts: among(&own.preempts, &qos), ..own.clone() }).collect();
        // An account that lists no user would have them all.
        let idle = Name::new("idle");
        let with_users = |own: &Account| Account {
            users: members.get(&own.name).cloned().unwrap_or_else(|| vec![idle]),
            ..own.clone()
        };
        cluster.accounts =
            self.accounts.iter().filter(|own| accounts.contains(&own.name)).map(with_users).collect();
        cluster.users.extend((accounts.len() > members.len()).then_some(idle));
        cluster
    }

    fn add_ancestors(&self, kept: &mut NameSet) {
        for account in self.accounts.iter().rev() {
            if kept.contains(&account.name) {
                kept.extend(account.parent);
            }
        }
    }

    /// The step that gives the cluster's accounts and QOS those of their options that a target offers.
    pub fn opening(&self, cluster: &Cluster, offers: &[Offer]) -> Option<Step> {
        let is_there = |update: &&LimitUpdate| {
            update.qos.is_some_and(|name| cluster.find_qos(name).is_some())
                || update.account.is_some_and(|name| cluster.find_account(name).is_some())
        };
        let offered = |update: &LimitUpdate| {
            let mut action = Action::SetLimits(Box::new(update.clone()));
            let (holder, options) = action.options_mut()?;
            options.retain(|option| Offer::find(offers, holder, option).is_some());
            (!options.is_empty()).then_some(action)
        };
        let actions = Vec::from_iter(self.options.iter().filter(is_there).filter_map(offered));
        (!actions.is_empty()).then_some(Step::Together(actions))
    }
}
