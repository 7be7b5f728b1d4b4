//! The controller: it takes commands, follows the clock and owns every table.

mod accounting;
mod blocks;
mod buffers;
mod clock;
mod counters;
mod demand;
mod dependencies;
mod gaps;
mod health;
mod job;
mod job_commands;
mod lanes;
mod lifecycle;
mod limits;
mod nodes;
mod partitions;
mod pass;
mod preempt;
mod priority;
mod queue_key;
mod reservations;
#[cfg(test)]
mod self_check;
mod shares;
mod state;
mod submit;
mod views;
mod waiting;

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use job::Job;
use lanes::{Lane, Lanes};
use limits::Usage;
use queue_key::QueueKey;
use schedcheck_models::{
    Action, Backfill, Bytes, Cluster, Holds, Name, NameMap, Planned, Promises, Reply, Roster, Seconds,
    TargetError,
};
use views::Changes;

use crate::JobId;
use crate::accounting::Accounting;
use crate::backfill::Plan;
use crate::burst_buffer::BurstBuffer;
use crate::calendar::Calendar;
use crate::fault::Planted;
use crate::select::bluegene::Machine;
use crate::select::{Complaints, Licenses, Nodes};

enum Failure {
    /// Nothing has changed.
    Refused(&'static str),
    Died(TargetError),
}

type Outcome<T = ()> = Result<T, Failure>;

fn require(holds: bool, otherwise: &'static str) -> Outcome {
    if holds { Ok(()) } else { Err(Failure::Refused(otherwise)) }
}

fn found<T>(value: Option<T>, otherwise: &'static str) -> Outcome<T> {
    value.ok_or(Failure::Refused(otherwise))
}

#[derive(Default)]
pub struct Controller {
    fault: Planted,
    now: Seconds,
    /// The configuration, with every accepted change.
    cluster: Cluster,
    jobs: Roster<Job>,
    /// By their first tasks.
    arrays: BTreeMap<JobId, dependencies::JobArray>,
    /// With a `min_job_age`: when each job that has ended may be forgotten, and how often it had been requeued.
    ended: VecDeque<(Seconds, JobId, u32)>,
    calendar: Calendar,
    machine: Option<Box<Machine>>,
    burst_buffer: BurstBuffer,
    accounting: Option<Box<Accounting>>,

    // These follow from the jobs, and `counters` keeps them so.
    job_ids: NameMap<JobId>,
    nodes: Nodes,
    licenses: Licenses,
    usage: Usage,
    /// Eligible jobs, once for each of their partitions, with their lanes and limits.
    queue: BTreeMap<QueueKey, (Lane, Seconds)>,
    /// The same jobs, from when the queue is long until it is empty.
    lanes: Option<Lanes>,
    alarms: BTreeSet<(Seconds, JobId)>,
    /// Pairs of a job and one that waits for it.
    dependents: BTreeSet<(JobId, JobId)>,
    /// How many tasks of each throttled array run or are suspended.
    active_tasks: BTreeMap<JobId, u64>,
    /// Jobs that preemption has suspended.
    displaced: BTreeSet<JobId>,

    plan: Plan,
    progress: pass::PassProgress,
    /// Jobs whose dependencies may have been met.
    unblocked: BTreeSet<JobId>,
    last_job_change: Seconds,
    changes: Changes,
    complaints: Complaints,
}

impl Controller {
    pub fn new(cluster: Cluster, fault: Planted) -> Result<Controller, TargetError> {
        let twice = |name| TargetError::Unsupported(format!("the node {name} is declared twice"));
        let nodes = Nodes::new(&cluster, fault).map_err(twice)?;
        // Some faults overlook holds, which a chart would not.
        let is_charted = cluster.backfill == Backfill::Conservative && fault.0.is_none();
        let mut controller = Controller {
            fault,
            machine: blocks::machine(&cluster, &nodes, fault)?,
            plan: Plan::new(nodes.len(), is_charted),
            nodes,
            licenses: Licenses::new(&cluster.licenses),
            usage: Usage::new(&cluster),
            burst_buffer: BurstBuffer::new(&cluster.pools, fault),
            cluster,
            ..Controller::default()
        };
        (0..controller.cluster.partitions.len()).for_each(|place| controller.fill_partition(place));
        Ok(controller)
    }

    pub fn promises(&self) -> Promises {
        Promises {
            planned: match self.cluster.backfill {
                Backfill::None => Planned::None,
                Backfill::Easy => Planned::FirstJob,
                Backfill::Conservative => Planned::EveryJob,
            },
            plans_licenses: self.cluster.backfill != Backfill::None,
            window: self.window(),
            resolution: self.resolution(),
            limit_unit: Seconds(1),
            memory_unit: Bytes(1),
            suspended_holds: Holds { cpus: false, ..Holds::EVERYTHING },
            completing_holds: Holds { licenses: true, ..Holds::default() },
            cleaning_holds_licenses: true,
            crash_loses: Seconds::ZERO,
            buffer_lag: Seconds::ZERO,
            keeps_buffer_space: true,
            usage_lasts: self.cluster.priority.filter(|own| own.fair_share > 0).map(|_| Seconds::UNLIMITED),
            ..Promises::default()
        }
    }

    fn window(&self) -> Seconds {
        self.cluster.window.unwrap_or(Cluster::DEFAULT_WINDOW)
    }

    fn resolution(&self) -> Seconds {
        self.cluster.resolution.unwrap_or_default().max(Seconds(1))
    }

    pub fn step(&mut self, at: Seconds, actions: &[Action]) -> Result<Vec<Reply>, TargetError> {
        // A step with nothing to do and no time to pass asks for a whole pass, as a restart runs one.
        self.progress.is_stale |= actions.is_empty() && at <= self.now;
        self.advance(at);
        let mut replies = Vec::with_capacity(actions.len());
        for action in actions {
            replies.push(match self.apply(action) {
                Ok(()) => Reply::Accepted,
                Err(Failure::Refused(why)) => Reply::Refused(why.into()),
                Err(Failure::Died(error)) => return Err(error),
            });
            self.handle_due();
            self.account(replies.last().filter(|reply| reply.is_accepted()).and(Some(action)));
        }
        self.schedule();
        self.account(None);
        // A victim that is requeued may be too late for its deadline.
        while self.alarms.first().is_some_and(|alarm| alarm.0 <= self.now) {
            self.handle_due();
            self.schedule();
            self.account(None);
        }
        Ok(replies)
    }

    fn apply(&mut self, action: &Action) -> Outcome {
        self.check_machine_allows(action)?;
        match action {
            Action::Submit(request) => self.submit(request),
            Action::Cancel(job) => self.cancel(self.job_id(*job)?),
            Action::Finish(finish) => self.finish(self.job_id(finish.job)?, finish.exit),
            Action::EndEpilog(end) => self.end_epilog(self.job_id(end.job)?, end),
            Action::Hold(job) => self.set_held(self.job_id(*job)?, true),
            Action::Release(job) => self.set_held(self.job_id(*job)?, false),
            Action::Requeue(requeue) => self.requeue(self.job_id(requeue.job)?, requeue.hold),
            Action::Suspend(job) => self.suspend(self.job_id(*job)?, false),
            Action::Resume(job) => self.resume(self.job_id(*job)?),
            Action::Update(update) => self.update(self.job_id(update.job)?, update),
            Action::Down(names) => self.down(names),
            Action::Drain(names) => self.drain(names),
            Action::ResumeNode(names) => self.resume_nodes(names),
            Action::UpdateNode(update) => self.node_ids(&update.nodes).map(drop),
            Action::Reconfigure => self.reconfigure(),
            Action::Restart => self.restart(),
            Action::Failover => {
                require(self.cluster.backup, "there is no backup").and_then(|()| self.restart())
            }
            Action::Event(_) => require(false, "there is no such event"),
            Action::Crash => self.crash(),
            Action::Upgrade => self.upgrade(),
            Action::UpdatePartition(update) => self.update_partition(update),
            Action::RemovePartition(name) => self.remove_partition(*name),
            Action::AddNodes(group) => self.add_nodes(group),
            Action::RemoveNodes(names) => self.remove_nodes(names),
            Action::Reserve(reservation) => self.reserve(reservation),
            Action::UpdateReservation(update) => self.update_reservation(update),
            Action::DeleteReservation(name) => self.delete_reservation(*name),
            Action::BlockError(at) => self.block_error(*at),
            Action::ResumeBlock(at) => self.resume_block(*at),
            Action::FreeBlock(at) => self.free_block(*at),
            Action::FailBoot(at) => self.fail_boot(*at),
            Action::SetLimits(update) => self.set_limits(update),
            Action::EndHealthCheck(end) => self.end_health_check(self.job_id(end.job)?, end),
            Action::EndStage(end) => self.end_stage(self.job_id(end.job)?, end),
            Action::CreateBuffer(_) | Action::DestroyBuffer(_) | Action::SetGranularity(_) => {
                self.administer_buffers(action)
            }
            Action::StopDatabase => self.set_database_stopped(true),
            Action::StartDatabase => self.set_database_stopped(false),
        }
    }

    fn job_id(&self, name: Name) -> Outcome<JobId> {
        found(self.job_ids.get(&name).copied(), "there is no such job")
    }
}
