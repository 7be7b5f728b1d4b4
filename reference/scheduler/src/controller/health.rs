//! The node health check. From the end of a run until the check ends, the job keeps what it held.

use schedcheck_models::{EndHealthCheck, Hostlist, JobState, Resources, Seconds, Share};

use super::counters::Cause;
use super::job::Run;
use super::{Controller, Outcome, require};
use crate::JobId;
use crate::fault::Fault;
use crate::select::{NodeId, Nodes, Sign, Tenant};

/// The same shares, without the nodes that are down.
fn on_live_nodes(shares: &[Share], nodes: &Nodes) -> Vec<Share> {
    let live = |share: &Share| Share {
        nodes: nodes.names(nodes.known(&share.nodes).filter(|&node| !nodes[node].down)),
        ..share.clone()
    };
    shares.iter().map(live).filter(|share| !share.nodes.is_empty()).collect()
}

impl Controller {
    /// What the check of a job will hold if its run ends now. A suspended job has no CPUs to keep.
    pub(super) fn to_clean(&self, id: JobId) -> Vec<Share> {
        let job = &self.jobs[id];
        let Some(run) = job.run.as_ref().filter(|_| job.has_health_check) else { return Vec::new() };
        let mut shares = on_live_nodes(&run.shares, &self.nodes);
        if job.state == JobState::Suspended {
            shares.iter_mut().for_each(|share| (share.each.cpus, share.cpu_ids) = (0, Vec::new()));
        }
        shares
    }

    /// What the check of a completing job still holds, now that nodes may have gone down.
    pub(super) fn left_to_clean(&self, run: &Run) -> Vec<Share> {
        on_live_nodes(&run.cleaning, &self.nodes)
    }

    pub(super) fn book_cleaning(&mut self, id: JobId, sign: Sign, cause: Cause) {
        let Some(run) = &self.jobs[id].run else { return };
        // The check may end at any time, so the plan counts on it as it does on an epilog.
        let leaves = if self.fault.is(Fault::HealthCheckSlip) { Seconds::UNLIMITED } else { Seconds::ZERO };
        let names: Hostlist = run.cleaning.iter().flat_map(|share| share.nodes.iter().copied()).collect();
        match sign {
            Sign::Add => self.nodes.departures.insert((leaves, id), self.nodes.ids_of(&names)),
            Sign::Remove => self.nodes.departures.remove(&(leaves, id)),
        };
        let completing: Vec<NodeId> = self.nodes.resolve(&run.nodes).unwrap_or_default();
        for share in &run.cleaning {
            let is_left_out = self.fault.is(Fault::CleaningUnderflow) && cause == Cause::Rebuild;
            let counted = if is_left_out { Resources::default() } else { share.each.clone() };
            for node in self.nodes.known(&share.nodes).collect::<Vec<_>>() {
                let in_epilog = completing.binary_search(&node).is_ok();
                let tenant = Tenant {
                    job: id,
                    state: JobState::Completing,
                    leaves,
                    holds: share.each.clone(),
                    in_epilog,
                };
                self.nodes.book(&[node], &tenant, &counted, sign, &mut self.complaints);
            }
        }
    }

    pub(super) fn end_health_check(&mut self, id: JobId, end: &EndHealthCheck) -> Outcome {
        let run = self.jobs[id].run.as_ref();
        require(
            run.is_some_and(|run| run.nodes.is_empty() && !run.cleaning.is_empty()),
            "no health check runs",
        )?;
        if !end.down.is_empty() && !self.fault.is(Fault::FailedHealthCheckIgnored) {
            self.down(&end.down)?;
        }
        self.release_cleaning(id);
        Ok(())
    }

    /// After a restart the checks go on, as they are saved with their jobs.
    pub(super) fn resume_health_checks(&mut self) {
        if self.fault.is(Fault::RestartEndsHealthChecks) {
            self.live_jobs().into_iter().for_each(|id| self.release_cleaning(id));
        }
    }

    fn release_cleaning(&mut self, id: JobId) {
        if let Some(run) = self.jobs[id].run.as_ref().filter(|run| !run.cleaning.is_empty()) {
            let in_epilog = run.nodes.clone();
            self.change(id, |job| {
                job.run_mut().cleaning.clear();
                job.complete_on(in_epilog);
            });
        }
    }

    /// The CPUs of a node that running jobs hold. A node in its health check reads idle.
    pub(super) fn running_cpus(&self, node: NodeId) -> u64 {
        let node = &self.nodes[node];
        let cleaning = node.tenants.iter().filter(|tenant| tenant.state == JobState::Completing);
        cleaning.fold(node.used.cpus, |cpus, tenant| cpus.saturating_sub(tenant.holds.cpus))
    }
}
