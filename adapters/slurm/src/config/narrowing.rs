//! What Slurm's parameters take away from its promises.

use schedcheck_models::{Backfill, Cluster, Planned, Promises, Seconds};

use super::parameters::Parameters;
use crate::overrides::{Narrows, RESOLUTIONS, SCHEDULER_LIMITS, WINDOW_MINUTES, forms};

/// `promises` are those of the cluster with no limit set.
pub fn narrowed(mut promises: Promises, cluster: &Cluster, parameters: &Parameters) -> Promises {
    let number = |name| parameters.scheduler_number(name);
    // Slurm puts its default in the place of a value that is out of range.
    let window = number("bf_window").filter(|minutes| WINDOW_MINUTES.contains(minutes));
    promises.window = window.map_or(Seconds::days(1), Seconds::minutes);
    let resolution = number("bf_resolution").filter(|seconds| RESOLUTIONS.contains(seconds));
    promises.resolution = promises.resolution.max(Seconds(resolution.unwrap_or(60)));
    promises.resolution = promises.resolution.max(parameters.own_pace().unwrap_or_default());

    let lower = |depth: &mut Option<u32>, to: u64| {
        let to = u32::try_from(to).unwrap_or(u32::MAX);
        *depth = Some(depth.map_or(to, |depth| depth.min(to)));
    };
    for &(name, narrows) in SCHEDULER_LIMITS {
        let Some(value) = number(name) else { continue };
        match narrows {
            Narrows::Depth { zero_is_off: true } | Narrows::RivalDepth | Narrows::Plans if value == 0 => {}
            Narrows::Depth { .. } => lower(&mut promises.depth, value),
            // The table starts with one entry, and a plan adds up to two.
            Narrows::Slots => lower(&mut promises.depth, value / 2),
            Narrows::RivalDepth => lower(&mut promises.rival_depth, value),
            Narrows::ArrayDepth => lower(&mut promises.rival_depth, value.max(1)),
            // Jobs then pass one another although there is no backfill.
            Narrows::Plans if cluster.backfill == Backfill::None => lower(&mut promises.depth, 0),
            Narrows::Plans | Narrows::PlansOfSeveralPartitions => promises.planned = Planned::None,
        }
    }

    promises.leeway = parameters.leeway(cluster);
    // Backfill plans with ends that jobs may pass, or puts a job off for a better place.
    let ends_are_soft = promises.leeway.overtime.max(parameters.minutes("ResvOverRun")) > Seconds::ZERO;
    let plans_loosely =
        ["time_min_as_soft_limit", "bf_topopt_enable"].map(|flag| parameters.has_scheduler_flag(flag));
    if ends_are_soft || plans_loosely.contains(&true) || promises.leeway.never_backfills {
        promises.planned = Planned::None;
    }

    // On a Blue Gene without backfill, Slurm tries every waiting job by design.
    let lets_jobs_pass =
        cluster.bluegene.is_some() || parameters.value("SchedulerType") == Some("sched/backfill");
    if lets_jobs_pass && cluster.backfill == Backfill::None {
        lower(&mut promises.depth, 0);
    }

    // The table is as large as bf_max_job_test unless it has a size of its own.
    if let (None, Some(jobs @ 1..)) = (number("bf_node_space_size"), number("bf_max_job_test")) {
        lower(&mut promises.depth, jobs.div_ceil(2));
    }

    if cluster.priority.is_some() {
        promises.full_age = parameters.value("PriorityMaxAge").and_then(forms::time);
        // By default, usage halves in a week.
        let changes_usage = [
            "PriorityDecayHalfLife",
            "PriorityUsageResetPeriod",
            "PriorityFlags",
            "FairShareDampeningFactor",
        ];
        let is_usual = changes_usage.iter().all(|key| parameters.value(key).is_none());
        promises.usage_lasts = is_usual.then_some(Seconds::days(1));
        let others = ["PriorityWeightJobSize", "PriorityWeightPartition"]
            .map(|key| parameters.number(key).unwrap_or(0));
        promises.other_weights = u32::try_from(others.iter().sum::<u64>()).unwrap_or(u32::MAX);
    }
    promises
}
