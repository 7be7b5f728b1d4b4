//! What `replay` is asked to play.

use schedcheck_models::{Backfill, Bytes, Cluster, Name, NodeGroup, Offer, Request, Seconds, Select, Step};
use schedcheck_slurm::site::Imported;

use crate::trace::site::SiteJobs;
use crate::trace::{Trace, TraceJob};

#[derive(Clone, Copy)]
pub struct Replay<'a> {
    /// What the report calls the trace.
    pub source: &'a str,
    pub trace: &'a Trace,
    pub machine: Machine<'a>,
    /// Without it no invariant applies, and so the verdict is inconclusive.
    pub is_checked: bool,
}

#[derive(Clone, Copy)]
pub enum Machine<'a> {
    /// One user and one partition. The trace's jobs must [fit](Trace::fit) it.
    Plain { nodes: u32, cpus_per_node: u32, backfill: Backfill },
    /// These jobs are played in place of the trace's.
    Site(&'a Imported, &'a SiteJobs),
}

impl<'a> Replay<'a> {
    pub fn jobs(&self) -> &'a [TraceJob] {
        match self.machine {
            Machine::Plain { .. } => &self.trace.jobs,
            Machine::Site(_, fitted) => &fitted.jobs,
        }
    }

    pub(super) fn cluster(&self) -> Cluster {
        let cluster = match self.machine {
            Machine::Site(imported, fitted) => fitted.cluster(&imported.site, &fitted.jobs),
            Machine::Plain { nodes, cpus_per_node, backfill } => {
                let cpus = u64::from(cpus_per_node);
                let group = NodeGroup::new((1..=nodes).map(|node| Name::new(&format!("n{node}"))).collect());
                let memory = group.memory.max(Bytes(Request::DEFAULT_MEMORY.0 * cpus));
                let longest = self.trace.jobs.iter().map(|job| job.limit).max().unwrap_or_default();
                Cluster {
                    nodes: vec![NodeGroup { cpus, memory, ..group }],
                    select: if cpus == 1 { Select::WholeNode } else { Select::Consumable },
                    backfill,
                    // The first waiting job must always be within the plan.
                    window: Some(longest + Seconds::days(1))
                        .filter(|window| *window > Cluster::DEFAULT_WINDOW),
                    ..Cluster::default()
                }
            }
        };
        Cluster { min_job_age: Some(Seconds::minutes(5)), ..cluster }
    }

    pub(super) fn opening(&self, cluster: &Cluster, offers: &[Offer]) -> Vec<Step> {
        match self.machine {
            Machine::Plain { .. } => Vec::new(),
            Machine::Site(imported, _) => SiteJobs::opening(&imported.site, cluster, offers),
        }
    }

    pub(super) fn request(&self, job: &TraceJob) -> Request {
        match self.machine {
            Machine::Site(imported, fitted) => fitted.request(&imported.site, job),
            Machine::Plain { cpus_per_node, .. } => {
                let nodes = job.processors.div_ceil(cpus_per_node);
                Request {
                    job: job.name,
                    nodes: Some(nodes),
                    cpus: Some(job.processors.div_ceil(nodes).into()).filter(|cpus| *cpus > 1),
                    limit: Some(job.limit),
                    runtime: Some(job.runtime),
                    ..Request::default()
                }
            }
        }
    }
}
