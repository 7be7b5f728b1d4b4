//! A job with a shape has what its tasks need and no more, on nodes that meet its constraint, under few switches.
//!
//! A target does not say where the tasks are, so any division of them that explains the shares will do.

use std::collections::BTreeSet;

use crate::catalog::Symptom;
use crate::invariants::counter::bytes;
use crate::invariants::verdicts::Verdict;
use crate::world::{Demand, Memory, Node, cpus_given, gpus_in, gres_serves, switch_wait};
use crate::{Job, World};
use schedcheck_models::{Bytes, Constraint, Counts, Name, Resources};

pub(super) struct Placed<'a> {
    pub world: &'a World,
    pub job: &'a Job,
    pub demand: Demand<'a>,
    /// It may have been given whole nodes.
    pub is_whole: bool,
}

fn sum(gres: &Counts, counts: impl Fn(Name) -> bool) -> u128 {
    gres.iter().filter(|(kind, _)| counts(**kind)).map(|(_, &count)| u128::from(count)).sum()
}

impl<'a> Placed<'a> {
    fn nodes(&self) -> impl Iterator<Item = &'a Node> + use<'a> {
        let nodes = &self.world.nodes;
        self.job.view.nodes.names.iter().filter_map(move |name| nodes.get(name))
    }

    fn shares(&self) -> impl Iterator<Item = (&'a Node, &'a Resources)> + use<'a> {
        let (id, is_shown) = (self.job.id, !self.job.view.shares.is_empty());
        let given = move |node: &'a Node| Some((node, &node.tenants.iter().find(|own| own.job == id)?.given));
        self.nodes().filter(move |_| is_shown).filter_map(given)
    }

    fn described(&self) -> String {
        let shares = self.job.view.shares.iter().map(|share| format!("{} on {}", share.each, share.nodes));
        shares.collect::<Vec<_>>().join("; ")
    }

    pub fn check(&self) -> Verdict {
        self.meets_constraint()?;
        self.has_few_switches()?;
        if self.shares().count() < self.job.view.nodes.names.len() {
            return Ok(());
        }
        self.has_its_cpus().and_then(|()| self.has_its_gpus()).and_then(|()| self.has_its_memory())
    }

    fn meets_constraint(&self) -> Verdict {
        let Some(constraint) = &self.demand.shape.constraint else { return Ok(()) };
        let with =
            |feature: &Name| self.nodes().filter(|node| node.build().features.contains(feature)).count();
        let is_met = match constraint {
            Constraint::Same(features) => features.iter().any(|own| with(own) == self.nodes().count()),
            Constraint::Counted(counts) => counts.iter().all(|(own, count)| with(own) >= *count as usize),
            _ => self.nodes().all(|node| node.build().meets(constraint)),
        };
        require!(
            is_met,
            Symptom::ConstraintNotMet,
            ("{} gets nodes with {constraint}", self.job.name()),
            ("it got {}", self.job.view.nodes.names)
        );
        Ok(())
    }

    fn has_few_switches(&self) -> Verdict {
        let (world, job) = (self.world, self.job);
        let Some((most, wait)) = self.demand.shape.switches.zip(switch_wait(job.terms())) else {
            return Ok(());
        };
        let leaves = self.nodes().map(|node| node.build().leaf).collect::<BTreeSet<_>>().len();
        let until = job.submitted + wait;
        require!(
            leaves <= most as usize || job.view.start.unwrap_or(world.now) + world.resolution() >= until,
            Symptom::TooManySwitches,
            ("until {until}, {} takes only nodes under {most} leaf switches", job.name()),
            ("it got {} under {leaves}", job.view.nodes.names)
        );
        Ok(())
    }

    /// The fewest tasks that account for the CPUs of a share.
    fn fewest_tasks(&self, node: &Node, given: &Resources) -> u64 {
        let needed = given.cpus.saturating_sub(node.build().threads - 1);
        let by_cpus = needed.div_ceil(self.demand.most_cpus_per_task(gpus_in(&given.gres)));
        if self.is_whole { 0 } else { by_cpus }.max(*self.demand.tasks_on_node.start())
    }

    fn most_tasks(&self, given: &Resources) -> u64 {
        (given.cpus / self.demand.cpus_per_task).min(*self.demand.tasks_on_node.end())
    }

    pub fn tasks(&self) -> u128 {
        let on_all = self.job.view.nodes.names.len() as u128 * u128::from(*self.demand.tasks_on_node.start());
        self.demand.shape.tasks.map_or(on_all, u128::from)
    }

    fn has_its_cpus(&self) -> Verdict {
        let (name, tasks, each) = (self.job.name(), self.tasks(), self.demand.cpus_per_task);
        let ranges =
            || self.shares().map(|(node, given)| (self.fewest_tasks(node, given), self.most_tasks(given)));
        let symptom = match () {
            _ if ranges().map(|(_, most)| u128::from(most)).sum::<u128>() < tasks => Symptom::TooFewCpus,
            _ if ranges().any(|(fewest, most)| fewest > most) => Symptom::TooManyCpus,
            _ if ranges().map(|(fewest, _)| u128::from(fewest)).sum::<u128>() > tasks => Symptom::TooManyCpus,
            _ => return Ok(()),
        };
        let most = self.demand.tasks_on_node.end();
        fail!(
            symptom,
            "{name} gets the CPUs of {tasks} tasks of {each}, at most {most} on a node",
            ("it got {}", self.described())
        )
    }

    fn has_its_gpus(&self) -> Verdict {
        let (name, shape, least) = (self.job.name(), self.demand.shape, &self.job.terms().each.gres);
        let serving = |given: &Resources, wanted| sum(&given.gres, |kind| gres_serves(kind, wanted));
        let mut asked = self.shares().count() as u128 * sum(least, |_| true);
        if let Some(gpus) = shape.gpus.or(shape.gpus_per_task) {
            let each = u128::from(gpus.count);
            let count = if shape.gpus.is_some() { each } else { each * self.tasks() };
            let of_use = |(_, given): (&Node, &Resources)| match shape.gpus {
                Some(_) => serving(given, gpus.kind),
                None => (serving(given, gpus.kind) / each).min(self.most_tasks(given).into()) * each,
            };
            require!(
                self.shares().map(of_use).sum::<u128>() >= count,
                Symptom::TooFewGres,
                ("{name} gets {count} of {}, where its tasks are", gpus.kind),
                ("it got {}", self.described())
            );
            asked = count + self.shares().count() as u128 * sum(least, |kind| kind != gpus.kind);
        }
        require!(
            self.is_whole
                || self.shares().map(|(_, given)| sum(&given.gres, |_| true)).sum::<u128>() <= asked,
            Symptom::TooManyGres,
            "{name} gets {asked} of GRES in all",
            ("it got {}", self.described())
        );
        Ok(())
    }

    /// The least memory that the job asks for on this node.
    fn memory_asked(&self, node: &Node, given: &Resources) -> Bytes {
        let gpus = gpus_in(if self.is_whole { &self.job.terms().each.gres } else { &given.gres });
        self.demand.memory_for(self.demand.cpus_for(self.fewest_tasks(node, given)), gpus)
    }

    fn has_its_memory(&self) -> Verdict {
        let name = self.job.name();
        for (node, given) in self.shares() {
            let (at, least) = (node.view.node, self.memory_asked(node, given));
            let most = self.demand.memory_for(given.cpus, gpus_in(&given.gres));
            let is_all = self.is_whole && given.memory == node.view.capacity.memory;
            require!(
                given.memory >= least,
                Symptom::TooLittleMemory,
                "{name} gets {least} on {at}",
                "it got {given}"
            );
            require!(
                given.memory <= most || is_all,
                Symptom::TooMuchMemory,
                "{name} gets at most {most} on {at}",
                "it got {given}"
            );
        }
        let Memory::PerCpu(size) = self.demand.memory else { return Ok(()) };
        let asked =
            self.tasks().saturating_mul(self.demand.memory_for(self.demand.cpus_per_task, 0).0.into());
        let given = self.shares().map(|(_, given)| u128::from(given.memory.0)).sum::<u128>();
        require!(
            given >= asked,
            Symptom::TooLittleMemory,
            ("{name} gets {size} for each CPU of its tasks: {}", bytes(asked)),
            ("it got {}", self.described())
        );
        let most = cpus_given(&self.job.view).saturating_mul(size.0.into());
        require!(
            self.is_whole || given <= most,
            Symptom::TooMuchMemory,
            ("{name} gets {size} for each CPU that it is charged for: {}", bytes(most)),
            ("it got {}", self.described())
        );
        Ok(())
    }

    /// For `limit.partition`.
    pub fn is_within_max_memory(&self) -> Verdict {
        let Some(partition) = self.demand.partition else { return Ok(()) };
        // However they are divided, some node has at least its share of the tasks and GPUs.
        let nodes = self.job.view.nodes.names.len().max(1) as u64;
        let gpus = self.demand.shape.gpus.map_or(0, |gpus| u64::from(gpus.count).div_ceil(nodes));
        let busiest =
            self.demand.memory_for(self.demand.cpus_for((self.tasks() as u64).div_ceil(nodes)), gpus);
        for (node, given) in self.shares() {
            let asked =
                self.memory_asked(node, given).max(partition.max_memory.map_or(Bytes::ZERO, |_| busiest));
            let of_cpus = partition.max_memory_per_cpu.map(|each| Bytes(each.0.saturating_mul(given.cpus)));
            let Some(most) = partition.max_memory.or(of_cpus) else { break };
            require!(
                asked <= most.round_up(self.world.promises.memory_unit),
                Symptom::StartedPastTheMaximumMemory,
                ("{} waits, as {} allows it {most} on {}", self.job.name(), partition.name, node.view.node),
                "it started with {given}"
            );
        }
        // A spare thread makes up for no memory.
        let Some(each) = partition.max_memory_per_cpu else { return Ok(()) };
        let charged = cpus_given(&self.job.view);
        let asked = self.shares().map(|(node, given)| u128::from(self.memory_asked(node, given).0));
        require!(
            asked.sum::<u128>() <= charged * u128::from(each.round_up(self.world.promises.memory_unit).0),
            Symptom::StartedPastTheMaximumMemory,
            ("{} waits, as {} allows {each} for each of its {charged} CPUs", self.job.name(), partition.name),
            ("it started with {}", self.described())
        );
        Ok(())
    }
}
