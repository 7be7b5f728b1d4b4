//! Limits as options of `sacctmgr`.

use schedcheck_models::{Limits, Measure};

use crate::names::Names;
use crate::spelling;

/// Whom a limit binds.
#[derive(Clone, Copy)]
pub enum Holder {
    Group,
    UserInAccount,
    UserInQos,
    AccountInQos,
    Job,
}

fn key(holder: Holder, measure: Measure) -> Result<&'static str, String> {
    use Holder::{AccountInQos, Group, Job, UserInAccount, UserInQos};
    use Measure::{Accruing, Jobs, RunMinutes, Submitted};
    Ok(match (holder, measure) {
        (Job, _) if !measure.is_tres() => return Err(format!("`{measure}` is no limit for one job")),
        (Job, _) => "MaxTRESPerJob",
        (Group, Jobs) => "GrpJobs",
        (Group, Submitted) => "GrpSubmitJobs",
        (Group, Accruing) => "GrpJobsAccrue",
        (UserInAccount, Jobs) => "MaxJobs",
        (UserInAccount, Submitted) => "MaxSubmitJobs",
        (UserInAccount, Accruing) => "MaxJobsAccrue",
        (Group | UserInAccount, RunMinutes) => "GrpTRESRunMins",
        (Group | UserInAccount, _) => "GrpTRES",
        (UserInQos | AccountInQos, RunMinutes) => {
            return Err("Slurm does not limit the run minutes of one user or account in a QOS".into());
        }
        (UserInQos, Jobs) => "MaxJobsPerUser",
        (UserInQos, Submitted) => "MaxSubmitJobsPerUser",
        (UserInQos, Accruing) => "MaxJobsAccruePerUser",
        (UserInQos, _) => "MaxTRESPerUser",
        (AccountInQos, Jobs) => "MaxJobsPerAccount",
        (AccountInQos, Submitted) => "MaxSubmitJobsPerAccount",
        (AccountInQos, Accruing) => "MaxJobsAccruePerAccount",
        (AccountInQos, _) => "MaxTRESPerAccount",
    })
}

/// Each with a space before it. Resources share one option.
pub fn options(holder: Holder, limits: &Limits, names: &Names) -> Result<String, String> {
    let mut options: Vec<(&str, String)> = Vec::new();
    for (&measure, limit) in limits {
        let key = key(holder, measure)?;
        let value = match key.contains("TRES") {
            true => format!("{}={limit}", spelling::tres(measure, names)),
            false => limit.to_string(),
        };
        match options.iter_mut().find(|(known, _)| *known == key) {
            Some((_, list)) => *list += &format!(",{value}"),
            None => options.push((key, value)),
        }
    }
    Ok(options.iter().map(|(key, value)| format!(" {key}={value}")).collect())
}
