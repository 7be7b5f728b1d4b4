//! The options of SchedulerParameters, from release 15.08 to 26.05.

use super::SCHEDULER_LIMITS;

/// These change where or in which order jobs run, within what Slurm promises.
pub const SWITCHES: &str =
    "assoc_limit_stop bf_busy_nodes bf_licenses bf_running_job_reserve kill_invalid_depend
    pack_serial_at_end preempt_strict_order preempt_youngest_first spec_cores_first";
pub const PACING: &str = "batch_sched_delay bf_continue bf_interval bf_max_time bf_yield_interval bf_yield_rpc_cnt
    bf_yield_sleep build_queue_timeout defer defer_batch max_rpc_cnt max_sched_time sched_interval sched_min_interval";
pub const OTHERS: &str = "allow_zero_lic assoc_limit_continue bb_array_stage_cnt bf_allow_magnetic_slot bf_hetjob_immediate
    bf_hetjob_prio bf_topopt_enable bf_topopt_iterations correspond_after_task_cnt delay_boot disable_hetjob_steps
    disable_job_shrink disable_user_top enable_hetjob_steps enable_user_top extra_constraints
    ignore_constraint_validation ignore_numa ignore_prefer_validation max_array_tasks
    max_depend_depth max_script_size max_submit_line_size max_switch_wait no_backup_scheduling no_env_cache
    nohold_on_prolog_fail permit_job_expansion reduce_completing_frag requeue_delay requeue_on_resume_failure
    requeue_setup_env_fail salloc_wait_nodes sbatch_wait_nodes step_retry_count step_retry_time
    time_min_as_soft_limit whole_hetjob";
/// The reader of a site's files takes some of these by itself, and has no use for the rest.
const APART: &str = "bf_resolution bf_window bf_window_linear disable_hetero_steps enable_hetero_steps
    enable_job_state_cache inventory_interval preempt_reorder_count whole_pack";

pub fn all() -> impl Iterator<Item = &'static str> {
    let limits = SCHEDULER_LIMITS.iter().map(|own| own.0);
    [SWITCHES, PACING, OTHERS, APART].into_iter().flat_map(str::split_whitespace).chain(limits)
}
