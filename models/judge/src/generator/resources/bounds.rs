//! Puts a request at an amount that the cluster states, or on either side of it: a partition's rule, what a limit
//! leaves, or what one kind of node has. Past the last, only the larger kinds serve the job.

use std::collections::BTreeMap;

use super::limits::offered;
use super::nodes::is_gpu;
use super::shapes::{Groups, MOST_TASKS_ON_A_NODE, Want};
use crate::generator::Draw;
use schedcheck_models::{Feature, Hostlist, Measure, NodeGroup, Partition, Request, Seconds};

#[derive(Clone, Copy)]
enum Per {
    Cpu,
    Node,
    Job,
}

/// Memory is in mebibytes.
#[derive(Clone, Copy)]
struct Bound(u64, Measure, Per);

/// Whether a job's shape says how much of it the job gets.
fn is_shaped(measure: Measure) -> bool {
    match measure {
        Measure::Gres(kind) => is_gpu(kind),
        _ => matches!(measure, Measure::Cpus | Measure::Memory | Measure::Nodes),
    }
}

fn of_partition(own: &Partition) -> Vec<Bound> {
    let rules = [
        (own.default_memory, Per::Node),
        (own.max_memory, Per::Node),
        (own.default_memory_per_cpu, Per::Cpu),
        (own.max_memory_per_cpu, Per::Cpu),
    ];
    rules.into_iter().filter_map(|(size, per)| Some(Bound(size?.0 >> 20, Measure::Memory, per))).collect()
}

impl<'a> Draw<'a> {
    /// Just below, at, just past or well past the amount.
    fn near(&mut self, amount: u64) -> u64 {
        let far = amount.saturating_add(self.choices.between(1, amount.saturating_mul(2)));
        let next = amount.saturating_add(1);
        self.choices.one_of([amount.saturating_sub(1), amount, amount, next, next, far, far]).max(1)
    }

    fn on_node(&self, group: &NodeGroup, measure: Measure) -> u64 {
        offered(self.swarm, &self.world.cluster, group).get(&measure).copied().unwrap_or(0)
    }

    fn of_limits(&self, request: &Request) -> Vec<Bound> {
        let (world, mut bounds) = (self.world, Vec::new());
        let terms = world.terms(request);
        for measure in world.measures().filter(|&own| is_shaped(own)) {
            let shared = world.binding_limits(&terms, measure).into_iter().map(|(scope, limit)| {
                u128::from(limit).saturating_sub(world.counted(scope, measure).plain) as u64
            });
            let all = shared.chain(world.job_limits(&terms, measure));
            bounds.extend(all.map(|amount| Bound(amount, measure, Per::Job)));
        }
        bounds
    }

    /// What a kind of node has less of than another, and the memory for each CPU at which some of its CPUs take all.
    fn of_nodes(&mut self, groups: &Groups) -> Vec<Bound> {
        let offers = groups.iter().map(|(group, _)| offered(self.swarm, &self.world.cluster, group));
        let (offers, mut bounds) = (Vec::from_iter(offers), Vec::new());
        for offer in &offers {
            for (&measure, &amount) in offer.iter().filter(|(own, _)| is_shaped(**own)) {
                let is_lesser = offers.iter().any(|other| other.get(&measure) > Some(&amount));
                bounds.extend(is_lesser.then_some(Bound(amount, measure, Per::Node)));
            }
            let cpus = self.choices.between(1, offer[&Measure::Cpus]);
            let each = offer.get(&Measure::Memory).map(|all| all / cpus);
            bounds.extend(each.map(|each| Bound(each, Measure::Memory, Per::Cpu)));
        }
        bounds
    }

    /// The source is drawn first, or the nodes would crowd out the rules.
    fn some_bound(
        &mut self,
        request: &Request,
        partition: Option<&Partition>,
        groups: &Groups,
    ) -> Option<Bound> {
        let rules = partition.filter(|_| self.swarm.has(Feature::Memory)).map(of_partition);
        let sources =
            [(rules.unwrap_or_default(), 3), (self.of_limits(request), 3), (self.of_nodes(groups), 1)];
        let weights = sources.each_ref().map(|(own, weight)| (own, if own.is_empty() { 0 } else { *weight }));
        let source = self.choices.weighted(&weights)?;
        // Likewise the measure. GPUs get more, as few nodes have them and many keys ask for them.
        let weight = |measure| if matches!(measure, Measure::Gres(_)) { 3 } else { 1 };
        let measures = BTreeMap::from_iter(source.iter().map(|own| (own.1, weight(own.1))));
        let measure = self.choices.weighted(&Vec::from_iter(measures))?;
        self.choices.pick(&Vec::from_iter(source.iter().copied().filter(|own| own.1 == measure)))
    }

    /// Absent if the cluster states no amount, or its nodes cannot give the one that is drawn.
    pub(super) fn want_near_a_bound(
        &mut self,
        request: &mut Request,
        partition: Option<&Partition>,
        groups: &Groups<'a>,
    ) -> Option<Want<'a>> {
        let Bound(stated, measure, per) = self.some_bound(request, partition, groups)?;
        let most =
            groups.iter().map(|(group, _)| self.on_node(group, measure)).max().filter(|&most| most > 0)?;
        let amount = self.near(stated);
        let (each, width) = match per {
            Per::Cpu => (amount, None),
            Per::Node => (amount.min(most), None),
            Per::Job => {
                let mut widths = 1..=groups.iter().map(|(_, nodes)| nodes).sum();
                let width = widths.find(|&width| amount.is_multiple_of(width) && amount / width <= most)?;
                (amount / width, Some(width))
            }
        };
        let able =
            groups.iter().map(|&(group, _)| group).filter(|group| self.on_node(group, measure) >= each);
        let able = Vec::from_iter(able);
        let group = self.choices.pick(&able)?;
        let mut want = Want { is_exact: true, width, ..self.want(group, false) };
        request.nodelist = Hostlist::default();
        // Mostly with little of anything else, so that the bound decides.
        if self.choices.percent(75) {
            (request.exclusive, request.begin, request.dependency) = (false, None, Vec::new());
            request.partition.retain(|&name| partition.is_some_and(|own| own.name == name));
            (want.tasks, want.cpus_per_task) = (want.tasks.min(2), want.cpus_per_task.min(2));
            want.mebibytes = want.mebibytes.div_ceil(4);
            want.gpus.take_if(|_| self.choices.percent(50));
        }
        match (measure, per) {
            (Measure::Memory, Per::Cpu) => want.mebibytes = (each * want.cpus()).min(2 * most),
            (Measure::Memory, _) => want.mebibytes = each,
            (Measure::Gres(kind), _) => want.gpus = Some((kind, each)),
            (Measure::Cpus, _) if each <= MOST_TASKS_ON_A_NODE && self.choices.percent(60) => {
                (want.tasks, want.cpus_per_task) = (each, 1)
            }
            (Measure::Cpus, _) => (want.tasks, want.cpus_per_task) = (1, each),
            _ => {}
        }
        Some(want)
    }

    pub(super) fn last_near_max_time(&mut self, request: &mut Request, partition: Option<&Partition>) {
        let most = partition.and_then(|own| own.max_time).filter(|&most| most <= Seconds::days(30));
        if let Some(most) = most.filter(|_| self.choices.percent(15)) {
            let limit = Seconds::minutes(self.near(most.0 / 60));
            (request.limit, request.min_limit) = (Some(limit), request.min_limit.map(|own| own.min(limit)));
        }
    }
}
