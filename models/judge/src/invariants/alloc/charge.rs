//! A job is charged for all the CPUs of its shares or, where the cluster goes by CPU, for those of its tasks.

use super::{may_be_whole, placed};
use crate::catalog::Symptom;
use crate::invariants::verdicts::Verdict;
use crate::world::cpus_given;
use crate::{Job, World};

pub(super) fn is_as_asked(world: &World, job: &Job) -> Verdict {
    let (name, terms, spare) = (job.name(), job.terms(), job.view.spare_cpus);
    if !world.cluster.by_cpu || may_be_whole(world, job) {
        require!(spare == 0, Symptom::TooFewCpus, "{name} is charged for all its CPUs", "{spare} are spare");
        return Ok(());
    }
    if job.view.shares.is_empty() || !job.view.state.is_active() {
        return Ok(());
    }
    let plain = job.view.nodes.names.len() as u128 * u128::from(terms.each.cpus);
    let (least, most) = placed(world, job).map_or((plain, plain), |own| {
        let most = own.demand.most_cpus_per_task(own.demand.most_gpus_on_node(&terms.each.gres));
        (own.tasks() * u128::from(own.demand.cpus_per_task), own.tasks() * u128::from(most))
    });
    let charged = cpus_given(&job.view);
    require!(
        (least..=most).contains(&charged),
        if charged < least { Symptom::TooFewCpus } else { Symptom::TooManyCpus },
        ("{name} is charged for the CPUs of its tasks: {}", charged.clamp(least, most)),
        "it is charged for {charged}"
    );
    Ok(())
}
