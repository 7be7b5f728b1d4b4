//! A site's own jobs as a few scenarios: each kind of job, and the stretches in which they contend most.

use std::cmp::Reverse;
use std::collections::HashMap;

use schedcheck_models::{Action, Name, Offer, Request, Scenario, Seconds, SiteNote, Step, Treatment};
use schedcheck_slurm::site::Imported;

use super::workload::SiteJobs;
use crate::scenario::Written;
use crate::trace::{Trace, TraceJob};

const MOST_KINDS: usize = 96;
const KINDS_OF_A_SCENARIO: usize = 16;
const MOST_STRETCHES: usize = 3;
const JOBS_OF_A_STRETCH: usize = 40;
/// How long each job runs where only its kind matters.
const BRIEF_RUN: Seconds = Seconds::minutes(10);

/// One job of each kind, the commonest first. Jobs of different users may be of one kind.
fn one_of_each_kind(fitted: &SiteJobs) -> Vec<TraceJob> {
    let mut numbers = HashMap::new();
    let kinds = Vec::from_iter(fitted.kinds.iter().map(|kind| {
        let next = numbers.len();
        *numbers.entry(format!("{:?}", Request { user: None, ..kind.request.clone() })).or_insert(next)
    }));
    let mut seen: Vec<(u64, Option<TraceJob>)> = vec![(0, None); numbers.len()];
    for job in &fitted.jobs {
        let (count, first) = &mut seen[kinds[job.kind as usize]];
        *count += 1;
        first.get_or_insert(TraceJob { submit: Seconds::ZERO, runtime: job.runtime.min(BRIEF_RUN), ..*job });
    }
    seen.sort_by_key(|&(count, _)| Reverse(count));
    seen.into_iter().filter_map(|(_, job)| job).collect()
}

/// Those whose jobs waited longest or, where no wait is recorded, brought the most work in the least time.
fn busiest(jobs: &[TraceJob]) -> Vec<&[TraceJob]> {
    let contention = |stretch: &&[TraceJob]| {
        let waited: u64 = stretch.iter().filter_map(|job| job.recorded_wait).map(u64::from).sum();
        let work: u128 =
            stretch.iter().map(|job| u128::from(job.processors) * u128::from(job.runtime.0)).sum();
        let span = stretch[stretch.len() - 1].submit - stretch[0].submit + Seconds::hours(1);
        Reverse((waited, work / u128::from(span.0)))
    };
    let mut stretches = Vec::from_iter(jobs.chunks(JOBS_OF_A_STRETCH));
    stretches.sort_by_cached_key(contention);
    stretches.truncate(MOST_STRETCHES);
    stretches
}

fn scenario(
    imported: &Imported,
    fitted: &SiteJobs,
    jobs: &[TraceJob],
    offers: &[Offer],
    name: String,
) -> Scenario {
    let cluster = fitted.cluster(&imported.site, jobs);
    let (mut steps, mut clock) = (SiteJobs::opening(&imported.site, &cluster, offers), Seconds::ZERO);
    for (job, number) in jobs.iter().zip(1..) {
        let due = job.submit - jobs[0].submit;
        steps.extend((std::mem::replace(&mut clock, due) != due).then_some(Step::At(due)));
        let request =
            Request { job: Name::new(&format!("j{number}")), ..fitted.request(&imported.site, job) };
        steps.push(Step::Do(Action::Submit(Box::new(request))));
    }
    // Long enough for the jobs that run to end, and for some that wait to follow them.
    let longest = jobs.iter().map(|job| job.runtime).max().unwrap_or_default();
    steps.extend([(); 2].map(|()| Step::Advance(longest + Seconds::minutes(5))));
    Scenario { name, ..Scenario::new(cluster, steps) }
}

/// Those of [`add_own_jobs`], to be played as written scenarios.
pub fn own_jobs(imported: &Imported) -> Vec<Written> {
    let written = |own: &Scenario| Written { source: format!("site/{}", own.name), scenario: own.clone() };
    imported.own_jobs.iter().map(written).collect()
}

/// Gives the site its own jobs as scenarios, and notes what those have of the trace.
///
/// The site must have been read with the trace's owners. `offers` are the options that every target takes.
pub fn add_own_jobs(imported: &mut Imported, trace: &Trace, offers: &[Offer]) {
    let (each, loaded) =
        (SiteJobs::keeping_each(imported, trace), SiteJobs::keeping_the_load(imported, trace));
    let kinds = one_of_each_kind(&each);
    let played = &kinds[..kinds.len().min(MOST_KINDS)];
    let of_kinds = played.chunks(KINDS_OF_A_SCENARIO).zip(1..);
    let of_kinds =
        of_kinds.map(|(jobs, number)| scenario(imported, &each, jobs, offers, format!("own-kinds-{number}")));
    // Too little of a short trace may be left to contend.
    let fitted = if loaded.jobs.len() >= JOBS_OF_A_STRETCH { &loaded } else { &each };
    let stretches = busiest(&fitted.jobs);
    let why = format!(
        "are played as one job of each of the {} commonest of {} kinds, and as the {} busiest stretches of up to \
         {JOBS_OF_A_STRETCH} jobs",
        played.len(),
        kinds.len(),
        stretches.len()
    );
    let note = SiteNote { treatment: Treatment::Narrowed, settings: vec!["the trace's jobs".into()], why };
    let stretches = stretches.into_iter().zip(1..);
    let stretches = stretches
        .map(|(jobs, number)| scenario(imported, fitted, jobs, offers, format!("own-stretch-{number}")));
    imported.own_jobs = of_kinds.chain(stretches).collect();
    imported.report.notes.extend([note].into_iter().chain(fitted.notes.clone()));
}
