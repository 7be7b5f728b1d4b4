//! Tasks, GPUs, constraints and a site's rules, in plain words on the page.

use super::browser::Browser;
use crate::Desk;

const CLUSTER: &str = r#"
  nodes:
    - {names: g0, cpus: 8, sockets: 2, threads: 2, gres: {"gpu:a100": 2}, gpu_sockets: [1, 0], features: [ib, fast]}
    - {names: g1, cpus: 8, sockets: 2, threads: 2, gres: {"gpu:a100": 2}, features: [ib, <img/src=x>], weight: 5}
  switches: [{name: left, nodes: g0}, {name: right, nodes: g1}, {name: top, switches: [left, right]}]
  partitions: [{name: low, max_memory_per_cpu: 1G, grace_time: 10m, billing: {cpus: 1, gpus: 8}}, {name: high, tier: 1}]
  preempt: {by: partition, mode: cancel}
  accounts: [{name: optics, per_job: {memory: 8G}}, {name: lasers, parent: optics}]"#;

/// The text of the page of a run that ends in a failed `expect` on job `a`.
fn page(browser: &mut Browser, steps: &str) -> String {
    let desk = Desk::new();
    let steps = format!("[{steps}, expect: {{job: a, state: pending}}]");
    desk.write("case.yaml", &format!("schema: 1\ncluster:{CLUSTER}\nsteps: {steps}\n"));
    desk.schedcheck(1, &["run", "case.yaml"]);
    browser.open(&desk.path("schedcheck-out/report.html"));
    assert_eq!(browser.evaluate("document.querySelectorAll('img').length"), 0);
    browser.text(".card")
}

#[test]
fn a_job_and_its_cluster_are_told_in_words() {
    let submit = r#"submit: {job: a, tasks: 1, cpus_per_task: 3, memory_per_cpu: 2M, gpus: "a100:1",
        enforce_binding: true, constraint: "(fast|slow)&ib", switches: 1}"#;
    let page = page(&mut Browser::new(), &submit.replace('\n', ""));
    for words in [
        "1 task; 3 CPUs a task; 2M of memory a CPU; 1 a100 GPU in all; CPUs on the sockets of its GPUs",
        "nodes with (fast or slow) and ib; at most 1 leaf switch until it has waited 5m",
        "is under\tleft",
        "8 CPUs in 2 sockets, 2 to a core",
        "features ib,<img/src=x>; weight 5",
        "at most 1G of memory a CPU; a grace time of 10m; bills 1 a CPU and 8 for each of gpus",
        "account optics\tat most memory 8G for each job",
        "account lasers\tpart of optics",
    ] {
        assert!(page.contains(words), "{words}: {page}");
    }
    let places = ["CPUs 0-3 on socket 0, GPU 1 on socket 0", "CPUs 4-7 on socket 1, GPU 0 on socket 1"];
    assert!(places.iter().any(|words| page.contains(words)), "{page}");
}

#[test]
fn a_grace_time_has_its_own_bar() {
    let browser = &mut Browser::new();
    let submit =
        |job, partition| format!("submit: {{job: {job}, nodelist: g0, cpus: 8, partition: {partition}}}");
    let page =
        page(browser, &format!("{}, advance: 5m, {}, advance: 1m", submit("a", "low"), submit("b", "high")));
    assert!(page.contains("in its grace time since 5m"), "{page}");
    assert_eq!(browser.shown(".track .grace-time", "title"), ["a grace time from 5m to 15m"]);
}

#[test]
fn a_cpu_that_is_given_twice_is_shown_in_both_jobs() {
    let (desk, browser) = (Desk::new(), &mut Browser::new());
    let steps = "[submit: {job: a, cpus: 2, nodelist: g0}, submit: {job: b, cpus: 2, nodelist: g0}]";
    desk.write("case.yaml", &format!("schema: 1\ncluster:{CLUSTER}\nsteps: {steps}\n"));
    desk.schedcheck(1, &["run", "case.yaml", "--target", "reference:cpu-ids-reused"]);
    browser.open(&desk.path("schedcheck-out/report.html"));
    assert!(browser.text(".card h3").ends_with("two jobs were given the same CPU of node g0."));
    assert_eq!(browser.shown("mark", "innerText"), ["holds 2 CPUs, 1M (CPUs 0-1) on g0"; 2]);
}
