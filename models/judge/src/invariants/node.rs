//! `node.*`: a node's state follows from its jobs, and it leaves and enters service only when told to.
//!
//! Whether a down node is drained is not judged, as that matters to no job, nor the state of a silent node,
//! as the scheduler cannot know it.

use super::scene::Scene;
use super::verdicts::{Verdict, Verdicts};
use crate::catalog::{Id, Symptom};
use crate::world::{JobChange, Node, Tenant};
use crate::{Job, World};
use schedcheck_models::{Action, Epilog, Feature, JobState, NameSet, NodeState, NodeView, Subject, Verb};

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
        if node.view.state != NodeState::Down && !node.view.silent {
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
    let (mut down, mut drain) = (before.state == NodeState::Down, Some(before.drain));
    let done = scene.done_to_node(name);
    for action in done {
        match action {
            Action::Down(_) => down = true,
            Action::Drain(_) => drain = Some(true),
            _ => (down, drain) = (false, Some(false)),
        }
    }
    let may_return = scene.rebuilt && scene.world.promises.leeway.down_nodes_return;
    if down {
        // Whether a down node is also drained makes no difference to any job.
        drain = None;
    } else if failed.certain.contains(&name) && done.is_empty() {
        drain = Some(true);
    } else if drain == Some(false)
        && (failed.anywhere || failed.possible.contains(&name) || failed.certain.contains(&name))
    {
        drain = None;
    }
    for (flag, [missing, uncaused], wanted, shown) in [
        (
            "down",
            [Symptom::NotDown, Symptom::DownWithoutACause],
            Some(down).filter(|_| !(down && may_return)),
            view.state == NodeState::Down,
        ),
        ("drained", [Symptom::NotDrained, Symptom::DrainedWithoutACause], drain, view.drain),
    ] {
        require!(wanted != Some(true) || shown, missing, "{name} is {flag}", "it is not");
        require!(wanted != Some(false) || !shown, uncaused, "{name} is not {flag}", "it is");
    }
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
    let (right, shown) = (state_with(cpus), view.state);
    let may_differ = || {
        let held = super::counter::Held::on(world, node);
        // No other job can have the CPUs that a health check holds, so they may count as in use.
        let checked =
            tenants(JobState::Completing).filter(|tenant| !world.jobs[tenant.job].view.cleaning.is_empty());
        shown == state_with(checked.fold(cpus, add))
            || held.resumed_beside_another && shown != NodeState::Idle
            || held.victims_cpus > 0 && shown > right
            // Without shares the request stands in, and a block may be larger than that.
            || world.machine.is_some() && !world.has(Feature::Counters) && cpus > 0 && shown > right
    };
    require!(
        shown == right
            || may_differ()
            || (shown == NodeState::Mixed && cpus == 0 && keeps_for_suspended(world, node)),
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
