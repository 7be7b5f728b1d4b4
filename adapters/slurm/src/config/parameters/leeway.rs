//! What Slurm's manual allows under these parameters, and the strict rules do not.

use std::ops::Range;

use schedcheck_models::{Backfill, Cluster, Leeway, Seconds};

use super::Parameters;
use crate::overrides::{PACE, forms};

const USUAL_MAX_JOB_COUNT: u64 = 10_000;
const USUAL_MAX_ARRAY_SIZE: u64 = 1001;
const USUAL_MAX_JOB_ID: u64 = 0x03ff_0000;
const HIGHEST_JOB_ID: u64 = 0x03ff_ffff;

impl Parameters {
    pub fn leeway(&self, cluster: &Cluster) -> Leeway {
        let period = self.value("PriorityCalcPeriod").and_then(forms::time);
        Leeway {
            cancels_unmeetable: self.mentions("DependencyParameters", "kill_invalid_depend")
                || self.has_scheduler_flag("kill_invalid_depend"),
            requeue_exits: self.requeue_exits().collect(),
            ends_victims: self.number("JobRequeue") == Some(0),
            overtime: self.minutes("OverTimeLimit"),
            reservation_overrun: self.minutes("ResvOverRun"),
            requeue_pause: Seconds(self.scheduler_number("requeue_delay").unwrap_or(0)),
            array_size: Some(self.array_size()),
            completing_pause: Seconds(self.number("CompleteWait").unwrap_or(0)),
            never_backfills: cluster.backfill != Backfill::None
                && self.value("SchedulerType") == Some("sched/builtin"),
            // That unit is declined where a node has several sockets.
            whole_nodes: self.is_linear() || self.unit() == Some("CR_Socket_Memory"),
            down_nodes_return: self.number("ReturnToService") == Some(2),
            most_jobs: Some(self.most_jobs()),
            own_priorities: self.has_own_priorities(cluster),
            // The strict rule leaves room for Slurm's usual period.
            priority_period: period.filter(|&period| period > Seconds::minutes(5)).unwrap_or_default(),
            coarse_plans: self.value("SchedulerType") != Some("sched/builtin")
                && self.scheduler_number("bf_window_linear").is_none_or(|step| step != 1),
            replan_delay: self.own_pace().unwrap_or_default(),
            keeps_for_limited: self.has_scheduler_flag("assoc_limit_stop"),
            victims_exempt_for: self.value("PreemptExemptTime").and_then(forms::time).unwrap_or_default(),
        }
    }

    /// The longest time between two passes, if the scenario leaves them to Slurm.
    pub fn own_pace(&self) -> Option<Seconds> {
        let intervals = PACE.map(|(name, _, usual)| self.scheduler_number(name).unwrap_or(usual));
        let is_forced = intervals == PACE.map(|(_, forced, _)| forced);
        intervals.into_iter().max().filter(|_| !is_forced).map(Seconds)
    }

    pub(super) fn job_ids(&self) -> Range<u64> {
        self.number("FirstJobId").unwrap_or(1)
            ..self.number("MaxJobId").unwrap_or(USUAL_MAX_JOB_ID).min(HIGHEST_JOB_ID)
    }

    fn array_size(&self) -> u32 {
        let size = self.number("MaxArraySize").unwrap_or(USUAL_MAX_ARRAY_SIZE);
        size.min(self.scheduler_number("max_array_tasks").unwrap_or(size)) as u32
    }

    /// Slurm refuses the job that would fill its table.
    fn most_jobs(&self) -> u64 {
        let (ids, table) = (self.job_ids(), self.number("MaxJobCount").unwrap_or(USUAL_MAX_JOB_COUNT));
        let throttle = self.scheduler_number("jobs_per_user_per_hour").filter(|&jobs| jobs > 0);
        (table - 1).min(ids.end - ids.start).min(throttle.unwrap_or(u64::MAX))
    }

    fn has_own_priorities(&self, cluster: &Cluster) -> bool {
        let weighs = |key| self.number(key).is_some_and(|weight| weight > 0);
        match (cluster.priority, self.value("PriorityType")) {
            (Some(_), Some("priority/basic")) => true,
            (Some(weights), _) => {
                weights.qos > 0
                    && ["NO_NORMAL_QOS", "NO_NORMAL_ALL"]
                        .iter()
                        .any(|flag| self.mentions("PriorityFlags", flag))
            }
            (None, Some("priority/multifactor")) => {
                weighs("PriorityWeightJobSize") || weighs("PriorityWeightPartition")
            }
            (None, _) => false,
        }
    }
}
