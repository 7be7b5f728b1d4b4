//! `doctor`: boots a cluster of each kind that the target declares, and runs a job on it.

use std::path::Path;
use std::process::{Command, ExitCode};

use schedcheck::slurm::{CHECK_VARIABLE, Check};
use schedcheck::{interrupt, runner, scenario};
use schedcheck_models::{Capabilities, Feature, Scenario, Target, TargetError, Violation, printable};

use super::adapters::slurm_adapter;
use super::target::TargetSpec;
use super::{inconclusive, say};

const TWO_NODES: &str = "nodes: [{names: 'n[1-2]'}]";

/// The name of each trial, its cluster, what its job asks for, and what happens while that runs.
const TRIALS: [(&str, &[&str], &str, &str); 6] = [
    ("a job on two nodes", &[TWO_NODES], "nodes: 2", "advance: 1m"),
    ("a job with accounting", &[TWO_NODES, "accounting: true"], "nodes: 1", "advance: 1m"),
    (
        "a job with a burst buffer",
        &[TWO_NODES, "pools: [{name: pool, granularity: 1G, granules: 4}]"],
        "buffer: {size: 1G}",
        "advance: 1m",
    ),
    ("a job across an upgrade", &[TWO_NODES], "nodes: 1", "upgrade"),
    (
        "a job on a Blue Gene/P",
        &["nodes: [{names: bgp000, cpus: 2048}]", "bluegene: {model: p}"],
        "cnodes: 512",
        "advance: 1m",
    ),
    (
        "a job on a Blue Gene/Q",
        &["nodes: [{names: bgq0000, cpus: 8192}]", "bluegene: {model: q}"],
        "cnodes: 512",
        "advance: 1m",
    ),
];

fn trial(cluster: &[&str], request: &str, meanwhile: &str) -> Scenario {
    let text = format!(
        "{{schema: 1, cluster: {{{}}}, steps: [{{submit: {{job: a, {request}}}}}, {{advance: 5m}}, {meanwhile}, \
         {{expect: {{job: a, state: running}}}}, {{finish: a}}, {{advance: 5m}}, {{expect: {{job: a, state: completed}}}}]}}",
        cluster.join(", ")
    );
    scenario::parse(Path::new("doctor"), &text).expect("each trial is a valid scenario")
}

/// A fault that lets the job run is for `run` to report.
fn play(
    name: &str,
    target: &mut dyn Target,
    declared: &Capabilities,
    trial: &Scenario,
    may_decline: bool,
) -> Check {
    let is_fatal = |seen: &Violation| [Violation::EXPECT, "target.alive"].contains(&seen.invariant.as_str());
    let played = runner::play(target, declared, trial, &mut |seen| is_fatal(seen));
    let is_declined = may_decline && matches!(played.error, Some(TargetError::Unsupported(_)));
    let outcome = match (played.error, played.violations.into_iter().find(is_fatal)) {
        (Some(error), _) => Err(error.to_string()),
        (None, Some(seen)) => {
            let refusals: String =
                played.refused.iter().map(|undone| format!("\nrefused {}", undone.why)).collect();
            Err(format!("{}\n{}{refusals}", seen.signature.symptom, seen.observed))
        }
        (None, None) => Ok("it ran to its end".into()),
    };
    Check { name: name.into(), required: !is_declined, outcome }
}

fn slurm_checks(mut adapter: Command) -> Vec<Check> {
    let asked =
        adapter.env(CHECK_VARIABLE, "1").output().map_err(|error| error.to_string()).and_then(|output| {
            serde_json::from_slice(&output.stdout)
                .map_err(|_| String::from_utf8_lossy(&output.stderr).into_owned())
        });
    asked.unwrap_or_else(|cause| {
        vec![Check { name: "the Slurm adapter".into(), required: true, outcome: Err(cause) }]
    })
}

/// Prints it, and returns whether the target can run in spite of it.
fn show(Check { name, required, outcome }: &Check) -> bool {
    let (mark, text) = match outcome {
        Ok(text) => ("ok", text),
        Err(text) => (if *required { "FAILED" } else { "missing" }, text),
    };
    let lines: Vec<String> = text.lines().map(printable).collect();
    say(&format!("{mark:<8}{name}: {}\n", lines.join("\n          ")));
    outcome.is_ok() || !required
}

fn is_ready(spec: &TargetSpec) -> bool {
    let adapter = spec.releases().split_first().map(|(first, later)| slurm_adapter(first, later));
    let checks = adapter.map(slurm_checks).unwrap_or_default();
    if !checks.iter().all(show) {
        return false;
    }
    let mut target = spec.new_target();
    let described = target.describe().map_err(|error| error.to_string());
    let summary = described.clone().map(|declared| {
        let features: Vec<&str> = declared.features.iter().copied().map(Feature::word).collect();
        format!("{} {}, with {}", declared.name, declared.version, features.join(", "))
    });
    show(&Check { name: "target".into(), required: true, outcome: summary });
    let Ok(declared) = described else { return false };

    // Slurm can have each cluster whose features it declares, unless it emulates a Blue Gene.
    let may_decline = checks.is_empty() || declared.features.contains(&Feature::BlueGene);
    let mut has_run_a_job = false;
    for (name, cluster, request, meanwhile) in TRIALS {
        let trial = trial(cluster, request, meanwhile);
        if trial.features().is_subset(&declared.features) {
            let check = play(name, &mut *target, &declared, &trial, may_decline);
            has_run_a_job |= check.outcome.is_ok();
            if !show(&check) {
                return false;
            }
        }
    }
    has_run_a_job
        || show(&Check { name: "a job".into(), required: true, outcome: Err("the target ran none".into()) })
}

pub fn doctor(spec: &TargetSpec) -> ExitCode {
    interrupt::catch_signals();
    if is_ready(spec) { ExitCode::SUCCESS } else { inconclusive() }
}
