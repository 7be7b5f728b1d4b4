//! The jobs of a trace, made narrower and fewer so that each partition keeps its load.

use std::collections::{BTreeMap, HashMap};

use schedcheck_models::{
    Association, Cluster, Feature, Name, Offer, Request, SiteModel, SiteNote, Step, Treatment,
};
use schedcheck_reports::PartitionLoad;
use schedcheck_slurm::site::Imported;

use super::limits::{self, Alike, Part};
use super::shapes::{Misfit, Shape, groups_of};
use crate::trace::{Trace, TraceJob};

/// What jobs ask for that differ only in their names and times.
#[derive(Debug, Clone)]
pub struct JobKind {
    pub request: Request,
    pub recorded_processors: u32,
    part: Part,
}

#[derive(Debug, Clone)]
pub struct SiteJobs {
    /// Each has the processors that it is played with, and its place in `kinds`.
    pub jobs: Vec<TraceJob>,
    pub kinds: Vec<JobKind>,
    pub loads: Vec<PartitionLoad>,
    /// What was scaled, and what was left out.
    pub notes: Vec<SiteNote>,
}

/// The width of a job from the nodes that are due to it. Zero leaves it out.
type Width<'a> = &'a mut dyn FnMut(&Shape, &TraceJob, f64) -> u64;

fn work(job: &TraceJob) -> f64 {
    f64::from(job.processors) * job.runtime.0 as f64
}

impl SiteJobs {
    /// A job keeps its times and what it has on each node. Its nodes are cut as those of its partition were. What
    /// rounding takes from one job goes to the next of like work, so that of jobs of one node only a part is kept.
    pub fn keeping_the_load(imported: &Imported, trace: &Trace) -> SiteJobs {
        let mut owed: HashMap<(usize, u32), f64> = HashMap::new();
        SiteJobs::fit(imported, trace, &mut |shape, job, due| {
            let of_node = work(job) / shape.nodes as f64;
            let owed = owed.entry((shape.partition, (of_node as u64).max(1).ilog2())).or_default();
            let nodes =
                (due + *owed / of_node).round().clamp(due.floor(), due.ceil()).min(shape.most_nodes as f64);
            *owed += (due - nodes) * of_node;
            nodes as u64
        })
    }

    /// A job of several nodes keeps at least two.
    pub(super) fn keeping_each(imported: &Imported, trace: &Trace) -> SiteJobs {
        SiteJobs::fit(imported, trace, &mut |shape, _, due| {
            (due.ceil() as u64).max(shape.nodes.min(2)).min(shape.most_nodes)
        })
    }

    fn fit(imported: &Imported, trace: &Trace, width: Width) -> SiteJobs {
        let (cluster, sizes) = (&imported.site.cluster, &imported.key.partitions);
        let groups = Vec::from_iter(cluster.partitions.iter().map(|own| groups_of(cluster, own)));
        let (mut shapes, mut places, mut misfits) = (HashMap::new(), HashMap::new(), BTreeMap::new());
        let (mut jobs, mut kinds) = (Vec::new(), Vec::new());
        let mut works = vec![(0.0, 0.0); sizes.len()];
        for job in &trace.jobs {
            let shape = shapes.entry((job.kind, job.processors)).or_insert_with(|| {
                Shape::of(&trace.details[job.kind as usize], job.processors.into(), imported, &groups)
            });
            let losses = shape.as_ref().map_or_else(std::slice::from_ref, |shape| &shape.losses);
            losses.iter().for_each(|&misfit| *misfits.entry(misfit).or_default() += 1);
            let Ok(shape) = shape else { continue };
            let of_work = sizes[shape.partition].cpus.share();
            let due = shape.nodes as f64 * of_work;
            works[shape.partition].0 += work(job);
            let nodes @ 1.. = width(shape, job, due) else {
                continue;
            };
            let kind = *places.entry((job.kind, job.processors, nodes)).or_insert_with(|| {
                let part = Part { of_work, of_jobs: due.min(1.0) };
                kinds.push(JobKind { request: shape.on(nodes), recorded_processors: job.processors, part });
                kinds.len() as u32 - 1
            });
            let job = TraceJob { kind, processors: (shape.processors * nodes / shape.nodes) as u32, ..*job };
            works[shape.partition].1 += work(&job);
            jobs.push(job);
        }
        let (from, until) = (trace.jobs.first(), trace.jobs.iter().map(|job| job.submit + job.runtime).max());
        let span = from.zip(until).map_or(1.0, |(first, until)| (until - first.submit).0 as f64);
        let partitions = cluster.partitions.iter().zip(sizes);
        let loads = partitions.zip(works).filter(|(_, (recorded, _))| *recorded > 0.0);
        let loads = loads.map(|((partition, size), (recorded, played))| PartitionLoad {
            partition: partition.name.to_string(),
            recorded: recorded / (size.cpus.all as f64 * span),
            played: played / (size.cpus.kept as f64 * span),
        });
        SiteJobs {
            notes: notes(&misfits, imported.key.cpus.share() < 1.0),
            loads: loads.collect(),
            jobs,
            kinds,
        }
    }

    pub fn kind_of(&self, job: &TraceJob) -> &JobKind {
        &self.kinds[job.kind as usize]
    }

    /// The site may be another than the jobs were fitted to, and count no memory or have no accounts.
    pub fn request(&self, site: &SiteModel, job: &TraceJob) -> Request {
        let (limit, runtime) = (Some(job.limit), Some(job.runtime));
        let request = Request { job: job.name, limit, runtime, ..self.kind_of(job).request.clone() };
        let memory = request.memory.filter(|_| !site.unused.contains(&Feature::Memory));
        match site.accounts {
            Some(_) => Request { memory, ..request },
            None => Request { memory, user: None, account: None, qos: Vec::new(), ..request },
        }
    }

    /// The site's cluster with the users, accounts and QOS of these jobs, whose limits are scaled as the jobs were.
    pub fn cluster(&self, site: &SiteModel, jobs: &[TraceJob]) -> Cluster {
        let Some(accounts) = &site.accounts else { return site.cluster.clone() };
        let mut alike: BTreeMap<u32, Alike> = BTreeMap::new();
        for job in jobs {
            let JobKind { request, part, .. } = self.kind_of(job);
            let own = alike.entry(job.kind).or_insert_with(|| Alike {
                request: request.clone(),
                seconds: 0.0,
                part: *part,
            });
            own.request.limit = own.request.limit.max(Some(job.limit));
            own.seconds += job.runtime.0 as f64;
        }
        let mut used: BTreeMap<(Name, Name), Vec<Name>> = BTreeMap::new();
        for request in alike.values().map(|own| &own.request) {
            let Some(owner) = request.user.zip(request.account) else { continue };
            used.entry(owner).or_default().extend(&request.qos);
        }
        let used =
            used.into_iter().map(|((user, account), qos)| Association { user, account, qos: qos.into() });
        let mut cluster = accounts.part(&site.cluster, &Vec::from_iter(used));
        limits::scale(&mut cluster, alike.into_values());
        cluster
    }

    /// What a target with these offers is sent before the first job.
    pub fn opening(site: &SiteModel, cluster: &Cluster, offers: &[Offer]) -> Vec<Step> {
        site.accounts.iter().filter_map(|accounts| accounts.opening(cluster, offers)).collect()
    }
}

fn notes(misfits: &BTreeMap<Misfit, u64>, is_scaled: bool) -> Vec<SiteNote> {
    let note = |treatment, setting: String, why: &str| SiteNote {
        treatment,
        settings: vec![setting],
        why: why.into(),
    };
    let left_out = misfits.iter().map(|(misfit, count)| {
        note(Treatment::LeftOut, format!("{}{count} of the trace's jobs", misfit.what()), misfit.why())
    });
    let why = "are cut as the nodes of their partition are: a job gets fewer nodes, and of jobs of one node only \
               a part is played. The limits of accounts and QOS fall with them, but not those on one job";
    left_out.chain(is_scaled.then(|| note(Treatment::Overridden, "the trace's jobs".into(), why))).collect()
}
