//! The parameters of slurm.conf that follow from a cluster, with those that its `slurm` map sets.

mod declined;
mod leeway;

use std::collections::BTreeMap;
use std::fmt;

use schedcheck_models::{
    Backfill, Cluster, Feature, PreemptBy, PreemptMode, PriorityWeights, Request, Seconds,
};

use super::{ACCOUNTING_PORT, Bounds, Outset};
use crate::dialect::Dialect;
use crate::names::Names;
use crate::overrides::{Overrides, forms};
use crate::programs::{POWER_OFF, POWER_ON, PROLOG};
use crate::spelling;
use schedcheck_sandbox::namespaces::RUN;

/// A job's end must stay in sight until the runner has looked.
const LEAST_JOB_AGE: u64 = 120;
const TREE: &str = "topology/tree";
const SWITCH_WAIT: &str = "max_switch_wait";
/// What jobs share of a node.
const USUAL_UNIT: &str = "CR_Core_Memory";
const CPU_UNIT: &str = "CR_CPU_Memory";
const UNITS: [&str; 7] =
    [USUAL_UNIT, CPU_UNIT, "CR_Socket_Memory", "CR_Memory", "CR_Core", "CR_CPU", "CR_Socket"];

fn unit_for(cluster: &Cluster) -> &'static str {
    if cluster.by_cpu { CPU_UNIT } else { USUAL_UNIT }
}

pub struct Parameters {
    values: BTreeMap<&'static str, String>,
    /// An option without a value has an empty one.
    scheduler: BTreeMap<String, String>,
}

impl Parameters {
    pub fn new(
        cluster: &Cluster,
        outset: &Outset,
        names: &Names,
        dialect: &Dialect,
    ) -> Result<Parameters, String> {
        let Overrides { values, scheduler } = Overrides::of(cluster).map_err(|bad| bad.cause)?;
        let mut parameters = Parameters { values: implied(cluster, names, dialect), scheduler };
        let chosen = values.contains_key("SelectTypeParameters");
        parameters.values.extend(values);
        if parameters.is_linear() && !chosen {
            parameters.values.insert("SelectTypeParameters", "CR_Memory".into());
        } else if chosen && parameters.unit().is_none() {
            parameters.append(
                "SelectTypeParameters",
                if parameters.is_linear() { "CR_Memory" } else { unit_for(cluster) },
            );
        }
        parameters.add_resources(cluster, outset, names);
        declined::check(cluster, &parameters)?;
        // When the nodes change, only the controller is restarted.
        parameters.append("DebugFlags", "NO_CONF_HASH");
        if parameters.value("PrologFlags").is_some() {
            parameters.values.insert("Prolog", format!("{RUN}/{PROLOG}"));
        }
        if parameters.value("SuspendTime").is_some() {
            let programs =
                [("SuspendProgram", POWER_OFF), ("ResumeProgram", POWER_ON), ("RebootProgram", POWER_ON)];
            parameters.values.extend(programs.map(|(key, stub)| (key, format!("{RUN}/{stub}"))));
            parameters.values.insert("ResumeTimeout", "300".into());
            parameters.append("SlurmctldParameters", "reboot_from_controller");
        }
        if cluster.health_check {
            dialect
                .health_check
                .ok_or_else(|| format!("Slurm {} is run without select/cray", dialect.name()))?;
            // select/cray adds the check to another plugin, and logs it only under this flag.
            if parameters.values.insert("SelectType", "select/cray".into()).as_deref()
                != Some("select/linear")
            {
                parameters.append("SelectTypeParameters", "OTHER_CONS_RES");
            }
            parameters.append("SelectTypeParameters", "NHC_NO_STEPS");
            parameters.append("DebugFlags", "SelectType");
        }
        Ok(parameters)
    }

    fn add_resources(&mut self, cluster: &Cluster, outset: &Outset, names: &Names) {
        if !cluster.switches.is_empty() {
            self.values.entry("TopologyPlugin").or_insert(TREE.into());
            // Each job says how long it waits.
            self.scheduler.insert(SWITCH_WAIT.into(), i32::MAX.to_string());
        }
        if outset.uses(Feature::PartitionMemory) {
            self.values.insert("DefMemPerNode", spelling::mebibytes(Request::DEFAULT_MEMORY).to_string());
        }
        for resource in outset.tracked.iter().map(|&measure| spelling::tres(measure, names)) {
            let list = self.value("AccountingStorageTRES").unwrap_or_default();
            if !list.split(',').any(|own| own.eq_ignore_ascii_case(&resource)) {
                self.append("AccountingStorageTRES", &resource);
            }
        }
    }

    pub fn bounds(&self) -> Bounds {
        Bounds {
            places_gpus: self.value("SelectType") == Some("select/cons_tres"),
            switch_wait: Seconds(self.scheduler_number(SWITCH_WAIT).unwrap_or(300)),
        }
    }

    fn append(&mut self, key: &'static str, word: &str) {
        self.values.entry(key).and_modify(|list| *list += &format!(",{word}")).or_insert(word.into());
    }

    pub fn scheduler_option(&self, name: &str) -> Option<&str> {
        self.scheduler.get(name).map(String::as_str)
    }

    /// As Slurm reads it: from the first option that ends in the name, and up to the first character
    /// that is no digit.
    pub fn scheduler_number(&self, name: &str) -> Option<u64> {
        let (_, value) = self.scheduler.iter().find(|(option, _)| option.ends_with(name))?;
        let digits = value.chars().map_while(|c| c.to_digit(10));
        Some(digits.fold(0, |number: u64, digit| number.saturating_mul(10).saturating_add(digit.into())))
    }

    pub fn value(&self, key: &str) -> Option<&str> {
        self.values.get(key).map(String::as_str)
    }

    pub fn number(&self, key: &str) -> Option<u64> {
        self.value(key).and_then(forms::number)
    }

    pub fn minutes(&self, key: &str) -> Seconds {
        self.value(key).and_then(forms::minutes).unwrap_or_default()
    }

    /// Slurm finds most flags anywhere in the text, in any letter case.
    fn mentions(&self, key: &str, flag: &str) -> bool {
        self.value(key).is_some_and(|text| text.to_ascii_lowercase().contains(&flag.to_ascii_lowercase()))
    }

    pub fn has_scheduler_flag(&self, flag: &str) -> bool {
        self.scheduler.keys().any(|option| option.contains(flag))
    }

    fn is_linear(&self) -> bool {
        self.value("SelectType") == Some("select/linear")
    }

    fn unit(&self) -> Option<&'static str> {
        let mut words = self.value("SelectTypeParameters")?.split(',');
        words.find_map(|word| UNITS.into_iter().find(|unit| unit.eq_ignore_ascii_case(word)))
    }

    fn requeue_exits(&self) -> impl Iterator<Item = u8> {
        ["RequeueExit", "RequeueExitHold"]
            .into_iter()
            .filter_map(|key| forms::exit_codes(self.value(key)?))
            .flatten()
    }
}

fn implied(cluster: &Cluster, names: &Names, dialect: &Dialect) -> BTreeMap<&'static str, String> {
    let mut values = BTreeMap::new();
    let mut set = |key, value: &dyn fmt::Display| values.insert(key, value.to_string());
    // Whole nodes come from exclusive partitions, because select/linear counts no GRES and no specialized cores.
    set("SelectType", &dialect.select_type);
    if !dialect.is_bluegene() {
        set("SelectTypeParameters", &unit_for(cluster));
    }
    set(
        "SchedulerType",
        &if cluster.backfill == Backfill::None { "sched/builtin" } else { "sched/backfill" },
    );
    set("PriorityType", &if cluster.priority.is_some() { "priority/multifactor" } else { "priority/basic" });
    set("MinJobAge", &cluster.min_job_age.map_or(u64::MAX, |age| age.0).clamp(LEAST_JOB_AGE, 4_000_000_000));
    set("ReturnToService", &1);
    // A backup takes over only when it is told to, but waits for a heartbeat that this turns on.
    set("SlurmctldTimeout", &if cluster.backup { 120 } else { 0 });
    if !cluster.pools.is_empty() {
        set("BurstBufferType", &dialect.buffer_type);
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
        // These are a line of topology.conf, and a word of each partition.
        self.values
            .iter()
            .filter(|(key, _)| !["BlockSizes", "PriorityJobFactor"].contains(key))
            .try_for_each(|(key, value)| writeln!(f, "{key}={value}"))?;
        let spell = |(name, value): (&String, &String)| match value.as_str() {
            "" => name.clone(),
            _ => format!("{name}={value}"),
        };
        writeln!(f, "SchedulerParameters={}", self.scheduler.iter().map(spell).collect::<Vec<_>>().join(","))
    }
}
