//! The allow-list of `SchedulerType` and of the options of `SchedulerParameters`.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use schedcheck_models::{Backfill, Cluster, Seconds};

use super::notes::{NOT_MODELLED, Notes};
use super::place::Result;
use super::release;
use super::setting::{Setting, Settings};
use crate::overrides::scheduler_options::{self, OTHERS, PACING, SWITCHES};
use crate::overrides::{Narrows, RESOLUTIONS, SCHEDULER_LIMITS, WINDOW_MINUTES};

/// What a site gets if it sets no `bf_max_job_test`: 100 up to release 20.11, and then this.
const USUAL_JOB_TEST: u64 = 500;
/// What Slurm takes for these limits. For the others, it takes what is not negative.
const RANGES: [(&str, RangeInclusive<u64>); 9] = [
    ("bf_window", WINDOW_MINUTES),
    ("bf_resolution", RESOLUTIONS),
    ("bf_max_job_test", 1..=1_000_000),
    ("bf_node_space_size", 2..=2_000_000),
    ("bf_max_job_array_resv", 0..=1_000),
    ("bf_max_job_start", 0..=10_000),
    ("bf_job_part_count_reserve", 0..=100_000),
    ("bf_min_age_reserve", 0..=30 * 86_400),
    ("bf_min_prio_reserve", 0..=u32::MAX as u64),
];

fn among(words: &'static str, name: &str) -> Option<&'static str> {
    words.split_whitespace().find(|word| *word == name)
}

/// The option's name, if Slurm has it.
pub fn known_option(name: &str) -> Option<&'static str> {
    scheduler_options::all().find(|own| *own == name)
}

/// Options by their name in lower case, spelled as every release reads them.
fn options(settings: &mut Settings) -> BTreeMap<String, Setting> {
    let mut options = BTreeMap::new();
    // Of an option that comes twice, Slurm finds the first, and it looks in this order.
    for (key, prefix) in [("PreemptParameters", "preempt_"), ("SchedulerParameters", "")] {
        let Some(list) = settings.take(key) else { continue };
        // It searches the text, so whatever stands between two options parts them.
        for item in list.value.split([',', ';', ' ', '\t']).filter(|item| !item.is_empty()) {
            let (name, value) = item.split_once('=').unwrap_or((item, ""));
            let name = format!("{prefix}{}", name.to_ascii_lowercase());
            options.entry(name).or_insert_with(|| Setting { value: value.into(), ..list.clone() });
        }
    }
    options
}

/// Slurm reads the decimal digits that a value begins with, so `2k` and `2-0` are 2.
fn leading_number(option: &Setting) -> (i64, bool) {
    let sign = usize::from(option.value.starts_with(['-', '+']));
    let end = sign + option.value[sign..].bytes().take_while(u8::is_ascii_digit).count();
    (option.value[..end].parse().unwrap_or(0), end == option.value.len())
}

/// None: Slurm uses its default.
fn number(name: &str, option: &Setting, notes: &mut Notes) -> Option<u64> {
    let (number, is_whole) = leading_number(option);
    let range =
        RANGES.into_iter().find(|(limit, _)| *limit == name).map_or(0..=i32::MAX as u64, |(_, range)| range);
    let number =
        u64::try_from(number).ok().filter(|number| range.contains(number) && !option.value.is_empty());
    if number.is_none() {
        notes.overridden(name, "is out of range; as in Slurm, the default is used");
    } else if !is_whole {
        notes.overridden(name, "is no plain number; as in Slurm, only the digits that it begins with count");
    }
    number
}

pub fn read(settings: &mut Settings, cluster: &mut Cluster, notes: &mut Notes) -> Result<()> {
    let mut options = options(settings);
    let plugin = settings.take("SchedulerType").map(|plugin| (notes.plugin(&plugin, "sched"), plugin));
    let is_off = options.get("bf_interval").is_some_and(|interval| leading_number(interval).0 == -1);
    let is_builtin = match plugin {
        Some((name, _)) if name == "builtin" => true,
        Some((name, plugin)) if name != "backfill" => {
            return Err(plugin.error("must be sched/backfill or sched/builtin"));
        }
        _ => false,
    };
    // Slurm's backfill plans for every job that it reaches.
    cluster.backfill = if is_builtin || is_off { Backfill::None } else { Backfill::Conservative };
    if let Some(old) = options.remove("max_job_bf").filter(|_| !is_builtin) {
        options.entry("bf_max_job_test".into()).or_insert_with(|| {
            notes.only_in(release::MAX_JOB_BF, &Setting { key: "max_job_bf", ..old.clone() });
            old
        });
    }
    notes.overridden("the pace of scheduling", "a pass follows every step, whatever the site's intervals");
    let mut taken = BTreeMap::new();
    if cluster.backfill != Backfill::None {
        horizon(&mut options, cluster, notes);
        taken.insert("bf_max_job_test", Some(USUAL_JOB_TEST));
    }
    for (name, option) in &options {
        if cluster.backfill == Backfill::None && name.starts_with("bf_") && !name.starts_with("bf_min_") {
            notes.left_out("options of backfill", "have no effect without backfill");
        } else if let Some(&(name, narrows)) = SCHEDULER_LIMITS.iter().find(|(limit, _)| limit == name) {
            let value = (narrows != Narrows::PlansOfSeveralPartitions).then(|| number(name, option, notes));
            if value == Some(None) {
                continue;
            }
            let value = value.flatten();
            taken.insert(name, value);
            if value != Some(0)
                || matches!(narrows, Narrows::Depth { zero_is_off: false } | Narrows::ArrayDepth)
            {
                notes.narrowed(&spelled((&name, &value)), effect(narrows));
            }
        } else if let Some(name) = among(SWITCHES, name) {
            taken.insert(name, None);
        } else if let Some(name) = among("preempt_reorder_count", name) {
            taken.extend(number(name, option, notes).map(|count| (name, Some(count))));
        } else if let Some(name) = among(PACING, name) {
            notes.overridden(name, "a pass follows every step, whatever the site's intervals");
        } else if let Some(name) = among(OTHERS, name) {
            notes.left_out(name, NOT_MODELLED);
        } else if option.key == "PreemptParameters" {
            notes.left_out("some of PreemptParameters", NOT_MODELLED);
        } else {
            notes.unknown(&option.place);
        }
    }
    if !taken.is_empty() {
        let text = taken.iter().map(spelled).collect::<Vec<_>>().join(",");
        cluster.slurm.insert("SchedulerParameters".into(), text);
    }
    Ok(())
}

fn spelled((name, value): (&&str, &Option<u64>)) -> String {
    value.map_or(name.to_string(), |value| format!("{name}={value}"))
}

fn effect(narrows: Narrows) -> &'static str {
    match narrows {
        Narrows::Depth { .. } | Narrows::Slots => {
            "on Slurm, a job's start is checked only if a pass surely reaches it"
        }
        Narrows::RivalDepth | Narrows::ArrayDepth => {
            "on Slurm, a job's start is checked only if fewer jobs than this wait before it for its nodes"
        }
        Narrows::Plans | Narrows::PlansOfSeveralPartitions => "on Slurm, no planned start is checked",
    }
}

/// How far ahead backfill plans, and how finely.
fn horizon(options: &mut BTreeMap<String, Setting>, cluster: &mut Cluster, notes: &mut Notes) {
    let mut take = |name| options.remove(name).and_then(|option| number(name, &option, notes));
    cluster.window = Some(take("bf_window").map_or(Seconds::days(1), Seconds::minutes));
    cluster.resolution = take("bf_resolution").map(Seconds);
    if let Some(Seconds(seconds @ 61..)) = cluster.resolution {
        notes.narrowed(
            &format!("bf_resolution={seconds}"),
            "starts, and all other times, are checked only to within this",
        );
    }
    let why = match options.remove("bf_window_linear") {
        Some(step) if step.is("1") => return,
        Some(_) => {
            "is 1 in this run. With the site's larger value, starts can slip by more than the run shows"
        }
        None => {
            "is 1 in this run, and not set at the site. There, backfill groups the ends of jobs in windows that \
             double, which can delay the first job for hours; this run cannot show that"
        }
    };
    notes.overridden("bf_window_linear", why);
}
