//! Shapes, cores, switches, grace times, trees of accounts and billing.

use schedcheck::protocol::Remote;
use schedcheck_models::JobState::*;
use schedcheck_models::{Measure, Seconds, Shape, Target, TargetError};

use crate::lab::{FOUR_NODES, Lab, adapter, yaml};

const GPU_NODE: &str =
    "nodes: [{names: g, cpus: 16, sockets: 2, threads: 2, memory: 16G, features: [Big-1, ib],
    gres: {'gpu:A-1': 2, 'gpu:b': 2}, gpu_sockets: [0, 0, 0, 1]}]";

fn shape(lab: &Lab, job: &str) -> Shape {
    Shape::clone(lab.job(job).terms.shape.as_ref().expect(job))
}

#[test]
fn a_shape_reads_back_under_the_scenarios_names() {
    let mut lab = Lab::start(GPU_NODE);
    for (job, fields) in [
        ("a", "tasks: 2, tasks_per_node: 2, cpus_per_task: 3, memory_per_cpu: 1500M, gpus_per_task: 'A-1:1'"),
        ("b", "tasks: 1, cpus_per_task: 1, memory: 1G, gpus: 3, constraint: 'Big-1&ib'"),
        ("c", "tasks: 1, cpus_per_task: 1, memory: 1G, gpus_per_node: 'b:1', enforce_binding: true"),
        ("d", "tasks: 1, cpus_per_task: 1, memory: 1G, switches: 1, switch_wait: 90s"),
    ] {
        lab.play(&[&format!("submit: {{job: {job}, hold: true, {fields}}}")]);
        assert_eq!(shape(&lab, job), yaml(&format!("{{{fields}}}")), "{job}");
        assert!(lab.job(job).terms.each.gres.is_empty(), "{job}");
    }
    lab.play(&["submit: {job: e, gres: {gpu: 1}, memory_per_gpu: 2G}", "submit: {job: plain}"]);
    assert_eq!((shape(&lab, "e").memory_per_gpu, shape(&lab, "e").gpus_per_node), (Some(yaml("2G")), None));
    assert_eq!(lab.job("e").terms.each.gres.values().sum::<u64>(), 1);
    assert_eq!(lab.job("plain").terms.shape, None);
}

#[test]
fn a_share_numbers_its_cpus_and_gpus() {
    let mut lab = Lab::start(GPU_NODE);
    lab.play(&[
        "submit: {job: a, cpus: 7, gres: {'gpu:A-1': 2}, enforce_binding: true}",
        "submit: {job: b, cpus: 8, gres: {'gpu:b': 1}, enforce_binding: true}",
    ]);
    let share = "{nodes: g, each: {cpus: 8, memory: 1M, gres: {'gpu:b': 1}}, gpu_ids: [3],
        cpu_ids: [8, 9, 10, 11, 12, 13, 14, 15]}";
    assert_eq!(lab.job("b").shares, [yaml(share)]);
    assert_eq!(lab.node("g").used.cpus, 16);
}

#[test]
fn switches_follow_the_nodes() {
    let mut lab = Lab::with("switches: [{name: 'a b', nodes: n1}, {name: c, nodes: 'n[2-3]'}]");
    lab.play(&["remove_nodes: n1", "add_nodes: {names: m1, cpus: 4}"]);
    lab.play(&["submit: {job: a, nodes: 2, exclude: n2, switches: 1, switch_wait: 2h}"]);
    assert_eq!(lab.job("a").nodes.names, yaml("m1,n4"));
    assert_eq!(shape(&lab, "a").switch_wait, Some(Seconds::hours(2)));
}

#[test]
fn a_script_lives_through_its_grace_time() {
    let mut lab = Lab::with(
        "partitions: [{name: low, grace_time: 10m}, {name: high, tier: 1}], preempt: {by: partition, mode: cancel}",
    );
    lab.play(&["submit: {job: a, nodes: 4, cpus: 4}", "submit: {job: b, partition: high}"]);
    let preempted = lab.shown.now;
    lab.at("5m");
    assert_eq!(lab.states(["a", "b"]), [Running, Pending]);
    assert_eq!((lab.job("a").preempted, lab.job("a").end), (Some(preempted), Some(preempted + Seconds(600))));
    lab.play(&["finish: a"]);
    assert_eq!((lab.job("a").preempted, lab.job("b").state), (None, Running));
}

#[test]
fn a_limit_for_each_user_reaches_the_accounts_that_have_none_nearer() {
    let mut lab = Lab::start(&format!(
        "{GPU_NODE}, accounts: [{{name: top, per_user: {{jobs: 4, gpus: 3}}}}, {{name: heir, parent: top}},
        {{name: own, parent: top}}, {{name: below, parent: own}}]"
    ));
    lab.play(&[
        "set_limits: {account: own, per_user: {gpus: 1}}",
        "set_limits: {account: top, per_user: {gpus: 2, memory: 2G}}",
        "submit: {job: a, account: below, gpus: 1, memory: 1G}",
    ]);
    for (account, gpus) in [("top", 2), ("heir", 2), ("own", 1), ("below", 1)] {
        let limits = &lab.usage(&format!("{{account: {account}, user: user}}")).limits;
        assert_eq!(*limits, yaml(&format!("{{jobs: 4, gpus: {gpus}, memory: 2048}}")), "{account}");
    }
    assert_eq!([yaml("gpus"), Measure::Memory].map(|measure| lab.used("{account: top}", measure)), [1, 1024]);
}

#[test]
fn the_books_have_each_jobs_billing() {
    let mut lab = Lab::with("accounting: true, partitions: [{name: p, billing: {cpus: 1000, memory: 0.5}}]");
    lab.play(&["submit: {job: a, cpus: 2, memory: 4G, limit: 2h}", "submit: {job: b, hold: true}"]);
    let start = lab.job("a").start.unwrap();
    lab.at("61m");
    let books = lab.slurm.audit(&yaml("{since: 0s, periods: [{start: 0s, end: 1h}]}")).unwrap();
    let billed = books.jobs.iter().filter_map(|record| Some((record.job.as_str(), record.billing?)));
    assert_eq!(Vec::from_iter(billed), [("a", 2002)]);
    assert_eq!(books.rollups[0].charges[0].billed, Some(2002 * (3600 - start.0)));
}

#[test]
fn no_option_undoes_the_scenarios_own_words() {
    let mut lab = Lab::start(GPU_NODE);
    lab.play(&["submit: {job: a, hold: true, constraint: ib, slurm: [--constraint=fast]}"]);
    assert_eq!(shape(&lab, "a").constraint, Some(yaml("ib")));
    lab.refuses("update: {job: a, slurm: [Features=fast]}", "would undo");
    lab.refuses("update_node: {nodes: g, slurm: [AvailableFeatures=fast]}", "would undo");
    lab.play(&["update_node: {nodes: g, slurm: [Weight=10]}"]);
}

#[test]
fn what_slurm_cannot_be_told_is_unsupported() {
    let is_unsupported = |error: Option<TargetError>, words: &str| {
        assert!(
            matches!(&error, Some(TargetError::Unsupported(cause)) if cause.contains(words)),
            "{error:?}"
        );
    };
    for (nodes, fields, words) in [
        (GPU_NODE, "slurm: {SelectTypeParameters: CR_ONE_TASK_PER_CORE}", "threads"),
        (GPU_NODE, "slurm: {SelectTypeParameters: CR_CPU_Memory}", "`by_cpu: true`"),
        (GPU_NODE, "by_cpu: true, slurm: {SelectTypeParameters: CR_Core_Memory}", "`by_cpu: true`"),
        (GPU_NODE, "slurm: {SelectTypeParameters: CR_Socket_Memory}", "several sockets"),
        (FOUR_NODES, "switches: [{name: s, nodes: n1}], slurm: {TopologyPlugin: topology/none}", "a tree"),
        (
            FOUR_NODES,
            "partitions: [{name: p, billing: {cpus: 2}}], slurm: {PriorityFlags: MAX_TRES}",
            "a sum",
        ),
        (FOUR_NODES, "partitions: [{name: p, max_memory: 1500K}]", "whole mebibytes"),
    ] {
        is_unsupported(Lab::try_start(Remote::new(adapter), &format!("{nodes}, {fields}")).err(), words);
    }
    for (fields, action, words) in [
        ("slurm: {SelectType: select/cons_res}", "submit: {job: a, gpus: 1}", "cons_tres"),
        ("slurm: {TopologyPlugin: topology/tree}", "submit: {job: a, switches: 1}", "Declare `switches`"),
        ("slurm: {}", "submit: {job: a, switches: 1, switch_wait: 6m}", "max_switch_wait"),
        (
            "licenses: {cad: 1}, accounts: [{name: a}]",
            "set_limits: {account: a, group: {license/cad: 1}}",
            "counts",
        ),
    ] {
        is_unsupported(Lab::with(fields).slurm.step(Seconds::ZERO, &[yaml(action)]).err(), words);
    }
}
