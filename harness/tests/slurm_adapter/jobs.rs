//! Jobs and nodes read back as the steps left them.

use schedcheck_models::JobState::*;
use schedcheck_models::{NodeState, Planned, Seconds, Share};

use crate::lab::{Lab, cluster, yaml};

#[test]
fn a_request_reads_back_with_its_shares_and_counters() {
    let fields = "licenses: {cad: 3}, users: [ann, bob], nodes: [
        {names: 'z[08-09]', cpus: 8, specialized: 1, memory: 8T, gres: {'gpu:a100': 2, 'gpu:k80': 1, bw: 4096}},
        {names: b1}]";
    let submit = "submit: {job: a, user: bob, nodes: 2, cpus: 3, memory: 1536M, gres: {gpu: 3, bw: 2048},
        licenses: {cad: 2}, nodelist: z09, exclude: b1, limit: 2d, deadline: 9d}";
    let mut lab = Lab::start(fields);
    assert_eq!(lab.shown.now, Seconds::ZERO);
    assert_eq!(lab.node("z08").capacity, cluster(fields).nodes[0].capacity());
    lab.play(&[submit]);

    let terms = "{nodes: 2, each: {cpus: 3, memory: 1536M, gres: {gpu: 3, bw: 2048}}, licenses: {cad: 2},
        nodelist: z09, exclude: b1, limit: 2d, deadline: 9d, partitions: [all], user: bob}";
    let share: Share = yaml(
        "{nodes: 'z[08-09]', each: {cpus: 3, memory: 1536M, gres: {'gpu:a100': 2, 'gpu:k80': 1, bw: 2048}}}",
    );
    let job = lab.job("a");
    assert_eq!(*job.terms, yaml(terms));
    assert_eq!((job.start, job.end), (Some(yaml("1s")), Some(yaml("2d1s"))));
    assert_eq!((lab.node("z09").state, &lab.node("z09").used), (NodeState::Mixed, &share.each));
    assert_eq!(job.shares, [share]);
    assert_eq!(lab.shown.licenses, [yaml("{license: cad, total: 3, used: 2}")]);
}

#[test]
fn the_plan_keeps_a_completing_node_and_comes_true() {
    let mut lab = Lab::with("");
    assert_eq!((lab.promises.planned, lab.promises.resolution), (Planned::FirstJob, Seconds(60)));
    lab.together(&[
        "submit: {job: a, nodelist: n1, exclusive: true, limit: 1h, epilog: held}",
        "submit: {job: b, nodelist: n2, exclusive: true, limit: 2h}",
        "submit: {job: c, nodelist: n3, exclusive: true, limit: 3h}",
        "submit: {job: d, nodelist: n4, exclusive: true, limit: 4h}",
        "submit: {job: big, nodes: 3, exclusive: true}",
    ]);
    lab.at("61m");
    assert!(lab.job("a").state == Completing && lab.node("n1").completing);
    assert_eq!((lab.job("big").start, &lab.job("big").planned), (Some(yaml("3h1s")), &yaml("n[1-3]")));
    lab.play(&["end_epilog: a"]);
    lab.at("3h1s");
    assert_eq!(lab.states(["a", "b", "c", "d", "big"]), [Timeout, Timeout, Timeout, Running, Running]);
}

#[test]
fn a_backfill_pass_follows_a_step_that_changes_nothing() {
    let mut lab = Lab::with("window: 1h");
    lab.play(&["submit: {job: a, nodes: 4, cpus: 4, limit: 3h}", "submit: {job: b}"]);
    for time in ["10m", "20m", "30m"] {
        lab.at(time);
        assert!(lab.job("b").planned.is_empty());
    }
    lab.at("150m");
    assert_eq!(lab.job("b").planned.len(), 1);
}

#[test]
fn a_job_that_is_overdue_does_not_run_through_a_jump() {
    let mut lab = Lab::with("");
    lab.play(&["submit: {job: a, limit: 1m}"]);
    ["50s", "61s", "1d"].into_iter().for_each(|time| lab.at(time));
    assert_eq!((lab.job("a").state, lab.job("a").end), (Timeout, Some(yaml("91s"))));
}

#[test]
fn a_job_goes_through_every_state() {
    let mut lab = Lab::with("");
    lab.play(&["submit: {job: a, nodes: 2, cpus: 4, hold: true, epilog: held}"]);
    assert!(lab.job("a").held);
    lab.refuses("finish: a", "no script");
    lab.play(&["release: a", "suspend: a"]);
    assert_eq!((lab.job("a").state, &lab.node("n1").used), (Suspended, &yaml("{cpus: 0, memory: 1M}")));
    lab.play(&["resume: a", "update: {job: a, limit: 90s}", "finish: {job: a, exit: 3}"]);
    lab.play(&["end_epilog: {job: a, nodes: n1, exit: 1}"]);
    assert_eq!((&lab.job("a").nodes.names, lab.job("a").terms.nodes), (&yaml("n2"), 2));
    assert!(lab.node("n1").drain);
    lab.refuses("end_epilog: {job: a, nodes: n1}", "no epilog");
    lab.play(&["end_epilog: a"]);
    assert_eq!(
        (lab.job("a").state, lab.job("a").exit, lab.job("a").terms.limit),
        (Failed, Some(3), yaml("2m"))
    );
    lab.refuses("cancel: a", "already completing or completed");

    lab.play(&["requeue: a"]);
    let begin = lab.job("a").begin.unwrap();
    lab.at(&begin.to_string());
    assert_eq!((lab.job("a").state, lab.job("a").restarts), (Running, 1));
    lab.play(&["cancel: a", "end_epilog: a"]);
    assert_eq!(lab.job("a").state, Cancelled);
}

#[test]
fn a_refused_submission_makes_no_job() {
    let mut lab = Lab::with("");
    lab.refuses("submit: {job: a, cpus: 5}", "not available");
    lab.refuses("submit: {job: a, user: nosuch}", "no user");
    lab.refuses("submit: {job: a, dependency: 'after:nosuch'}", "no job");
    assert_eq!(lab.shown.jobs, []);
    lab.play(&["submit: {job: a}"]);
    lab.refuses("submit: {job: a}", "already");
    assert_eq!(lab.shown.jobs.len(), 1);
}

#[test]
fn nodes_fail_and_are_back_within_the_step() {
    let mut lab = Lab::with("");
    lab.play(&["drain: 'n[3-4]'", "submit: {job: a, nodes: 2, epilog: held}", "down: 'n[1-2]'"]);
    assert_eq!((lab.job("a").state, lab.node("n1").state), (Pending, NodeState::Down));
    lab.play(&["submit: {job: b, nodes: 4, epilog: failing}", "resume_node: 'n[1-4]'"]);
    assert_eq!(lab.job("b").state, Running);
    lab.play(&["finish: b"]);
    assert!(lab.shown.nodes.iter().all(|node| node.drain));
    lab.refuses("down: nosuch", "Invalid node name");
    lab.refuses("down: ALL", "cannot have a node");
}

#[test]
fn jobs_outlive_a_restart_a_reconfigure_and_a_late_crash() {
    let mut lab = Lab::with("");
    lab.play(&["submit: {job: a, nodes: 4, cpus: 4}", "submit: {job: b, cpus: 4}"]);
    let before = lab.shown.clone();
    for action in ["restart", "reconfigure", "crash"] {
        lab.at(&(lab.shown.now + lab.promises.crash_loses).to_string());
        lab.play(&[action]);
        assert_eq!((&lab.shown.jobs, &lab.shown.nodes), (&before.jobs, &before.nodes), "{action}");
    }
    lab.play(&["finish: a"]);
    assert_eq!(lab.states(["a", "b"]), [Completed, Running]);
}

#[test]
fn a_job_that_a_crash_lost_is_not_taken_for_the_one_that_gets_its_number() {
    let mut lab = Lab::with("");
    lab.play(&["submit: {job: a, hold: true}", "restart", "submit: {job: b, hold: true}"]);
    lab.together(&["submit: {job: lost, hold: true}", "crash", "submit: {job: heir}"]);
    // The adapter refuses a number that the heir has taken, and Slurm any other.
    lab.refuses("cancel: lost", " job");
    assert_eq!(lab.states(["a", "heir"]), [Pending, Running]);
}

#[test]
fn tasks_of_an_array_are_jobs() {
    let mut lab = Lab::with("");
    lab.play(&[
        "submit: {job: a, array: 0-4%2}",
        "submit: {job: b, dependency: 'afterok:a_1'}",
        "cancel: a_3",
    ]);
    let jobs = ["a_0", "a_1", "a_2", "a_3", "a_4", "b"];
    assert_eq!(lab.states(jobs), [Running, Running, Pending, Cancelled, Pending, Pending]);
    lab.play(&["finish: a_1"]);
    assert_eq!(lab.states(jobs), [Running, Completed, Running, Cancelled, Pending, Running]);
}

#[test]
fn an_update_of_a_waiting_job_is_what_it_runs_with() {
    let mut lab = Lab::with("licenses: {cad: 2}, partitions: [{name: p}, {name: q}]");
    lab.play(&["submit: {job: a, nodes: 3, cpus: 2, begin: 1h}"]);
    lab.play(&["update: {job: a, nodes: 1, memory: 2G, licenses: {cad: 2}, partition: q, begin: 5m}"]);
    assert_eq!(lab.job("a").begin, Some(yaml("5m")));
    lab.at("5m");
    assert_eq!(lab.job("a").shares, [yaml("{nodes: n1, each: {cpus: 2, memory: 2G}}")]);
    assert_eq!((lab.job("a").terms.partitions[0].as_str(), lab.shown.licenses[0].used), ("q", 2));
}

#[test]
fn whole_nodes_without_backfill_go_in_order() {
    let mut lab = Lab::with("select: whole-node, backfill: none");
    lab.play(&["submit: {job: a}", "submit: {job: b, nodes: 4}", "submit: {job: c, limit: 1m}"]);
    assert_eq!(lab.states(["a", "b", "c"]), [Running, Pending, Pending]);
    assert_eq!((lab.node("n1").used.cpus, lab.promises.planned), (4, Planned::None));
}
