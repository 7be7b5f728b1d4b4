//! Which CPUs and GPUs a job has: as many as it is said to, whole cores, near each other if it insists, and its own.

use std::collections::BTreeMap;

use crate::catalog::{ResourceExcuse, Symptom};
use crate::invariants::verdicts::Verdict;
use crate::world::{Node, gpu_kinds, is_gpu};
use crate::{Job, World};
use schedcheck_models::{Counts, JobState, Name, Share};

const LONG_LIST: u64 = 32;

fn share_on<'a>(job: &'a Job, node: &Node) -> Option<&'a Share> {
    job.view.shares.iter().find(|share| share.nodes.contains(&node.view.node))
}

pub(super) fn are_as_given(world: &World, job: &Job, node: &Node, is_whole: bool) -> Verdict {
    let (name, at, build) = (job.name(), node.view.node, node.build());
    let Some(Share { each, cpu_ids, gpu_ids, .. }) = share_on(job, node) else { return Ok(()) };
    let mut cores: BTreeMap<u64, u64> = BTreeMap::new();
    cpu_ids.iter().for_each(|&id| *cores.entry(u64::from(id) / build.threads).or_default() += 1);
    require!(
        each.cpus % build.threads == 0 && cores.values().all(|&cpus| cpus == build.threads),
        Symptom::PartOfACore,
        ("{name} gets whole cores of {} threads on {at}", build.threads),
        ("it got {} CPUs, numbered {cpu_ids:?}", each.cpus)
    );
    require!(
        cpu_ids.len() as u64 == each.cpus && cpu_ids.iter().all(|&id| u64::from(id) < build.cpus)
            || cpu_ids.is_empty()
                && (LONG_LIST..build.cpus).contains(&each.cpus)
                && world.excuses(ResourceExcuse::LongCpuListCut),
        Symptom::OtherCpusNamed,
        ("{name} names {} CPUs of {at}", each.cpus),
        "it names {cpu_ids:?}"
    );
    if gpu_ids.is_empty() && build.gpu_sockets.is_empty() {
        return Ok(());
    }
    let mut named = Counts::new();
    for &id in gpu_ids {
        let kind = gpu_kinds(&node.view.capacity.gres).nth(id as usize);
        *named.entry(kind.unwrap_or(Name::undefined())).or_default() += 1;
    }
    let given = each.gres.iter().filter(|(kind, _)| is_gpu(**kind));
    require!(
        named.iter().eq(given),
        Symptom::OtherGpusNamed,
        "{name} names the GPUs of {each} on {at}",
        "it names {gpu_ids:?}"
    );
    let insists = job.terms().shape.as_ref().is_some_and(|shape| shape.enforce_binding);
    let is_near = |&cpu: &u32| {
        gpu_ids.iter().any(|&gpu| build.gpu_sockets.get(gpu as usize) == Some(&build.socket_of_cpu(cpu)))
    };
    require!(
        !insists || is_whole || build.gpu_sockets.is_empty() || cpu_ids.iter().all(is_near),
        Symptom::CpuFarFromItsGpus,
        "{name} gets CPUs of {at} only on the sockets of its GPUs {gpu_ids:?}",
        "it got {cpu_ids:?}"
    );
    Ok(())
}

/// A job that has been suspended is left out, as its CPUs were given to others meanwhile.
pub(super) fn are_distinct(world: &World, node: &Node) -> Verdict {
    let jobs = node.tenants.iter().map(|tenant| &world.jobs[tenant.job]);
    let jobs = jobs.filter(|job| job.is(JobState::Running) && job.suspensions == 0);
    let (at, mut owners) = (node.view.node, BTreeMap::new());
    for (job, share) in jobs.filter_map(|job| Some((job.name(), share_on(job, node)?))) {
        for (what, symptom, ids) in
            [("CPU", Symptom::CpuGivenTwice, &share.cpu_ids), ("GPU", Symptom::GpuGivenTwice, &share.gpu_ids)]
        {
            if let Some((id, other)) = ids.iter().find_map(|id| Some((id, owners.insert((what, id), job)?))) {
                fail!(symptom, "{what} {id} of {at} is given once", "{other} and {job} have it");
            }
        }
    }
    Ok(())
}
