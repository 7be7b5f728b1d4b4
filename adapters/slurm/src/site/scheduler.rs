//! The allow-list of `SchedulerType` and of the options of `SchedulerParameters`.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use schedcheck_models::{Backfill, Cluster, Seconds};

use super::Result;
use super::notes::{NOT_MODELLED, Notes};
use super::policy::is_plugin;
use super::records::Settings;
use super::syntax::Setting;
use crate::overrides::{Narrows, RESOLUTIONS, SCHEDULER_LIMITS, WINDOW_MINUTES};

/// These change where or in which order jobs run, within what Slurm promises.
const SWITCHES: &str = "assoc_limit_stop bf_busy_nodes bf_licenses bf_running_job_reserve pack_serial_at_end
    preempt_strict_order preempt_youngest_first spec_cores_first";
const PACING: &str = "batch_sched_delay bf_continue bf_interval bf_max_time bf_yield_interval bf_yield_rpc_cnt
    bf_yield_sleep build_queue_timeout defer defer_batch max_rpc_cnt max_sched_time sched_interval sched_min_interval";
const OTHERS: &str = "allow_zero_lic assoc_limit_continue bb_array_stage_cnt bf_allow_magnetic_slot bf_hetjob_immediate
    bf_hetjob_prio bf_topopt_enable bf_topopt_iterations correspond_after_task_cnt delay_boot disable_hetjob_steps
    disable_job_shrink disable_user_top enable_hetjob_steps enable_user_top extra_constraints
    ignore_constraint_validation ignore_numa ignore_prefer_validation kill_invalid_depend max_array_tasks
    max_depend_depth max_script_size max_submit_line_size max_switch_wait no_backup_scheduling no_env_cache
    nohold_on_prolog_fail permit_job_expansion reduce_completing_frag requeue_delay requeue_on_resume_failure
    requeue_setup_env_fail salloc_wait_nodes sbatch_wait_nodes step_retry_count step_retry_time
    time_min_as_soft_limit whole_hetjob";
/// What a site gets if it sets no `bf_max_job_test`: 100 up to release 20.11, and then this.
const USUAL_JOB_TEST: u64 = 500;

fn among(words: &'static str, name: &str) -> Option<&'static str> {
    words.split_whitespace().find(|word| *word == name)
}

/// Options by their name in lower case, spelled as every release reads them.
fn options(settings: &mut Settings) -> BTreeMap<String, Setting> {
    let mut options = BTreeMap::new();
    for (key, prefix) in [("SchedulerParameters", ""), ("PreemptParameters", "preempt_")] {
        let Some(list) = settings.take(key) else { continue };
        for item in list.items() {
            let (name, value) = item.split_once('=').unwrap_or((item, ""));
            let name = format!("{prefix}{}", name.trim().to_ascii_lowercase());
            let name = if name == "max_job_bf" { "bf_max_job_test".into() } else { name };
            // Of an option that comes twice, Slurm finds the first.
            options.entry(name).or_insert_with(|| Setting { value: value.trim().into(), ..list.clone() });
        }
    }
    options
}

fn number(name: &'static str, option: &Setting) -> Result<u64> {
    Setting { key: name, ..option.clone() }.number(u32::MAX.into())
}

pub fn read(settings: &mut Settings, cluster: &mut Cluster, notes: &mut Notes) -> Result<()> {
    let mut options = options(settings);
    let is_off = options.get("bf_interval").is_some_and(|interval| interval.is("-1"));
    cluster.backfill = match settings.take("SchedulerType") {
        Some(plugin) if is_plugin(&plugin, "builtin") => Backfill::None,
        Some(plugin) if !is_plugin(&plugin, "backfill") => {
            return Err(plugin.error("must be sched/backfill or sched/builtin"));
        }
        _ if is_off => Backfill::None,
        // Slurm's backfill plans for every job that it reaches.
        _ => Backfill::Conservative,
    };
    notes.overridden("the pace of scheduling", "a pass follows every step, whatever the site's intervals");
    let mut taken = BTreeMap::new();
    if cluster.backfill != Backfill::None {
        horizon(&mut options, cluster, notes)?;
        taken.insert("bf_max_job_test", Some(USUAL_JOB_TEST));
    }
    for (name, option) in &options {
        if cluster.backfill == Backfill::None && name.starts_with("bf_") && !name.starts_with("bf_min_") {
            notes.left_out("options of backfill", "have no effect without backfill");
        } else if let Some(&(name, narrows)) = SCHEDULER_LIMITS.iter().find(|(limit, _)| limit == name) {
            let value =
                (narrows != Narrows::PlansOfSeveralPartitions).then(|| number(name, option)).transpose()?;
            taken.insert(name, value);
            if value != Some(0)
                || matches!(narrows, Narrows::Depth { zero_is_off: false } | Narrows::ArrayDepth)
            {
                notes.narrowed(&spelled((&name, &value)), effect(narrows));
            }
        } else if let Some(name) = among(SWITCHES, name) {
            taken.insert(name, None);
        } else if let Some(name) = among("preempt_reorder_count", name) {
            taken.insert(name, Some(number(name, option)?));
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
fn horizon(options: &mut BTreeMap<String, Setting>, cluster: &mut Cluster, notes: &mut Notes) -> Result<()> {
    let mut within = |name: &'static str, range: RangeInclusive<u64>| {
        let value = options.remove(name).map(|option| number(name, &option)).transpose()?;
        if value.is_some_and(|value| !range.contains(&value)) {
            notes.overridden(name, "is out of range; as in Slurm, the default is used");
        }
        Ok(value.filter(|value| range.contains(value)))
    };
    cluster.window = Some(within("bf_window", WINDOW_MINUTES)?.map_or(Seconds::days(1), Seconds::minutes));
    cluster.resolution = within("bf_resolution", RESOLUTIONS)?.map(Seconds);
    if let Some(Seconds(seconds @ 61..)) = cluster.resolution {
        notes.narrowed(
            &format!("bf_resolution={seconds}"),
            "starts, and all other times, are checked only to within this",
        );
    }
    let why = match options.remove("bf_window_linear") {
        Some(step) if step.is("1") => return Ok(()),
        Some(_) => {
            "is 1 in this run. With the site's larger value, starts can slip by more than the run shows"
        }
        None => {
            "is 1 in this run, and not set at the site. There, backfill groups the ends of jobs in windows that \
             double, which can delay the first job for hours; this run cannot show that"
        }
    };
    notes.overridden("bf_window_linear", why);
    Ok(())
}
