//! `order.node-set`: the names, indices and count of a set of nodes agree.

use super::reading::same_nodes;
use super::scene::Scene;
use super::verdicts::{Verdict, Verdicts};
use crate::World;
use crate::catalog::{Id, Symptom, Thing};
use schedcheck_models::{Hostlist, JobView, NodeSetView, Subject};

pub(super) fn check(scene: &Scene, verdicts: &mut Verdicts) {
    let world = scene.world;
    for (job, changed) in scene.jobs().filter(|(job, _)| job.shown && job.view.state.is_on_nodes()) {
        let view = &job.view;
        let same = |before: &JobView| before.nodes == view.nodes && before.shares == view.shares;
        if scene.rebuilt || !changed.before.as_ref().is_some_and(same) {
            let verdict = agrees(world, Thing::Job, &view.nodes).and_then(|()| shares_agree(view));
            verdicts.check(Id::NodeSet, &[job.subject()], verdict);
        }
    }
    for view in scene.change.partitions.keys().filter_map(|name| world.partitions.get(name)) {
        verdicts.check(
            Id::NodeSet,
            &[Subject::Partition(view.partition)],
            agrees(world, Thing::Partition, &view.nodes),
        );
    }
    for view in scene.change.reservations.keys().filter_map(|&name| world.reservation(name)) {
        let verdict = agrees(world, Thing::Reservation, &view.nodes);
        verdicts.check(Id::NodeSet, &[Subject::Reservation(view.reservation)], verdict);
    }
}

/// The usual case, which needs no sorting: the indices rise, and are those of the names in their order.
fn agrees_in_order(world: &World, set: &NodeSetView) -> bool {
    let Some(indices) = &set.indices else { return false };
    let is_its = |(&name, &index)| world.node(name).is_some_and(|node| node.index == Some(index));
    indices.len() == set.names.len()
        && set.count.is_none_or(|count| count as usize == indices.len())
        && indices.is_sorted_by(|low, high| low < high)
        && set.names.iter().zip(indices.iter()).all(is_its)
}

fn agrees(world: &World, owner: Thing, set: &NodeSetView) -> Verdict {
    if agrees_in_order(world, set) {
        return Ok(());
    }
    let names = &set.names;
    let mut indices = Vec::with_capacity(names.len());
    for &name in names.iter() {
        let Some(node) = world.node(name) else {
            fail!(Symptom::UnknownNode(owner), "only nodes of the cluster", "{name} in {names}");
        };
        indices.extend(node.index);
    }
    if let Some(count) = set.count {
        let listed = names.len();
        require!(
            count as usize == listed,
            Symptom::CountDisagrees(owner),
            "a count of {listed} for [{names}]",
            "a count of {count}"
        );
    }
    indices.sort_unstable();
    require!(
        indices.windows(2).all(|pair| pair[0] != pair[1]),
        Symptom::IndexTwice(owner),
        "one index for each of {names}",
        "the indices {indices:?}"
    );
    if let Some(shown) = set.indices.as_ref().filter(|_| indices.len() == names.len()) {
        let mut shown = shown.to_vec();
        shown.sort_unstable();
        require!(
            shown == indices,
            Symptom::IndicesDisagree(owner),
            "the indices {indices:?} for [{names}]",
            "the indices {shown:?}"
        );
    }
    Ok(())
}

fn shares_agree(view: &JobView) -> Verdict {
    let names = &view.nodes.names;
    // A completing job keeps the shares of nodes that it has left.
    let is_one_share = matches!(&view.shares[..], [only] if only.nodes == *names);
    if view.state.is_active() && !view.shares.is_empty() && !is_one_share {
        let shared: Hostlist = view.shares.iter().flat_map(|share| share.nodes.iter().copied()).collect();
        let same = shared.len() == names.len() && same_nodes(&shared, names);
        require!(same, Symptom::SharesDisagree, "one share on each of {names}", "shares on {shared}");
    }
    Ok(())
}
