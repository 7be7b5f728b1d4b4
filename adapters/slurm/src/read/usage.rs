//! `show assoc_mgr`: the counters and limits of associations and QOS.

use schedcheck_models::{Measure, Name, Scope, UsageView};

use super::record::{Record, parse};
use super::{Read, Reader};
use crate::spelling;

const GROUP: &[(Measure, &str)] = &[
    (Measure::Jobs, "GrpJobs"),
    (Measure::Submitted, "GrpSubmitJobs"),
    (Measure::Accruing, "GrpJobsAccrue"),
    (Measure::Cpus, "GrpTRES"),
    (Measure::RunMinutes, "GrpTRESRunMins"),
];
/// Shown only where there is a limit.
const USER_IN_ACCOUNT: &[(Measure, &str)] = &[
    (Measure::Jobs, "MaxJobs"),
    (Measure::Submitted, "MaxSubmitJobs"),
    (Measure::Accruing, "MaxJobsAccrue"),
];
const USER_IN_QOS: &[(Measure, &str)] = &[
    (Measure::Jobs, "MaxJobsPU"),
    (Measure::Submitted, "MaxSubmitJobsPU"),
    (Measure::Accruing, "MaxJobsAccruePU"),
    (Measure::Cpus, "MaxTRESPU"),
];
const ACCOUNT_IN_QOS: &[(Measure, &str)] = &[
    (Measure::Jobs, "MaxJobsPA"),
    (Measure::Submitted, "MaxSubmitJobsPA"),
    (Measure::Accruing, "MaxJobsAccruePA"),
    (Measure::Cpus, "MaxTRESPA"),
];

impl Reader<'_> {
    /// Each value is spelled `LIMIT(USED)`, with `N` for no limit.
    fn view<'a>(
        &self,
        scope: Scope,
        record: &Record,
        keys: impl IntoIterator<Item = &'a (Measure, &'a str)>,
    ) -> Read<UsageView> {
        let mut view = UsageView { scope, ..UsageView::default() };
        for &(own, key) in keys {
            // The key of the CPUs has every other resource too.
            let limited = self.cluster.all_limits().flat_map(|limits| limits.keys().copied());
            let others = limited.filter(|measure| own == Measure::Cpus && measure.basic().is_none());
            for measure in others.chain([own]) {
                let value = match key.contains("TRES") {
                    true => record.tres(key, &spelling::tres(measure, self.names)),
                    false => Some(record.text(key)?),
                };
                let Some(value) = value.filter(|value| !value.is_empty()) else { continue };
                let (limit, used) = value.split_once('(').ok_or_else(|| format!("an unreadable {key}"))?;
                view.used.insert(measure, parse(used.trim_end_matches([')', '}']))?);
                if limit != "N" {
                    view.limits.insert(measure, parse(limit)?);
                }
            }
        }
        Ok(view)
    }

    /// The name in `name(id)`.
    fn named(&self, record: &Record, key: &str) -> Option<Name> {
        record.optional(key).and_then(|text| text.split('(').next()).map(|word| self.names.original(word))
    }

    pub(super) fn association(&self, record: &Record) -> Read<Option<UsageView>> {
        if record.text("Account")? == "root" {
            return Ok(None);
        }
        let scope =
            Scope { qos: None, account: self.named(record, "Account"), user: self.named(record, "UserName") };
        let own_limits = if scope.user.is_some() { USER_IN_ACCOUNT } else { &[] };
        self.view(scope, record, GROUP.iter().chain(own_limits)).map(Some)
    }

    /// After the QOS's own values come sections such as `2000={MaxJobsPU=N(1) ...}` or `ann(2000)={...}`.
    pub(super) fn qos(&self, record: &Record) -> Read<Vec<UsageView>> {
        let whole = Scope { qos: self.named(record, "QOS"), ..Scope::default() };
        let mut views = vec![self.view(whole, record, GROUP)?];
        for section in record.sections(|_, value| value.starts_with('{')) {
            let (holder, inside) = section.unwrap_braces()?;
            views.push(if inside.kind() == "MaxJobsPA" {
                self.view(
                    Scope { account: Some(self.names.original(holder)), ..whole },
                    &inside,
                    ACCOUNT_IN_QOS,
                )?
            } else {
                // A miscounted job can leave an entry for the id -2.
                let id: i64 = parse(holder.rsplit('(').next().unwrap_or_default().trim_end_matches(')'))?;
                let user = self.uids.iter().find(|(_, uid)| i64::from(**uid) == id).map(|(user, _)| *user);
                self.view(
                    Scope { user: Some(user.unwrap_or(Name::new(holder))), ..whole },
                    &inside,
                    USER_IN_QOS,
                )?
            });
        }
        Ok(views)
    }
}
