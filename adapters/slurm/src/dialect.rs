//! The one table of differences between releases of Slurm. Nothing else looks at a version.
//!
//! Each row states how a release differs from 22.05 or from its neighbour on the way there.

mod upgrades;

use schedcheck_models::{Feature, Model, ReservationFlag, Verb};

pub use self::upgrades::check_upgrade;
use crate::options::{Release, release};

#[derive(Debug, Clone, Copy)]
pub struct Dialect {
    /// The row also serves later releases, up to the next row.
    pub since: Release,
    /// The Blue Gene that the build emulates.
    pub bluegene: Option<Model>,
    /// What the release cannot do, or the adapter cannot make it do.
    pub lacks: &'static [&'static [Feature]],
    /// Verbs that must not be played while a job is completing, each with the reason.
    pub avoids: &'static [(Verb, &'static str)],
    /// The judge's quirks that the release needs, by name.
    pub quirks: &'static [&'static [&'static str]],

    /// Keys, options and names of threads as 22.05 spells them, each with this release's word.
    pub renames: &'static [(&'static str, &'static str)],

    // Configuration
    /// What gres.conf says of a GRES that has no device file.
    pub count_only: &'static str,
    pub buffers: BufferDialect,
    /// The least count of a license with which it starts.
    pub fewest_licenses: i32,
    /// Why its slurmdbd cannot be used.
    pub database_flaw: Option<&'static str>,
    /// Lines of slurm.conf that make the cluster private, where their spelling differs.
    pub plumbing: &'static str,
    /// Further files beside slurm.conf, with their text.
    pub files: &'static [(&'static str, &'static str)],
    pub select_type: &'static str,
    pub buffer_type: &'static str,
    /// A partition's `AllowAccounts` includes the accounts below those that it lists.
    pub allows_accounts_below: bool,

    /// The controller's background loop sleeps between its rounds. Otherwise it waits for a deadline, and
    /// a sleep of that thread is part of other work, such as a reconfigure.
    pub loop_sleeps: bool,
    /// The controller takes `--systemd`.
    pub can_fork: bool,
    /// A node that registers by itself may name its port.
    pub has_dynamic_ports: bool,

    // Commands
    /// The column of `sreport` for what waiting jobs asked for.
    pub planned_column: &'static str,

    /// The change to a node that has the least effect.
    pub idle_update: &'static str,
    /// The flags of a reservation that it does not have, or that mean something else there.
    pub lacks_flags: &'static [ReservationFlag],

    // Output
    /// The key of a job, and its values, that say that the job has its nodes to itself.
    pub exclusive: (&'static str, &'static [&'static str]),
    /// Otherwise a job shows only the GRES that it has on each node, without their types.
    pub shares_show_gres: bool,
    /// A job that asked for any type of a GRES shows which it was given.
    pub shares_show_types: bool,
    pub nodes_list_partitions: bool,
    /// A node under maintenance reads `MAINT` even while it is down.
    pub maintenance_hides_down: bool,
    /// What select/cray logs before a job's number as its health check begins. Absent where none is offered.
    pub health_check: Option<&'static str>,
    /// The key of a job's allocated resources.
    pub job_resources: &'static str,
}

/// The quirks that every release has in its plans, counters and jobs.
const OF_JOBS: &[&str] = &[
    "tasks-share-a-record",
    "behind-limited-job",
    "unplanned-before-reservation",
    "victim-keeps-cpus",
    "victims-by-heuristic",
    "suspends-by-turns",
    "resume-shares-cpus",
    "partition-qos-skips-accrual",
    "requeued-job-stages-out",
    "year-means-never",
    "limit-for-deadline",
    "limit-ignores-usage-factor",
    "user-limit-lifted",
    "type-not-asked-for",
    "suspended-job-comes-back-held",
    "begin-put-off-for-buffer",
    "drained-partition-dropped",
    "long-cpu-list-cut",
];
/// From 22.05 on, no update touches a job's minimum time.
const OF_OLD_UPDATES: &[&str] = &["minimum-time-after-update"];
/// The quirks that every release has in its reservations, accounting and buffers.
const OF_FEATURES: &[&str] = &[
    "reserved-over-suspended-job",
    "reservation-kept-for-jobs",
    "purge-counted-late",
    "reservation-uprooted",
    "reservation-cut-to-a-year",
    "ends-when-it-last-ran",
    "hold-erases-demand",
    "overlap-counted-twice",
    "outage-in-maintenance",
    "ran-outside-reservation",
    "one-buffer-dropped-per-poll",
    "ordered-size-until-staged-in",
];
const OF_CRAY: &[&str] = &["check-holds-cpus", "exclusive-for-buffer"];
const OF_BLUEGENE: &[&str] = &["rounded-size-shown", "shape-of-block-shown"];
/// From 23.02 on, the manual of `sacct` warns of this.
const UNRELIABLE_NODE_QUERY: &[&str] = &["node-list-changed-under-job"];

/// How the burst buffer plugin and its back end talk.
#[derive(Debug, Clone, Copy)]
pub struct BufferDialect {
    pub most_pools: usize,
    /// The time-out that never runs out.
    pub no_timeout: u32,
    /// Further lines of burst_buffer.conf.
    pub settings: &'static str,
    /// The bytes in a size of `1KB`.
    pub kilobyte: u64,
    /// Otherwise what the back end has taken is shown only as the pool's use.
    pub shows_free_space: bool,
}

/// The adapter speaks of these only to releases with select/cons_tres.
const RESOURCES: &[Feature] = Feature::OF_RESOURCES;

const SPINS: &str = "a slurmd that reconfigures may spin at full CPU until its epilogs have ended";

const V15_08: Dialect = Dialect {
    since: (15, 8),
    // It has no deadlines.
    lacks: &[&[Feature::TimeWindows, Feature::SpecializedCores, Feature::Failover], RESOURCES],
    renames: &[
        ("--chdir", "--workdir"),
        ("CredType=cred", "CryptoType=crypto"),
        ("CPUEfctv", "CPUTot"),
        ("TresPerNode", "Gres"),
        ("PriorityTier", "Priority"),
        ("OverSubscribe", "Shared"),
        ("bckfl", "slurmctld_bckfl"),
        // The kernel keeps 15 bytes of a thread's name.
        ("sstate", "slurmctld_sstat"),
    ],
    buffers: BufferDialect { most_pools: 1, ..V16_05.buffers },
    health_check: Some("calling NHC for jobid "),
    ..V16_05
};

const V15_08_BGQ: Dialect = Dialect {
    bluegene: Some(Model::Q),
    quirks: &[OF_JOBS, OF_OLD_UPDATES, OF_FEATURES, OF_CRAY, OF_BLUEGENE],
    select_type: "select/bluegene",
    ..V15_08
};

const V15_08_BGP: Dialect = Dialect { bluegene: Some(Model::P), ..V15_08_BGQ };

const V16_05: Dialect = Dialect {
    since: (16, 5),
    quirks: &[OF_JOBS, OF_OLD_UPDATES, OF_FEATURES, OF_CRAY],
    lacks: &[&[Feature::SpecializedCores, Feature::Failover], RESOURCES],
    database_flaw: Some(
        "it takes the EAGAIN that MariaDB's client library leaves in errno for a failed query",
    ),
    renames: &[
        ("--chdir", "--workdir"),
        ("CredType=cred", "CryptoType=crypto"),
        ("CPUEfctv", "CPUTot"),
        ("TresPerNode", "Gres"),
    ],
    plumbing: "ControlMachine=localhost
ControlAddr=127.0.0.1
JobCheckpointDir=/dev/shm/cluster/state
FastSchedule=2
",
    count_only: "",
    fewest_licenses: 1,
    select_type: "select/cons_res",
    buffer_type: "burst_buffer/cray",
    buffers: BufferDialect {
        most_pools: usize::MAX,
        // 0 means the default. In 32 bits of milliseconds, this becomes the 0 that means none.
        no_timeout: 1 << 29,
        settings: "",
        kilobyte: 1024,
        shows_free_space: false,
    },
    idle_update: "Weight=1",
    // 16.05 has PURGE_COMP, but ends the reservation with its last job.
    lacks_flags: &[ReservationFlag::ReplaceDown, ReservationFlag::Hourly, ReservationFlag::PurgeComp],
    shares_show_gres: false,
    shares_show_types: false,
    nodes_list_partitions: false,
    maintenance_hides_down: true,
    files: &[],
    health_check: Some("call to NHC for job "),
    ..V22_05
};

const V20_11: Dialect = Dialect {
    since: (20, 11),
    quirks: &[OF_JOBS, OF_OLD_UPDATES, OF_FEATURES],
    shares_show_types: false,
    lacks_flags: &[ReservationFlag::Hourly],
    // A node does not show how many of its CPUs are left for jobs.
    lacks: &[&[Feature::SpecializedCores, Feature::SeveralQos]],
    renames: &[("CPUEfctv", "CPUTot")],
    files: &[],
    ..V22_05
};

const V22_05: Dialect = Dialect {
    since: (22, 5),
    bluegene: None,
    quirks: &[OF_JOBS, OF_FEATURES],
    lacks: &[&[Feature::SeveralQos]],
    avoids: &[],
    plumbing: "SlurmctldHost=localhost(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmdParameters=config_overrides
",
    // slurmd must load one. This one touches nothing, whereas cgroup/v2 asks systemd for a scope.
    files: &[("cgroup.conf", "CgroupPlugin=cgroup/v1\n")],
    renames: &[],
    database_flaw: None,
    count_only: " Flags=CountOnly",
    fewest_licenses: 0,
    buffers: BufferDialect {
        most_pools: usize::MAX,
        no_timeout: 0,
        settings: "GetSysStatus=/bin/false\n",
        kilobyte: 1000,
        shows_free_space: true,
    },
    idle_update: "Comment=-",
    lacks_flags: &[],
    shares_show_gres: true,
    shares_show_types: true,
    nodes_list_partitions: true,
    maintenance_hides_down: false,
    health_check: None,
    select_type: "select/cons_tres",
    buffer_type: "burst_buffer/datawarp",
    allows_accounts_below: false,
    // `Planned` would select planned down time.
    planned_column: "Reserved",
    loop_sleeps: true,
    can_fork: false,
    has_dynamic_ports: false,
    job_resources: "TRES",
    exclusive: ("OverSubscribe", &["NO", "0"]),
};

const V23_02: Dialect = Dialect {
    since: (23, 2),
    quirks: &[OF_JOBS, OF_FEATURES, UNRELIABLE_NODE_QUERY],
    job_resources: "AllocTRES",
    allows_accounts_below: true,
    ..V22_05
};

/// The controller takes the `errno` of a missing mpi.conf for a failure to reach slurmdbd. Without a
/// database, its main scheduler then finds every job's account invalid.
const EMPTY_MPI_CONF: (&str, &str) = ("mpi.conf", "");
const NO_CGROUPS: (&str, &str) = ("cgroup.conf", "CgroupPlugin=disabled\n");

const V23_11: Dialect = Dialect {
    since: (23, 11),
    quirks: &[OF_JOBS, OF_FEATURES, UNRELIABLE_NODE_QUERY, &["mixed-by-suspended-job"]],
    loop_sleeps: false,
    can_fork: true,
    has_dynamic_ports: true,
    files: &[V22_05.files[0], EMPTY_MPI_CONF],
    ..V23_02
};

const V24_05: Dialect =
    Dialect { since: (24, 5), planned_column: "Planned", files: &[NO_CGROUPS, EMPTY_MPI_CONF], ..V23_11 };

const V24_11: Dialect = Dialect {
    since: (24, 11),
    lacks: &[],
    avoids: &[(Verb::Reconfigure, SPINS), (Verb::RemovePartition, SPINS)],
    files: &[NO_CGROUPS],
    ..V24_05
};

const V26_05: Dialect = Dialect { since: (26, 5), exclusive: ("Exclusive", &["NODE"]), ..V24_11 };

/// Oldest first.
const TABLE: &[Dialect] = &[V15_08, V16_05, V20_11, V22_05, V23_02, V23_11, V24_05, V24_11, V26_05];

impl Dialect {
    /// A release without a row is tried as the next older one that has one.
    pub fn of(version: &str) -> Result<&'static Dialect, String> {
        let release = release(version).ok_or_else(|| format!("`{version}` is no version of Slurm"))?;
        TABLE
            .iter()
            .rfind(|dialect| dialect.since <= release)
            .ok_or_else(|| format!("Slurm {version} is too old. Use {} or a later release", TABLE[0].name()))
    }

    /// For a build of this release that emulates a Blue Gene.
    pub fn on_bluegene(&self, model: Model) -> Result<&'static Dialect, String> {
        let only = format!("of the builds for a Blue Gene, only those of Slurm {} are run", V15_08.name());
        let is_it = |own: &&Dialect| (own.since, own.bluegene) == (self.since, Some(model));
        [&V15_08_BGP, &V15_08_BGQ].into_iter().find(is_it).ok_or(only)
    }

    pub fn is_bluegene(&self) -> bool {
        self.bluegene.is_some()
    }

    /// This release's word for one of 22.05's.
    pub fn word(&self, usual: &'static str) -> &'static str {
        self.renames.iter().find(|(known, _)| *known == usual).map_or(usual, |(_, own)| own)
    }

    pub fn name(&self) -> String {
        format!("{}.{:02}", self.since.0, self.since.1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_release_without_a_row_is_tried_as_the_next_older() {
        assert!(TABLE.is_sorted_by_key(|dialect| dialect.since));
        let names =
            ["22.05.8", "23.11.10", "24.11.0-0rc1", "31.05.1"].map(|v| Dialect::of(v).unwrap().name());
        assert_eq!(names, ["22.05", "23.11", "24.11", "26.05"]);
    }

    #[test]
    fn an_older_or_unreadable_version_is_refused() {
        assert!(Dialect::of("2.3.4").unwrap_err().contains("too old"));
        assert!(
            ["", "22", "v22.05"].iter().all(|text| Dialect::of(text).unwrap_err().contains("no version"))
        );
    }
}
