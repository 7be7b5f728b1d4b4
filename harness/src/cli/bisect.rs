//! `bisect`: the first of some targets that has a finding.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;
use schedcheck::drive::{Presence, Setup, presence};
use schedcheck::{InputError, interrupt, read_finding};
use schedcheck_reports::printable;

use super::say;
use super::target::TargetSpec;

/// `git bisect run` skips a commit for the first, and gives up for the second.
const CANNOT_TELL: u8 = 125;
const INTERRUPTED: u8 = 130;

#[derive(Args)]
#[command(
    after_help = "Exit codes: 0 none has it, 1 one has it, 2 bad usage or input, 125 one cannot play it, 130 a signal."
)]
pub struct BisectOptions {
    /// A finding's folder, such as schedcheck-out/findings/1
    finding: PathBuf,
    /// In the order in which they are tried, such as the oldest release first
    #[arg(value_name = "TARGET", required = true)]
    targets: Vec<TargetSpec>,
    /// How often to play it on a target that is not deterministic [default: 3, or up to 20 if it seldom came back]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1000))]
    plays: Option<u32>,
    #[command(flatten)]
    buffer_code: super::foreign::BufferCode,
    #[command(flatten)]
    checks: super::checks::CheckOptions,
}

pub fn bisect(
    BisectOptions { finding, targets, plays, checks, .. }: &BisectOptions,
) -> Result<ExitCode, InputError> {
    let (folder, finding, checks) = (finding, read_finding(finding)?, checks.load()?);
    if let Some(id) = checks.lacks(&finding.played.checks) {
        return Err(InputError::new(
            folder,
            format!("this is a finding of {id}; name its file with --check"),
        ));
    }
    interrupt::catch_signals();
    let line = |text: String| say(&(printable(&text) + "\n"));
    let what = format!("{}: {}", finding.violation.invariant, finding.violation.signature.symptom);
    let mut untold = Vec::new();
    for target in targets {
        let found = presence(
            &Setup { checks: checks.clone(), ..Setup::new(&|| target.new_target()) },
            &finding,
            *plays,
        );
        if interrupt::is_requested() {
            return Ok(INTERRUPTED.into());
        }
        match found {
            Presence::Lacks { plays } => line(format!("lacks it     {target} (0 of {plays})")),
            Presence::Unknown(why) => {
                line(format!("cannot tell  {target} ({})", why.lines().next().unwrap_or_default()));
                untold.push(target.to_string());
            }
            Presence::Has { plays } => {
                line(format!("has it       {target} (1 of {plays})"));
                let doubt = (!untold.is_empty()).then(|| format!(", unless {} has it", untold.join(" or ")));
                line(format!("FIRST {target} is the first with {what}{}", doubt.unwrap_or_default()));
                return Ok(ExitCode::FAILURE);
            }
        }
    }
    if untold.is_empty() {
        line(format!("NONE has {what}"));
        return Ok(ExitCode::SUCCESS);
    }
    line(format!("INCONCLUSIVE none that could play it has {what}"));
    Ok(CANNOT_TELL.into())
}
