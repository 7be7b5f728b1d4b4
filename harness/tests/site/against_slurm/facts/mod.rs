//! Sets what we read beside what `scontrol` shows. The two may differ only where a note says so.

mod resources;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Debug;

use schedcheck::site::Imported;
use schedcheck_models::*;

type Fields<'a> = BTreeMap<&'a str, &'a str>;

struct Comparison<'a> {
    ours: &'a Imported,
    cluster: &'a Cluster,
    shown: &'a str,
    differences: Vec<String>,
}

fn records<'a>(shown: &'a str, head: &str) -> Vec<Fields<'a>> {
    let lines = shown.lines().filter(|line| line.starts_with(head));
    lines.map(|line| line.split(' ').filter_map(|field| field.split_once('=')).collect()).collect()
}

fn partitions_with_nodes(shown: &str) -> Vec<Fields<'_>> {
    records(shown, "PartitionName=").into_iter().filter(|fields| fields["TotalNodes"] != "0").collect()
}

pub fn has_no_partition(shown: &str) -> bool {
    partitions_with_nodes(shown).is_empty()
}

fn number(fields: &Fields, key: &str) -> u64 {
    fields.get(key).map_or(0, |text| text.parse().unwrap())
}

fn words(list: &str) -> BTreeSet<String> {
    list.split(',').filter(|word| !word.is_empty()).map(str::to_uppercase).collect()
}

fn mode(list: &str) -> Option<PreemptMode> {
    PreemptMode::ALL.iter().copied().find(|mode| words(list).contains(&mode.word().to_uppercase()))
}

/// Slurm shows a count in the largest power of 1,024 that divides it. `link` is never consumed, and so left out.
fn gres(list: &str) -> Counts {
    let mut counts = Counts::new();
    for (kind, count) in
        list.split(',').filter(|item| !item.starts_with("link")).filter_map(|item| item.rsplit_once(':'))
    {
        let power = count.chars().last().and_then(|unit| "KMGTP".find(unit)).map_or(0, |place| place + 1);
        let count = count.trim_end_matches(char::is_alphabetic).parse::<u64>().unwrap() << (10 * power);
        counts.extend((count > 0).then(|| (Name::new(&kind.replace('.', "_")), count)));
    }
    counts
}

pub fn differences(ours: &Imported, shown: &str, log: &str) -> Vec<String> {
    let mut comparison = Comparison { ours, cluster: &ours.site.cluster, shown, differences: Vec::new() };
    comparison.nodes();
    comparison.partitions();
    comparison.switches();
    comparison.licenses();
    comparison.select();
    comparison.priority();
    comparison.preemption();
    comparison.scheduling(log);
    comparison.passed_on();
    comparison.differences
}

impl<'a> Comparison<'a> {
    fn same<T: PartialEq + Debug>(&mut self, what: &str, ours: T, slurms: T) {
        self.differences
            .extend((ours != slurms).then(|| format!("{what}: we read {ours:?}, Slurm {slurms:?}")));
    }

    fn is_noted(&self, setting: &str) -> bool {
        self.ours.report.notes.iter().flat_map(|note| &note.settings).any(|noted| noted == setting)
    }

    /// Slurm's value is one that no cluster of ours has.
    fn demand_note(&mut self, setting: &str) {
        self.same(&format!("a note on {setting}"), self.is_noted(setting), true);
    }

    fn config(&self, key: &str) -> &'a str {
        let mut pairs = self.shown.lines().filter_map(|line| line.split_once(" ="));
        pairs.find(|(name, _)| name.trim().eq_ignore_ascii_case(key)).map_or("", |(_, value)| value.trim())
    }

    fn parameter(&self, key: &str, default: &'a str) -> &'a str {
        self.cluster.slurm.get(key).map_or(default, String::as_str)
    }

    fn passed_on(&mut self) {
        let defaults =
            [("KillWait", "30"), ("CompleteWait", "0"), ("JobRequeue", "1"), ("ReturnToService", "0")];
        for (key, default) in defaults {
            let ours = self.parameter(key, default).to_lowercase();
            let base = if ours.starts_with("0x") {
                16
            } else if ours.starts_with('0') {
                8
            } else {
                10
            };
            let ours = u64::from_str_radix(ours.trim_start_matches("0x"), base).ok();
            self.same(key, ours, self.config(key).trim_end_matches(" sec").parse().ok());
        }
    }

    fn nodes(&mut self) {
        let shown = records(self.shown, "NodeName=");
        self.same("nodes", self.ours.report.nodes, shown.len());
        for fields in shown {
            let name = fields["NodeName"].replace('c', "n");
            let group =
                self.cluster.nodes.iter().find(|group| group.names.contains(&Name::new(&name))).unwrap();
            let (cpus, usable) = (number(&fields, "CPUTot"), number(&fields, "CPUEfctv"));
            self.same(&format!("CPUs of {name}"), group.cpus, cpus);
            if (1..=cpus).contains(&usable) {
                self.same(&format!("usable CPUs of {name}"), group.capacity().cpus, usable);
            } else {
                self.demand_note("nodes whose CPUs are all specialized");
            }
            let least = if self.ours.site.unused.contains(&Feature::Memory) { cpus } else { 1 };
            let memory = (number(&fields, "RealMemory") - number(&fields, "MemSpecLimit")).max(least);
            self.same(&format!("memory of {name}"), group.memory, Bytes::mebibytes(memory));
            self.same(&format!("GRES of {name}"), &group.gres, &gres(fields["Gres"]));
            self.layout_and_traits(group, &fields);
        }
    }

    fn partitions(&mut self) {
        let shown = partitions_with_nodes(self.shown);
        self.same("partitions", self.cluster.partitions.len(), shown.len());
        match shown.iter().find(|fields| fields["Default"] == "YES") {
            Some(fields) => {
                self.same("default", self.cluster.partitions[0].name.as_str(), fields["PartitionName"])
            }
            None => self.demand_note("partition Default"),
        }
        for fields in shown {
            let name = fields["PartitionName"];
            let Some(ours) = self.cluster.find_partition(Name::new(name)) else { continue };
            let nodes = ours.nodes.clone().unwrap_or_else(|| self.cluster.node_names().collect());
            let sorted = |nodes: Hostlist| BTreeSet::from_iter(nodes.iter().map(Name::to_string));
            let slurms = fields["Nodes"].replace('c', "n").parse().unwrap();
            self.same(&format!("nodes of {name}"), sorted(nodes), sorted(slurms));
            self.same(
                &format!("tier of {name}"),
                ours.tier.into(),
                number(&fields, "PriorityTier").min(65_533),
            );
            let time = ours.max_time.unwrap_or(Seconds::UNLIMITED);
            self.same(&format!("time of {name}"), time, fields["MaxTime"].parse().unwrap());
            let state = fields["State"].replace("INACTIVE", "DOWN").to_lowercase();
            self.same(&format!("state of {name}"), ours.state.word(), &state);
            let is_exclusive = fields["OverSubscribe"] == "EXCLUSIVE"
                || fields.get("ExclusiveTopo") == Some(&"YES")
                || matches!(fields.get("Exclusive"), Some(&"NODE" | &"TOPO"));
            self.same(&format!("sharing of {name}"), ours.exclusive, is_exclusive);
            self.memory_rules(ours, &fields);
            self.grace_time(ours, &fields);
            self.billing(ours, &fields);
        }
    }

    /// A name with a sign in it has a stand-in.
    fn licenses(&mut self) {
        let known_as =
            |name: &str| if name.contains(['.', '=', '*']) { "a stand-in" } else { name }.to_string();
        let mut ours = Vec::from_iter(
            self.cluster.licenses.iter().map(|(name, &count)| (known_as(name.as_str()), count)),
        );
        let shown = records(self.shown, "LicenseName=");
        let shown = shown.iter().map(|fields| (known_as(fields["LicenseName"]), number(fields, "Total")));
        let mut slurms = Vec::from_iter(shown.filter(|&(_, count)| count > 0));
        ours.sort();
        slurms.sort();
        self.same("licenses", ours, slurms);
    }

    fn select(&mut self) {
        let is_linear = self.config("SelectType") == "select/linear";
        self.same("whole nodes", self.cluster.select == Select::WholeNode, is_linear);
        let shown = self.config("SelectTypeParameters");
        self.same(
            "memory counts",
            !self.ours.site.unused.contains(&Feature::Memory),
            shown.contains("MEMORY"),
        );
        let plain = |list: &str| words(&list.to_uppercase().replace("_MEMORY", "").replace("CR_", ""));
        let mut played = shown.replace("CR_SOCKET", "CR_CORE").replace("LL_SHARED_GRES", "");
        if self.cluster.nodes.iter().any(|group| group.threads > 1) {
            played = played.replace("CR_ONE_TASK_PER_CORE", "");
        }
        if !is_linear {
            self.same(
                "options of select",
                plain(self.parameter("SelectTypeParameters", "CR_Core")),
                plain(&played),
            );
        }
    }

    fn priority(&mut self) {
        let weight = |key| self.config(&format!("PriorityWeight{key}")).parse().unwrap_or(0);
        let slurms = ["Age", "QOS", "Fairshare", "JobSize"].map(weight);
        let PriorityWeights { age, qos, fair_share } = self.cluster.priority.unwrap_or_default();
        let size = self.parameter("PriorityWeightJobSize", "0").parse().unwrap();
        self.same("weights", [age, qos, fair_share, size], slurms);
        if self.cluster.priority.is_none() {
            return;
        }
        self.same("PriorityType", "priority/multifactor", self.config("PriorityType"));
        let favors_small = self.config("PriorityFavorSmall").to_uppercase();
        self.same("PriorityFavorSmall", self.parameter("PriorityFavorSmall", "NO"), &favors_small);
        let key = "FairShareDampeningFactor";
        if !self.is_noted(key) {
            self.same(key, self.parameter(key, "1"), self.config(key));
        }
        for key in ["PriorityMaxAge", "PriorityDecayHalfLife"] {
            match self.config(key).parse::<Seconds>() {
                Ok(time @ Seconds(1..=0x7fff_ffff)) => {
                    self.same(key, Seconds::parse_limit(self.parameter(key, "")).unwrap(), time);
                }
                _ => self.demand_note(key),
            }
        }
        // Fair tree is the default, and Slurm shows its absence only where nothing else implies it.
        let modelled = |list: &str| {
            let mut flags = words(list);
            let implied = if flags.contains("DEPTH_OBLIVIOUS") { "NO_FAIR_TREE" } else { "" };
            flags.retain(|flag| {
                !["FAIR_TREE", "INCR_ONLY", "MAX_TRES", "MAX_TRES_GRES", implied].contains(&&**flag)
            });
            flags
        };
        self.same(
            "flags",
            modelled(self.parameter("PriorityFlags", "")),
            modelled(self.config("PriorityFlags")),
        );
    }

    fn preemption(&mut self) {
        let mut partitions = partitions_with_nodes(self.shown);
        partitions.retain(|fields| mode(fields["PreemptMode"]).is_some());
        let lowest = partitions.iter().map(|fields| number(fields, "PriorityTier").min(65_533)).min();
        partitions.retain(|fields| Some(number(fields, "PriorityTier").min(65_533)) == lowest);
        let (by, modes) = match self.config("PreemptType") {
            "preempt/qos" => (PreemptBy::Qos, vec![self.config("PreemptMode")]),
            "preempt/partition_prio" => {
                (PreemptBy::Partition, partitions.iter().map(|it| it["PreemptMode"]).collect())
            }
            _ => return self.same("preemption", self.cluster.preempt, None),
        };
        let fitting = Vec::from_iter(modes.into_iter().filter_map(mode).map(|mode| Preemption { by, mode }));
        let slurms = self.cluster.preempt.filter(|ours| fitting.contains(ours)).or(fitting.first().copied());
        self.same("preemption", self.cluster.preempt, slurms);
    }

    fn scheduling(&mut self, log: &str) {
        let backfills = self.config("SchedulerType") == "sched/backfill";
        self.same("backfill", self.cluster.backfill != Backfill::None, backfills);
        let enforced = self.parameter("EnforcePartLimits", "NO").replace("YES", "ANY");
        self.same("EnforcePartLimits", &*enforced, self.config("EnforcePartLimits"));
        let unset = if self.ours.site.unused.contains(&Feature::Arrays) { "0" } else { "1001" };
        self.same("MaxArraySize", self.parameter("MaxArraySize", unset), self.config("MaxArraySize"));
        // `scontrol` repeats the text of SchedulerParameters, so only the log says what Slurm made of it.
        for complaint in log.split("Invalid SchedulerParameters bf_").skip(1) {
            let option = format!("bf_{}", complaint.split(':').next().unwrap());
            if backfills && option != "bf_node_space_size" {
                self.demand_note(&option);
            }
        }
    }
}
