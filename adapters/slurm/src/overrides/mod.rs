//! What a cluster's `slurm` map may set. Scenario files are checked against it on every system.

pub mod advice;
pub(crate) mod forms;
pub(crate) mod scheduler_options;

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use schedcheck_models::hint::hint;
use schedcheck_models::{Backfill, Cluster, Seconds};

use self::forms::ALLOWED;

/// The seconds between passes: those with which one follows every step, and Slurm's own.
pub const PACE: [(&str, u64, u64); 3] =
    [("bf_interval", 1, 30), ("sched_interval", 0, 60), ("batch_sched_delay", 0, 3)];
/// Slurm takes longer ones, under which hardly anything could be judged.
const INTERVALS: RangeInclusive<u64> = 1..=3600;
/// It counts microseconds, which do not pass on a frozen clock.
const LEAST_GAP: &str = "sched_min_interval";

/// SchedulerParameters as most sites have them: with a pass after every step, and at Slurm's own pace.
pub const USUAL_SCHEDULERS: [&str; 2] =
    ["-defer,-bf_window_linear", "-defer,-bf_window_linear,-bf_interval,-sched_interval,-batch_sched_delay"];

/// The values that Slurm takes for `bf_window` and `bf_resolution`.
pub const WINDOW_MINUTES: RangeInclusive<u64> = 1..=43_200;
pub const RESOLUTIONS: RangeInclusive<u64> = 1..=3600;

/// Which promise an option of SchedulerParameters makes smaller.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Narrows {
    /// A pass may end after this many jobs.
    Depth { zero_is_off: bool },
    /// The size of backfill's table of plans.
    Slots,
    /// A pass may leave a partition after this many jobs.
    RivalDepth,
    /// Only this many tasks of an array get a plan.
    ArrayDepth,
    /// Some jobs get no plan, and hold up no other.
    Plans,
    /// A job gets a plan in only one of its partitions, which need not be the earliest.
    PlansOfSeveralPartitions,
}

pub const SCHEDULER_LIMITS: &[(&str, Narrows)] = &[
    ("bf_max_job_test", Narrows::Depth { zero_is_off: true }),
    ("max_job_bf", Narrows::Depth { zero_is_off: true }),
    ("bf_max_job_user", Narrows::Depth { zero_is_off: true }),
    ("bf_max_job_assoc", Narrows::Depth { zero_is_off: true }),
    ("bf_max_job_start", Narrows::Depth { zero_is_off: true }),
    ("sched_max_job_start", Narrows::Depth { zero_is_off: true }),
    ("default_queue_depth", Narrows::Depth { zero_is_off: false }),
    ("bf_node_space_size", Narrows::Slots),
    ("bf_max_job_part", Narrows::RivalDepth),
    ("bf_max_job_user_part", Narrows::RivalDepth),
    ("bf_job_part_count_reserve", Narrows::RivalDepth),
    ("partition_job_depth", Narrows::RivalDepth),
    ("bf_max_job_array_resv", Narrows::ArrayDepth),
    ("bf_min_age_reserve", Narrows::Plans),
    ("bf_min_prio_reserve", Narrows::Plans),
    ("bf_one_resv_per_job", Narrows::PlansOfSeveralPartitions),
];

pub struct Overrides {
    pub values: BTreeMap<&'static str, String>,
    /// All of SchedulerParameters, defaults too. An option without a value has an empty one.
    pub scheduler: BTreeMap<String, String>,
}

pub struct BadOverride<'a> {
    pub key: &'a str,
    pub cause: String,
}

/// Sets a key of a cluster's `slurm` map, or adds to its list. Returns whether that replaced a value.
pub fn set(slurm: &mut BTreeMap<String, String>, key: &str, value: &str) -> bool {
    let earlier = slurm.extract_if(.., |own, _| own.trim().eq_ignore_ascii_case(key.trim())).last();
    let is_list =
        ["parameters", "param", "flags"].iter().any(|end| key.trim().to_ascii_lowercase().ends_with(end));
    let list = earlier.as_ref().filter(|_| is_list).map(|(_, list)| format!("{list},{value}"));
    slurm.insert(key.into(), list.unwrap_or(value.into()));
    earlier.is_some() && !is_list
}

impl Overrides {
    pub fn of(cluster: &Cluster) -> Result<Overrides, BadOverride<'_>> {
        let mut overrides = Overrides { values: BTreeMap::new(), scheduler: scheduler_options(cluster) };
        for (key, value) in &cluster.slurm {
            overrides.set(key, value.trim()).map_err(|cause| BadOverride { key, cause })?;
        }
        // The built-in scheduler promises no start, and would count off the gap between two jobs' ends second by
        // second, for each waiting job in each pass.
        let is_builtin = overrides
            .values
            .get("SchedulerType")
            .map_or(cluster.backfill == Backfill::None, |own| own == "sched/builtin");
        if is_builtin {
            overrides.scheduler.remove("bf_window_linear");
        }
        Ok(overrides)
    }

    /// Of every key.
    pub fn mistakes(cluster: &Cluster) -> Vec<BadOverride<'_>> {
        let mut overrides = Overrides { values: BTreeMap::new(), scheduler: scheduler_options(cluster) };
        let bad = cluster.slurm.iter().filter_map(|(key, value)| {
            overrides.set(key, value.trim()).err().map(|cause| BadOverride { key, cause })
        });
        bad.take(100).collect()
    }

    fn set(&mut self, key: &str, value: &str) -> Result<(), String> {
        let Some(&(key, form)) = ALLOWED.iter().find(|(allowed, _)| allowed.eq_ignore_ascii_case(key.trim()))
        else {
            return Err(format!("a scenario may not set `{}`; {}", key.escape_debug(), advice::for_key(key)));
        };
        if let Err(wanted) = form.check(value) {
            let wanted = advice::for_value(form, value).unwrap_or(wanted);
            Err(format!("`{}` is no value for {key}; write {wanted}", value.escape_debug()))
        } else if key == "SchedulerParameters" {
            value.split(',').try_for_each(|option| self.merge(option))
        } else if self.values.insert(key, value.into()).is_some() {
            Err(format!("{key} is set twice"))
        } else {
            Ok(())
        }
    }

    /// `name=value` and `name` set an option, and `-name` removes one.
    fn merge(&mut self, option: &str) -> Result<(), String> {
        let (name, value) = option.split_once('=').unwrap_or((option, ""));
        let (name, removes) = (name.trim_start_matches('-').to_ascii_lowercase(), name.starts_with('-'));
        // Slurm finds an option anywhere in the text, so a longer name could smuggle one in.
        let mentions = |word: &str| option.to_ascii_lowercase().contains(word);
        let is_interval = removes || value.parse().is_ok_and(|seconds| INTERVALS.contains(&seconds));
        let mut paced = PACE.iter().map(|(paced, ..)| *paced);
        if mentions(LEAST_GAP) {
            return Err(format!(
                "a scenario may not set {LEAST_GAP}, because the clock stands still in a step"
            ));
        } else if let Some(paced) = paced.find(|paced| mentions(paced) && !(name == *paced && is_interval)) {
            return Err(format!(
                "write `{paced}=N` with 1 to 3600 seconds, or `-{paced}` for Slurm's default"
            ));
        } else if !removes {
            self.scheduler.insert(name, value.into());
        } else if self.scheduler.remove(&name).is_none() {
            let hint = hint(&name, &Vec::from_iter(self.scheduler.keys()));
            return Err(format!("SchedulerParameters has no default `{name}` to remove; {hint}"));
        }
        Ok(())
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
        // A job that a pass leaves out gets no plan, and so is not checked.
        ("bf_max_job_test", "10000".into()),
        (LEAST_GAP, "0".into()),
    ];
    let paced = PACE.map(|(name, forced, _)| (name, forced.to_string()));
    options.into_iter().chain(paced).map(|(name, value)| (name.into(), value)).collect()
}
