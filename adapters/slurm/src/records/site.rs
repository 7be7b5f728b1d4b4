//! A site under its own names and at its own pace, which a run replaces.

use std::path::Path;

use schedcheck_models::{Backfill, Cluster, Feature, Hostlist, InputError, Name, NameMap, NameSet, Seconds};

use crate::options::release;
use crate::overrides::{self, PACE, forms};
use crate::site::{self, AsWritten, Release, Scale};

pub(super) const SCHEDULER: &str = "SchedulerParameters";
const LINEAR: &str = "bf_window_linear";
/// From here on, backfill groups the ends of jobs unless it is told not to.
const COARSE_PLANS: (u32, u32) = (16, 5);

pub struct Site {
    /// Its nodes and partitions have the site's own names.
    pub cluster: Cluster,
    pub counts_memory: bool,
    pub enforces_limits: bool,
    pub has_buffers: bool,
    /// The partitions whose jobs may be given CPUs that another job has.
    pub oversubscribed: NameSet,
    /// The most that any job may run past its limit.
    pub overtime: Seconds,
    pub(super) overtimes: NameMap<Seconds>,
    /// The options of SchedulerParameters that give the site's own intervals.
    pub pace: String,
}

fn option<'a>(written: &'a AsWritten, name: &str) -> Option<&'a str> {
    let mut options = written.get(SCHEDULER)?.items().filter_map(|item| item.split_once('='));
    options.find(|(own, _)| own.eq_ignore_ascii_case(name)).map(|(_, value)| value)
}

fn pace(written: &AsWritten) -> String {
    let spell = |(name, forced, _): (&str, u64, u64)| match option(written, name).and_then(forms::number) {
        Some(seconds) if seconds == forced => None,
        Some(seconds) => Some(format!("{name}={}", seconds.clamp(1, 3600))),
        None => Some(format!("-{name}")),
    };
    Vec::from_iter(PACE.into_iter().filter_map(spell)).join(",")
}

impl Site {
    pub fn load(slurm_conf: &Path, version: Option<&str>) -> Result<Site, InputError> {
        let releases = Vec::from_iter(version.and_then(|version| version.parse::<Release>().ok()));
        let (imported, written) =
            (site::load_for(&releases, slurm_conf, Scale::All)?, site::as_written(slurm_conf)?);
        let (mut cluster, key) = (imported.site.cluster, imported.key);
        let own_names: NameMap<Name> = cluster.node_names().zip(key.own_nodes().iter().copied()).collect();
        let named = |nodes: &Hostlist| nodes.iter().map(|node| own_names[node]).collect();
        cluster.nodes.iter_mut().for_each(|group| group.names = named(&group.names));
        cluster.switches.clear();
        let mentions = |key: &str, words: &[&str]| {
            let value = written.get(key).map(|pair| pair.value.to_ascii_lowercase());
            value.is_some_and(|value| words.iter().any(|word| value.contains(word)))
        };
        let minutes = |value: &str| forms::minutes(value).unwrap_or(Seconds::UNLIMITED);
        let usual = written.get("OverTimeLimit").map_or(Seconds::ZERO, |pair| minutes(&pair.value));
        let (mut oversubscribed, mut overtimes) = (NameSet::default(), NameMap::default());
        for (partition, key) in cluster.partitions.iter_mut().zip(&key.partitions) {
            let rules = written.rules_of(partition.name);
            let rule =
                |keys: &[&str]| rules.iter().find(|rule| keys.contains(&&*rule.key)).map(|rule| &*rule.value);
            (partition.name, partition.nodes) = (key.own_name().into(), partition.nodes.as_ref().map(named));
            partition.qos = rule(&["QOS"]).map(|qos| Name::new(&qos.to_ascii_lowercase()));
            overtimes.insert(partition.name, rule(&["OverTimeLimit"]).map_or(usual, minutes));
            let sharing = rule(&["OverSubscribe", "Shared"]).unwrap_or_default().to_ascii_lowercase();
            let has_only_memory =
                mentions("SelectTypeParameters", &["cr_memory"]) && !mentions("SelectType", &["linear"]);
            if sharing.starts_with("yes") || sharing.starts_with("force") || has_only_memory {
                oversubscribed.insert(partition.name);
            }
        }
        if cluster.backfill != Backfill::None {
            // Records show too little of any job but the first.
            cluster.backfill = Backfill::Easy;
            if option(&written, LINEAR) != Some("1") && has_coarse_plans(version) {
                overrides::set(&mut cluster.slurm, SCHEDULER, &format!("-{LINEAR}"));
            }
        }
        Ok(Site {
            cluster,
            counts_memory: !imported.site.unused.contains(&Feature::Memory),
            enforces_limits: mentions("AccountingStorageEnforce", &["limits", "safe", "all"]),
            has_buffers: mentions("BurstBufferType", &["datawarp", "cray", "lua", "generic"]),
            oversubscribed,
            overtime: overtimes.values().copied().fold(usual, Seconds::max),
            overtimes,
            pace: pace(&written),
        })
    }

    pub fn overtime_in(&self, partition: Name) -> Seconds {
        self.overtimes.get(&partition).copied().unwrap_or(self.overtime)
    }

    /// One with Slurm's defaults, for want of its slurm.conf.
    pub fn usual(mut cluster: Cluster, version: Option<&str>) -> Site {
        cluster.window = Some(Seconds::days(1));
        cluster.slurm.extend(has_coarse_plans(version).then(|| (SCHEDULER.into(), format!("-{LINEAR}"))));
        let (oversubscribed, pace) = (NameSet::default(), pace(&AsWritten::default()));
        Site {
            cluster,
            counts_memory: false,
            enforces_limits: true,
            has_buffers: false,
            oversubscribed,
            overtime: Seconds::ZERO,
            overtimes: NameMap::default(),
            pace,
        }
    }
}

fn has_coarse_plans(version: Option<&str>) -> bool {
    version.and_then(release).is_none_or(|own| own >= COARSE_PLANS)
}
