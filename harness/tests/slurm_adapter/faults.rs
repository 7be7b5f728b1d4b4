//! Real faults of Slurm 22.05 must reach the observation unrepaired.

use schedcheck_models::JobState::*;
use schedcheck_models::{Measure, Seconds};

use crate::lab::{Lab, yaml};

#[test]
fn gpus_leak_after_a_requeue_and_a_node_failure() {
    let mut lab = Lab::start("nodes: [{names: 'n[1-2]', cpus: 2, gres: {gpu: 2}}]");
    lab.play(&["submit: {job: a, nodes: 2, gres: {gpu: 1}, epilog: held}", "requeue: a"]);
    lab.play(&["end_epilog: {job: a, nodes: n2}", "down: n1", "resume_node: n1", "finish: a"]);
    assert!(lab.complains_of("bad node_offset"));
    assert_eq!(lab.shown.complaints[0].job, Some("a".into()));
    lab.play(&["end_epilog: a"]);
    assert_eq!(lab.job("a").state, Completed);
    assert_eq!(lab.node("n1").used, yaml("{gres: {gpu: 1}}"));
}

#[test]
fn a_refused_update_drops_a_partitions_nodes() {
    let mut lab = Lab::with("partitions: [{name: p, nodes: 'n[1-4]'}]");
    lab.refuses("update_partition: {name: p, nodes: 'n1,nosuch'}", "Invalid node name");
    assert_eq!(lab.shown.partitions[0].nodes, yaml("{names: 'n[1-4]', count: 1, indices: [0]}"));
}

#[test]
fn a_license_is_returned_twice_across_a_restart() {
    let mut lab = Lab::with("licenses: {foo: 2}");
    lab.play(&["submit: {job: a, licenses: {foo: 1}}", "submit: {job: b, licenses: {foo: 1}, epilog: held}"]);
    let used = ["cancel: b", "restart", "end_epilog: b"].map(|action| {
        lab.play(&[action]);
        lab.shown.licenses[0].used
    });
    assert_eq!(used, [2, 1, 0]);
    lab.play(&["finish: a"]);
    assert!(lab.complains_of("license use count underflow"));
}

#[test]
fn a_requeued_job_that_had_ended_is_counted_out_twice() {
    let mut lab = Lab::with("qos: [{name: q}]");
    lab.play(&["submit: {job: a, qos: q, hold: true}", "submit: {job: b, qos: q}", "finish: b"]);
    lab.play(&["requeue: {job: b, hold: true}"]);
    assert_eq!(lab.states(["a", "b"]), [Pending, Pending]);
    assert_eq!(lab.used("{qos: q}", Measure::Submitted), 1);
    lab.play(&["cancel: a", "cancel: b"]);
    assert!(lab.complains_of("grp_submit_jobs underflow"), "{:?}", lab.shown.complaints);
}

#[test]
fn backfill_delays_the_first_job_unless_its_windows_are_linear() {
    let hours = ["", "slurm: {SchedulerParameters: -bf_window_linear}"].map(|fields| {
        let mut lab = Lab::with(fields);
        lab.play(&[
            "submit: {job: a, exclusive: true, nodelist: n2, limit: 3h}",
            "submit: {job: b, exclusive: true, nodelist: n1, limit: 4h}",
            "submit: {job: first, exclusive: true, nodes: 3}",
            "submit: {job: short, exclusive: true, limit: 5m}",
        ]);
        lab.at("1m");
        lab.job("first").start.unwrap().0 / Seconds::hours(1).0
    });
    assert_eq!(hours, [3, 4]);
}
