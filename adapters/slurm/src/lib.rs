//! Real, unmodified Slurm as a target: a private cluster on a virtual clock, behind the protocol.
//!
//! | Module | Job |
//! |---|---|
//! | `dialect` | the differences between releases |
//! | `install` | where a release is, under a prefix or in a root directory |
//! | `machine` | Slurm's processes in the sandbox, and which of their timers fire |
//! | `config`, `command` | the vocabulary as Slurm's files and command lines |
//! | `overrides` | the parameters that a scenario may set |
//! | `options` | the options that a step may give |
//! | `logging` | how much the daemons log |
//! | `read` | Slurm's output as views |
//! | `printed` | all readers of output, for the fuzzer |
//! | `accounting` | an audit as commands of the database's clients |
//! | `reproducer` | what the adapter did, as a script for the real clock |
//! | `bluegene` | what differs in a build that emulates a Blue Gene |
//! | `coverage` | the blocks of an instrumented build that ran |
//! | `site` | a site's slurm.conf as a cluster |
//! | `records` | what a production cluster records, for a postmortem |
//! | `load` | whether a release starts with a site's own settings |
//! | `filter` | a site's job_submit.lua |
//! | `datawarp` | what answers the burst buffer plugins: a stand-in, or a vendor's tool |
//! | `live` | one running cluster, which joins the others |

#[cfg(target_os = "linux")]
mod accounting;
#[cfg(target_os = "linux")]
mod adapter;
#[cfg(target_os = "linux")]
mod bluegene;
#[cfg(target_os = "linux")]
mod command;
#[cfg(target_os = "linux")]
mod config;
pub mod coverage;
#[cfg(target_os = "linux")]
mod database;
#[cfg(target_os = "linux")]
mod datawarp;
#[cfg(target_os = "linux")]
mod dialect;
#[cfg(target_os = "linux")]
mod files;
#[cfg(target_os = "linux")]
mod filter;
#[cfg(target_os = "linux")]
mod install;
#[cfg(target_os = "linux")]
mod live;
#[cfg(target_os = "linux")]
mod load;
pub mod logging;
#[cfg(target_os = "linux")]
mod machine;
#[cfg(target_os = "linux")]
mod names;
pub mod options;
pub mod overrides;
#[cfg(target_os = "linux")]
#[doc(hidden)]
pub mod printed;
#[cfg(target_os = "linux")]
mod programs;
#[cfg(target_os = "linux")]
mod read;
pub mod records;
pub mod reproducer;
#[cfg(target_os = "linux")]
mod scripts;
pub mod site;
#[cfg(target_os = "linux")]
mod spelling;

#[cfg(target_os = "linux")]
pub use adapter::adapter_main;

#[cfg(target_os = "linux")]
type Outcome<T = ()> = Result<T, schedcheck_models::TargetError>;

/// For `map_err`, where a failure says nothing about Slurm.
#[cfg(target_os = "linux")]
fn failed<E: std::fmt::Display>(task: &str) -> impl FnOnce(E) -> schedcheck_models::TargetError {
    move |error| schedcheck_models::TargetError::Adapter(format!("cannot {task}: {error}"))
}

/// Where Slurm is: under an install prefix, in a root directory or, with `None`, on `PATH` and in `/usr/sbin`.
pub type Location = Option<std::path::PathBuf>;

/// Which Slurm the adapter runs.
#[derive(Debug, Clone, Default, clap::Args)]
pub struct Releases {
    pub dir: Option<std::path::PathBuf>,
    /// The releases that `upgrade` steps install in turn. An empty one is the machine's own.
    #[arg(long, require_equals = true)]
    pub upgrade_to: Vec<std::ffi::OsString>,
    /// A site's script, which every cluster then runs.
    #[arg(long)]
    pub job_submit: Option<std::path::PathBuf>,
    /// A vendor's dw_wlm_cli, in the place of the stand-in.
    #[arg(long)]
    pub buffer_tool: Option<std::path::PathBuf>,
    /// A vendor's burst_buffer.lua, in the place of the stand-in.
    #[arg(long)]
    pub buffer_lua: Option<std::path::PathBuf>,
    /// The real time after which a call of either hangs.
    #[arg(long)]
    pub buffer_patience: Option<schedcheck_models::Seconds>,
    /// The stand-in answers the Lua plugin, and not DataWarp's.
    #[arg(long)]
    pub lua_stand_in: bool,
    #[command(flatten)]
    pub logging: logging::Logging,
    /// A [`site::AsWritten`] in JSON, whose policy replaces that of every cluster.
    #[arg(long)]
    pub own_settings: Option<std::path::PathBuf>,
    /// Try to start with all those settings, print the [`site::Loaded`] in JSON, and end.
    #[arg(long, requires = "own_settings")]
    pub load: bool,
    /// Print the paths of the release's programs and plugins in JSON, and end.
    #[arg(long)]
    pub binaries: bool,
}

/// With this in its environment, the adapter prints each [`Check`] in a JSON list, and ends.
pub const CHECK_VARIABLE: &str = "SCHEDCHECK_SLURM_CHECK";

/// One thing that the Slurm target needs of this machine.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Check {
    pub name: String,
    /// Without something that is not required, the target runs and declares fewer features.
    pub required: bool,
    /// What was found, or the cause and the cure.
    pub outcome: Result<String, String>,
}

#[cfg(not(target_os = "linux"))]
pub use elsewhere::adapter_main;

#[cfg(not(target_os = "linux"))]
mod elsewhere {
    use std::process::ExitCode;

    pub const LINUX_ONLY: &str =
        "the Slurm target needs Linux's namespaces. Run schedcheck in a Linux machine";

    pub fn adapter_main(_releases: &super::Releases) -> ExitCode {
        eprintln!("{LINUX_ONLY}");
        ExitCode::from(3)
    }
}
