//! The errors of `docs/resources.md`, and their nearest neighbours that are none.

use super::{HEAD, assert_refused, parse, with_step};

#[test]
fn an_ambiguous_request_is_refused_at_its_key() {
    // The last key is the one at fault.
    for (keys, cause) in [
        ("memory: 1G; memory_per_cpu: 1G", "`memory` and `memory_per_cpu` both ask for memory"),
        ("gpus: 1; memory_per_cpu: 1G; memory_per_gpu: 1G", "both ask for memory"),
        ("gres: {'gpu:a': 1}; gpus: 1", "`gres` and `gpus` both ask for GPUs"),
        ("tasks: 1; gpus_per_node: 1; gpus_per_task: 1", "both ask for GPUs"),
        ("tasks: 2; cpus: 2", "`tasks` and `cpus` both"),
        ("tasks_per_node: 2; cpus: 2", "`tasks_per_node` and `cpus` both"),
        ("cpus_per_task: 2; cpus: 2", "`cpus_per_task` and `cpus` both"),
        ("memory_per_gpu: 1G", "needs GPUs"),
        ("enforce_binding: true", "needs GPUs"),
        ("gpus_per_task: 1", "needs `tasks` or `tasks_per_node`"),
        ("switch_wait: 1m", "needs `switches`"),
        ("tasks: 1; nodes: 2", "more nodes than `tasks`"),
        ("gpus: 1; nodelist: 'n[0-1]'", "more nodes than `gpus`"),
        ("nodes: 2; tasks: 5; tasks_per_node: 2", "more `tasks` than"),
        ("gpus: 2; tasks: 5; tasks_per_node: 2", "more `tasks` than"),
        ("tasks: 0", "`tasks` is zero"),
        ("tasks: 1; nodes: 0", "`nodes` is zero"),
        ("memory_per_cpu: 0", "`memory_per_cpu` is zero"),
        ("switches: 0", "`switches` is zero"),
        ("gpus: 0", "a number of GPUs"),
        ("gpus_per_node: b:1", "no GRES `gpu:b`"),
        ("tasks: 2; constraint: a*1", "cannot go with"),
        ("switches: 1; constraint: a*1", "cannot go with"),
        ("nodes: 2; constraint: '[a*2&b*1]'", "add up to more"),
        ("constraint: a&b|c", "parentheses"),
        ("tasks: 10000001", "at most 10000000 tasks"),
        ("cpus_per_task: 65534", "at most 65533 CPUs"),
        ("switches: 1; switch_wait: unlimited", "cannot be unlimited"),
        (&format!("constraint: {}a", "a&".repeat(64)), "at most 64 features"),
    ] {
        let step = format!("submit:\n      job: b\n      {}", keys.replace("; ", "\n      "));
        assert_refused(&with_step(&step), 8 + keys.split("; ").count(), cause);
    }
}

#[test]
fn a_bad_node_switch_or_rule_is_refused_on_its_line() {
    let chain: String = (1..=32).map(|n| format!(", {{name: a{n}, parent: a{}}}", n - 1)).collect();
    for (line, cause) in [
        (
            "  - {names: m, cpus: 6, sockets: 2, threads: 2}",
            "6 CPUs are no multiple of sockets times threads",
        ),
        ("  - {names: m, sockets: 0}", "`sockets` is zero"),
        ("  - {names: m, cpus: 4, threads: 2, specialized: 1}", "whole cores of 2"),
        ("  - {names: m, cpus: 8192, sockets: 2}", "at most 4096 CPUs"),
        ("  - {names: m, cpus: 2, sockets: 2, gres: {gpu: 4097}}", "at most 4096 GPUs"),
        (
            "  - {names: m, gres: {'gpu:a': 1, 'gpu:b': 1}, gpu_sockets: [0]}",
            "has 2 GPUs, and `gpu_sockets` lists 1",
        ),
        ("  - {names: m, gres: {nic: 1}, gpu_sockets: [0]}", "has 0 GPUs"),
        ("  - {names: m, gres: {gpu: 1}, gpu_sockets: [1]}", "from 0 to 0"),
        ("  - {names: m, features: [a, a]}", "listed twice"),
        ("switches: [{name: s}]", "either `nodes` or `switches`"),
        (
            "switches: [{name: s, nodes: n0}, {name: t, nodes: n1, switches: s}]",
            "either `nodes` or `switches`",
        ),
        ("switches: [{name: s, nodes: n7}]", "no node `n7`"),
        ("switches: [{name: t, switches: s}, {name: s, nodes: n0}]", "no earlier switch is named `s`"),
        ("switches: [{name: t, switches: t}]", "no earlier switch is named `t`"),
        ("switches: [{name: s, nodes: n0}, {name: s, nodes: n1}]", "switch `s` is defined twice"),
        ("switches: [{name: s, nodes: n0}, {name: t, nodes: 'n[0-1]'}]", "node `n0` is under two"),
        (
            "switches: [{name: s, nodes: n0}, {name: t, switches: s}, {name: u, switches: s}]",
            "`s` is under two",
        ),
        ("accounts: [{name: a, parent: b}, {name: b}]", "no earlier account is named `b`"),
        ("accounts: [{name: a, parent: a}]", "no earlier account is named `a`"),
        (&format!("accounts: [{{name: a0}}{chain}]"), "at most 32 levels"),
        ("accounts: [{name: a, per_job: {jobs: 1}}]", "resources only"),
        ("accounts: [{name: a, group: {gres/nic: 1}}]", "no GRES `nic`"),
        ("qos: [{name: q, per_user: {license/cad: 1}}]", "no license `cad`"),
        ("qos: [{name: q, grace_time: unlimited}]", "cannot be unlimited"),
        ("partitions: [{name: p, allow_accounts: a}]", "no account `a`"),
        ("partitions: [{name: p, allow_qos: [q]}]", "no QOS `q`"),
        (
            "partitions: [{name: p, default_memory: 1G, default_memory_per_cpu: 1G}]",
            "only one of `default_memory`",
        ),
        ("partitions: [{name: p, max_memory: 1G, max_memory_per_cpu: 1G}]", "only one of `max_memory`"),
        ("partitions: [{name: p, max_memory_per_cpu: 0}]", "`max_memory_per_cpu` is zero"),
        ("partitions: [{name: p, billing: {billing: 1}}]", "a weight is for"),
        ("partitions: [{name: p, billing: {jobs: 1}}]", "a weight is for"),
        ("partitions: [{name: p, billing: {cpus: -1}}]", "from 0 to 1,000,000"),
        ("partitions: [{name: p, billing: {'gres/gpu:b': 1}}]", "no GRES `gpu:b`"),
    ] {
        assert_refused(&format!("{HEAD}  {line}\nsteps: []\n"), 5, cause);
    }
    assert!(
        parse(&format!("{HEAD}  partitions: [{{name: p, billing: {{cpus: .inf}}}}]\nsteps: []\n")).is_err()
    );
    assert_refused(&with_step("add_nodes: {names: m, cpus: 3, threads: 2}"), 7, "no multiple");
    let limits = with_step("set_limits: {qos: nosuch, per_job: {submitted: 1}}");
    assert_refused(&limits, 7, "resources only");
}

#[test]
fn a_blue_gene_takes_none_of_it() {
    for (group, job, key) in
        [("sockets: 2", "", "sockets"), ("weight: 2", "", "weight"), ("", "tasks: 2", "tasks")]
    {
        let text = format!(
            "{{schema: 1, cluster: {{bluegene: {{model: q}}, nodes: [{{names: bgq0000, cpus: 8192, {group}}}]}}, \
             steps: [submit: {{job: a, {job}}}]}}"
        );
        let error = parse(&text).unwrap_err().cause;
        assert!(error.contains(&format!("`{key}`")), "{error}");
    }
}

#[test]
fn what_may_be_asked_for() {
    for step in [
        "submit: {job: b, tasks: 4, tasks_per_node: 2, nodes: 2, gpus: 'a:2', memory_per_gpu: 1G}",
        "submit: {job: b, gres: {gpu: 1}, enforce_binding: true, cpus: 2, memory_per_cpu: 1M}",
        "submit: {job: b, constraint: unheard_of}",
        "submit: {job: b, nodelist: 'n[0-1]', constraint: '[a*1&b*1]'}",
        "submit: {job: b, array: 0-1}\n  - submit: {job: c, dependency: ['afterok:b', 'after:b_1']}",
    ] {
        parse(&with_step(step)).unwrap_or_else(|error| panic!("{error}"));
    }
    assert_refused(&with_step("together: [submit: {job: b, array: 0-1}, cancel: b]"), 7, "name one task");
}
