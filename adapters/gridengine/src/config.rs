//! A cluster as the objects that `qconf` takes.
//!
//! A slot stands for a job's place on one node. CPUs, memory and GRES are consumables of the host, asked for by slot.

use std::collections::BTreeSet;

use schedcheck_models::{
    Bytes, Cluster, Limits, Measure, Name, NodeGroup, Partition, PartitionState, PriorityWeights, Qos, Scope,
    Seconds,
};
use schedcheck_sandbox::namespaces::RUN;

use crate::PROGRAMS;
use crate::names::{self, GRES, HOST, HOSTS_QUEUE, LICENSE, QOS, QUEUE, USER, list};

pub const CPUS: &str = "cpus";
/// In mebibytes. A value of the type MEMORY is shown rounded.
pub const MEMORY: &str = "mib";
pub const EXCLUSIVE: &str = "exclusive";
/// Each job takes one, so that a quota can count them.
pub const JOBS: &str = "jobs";
/// A host has [`PLENTY`]. A job takes one, and a reservation all.
pub const ROOM: &str = "room";
/// More than any case uses.
pub const PLENTY: u32 = 999_999;
/// How many waiting jobs get a reservation in one pass.
pub const PLANNED_JOBS: u32 = 1000;

/// The jobs of a host that is gone are requeued at once.
pub const RESCHEDULING: (&str, &str) = ("reschedule_unknown", "00:00:01");

/// The script of every job and every epilog. It waits until its exit code is written to a pipe.
pub const WAIT: &str = r#"#!/bin/sh
[ "$1" = job ] || [ "$EPILOG" = held ] || exit 0
pipe=$SGE_ROOT/waiting/$1.$JOB_ID.${SGE_TASK_ID#undefined}@$HOSTNAME
rm -f "$pipe" && mkfifo "$pipe" && read -r code <>"$pipe"
exit "$code"
"#;

/// One key and its value on each line.
fn lines(pairs: &[(&str, &str)]) -> String {
    pairs.iter().map(|(key, value)| format!("{key} {value}\n")).collect()
}

/// Gives some keys of one of Grid Engine's own templates other values.
pub fn amend(template: &str, changes: &[(&str, &str)]) -> String {
    let line = |line: &str| {
        let change = changes.iter().find(|(key, _)| line.split_whitespace().next() == Some(key));
        change.map_or(format!("{line}\n"), |&pair| lines(&[pair]))
    };
    template.lines().map(line).collect()
}

pub fn spool() -> String {
    format!("{RUN}/default/common;{RUN}/qmaster")
}

pub fn bootstrap(template: &str) -> String {
    amend(
        template,
        &[
            ("admin_user", "none"),
            ("spooling_method", "classic"),
            ("spooling_lib", "libspoolc"),
            ("spooling_params", &spool()),
            ("scheduler_threads", "0"),
            ("binary_path", PROGRAMS),
            ("qmaster_spool_dir", &format!("{RUN}/qmaster")),
        ],
    )
}

pub fn global(template: &str) -> String {
    amend(
        template,
        &[
            ("execd_spool_dir", &format!("{RUN}/execd")),
            ("mailer", "/bin/true"),
            ("administrator_mail", "none"),
            ("min_uid", "0"),
            ("min_gid", "0"),
            ("epilog", &format!("{RUN}/wait epilog")),
            // A requeued job is kept from its host until that has reported a few times.
            ("load_report_time", "00:00:01"),
            // Every host is silent during a jump of the clock.
            ("max_unheard", "999999999"),
            RESCHEDULING,
            // The scheduler thread would be dropped as silent at each jump of the clock. A requeued task would
            // send its whole array to the end of the queue.
            (
                "qmaster_params",
                "SCHEDULER_TIMEOUT=999999999,ENABLE_RESCHEDULE_SLAVE=true,FORBID_RESCHEDULE=true,FORBID_APPERROR=true,\
                 OLD_RESCHEDULE_BEHAVIOR_ARRAY_JOB=true",
            ),
            (
                "reporting_params",
                "accounting=true reporting=false flush_time=00:00:15 accounting_flush_time=00:00:00",
            ),
            ("finished_jobs", "0"),
        ],
    )
}

/// Jobs go by their urgency alone, and then in the order of submission.
pub fn scheduler(template: &str, cluster: &Cluster) -> String {
    let by_second = f64::from(cluster.priority.unwrap_or_default().age) / PriorityWeights::FULL_AGE.0 as f64;
    amend(
        template,
        &[
            ("schedule_interval", "0:0:1"),
            // The machine's real load must not matter.
            ("queue_sort_method", "seqno"),
            ("job_load_adjustments", "NONE"),
            ("load_formula", "1"),
            ("schedd_job_info", "false"),
            ("params", "MONITOR=1,DURATION_OFFSET=5"),
            ("max_pending_tasks_per_job", &PLANNED_JOBS.to_string()),
            ("weight_ticket", "0"),
            ("weight_waiting_time", &by_second.to_string()),
            ("weight_urgency", "1"),
            ("weight_priority", "0"),
            ("max_reservation", &PLANNED_JOBS.to_string()),
        ],
    )
}

/// The complexes that are there, with those that the cluster needs beside them.
pub fn complexes(present: &str, cluster: &Cluster) -> String {
    let row = |name: &str, kind: &str, urgency: f64| format!("{name} {name} {kind} {urgency}\n");
    let by_slot = |name: &str| row(name, "DOUBLE <= YES YES 0", 0.0);
    let highest = cluster.qos.iter().map(|qos| qos.priority).max().unwrap_or(0).max(1);
    let weight = f64::from(cluster.priority.unwrap_or_default().qos) / f64::from(highest);
    let kinds: BTreeSet<Name> = cluster.nodes.iter().flat_map(|group| group.gres.keys().copied()).collect();
    let mut rows = vec![
        "slots s INT <= YES YES 1 0\n".into(),
        by_slot(CPUS),
        by_slot(MEMORY),
        row(ROOM, "INT <= YES YES 0", 0.0),
        row(EXCLUSIVE, "BOOL EXCL YES YES 0", 0.0),
        row(JOBS, "INT <= YES JOB 0", 0.0),
    ];
    rows.extend(kinds.into_iter().map(|kind| by_slot(&GRES.spell(kind))));
    rows.extend(cluster.licenses.keys().map(|&name| row(&LICENSE.spell(name), "DOUBLE <= YES JOB 0", 0.0)));
    let urgent =
        |qos: &Qos| row(&QOS.spell(qos.name), "STRING == YES NO NONE", weight * f64::from(qos.priority));
    rows.extend(cluster.qos.iter().map(urgent));
    let name = |row: &str| row.split_whitespace().next().map(String::from);
    let ours: BTreeSet<_> = rows.iter().map(|row| name(row)).collect();
    let kept = present.lines().filter(|row| !row.starts_with('#') && !ours.contains(&name(row)));
    kept.map(|row| format!("{row}\n")).chain(rows).collect()
}

pub fn mebibytes(size: Bytes) -> u64 {
    size.0.div_ceil(1 << 20)
}

fn exec_host(name: &str, values: impl Iterator<Item = String>) -> String {
    let unused = [
        "load_scaling",
        "user_lists",
        "xuser_lists",
        "projects",
        "xprojects",
        "usage_scaling",
        "report_variables",
    ];
    lines(&[("hostname", name), ("complex_values", &list(values, ","))])
        + &lines(&unused.map(|key| (key, "NONE")))
}

pub fn host(name: Name, group: &NodeGroup) -> String {
    let all = group.capacity();
    let plain = [
        format!("{CPUS}={}", all.cpus),
        format!("{MEMORY}={}", all.memory.0 >> 20),
        format!("{EXCLUSIVE}=true"),
        format!("{ROOM}={PLENTY}"),
    ];
    let gres = all.gres.iter().map(|(&kind, count)| format!("{}={count}", GRES.spell(kind)));
    exec_host(&HOST.spell(name), plain.into_iter().chain(gres))
}

pub fn global_host(cluster: &Cluster) -> String {
    let licenses = cluster.licenses.iter().map(|(&name, total)| format!("{}={total}", LICENSE.spell(name)));
    let qos = cluster.qos.iter().map(|qos| format!("{}=true", QOS.spell(qos.name)));
    exec_host("global", [format!("{JOBS}={PLENTY}")].into_iter().chain(licenses).chain(qos))
}

/// Each queue has its own, so that no job spans two.
pub fn parallel_environment(template: &str, queue: &str) -> String {
    amend(
        template,
        &[
            ("pe_name", queue),
            ("slots", &PLENTY.to_string()),
            ("allocation_rule", "1"),
            ("control_slaves", "FALSE"),
        ],
    )
}

fn any_queue(template: &str, name: &str, hosts: &[Name], changes: &[(&str, &str)]) -> String {
    // Hosts that tie would be taken in the order in which the scheduler happened to hear of them.
    let places = hosts.iter().zip(1..).map(|(&host, place)| format!(",[{}={place}]", HOST.spell(host)));
    let plain = [
        ("qname", name),
        ("seq_no", &format!("0{}", String::from_iter(places))),
        ("hostlist", &HOST.list(hosts, " ")),
        ("load_thresholds", "NONE"),
        ("qtype", "BATCH"),
        ("pe_list", name),
        ("rerun", "TRUE"),
        ("slots", &PLENTY.to_string()),
        ("tmpdir", &format!("{RUN}/tmp")),
    ];
    amend(&amend(template, &plain), changes)
}

pub fn hosts_queue(template: &str, cluster: &Cluster) -> String {
    any_queue(template, HOSTS_QUEUE, &Vec::from_iter(cluster.node_names()), &[])
}

/// One that is down has no slots. To disable it would be taken for a drain of its hosts.
pub fn queue(template: &str, cluster: &Cluster, partition: &Partition) -> String {
    let hosts =
        partition.nodes.as_ref().map_or_else(|| cluster.node_names().collect(), |listed| listed.to_vec());
    let slots = if partition.state == PartitionState::Down { 0 } else { PLENTY };
    let name = QUEUE.spell(partition.name);
    let h_rt = names::length(partition.max_time.unwrap_or(Seconds::UNLIMITED));
    any_queue(template, &name, &hosts, &[("slots", &slots.to_string()), ("h_rt", &h_rt)])
}

/// The names and texts of the projects, and of the access list of each account.
pub fn accounts(cluster: &Cluster) -> Vec<(&'static str, String)> {
    let mut objects = Vec::new();
    for account in &cluster.accounts {
        let members = names::ACCOUNT.spell(account.name);
        let tickets = [("oticket", "0"), ("fshare", "0")];
        let entries = USER.list(&account.users, ",");
        objects.push((
            "-Au",
            lines(&[("name", &members), ("type", "ACL"), ("entries", &entries)]) + &lines(&tickets),
        ));
        objects.extend(cluster.qos.iter().map(|qos| {
            let name = names::project(account.name, qos.name);
            ("-Aprj", lines(&[("name", &name), ("acl", &members), ("xacl", "NONE")]) + &lines(&tickets))
        }));
    }
    objects
}

/// A quota set. A filter in braces gives each user or project a counter of its own.
pub struct Quota<'a> {
    pub name: String,
    /// Without the user or account that such a counter is of.
    pub scope: Scope,
    filter: String,
    limits: &'a Limits,
}

/// Only the first rule that matches counts in a set, so each scope has a set of its own.
pub fn quotas(cluster: &Cluster) -> Vec<Quota<'_>> {
    let mut sets = Vec::new();
    let mut add = |scope, filter, limits| {
        sets.push(Quota { name: format!("quota{}", sets.len()), scope, filter, limits })
    };
    for account in &cluster.accounts {
        let scope = Scope { account: Some(account.name), ..Scope::default() };
        let projects = list(cluster.qos.iter().map(|qos| names::project(account.name, qos.name)), ",");
        add(scope, format!("projects {projects}"), &account.group);
        add(scope, format!("users {{*}} projects {projects}"), &account.per_user);
    }
    for qos in &cluster.qos {
        let scope = Scope { qos: Some(qos.name), ..Scope::default() };
        let projects =
            list(cluster.accounts.iter().map(|account| names::project(account.name, qos.name)), ",");
        add(scope, format!("projects {projects}"), &qos.group);
        add(scope, format!("users {{*}} projects {projects}"), &qos.per_user);
        add(scope, format!("projects {{{projects}}}"), &qos.per_account);
    }
    sets
}

/// What a quota can limit, and by which consumable.
pub const MEASURES: [(Measure, &str); 2] = [(Measure::Jobs, JOBS), (Measure::Cpus, CPUS)];

impl Quota<'_> {
    pub fn is_by_project(&self) -> bool {
        self.filter.starts_with("projects {")
    }

    /// Grid Engine counts only what it limits, so [`PLENTY`] stands for no limit.
    fn text(&self) -> String {
        let limit =
            |(measure, complex)| format!("{complex}={}", self.limits.get(&measure).unwrap_or(&PLENTY.into()));
        let (name, filter, limits) = (&self.name, &self.filter, MEASURES.map(limit).join(","));
        format!("{{\nname {name}\nenabled TRUE\nlimit {filter} to {limits}\n}}\n")
    }
}

pub fn quota_sets(cluster: &Cluster) -> String {
    quotas(cluster).iter().map(Quota::text).collect()
}
