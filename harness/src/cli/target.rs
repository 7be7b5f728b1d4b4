//! What `--target` names.

use std::fmt;
use std::path::PathBuf;
use std::process::Command;
use std::str::FromStr;

use schedcheck::protocol::Remote;
use schedcheck_models::Target;
use schedcheck_reference::{Fault, Reference};

#[derive(Debug, Clone)]
pub enum TargetSpec {
    Reference(Option<Fault>),
    Slurm(Option<PathBuf>),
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
            ("slurm", dir) if dir != Some("") => Ok(TargetSpec::Slurm(dir.map(PathBuf::from))),
            ("exec", Some(command)) if !command.trim().is_empty() => Ok(TargetSpec::Exec(command.into())),
            _ => Err("use reference, reference:FAULT, slurm, slurm:DIR or exec:COMMAND".into()),
        }
    }
}

impl fmt::Display for TargetSpec {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            TargetSpec::Reference(None) => f.write_str("reference"),
            TargetSpec::Reference(Some(fault)) => write!(f, "reference:{}", fault.name()),
            TargetSpec::Slurm(None) => f.write_str("slurm"),
            TargetSpec::Slurm(Some(dir)) => write!(f, "slurm:{}", dir.display()),
            TargetSpec::Exec(command) => write!(f, "exec:{command}"),
        }
    }
}

impl TargetSpec {
    pub fn new_target(&self) -> Box<dyn Target> {
        match self.clone() {
            TargetSpec::Reference(fault) => Box::new(Reference::new(fault)),
            TargetSpec::Slurm(dir) => {
                let own = std::env::current_exe().unwrap_or_else(|_| "schedcheck".into());
                Box::new(Remote::new(move || {
                    let mut adapter = Command::new(&own);
                    adapter.args(["slurm-adapter", "--"]).args(&dir);
                    adapter
                }))
            }
            TargetSpec::Exec(command) => Box::new(Remote::new(move || {
                let mut shell = Command::new("sh");
                shell.args(["-c", &command]);
                shell
            })),
        }
    }
}
