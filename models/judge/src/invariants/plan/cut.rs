//! `plan.cut-limit`: a scheduler cuts a job's limit only for something that is in its way, and no further.

use super::prospects::is_barred;
use super::timeline::{Keep, is_searchable, not_behind};
use crate::catalog::{Id, JobExcuse, Symptom};
use crate::invariants::scene::Scene;
use crate::invariants::time_limit::AS_GOOD_AS_NEVER;
use crate::invariants::verdicts::{Verdict, Verdicts};
use crate::world::{JobChange, cpus_given};
use crate::{Job, World};
use schedcheck_models::{Action, JobState, Measure, Planned, Seconds};

/// Something that may leave a job only so long a run.
type Bound = (Seconds, String);

pub(super) fn check(scene: &Scene, verdicts: &mut Verdicts) {
    let world = scene.world;
    let may_be_cut = |job: &Job| job.request.min_limit.or(job.request.deadline).is_some();
    for (job, changed) in scene.jobs().filter(|(job, _)| may_be_cut(job) && !world.is_unsure(job.subject())) {
        let (before, limit) = (changed.before.as_ref(), job.terms().limit);
        // A job that was requeued in this moment may have had a run that nobody saw.
        let is_readable = (job.is(JobState::Pending) && !job.view.held
            || job.shown && job.view.state.is_active())
            && before.map_or(0, |before| before.restarts) == job.view.restarts
            && before.is_none_or(|before| before.state == JobState::Pending || before.state.is_active());
        let uncut = uncut_limit(scene, job, changed);
        if !is_readable || limit >= uncut && !changed.started(job) {
            continue;
        }
        let is_kept = limit >= uncut
            || limit >= AS_GOOD_AS_NEVER && world.excuses_from(Id::CutLimit, JobExcuse::YearMeansNever);
        if is_kept {
            verdicts.check(Id::CutLimit, &[job.subject()], Ok(()));
        } else if let Some(bounds) = bounds(scene, job, changed) {
            verdicts.check(Id::CutLimit, &[job.subject()], is_justified(world, job, uncut, bounds));
        }
    }
}

/// The limit that the job had before this moment, or was given in it.
fn uncut_limit(scene: &Scene, job: &Job, changed: &JobChange) -> Seconds {
    let updated = scene.done_to_job(job).iter().rev().find_map(|action| match action {
        Action::Update(update) => update.limit,
        _ => None,
    });
    let earlier = || match &changed.before {
        Some(before) => before.terms.limit,
        None => scene.world.terms(&job.request).limit,
    };
    updated.unwrap_or_else(earlier)
}

/// All that may bound the job. Absent if the judge cannot tell.
fn bounds(scene: &Scene, job: &Job, changed: &JobChange) -> Option<Vec<Bound>> {
    let (world, terms) = (scene.world, job.terms());
    let is_updated = scene.done_to_job(job).iter().any(|action| matches!(action, Action::Update(_)));
    if job.view.state.is_active() && !changed.started(job) && !is_updated {
        return Some(Vec::new());
    }
    let mut bounds: Vec<Bound> = Vec::new();
    bounds.extend(terms.deadline.map(|deadline| (deadline - world.now, "its deadline".into())));
    for name in &terms.partitions {
        let views = world
            .partitions
            .get(name)
            .into_iter()
            .chain(scene.change.partitions.get(name).into_iter().flatten());
        bounds.extend(views.map(|view| (view.max_time, format!("the maximum time of {name}"))));
    }
    bounds.extend(run_minutes_left(world, job));
    if changed.started(job) {
        // Where commands came together, what was in the way at the start may be gone by now.
        if scene.actions.len() > 1 && scene.accepted().any(|action| !matches!(action, Action::Finish(_))) {
            return None;
        }
        bounds.extend(reservations(scene, job));
        bounds.extend(plans(scene, job)?);
    }
    Some(bounds)
}

fn run_minutes_left(world: &World, job: &Job) -> Option<Bound> {
    let terms = job.terms();
    let cpus =
        Some(cpus_given(&job.view)).filter(|&cpus| cpus > 0).unwrap_or_else(|| world.most_cpus_for(terms));
    let own = if job.view.state.is_active() { world.full_run_minutes(terms, cpus) } else { 0 };
    let left = world.scopes(terms).into_iter().filter_map(|scope| {
        let others = world.counted(scope, Measure::RunMinutes).most.saturating_sub(own);
        Some(u128::from(world.limit(scope, Measure::RunMinutes)?).saturating_sub(others))
    });
    let minutes = left.min()? as f64 / (cpus as f64 * world.usage_factor(terms).max(1.0));
    Some((Seconds::minutes(minutes as u64), "a limit on run minutes".into()))
}

fn reservations(scene: &Scene, job: &Job) -> Vec<Bound> {
    let (world, own) = (scene.world, &job.view.nodes.names);
    let views = world.reservations().chain(scene.change.reservations.values().flatten());
    let bounds = views.filter_map(|view| {
        let next = if view.start > scene.change.then {
            Some(view.start)
        } else {
            view.period().map(|period| view.start + period)
        };
        let edge = match job.request.reservation == Some(view.reservation) {
            true => view.end,
            false => next.filter(|_| view.nodes.names.iter().any(|node| own.contains(node)))?,
        };
        Some((edge - world.now, format!("the reservation {}", view.reservation)))
    });
    bounds.collect()
}

/// What may be kept of the job's nodes or licenses for a higher job, had no job started in this moment.
fn plans(scene: &Scene, job: &Job) -> Option<Vec<Bound>> {
    let world = scene.world;
    if !is_searchable(world) || world.promises.planned == Planned::None && world.queue.first().is_some() {
        return None;
    }
    let has_started =
        |other: &Job| scene.jobs().any(|(own, changed)| own.id == other.id && changed.started(own));
    let mut keeps = Vec::new();
    // A job that has left the queue in this moment may have had a plan when the limit was cut.
    for (other, changed) in scene.jobs().filter(|(other, _)| other.id != job.id) {
        let before = changed.before.as_ref().filter(|before| before.state == JobState::Pending);
        keeps.extend(before.and_then(|before| Keep::shown(world, other, before)));
        if !other.is(JobState::Pending) && (before.is_some() || changed.before.is_none()) {
            keeps.extend(Keep::at_most(world, other, &has_started));
        }
    }
    for other in not_behind(world, job)? {
        // This very start may have brought an array to its throttle.
        if other.request.job == job.request.job || !is_barred(world, other) {
            let at_most = || Keep::at_most(world, other, &has_started);
            keeps.extend(Keep::shown(world, other, &other.view).or_else(at_most));
        }
    }
    let own = || job.view.nodes.names.iter().filter_map(|name| world.nodes.get(name));
    keeps.retain(|keep| keep.has_license_of(job.terms()) || own().any(|node| keep.has_node(world, node)));
    Some(
        keeps
            .iter()
            .map(|keep| (keep.from - world.now, format!("the plan for {}", keep.job.name())))
            .collect(),
    )
}

fn is_justified(world: &World, job: &Job, uncut: Seconds, bounds: Vec<Bound>) -> Verdict {
    let (name, limit) = (job.name(), job.terms().limit);
    let slack = world.patience() + world.promises.limit_unit;
    let or_else = |usual| match job.view.state {
        JobState::Pending => Symptom::CutWhileWaiting,
        _ if job.terms().min_limit == Some(limit) => Symptom::CutToItsMinimum,
        _ => usual,
    };
    let Some((longest, cause)) = bounds.into_iter().min().filter(|(longest, _)| *longest < uncut + slack)
    else {
        fail!(
            or_else(Symptom::CutWithoutACause),
            "{name} keeps its limit of {uncut}, as nothing is in its way for that long",
            "its limit is {limit}"
        );
    };
    require!(
        limit + slack >= longest,
        or_else(Symptom::CutTooFar),
        ("{name} may run for {}, as far as {cause} goes", longest.min(uncut)),
        "its limit is {limit}"
    );
    Ok(())
}
