//! The scheduling pass: it walks the queue, starts what can start and plans what must wait.

use std::collections::BTreeSet;
use std::ops::Bound::{Excluded, Unbounded};
use std::sync::Arc;

use schedcheck_models::{Backfill, Name, PartitionState, Seconds, Terms};
use smallvec::{SmallVec, smallvec};

use super::Controller;
use super::queue_key::QueueKey;
use crate::JobId;
use crate::backfill::{Demand, Search};
use crate::fault::Fault;
use crate::select::Placement;
use crate::terms::{in_qos, least_limit};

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
    /// A limit has barred the nodes that a job found. After any start it may find others.
    pub has_barred_nodes: bool,
    /// How many of the plan's slots the estimates reflect, and the jobs that show one.
    pub published: Option<usize>,
    pub estimated: Vec<JobId>,
    /// With preemption: the jobs that this pass has started, which it does not preempt.
    pub started: BTreeSet<JobId>,
    /// The jobs that have preempted in this pass, each with the partition in which it then waits for its victims.
    pub preemptors: Vec<(JobId, Name)>,
    /// The jobs with several QOS that wait for nodes, each with the place of its partition.
    waiting: BTreeSet<(JobId, usize)>,
    pub prioritized: Seconds,
}

/// How a job's turn in one QOS has ended.
enum Attempt {
    /// It has started, or nothing more is to be done for it in this pass.
    Settled,
    /// A limit or its partition keeps it from starting.
    Barred,
    NoNodes,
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
                progress.has_barred_nodes = false;
                if !progress.waiting.is_empty() {
                    progress.waiting.clear();
                }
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
            familiar_parts: &[],
            kept: None,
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
        if job.throttled().is_some_and(|(first_task, most)| active(first_task) >= most.into())
            || (partition.state == PartitionState::Down && !self.fault.is(Fault::DownPartitionStartsJobs))
            || longest < least_limit(&job.terms)
        {
            return;
        }
        let Some(mut demand) = self.demand(key.job, &job.terms, partition) else { return };
        if !demand.is_possible(&self.nodes, true) {
            return;
        }
        let mut short_of_nodes: SmallVec<[Arc<Terms>; 1]> = SmallVec::new();
        for terms in self.choices_of_qos(key.job, Some(key)) {
            demand.terms = terms;
            match self.try_start(key, &demand, longest) {
                Attempt::Settled => return,
                Attempt::Barred => {}
                Attempt::NoNodes => short_of_nodes.push(demand.terms.clone()),
            }
        }
        if short_of_nodes.is_empty() {
            return;
        }
        for terms in short_of_nodes {
            demand.terms = terms;
            if self.fits_in_other_partition(key) {
                self.progress.deferred.get_or_insert(self.progress.started.len());
                self.plan.expire_at(self.now + Seconds(1));
                break;
            } else if self.preempt_for(&demand, longest) {
                return;
            }
        }
        // It needs the same nodes in each QOS, so its first plan in a partition serves them all.
        if demand.terms.several_qos.is_empty() || self.progress.waiting.insert((key.job, key.partition)) {
            self.wait(&demand, longest);
        }
    }

    /// A waiting job's terms in each of its QOS, or in those that have this place in the queue.
    pub(super) fn choices_of_qos(&self, id: JobId, place: Option<QueueKey>) -> SmallVec<[Arc<Terms>; 1]> {
        let job = &self.jobs[id];
        if job.several_qos.is_empty() || self.fault.is(Fault::OnlyFirstQosTried) {
            return smallvec![job.terms.clone()];
        }
        let is_due =
            |qos: &&Name| place.is_none_or(|key| key == self.queue_key(id, key.partition, Some(**qos)));
        let due = job.preempted_as.iter().chain(job.several_qos.iter().filter(is_due));
        due.map(|qos| in_qos(&job.terms, *qos)).collect()
    }

    fn try_start(&mut self, key: QueueKey, demand: &Demand, longest: Seconds) -> Attempt {
        if !self.is_allowed(&demand.terms, &self.cluster.partitions[key.partition]) {
            return Attempt::Barred;
        }
        let is_barred = !self.could_be_within_limits(demand);
        // On other nodes it may yet be within its limits, but nothing is kept or staged on that chance.
        let is_doubtful = is_barred || self.is_past_limits_on_empty_nodes(key, demand);
        if is_barred || (is_doubtful && self.jobs[key.job].buffer.is_some()) {
            match self.fault.0 {
                Some(Fault::LimitedJobKeepsNodes) if self.cluster.backfill != Backfill::None => {
                    self.wait(demand, longest)
                }
                Some(Fault::PreemptsPastLimit) => _ = self.preempt_for(demand, longest),
                _ => return Attempt::Barred,
            }
            return Attempt::Settled;
        }
        if !self.has_buffer(key.job) {
            return Attempt::Settled;
        }
        let is_early = self.jobs[key.job].estimate.as_ref().is_some_and(|estimate| estimate.start > self.now);
        if self.fault.is(Fault::JobWaitsForEstimate) && is_early {
            self.wait(demand, longest);
            return Attempt::Settled;
        }
        match self.longest_start(demand, longest) {
            Ok((limit, placement)) => {
                // What was kept for the job in its other partitions is free again.
                self.progress.is_stale |= self.jobs[key.job].partitions.len() > 1;
                self.start(demand, limit, placement);
                Attempt::Settled
            }
            Err(false) if !is_doubtful => Attempt::NoNodes,
            Err(_) => Attempt::Barred,
        }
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
            if self.is_within_limits(demand, &placement, limit) { Ok((limit, placement)) } else { Err(true) }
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
        self.start_run(demand, limit, placement);
        let has_slot =
            demand.terms.partitions.len() > 1 && self.plan.slots.iter().any(|slot| slot.job == demand.job);
        let has_waited = self.progress.waiting.range((demand.job, 0)..(demand.job + 1, 0)).next().is_some();
        self.progress.is_stale = was_stale || has_slot || has_waited;
        let is_counted = demand.terms.account.is_some() || self.jobs[demand.job].throttle.is_some();
        self.progress.needs_review |= is_counted
            && !(self.plan.slots.is_empty() && self.plan.closed.is_empty())
            || self.progress.has_barred_nodes;
    }
}
