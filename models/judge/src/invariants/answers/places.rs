//! When nothing stands against a command for nodes, a partition, limits or the controller.

use super::{LARGEST_COUNT, is_plain_length};
use crate::World;
use schedcheck_models::{Action, LimitUpdate, Measure, NodeState, PartitionUpdate, Scope};

pub(super) fn is_sound(world: &World, action: &Action) -> bool {
    match action {
        Action::Reconfigure | Action::Restart | Action::Crash => true,
        Action::Failover => world.cluster.backup,
        // The midplanes of a Blue Gene answer to their blocks.
        _ if world.machine.is_some() => false,
        Action::Down(nodes) | Action::Drain(nodes) => !nodes.is_empty(),
        Action::ResumeNode(nodes) => {
            let is_out =
                |&name| world.node(name).is_some_and(|view| view.drain || view.state == NodeState::Down);
            !nodes.is_empty() && nodes.iter().all(is_out)
        }
        Action::UpdatePartition(PartitionUpdate { name: _, nodes, tier, max_time, state, slurm: _ }) => {
            (nodes.is_some() || tier.is_some() || max_time.is_some() || state.is_some())
                && nodes.as_ref().is_none_or(|nodes| !nodes.is_empty())
                && tier.is_none_or(|tier| u64::from(tier) <= LARGEST_COUNT)
                && max_time.is_none_or(is_plain_length)
        }
        Action::SetLimits(update) => !world.database_is_stopped && changes_limits(world, update),
        _ => false,
    }
}

/// A scheduler may refuse to set what is set already, and need not limit each member's run minutes in a QOS.
fn changes_limits(world: &World, update: &LimitUpdate) -> bool {
    let (qos, account, member) = (update.qos, update.account, world.cluster.users.first().copied());
    let parts = [
        (Scope { qos, account, user: None }, &update.group),
        (Scope { qos, account, user: member }, &update.per_user),
        (Scope { qos, account: member, user: None }, &update.per_account),
    ];
    let new = || {
        parts
            .iter()
            .flat_map(|&(scope, limits)| limits.iter().map(move |(&measure, &most)| (scope, measure, most)))
    };
    let is_of_members = |scope: Scope| qos.is_some() && scope != parts[0].0;
    qos.is_some() != account.is_some()
        && (qos.is_some() || update.per_account.is_empty())
        && new().all(|(scope, measure, most)| {
            most <= LARGEST_COUNT && !(measure == Measure::RunMinutes && is_of_members(scope))
        })
        && update.per_job.values().all(|&most| most <= LARGEST_COUNT)
        && new().any(|(scope, measure, most)| world.limit(scope, measure) != Some(most))
}
