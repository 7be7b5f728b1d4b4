//! The best that a waiting job can hope for: whether it can start at all, on which nodes, and how soon.
//!
//! Where it is in doubt it favours the job, so it bounds what a scheduler may keep or take for it.

use super::witness::has_space;
use crate::catalog::PlanExcuse;
use crate::invariants::eligible::{least_limit, may_be_met};
use crate::world::{Node, each_qos, in_each_qos};
use crate::{Job, World};
use schedcheck_models::{Feature, Measure, Name, NodeState, PartitionState, Seconds, Terms};

pub(in crate::invariants) fn is_closed(world: &World, terms: &Terms, partition: Name) -> bool {
    let view = world.partitions.get(&partition);
    view.is_some_and(|view| view.state == PartitionState::Down || view.max_time < least_limit(terms))
        || terms.account.is_some()
            && each_qos(terms).all(|qos| world.barred_by(partition, terms, qos).is_some())
}

/// Whether the job could not start even on an empty cluster, for another cause than its nodes or a limit.
pub(super) fn is_barred(world: &World, job: &Job) -> bool {
    let terms = job.terms();
    let throttle = job.request.array.and_then(|array| array.throttle);
    let total = |name| world.cluster.licenses.get(name).copied().unwrap_or(0);
    job.view.held
        || !job.request.dependency.iter().all(|dependency| may_be_met(world, dependency))
        || throttle.is_some_and(|most| world.holdings.tasks(job.request.job).running >= most.into())
        || terms.licenses.iter().any(|(name, &count)| count > total(name))
        || !terms.partitions.is_empty() && terms.partitions.iter().all(|&own| is_closed(world, terms, own))
}

/// Whether, in each of its partitions, a limit that no other can override keeps the job from starting now.
pub(super) fn is_surely_limited(world: &World, terms: &Terms) -> bool {
    if terms.account.is_none() {
        return false;
    }
    let is_limited = |here: &Terms| {
        world.measures_of_runs().any(|measure| {
            let own = || match measure {
                Measure::Jobs => 1,
                Measure::RunMinutes => {
                    let minutes = world.least_for(here, Measure::Cpus) * u128::from(least_limit(here).0 / 60);
                    (minutes as f64 * world.usage_factor(here).min(1.0)) as u128
                }
                _ => world.least_for(here, measure),
            };
            let is_passed = |(scope, most): (_, u64)| {
                // The job may get nodes that are counted already.
                let others = if measure == Measure::Nodes { 0 } else { world.counted(scope, measure).least };
                own() > 0 && others.saturating_add(own()) > most.into()
            };
            world.sure_limits(here, measure).into_iter().any(is_passed)
                || world.job_limits(here, measure).next().is_some_and(|most| own() > most.into())
        })
    };
    in_each_qos(terms).all(|terms| {
        terms
            .partitions
            .iter()
            .all(|&own| is_limited(&Terms { partitions: vec![own], ..Terms::clone(&terms) }))
    })
}

/// Whether the job could ever be given this node as it is now configured.
pub(super) fn may_use(world: &World, terms: &Terms, node: &Node) -> bool {
    let name = node.view.node;
    let is_open = |own: &Name| node.memberships.partitions.contains(own) && !is_closed(world, terms, *own);
    node.view.state != NodeState::Down
        && !node.view.drain
        && (terms.partitions.iter().any(is_open) || !world.has(Feature::Partitions))
        && !terms.exclude.contains(&name)
        && ((terms.nodelist.len() as u64) < world.most_nodes_for(terms) || terms.nodelist.contains(&name))
        && has_space(world, terms, &world.room_beside(node, |_| false), true)
}

/// No start of the job can come sooner, even with the running jobs that are `gone` and all that it may preempt
/// out of its way. Absent if there will never be nodes for it.
pub(super) fn soonest(world: &World, job: &Job, gone: &dyn Fn(&Job) -> bool) -> Option<Seconds> {
    let terms = job.terms();
    let usable = world.nodes.values().filter(|node| may_use(world, terms, node));
    let leaves = |other: &Job| {
        let gives_way = gone(other) || other.was_resumed() || world.may_preempt(terms, other.terms());
        if gives_way { world.now } else { other.limit_ends().min(world.reservation_ends(other)) }
    };
    let free_from = |node: &Node| {
        let ends = node.tenants.iter().map(|tenant| leaves(&world.jobs[tenant.job]));
        let has_room = |&time: &Seconds| {
            let room = world.room_beside(node, |other| leaves(other) > time);
            has_space(world, terms, &room, true) && (room.empty || !terms.exclusive)
        };
        ends.chain([world.now]).filter(has_room).min().unwrap_or(world.now)
    };
    let mut times: Vec<(Seconds, Name)> = usable.map(|node| (free_from(node), node.view.node)).collect();
    times.sort_unstable_by_key(|&(time, _)| time);
    let (mut time, _) = *times.get((terms.nodes as usize).saturating_sub(1))?;
    for required in terms.nodelist.iter().filter(|&&name| world.node(name).is_some()) {
        time = time.max(times.iter().find(|(_, name)| name == required)?.0);
    }
    Some(time.max(world.now).max(job.view.begin.unwrap_or_default()))
}

/// Whether the plan may keep anything for the job, as far as limits go.
pub(super) fn limits_let_it_keep(world: &World, job: &Job) -> bool {
    !is_surely_limited(world, job.terms())
        || world.promises.keeps_for_limited() && world.excuses(PlanExcuse::DeclaredKeepsForLimited)
}
