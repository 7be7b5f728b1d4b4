//! `--log-level` and `--debug-flags`. They hold for every Slurm that the command starts.

use std::sync::OnceLock;

use clap::{ArgMatches, FromArgMatches};
use schedcheck::InputError;
pub use schedcheck_slurm::logging::Logging;

use super::target::TargetSpec;

static GIVEN: OnceLock<Logging> = OnceLock::new();

pub fn take(line: &ArgMatches) -> Result<(), InputError> {
    let Some((_, options)) = line.subcommand().filter(|(_, own)| own.try_contains_id("log_level").is_ok())
    else {
        return Ok(());
    };
    let has = |id| options.ids().any(|own| own == id);
    if !has("log_level") && !has("debug_flags") {
        return Ok(());
    }
    let mut targets =
        options.ids().filter_map(|id| options.try_get_one::<TargetSpec>(id.as_str()).ok()?).peekable();
    if targets.peek().is_some() && targets.all(|target| target.releases().is_empty()) {
        let option = if has("log_level") { "--log-level" } else { "--debug-flags" };
        return Err(InputError::new(option.as_ref(), "only Slurm takes it; add --target slurm"));
    }
    GIVEN.get_or_init(|| Logging::from_arg_matches(options).unwrap_or_default());
    Ok(())
}

pub fn for_adapter() -> Vec<String> {
    GIVEN.get().map(Logging::arguments).unwrap_or_default()
}
