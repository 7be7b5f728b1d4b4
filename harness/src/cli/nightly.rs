//! What joins campaigns: `merge` and `accept`.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;
use schedcheck::drive::Shards;
use schedcheck::{Accepted, InputError, OutDir, read_finding};
use schedcheck_reports::{printable, terminal};

use super::play::{conclude, wants_colour};
use super::{Threshold, say};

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
