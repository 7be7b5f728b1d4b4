//! What joins campaigns: the options of a gate, `merge` and `accept`.

use std::mem::discriminant;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use clap::Args;
use schedcheck::drive::Shards;
use schedcheck::{Accepted, Earlier, InputError, OutDir, earlier_findings, read_finding};
use schedcheck_reports::{printable, terminal};

use super::play::{conclude, wants_colour};
use super::reproducer::found_on;
use super::target::TargetSpec;
use super::{Shared, Threshold, real_time, say};

#[derive(Args)]
pub struct NightOptions {
    /// Fail only on findings that this target does not have, such as the last release
    #[arg(long, value_name = "TARGET")]
    pub against: Option<TargetSpec>,
    /// An earlier run's --out, whose findings are played first, as those in this run's --out are
    #[arg(long, value_name = "DIR", conflicts_with = "bytes")]
    from: Option<PathBuf>,
    /// End and save a case that takes longer than this, in real time [default: 2m]
    #[arg(long, value_name = "TIME", value_parser = real_time)]
    pub case_time: Option<Duration>,
    /// Count the basic blocks that run, in a Slurm that was built for it
    #[arg(long)]
    pub coverage: bool,
}

impl NightOptions {
    /// One --out may have served the reference and Slurm. What was found on another kind of target is left there.
    pub fn earlier(&self, shared: &Shared) -> Result<Vec<Earlier>, InputError> {
        if let Some(from) = self.from.as_ref().filter(|from| !from.is_dir()) {
            return Err(InputError::new(from, "there is no such folder; name the --out of an earlier run"));
        }
        let mut earlier = earlier_findings(&Vec::from_iter(self.from.iter().chain([&shared.out]).cloned()))?;
        let is_other_kind = |target: TargetSpec| discriminant(&target) != discriminant(&shared.target);
        earlier.retain(|own| {
            !own.folder.starts_with(&shared.out) || !found_on(&own.finding).is_some_and(is_other_kind)
        });
        Ok(earlier)
    }
}

#[derive(Args)]
pub struct MergeOptions {
    /// The output folder of a shard
    #[arg(value_name = "DIR", required = true)]
    folders: Vec<PathBuf>,
    /// Where the joined report and findings go
    #[arg(long, value_name = "DIR", default_value = "schedcheck-out")]
    out: PathBuf,
    #[command(flatten)]
    threshold: Threshold,
}

#[derive(Args)]
pub struct AcceptOptions {
    /// A finding's folder, such as schedcheck-out/findings/1
    finding: PathBuf,
    /// The known file that gets the entry; it is made if there is none
    #[arg(long, value_name = "FILE")]
    known: PathBuf,
    /// Why this finding must not fail a run
    #[arg(long, value_name = "TEXT")]
    reason: String,
}

pub fn merge(MergeOptions { folders, out, threshold }: &MergeOptions) -> Result<ExitCode, InputError> {
    let shards = Shards::read(folders)?.failing_on(threshold.fail_on);
    let out = OutDir::open(out, "")?.with_options(shards.options());
    let report = shards.merge(&out);
    Ok(conclude(&out, &report, &terminal::render(&report, wants_colour()), report.verdict))
}

pub fn accept(AcceptOptions { finding, known, reason }: &AcceptOptions) -> Result<ExitCode, InputError> {
    let finding = read_finding(finding)?;
    let what = format!("{}: {}", finding.violation.invariant, finding.violation.signature.symptom);
    let text = match schedcheck::accept(&finding, known, reason)? {
        Accepted::Now(number) => format!("entry {number} of {} now accepts {what}", known.display()),
        Accepted::Already(number) => format!("entry {number} of {} accepts it already", known.display()),
    };
    say(&(printable(&text) + "\n"));
    Ok(ExitCode::SUCCESS)
}
