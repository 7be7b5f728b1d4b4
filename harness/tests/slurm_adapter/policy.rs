//! Partitions, reservations, preemption and accounts.

use schedcheck_models::JobState::*;
use schedcheck_models::Measure;

use crate::lab::{Lab, yaml};

#[test]
fn changes_of_partitions_and_nodes_last() {
    let mut lab = Lab::with("partitions: [{name: p}, {name: q, nodes: n4}]");
    lab.play(&[
        "update_partition: {name: q, nodes: 'n[2-3]', tier: 7, max_time: 3h, state: drain}",
        "reconfigure",
    ]);
    let updated = "{partition: q, nodes: {names: 'n[2-3]', count: 2, indices: [1, 2]}, tier: 7, max_time: 3h, state: drain}";
    assert_eq!(lab.shown.partitions[1], yaml(updated));

    lab.play(&[
        "submit: {job: a, nodelist: n4}",
        "add_nodes: {names: m1, gres: {gpu: 1}}",
        "remove_nodes: n2",
    ]);
    lab.play(&["submit: {job: b, gres: {gpu: 1}}", "finish: a"]);
    assert_eq!(lab.shown.partitions[0].nodes.names, yaml("m1,n[1,3-4]"));
    assert_eq!((lab.job("a").state, &lab.job("b").nodes.names), (Completed, &yaml("m1")));
    lab.refuses("add_nodes: {names: n1}", "twice");
    lab.refuses("remove_nodes: nosuch", "no `nosuch`");

    lab.play(&["remove_partition: p"]);
    assert!(lab.job("b").state.has_ended());
    lab.refuses("remove_partition: q", "at least one");
}

#[test]
fn a_reservation_reads_back_and_serves_its_owner() {
    let mut lab = Lab::with("users: [ann, bob]");
    lab.play(&["reserve: {name: r, count: 3, start: 10m, duration: 30m, flags: [purge-comp, daily]}"]);
    lab.play(&["update_reservation: {name: r, start: 20m, users: bob}"]);
    let shown = "{reservation: r, nodes: {names: 'n[1-3]', count: 3}, start: 20m, end: 50m, users: [bob],
        flags: [purge-comp, daily]}";
    assert_eq!(lab.shown.reservations, [yaml(shown)]);
    lab.refuses("submit: {job: a, reservation: r}", "Access denied");
    lab.play(&["submit: {job: b, reservation: r, user: bob, limit: 5m}"]);
    lab.at("20m");
    assert_eq!((lab.job("b").state, lab.job("b").terms.reservation), (Running, Some("r".into())));
    lab.play(&["finish: b", "delete_reservation: r"]);
    assert_eq!(lab.shown.reservations, []);
}

#[test]
fn a_preemptor_starts_within_its_step() {
    for (mode, victim) in [("requeue", Pending), ("cancel", Preempted), ("suspend", Suspended)] {
        let partitions = "partitions: [{name: low}, {name: high, tier: 1}]";
        let mut lab = Lab::with(&format!("{partitions}, preempt: {{by: partition, mode: {mode}}}"));
        lab.play(&["submit: {job: a, nodes: 4, cpus: 4}", "submit: {job: b, partition: high}"]);
        assert_eq!(lab.states(["a", "b"]), [victim, Running], "{mode}");
    }
}

#[test]
fn limits_and_usage_read_back_for_every_scope() {
    let mut lab = Lab::with(
        "users: [ann, bob], priority: {qos: 1000},
        accounts: [{name: lab, group: {cpus: 9, run-minutes: 5000}, per_user: {submitted: 5}}, {name: other}],
        qos: [{name: q, priority: 5, group: {accruing: 2}, per_user: {jobs: 1}, per_account: {cpus: 7}}]",
    );
    lab.play(&["submit: {job: a, qos: q, cpus: 2}", "submit: {job: b, qos: q}"]);
    lab.play(&["submit: {job: c, user: bob, account: other}"]);
    assert_eq!(lab.states(["a", "b", "c"]), [Running, Pending, Running]);
    assert!(lab.job("b").accruing && lab.job("b").priority > lab.job("c").priority);
    assert_eq!(
        (lab.job("c").terms.account, lab.job("c").terms.qos),
        (Some("other".into()), Some("normal".into()))
    );
    for (scope, limits) in [
        ("{account: lab}", "{cpus: 9, run-minutes: 5000}"),
        ("{account: lab, user: ann}", "{submitted: 5}"),
        ("{qos: q}", "{accruing: 2}"),
        ("{qos: q, user: ann}", "{jobs: 1}"),
        ("{qos: q, account: lab}", "{cpus: 7}"),
    ] {
        let used = [Measure::Jobs, Measure::Submitted, Measure::Accruing, Measure::Cpus];
        assert_eq!(used.map(|measure| lab.used(scope, measure)), [1, 2, 1, 2], "{scope}");
        assert_eq!(lab.usage(scope).limits, yaml(limits), "{scope}");
    }
    assert_eq!(lab.used("{account: lab}", Measure::RunMinutes), 120);

    lab.play(&[
        "set_limits: {qos: q, per_user: {jobs: 2}}",
        "set_limits: {account: lab, per_user: {submitted: 2}}",
    ]);
    lab.play(&["restart"]);
    assert_eq!(lab.job("b").state, Running);
    lab.refuses("submit: {job: d}", "AssocMaxSubmitJobLimit");
    lab.refuses("set_limits: {qos: nosuch, group: {jobs: 1}}", "Nothing modified");
}

#[test]
fn names_stay_text() {
    let mut lab = Lab::with(
        r#"users: [root, "Ann B:0"], licenses: {"a,b": 1}, partitions: [{name: "p\nEpilog=/bin/false"}],
        accounts: [{name: "x'; DROP TABLE qos_table"}], qos: [{name: Default}]"#,
    );
    lab.play(&[
        r#"submit: {job: "$(exit) JobState=FAILED", user: "Ann B:0", licenses: {"a,b": 1}, qos: Default}"#,
    ]);
    let terms = r#"{nodes: 1, each: {cpus: 1, memory: 1M}, limit: 1h, licenses: {"a,b": 1}, user: "Ann B:0",
        partitions: ["p\nEpilog=/bin/false"], account: "x'; DROP TABLE qos_table", qos: Default}"#;
    let job = lab.job("$(exit) JobState=FAILED");
    assert_eq!((job.state, &*job.terms), (Running, &yaml(terms)));
}
