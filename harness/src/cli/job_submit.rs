//! `--job-submit`. It holds for every Slurm that the command starts, whichever driver asks for one.

use std::ffi::OsString;
use std::fs::File;
use std::path::PathBuf;
use std::sync::OnceLock;

use clap::ArgMatches;
use schedcheck::InputError;

use super::target::TargetSpec;

static SCRIPT: OnceLock<PathBuf> = OnceLock::new();

pub fn take(line: &ArgMatches) -> Result<(), InputError> {
    let Some((_, options)) = line.subcommand() else { return Ok(()) };
    let Ok(Some(script)) = options.try_get_one::<PathBuf>("job_submit") else { return Ok(()) };
    let mut targets =
        options.ids().filter_map(|id| options.try_get_one::<TargetSpec>(id.as_str()).ok().flatten());
    if let Some(other) = targets.find(|target| target.releases().is_empty()) {
        return Err(InputError::new(
            script,
            format!("only Slurm runs this script, and `{other}` is no Slurm"),
        ));
    } else if script.exists() && !script.is_file() {
        return Err(InputError::new(script, "it is no plain file"));
    }
    File::open(script).map_err(|error| InputError::new(script, error))?;
    SCRIPT.get_or_init(|| script.clone());
    Ok(())
}

pub fn for_adapter() -> Option<OsString> {
    SCRIPT.get().map(|script| [OsString::from("--job-submit="), script.into()].into_iter().collect())
}
