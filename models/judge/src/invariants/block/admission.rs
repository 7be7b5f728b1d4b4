//! `block.layout`: a job that asks for nothing but a block which the layout offers is not refused.

use super::witness::Search;
use crate::World;
use crate::catalog::{BlockExcuse, Id, Symptom};
use crate::invariants::scene::Scene;
use crate::invariants::verdicts::{Verdict, Verdicts};
use schedcheck_models::{
    Action, BlueGene, Name, NodeView, PartitionState, PartitionView, Reply, Request, Seconds, Subject, Terms,
};

pub(super) fn check(scene: &Scene, verdicts: &mut Verdicts) {
    let ([Action::Submit(request)], [reply]) = (scene.actions, scene.replies) else { return };
    let world = scene.world;
    let name_is_taken = !reply.is_accepted() && world.job(request.job).is_some();
    if name_is_taken || !asks_only_for_a_block(request) {
        return;
    }
    let may_refuse = has_policy(world);
    if may_refuse && reply.is_accepted() {
        return;
    }
    let terms = world.terms(request);
    let in_service = |name| world.node(name).is_some_and(NodeView::is_in_service);
    if Search::new(world, &terms, in_service, Seconds::ZERO).is_some_and(|search| search.earliest().is_some())
        && !(may_refuse && world.excuses(BlockExcuse::PolicyMayRefuse))
    {
        verdicts.check(
            Id::BlockLayout,
            &[Subject::Job(request.job)],
            is_accepted(request.job, &terms, reply),
        );
    }
}

fn asks_only_for_a_block(request: &Request) -> bool {
    let Request { job, nodes, cnodes, no_rotate, limit, runtime, .. } = *request;
    let (geometry, connection) = (request.geometry.clone(), request.connection.clone());
    let sizes = [nodes.is_some(), cnodes.is_some(), geometry.is_some()];
    let bare =
        Request { job, nodes, cnodes, geometry, no_rotate, connection, limit, runtime, ..Request::default() };
    *request == bare
        && sizes.iter().filter(|&&is_given| is_given).count() <= 1
        && nodes.or(cnodes) != Some(0)
        && limit.is_none_or(|limit| (Seconds(1)..=Seconds::days(365)).contains(&limit))
}

/// Whether anything but the blocks may be a reason to refuse a job.
fn has_policy(world: &World) -> bool {
    let is_open = |view: &PartitionView| {
        view.state == PartitionState::Up
            && view.max_time == Seconds::UNLIMITED
            && view.nodes.names.len() == world.nodes.len()
    };
    world.cluster.has_accounts()
        || !world.reservations.is_empty()
        || world.has_lost_a_partition()
        || !world.partitions.values().all(is_open)
}

fn is_accepted(name: Name, terms: &Terms, reply: &Reply) -> Verdict {
    let (Reply::Refused(cause), Some(asked)) = (reply, &terms.block) else { return Ok(()) };
    let cnodes = asked.cnodes;
    let symptom = match asked.geometry {
        Some(_) if cnodes > BlueGene::MIDPLANE_CNODES && !asked.no_rotate => {
            Symptom::GeometryThatMayRotateRefused
        }
        _ if cnodes <= BlueGene::MIDPLANE_CNODES / 2 => Symptom::SmallBlockRefused,
        _ => Symptom::BlockRefused,
    };
    fail!(
        symptom,
        "{name} is accepted, as the layout has a block for its {cnodes} compute nodes",
        "it is refused: {cause}"
    )
}
