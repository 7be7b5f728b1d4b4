//! Options and twins on the Slurm of this machine, which must be 22.05 with slurmdbd and MariaDB.

use std::process::Command;

use schedcheck::protocol::Remote;
use schedcheck_models::{Target, TargetError};

use crate::{found, play, written};

const CLUSTER: &str = "cluster: {nodes: [{names: 'n[1-2]', cpus: 4, gres: {gpu: 2}}], qos: [{name: q}]}";

pub fn slurm() -> Remote {
    Remote::new(|| {
        let mut adapter = Command::new(env!("CARGO_BIN_EXE_schedcheck"));
        adapter.arg("slurm-adapter");
        adapter
    })
}

#[test]
fn an_option_of_each_place_reaches_slurm() {
    let steps = "submit: {job: a, hold: true, slurm: [--nice=7, --mem-per-cpu=3]}; update: {job: a, slurm: [Comment=x]};
        update_node: {nodes: n2, slurm: [Weight=9]}; update_partition: {name: all, slurm: [MaxNodes=1]};
        reserve: {name: r, nodes: n1, duration: 1h, slurm: [Flags=FLEX]}; update_reservation: {name: r, slurm: [Flags=MAGNETIC]};
        set_limits: {qos: q, slurm: [MaxWall=11]}; set_limits: {account: main, slurm: [MaxJobs=12]}";
    let target = &mut slurm();
    let outcome = play(target, &written(CLUSTER, steps));
    assert_eq!((found(&outcome), outcome.refused), (Vec::new(), Vec::new()));
    let fields = target.inspect().unwrap().into_iter().flat_map(|sheet| sheet.fields);
    let shown: String = fields.map(|field| format!("{}={} ", field.name, field.value)).collect();
    for wanted in [
        "Nice=7",
        "MinMemoryCPU=3M",
        "Comment=x",
        "Weight=9",
        "MaxNodes=1",
        "FLEX",
        "MAGNETIC",
        "MaxWallPJ=11",
        "MaxJobs=12",
    ] {
        assert!(shown.contains(wanted), "{wanted}: {shown}");
    }
}

#[test]
fn the_adapter_holds_any_caller_to_the_table() {
    let target = &mut slurm();
    let (_, seen) = target.start(&written(CLUSTER, "").cluster.complete()).unwrap();
    let action = serde_json::from_str(r#"{"submit": {"job": "a", "slurm": ["--output=x"]}}"#).unwrap();
    assert!(
        matches!(target.step(seen.now, &[action]), Err(TargetError::Unsupported(why)) if why.contains("--output"))
    );
}

#[test]
fn a_restart_loses_the_tasks_for_each_gpu_and_keeps_another_option() {
    let after_restart = |option: &str| {
        let steps = format!("submit: {{job: a, hold: true, gres: {{gpu: 1}}, slurm: [{option}]}}; restart");
        found(&play(&mut slurm(), &written(&format!("twin: restart, {CLUSTER}"), &steps)))
    };
    assert_eq!(after_restart("--ntasks-per-gpu=2"), ["twin.restart: job setting NtasksPerTRES"]);
    assert_eq!(after_restart("--nice=2"), [""; 0]);
}
