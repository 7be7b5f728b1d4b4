//! `plan.*`: a waiting job's start does not slip, is kept, is feasible, and comes at last.
//!
//! A claim is opened when a job is surely eligible and promised a start. It is dropped when either
//! comes into doubt, and opened anew after each cause.

mod admission;
mod causes;
mod claim;
mod cut;
mod due;
mod feasible;
mod order;
mod priority;
mod prospects;
mod standing;
mod supply;
mod timeline;
mod victims;
mod witness;

use super::scene::Scene;
use super::verdicts::Verdicts;
use crate::catalog::PlanExcuse;
use crate::{Job, World};
use claim::Claim;
pub(super) use prospects::is_closed;
use schedcheck_models::{JobState, Planned, Seconds, those};
pub(super) use standing::fits_beside_others;
use witness::Need;
pub(super) use witness::{fits_when_empty, needs_reserved_nodes};

#[derive(Default)]
pub(super) struct Claims {
    claims: Vec<Claim>,
    /// Those of the last moment, while a moment is checked. It is kept for its memory.
    old: Vec<Claim>,
    /// The last time at which some job was seen to hold resources past its limit or its end.
    lingered: Seconds,
    admission: admission::Admissions,
    waiting: super::buffer::Waiting,
    gaps: due::Gaps,
    preemptors: victims::Preemptors,
}

impl Claims {
    pub fn check(&mut self, scene: &Scene, verdicts: &mut Verdicts) {
        self.admission.check(scene, verdicts);
        priority::check(scene, verdicts);
        cut::check(scene, verdicts);
        self.preemptors.check(scene, verdicts);
        self.check_claims(scene, verdicts);
    }

    pub fn drop_claims(&mut self, is_dropped: impl Fn(crate::JobId) -> bool) {
        self.claims.retain(|claim| !is_dropped(claim.job));
    }

    pub fn check_claims(&mut self, scene: &Scene, verdicts: &mut Verdicts) {
        let world = scene.world;
        if self.claims.is_empty() && self.waiting.is_empty() && world.queue.is_empty() {
            self.gaps.forget();
            return;
        }
        let overdue = world.running.first().is_some_and(|&(end, _)| end <= world.now);
        let just_left = scene.jobs().any(|(_, changed)| changed.was(JobState::Completing));
        if overdue || just_left || !world.completing.is_empty() || world.has_job_in_grace() {
            self.lingered = world.now;
        }
        // Higher jobs may then move up by less than their rounded starts show, and close a gap between them.
        let plans_may_shift = just_left || scene.jobs().any(|(job, changed)| changed.stopped(job));
        std::mem::swap(&mut self.old, &mut self.claims);
        self.claims.clear();
        let is_blind = world.promises.epilog_is_part_of_run && !world.completing.is_empty();
        if !world.queue.is_empty()
            && (is_paused(world) && world.excuses(PlanExcuse::DeclaredCompletingPause)
                || is_blind && world.excuses(PlanExcuse::DeclaredEpilogAsRun))
        {
            self.gaps.forget();
            return;
        }
        if !world.has_gaps {
            self.gaps.check(scene, verdicts);
        }
        let for_all = if self.old.is_empty() { None } else { causes::for_all(scene) };
        self.old.retain(|claim| {
            !claim.ends(world, for_all.or_else(|| causes::for_job(scene, &world.jobs[claim.job])))
        });
        for (job, _) in scene.started() {
            if let Some(claim) = self.old.iter().find(|claim| claim.job == job.id && claim.first) {
                claim.redeem(scene, job, self.lingered, verdicts);
            }
        }
        let (mut lack_only_buffers, mut first) = (Vec::new(), Vec::new());
        for standing in &standing::standings(scene, world.promises.planned != Planned::EveryJob) {
            let job = &world.jobs[standing.id];
            if super::buffer::excuses_plan(scene, job) {
                let has_nodes = || Need::each(world, job.terms()).any(|need| need.is_met_now());
                let is_plain = standing.first && job.terms().deadline.is_none();
                lack_only_buffers.extend((is_plain && has_nodes()).then_some(job.id));
                continue;
            }
            let kept = (self.old.iter().copied().find(|claim| claim.job == job.id)).filter(|claim| {
                let mut causes = those([
                    (
                        PlanExcuse::HigherPlanChanged,
                        (claim.first, claim.ahead) != (standing.first, standing.ahead),
                    ),
                    (PlanExcuse::RunEndedAhead, !claim.first && plans_may_shift),
                ]);
                !claim.ends(world, causes.next())
            });
            let is_new = kept.is_none();
            let mut claim = kept.unwrap_or_else(|| Claim::open(world, job, standing));
            if standing.first && !is_new {
                order::check(scene, job, claim.due.is_some(), verdicts);
            }
            first.extend((standing.first && world.cluster.preempt.is_some()).then_some((job.id, !is_new)));
            claim.follow(scene, self.lingered, verdicts);
            self.claims.push(claim);
        }
        self.preemptors.follow(scene, &first, verdicts);
        let undisturbed =
            |job: &Job| causes::for_all(scene).or_else(|| causes::for_job(scene, job)).is_none();
        self.waiting.check(scene, &lack_only_buffers, undisturbed, verdicts);
    }
}

/// No claim lasts through a pause that the target has declared.
fn is_paused(world: &World) -> bool {
    let pause = world.promises.leeway.completing_pause;
    pause > Seconds::ZERO
        && world.completing.iter().any(|&id| world.now <= world.jobs[id].since + pause + world.resolution())
}
