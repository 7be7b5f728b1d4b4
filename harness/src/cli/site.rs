//! `--site`, and its refusal where no case is generated.

use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;
use schedcheck::InputError;
use schedcheck::site::{self, Imported, Release};
use schedcheck_models::Focus;

use super::FuzzOptions;
use super::target::TargetSpec;

#[derive(Args)]
pub struct NoSite {
    #[arg(long, hide = true, value_name = "SLURM_CONF", value_parser = refuse)]
    site: Option<PathBuf>,
}

fn refuse(_: &str) -> Result<PathBuf, &'static str> {
    Err("only fuzz and diff take --site. A scenario, and so a saved finding, has its own cluster")
}

/// A Slurm that does not answer has no release here. The run then ends with the cause.
fn releases(target: &TargetSpec) -> Vec<Release> {
    let declared = target
        .releases()
        .iter()
        .filter_map(|place| TargetSpec::Slurm(place.clone()).new_target().describe().ok());
    declared.filter_map(|declared| declared.version.parse().ok()).collect()
}

/// Reads the site as each Slurm among the targets does.
pub fn load(fuzz: &FuzzOptions, targets: &[&TargetSpec]) -> Result<Option<Arc<Imported>>, InputError> {
    let Some(file) = &fuzz.site else { return Ok(None) };
    if fuzz.focus == Some(Focus::Bluegene) {
        return Err(InputError::new(
            file,
            "--site makes no Blue Gene, so --focus bluegene has nothing to check",
        ));
    }
    let releases: Vec<Release> = targets.iter().copied().flat_map(releases).collect();
    site::load_for(&releases, file, fuzz.site_nodes.unwrap_or_default()).map(|site| Some(Arc::new(site)))
}
