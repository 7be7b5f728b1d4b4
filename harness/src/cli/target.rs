//! What `--target` names.

use std::fmt;
use std::path::Path;
use std::process::Command;
use std::str::FromStr;
use std::time::Duration;

use schedcheck::protocol::{Remote, StderrLog};
use schedcheck::slurm::Location;
use schedcheck_models::Target;
use schedcheck_reference::{Fault, Reference};

#[derive(Debug, Clone)]
pub enum TargetSpec {
    Reference(Option<Fault>),
    Slurm(Location),
    /// The first Slurm, until the `upgrade` step installs the second.
    Upgrade(Location, Location),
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
            ("upgrade", Some(pair)) => parse_upgrade(pair),
            ("exec", Some(command)) if !command.trim().is_empty() => Ok(TargetSpec::Exec(command.into())),
            _ => {
                Err("use reference, reference:FAULT, slurm, slurm:DIR, upgrade:OLD,NEW or exec:COMMAND"
                    .into())
            }
        }
    }
}

fn parse_upgrade(pair: &str) -> Result<TargetSpec, String> {
    let split_at = |(comma, _)| match (pair[..comma].parse(), pair[comma + 1..].parse()) {
        (Ok(TargetSpec::Slurm(old)), Ok(TargetSpec::Slurm(new))) => Some(TargetSpec::Upgrade(old, new)),
        _ => None,
    };
    let upgrade = pair.match_indices(',').find_map(split_at);
    upgrade.ok_or("in upgrade:OLD,NEW each is slurm or slurm:DIR, as in upgrade:slurm,slurm:/opt/new".into())
}

impl fmt::Display for TargetSpec {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            TargetSpec::Reference(None) => f.write_str("reference"),
            TargetSpec::Reference(Some(fault)) => write!(f, "reference:{}", fault.name()),
            TargetSpec::Slurm(None) => f.write_str("slurm"),
            TargetSpec::Slurm(Some(dir)) => write!(f, "slurm:{}", dir.display()),
            TargetSpec::Upgrade(old, new) => {
                write!(f, "upgrade:{},{}", TargetSpec::Slurm(old.clone()), TargetSpec::Slurm(new.clone()))
            }
            TargetSpec::Exec(command) => write!(f, "exec:{command}"),
        }
    }
}

pub fn slurm_adapter(dir: &Location, upgrade_to: Option<&Location>) -> Command {
    let mut adapter = Command::new(std::env::current_exe().unwrap_or_else(|_| "schedcheck".into()));
    let upgrade = upgrade_to.map(|dir| match dir {
        Some(dir) => format!("--upgrade-to={}", dir.display()),
        None => "--upgrade-to".into(),
    });
    adapter.arg("slurm-adapter").args(upgrade).arg("--").args(dir).envs(super::coverage::environment());
    adapter
}

impl TargetSpec {
    pub fn new_target(&self) -> Box<dyn Target> {
        self.new_target_with(|remote| remote)
    }

    /// Makes the targets of a run. Their adapters get its patience, and share one log in its output folder.
    pub fn for_run(&self, out: &Path, patience: Option<Duration>) -> impl Fn() -> Box<dyn Target> + Sync {
        let (log, patience) = (StderrLog::in_folder(out), patience.unwrap_or(Remote::DEFAULT_PATIENCE));
        move || self.new_target_with(|remote| remote.with_patience(patience).with_log(log.clone()))
    }

    fn new_target_with(&self, set_up: impl Fn(Remote) -> Remote) -> Box<dyn Target> {
        let remote = |remote| Box::new(set_up(remote));
        match self.clone() {
            TargetSpec::Reference(fault) => Box::new(Reference::new(fault)),
            TargetSpec::Slurm(dir) => remote(Remote::new(move || slurm_adapter(&dir, None))),
            TargetSpec::Upgrade(old, new) => remote(Remote::new(move || slurm_adapter(&old, Some(&new)))),
            TargetSpec::Exec(command) => remote(Remote::new(move || {
                let mut shell = Command::new("sh");
                shell.args(["-c", &command]);
                shell
            })),
        }
    }
}
