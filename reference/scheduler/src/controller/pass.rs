//! The scheduling pass: it walks the queue, starts what can start and plans what must wait.

use std::collections::BTreeSet;
use std::ops::Bound::{Excluded, Unbounded};
use std::sync::Arc;

use schedcheck_models::{After, Backfill, Name, Partition, PartitionState, Seconds, Select, Terms};

use super::Controller;
use super::queue_key::QueueKey;
use crate::JobId;
use crate::backfill::{Demand, Search};
use crate::fault::Fault;
use crate::select::{Placement, Pool, PoolIds};
use crate::terms::least_limit;

/// How much of the last pass still holds. A new job at the back of the queue needs no more than its own turn.
#[derive(Debug, Default)]
pub struct PassProgress {
    /// Something has changed that may change the fate of jobs that were considered.
    pub is_stale: bool,
    pub considered: Option<QueueKey>,
    /// How many jobs had started when one chose not to preempt. Any later start may have taken its nodes.
    deferred: Option<usize>,
    /// A job that could use any node waits, so no job behind it is first.
    pub is_blocked: bool,
    /// A start may have brought a job that was considered to a limit.
    needs_review: bool,
    /// How many of the plan's slots the estimates reflect, and the jobs that show one.
    pub published: Option<usize>,
    pub estimated: Vec<JobId>,
    /// With preemption: the jobs that this pass has started, which it does not preempt.
    pub started: BTreeSet<JobId>,
    /// The jobs that have preempted in this pass, each with the partition in which it then waits for its victims.
    pub preemptors: Vec<(JobId, Name)>,
    pub prioritized: Seconds,
}

impl Controller {
    pub(super) fn schedule(&mut self) {
        self.refresh_priorities();
        self.progress.is_stale |= self.plan.expires <= self.now;
        loop {
            self.meet_dependencies();
            if self.progress.is_stale {
                self.replace_lost_nodes();
                self.resume_displaced();
                self.plan.clear();
                self.burst_buffer.forget_kept_space();
                let progress = &mut self.progress;
                (progress.considered, progress.published) = (None, None);
                (progress.is_stale, progress.is_blocked, progress.needs_review) = (false, false, false);
            }
            while !self.progress.is_stale && self.unblocked.is_empty() {
                if self.has_long_tail() {
                    if self.fill_gaps() {
                        break;
                    }
                    continue;
                }
                let Some(key) = self.next_in_queue() else { break };
                self.consider(key);
                self.progress.considered = Some(key);
            }
            let is_passed =
                self.progress.deferred.take().is_some_and(|count| count < self.progress.started.len());
            self.progress.is_stale |= self.progress.needs_review || is_passed;
            if !self.progress.is_stale && self.unblocked.is_empty() {
                break;
            }
        }
        self.progress.considered = self.progress.considered.max(self.last_in_queue());
        self.progress.preemptors.clear();
        if !self.progress.started.is_empty() {
            self.progress.started.clear();
            self.plan.expire_at(self.now + Seconds(1));
        }
        self.publish_estimates();
        self.settle_blocks();
        self.start_accruing();
    }

    /// A dependency that is met stays met, as in Slurm.
    fn meet_dependencies(&mut self) {
        while let Some(id) = self.unblocked.pop_first() {
            let mut awaits = self.jobs[id].awaits.clone();
            let lenient = self.fault.is(Fault::AfterokAcceptsFailure);
            awaits.retain(|&(after, other)| {
                let after = if lenient && after == After::Success { After::End } else { after };
                // A job that is requeued after its end may wait for one that has been forgotten since.
                !self.jobs.get(other).is_some_and(|other| other.meets(after))
            });
            if awaits.len() < self.jobs[id].awaits.len() {
                self.change(id, |job| job.awaits = awaits);
            }
        }
    }

    fn last_in_queue(&self) -> Option<QueueKey> {
        self.queue.last_key_value().map(|(key, _)| *key)
    }

    pub(super) fn most_open(&self) -> usize {
        self.nodes.pools.iter().map(|pool| pool.most_open(1)).sum()
    }

    /// Behind a job that could use any node, only those matter that could start now.
    fn next_in_queue(&self) -> Option<QueueKey> {
        let considered = self.progress.considered;
        if considered >= self.last_in_queue() {
            return None;
        }
        let most_nodes = match self.cluster.backfill {
            _ if !self.progress.is_blocked || self.cluster.preempt.is_some() => usize::MAX,
            Backfill::None => 0,
            _ => self.most_open(),
        };
        if most_nodes == 0 {
            return None;
        }
        let mut rest = self.queue.range((considered.map_or(Unbounded, Excluded), Unbounded));
        rest.find(|(_, (lane, _))| lane.nodes as usize <= most_nodes).map(|(key, _)| *key)
    }

    /// Absent if a required node is no longer configured, or the request is for another model of Blue Gene.
    pub(super) fn demand(&self, job: JobId, terms: &Arc<Terms>, partition: &Partition) -> Option<Demand> {
        let serves = |pool: &Pool| {
            !pool.members.is_empty()
                && pool.traits.lies_in(partition.name, terms.reservation)
                && pool.traits.could_hold(&terms.each)
        };
        let all = &self.nodes.pools;
        let mut pools = PoolIds::new();
        (0..all.len()).filter(|pool| serves(&all[*pool])).for_each(|pool| pools.push(pool));
        pools.sort_unstable_by_key(|pool| (all[*pool].traits.capacity.cpus, all[*pool].members.first()));
        let mut excluded = self.nodes.sorted_ids_of(&terms.exclude);
        if self.fault.is(Fault::ExcludeIgnored) {
            excluded.clear();
        }
        let is_exclusive = |name: &_| self.cluster.find_partition(*name).is_some_and(|other| other.exclusive);
        let whole = terms.exclusive
            || self.fault.is(Fault::AnyExclusivePartitionCounts) && terms.partitions.iter().any(is_exclusive)
            || self.cluster.select == Select::WholeNode
            || (partition.exclusive && !self.fault.is(Fault::ExclusivePartitionShares));
        let required = self.nodes.resolve(&terms.nodelist)?;
        let wish = match &self.machine {
            Some(machine) => Some(machine.wish(terms.block.as_ref()?)?),
            None => None,
        };
        Some(Demand {
            wish,
            job,
            terms: terms.clone(),
            partition: partition.name,
            whole,
            required,
            excluded,
            pools,
        })
    }

    pub(super) fn search<'a>(&'a self, demand: &'a Demand) -> Search<'a> {
        let Controller { nodes, licenses, calendar, plan, now, fault, .. } = self;
        Search {
            nodes,
            licenses,
            calendar,
            plan,
            demand,
            victims: None,
            machine: self.machine.as_deref(),
            familiar_seat: None,
            now: *now,
            fault: *fault,
        }
    }

    pub(super) fn consider(&mut self, key: QueueKey) {
        let (job, partition) = (&self.jobs[key.job], &self.cluster.partitions[key.partition]);
        let active = |first_task| self.active_tasks.get(&first_task).copied().unwrap_or(0);
        let max_time = partition.max_time.filter(|_| !self.fault.is(Fault::MaxTimeIgnored));
        let deadline = job.terms.deadline.filter(|_| !self.fault.is(Fault::DeadlineIgnored));
        let time_left = deadline.map(|deadline| deadline - self.now);
        let longest = max_time.into_iter().chain(time_left).fold(job.terms.limit, Seconds::min);
        if job.throttle.is_some_and(|throttle| active(throttle.first_task) >= throttle.most.into())
            || (partition.state == PartitionState::Down && !self.fault.is(Fault::DownPartitionStartsJobs))
            || longest < least_limit(&job.terms)
        {
            return;
        }
        let Some(demand) = self.demand(key.job, &job.terms, partition) else { return };
        if !demand.is_possible(&self.nodes, true) {
            return;
        }
        let fewest_cpus =
            demand.count() as u128 * u128::from(demand.cpus_in(&self.nodes.pools[demand.pools[0]]));
        if !self.is_within_limits(&demand, fewest_cpus, least_limit(&demand.terms)) {
            match self.fault.0 {
                Some(Fault::LimitedJobKeepsNodes) if self.cluster.backfill != Backfill::None => {
                    self.wait(&demand, longest)
                }
                Some(Fault::PreemptsPastLimit) => _ = self.preempt_for(&demand, longest),
                _ => {}
            }
            return;
        }
        if !self.has_buffer(key.job) {
            return;
        }
        let is_early = self.jobs[key.job].estimate.as_ref().is_some_and(|estimate| estimate.start > self.now);
        if !(self.fault.is(Fault::JobWaitsForEstimate) && is_early) {
            match self.longest_start(&demand, longest) {
                Ok((limit, placement)) => {
                    // What was kept for the job in its other partitions is free again.
                    self.progress.is_stale |= self.jobs[key.job].partitions.len() > 1;
                    return self.start(&demand, limit, placement);
                }
                Err(true) => return,
                Err(_) if self.fits_in_other_partition(key) => {
                    self.progress.deferred.get_or_insert(self.progress.started.len());
                    self.plan.expire_at(self.now + Seconds(1));
                }
                Err(_) if self.preempt_for(&demand, longest) => return,
                Err(_) => {}
            }
        }
        self.wait(&demand, longest);
    }

    /// The longest limit with which the job can start now, as far down as its minimum time, and its nodes.
    /// Otherwise, whether it is a limit on usage that bars it.
    pub(super) fn longest_start(
        &mut self,
        demand: &Demand,
        longest: Seconds,
    ) -> Result<(Seconds, Placement), bool> {
        let least = match demand.terms.min_limit {
            Some(_) if self.fault.is(Fault::MinimumTimeUndercut) => Seconds(1),
            _ => least_limit(&demand.terms),
        };
        let is_hasty = self.fault.is(Fault::CutLimitNotRaised);
        let mut start_with = |limit| {
            let placement = self.search(demand).start_now(limit).ok_or(false)?;
            if self.is_within_limits(demand, placement.cpus(), limit) {
                Ok((limit, placement))
            } else {
                Err(true)
            }
        };
        let whole = start_with(longest);
        if whole.is_ok() || least >= longest {
            return whole;
        }
        let (mut best, mut too_long) = (start_with(least)?, longest.min(Seconds::MAX));
        while best.0 + Seconds(1) < too_long {
            let limit = Seconds(best.0.0.midpoint(too_long.0));
            match start_with(limit) {
                Ok(longer) if is_hasty => return Ok(longer),
                Ok(longer) => best = longer,
                Err(_) => too_long = limit,
            }
        }
        Ok(best)
    }

    /// A start only takes resources away, so the jobs before it need no second look, with two exceptions.
    pub(super) fn start(&mut self, demand: &Demand, limit: Seconds, placement: Placement) {
        let was_stale = self.progress.is_stale;
        self.progress.started.extend(self.cluster.preempt.map(|_| demand.job));
        self.start_run(demand.job, demand.partition, limit, placement);
        let has_slot =
            demand.terms.partitions.len() > 1 && self.plan.slots.iter().any(|slot| slot.job == demand.job);
        self.progress.is_stale = was_stale || has_slot;
        let is_counted = demand.terms.account.is_some() || self.jobs[demand.job].throttle.is_some();
        self.progress.needs_review |=
            is_counted && !(self.plan.slots.is_empty() && self.plan.closed.is_empty());
    }
}
