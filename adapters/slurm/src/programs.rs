//! What runs in a cluster: the daemons, and the scripts of every job.

pub const JOB: &str = "job";
pub const EPILOG: &str = "epilog";
pub const PROLOG: &str = "prolog";
/// Stand-ins for the programs that switch nodes off and on. Each only notes the nodes that it is given.
pub const POWER_OFF: &str = "power-off";
pub const POWER_ON: &str = "power-on";

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Daemon {
    Controller,
    /// While it stands by. Once it has taken over, it is the controller.
    Backup,
    Node(&'static str),
    Accounting,
    Database,
}

impl Daemon {
    pub fn program(&self) -> &'static str {
        match self {
            Daemon::Controller | Daemon::Backup => "slurmctld",
            Daemon::Node(_) => "slurmd",
            Daemon::Accounting => "slurmdbd",
            Daemon::Database => "mariadbd",
        }
    }

    /// Tells it from the others of its program.
    pub fn label(&self) -> String {
        match self {
            Daemon::Node(node) => format!("slurmd-{node}"),
            Daemon::Backup => "backup".into(),
            _ => self.program().into(),
        }
    }

    /// MariaDB runs on the real clock, and its death says nothing about Slurm.
    pub fn is_slurm(&self) -> bool {
        *self != Daemon::Database
    }
}
