//! `job.health-check`: a health check holds what its job was given, for as long as it runs and no longer.
//!
//! That the counters and the plan respect what it holds is for `counter.*`, `alloc.*` and `plan.*`.

use std::collections::BTreeMap;

use super::scene::Scene;
use super::verdicts::{Verdict, Verdicts};
use crate::catalog::{HealthExcuse, Id, Symptom};
use crate::world::JobChange;
use crate::{Job, JobId};
use schedcheck_models::{Action, Feature, JobState, Name, NameMap, Resources, Seconds, Share, Subject};

#[derive(Default)]
pub(super) struct EndedChecks {
    /// Jobs that are cleaning although no check holds them, and since when.
    let_go: BTreeMap<JobId, Seconds>,
}

impl EndedChecks {
    pub fn check(&mut self, scene: &Scene, verdicts: &mut Verdicts) {
        let world = scene.world;
        if !world.has(Feature::HealthCheck) {
            return;
        }
        for (job, changed) in scene.jobs().filter(|(job, _)| !world.is_unsure(job.subject())) {
            let ended = scene.done_to_job(job).iter().any(|done| matches!(done, Action::EndHealthCheck(_)));
            // The scheduler may hear of the end later.
            let is_held = job.request.health_check.waits() && !ended && !self.let_go.contains_key(&job.id);
            if !(job.shown && job.view.is_cleaning()) {
                self.let_go.remove(&job.id);
            } else if !is_held {
                self.let_go.entry(job.id).or_insert(world.now);
            }
            if is_held && let Some(verdict) = holds_on(scene, job, changed) {
                verdicts.check(Id::HealthCheck, &[job.subject()], verdict);
            }
        }
        for (&id, &since) in self.let_go.iter().filter(|&(_, &since)| world.now > since + world.patience()) {
            let (job, name) = (&world.jobs[id], world.jobs[id].name());
            let stuck =
                || fail!(Symptom::StuckCleaning, "{name} ends with its check, at {since}", "it is cleaning");
            verdicts.check(Id::HealthCheck, &[job.subject()], stuck());
        }
    }
}

fn by_node(shares: &[Share]) -> impl Iterator<Item = (Name, &Resources)> {
    shares.iter().flat_map(|share| share.nodes.iter().map(|&node| (node, &share.each)))
}

/// Absent unless the job's run is over and its check has yet to end.
fn holds_on(scene: &Scene, job: &Job, changed: &JobChange) -> Option<Verdict> {
    let (world, name, before) = (scene.world, job.name(), changed.before.as_ref()?);
    let had = if changed.stopped(job) { &before.shares } else { &before.cleaning };
    // A suspended job has given up its CPUs, and other jobs may have them by now.
    let gave_up_cpus = before.state == JobState::Suspended
        || scene.done_to_job(job).iter().any(|done| matches!(done, Action::Suspend(_)));
    let holds: NameMap<&Resources> = by_node(&job.view.cleaning).filter(|_| job.shown).collect();

    let on_node = |(node, had): (Name, &Resources)| {
        let Some(&held) = holds.get(&node) else {
            fail!(Symptom::LeftBeforeItsCheckEnded, "the check of {name} holds {node}", "it does not");
        };
        let same = held == had
            || gave_up_cpus
                && Resources { cpus: had.cpus, ..held.clone() } == *had
                && world.excuses(HealthExcuse::CpusGivenUp);
        require!(
            same,
            Symptom::HoldsOtherResources,
            "the check of {name} holds {had} on {node}",
            "it holds {held}"
        );
        Ok(())
    };
    let judged = by_node(had).filter(|&(node, _)| !world.is_unsure(Subject::Node(node)));
    let excused = |node: Name| scene.lost_node(node) && world.excuses(HealthExcuse::CheckedNodeLost);
    let mut wrong = judged.map(|share| (share.0, on_node(share))).filter(|(_, verdict)| verdict.is_err());
    (!had.is_empty()).then(|| wrong.find(|&(node, _)| !excused(node)).map_or(Ok(()), |(_, verdict)| verdict))
}
