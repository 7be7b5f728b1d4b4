//! `alloc.*`: a job gets what it asked for and no more, on usable nodes, and no node or license is over-committed.

mod charge;
mod ids;
mod shape;
mod weight;

use super::counter::{Held, bytes};
use super::scene::Scene;
use super::verdicts::{Verdict, Verdicts};
use crate::catalog::{Id, LimitExcuse, ResourceExcuse, StateExcuse, Symptom};
use crate::world::Node;
use crate::world::gres_serves;
use crate::{Job, World};
use schedcheck_models::{
    Action, Counts, Feature, JobState, Name, NameSet, NodeState, NodeView, Resources, Subject,
};

pub(super) fn check(scene: &Scene, verdicts: &mut Verdicts) {
    let (world, change) = (scene.world, scene.change);
    for (job, _) in scene.started() {
        verdicts.check(Id::AsRequested, &[job.subject()], as_requested(scene, job));
    }
    for (name, before) in &change.nodes {
        let Some(node) = world.nodes.get(name).filter(|node| !node.tenants.is_empty()) else { continue };
        let (subjects, held) = (&[Subject::Node(*name)], Held::on(world, node));
        if !world.is_unsure(subjects[0]) {
            verdicts.check(Id::UsableNodes, subjects, usable(scene, node, before.as_ref()));
        }
        if node.tenants.iter().any(|tenant| tenant.whole) {
            verdicts.check(Id::Exclusive, subjects, exclusive(world, node, &held));
        }
        verdicts.check(
            Id::Capacity,
            subjects,
            within_capacity(world, node, &held)
                .and_then(|()| if node.build().has_ids() { ids::are_distinct(world, node) } else { Ok(()) }),
        );
    }
    if change.licenses.is_empty() {
        return;
    }
    let given =
        scene.accepted().any(|action| matches!(action, Action::Update(update) if update.licenses.is_some()));
    for (&name, &total) in world.cluster.licenses.iter().filter(|(name, _)| change.licenses.contains(name)) {
        let held = world.holdings.license(name).counted;
        let within = || {
            require!(
                held <= total.into() || given && world.excuses(ResourceExcuse::LicensesGivenAtOnce),
                Symptom::LicensesOvercommitted,
                "jobs hold at most {total} of {name}",
                "they hold {held}"
            );
            Ok(())
        };
        if scene.started().any(|(job, _)| job.terms().licenses.contains_key(&name)) {
            verdicts.check(Id::Capacity, &[Subject::License(name)], within());
        }
    }
}

/// Of all the above, what shares that are only lower bounds can break.
pub(super) fn check_capacity(scene: &Scene, verdicts: &mut Verdicts) {
    let nodes = scene.change.nodes.iter().filter_map(|(name, _)| scene.world.nodes.get(name));
    for node in nodes.filter(|node| !node.tenants.is_empty()) {
        let verdict = within_capacity(scene.world, node, &Held::on(scene.world, node));
        verdicts.check(Id::Capacity, &[Subject::Node(node.view.node)], verdict);
    }
}

fn as_requested(scene: &Scene, job: &Job) -> Verdict {
    let (world, terms, name, nodes) = (scene.world, job.terms(), job.name(), &job.view.nodes.names);
    let (least, most) = (u64::from(terms.nodes), world.most_nodes_for(terms));
    require!(
        (least..=most).contains(&(nodes.len() as u64)),
        Symptom::OtherNodeCount,
        (
            "{name} gets {} nodes",
            if least == most { least.to_string() } else { format!("{least} to {most}") }
        ),
        "it got [{nodes}]"
    );
    if !terms.nodelist.is_empty() || !terms.exclude.is_empty() {
        let got: NameSet = nodes.iter().copied().collect();
        let (required, excluded) = (&terms.nodelist, &terms.exclude);
        // A job that lists more nodes than it asks for gets some of them.
        let has_required =
            required.iter().filter(|node| got.contains(node)).count() >= required.len().min(got.len());
        require!(has_required, Symptom::RequiredNodeMissing, "{name} gets {required}", "it got {nodes}");
        let has_excluded = excluded.iter().any(|node| got.contains(node));
        require!(
            !has_excluded,
            Symptom::ExcludedNodeGiven,
            "{name} gets none of {excluded}",
            "it got {nodes}"
        );
    }
    let partitions = &terms.partitions;
    require!(
        partitions.len() == 1,
        Symptom::SeveralPartitions,
        "{name} runs in one partition",
        "it is in {partitions:?}"
    );
    let partition = partitions[0];
    let has_changed = scene.change.partitions.contains_key(&partition);
    for node in nodes.iter().filter_map(|node| world.nodes.get(node)) {
        let at = node.view.node;
        let inside = !world.has(Feature::Partitions)
            || node.memberships.partitions.contains(&partition)
            || has_changed && world.excuses_from(Id::AsRequested, LimitExcuse::PartitionChangedAtOnce);
        require!(
            inside,
            Symptom::NodeOutsideThePartition,
            "{name} runs on nodes of {partition}",
            "it got {at}"
        );
        let Some(tenant) = node.tenants.iter().find(|tenant| tenant.job == job.id) else { continue };
        let (asked, given) = (&terms.each, &tenant.given);
        let served = |(&wanted, &count): (&Name, &u64)| {
            let serving = given.gres.iter().filter(|&(&kind, _)| gres_serves(kind, wanted));
            serving.map(|(_, &count)| u128::from(count)).sum::<u128>() >= count.into()
        };
        let all_cpus = !tenant.whole || job.view.shares.is_empty() || given.cpus >= node.view.capacity.cpus;
        let shortfall = match () {
            _ if given.cpus < asked.cpus => Some(Symptom::TooFewCpus),
            _ if given.memory < asked.memory => Some(Symptom::TooLittleMemory),
            _ if !asked.gres.is_empty() && !asked.gres.iter().all(served) => Some(Symptom::TooFewGres),
            _ => None,
        };
        if let Some(symptom) = shortfall {
            fail!(symptom, "{name} gets {asked} on each node", "it got {given} on {at}");
        }
        require!(all_cpus, Symptom::NotTheWholeNode, "{name} gets every CPU of {at}", "it got {given}");
        if let Some(symptom) =
            (given != asked && terms.shape.is_none()).then(|| surplus(world, job, node, given)).flatten()
        {
            fail!(symptom, "{name} gets {asked} on each node", "it got {given} on {at}");
        }
        if node.build().has_ids() {
            ids::are_as_given(world, job, node, tenant.whole)?;
        }
    }
    placed(world, job).map_or(Ok(()), |placed| placed.check())?;
    charge::is_as_asked(world, job)?;
    weight::is_light(scene, job)
}

/// Of a job with a shape that has started.
fn placed<'a>(world: &'a World, job: &'a Job) -> Option<shape::Placed<'a>> {
    let demand = world.demands(job.terms()).next()?;
    Some(shape::Placed { world, job, demand, is_whole: may_be_whole(world, job) })
}

pub(super) fn is_within_max_memory(world: &World, job: &Job) -> Verdict {
    placed(world, job).map_or(Ok(()), |placed| placed.is_within_max_memory())
}

/// What the job shows is no witness, as a scheduler that gives too much may show it as exclusive.
fn may_be_whole(world: &World, job: &Job) -> bool {
    job.request.exclusive
        || world.gives_whole_nodes(job.terms())
        || job.request.buffer.is_some()
            && world.excuses_from(Id::AsRequested, StateExcuse::ExclusiveForBuffer)
}

/// What a job got beyond its request. With a whole node come all its CPUs, and may come all its memory and GRES.
fn surplus(world: &World, job: &Job, node: &Node, given: &Resources) -> Option<Symptom> {
    let (asked, all) = (&job.terms().each, &node.view.capacity);
    let sum = |gres: &Counts| gres.values().map(|&count| u128::from(count)).sum::<u128>();
    let is_whole = || may_be_whole(world, job);
    let has_more_memory = given.memory > asked.memory.round_up(world.promises.memory_unit);
    match () {
        // `block.as-requested` judges the size of a block.
        _ if world.machine.is_some() => None,
        _ if given.cpus > node.build().in_cores(asked.cpus) && !is_whole() => Some(Symptom::TooManyCpus),
        _ if has_more_memory && !(given.memory == all.memory && is_whole()) => Some(Symptom::TooMuchMemory),
        _ if sum(&given.gres) > sum(&asked.gres) && !is_whole() => Some(Symptom::TooManyGres),
        _ => None,
    }
}

fn usable(scene: &Scene, node: &Node, before: Option<&NodeView>) -> Verdict {
    let (world, at) = (scene.world, node.view.node);
    let closed = |view: &NodeView| view.drain || view.state == NodeState::Down;
    if !closed(&node.view) {
        return Ok(());
    }
    let resumed = scene.done_to_node(at).iter().any(|action| matches!(action, Action::ResumeNode(_)));
    let closed_throughout = before.is_some_and(closed) && !resumed;
    for job in
        node.tenants.iter().map(|tenant| &world.jobs[tenant.job]).filter(|job| job.view.state.is_active())
    {
        let name = job.name();
        let down = node.view.state == NodeState::Down;
        require!(!down, Symptom::JobOnADownNode, "no job is on {at}, which is down", "{name} is");
        let started = scene.started().any(|(started, _)| started.id == job.id);
        require!(
            !started || !closed_throughout && world.excuses(ResourceExcuse::NodeDrainedAtOnce),
            Symptom::StartOnADrainedNode,
            "no job starts on {at}, which is drained",
            "{name} did"
        );
    }
    Ok(())
}

fn exclusive(world: &World, node: &Node, held: &Held) -> Verdict {
    if node.tenants.len() == 1 {
        return Ok(());
    }
    let running = || node.tenants.iter().filter(|tenant| world.jobs[tenant.job].is(JobState::Running));
    let Some(owner) = running().find(|tenant| tenant.whole) else { return Ok(()) };
    let Some(other) = running().find(|tenant| tenant.job != owner.job) else { return Ok(()) };
    if held.resumed_beside_another && world.excuses_from(Id::Exclusive, ResourceExcuse::ResumeSharesCpus) {
        return Ok(());
    }
    let (owner, other, at) = (world.jobs[owner.job].name(), world.jobs[other.job].name(), node.view.node);
    fail!(Symptom::NodeShared, "{owner} has {at} to itself", "{other} runs there too")
}

fn within_capacity(world: &World, node: &Node, held: &Held) -> Verdict {
    let (at, capacity) = (node.view.node, &node.view.capacity);
    let cpus_fit = held.cpus <= capacity.cpus.into()
        || held.resumed_beside_another && world.excuses_from(Id::Capacity, ResourceExcuse::ResumeSharesCpus);
    require!(
        cpus_fit,
        Symptom::CpusOvercommitted,
        ("jobs hold at most {} CPUs on {at}", capacity.cpus),
        ("they hold {}", held.cpus)
    );
    require!(
        held.memory <= capacity.memory.0.into(),
        Symptom::MemoryOvercommitted,
        ("jobs hold at most {} on {at}", capacity.memory),
        ("they hold {}", bytes(held.memory))
    );
    let Some(gres) = &held.gres else { return Ok(()) };
    for (kind, &count) in gres {
        // Without shares the request stands in, which may name no type.
        let serving = capacity.gres.iter().filter(|&(&own, _)| gres_serves(own, *kind));
        let most: u128 = serving.map(|(_, &count)| u128::from(count)).sum();
        require!(
            count <= most,
            Symptom::GresOvercommitted,
            "jobs hold at most {most} {kind} on {at}",
            "they hold {count}"
        );
    }
    Ok(())
}
