//! `--site`: what is read from a site's files, what never leaves them, and what the commands do with it.

mod accounts;
mod against_slurm;
mod commands;
mod files;
mod meanings;
mod own_jobs;
mod promises;
mod reading;
mod resources;
mod switches;
mod waits;

use schedcheck::site::{self, Imported, Scale, SiteError};

/// Everything that holds `canary` is the site's own, and must show nowhere.
const SITE: &str = r#"# A site of 204 nodes.
ClusterName=canary-cluster
SlurmctldHost=canary-head(192.0.2.77)
AccountingStorageType=accounting_storage/none
AccountingStoragePass="canary pass\#word"
Epilog=/canary/epilog
CanaryKey=canary-value
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
SchedulerParameters=bf_interval=60,bf_window=2880,bf_resolution=120,bf_max_job_user=3,canary_option=/canary
PreemptType=preempt/partition_prio
PreemptMode=REQUEUE
Licenses=matlab:3,solver:2,tool@canary-server:1
NodeName=DEFAULT Sockets=2 CoresPerSocket=2 RealMemory=8000 Features=thin
NodeName=canary-z[1-100] NodeAddr=192.0.2.[1-100]
NodeName=canary-a[1-100] \
    RealMemory=16000   # a comment
NodeName=canary-m[9-12] Gres=gpu:2 Features=fat,canary-m9 Weight=5
NodeSet=canary-set Feature=fat
PartitionName=DEFAULT MaxTime=1-0 AllowGroups=canary-group
PartitionName=owners Nodes=canary-a[1-2],canary-set PriorityTier=5 MaxTime=INFINITE
PartitionName=batch Nodes=ALL Default=YES
PartitionName=canary-m9 Nodes=canary-m9 OverSubscribe=EXCLUSIVE
RebootProgram=/canary/reboot
GresTypes=gpu
"#;

const GRES: &str = "NodeName=canary-m[9-12] Name=gpu Type=A100 File=/dev/canary[0-1] Cores=0-1\n";

fn try_parse(text: &str, gres: &str, scale: Scale) -> Result<Imported, SiteError> {
    site::parse(text, gres, &mut |_| Err("there is no such file".into()), scale)
}

fn notes(imported: &Imported) -> String {
    imported.report.notes.iter().map(|note| format!("{}: {}\n", note.settings.join(", "), note.why)).collect()
}

/// A scenario may have the cluster, and reads it back unchanged.
#[track_caller]
fn assert_valid(imported: &Imported) {
    let lines = imported.report.cluster_lines.join("\n  ");
    let text = format!("schema: 1\nname: site\ncluster:\n  {lines}\nsteps: []\n");
    assert_eq!(
        schedcheck::scenario::parse("site.yaml".as_ref(), &text).unwrap().cluster,
        imported.site.cluster
    );
}

#[track_caller]
fn assert_no_canary(text: &str) {
    assert!(!text.to_lowercase().contains("canary") && !text.contains("192.0.2"), "{text}");
}
