//! Cases with a site's own users, accounts and QOS.

use super::{Choices, Draw};
use schedcheck_models::{
    Association, Capabilities, Cluster, Name, Qos, Request, SiteAccounts, SiteModel, Step,
};

const MOST_ASSOCIATIONS: u64 = 5;
const MOST_OTHER_QOS: usize = 6;
/// A dump lists the users of one account together, and accounts by their parents.
const NEIGHBOURS: u64 = 3;

/// A few associations, mostly neighbours in the tree, so that their jobs meet under the same limits.
pub(super) fn choose(accounts: &SiteAccounts, choices: &mut Choices) -> Vec<Association> {
    let (all, mut places) = (&accounts.associations, Vec::<u64>::new());
    let count = all.len() as u64;
    for _ in 0..choices.between(2, MOST_ASSOCIATIONS) {
        let place = match places.last().filter(|_| choices.percent(60)) {
            Some(last) => (last + choices.between(1, NEIGHBOURS)) % count,
            None => choices.between(0, count - 1),
        };
        places.extend((!places.contains(&place)).then_some(place));
    }
    let with_few_qos = |place: u64| {
        let own = &all[place as usize];
        let (default, others) = own.qos.split_at(1);
        let others =
            if others.len() > MOST_OTHER_QOS { &choices.some_of(others, MOST_OTHER_QOS) } else { others };
        Association { qos: [default, others].concat().into(), ..own.clone() }
    };
    places.into_iter().map(with_few_qos).collect()
}

/// Options waive checks, so half of the cases go without them.
pub(super) fn opening(
    site: &SiteModel,
    choices: &mut Choices,
    cluster: &Cluster,
    declared: &Capabilities,
) -> Option<Step> {
    let accounts = site.accounts.as_ref().filter(|_| choices.percent(50))?;
    accounts.opening(cluster, &declared.options)
}

impl Draw<'_> {
    /// Gives a job one of the site's associations and a QOS of that, mostly such as its partition allows.
    pub fn follow_accounts(&mut self, request: &mut Request) {
        let (cluster, all) = (&self.world.cluster, &self.swarm.associations);
        if self.swarm.busy.is_empty() {
            return;
        }
        let named = request.partition.first().and_then(|&name| cluster.find_partition(name));
        let Some(partition) = named.or(cluster.partitions.first()) else { return };
        let allows = |list: &[Name], name: &Name| list.is_empty() || list.contains(name);
        let may_enter = |own: &&Association| {
            let mut lineage =
                std::iter::successors(Some(own.account), |&name| cluster.find_account(name)?.parent);
            lineage.any(|name| allows(&partition.allow_accounts, &name))
                && (request.reservation.is_none() || request.user.is_none_or(|user| user == own.user))
        };
        let fitting = Vec::from_iter(all.iter().filter(may_enter));
        let among = if fitting.is_empty() { Vec::from_iter(all) } else { fitting };
        let usable = match among.is_empty() {
            true if partition.allow_qos.is_empty() => return,
            true => Vec::from_iter(
                [Qos::default_name()].into_iter().chain(cluster.qos.iter().map(|own| own.name)),
            ),
            false => {
                let Some(own) = self.choices.pick(&among) else { return };
                let is_only = all.iter().filter(|other| other.user == own.user).count() == 1;
                request.account = Some(own.account).filter(|_| request.account.is_some() || !is_only);
                request.user = Some(own.user);
                own.qos.to_vec()
            }
        };
        request.qos.retain(|name| usable.contains(name));
        if request.qos.is_empty() && usable[0] != Qos::default_name() {
            request.qos.push(usable[0]);
        }
        if !allows(&partition.allow_qos, request.qos.first().unwrap_or(&usable[0]))
            && self.choices.percent(85)
        {
            let allowed =
                Vec::from_iter(usable.into_iter().filter(|name| allows(&partition.allow_qos, name)));
            self.choices.pick(&allowed).into_iter().for_each(|name| request.qos = vec![name]);
        }
    }
}
