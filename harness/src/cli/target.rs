//! What `--target` names.

use std::ffi::OsStr;
use std::fmt;
use std::path::Path;
use std::process::Command;
use std::str::FromStr;
use std::time::Duration;

use schedcheck::protocol::{Remote, StderrLog};
use schedcheck::slurm::Location;
use schedcheck_models::Target;
use schedcheck_reference::{Fault, Reference};

use super::foreign::{self, Buffers};

const MOST_RELEASES: usize = 16;

#[derive(Debug, Clone)]
pub enum TargetSpec {
    Reference(Option<Fault>),
    Slurm(Location),
    /// The first Slurm, until `upgrade` steps install the others in turn.
    Upgrade(Vec<Location>),
    GridEngine,
    Exec(String),
}

impl FromStr for TargetSpec {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.split_once(':').map_or((text, None), |(kind, rest)| (kind, Some(rest))) {
            ("reference", None) => Ok(TargetSpec::Reference(None)),
            ("reference", Some(name)) => match name.parse() {
                Ok(fault) => Ok(TargetSpec::Reference(Some(fault))),
                Err(_) => Err("there is no such planted fault; see `schedcheck list faults`".into()),
            },
            ("slurm", dir) if dir != Some("") => Ok(TargetSpec::Slurm(dir.map(Into::into))),
            ("gridengine", None) => Ok(TargetSpec::GridEngine),
            ("upgrade", Some(hops)) => parse_upgrade(hops),
            ("exec", Some(command)) if !command.trim().is_empty() => Ok(TargetSpec::Exec(command.into())),
            _ => {
                Err("use reference, reference:FAULT, slurm, slurm:DIR, upgrade:OLD,NEW, gridengine or exec:COMMAND"
                    .into())
            }
        }
    }
}

/// A comma that no `slurm` follows belongs to a folder's name.
fn parse_upgrade(hops: &str) -> Result<TargetSpec, String> {
    let mut names: Vec<String> = Vec::new();
    for part in hops.split(',') {
        match names.last_mut().filter(|_| part != "slurm" && !part.starts_with("slurm:")) {
            Some(last) => *last += &format!(",{part}"),
            None => names.push(part.into()),
        }
    }
    let slurm = |name: &String| if let Ok(TargetSpec::Slurm(dir)) = name.parse() { Some(dir) } else { None };
    let releases: Option<Vec<Location>> = names.iter().map(slurm).collect();
    releases.filter(|all| (2..=MOST_RELEASES).contains(&all.len())).map(TargetSpec::Upgrade).ok_or(format!(
        "upgrade:OLD,NEW names 2 to {MOST_RELEASES} releases, and each is slurm or slurm:DIR, as in \
         upgrade:slurm,slurm:/opt/new"
    ))
}

impl fmt::Display for TargetSpec {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            TargetSpec::Reference(None) => f.write_str("reference"),
            TargetSpec::Reference(Some(fault)) => write!(f, "reference:{}", fault.name()),
            TargetSpec::Slurm(None) => f.write_str("slurm"),
            TargetSpec::Slurm(Some(dir)) => write!(f, "slurm:{}", dir.display()),
            TargetSpec::Upgrade(all) => {
                let names = all.iter().map(|dir| TargetSpec::Slurm(dir.clone()).to_string());
                write!(f, "upgrade:{}", Vec::from_iter(names).join(","))
            }
            TargetSpec::GridEngine => f.write_str("gridengine"),
            TargetSpec::Exec(command) => write!(f, "exec:{command}"),
        }
    }
}

fn this_program() -> Command {
    Command::new(std::env::current_exe().unwrap_or_else(|_| "schedcheck".into()))
}

pub fn gridengine_adapter() -> Command {
    let mut adapter = this_program();
    adapter.arg("gridengine-adapter");
    adapter
}

pub fn slurm_adapter(dir: &Location, later: &[Location]) -> Command {
    slurm_adapter_with(dir, later, &[])
}

pub fn slurm_adapter_with(dir: &Location, later: &[Location], options: &[&OsStr]) -> Command {
    adapter_of(Buffers::AsGiven, dir, later, options)
}

fn adapter_of(buffers: Buffers, dir: &Location, later: &[Location], options: &[&OsStr]) -> Command {
    let mut adapter = this_program();
    let hops = later.iter().map(|dir| format!("--upgrade-to={}", dir.clone().unwrap_or_default().display()));
    adapter.arg("slurm-adapter").args(hops).args(foreign::for_adapter(buffers)).args(options);
    adapter.args(super::logging::for_adapter()).arg("--").args(dir).envs(super::coverage::environment());
    adapter
}

impl TargetSpec {
    /// In the order in which a cluster gets them.
    pub fn releases(&self) -> &[Location] {
        match self {
            TargetSpec::Slurm(dir) => std::slice::from_ref(dir),
            TargetSpec::Upgrade(all) => all,
            TargetSpec::Reference(_) | TargetSpec::GridEngine | TargetSpec::Exec(_) => &[],
        }
    }

    pub fn new_target(&self) -> Box<dyn Target> {
        self.new_target_with(Buffers::AsGiven, |remote| remote)
    }

    #[cfg(target_os = "linux")]
    pub fn with_patience(&self, patience: Duration) -> Box<dyn Target> {
        self.new_target_with(Buffers::AsGiven, |remote| remote.with_patience(patience))
    }

    /// Makes the targets of a run. Their adapters get its patience, and share one log in its output folder.
    pub fn for_run(&self, out: &Path, patience: Option<Duration>) -> impl Fn() -> Box<dyn Target> + Sync {
        self.for_run_with(Buffers::AsGiven, out, patience)
    }

    pub fn for_run_with(
        &self,
        buffers: Buffers,
        out: &Path,
        patience: Option<Duration>,
    ) -> impl Fn() -> Box<dyn Target> + Sync {
        let (log, patience) = (StderrLog::in_folder(out), patience.unwrap_or(Remote::DEFAULT_PATIENCE));
        move || self.new_target_with(buffers, |remote| remote.with_patience(patience).with_log(log.clone()))
    }

    fn new_target_with(&self, buffers: Buffers, set_up: impl Fn(Remote) -> Remote) -> Box<dyn Target> {
        let remote = |remote| Box::new(set_up(remote));
        match self.clone() {
            TargetSpec::Reference(fault) => Box::new(Reference::new(fault)),
            TargetSpec::Slurm(dir) => remote(Remote::new(move || adapter_of(buffers, &dir, &[], &[]))),
            TargetSpec::Upgrade(all) => {
                remote(Remote::new(move || adapter_of(buffers, &all[0], &all[1..], &[])))
            }
            TargetSpec::GridEngine => remote(Remote::new(gridengine_adapter)),
            TargetSpec::Exec(command) => remote(Remote::new(move || {
                let mut shell = Command::new("sh");
                shell.args(["-c", &command]);
                shell
            })),
        }
    }
}
