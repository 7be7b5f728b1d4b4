//! What is left of a scenario with every key on resources, when only one of them matters.

use std::time::{Duration, Instant};

use schedcheck_models::{Scenario, Seconds, Signature, Violation};

use super::{Budget, Failure, shrink};
use crate::scenario::{parse, to_yaml};

const FULL: &str = "
schema: 1
cluster:
  nodes:
    - {names: 'g[1-2]', cpus: 16, sockets: 2, threads: 2, specialized: 2, gres: {'gpu:a': 4}, gpu_sockets: [1, 1, 0, 0]}
    - {names: 'c[1-2]', cpus: 8, features: [x, z], weight: 10}
  switches: [{name: s1, nodes: 'c[1-2]'}, {name: s2, nodes: 'g[1-2]'}, {name: top, switches: [s1, s2]}]
  licenses: {cad: 2}
  accounts: [{name: root, group: {gpus: 4}}, {name: lab, parent: root, per_job: {license/cad: 1, memory: 4G}}]
  qos: [{name: q, grace_time: 5m}, {name: r}]
  partitions:
    - {name: p, max_memory: 2G, allow_accounts: [root, lab], allow_qos: [q, r], billing: {cpus: 0.5, gpus: 8}}
steps:
  - submit: {job: a, array: 0-1, nodes: 3, constraint: '[x*2&z*1]', qos: [q, r]}
  - submit: {job: b, tasks: 6, gpus: 'a:8', memory_per_gpu: 2G, constraint: '(x|z)&w', dependency: 'afterok:a'}
";

fn failure(scenario: &Scenario) -> Failure {
    let violation = Violation {
        invariant: String::new(),
        signature: Signature::default(),
        step: scenario.steps.len().checked_sub(1),
        time: Seconds::ZERO,
        subjects: Vec::new(),
        expected: String::new(),
        observed: String::new(),
        consequence: false,
        custom_severity: None,
    };
    Failure { scenario: scenario.clone(), violation }
}

#[test]
fn only_the_key_that_matters_is_left_with_what_it_needs() {
    let full = parse("full.yaml".as_ref(), FULL).unwrap();
    for (wanted, left) in [
        ("gpu_sockets: [1", "cpus: 2, memory: 1G, gres: {\"gpu:a\": 1}, sockets: 2, gpu_sockets: [1]}"),
        ("name: top", "{name: s2, nodes: g1}\n    - {name: top, switches: [s2]}"),
        ("parent", "{name: root}\n    - {name: lab, parent: root}"),
        ("allow_qos", "{name: p, allow_qos: [r]}"),
        ("billing", "{name: p, billing: {cpus: 1.0}}"),
        ("memory_per_gpu", "{job: b, memory_per_gpu: 1G, gpus: \"1\"}"),
        ("job: b, constraint", "{job: b, constraint: x}"),
        ("x*", "{job: a, constraint: \"x*1\"}"),
    ] {
        let has_it = |own: &Scenario| wanted.split(", ").all(|part| to_yaml(own).contains(part));
        let budget = Budget::new(Instant::now() + Duration::from_secs(60), true);
        let shrunk =
            to_yaml(&shrink(failure(&full), budget, &mut |own| has_it(own).then(|| failure(own))).scenario);
        parse("shrunk.yaml".as_ref(), &shrunk).unwrap();
        assert!(shrunk.contains(left) && shrunk.len() < 280, "{wanted}: {shrunk}");
    }
}
