//! `plan.preemption`: each victim is needed by a job that can then start, and a job that can start so does.

use super::causes;
use super::prospects::{is_barred, is_surely_limited, may_use, soonest};
use super::standing::is_surely_lower;
use super::timeline::{Keep, is_searchable, not_behind};
use super::witness::{Need, has_space};
use crate::catalog::{Id, PlanExcuse, Symptom};
use crate::invariants::preemption::{is_chosen, is_preempted, waits_its_turn};
use crate::invariants::scene::Scene;
use crate::invariants::verdicts::{Verdict, Verdicts};
use crate::world::{JobChange, Node, switch_wait};
use crate::{Job, JobId, World};
use schedcheck_models::{Action, JobState, JobView, PreemptMode, Resources, Seconds, Terms};

#[derive(Default)]
pub(super) struct Preemptors {
    /// Each job for which alone victims were taken and that still waits, with since when they have all been gone.
    owed: Vec<(JobId, Seconds)>,
    /// Each first job that preemption could start, and since when.
    able: Vec<(JobId, Seconds)>,
}

impl Preemptors {
    /// `first` are the first waiting jobs, each with whether it was so before, with no cause in between.
    pub fn follow(&mut self, scene: &Scene, first: &[(JobId, bool)], verdicts: &mut Verdicts) {
        let world = scene.world;
        let able = std::mem::take(&mut self.able);
        if world.cluster.preempt.is_none() || !is_searchable(world) {
            return;
        }
        self.owed.retain(|&(id, _)| first.iter().any(|&(own, _)| own == id));
        let is_leaving = !world.completing.is_empty()
            || world.has_job_in_grace()
            || scene
                .jobs()
                .any(|(_, changed)| changed.before.as_ref().is_some_and(|own| own.preempted.is_some()))
            || scene.jobs().any(|(_, changed)| changed.was(JobState::Completing));
        for (id, since) in &mut self.owed {
            let job = &world.jobs[*id];
            *since = if is_leaving { world.now } else { *since };
            // With nodes for it, `plan.progress` answers.
            if world.now >= *since + world.patience()
                && !Need::each(world, job.terms()).any(|need| need.is_met_now())
            {
                verdicts.check(Id::Victims, &[job.subject()], not_started(job, *since));
            }
        }
        for &(id, is_undisturbed) in
            first.iter().filter(|_| world.completing.is_empty() && !world.has_job_in_grace())
        {
            let job = &world.jobs[id];
            if can_start_by_preemption(world, job) {
                let earlier = able.iter().find(|&&(own, _)| own == id && is_undisturbed);
                let since = earlier.map_or(world.now, |&(_, since)| since);
                self.able.push((id, since));
                if world.now >= since + world.patience() {
                    verdicts.check(Id::Victims, &[job.subject()], preempts_nothing(job, since));
                }
            }
        }
    }

    /// Judges the victims of this moment.
    pub fn check(&mut self, scene: &Scene, verdicts: &mut Verdicts) {
        let world = scene.world;
        if world.cluster.preempt.is_none() || !is_searchable(world) {
            return;
        }
        self.owed.retain(|&(id, _)| {
            let waits = world.live.contains(&id) && world.jobs[id].is(JobState::Pending);
            waits && causes::for_all(scene).or_else(|| causes::for_job(scene, &world.jobs[id])).is_none()
        });
        // Where commands came together, the preemptor may have been another by the time that it is seen.
        let is_mixed =
            scene.actions.len() > 1 && scene.accepted().any(|action| !matches!(action, Action::Finish(_)));
        if is_mixed || scene.rebuilt || world.forgot.is_some() {
            return;
        }
        let victims = || scene.jobs().filter(|(job, changed)| is_chosen(scene, job, changed));
        for (job, changed) in victims().filter(|(job, _)| !world.is_unsure(job.subject())) {
            let Some(victim) = &changed.before else { continue };
            // The epilog of any job that stopped may have taken nodes from the preemptor.
            let left = scene.jobs().filter(|(job, own)| own.stopped(job)).flat_map(|(_, own)| &own.before);
            if !left.flat_map(|own| nodes_of(world, own)).all(|node| node.view.is_in_service()) {
                continue;
            }
            let takers = takers(scene, victim);
            if let [only] = takers[..]
                && only.is(JobState::Pending)
                && only.terms().deadline.is_none()
                && switch_wait(only.terms()).is_none()
                && job.view.preempted.is_none()
                && !scene.started().any(|(other, _)| is_freed_rival(world, other, only))
            {
                self.owed.push((only.id, world.now));
            }
            let verdict = is_needed(scene, victim, &takers);
            let is_one_of_many = || {
                let beside = |(_, other): &(&Job, &JobChange)| {
                    let nodes = other.before.iter().flat_map(|other| other.nodes.names.iter());
                    nodes.into_iter().any(|node| victim.nodes.names.contains(node))
                };
                !takers.is_empty() && victims().filter(beside).count() > 2
            };
            let is_excused = || {
                waits_its_turn(world, job, Id::Victims)
                    || is_in_a_plans_way(scene, victim) && world.excuses(PlanExcuse::VictimInAHigherPlan)
                    || takers.is_empty()
                        && is_outrun(scene, job, victim)
                        && world.excuses(PlanExcuse::PreemptorWentElsewhere)
                    || takers.iter().any(|taker| is_bound_beside(world, taker, victim))
                        && world.excuses(PlanExcuse::PreemptorIsBound)
                    || is_one_of_many() && world.excuses(PlanExcuse::VictimsByHeuristic)
            };
            if verdict.is_ok() || !is_excused() {
                let subjects: Vec<_> = [job].into_iter().chain(takers).map(Job::subject).collect();
                verdicts.check(Id::Victims, &subjects, verdict);
            }
        }
    }
}

/// The end of a victim may have given this job a node, met its dependency or lifted its limit, and so let it take what
/// the preemptor counted on.
fn is_freed_rival(world: &World, job: &Job, preemptor: &Job) -> bool {
    world.compete(job.terms(), preemptor.terms()) && !is_surely_lower(world, &job.view, &preemptor.view)
}

fn nodes_of<'a>(world: &'a World, view: &'a JobView) -> impl Iterator<Item = &'a Node> {
    view.nodes.names.iter().filter_map(|name| world.nodes.get(name))
}

/// Whether the job runs on a node of the victim where it matters which CPUs it gets.
fn is_bound_beside(world: &World, job: &Job, victim: &JobView) -> bool {
    let is_shared = |node: &Node| node.build().sockets > 1 && job.view.nodes.names.contains(&node.view.node);
    job.request.enforce_binding && nodes_of(world, victim).any(is_shared)
}

/// Whether a job that may preempt the victim has started, behind one for which a node of the victim may be kept.
fn is_in_a_plans_way(scene: &Scene, victim: &JobView) -> bool {
    let world = scene.world;
    let preemptors = scene.started().filter(|(job, _)| world.may_preempt(job.terms(), &victim.terms));
    let before = preemptors.flat_map(|(job, _)| not_behind(world, job).into_iter().flatten());
    let mut keeps = before.filter_map(|other| Keep::of(world, other));
    keeps.any(|keep| nodes_of(world, victim).any(|node| keep.has_node(world, node)))
}

/// Whether a job that may preempt this victim has started on the node of another, as this one still completes or as a
/// second preemptor has started too.
fn is_outrun(scene: &Scene, job: &Job, victim: &JobView) -> bool {
    let world = scene.world;
    let others =
        scene.jobs().filter(|(other, changed)| other.id != job.id && is_preempted(scene, other, changed));
    others.flat_map(|(_, changed)| &changed.before).any(|other| {
        scene.started().any(|(taker, changed)| {
            let is_rival = |(rival, changed): (&Job, &JobChange)| {
                rival.id != taker.id && may_have_preempted(world, rival, Some(changed), other)
            };
            may_have_preempted(world, taker, Some(changed), victim)
                && taker.view.nodes.names.iter().any(|node| other.nodes.names.contains(node))
                && (job.is(JobState::Completing) || scene.started().any(is_rival))
        })
    })
}

/// A job that runs no longer shows the partition by whose tier it preempted.
fn may_have_preempted(world: &World, job: &Job, changed: Option<&JobChange>, victim: &JobView) -> bool {
    let asked = Terms { partitions: job.request.partition.clone(), ..job.terms().clone() };
    let earlier = changed.and_then(|changed| changed.before.as_ref()).map(|before| &*before.terms);
    [job.terms(), &asked].into_iter().chain(earlier).any(|own| world.may_preempt(own, &victim.terms))
}

fn shares_a_license(a: &Terms, b: &Terms) -> bool {
    a.licenses.keys().any(|name| b.licenses.contains_key(name))
}

/// The jobs that may preempt the victim, and that have or could now have something that it held.
fn takers<'a>(scene: &Scene<'a>, victim: &JobView) -> Vec<&'a Job> {
    let world = scene.world;
    let change_of = |job: &Job| scene.jobs().find(|(own, _)| own.id == job.id).map(|(_, changed)| changed);
    let has_started = |job: &Job| change_of(job).is_some_and(|changed| changed.started(job));
    let ended = scene.jobs().map(|(job, _)| job).filter(|job| !world.live.contains(&job.id));
    let all = world.live.iter().map(|&id| &world.jobs[id]).chain(ended);
    let takers = all.filter(|job| job.name() != victim.job).filter(|job| {
        let before = change_of(job).map(|changed| changed.before.as_ref());
        if !may_have_preempted(world, job, change_of(job), victim) {
            return false;
        }
        let shares_license = shares_a_license(job.terms(), &victim.terms);
        let is_requeued =
            before.is_some_and(|before| before.map_or(0, |own| own.restarts) != job.view.restarts);
        match job.view.state {
            _ if is_requeued || world.is_unsure(job.subject()) => true,
            JobState::Pending => {
                // Another start of this moment may have come after the preemption.
                let is_quiet = scene.started().next().is_none();
                let is_stuck = job.view.held
                    || is_quiet && (is_barred(world, job) || is_surely_limited(world, job.terms()));
                !is_stuck
                    && (shares_license
                        || nodes_of(world, victim).any(|node| may_use(world, job.terms(), node)))
                    && soonest(world, job, &has_started)
                        .is_some_and(|time| time <= world.now + world.resolution())
            }
            JobState::Running => {
                let shares_node = job.view.nodes.names.iter().any(|node| victim.nodes.names.contains(node));
                (has_started(job) || world.preempts_by(PreemptMode::Suspend))
                    && (shares_node || shares_license)
            }
            // It may have had a run that nobody saw.
            _ => before.is_some_and(|before| before.is_none_or(|before| before.state == JobState::Pending)),
        }
    });
    takers.collect()
}

fn is_needed(scene: &Scene, victim: &JobView, takers: &[&Job]) -> Verdict {
    let (world, name) = (scene.world, victim.job);
    require!(
        !takers.is_empty(),
        Symptom::PreemptedForNothing,
        "{name} runs on, as no job that may preempt it can start on what it holds",
        "it was stopped"
    );
    let is_beside =
        |node: &Node| node.tenants.iter().any(|own| takers.iter().any(|taker| taker.id == own.job));
    let could_stay = match takers {
        [only] if only.is(JobState::Pending) => has_room_without(scene, only, victim),
        _ => {
            takers.iter().all(|taker| taker.is(JobState::Running))
                && nodes_of(world, victim)
                    .filter(|node| is_beside(node))
                    .all(|node| fits_back(world, victim, node))
        }
    };
    let has_licenses = victim.terms.licenses.iter().all(|(name, &count)| {
        let total = world.cluster.licenses.get(name).copied().unwrap_or(0);
        let wanted: u128 = takers
            .iter()
            .filter(|taker| taker.is(JobState::Pending))
            .filter_map(|taker| taker.terms().licenses.get(name))
            .map(|&own| u128::from(own))
            .sum();
        world.holdings.license(*name).at_most + wanted + u128::from(count) <= total.into()
    });
    require!(
        !(could_stay && has_licenses),
        Symptom::VictimNotNeeded,
        ("{name} runs on, as there is room for {} beside it", takers[0].name()),
        "it was stopped"
    );
    Ok(())
}

/// Whether the node has room for what the victim had there, beside the jobs that run on it now.
fn fits_back(world: &World, victim: &JobView, node: &Node) -> bool {
    let name = node.view.node;
    let given: Option<&Resources> =
        victim.shares.iter().find(|share| share.nodes.contains(&name)).map(|share| &share.each);
    let is_plain = |job: &Job| {
        job.is(JobState::Running) || job.is(JobState::Suspended) && world.preempts_by(PreemptMode::Suspend)
    };
    node.tenants.iter().all(|tenant| is_plain(&world.jobs[tenant.job]))
        && given.is_some_and(|each| {
            let terms = Terms { each: each.clone(), shape: None, ..Terms::clone(&victim.terms) };
            has_space(world, &terms, &world.room_beside(node, |_| true), false)
        })
}

/// Whether the only job that waits has nodes now that the victim did not touch.
fn has_room_without(scene: &Scene, job: &Job, victim: &JobView) -> bool {
    let world = scene.world;
    let mut terms = job.terms().clone();
    // A scheduler may rather preempt in a higher partition than start in a lower one.
    let preempts_in =
        |&own: &_| world.may_preempt(&Terms { partitions: vec![own], ..job.terms().clone() }, &victim.terms);
    terms.partitions.retain(preempts_in);
    terms.exclude = terms.exclude.iter().chain(victim.nodes.names.iter()).copied().collect();
    let is_alone =
        world.queue.iter().all(|&(_, id)| id == job.id || world.jobs[id].view.begin > Some(world.now));
    is_alone && Need::each(world, &terms).all(|need| need.is_met_now())
}

fn can_start_by_preemption(world: &World, job: &Job) -> bool {
    let terms = job.terms();
    let last = world.now + terms.limit + world.patience() + world.patience();
    let has_room = |is_exempt: &dyn Fn(&Job) -> bool| {
        Need::each(world, terms).any(|need| need.is_met_by_preemption(is_exempt))
    };
    let exempt_for = world.promises.leeway.victims_exempt_for;
    let is_young = |other: &Job| other.has_run_for(exempt_for) + world.resolution() > world.now;
    terms.reservation.is_none()
        && terms.several_qos.is_empty()
        && terms.deadline.is_none_or(|deadline| last <= deadline)
        && has_room(&|_| false)
        && !Need::each(world, terms).any(|need| need.is_met_now())
        && !(exempt_for > Seconds::ZERO
            && !has_room(&is_young)
            && world.excuses(PlanExcuse::DeclaredExemptTime))
}

fn not_started(job: &Job, since: Seconds) -> Verdict {
    fail!(
        Symptom::PreemptorDidNotStart,
        ("{} starts: jobs were preempted for it, and have been gone since {since}", job.name()),
        "it is still waiting"
    )
}

fn preempts_nothing(job: &Job, since: Seconds) -> Verdict {
    fail!(
        Symptom::WaitsBesideItsVictims,
        (
            "{} starts: it is first, and since {since} only jobs that it may preempt have been in its way",
            job.name()
        ),
        "it is still waiting"
    )
}
