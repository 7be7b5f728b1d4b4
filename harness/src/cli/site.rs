//! `--site`, and its refusal where no case is generated.

use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;
use schedcheck::InputError;
use schedcheck::site::{self, Imported};
use schedcheck_models::Focus;

use super::FuzzOptions;

#[derive(Args)]
pub struct NoSite {
    #[arg(long, hide = true, value_name = "SLURM_CONF", value_parser = refuse)]
    site: Option<PathBuf>,
}

fn refuse(_: &str) -> Result<PathBuf, &'static str> {
    Err("only fuzz and diff take --site. A scenario, and so a saved finding, has its own cluster")
}

pub fn load(fuzz: &FuzzOptions) -> Result<Option<Arc<Imported>>, InputError> {
    let Some(file) = &fuzz.site else { return Ok(None) };
    if fuzz.focus == Some(Focus::Bluegene) {
        return Err(InputError::new(
            file,
            "--site makes no Blue Gene, so --focus bluegene has nothing to check",
        ));
    }
    site::load(file, fuzz.site_nodes.unwrap_or_default()).map(|site| Some(Arc::new(site)))
}
