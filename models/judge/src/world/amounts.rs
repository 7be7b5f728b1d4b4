//! How much of each measure a job has, or can come to have, and how much the jobs of a scope have together.

use super::holdings::Bounds;
use super::{Job, World, cpus_given, gres_serves};
use schedcheck_models::{
    Bytes, Counts, Gpus, JobView, Measure, Name, NameSet, NodeGroup, Resources, Scope, Terms,
};

/// Stands for any amount, and leaves room for sums.
const ANY: u128 = 1 << 96;

/// A sum of weights such as 0.1 is not exact.
const BILLING_SLACK: f64 = 1e-6;

fn of_kind(gres: &Counts, wanted: Name) -> u128 {
    gres.iter().filter(|&(&kind, _)| gres_serves(kind, wanted)).map(|(_, &count)| u128::from(count)).sum()
}

/// Of a measure that lies on nodes.
fn on_node(each: &Resources, measure: Measure) -> u128 {
    match measure {
        Measure::Cpus => each.cpus.into(),
        Measure::Memory => (each.memory.0 >> 20).into(),
        Measure::Gres(kind) => of_kind(&each.gres, kind),
        _ => 1,
    }
}

fn licenses(terms: &Terms, name: Name) -> u128 {
    terms.licenses.get(&name).copied().unwrap_or(0).into()
}

impl World {
    pub(super) fn find_limited_resources(&mut self) {
        let all = self.cluster.all_limits().flat_map(|limits| limits.keys());
        self.limited_resources = all.copied().filter(|measure| measure.basic().is_none()).collect();
        self.limited_resources.sort_unstable();
        self.limited_resources.dedup();
        self.has_job_limits = self.cluster.qos.iter().any(|qos| !qos.per_job.is_empty())
            || self.cluster.accounts.iter().any(|account| !account.per_job.is_empty());
    }

    /// Those that are always counted, and those that a limit names.
    pub(crate) fn measures(&self) -> impl Iterator<Item = Measure> + '_ {
        Measure::BASIC.into_iter().chain(self.limited_resources.iter().copied())
    }

    /// Those that a start adds to.
    pub(crate) fn measures_of_runs(&self) -> impl Iterator<Item = Measure> + '_ {
        self.measures().filter(|measure| !matches!(measure, Measure::Submitted | Measure::Accruing))
    }

    /// Whether some partition has weights for billing.
    pub(crate) fn bills(&self) -> bool {
        self.cluster.partitions.iter().any(|partition| !partition.billing.is_empty())
    }

    /// What these amounts cost in each of the job's partitions.
    fn billings(&self, terms: &Terms, slack: f64, amount: &dyn Fn(Measure) -> u128) -> Vec<u128> {
        let billing = |name: &Name| match self.declared.get(name).filter(|own| !own.billing.is_empty()) {
            None => amount(Measure::Cpus),
            Some(partition) => {
                let unit = |measure| if measure == Measure::Memory { 1024.0 } else { 1.0 };
                let weights = partition.billing.iter().filter(|(measure, _)| **measure != Measure::Billing);
                let sum: f64 = weights.map(|(&own, weight)| weight * amount(own) as f64 / unit(own)).sum();
                let is_exact = partition.billing.values().all(|weight| (weight * 1024.0).fract() == 0.0);
                ((sum * (1.0 + if is_exact { 0.0 } else { slack })) as u128).min(ANY)
            }
        };
        terms.partitions.iter().map(billing).collect()
    }

    /// The least of a resource that the job can be given.
    pub(crate) fn least_for(&self, terms: &Terms, measure: Measure) -> u128 {
        let on_all = u128::from(terms.nodes) * on_node(&terms.each, measure);
        let Some(shape) =
            terms.shape.as_deref().filter(|_| !matches!(measure, Measure::License(_) | Measure::Billing))
        else {
            return match measure {
                Measure::License(name) => licenses(terms, name),
                Measure::Billing => {
                    let least = self.billings(terms, -BILLING_SLACK, &|own| self.least_for(terms, own));
                    least.into_iter().min().unwrap_or(0)
                }
                _ => on_all,
            };
        };
        let tasks = u128::from(shape.tasks.unwrap_or(0));
        let gpus = |own: Option<Gpus>, wanted| {
            own.filter(|own| gres_serves(own.kind, wanted)).map_or(0, |own| u128::from(own.count))
        };
        on_all.max(match measure {
            Measure::Cpus => tasks * u128::from(shape.cpus_per_task.unwrap_or(1)),
            Measure::Gres(kind) => gpus(shape.gpus, kind) + tasks * gpus(shape.gpus_per_task, kind),
            _ => 0,
        })
    }

    /// The most of a resource that the job can be given.
    pub(crate) fn most_for(&self, terms: &Terms, measure: Measure) -> u128 {
        let nodes = u128::from(self.most_nodes_for(terms));
        let whole =
            || self.cluster.nodes.iter().map(|group| on_node(&group.capacity(), measure)).max().unwrap_or(0);
        let most = match measure {
            Measure::Cpus => return self.most_cpus_for(terms),
            Measure::License(name) => licenses(terms, name),
            Measure::Billing => self
                .billings(terms, BILLING_SLACK, &|own| self.most_for(terms, own))
                .into_iter()
                .max()
                .unwrap_or(ANY),
            Measure::Memory => {
                let (cpus, gpus) =
                    (self.most_cpus_for(terms), self.most_for(terms, Measure::Gres(Gpus::name())));
                let of_shape = self.demands(terms).map(|demand| match demand.memory {
                    super::Memory::OnEachNode(size) => nodes * u128::from(size.0),
                    super::Memory::PerCpu(size) => cpus.saturating_mul(size.0.into()),
                    super::Memory::PerGpu(size) => gpus.saturating_mul(size.0.into()),
                });
                let plain = nodes * u128::from(terms.each.memory.round_up(self.promises.memory_unit).0);
                of_shape.max().unwrap_or(plain).div_ceil(1 << 20)
            }
            Measure::Gres(wanted) => {
                // A request that names no type may get this one.
                let may_be = |kind: Name| gres_serves(kind, wanted) || gres_serves(wanted, kind);
                let in_all = terms.shape.as_deref().and_then(|shape| {
                    let of_tasks = shape.gpus_per_task.zip(shape.tasks);
                    let of_tasks = of_tasks.map(|(own, tasks)| u128::from(own.count) * u128::from(tasks));
                    shape.gpus.map(|own| own.count.into()).or(of_tasks)
                });
                let asked = terms.each.gres.iter().filter(|(kind, _)| may_be(**kind));
                asked
                    .map(|(&kind, &each)| {
                        in_all.filter(|_| super::is_gpu(kind)).unwrap_or(nodes * u128::from(each))
                    })
                    .sum()
            }
            _ => nodes,
        };
        let may_get_all =
            matches!(measure, Measure::Memory | Measure::Gres(_)) && self.needs_whole_nodes(terms);
        most.max(if may_get_all { nodes * whole() } else { 0 }).min(ANY)
    }

    /// The most CPUs that the job can be charged for.
    pub(crate) fn most_cpus_for(&self, terms: &Terms) -> u128 {
        if let Some((machine, asked)) = self.machine.as_ref().zip(terms.block.as_ref()) {
            return u128::from(machine.grid.granted(asked)) * u128::from(machine.grid.config.model.cores());
        }
        let nodes = u128::from(self.most_nodes_for(terms));
        if self.needs_whole_nodes(terms) {
            return u128::from(self.most_cpus) * nodes;
        }
        let of_tasks = self.demands(terms).map(|demand| {
            let tasks =
                demand.shape.tasks.map_or(nodes * u128::from(*demand.tasks_on_node.end()), u128::from);
            tasks * u128::from(demand.most_cpus_per_task(demand.most_gpus_on_node(&terms.each.gres)))
        });
        let (least, asked) = (u128::from(terms.each.cpus) * nodes, of_tasks.max());
        if self.cluster.by_cpu {
            return asked.unwrap_or(least);
        }
        if self.most_threads == 1 || asked.is_some_and(|asked| asked != least) || nodes != terms.nodes.into()
        {
            return asked.unwrap_or(least) + nodes * u128::from(self.most_threads - 1);
        }
        // It has the same CPUs on each node.
        let in_cores =
            |group: &NodeGroup| u128::from(terms.each.cpus).next_multiple_of(group.threads.max(1).into());
        let groups = self.cluster.nodes.iter().filter(|group| group.cpus >= terms.each.cpus);
        nodes * groups.map(in_cores).max().unwrap_or(terms.each.cpus.into())
    }

    /// The most that a start of the job adds to a measure. A scheduler may leave the usage factor out of its test.
    pub(crate) fn most_added(&self, terms: &Terms, measure: Measure) -> u128 {
        match measure {
            Measure::Jobs => 1,
            Measure::RunMinutes => {
                let cpus = self.most_cpus_for(terms);
                self.full_run_minutes(terms, cpus).max(cpus.saturating_mul(terms.limit.0.div_ceil(60).into()))
            }
            _ => self.most_for(terms, measure),
        }
    }

    /// How much of a resource a running or suspended job has. Without shares, any that it may have been given.
    pub(crate) fn given(&self, view: &JobView, measure: Measure) -> Bounds {
        let (terms, exactly) = (&view.terms, |amount| (amount, amount));
        let (least, most) = match measure {
            Measure::Nodes => exactly(view.nodes.names.len() as u128),
            Measure::License(name) => exactly(licenses(terms, name)),
            Measure::Billing => {
                // A run whose licenses were changed may be billed for those that it had at any time.
                let is_relicensed = self.job(view.job).is_some_and(|job| job.overridden.licenses_of_run);
                let amount = |own| match own {
                    Measure::License(_) if is_relicensed => {
                        Bounds { least: 0, plain: 0, most: u64::MAX.into() }
                    }
                    _ => self.given(view, own),
                };
                let least = self.billings(terms, -BILLING_SLACK, &|own| amount(own).least);
                let most = self.billings(terms, BILLING_SLACK, &|own| amount(own).most);
                (least.into_iter().min().unwrap_or(0), most.into_iter().max().unwrap_or(ANY))
            }
            _ if view.shares.is_empty() => (self.least_for(terms, measure), self.most_for(terms, measure)),
            Measure::Cpus => exactly(cpus_given(view)),
            _ => {
                let on_all = |each: &dyn Fn(&Resources) -> u128| {
                    view.shares.iter().map(|own| own.nodes.len() as u128 * each(&own.each)).sum()
                };
                // A part of a mebibyte may count or not.
                let rounded_up = |each: &Resources| Resources {
                    memory: each.memory.round_up(Bytes::mebibytes(1)),
                    ..each.clone()
                };
                (on_all(&|each| on_node(each, measure)), on_all(&|each| on_node(&rounded_up(each), measure)))
            }
        };
        Bounds { least, plain: least, most }
    }

    /// The values that a right counter of the scope can have. Few clusters limit more than the basic measures, so
    /// the others are summed when asked for.
    pub(crate) fn counted(&self, scope: Scope, measure: Measure) -> Bounds {
        if let Some(place) = measure.basic() {
            return self.holdings.usage(scope, place);
        }
        let active = self.running.iter().map(|(_, id)| id).chain(&self.suspended).map(|&id| &self.jobs[id]);
        let jobs = active.filter(|job: &&Job| self.scopes(job.terms()).contains(&scope));
        let (least, most) = if measure == Measure::Nodes {
            let nodes: NameSet = jobs.flat_map(|job| job.view.nodes.names.iter().copied()).collect();
            (nodes.len() as u128, nodes.len() as u128)
        } else {
            let each = jobs.map(|job| self.given(&job.view, measure));
            each.fold((0, 0), |(least, most), own| (least + own.least, most + own.most))
        };
        Bounds { least, plain: least, most }
    }
}
