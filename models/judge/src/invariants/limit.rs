//! `limit.*`: no submission or start takes a partition, an array, a QOS or an account past its limits.
//!
//! Usage may stand above a limit that was lowered, so only the moments that add to it are judged.

use std::collections::BTreeSet;

use super::scene::Scene;
use super::verdicts::{Verdict, Verdicts};
use crate::catalog::{Excuse, Field, Id, LimitExcuse, ResourceExcuse, Symptom};
use crate::world::{Bounded, JobChange, cpus_given, gres_serves};
use crate::{Job, JobId, World};
use schedcheck_models::{
    Action, JobState, Measure, PartitionState, PartitionView, Scope, Seconds, Subject, Terms, those,
};

pub(super) fn check(scene: &Scene, verdicts: &mut Verdicts) {
    let world = scene.world;
    let resumed = scene.accepted().any(|action| matches!(action, Action::Resume(_)));
    for (job, changed) in scene.jobs().filter(|(job, _)| job.shown && !world.is_unsure(job.subject())) {
        let started = changed.started(job);
        let entered_drained = changed.before.is_none()
            && partitions(world, job).all(|view| view.state == PartitionState::Drain)
            && job.request.partition.iter().all(|name| job.terms().partitions.contains(name));
        let steady = !job.terms().partitions.iter().any(|name| scene.change.partitions.contains_key(name));
        let restricts =
            |view: &PartitionView| view.state != PartitionState::Up || view.max_time < Seconds::UNLIMITED;
        let has_rules = || {
            let mut declared =
                job.terms().partitions.iter().filter_map(|&name| world.cluster.find_partition(name));
            declared.any(|own| own.has_memory_rules() || own.allow_accounts.len() + own.allow_qos.len() > 0)
        };
        if (started || entered_drained)
            && (partitions(world, job).any(restricts) || has_rules())
            && (steady || !world.excuses_from(Id::PartitionLimit, LimitExcuse::PartitionChangedAtOnce))
        {
            verdicts.check(
                Id::PartitionLimit,
                &[job.subject()],
                partition_admits(world, job, entered_drained).and_then(|()| keeps_the_rules(scene, job)),
            );
        }
        if started && job.terms().account.is_some() {
            check_job_limits(scene, job, verdicts);
        }
        if let Some(throttle) = job.request.array.and_then(|array| array.throttle).filter(|_| started) {
            verdicts.check(Id::Throttle, &[job.subject()], within_throttle(world, job, throttle, resumed));
        }
    }
    if !scene.change.scopes.is_empty() {
        world.measures().for_each(|measure| check_usage(scene, measure, verdicts));
    }
}

fn check_usage(scene: &Scene, measure: Measure, verdicts: &mut Verdicts) {
    let world = scene.world;
    let adds = |(job, changed): &(&Job, &JobChange)| match (measure, &changed.before) {
        (Measure::Submitted, before) => {
            before.as_ref().is_none_or(|before| {
                before.state > JobState::Suspended
                    || before.restarts < job.view.restarts
                    || !before.terms.several_qos.is_empty() && job.terms().several_qos.is_empty()
            }) && job.view.state <= JobState::Suspended
        }
        (Measure::Accruing, before) => {
            job.view.accruing && !before.as_ref().is_some_and(|before| before.accruing)
        }
        _ => changed.started(job) && (measure.basic().is_some() || world.given(&job.view, measure).most > 0),
    };
    let (mut bound, mut unbound) = (Vec::new(), BTreeSet::new());
    for (job, changed) in scene.jobs().filter(adds).filter(|(job, _)| job.shown) {
        let is_requeue = measure == Measure::Submitted && changed.before.is_some();
        let is_judged = !is_requeue && !world.is_unsure(job.subject());
        let mut limits = if is_judged { world.binding_limits(job.terms(), measure) } else { Vec::new() };
        limits.retain(|&(scope, _)| measure != Measure::Nodes || adds_a_node(world, job, scope));
        let first = bound.len();
        bound.extend(
            limits
                .into_iter()
                .map(|(scope, limit)| (job, scope, limit, exemption(scene, job, scope, measure))),
        );
        let is_bound = |scope: &Scope| bound[first..].iter().any(|own| own.1 == *scope && own.3.is_none());
        unbound.extend(world.scopes(job.terms()).into_iter().filter(|scope| !is_bound(scope)));
    }
    for (job, scope, limit, excuse) in bound {
        let used = match (measure, world.counted(scope, measure)) {
            (Measure::RunMinutes, _) => {
                let unweighted =
                    || run_minutes_left(world, scope, &scene.started().map(|(job, _)| job.id).collect());
                match run_minutes_left(world, scope, &BTreeSet::new()) {
                    used if used > limit.into()
                        && unweighted() <= limit.into()
                        && world.excuses(LimitExcuse::LimitIgnoresUsageFactor) =>
                    {
                        unweighted()
                    }
                    used => used,
                }
            }
            (_, bounds) => {
                if excuse.is_some() {
                    bounds.plain
                } else {
                    bounds.least
                }
            }
        };
        let verdict = within_limit(job, scope, measure, (used, limit));
        match excuse.or(unbound.contains(&scope).then(|| LimitExcuse::UnboundJobCameLast.into())) {
            None => verdicts.check(Id::UsageLimit, &[Subject::Scope(scope), job.subject()], verdict),
            Some(excuse) => _ = verdict.is_err() && world.excuses_from(Id::UsageLimit, excuse),
        }
    }
}

/// Whether the job has a node that no other job of the scope is on.
fn adds_a_node(world: &World, job: &Job, scope: Scope) -> bool {
    let counts = |other: &Job| {
        other.id != job.id && other.view.state.is_active() && world.scopes(other.terms()).contains(&scope)
    };
    let mut nodes = job.view.nodes.names.iter().filter_map(|name| world.nodes.get(name));
    nodes.any(|node| !node.tenants.iter().any(|tenant| counts(&world.jobs[tenant.job])))
}

fn check_job_limits(scene: &Scene, job: &Job, verdicts: &mut Verdicts) {
    let (world, name) = (scene.world, job.name());
    for measure in world.measures_of_runs() {
        let Some(limit) = world.job_limits(job.terms(), measure).next() else { continue };
        let given = world.given(&job.view, measure).least;
        let within = || {
            require!(
                given <= limit.into()
                    || exemption(scene, job, Scope::default(), measure)
                        .is_some_and(|own| world.excuses_from(Id::UsageLimit, own)),
                Symptom::TooManyForAJob(measure.into()),
                "{name} gets at most {limit} {measure}",
                "it got {given}"
            );
            Ok(())
        };
        verdicts.check(Id::UsageLimit, &[job.subject()], within());
    }
}

/// Why the limit of this scope need not bind the job.
fn exemption(scene: &Scene, job: &Job, scope: Scope, measure: Measure) -> Option<Excuse> {
    let terms = job.terms();
    let (has_several, is_updated) = match measure {
        Measure::Submitted => (job.request.partition.len() > 1, false),
        Measure::Accruing => (terms.partitions.len() > 1, false),
        Measure::Jobs => (false, false),
        Measure::RunMinutes => (false, job.overridden.size || job.overridden.time),
        _ => (false, job.overridden.size),
    };
    let is_overridden =
        scene.accepted().any(|action| matches!(action, Action::SetLimits(_) | Action::Update(_)));
    let of_partition = scope.qos.is_some() && scope.qos != terms.qos;
    those([
        (LimitExcuse::LimitsChangedAtOnce.into(), is_overridden),
        (LimitExcuse::UpdatedPastLimit.into(), is_updated),
        (LimitExcuse::AdmittedByOtherPartition.into(), has_several),
        (
            LimitExcuse::OneOfSeveralQos.into(),
            job.request.qos.len() > 1 && matches!(measure, Measure::Submitted | Measure::Accruing),
        ),
        (LimitExcuse::TypeNotAskedFor.into(), rests_on_unasked_type(scene.world, terms, measure)),
        (ResourceExcuse::PartitionQosSkipsAccrual.into(), measure == Measure::Accruing && of_partition),
        (LimitExcuse::UserLimitLifted.into(), is_lifted(scene.world, terms, scope, measure)),
    ])
    .find(|&excuse: &Excuse| scene.world.allows(excuse))
}

/// Whether the measure counts, or bills for, a type of a GRES that the job asks for without a type.
fn rests_on_unasked_type(world: &World, terms: &Terms, measure: Measure) -> bool {
    let is_unasked = |measure: &Measure| match *measure {
        Measure::Gres(kind) => terms.each.gres.keys().any(|&asked| asked != kind && gres_serves(kind, asked)),
        _ => false,
    };
    let weights = terms.partitions.iter().filter_map(|&name| world.cluster.find_partition(name));
    is_unasked(&measure)
        || measure == Measure::Billing && weights.flat_map(|own| own.billing.keys()).any(is_unasked)
}

fn partitions<'a>(world: &'a World, job: &'a Job) -> impl Iterator<Item = &'a PartitionView> {
    job.terms().partitions.iter().filter_map(|name| world.partitions.get(name))
}

fn partition_admits(world: &World, job: &Job, entered_drained: bool) -> Verdict {
    let (name, limit) = (job.name(), job.terms().limit);
    require!(!entered_drained, Symptom::AcceptedByADrainedPartition, "{name} is refused", "it was accepted");
    for PartitionView { partition, state, max_time, .. } in partitions(world, job) {
        let up = *state != PartitionState::Down;
        require!(up, Symptom::StartedInADownPartition, "{name} waits, as {partition} is down", "it started");
        require!(
            limit <= *max_time || job.overridden.time && world.excuses(LimitExcuse::UpdatedPastMaxTime),
            Symptom::StartedPastTheMaximumTime,
            "{name} waits, as {partition} allows {max_time}",
            "it started with a limit of {limit}"
        );
    }
    Ok(())
}

/// Those on accounts, QOS and memory.
fn keeps_the_rules(scene: &Scene, job: &Job) -> Verdict {
    let moves = |action: &&Action| matches!(action, Action::Update(to) if !to.partition.is_empty() || to.account.or(to.qos).is_some());
    let is_moved = || scene.actions.len() > 1 && scene.done_to_job(job).iter().any(moves);
    match is_allowed(scene.world, job) {
        Err(_) if is_moved() && scene.world.excuses(LimitExcuse::MovedAtOnce) => Ok(()),
        verdict => verdict,
    }
}

fn is_allowed(world: &World, job: &Job) -> Verdict {
    let (name, terms) = (job.name(), job.terms());
    if !job.view.state.is_active() {
        return Ok(());
    }
    for &partition in &terms.partitions {
        let (symptom, own) = match world.barred_by(partition, terms, terms.qos) {
            Some(Field::Qos) => (Symptom::StartedWithABarredQos, terms.qos),
            Some(_) => (Symptom::StartedWithABarredAccount, terms.account),
            None => continue,
        };
        fail!(
            symptom,
            ("{name} waits, as {partition} does not allow {}", own.unwrap_or_default()),
            "it started"
        );
    }
    super::alloc::is_within_max_memory(world, job)
}

fn within_throttle(world: &World, job: &Job, throttle: u32, resumed: bool) -> Verdict {
    let (array, running) = (job.request.job, world.holdings.tasks(job.request.job).running);
    require!(
        running <= throttle.into() || resumed && world.excuses(LimitExcuse::ResumedBeyondThrottle),
        Symptom::TooManyTasks,
        "at most {throttle} tasks of {array} run",
        "{running} do"
    );
    Ok(())
}

/// Whether a limit of a QOS stands where some schedulers take it to override the account's limit for each user.
fn is_lifted(world: &World, terms: &Terms, scope: Scope, measure: Measure) -> bool {
    let is_of_resources = measure.is_tres() || measure == Measure::RunMinutes;
    let lifts = |&(other, _): &(Scope, u64)| {
        other.qos.is_some()
            && Bounded::of(other) == if is_of_resources { Bounded::Group } else { Bounded::AccountInQos }
    };
    scope.qos.is_none() && scope.user.is_some() && world.limits_on(terms, measure).iter().any(lifts)
}

fn within_limit(job: &Job, scope: Scope, measure: Measure, (used, limit): (u128, u64)) -> Verdict {
    let name = job.name();
    require!(
        used <= limit.into(),
        Symptom::TooMany(measure.into()),
        "{scope} has at most {limit} {measure}",
        "{used}, with {name}"
    );
    Ok(())
}

/// At the least. A job whose limit an administrator has set is left out, as it may have been lengthened.
/// The `unweighted` jobs count without their usage factors.
fn run_minutes_left(world: &World, scope: Scope, unweighted: &BTreeSet<JobId>) -> u128 {
    let running = world.running.iter().map(|&(end, id)| (end, &world.jobs[id]));
    let counted = running.filter(|(_, job)| job.suspensions == 0 && !job.overridden.time);
    let minutes = counted.filter(|(_, job)| world.scopes(job.terms()).contains(&scope)).map(|(end, job)| {
        let left = end.min(world.now + super::time_limit::AS_GOOD_AS_NEVER) - world.now - world.resolution();
        let factor =
            world.usage_factor(job.terms()).min(if unweighted.contains(&job.id) { 1.0 } else { f64::MAX });
        (cpus_given(&job.view) as f64 * (left.0 / 60) as f64 * factor) as u128
    });
    minutes.fold(0, u128::saturating_add)
}
