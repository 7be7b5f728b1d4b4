//! The checks of partitions, accounts and QOS, and of the limits that they set.
//!
//! As in `mentions`, no pattern has a `..`: a new field may hold a name.

use schedcheck_models::{
    Account, Bytes, Cluster, LimitUpdate, Limits, Measure, Name, NameMap, Partition, Qos, Seconds,
};

use super::mentions::Kind;
use super::validate::Check;
use crate::yaml::Place;

/// A job is counted in every account above its own.
const MOST_LEVELS: u32 = 32;

impl Check {
    pub(super) fn policy(&mut self, cluster: &Cluster, place: &Place) {
        let item = |list: &str, index: usize| place.field(list).item(index);
        for (index, partition) in cluster.partitions.iter().enumerate() {
            self.partition(partition, &item("partitions", index));
        }
        let mut levels = NameMap::default();
        for (index, account) in cluster.accounts.iter().enumerate() {
            self.account(account, &mut levels, &item("accounts", index));
        }
        for (index, qos) in cluster.qos.iter().enumerate() {
            self.qos(qos, &item("qos", index));
        }
    }

    fn partition(&mut self, partition: &Partition, place: &Place) {
        let Partition {
            nodes,
            qos,
            default_memory,
            default_memory_per_cpu,
            max_memory,
            max_memory_per_cpu,
            allow_accounts,
            allow_qos,
            grace_time,
            billing,
            name: _,
            tier: _,
            max_time: _,
            exclusive: _,
            state: _,
        } = partition;
        self.needs(Kind::Node, nodes.as_deref().unwrap_or_default(), &place.field("nodes"));
        self.needs(Kind::Qos, qos.as_slice(), &place.field("qos"));
        self.needs_each(Kind::Account, allow_accounts, &place.field("allow_accounts"));
        self.needs_each(Kind::Qos, allow_qos, &place.field("allow_qos"));
        self.memory_rule("default_memory", *default_memory, *default_memory_per_cpu, place);
        self.memory_rule("max_memory", *max_memory, *max_memory_per_cpu, place);
        self.grace_time(*grace_time, place);
        for (&measure, weight) in billing {
            let place = &self.measure(measure, &place.field("billing"));
            let cause = "a weight is for cpus, nodes, memory, gpus, gres/NAME or license/NAME";
            self.require(measure.is_tres() && measure != Measure::Billing, place, cause);
            self.require((0.0..=1e6).contains(weight), place, "a weight is a number from 0 to 1,000,000");
        }
    }

    /// So that the shrinker keeps the rest of the list when one of them goes.
    fn needs_each(&mut self, kind: Kind, names: &[Name], place: &Place) {
        let missing = names.iter().position(|&name| !self.defined.contains(&(kind, name)));
        self.needs(kind, names, &missing.map_or(place.clone(), |index| place.item(index)));
    }

    fn memory_rule(&mut self, key: &str, per_node: Option<Bytes>, per_cpu: Option<Bytes>, place: &Place) {
        let other = &format!("{key}_per_cpu");
        let cause = format!("give only one of `{key}` and `{other}`");
        self.require(per_node.and(per_cpu).is_none(), &place.field(other), &cause);
        for (key, size) in [(key, per_node), (other, per_cpu)] {
            self.require(
                size != Some(Bytes::ZERO),
                &place.field(key),
                &format!("`{key}` is zero; leave it out"),
            );
        }
    }

    fn grace_time(&mut self, time: Option<Seconds>, place: &Place) {
        let cause = "this time cannot be unlimited";
        self.require(time != Some(Seconds::UNLIMITED), &place.field("grace_time"), cause);
    }

    fn account(&mut self, account: &Account, levels: &mut NameMap<u32>, place: &Place) {
        let Account { name, parent, users, group, per_user, per_job, shares: _ } = account;
        self.needs(Kind::User, users, &place.field("users"));
        self.limits([group, per_user, &Limits::new(), per_job], place);
        let above = parent.and_then(|parent| levels.get(&parent).copied());
        if let Some(parent) = parent.filter(|_| above.is_none()) {
            self.flaw(&place.field("parent"), format!("no earlier account is named `{parent}`"));
        }
        let level = above.unwrap_or(0) + 1;
        let cause = format!("a tree of accounts has at most {MOST_LEVELS} levels");
        self.require(level <= MOST_LEVELS, &place.field("parent"), &cause);
        levels.insert(*name, level);
    }

    fn qos(&mut self, qos: &Qos, place: &Place) {
        let Qos {
            preempts,
            usage_factor,
            group,
            per_user,
            per_account,
            per_job,
            grace_time,
            name: _,
            priority: _,
        } = qos;
        self.needs(Kind::Qos, preempts, &place.field("preempts"));
        let is_sound = usage_factor.is_none_or(|factor| factor.is_finite() && factor >= 0.0);
        self.require(is_sound, &place.field("usage_factor"), "a usage factor is a number from 0 up");
        self.limits([group, per_user, per_account, per_job], place);
        self.grace_time(*grace_time, place);
    }

    pub(super) fn limit_update(&mut self, update: &LimitUpdate, place: &Place) {
        let LimitUpdate { qos, account, group, per_user, per_account, per_job, slurm: _ } = update;
        self.require(
            qos.is_some() != account.is_some(),
            place,
            "`set_limits` needs either `qos` or `account`",
        );
        let fits = account.is_none() || per_account.is_empty();
        self.require(fits, &place.field("per_account"), "only a QOS has limits per account");
        self.limits([group, per_user, per_account, per_job], place);
    }

    fn limits(&mut self, sets: [&Limits; 4], place: &Place) {
        for (field, limits) in ["group", "per_user", "per_account", "per_job"].into_iter().zip(sets) {
            for &measure in limits.keys() {
                let place = &self.measure(measure, &place.field(field));
                let cause = format!("`per_job` takes resources only, and `{measure}` is none");
                self.require(field != "per_job" || measure.is_tres(), place, &cause);
            }
        }
    }

    /// Returns its place in the map.
    fn measure(&mut self, measure: Measure, map: &Place) -> Place {
        let place = map.field(&measure.to_string());
        match measure {
            Measure::Gres(name) => self.needs(Kind::Gres, &[name], &place),
            Measure::License(name) => self.needs(Kind::License, &[name], &place),
            _ => {}
        }
        place
    }
}
