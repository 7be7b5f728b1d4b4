//! `job.preemption`: a job is preempted only for one that may preempt it, and a suspended victim resumes.
//!
//! Whether a victim was needed is for `plan.preemption`.

use std::collections::BTreeMap;

use super::scene::Scene;
use super::time_limit::{AS_GOOD_AS_NEVER, may_have_run_out};
use super::verdicts::{Verdict, Verdicts};
use crate::catalog::{Id, JobExcuse, PlanExcuse, Symptom};
use crate::world::JobChange;
use crate::{Job, JobId, World};
use schedcheck_models::{
    Action, JobState, JobView, PreemptBy, PreemptMode, Preemption, Seconds, Subject, Terms,
};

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

        let rules_changed = scene.accepted().any(|action| matches!(action, Action::UpdatePartition(_)));
        for (job, changed) in scene.jobs() {
            if !scene.done_to_job(job).is_empty() {
                self.victims.remove(&job.id);
            }
            let Some(before) = &changed.before else { continue };
            let nodes = before.nodes.names.iter().map(|&node| Subject::Node(node));
            let is_sure = !nodes.chain([job.subject()]).any(|subject| world.is_unsure(subject));
            let grace = world.grace_time(&before.terms);
            if is_sure && grace > Seconds::ZERO && is_preempted(scene, job, changed) {
                verdicts.check(Id::Preemption, &[job.subject()], had_its_grace(scene, before, grace));
            }
            if is_sure && is_chosen(scene, job, changed) {
                if !(rules_changed && world.excuses(JobExcuse::TiersChangedAtOnce)) {
                    let verdict = has_preemptor(scene, before);
                    if verdict.is_ok() || !waits_its_turn(world, job, Id::Preemption) {
                        verdicts.check(Id::Preemption, &[job.subject()], verdict);
                    }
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

/// Whether only preemption can explain that a job stopped running in this moment.
pub(super) fn is_preempted(scene: &Scene, job: &Job, changed: &JobChange) -> bool {
    let Some(before) = changed.before.as_ref().filter(|before| before.state == JobState::Running) else {
        return false;
    };
    let otherwise = !scene.done_to_job(job).is_empty()
        || before.nodes.names.iter().any(|&node| scene.lost_node(node))
        || scene.world.lost_block(before)
        || scene.accepted().any(|action| matches!(action, Action::RemovePartition(_)))
        || scene.world.lost_reservation(scene.change, job)
        || may_have_run_out(scene, job, changed, AS_GOOD_AS_NEVER);
    job.shown && (changed.stopped(job) || job.is(JobState::Suspended)) && !otherwise
}

/// Whether the job was seen to be picked as a victim in this moment. With a grace time, it stops only later.
pub(super) fn is_chosen(scene: &Scene, job: &Job, changed: &JobChange) -> bool {
    let Some(before) = changed.before.as_ref().filter(|before| before.preempted.is_none()) else {
        return false;
    };
    match job.view.preempted.filter(|_| job.is(JobState::Running)) {
        Some(_) => before.state == JobState::Running && !changed.started(job),
        None => is_preempted(scene, job, changed) && scene.world.grace_time(&before.terms) == Seconds::ZERO,
    }
}

fn had_its_grace(scene: &Scene, victim: &JobView, grace: Seconds) -> Verdict {
    let (now, until) = (scene.world.now, victim.preempted.unwrap_or(scene.change.then) + grace);
    require!(
        until <= now + scene.world.resolution(),
        Symptom::GraceTimeCutShort,
        ("{} runs on for its grace time of {grace}, until {until}", victim.job),
        "it was stopped by {now}"
    );
    Ok(())
}

/// Whether the target has the excuse that the job was suspended for another's turn on its nodes.
pub(super) fn waits_its_turn(world: &World, job: &Job, id: Id) -> bool {
    let mut nodes = job.view.nodes.names.iter().filter_map(|node| world.nodes.get(node));
    world.cluster.preempt == Some(Preemption { by: PreemptBy::Qos, mode: PreemptMode::Suspend })
        && job.is(JobState::Suspended)
        && nodes.any(|node| node.tenants.len() > 1)
        && world.excuses_from(id, PlanExcuse::SuspendsByTurns)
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
