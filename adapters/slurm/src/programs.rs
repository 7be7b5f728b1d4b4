//! What runs in a cluster: the daemons, and the two scripts of every job.

pub const JOB: &str = "job";
pub const EPILOG: &str = "epilog";

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Daemon {
    Controller,
    Node(&'static str),
    Accounting,
    Database,
}

impl Daemon {
    pub fn program(&self) -> &'static str {
        match self {
            Daemon::Controller => "slurmctld",
            Daemon::Node(_) => "slurmd",
            Daemon::Accounting => "slurmdbd",
            Daemon::Database => "mariadbd",
        }
    }

    /// MariaDB runs on the real clock, and its death says nothing about Slurm.
    pub fn is_slurm(&self) -> bool {
        *self != Daemon::Database
    }
}
