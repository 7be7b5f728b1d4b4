//! `PriorityType`, and the settings of priority/multifactor.

use schedcheck_models::{Cluster, PriorityWeights, Seconds};

use super::notes::{NOT_MODELLED, Notes};
use super::place::Result;
use super::release;
use super::setting::{Setting, Settings};

/// Those that change only the factors which no invariant predicts.
const FLAGS: [&str; 5] =
    ["CALCULATE_RUNNING", "DEPTH_OBLIVIOUS", "FAIR_TREE", "NO_FAIR_TREE", "SMALL_RELATIVE_TO_TIME"];
/// These act only on billing weights, with which they get their note.
const OF_BILLING: [&str; 2] = ["MAX_TRES", "MAX_TRES_GRES"];
const MOST_WEIGHT: u64 = u32::MAX as u64 - 2;

pub fn read(settings: &mut Settings, cluster: &mut Cluster, notes: &mut Notes) -> Result<()> {
    check_times(settings)?;
    if !is_multifactor(settings, notes)? {
        let is_idle =
            |key: &&str, _: &mut Setting| key.starts_with("Priority") || key.starts_with("FairShare");
        for (key, _) in settings.0.extract_if(.., is_idle) {
            notes.left_out(key, "has no effect where jobs are taken in the order of their submission");
        }
        return Ok(());
    }
    let mut weight = |key| settings.take_number(key, MOST_WEIGHT).map(|weight| weight.unwrap_or(0) as u32);
    let (age, qos) = (weight("PriorityWeightAge")?, weight("PriorityWeightQOS")?);
    let fair_share = weight("PriorityWeightFairshare")?;
    let others = ["PriorityWeightJobSize", "PriorityWeightPartition"].map(|key| (key, weight(key)));
    cluster.priority = Some(PriorityWeights { age, qos, fair_share });
    let mut set = |key: &str, value: String| cluster.slurm.insert(key.into(), value);
    for (key, weight) in others {
        if let weight @ 1.. = weight? {
            set(key, weight.to_string());
            notes.narrowed(key, "priorities are checked only to within this weight");
        }
    }
    if settings.take_flag("PriorityFavorSmall")? {
        set("PriorityFavorSmall", "YES".into());
    }
    if let Some(factor) = settings.take_number("FairShareDampeningFactor", 65_533)? {
        if factor == 0 {
            notes.overridden("FairShareDampeningFactor", "is zero, and is played as 1");
        }
        set("FairShareDampeningFactor", factor.max(1).to_string());
    }
    for key in ["PriorityMaxAge", "PriorityDecayHalfLife"] {
        let time = settings.take(key).map(|time| time.minutes()).transpose()?;
        let sound = time.filter(|&time| time > Seconds::ZERO && time < Seconds::UNLIMITED);
        if sound != time {
            notes.overridden(key, "is zero or unlimited, so Slurm's default of 7 days is used");
        }
        set(key, (sound.unwrap_or(Seconds::days(7)).0 / 60).to_string());
    }
    let flags = settings.take("PriorityFlags").map(|list| flags(&list, notes));
    if let Some(flags) = flags.filter(|flags| !flags.is_empty()) {
        set("PriorityFlags", flags.join(","));
    }
    settings.take("PriorityCalcPeriod");
    notes.overridden("PriorityCalcPeriod", "priorities are worked out every minute");
    Ok(())
}

/// Slurm checks these whatever the plugin.
fn check_times(settings: &Settings) -> Result<()> {
    for key in ["PriorityMaxAge", "PriorityDecayHalfLife", "PriorityCalcPeriod"] {
        let Some(setting) = settings.0.get(key).filter(|setting| !setting.value.is_empty()) else { continue };
        match (key, setting.minutes()?) {
            ("PriorityCalcPeriod", Seconds::ZERO | Seconds::UNLIMITED) => {
                return Err(setting.error("cannot be zero or unlimited"));
            }
            ("PriorityDecayHalfLife", Seconds::ZERO)
                if !settings.0.contains_key("PriorityUsageResetPeriod") =>
            {
                return Err(setting.error("of zero needs a PriorityUsageResetPeriod"));
            }
            _ => {}
        }
    }
    Ok(())
}

fn is_multifactor(settings: &mut Settings, notes: &mut Notes) -> Result<bool> {
    let Some(plugin) = settings.take("PriorityType") else {
        // Without a weight, both defaults take jobs in the order of their submission.
        let weighs =
            |setting: &Setting| setting.key.starts_with("PriorityWeight") && setting.number(0).is_err();
        return Ok(settings.0.values().any(weighs)
            && notes.is_read_as_in(release::MULTIFACTOR_BY_DEFAULT, "the default of PriorityType"));
    };
    match &*notes.plugin(&plugin, "priority") {
        "basic" => Ok(false),
        "multifactor" | "multifactor2" => Ok(true),
        _ => Err(plugin.error("must be priority/basic or priority/multifactor")),
    }
}

/// Slurm looks for each flag anywhere in the text.
fn flags(list: &Setting, notes: &mut Notes) -> Vec<&'static str> {
    let text = list.value.to_ascii_uppercase();
    let is_set = |flag: &&str| match *flag {
        "FAIR_TREE" => list.has(flag),
        _ => text.contains(flag),
    };
    let taken: Vec<&str> = FLAGS.into_iter().filter(is_set).collect();
    let is_known = |item: &str| FLAGS.iter().chain(&OF_BILLING).any(|flag| flag.eq_ignore_ascii_case(item));
    if !list.items().all(is_known) {
        notes.left_out("some of PriorityFlags", NOT_MODELLED);
    }
    taken
}
