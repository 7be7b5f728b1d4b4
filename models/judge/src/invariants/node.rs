//! `node.*`: a node's state follows from its jobs, and it leaves and enters service only when told to.

use super::scene::Scene;
use super::verdicts::{Verdict, Verdicts};
use crate::catalog::{Excuse, Id, NodeExcuse, ResourceExcuse, Symptom};
use crate::world::{JobChange, Node, Tenant};
use crate::{Job, World};
use schedcheck_models::{
    Action, Epilog, Feature, JobState, NameSet, NodeState, NodeView, Subject, Verb, those,
};

pub(super) fn check(scene: &Scene, verdicts: &mut Verdicts) {
    let world = scene.world;
    if scene.change.nodes.is_empty() {
        return;
    }
    let (failed, fresh) = (FailedEpilogs::find(scene), NodeView::default());
    for (name, before) in &scene.change.nodes {
        let Some(node) = world.nodes.get(name) else { continue };
        let subjects = &[Subject::Node(*name)];
        if world.is_unsure(subjects[0]) {
            continue;
        }
        let before = before.as_ref().unwrap_or(&fresh);
        let flags = |view: &NodeView| (view.state == NodeState::Down, view.drain);
        let commanded = !scene.done_to_node(*name).is_empty() || failed.certain.contains(name);
        if commanded || flags(before) != flags(&node.view) || !before.is_in_service() {
            let id = match scene.blame_for(subjects[0], Id::Service) {
                Id::Preserved if commanded => Id::Service,
                id => id,
            };
            verdicts.check(id, subjects, service(scene, before, &node.view, &failed));
        }
        if node.view.state != NodeState::Down && !(node.view.silent && world.excuses(NodeExcuse::SilentNode))
        {
            verdicts.check(Id::NodeState, subjects, follows_jobs(world, node));
        }
    }
}

/// Nodes on which the scheduler heard of a failed epilog in this moment.
#[derive(Default)]
struct FailedEpilogs {
    certain: NameSet,
    possible: NameSet,
    /// A run with a failing epilog may have begun and ended unseen.
    anywhere: bool,
}

impl FailedEpilogs {
    fn find(scene: &Scene) -> FailedEpilogs {
        let mut failed = FailedEpilogs::default();
        // Failed boots drain midplanes in the same way, and `block.state` says when they must.
        failed.possible.extend(scene.world.machine.iter().flat_map(|machine| &machine.may_drain));
        for (job, changed) in scene.jobs() {
            let were = changed.before.iter().flat_map(|before| before.nodes.names.iter().copied());
            if job.request.epilog == Epilog::Failing {
                let over = changed.stopped(job) && !job.is(JobState::Completing);
                let sure = over && !scene.rebuilt && !scene.world.is_unsure(job.subject());
                if sure { &mut failed.certain } else { &mut failed.possible }.extend(were);
                let was_on_nodes = changed.before.as_ref().is_some_and(|before| before.state.is_on_nodes());
                let requeued =
                    changed.before.as_ref().map_or(0, |before| before.restarts) < job.view.restarts;
                failed.anywhere |= !was_on_nodes && (job.view.state > JobState::Suspended || requeued);
            } else if job.has_met(Verb::EndEpilog) {
                failed.add_held(job, changed, scene.done_to_job(job));
            }
        }
        // News of a failure may drain a node before the job is shown to have left it.
        let awaits_news = |job: &Job| {
            job.is(JobState::Completing) && job.has_met(Verb::EndEpilog) && scene.done_to_job(job).is_empty()
        };
        let nodes = scene.change.nodes.iter().filter_map(|(name, _)| scene.world.nodes.get(name));
        for node in nodes.filter(|node| node.view.drain) {
            if node.tenants.iter().any(|tenant| awaits_news(&scene.world.jobs[tenant.job])) {
                failed.possible.insert(node.view.node);
            }
        }
        failed
    }

    /// A scheduler may hear of a held epilog's end in a later moment, and has heard once the job leaves the node.
    fn add_held(&mut self, job: &Job, changed: &JobChange, done: &[&Action]) {
        let Some(before) = &changed.before else { return };
        let stays: NameSet =
            job.view.nodes.names.iter().copied().filter(|_| job.is(JobState::Completing)).collect();
        let (were, mut ended) = (&before.nodes.names, NameSet::default());
        for action in done {
            let Action::EndEpilog(end) = action else { continue };
            let named: NameSet = end.nodes.iter().copied().collect();
            for &node in were.iter().filter(|node| named.is_empty() || named.contains(node)) {
                ended.insert(node);
                if end.exit != 0 {
                    let sure = done.len() == 1 && !stays.contains(&node);
                    if sure { &mut self.certain } else { &mut self.possible }.insert(node);
                }
            }
        }
        // The exit code of an earlier moment is not kept, so late news may be of a failure.
        if before.state == JobState::Completing {
            self.possible.extend(were.iter().filter(|node| !stays.contains(node) && !ended.contains(node)));
        }
    }
}

fn service(scene: &Scene, before: &NodeView, view: &NodeView, failed: &FailedEpilogs) -> Verdict {
    let name = view.node;
    let (mut down, mut drain) = (before.state == NodeState::Down, before.drain);
    let done = scene.done_to_node(name);
    for action in done {
        match action {
            Action::Down(_) => down = true,
            Action::Drain(_) => drain = true,
            _ => (down, drain) = (false, false),
        }
    }
    let world = scene.world;
    let has_failed = failed.certain.contains(&name);
    drain |= has_failed && done.is_empty();
    let is_down = view.state == NodeState::Down;
    let may_return = world.promises.leeway.down_nodes_return;
    require!(
        is_down || !down || may_return && world.excuses(NodeExcuse::DeclaredDownNodesReturn),
        Symptom::NotDown,
        "{name} is down",
        "it is not"
    );
    require!(down || !is_down, Symptom::DownWithoutACause, "{name} is not down", "it is");
    if drain == view.drain || down && world.excuses(NodeExcuse::DrainOfDownNode) {
        return Ok(());
    }
    require!(view.drain, Symptom::NotDrained, "{name} is drained", "it is not");
    require!(
        (has_failed || failed.possible.contains(&name)) && world.excuses(NodeExcuse::FailureInDoubt)
            || failed.anywhere && world.excuses(NodeExcuse::FailureUnseen),
        Symptom::DrainedWithoutACause,
        "{name} is not drained",
        "it is"
    );
    Ok(())
}

/// Whether a suspended job still holds some of the node's memory or GRES.
fn keeps_for_suspended(world: &World, node: &Node) -> bool {
    let holds = world.promises.suspended_holds;
    let mut suspended = node.tenants.iter().filter(|tenant| world.jobs[tenant.job].is(JobState::Suspended));
    suspended.any(|tenant| {
        holds.memory && tenant.given.memory.0 > 0 || holds.gres && !tenant.given.gres.is_empty()
    })
}

fn follows_jobs(world: &World, node: &Node) -> Verdict {
    let (view, name) = (&node.view, node.view.node);
    let tenants = |state| node.tenants.iter().filter(move |tenant| world.jobs[tenant.job].is(state));
    let all = view.capacity.cpus;
    let add =
        |sum: u64, tenant: &Tenant| sum.saturating_add(if tenant.whole { all } else { tenant.given.cpus });
    let cpus = tenants(JobState::Running).fold(0, add);
    let state_with = |cpus| match cpus {
        0 => NodeState::Idle,
        _ if cpus < all => NodeState::Mixed,
        _ => NodeState::Allocated,
    };
    let may_have_all =
        cpus > 0 && view.state == NodeState::Allocated && tenants(JobState::Running).any(|own| own.is_vague);
    let (right, shown) = (state_with(if may_have_all { all } else { cpus }), view.state);
    let is_excused = || {
        let held = super::counter::Held::on(world, node);
        let checked =
            tenants(JobState::Completing).filter(|tenant| !world.jobs[tenant.job].view.cleaning.is_empty());
        let lacks_shares = world.machine.is_some() && !world.has(Feature::Counters);
        those([
            (NodeExcuse::CheckHoldsCpus.into(), shown == state_with(checked.fold(cpus, add))),
            (
                ResourceExcuse::ResumeSharesCpus.into(),
                held.resumed_beside_another && shown != NodeState::Idle,
            ),
            (ResourceExcuse::VictimKeepsCpus.into(), held.victims_cpus > 0 && shown > right),
            (NodeExcuse::BlockLargerThanRequest.into(), lacks_shares && cpus > 0 && shown > right),
            (
                NodeExcuse::MixedBySuspendedJob.into(),
                shown == NodeState::Mixed && cpus == 0 && keeps_for_suspended(world, node),
            ),
        ])
        .any(|excuse: Excuse| world.excuses_from(Id::NodeState, excuse))
    };
    require!(
        shown == right || is_excused(),
        Symptom::ShownAs(right, shown),
        "{name} is {right}: running jobs hold {cpus} of its {all} CPUs",
        "it is {shown}"
    );
    match (tenants(JobState::Completing).find(|tenant| !tenant.is_cleaning), view.completing) {
        (Some(tenant), false) => {
            fail!(
                Symptom::CompletingNotShown,
                ("{name} is completing {}", world.jobs[tenant.job].name()),
                "it is not"
            )
        }
        (None, true) => {
            fail!(Symptom::CompletingWithoutAJob, "{name} is not completing", "it is, with no such job")
        }
        _ => Ok(()),
    }
}
