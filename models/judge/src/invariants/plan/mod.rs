//! `plan.*`: a waiting job's start does not slip, is kept, is feasible, and comes at last.
//!
//! A claim is opened when a job is surely eligible and promised a start. It is dropped when either
//! comes into doubt, and opened anew after each cause.

mod admission;
mod causes;
mod feasible;
mod order;
mod priority;
mod standing;
mod witness;

use super::scene::Scene;
use super::verdicts::{Verdict, Verdicts};
use crate::catalog::{Id, Symptom};
use crate::{Job, JobId, World};
use schedcheck_models::{Backfill, Feature, JobState, Planned, Seconds, Subject};
use standing::Standing;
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
}

#[derive(Clone, Copy)]
struct Claim {
    job: JobId,
    first: bool,
    ahead: u64,
    /// When the jobs that were in the way at the opening will all have reached their limits.
    due: Option<Seconds>,
    /// The earliest estimate since the opening.
    earliest: Option<Seconds>,
    /// Since when there have been nodes for it.
    startable: Option<Seconds>,
    /// Since when the target has said that it is due.
    said_due: Option<Seconds>,
}

impl Claims {
    pub fn check(&mut self, scene: &Scene, verdicts: &mut Verdicts) {
        let world = scene.world;
        self.admission.check(scene, verdicts);
        priority::check(scene, verdicts);
        if self.claims.is_empty() && self.waiting.is_empty() && world.queue.is_empty() {
            return;
        }
        let overdue = world.running.first().is_some_and(|&(end, _)| end <= world.now);
        let just_left = scene.jobs().any(|(_, changed)| changed.was(JobState::Completing));
        if overdue || just_left || !world.completing.is_empty() {
            self.lingered = world.now;
        }
        // Higher jobs may then move up by less than their rounded starts show, and close a gap between them.
        let plans_may_shift = just_left || scene.jobs().any(|(job, changed)| changed.stopped(job));
        std::mem::swap(&mut self.old, &mut self.claims);
        self.claims.clear();
        if is_paused(world) {
            return;
        }
        let cause_for_all = !self.old.is_empty() && causes::for_all(scene);
        self.old.retain(|claim| !cause_for_all && !causes::for_job(scene, &world.jobs[claim.job]));
        for (job, _) in scene.started() {
            if let Some(claim) = self.old.iter().find(|claim| claim.job == job.id && claim.first) {
                let report = &mut Report::on(world, job, verdicts);
                report.check(Id::Progress, Ok(()));
                if let Some(due) = claim.due.filter(|_| is_promised(world, job, true) && may_be_late(world)) {
                    report.check(
                        Id::Kept,
                        self.kept(world, job, due, job.view.start.unwrap_or(world.now), scene.change.then),
                    );
                }
            }
        }
        let mut lack_only_buffers = Vec::new();
        for standing in &standing::standings(scene, world.promises.planned != Planned::EveryJob) {
            let job = &world.jobs[standing.id];
            if super::buffer::excuses_plan(scene, job) {
                let has_nodes = || Need::each(world, job.terms()).any(|need| need.is_met_now());
                let is_plain = standing.first && job.terms().deadline.is_none();
                lack_only_buffers.extend((is_plain && has_nodes()).then_some(job.id));
                continue;
            }
            let kept = (self.old.iter().copied().find(|claim| claim.job == job.id))
                .filter(|claim| (claim.first, claim.ahead) == (standing.first, standing.ahead))
                .filter(|claim| claim.first || !plans_may_shift);
            let report = &mut Report::on(world, job, verdicts);
            let is_new = kept.is_none();
            let mut claim = kept.unwrap_or_else(|| Claim::open(world, job, standing));
            if standing.first && !is_new {
                order::check(scene, job, claim.due.is_some(), report);
            }
            self.follow(scene, job, &mut claim, is_new, report);
            self.claims.push(claim);
        }
        let undisturbed = |job: &Job| !causes::for_all(scene) && !causes::for_job(scene, job);
        self.waiting.check(scene, &lack_only_buffers, undisturbed, verdicts);
    }

    fn follow(&self, scene: &Scene, job: &Job, claim: &mut Claim, is_new: bool, report: &mut Report) {
        let (world, terms) = (scene.world, job.terms());
        let now = world.now;
        let margin = world.patience() + world.patience();
        let in_time = |start: Seconds| {
            terms.deadline.is_none_or(|deadline| start.max(now) + terms.limit + margin <= deadline)
        };
        let promised = |start: Seconds| in_time(start) && start + margin <= now + world.promises.window;

        if claim.first {
            // Without backfill, a job that waits in one partition holds up the nodes that it shares with another.
            let mut met = Need::each(world, terms).map(|need| need.is_met_now());
            let strict = world.cluster.backfill == Backfill::None || world.promises.leeway.never_backfills;
            let startable = in_time(now) && if strict { met.all(|met| met) } else { met.any(|met| met) };
            claim.startable = startable.then(|| claim.startable.unwrap_or(now));
            if let Some(since) = claim.startable {
                report.check(Id::Progress, progresses(world, job, since));
            }
        }
        if !is_promised(world, job, claim.first) {
            (claim.due, claim.earliest) =
                (claim.due.filter(|_| world.promises.planned == Planned::None), None);
            return;
        }
        claim.due = claim.due.filter(|&due| promised(due));
        if let Some(due) = claim.due.filter(|&due| due <= now && may_be_late(world)) {
            report.check(Id::Kept, self.kept(world, job, due, now, now));
        }
        if !world.has(Feature::Estimates) {
            return;
        }

        let estimate = job.view.start;
        // A job that is due and cannot start may lose its slot to a reservation or a higher job that comes next.
        let slot_ends = !claim.first || !world.reservations.is_empty();
        let may_miss_slot = |earliest: Seconds| slot_ends && earliest <= now + world.resolution();
        claim.earliest = claim.earliest.filter(|&earliest| in_time(earliest) && !may_miss_slot(earliest));
        if let Some(earliest) = claim.earliest {
            report.check(Id::NoSlip, has_not_slipped(world, job, earliest));
        }
        if let Some(start) = estimate.filter(|&start| promised(start) && start + world.resolution() >= now)
            && claim.earliest.is_none_or(|earliest| start < earliest)
            && !(slot_ends && standing::overruns_its_slot(world, job, start))
        {
            claim.earliest = Some(start);
        }

        let waits_for_nothing = self.lingered < now && claim.startable.is_none();
        claim.said_due = (claim.first && estimate.is_some_and(|start| start <= now) && waits_for_nothing)
            .then(|| claim.said_due.unwrap_or(now));
        let replanned = || scene.jobs().any(|(other, _)| other.id == job.id);
        if let Some(start) = estimate.filter(|&start| promised(start))
            && (is_new || claim.said_due.is_some() || replanned())
        {
            feasible::check(world, job, start, claim.said_due, report);
        }
    }

    /// The job was last seen waiting at `waiting`, and starts no sooner than `start`.
    fn kept(&self, world: &World, job: &Job, due: Seconds, start: Seconds, waiting: Seconds) -> Verdict {
        // The plan may be off by one resolution, and a lower job that it let in may be ended late.
        let latest = due.max(self.lingered) + world.patience() + world.resolution();
        let name = job.name();
        require!(
            start.min(waiting) <= latest,
            Symptom::StillWaiting,
            "{name} starts at {due}, when the jobs that were in its way have ended",
            "it was still waiting at {waiting}"
        );
        Ok(())
    }
}

impl Claim {
    fn open(world: &World, job: &Job, standing: &Standing) -> Claim {
        let terms = job.terms();
        // Which nodes a scheduler keeps for a job beside a reservation or a suspended job is its choice.
        let plain = standing.first && !witness::meets_a_reservation(world, terms);
        let due = plain.then(|| Need::each(world, terms).filter_map(|need| need.is_met_by()).min()).flatten();
        Claim {
            job: job.id,
            first: standing.first,
            ahead: standing.ahead,
            due,
            earliest: None,
            startable: None,
            said_due: None,
        }
    }
}

/// No claim lasts through a pause that the target has declared.
fn is_paused(world: &World) -> bool {
    let pause = world.promises.leeway.completing_pause;
    pause > Seconds::ZERO
        && world.completing.iter().any(|&id| world.now <= world.jobs[id].since + pause + world.resolution())
}

fn is_promised(world: &World, job: &Job, first: bool) -> bool {
    let planned = match world.promises.planned {
        Planned::None => false,
        Planned::FirstJob => first,
        Planned::EveryJob => true,
    };
    planned && (world.promises.plans_licenses || witness::has_licenses_now(world, job.terms()))
}

/// A job that is completing puts off what is due for as long as it stays, so no start can be late meanwhile.
fn may_be_late(world: &World) -> bool {
    world.completing.is_empty()
}

fn progresses(world: &World, job: &Job, since: Seconds) -> Verdict {
    let name = job.name();
    require!(
        world.now <= since + world.patience(),
        Symptom::WaitsBesideFreeNodes,
        "{name} starts: it is first, and there have been nodes for it since {since}",
        "it is still waiting"
    );
    Ok(())
}

fn has_not_slipped(world: &World, job: &Job, earliest: Seconds) -> Verdict {
    let name = job.name();
    let latest = earliest.max(world.now + world.resolution()) + world.resolution();
    let Some(start) = job.view.start else {
        fail!(
            Symptom::ExpectedStartVanished,
            "{name} is expected to start at {earliest}",
            "it has no expected start"
        );
    };
    let on = || if job.view.planned.is_empty() { String::new() } else { format!(" on {}", job.view.planned) };
    require!(
        start <= latest,
        Symptom::ExpectedStartSlipped,
        "{name} is expected to start at {earliest}",
        ("it is expected at {start}{}", on())
    );
    Ok(())
}

/// Reports on one waiting job, as a consequence if anything tainted could hold it up.
struct Report<'a> {
    verdicts: &'a mut Verdicts,
    subject: Subject,
    tainted: bool,
}

impl<'a> Report<'a> {
    fn on(world: &World, job: &Job, verdicts: &'a mut Verdicts) -> Report<'a> {
        let terms = job.terms();
        let tainted = verdicts.tainted.iter().any(|&subject| match subject {
            Subject::Job(name) => {
                world.job(name).is_some_and(|other| !other.shown || !other.view.state.has_ended())
            }
            Subject::Node(name) => world.nodes.get(&name).is_none_or(|node| {
                terms.partitions.iter().any(|partition| node.memberships.partitions.contains(partition))
            }),
            Subject::License(name) => terms.licenses.contains_key(&name),
            Subject::Buffer(_) | Subject::Pool(_) => job.request.buffer.is_some(),
            Subject::Partition(name) => terms.partitions.contains(&name),
            Subject::Scope(scope) => world.scopes(terms).contains(&scope),
            Subject::Books(_) => false,
            Subject::Reservation(_) | Subject::Controller => true,
        });
        Report { verdicts, subject: job.subject(), tainted }
    }

    fn check(&mut self, id: Id, verdict: Verdict) {
        self.verdicts.check_unless(self.tainted, id, &[self.subject], verdict);
    }
}
