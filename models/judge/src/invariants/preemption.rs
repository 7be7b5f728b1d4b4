//! `job.preemption`: a job is preempted only for one that may preempt it, and a suspended victim resumes.
//!
//! Which victims are picked, and how many, is the scheduler's choice.

use std::collections::BTreeMap;

use super::lifecycle::is_preempted;
use super::scene::Scene;
use super::verdicts::{Verdict, Verdicts};
use crate::JobId;
use crate::catalog::{Id, Symptom};
use schedcheck_models::{Action, JobState, JobView, Seconds, Subject, Terms};

#[derive(Default)]
pub(super) struct Victims {
    /// Suspended victims, and since when each has had its nodes to itself.
    victims: BTreeMap<JobId, Option<Seconds>>,
}

impl Victims {
    pub fn check(&mut self, scene: &Scene, verdicts: &mut Verdicts) {
        let world = scene.world;
        if world.cluster.preempt.is_none() {
            return;
        }
        // The rules may have changed after a preemption, within the same moment.
        let rules_changed = scene.accepted().any(|action| matches!(action, Action::UpdatePartition(_)));
        for (job, changed) in scene.jobs() {
            if !scene.done_to_job(job).is_empty() {
                self.victims.remove(&job.id);
            }
            let Some(before) = &changed.before else { continue };
            let nodes = before.nodes.names.iter().map(|&node| Subject::Node(node));
            if is_preempted(scene, job, changed) && !nodes.chain([job.subject()]).any(|s| world.is_unsure(s))
            {
                if !rules_changed {
                    verdicts.check(Id::Preemption, &[job.subject()], has_preemptor(scene, before));
                }
                if job.is(JobState::Suspended) {
                    self.victims.insert(job.id, None);
                }
            }
        }
        self.victims.retain(|&id, _| world.jobs[id].is(JobState::Suspended));
        for (&id, alone_since) in &mut self.victims {
            let job = &world.jobs[id];
            let mut nodes = job.view.nodes.names.iter().filter_map(|node| world.nodes.get(node));
            let alone = nodes.all(|node| node.tenants.len() == 1 && node.view.is_in_service());
            *alone_since = alone.then(|| alone_since.unwrap_or(world.now));
            if let Some(since) = alone_since.filter(|&since| world.now > since + world.patience()) {
                let stuck = || {
                    let name = job.name();
                    fail!(
                        Symptom::VictimNotResumed,
                        "{name} resumes: its nodes have been free since {since}",
                        "it is suspended"
                    )
                };
                verdicts.check(Id::Preemption, &[job.subject()], stuck());
            }
        }
    }
}

fn has_preemptor(scene: &Scene, victim: &JobView) -> Verdict {
    let world = scene.world;
    let earlier = scene.jobs().filter_map(|(_, changed)| changed.before.as_ref());
    let changed = scene.jobs().map(|(job, _)| &job.view);
    let alive = world.live.iter().map(|&id| &world.jobs[id].view);
    let mut others = changed.chain(earlier).chain(alive).filter(|other| other.job != victim.job);
    // A job that has started no longer shows the partition by whose tier it preempted.
    let by_another_partition = scene.jobs().any(|(job, _)| {
        let asked = Terms { partitions: job.request.partition.clone(), ..job.terms().clone() };
        job.name() != victim.job && world.may_preempt(&asked, &victim.terms)
    });
    require!(
        by_another_partition || others.any(|other| world.may_preempt(&other.terms, &victim.terms)),
        Symptom::PreemptedWithoutAPreemptor,
        ("{} runs on, as no job may preempt it", victim.job),
        "it was stopped"
    );
    Ok(())
}
