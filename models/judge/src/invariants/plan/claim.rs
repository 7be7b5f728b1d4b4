//! What one waiting job has been promised since the last cause, and whether that is kept.

use super::feasible;
use super::prospects::soonest;
use super::standing::{Standing, overruns_its_slot};
use super::timeline::is_searchable;
use super::witness::{Need, has_licenses_now};
use crate::catalog::{Excuse, Id, PlanExcuse, Symptom};
use crate::invariants::scene::Scene;
use crate::invariants::verdicts::{Verdict, Verdicts};
use crate::world::switch_wait;
use crate::{Job, JobId, World};
use schedcheck_models::{Backfill, Feature, JobState, JobView, Planned, Seconds, Shape, Terms, those};

#[derive(Clone, Copy)]
pub(super) struct Claim {
    pub job: JobId,
    pub first: bool,
    pub ahead: u64,
    /// When the jobs that were in the way at the opening will all have reached their limits.
    pub due: Option<Seconds>,
    /// The earliest estimate since the opening.
    earliest: Option<Seconds>,
    /// Since when there have been nodes for it.
    startable: Option<Seconds>,
    /// The same, under any number of switches.
    scattered: Option<Seconds>,
    /// Since when the target has said that it is due.
    said_due: Option<Seconds>,
    /// From when on the plan that is shown was surely made after the last cause. Absent once that has come.
    replanned_by: Option<Seconds>,
    /// Under coarse plans: the latest start that was shown for it as a lower job started.
    passed_until: Option<Seconds>,
}

impl Claim {
    pub fn open(world: &World, job: &Job, &Standing { first, ahead, .. }: &Standing) -> Claim {
        let terms = job.terms();
        let plain = first
            && switch_wait(terms).is_none()
            && !(world.meets_a_reservation(terms) && world.excuses(PlanExcuse::BesideReservation));
        let due = plain.then(|| Need::each(world, terms).filter_map(|need| need.is_met_by()).min()).flatten();
        let replanned_by = Some(world.now + world.promises.leeway.replan_delay);
        let (earliest, startable, said_due, passed_until) = (None, None, None, None);
        Claim {
            job: job.id,
            first,
            ahead,
            due,
            earliest,
            startable,
            scattered: None,
            said_due,
            replanned_by,
            passed_until,
        }
    }

    fn has_slipped(&self, world: &World) -> bool {
        let (start, resolution) = (world.jobs[self.job].view.start, world.resolution());
        let latest = self.earliest.map(|earliest| earliest.max(world.now + resolution) + resolution);
        latest.is_some_and(|latest| start.is_none_or(|start| start > latest))
    }

    /// Whether the claim ends for this cause, which is counted for each promise that was broken or due.
    pub fn ends(&self, world: &World, cause: Option<PlanExcuse>) -> bool {
        let Some(cause) = cause else { return false };
        if world.jobs[self.job].is(JobState::Pending) {
            let at_stake = those([
                (Id::NoSlip, self.has_slipped(world)),
                (Id::Kept, self.due.is_some_and(|due| due <= world.now)),
                (Id::Progress, self.startable.is_some()),
            ]);
            for id in at_stake.filter(|id| Excuse::from(cause).ids().contains(id)) {
                world.excuses_from(id, cause);
            }
        }
        true
    }

    /// The job has started. `lingered` is when some job last held resources past its limit or its end.
    pub fn redeem(&self, scene: &Scene, job: &Job, lingered: Seconds, verdicts: &mut Verdicts) {
        let world = scene.world;
        verdicts.check(Id::Progress, &[job.subject()], Ok(()));
        if let Some(due) = self.due.filter(|_| is_planned(world, true) && plans_its_licenses(world, job)) {
            let waiting = job.view.start.unwrap_or(world.now).min(scene.change.then);
            self.check_kept(world, due, waiting, lingered, verdicts);
        }
    }

    /// The job still waits.
    pub fn follow(&mut self, scene: &Scene, lingered: Seconds, verdicts: &mut Verdicts) {
        let (world, job) = (scene.world, &scene.world.jobs[self.job]);
        if self.first {
            let raised = world.with_more_cpus(job);
            self.startable = can_start(world, raised.as_ref().unwrap_or(job.terms()))
                .then(|| self.startable.unwrap_or(world.now));
            let outwaited = self.follow_switch_wait(world, job.terms());
            if let Some(since) = self.startable.into_iter().chain(outwaited).min() {
                verdicts.check(Id::Progress, &[job.subject()], progresses(world, job, since));
            }
        }
        if !is_planned(world, self.first)
            || !plans_its_licenses(world, job) && world.excuses(PlanExcuse::LicensesNotPlanned)
            || switch_wait(job.terms()).is_some()
                && world.excuses_from(Id::NoSlip, PlanExcuse::WaitsForSwitches)
        {
            (self.due, self.earliest) = (self.due.filter(|_| world.promises.planned == Planned::None), None);
            return;
        }
        self.due = self
            .due
            .filter(|&due| meets_deadline(world, job.terms(), due) && is_in_window(world, Id::Kept, due));
        if let Some(due) = self.due.filter(|&due| due <= world.now) {
            // A lower job that has its nodes may well end before the job is next seen.
            let free = is_searchable(world).then(|| soonest(world, job, &|_| false)).flatten();
            self.check_kept(world, due, free.unwrap_or(world.now), lingered, verdicts);
        }
        if !world.has(Feature::Estimates) {
            return;
        }
        if world.promises.leeway.coarse_plans {
            self.follow_running_jobs(scene, job);
        }
        if world.plan_is_stale {
            return;
        }
        if self.replanned_by.is_some_and(|time| world.now < time) {
            world.excuses_from(Id::NoSlip, PlanExcuse::DeclaredReplanDelay);
            return;
        }
        let is_new = self.replanned_by.take().is_some();
        let promised = self.follow_estimate(world, job, verdicts);
        let is_due =
            self.first && self.startable.is_none() && job.view.start.is_some_and(|start| start <= world.now);
        let waits_for_nothing =
            is_due && !(lingered >= world.now && world.excuses_from(Id::Feasible, PlanExcuse::JobLingers));
        self.said_due = waits_for_nothing.then(|| self.said_due.unwrap_or(world.now));
        let replanned = || scene.jobs().any(|(other, _)| other.id == job.id);
        if let Some(start) = promised.filter(|_| is_new || self.said_due.is_some() || replanned()) {
            feasible::check(world, job, start, self.said_due, verdicts);
        }
    }

    /// Since when the job should have taken any nodes. Its wait begins, at the latest, when there are some.
    fn follow_switch_wait(&mut self, world: &World, terms: &Terms) -> Option<Seconds> {
        let wait = switch_wait(terms)?;
        let shape = terms.shape.as_deref().map(|shape| Shape { switches: None, ..shape.clone() }.into());
        let has_nodes = can_start(world, &Terms { shape, ..terms.clone() });
        self.scattered = has_nodes.then(|| self.scattered.unwrap_or(world.now));
        Some(self.scattered? + wait + world.patience()).filter(|&since| since <= world.now)
    }

    /// A coarse plan is a promise only while the running jobs and their ends stay the same.
    fn follow_running_jobs(&mut self, scene: &Scene, job: &Job) {
        let world = scene.world;
        let run = |view: &JobView| view.state.is_on_nodes().then_some((view.state, view.end));
        if scene.jobs().any(|(other, changed)| changed.before.as_ref().and_then(run) != run(&other.view)) {
            _ = self.has_slipped(world) && world.excuses_from(Id::NoSlip, PlanExcuse::DeclaredCoarsePlans);
            // The plan that this moment shows may be from before the change.
            let delay = world.promises.leeway.replan_delay.max(Seconds(1));
            (self.earliest, self.replanned_by) = (None, Some(world.now + delay));
        }
        if scene.started().next().is_some() {
            self.passed_until = self.passed_until.max(job.view.start);
        }
    }

    /// The job was last seen waiting at `waiting`, or has no nodes until then.
    fn check_kept(
        &self,
        world: &World,
        due: Seconds,
        waiting: Seconds,
        lingered: Seconds,
        verdicts: &mut Verdicts,
    ) {
        let job = &world.jobs[self.job];
        // The plan may be off by one resolution, and a lower job that it let in may be ended late.
        let is_late = |from: Seconds| waiting > from + world.patience() + world.resolution();
        let lingers = || world.excuses_from(Id::Kept, PlanExcuse::JobLingers);
        if !world.completing.is_empty() {
            // No start can be late for as long as a job is completing.
            _ = is_late(due) && lingers();
            return;
        }
        let how =
            if waiting > world.now { "lower jobs have its nodes until" } else { "it was still waiting at" };
        let kept = || {
            let is_within_plan = self.passed_until.is_some_and(|start| !is_late(start));
            require!(
                !is_late(due) || !is_late(lingered) && lingers(),
                if is_within_plan { Symptom::PassedWithinACoarsePlan } else { Symptom::StillWaiting },
                ("{} starts at {due}, when the jobs that were in its way have ended", job.name()),
                "{how} {waiting}"
            );
            Ok(())
        };
        verdicts.check(Id::Kept, &[job.subject()], kept());
    }

    /// Returns the job's estimate, if that is a promise.
    fn follow_estimate(&mut self, world: &World, job: &Job, verdicts: &mut Verdicts) -> Option<Seconds> {
        let slot_ends = !self.first || !world.reservations.is_empty();
        if let Some(earliest) = self.earliest {
            let mut causes = those([
                (PlanExcuse::DeadlineAtRisk, !meets_deadline(world, job.terms(), earliest)),
                (PlanExcuse::DueJobLosesSlot, slot_ends && earliest <= world.now + world.resolution()),
            ]);
            match (causes.next(), self.has_slipped(world)) {
                (Some(cause), has_slipped) => {
                    self.earliest = None;
                    _ = has_slipped && world.excuses_from(Id::NoSlip, cause);
                }
                (None, true) => verdicts.check(Id::NoSlip, &[job.subject()], slip(job, earliest)),
                (None, false) => verdicts.check(Id::NoSlip, &[job.subject()], Ok(())),
            }
        }
        let start = job.view.start?;
        if !meets_deadline(world, job.terms(), start)
            && world.excuses_from(Id::NoSlip, PlanExcuse::DeadlineAtRisk)
            || !is_in_window(world, Id::NoSlip, start)
        {
            return None;
        }
        if start + world.resolution() >= world.now
            && self.earliest.is_none_or(|earliest| start < earliest)
            && !(slot_ends
                && overruns_its_slot(world, job, start)
                && world.excuses(PlanExcuse::StartRestsOnRounding))
        {
            self.earliest = Some(start);
        }
        Some(start)
    }
}

/// How far inside a deadline or the window a start must lie to be sure.
fn margin(world: &World) -> Seconds {
    world.patience() + world.patience()
}

fn meets_deadline(world: &World, terms: &Terms, start: Seconds) -> bool {
    terms.deadline.is_none_or(|deadline| start.max(world.now) + terms.limit + margin(world) <= deadline)
}

fn is_in_window(world: &World, id: Id, start: Seconds) -> bool {
    start + margin(world) <= world.now + world.promises.window
        || !world.excuses_from(id, PlanExcuse::BeyondDeclaredWindow)
}

fn is_planned(world: &World, first: bool) -> bool {
    match world.promises.planned {
        Planned::None => false,
        Planned::FirstJob => first,
        Planned::EveryJob => true,
    }
}

fn plans_its_licenses(world: &World, job: &Job) -> bool {
    world.promises.plans_licenses || has_licenses_now(world, job.terms())
}

fn can_start(world: &World, terms: &Terms) -> bool {
    let met = || Need::each(world, terms).map(|need| need.is_met_now());
    let holds_itself_up = || {
        let passes_none = world.cluster.backfill == Backfill::None || world.promises.leeway.never_backfills;
        passes_none && terms.partitions.len() > 1 && !met().all(|met| met)
    };
    met().any(|met| met)
        && (meets_deadline(world, terms, world.now)
            || !world.excuses_from(Id::Progress, PlanExcuse::DeadlineAtRisk))
        && !(holds_itself_up() && world.excuses(PlanExcuse::WaitsInOtherPartition))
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

fn slip(job: &Job, earliest: Seconds) -> Verdict {
    let expected = format!("{} is expected to start at {earliest}", job.name());
    let Some(start) = job.view.start else {
        fail!(Symptom::ExpectedStartVanished, "{expected}", "it has no expected start");
    };
    let on = if job.view.planned.is_empty() { String::new() } else { format!(" on {}", job.view.planned) };
    fail!(Symptom::ExpectedStartSlipped, "{expected}", "it is expected at {start}{on}")
}
