//! `diff --against-site`: one trace under an old and a new configuration, on one target.

use std::thread;
use std::time::Instant;

use schedcheck_models::{Capabilities, Cluster, Feature, Seconds, SettingChange, SiteModel, Step};
use schedcheck_reports::{Report, Waits};
use schedcheck_slurm::site::Imported;

use super::play::{Ending, play};
use super::summary::report;
use super::terms::{Machine, Replay};
use super::waits;
use crate::drive::setup::Setup;
use crate::trace::Trace;
use crate::trace::site::SiteJobs;

pub struct WhatIf<'a> {
    /// What the report calls the trace.
    pub source: &'a str,
    pub trace: &'a Trace,
    pub old: &'a Imported,
    pub new: &'a Imported,
    /// Fitted to the old site, and the same in both plays.
    pub jobs: &'a SiteJobs,
    pub changes: Vec<SettingChange>,
}

impl WhatIf<'_> {
    /// What of a site can have a bearing on these jobs on this target. A change that leaves it alike cannot show.
    pub fn seen(site: &SiteModel, jobs: &SiteJobs, target: &Capabilities) -> (Cluster, Vec<Step>, bool) {
        let mut cluster = jobs.cluster(site, &jobs.jobs);
        let requests = || jobs.kinds.iter().map(|kind| &kind.request);
        cluster.slurm.retain(|_, _| target.name.eq_ignore_ascii_case("slurm"));
        cluster.licenses.retain(|name, _| requests().any(|own| own.licenses.contains_key(name)));
        // A trace holds what its jobs were given, in which the old defaults are settled.
        cluster.partitions.sort_by_key(|partition| partition.name);
        for partition in &mut cluster.partitions {
            if requests().all(|own| own.memory.is_some() || !own.partition.contains(&partition.name)) {
                (partition.default_memory, partition.default_memory_per_cpu) = (None, None);
            }
        }
        let opening = SiteJobs::opening(site, &cluster, &target.options);
        (cluster, opening, site.unused.contains(&Feature::Memory))
    }
}

/// Plays the whole trace under both. The new configuration is checked as in a replay, and the old only measured.
pub fn what_if(setup: &Setup, WhatIf { source, trace, old, new, jobs, changes }: WhatIf) -> Report {
    let began = Instant::now();
    let [old, new] = [(old, false), (new, true)].map(|(site, is_checked)| Replay {
        source,
        trace,
        machine: Machine::Site(site, jobs),
        is_checked,
    });
    let whole = |replay| play(setup, replay, Ending::LastJob, began);
    let (before, mut after) = thread::scope(|scope| {
        let beside = (setup.jobs > 1).then(|| scope.spawn(|| whole(&old)));
        let after = whole(&new);
        let joined = beside.map(|own| own.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        (joined.unwrap_or_else(|| whole(&old)), after)
    });
    let waits = Waits { changes: Some(changes), ..waits::compare(jobs, Some(&before.starts), &after.starts) };
    waits.hidden().into_iter().for_each(|hidden| after.totals.problem(hidden));
    let started = |starts: &[Option<Seconds>]| starts.iter().flatten().count();
    if let fewer @ 1.. = started(&before.starts).saturating_sub(started(&after.starts)) {
        after.totals.problem(format!(
            "under the new configuration, {fewer} fewer of the jobs started; the waits lack them"
        ));
    }
    let error = before.target.1.as_ref().map(ToString::to_string);
    let refusals = (before.refused > 0).then(|| format!("the target refused {} of the jobs", before.refused));
    for problem in before.totals.problems.into_iter().chain(error).chain(refusals) {
        after.totals.problem(format!("under the old configuration, {problem}"));
    }
    after.findings.extend(before.findings);
    report(setup, &new, after, Some(waits), began).0
}
