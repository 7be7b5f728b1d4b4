//! Accounts, users, QOS and their limits as commands of `sacctmgr`.

use schedcheck_models::{Cluster, LimitUpdate, Limits, Measure, Name, Qos};

use crate::names::Names;

/// Whom a limit binds.
#[derive(Clone, Copy)]
enum Holder {
    Group,
    UserInAccount,
    UserInQos,
    AccountInQos,
}

fn options(holder: Holder, limits: &Limits) -> Result<String, String> {
    use {
        Holder::{AccountInQos, Group, UserInAccount, UserInQos},
        Measure::{Accruing, Cpus, Jobs, RunMinutes, Submitted},
    };
    let option = |(&measure, limit)| {
        let key = match (holder, measure) {
            (Group, Jobs) => "GrpJobs",
            (Group, Submitted) => "GrpSubmitJobs",
            (Group, Accruing) => "GrpJobsAccrue",
            (Group | UserInAccount, Cpus) => "GrpTRES=cpu",
            (Group | UserInAccount, RunMinutes) => "GrpTRESRunMins=cpu",
            (UserInAccount, Jobs) => "MaxJobs",
            (UserInAccount, Submitted) => "MaxSubmitJobs",
            (UserInAccount, Accruing) => "MaxJobsAccrue",
            (UserInQos, Jobs) => "MaxJobsPerUser",
            (UserInQos, Submitted) => "MaxSubmitJobsPerUser",
            (UserInQos, Accruing) => "MaxJobsAccruePerUser",
            (UserInQos, Cpus) => "MaxTRESPerUser=cpu",
            (AccountInQos, Jobs) => "MaxJobsPerAccount",
            (AccountInQos, Submitted) => "MaxSubmitJobsPerAccount",
            (AccountInQos, Accruing) => "MaxJobsAccruePerAccount",
            (AccountInQos, Cpus) => "MaxTRESPerAccount=cpu",
            (UserInQos | AccountInQos, RunMinutes) => {
                return Err("Slurm does not limit the run minutes of one user or account in a QOS".into());
            }
            _ => return Err(format!("Slurm is not told a limit on {measure}")),
        };
        Ok(format!(" {key}={limit}"))
    };
    limits.iter().map(option).collect()
}

fn qos_options(group: &Limits, per_user: &Limits, per_account: &Limits) -> Result<String, String> {
    Ok(options(Holder::Group, group)?
        + &options(Holder::UserInQos, per_user)?
        + &options(Holder::AccountInQos, per_account)?)
}

/// One command a line, for an empty database.
pub fn creation(cluster: &Cluster, names: &Names) -> Result<String, String> {
    let mut script = String::from("add cluster lab\n");
    for qos in &cluster.qos {
        let name = names.word(qos.name);
        let verb = if qos.name == Qos::default_name() {
            format!("modify qos {name} set")
        } else {
            format!("add qos {name}")
        };
        let limits = qos_options(&qos.group, &qos.per_user, &qos.per_account)?;
        let factor = qos.usage_factor.unwrap_or(1.0);
        script += &format!("{verb} Description=qos Priority={} UsageFactor={factor}{limits}\n", qos.priority);
    }
    for qos in cluster.qos.iter().filter(|qos| !qos.preempts.is_empty()) {
        script += &format!("modify qos {} set Preempt={}\n", names.word(qos.name), names.list(&qos.preempts));
    }
    let every_qos = names.list(&cluster.qos.iter().map(|qos| qos.name).collect::<Vec<_>>());
    let usable = format!("QOS={every_qos} DefaultQOS={}", Qos::default_name());
    for account in &cluster.accounts {
        let (name, shares) = (names.word(account.name), account.shares.unwrap_or(1));
        let group = options(Holder::Group, &account.group)?;
        script += &format!("add account {name} Fairshare={shares} {usable}{group}\n");
        // A user's first account becomes the default.
        let per_user = options(Holder::UserInAccount, &account.per_user)?;
        script += &format!("add user {} Account={name}{per_user}\n", names.list(&account.users));
    }
    Ok(script)
}

/// The commands that make the change, each as its words.
pub fn update(update: &LimitUpdate, names: &Names) -> Result<Vec<Vec<String>>, String> {
    let modify = |entity: &str, key: &str, name: Name, options: String| {
        let command = format!("-i modify {entity} where {key}={} set{options}", names.word(name));
        (!options.is_empty()).then(|| command.split(' ').map(String::from).collect())
    };
    let commands = match (update.qos, update.account) {
        (Some(qos), None) => [
            modify("qos", "Name", qos, qos_options(&update.group, &update.per_user, &update.per_account)?),
            None,
        ],
        (None, Some(account)) if update.per_account.is_empty() => [
            modify("account", "Name", account, options(Holder::Group, &update.group)?),
            modify("user", "Account", account, options(Holder::UserInAccount, &update.per_user)?),
        ],
        _ => return Err("limits are set on one QOS or one account, and per account only on a QOS".into()),
    };
    Ok(commands.into_iter().flatten().collect())
}
