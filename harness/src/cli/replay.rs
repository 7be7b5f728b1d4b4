//! `replay`: reads a trace, plays it, and saves the starts.

use std::io;
use std::num::{NonZeroU32, NonZeroUsize};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Args;
use schedcheck::drive::{self, Machine, Replay};
use schedcheck::trace::site::SiteJobs;
use schedcheck::trace::{Trace, TraceJob};
use schedcheck::{InputError, check_writable, write_whole};
use schedcheck_models::{Backfill, MAX_NODES, Seconds};

use super::site::{SiteOptions, has_no_job};
use super::{Shared, play};

const SITE_NODES: &str =
    "How many of the site's nodes of each kind to keep [default: all, but on Slurm about 128 in all]";

#[derive(Args)]
#[command(mut_arg("jobs", |arg| arg.hide(true)), mut_arg("fail_fast", |arg| arg.hide(true)))]
#[command(mut_arg("jobs_from", |arg| arg.hide(true).conflicts_with("trace")))]
#[command(mut_arg("site", |arg| arg.conflicts_with_all(["backfill", "procs", "cpus_per_node"])))]
#[command(mut_arg("site_nodes", |arg| arg.help(SITE_NODES)))]
pub struct ReplayOptions {
    /// A file in the Standard Workload Format, or the output of sacct; it may be gzipped
    trace: PathBuf,
    /// none, easy or conservative
    #[arg(long, value_name = "KIND", default_value = "easy")]
    backfill: Backfill,
    /// How many processors the machine has [default: what the trace's header says]
    #[arg(long, value_name = "N")]
    procs: Option<NonZeroU32>,
    /// How many of them make a node
    #[arg(long, value_name = "N", default_value = "1")]
    cpus_per_node: NonZeroU32,
    /// Play only the first N jobs
    #[arg(long, value_name = "N")]
    first: Option<NonZeroUsize>,
    /// Write one `job start` pair a line, in the trace's own seconds
    #[arg(long, value_name = "FILE")]
    starts: Option<PathBuf>,
    /// Only measure. Nothing is checked, so the exit code is 3
    #[arg(long)]
    no_check: bool,
    #[command(flatten)]
    shared: Shared,
    #[command(flatten)]
    site: SiteOptions,
}

impl ReplayOptions {
    /// Leaves in the trace the jobs that are to be played, and returns their machine.
    fn fit(&self, trace: &mut Trace) -> Result<Machine<'static>, String> {
        let (given, each) = (self.procs.map(u32::from).or(trace.processors), self.cpus_per_node.get());
        let processors = given.ok_or("it does not say how many processors the machine has; give --procs")?;
        if !processors.is_multiple_of(each) {
            return Err(format!("{processors} processors do not make whole nodes of {each}"));
        } else if (processors / each) as usize > MAX_NODES {
            return Err(format!(
                "{processors} processors make over {MAX_NODES} nodes; raise --cpus-per-node"
            ));
        }
        trace.fit(processors);
        trace.jobs.truncate(self.first.map_or(usize::MAX, usize::from));
        Ok(Machine::Plain { nodes: processors / each, cpus_per_node: each, backfill: self.backfill })
    }
}

fn write_starts(file: &Path, jobs: &[TraceJob], starts: &[Option<Seconds>]) -> io::Result<()> {
    let mut runs: Vec<_> =
        jobs.iter().zip(starts).filter_map(|(job, start)| Some((job, (*start)?))).collect();
    runs.sort_by_key(|(job, _)| job.by_id());
    let line = |(job, start): (&TraceJob, Seconds)| format!("{} {}\n", job.id(), start.0);
    write_whole(file, &runs.into_iter().map(line).collect::<String>())
}

pub fn replay(options: &ReplayOptions) -> Result<ExitCode, InputError> {
    let ReplayOptions { trace: file, site, shared, .. } = options;
    if shared.jobs.is_some_and(|clusters| clusters > 1) {
        return Err(InputError::new(file, "a trace is played on one cluster; for fewer jobs, give --first"));
    }
    let mut trace = if site.site.is_some() { Trace::load_with_details(file) } else { Trace::load(file) }?;
    let (imported, fitted);
    let machine = match &site.site {
        None => options.fit(&mut trace).map_err(|cause| InputError::new(file, cause))?,
        Some(conf) => {
            trace.jobs.truncate(options.first.map_or(usize::MAX, usize::from));
            [imported] = site.for_trace([conf], &trace, &shared.target)?.sites;
            fitted = SiteJobs::keeping_the_load(&imported, &trace);
            Machine::Site(&imported, &fitted)
        }
    };
    let replay =
        Replay { source: &file.to_string_lossy(), trace: &trace, machine, is_checked: !options.no_check };
    if replay.jobs().is_empty() {
        let notes = if let Machine::Site(_, fitted) = machine { &fitted.notes[..] } else { &[] };
        return Err(has_no_job(file, &trace, notes));
    }
    if let Some(file) = &options.starts {
        check_writable(file).map_err(|error| InputError::new(file, error))?;
    }
    let mut written = Ok(());
    let code = play::drive(shared, Some(replay.jobs().len() as u64), None, |setup| {
        let (report, starts) = drive::replay(&setup, &replay);
        // A target that never started leaves an earlier file as it is.
        if let Some(file) = options.starts.as_ref().filter(|_| report.steps > 0) {
            written =
                write_starts(file, replay.jobs(), &starts).map_err(|error| InputError::new(file, error));
        }
        report
    })?;
    written.map(|()| code)
}
