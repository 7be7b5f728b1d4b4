//! Accounts, users and QOS as commands of `sacctmgr`.

use schedcheck_models::{Account, Cluster, LimitUpdate, Limits, Measure, Name, Qos};

use super::limits::{Holder, options};
use super::outset::needs_tracking;
use crate::names::Names;
use crate::spelling;

/// The account, and then those above it.
pub fn lineage(cluster: &Cluster, account: Name) -> impl Iterator<Item = &Account> {
    std::iter::successors(cluster.find_account(account), |own| cluster.find_account(own.parent?))
        .take(cluster.accounts.len())
}

fn only(limits: &Limits, keeps: impl Fn(&Measure) -> bool) -> Limits {
    limits.iter().filter(|(measure, _)| keeps(measure)).map(|(&measure, &limit)| (measure, limit)).collect()
}

/// The limits that are declared for each QOS, and then for each account, on the measures that it `keeps`.
fn declared(cluster: &Cluster, keeps: impl Fn(&Measure) -> bool) -> (Vec<LimitUpdate>, Vec<LimitUpdate>) {
    let kept = |group, per_user, per_job| LimitUpdate {
        group: only(group, &keeps),
        per_user: only(per_user, &keeps),
        per_job: only(per_job, &keeps),
        ..LimitUpdate::default()
    };
    let of_qos = cluster.qos.iter().map(|own| LimitUpdate {
        qos: Some(own.name),
        per_account: only(&own.per_account, &keeps),
        ..kept(&own.group, &own.per_user, &own.per_job)
    });
    let of_accounts = cluster
        .accounts
        .iter()
        .map(|own| LimitUpdate { account: Some(own.name), ..kept(&own.group, &own.per_user, &own.per_job) });
    (of_qos.collect(), of_accounts.collect())
}

pub struct Sacctmgr<'a> {
    pub cluster: &'a Cluster,
    pub names: &'a Names,
}

impl Sacctmgr<'_> {
    /// One command a line, for an empty database. It leaves out the limits of [`Self::completion`].
    pub fn creation(&self) -> Result<String, String> {
        let Sacctmgr { cluster, names } = self;
        let is_known = |measure: &Measure| !needs_tracking(measure);
        let (of_qos, of_accounts) = declared(cluster, is_known);
        let mut script = String::from("add cluster lab\n");
        for (qos, limits) in cluster.qos.iter().zip(&of_qos) {
            let name = names.word(qos.name);
            let verb = if qos.name == Qos::default_name() {
                format!("modify qos {name} set")
            } else {
                format!("add qos {name}")
            };
            let mut own = self.qos_options(limits)?;
            if let Some(grace) = qos.grace_time {
                own += &format!(" GraceTime={}", spelling::grace_time(grace)?);
            }
            let factor = qos.usage_factor.unwrap_or(1.0);
            script +=
                &format!("{verb} Description=qos Priority={} UsageFactor={factor}{own}\n", qos.priority);
        }
        for qos in cluster.qos.iter().filter(|qos| !qos.preempts.is_empty()) {
            script +=
                &format!("modify qos {} set Preempt={}\n", names.word(qos.name), names.list(&qos.preempts));
        }
        let every_qos = names.list(&cluster.qos.iter().map(|qos| qos.name).collect::<Vec<_>>());
        let usable = format!("QOS={every_qos} DefaultQOS={}", Qos::default_name());
        for (account, limits) in cluster.accounts.iter().zip(&of_accounts) {
            let (name, shares) = (names.word(account.name), account.shares.unwrap_or(1));
            let parent = account.parent.map(|parent| format!(" Parent={}", names.word(parent)));
            let own = parent.unwrap_or_default() + &self.account_options(limits)?;
            script += &format!("add account {name} Fairshare={shares} {usable}{own}\n");
            // A user's first account becomes the default.
            let per_user = self.user_options(account.name, |_, measure| is_known(measure))?;
            script += &format!("add user {} Account={name}{per_user}\n", names.list(&account.users));
        }
        Ok(script)
    }

    /// The limits on GRES and licenses, of which the database learns as the controller starts.
    pub fn completion(&self) -> Result<String, String> {
        let (of_qos, of_accounts) = declared(self.cluster, needs_tracking);
        let mut script = String::new();
        for update in of_qos.iter().chain(&of_accounts) {
            script.extend(self.update(update)?.into_iter().map(|command| command + "\n"));
        }
        Ok(script)
    }

    /// The commands that make a change which the cluster already has.
    pub fn update(&self, update: &LimitUpdate) -> Result<Vec<String>, String> {
        let modify = |entity: &str, key: &str, name: Name, options: String| {
            let name = self.names.word(name);
            (!options.is_empty()).then(|| format!("modify {entity} where {key}={name} set{options}"))
        };
        match (update.qos, update.account) {
            (Some(qos), None) => Ok(Vec::from_iter(modify("qos", "Name", qos, self.qos_options(update)?))),
            (None, Some(account)) if update.per_account.is_empty() => {
                let own = modify("account", "Name", account, self.account_options(update)?);
                let mut commands = Vec::from_iter(own);
                let is_new =
                    |from, measure: &Measure| from == account && update.per_user.contains_key(measure);
                for heir in &self.cluster.accounts {
                    commands.extend(modify(
                        "user",
                        "Account",
                        heir.name,
                        self.user_options(heir.name, is_new)?,
                    ));
                }
                Ok(commands)
            }
            _ => Err("limits are set on one QOS or one account, and per account only on a QOS".into()),
        }
    }

    /// In a tree, Slurm hands a user's limits on counts of jobs down from the account. The others it does not.
    fn is_handed_down(&self, measure: &Measure) -> bool {
        matches!(measure, Measure::Jobs | Measure::Submitted | Measure::Accruing)
            && self.cluster.accounts.iter().any(|account| account.parent.is_some())
    }

    fn qos_options(&self, limits: &LimitUpdate) -> Result<String, String> {
        self.options(&[
            (Holder::Group, &limits.group),
            (Holder::UserInQos, &limits.per_user),
            (Holder::AccountInQos, &limits.per_account),
            (Holder::Job, &limits.per_job),
        ])
    }

    fn account_options(&self, limits: &LimitUpdate) -> Result<String, String> {
        self.options(&[
            (Holder::Group, &limits.group),
            (Holder::UserInAccount, &only(&limits.per_user, |measure| self.is_handed_down(measure))),
            (Holder::Job, &limits.per_job),
        ])
    }

    /// For the associations of the account's users. `keeps` is given the account that a limit comes from.
    fn user_options(&self, account: Name, keeps: impl Fn(Name, &Measure) -> bool) -> Result<String, String> {
        let mut limits = Limits::new();
        for (place, from) in lineage(self.cluster, account).enumerate() {
            let is_nearest = |measure: &Measure| {
                lineage(self.cluster, account).take(place).all(|own| !own.per_user.contains_key(measure))
            };
            limits.extend(only(&from.per_user, |measure| {
                is_nearest(measure) && !self.is_handed_down(measure) && keeps(from.name, measure)
            }));
        }
        self.options(&[(Holder::UserInAccount, &limits)])
    }

    fn options(&self, sets: &[(Holder, &Limits)]) -> Result<String, String> {
        sets.iter().map(|&(holder, limits)| options(holder, limits, self.names)).collect()
    }
}
