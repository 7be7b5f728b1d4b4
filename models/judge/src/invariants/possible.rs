//! Whether the configured nodes could surely run a request, once every job has left them.

use super::plan::fits_when_empty;
use crate::World;
use crate::world::Node;
use schedcheck_models::{Name, Terms};

/// In this partition, on nodes that `count` and that are in the job's reservation, if it has one.
pub(super) fn could_run_in(
    world: &World,
    terms: &Terms,
    partition: Name,
    count: impl Fn(&Node) -> bool,
) -> bool {
    let is_inside =
        |node: &Node| terms.reservation.is_none_or(|own| node.memberships.reservations.contains(&own));
    let barred =
        world.nodes.values().filter(|node| !count(node) || !is_inside(node)).map(|node| node.view.node);
    let exclude = terms.exclude.iter().copied().chain(barred).collect();
    fits_when_empty(world, &Terms { partitions: vec![partition], exclude, ..terms.clone() })
}

/// In any of the job's partitions.
pub(super) fn could_run(world: &World, terms: &Terms, count: impl Fn(&Node) -> bool) -> bool {
    terms.partitions.iter().any(|&partition| could_run_in(world, terms, partition, &count))
}
