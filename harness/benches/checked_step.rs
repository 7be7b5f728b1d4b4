//! The cost of a checked step on the reference, by the size of the cluster.
//!
//! The same steps are played on each size, beside a job that fills all but 16 nodes. Only steps whose
//! own effect is small are played: a restart, or a job on every node, costs what it touches.

use std::time::{Duration, Instant};

use schedcheck::runner;
use schedcheck_models::{Action, Bytes, Cluster, Name, NodeGroup, Request, Scenario, Seconds, Step, Target};
use schedcheck_reference::Reference;

const ROUNDS: u32 = 10_000;

fn scenario(nodes: u32, rounds: u32) -> Scenario {
    let names = format!("n[1-{nodes}]").parse().expect("it is a hostlist");
    let group = NodeGroup { cpus: 48, memory: Bytes::mebibytes(64_523), ..NodeGroup::new(names) };
    let submit = |job: String, nodes: u32, cpus, limit| {
        let (nodes, cpus, limit) = (Some(nodes), Some(cpus), Some(limit));
        Step::Do(Action::Submit(Box::new(Request {
            job: Name::new(&job),
            nodes,
            cpus,
            limit,
            ..Request::default()
        })))
    };
    let mut steps =
        Vec::from_iter((nodes > 16).then(|| submit("filler".into(), nodes - 16, 48, Seconds::days(300))));
    for round in 0..rounds {
        let limit = Seconds::minutes(5 + u64::from(round * 7 % 30));
        steps.push(submit(format!("j{round}"), 1 + round * 5 % 8, [12, 24, 48][round as usize % 3], limit));
        steps.push(Step::Advance(Seconds::minutes(5)));
    }
    let cluster = Cluster { nodes: vec![group], ..Cluster::default() };
    Scenario::new(cluster, steps)
}

fn fastest_of_three(scenario: &Scenario) -> (Duration, u64) {
    let play = |_| {
        let mut reference = Reference::new(None);
        let capabilities = reference.describe().expect("the reference describes itself");
        let began = Instant::now();
        let outcome = runner::play(&mut reference, &capabilities, scenario, &mut |_| true);
        assert_eq!(outcome.violations, []);
        (began.elapsed(), outcome.steps)
    };
    (0..3).map(play).min().unwrap_or_default()
}

fn main() {
    let mut smallest = None;
    println!("| Nodes | Set-up, ms | Step, µs | Against 16 nodes |\n|---|---|---|---|");
    for nodes in [16, 5_576, 55_760] {
        let (set_up, _) = fastest_of_three(&scenario(nodes, 0));
        let (whole, steps) = fastest_of_three(&scenario(nodes, ROUNDS));
        let step = whole.saturating_sub(set_up).as_secs_f64() * 1e6 / steps as f64;
        let ratio = step / *smallest.get_or_insert(step);
        println!("| {nodes} | {:.1} | {step:.1} | {ratio:.2} |", set_up.as_secs_f64() * 1e3);
    }
}
