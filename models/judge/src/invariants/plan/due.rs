//! `plan.backfill` and `plan.earliest`: a job starts, or is planned, in the first gap that the judge finds for it.

use smallvec::SmallVec;

use super::standing::{
    is_surely_eligible, is_surely_lower, is_too_deep, limit_may_be_in_the_way, may_be_eligible,
};
use super::timeline::{Keep, Keeper, Lead, Timeline, is_searchable, lacking_nodes, not_behind};
use crate::catalog::{Id, PlanExcuse, Symptom};
use crate::invariants::scene::Scene;
use crate::invariants::verdicts::{Verdict, Verdicts};
use crate::world::switch_wait;
use crate::{Job, JobId, World};
use schedcheck_models::{Feature, Planned, Seconds};

/// How many jobs are looked at, from the head of the queue.
const LOOKED_AT: usize = 12;

type Keeps<'a> = SmallVec<[Keep<'a>; LOOKED_AT]>;

/// A start that the judge has found for a job, and that the target neither makes nor shows.
#[derive(Clone, Copy)]
struct Missed {
    job: JobId,
    since: Seconds,
    /// Absent: at once.
    start: Option<Seconds>,
}

#[derive(Default)]
pub(super) struct Gaps {
    missed: Vec<Missed>,
}

impl Gaps {
    pub fn forget(&mut self) {
        self.missed.clear();
    }

    pub fn check(&mut self, scene: &Scene, verdicts: &mut Verdicts) {
        let world = scene.world;
        let mut old = std::mem::take(&mut self.missed);
        if world.promises.planned == Planned::None || !is_searchable(world) {
            return;
        }
        old.retain(|missed| {
            world.live.contains(&missed.job)
                && !scene.rebuilt
                && scene.done_to_job(&world.jobs[missed.job]).is_empty()
        });
        let head = || world.queue.iter().take(LOOKED_AT).map(|&(_, id)| &world.jobs[id]);
        for (job, _) in scene.started() {
            if head().any(|other| is_surely_lower(world, &job.view, &other.view)) {
                verdicts.check(Id::Backfill, &[job.subject()], Ok(()));
            }
        }
        let mut known = SmallVec::<[(JobId, Option<Keeper>); LOOKED_AT]>::new();
        // Behind the only plan, a job is owed nothing but a start now. The other condition keeps an excuse's count.
        let has_one_plan = world.promises.planned == Planned::FirstJob && !world.promises.keeps_for_limited();
        let lead = head()
            .next()
            .filter(|_| has_one_plan && world.queue.len() > 1)
            .and_then(|job| Lead::of(world, job));
        for job in head().filter(|job| job.request.buffer.is_none() && is_surely_eligible(world, job)) {
            let Some(before) = not_behind(world, job) else { break };
            if let Some(lead) = &lead
                && !is_twin(lead.job(), job)
                && world.compete(lead.job().terms(), job.terms())
                && lead.shuts_out(world, job.terms())
            {
                continue;
            }
            let rivals = before
                .clone()
                .filter(|other| other.id != job.id && world.compete(other.terms(), job.terms()));
            let mut places = SmallVec::<[usize; LOOKED_AT]>::new();
            for rival in rivals.clone().filter(|rival| !is_twin(rival, job)) {
                places.push(known.iter().position(|&(id, _)| id == rival.id).unwrap_or_else(|| {
                    known.push((rival.id, Keeper::of(world, rival)));
                    known.len() - 1
                }));
            }
            let keepers = || places.iter().filter_map(|&place| known[place].1.as_ref());
            let all_keeps = || keepers().filter_map(|keeper| keeper.keep(world));
            let has_room_beside = |keeps: Keeps| Timeline { world, job, keeps: &keeps }.has_room_now();
            // For most jobs, the plans that are shown already leave no room.
            let may_have_room = job.terms().shape.is_some()
                || lacking_nodes(world, job.terms()) == 0
                    && has_room_beside(keepers().filter_map(|keeper| keeper.shown).collect());
            let is_exempt = |id| {
                limit_may_be_in_the_way(world, job.terms())
                    && world.excuses_from(id, PlanExcuse::LimitInTheWay)
                    || is_too_deep(scene, job, before.clone())
                        && world.excuses_from(id, PlanExcuse::BeyondDeclaredDepth)
            };
            let earlier = old.iter().find(|missed| missed.job == job.id);
            if may_have_room && has_room_beside(all_keeps().collect()) {
                // `plan.progress` answers for the first job.
                let is_first = !rivals.clone().any(|rival| may_be_eligible(world, rival));
                if !is_first && !is_exempt(Id::Backfill) {
                    self.follow_gap(world, job, earlier, verdicts);
                }
            } else if world.has(Feature::Estimates)
                && switch_wait(job.terms()).is_none()
                && (world.promises.planned == Planned::EveryJob || all_keeps().next().is_none())
                && !rivals.clone().any(|rival| is_twin(rival, job) && answers_for(world, rival, job))
            {
                let timeline = Timeline { world, job, keeps: &all_keeps().collect::<Keeps>() };
                self.follow_plan(&timeline, earlier, || is_exempt(Id::Earliest), verdicts);
            }
        }
    }

    fn follow_gap(&mut self, world: &World, job: &Job, earlier: Option<&Missed>, verdicts: &mut Verdicts) {
        let since = earlier.filter(|missed| missed.start.is_none()).map_or(world.now, |missed| missed.since);
        self.missed.push(Missed { job: job.id, since, start: None });
        if world.now >= since + world.patience() {
            verdicts.check(Id::Backfill, &[job.subject()], not_backfilled(job, since));
        }
    }

    fn follow_plan(
        &mut self,
        timeline: &Timeline,
        earlier: Option<&Missed>,
        is_exempt: impl Fn() -> bool,
        verdicts: &mut Verdicts,
    ) {
        let &Timeline { world, job, .. } = timeline;
        let (shown, slack) = (job.view.start, world.patience() + world.resolution());
        let too_late = shown.map_or(Seconds::UNLIMITED, |shown| shown - slack);
        let Some(start) = timeline.first_room(too_late) else {
            return shown.into_iter().for_each(|_| verdicts.check(Id::Earliest, &[job.subject()], Ok(())));
        };
        if start + slack >= world.now + world.promises.window
            && world.excuses_from(Id::Earliest, PlanExcuse::BeyondDeclaredWindow)
            || shown.is_some()
                && world.promises.leeway.coarse_plans
                && world.excuses_from(Id::Earliest, PlanExcuse::DeclaredCoarsePlans)
            || shown.is_none()
                && awaits_reservation(world, job)
                && world.excuses(PlanExcuse::UnplannedBeforeReservation)
            || is_exempt()
        {
            return;
        }
        // A plan that answers the start that was found before may yet answer this one.
        let unanswered = earlier.filter(|missed| missed.start.is_some_and(|start| start < too_late));
        let missed =
            unanswered.copied().unwrap_or(Missed { job: job.id, since: world.now, start: Some(start) });
        self.missed.push(missed);
        if world.now >= missed.since + world.patience() {
            verdicts.check(Id::Earliest, &[job.subject()], not_planned(job, start));
        }
    }
}

fn awaits_reservation(world: &World, job: &Job) -> bool {
    job.terms()
        .reservation
        .and_then(|name| world.reservation(name))
        .is_some_and(|view| view.start > world.now)
}

/// Like tasks of one array do not keep each other from a gap: one of them must take it.
fn is_twin(other: &Job, job: &Job) -> bool {
    other.request.job == job.request.job && other.terms() == job.terms()
}

/// Of like tasks, the one that shows the earliest start answers for all. In one record, that may be any one's start.
fn answers_for(world: &World, task: &Job, other: &Job) -> bool {
    let order = |job: &Job| (job.view.start.unwrap_or(Seconds::UNLIMITED), job.id);
    let all_runs = Seconds(task.terms().limit.0.saturating_mul(task.request.job_count()));
    let may_be_of_the_last = task.view.start.is_some() || all_runs + all_runs >= world.promises.window;
    order(task) < order(other) || may_be_of_the_last && world.allows(PlanExcuse::TasksShareARecord)
}

fn not_backfilled(job: &Job, since: Seconds) -> Verdict {
    fail!(
        Symptom::NotBackfilled,
        (
            "{} starts: since {since} there have been nodes for it that no higher job can use meanwhile",
            job.name()
        ),
        "it is still waiting"
    )
}

fn not_planned(job: &Job, start: Seconds) -> Verdict {
    let expected = format!("{} is expected to start by {start}, when there are nodes for it", job.name());
    match job.view.start {
        None => fail!(Symptom::NoExpectedStart, "{expected}", "it has no expected start"),
        Some(shown) => fail!(Symptom::ExpectedLaterThanNeeded, "{expected}", "it is expected at {shown}"),
    }
}
