//! The part of `plan.progress` that needs no waiting job: an emptied cluster accepts what it accepted before.
//!
//! Requests with a deadline, reservation, dependency, array or buffer are left out, as more than the nodes
//! decides on them. So is a cluster with a reservation.

use crate::catalog::{Id, PlanExcuse, Symptom};
use crate::invariants::scene::Scene;
use crate::invariants::verdicts::Verdicts;
use schedcheck_models::{Action, Reply, Terms};

const REMEMBERED: usize = 16;

#[derive(Default)]
pub(super) struct Admissions {
    /// Since the configuration last changed.
    accepted: Vec<Terms>,
    /// A scheduler may keep a record even of a job that it refused.
    submitted: u64,
}

impl Admissions {
    pub fn check(&mut self, scene: &Scene, verdicts: &mut Verdicts) {
        use Action::{AddNodes, RemoveNodes, RemovePartition, SetLimits, Submit, UpdatePartition};
        let world = scene.world;
        let reconfigured = |action: &Action| {
            matches!(
                action,
                UpdatePartition(_) | RemovePartition(_) | AddNodes(_) | RemoveNodes(_) | SetLimits(_)
            )
        };
        if scene.accepted().any(reconfigured) {
            self.accepted.clear();
        }
        for action in scene.actions {
            if let Submit(request) = action {
                self.submitted += request.job_count();
            }
        }

        let ([Submit(request)], [reply]) = (scene.actions, scene.replies) else { return };
        let timeless =
            request.deadline.is_none() && request.reservation.is_none() && request.dependency.is_empty();
        let was_empty = world.live.iter().all(|&id| world.jobs[id].request.job == request.job)
            && scene.jobs().all(|(_, changed)| changed.before.is_none());
        if !timeless
            || request.array.is_some()
            || request.buffer.is_some()
            || !was_empty && self.accepted.len() == REMEMBERED
        {
            return;
        }
        let terms = world.terms(request);
        if !self.accepted.contains(&terms) {
            // A scheduler may accept a job that could never run, if it does not look at once.
            if reply.is_accepted()
                && self.accepted.len() < REMEMBERED
                && super::fits_when_empty(world, &terms)
            {
                self.accepted.push(terms);
            }
        } else if was_empty && world.reservations.is_empty() {
            let is_full = world.promises.leeway.most_jobs.is_some_and(|most| self.submitted > most);
            let lacks_nodes = || !world.nodes.values().all(|node| node.view.is_in_service());
            if !reply.is_accepted()
                && (is_full && world.excuses_from(Id::Progress, PlanExcuse::DeclaredMostJobs)
                    || lacks_nodes() && world.excuses(PlanExcuse::RefusedWithNodesOut))
            {
                return;
            }
            let verdict = || match reply {
                Reply::Refused(words) => fail!(
                    Symptom::EmptiedClusterRefuses,
                    ("{} is accepted, as the same request was before", request.job),
                    "it was refused: {words}"
                ),
                _ => Ok(()),
            };
            verdicts.check(Id::Progress, &[], verdict());
        }
    }
}
