//! A cluster as Slurm's configuration.

pub mod accounts;
pub mod changes;
mod limits;
mod narrowing;
mod nodes;
mod outset;
mod parameters;
mod partitions;
mod topology;

use schedcheck_models::{
    Backfill, Bytes, Cluster, Holds, Planned, PreemptBy, PreemptMode, Preemption, Promises, Seconds,
};

pub use self::nodes::{Registry, hardware};
pub use self::outset::{Outset, needs_tracking};
use self::parameters::Parameters;
use super::dialect::Dialect;
use super::names::Names;
use super::{bluegene, scripts};
use crate::names::ADMIN;
use schedcheck_sandbox::namespaces::{HOSTS, RUN};

pub const ACCOUNTING_PORT: u16 = 6819;

/// The preemption that Slurm does only where jobs may share CPUs by turns.
const TURNS: Preemption = Preemption { by: PreemptBy::Qos, mode: PreemptMode::Suspend };

/// Everything that the daemons read. An error from here is a cluster that Slurm cannot have.
pub struct Config {
    pub slurm_conf: String,
    pub gres_conf: String,
    pub bluegene_conf: Option<String>,
    pub topology_conf: Option<String>,
    pub other_files: &'static [(&'static str, &'static str)],
    /// How many files must stand in for GPUs.
    pub devices: u64,
    pub promises: Promises,
    pub bounds: Bounds,
}

/// What a job can ask for under the parameters.
#[derive(Clone, Copy)]
pub struct Bounds {
    /// For a job or a task, and not only on each node.
    pub places_gpus: bool,
    pub switch_wait: Seconds,
}

impl Config {
    pub fn new(
        cluster: &Cluster,
        names: &Names,
        registry: &mut Registry,
        dialect: &Dialect,
    ) -> Result<Config, String> {
        if cluster.partitions.is_empty() {
            return Err("Slurm needs at least one partition".into());
        }
        // Slurm says so itself and does not start. A count that wraps to one that it takes is a finding.
        if let Some((name, count)) =
            cluster.licenses.iter().find(|&(_, &count)| count > 0 && (count as i32) < dialect.fewest_licenses)
        {
            return Err(format!("Slurm counts a license in 31 bits, so it cannot have {count} of `{name}`"));
        }
        if cluster.pools.len() > dialect.buffers.most_pools {
            return Err(format!("Slurm {} gives buffers only from its first pool", dialect.name()));
        }
        let parameters = Parameters::new(cluster, &registry.outset, names, dialect)?;
        let mut nodes = nodes::declare(cluster, names, registry, dialect)?;
        let machine = dialect.bluegene.map(|model| bluegene::config::files(model, cluster)).transpose()?;
        machine.iter().for_each(|files| nodes.slurm_conf.clone_from(&files.nodes));
        // Each controller would take `localhost` for its own name.
        let both = format!("SlurmctldHost={}(127.0.0.1)\nSlurmctldHost={}(127.0.0.2)", HOSTS[0], HOSTS[1]);
        let hosts =
            dialect.plumbing.replacen("SlurmctldHost=localhost(127.0.0.1)", &both, cluster.backup.into());
        let mut slurm_conf = format!("{}{hosts}{parameters}{}", plumbing(), nodes.slurm_conf);
        for (place, partition) in cluster.partitions.iter().enumerate() {
            slurm_conf += &partitions::line(cluster, partition, place == 0, names, dialect)?;
        }
        let promises = promises(cluster, &parameters);
        Ok(Config {
            slurm_conf,
            gres_conf: nodes.gres_conf,
            bluegene_conf: machine.map(|files| files.bluegene_conf),
            topology_conf: topology::file(cluster, &parameters, names),
            other_files: dialect.files,
            devices: nodes.devices,
            promises,
            bounds: parameters.bounds(),
        })
    }
}

/// What makes the cluster private and able to run on a frozen clock. No scenario can change it.
pub fn plumbing() -> String {
    format!(
        "ClusterName=lab
SlurmctldPort=6817
SlurmUser={ADMIN}
SlurmdUser={ADMIN}
StateSaveLocation={RUN}/state
SlurmdSpoolDir={RUN}/spool/%n
SlurmctldPidFile={RUN}/slurmctld.pid
SlurmdPidFile={RUN}/spool/%n/pid
SlurmctldLogFile=/dev/null
SlurmdLogFile=/dev/null
TmpFS={RUN}
Epilog={RUN}/{epilog}
MailProg=/bin/true
ProctrackType=proctrack/pgid
TaskPlugin=task/none
JobAcctGatherType=jobacct_gather/none
MpiDefault=none
SlurmdTimeout=0
EpilogMsgTime=1
TreeWidth=65533
",
        epilog = scripts::EPILOG
    )
}

pub fn slurmdbd_conf() -> String {
    format!(
        "DbdHost=localhost
DbdAddr=127.0.0.1
DbdPort={ACCOUNTING_PORT}
SlurmUser={ADMIN}
PidFile={RUN}/slurmdbd.pid
LogFile=/dev/null
StorageType=accounting_storage/mysql
StorageHost=127.0.0.1
StoragePort=3306
StorageUser=slurm
StorageLoc=accounting
"
    )
}

fn promises(cluster: &Cluster, parameters: &Parameters) -> Promises {
    let widest = Promises {
        planned: match cluster.backfill {
            // Jobs then share CPUs by turns, so a start says nothing about when a job runs.
            _ if cluster.preempt == Some(TURNS) => Planned::None,
            Backfill::None => Planned::None,
            Backfill::Easy => Planned::FirstJob,
            Backfill::Conservative => Planned::EveryJob,
        },
        plans_licenses: parameters.scheduler_option("bf_licenses").is_some(),
        // Time limits are checked every 30 s, and a job that is overdue is planned to end 30 s later.
        resolution: Seconds(60),
        limit_unit: Seconds::minutes(1),
        memory_unit: Bytes::mebibytes(1),
        suspended_holds: Holds { cpus: false, ..Holds::EVERYTHING },
        completing_holds: Holds { licenses: true, ..Holds::default() },
        // Most changes are saved within 5 s. Some, such as a start by backfill, only every 300 s.
        crash_loses: Seconds(310),
        buffer_lag: super::datawarp::LAG,
        keeps_buffer_space: false,
        ..Promises::default()
    };
    narrowing::narrowed(widest, cluster, parameters)
}
