//! The words of a signature that describe a job.

use std::collections::BTreeSet;

use schedcheck_models::{
    BlockTerms, BlueGene, Connection, Constraint, JobState, Request, Seconds, Subject, Terms, Verb, those,
};

use crate::{Job, World};

/// What a job, or each job on a node, is and has been through.
pub(super) fn kind_of(world: &World, subject: Subject) -> BTreeSet<String> {
    match subject {
        Subject::Job(name) => world.job(name).into_iter().flat_map(history).collect(),
        Subject::Node(name) => {
            let tenants = world.nodes.get(&name).into_iter().flat_map(|node| &node.tenants);
            tenants.flat_map(|tenant| history(&world.jobs[tenant.job])).collect()
        }
        _ => BTreeSet::new(),
    }
}

/// What a job is and has been through.
pub(super) fn history(job: &Job) -> impl Iterator<Item = String> + '_ {
    let phase = |state: JobState| if state.has_ended() { "ended" } else { state.word() };
    let marks = job.marks.iter().flat_map(move |&(mark, state)| {
        let verbs = [Some(mark.word()), mark.verb().is_some_and(Verb::rebuilds).then_some("rebuild")];
        verbs.into_iter().flatten().map(move |verb| format!("{verb} while {}", phase(state)))
    });
    request_traits(&job.request, job.terms())
        .chain((job.view.restarts > 0).then_some("requeued"))
        .map(String::from)
        .chain(marks)
}

pub(super) fn request_traits(request: &Request, terms: &Terms) -> impl Iterator<Item = &'static str> + use<> {
    let may_rotate = |asked: &BlockTerms| asked.geometry.is_some() && !asked.no_rotate;
    those([
        ("array", request.array.is_some()),
        ("throttled array", request.array.is_some_and(|array| array.throttle.is_some())),
        ("gres", !request.gres.is_empty()),
        ("tasks", request.tasks.is_some()),
        ("tasks a node", request.tasks_per_node.is_some()),
        (
            "fewer tasks than its nodes take",
            request
                .tasks
                .zip(request.tasks_per_node)
                .is_some_and(|(all, each)| all < each.saturating_mul(terms.nodes)),
        ),
        ("cpus a task", request.cpus_per_task.is_some()),
        ("memory a cpu", request.memory_per_cpu.is_some()),
        ("memory a gpu", request.memory_per_gpu.is_some()),
        ("gpus a job", request.gpus.is_some()),
        ("gpus a node", request.gpus_per_node.is_some()),
        ("gpus a task", request.gpus_per_task.is_some()),
        (
            "any number of nodes",
            request.nodes.is_none() && (request.tasks.is_some() || request.gpus.is_some()),
        ),
        ("enforced binding", request.enforce_binding),
        ("constraint", request.constraint.is_some()),
        ("counted features", matches!(request.constraint, Some(Constraint::Counted(_)))),
        ("one feature on all nodes", matches!(request.constraint, Some(Constraint::Same(_)))),
        ("few switches", request.switches.is_some()),
        ("several qos", request.qos.len() > 1),
        ("licenses", !request.licenses.is_empty()),
        ("billions of licenses", terms.licenses.values().any(|&count| count >= 1 << 29)),
        ("several partitions", request.partition.len() > 1),
        ("in a reservation", request.reservation.is_some()),
        ("required nodes", !request.nodelist.is_empty()),
        ("excluded nodes", !request.exclude.is_empty()),
        ("minimum time", request.min_limit.is_some()),
        ("limit of decades", (Seconds::days(20 * 365)..Seconds::UNLIMITED).contains(&terms.limit)),
        ("deadline", request.deadline.is_some()),
        ("dependency", !request.dependency.is_empty()),
        ("buffer", request.buffer.is_some()),
        ("creates a buffer", request.buffer.is_some_and(|buffer| buffer.create.is_some())),
        ("uses a buffer", request.buffer.is_some_and(|buffer| buffer.uses.is_some())),
        ("destroys a buffer", request.buffer.is_some_and(|buffer| buffer.destroy.is_some())),
        ("small block", request.cnodes.is_some_and(|cnodes| cnodes <= BlueGene::MIDPLANE_CNODES / 2)),
        ("several midplanes", terms.block.is_some() && terms.nodes > 1),
        ("may rotate", terms.block.as_deref().is_some_and(may_rotate)),
        ("mesh", request.connection.contains(&Connection::Mesh)),
        ("health check", request.health_check.waits()),
    ])
}
