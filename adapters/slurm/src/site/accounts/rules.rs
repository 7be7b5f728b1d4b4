//! The values of an account or a QOS as limits of the cluster, or else as options of `sacctmgr`.

use std::collections::{BTreeSet, HashMap};

use schedcheck_models::{
    Account, Cluster, Holder, LimitUpdate, Limits, Measure, Name, PreemptBy, PreemptMode, Qos, Seconds,
};

use super::values::{SHARES_OF_PARENT, Value, Values, names};
use crate::options;
use crate::site::notes::{NOT_MODELLED, Notes};

const GROUP: usize = 0;
const USER: usize = 1;
const ACCOUNT: usize = 2;
const JOB: usize = 3;

/// Each key with the set of limits that it belongs to, and its measure unless its value lists them.
const LIMITS: [(&str, usize, Option<Measure>); 17] = [
    ("GrpJobs", GROUP, Some(Measure::Jobs)),
    ("GrpJobsAccrue", GROUP, Some(Measure::Accruing)),
    ("GrpSubmitJobs", GROUP, Some(Measure::Submitted)),
    ("GrpTRES", GROUP, None),
    ("GrpTRESRunMins", GROUP, Some(Measure::RunMinutes)),
    ("MaxJobs", USER, Some(Measure::Jobs)),
    ("MaxJobsAccrue", USER, Some(Measure::Accruing)),
    ("MaxSubmitJobs", USER, Some(Measure::Submitted)),
    ("MaxJobsPerUser", USER, Some(Measure::Jobs)),
    ("MaxJobsAccruePerUser", USER, Some(Measure::Accruing)),
    ("MaxSubmitJobsPerUser", USER, Some(Measure::Submitted)),
    ("MaxTRESPerUser", USER, None),
    ("MaxJobsPerAccount", ACCOUNT, Some(Measure::Jobs)),
    ("MaxJobsAccruePerAccount", ACCOUNT, Some(Measure::Accruing)),
    ("MaxSubmitJobsPerAccount", ACCOUNT, Some(Measure::Submitted)),
    ("MaxTRESPerAccount", ACCOUNT, None),
    ("MaxTRESPerJob", JOB, None),
];
/// These say who may name which QOS, and are read with the associations.
pub const OF_MEMBERSHIP: [&str; 4] = ["QOS", "DefaultQOS", "DefaultAccount", "Partition"];
const OF_PREEMPTION: [&str; 4] = ["Preempt", "PreemptMode", "PreemptExemptTime", "GraceTime"];
const FLAGS: &str = "DenyOnLimit EnforceUsageThreshold NoDecay NoReserve OverPartQOS PartitionMaxNodes
    PartitionMinNodes PartitionTimeLimit RequiresReservation UsageFactorSafe";
const AS_OPTIONS: &str = "are set on a Slurm by a first step, in every play of a trace and in half of the \
                          generated cases; the jobs that they reach are checked less";

/// What a name of Slurm's list of resources stands for, if a job of the cluster can be given it.
pub fn measure_of(cluster: &Cluster, tres: &str) -> Option<Measure> {
    match tres.split_once('/').unwrap_or((tres, "")) {
        ("cpu", "") => Some(Measure::Cpus),
        ("node", "") => Some(Measure::Nodes),
        ("mem", "") => Some(Measure::Memory),
        ("billing", "") => Some(Measure::Billing),
        ("gres", name) => {
            let kinds = cluster.nodes.iter().flat_map(|group| group.gres.keys()).map(Name::as_str);
            let mut kinds = kinds.flat_map(|kind| [kind, kind.split(':').next().unwrap_or(kind)]);
            let plain = name.replace('.', "_");
            kinds.find(|kind| *kind == plain).map(|kind| Measure::Gres(Name::new(kind)))
        }
        ("license", name) => cluster
            .licenses
            .keys()
            .copied()
            .find(|own| own.as_str().eq_ignore_ascii_case(name))
            .map(Measure::License),
        _ => None,
    }
}

pub struct Rules<'a> {
    pub cluster: &'a Cluster,
    pub qos: &'a HashMap<String, Name>,
    pub notes: &'a mut Notes,
    pub enforces_limits: bool,
    /// The run has every node, so that a job can be as large as at the site.
    pub is_whole: bool,
    pub options: Vec<LimitUpdate>,
}

#[derive(Default)]
struct Sorted {
    limits: [Limits; 4],
    options: Vec<String>,
}

fn count(values: &mut Values, key: &str) -> Option<u64> {
    if let Some(Value::Count(count)) = values.remove(key) { Some(count) } else { None }
}

fn is_limit(key: &str) -> bool {
    ["Grp", "Max", "MinTRES"].iter().any(|stem| key.starts_with(stem))
}

impl Rules<'_> {
    /// `of_users` is what each of its users has on top.
    pub fn account(
        &mut self,
        name: Name,
        parent: Option<Name>,
        values: &Values,
        of_users: &Values,
    ) -> Account {
        let (mut values, mut of_users) = (values.clone(), of_users.clone());
        values.extend(of_users.extract_if(.., |key, _| key.starts_with("Max")));
        let shares = count(&mut values, "Fairshare");
        let Sorted { limits: [group, mut per_user, _, per_job], mut options } =
            self.sort(values, Holder::Account, "account");
        for (measure, limit) in std::mem::take(&mut self.sort(of_users, Holder::Event, "user").limits[GROUP])
        {
            per_user.entry(measure).and_modify(|own| *own = limit.min(*own)).or_insert(limit);
        }
        if shares == Some(SHARES_OF_PARENT) {
            self.offer(&mut options, Holder::Account, "account", "Fairshare", "parent");
        }
        self.keep(LimitUpdate { account: Some(name), slurm: options, ..LimitUpdate::default() });
        let shares = shares.filter(|shares| ![1, SHARES_OF_PARENT].contains(shares)).map(|own| own as u32);
        Account { name, parent, users: Vec::new(), shares, group, per_user, per_job }
    }

    pub fn qos(&mut self, name: Name, values: &Values) -> Qos {
        let mut values = values.clone();
        let preempt = self.cluster.preempt.filter(|preempt| preempt.by == PreemptBy::Qos);
        values.retain(|key, value| {
            let is_usual = match (*key, &*value) {
                ("PreemptMode", Value::Names(modes)) => {
                    let is_usual = |mode: &String| preempt.is_some_and(|own| own.mode.word() == mode);
                    modes.iter().all(|mode| mode == "cluster" || is_usual(mode))
                }
                ("GraceTime", _) => *value == Value::Count(0),
                _ => false,
            };
            !is_usual && (preempt.is_some() || !OF_PREEMPTION.contains(key))
        });
        let victims = names(&values, "Preempt").iter().filter_map(|victim| self.qos.get(victim).copied());
        let preempts = victims.filter(|&victim| victim != name).collect();
        values.remove("Preempt");
        let ends_victims = preempt.is_some_and(|preempt| preempt.mode != PreemptMode::Suspend);
        let grace_time = count(&mut values, "GraceTime").filter(|_| ends_victims).map(Seconds);
        let priority = count(&mut values, "Priority").unwrap_or(0) as u32;
        let usage_factor = match values.remove("UsageFactor") {
            Some(Value::Factor(factor)) if factor != 1.0 => Some(factor),
            _ => None,
        };
        let flags = self.flags(&mut values);
        let Sorted { limits: [group, per_user, per_account, per_job], mut options } =
            self.sort(values, Holder::Qos, "QOS");
        if !flags.is_empty() {
            // Each single flag has a row of its own in the table, which waives less.
            self.offer(
                &mut options,
                Holder::Qos,
                "QOS",
                if flags.len() > 1 { "Flags+" } else { "Flags" },
                &flags.join(","),
            );
        }
        self.keep(LimitUpdate { qos: Some(name), slurm: options, ..LimitUpdate::default() });
        Qos { name, priority, usage_factor, preempts, group, per_user, per_account, per_job, grace_time }
    }

    fn flags(&mut self, values: &mut Values) -> Vec<&'static str> {
        let Some(Value::Names(named)) = values.remove("Flags") else { return Vec::new() };
        let mut flags = BTreeSet::new();
        for flag in named {
            match FLAGS.split_whitespace().find(|own| own.eq_ignore_ascii_case(&flag)) {
                Some(flag) => drop(flags.insert(flag)),
                None if flag == "partqos" => {}
                None if flag == "relative" => {
                    values.retain(|_, value| !matches!(value, Value::Tres(_)));
                    self.notes.left_out("the limits on resources of a QOS with Flags=Relative", NOT_MODELLED);
                }
                None => self.notes.left_out("some of QOS Flags", NOT_MODELLED),
            }
        }
        flags.into_iter().collect()
    }

    fn keep(&mut self, update: LimitUpdate) {
        self.options.extend((!update.slurm.is_empty()).then_some(update));
    }

    fn offer(&mut self, all: &mut Vec<String>, holder: Holder, owner: &str, key: &str, value: &str) {
        let (option, setting) = (format!("{key}={value}"), format!("{owner} {}", key.trim_end_matches('+')));
        if options::check(holder, &option).is_ok() {
            self.notes.narrowed(&setting, AS_OPTIONS);
            all.push(option);
        } else {
            self.notes.left_out(&setting, NOT_MODELLED);
        }
    }

    /// Without what no job of the run can be given.
    fn countable(&mut self, list: &[(String, u64)], setting: &str) -> Vec<(Measure, u64, String)> {
        let known = |(tres, amount): &(String, u64)| {
            Some((measure_of(self.cluster, tres)?, *amount, tres.replace('.', "_")))
        };
        let kept = Vec::from_iter(list.iter().filter_map(known));
        if kept.len() < list.len() {
            self.notes.left_out(&format!("some of {setting}"), "limit what no job of the run is given");
        }
        kept
    }

    fn sort(&mut self, values: Values, holder: Holder, owner: &str) -> Sorted {
        let mut sorted = Sorted::default();
        for (key, value) in values.into_iter().filter(|(key, _)| !OF_MEMBERSHIP.contains(key)) {
            let setting = format!("{owner} {key}");
            if is_limit(key) && !self.enforces_limits {
                self.notes.left_out(&setting, "has no effect, as AccountingStorageEnforce has no limits");
                continue;
            } else if key == "MinTRESPerJob" && !self.is_whole {
                self.notes.left_out(&setting, "can change a schedule, but jobs are smaller on fewer nodes");
                continue;
            }
            let row = LIMITS.iter().find(|row| row.0 == key && (row.1 != ACCOUNT || holder == Holder::Qos));
            let text = match (value, row) {
                (Value::Count(limit), Some(&(_, set, Some(measure)))) => {
                    sorted.limits[set].insert(measure, limit);
                    continue;
                }
                (Value::Tres(list), row) => {
                    let mut list = self.countable(&list, &setting);
                    if let Some(&(_, set, own)) = row {
                        // Run minutes are modelled for CPUs only.
                        let taken =
                            list.extract_if(.., |(measure, ..)| own.is_none() || *measure == Measure::Cpus);
                        sorted.limits[set]
                            .extend(taken.map(|(measure, limit, _)| (own.unwrap_or(measure), limit)));
                    }
                    Vec::from_iter(list.iter().map(|(_, limit, tres)| format!("{tres}={limit}"))).join(",")
                }
                (Value::Count(time), _) if key.ends_with("Wall") || key.ends_with("Time") => {
                    format!(
                        "{}-{:02}:{:02}:{:02}",
                        time / 86_400,
                        time / 3600 % 24,
                        time / 60 % 60,
                        time % 60
                    )
                }
                (Value::Count(count), _) => count.to_string(),
                (Value::Factor(factor), _) => factor.to_string(),
                (Value::Names(names), _) => names.join(","),
            };
            if !text.is_empty() {
                self.offer(&mut sorted.options, holder, owner, key, &text);
            }
        }
        sorted
    }
}
