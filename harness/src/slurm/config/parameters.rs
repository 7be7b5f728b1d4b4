//! The parameters of slurm.conf that follow from a cluster, and those that its `slurm` map may set.

use std::collections::BTreeMap;
use std::fmt;

use schedcheck_models::{Backfill, Cluster, PreemptBy, PreemptMode, PriorityWeights, Seconds};

use super::ACCOUNTING_PORT;
use crate::slurm::names::Names;
use crate::slurm::spelling;

/// Policy only: none of these names a program, a path, a host or a port.
const ALLOWED: &[&str] = &[
    "CompleteWait",
    "DebugFlags",
    "DependencyParameters",
    "EnforcePartLimits",
    "FairShareDampeningFactor",
    "FirstJobId",
    "JobRequeue",
    "KillWait",
    "MaxArraySize",
    "MaxJobCount",
    "MaxJobId",
    "MinJobAge",
    "OverTimeLimit",
    "PreemptExemptTime",
    "PriorityCalcPeriod",
    "PriorityDecayHalfLife",
    "PriorityFavorSmall",
    "PriorityFlags",
    "PriorityMaxAge",
    "PriorityWeightJobSize",
    "PriorityWeightPartition",
    "RequeueExit",
    "RequeueExitHold",
    "ResvOverRun",
    "ReturnToService",
    "SchedulerParameters",
    "SelectType",
    "SelectTypeParameters",
];
const SELECT_TYPES: [&str; 3] = ["select/cons_tres", "select/cons_res", "select/linear"];

/// With these, a pass runs exactly when the adapter lets it.
const PACE: [(&str, &str); 4] =
    [("bf_interval", "1"), ("sched_interval", "0"), ("batch_sched_delay", "0"), ("sched_min_interval", "0")];

pub struct Parameters {
    values: BTreeMap<&'static str, String>,
    /// An option without a value has an empty one.
    scheduler: BTreeMap<String, String>,
}

impl Parameters {
    pub fn new(cluster: &Cluster, names: &Names) -> Result<Parameters, String> {
        let mut parameters =
            Parameters { values: implied(cluster, names), scheduler: scheduler_options(cluster) };
        for (key, value) in &cluster.slurm {
            let Some(&key) = ALLOWED.iter().find(|allowed| allowed.eq_ignore_ascii_case(key.trim())) else {
                let (key, allowed) = (key.escape_debug(), ALLOWED.join(", "));
                return Err(format!("a scenario may not set `{key}`. It may set {allowed}"));
            };
            let value = value.trim();
            let is_plain = match key {
                "SelectType" => SELECT_TYPES.contains(&value),
                _ => {
                    !value.is_empty()
                        && value.chars().all(|c| c.is_ascii_alphanumeric() || "_=,.:-".contains(c))
                }
            };
            if !is_plain {
                return Err(format!("`{}` is no value for {key}", value.escape_debug()));
            } else if key == "SchedulerParameters" {
                value.split(',').try_for_each(|option| parameters.merge(option))?;
            } else {
                parameters.values.insert(key, value.into());
            }
        }
        // When the nodes change, only the controller is restarted.
        parameters
            .values
            .entry("DebugFlags")
            .and_modify(|flags| *flags += ",NO_CONF_HASH")
            .or_insert("NO_CONF_HASH".into());
        Ok(parameters)
    }

    /// `name=value` and `name` set an option, and `-name` removes one.
    fn merge(&mut self, option: &str) -> Result<(), String> {
        let (name, value) = option.split_once('=').unwrap_or((option, ""));
        let (name, removes) = (name.trim_start_matches('-').to_ascii_lowercase(), name.starts_with('-'));
        // Slurm finds an option anywhere in the text, so a longer name could smuggle one in.
        if let Some((paced, _)) = PACE.iter().find(|(paced, _)| option.to_ascii_lowercase().contains(paced)) {
            return Err(format!("a scenario may not set {paced}, because a pass follows every step"));
        } else if !removes {
            self.scheduler.insert(name, value.into());
        } else if self.scheduler.remove(&name).is_none() {
            return Err(format!("SchedulerParameters has no default `{name}` to remove"));
        }
        Ok(())
    }

    pub fn scheduler_option(&self, name: &str) -> Option<&str> {
        self.scheduler.get(name).map(String::as_str)
    }
}

fn scheduler_options(cluster: &Cluster) -> BTreeMap<String, String> {
    let window =
        cluster.window.unwrap_or(Cluster::DEFAULT_WINDOW).clamp(Seconds::minutes(1), Seconds::days(30));
    let resolution = cluster.resolution.map_or(60, |resolution| resolution.0.clamp(1, 3600));
    let options = [
        ("bf_window", window.0.div_ceil(60).to_string()),
        ("bf_resolution", resolution.to_string()),
        // By default the ends of jobs are grouped in windows that double, which can delay the first job for hours.
        ("bf_window_linear", "1".into()),
        // Without this, the first epilog to end starts a pass that races with the others.
        ("defer", String::new()),
        // Depth limits would leave jobs out of a pass, and so break the promise.
        ("bf_max_job_test", "10000".into()),
    ];
    let paced = PACE.map(|(name, value)| (name, value.to_string()));
    options.into_iter().chain(paced).map(|(name, value)| (name.into(), value)).collect()
}

fn implied(cluster: &Cluster, names: &Names) -> BTreeMap<&'static str, String> {
    let mut values = BTreeMap::new();
    let mut set = |key, value: &dyn fmt::Display| values.insert(key, value.to_string());
    // Whole nodes come from exclusive partitions, because select/linear counts no GRES and no specialized cores.
    set("SelectType", &"select/cons_tres");
    set("SelectTypeParameters", &"CR_Core_Memory");
    set(
        "SchedulerType",
        &if cluster.backfill == Backfill::None { "sched/builtin" } else { "sched/backfill" },
    );
    set("PriorityType", &if cluster.priority.is_some() { "priority/multifactor" } else { "priority/basic" });
    // A job that has ended stays in sight.
    set("MinJobAge", &4_000_000_000_u32);
    set("ReturnToService", &1);
    if !cluster.pools.is_empty() {
        set("BurstBufferType", &"burst_buffer/datawarp");
    }
    if !cluster.licenses.is_empty() {
        set("Licenses", &spelling::licenses(&cluster.licenses, names));
    }
    if cluster.has_accounts() {
        set("AccountingStorageType", &"accounting_storage/slurmdbd");
        set("AccountingStorageHost", &"127.0.0.1");
        set("AccountingStoragePort", &ACCOUNTING_PORT);
        set("AccountingStorageEnforce", &"associations,limits,qos");
        // Underflows of QOS and association counters are logged at no lower level.
        set("SlurmctldDebug", &"debug2");
    }
    if let Some(weights) = cluster.priority {
        set("PriorityWeightAge", &weights.age);
        set("PriorityWeightQOS", &weights.qos);
        set("PriorityWeightFairshare", &weights.fair_share);
        set("PriorityMaxAge", &spelling::length(PriorityWeights::FULL_AGE));
        set("PriorityCalcPeriod", &1);
    }
    if let Some(preempt) = cluster.preempt {
        set(
            "PreemptType",
            &if preempt.by == PreemptBy::Qos { "preempt/qos" } else { "preempt/partition_prio" },
        );
        let mode = match preempt.mode {
            PreemptMode::Requeue => "REQUEUE",
            PreemptMode::Cancel => "CANCEL",
            PreemptMode::Suspend => "SUSPEND,GANG",
        };
        set("PreemptMode", &mode);
        // Within one partition, a suspended victim and its preemptor take turns. This is the longest turn.
        set("SchedulerTimeSlice", &65_533);
    }
    values
}

impl fmt::Display for Parameters {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.values.iter().try_for_each(|(key, value)| writeln!(f, "{key}={value}"))?;
        let spell = |(name, value): (&String, &String)| match value.as_str() {
            "" => name.clone(),
            _ => format!("{name}={value}"),
        };
        writeln!(f, "SchedulerParameters={}", self.scheduler.iter().map(spell).collect::<Vec<_>>().join(","))
    }
}
