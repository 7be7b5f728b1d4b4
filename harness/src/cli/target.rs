//! What `--target` names.

use std::fmt;
use std::str::FromStr;

use schedcheck::slurm::Location;
use schedcheck_reference::Fault;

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

impl TargetSpec {
    /// In the order in which a cluster gets them.
    pub fn releases(&self) -> &[Location] {
        match self {
            TargetSpec::Slurm(dir) => std::slice::from_ref(dir),
            TargetSpec::Upgrade(all) => all,
            TargetSpec::Reference(_) | TargetSpec::GridEngine | TargetSpec::Exec(_) => &[],
        }
    }
}
