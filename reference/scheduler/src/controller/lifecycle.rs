//! The three places through which every run passes: its start, its end and the end of its epilogs.

use schedcheck_models::{Epilog, Hostlist, JobState, Seconds};

use super::Controller;
use super::counters::Cause;
use super::job::{Job, Run};
use crate::JobId;
use crate::backfill::Demand;
use crate::fault::Fault;
use crate::select::{NodeId, Placement};

/// How long a requeued job waits before it may start again, as in Slurm.
const REQUEUE_PAUSE: Seconds = Seconds::minutes(2);

impl Job {
    pub(super) fn count_requeue(&mut self, now: Seconds) {
        self.restarts = self.restarts.saturating_add(1);
        self.begin = self.begin.max(Some(now + REQUEUE_PAUSE));
    }

    pub(super) fn return_to_queue(&mut self) {
        self.state = JobState::Pending;
        (self.run, self.preempted_as) = (None, None);
        if self.terms.partitions != self.partitions {
            self.terms_mut().partitions = self.partitions.clone();
        }
        if !self.several_qos.is_empty() {
            self.terms_mut().several_qos = self.several_qos.clone();
        }
    }

    /// Stays on these nodes alone. With none left and no health check, it ends or waits again.
    pub(super) fn complete_on(&mut self, nodes: Hostlist) {
        self.state = JobState::Completing;
        let run = self.run_mut();
        run.nodes = nodes;
        if run.nodes.is_empty() && run.cleaning.is_empty() {
            run.shares = Vec::new();
            self.state = run.outcome;
        }
        if self.state == JobState::Pending {
            self.return_to_queue();
        }
    }
}

impl Controller {
    pub(super) fn start_run(&mut self, demand: &Demand, limit: Seconds, placement: Placement) {
        let Demand { job: id, partition, .. } = *demand;
        let block = self.provide_block(placement.seat);
        let nodes = self.nodes.names_in_order(&placement.nodes);
        let shares = self.shares(demand, &nodes, &placement);
        let mut run = Run { start: self.now, resumed: self.now, shares, block, nodes, ..Run::default() };
        run.spare_cpus = self.spare_cpus(demand, &placement);
        run.set_end(limit);
        let partition =
            if self.fault.is(Fault::FirstPartitionShown) { self.jobs[id].partitions[0] } else { partition };
        self.change(id, |job| {
            job.state = JobState::Running;
            job.run = Some(run);
            if job.terms.limit != limit || job.terms.partitions != [partition] {
                let terms = job.terms_mut();
                (terms.limit, terms.partitions) = (limit, vec![partition]);
            }
            if !job.terms.several_qos.is_empty() {
                let terms = job.terms_mut();
                (terms.qos, terms.several_qos) = (demand.terms.qos, Vec::new());
            }
        });
    }

    /// Ends a running or suspended job's run. The outcome `Pending` requeues it.
    pub(super) fn end_run(&mut self, id: JobId, outcome: JobState, cause: Cause) {
        let (now, job) = (self.now, &self.jobs[id]);
        let (epilog, names) = (job.epilog, job.run.as_ref().map(|run| run.nodes.clone()).unwrap_or_default());
        let alive: Vec<NodeId> = match epilog {
            Epilog::Instant => Vec::new(),
            _ => self.nodes.known(&names).filter(|node| !self.nodes[*node].down).collect(),
        };
        let waiting = self.nodes.names(alive.iter().copied().filter(|_| epilog.waits()));
        let cleaning = self.to_clean(id);
        self.change_for(cause, id, |job| {
            let run = job.run_mut();
            (run.end, run.outcome, run.cleaning) = (now, outcome, cleaning);
            if outcome == JobState::Pending {
                job.count_requeue(now);
            }
            job.complete_on(waiting);
        });
        if epilog == Epilog::Failing {
            self.fail_epilogs(&alive);
        }
    }

    /// A completing job leaves these nodes, which are sorted.
    pub(super) fn leave_nodes(&mut self, id: JobId, left: &[NodeId]) {
        let Some(run) = &self.jobs[id].run else { return };
        let staying = self.nodes.known(&run.nodes).filter(|node| left.binary_search(node).is_err());
        let staying = self.nodes.names(staying);
        let cleaning = self.left_to_clean(run);
        self.change(id, |job| {
            job.run_mut().cleaning = cleaning;
            job.complete_on(staying);
        });
    }

    pub(super) fn fail_epilogs(&mut self, nodes: &[NodeId]) {
        if !self.fault.is(Fault::FailedEpilogIgnored) {
            self.set_service(nodes, |node| node.drain = true);
        }
    }
}
