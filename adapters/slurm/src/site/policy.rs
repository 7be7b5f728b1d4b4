//! The allow-list of the cluster's own settings: select, priority, preemption and licenses.
//!
//! Each value is parsed and written anew, so no text of the site's passes through.

use schedcheck_models::{
    Cluster, Feature, Features, PreemptBy, PreemptMode, Preemption, PriorityWeights, Seconds, Select,
    SiteModel,
};

use super::notes::{NOT_MODELLED, Notes};
use super::partitions::Members;
use super::records::{Conf, Settings};
use super::syntax::Setting;
use super::{MAX_NAMED, Result, scheduler};

const SELECT_OPTIONS: [&str; 4] =
    ["CR_LLN", "CR_Pack_Nodes", "CR_ONE_TASK_PER_CORE", "CR_CORE_DEFAULT_DIST_BLOCK"];
/// Those that change only the factors which no invariant predicts.
const PRIORITY_FLAGS: [&str; 6] = [
    "CALCULATE_RUNNING",
    "DEPTH_OBLIVIOUS",
    "FAIR_TREE",
    "NO_FAIR_TREE",
    "MAX_TRES",
    "SMALL_RELATIVE_TO_TIME",
];
const MOST_WEIGHT: u64 = u32::MAX as u64 - 2;

struct Policy<'a> {
    settings: &'a mut Settings,
    notes: &'a mut Notes,
    cluster: Cluster,
    unused: Features,
}

/// The site without its nodes and partitions.
pub fn read(conf: &mut Conf, members: &[Members], notes: &mut Notes) -> Result<SiteModel> {
    let mut cluster = Cluster::default();
    licenses(conf, &mut cluster, notes)?;
    scheduler::read(&mut conf.settings, &mut cluster, notes)?;
    let mut policy = Policy { settings: &mut conf.settings, notes, cluster, unused: Features::new() };
    policy.select()?;
    policy.priority()?;
    policy.preemption(members)?;
    policy.admission()?;
    policy.database();
    Ok(SiteModel { cluster: policy.cluster, unused: policy.unused })
}

/// Reads `name:count`, the older `name*count`, and a bare name for one.
fn licenses(conf: &mut Conf, cluster: &mut Cluster, notes: &mut Notes) -> Result<()> {
    let Some(list) = conf.settings.take("Licenses") else { return Ok(()) };
    for (index, item) in list.items().flat_map(|item| item.split(';')).enumerate() {
        if index == MAX_NAMED {
            return Err(list.error(format_args!("has more than {MAX_NAMED} names")));
        }
        let (name, count) = item.split_once([':', '*']).unwrap_or((item, "1"));
        let count: u32 = count.parse().map_err(|_| list.error("must be a list such as matlab:10,ansys:2"))?;
        if count > 0 {
            *cluster.licenses.entry(conf.name_or(name, "license", index, notes)).or_default() +=
                u64::from(count);
        }
    }
    Ok(())
}

/// Whether a setting names this plugin, with or without the kind before it.
pub fn is_plugin(setting: &Setting, name: &str) -> bool {
    setting.value.rsplit('/').next().is_some_and(|own| own.eq_ignore_ascii_case(name))
}

impl Policy<'_> {
    fn set(&mut self, key: &str, value: impl ToString) {
        self.cluster.slurm.insert(key.into(), value.to_string());
    }

    fn select(&mut self) -> Result<()> {
        let (plugin, options) =
            (self.settings.take("SelectType"), self.settings.take("SelectTypeParameters"));
        let has = |word: &str| options.as_ref().is_some_and(|options| options.has(word));
        let by = |unit: &str| has(&format!("CR_{unit}")) || has(&format!("CR_{unit}_Memory"));
        let has_unit = by("CPU") || by("Core") || by("Socket");
        let is_consumable = match &plugin {
            Some(plugin) if is_plugin(plugin, "cons_tres") => true,
            Some(plugin) if is_plugin(plugin, "cons_res") => {
                self.notes
                    .overridden("SelectType=select/cons_res", "is played as its successor, select/cons_tres");
                true
            }
            Some(plugin) if is_plugin(plugin, "linear") => false,
            Some(plugin) if is_plugin(plugin, "cray") || is_plugin(plugin, "cray_aries") => {
                self.notes
                    .overridden("SelectType=select/cray", "is played as the plugin that it is layered on");
                has("OTHER_CONS_RES") || has("OTHER_CONS_TRES")
            }
            Some(plugin) => return Err(plugin.error("must be select/cons_tres, cons_res, linear or cray")),
            None => {
                let why =
                    "is not set, and Slurm's default depends on the release; SelectTypeParameters decides";
                self.notes.overridden("SelectType", why);
                has_unit
            }
        };
        let counts_memory =
            ["Memory", "CPU_Memory", "Core_Memory", "Socket_Memory"].map(|unit| format!("CR_{unit}"));
        if !counts_memory.iter().any(|word| has(word)) && (has_unit || !is_consumable) {
            let why = "counts no memory; the private cluster does, and so no job asks for any";
            self.notes.overridden("SelectTypeParameters", why);
            self.unused.insert(Feature::Memory);
        }
        if !is_consumable {
            self.cluster.select = Select::WholeNode;
            self.notes.overridden("SelectType=select/linear", "is played as exclusive partitions");
            return Ok(());
        } else if by("Socket") {
            self.notes.overridden("SelectTypeParameters=CR_Socket", "jobs get cores, not sockets");
        }
        let unit = if by("CPU") { "CR_CPU_Memory" } else { "CR_Core_Memory" };
        let taken: Vec<&str> =
            [unit].into_iter().chain(SELECT_OPTIONS.into_iter().filter(|word| has(word))).collect();
        if options.as_ref().is_some_and(|options| options.items().count() > taken.len()) {
            self.notes.left_out("some of SelectTypeParameters", NOT_MODELLED);
        }
        if taken != ["CR_Core_Memory"] {
            self.set("SelectTypeParameters", taken.join(","));
        }
        Ok(())
    }

    fn priority(&mut self) -> Result<()> {
        let is_multifactor = match self.settings.take("PriorityType") {
            Some(plugin) if is_plugin(&plugin, "basic") => false,
            Some(plugin) if is_plugin(&plugin, "multifactor") || is_plugin(&plugin, "multifactor2") => true,
            Some(plugin) => return Err(plugin.error("must be priority/basic or priority/multifactor")),
            None => {
                let why = "is not set, and Slurm's default depends on the release; it is multifactor if a weight is set";
                self.notes.overridden("PriorityType", why);
                self.settings
                    .0
                    .values()
                    .any(|setting| setting.key.starts_with("PriorityWeight") && !setting.is("0"))
            }
        };
        if !is_multifactor {
            let is_idle =
                |key: &&str, _: &mut Setting| key.starts_with("Priority") || key.starts_with("FairShare");
            for (key, _) in self.settings.0.extract_if(.., is_idle) {
                self.notes.left_out(key, "has no effect with priority/basic");
            }
            return Ok(());
        }
        let mut weight = |key| Ok(self.settings.take_number(key, MOST_WEIGHT)?.unwrap_or(0) as u32);
        let (age, qos) = (weight("PriorityWeightAge")?, weight("PriorityWeightQOS")?);
        let (fair_share, size) = (weight("PriorityWeightFairshare")?, weight("PriorityWeightJobSize")?);
        self.cluster.priority = Some(PriorityWeights { age, qos, fair_share });
        if size > 0 {
            self.set("PriorityWeightJobSize", size);
            self.notes.narrowed("PriorityWeightJobSize", "priorities are checked only to within this weight");
        }
        if self.settings.take_flag("PriorityFavorSmall")? {
            self.set("PriorityFavorSmall", "YES");
        }
        if let Some(factor) = self.settings.take_number("FairShareDampeningFactor", 65_533)? {
            self.set("FairShareDampeningFactor", factor.max(1));
        }
        self.priority_times()?;
        if let Some(flags) = self.settings.take("PriorityFlags") {
            let taken: Vec<&str> = PRIORITY_FLAGS.into_iter().filter(|flag| flags.has(flag)).collect();
            if flags.items().count() > taken.len() {
                self.notes.left_out("some of PriorityFlags", NOT_MODELLED);
            }
            if !taken.is_empty() {
                self.set("PriorityFlags", taken.join(","));
            }
        }
        self.settings.take("PriorityCalcPeriod");
        self.notes.overridden("PriorityCalcPeriod", "priorities are worked out every minute");
        Ok(())
    }

    fn priority_times(&mut self) -> Result<()> {
        for key in ["PriorityMaxAge", "PriorityDecayHalfLife"] {
            let time = self.settings.take(key).map(|time| time.minutes()).transpose()?;
            // Slurm refuses a half-life of zero unless usage is reset in some other way.
            let sound = time.filter(|&time| time > Seconds::ZERO && time < Seconds::UNLIMITED);
            if sound != time {
                self.notes.overridden(key, "is zero or unlimited, so Slurm's default of 7 days is used");
            }
            self.set(key, sound.unwrap_or(Seconds::days(7)).0 / 60);
        }
        Ok(())
    }

    fn preemption(&mut self, members: &[Members]) -> Result<()> {
        let by = match self.settings.take("PreemptType") {
            Some(plugin) if is_plugin(&plugin, "partition_prio") => Some(PreemptBy::Partition),
            Some(plugin) if is_plugin(&plugin, "qos") => Some(PreemptBy::Qos),
            Some(plugin) if !is_plugin(&plugin, "none") => {
                self.notes.left_out("PreemptType", NOT_MODELLED);
                None
            }
            _ => None,
        };
        let own = self.settings.take("PreemptMode");
        let mode = own.as_ref().map(mode_of).transpose()?.flatten();
        // Victims come from the lowest tiers, so the mode of those counts most.
        let mut by_tier: Vec<&Members> = members.iter().collect();
        by_tier.sort_by_key(|members| members.partition.tier);
        let of_partition = |members: &Members| members.preempt_mode.as_ref().map_or(Ok(mode), mode_of);
        let modes = by_tier.into_iter().map(of_partition).collect::<Result<Vec<_>>>()?;
        let used = if by == Some(PreemptBy::Partition) { modes.iter().find_map(|&mode| mode) } else { mode };
        self.cluster.preempt = by.zip(used).map(|(by, mode)| Preemption { by, mode });
        if self.cluster.preempt.is_some() && modes.iter().any(|&mode| mode != used) {
            self.notes.overridden("partition PreemptMode", "one mode holds for all partitions");
        }
        let suspends = self.cluster.preempt.is_some_and(|preempt| preempt.mode == PreemptMode::Suspend);
        for word in ["GANG", "WITHIN", "PRIORITY"] {
            if own.as_ref().is_some_and(|own| own.has(word)) && !(suspends && word == "GANG") {
                self.notes.left_out(&format!("PreemptMode={word}"), NOT_MODELLED);
            }
        }
        Ok(())
    }

    fn admission(&mut self) -> Result<()> {
        match self.settings.take("EnforcePartLimits") {
            Some(enforce) if enforce.is("all") => self.set("EnforcePartLimits", "ALL"),
            // Every release reads this older spelling of ANY.
            Some(enforce) if enforce.is("any") || enforce.yes_or_no() == Ok(true) => {
                self.set("EnforcePartLimits", "YES")
            }
            Some(enforce) if enforce.yes_or_no().is_err() => {
                return Err(enforce.error("must be ALL, ANY or NO"));
            }
            _ => {}
        }
        match self.settings.take_number("MaxArraySize", 4_000_001)? {
            Some(0) => drop(self.unused.insert(Feature::Arrays)),
            Some(size) => self.set("MaxArraySize", size),
            None => {}
        }
        Ok(())
    }

    fn database(&mut self) {
        let storage = self.settings.take("AccountingStorageType");
        let by_qos = self.cluster.preempt.is_some_and(|preempt| preempt.by == PreemptBy::Qos);
        if storage.is_some_and(|storage| is_plugin(&storage, "slurmdbd"))
            || self.cluster.priority.is_some()
            || by_qos
        {
            let why = "are in the site's database, not in slurm.conf; cases make up their own, and enforce their limits";
            self.notes.overridden("users, accounts and QOS", why);
        } else {
            self.unused.insert(Feature::Accounts);
        }
    }
}

fn mode_of(setting: &Setting) -> Result<Option<PreemptMode>> {
    let mode = PreemptMode::ALL.iter().copied().find(|mode| setting.has(mode.word()));
    let is_known =
        ["off", "on", "gang", "cluster", "checkpoint", "within"].iter().any(|word| setting.has(word));
    match mode {
        // An old spelling.
        None if setting.has("on") => Ok(Some(PreemptMode::Suspend)),
        None if !is_known => Err(setting.error("must be OFF, CANCEL, REQUEUE or SUSPEND")),
        mode => Ok(mode),
    }
}
