//! What may legitimately make a waiting job start later. Freed resources and lower jobs never do.

use super::standing::is_surely_lower;
use crate::Job;
use crate::catalog::PlanExcuse;
use crate::invariants::preemption::is_preempted;
use crate::invariants::scene::Scene;
use schedcheck_models::{Action, JobState, JobView, Name, NodeView, PreemptMode, Verb, those};

/// A cause for every waiting job.
pub(super) fn for_all(scene: &Scene) -> Option<PlanExcuse> {
    let (world, change) = (scene.world, scene.change);
    let lost_node = change.nodes.iter().any(|(name, before)| {
        before.as_ref().is_some_and(NodeView::is_in_service)
            && !world.node(*name).is_some_and(NodeView::is_in_service)
    });
    let lost_block = world.machine.as_ref().is_some_and(|machine| machine.has_struck());
    let said = |verb: Verb| scene.accepted().any(|action| action.verb() == verb);
    let grew = scene.jobs().any(|(job, changed)| {
        changed.before.as_ref().is_some_and(|before| {
            let runs_longer = match before.state {
                JobState::Running => job.is(JobState::Running) && before.end < job.view.end,
                // It shows no end that could move.
                JobState::Suspended => before.terms.limit < job.terms().limit,
                _ => false,
            };
            runs_longer || before.state.is_active() && before.terms.licenses != job.terms().licenses
        })
    });
    let interrupted = scene.jobs().any(|(job, changed)| {
        changed.before.as_ref().is_some_and(|before| {
            // An update in the same moment hides a preemption.
            let is_updated = scene.done_to_job(job).iter().any(|action| matches!(action, Action::Update(_)));
            let may_be_victim = world.cluster.preempt.is_some() && is_updated && changed.stopped(job);
            may_be_victim
                || before.restarts != job.view.restarts
                || before.preempted != job.view.preempted
                || (before.state == JobState::Suspended) != job.is(JobState::Suspended)
                || world.cluster.preempt.is_some() && is_preempted(scene, job, changed)
        })
    });
    // A victim may have resumed and been suspended again within the moment, or made way for a plan and resumed.
    let has_victim = |by: &Job, node: &Name| {
        let was_planned =
            || change.jobs.iter().flat_map(|own| &own.before).any(|own| own.planned.contains(node));
        let tenants = world.nodes.get(node).into_iter().flat_map(|node| &node.tenants);
        tenants.map(|tenant| &world.jobs[tenant.job]).any(|job| {
            job.is(JobState::Suspended) || world.may_preempt(by.terms(), job.terms()) && was_planned()
        })
    };
    let displaced = world.preempts_by(PreemptMode::Suspend)
        && scene.started().any(|(job, _)| job.view.nodes.names.iter().any(|node| has_victim(job, node)));
    let overran = world.running.first().is_some_and(|&(end, _)| end + world.resolution() < world.now);
    those([
        (PlanExcuse::ControllerRebuilt, scene.rebuilt),
        (PlanExcuse::NodeLost, lost_node || lost_block || said(Verb::Down) || said(Verb::Drain)),
        (PlanExcuse::LimitsChanged, said(Verb::SetLimits)),
        (
            PlanExcuse::PartitionChanged,
            change.partitions.iter().any(|(name, before)| before.as_ref() != world.partitions.get(name)),
        ),
        (
            PlanExcuse::ReservationChanged,
            change.reservations.iter().any(|(&name, before)| before.as_ref() != world.reservation(name)),
        ),
        (PlanExcuse::JobInterrupted, interrupted || displaced || said(Verb::Suspend)),
        (PlanExcuse::JobOnNodesGrew, grew),
        (PlanExcuse::JobOverran, overran),
    ])
    .next()
}

/// A cause for this job: it was changed itself, or a rival that was not surely lower started.
pub(super) fn for_job(scene: &Scene, job: &Job) -> Option<PlanExcuse> {
    let world = scene.world;
    let earlier =
        scene.jobs().find(|(other, _)| other.id == job.id).and_then(|(_, changed)| changed.before.as_ref());
    let mut passed = scene.jobs().filter(|(other, _)| other.id != job.id).filter_map(|(other, changed)| {
        let waited = changed.before.as_ref().is_none_or(|before| !before.state.is_on_nodes());
        let ran = changed.started(other) || waited && other.is(JobState::Completing);
        let lower = |view: &JobView| {
            earlier.into_iter().chain([&job.view]).all(|own| is_surely_lower(world, view, own))
        };
        let views = || changed.before.iter().chain([&other.view]);
        // A job shows only the partition in which it runs, and may have passed by way of another.
        let is_moved = scene
            .done_to_job(other)
            .iter()
            .any(|action| matches!(action, Action::Update(update) if update.partition.len() > 1));
        let one_partition = other.request.partition.len() < 2 && !other.has_met(Verb::Update)
            || changed.was(JobState::Pending) && !is_moved;
        let one_qos = other.request.qos.len() < 2 || changed.was(JobState::Pending);
        let is_rival = ran && views().any(|view| world.compete(&view.terms, job.terms()));
        those([
            (PlanExcuse::RivalStarted, is_rival && !(views().all(lower) && one_partition)),
            (PlanExcuse::PassedInOtherQos, is_rival && !one_qos),
        ])
        .next()
    });
    (!scene.done_to_job(job).is_empty()).then_some(PlanExcuse::JobCommanded).or_else(|| passed.next())
}
