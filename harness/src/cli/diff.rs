//! `diff`: chooses the cases, and prints and saves the comparison.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;
use schedcheck::drive::diff::{self, Against, Cases};
use schedcheck::drive::{Campaign, Setup};
use schedcheck::{InputError, OutDir, scenario};
use schedcheck_reports::terminal;

use super::decide::{Check, SHRINK_TIME};
use super::play::{campaign_of, conclude, wants_colour, with_setup};
use super::settings::Settings;
use super::target::TargetSpec;
use super::{FuzzOptions, Shared};

#[derive(Args)]
pub struct DiffOptions {
    /// What --target is compared with, such as the release in use
    #[arg(long, value_name = "TARGET", required_unless_present = "against_site")]
    against: Option<TargetSpec>,
    /// In place of --against: the slurm.conf in use, to compare the waits of --jobs-from under it and under --site
    #[arg(long, value_name = "SLURM_CONF", requires = "jobs_from")]
    #[arg(conflicts_with_all = ["against", "via", "seed", "cases", "time", "focus", "shard"])]
    against_site: Option<PathBuf>,
    /// A release on the way from --against to --target, for the rehearsal of a site's upgrade; may be repeated
    #[arg(long, value_name = "TARGET")]
    via: Vec<TargetSpec>,
    /// A file, a folder, or an area or a scenario of the built-in suite
    #[arg(value_name = "PATH", conflicts_with = "FuzzOptions")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    shared: Shared,
    #[command(flatten, next_help_heading = "Generated cases, in place of the suite")]
    fuzz: Option<FuzzOptions>,
}

pub fn diff(options: &DiffOptions) -> Result<ExitCode, InputError> {
    let DiffOptions { against, against_site, via, paths, settings, shared, fuzz } = options;
    let Some(against) = against else {
        return super::what_if::what_if(&against_site.clone().unwrap_or_default(), fuzz.as_ref(), shared);
    };
    let check = Check::of(fuzz.as_ref(), [against, &shared.target], via)?;
    let campaign = match &check {
        Some(check) => Some(check.campaign.clone()),
        None => fuzz.as_ref().map(|fuzz| campaign_of(fuzz, &[against, &shared.target])).transpose()?,
    };
    let slurm = settings.checked()?;
    let campaign = campaign.map(|campaign| Campaign { slurm, ..campaign });
    let mut scenarios = if paths.is_empty() { scenario::built_in()? } else { scenario::gather(paths)? };
    settings.apply(&mut scenarios)?;
    let (cases, count, time) = match &campaign {
        Some(campaign) => (Cases::Generated(campaign), campaign.own_cases(), campaign.time),
        None => (Cases::Written(&scenarios), Some(scenarios.len() as u64), None),
    };
    let (compared, out) = with_setup(shared, count, time, |setup| {
        let out = OutDir::open(&shared.out, &against.to_string())?
            .with_checks(&shared.checks.checks)
            .with_foreign_code(super::foreign::given());
        let shrink_time = fuzz
            .as_ref()
            .and_then(|fuzz| fuzz.shrink_time)
            .or(check.as_ref().map(|_| SHRINK_TIME))
            .unwrap_or(setup.shrink_time);
        let against = Against { new_target: &against.for_run(&shared.out, shared.patience), out: Some(&out) };
        let is_auto = setup.known.is_auto();
        let setup = Setup { shrink_time, ..setup };
        let compared = match &check {
            Some(check) => check.run(&setup, &against, shared)?,
            None => diff::diff(&setup, &against, cases),
        };
        is_auto.then(|| super::known::say_choice(&compared.against));
        Ok::<_, InputError>(compared)
    })?;
    let mut compared = compared?;
    for (declared, spec) in [(&mut compared.report.target, &shared.target), (&mut compared.against, against)]
    {
        if declared.name.is_empty() {
            declared.name = spec.to_string();
        }
    }
    let text = terminal::diff::render(&compared, wants_colour());
    Ok(conclude(&out, &compared, &text, compared.report.verdict))
}
