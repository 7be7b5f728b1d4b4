//! What the limits in a cluster's `slurm` map leave of Slurm's promises.
#![cfg(target_os = "linux")]

use std::process::Command;

use schedcheck::protocol::Remote;
use schedcheck_models::*;

#[test]
fn each_limit_narrows_its_own_promise() {
    let mut slurm = Remote::new(|| {
        let mut adapter = Command::new(env!("CARGO_BIN_EXE_schedcheck"));
        adapter.arg("slurm-adapter");
        adapter
    });
    slurm.describe().unwrap();
    let (every, none) = (Planned::EveryJob, Planned::None);
    let cases = [
        (Backfill::Conservative, "bf_max_job_user=0,bf_min_age_reserve=0", (every, Some(5_000), None)),
        (
            Backfill::Conservative,
            "bf_max_job_user=7,default_queue_depth=9,bf_max_job_part=2",
            (every, Some(7), Some(2)),
        ),
        (Backfill::Conservative, "bf_max_job_test=6,partition_job_depth=1", (every, Some(3), Some(1))),
        (Backfill::Conservative, "bf_min_prio_reserve=5", (none, Some(5_000), None)),
        (Backfill::None, "bf_min_age_reserve=60", (none, Some(0), None)),
    ];
    for (backfill, options, expected) in cases {
        let cluster = Cluster {
            nodes: vec![NodeGroup::new("n1".parse().unwrap())],
            backfill,
            slurm: [("SchedulerParameters".into(), format!("{options},bf_window=99999"))].into(),
            ..Cluster::default()
        };
        let (promises, _) = slurm.start(&cluster.complete()).unwrap();
        assert_eq!((promises.planned, promises.depth, promises.rival_depth), expected, "{options}");
        assert_eq!(promises.window, Seconds::days(1));
    }
}
