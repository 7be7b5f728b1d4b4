//! The limits of accounts and QOS, as resource quota sets.

use std::collections::BTreeMap;

use schedcheck_models::{LimitUpdate, Measure, Reply, Scope, UsageView};

use super::Live;
use crate::config::{self, MEASURES, PLENTY};
use crate::names::{self, USER};
use crate::read::amount;
use crate::{Outcome, request};

impl Live {
    pub(super) fn set_limits(&mut self, update: &LimitUpdate) -> Outcome<Reply> {
        let mut cluster = self.cluster.clone();
        let qos = cluster.qos.iter_mut().find(|own| Some(own.name) == update.qos);
        let account = cluster.accounts.iter_mut().find(|own| Some(own.name) == update.account);
        let sets = match (qos, account) {
            (Some(own), _) => vec![&mut own.group, &mut own.per_user, &mut own.per_account],
            (_, Some(own)) => vec![&mut own.group, &mut own.per_user],
            _ => return Ok(Reply::Refused("no project belongs to it".into())),
        };
        for (limits, new) in sets.into_iter().zip([&update.group, &update.per_user, &update.per_account]) {
            limits.extend(new);
        }
        request::check_quotas(&cluster, self.requests.values())?;
        let reply = self.configure("-Mrqs", "object", &config::quota_sets(&cluster))?;
        if reply.is_accepted() {
            self.cluster = cluster;
        }
        Ok(reply)
    }

    /// `qquota` leaves out a counter that stands at zero.
    pub(super) fn read_usage(&mut self) -> Outcome<Vec<UsageView>> {
        if !self.cluster.has_accounts() {
            return Ok(Vec::new());
        }
        let tree = self.read_xml(&["qquota", "-xml", "-u", "*"])?;
        let counts_cpus = !self.requests.values().any(|own| request::has_uncounted_cpus(&self.cluster, own));
        let (sets, mut views) = (config::quotas(&self.cluster), BTreeMap::new());
        for rule in tree.all("qquota_rule") {
            let Some(set) =
                sets.iter().find(|set| rule.attribute("name").split('/').next() == Some(&set.name))
            else {
                continue;
            };
            let project = names::read_project(rule.get("projects")).filter(|_| set.is_by_project());
            let account = set.scope.account.or(project.map(|(account, _)| account));
            let scope = Scope { user: USER.read(rule.get("users")), account, ..set.scope };
            let view: &mut UsageView =
                views.entry(scope).or_insert(UsageView { scope, ..UsageView::default() });
            for limit in rule.all("limit") {
                let Some(&(measure, _)) =
                    MEASURES.iter().find(|(_, own)| *own == limit.attribute("resource"))
                else {
                    continue;
                };
                let [most, used] =
                    ["limit", "value"].map(|key| amount(limit.attribute(key)).map(|own| own as u64));
                view.limits
                    .extend(most.filter(|&most| most != u64::from(PLENTY)).map(|most| (measure, most)));
                view.used.extend(
                    used.filter(|_| counts_cpus || measure != Measure::Cpus).map(|used| (measure, used)),
                );
            }
        }
        Ok(views.into_values().collect())
    }
}
