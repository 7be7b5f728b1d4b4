//! The options that name foreign code. They hold for every Slurm that the command starts, whichever driver asks for one.

use std::ffi::OsString;
use std::fs::File;
use std::path::PathBuf;
use std::sync::OnceLock;
use std::time::Duration;

use clap::{ArgMatches, Args};
use schedcheck::InputError;

use super::target::TargetSpec;

/// By the names of their fields.
const FILES: [&str; 3] = ["job_submit", "buffer_tool", "buffer_lua"];

/// Each option's name and value.
static GIVEN: OnceLock<Vec<(String, OsString)>> = OnceLock::new();

#[derive(Args)]
#[command(group(clap::ArgGroup::new("buffer_code").args(["buffer_tool", "buffer_lua"])))]
pub struct BufferCode {
    /// A vendor's dw_wlm_cli, which Slurm then calls in the sandbox
    #[arg(long, value_name = "PATH")]
    buffer_tool: Option<PathBuf>,
    /// A vendor's burst_buffer.lua, which Slurm then runs in the sandbox
    #[arg(long, value_name = "PATH")]
    buffer_lua: Option<PathBuf>,
    /// How long either may take over one call, in real time [default: 10s]
    #[arg(long, value_name = "TIME", value_parser = super::real_time, requires = "buffer_code")]
    buffer_patience: Option<Duration>,
}

/// Whose code an adapter runs behind the burst buffer plugin.
#[derive(Clone, Copy, PartialEq)]
pub enum Buffers {
    AsGiven,
    /// Our stand-in, behind the same plugin.
    Stock,
}

pub fn take(line: &ArgMatches) -> Result<(), InputError> {
    let Some((_, options)) = line.subcommand() else { return Ok(()) };
    let mut given = Vec::new();
    for id in FILES {
        let Ok(Some(file)) = options.try_get_one::<PathBuf>(id) else { continue };
        let targets = options.ids().filter_map(|id| options.try_get_many::<TargetSpec>(id.as_str()).ok()?);
        if let Some(other) = targets.flatten().find(|target| target.releases().is_empty()) {
            return Err(InputError::new(
                file,
                format!("only Slurm runs this script, and `{other}` is no Slurm"),
            ));
        } else if file.exists() && !file.is_file() {
            return Err(InputError::new(file, "it is no plain file"));
        }
        File::open(file).map_err(|error| InputError::new(file, error))?;
        given.push((id.replace('_', "-"), file.into()));
    }
    if let Ok(Some(time)) = options.try_get_one::<Duration>("buffer_patience") {
        given.push(("buffer-patience".into(), format!("{}s", time.as_secs().max(1)).into()));
    }
    GIVEN.get_or_init(|| given);
    Ok(())
}

pub fn given() -> &'static [(String, OsString)] {
    GIVEN.get().map_or(&[], Vec::as_slice)
}

pub fn for_adapter(buffers: Buffers) -> impl Iterator<Item = OsString> {
    given().iter().filter_map(move |(name, value)| match (buffers, name.as_str()) {
        (Buffers::Stock, "buffer-lua") => Some("--lua-stand-in".into()),
        (Buffers::Stock, "buffer-tool" | "buffer-patience") => None,
        _ => Some([format!("--{name}=").into(), value.clone()].into_iter().collect()),
    })
}
